//! Tracks the bodies that only the physics server knows, such as those of terrain addons.
//!
//! Nothing announces them, and reading a freed RID prints an error. So they are found by searching
//! space sector by sector, and are read only when a query has just returned them.

use super::overlaps::OverlapQueries;
use super::server_body::{ReadHints, ServerBody, placement_of};
use super::shape_cache::SolidStore;
use super::solid_reader::SolidReader;
use crate::class::node_from;
use crate::scene::colliders::owner_for;
use godot::classes::physics_server_3d::BodyMode;
use godot::classes::{CollisionObject3D, PhysicsServer3D};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::collision::upkeep::{Attention, AuditSchedule, Sector, SectorView, Sectors};
use prowl_core::collision::{Aabb, BoundingVolume};
use prowl_core::glam::Vec3;
use rustc_hash::FxHashMap;
use std::collections::{BTreeSet, VecDeque};

/// The sector views that are searched in a tick, besides the hurried ones.
const STEADY_VIEWS: usize = 2;
/// The batches of shapes that are read again in a tick, besides the hurried ones.
const STEADY_BATCHES: usize = 2;
/// What the steady searches may cost in an average tick while only sight uses the collision cache.
/// The unit is one cached collider that a search passes.
const SIGHT_SEARCH_BUDGET: usize = 15;
/// The same budget while a map or a drawn vision cone uses the collision cache.
const MAP_SEARCH_BUDGET: usize = 200;

/// What is already known of the world, which a search needs in order to tell what is new.
pub struct SearchContext<'a> {
    pub store: &'a mut SolidStore,
    pub nodes: &'a mut SolidReader,
}

pub struct ServerBodies {
    space: Rid,
    pub(super) overlaps: OverlapQueries,
    pub(super) bodies: FxHashMap<Rid, ServerBody>,
    by_node: FxHashMap<NodeId, BTreeSet<Rid>>,
    batches: AuditSchedule<(Rid, usize)>,
    /// The bodies that changed in the last tick, and may well again.
    moving: Vec<Rid>,
    pub(super) sectors: Sectors,
    /// In each sector, the bodies that searches have found to belong to nodes, or not to be wanted.
    pub(super) ignored: FxHashMap<Sector, Vec<Rid>>,
    /// The views that the first search of all space has yet to visit.
    pub(super) first_search: VecDeque<SectorView>,
    /// The ticks for which the first search has run.
    pub(super) first_search_age: u32,
    /// Whether the first search may use `RUSHED_BUDGET`, because nothing else holds up the start of
    /// the game.
    pub is_rushed: bool,
    /// What the steady searches have cost beyond their budget. They pause until it is paid off.
    search_debt: usize,
}

impl ServerBodies {
    pub fn new(space: Rid) -> Self {
        Self {
            space,
            overlaps: OverlapQueries::new(space),
            bodies: FxHashMap::default(),
            by_node: FxHashMap::default(),
            batches: AuditSchedule::default(),
            moving: Vec::new(),
            sectors: Sectors::default(),
            ignored: FxHashMap::default(),
            first_search: VecDeque::new(),
            first_search_age: 0,
            is_rushed: false,
            search_debt: 0,
        }
    }

    /// Restarts the search of all space. Call it when more layers are wanted.
    pub fn start_over(&mut self) {
        self.ignored.clear();
        self.sectors.covering(&Aabb::new(Vec3::ZERO, Vec3::ZERO));
        self.first_search = self.sectors.audits.keys().collect();
        self.first_search_age = 0;
    }

    pub fn is_settled(&self) -> bool {
        self.first_search.is_empty()
    }

    pub fn remove_owned_by(&mut self, node: NodeId, store: &mut SolidStore) {
        self.by_node.remove(&node).into_iter().flatten().for_each(|rid| self.remove(rid, store));
    }

    fn remove(&mut self, rid: Rid, store: &mut SolidStore) {
        let Some(body) = self.bodies.remove(&rid) else { return };
        (0..body.batch_count().max(1)).for_each(|batch| self.batches.remove((rid, batch)));
        let node = body.owner.id();
        if self.by_node.get_mut(&node).is_some_and(|all| all.remove(&rid) && all.is_empty()) {
            self.by_node.remove(&node);
        }
        body.erase(store);
    }

    /// Returns the tracked bodies that have a collider in a region.
    fn within(&self, region: &Aabb, store: &SolidStore) -> BTreeSet<Rid> {
        if self.bodies.is_empty() {
            return BTreeSet::new();
        }
        let colliders = store.cache.within(region);
        let rids = colliders.map(|collider| Rid::new(collider.owner.handle));
        rids.filter(|rid| self.bodies.contains_key(rid)).collect()
    }

    /// Schedules a check of a region within the audit period.
    pub fn attend(&mut self, region: &Aabb, store: &SolidStore) {
        let views = self.sectors.covering(region).into_iter().flat_map(Sector::views);
        for view in views.filter(|_| store.has_readers()) {
            self.sectors.audits.attend(view);
        }
        for rid in self.within(region, store) {
            (0..self.bodies[&rid].batch_count())
                .for_each(|batch| self.batches.attend((rid, batch)));
        }
    }

    /// Has a region checked soon, ahead of its regular turn.
    fn hurry(&mut self, region: &Aabb, store: &SolidStore) {
        for view in self.sectors.covering(region).into_iter().flat_map(Sector::views) {
            self.sectors.audits.hurry(view);
        }
        for rid in self.within(region, store) {
            (0..self.bodies[&rid].batch_count()).for_each(|batch| self.batches.hurry((rid, batch)));
        }
    }

    /// Checks a region at once.
    pub fn invalidate(&mut self, region: &Aabb, context: &mut SearchContext) {
        if self.overlaps.open() {
            for rid in self.within(region, context.store) {
                self.visit(
                    rid,
                    None,
                    ReadHints { is_suspect: true, ..ReadHints::default() },
                    context,
                );
            }
            self.search_region(region, context);
        }
    }

    pub fn tick(&mut self, delta: f64, attention: &Attention, context: &mut SearchContext) {
        if context.store.wanted_ground == 0 || !self.overlaps.open() {
            return;
        }
        self.adopt_hosted(context);
        let mut moving = std::mem::take(&mut self.moving);
        moving.sort_unstable();
        moving.dedup();
        for rid in moving {
            self.visit(rid, Some(0), ReadHints::default(), context);
        }
        for (rid, batch) in self.batches.take_due(delta, STEADY_BATCHES) {
            self.visit(rid, Some(batch), ReadHints::default(), context);
        }
        // Until a GridMap has been read, there is no telling how crowded a sector is.
        if !context.nodes.is_settled() {
            return;
        }
        self.continue_first_search(context);
        let budget =
            if context.store.has_readers() { MAP_SEARCH_BUDGET } else { SIGHT_SEARCH_BUDGET };
        self.search_debt = self.search_debt.saturating_sub(budget);
        let steady = if self.search_debt == 0 { STEADY_VIEWS } else { 0 };
        let due = self.sectors.audits.take_due(delta, steady);
        let hurried = due.len().saturating_sub(steady);
        for (number, view) in due.into_iter().enumerate() {
            match self.search(view, &mut None, context) {
                Ok(cost) => self.search_debt += if number < hurried { 0 } else { cost },
                Err(quarters) => {
                    let near = quarters.into_iter().filter(|part| attention.covers(&part.bounds()));
                    near.flat_map(Sector::views).for_each(|view| self.sectors.audits.hurry(view));
                }
            }
        }
    }

    /// Tracks and reads the body nodes that have shapes which were added through the server.
    fn adopt_hosted(&mut self, context: &mut SearchContext) {
        for id in context.nodes.take_hosts() {
            let Some(host) = node_from::<CollisionObject3D>(id) else { continue };
            let rid = host.get_rid();
            let is_new = self.admit(rid, id, Some(host), context.store);
            self.visit(rid, None, ReadHints::default(), context);
            if is_new && self.bodies.get(&rid).is_some_and(ServerBody::has_disabled_shapes) {
                let place = placement_of(rid).translation.into();
                self.search_region(&Aabb::new(place, place), context);
            }
        }
    }

    /// Starts to track a body, and returns whether it is both new and wanted.
    pub(super) fn admit(
        &mut self,
        rid: Rid,
        node: NodeId,
        host: Option<Gd<CollisionObject3D>>,
        store: &SolidStore,
    ) -> bool {
        if self.bodies.contains_key(&rid) {
            return false;
        }
        let server = PhysicsServer3D::singleton();
        let is_ground = match &host {
            Some(host) => host.is_class("StaticBody3D"),
            None => matches!(server.body_get_mode(rid), BodyMode::STATIC | BodyMode::KINEMATIC),
        };
        let owner = owner_for(node, rid, is_ground);
        let is_wanted = server.body_get_collision_layer(rid) & store.wanted_for(&owner) != 0;
        if is_wanted {
            self.bodies.insert(rid, ServerBody::new(rid, owner, host));
            self.by_node.entry(node).or_default().insert(rid);
        }
        is_wanted
    }

    /// Reads a body if it still exists, and drops it if not. A `batch` of `None` reads all its
    /// shapes.
    fn visit(
        &mut self,
        rid: Rid,
        batch: Option<usize>,
        hints: ReadHints,
        context: &mut SearchContext,
    ) {
        let Some(body) = self.bodies.get(&rid) else { return };
        let mut colliders = body.colliders(batch.unwrap_or(0), context.store).take(3).peekable();
        let last_place = colliders.peek().map(|collider| collider.probe(0).0);
        let exists = match &body.host {
            Some(host) => {
                host.is_instance_valid()
                    && PhysicsServer3D::singleton().body_get_space(rid) == self.space
            }
            None => colliders.any(|collider| self.overlaps.finds(collider, None)),
        };
        drop(colliders);
        if exists {
            return self.read(rid, batch, hints, context.store);
        }
        // The probes missed, but the body may only have moved or changed, so its sector is
        // searched.
        let is_found = last_place.filter(|_| body.host.is_none()).is_some_and(|place| {
            let mut sought = Some(rid);
            self.seek(&Aabb::new(place, place), &mut sought, context);
            sought.is_none()
        });
        if !is_found && let Some(body) = self.bodies.get(&rid) {
            let bounds = body.colliders(0, context.store).filter_map(|collider| collider.bounds());
            let bounds = bounds.reduce(|a, b| a.merged(&b));
            self.remove(rid, context.store);
            bounds.iter().for_each(|bounds| self.hurry(bounds, context.store));
        }
    }

    /// Reads one batch of a body's shapes, or all of them for `None`. The body must exist.
    pub(super) fn read(
        &mut self,
        rid: Rid,
        batch: Option<usize>,
        hints: ReadHints,
        store: &mut SolidStore,
    ) {
        let Some(body) = self.bodies.get_mut(&rid) else { return };
        let before = body.batch_count();
        let has_moved = body.read(store);
        let count = body.batch_count();
        let mut has_changed = false;
        for number in batch.map_or(0..count, |batch| batch..batch + 1) {
            has_changed |= body.read_batch(number, hints, store, &mut self.overlaps);
        }
        (count.max(1)..before).for_each(|batch| self.batches.remove((rid, batch)));
        (before..count.max(1)).for_each(|batch| self.batches.insert((rid, batch)));
        if has_moved && before > 0 {
            self.moving.push(rid);
        }
        // When one batch changes, the others are checked soon, because a pool of terrain patches
        // changes all at once.
        if batch.is_some() && (has_changed || count != before) {
            (0..count).for_each(|batch| self.batches.hurry((rid, batch)));
        }
        if body.owner.layers & store.wanted_for(&body.owner) == 0 {
            self.remove(rid, store);
        }
    }
}
