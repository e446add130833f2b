//! Keeps the collision cache of one 2D world up to date, and orders that work within a tick.

use super::flat_reader::FlatReader;
use super::flat_shapes::{FlatShapes, FlatStore};
use super::region::NavigationRegion;
use super::tile_layer::TileLayer;
use super::tile_parts::Markings;
use crate::class::node_from;
use crate::scene::TwoD;
use crate::scene::colliders::{
    BodyTracker, ColliderStore, Colliders, Inbox, SceneChanges, Unbaked,
};
use godot::classes::TileMapLayer;
use godot::prelude::*;
use prowl_core::base::{NodeId, OrderedMap, RoundRobin};
use prowl_core::collision::Aabb;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// The number of navigation regions that are read again in each tick, to find their edits.
const REGION_AUDITS_PER_TICK: usize = 4;

pub struct FlatScene {
    tracker: RefCell<BodyTracker<FlatReader>>,
    surfaces: RefCell<FlatSurfaces>,
    /// The ground scale with which everything was read.
    ground_scale: Cell<Vector2>,
    /// Whether more layers or markings are wanted than have been read.
    wants_more: Cell<bool>,
    has_ticked: Cell<bool>,
}

/// The tile layers and navigation regions of a world, which are not bodies.
struct FlatSurfaces {
    space: Rid,
    markings: Markings,
    layers: OrderedMap<NodeId, TileLayer>,
    /// How many layers have been added. The paint of a later layer covers that of an earlier one.
    layers_added: u32,
    regions: RoundRobin<NodeId, NavigationRegion>,
    /// The engine's resource counter, as it was in the last tick.
    last_rid: i64,
}

impl FlatSurfaces {
    /// Lists the layers in the order in which they were added, and then the regions.
    fn ids(&self) -> Vec<NodeId> {
        let mut ids = Vec::from_iter(self.layers.keys().copied());
        ids.sort_by_key(|id| self.layers[id].rank);
        ids.extend(self.regions.keys());
        ids
    }

    fn remove(&mut self, id: NodeId, store: &mut FlatStore) {
        if let Some(mut layer) = self.layers.swap_remove(&id) {
            layer.erase(store);
        }
        if let Some(region) = self.regions.remove(id) {
            region.erase(store);
        }
    }

    /// Starts to track a node if it is a tile layer or a region, or reads it again if it is known.
    fn add(&mut self, id: NodeId, store: &mut FlatStore) {
        let Some(node) = node_from::<Node2D>(id).filter(|node| node.is_inside_tree()) else {
            return;
        };
        match node.try_cast::<TileMapLayer>() {
            Ok(node) => {
                self.layers_added += u32::from(!self.layers.contains_key(&id));
                let new = || TileLayer::new(node, self.layers_added);
                self.layers.entry(id).or_insert_with(new).mark_stale();
            }
            Err(node) if node.is_class(NavigationRegion::CLASS) => {
                self.regions.insert(id, NavigationRegion::new(node));
                if self.markings.floors
                    && let Some(region) = self.regions.get_mut(id)
                {
                    region.read(self.space, store);
                }
            }
            Err(_) => {}
        }
    }

    fn tick(&mut self, invalidated: &[Aabb], store: &mut FlatStore) {
        // Only reading a region tells where it is now, so an invalidation reads them all.
        let audits = if invalidated.is_empty() { REGION_AUDITS_PER_TICK } else { usize::MAX };
        if self.markings.floors {
            self.regions.take_turns(audits, |_, region| region.read(self.space, store));
        }
        // An edited layer makes new canvas items, and the engine numbers all RIDs from one counter.
        // So a gap in the numbers since the last tick hints at an edit.
        let rid = godot::global::rid_allocate_id();
        let suspects_edit = std::mem::replace(&mut self.last_rid, rid) + 1 != rid;
        for layer in self.layers.values_mut() {
            if invalidated.iter().any(|region| layer.may_touch(region)) {
                layer.mark_stale();
            }
            layer.tick(self.space, &self.markings, suspects_edit, store);
        }
    }
}

impl FlatScene {
    /// Has the areas on these layers read too.
    pub fn want_areas(&self, layers: u32) {
        let wanted = &mut self.tracker.borrow_mut().reader.area_layers;
        if layers & !*wanted != 0 {
            *wanted |= layers;
            self.wants_more.set(true);
        }
    }
    /// Adds every node to `changes` if the ground scale has changed, or if more layers or markings
    /// are wanted.
    fn note_new_settings(&self, tracker: &mut BodyTracker<FlatReader>, changes: &mut SceneChanges) {
        let surfaces = self.surfaces.borrow();
        if self.ground_scale.replace(TwoD::ground_scale()) != TwoD::ground_scale() {
            tracker.ids().chain(surfaces.ids()).for_each(|id| changes.replace(id));
        }
        if self.wants_more.take() {
            // Nodes that were there before come first, so that layers keep their order.
            let newcomers = std::mem::take(&mut changes.to_read);
            changes.to_read.extend(tracker.ids().chain(surfaces.ids()));
            changes.to_read.extend(tracker.reader.postponed.drain(..).chain(newcomers));
        }
    }
}

impl Colliders for FlatScene {
    type BodyReader = FlatReader;

    fn new(space: Rid, tree: &Gd<SceneTree>, unbaked: Rc<Unbaked>) -> Self {
        let inbox = Inbox::default();
        let store = ColliderStore::new(FlatShapes::new(inbox.clone()), unbaked);
        let surfaces = FlatSurfaces {
            space,
            markings: Markings::default(),
            layers: OrderedMap::default(),
            layers_added: 0,
            regions: RoundRobin::default(),
            last_rid: 0,
        };
        Self {
            tracker: RefCell::new(BodyTracker::new(
                space,
                tree,
                inbox,
                FlatReader::new(space),
                store,
            )),
            surfaces: RefCell::new(surfaces),
            ground_scale: Cell::new(TwoD::ground_scale()),
            wants_more: Cell::new(false),
            has_ticked: Cell::new(false),
        }
    }

    fn tracker(&self) -> &RefCell<BodyTracker<FlatReader>> {
        &self.tracker
    }

    fn tick(&self, delta: f64) {
        let tracker = &mut *self.tracker.borrow_mut();
        let mut changes = tracker.take_changes();
        self.note_new_settings(tracker, &mut changes);
        let surfaces = &mut *self.surfaces.borrow_mut();
        for &id in &changes.removed {
            tracker.reader.postponed.swap_remove(&id);
            surfaces.remove(id, &mut tracker.store);
        }
        tracker.apply(&changes);
        for &id in &changes.to_read {
            if !tracker.contains(id) && !tracker.reader.postponed.contains(&id) {
                surfaces.add(id, &mut tracker.store);
            }
        }
        tracker.tick(delta);
        surfaces.tick(&changes.invalidated, &mut tracker.store);
        tracker.store.cache.tidy();
        self.has_ticked.set(true);
    }

    fn want_layers(&self, layers: u32, only_ground: bool) {
        if self.tracker.borrow_mut().store.want_layers(layers, only_ground) {
            self.wants_more.set(true);
        }
    }

    fn has_wanted_layers(&self) -> bool {
        !self.wants_more.get()
    }

    fn want_markings(&self, floors: bool, paint: &StringName) {
        if self.surfaces.borrow_mut().markings.include(floors, paint) {
            self.wants_more.set(true);
        }
    }

    fn lacks_paint(&self, name: &StringName) -> bool {
        let layers = &self.surfaces.borrow().layers;
        !layers.is_empty() && !layers.values().any(|layer| layer.has_data_layer(name))
    }

    fn is_settled(&self) -> bool {
        self.has_ticked.get()
    }

    fn is_outdated(&self) -> bool {
        self.wants_more.get() || self.ground_scale.get() != TwoD::ground_scale()
    }
}
