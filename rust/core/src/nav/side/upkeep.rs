//! Keeps a map in step with its level: traces the chunks that have changed, then links the floors
//! whose flights pass those. It runs on the main thread and counts its work, so it repeats exactly.

use super::backlog::Backlog;
use super::edge::Edge;
use super::features::join_ladders;
use super::floor::{Floor, PlatformStop};
use super::floor_id::FloorId;
use super::linking::Linker;
use super::map::SideMap;
use super::moving_platform::MovingPlatform;
use super::parameters::{JUMP_MARGINS, JumpParameters};
use super::placed::PLACED;
use super::span::{Rect, Span, WORLD};
use super::tracing::{Traced, surroundings_of, trace};
use super::zones::{Zones, ring_of};
use crate::base::{NodeId, OrderedSet};
use crate::collision::{CollisionCache, GroundChange};
use crate::nav::mesh::SavedBake;
use crate::nav::world::{Features, Platform};
use glam::{IVec2, Vec2};
use std::sync::Arc;

pub const MAX_CHUNKS: usize = 65_536;
/// The budgets of one tick, in the first bake and afterwards.
const FIRST_BUDGET: SideBakeBudget =
    SideBakeBudget { chunks: 64, floors: 192, sweep_work: 3_000_000 };
const BUDGET: SideBakeBudget = SideBakeBudget { chunks: 8, floors: 96, sweep_work: 1_000_000 };
/// This many chunks without an edge count as one against the budget.
const EMPTY_CHUNKS: usize = 8;
/// This many floors from a saved bake count as one against the budget.
const LOADED_FLOORS: usize = 8;
/// A chunk with more colliders than this counts as several.
const CHUNK_COLLIDERS: usize = 64;

/// What one tick may do. It counts work and never time, so that runs repeat.
struct SideBakeBudget {
    chunks: usize,
    floors: usize,
    /// A tick starts no further sweep once its sweeps have done this much.
    sweep_work: usize,
}

/// What a map is told in each tick.
pub struct SideLevel<'a> {
    pub parameters: JumpParameters,
    pub cache: &'a CollisionCache,
    pub changes: &'a [GroundChange],
    pub features: &'a Features,
    pub terrain_kinds: &'a [Arc<str>],
    /// The obstacles that some agent's goal is in, which are not in its way.
    pub sought_obstacles: &'a [NodeId],
    pub platforms: &'a [(NodeId, &'a Platform)],
    /// The box round the map's node, its agents and their goals.
    pub interest: Rect,
    pub saved: Option<&'a SavedBake>,
    pub delta: f32,
}

#[cfg(any(test, feature = "fuzzing"))]
impl<'a> SideLevel<'a> {
    /// A level that has nothing but colliders, for tests.
    pub(crate) fn plain(cache: &'a CollisionCache, parameters: JumpParameters) -> Self {
        static NO_FEATURES: std::sync::LazyLock<Features> = std::sync::LazyLock::new(Features::new);
        Self {
            parameters,
            cache,
            changes: &[],
            features: &NO_FEATURES,
            terrain_kinds: &[],
            sought_obstacles: &[],
            platforms: &[],
            interest: Rect::default(),
            saved: None,
            delta: parameters.tick,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SideEvent {
    /// The first bake is done.
    Baked,
    /// All that was waiting is done, the first bake included.
    Settled,
    /// Part of the level is too far out or too large to be baked.
    Overfull,
    /// A jump or fall from here passes too many edges, and was followed only part of the way.
    FlightsShortened(Vec2),
    /// The map has long had no floor and nothing to do.
    Empty,
    /// The level has changed in every tick for a long time, as it has just done here.
    Restless(Vec2),
}

impl SideMap {
    pub fn is_ready(&self) -> bool {
        self.backlog.is_ready
    }

    pub fn is_baking(&self) -> bool {
        !(self.backlog.is_empty() && self.is_ready())
    }

    /// Whether all the floors have links, even if some are out of date.
    pub(crate) fn is_usable(&self) -> bool {
        self.is_ready() && !self.backlog.is_afresh
    }

    /// How many chunks have been traced and how many floors linked, ever.
    pub fn work_done(&self) -> (u64, u64) {
        self.backlog.work
    }

    /// How many of the floors that have been linked had their flights in a saved bake.
    pub fn floors_loaded(&self) -> u64 {
        self.backlog.floors_loaded
    }

    pub fn step(&mut self, level: &SideLevel) -> Vec<SideEvent> {
        let was_baking = self.is_baking();
        if !self.backlog.has_begun || level.parameters != self.parameters {
            self.restart(level);
        }
        self.note_changes(level.changes, level.cache);
        self.extend_horizon(level);
        self.read_features(level);
        self.read_platforms(level);
        let has_work = was_baking || self.is_baking();

        let budget = if self.backlog.is_afresh { FIRST_BUDGET } else { BUDGET };
        let bottom = self.extent.max.y;
        let mut events = Vec::new();
        self.trace_chunks(&budget, level.cache);
        if !self.backlog.is_afresh || self.backlog.chunks.is_empty() {
            self.trace_platform_stops(level.cache);
            if self.extent.max.y > bottom {
                self.relink(|floor| floor.overlooks_void);
            }
            self.link_floors(&budget, level.saved, &mut events);
        }

        self.search.get_mut().begin_tick();
        let backlog = &mut self.backlog;
        if std::mem::take(&mut backlog.is_overfull) {
            events.push(SideEvent::Overfull);
        }
        if has_work && backlog.is_empty() {
            backlog.is_afresh = false;
            if !backlog.is_ready {
                backlog.is_ready = true;
                events.push(SideEvent::Baked);
            }
            events.push(SideEvent::Settled);
        }
        events
    }

    fn restart(&mut self, level: &SideLevel) {
        let Backlog { is_ready, work, floors_loaded, .. } = self.backlog;
        let backlog = Backlog {
            has_begun: true,
            is_afresh: true,
            is_ready,
            work,
            floors_loaded,
            ..Backlog::default()
        };
        let next_salt = self.next_salt;
        let revision = self.revision + 1;
        *self =
            Self { parameters: level.parameters, backlog, next_salt, revision, ..Self::default() };
        self.retrace_colliders(level.cache);
    }

    fn retrace_colliders(&mut self, cache: &CollisionCache) {
        for change in cache.colliders().filter_map(|collider| GroundChange::of(collider, true)) {
            self.note_change(&change);
        }
    }

    fn note_change(&mut self, change: &GroundChange) {
        match change.bounds {
            _ if change.layers & self.parameters.heeded_layers() == 0 => {}
            Some(bounds) => self.retrace(self.parameters.shadow_of(Rect::of_box(&bounds))),
            None => self.backlog.has_endless = true,
        }
    }

    fn note_changes(&mut self, changes: &[GroundChange], cache: &CollisionCache) {
        changes.iter().for_each(|change| self.note_change(change));
        // An endless shape that comes, goes or moves can bury or uncover anything.
        if changes.iter().any(|change| {
            change.bounds.is_none() && change.layers & self.parameters.heeded_layers() != 0
        }) {
            self.chunks.keys().for_each(|key| self.backlog.chunks.push(key));
            self.retrace_colliders(cache);
            self.retrace_endless(vec![self.backlog.horizon.0], cache);
        }
    }

    fn extend_horizon(&mut self, level: &SideLevel) {
        if self.backlog.has_endless {
            let strips = self.backlog.horizon.extend(level.interest);
            self.retrace_endless(strips, level.cache);
        }
    }

    fn retrace_endless(&mut self, areas: Vec<Rect>, cache: &CollisionCache) {
        for surface in self.endless_surfaces_in(areas, cache) {
            self.retrace(surface);
        }
    }

    /// Whether the map may yet find floors at a point without any change to the level.
    pub(crate) fn is_behind_at(&self, point: Vec2) -> bool {
        let is_beyond_horizon = self.backlog.has_endless && !self.backlog.horizon.0.holds(point);
        WORLD.holds(point) && (self.is_baking() || is_beyond_horizon)
    }

    fn retrace(&mut self, rect: Rect) {
        if rect.is_empty() {
            return;
        }
        let inside = rect.within(WORLD);
        self.backlog.is_overfull |= inside != rect;
        if inside.is_empty() {
            return;
        }
        // Each floor stores the brinks near it, so an edit also changes floors a little way off.
        let margin = Vec2::splat(
            self.parameters.brink_reach() + JUMP_MARGINS.hazard + 1.0 + self.parameters.step_down(),
        );
        let [first, last] = self.chunk_range(inside.grown(margin));
        for key in
            (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y)))
        {
            if self.backlog.chunks.len() >= MAX_CHUNKS {
                self.backlog.is_overfull = true;
                return;
            }
            self.backlog.chunks.push(key);
        }
    }

    fn relink(&mut self, is_affected: impl Fn(&Floor) -> bool) {
        let affected = self.floors.iter().filter(|(_, floor)| is_affected(floor));
        affected.for_each(|(_, floor)| self.backlog.floors.push(floor.id));
    }

    fn relink_near(&mut self, rect: Rect) {
        // In a fresh bake every floor is waiting already, until the last chunk has been traced.
        let is_waiting = self.backlog.is_afresh && self.backlog.floors.len() >= self.floors.len();
        if !rect.is_empty() && !is_waiting {
            self.relink(|floor| floor.explored.touches(rect));
        }
    }

    fn read_features(&mut self, level: &SideLevel) {
        let (source, sought) = &self.placed.source;
        if (source, &sought[..]) == (level.features, level.sought_obstacles) {
            return;
        }
        self.placed.source = (level.features.clone(), level.sought_obstacles.into());
        self.placed.terrain_kinds = level.terrain_kinds.into();
        let mut features = level.features.clone();
        features.retain(|node, _| !level.sought_obstacles.contains(node));
        join_ladders(
            &mut features,
            Vec2::new(self.parameters.size.x / 2.0, PLACED.ladder_shortfall),
        );
        let old = std::mem::replace(&mut self.placed.features, features.clone());
        self.revision += 1;
        for node in OrderedSet::from_iter(old.keys().chain(features.keys())) {
            let both = [old.get(node), features.get(node)];
            let doorways = both.map(|feature| Some(self.doorway(feature?.as_door()?)));
            for rect in doorways.into_iter().flatten().filter(|_| doorways[0] != doorways[1]) {
                self.retrace(rect);
                self.relink_near(rect);
            }
            for feature in both.into_iter().flatten().filter(|_| both[0] != both[1]) {
                self.relink_near(self.reach_of(feature));
                if let Some(ring) = ring_of(feature) {
                    self.retrace(self.parameters.shadow_of(Rect::around(ring)));
                }
            }
        }
    }

    fn read_platforms(&mut self, level: &SideLevel) {
        let mut old = std::mem::take(&mut self.placed.moving_platforms);
        for &(node, platform) in level.platforms {
            let read = MovingPlatform::read(platform, level.cache, self.parameters.mask);
            let is_kept = old.get(&node).is_some_and(|known| known.is_built_like(&read));
            let moving_platform = match is_kept.then(|| old.swap_remove(&node)).flatten() {
                Some(mut known) => {
                    self.revision += u32::from(known.move_to(read.position, level.delta));
                    known.capacity = read.capacity;
                    known
                }
                None => read,
            };
            self.placed.moving_platforms.insert(node, moving_platform);
        }
        old.values()
            .flat_map(|moving_platform| moving_platform.platform_stops.iter().flatten())
            .for_each(|&id| self.remove_platform_stop(id));
    }

    fn remove_platform_stop(&mut self, id: FloorId) {
        let floor = self.floors.remove(id.index as usize);
        self.relink_near(floor.edge.bounds());
        self.revision += 1;
    }

    fn trace_platform_stops(&mut self, cache: &CollisionCache) {
        for index in 0..self.placed.moving_platforms.len() {
            if !std::mem::take(&mut self.placed.moving_platforms[index].is_stale) {
                continue;
            }
            let (platform, moving_platform) = self
                .placed
                .moving_platforms
                .get_index(index)
                .map(|(&node, moving_platform)| (node, moving_platform.clone()))
                .expect("within the count");
            let platform_stop_at = |(stop, place): (usize, &Option<Vec2>)| {
                let deck = Some(moving_platform.deck.shifted((*place)?))
                    .filter(|deck| !deck.is_empty())?;
                let region = self.parameters.shadow_of(deck).grown(Vec2::ONE);
                if region.within(WORLD) != region {
                    self.backlog.is_overfull = true;
                    return None;
                }
                let tops = trace(region, (cache, &Zones::default()), &self.parameters, Some(deck))
                    .into_iter();
                let tops = tops.filter(|top| top.edge.is_one_way);
                let Traced { edge, brinks, .. } =
                    tops.max_by_key(|top| top.edge.span().width().to_bits())?;
                let edge = Edge { is_one_way: moving_platform.is_one_way, ..edge };
                self.relink_near(region);
                self.add_floor(edge, brinks, (None, None), Some(PlatformStop { platform, stop }))
                    .floor
            };
            self.placed.moving_platforms[index].platform_stops =
                moving_platform.stops.iter().enumerate().map(platform_stop_at).collect();
            for &id in moving_platform.platform_stops.iter().flatten() {
                self.remove_platform_stop(id);
            }
        }
    }

    /// Adds a floor and queues it for linking. Returns the edge with the floor's id.
    fn add_floor(
        &mut self,
        edge: Edge,
        brinks: Span,
        (door, terrain): (Option<NodeId>, Option<usize>),
        platform_stop: Option<PlatformStop>,
    ) -> Edge {
        self.next_salt += 1;
        let id = FloorId { index: self.floors.vacant_key() as u32, salt: self.next_salt };
        let explored = edge.bounds();
        let edge = Edge { floor: Some(id), ..edge };
        self.floors.insert(Floor {
            id,
            edge,
            brinks,
            door,
            terrain,
            platform_stop,
            links: Vec::new(),
            explored,
            overlooks_void: false,
        });
        self.extent = self.extent.with(explored);
        self.backlog.floors.push(id);
        edge
    }

    fn trace_chunks(&mut self, budget: &SideBakeBudget, cache: &CollisionCache) {
        let mut effort = 0;
        while effort < budget.chunks * EMPTY_CHUNKS
            && let Some(key) = self.backlog.chunks.pop()
        {
            let colliders = cache.within(&self.chunk_rect(key).to_box()).count();
            let has_edges = self.trace_chunk(key, cache);
            let least = if has_edges { EMPTY_CHUNKS } else { 1 };
            effort += least.max(colliders * EMPTY_CHUNKS / CHUNK_COLLIDERS);
        }
    }

    /// Traces one chunk, and returns whether it has edges. A floor that comes out as it was keeps its id
    /// and its links.
    fn trace_chunk(&mut self, key: IVec2, cache: &CollisionCache) -> bool {
        let rect = self.chunk_rect(key);
        let mut old = self.chunks.take(key);
        let doorways = Vec::from_iter(self.doorways().filter(|(_, doorway)| doorway.touches(rect)));
        let mut edges = Vec::new();
        let mut changed = Vec::new();
        let zones = self.zones_in(surroundings_of(rect, &self.parameters), cache);
        self.has_hazards |= !zones.hazards.is_empty();
        for Traced { edge: whole, brinks, terrain } in
            trace(rect, (cache, &zones), &self.parameters, None)
        {
            let terrain = terrain.map(|terrain| self.number_of(&terrain));
            let crossed = doorways.iter().filter(|(_, doorway)| doorway.touches(whole.bounds()));
            let cuts = crossed.flat_map(|(_, doorway)| [doorway.min.x, doorway.max.x]);
            let parts = if whole.is_ground() { whole.split(cuts).collect() } else { vec![whole] };
            for edge in parts {
                let doorway =
                    doorways.iter().find(|(_, doorway)| doorway.holds(edge.a.midpoint(edge.b)));
                let door = doorway.map(|&(node, _)| node);
                let is_same = |known: &Edge| {
                    let floor = known.floor.and_then(|id| self.floor(id));
                    Edge { floor: None, ..*known } == edge
                        && floor.is_none_or(|floor| {
                            (floor.brinks, floor.door, floor.terrain) == (brinks, door, terrain)
                        })
                };
                let kept = old.iter().position(is_same).map(|index| old.swap_remove(index));
                if kept.is_none() {
                    changed.push(edge.bounds());
                }
                let is_floor = edge.is_ground() && edge.span().width() >= 0.25;
                edges.push(kept.unwrap_or_else(|| {
                    if is_floor {
                        self.add_floor(edge, brinks, (door, terrain), None)
                    } else {
                        edge
                    }
                }));
            }
        }
        changed.extend(old.iter().map(Edge::bounds));
        for id in old.iter().filter_map(|edge| edge.floor) {
            self.floors.remove(id.index as usize);
        }
        let has_edges = !edges.is_empty();
        self.chunks.insert(key, edges);
        self.backlog.work.0 += 1;
        let Some(changed) = changed.into_iter().reduce(Rect::with) else { return has_edges };
        self.revision += 1;
        self.relink_near(changed.grown(Vec2::ONE));
        let near = changed.grown(self.parameters.size);
        for moving_platform in self.placed.moving_platforms.values_mut() {
            moving_platform.is_stale |= moving_platform
                .stops
                .iter()
                .flatten()
                .any(|&at| moving_platform.deck.shifted(at).touches(near));
        }
        has_edges
    }

    /// The floor that is partly linked, or else the next that waits.
    fn next_linker(&mut self, saved: Option<&SavedBake>) -> Option<Linker> {
        if let Some(linker) =
            self.backlog.linker.take().filter(|linker| self.floor(linker.floor).is_some())
        {
            return Some(linker);
        }
        loop {
            let id = self.backlog.floors.pop()?;
            if let Some(floor) = self.floor(id) {
                let mut linker = Linker::new(self, floor);
                self.backlog.floors_loaded +=
                    u64::from(saved.is_some_and(|bake| linker.load(self, bake)));
                return Some(linker);
            }
        }
    }

    fn link_floors(
        &mut self,
        budget: &SideBakeBudget,
        saved: Option<&SavedBake>,
        events: &mut Vec<SideEvent>,
    ) {
        self.backlog.sweep_work = 0;
        let mut spent = 0;
        while spent < budget.floors * LOADED_FLOORS {
            let loaded_before = self.backlog.floors_loaded;
            let Some(mut linker) = self.next_linker(saved) else { return };
            spent += if self.backlog.floors_loaded > loaded_before { 1 } else { LOADED_FLOORS };
            let allowance = budget.sweep_work.saturating_sub(self.backlog.sweep_work);
            self.backlog.sweep_work += linker.advance(self, allowance);
            let index = linker.floor.index as usize;
            if !linker.is_done() {
                // With this, an edit to what has been swept so far puts the floor in the queue again.
                let floor = &mut self.floors[index];
                floor.explored = floor.explored.with(linker.explored);
                floor.overlooks_void |= linker.overlooks_void;
                self.backlog.linker = Some(linker);
                return;
            }
            let place = self.floors[index].edge.a;
            if linker.is_shortened() {
                events.push(SideEvent::FlightsShortened(place));
            }
            let linked = linker.finish(self);
            let floor = &mut self.floors[index];
            self.revision += u32::from(floor.links != linked.links);
            floor.links = linked.links;
            floor.explored = linked.explored;
            floor.overlooks_void = linked.overlooks_void;
            self.backlog.work.1 += 1;
        }
    }
}
