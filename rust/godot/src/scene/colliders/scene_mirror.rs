//! One world's mirror, and its upkeep in each tick.

use super::body_watcher::BodyWatcher;
use super::fixtures::Fixtures;
use super::node_bodies::{NodeBodies, note_node};
use super::server_bodies::{Known, ServerBodies};
use super::store::Store;
use crate::class::{id_of, node_from};
use crate::ffi::Subscription;
use crate::scene::Reader;
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::collision::upkeep::Attention;
use prowl_core::collision::{Aabb, GroundChange, Mirror};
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

pub struct SceneMirror {
    contents: RefCell<Contents>,
    inbox: SharedInbox,
    fixtures: Rc<Fixtures>,
    _subscriptions: [Subscription; 2],
}

impl SceneMirror {
    /// The mirror of the world that `space` belongs to. It fills on the next tick.
    pub fn new(space: Rid, tree: &Gd<SceneTree>, fixtures: Rc<Fixtures>) -> Self {
        let inbox = SharedInbox::default();
        let mut pending = Vec::from_iter(tree.get_root().map(Gd::upcast::<Node>));
        while let Some(node) = pending.pop() {
            inbox.borrow_mut().added.push(id_of(&node));
            pending.extend(node.get_children_ex().include_internal(true).done().iter_shared());
        }
        let _subscriptions =
            [("node_added", true), ("node_removed", false)].map(|(signal, added)| {
                let inbox = inbox.clone();
                Subscription::new(tree, signal, move |arguments| {
                    if let Some(node) =
                        arguments.first().and_then(|node| node.try_to::<Gd<Node3D>>().ok())
                    {
                        note_node(&mut inbox.borrow_mut(), &node, added);
                    }
                })
            });
        let contents = Contents {
            store: Store::new(inbox.clone(), fixtures.clone()),
            node_bodies: NodeBodies::new(space),
            server_bodies: ServerBodies::new(space),
            attention: Attention::default(),
        };
        Self { contents: RefCell::new(contents), inbox, fixtures, _subscriptions }
    }

    pub fn mirror(&self) -> Ref<'_, Mirror> {
        Ref::map(self.contents.borrow(), |contents| &contents.store.mirror)
    }

    /// Bodies are mirrored only once somebody has asked for one of their layers.
    pub fn want_layers(&self, layers: u32, only_ground: bool) {
        let Contents { store, node_bodies, server_bodies, .. } = &mut *self.contents.borrow_mut();
        let wanted = (
            store.wanted_ground | layers,
            store.wanted_movers | if only_ground { 0 } else { layers },
        );
        if wanted != (store.wanted_ground, store.wanted_movers) {
            (store.wanted_ground, store.wanted_movers) = wanted;
            node_bodies.refresh_all(store);
            server_bodies.start_over();
            // Until the nodes have been read, a search would return every one of them.
            if self.inbox.borrow().added.is_empty() {
                server_bodies.continue_first_search(&mut Known { store, nodes: node_bodies });
            }
            store.mirror.tidy();
        }
    }

    /// It starts with all the ground that there is.
    pub fn ground_changes(&self) -> Reader<GroundChange> {
        let store = &self.contents.borrow().store;
        let reader = store.ground_changes.reader();
        let all = store.mirror.colliders().filter_map(|collider| GroundChange::of(collider, false));
        reader.borrow_mut().extend(all);
        reader
    }

    /// Whether everything that was there at the start has been found and read.
    pub fn is_settled(&self) -> bool {
        let contents = self.contents.borrow();
        contents.node_bodies.is_settled() && contents.server_bodies.is_settled()
    }

    /// Has edits that give no notice found within the audit period in these regions, however large
    /// the level is. Call it in every tick in which they matter.
    pub fn attend_to(&self, regions: impl Iterator<Item = Aabb>) {
        let Contents { store, node_bodies, server_bodies, attention } =
            &mut *self.contents.borrow_mut();
        for region in regions {
            attention.note(&region, |due| {
                node_bodies.for_each_grid(|grid| grid.hurry(&due));
                server_bodies.hurry(&due, store);
            });
        }
    }

    /// Reads now what is still unread in a region.
    pub fn complete(&self, region: &Aabb) {
        let Contents { store, node_bodies, .. } = &mut *self.contents.borrow_mut();
        node_bodies.for_each_grid(|grid| grid.complete(region, store));
    }

    /// Reads everything in a region again on the next tick.
    pub fn invalidate(&self, region: Aabb) {
        self.inbox.borrow_mut().invalidated.push(region);
    }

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
        store.mirror.tidy();
    }

    pub fn tick(&self, delta: f64) {
        // The bodies that a map or a detector asked for in the last tick come first, to catch up on moves.
        self.attach_watchers();
        self.update(delta);
        self.attach_watchers();
    }
}

/// `None` if the box is not finite.
pub fn region_from(aabb: godot::builtin::Aabb) -> Option<Aabb> {
    let aabb = aabb.abs();
    aabb.is_finite()
        .then(|| Aabb::new(aabb.position.to_array().into(), aabb.end().to_array().into()))
}
