//! Keeps a map's tiles and links in step with its world.

use super::features::{Change, Feature, Features};
use super::map::{MapState, Settings};
use crate::class::{Shared, Warnings};
use crate::engine::{Queries, Reader, ThreeD};
use crate::mirror::{GroundChange, WorldMirror};
use prowl_core::NodeId;
use prowl_core::glam::Vec3;
use prowl_core::mirror::{Aabb, BoundingVolume};
use prowl_core::pursuit::{
    BakeSettings, Baker, Bubble, Horizon, LinkSource, NavMesh, Planner, Roads, TileJob, TileKey,
    TileRange,
};
use prowl_core::rays::Filter;
use std::collections::BTreeSet;
use std::rc::Rc;

/// Ticks before the first bake, in which CSG shapes and GridMaps make their bodies.
const WARM_UP: u32 = 4;
/// The most tiles of a level that is baked whole.
const MAX_TILES: u64 = 65_536;
/// Metres of an endless floor that are baked round everything else.
const ENDLESS_MARGIN: f32 = 48.0;
/// Tiles that the main thread starts, installs or drops in a tick: before the first bake is done, and after.
const TILES_PER_TICK: [usize; 2] = [64, 2];

#[derive(Default)]
pub struct Report {
    pub finished: Vec<TileKey>,
    /// The tiles that differ, each with the box of its old and new ground.
    pub changed: Vec<(TileKey, Aabb)>,
}

pub struct Baking {
    pub features: Rc<Features>,
    pub bubble_radius: f32,
    pub tiles_baked: i64,
    pub bake_seconds: f64,
    settings: BakeSettings,
    is_refused: bool,
    mirror: Rc<WorldMirror>,
    ground_changes: Reader<GroundChange>,
    feature_changes: Reader<Change>,
    baker: Baker,
    bubble: Bubble,
    to_drop: Vec<TileKey>,
    /// Round all the bounded ground that there has been.
    level: Option<Aabb>,
    /// With an endless floor: the tiles of it that have been asked for.
    endless: Option<Option<TileRange>>,
    stale_ladders: BTreeSet<NodeId>,
    audit_queue: Vec<TileKey>,
    age: u32,
}

impl Baking {
    pub fn start(
        map: &Shared<MapState>,
        features: &Rc<Features>,
        settings: &Settings,
        mesh: &mut NavMesh,
    ) -> Self {
        let (bubble_radius, settings) = (settings.bubble_radius as f32, settings.for_baking());
        let fault = settings.fault();
        let is_refused = fault.is_some();
        for (name, cause) in fault.map_or_else(
            || settings.coarseness(),
            |(name, cause)| vec![(name, cause + " Nothing is baked.")],
        ) {
            map.warnings.once(name, "cells", || cause);
        }
        mesh.reset(if is_refused { BakeSettings::default() } else { settings });
        let mirror = WorldMirror::of(ThreeD::space_of(&map.node), &map.as_node().get_tree());
        mirror.want_layers(settings.mask, true);
        let (ground_changes, feature_changes) = (mirror.ground_changes(), features.add_map(map));
        feature_changes
            .borrow_mut()
            .extend(features.items.borrow().keys().map(|&node| (node, None)));
        Self {
            features: features.clone(),
            bubble_radius,
            tiles_baked: 0,
            bake_seconds: 0.0,
            settings,
            is_refused,
            mirror,
            ground_changes,
            feature_changes,
            baker: Baker::default(),
            bubble: Bubble::default(),
            to_drop: Vec::new(),
            level: None,
            endless: None,
            stale_ladders: BTreeSet::new(),
            audit_queue: Vec::new(),
            age: 0,
        }
    }

    pub fn suits(&self, settings: &Settings) -> bool {
        (self.settings, self.bubble_radius)
            == (settings.for_baking(), settings.bubble_radius as f32)
    }

    pub fn pending_count(&self) -> usize {
        self.baker.pending_count()
    }

    pub fn is_busy(&self) -> bool {
        let concerns_us = |change: &GroundChange| change.layers & self.settings.mask != 0;
        self.age <= WARM_UP
            || self.pending_count() > 0
            || !self.stale_ladders.is_empty()
            || self.ground_changes.borrow().iter().any(concerns_us)
    }

    pub fn invalidate(&mut self, region: Aabb) {
        self.mirror.invalidate(region);
    }

    pub fn tick(
        &mut self,
        mesh: &mut NavMesh,
        planner: &mut Planner,
        agents: impl Iterator<Item = Vec3> + Clone,
        origin: Vec3,
        is_ready: bool,
        warnings: &Warnings,
    ) -> Report {
        let mut report = Report::default();
        self.age = self.age.saturating_add(1);
        if self.age <= WARM_UP {
            // Ground that has no node is found only by looking for it.
            self.mirror.survey(
                agents
                    .clone()
                    .take(64)
                    .chain([origin])
                    .map(|at| Aabb::from_half_extents(at, Vec3::splat(8.0))),
            );
            return report;
        }
        if self.is_refused {
            self.ground_changes.take();
            self.feature_changes.take();
            return report;
        }
        self.read_ground(mesh, origin, warnings);
        self.read_features(mesh, planner, warnings);
        let quota = TILES_PER_TICK[usize::from(is_ready)];
        if self.bubble_radius > 0.0 {
            self.move_bubble(mesh, agents, quota, &mut report);
        }
        self.install(mesh, quota, &mut report, warnings);
        self.start_jobs(mesh, quota);
        self.link_ladders(mesh, &mut report);
        report
    }

    fn read_ground(&mut self, mesh: &mut NavMesh, origin: Vec3, warnings: &Warnings) {
        let mut changes = self.ground_changes.take();
        changes.retain(|change| change.layers & self.settings.mask != 0);
        for GroundChange { bounds, .. } in changes {
            match bounds {
                Some(bounds) => {
                    self.level = Some(self.level.map_or(bounds, |level| level.merged(&bounds)));
                    self.rebake(
                        mesh,
                        self.settings.tiles_near(&bounds, self.settings.influence()),
                        true,
                        warnings,
                    );
                }
                None => {
                    self.endless = Some(None);
                    self.rebake(mesh, TileRange::ALL, false, warnings);
                }
            }
        }
        let level = self.level.map(|level| self.settings.tiles_near(&level, 0.0));
        let horizon = match level {
            _ if self.bubble_radius <= 0.0 => Horizon::Closed,
            _ if self.endless.is_some() => Horizon::Open(None),
            None => Horizon::Closed,
            range => Horizon::Open(range),
        };
        if std::mem::replace(&mut mesh.horizon, horizon) != horizon {
            self.bubble.refresh();
        }
        let around = Aabb::new(origin, origin);
        let range = self
            .settings
            .tiles_near(&self.level.map_or(around, |level| level.merged(&around)), ENDLESS_MARGIN);
        if self.bubble_radius <= 0.0 && self.endless.is_some_and(|asked| asked != Some(range)) {
            self.endless = Some(Some(range));
            self.rebake(mesh, range, true, warnings);
        }
    }

    /// Bakes again the tiles of a range that exist. With `may_grow`, a level that is baked whole also
    /// gains those that do not.
    fn rebake(
        &mut self,
        mesh: &mut NavMesh,
        range: TileRange,
        may_grow: bool,
        warnings: &Warnings,
    ) {
        let mut grows = may_grow && self.bubble_radius <= 0.0;
        if grows
            && range.count().max((mesh.known_tiles().len() + self.baker.pending_count()) as u64)
                > MAX_TILES
        {
            warnings.once("bubble_radius", "size", || format!("is 0, but the level has more than {MAX_TILES} tiles, and some ground was left out. Set it above 0."));
            grows = false;
        }
        let keys: Vec<_> = if grows || range.count() < 64 {
            range.keys().collect()
        } else {
            mesh.known_tiles()
                .chain(self.baker.running())
                .filter(|&key| range.contains(key))
                .collect()
        };
        for key in keys {
            if grows || mesh.is_baked(key) || self.baker.is_pending(key) {
                self.baker.request(key);
            } else if mesh.is_dropped(key) {
                mesh.forget(key);
            }
        }
    }

    fn read_features(&mut self, mesh: &mut NavMesh, planner: &mut Planner, warnings: &Warnings) {
        let features = self.features.clone();
        let items = features.items.borrow();
        let mut roads_changed = self.age == WARM_UP + 1;
        for (node, old) in self.feature_changes.take() {
            for feature in old.iter().chain(items.get(&node)) {
                match feature {
                    Feature::Terrain(volume) => self.rebake(
                        mesh,
                        self.settings.tiles_near(&volume.bounds(), 1.0),
                        false,
                        warnings,
                    ),
                    Feature::Road(_) => roads_changed = true,
                    Feature::Ladder(_) | Feature::Links(_) => {
                        self.stale_ladders.insert(node);
                        self.bubble.refresh();
                    }
                }
            }
        }
        if roads_changed {
            let roads = items.values().filter_map(|feature| {
                if let Feature::Road(road) = feature { Some(road) } else { None }
            });
            planner.roads = Roads::new(roads, &self.settings);
        }
    }

    fn move_bubble(
        &mut self,
        mesh: &mut NavMesh,
        agents: impl Iterator<Item = Vec3>,
        quota: usize,
        report: &mut Report,
    ) {
        if self.bubble.update(agents, self.bubble_radius, &self.settings) {
            // A link is of use only with both its ends baked.
            for feature in self.features.items.borrow().values() {
                let Feature::Links(links) = feature else { continue };
                for link in links {
                    if self.bubble.keeps(self.settings.tile_at(link.from)) {
                        self.settings
                            .tiles_around(link.to, 1.0)
                            .keys()
                            .for_each(|key| self.bubble.add(key));
                    }
                }
            }
            self.baker.retain(|key| self.bubble.keeps(key) || mesh.is_baked(key));
            for key in self.bubble.missing(|key| {
                !mesh.is_baked(key) && !self.baker.is_pending(key) && mesh.may_have_ground(key)
            }) {
                self.baker.request(key);
            }
            self.to_drop = mesh.baked_tiles().filter(|&key| !self.bubble.keeps(key)).collect();
        }
        for key in self.to_drop.split_off(self.to_drop.len().saturating_sub(quota)) {
            report.changed.extend(mesh.ground_bounds(key).map(|bounds| (key, bounds)));
            mesh.drop_tile(key);
        }
    }

    fn install(
        &mut self,
        mesh: &mut NavMesh,
        quota: usize,
        report: &mut Report,
        warnings: &Warnings,
    ) {
        // Tiles that come out the same cost next to nothing.
        while report.changed.len() < 2 * quota
            && let Some((tile, seconds)) = self.baker.take_finished()
        {
            let (key, before) = (tile.key, mesh.ground_bounds(tile.key));
            if let Some(problem) = tile.problem {
                let center = self.settings.tile_bounds(key).center();
                warnings.once("the tile", problem, || {
                    format!("at x = {:.0}, z = {:.0} {problem}.", center.x, center.z)
                });
            }
            if mesh.install(tile) {
                report.changed.extend(
                    before
                        .into_iter()
                        .chain(mesh.ground_bounds(key))
                        .reduce(|a, b| a.merged(&b))
                        .map(|bounds| (key, bounds)),
                );
            }
            self.to_drop
                .extend((self.bubble_radius > 0.0 && !self.bubble.keeps(key)).then_some(key));
            report.finished.push(key);
            self.tiles_baked += 1;
            self.bake_seconds += seconds;
        }
    }

    fn start_jobs(&mut self, mesh: &NavMesh, quota: usize) {
        let (settings, mirror, items) = (self.settings, &self.mirror, self.features.items.borrow());
        let (low, high) = self
            .level
            .map_or((0.0, 0.0), |level| (level.mins.y, level.maxs.y.min(level.mins.y + 1000.0)));
        let survey = |key: TileKey| {
            let Aabb { mins, maxs } = settings.tile_bounds(key);
            mirror.survey([Aabb::new(mins.with_y(low - 4.0), maxs.with_y(high + 4.0))].into_iter());
        };
        self.baker.start(2 * quota, quota == TILES_PER_TICK[0], |key| {
            survey(key);
            let volumes = items.values().filter_map(|feature| {
                if let Feature::Terrain(volume) = feature { Some(volume) } else { None }
            });
            TileJob::new(key, settings, &mirror.mirror(), volumes)
        });
        // One tile a tick is looked over for ground that came without notice.
        if self.audit_queue.is_empty() {
            self.audit_queue.extend(mesh.baked_tiles());
        }
        self.audit_queue.pop().into_iter().for_each(survey);
    }

    /// Ladders are linked again when they move, and when the ground round them changes.
    fn link_ladders(&mut self, mesh: &mut NavMesh, report: &mut Report) {
        const PER_TICK: usize = 16;
        let items = self.features.items.borrow();
        for (&node, feature) in items.iter().filter(|_| !report.finished.is_empty()) {
            if let Feature::Ladder(ladder) = feature {
                let range = self.settings.tiles_near(&ladder.bounds(), 2.0);
                self.stale_ladders
                    .extend(report.finished.iter().any(|&key| range.contains(key)).then_some(node));
            }
        }
        for node in std::iter::from_fn(|| self.stale_ladders.pop_first()).take(PER_TICK) {
            let links = match items.get(&node) {
                Some(Feature::Links(links)) => links.clone(),
                Some(Feature::Ladder(ladder)) => ladder.links(
                    mesh,
                    Filter { mask: self.settings.mask, ignored: &[node] },
                    &mut self.mirror.mirror().ground(),
                ),
                _ => Vec::new(),
            };
            mesh.set_links(LinkSource::Node(node), links);
        }
    }
}
