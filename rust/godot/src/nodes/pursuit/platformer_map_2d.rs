use super::pursuit_path_2d::PursuitPath2D;
use super::pursuit_profile::PursuitProfile;
use crate::bridge::maps::SideMapNode;
use crate::class::rules::{Any, LAYERS_2D, Size, Within};
use crate::class::{Shared, properties};
use crate::ffi::Nullable;
use crate::nodes::node_class;
use crate::scene::{Geometry, TwoD};
use godot::prelude::*;

/// Finds the floors of a side view, and the walks, jumps, drops and climbs between them.
///
/// Add one to a level, give it the figures of your enemy's legs, and give each enemy a `PlatformerAgent2D`.
/// It reads the level's colliders and tiles by itself, and follows every change to them.
#[derive(GodotClass)]
#[class(tool, base = Node2D)]
pub struct PlatformerMap2D {
    state: Shared<SideMapNode>,
    base: Base<Node2D>,
}

#[godot_api]
impl PlatformerMap2D {
    /// The first bake is done, and `is_ready` has turned true. It comes again each time that the map
    /// returns to the tree.
    #[signal]
    fn baked();

    /// True from the end of the first bake until the map leaves the tree. Agents wait for it.
    #[func]
    fn is_ready(&self) -> bool {
        self.state.is_ready()
    }

    /// Whether it has yet to catch up with the level, as it has from the moment of an `invalidate`.
    #[func]
    fn is_baking(&self) -> bool {
        self.state.is_baking()
    }

    /// The best way between the floors under two global points. A jump or a drop is one segment, from
    /// its take-off to its landing.
    #[func]
    fn find_path(
        &self,
        from: Vector2,
        to: Vector2,
        #[opt(default = Nullable::NULL)] profile: Nullable<PursuitProfile>,
    ) -> Gd<PursuitPath2D> {
        PursuitPath2D::from_path(&self.state.find_path([from, to], profile.0).unwrap_or_default())
    }

    /// The nearest place for an agent's feet, or `INF` if there is no floor.
    #[func]
    fn get_closest_point(&self, point: Vector2) -> Vector2 {
        TwoD::or_nowhere(self.state.closest_point(point))
    }

    /// A place for an agent's feet within `radius` of `center` that can be reached from there, or `INF` if there is
    /// none. It obeys the global `seed`, unless `ProwlServer` is `deterministic` or has a `random_seed`.
    #[func]
    fn get_random_point(&self, center: Vector2, radius: f64) -> Vector2 {
        TwoD::or_nowhere(self.state.random_point(center, radius))
    }

    /// Figures for tuning: `floors` and `links` for its own size, `meshes` for the number of sizes, and the `chunks_traced` and `floors_linked` since the map
    /// entered the tree.
    #[func]
    fn get_statistics(&self) -> VarDictionary {
        let [floors, links, chunks, linked] = self.state.statistics().unwrap_or_default();
        vdict! { "floors" => floors, "links" => links, "chunks_traced" => chunks, "floors_linked" => linked, "meshes" => self.state.get().size_count(self.state.id()) as i64 }
    }

    /// Reads the colliders in a global box again on the next tick. It is needed only for edits that
    /// should not wait for the audit.
    #[func]
    fn invalidate(&self, rect: Rect2) {
        self.state.invalidate(rect);
    }
}

properties! { PlatformerMap2D;
    "" {
        /// The box round the usual agent, from 2 to 1,024 px along each side. Other sizes get floors of their own.
        agent_size: Vector2 = Size;
        /// The layers of the static and animatable bodies, and of the tiles, that agents collide with.
        collision_mask: u32 = LAYERS_2D;
    }
    "Legs" {
        /// How fast an agent can move along X, on the ground and in the air.
        run_speed: f64 = Within::positive(1000.0, "px/s").at_least(1.0);
        /// How fast it leaves the ground, as a positive number. At 0 it never jumps.
        jump_velocity: f64 = Within::positive(2000.0, "px/s");
        /// What pulls it down.
        gravity: f64 = Within::positive(5000.0, "px/s²").at_least(1.0);
        /// How fast it falls at most.
        max_fall_speed: f64 = Within::positive(3000.0, "px/s").at_least(1.0);
        /// The steepest floor. At most the body's `floor_max_angle`.
        max_slope: f64 = Within::new(0.0, 80.0, "°");
        /// How far under its take-off it may land; 0 is any.
        max_fall_height: f64 = Within::positive(1000.0, "px");
        /// It can drop down through one-way platforms.
        drop_through: bool = Any;
    }
    "Debug" {
        /// Draws the floors and the arcs between them; in the editor too, while you paint.
        show_debug: bool = Any;
    }
}
node_class!(PlatformerMap2D<SideMapNode>: Node2D, CanvasItemNotification);
