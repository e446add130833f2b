//! The signals and methods that `PursuitMap` and `PursuitMap2D` share.

macro_rules! map_api {
    ($class:ident, $dimension:ident, $vector:ident, $points:ident, $path:ident, $area:ident: $bounds:ident) => {
        use $crate::class::rules::{Any, Finite, Named, Within};
        use $crate::class::{EnumValue, class_enum, properties};
        use $crate::ffi::Nullable;
        use $crate::nodes::pursuit::{PursuitBake, PursuitProfile};
        use $crate::nodes::pursuit::map_positions::PositionQuestions;
        use $crate::scene::{Geometry, Units};
        use prowl_core::nav::query::SearchMode as Mode;

        class_enum!($class.SearchMode {
            /// Searches from the start.
            FORWARD = Mode::Forward,
            /// Searches from both ends.
            BIDIRECTIONAL = Mode::Bidirectional,
        });

        #[godot_api]
        impl $class {
            /// Each tile has been baked once, and `is_ready` has turned true. It comes again each time that the
            /// map returns to the tree.
            #[signal]
            fn baked();

            /// During the first bake: `done` of `total` tiles are finished.
            #[signal]
            fn bake_progressed(done: i64, total: i64);

            /// After the first bake: the mesh in this global box has changed.
            #[signal]
            fn tiles_changed($area: $bounds);

            /// True from the end of the first bake until the map leaves the tree. Agents do not wait for it,
            /// but only for the ground round them.
            #[func]
            fn is_ready(&self) -> bool {
                self.state.is_ready()
            }

            /// Whether any tile is waiting or being baked. It is true at once after `invalidate`, and after a
            /// change of a property that calls for a bake.
            #[func]
            fn is_baking(&self) -> bool {
                self.state.is_baking()
            }

            /// The tiles as they are now, to be saved and given to `baked_data`. In a bubble those are only
            /// the ones round its agents. Null, with a warning, while tiles are missing: until `is_ready`,
            /// and while new ground or new settings are baked. It also warns while an edit is being baked.
            #[func]
            fn get_bake(&self) -> Option<Gd<PursuitBake>> {
                self.state.bake()
            }

            /// The best path between two global points, with no node cap.
            #[func]
            fn find_path(
                &self,
                from: $vector,
                to: $vector,
                #[opt(default = Nullable::NULL)] profile: Nullable<PursuitProfile>,
            ) -> Gd<$path> {
                $path::from_path(&self.state.find_path([from, to], profile.0).unwrap_or_default())
            }

            /// The nearest point of the mesh, or `INF` if there is no mesh.
            #[func]
            fn get_closest_point(&self, point: $vector) -> $vector {
                $dimension::place_or_nowhere(self.state.closest_point(point))
            }

            /// A point within `radius` of `center` that can be reached from there, or `INF` if there is none. It obeys
            /// the global `seed`, unless `ProwlServer` is `deterministic` or has a `random_seed`.
            #[func]
            fn get_random_point(&self, center: $vector, radius: f64) -> $vector {
                $dimension::place_or_nowhere(self.state.random_point(center, radius))
            }

            /// The nearest place within a walk of `radius` that is hidden from `threat`, close behind its cover,
            /// and not reached by running at the threat. `INF` if there is none.
            #[func]
            fn find_cover(&self, from: $vector, threat: $vector, radius: f64, #[opt(default = Nullable::NULL)] profile: Nullable<PursuitProfile>) -> $vector {
                $dimension::place_or_nowhere(self.state.find_cover([from, threat], radius, profile.0))
            }

            /// A place within the two ranges of `target` that has a clear line to it: beside cover if there is
            /// any near, and otherwise the nearest to walk to. `INF` if there is none.
            #[func]
            fn find_firing_position(
                &self,
                from: $vector,
                target: $vector,
                min_range: f64,
                max_range: f64,
                #[opt(default = Nullable::NULL)] profile: Nullable<PursuitProfile>,
            ) -> $vector {
                $dimension::place_or_nowhere(self.state.find_firing_position([from, target], [min_range, max_range], profile.0))
            }

            /// A place at most a walk of `distance` away that is further from the `threats`, on a way that leads on.
            /// `INF` for one who is cornered.
            #[func]
            fn find_flee_position(
                &self,
                from: $vector,
                threats: $points,
                distance: f64,
                #[opt(default = Nullable::NULL)] profile: Nullable<PursuitProfile>,
            ) -> $vector {
                $dimension::place_or_nowhere(self.state.find_flee_position(from, threats.as_slice(), distance, profile.0))
            }

            /// The points, `spacing` apart, that cost at most `max_cost` to walk to, cheapest first. It refuses
            /// to give more than 65,536.
            #[func]
            fn get_reachable_points(
                &self,
                from: $vector,
                max_cost: f64,
                spacing: f64,
                #[opt(default = Nullable::NULL)] profile: Nullable<PursuitProfile>,
            ) -> $points {
                let points = self.state.reachable_points(from, [max_cost, spacing], profile.0);
                points.into_iter().flatten().map($dimension::from_metres).collect()
            }

            /// Whether a straight walk from one point to the other stays on the mesh.
            #[func]
            fn is_line_walkable(&self, from: $vector, to: $vector, #[opt(default = Nullable::NULL)] profile: Nullable<PursuitProfile>) -> bool {
                self.state.is_line_walkable([from, to], profile.0) == Some(true)
            }

            /// Whether an obstacle in this global box would cut the last way between two points, or leave no room to
            /// stand at either. It answers at once, and places nothing. It is true if there is no way even now.
            #[func]
            fn would_block(&self, $area: $bounds, from: $vector, to: $vector) -> bool {
                self.state.would_block($area, [from, to])
            }

            /// The kind of the terrain under a point. Empty on plain ground and off the mesh.
            #[func]
            fn get_terrain_at(&self, point: $vector) -> StringName {
                self.state.terrain_at(point).unwrap_or_default()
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

            /// Figures for tuning: `meshes`, one for each size of agent, and for all those together `polygons`,
            /// `dropped_tiles`, `largest_dropped_bytes`, `tiles_loaded` from `baked_data`, `tiles_baked` and
            /// `bake_seconds`, the last three since the map entered the tree.
            #[func]
            fn get_statistics(&self) -> VarDictionary {
                self.state.statistics()
            }

            /// Reads the colliders in a global box again on the next tick. It is needed only for edits that
            /// should not wait until the map's background scan finds them, or that the scan cannot see.
            #[func]
            fn invalidate(&self, $area: $bounds) {
                self.state.invalidate($area);
            }
        }
    };
}
pub(super) use map_api;
