//! A map's platforms: their decks, their gangways, and the links that stand for rides.

use super::deck::{Deck, Platform};
use super::docking::{Shore, gangways_between};
use crate::base::{NodeId, OrderedMap, OrderedSet};
use crate::collision::{BoundingVolume, Mirror};
use crate::nav::mesh::{Link, LinkKind, LinkSource, Location, NavMesh, TileKey, misfit};
use crate::nav::query::{DockGraph, Gangway, MeshQuery, Quay};
use glam::Vec3;
use std::collections::BTreeMap;

/// What one tick does at most. A bake's budget is counted in plain tiles.
const BAKE_BUDGETS: [usize; 2] = [256, 64];
const SCANS_PER_TICK: usize = 8;
/// Ticks between two looks at a deck's colliders, and at what a moving one meets.
const AUDIT_TICKS: usize = 15;
/// Metres that one would rather go round than call a platform only to walk over it.
const WALK_OVER_COST: f32 = 50.0;

pub type Platforms = BTreeMap<NodeId, Platform>;

#[derive(Default)]
pub struct Transit {
    decks: OrderedMap<NodeId, Deck>,
    /// One way of each gangway.
    docks: Vec<Gangway>,
    pub(super) graph: DockGraph,
    /// The decks whose gangways are to be found again: because they or the ground have changed,
    /// and because they have moved.
    unscanned: OrderedSet<NodeId>,
    drifting: OrderedSet<NodeId>,
    has_new_docks: bool,
    revision: u32,
    ticks: usize,
}

impl Transit {
    pub fn deck(&self, node: NodeId) -> Option<&Deck> {
        self.decks.get(&node)
    }

    pub fn decks(&self) -> impl ExactSizeIterator<Item = (NodeId, &Deck)> {
        self.decks.iter().map(|(&node, deck)| (node, deck))
    }

    /// Changes whenever the gangways do.
    pub fn revision(&self) -> u32 {
        self.revision
    }

    /// Whether a deck or its gangways are still to come.
    pub fn is_pending(&self) -> bool {
        !self.unscanned.is_empty()
    }

    /// Whether a point is over a deck that has no mesh yet.
    pub(super) fn awaits_deck(&self, point: Vec3) -> bool {
        self.unscanned.iter().map(|node| &self.decks[node]).any(|deck| {
            let bounds = deck.bounds_at(&deck.pose).filter(|_| !deck.is_baked());
            let margin = deck.mesh.settings.agent_height;
            bounds.is_some_and(|bounds| bounds.loosened(margin).contains_local_point(point))
        })
    }

    /// Where a quay is now. `None` if its platform has gone.
    pub fn position_of(&self, quay: Quay) -> Option<Vec3> {
        quay.deck.map_or(Some(quay.point), |node| {
            Some(self.deck(node)?.pose.transform_point3(quay.point))
        })
    }

    /// Whether a gangway's ends are together, so that it can be crossed.
    pub fn is_joined(&self, gangway: &Gangway) -> bool {
        let ends = [gangway.from, gangway.to];
        let is_in_place = |quay: &Quay| {
            let deck = quay.deck.and_then(|node| self.deck(node));
            quay.stop.is_none_or(|(stop, _)| deck.is_some_and(|deck| deck.stop() == Some(stop)))
        };
        let deck = ends.iter().find_map(|quay| self.deck(quay.deck?));
        let (Some(deck), Some(from), Some(to)) =
            (deck, self.position_of(gangway.from), self.position_of(gangway.to))
        else {
            return false;
        };
        let (settings, drift) = (&deck.mesh.settings, to - from - gangway.span);
        ends.iter().all(is_in_place)
            && drift.y.abs() <= settings.max_step / 2.0 + settings.cell_height
            && drift.dot(gangway.span.normalize_or_zero()) <= settings.agent_radius / 2.0
            && drift.length() <= gangway.span.length()
    }

    /// The gangway that a ride's link starts with.
    pub fn gangway_at(&self, platform: NodeId, point: Vec3) -> Option<Gangway> {
        let boardings = self.graph.gangways().iter();
        let boardings =
            boardings.filter(|way| way.from.deck.is_none() && way.to.deck == Some(platform));
        boardings.min_by_key(|way| way.from.point.distance(point).to_bits()).copied()
    }

    /// The deck that someone at `point` stood on a tick ago, and where, unless the ground suits better.
    /// It may be up to `below` under them.
    pub fn deck_under(
        &self,
        ground: MeshQuery,
        point: Vec3,
        below: f32,
    ) -> Option<(NodeId, Location)> {
        let settings = ground.settings;
        let limits = [settings.setback(), below, settings.max_step + settings.cell_size];
        let locate = |(node, deck): (NodeId, &Deck)| {
            let bounds = deck.bounds?;
            let reach = bounds.mins.abs().max(bounds.maxs.abs()).length() + below;
            (deck.last_pose.translation.distance_squared(point.into()) < reach * reach)
                .then_some(())?;
            let local = deck.last_pose.inverse().transform_point3(point);
            let location = deck.mesh.locate_where(local, limits, |_| true)?;
            Some((misfit(local - location.point), node, location))
        };
        let (least, node, location) =
            self.decks().filter_map(locate).min_by(|a, b| a.0.total_cmp(&b.0))?;
        let is_better = |at: Location| {
            misfit(point - at.point) < least - settings.cell_height && !ground.graph.is_in_shaft(at)
        };
        ground.graph.locate_where(point, limits, is_better).is_none().then_some((node, location))
    }

    /// From each stop to the corners of the deck at the next, for a bubble to reach along.
    pub(super) fn reaches(&self) -> impl Iterator<Item = (Vec3, Vec3)> {
        self.decks.values().flat_map(|deck| {
            let corners = || {
                let boxes = deck.berths().filter_map(|(_, pose)| deck.bounds_at(&pose));
                boxes.flat_map(|bounds| bounds.vertices())
            };
            corners().step_by(2).flat_map(move |from| corners().map(move |to| (from, to)))
        })
    }

    /// Follows the platforms and bakes their decks. Returns those that are too large.
    pub(super) fn follow(
        &mut self,
        platforms: &Platforms,
        mesh: &mut NavMesh,
        mirror: &Mirror,
        (delta, is_urgent): (f32, bool),
    ) -> Vec<NodeId> {
        let is_gone = |&(node, deck): &(NodeId, &Deck)| {
            platforms.get(&node).is_none_or(|platform| platform.body != deck.platform.body)
        };
        for node in Vec::from_iter(self.decks().filter(is_gone).map(|(node, _)| node)) {
            self.decks.shift_remove(&node);
            self.unscanned.shift_remove(&node);
            self.drifting.shift_remove(&node);
            self.replace_docks(node, Vec::new(), 0.0);
            mesh.set_zones(node, Vec::new());
            mesh.set_links(LinkSource::Node(node), Vec::new());
        }
        self.ticks += 1;
        let (mut budget, mut too_large) = (BAKE_BUDGETS[usize::from(!is_urgent)], Vec::new());
        for (number, (&node, platform)) in platforms.iter().enumerate() {
            let deck =
                self.decks.entry(node).or_insert_with(|| Deck::new(platform, &mesh.settings));
            let has_new_berths = deck.follow(platform, delta);
            let is_due = (self.ticks + number).is_multiple_of(AUDIT_TICKS);
            if (is_due || is_urgent || deck.bounds.is_none()) && !deck.read_colliders(mirror) {
                too_large.push(node);
            }
            let is_rebaked = deck.bake(&mut budget);
            if is_rebaked || has_new_berths {
                let resting = deck.berths().filter(|(stop, _)| stop.is_some() || deck.is_parked());
                mesh.set_zones(
                    node,
                    resting.filter_map(|(_, pose)| deck.shaft_at(&pose)).collect(),
                );
            }
            if is_rebaked || has_new_berths || !deck.is_baked() {
                self.unscanned.insert(node);
            } else if is_due && !deck.is_parked() && deck.berths().any(|(stop, _)| stop.is_none()) {
                self.drifting.insert(node);
            }
        }
        too_large
    }

    /// Finds the gangways that may have changed, as after the ground in these tiles has.
    pub(super) fn dock(&mut self, mesh: &mut NavMesh, mirror: &Mirror, changed: &[TileKey]) {
        let settings = mesh.settings;
        for (&node, deck) in self.decks.iter().take_while(|_| !changed.is_empty()) {
            let boxes = deck.berths().filter_map(|(_, pose)| deck.bounds_at(&pose));
            let mut ranges =
                boxes.map(|bounds| settings.tiles_near(&bounds, 2.0 * settings.setback()));
            if ranges.any(|range| changed.iter().any(|&key| range.contains(key))) {
                self.unscanned.insert(node);
            }
        }
        let due =
            self.unscanned.iter().chain(&self.drifting).filter(|&node| self.decks[node].is_baked());
        for node in Vec::from_iter(due.copied().take(SCANS_PER_TICK)) {
            self.unscanned.shift_remove(&node);
            self.drifting.shift_remove(&node);
            let docks = self.scan(node, &Shore::ground(MeshQuery::new(mesh), mirror));
            self.replace_docks(node, docks, settings.agent_radius / 2.0);
        }
        if std::mem::take(&mut self.has_new_docks) {
            self.revision = self.revision.wrapping_add(1);
            self.graph.rebuild(&self.docks);
            self.link_landings(mesh);
        }
    }

    fn scan(&self, node: NodeId, ground: &Shore) -> Vec<Gangway> {
        let others = self.decks().filter(|&(other, deck)| other != node && deck.is_baked());
        let others = Vec::from_iter(others.flat_map(|(other, deck)| Shore::berths(other, deck)));
        let mut docks = Vec::new();
        for own in Shore::berths(node, &self.decks[&node]) {
            docks.extend(gangways_between(&own, ground, ground));
            for other in others.iter().filter(|other| own.is_near(other)) {
                // Whichever of the two is scanned, they have to come out the same.
                let is_older = other.deck.is_some_and(|(other, _)| node < other);
                let (a, b) = if is_older { (&own, other) } else { (other, &own) };
                docks.extend(gangways_between(a, b, ground));
            }
        }
        docks
    }

    fn replace_docks(&mut self, node: NodeId, new: Vec<Gangway>, tolerance: f32) {
        let is_its = |dock: &Gangway| dock.from.deck == Some(node) || dock.to.deck == Some(node);
        let mut old = self.docks.iter().filter(|dock| is_its(dock));
        if old.clone().count() != new.len()
            || !old.all(|old| new.iter().any(|new| new.is_like(old, tolerance)))
        {
            self.docks.retain(|dock| !is_its(dock));
            self.docks.extend(new);
            self.has_new_docks = true;
        }
    }

    /// A link from each landing to each other one that decks lead to.
    fn link_landings(&mut self, mesh: &mut NavMesh) {
        let mut links: OrderedMap<_, _> =
            self.decks.keys().map(|&node| (node, Vec::new())).collect();
        let to_stop = |quay: Quay| (quay.deck, quay.stop);
        for dock in self.docks.iter().filter(|dock| dock.to.deck.is_none()) {
            let Some(links) = dock.from.deck.and_then(|node| links.get_mut(&node)) else {
                continue;
            };
            for passage in self.graph.passages_from(dock.from) {
                let (from, to) = (dock.to.point, passage.last.to);
                if to.deck.is_none() && to.point != from {
                    let extra_cost = (passage.cost + dock.reversed().boarding_cost()
                        - from.distance(to.point))
                    .max(0.0);
                    let is_walk_over = to_stop(passage.last.from) == to_stop(dock.from)
                        && dock.from.stop.is_some();
                    let extra_cost = extra_cost + if is_walk_over { WALK_OVER_COST } else { 0.0 };
                    links
                        .push(Link { extra_cost, ..Link::new(LinkKind::Platform, from, to.point) });
                }
            }
        }
        links
            .into_iter()
            .for_each(|(node, links)| _ = mesh.set_links(LinkSource::Node(node), links));
    }
}
