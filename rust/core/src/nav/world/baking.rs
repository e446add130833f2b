//! Feeds a map's streamer with its world's colliders and features, and tells when all has been baked.

use super::backlog::NodeBacklog;
use super::bake_pool::BakeTiming;
use super::endless_floor::EndlessFloor;
use super::features::{Feature, Features, Furnishings};
use super::ground::Ground;
use super::nav_map::{MapEvent, MapInput, MapSettings};
use super::prop::Prop;
use super::streaming::{Demand, Progress, Streamer};
use super::transit::{Platforms, Transit};
use super::zoning::Zoning;
use crate::base::{Filter, NodeId, OrderedMap};
use crate::collision::{Aabb, BoundingVolume};
use crate::nav::bake::{Cuboid, TileJob, has_room_on};
use crate::nav::mesh::{BakeFault, BakeSettings, Link, LinkSource, NavMesh};
use crate::nav::query::{Road, Roads};
use glam::Vec3;

/// Ticks before the first bake, in which CSG shapes make their meshes and the engine takes in bodies.
const WARM_UP: u32 = 4;
/// Metres round an agent within which edits that give no notice are looked for first.
const ATTENTION_RADIUS: f32 = 16.0;
/// The agents' surroundings are noted over this many ticks, for a share of the agents in each.
const ATTENTION_TICKS: usize = 8;
/// Seconds for which a game may be building its level before an empty map is a mistake.
const EMPTY_MAP_DELAY: f64 = 5.0;
/// The most ladders and placed links that are tied to the mesh in one tick.
const LADDERS_PER_TICK: usize = 16;
/// The most tiles whose zones are stamped anew in one tick.
const STAMPS_PER_TICK: usize = 4;
/// Once this many metres of road have been read in a tick, the other roads wait for the next.
const ROAD_PER_TICK: f32 = 4000.0;

/// What baking reads and writes.
pub(super) struct BakeSite<'a, G> {
    pub mesh: &'a mut NavMesh,
    pub roads: &'a mut Roads,
    pub transit: &'a mut Transit,
    pub features: &'a Features,
    pub platforms: &'a Platforms,
    pub props: &'a OrderedMap<NodeId, Prop>,
    pub ground: &'a mut G,
}

pub(super) struct Baking {
    pub settings: MapSettings,
    pub streamer: Streamer,
    /// Each node whose feature has changed, and what it was before.
    pub feature_changes: Vec<(NodeId, Option<Feature>)>,
    is_refused: bool,
    has_judged_saved_bake: bool,
    /// The ladders and placed links that have to be tied to the mesh again. Their first round begins once
    /// each tile has been baked.
    stale_links: NodeBacklog,
    stale_roads: NodeBacklog,
    pub zoning: Zoning,
    pub endless_floor: EndlessFloor,
    age: u32,
    /// Seconds for which the map has been idle and empty, or `None` once it has had mesh.
    empty_for: Option<f64>,
}

impl Baking {
    pub fn start(
        input: &MapInput,
        Furnishings { features, props, .. }: &Furnishings,
        ground: &mut impl Ground,
        mesh: &mut NavMesh,
    ) -> Self {
        let MapSettings { bake, bubble_radius, .. } = input.settings;
        let is_refused = bake.fault().is_some();
        mesh.reset(if is_refused { BakeSettings::default() } else { bake });
        ground.watch(bake.mask);
        Self {
            settings: input.settings,
            streamer: Streamer::new(mesh, bubble_radius, input.bounds),
            feature_changes: features.keys().map(|&node| (node, None)).collect(),
            is_refused,
            has_judged_saved_bake: false,
            stale_links: NodeBacklog::default(),
            stale_roads: NodeBacklog::default(),
            zoning: Zoning::of(props.keys().copied()),
            endless_floor: EndlessFloor::default(),
            age: 0,
            empty_for: (!is_refused).then_some(0.0),
        }
    }

    /// Whether each tile has been baked once, whatever has changed since.
    pub fn has_baked_all(&self) -> bool {
        self.stale_links.has_done_first_round()
    }

    pub fn is_busy(&self) -> bool {
        !self.has_baked_all()
            || self.has_pending_tiles()
            || !self.stale_links.is_empty()
            || !self.stale_roads.is_empty()
            || !self.feature_changes.is_empty()
            || !self.zoning.stale.is_empty()
    }

    pub fn has_other_bounds(&self, bounds: Option<Cuboid>) -> bool {
        !self.is_refused && bounds != self.streamer.bounds()
    }

    pub fn has_pending_tiles(&self) -> bool {
        self.streamer.pending_count() > 0
    }

    pub fn step(
        &mut self,
        site: &mut BakeSite<impl Ground>,
        input: &MapInput,
        goals: &[Vec3],
    ) -> Progress {
        self.age = self.age.wrapping_add(1);
        self.attend(site.ground, input);
        if input.saved.is_some() && !self.has_baked_all() {
            site.ground.rush();
        }
        if self.age <= WARM_UP && !self.has_baked_all() {
            return Progress::default();
        }
        let mut gone = Vec::new();
        if self.is_refused {
            site.ground.take_changes();
            self.feature_changes.clear();
            self.zoning.stale.clear();
        } else if self.has_other_bounds(input.bounds) {
            gone = self.streamer.set_bounds(site.mesh, input.bounds);
            site.ground.watch(self.settings.bake.mask);
        }
        self.streamer.follow(site.mesh, site.ground.take_changes());
        self.read_features(site);
        self.read_roads(site);
        let too_large = self.read_fixtures(site, input.delta as f32);
        let mut progress = Progress { too_large, ..self.stream(site, input, goals) };
        progress.changed.append(&mut gone);
        progress.stamped.extend(std::iter::from_fn(|| site.mesh.restamp()).take(STAMPS_PER_TICK));
        let changed = progress.changed.iter().map(|&(key, _)| key).chain(progress.stamped.clone());
        site.transit.dock(site.mesh, &site.ground.cache(), &Vec::from_iter(changed));
        self.relink(site, &progress);
        self.endless_floor.trim(site.mesh, |key| {
            let bake = &self.settings.bake;
            site.ground
                .cache()
                .within(&bake.tile_bounds(key).loosened(bake.vast_margin()))
                .next()
                .is_none()
        });
        site.mesh.coverage.is_incomplete =
            !self.has_baked_all() || !site.ground.is_settled() || site.transit.is_pending();
        progress
    }

    /// Follows the doors, obstacles, props and platforms. Returns the platforms that are too large.
    fn read_fixtures(&mut self, site: &mut BakeSite<impl Ground>, delta: f32) -> Vec<NodeId> {
        if self.is_refused {
            return Vec::new();
        }
        let cache = &site.ground.cache();
        self.zoning.step(site.mesh, (site.features, site.props), cache, delta);
        let had_platform_meshes = site.transit.is_pending();
        let too_large =
            site.transit.follow(site.platforms, site.mesh, cache, (delta, !self.has_baked_all()));
        if had_platform_meshes || site.transit.is_pending() {
            self.streamer.links_changed();
        }
        too_large
    }

    fn attend(&self, ground: &mut impl Ground, input: &MapInput) {
        let places = input.agents.iter().chain([&input.origin]).filter(|place| place.is_finite());
        let share = places.skip(self.age as usize % ATTENTION_TICKS).step_by(ATTENTION_TICKS);
        let reach = Vec3::splat(ATTENTION_RADIUS).with_y(ATTENTION_RADIUS / 4.0);
        ground.attend_to(share.map(|&place| Aabb::from_half_extents(place, reach)));
    }

    fn read_features(&mut self, site: &mut BakeSite<impl Ground>) {
        for (node, old) in self.feature_changes.drain(..) {
            for feature in old.iter().chain(site.features.get(&node)) {
                match feature {
                    Feature::Terrain(volume) => self.streamer.repaint(site.mesh, &volume.bounds()),
                    Feature::Road(_) => self.stale_roads.push(node),
                    Feature::Door(_) | Feature::Obstacle { .. } => {
                        _ = self.zoning.stale.insert(node)
                    }
                    Feature::Ladder { .. } | Feature::Links { .. } => {
                        self.stale_links.push(node);
                        self.streamer.links_changed();
                    }
                }
            }
        }
    }

    fn read_roads(&mut self, site: &mut BakeSite<impl Ground>) {
        let mut length = 0.0;
        let mut roads = Vec::new();
        self.stale_roads.begin_first_round();
        while length < ROAD_PER_TICK
            && let Some(node) = self.stale_roads.pop()
        {
            let road = if let Some(Feature::Road(road)) = site.features.get(&node) {
                Some(road)
            } else {
                None
            };
            length += road.map_or(0.0, Road::length);
            roads.push((node, road));
        }
        if !roads.is_empty() {
            site.roads.update(roads, &self.settings.bake);
        }
    }

    fn stream(
        &mut self,
        site: &mut BakeSite<impl Ground>,
        input: &MapInput,
        goals: &[Vec3],
    ) -> Progress {
        let BakeSite { mesh, features, ground, transit, .. } = site;
        let settings = self.settings.bake;
        let links = features.values().flat_map(|feature| match feature {
            Feature::Links { links, .. } => &links[..],
            _ => &[],
        });
        let links = links.filter(|link| link.is_open()).map(|link| (link.from, link.to));
        let volumes = std::cell::LazyCell::new(|| {
            Vec::from_iter(features.values().filter_map(|feature| match feature {
                Feature::Terrain(volume) => Some(volume),
                _ => None,
            }))
        });
        let MapInput { agents, origin, timing, saved, .. } = *input;
        let demand =
            Demand { agents, goals, origin, timing, saved, is_urgent: !self.has_baked_all() };
        self.streamer.tick(mesh, demand, links.chain(transit.reaches()), |key| {
            ground.complete(&settings.tile_bounds(key).loosened(settings.influence()));
            if timing == BakeTiming::Fixed {
                ground.cache().finish_indexing();
            }
            TileJob::new(key, settings, &ground.cache(), volumes.iter().copied())
        })
    }

    /// Ties ladders and placed links again when they have moved, or when the ground round them has changed.
    fn relink(&mut self, site: &mut BakeSite<impl Ground>, progress: &Progress) {
        let BakeSite { mesh, features, ground, transit, .. } = site;
        let settings = &self.settings.bake;
        let size = settings.agent_size();
        let usual_size = self.settings.usual_size.filter(|&usual| !size.fits_in(usual));
        for (&node, feature) in features.iter().take_while(|_| !progress.finished.is_empty()) {
            let bounds = match feature {
                Feature::Ladder { ladder, .. } => ladder.bounds(),
                Feature::Links { links, .. } if usual_size.is_some() && !links.is_empty() => {
                    Aabb::from_points([links[0].from, links[0].to])
                }
                _ => continue,
            };
            let range = settings.tiles_near(&bounds, 2.0);
            if progress.finished.iter().any(|&key| range.contains(key)) {
                self.stale_links.push(node);
            }
        }
        if ground.is_settled()
            && self.stale_roads.has_done_first_round()
            && mesh.coverage.awaited.is_empty()
            && !transit.is_pending()
        {
            self.stale_links.begin_first_round();
        }
        for node in std::iter::from_fn(|| self.stale_links.pop()).take(LADDERS_PER_TICK) {
            let links = match features.get(&node) {
                Some(Feature::Links { links, .. }) => {
                    let filter = Filter::new(settings.mask, &[]);
                    let has_room =
                        |link: &Link, size| has_room_on(link, size, &ground.cache(), filter);
                    // A link that leads even the usual agent through a wall is a teleport, which takes anyone.
                    let is_too_tight = |link: &Link| {
                        usual_size
                            .is_some_and(|usual| !has_room(link, size) && has_room(link, usual))
                    };
                    links.iter().copied().filter(|link| !is_too_tight(link)).collect()
                }
                Some(Feature::Ladder { ladder, .. }) => {
                    let filter = Filter { mask: settings.mask, ignored: &[node], ..Filter::ALL };
                    ladder.links(mesh, filter, &mut ground.cache().ground())
                }
                _ => Vec::new(),
            };
            mesh.set_links(LinkSource::Node(node), links);
        }
    }

    pub fn report_faults(
        &mut self,
        has_mesh: bool,
        input: &MapInput,
        progress: &Progress,
        events: &mut Vec<MapEvent>,
    ) {
        events.extend(
            progress.problems.iter().map(|&(key, problem)| MapEvent::TileProblem(key, problem)),
        );
        events.extend(std::mem::take(&mut self.streamer.is_overfull).then_some(MapEvent::Overfull));
        events.extend(progress.too_large.iter().map(|&node| MapEvent::PlatformTooLarge(node)));
        let Streamer { has_met_damage, tiles_loaded, tiles_outdated, .. } = &mut self.streamer;
        events.extend(
            std::mem::take(has_met_damage).then_some(MapEvent::SavedBakeFault(BakeFault::Damaged)),
        );
        let is_useless = *tiles_loaded == 0 && *tiles_outdated > 0;
        if self.has_baked_all()
            && !std::mem::replace(&mut self.has_judged_saved_bake, true)
            && is_useless
        {
            events.push(MapEvent::SavedBakeFault(BakeFault::Outdated));
        }
        let has_colliders = self.streamer.has_seen_ground();
        let is_idle = self.has_baked_all()
            && self.streamer.pending_count() == 0
            && (self.settings.bubble_radius <= 0.0 || !has_colliders || !input.agents.is_empty());
        let waited = self.empty_for.filter(|_| !has_mesh);
        self.empty_for = waited.map(|time| if is_idle { time + input.delta } else { 0.0 });
        if self.empty_for.take_if(|time| *time >= EMPTY_MAP_DELAY).is_some() {
            events.push(MapEvent::Empty { has_colliders });
        }
    }
}
