//! Keeps the collision cache of one 3D world up to date, and orders that work within a tick.

use super::body_watcher::BodyWatcher;
use super::server_bodies::{SearchContext, ServerBodies};
use super::shape_cache::ShapeCache;
use super::solid_reader::SolidReader;
use crate::class::node_from;
use crate::scene::colliders::{BodyTracker, ColliderStore, Colliders, Inbox, Unbaked};
use godot::prelude::*;
use prowl_core::collision::Aabb;
use prowl_core::collision::upkeep::Attention;
use std::cell::RefCell;
use std::rc::Rc;

pub struct SolidScene {
    tracker: RefCell<BodyTracker<SolidReader>>,
    server_bodies: RefCell<ServerBodies>,
    attention: RefCell<Attention>,
}

fn search_context(tracker: &mut BodyTracker<SolidReader>) -> SearchContext<'_> {
    SearchContext { store: &mut tracker.store, nodes: &mut tracker.reader }
}

impl Colliders for SolidScene {
    type BodyReader = SolidReader;

    fn new(space: Rid, tree: &Gd<SceneTree>, unbaked: Rc<Unbaked>) -> Self {
        let inbox = Inbox::default();
        let store = ColliderStore::new(ShapeCache::new(inbox.clone()), unbaked);
        Self {
            tracker: RefCell::new(BodyTracker::new(
                space,
                tree,
                inbox,
                SolidReader::new(space),
                store,
            )),
            server_bodies: RefCell::new(ServerBodies::new(space)),
            attention: RefCell::default(),
        }
    }

    fn tracker(&self) -> &RefCell<BodyTracker<SolidReader>> {
        &self.tracker
    }

    fn tick(&self, delta: f64) {
        // Bodies that a map or a detector asked for in the last tick get their watchers first, so
        // that the update sees their moves.
        self.attach_watchers();
        self.update(delta);
        self.attach_watchers();
    }

    fn want_layers(&self, layers: u32, only_ground: bool) {
        let tracker = &mut *self.tracker.borrow_mut();
        if !tracker.store.want_layers(layers, only_ground) {
            return;
        }
        tracker.read_all();
        let server_bodies = &mut *self.server_bodies.borrow_mut();
        server_bodies.start_over();
        // Until the nodes have been read, a search would return every one of them.
        if tracker.inbox.borrow().to_read.is_empty() {
            server_bodies.continue_first_search(&mut search_context(tracker));
        }
        tracker.store.cache.tidy();
    }

    fn is_settled(&self) -> bool {
        self.tracker.borrow().reader.is_settled() && self.server_bodies.borrow().is_settled()
    }

    fn rush(&self) {
        self.server_bodies.borrow_mut().is_rushed = true;
    }

    fn attend_to(&self, regions: impl Iterator<Item = Aabb>) {
        let tracker = &mut *self.tracker.borrow_mut();
        let attention = &mut *self.attention.borrow_mut();
        for region in regions {
            attention.note(&region, |due| {
                tracker.reader.for_each_grid(|grid| grid.hurry(&due));
                self.server_bodies.borrow_mut().attend(&due, &tracker.store);
            });
        }
    }

    fn complete(&self, region: &Aabb) {
        let tracker = &mut *self.tracker.borrow_mut();
        tracker.reader.for_each_grid(|grid| grid.complete(region, &mut tracker.store));
    }
}

impl SolidScene {
    /// Gives watchers to the next batch of bodies. Adding a child runs the game's handlers, so
    /// nothing is borrowed meanwhile.
    fn attach_watchers(&self) {
        let unwatched = self.tracker.borrow_mut().take_unwatched();
        for id in unwatched {
            let Some(node) = node_from::<Node3D>(id) else { continue };
            let inbox = self.tracker.borrow().inbox.clone();
            let watcher = BodyWatcher::attach(&node, inbox);
            self.tracker.borrow_mut().set_watched(id, |source| source.watcher = Some(watcher));
        }
    }

    fn update(&self, delta: f64) {
        let tracker = &mut *self.tracker.borrow_mut();
        let server_bodies = &mut *self.server_bodies.borrow_mut();
        let attention = &mut *self.attention.borrow_mut();
        attention.advance(delta);

        let mut changes = tracker.take_changes();
        for &shape in &changes.edited_shapes {
            changes.to_read.extend(tracker.store.shapes.forget(shape));
        }
        for &node in &changes.removed {
            server_bodies.remove_owned_by(node, &mut tracker.store);
        }
        tracker.apply(&changes);
        for region in &changes.invalidated {
            tracker.reader.for_each_grid(|grid| grid.invalidate(region, &mut tracker.store));
        }
        tracker.tick(delta);
        tracker.reader.tick_grids(delta, &mut tracker.store);

        let context = &mut search_context(tracker);
        for region in &changes.invalidated {
            server_bodies.invalidate(region, context);
        }
        server_bodies.tick(delta, attention, context);
        tracker.store.cache.tidy();
    }
}
