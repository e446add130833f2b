//! Keeps a map in step with its level: traces the chunks that have changed, then links the floors
//! whose flights pass those.

use super::edge::{Edge, Face};
use super::ferry::Ferry;
use super::legs::Legs;
use super::map::{Berth, Floor, FloorId, SideMap};
use super::span::{Rect, Span};
use super::tracing::trace;
use crate::base::{NodeId, OrderedSet};
use crate::collision::{GroundChange, Mirror};
use crate::crowd::FixtureEvent;
use crate::nav::world::{Features, Platform};
use glam::{IVec2, Vec2};
use std::collections::VecDeque;

pub const MAX_CHUNKS: usize = 65_536;
/// Pixels from the origin beyond which positions are too coarse to jump by.
const WORLD_LIMIT: f32 = 262_144.0;
/// Pixels round the level and its agents within which an endless floor is traced.
const HORIZON: f32 = 2048.0;
/// The chunks and the floors of one tick, in the first bake and afterwards.
const FIRST_BUDGET: (usize, usize) = (64, 192);
const BUDGET: (usize, usize) = (8, 96);
/// So many chunks without an edge count as one.
const EMPTY_CHUNKS: usize = 8;

/// What a map is told in each tick.
pub struct Level<'a> {
    pub legs: Legs,
    pub mirror: &'a Mirror,
    pub changes: &'a [GroundChange],
    pub features: &'a Features,
    pub platforms: &'a [(NodeId, &'a Platform)],
    /// Round the map's node, its agents and their goals.
    pub interest: Rect,
    pub delta: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SideEvent {
    /// The first bake is done.
    Baked,
    /// All that was waiting is done, the first bake included.
    Settled,
    Overfull,
    Fixture(FixtureEvent),
}

/// First in, first out, and nothing twice.
struct Queue<T>(VecDeque<T>, OrderedSet<T>);

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self(VecDeque::new(), OrderedSet::default())
    }
}

impl<T: Copy + Eq + std::hash::Hash> Queue<T> {
    fn push(&mut self, item: T) {
        self.0.extend(self.1.insert(item).then_some(item));
    }

    fn pop(&mut self) -> Option<T> {
        self.0.pop_front().inspect(|item| _ = self.1.swap_remove(item))
    }
}

#[derive(Default)]
pub(super) struct Backlog {
    chunks: Queue<IVec2>,
    floors: Queue<FloorId>,
    has_begun: bool,
    is_ready: bool,
    /// It is baking from nothing.
    is_afresh: bool,
    has_endless: bool,
    /// Within which that has been traced.
    horizon: Rect,
    is_overfull: bool,
    pub work: (u64, u64),
}

impl SideMap {
    pub fn is_ready(&self) -> bool {
        self.backlog.is_ready
    }

    pub fn is_baking(&self) -> bool {
        !(self.backlog.chunks.0.is_empty() && self.backlog.floors.0.is_empty() && self.is_ready())
    }

    /// Whether all its floors have links, if perhaps old ones.
    pub(super) fn is_usable(&self) -> bool {
        self.is_ready() && !self.backlog.is_afresh
    }

    /// The chunks that it has traced and the floors that it has linked.
    pub fn work_done(&self) -> (u64, u64) {
        self.backlog.work
    }

    pub fn step(&mut self, level: &Level) -> Vec<SideEvent> {
        let was_baking = self.is_baking();
        if !self.backlog.has_begun || level.legs != self.legs {
            self.restart(level);
        }
        level.changes.iter().for_each(|change| self.note_change(change));
        self.extend_horizon(level.interest);
        self.read_features(level.features);
        self.read_platforms(level);
        let has_work = was_baking || self.is_baking();

        let (chunks, floors) = if self.backlog.is_afresh { FIRST_BUDGET } else { BUDGET };
        let bottom = self.extent.max.y;
        let mut effort = 0;
        while let Some(key) =
            (effort < chunks * EMPTY_CHUNKS).then(|| self.backlog.chunks.pop()).flatten()
        {
            self.trace_chunk(key, level.mirror);
            effort += if self.chunks.contains_key(&key) { EMPTY_CHUNKS } else { 1 };
        }
        if !self.backlog.is_afresh || self.backlog.chunks.0.is_empty() {
            self.trace_berths(level.mirror);
            if self.extent.max.y > bottom {
                self.relink(|floor| floor.overlooks_void);
            }
            for _ in 0..floors {
                let Some(id) = self.backlog.floors.pop() else { break };
                self.link_floor(id);
            }
        }

        let served = self.traffic.borrow_mut().serve(&self.fittings, level.delta);
        let mut events = Vec::from_iter(served.into_iter().map(SideEvent::Fixture));
        self.search.get_mut().begin_tick();
        let backlog = &mut self.backlog;
        events.extend(std::mem::take(&mut backlog.is_overfull).then_some(SideEvent::Overfull));
        if has_work && backlog.chunks.0.is_empty() && backlog.floors.0.is_empty() {
            backlog.is_afresh = false;
            let is_first = !std::mem::replace(&mut backlog.is_ready, true);
            events.extend(is_first.then_some(SideEvent::Baked));
            events.push(SideEvent::Settled);
        }
        events
    }

    fn restart(&mut self, level: &Level) {
        let Backlog { is_ready, work, .. } = self.backlog;
        let backlog =
            Backlog { has_begun: true, is_afresh: true, is_ready, work, ..Backlog::default() };
        let (next_salt, revision) = (self.next_salt, self.revision + 1);
        *self = Self { legs: level.legs, backlog, next_salt, revision, ..Self::default() };
        let all = level.mirror.colliders().filter_map(|collider| GroundChange::of(collider, true));
        all.for_each(|change| self.note_change(&change));
    }

    fn note_change(&mut self, change: &GroundChange) {
        match change.bounds {
            _ if change.layers & self.legs.mask == 0 => {}
            Some(bounds) => self.retrace(self.legs.shadow_of(Rect::of_box(&bounds))),
            None => {
                self.backlog.has_endless = true;
                self.retrace(self.backlog.horizon);
            }
        }
    }

    fn extend_horizon(&mut self, interest: Rect) {
        let (known, near) = (self.backlog.horizon, interest.grown(Vec2::splat(HORIZON / 2.0)));
        if self.backlog.has_endless && known.with(near) != known {
            self.backlog.horizon = known.with(interest.grown(Vec2::splat(HORIZON)));
            let Rect { min, max } = self.backlog.horizon;
            let strips = [
                Rect { min, max: max.with_x(known.min.x) },
                Rect { min: min.with_x(known.max.x), max },
                Rect { min, max: max.with_y(known.min.y) },
                Rect { min: min.with_y(known.max.y), max },
            ];
            let is_new = |strip: &Rect| (strip.max - strip.min).min_element() > 0.0;
            let strips = if known.is_empty() { vec![Rect { min, max }] } else { strips.to_vec() };
            strips.into_iter().filter(is_new).for_each(|strip| self.retrace(strip));
        }
    }

    /// Whether it may yet find floors at a point without any change to the level.
    pub(super) fn is_behind_at(&self, point: Vec2) -> bool {
        self.is_baking() || self.backlog.has_endless && !self.backlog.horizon.holds(point)
    }

    fn retrace(&mut self, rect: Rect) {
        if rect.is_empty() {
            return;
        }
        // A floor knows the brinks near it.
        let rect = rect.grown(Vec2::splat(self.legs.footing() + 2.0 + self.legs.step_down()));
        let [min, max] = [rect.min, rect.max]
            .map(|at| at.clamp(Vec2::splat(-WORLD_LIMIT), Vec2::splat(WORLD_LIMIT)));
        let [first, last] = self.chunk_range(Rect { min, max });
        self.backlog.is_overfull |= rect != Rect { min, max };
        for key in
            (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y)))
        {
            if self.backlog.chunks.0.len() >= MAX_CHUNKS {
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
        let is_waiting = self.backlog.is_afresh && self.backlog.floors.0.len() >= self.floors.len();
        if !rect.is_empty() && !is_waiting {
            self.relink(|floor| floor.explored.touches(rect));
        }
    }

    fn read_features(&mut self, features: &Features) {
        if *features == self.fittings.features {
            return;
        }
        let old = std::mem::replace(&mut self.fittings.features, features.clone());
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
            }
        }
    }

    fn read_platforms(&mut self, level: &Level) {
        let mut old = std::mem::take(&mut self.fittings.ferries);
        for &(node, platform) in level.platforms {
            let read = Ferry::read(platform, level.mirror, self.legs.mask);
            let is_kept = old.get(&node).is_some_and(|known| known.is_built_like(&read));
            let ferry = match is_kept.then(|| old.swap_remove(&node)).flatten() {
                Some(mut known) => {
                    self.revision += u32::from(known.move_to(read.position, level.delta));
                    known.capacity = read.capacity;
                    known
                }
                None => read,
            };
            self.fittings.ferries.insert(node, ferry);
        }
        old.values()
            .flat_map(|ferry| ferry.berths.iter().flatten())
            .for_each(|&id| self.remove_berth(id));
    }

    fn remove_berth(&mut self, id: FloorId) {
        let floor = self.floors.remove(id.index as usize);
        self.relink_near(floor.edge.bounds());
        self.revision += 1;
    }

    fn trace_berths(&mut self, mirror: &Mirror) {
        for index in 0..self.fittings.ferries.len() {
            if !std::mem::take(&mut self.fittings.ferries[index].is_stale) {
                continue;
            }
            let (platform, ferry) = self
                .fittings
                .ferries
                .get_index(index)
                .map(|(&node, ferry)| (node, ferry.clone()))
                .expect("within the count");
            let berth_at = |(stop, place): (usize, &Option<Vec2>)| {
                let deck = Some(ferry.deck.shifted((*place)?)).filter(|deck| !deck.is_empty())?;
                let region = self.legs.shadow_of(deck).grown(Vec2::ONE);
                let tops = trace(region, mirror, &self.legs, Some(deck)).into_iter();
                let tops = tops.filter(|(edge, _)| edge.is_one_way);
                let (edge, brinks) = tops.max_by_key(|(edge, _)| edge.span().width().to_bits())?;
                let edge = Edge { is_one_way: ferry.is_one_way, ..edge };
                self.relink_near(region);
                self.add_floor(edge, brinks, None, Some(Berth { platform, stop })).floor
            };
            self.fittings.ferries[index].berths =
                ferry.stops.iter().enumerate().map(berth_at).collect();
            ferry.berths.iter().flatten().for_each(|&id| self.remove_berth(id));
        }
    }

    /// Gives the edge with its floor's id.
    fn add_floor(
        &mut self,
        edge: Edge,
        brinks: Span,
        door: Option<NodeId>,
        berth: Option<Berth>,
    ) -> Edge {
        self.next_salt += 1;
        let id = FloorId { index: self.floors.vacant_key() as u32, salt: self.next_salt };
        let (edge, explored) = (Edge { floor: Some(id), ..edge }, edge.bounds());
        self.floors.insert(Floor {
            id,
            edge,
            brinks,
            door,
            berth,
            links: Vec::new(),
            explored,
            overlooks_void: false,
        });
        self.extent = self.extent.with(explored);
        self.backlog.floors.push(id);
        edge
    }

    /// A floor that comes out as it was keeps its id and its links.
    fn trace_chunk(&mut self, key: IVec2, mirror: &Mirror) {
        let (rect, mut old) = (self.chunk_rect(key), self.chunks.remove(&key).unwrap_or_default());
        let doorways = Vec::from_iter(self.doorways().filter(|(_, doorway)| doorway.touches(rect)));
        let (mut edges, mut changed) = (Vec::new(), Vec::new());
        for (whole, brinks) in trace(rect, mirror, &self.legs, None) {
            let crossed = doorways.iter().filter(|(_, doorway)| doorway.touches(whole.bounds()));
            let cuts = crossed.flat_map(|(_, doorway)| [doorway.min.x, doorway.max.x]);
            let parts =
                if whole.face == Face::Floor { whole.split(cuts).collect() } else { vec![whole] };
            for edge in parts {
                let doorway =
                    doorways.iter().find(|(_, doorway)| doorway.holds(edge.a.midpoint(edge.b)));
                let door = doorway.map(|&(node, _)| node);
                let is_same = |known: &Edge| {
                    let floor = known.floor.and_then(|id| self.floor(id));
                    Edge { floor: None, ..*known } == edge
                        && floor.is_none_or(|floor| (floor.brinks, floor.door) == (brinks, door))
                };
                let kept = old.iter().position(is_same).map(|index| old.swap_remove(index));
                changed.extend(kept.is_none().then(|| edge.bounds()));
                let is_floor = edge.face == Face::Floor && edge.span().width() >= 0.25;
                edges.push(kept.unwrap_or_else(|| {
                    if is_floor { self.add_floor(edge, brinks, door, None) } else { edge }
                }));
            }
        }
        changed.extend(old.iter().map(Edge::bounds));
        old.iter()
            .filter_map(|edge| edge.floor)
            .for_each(|id| _ = self.floors.remove(id.index as usize));
        self.chunks.extend((!edges.is_empty()).then_some((key, edges)));
        self.backlog.work.0 += 1;
        let Some(changed) = changed.into_iter().reduce(Rect::with) else { return };
        self.revision += 1;
        self.relink_near(changed.grown(Vec2::ONE));
        let near = changed.grown(self.legs.size);
        for ferry in self.fittings.ferries.values_mut() {
            ferry.is_stale |=
                ferry.stops.iter().flatten().any(|&at| ferry.deck.shifted(at).touches(near));
        }
    }

    fn link_floor(&mut self, id: FloorId) {
        let Some(linked) = self.floor(id).map(|floor| self.link(floor)) else { return };
        let floor = &mut self.floors[id.index as usize];
        self.revision += u32::from(floor.links != linked.links);
        (floor.links, floor.explored, floor.overlooks_void) =
            (linked.links, linked.explored, linked.overlooks_void);
        self.backlog.work.1 += 1;
    }
}
