//! Searches space, sector by sector, for the bodies that only the physics server knows.

use super::server_bodies::{SearchContext, ServerBodies};
use super::server_body::{BATCH_SIZE, ReadHints, ServerBody};
use super::shape_cache::SolidStore;
use crate::scene::Overlap;
use godot::prelude::*;
use prowl_core::collision::upkeep::{Sector, SectorView};
use prowl_core::collision::{Aabb, BoundingVolume};
use std::collections::BTreeSet;

/// The number of colliders in a view at which its sector is divided. It is a quarter of the results
/// that Godot Physics can return.
const CROWDED: usize = 512;
/// The most colliders round four sectors at which they are merged into one.
const SPARSE: usize = CROWDED / 8;
/// The most bodies that one sector remembers to leave out of its searches.
const MAX_IGNORED: usize = 4 * CROWDED;
/// The cost of a query, and of each of its results. The unit is one cached collider that a search
/// passes.
const QUERY_COST: usize = 16;
/// The cost that the first search of all space may spend in its first tick.
const FIRST_TICK_BUDGET: usize = 20_000;
/// The cost that the first search may spend in each later tick.
const LATER_TICK_BUDGET: usize = 4000;
/// The cost that the first search may spend in a tick in which a map waits for nothing else.
const RUSHED_BUDGET: usize = 100_000;
/// The ticks after which the rest of the first search is left to the steady searches.
const FIRST_SEARCH_TICKS: u32 = 60;

impl ServerBodies {
    pub(super) fn continue_first_search(&mut self, context: &mut SearchContext) {
        if self.first_search.is_empty() || !context.nodes.is_settled() || !self.overlaps.open() {
            return;
        }
        let mut budget =
            if self.first_search_age == 0 { FIRST_TICK_BUDGET } else { LATER_TICK_BUDGET };
        if std::mem::take(&mut self.is_rushed) {
            budget = RUSHED_BUDGET;
        }
        while budget > 0
            && let Some(view) = self.first_search.pop_front()
        {
            let cost = self.search(view, &mut None, context).unwrap_or_else(|quarters| {
                self.first_search.extend(quarters.into_iter().flat_map(Sector::views));
                CROWDED
            });
            budget = budget.saturating_sub(cost);
        }
        self.first_search_age += 1;
        if self.first_search_age == FIRST_SEARCH_TICKS {
            self.first_search.clear();
        }
    }

    pub(super) fn search_region(&mut self, region: &Aabb, context: &mut SearchContext) {
        self.seek(region, &mut None, context);
    }

    /// Searches the sectors of a region. If `sought` names a body, the search stops on finding it
    /// and sets `sought` to `None`.
    pub(super) fn seek(
        &mut self,
        region: &Aabb,
        sought: &mut Option<Rid>,
        context: &mut SearchContext,
    ) {
        let mut pending = self.sectors.covering(region);
        while let Some(sector) = pending.pop() {
            for view in sector.views() {
                let was_seeking = sought.is_some();
                if let Err(quarters) = self.search(view, sought, context) {
                    pending.extend(quarters.iter().filter(|part| part.bounds().intersects(region)));
                    break;
                } else if was_seeking && sought.is_none() {
                    return;
                }
            }
        }
    }

    /// Searches one view. Returns what that cost, or the quarters of a sector that turned out to be crowded.
    pub(super) fn search(
        &mut self,
        view: SectorView,
        sought: &mut Option<Rid>,
        context: &mut SearchContext,
    ) -> Result<usize, [Sector; 4]> {
        if !self.sectors.audits.contains(view) {
            return Ok(1);
        }
        let region = view.bounds();
        let lost = *sought;
        let mut collider_count = 0;
        let mut skipped = Vec::new();
        for collider in context.store.cache.within(&region) {
            let handle = Rid::new(collider.owner.handle);
            if handle.is_valid() && skipped.last() != Some(&handle) {
                skipped.push(handle);
            }
            // Only colliders smaller than the sector count, because dividing it would not get rid
            // of larger ones.
            collider_count += usize::from(
                collider.bounds().is_some_and(|all| all.extents().x < region.extents().x),
            );
            if collider_count == CROWDED
                && let Some(quarters) = self.sectors.divide(view.sector)
            {
                self.ignored.remove(&view.sector);
                return Err(quarters);
            }
        }
        context.nodes.for_each_grid(|grid| {
            grid.list_bodies(&region, context.store, &mut self.overlaps, &mut skipped)
        });
        skipped.sort_unstable();
        skipped.dedup();
        // On Godot Physics, only a search reveals that a shape without data has been given some. So
        // bodies with such shapes are not skipped.
        let seeks_new_shapes = self.overlaps.is_godot_physics() && view.is_from_above();
        let has_unread =
            |rid: &Rid| self.bodies.get(rid).is_some_and(ServerBody::has_disabled_shapes);
        skipped.retain(|rid| Some(*rid) != lost && !(seeks_new_shapes && has_unread(rid)));
        let ignored = self.ignored.get(&view.sector).into_iter().flatten();
        skipped.extend(ignored.filter(|rid| !self.bodies.contains_key(rid)));

        let mut found = self.overlaps.in_box(&region, context.store.wanted_ground, &skipped);
        found.sort_unstable_by_key(|overlap| (overlap.rid, overlap.shape));
        for shapes in found.chunk_by(|a, b| a.rid == b.rid) {
            let is_lost = Some(shapes[0].rid) == lost;
            if is_lost {
                *sought = None;
            }
            if !self.take_in(shapes, is_lost, context) {
                let ignored = self.ignored.entry(view.sector).or_default();
                // Freed bodies are never removed from the list, so a long list is emptied.
                if ignored.len() >= MAX_IGNORED {
                    ignored.clear();
                }
                ignored.push(shapes[0].rid);
            }
        }
        if collider_count < SPARSE {
            self.unite_if_sparse(view, context.store);
        }
        Ok(collider_count + QUERY_COST * (1 + found.len()))
    }

    fn unite_if_sparse(&mut self, view: SectorView, store: &SolidStore) {
        let is_sparse =
            |parent: &Sector| store.cache.within(&parent.surroundings()).nth(SPARSE).is_none();
        let parent =
            view.sector.parent().filter(|_| view == view.sector.views()[3]).filter(is_sparse);
        for quarter in parent.and_then(|parent| self.sectors.unite(parent)).into_iter().flatten() {
            self.ignored.remove(&quarter);
        }
    }

    /// Reads a body whose shapes a query has returned. Returns false if it belongs to a node or is not wanted.
    fn take_in(&mut self, shapes: &[Overlap], is_lost: bool, context: &mut SearchContext) -> bool {
        let Overlap { rid, collider, .. } = shapes[0];
        if !self.bodies.contains_key(&rid) && context.nodes.claims(collider, rid, context.store) {
            // Shapes that the server adds to this body later are found through its node.
            return false;
        }
        let is_new = self.admit(rid, collider, None, context.store);
        let Some(body) = self.bodies.get(&rid) else { return false };
        let reported: Vec<_> = shapes.iter().map(|overlap| overlap.shape).collect();
        let hints = ReadHints { reported: &reported, is_suspect: is_lost };
        if is_new || is_lost {
            self.read(rid, None, hints, context.store);
        } else {
            let revived = reported.iter().filter(|&&shape| body.is_disabled(shape));
            for batch in BTreeSet::from_iter(revived.map(|&shape| shape as usize / BATCH_SIZE)) {
                self.read(rid, Some(batch), hints, context.store);
            }
        }
        true
    }
}
