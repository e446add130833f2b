//! Feeds a map's streamer with its world's colliders and features.

use super::features::{Change, Feature, Features};
use super::map::{MapState, Settings};
use crate::class::{Shared, Warnings};
use crate::engine::{Geometry, Queries, Reader, ThreeD, in_editor};
use crate::mirror::WorldMirror;
use prowl_core::NodeId;
use prowl_core::glam::Vec3;
use prowl_core::mirror::{Aabb, BoundingVolume, GroundChange};
use prowl_core::pursuit::{
    BakeSettings, Cuboid, Demand, LinkSource, MAX_TILES, NavMesh, Planner, Progress, Streamer,
    TileJob,
};
use prowl_core::rays::Filter;
use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

/// Ticks before the first bake, in which CSG shapes make their meshes and the engine takes in bodies.
const WARM_UP: u32 = 4;
/// Metres round an agent within which edits that give no notice are looked for first.
const ATTENTION_RADIUS: f32 = 16.0;
/// Ticks over which the agents' surroundings are noted, a share in each.
const ATTENTION_TICKS: usize = 8;
/// Seconds for which a game may be building its level before an empty map is a mistake.
const PATIENCE: f64 = 5.0;
const LADDERS_PER_TICK: usize = 16;
/// Metres of road after which no more is taken in, in one tick.
const ROAD_PER_TICK: f32 = 4000.0;

/// What a map reads from the scene in each tick.
pub struct Scene<'a> {
    pub agents: &'a [Vec3],
    pub goals: &'a [Vec3],
    pub origin: Vec3,
    pub bounds: Option<Cuboid>,
    pub delta: f64,
}

pub struct Baking {
    pub features: Rc<Features>,
    pub bubble_radius: f32,
    pub streamer: Streamer,
    settings: BakeSettings,
    /// As the property was when the bounds were last set.
    own_bounds: godot::builtin::Aabb,
    is_refused: bool,
    mirror: Rc<WorldMirror>,
    ground_changes: Reader<GroundChange>,
    feature_changes: Reader<Change>,
    /// In the order of their turns, and as a set.
    stale_ladders: (VecDeque<NodeId>, BTreeSet<NodeId>),
    /// Once each tile has been baked: how many ladders are still to have their turn.
    first_ladders: Option<usize>,
    stale_roads: VecDeque<NodeId>,
    /// As `first_ladders`, from the start.
    first_roads: Option<usize>,
    age: u32,
    /// Seconds for which it has had nothing to do and nothing to show. `None` once it has had mesh.
    empty_for: Option<f64>,
}

impl Baking {
    pub fn start(
        map: &Shared<MapState>,
        features: &Rc<Features>,
        properties: &Settings,
        mesh: &mut NavMesh,
    ) -> Self {
        let (bubble_radius, settings) = (properties.bubble_radius as f32, properties.for_baking());
        let is_refused = settings.fault().is_some();
        warn_of_flaws(properties, &map.warnings);
        mesh.reset(if is_refused { BakeSettings::default() } else { settings });
        let mirror = WorldMirror::of(ThreeD::space_of(&map.node), &map.as_node().get_tree());
        mirror.want_layers(settings.mask, true);
        let (ground_changes, feature_changes) = (mirror.ground_changes(), features.add_map(map));
        feature_changes
            .borrow_mut()
            .extend(features.items.borrow().keys().map(|&node| (node, None)));
        let bounds = properties.bounds(ThreeD::global_transform(&map.node));
        Self {
            features: features.clone(),
            bubble_radius,
            streamer: Streamer::new(mesh, bubble_radius, bounds),
            settings,
            own_bounds: properties.bake_bounds,
            is_refused,
            mirror,
            ground_changes,
            feature_changes,
            stale_ladders: Default::default(),
            first_ladders: None,
            stale_roads: VecDeque::new(),
            first_roads: None,
            age: 0,
            empty_for: (!is_refused && !in_editor()).then_some(0.0),
        }
    }

    pub fn suits(&self, settings: &Settings) -> bool {
        (self.settings, self.bubble_radius)
            == (settings.for_baking(), settings.bubble_radius as f32)
    }

    /// Whether each tile has been baked once, whatever has changed since.
    pub fn has_baked_all(&self) -> bool {
        self.first_ladders == Some(0)
    }

    pub fn is_busy(&self, settings: &Settings) -> bool {
        let concerns_us = |change: &GroundChange| change.layers & self.settings.mask != 0;
        !self.has_baked_all()
            || !self.suits(settings)
            || self.own_bounds != settings.bake_bounds
            || self.streamer.pending_count() > 0
            || !self.stale_ladders.0.is_empty()
            || !self.stale_roads.is_empty()
            || self.ground_changes.borrow().iter().any(concerns_us)
    }

    pub fn invalidate(&mut self, region: Aabb) {
        self.mirror.invalidate(region);
    }

    pub fn tick(
        &mut self,
        mesh: &mut NavMesh,
        planner: &mut Planner,
        properties: &Settings,
        scene: Scene,
        warnings: &Warnings,
    ) -> Progress {
        self.age = self.age.wrapping_add(1);
        self.attend_to(&scene);
        if std::mem::replace(&mut self.own_bounds, properties.bake_bounds) != self.own_bounds {
            warn_of_flaws(properties, warnings);
        }
        if self.age <= WARM_UP && !self.has_baked_all() {
            return Progress::default();
        }
        let mut gone = Vec::new();
        if self.is_refused {
            self.ground_changes.take();
            self.feature_changes.take();
        } else if scene.bounds != self.streamer.bounds() {
            gone = self.streamer.set_bounds(mesh, scene.bounds);
            self.ground_changes = self.mirror.ground_changes();
        }
        self.streamer.follow(mesh, self.ground_changes.take());
        self.read_features(mesh, planner);
        let mut progress = self.stream(mesh, &scene);
        progress.changed.append(&mut gone);
        self.link_ladders(mesh, &progress);
        mesh.is_incomplete = !self.has_baked_all() || !self.mirror.is_settled();
        self.warn(mesh, &scene, &progress, warnings);
        progress
    }

    fn attend_to(&self, scene: &Scene) {
        let places = scene.agents.iter().chain([&scene.origin]).filter(|place| place.is_finite());
        let share = places.skip(self.age as usize % ATTENTION_TICKS).step_by(ATTENTION_TICKS);
        let reach = Vec3::splat(ATTENTION_RADIUS).with_y(ATTENTION_RADIUS / 4.0);
        self.mirror.attend_to(share.map(|&place| Aabb::from_half_extents(place, reach)));
    }

    fn read_features(&mut self, mesh: &mut NavMesh, planner: &mut Planner) {
        let features = self.features.clone();
        let items = features.items.borrow();
        for (node, old) in self.feature_changes.take() {
            for feature in old.iter().chain(items.get(&node)) {
                match feature {
                    Feature::Terrain(volume) => self.streamer.repaint(mesh, &volume.bounds()),
                    Feature::Road(_) if self.stale_roads.contains(&node) => {}
                    Feature::Road(_) => self.stale_roads.push_back(node),
                    Feature::Ladder(_) | Feature::Links(_) => {
                        self.relink(node);
                        self.streamer.links_changed();
                    }
                }
            }
        }
        let (mut length, mut roads) = (0.0, Vec::new());
        let waiting = *self.first_roads.get_or_insert(self.stale_roads.len());
        while length < ROAD_PER_TICK
            && let Some(node) = self.stale_roads.pop_front()
        {
            let road =
                if let Some(Feature::Road(road)) = items.get(&node) { Some(road) } else { None };
            length += road.map_or(0.0, |road| road.length());
            roads.push((node, road));
        }
        self.first_roads = Some(waiting.saturating_sub(roads.len()));
        if !roads.is_empty() {
            planner.roads.update(roads, &self.settings);
        }
    }

    fn stream(&mut self, mesh: &mut NavMesh, scene: &Scene) -> Progress {
        let (settings, mirror, items) = (self.settings, &self.mirror, self.features.items.borrow());
        let links = items.values().flat_map(|feature| match feature {
            Feature::Links(links) => &links[..],
            _ => &[],
        });
        let volumes = std::cell::LazyCell::new(|| {
            Vec::from_iter(items.values().filter_map(|feature| match feature {
                Feature::Terrain(volume) => Some(volume),
                _ => None,
            }))
        });
        let Scene { agents, goals, origin, .. } = *scene;
        let demand = Demand { agents, goals, origin, is_urgent: !self.has_baked_all() };
        self.streamer.tick(mesh, demand, links, |key| {
            mirror.complete(&settings.tile_bounds(key).loosened(settings.influence()));
            TileJob::new(key, settings, &mirror.mirror(), volumes.iter().copied())
        })
    }

    fn relink(&mut self, node: NodeId) {
        if self.stale_ladders.1.insert(node) {
            self.stale_ladders.0.push_back(node);
        }
    }

    /// Ladders are linked again when they move, and when the ground round them changes.
    fn link_ladders(&mut self, mesh: &mut NavMesh, progress: &Progress) {
        let features = self.features.clone();
        let items = features.items.borrow();
        for (&node, feature) in items.iter().take_while(|_| !progress.finished.is_empty()) {
            if let Feature::Ladder(ladder) = feature {
                let range = self.settings.tiles_near(&ladder.bounds(), 2.0);
                if progress.finished.iter().any(|&key| range.contains(key)) {
                    self.relink(node);
                }
            }
        }
        let (turns, stale) = &mut self.stale_ladders;
        let has_all_tiles =
            self.mirror.is_settled() && self.first_roads == Some(0) && mesh.first_bakes()[1] == 0;
        let waiting = self.first_ladders.or(has_all_tiles.then_some(turns.len()));
        self.first_ladders = waiting.map(|count| count.saturating_sub(LADDERS_PER_TICK));
        for node in turns.drain(..turns.len().min(LADDERS_PER_TICK)) {
            stale.remove(&node);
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

    fn warn(&mut self, mesh: &NavMesh, scene: &Scene, progress: &Progress, warnings: &Warnings) {
        for &(key, problem) in &progress.problems {
            let (center, problem) =
                (self.settings.tile_bounds(key).center(), problem.description());
            warnings.once("the tile", problem, || {
                format!("at x = {:.0}, z = {:.0} {problem}.", center.x, center.z)
            });
        }
        if self.streamer.is_overfull {
            warnings.once("bubble_radius", "size", || format!("is 0, but the level has more than {MAX_TILES} tiles, and some ground was left out. Set it above 0, or set bake_bounds."));
        }
        let has_ground = self.streamer.has_seen_ground();
        let is_idle = self.has_baked_all()
            && self.streamer.pending_count() == 0
            && (self.bubble_radius <= 0.0 || !has_ground || !scene.agents.is_empty());
        self.empty_for = self.empty_for.filter(|_| mesh.polygon_count() == 0);
        self.empty_for = self.empty_for.map(|time| if is_idle { time + scene.delta } else { 0.0 });
        if self.empty_for.take_if(|time| *time >= PATIENCE).is_some() {
            let place = if scene.bounds.is_some() { " in bake_bounds" } else { "" };
            warnings.once("the mesh", "empty", || if has_ground {
                format!("is empty, because no collider{place} has room to stand on. Check that floors face up and are wider than twice agent_radius.")
            } else {
                format!("is empty, because there are no colliders{place} on the layers of collision_mask. A visible mesh is not enough: give the level static bodies, or switch on use_collision for CSG shapes.")
            });
        }
    }
}

fn warn_of_flaws(properties: &Settings, warnings: &Warnings) {
    properties.flaws().into_iter().for_each(|(name, cause)| warnings.once(name, "flaw", || cause));
}
