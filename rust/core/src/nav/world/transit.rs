//! A map's platforms: their navmeshes, their boarding links, and the links that stand for rides.
//!
//! Each platform has a small navmesh of its own, which is baked on the main thread a few tiles at a
//! time. `docking` finds the boarding links where its edge meets other mesh at each stop, and
//! `itinerary` picks among them.

use super::docking::{Shore, boarding_links_between};
use super::platform_mesh::{Platform, PlatformNavmesh};
use crate::base::{NodeId, OrderedMap, OrderedSet, tuning};
use crate::collision::{BoundingVolume, CollisionCache};
use crate::nav::mesh::{Link, LinkKind, LinkSource, Location, NavMesh, TileKey, misfit};
use crate::nav::query::{BoardingLink, BoardingPoint, DockGraph, MeshQuery};
use glam::Vec3;
use std::collections::BTreeMap;

tuning! {
    /// What one tick does for platforms at most, and what a ride costs.
    TRANSIT: TransitSettings {
        /// Plain tiles' worth of platform navmesh that an urgent tick bakes. Fewer keeps riders waiting
        /// for their mesh.
        urgent_bake_budget: usize = 256,
        /// Plain tiles' worth that any other tick bakes. More makes slow ticks during play.
        bake_budget: usize = 64,
        /// How many platforms have their boarding links found in a tick. More makes a slow tick after a
        /// large edit.
        scans_per_tick: usize = 8,
        /// Ticks between two looks at a platform's colliders, and at what a moving one meets. More is
        /// slow to notice a change.
        audit_ticks: usize = 15,
        /// Metres that an agent would rather go round than call a platform only to walk over it. At 0
        /// lifts would serve as bridges.
        walk_over_cost: f32 = 50.0,
    }
}

pub type Platforms = BTreeMap<NodeId, Platform>;

#[derive(Default)]
pub struct Transit {
    platform_meshes: OrderedMap<NodeId, PlatformNavmesh>,
    /// The boarding links, each in only one of its two directions.
    docks: Vec<BoardingLink>,
    pub(super) graph: DockGraph,
    /// The platforms whose boarding links are to be found again, because they or the ground have
    /// changed.
    unscanned: OrderedSet<NodeId>,
    /// The platforms whose boarding links are to be found again, because they have moved.
    drifting: OrderedSet<NodeId>,
    has_new_docks: bool,
    revision: u32,
    ticks: usize,
}

impl Transit {
    pub fn platform_mesh(&self, node: NodeId) -> Option<&PlatformNavmesh> {
        self.platform_meshes.get(&node)
    }

    pub fn platform_meshes(&self) -> impl ExactSizeIterator<Item = (NodeId, &PlatformNavmesh)> {
        self.platform_meshes.iter().map(|(&node, platform_mesh)| (node, platform_mesh))
    }

    /// A count that changes whenever the boarding links do.
    pub fn revision(&self) -> u32 {
        self.revision
    }

    /// Whether a platform navmesh or its boarding links are still to come.
    pub fn is_pending(&self) -> bool {
        !self.unscanned.is_empty()
    }

    /// Whether a point is over a platform navmesh that has no mesh yet.
    pub(super) fn awaits_platform_mesh(&self, point: Vec3) -> bool {
        self.unscanned.iter().map(|node| &self.platform_meshes[node]).any(|platform_mesh| {
            let bounds =
                platform_mesh.bounds_at(&platform_mesh.pose).filter(|_| !platform_mesh.is_baked());
            let margin = platform_mesh.mesh.settings.agent_height;
            bounds.is_some_and(|bounds| bounds.loosened(margin).contains_local_point(point))
        })
    }

    /// Where a boarding point is now. `None` if its platform has gone.
    pub fn position_of(&self, boarding_point: BoardingPoint) -> Option<Vec3> {
        boarding_point.platform_mesh.map_or(Some(boarding_point.point), |node| {
            Some(self.platform_mesh(node)?.pose.transform_point3(boarding_point.point))
        })
    }

    /// Whether a boarding link's ends are together, so that it can be crossed.
    pub fn is_joined(&self, boarding_link: &BoardingLink) -> bool {
        let ends = [boarding_link.from, boarding_link.to];
        let is_in_place = |boarding_point: &BoardingPoint| {
            let platform_mesh =
                boarding_point.platform_mesh.and_then(|node| self.platform_mesh(node));
            boarding_point.stop.is_none_or(|(stop, _)| {
                platform_mesh.is_some_and(|platform_mesh| platform_mesh.stop() == Some(stop))
            })
        };
        let platform_mesh = ends
            .iter()
            .find_map(|boarding_point| self.platform_mesh(boarding_point.platform_mesh?));
        let Some(platform_mesh) = platform_mesh else { return false };
        let Some(from) = self.position_of(boarding_link.from) else { return false };
        let Some(to) = self.position_of(boarding_link.to) else { return false };
        let settings = &platform_mesh.mesh.settings;
        let drift = to - from - boarding_link.span;
        ends.iter().all(is_in_place)
            && drift.y.abs() <= settings.max_step / 2.0 + settings.cell_height
            && drift.dot(boarding_link.span.normalize_or_zero()) <= settings.agent_radius / 2.0
            && drift.length() <= boarding_link.span.length()
    }

    /// The boarding link that a ride's link starts with.
    pub fn boarding_link_at(&self, platform: NodeId, point: Vec3) -> Option<BoardingLink> {
        let boardings = self.graph.boarding_links().iter();
        let boardings = boardings.filter(|way| {
            way.from.platform_mesh.is_none() && way.to.platform_mesh == Some(platform)
        });
        boardings.min_by_key(|way| way.from.point.distance(point).to_bits()).copied()
    }

    /// The platform navmesh that someone at `point` stood on a tick ago, and where, unless the ground suits better.
    /// It may be up to `below` under them.
    pub fn platform_mesh_under(
        &self,
        ground: MeshQuery,
        point: Vec3,
        below: f32,
    ) -> Option<(NodeId, Location)> {
        let settings = ground.settings;
        let limits = [settings.setback(), below, settings.max_step + settings.cell_size];
        let locate = |(node, platform_mesh): (NodeId, &PlatformNavmesh)| {
            let bounds = platform_mesh.bounds?;
            let reach = bounds.mins.abs().max(bounds.maxs.abs()).length() + below;
            let is_in_reach =
                platform_mesh.last_pose.translation.distance_squared(point.into()) < reach * reach;
            if !is_in_reach {
                return None;
            }
            let local = platform_mesh.last_pose.inverse().transform_point3(point);
            let location = platform_mesh.mesh.locate_where(local, limits, |_| true)?;
            Some((misfit(local - location.point), node, location))
        };
        let (least, node, location) =
            self.platform_meshes().filter_map(locate).min_by(|a, b| a.0.total_cmp(&b.0))?;
        let is_better = |at: Location| {
            misfit(point - at.point) < least - settings.cell_height && !ground.graph.is_in_shaft(at)
        };
        ground.graph.locate_where(point, limits, is_better).is_none().then_some((node, location))
    }

    /// Segments between the corners of each platform at its stops, along which a bubble's baked area
    /// extends.
    pub(super) fn reaches(&self) -> impl Iterator<Item = (Vec3, Vec3)> {
        self.platform_meshes.values().flat_map(|platform_mesh| {
            let corners = || {
                let boxes = platform_mesh
                    .platform_stops()
                    .filter_map(|(_, pose)| platform_mesh.bounds_at(&pose));
                boxes.flat_map(|bounds| bounds.vertices())
            };
            corners().step_by(2).flat_map(move |from| corners().map(move |to| (from, to)))
        })
    }

    /// Follows the platforms and bakes their platform navmeshes. Returns those that are too large.
    pub(super) fn follow(
        &mut self,
        platforms: &Platforms,
        mesh: &mut NavMesh,
        cache: &CollisionCache,
        (delta, is_urgent): (f32, bool),
    ) -> Vec<NodeId> {
        let is_gone = |&(node, platform_mesh): &(NodeId, &PlatformNavmesh)| {
            platforms.get(&node).is_none_or(|platform| platform.body != platform_mesh.platform.body)
        };
        for node in Vec::from_iter(self.platform_meshes().filter(is_gone).map(|(node, _)| node)) {
            self.platform_meshes.shift_remove(&node);
            self.unscanned.shift_remove(&node);
            self.drifting.shift_remove(&node);
            self.replace_docks(node, Vec::new(), 0.0);
            mesh.set_zones(node, Vec::new());
            mesh.set_links(LinkSource::Node(node), Vec::new());
        }
        self.ticks += 1;
        let mut budget = if is_urgent { TRANSIT.urgent_bake_budget } else { TRANSIT.bake_budget };
        let mut too_large = Vec::new();
        for (number, (&node, platform)) in platforms.iter().enumerate() {
            let platform_mesh = self
                .platform_meshes
                .entry(node)
                .or_insert_with(|| PlatformNavmesh::new(platform, &mesh.settings));
            let has_new_platform_stops = platform_mesh.follow(platform, delta);
            let is_due = (self.ticks + number).is_multiple_of(TRANSIT.audit_ticks);
            if (is_due || is_urgent || platform_mesh.bounds.is_none())
                && !platform_mesh.read_colliders(cache)
            {
                too_large.push(node);
            }
            let is_rebaked = platform_mesh.bake(&mut budget);
            if is_rebaked || has_new_platform_stops {
                let resting = platform_mesh
                    .platform_stops()
                    .filter(|(stop, _)| stop.is_some() || platform_mesh.is_parked());
                mesh.set_zones(
                    node,
                    resting.filter_map(|(_, pose)| platform_mesh.shaft_at(&pose)).collect(),
                );
            }
            if is_rebaked || has_new_platform_stops || !platform_mesh.is_baked() {
                self.unscanned.insert(node);
            } else if is_due
                && !platform_mesh.is_parked()
                && platform_mesh.platform_stops().any(|(stop, _)| stop.is_none())
            {
                self.drifting.insert(node);
            }
        }
        too_large
    }

    /// Finds the boarding links that may have changed, as after the ground in these tiles has.
    pub(super) fn dock(&mut self, mesh: &mut NavMesh, cache: &CollisionCache, changed: &[TileKey]) {
        let settings = mesh.settings;
        for (&node, platform_mesh) in
            self.platform_meshes.iter().take_while(|_| !changed.is_empty())
        {
            let boxes = platform_mesh
                .platform_stops()
                .filter_map(|(_, pose)| platform_mesh.bounds_at(&pose));
            let mut ranges =
                boxes.map(|bounds| settings.tiles_near(&bounds, 2.0 * settings.setback()));
            if ranges.any(|range| changed.iter().any(|&key| range.contains(key))) {
                self.unscanned.insert(node);
            }
        }
        let due = self
            .unscanned
            .iter()
            .chain(&self.drifting)
            .filter(|&node| self.platform_meshes[node].is_baked());
        for node in Vec::from_iter(due.copied().take(TRANSIT.scans_per_tick)) {
            self.unscanned.shift_remove(&node);
            self.drifting.shift_remove(&node);
            let docks = self.scan(node, &Shore::ground(MeshQuery::new(mesh), cache));
            self.replace_docks(node, docks, settings.agent_radius / 2.0);
        }
        if std::mem::take(&mut self.has_new_docks) {
            self.revision = self.revision.wrapping_add(1);
            self.graph.rebuild(&self.docks);
            self.link_landings(mesh);
        }
    }

    fn scan(&self, node: NodeId, ground: &Shore) -> Vec<BoardingLink> {
        let others = self
            .platform_meshes()
            .filter(|&(other, platform_mesh)| other != node && platform_mesh.is_baked());
        let others = Vec::from_iter(
            others.flat_map(|(other, platform_mesh)| Shore::platform_stops(other, platform_mesh)),
        );
        let mut docks = Vec::new();
        for own in Shore::platform_stops(node, &self.platform_meshes[&node]) {
            docks.extend(boarding_links_between(&own, ground, ground));
            for other in others.iter().filter(|other| own.is_near(other)) {
                // The boarding links have to come out the same, whichever of the two platforms is
                // scanned.
                let is_older = other.platform_mesh.is_some_and(|(other, _)| node < other);
                let (a, b) = if is_older { (&own, other) } else { (other, &own) };
                docks.extend(boarding_links_between(a, b, ground));
            }
        }
        docks
    }

    fn replace_docks(&mut self, node: NodeId, new: Vec<BoardingLink>, tolerance: f32) {
        let is_its = |dock: &BoardingLink| {
            dock.from.platform_mesh == Some(node) || dock.to.platform_mesh == Some(node)
        };
        let mut old = self.docks.iter().filter(|dock| is_its(dock));
        if old.clone().count() != new.len()
            || !old.all(|old| new.iter().any(|new| new.is_like(old, tolerance)))
        {
            self.docks.retain(|dock| !is_its(dock));
            self.docks.extend(new);
            self.has_new_docks = true;
        }
    }

    /// Adds a link from each landing to each other one that platforms lead to.
    fn link_landings(&mut self, mesh: &mut NavMesh) {
        let mut links: OrderedMap<_, _> =
            self.platform_meshes.keys().map(|&node| (node, Vec::new())).collect();
        let to_stop =
            |boarding_point: BoardingPoint| (boarding_point.platform_mesh, boarding_point.stop);
        for dock in self.docks.iter().filter(|dock| dock.to.platform_mesh.is_none()) {
            let Some(links) = dock.from.platform_mesh.and_then(|node| links.get_mut(&node)) else {
                continue;
            };
            for passage in self.graph.passages_from(dock.from) {
                let from = dock.to.point;
                let to = passage.last.to;
                if to.platform_mesh.is_none() && to.point != from {
                    let extra_cost = (passage.cost + dock.reversed().boarding_cost()
                        - from.distance(to.point))
                    .max(0.0);
                    let is_walk_over = to_stop(passage.last.from) == to_stop(dock.from)
                        && dock.from.stop.is_some();
                    let extra_cost =
                        extra_cost + if is_walk_over { TRANSIT.walk_over_cost } else { 0.0 };
                    links
                        .push(Link { extra_cost, ..Link::new(LinkKind::Platform, from, to.point) });
                }
            }
        }
        for (node, links) in links {
            mesh.set_links(LinkSource::Node(node), links);
        }
    }
}
