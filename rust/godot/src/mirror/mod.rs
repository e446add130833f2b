//! Keeps core's mirror in step with a 3D world, while some node needs it.

mod body_watcher;
mod node_bodies;
mod node_body;
mod server_bodies;
mod shapes;
mod store;

use crate::engine::ticker::{Enrolment, Phase, Ticked};
use crate::engine::{Reader, Space, Subscription, ThreeD, id_of, per_world};
use godot::prelude::*;
use node_bodies::NodeBodies;
use prowl_core::NodeId;
use prowl_core::mirror::{Aabb, Mirror};
use server_bodies::ServerBodies;
use std::cell::{Ref, RefCell};
use std::rc::Rc;
use store::Store;

pub use shapes::read as read_shape;
pub use store::GroundChange;

/// Seconds within which an edit that gives no notice is found.
const AUDIT_PERIOD: f64 = 4.0;

/// What has happened since the last tick. Signals only write here, so they can come at any time.
#[derive(Default)]
struct Inbox {
    added: Vec<NodeId>,
    removed: Vec<NodeId>,
    moved: Vec<NodeId>,
    changed_shapes: Vec<Rid>,
    invalidated: Vec<Aabb>,
}

type SharedInbox = Rc<RefCell<Inbox>>;

struct Contents {
    store: Store,
    node_bodies: NodeBodies,
    server_bodies: ServerBodies,
}

pub struct WorldMirror {
    contents: RefCell<Contents>,
    inbox: SharedInbox,
    _subscriptions: [Subscription; 2],
    _enrolment: Enrolment,
}

impl WorldMirror {
    /// The mirror of the world that `space` belongs to. It fills on the next tick.
    pub fn of(space: Rid, tree: &Gd<SceneTree>) -> Rc<Self> {
        per_world(space, |this| {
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
                            node_bodies::note(&mut inbox.borrow_mut(), &node, added);
                        }
                    })
                });
            let contents = Contents {
                store: Store::new(inbox.clone()),
                node_bodies: NodeBodies::new(space, inbox.clone()),
                server_bodies: ServerBodies::new(Space::<ThreeD>::new(space)),
            };
            Self {
                contents: RefCell::new(contents),
                inbox,
                _subscriptions,
                _enrolment: Enrolment::new::<Self>(Phase::Mirror, this.clone()),
            }
        })
    }

    pub fn mirror(&self) -> Ref<'_, Mirror> {
        Ref::map(self.contents.borrow(), |contents| &contents.store.mirror)
    }

    /// Bodies are mirrored only once somebody has asked for one of their layers.
    pub fn want_layers(&self, layers: u32, only_ground: bool) {
        let Contents { store, node_bodies, server_bodies } = &mut *self.contents.borrow_mut();
        let wanted = (
            store.wanted_ground | layers,
            store.wanted_movers | if only_ground { 0 } else { layers },
        );
        if wanted != (store.wanted_ground, store.wanted_movers) {
            (store.wanted_ground, store.wanted_movers) = wanted;
            node_bodies.refresh_all(store);
            server_bodies.forget_surveys();
            store.mirror.tidy();
        }
    }

    /// It starts with all the ground that there is.
    pub fn ground_changes(&self) -> Reader<GroundChange> {
        let store = &self.contents.borrow().store;
        let reader = store.ground_changes.reader();
        reader.borrow_mut().extend(store.mirror.colliders().filter_map(GroundChange::of));
        reader
    }

    /// Makes sure that the bodies without a node of their own are known in these regions.
    pub fn survey(&self, regions: impl Iterator<Item = Aabb>) {
        let Contents { store, node_bodies, server_bodies } = &mut *self.contents.borrow_mut();
        regions.for_each(|region| server_bodies.survey(&region, store, node_bodies));
    }

    /// Reads everything in a region again on the next tick.
    pub fn invalidate(&self, region: Aabb) {
        self.inbox.borrow_mut().invalidated.push(region);
    }
}

impl Ticked for WorldMirror {
    fn tick(self: Rc<Self>, delta: f64) {
        let Contents { store, node_bodies, server_bodies } = &mut *self.contents.borrow_mut();
        let inbox = self.inbox.take();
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
        for region in &inbox.invalidated {
            node_bodies.refresh_within(region, store);
            server_bodies.invalidate(*region);
        }
        inbox.moved.iter().for_each(|&node| node_bodies.wake(node));
        node_bodies.tick(delta, store, |region| server_bodies.invalidate(region));
        server_bodies.tick(delta, store, node_bodies);
        store.mirror.tidy();
    }
}

/// `None` if the box is not finite.
pub fn region_from(aabb: godot::builtin::Aabb) -> Option<Aabb> {
    let aabb = aabb.abs();
    aabb.is_finite()
        .then(|| Aabb::new(aabb.position.to_array().into(), aabb.end().to_array().into()))
}
