//! One world's mirror, and its upkeep in each tick.

use super::body_watcher::BodyWatcher;
use super::fixtures::Fixtures;
use super::node_bodies::{NodeBodies, note_node};
use super::server_bodies::{Known, ServerBodies};
use super::shape_cache::ShapeCache;
use super::store::Store;
use super::upkeep::Colliders;
use crate::class::node_from;
use crate::ffi::Subscription;
use crate::scene::{Geometry, Reader, ResourceWatch, watch_tree};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::collision::upkeep::Attention;
use prowl_core::collision::{Aabb, CollisionCache, GroundChange};
use std::cell::{Ref, RefCell};
use std::rc::Rc;

/// What has happened since the last tick. Signals only write here, so they can come at any time.
#[derive(Default)]
pub(super) struct Inbox {
    pub added: Vec<NodeId>,
    pub removed: Vec<NodeId>,
    pub moved: Vec<NodeId>,
    pub changed_shapes: Vec<Rid>,
    pub invalidated: Vec<Aabb>,
}

pub(super) type SharedInbox = Rc<RefCell<Inbox>>;

struct Contents {
    store: Store,
    node_bodies: NodeBodies,
    server_bodies: ServerBodies,
    attention: Attention,
}

pub struct SceneCache {
    contents: RefCell<Contents>,
    inbox: SharedInbox,
    fixtures: Rc<Fixtures>,
    _subscriptions: [Subscription; 2],
}

impl Colliders for SceneCache {
    fn new(space: Rid, tree: &Gd<SceneTree>, fixtures: Rc<Fixtures>) -> Self {
        let inbox = SharedInbox::default();
        let noted = inbox.clone();
        let _subscriptions = watch_tree(tree, move |node, is_added| {
            note_node(&mut noted.borrow_mut(), node, is_added)
        });
        let contents = Contents {
            store: Store::new(ShapeCache::new(inbox.clone()), fixtures.clone()),
            node_bodies: NodeBodies::new(space),
            server_bodies: ServerBodies::new(space),
            attention: Attention::default(),
        };
        Self { contents: RefCell::new(contents), inbox, fixtures, _subscriptions }
    }

    fn cache(&self) -> Ref<'_, CollisionCache> {
        Ref::map(self.contents.borrow(), |contents| &contents.store.cache)
    }

    fn want_layers(&self, layers: u32, only_ground: bool) {
        let Contents { store, node_bodies, server_bodies, .. } = &mut *self.contents.borrow_mut();
        if store.want_layers(layers, only_ground) {
            node_bodies.refresh_all(store);
            server_bodies.start_over();
            // Until the nodes have been read, a search would return every one of them.
            if self.inbox.borrow().added.is_empty() {
                server_bodies.continue_first_search(&mut Known { store, nodes: node_bodies });
            }
            store.cache.tidy();
        }
    }

    fn note_rays(&self, rays: usize) {
        self.contents.borrow_mut().store.fallback.note_rays(rays);
    }

    fn ground_changes(&self) -> Reader<GroundChange> {
        self.contents.borrow().store.read_ground()
    }

    fn collider_changes(&self) -> Reader<GroundChange> {
        self.contents.borrow().store.collider_changes.reader()
    }

    fn is_settled(&self) -> bool {
        let contents = self.contents.borrow();
        contents.node_bodies.is_settled() && contents.server_bodies.is_settled()
    }

    fn rush(&self) {
        self.contents.borrow_mut().server_bodies.is_rushed = true;
    }

    fn attend_to(&self, regions: impl Iterator<Item = Aabb>) {
        let Contents { store, node_bodies, server_bodies, attention } =
            &mut *self.contents.borrow_mut();
        for region in regions {
            attention.note(&region, |due| {
                node_bodies.for_each_grid(|grid| grid.hurry(&due));
                server_bodies.attend(&due, store);
            });
        }
    }

    fn complete(&self, region: &Aabb) {
        let Contents { store, node_bodies, .. } = &mut *self.contents.borrow_mut();
        node_bodies.for_each_grid(|grid| grid.complete(region, store));
    }

    fn invalidate(&self, region: Aabb) {
        self.inbox.borrow_mut().invalidated.push(region);
        ResourceWatch::audit_all_soon();
    }

    fn is_invalidated(&self) -> bool {
        !self.inbox.borrow().invalidated.is_empty()
    }

    fn tick(&self, delta: f64) {
        // The bodies that a map or a detector asked for in the last tick come first, to catch up on moves.
        self.attach_watchers();
        self.update(delta);
        self.attach_watchers();
    }
}

impl SceneCache {
    /// Adding a child runs the game's handlers, so nothing is borrowed meanwhile.
    fn attach_watchers(&self) {
        let unwatched = self.contents.borrow_mut().node_bodies.take_unwatched();
        for id in unwatched {
            if let Some(node) = node_from::<Node3D>(id) {
                let watcher = BodyWatcher::attach(&node, &self.inbox);
                self.contents.borrow_mut().node_bodies.set_watcher(id, watcher);
            }
        }
    }

    fn update(&self, delta: f64) {
        let Contents { store, node_bodies, server_bodies, attention } =
            &mut *self.contents.borrow_mut();
        attention.advance(delta);
        let (mut inbox, refitted) = (self.inbox.take(), self.fixtures.take_changes());
        inbox.removed.extend(&refitted);
        inbox.added.extend(refitted);
        for &node in &inbox.removed {
            node_bodies.remove(node, store);
            server_bodies.remove_owned_by(node, store);
        }
        for &node in &inbox.added {
            node_bodies.add(node, store);
        }
        for &shape in &inbox.changed_shapes {
            for node in store.shapes.forget(shape) {
                node_bodies.refresh(node, store);
            }
        }
        inbox.invalidated.iter().for_each(|region| node_bodies.refresh_within(region, store));
        inbox.moved.iter().for_each(|&node| node_bodies.wake(node));
        node_bodies.tick(delta, store);
        let known = &mut Known { store, nodes: node_bodies };
        inbox.invalidated.iter().for_each(|region| server_bodies.invalidate(region, known));
        server_bodies.tick(delta, attention, known);
        store.cache.tidy();
    }
}

/// In metres. `None` if the box is not finite.
pub fn region_from<D: Geometry>(bounds: D::Bounds) -> Option<Aabb> {
    let [corner, size] = D::bounds_to_core(bounds).map(|part| part / D::METRE);
    (corner + size).is_finite().then(|| Aabb::from_points([corner, corner + size]))
}
