use super::map_positions::PositionQuestions;
use super::pursuit_bake::PursuitBake;
use super::pursuit_path_2d::PursuitPath2D;
use super::pursuit_profile::PursuitProfile;
use crate::bridge::maps::SideMapNode;
use crate::class::rules::{Any, LAYERS_2D, Size, Within};
use crate::class::{Shared, properties};
use crate::ffi::Nullable;
use crate::nodes::node_class;
use crate::scene::{Geometry, TwoD, Units};
use godot::prelude::*;

/// Finds the floors of a side view, and the walks, jumps, drops and climbs between them.
///
/// Add one to a level, give it your enemy's speed and jump, and give each enemy a `PlatformerAgent2D`.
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

    /// The jumps and drops as they are now, to be saved and given to `baked_data`. Null, with a warning, while
    /// `is_baking`.
    #[func]
    fn get_bake(&self) -> Option<Gd<PursuitBake>> {
        self.state.bake()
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

    /// Whether an agent can walk from the floor under one point to that under the other, without a jump, a drop or a turn.
    #[func]
    fn is_line_walkable(
        &self,
        from: Vector2,
        to: Vector2,
        #[opt(default = Nullable::NULL)] profile: Nullable<PursuitProfile>,
    ) -> bool {
        self.state.is_line_walkable([from, to], profile.0) == Some(true)
    }

    /// The kind of the terrain of the floor under a point. Empty on plain ground, and where there is no floor.
    #[func]
    fn get_terrain_at(&self, point: Vector2) -> StringName {
        self.state.terrain_at(point).unwrap_or_default()
    }

    /// The nearest place within a walk of `radius` that is hidden from `threat`, close behind its cover,
    /// and not reached by running at the threat. `INF` if there is none.
    #[func]
    fn find_cover(
        &self,
        from: Vector2,
        threat: Vector2,
        radius: f64,
        #[opt(default = Nullable::NULL)] profile: Nullable<PursuitProfile>,
    ) -> Vector2 {
        TwoD::place_or_nowhere(self.state.find_cover([from, threat], radius, profile.0))
    }

    /// A place within the two ranges of `target` that has a clear line to it: beside cover if there is
    /// any near, and otherwise the nearest to walk to. `INF` if there is none.
    #[func]
    fn find_firing_position(
        &self,
        from: Vector2,
        target: Vector2,
        min_range: f64,
        max_range: f64,
        #[opt(default = Nullable::NULL)] profile: Nullable<PursuitProfile>,
    ) -> Vector2 {
        TwoD::place_or_nowhere(self.state.find_firing_position(
            [from, target],
            [min_range, max_range],
            profile.0,
        ))
    }

    /// A place at most a walk of `distance` away that is further from the `threats`, on a way that leads on.
    /// `INF` for one who is cornered.
    #[func]
    fn find_flee_position(
        &self,
        from: Vector2,
        threats: PackedVector2Array,
        distance: f64,
        #[opt(default = Nullable::NULL)] profile: Nullable<PursuitProfile>,
    ) -> Vector2 {
        TwoD::place_or_nowhere(self.state.find_flee_position(
            from,
            threats.as_slice(),
            distance,
            profile.0,
        ))
    }

    /// The points, `spacing` apart, that cost at most `max_cost` to walk to, cheapest first. It refuses
    /// to give more than 65,536.
    #[func]
    fn get_reachable_points(
        &self,
        from: Vector2,
        max_cost: f64,
        spacing: f64,
        #[opt(default = Nullable::NULL)] profile: Nullable<PursuitProfile>,
    ) -> PackedVector2Array {
        let points = self.state.reachable_points(from, [max_cost, spacing], profile.0);
        points.into_iter().flatten().map(TwoD::from_metres).collect()
    }

    /// Figures for tuning: `floors` and `links` for its own size, `meshes` for the number of sizes, and the
    /// `chunks_traced`, `floors_linked` and `tiles_loaded` from `baked_data` since the map entered the tree.
    #[func]
    fn get_statistics(&self) -> VarDictionary {
        let [floors, links, chunks, linked] = self.state.statistics().unwrap_or_default();
        vdict! { "floors" => floors, "links" => links, "chunks_traced" => chunks, "floors_linked" => linked, "tiles_loaded" => self.state.get().tiles_loaded(self.state.id()), "meshes" => self.state.get().size_count(self.state.id()) as i64 }
    }

    /// Reads the colliders in a global box again on the next tick. It is needed only for edits that
    /// should not wait until the map's background scan finds them.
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
        /// Areas, bodies and tiles on these layers are never touched, on foot or in a jump.
        hazard_mask: u32 = LAYERS_2D;
        /// The tiles' custom data layer that has their costs, as for a `PursuitMap2D`.
        cost_layer: StringName = Any;
        /// A saved bake. Each floor whose surroundings and jump settings still match takes its jumps from it.
        baked_data(custom): Option<Gd<PursuitBake>> = Any;
    }
    "Legs" {
        /// How fast an agent can move along X, on the ground and in the air.
        run_speed: f64 = Within::positive(1000.0, "px/s").at_least(1.0);
        /// How fast it leaves the ground. The sign makes no difference, and at 0 it never jumps.
        jump_velocity: f64 = Within::positive(2000.0, "px/s").or_less();
        /// How often it can jump again in the air. 1 is a double jump.
        air_jumps: i64 = Within::new(0.0, 3.0, "");
        /// How fast its speed changes on a floor. 0 is at once.
        ground_acceleration: f64 = Within::positive(5000.0, "px/s²");
        /// How fast its speed along X changes in the air. 0 is at once.
        air_acceleration: f64 = Within::positive(5000.0, "px/s²");
        /// What pulls it down.
        gravity: f64 = Within::positive(5000.0, "px/s²").at_least(1.0);
        /// Multiplies gravity on the way down.
        fall_gravity_scale: f64 = Within::positive(4.0, "").at_least(0.05);
        /// The highest step that it walks up without a jump.
        max_step: f64 = Within::new(0.0, 64.0, "px");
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
