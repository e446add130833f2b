//! One 2D world's mirror, and its upkeep in each tick.

use super::flat_body::FlatBody;
use super::flat_shapes::FlatShapes;
use super::region::Region;
use super::tile_layer::TileLayer;
use crate::class::{id_of, node_from};
use crate::ffi::Subscription;
use crate::scene::colliders::{Colliders, Fixtures, Store};
use crate::scene::{Reader, ResourceWatch, TwoD, watch_tree};
use godot::classes::{CollisionPolygon2D, CollisionShape2D, PhysicsBody2D, TileMapLayer};
use godot::prelude::*;
use prowl_core::base::{NodeId, OrderedMap, OrderedSet};
use prowl_core::collision::{Aabb, CollisionCache, GroundChange};
use std::cell::{Ref, RefCell};
use std::rc::Rc;

/// What gives no notice is looked for in turn. In each tick so many bodies are read whole, so many
/// are checked for a move, and so many regions are read.
const AUDITS: usize = 32;
const POLLS: usize = 256;
const REGION_AUDITS: usize = 4;

pub(super) type FlatStore = Store<FlatShapes>;

/// What maps have asked for besides walls.
#[derive(Default)]
pub(super) struct Markings {
    pub floors: bool,
    pub paints: Vec<StringName>,
}

/// Signals only write here, so they can come at any time.
#[derive(Default)]
struct Inbox {
    /// Every body, layer and region of the tree.
    present: OrderedSet<NodeId>,
    removed: Vec<NodeId>,
    changed: OrderedSet<NodeId>,
    is_invalid: bool,
}

struct Contents {
    store: FlatStore,
    markings: Markings,
    bodies: OrderedMap<NodeId, FlatBody>,
    restless: OrderedSet<NodeId>,
    /// Restless too, but not followed.
    withdrawn: OrderedSet<NodeId>,
    layers: OrderedMap<NodeId, TileLayer>,
    regions: OrderedMap<NodeId, Region>,
    ground_scale: Vector2,
    last_rid: i64,
    layer_count: u32,
    ticks: usize,
}

pub struct FlatScene {
    space: Rid,
    contents: RefCell<Contents>,
    inbox: Rc<RefCell<Inbox>>,
    _subscriptions: [Subscription; 2],
}

impl Inbox {
    fn note(&mut self, node: &Gd<Node2D>, is_added: bool) {
        match_class! { node.clone(),
            _ @ CollisionShape2D => return self.changed.extend(node.get_parent().as_ref().map(id_of)),
            _ @ CollisionPolygon2D => return self.changed.extend(node.get_parent().as_ref().map(id_of)),
            _ @ PhysicsBody2D => {},
            _ @ TileMapLayer => {},
            _ => if !node.is_class(Region::CLASS) { return },
        }
        if is_added {
            self.present.insert(id_of(node));
            self.changed.insert(id_of(node));
        } else {
            self.present.swap_remove(&id_of(node));
            self.removed.push(id_of(node));
        }
    }
}

/// The next `share` of `count` places, in turn.
fn turn_of(ticks: usize, share: usize, count: usize) -> impl Iterator<Item = usize> {
    (0..share.min(count)).map(move |step| (ticks * share + step) % count)
}

impl Contents {
    fn remove(&mut self, id: NodeId) {
        let store = &mut self.store;
        self.restless.swap_remove(&id);
        self.withdrawn.swap_remove(&id);
        self.bodies.swap_remove(&id).into_iter().for_each(|body| body.erase(store));
        self.layers.swap_remove(&id).into_iter().for_each(|mut layer| layer.erase(store));
        self.regions.swap_remove(&id).into_iter().for_each(|region| region.erase(store));
    }

    /// Takes a node in, or reads it again.
    fn add(&mut self, id: NodeId, space: Rid) {
        if let Some(node) = node_from::<PhysicsBody2D>(id) {
            if let Some(body) = (!self.bodies.contains_key(&id))
                .then(|| FlatBody::new(&node, &self.store))
                .flatten()
            {
                body.warn_of_broken_polygons();
                self.bodies.insert(id, body);
            }
            self.bodies
                .get_index_of(&id)
                .inspect(|&index| self.visit(index, |body, store| body.read(space, store)));
        } else if let Some(node) = node_from::<TileMapLayer>(id) {
            self.layer_count += 1;
            self.layers
                .entry(id)
                .or_insert_with(|| TileLayer::new(node, self.layer_count))
                .is_stale
                .set(true);
        } else if let Some(node) = node_from(id).filter(|_| self.markings.floors) {
            self.regions
                .entry(id)
                .or_insert_with(|| Region::new(node))
                .read(space, &mut self.store);
        }
    }

    fn visit(&mut self, index: usize, work: impl FnOnce(&mut FlatBody, &mut FlatStore)) {
        if let Some((&id, body)) = self.bodies.get_index_mut(index) {
            work(body, &mut self.store);
            self.restless.extend(
                (body.is_restless && !body.cached.is_withdrawn && !body.cached.shapes.is_empty())
                    .then_some(id),
            );
        }
    }

    fn follow_restless(&mut self) {
        let Self { store, bodies, restless, withdrawn, .. } = self;
        if store.review_fallback(restless.len() + withdrawn.len()) {
            for id in withdrawn.drain(..) {
                store.set_withdrawn(&mut bodies[&id].cached, false);
                restless.insert(id);
            }
        }
        restless.retain(|id| {
            let body = &mut bodies[id];
            if body.poll(store) && store.withdraws(&body.cached) {
                store.set_withdrawn(&mut body.cached, true);
                withdrawn.insert(*id);
            }
            !body.cached.is_withdrawn
        });
    }

    fn audit(&mut self, space: Rid) {
        self.ticks += 1;
        let (ticks, count) = (self.ticks, self.bodies.len());
        self.follow_restless();
        turn_of(ticks, POLLS, count)
            .for_each(|index| self.visit(index, |body, store| _ = body.poll(store)));
        turn_of(ticks, AUDITS, count)
            .for_each(|index| self.visit(index, |body, store| body.read(space, store)));
        turn_of(ticks, REGION_AUDITS, self.regions.len())
            .for_each(|index| self.regions[index].read(space, &mut self.store));
        // An edited layer makes new canvas items, and the engine numbers all its resources in one row.
        let rid = godot::global::rid_allocate_id();
        let has_sign = std::mem::replace(&mut self.last_rid, rid) + 1 != rid;
        self.layers
            .values_mut()
            .for_each(|layer| layer.tick(space, &self.markings, has_sign, &mut self.store));
    }
}

impl Colliders for FlatScene {
    fn new(space: Rid, tree: &Gd<SceneTree>, fixtures: Rc<Fixtures>) -> Self {
        let inbox = Rc::<RefCell<Inbox>>::default();
        let noted = inbox.clone();
        let contents = Contents {
            store: Store::new(FlatShapes::default(), fixtures),
            markings: Markings::default(),
            bodies: OrderedMap::default(),
            restless: OrderedSet::default(),
            withdrawn: OrderedSet::default(),
            layers: OrderedMap::default(),
            regions: OrderedMap::default(),
            ground_scale: TwoD::ground_scale(),
            last_rid: 0,
            layer_count: 0,
            ticks: 0,
        };
        let _subscriptions =
            watch_tree(tree, move |node, is_added| noted.borrow_mut().note(node, is_added));
        Self { space, contents: RefCell::new(contents), inbox, _subscriptions }
    }

    fn tick(&self, _delta: f64) {
        let (contents, inbox) = (&mut *self.contents.borrow_mut(), &mut *self.inbox.borrow_mut());
        let mut refitted = contents.store.fixtures.take_changes();
        if std::mem::replace(&mut contents.ground_scale, TwoD::ground_scale())
            != contents.ground_scale
        {
            refitted.extend(&inbox.present);
        }
        inbox.removed.drain(..).chain(refitted.iter().copied()).for_each(|id| contents.remove(id));
        inbox.changed.extend(refitted);
        if std::mem::take(&mut inbox.is_invalid) {
            inbox.changed.extend(&inbox.present);
        }
        inbox.changed.extend(contents.store.shapes.edited.take());
        let changed = inbox.changed.drain(..).filter(|id| inbox.present.contains(id));
        changed.for_each(|id| contents.add(id, self.space));
        contents.audit(self.space);
        contents.store.cache.tidy();
    }

    fn cache(&self) -> Ref<'_, CollisionCache> {
        Ref::map(self.contents.borrow(), |contents| &contents.store.cache)
    }

    fn want_layers(&self, layers: u32, only_ground: bool) {
        self.inbox.borrow_mut().is_invalid |=
            self.contents.borrow_mut().store.want_layers(layers, only_ground);
    }

    fn has_wanted_layers(&self) -> bool {
        !self.inbox.borrow().is_invalid
    }

    fn note_rays(&self, rays: usize) {
        self.contents.borrow_mut().store.fallback.note_rays(rays);
    }

    fn want_markings(&self, floors: bool, paint: &StringName) {
        let markings = &mut self.contents.borrow_mut().markings;
        let is_new_paint = !paint.is_empty() && !markings.paints.contains(paint);
        self.inbox.borrow_mut().is_invalid |= is_new_paint || floors && !markings.floors;
        markings.floors |= floors;
        markings.paints.extend(is_new_paint.then(|| paint.clone()));
    }

    fn lacks_paint(&self, name: &StringName) -> bool {
        let layers = &self.contents.borrow().layers;
        !layers.is_empty() && !layers.values().any(|layer| layer.has_data_layer(name))
    }

    fn ground_changes(&self) -> Reader<GroundChange> {
        self.contents.borrow().store.read_ground()
    }

    fn collider_changes(&self) -> Reader<GroundChange> {
        self.contents.borrow().store.collider_changes.reader()
    }

    fn is_settled(&self) -> bool {
        self.contents.borrow().ticks > 0
    }

    fn invalidate(&self, _region: Aabb) {
        self.inbox.borrow_mut().is_invalid = true;
        ResourceWatch::audit_all_soon();
    }

    fn is_invalidated(&self) -> bool {
        self.inbox.borrow().is_invalid
            || self.contents.borrow().ground_scale != TwoD::ground_scale()
    }

    fn find_moves(&self) {
        let Contents { bodies, store, .. } = &mut *self.contents.borrow_mut();
        for body in bodies.values_mut() {
            let was_restless = body.is_restless;
            body.poll(store);
            body.is_restless = was_restless;
        }
    }
}
