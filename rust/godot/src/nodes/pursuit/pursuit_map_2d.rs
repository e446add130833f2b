use super::map_api::map_api;
use super::pursuit_path_2d::PursuitPath2D;
use crate::bridge::maps::MapNode;
use crate::class::Shared;
use crate::class::rules::LAYERS_2D;
use crate::nodes::node_class;
use crate::scene::TwoD;
use godot::prelude::*;
use prowl_core::nav::mesh::FloorSource as Source;

/// A 2D navmesh that bakes itself from the level's colliders and tiles, and follows every change to them.
///
/// Add one to a level that is seen from above, and give each enemy a `PursuitAgent2D`. There is no
/// navigation to paint, and it needs no saved bake.
#[derive(GodotClass)]
#[class(tool, base = Node2D)]
pub struct PursuitMap2D {
    state: Shared<MapNode<TwoD>>,
    base: Base<Node2D>,
}

map_api!(PursuitMap2D, TwoD, Vector2, PackedVector2Array, PursuitPath2D, rect: Rect2);

class_enum!(PursuitMap2D.FloorSource {
    /// All that no collider covers.
    EVERYWHERE = Source::Everywhere,
    /// Painted tile navigation and `NavigationRegion2D`s, joined, and less the colliders.
    NAVIGATION = Source::Navigation,
});

properties! { PursuitMap2D;
    "" {
        /// The layers of the static and animatable bodies, and of the tiles, that are walls.
        collision_mask: u32 = LAYERS_2D;
        /// How far the mesh keeps from walls and rims.
        agent_radius: f64 = Within::new(0.0, 512.0, "px");
        /// Where agents may walk.
        floor_source(custom): EnumValue<FloorSource> = Named;
        /// A TileSet's custom data layer that gives each tile's terrain kind as a string, or its travel
        /// cost as a number.
        cost_layer: StringName = Any;
        /// A saved bake. Each tile whose colliders and settings still match is taken from it, and the rest are baked.
        baked_data(custom): Option<Gd<PursuitBake>> = Any;
    }
    "Extent" {
        /// Only the ground in this rectangle, in the map's own space, is baked. If it is empty, the
        /// floor is endless.
        bake_bounds: Rect2 = Finite;
        /// Above 0, tiles exist only this near an agent: baked ahead and dropped behind. At 0 the
        /// whole level is baked.
        bubble_radius: f64 = Within::positive(6400.0, "px");
        /// The side of the squares that are baked at a time.
        tile_size: f64 = Within::new(32.0, 8192.0, "px");
    }
    "Planning" {
        /// How paths are searched for. `FORWARD` is the faster, and finds slightly shorter ones.
        search_mode(custom): EnumValue<SearchMode> = Named;
        /// Of the layers in `collision_mask`, those that block sight and shots. Leave out pits and water.
        cover_mask: u32 = LAYERS_2D;
    }
    "Debug" {
        /// Draws the mesh, coloured by terrain, with links and bubbles; in the editor too.
        show_debug: bool = Any;
    }
}
node_class!(PursuitMap2D<MapNode<TwoD>>: Node2D, CanvasItemNotification);
