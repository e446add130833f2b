//! Reads 2D physics bodies, for the body tracker.

use super::flat_shapes::{FlatShapes, FlatStore, KnownShape, ShapeUse, extent_mark, placement_of};
use super::region::NavigationRegion;
use crate::class::{Warnings, id_of};
use crate::scene::colliders::{
    BodyReader, CachedBody, LocalShape, NodeBody, SceneChanges, are_same, owner_for,
};
use crate::scene::one_way::one_way_direction;
use crate::scene::{Count, Geometry, Shapes, TwoD, monitors};
use godot::classes::{
    CollisionObject2D, CollisionPolygon2D, CollisionShape2D, PhysicsServer2D, TileMapLayer,
};
use godot::prelude::*;
use prowl_core::base::{NodeId, OrderedSet};
use prowl_core::collision::Shape;
use prowl_core::glam::Affine3A;
use smallvec::SmallVec;
use std::rc::Rc;

/// The number of bodies that are read again in each tick, to find edits that give no notice.
const AUDITS_PER_TICK: usize = 32;

/// What the reader keeps about each 2D body.
pub struct FlatSource {
    collider: Gd<CollisionObject2D>,
    /// The body's shapes, which stay in `FlatShapes` for as long as a body holds them.
    held: SmallVec<[Rc<KnownShape>; 1]>,
    /// Whether the body is of a class that is made to move. Such a body is polled from the start.
    is_mobile: bool,
    is_area: bool,
}

pub struct FlatReader {
    space: Rid,
    /// The areas and the bodies that are not ground, which are not tracked until some of them are wanted.
    pub(super) postponed: OrderedSet<NodeId>,
    /// The layers on which areas are read.
    pub(super) area_layers: u32,
}

impl FlatReader {
    pub fn new(space: Rid) -> Self {
        Self { space, postponed: OrderedSet::default(), area_layers: 0 }
    }
}

/// Warns of each polygon that the engine could not decompose. The engine's own message does not
/// name the node.
fn warn_of_broken_polygons(collider: &Gd<CollisionObject2D>) {
    for &owner in collider.get_shape_owners().as_slice() {
        if collider.shape_owner_get_shape_count(owner as u32) == 0
            && let Some(node) = collider.shape_owner_get_owner(owner as u32)
            && let Ok(polygon) = node.try_cast::<CollisionPolygon2D>()
            && polygon.get_polygon().len() > 2
        {
            Warnings::new(polygon.instance_id()).once("polygon", "crossed", || {
                "crosses itself, so nothing collides with it and paths lead through it. Untangle its points.".to_owned()
            });
        }
    }
}

impl BodyReader for FlatReader {
    type Dimension = TwoD;
    type BodySource = FlatSource;
    type Shapes = FlatShapes;

    const HAS_WATCHERS: bool = false;
    const MOVE_CHECKS_PER_TICK: usize = 256;

    fn audits_per_tick(_count: usize, _delta: f64) -> usize {
        AUDITS_PER_TICK
    }

    fn note_node(changes: &mut SceneChanges, node: &Gd<Node2D>, is_added: bool) {
        match_class! { node.clone(),
            _ @ CollisionShape2D => changes.note_shape(node),
            _ @ CollisionObject2D => changes.note_collider(id_of(node), is_added),
            _ @ CollisionPolygon2D => changes.note_shape(node),
            _ @ TileMapLayer => changes.note_collider(id_of(node), is_added),
            _ => if node.is_class(NavigationRegion::CLASS) {
                changes.note_collider(id_of(node), is_added);
            },
        }
    }

    fn body_of(&mut self, node: Gd<Node2D>, store: &FlatStore) -> Option<NodeBody<Self>> {
        let collider = node.clone().try_cast::<CollisionObject2D>().ok()?;
        let is_area = collider.is_class("Area2D");
        if is_area && self.area_layers == 0 {
            self.postponed.insert(id_of(&node));
            return None;
        }
        let is_static = is_area || collider.is_class("StaticBody2D");
        let mut owner = owner_for(id_of(&node), collider.get_rid(), is_static);
        owner.is_ground &= !store.unbaked.is_carried::<TwoD>(&owner);
        if owner.is_ground {
            warn_of_broken_polygons(&collider);
        } else if is_area {
            return None;
        } else if store.wanted_movers == 0 {
            self.postponed.insert(id_of(&node));
            return None;
        }
        let is_mobile = !owner.is_ground || collider.is_class("AnimatableBody2D");
        Some(NodeBody {
            node,
            cached: CachedBody::of(owner),
            source: FlatSource { collider, held: SmallVec::new(), is_mobile, is_area },
        })
    }

    fn read(&mut self, body: &mut NodeBody<Self>, store: &mut FlatStore) -> bool {
        monitors::count(Count::ColliderReads, 1);
        let id = id_of(&body.node);
        let collider = &body.source.collider;
        // A platform's own shapes are its floor, on whatever layer they are.
        let is_floor = store.unbaked.fixtures.among(&[id]).is_some();
        let own_layers = if is_floor { u32::MAX } else { collider.get_collision_layer() };
        let (server, rid) = (PhysicsServer2D::singleton(), collider.get_rid());
        let (layers, area_layers, is_wanted) = if body.source.is_area {
            let area_layers = own_layers & self.area_layers;
            (0, area_layers, area_layers != 0 && server.area_get_space(rid) == self.space)
        } else {
            let is_wanted = is_floor || own_layers & store.wanted_for(&body.cached.owner) != 0;
            (own_layers, 0, is_wanted && server.body_get_space(rid) == self.space)
        };
        let mut shapes = SmallVec::<[LocalShape; 1]>::new();
        let mut held = SmallVec::new();
        if is_wanted {
            TwoD::for_each_owned_shape(collider, |owner, resource, local| {
                let usage = ShapeUse::new(is_floor, one_way_direction(collider, owner));
                let known = store.shapes.get(&resource, id, usage);
                let local = local * TwoD::unsquash();
                shapes.extend(known.shape.clone().map(|shape| (shape, local)));
                // A world boundary has no bounding box, so a marker extends the level as far as its
                // line.
                if let Some(&Shape::Boundary { normal, distance }) = known.shape.as_deref() {
                    let place = Affine3A::from_translation(normal * distance);
                    shapes.extend(extent_mark().map(|mark| (mark, local * place)));
                }
                held.push(known);
            });
        }
        body.source.held = held;
        let owner = &body.cached.owner;
        if (layers, area_layers) == (owner.layers, owner.area_layers)
            && are_same(&shapes, &body.cached.shapes)
        {
            let placement = Self::placement(body);
            return store.move_to(&mut body.cached, placement);
        }
        body.cached.owner.layers = layers;
        body.cached.owner.area_layers = area_layers;
        body.cached.placement = placement_of(&body.node);
        body.cached.shapes = shapes;
        store.write(&mut body.cached);
        body.source.is_mobile && self.needs_following(body)
    }

    fn release(&mut self, body: NodeBody<Self>, _: &mut FlatStore) {
        body.source.held.iter().for_each(|known| known.release(body.cached.owner.id()));
    }

    /// A body without shapes counts as standing still, which spares asking the engine.
    fn placement(body: &NodeBody<Self>) -> Affine3A {
        if body.cached.shapes.is_empty() { body.cached.placement } else { placement_of(&body.node) }
    }

    fn has_moved(body: &NodeBody<Self>) -> bool {
        Self::placement(body) != body.cached.placement
    }

    fn needs_following(&self, body: &NodeBody<Self>) -> bool {
        !body.cached.shapes.is_empty()
    }
}
