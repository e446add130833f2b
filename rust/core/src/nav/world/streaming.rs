//! Tile streaming: decides which tiles a mesh needs, and has them baked, installed and dropped within a
//! tick's budget.

use super::bake_pool::{BakePool, BakeTiming};
use super::bubble::Bubble;
use super::tile_queue::TileQueue;
use crate::base::NodeId;
use crate::collision::{Aabb, BoundingVolume, GroundChange};
use crate::nav::bake::{Cuboid, TileJob};
use crate::nav::mesh::{
    BakeFault, BakeProblem, BakedTile, Horizon, NavMesh, SavedBake, TileKey, TileRange,
};
use glam::Vec3;
use rustc_hash::FxHashSet;

/// The most tiles of a level that is baked whole.
pub const MAX_TILES: u64 = 65_536;
/// The most tiles that one cluster grows to.
const MAX_CLUSTER_TILES: u64 = MAX_TILES / 4;
/// The most clusters. Ground beyond those gets no vast floor round it.
const MAX_CLUSTERS: usize = 64;

/// The most that the main thread does in one tick.
struct Budget {
    /// Tiles that are handed to a worker, or taken from one and found to differ.
    worker_tiles: usize,
    plain_tiles: usize,
    dropped_tiles: usize,
    saved_polygons: usize,
}

/// The budget until the level has been baked once.
const FIRST_BUDGET: Budget =
    Budget { worker_tiles: 128, plain_tiles: 1536, dropped_tiles: 64, saved_polygons: 32_768 };
/// The budget in play, for a 3D level.
const LATER_BUDGET: Budget =
    Budget { worker_tiles: 4, plain_tiles: 64, dropped_tiles: 2, saved_polygons: 512 };
/// The budget in play for a 2D level, whose tiles are quick.
const PROMPT_BUDGET: Budget = Budget { worker_tiles: 16, ..LATER_BUDGET };

/// Where tiles are needed in this tick.
#[derive(Clone, Copy)]
pub(super) struct Demand<'a> {
    pub agents: &'a [Vec3],
    pub goals: &'a [Vec3],
    /// The position of the map's node. Baking starts there if there are no agents.
    pub origin: Vec3,
    /// The level has yet to be baked once, so that baking may take all cores.
    pub is_urgent: bool,
    pub timing: BakeTiming,
    pub saved: Option<&'a SavedBake>,
}

/// What a tick has done.
#[derive(Default)]
pub(super) struct Progress {
    pub finished: Vec<TileKey>,
    /// The tiles that differ, each with the box of its old and new ground.
    pub changed: Vec<(TileKey, Aabb)>,
    pub problems: Vec<(TileKey, BakeProblem)>,
    /// The tiles whose zones have changed.
    pub stamped: Vec<TileKey>,
    /// The platforms that are too large to bake.
    pub too_large: Vec<NodeId>,
}

#[derive(Default)]
pub(super) struct Streamer {
    pub tiles_baked: i64,
    pub bake_seconds: f64,
    /// How many tiles a saved bake has given.
    pub tiles_loaded: i64,
    /// How many tiles a saved bake could not give, because the level has changed.
    pub tiles_outdated: i64,
    pub has_met_damage: bool,
    /// Ground was left out, because the level has more than [`MAX_TILES`].
    pub is_overfull: bool,
    /// Metres round each agent within which tiles are baked. 0 bakes the whole level.
    bubble_radius: f32,
    bounds: Option<Cuboid>,
    queue: TileQueue,
    pool: BakePool<TileJob>,
    /// The tiles that are being baked without some ground that has come since their start.
    outgrown: FxHashSet<TileKey>,
    bubble: Bubble,
    to_drop: Vec<TileKey>,
    /// The box round all the bounded ground that there has been.
    level: Option<Aabb>,
    has_endless_floor: bool,
    /// Some floor is endless or too large, and is baked only round the clusters.
    has_vast_floor: bool,
    clusters: Vec<Cluster>,
}

/// Ground that lies together, round which a vast floor is baked. Bodies that are parked far away make clusters of
/// their own.
struct Cluster {
    tiles: TileRange,
    /// The tiles of the vast floor round the cluster have been asked for.
    is_covered: bool,
}

impl Streamer {
    /// Makes a streamer, and marks the whole mesh as still to come, so that agents wait for the first tick.
    pub fn new(mesh: &mut NavMesh, bubble_radius: f32, bounds: Option<Cuboid>) -> Self {
        mesh.coverage.horizon = Horizon::Open(None);
        mesh.coverage.is_incomplete = true;
        let mut streamer = Self { bubble_radius, bounds, ..Self::default() };
        streamer.lay_floor(mesh);
        streamer
    }

    /// Announces the floor that a 2D level has without any collider.
    fn lay_floor(&mut self, mesh: &mut NavMesh) {
        if mesh.settings.has_endless_floor() {
            self.follow(mesh, vec![GroundChange { bounds: None, layers: u32::MAX, is_new: false }]);
        }
    }

    pub fn bounds(&self) -> Option<Cuboid> {
        self.bounds
    }

    pub fn has_seen_ground(&self) -> bool {
        self.level.is_some() || self.has_endless_floor
    }

    pub fn pending_count(&self) -> usize {
        self.queue.len() + self.pool.running().len()
    }

    fn is_whole(&self) -> bool {
        self.bubble_radius <= 0.0
    }

    fn is_pending(&self, key: TileKey) -> bool {
        self.queue.contains(key) || self.pool.is_running(key)
    }

    fn allowed(&self, mesh: &NavMesh) -> TileRange {
        self.bounds.map_or(TileRange::ALL, |bounds| mesh.settings.tiles_near(&bounds.bounds(), 0.0))
    }

    /// Changes the box that is baked, and returns the tiles that have gone. All the ground has to be
    /// announced again afterwards.
    pub fn set_bounds(
        &mut self,
        mesh: &mut NavMesh,
        bounds: Option<Cuboid>,
    ) -> Vec<(TileKey, Aabb)> {
        self.bounds = bounds;
        self.has_vast_floor = false;
        self.clusters = Vec::new();
        let allowed = self.allowed(mesh);
        self.queue.retain(|key| allowed.contains(key));
        mesh.coverage.awaited.retain(|&key| allowed.contains(key));
        mesh.coverage.growing.retain(|&key| allowed.contains(key));
        self.bubble.refresh();
        self.refresh(mesh, allowed, false);
        self.lay_floor(mesh);
        let outside: Vec<_> = mesh.known_tiles().filter(|&key| !allowed.contains(key)).collect();
        let forget = |key| {
            let ground = mesh.ground_bounds(key);
            mesh.forget(key);
            Some((key, ground?))
        };
        outside.into_iter().filter_map(forget).collect()
    }

    /// Asks for the tiles that these changes touch.
    pub fn follow(&mut self, mesh: &mut NavMesh, mut changes: Vec<GroundChange>) {
        let settings = mesh.settings;
        let allowed = self.allowed(mesh);
        let range_of = |change: &GroundChange| {
            let near = |bounds| settings.tiles_near(&bounds, settings.influence());
            change.bounds.map_or(TileRange::ALL, near).intersection(allowed)
        };
        let limits = self.bounds.map(|bounds| bounds.bounds().loosened(settings.agent_height));
        changes.retain(|change| {
            settings.heeds(change.layers)
                && change
                    .bounds
                    .zip(limits)
                    .is_none_or(|(ground, limits)| ground.intersects(&limits))
        });
        // If the level has too many tiles, its largest pieces are the ones left out.
        changes.sort_by_cached_key(|change| range_of(change).map(|range| range.count().ilog2()));
        let mut last = None;
        for change in changes {
            let Some(range) = range_of(&change) else { continue };
            self.level = self.level.into_iter().chain(change.bounds).reduce(|a, b| a.merged(&b));
            self.has_endless_floor |= change.bounds.is_none();
            // The cells of a GridMap come in long runs for the same tiles.
            let is_repeat = last.replace((range, change.is_new)) == Some((range, change.is_new));
            if is_repeat && range.count() < 64 || self.grow(mesh, range, change.is_new) {
                if let Some(bounds) = &change.bounds {
                    self.add_to_cluster(mesh, bounds);
                }
            } else {
                self.is_overfull |= change.bounds.is_some() || self.bounds.is_some();
                self.has_vast_floor = true;
                self.clusters.iter_mut().for_each(|cluster| cluster.is_covered = false);
            }
        }
    }

    fn add_to_cluster(&mut self, mesh: &NavMesh, ground: &Aabb) {
        let tiles = mesh.settings.tiles_near(ground, mesh.settings.vast_margin());
        let has_room = |cluster: &&mut Cluster| {
            cluster.tiles.union(tiles).count() <= MAX_CLUSTER_TILES.max(cluster.tiles.count())
        };
        if let Some(cluster) = self.clusters.iter_mut().find(has_room) {
            cluster.is_covered &= cluster.tiles.union(tiles) == cluster.tiles;
            cluster.tiles = cluster.tiles.union(tiles);
        } else if self.clusters.len() < MAX_CLUSTERS {
            self.clusters.push(Cluster { tiles, is_covered: false });
        }
    }

    /// Bakes again the tiles of a range that exist. In a level that is baked whole, it also adds those that
    /// do not, and returns false if they would be too many.
    fn grow(&mut self, mesh: &mut NavMesh, range: TileRange, is_new_ground: bool) -> bool {
        let Some(range) = range.intersection(self.allowed(mesh)) else { return true };
        let room = MAX_TILES.saturating_sub(mesh.first_bakes().iter().sum::<usize>() as u64);
        let is_missing =
            |key: &TileKey| !mesh.is_baked(*key) && !mesh.coverage.awaited.contains(key);
        let fits = range.count() <= room
            || range.count() <= MAX_TILES && range.keys().filter(is_missing).count() as u64 <= room;
        if self.is_whole() && fits {
            range.keys().for_each(|key| self.request(mesh, key, is_new_ground));
        } else {
            self.refresh(mesh, range, is_new_ground);
        }
        fits || !self.is_whole()
    }

    /// Bakes again the tiles under a box.
    pub fn repaint(&mut self, mesh: &mut NavMesh, zone: &Aabb) {
        self.refresh(mesh, mesh.settings.tiles_near(zone, 1.0), false);
    }

    fn refresh(&mut self, mesh: &mut NavMesh, range: TileRange, is_new_ground: bool) {
        let keys: Vec<_> = if range.count() < 64 {
            range.keys().collect()
        } else {
            let all = mesh.known_tiles().chain(self.pool.running());
            all.filter(|&key| range.contains(key)).collect()
        };
        for key in keys {
            if mesh.is_baked(key) || self.is_pending(key) {
                self.request(mesh, key, is_new_ground);
            } else if mesh.is_dropped(key) {
                mesh.forget(key);
            }
        }
    }

    pub fn request(&mut self, mesh: &mut NavMesh, key: TileKey, is_new_ground: bool) {
        if mesh.summary(key).is_none() {
            mesh.coverage.awaited.insert(key);
        }
        if is_new_ground && (mesh.is_baked(key) || self.pool.is_running(key)) {
            mesh.coverage.growing.insert(key);
            if self.pool.is_running(key) {
                self.outgrown.insert(key);
            }
        }
        self.queue.request(key, !mesh.is_baked(key));
    }

    /// Notes that the links along which a bubble has to reach have changed.
    pub fn links_changed(&mut self) {
        self.bubble.refresh();
    }

    /// Does one tick's streaming. `links` are the ends of the links that the game has placed, and `job_for`
    /// gathers a tile's colliders.
    pub fn tick(
        &mut self,
        mesh: &mut NavMesh,
        demand: Demand,
        links: impl Iterator<Item = (Vec3, Vec3)>,
        job_for: impl FnMut(TileKey) -> TileJob,
    ) -> Progress {
        let (budget, timing) = match (demand.is_urgent, mesh.settings.plane) {
            (true, _) => (&FIRST_BUDGET, demand.timing),
            (false, None) => (&LATER_BUDGET, demand.timing),
            (false, Some(_)) => (&PROMPT_BUDGET, BakeTiming::Prompt),
        };
        let mut progress = Progress::default();
        self.pool.begin_tick(timing, demand.is_urgent);
        if self.is_whole() {
            mesh.coverage.horizon = Horizon::Closed;
            mesh.coverage.is_endless = mesh.settings.has_endless_floor() && self.bounds.is_none();
            self.cover_vast_floor(mesh, demand.origin);
        } else {
            self.move_bubble(mesh, demand.agents, links);
            for key in
                self.to_drop.split_off(self.to_drop.len().saturating_sub(budget.dropped_tiles))
            {
                progress.changed.extend(mesh.ground_bounds(key).map(|bounds| (key, bounds)));
                mesh.drop_tile(key);
            }
        }
        // Only changed tiles count toward the budget, because those that come out the same cost next to
        // nothing.
        while progress.changed.len() < budget.worker_tiles
            && let Some((_, tile, seconds)) = self.pool.take_finished()
        {
            self.bake_seconds += seconds;
            self.tiles_baked += i64::from(self.install(mesh, tile, &mut progress));
        }
        let places = demand.agents.iter().chain(demand.goals);
        let places = places.chain(demand.agents.is_empty().then_some(&demand.origin));
        let foci = places.map(|&place| mesh.settings.tile_at(place));
        self.queue.arrange(foci, |key| mesh.coverage.awaited.contains(&key));
        if self.queue.len() > 0 {
            self.pool.set_pace(demand.is_urgent);
            self.start_jobs(mesh, (budget, demand), job_for, &mut progress);
        }
        progress
    }

    fn cover_vast_floor(&mut self, mesh: &mut NavMesh, origin: Vec3) {
        if !self.has_vast_floor {
            return;
        }
        self.add_to_cluster(mesh, &Aabb::new(origin, origin));
        let uncovered = |cluster: &mut Cluster| {
            (!std::mem::replace(&mut cluster.is_covered, true)).then_some(cluster.tiles)
        };
        for tiles in Vec::from_iter(self.clusters.iter_mut().filter_map(uncovered)) {
            for key in tiles.keys() {
                if !mesh.is_baked(key) && !mesh.coverage.awaited.contains(&key) {
                    self.is_overfull |= !self.grow(mesh, key.around(0), false);
                }
            }
        }
    }

    fn move_bubble(
        &mut self,
        mesh: &mut NavMesh,
        agents: &[Vec3],
        links: impl Iterator<Item = (Vec3, Vec3)>,
    ) {
        let settings = mesh.settings;
        let allowed = self.allowed(mesh);
        let level =
            self.level.and_then(|level| settings.tiles_near(&level, 0.0).intersection(allowed));
        let horizon = match level {
            _ if self.has_endless_floor => Horizon::Open(self.bounds.map(|_| allowed)),
            None => Horizon::Closed,
            range => Horizon::Open(range),
        };
        if std::mem::replace(&mut mesh.coverage.horizon, horizon) != horizon {
            self.bubble.refresh();
        }
        if !self.bubble.update(agents.iter().copied(), self.bubble_radius, &settings) {
            return;
        }
        // A link is of use only with both its ends baked.
        for (from, to) in links {
            if self.bubble.keeps(settings.tile_at(from)) {
                settings.tiles_around(to, 1.0).keys().for_each(|key| self.bubble.add(key));
            }
        }
        self.queue.retain(|key| self.bubble.keeps(key) || mesh.is_baked(key));
        mesh.coverage.awaited.retain(|&key| self.is_pending(key));
        mesh.coverage.growing.retain(|&key| self.is_pending(key));
        let is_missing = |key| {
            !mesh.is_baked(key) && !self.is_pending(key) && mesh.coverage.may_have_ground(key)
        };
        for key in self.bubble.missing(is_missing) {
            self.request(mesh, key, false);
        }
        self.to_drop = mesh.baked_tiles().filter(|&key| !self.bubble.keeps(key)).collect();
    }

    fn start_jobs(
        &mut self,
        mesh: &mut NavMesh,
        (budget, demand): (&Budget, Demand),
        mut job_for: impl FnMut(TileKey) -> TileJob,
        progress: &mut Progress,
    ) {
        let mut started = 0;
        let mut plain = 0;
        let mut loaded = 0;
        let mut still_running = Vec::new();
        while started < budget.worker_tiles
            && loaded < budget.saved_polygons
            && plain < budget.plain_tiles
            && self.pool.has_room()
            && let Some(key) = self.queue.pop()
        {
            if self.pool.is_running(key) {
                still_running.push(key);
                continue;
            }
            let job = job_for(key).within(self.bounds);
            // A tile that was edited in play is not looked for in the saved bake, which is unlikely to have
            // it.
            let saved = demand.saved.filter(|_| demand.is_urgent || !mesh.is_baked(key));
            let found = saved.map(|saved| job.load(saved));
            let fault = found.as_ref().and_then(|found| found.as_ref().err().copied());
            self.has_met_damage |= fault == Some(BakeFault::Damaged);
            if let Some(Ok(tile)) = found {
                plain += 1;
                loaded += tile.polygons.len();
                self.tiles_loaded += i64::from(self.install(mesh, tile, progress));
            } else if let Some(tile) = job.bake_at_once() {
                plain += 1;
                self.tiles_baked += i64::from(self.install(mesh, tile, progress));
            } else {
                started += 1;
                self.tiles_outdated += i64::from(fault == Some(BakeFault::Outdated));
                self.pool.start(job);
            }
        }
        still_running.into_iter().for_each(|key| self.queue.request(key, false));
    }

    /// Puts a baked tile into the mesh. Returns false, and leaves it out, if it is no longer within the
    /// bounds.
    fn install(&mut self, mesh: &mut NavMesh, tile: BakedTile, progress: &mut Progress) -> bool {
        let key = tile.key;
        let before = mesh.ground_bounds(tile.key);
        if !self.allowed(mesh).contains(key) {
            return false;
        }
        progress.problems.extend(tile.problem.map(|problem| (key, problem)));
        if mesh.install(tile) {
            let both =
                before.into_iter().chain(mesh.ground_bounds(key)).reduce(|a, b| a.merged(&b));
            progress.changed.extend(both.map(|bounds| (key, bounds)));
        }
        if !self.outgrown.remove(&key) {
            mesh.coverage.growing.remove(&key);
        }
        if !self.is_whole() && !self.bubble.keeps(key) {
            self.to_drop.push(key);
        }
        progress.finished.push(key);
        true
    }
}
