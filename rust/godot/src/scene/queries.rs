//! Puts the physics queries of 2D and 3D behind one trait.

use super::geometry::{Geometry, ThreeD, TwoD};
use crate::ffi::direct;
use godot::classes::*;
use godot::obj::NewGd;
use godot::prelude::*;
use prowl_core::glam::{Affine3A, Vec3};

/// The engine's physics calls that have the same names in 2D and 3D, but no common base class.
pub trait Queries: Geometry {
    type State: GodotClass;
    type RayQuery: NewGd;
    type ShapeQuery: NewGd;

    /// Returns the physics space of a node that is in the tree.
    fn space_of(node: &Gd<Self::Spatial>) -> Rid;
    /// Returns the physics space of a node's viewport, for a node that has no position.
    fn space_around(node: &Node) -> Rid {
        node.get_viewport().map_or(Rid::Invalid, |viewport| Self::space_in(&viewport))
    }
    fn space_in(viewport: &Viewport) -> Rid;
    fn state_of(space: Rid) -> Option<Gd<Self::State>>;
    fn rid_of(collider: &Gd<Self::Collider>) -> Rid;
    fn layers_of(collider: &Gd<Self::Collider>) -> u32;
    fn mask_of(collider: &Gd<Self::Collider>) -> u32;
    /// Sets a ray query's ends and collision mask.
    fn aim(query: &mut Gd<Self::RayQuery>, from: Vec3, to: Vec3, mask: u32);
    fn set_excluded(query: &mut Gd<Self::RayQuery>, excluded: &Array<Rid>);
    fn intersect_ray(state: &mut Gd<Self::State>, query: &Gd<Self::RayQuery>) -> VarDictionary;
    /// Sets a shape query's shape, transform and mask, and whether it finds areas.
    fn place(
        query: &mut Gd<Self::ShapeQuery>,
        shape: Rid,
        transform: &Affine3A,
        mask: u32,
        areas: bool,
    );
    fn intersect_shape(
        state: &mut Gd<Self::State>,
        query: &mut Gd<Self::ShapeQuery>,
        excluded: &Array<Rid>,
        max_results: usize,
    ) -> Array<VarDictionary>;
    /// Waits until a change to a shape has taken effect. With physics on its own thread, the next
    /// query could otherwise see the old shape.
    fn await_shape(shape: Rid);
}

macro_rules! queries {
    ($dimension:ident, $server:ident, $state:ident, $ray:ident, $shape:ident, $get_world:ident, $find_world:ident) => {
        impl Queries for $dimension {
            type State = $state;
            type RayQuery = $ray;
            type ShapeQuery = $shape;

            fn space_of(node: &Gd<Self::Spatial>) -> Rid {
                node.$get_world().map_or(Rid::Invalid, |world| world.get_space())
            }

            fn space_in(viewport: &Viewport) -> Rid {
                viewport.$find_world().map_or(Rid::Invalid, |world| world.get_space())
            }

            fn state_of(space: Rid) -> Option<Gd<Self::State>> {
                $server::singleton().space_get_direct_state(space)
            }

            fn rid_of(collider: &Gd<Self::Collider>) -> Rid {
                collider.get_rid()
            }

            fn layers_of(collider: &Gd<Self::Collider>) -> u32 {
                collider.get_collision_layer()
            }

            fn mask_of(collider: &Gd<Self::Collider>) -> u32 {
                collider.get_collision_mask()
            }

            fn aim(query: &mut Gd<Self::RayQuery>, from: Vec3, to: Vec3, mask: u32) {
                direct::RayQuery::aim(query, Self::to_engine(from), Self::to_engine(to), mask);
            }

            fn set_excluded(query: &mut Gd<Self::RayQuery>, excluded: &Array<Rid>) {
                query.set_exclude(excluded);
            }

            fn intersect_ray(
                state: &mut Gd<Self::State>,
                query: &Gd<Self::RayQuery>,
            ) -> VarDictionary {
                direct::RayQuery::intersect(query, state)
            }

            fn place(
                query: &mut Gd<Self::ShapeQuery>,
                shape: Rid,
                transform: &Affine3A,
                mask: u32,
                areas: bool,
            ) {
                query.set_shape_rid(shape);
                query.set_transform(Self::transform_to_engine(transform));
                query.set_collision_mask(mask);
                query.set_collide_with_areas(areas);
            }

            fn intersect_shape(
                state: &mut Gd<Self::State>,
                query: &mut Gd<Self::ShapeQuery>,
                excluded: &Array<Rid>,
                max_results: usize,
            ) -> Array<VarDictionary> {
                query.set_exclude(excluded);
                state.intersect_shape_ex(&*query).max_results(max_results as i32).done()
            }

            fn await_shape(shape: Rid) {
                $server::singleton().shape_get_data(shape);
            }
        }
    };
}
queries!(
    TwoD,
    PhysicsServer2D,
    PhysicsDirectSpaceState2D,
    PhysicsRayQueryParameters2D,
    PhysicsShapeQueryParameters2D,
    get_world_2d,
    find_world_2d
);
queries!(
    ThreeD,
    PhysicsServer3D,
    PhysicsDirectSpaceState3D,
    PhysicsRayQueryParameters3D,
    PhysicsShapeQueryParameters3D,
    get_world_3d,
    find_world_3d
);
