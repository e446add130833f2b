use super::pursuit_path::PursuitPath;
use super::pursuit_profile::PursuitProfile;
use crate::class::rules::{Any, Finite, LAYERS_3D, Named, Within};
use crate::class::{EnumValue, Shared, class_enum, properties};
use crate::ffi::Nullable;
use crate::nodes::node_class;
use crate::scene::{Geometry, ThreeD};
use crate::world::costs_for;
use crate::world::maps::MapNode;
use godot::prelude::*;
use prowl_core::nav::query::{DoorSkill, MeshQuery, Planner, SearchMode as Mode};

/// A navmesh that bakes itself from the level's colliders and follows every change to them.
///
/// Add one to a 3D level and give each enemy a `PursuitAgent`. There is no bake button. Set
/// `bubble_radius` for a world too large to bake whole, and the link limits to let agents jump, drop
/// and climb.
#[derive(GodotClass)]
#[class(tool, base = Node3D)]
pub struct PursuitMap {
    state: Shared<MapNode>,
    base: Base<Node3D>,
}

class_enum!(PursuitMap.SearchMode {
    /// Searches from the start.
    FORWARD = Mode::Forward,
    /// Searches from both ends, to the same cost.
    BIDIRECTIONAL = Mode::Bidirectional,
});

#[godot_api]
impl PursuitMap {
    /// Each tile has been baked once, and `is_ready` has turned true. It comes again each time that the
    /// map returns to the tree.
    #[signal]
    fn baked();

    /// During the first bake: `done` of `total` tiles are finished.
    #[signal]
    fn bake_progressed(done: i64, total: i64);

    /// After the first bake: the mesh in this global box has changed.
    #[signal]
    fn tiles_changed(aabb: Aabb);

    /// True from the end of the first bake until the map leaves the tree. Agents do not wait for it,
    /// but only for the ground round them.
    #[func]
    fn is_ready(&self) -> bool {
        self.state.is_ready()
    }

    /// Whether any tile is waiting or being baked.
    #[func]
    fn is_baking(&self) -> bool {
        self.state.get_mut().is_baking()
    }

    /// The best path between two global points, with no node cap.
    #[func]
    fn find_path(
        &self,
        from: Vector3,
        to: Vector3,
        #[opt(default = Nullable::NULL)] profile: Nullable<PursuitProfile>,
    ) -> Gd<PursuitPath> {
        let usable = self.state.accepts("find_path", &[from, to]);
        let (from, to, profile) = (
            ThreeD::to_core(from),
            ThreeD::to_core(to),
            profile.0.map(|profile| profile.bind().state.clone()),
        );
        let path = usable.then(|| {
            let state = &mut *self.state.get_mut();
            let colliders = state.handle.as_ref().and_then(|handle| handle.space.kept_colliders());
            let walls = colliders.as_ref().map(|colliders| colliders.mirror());
            let costs_on =
                |mesh: MeshQuery| costs_for(profile.as_deref(), mesh, DoorSkill::default().speed);
            state.with_map(|map| map.find_path([from, to], walls.as_deref(), costs_on))
        });
        PursuitPath::from_path(&path.unwrap_or_default())
    }

    /// The nearest point of the mesh, or `INF` if there is no mesh.
    #[func]
    fn get_closest_point(&self, point: Vector3) -> Vector3 {
        let usable = self.state.accepts("get_closest_point", &[point]);
        let closest = usable
            .then(|| self.state.get_mut().with_map(|map| map.closest(ThreeD::to_core(point))));
        ThreeD::or_nowhere(closest.flatten())
    }

    /// A point of the mesh within `radius` of `center`, or `INF` if there is none. It obeys the global
    /// `seed`, unless `ProwlServer` is `deterministic` or has a `random_seed`.
    #[func]
    fn get_random_point(&self, center: Vector3, radius: f64) -> Vector3 {
        let usable = self
            .state
            .accepts("get_random_point", &[center, Vector3::splat(radius.clamp(-1.0, 1e6) as f32)]);
        ThreeD::or_nowhere(
            usable
                .then(|| self.state.random_point(ThreeD::to_core(center), radius.min(1e6) as f32))
                .flatten(),
        )
    }

    /// The kind of the terrain under a point. Empty on plain ground and off the mesh.
    #[func]
    fn get_terrain_at(&self, point: Vector3) -> StringName {
        let usable = self.state.accepts("get_terrain_at", &[point]);
        let kind = self.state.query(|mesh| {
            let (point, radius) =
                (usable.then_some(ThreeD::to_core(point))?, mesh.settings.agent_radius);
            let location = mesh.locate(point, radius, Planner::SNAP_DISTANCE, 1.0)?;
            Some(StringName::from(&*mesh.terrain(location.polygon)?.kind))
        });
        kind.unwrap_or_default()
    }

    /// The baked tiles that have ground.
    #[func]
    fn get_tile_count(&self) -> i64 {
        self.state.query(|mesh| mesh.tile_count()) as i64
    }

    /// The links with both ends on the mesh. One that leads both ways counts twice.
    #[func]
    fn get_link_count(&self) -> i64 {
        self.state.query(|mesh| mesh.link_count()) as i64
    }

    /// Figures for tuning: `polygons`, `dropped_tiles`, `largest_dropped_bytes`, `tiles_baked` and
    /// `bake_seconds`, the last two since the map entered the tree.
    #[func]
    fn get_statistics(&self) -> VarDictionary {
        let (tiles_baked, bake_seconds) = self.state.get_mut().with_map(|map| map.work_done());
        self.state.query(|mesh| {
            vdict! {
                "polygons" => mesh.polygon_count() as i64,
                "dropped_tiles" => mesh.dropped_tile_sizes().count() as i64,
                "largest_dropped_bytes" => mesh.dropped_tile_sizes().max().unwrap_or(0) as i64,
                "tiles_baked" => tiles_baked,
                "bake_seconds" => bake_seconds,
            }
        })
    }

    /// Reads the colliders in a global box again on the next tick. It is needed only for edits that
    /// should not wait for the audit, and for bodies made on the physics server.
    #[func]
    fn invalidate(&self, aabb: Aabb) {
        self.state.invalidate(aabb);
    }
}

properties! { PursuitMap;
    "" {
        /// The layers of the static and animatable bodies that it is baked from.
        collision_mask: u32 = LAYERS_3D;
        /// Above 0, tiles exist only this near an agent: baked ahead and dropped behind. At 0 the
        /// whole level is baked.
        bubble_radius: f64 = Within::positive(200.0, "m");
        /// Only the ground in this box, in the map's own space, is baked. Empty is everything.
        bake_bounds: Aabb = Finite;
        /// How paths are searched for. Both ways give the same cost.
        search_mode(custom): EnumValue<SearchMode> = Named;
    }
    "Agent" {
        /// How far the mesh keeps from walls and rims.
        agent_radius: f64 = Within::positive(2.0, "m");
        /// The least headroom.
        agent_height: f64 = Within::positive(4.0, "m");
        /// The highest step that is walked.
        max_step: f64 = Within::positive(1.0, "m");
        /// The steepest ground that is walked.
        max_slope: f64 = Within::new(0.0, 89.0, "°");
    }
    "Generated Links" {
        /// Above 0, gaps up to this wide, from rim to rim, get jump links.
        max_jump_distance: f64 = Within::positive(10.0, "m");
        /// Above 0, rims up to this high get one-way drop links.
        max_drop_height: f64 = Within::positive(10.0, "m");
        /// Above 0, ledges up to this high get climb links.
        max_climb_height: f64 = Within::positive(5.0, "m");
    }
    "Cells" {
        /// The width of a voxel. Smaller follows the level more closely and bakes more slowly.
        cell_size: f64 = Within::positive(1.0, "m");
        /// The height of a voxel.
        cell_height: f64 = Within::positive(0.5, "m");
        /// The side of the squares that are baked at a time: from 8 to 512 cells.
        tile_size: f64 = Within::positive(64.0, "m");
    }
    "Debug" {
        /// Draws the mesh, coloured by terrain, with links, roads and bubbles; in the editor too.
        show_debug: bool = Any;
    }
}
node_class!(PursuitMap<MapNode>: Node3D, Node3DNotification);
