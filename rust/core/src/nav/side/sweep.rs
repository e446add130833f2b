//! Follows all the places that a body can steer to during one jump or fall, with a sweep line over
//! height.
//!
//! The body's height at each moment does not depend on its steering. So those places are a few intervals
//! along X, the fronts, which widen at running speed and are cut by what they meet. That is why no arcs
//! are sampled. A sweep that passes its cap of work is tried again at half the range.

use super::edge::{Edge, Face};
use super::flight::FlightGate;
use super::floor_id::FloorId;
use super::map::SideMap;
use super::parameters::JUMP_MARGINS;
use super::span::{Rect, Span};
use crate::base::tuning;
use glam::Vec2;
use smallvec::SmallVec;

tuning! {
    /// The tolerances of a sweep, and how its work is counted.
    SWEEP: SweepSettings {
        /// Pixels of height for which edges are gathered at a time. It trades the number of queries
        /// against their size.
        band_height: f32 = 96.0,
        /// Pixels within which two heights count as one. At 0 rounding would make steps of no height.
        same_height: f32 = 0.02,
        /// Pixels by which a front may seem to be in a wall. At 0 rounding would let it through.
        wall_slack: f32 = 0.1,
        /// Pixels that a front has to share with a floor or ceiling to meet it. Less lands flights on a
        /// bare corner.
        least_overlap: f32 = 0.3,
        /// Pixels that a body falls from a ceiling, at least, before it jumps again.
        fall_after_bump: f32 = 2.0,
        /// Pixels under which what is left of a cut front is dropped. Less follows flights through
        /// hairline cracks.
        least_front: f32 = 0.05,
        /// The work of gathering one edge from the map. Too little lets a tick's sweeps overrun their
        /// time.
        gathering_work: usize = 4,
        /// The work of following one gate back from a landing. Too little does the same where there are
        /// many landings.
        trail_work: usize = 8,
        /// With more fronts than this, those that reach no place of their own are dropped. A few are
        /// worth keeping, since they may come by a roomier way.
        max_spare_fronts: usize = 8,
    }
}

/// The trail of a front that has passed no gate yet.
const START: u32 = u32::MAX;
/// A sweep gives up after this much work. One unit is a look at one edge or one gate.
pub(crate) const MAX_SWEEP_WORK: usize = 2_000_000;

#[derive(Clone, Copy)]
struct SweepFront {
    span: Span,
    /// The index of the last waymark that the front came through.
    trail: u32,
}

type SweepFronts = SmallVec<[SweepFront; 8]>;

/// A limit that a front has met.
#[derive(Clone, Copy)]
pub(crate) struct Waymark {
    /// The index of the waymark before this one, or `START`.
    before: u32,
    /// How many waymarks come before this one.
    pub depth: u32,
    pub time: f32,
    pub gate: FlightGate,
    /// The pixels by which a steep slope has pushed the front further than it could steer.
    pub push: f32,
    /// If the body jumps again here, the Y of the highest point of the arc that this ends.
    pub jumps_after: Option<f32>,
}

#[derive(Clone, Copy)]
pub(crate) struct Landing {
    pub floor: FloorId,
    pub mark: Waymark,
    /// The highest point of the way, and whether a ceiling made it so.
    pub top: f32,
    pub has_bumped: bool,
}

/// A rise or a fall, by where, when and how fast it starts.
#[derive(Clone, Copy)]
struct Phase {
    y: f32,
    time: f32,
    speed: f32,
    is_rising: bool,
    has_bumped: bool,
    /// How many jumps have been made in the air.
    arc: u8,
    /// Pixels by which the body may be higher than planned, since it can only jump at the start of a tick.
    height_error: f32,
}

/// When a body jumps again in the air.
#[derive(Clone, Copy, Default)]
pub(crate) struct AirJumps {
    pub count: u8,
    /// Pixels that it falls before each.
    pub delay: f32,
}

/// An edge that is not level, over one step of height.
#[derive(Clone, Copy)]
struct SweepSide {
    x: [f32; 2],
    edge: Edge,
}

pub(crate) struct Sweep<'a> {
    map: &'a SideMap,
    /// The outlines of decks that count as being there.
    pub decks: Vec<Edge>,
    marks: Vec<Waymark>,
    near: Vec<Edge>,
    sides: Vec<SweepSide>,
    bumps: Vec<(Phase, SweepFronts)>,
    pub landings: Vec<Landing>,
    pub explored: Rect,
    /// Some front has gone past the lowest floor of the level.
    pub has_fallen_out: bool,
    /// The fronts keep within this.
    pub window: Span,
    /// The work of the last run, including what it will take to follow its landings back.
    pub work: usize,
}

impl<'a> Sweep<'a> {
    pub fn new(map: &'a SideMap) -> Self {
        Self {
            map,
            decks: Vec::new(),
            marks: Vec::new(),
            near: Vec::new(),
            sides: Vec::new(),
            bumps: Vec::new(),
            landings: Vec::new(),
            explored: Rect::default(),
            has_fallen_out: false,
            window: Span::ALL,
            work: 0,
        }
    }

    /// Sweeps from a span at height `y`, with a `speed` downward, to at most `depth` under the start.
    pub fn run(&mut self, span: Span, y: f32, speed: f32, depth: f32, air_jumps: AirJumps) {
        self.work = 0;
        self.marks.clear();
        self.landings.clear();
        let fronts = SweepFronts::from_iter([SweepFront { span, trail: START }]);
        let start = Phase {
            y,
            time: 0.0,
            speed,
            is_rising: false,
            has_bumped: false,
            arc: 0,
            height_error: 0.0,
        };
        self.follow_arc(fronts, start, y + depth, air_jumps);
    }

    /// Follows one rise and fall, and any jumps that come after it. The start's speed is downward.
    fn follow_arc(
        &mut self,
        mut fronts: SweepFronts,
        start: Phase,
        deepest: f32,
        air_jumps: AirJumps,
    ) {
        let parameters = self.map.parameters;
        let mut fall = start;
        if start.speed < 0.0 {
            let apex = start.y - parameters.height_of(start.speed);
            let rise = Phase { speed: -start.speed, is_rising: true, ..start };
            self.follow(&mut fronts, rise, apex);
            self.avoid_platforms_over(&mut fronts, rise, apex);
            fall = Phase {
                y: apex,
                time: start.time - start.speed / parameters.gravity,
                speed: 0.0,
                ..start
            };
        }
        let bottom = deepest.min(self.map.extent.max.y + 1.0);
        for (phase, mut fronts) in
            std::mem::take(&mut self.bumps).into_iter().chain([(fall, fronts)])
        {
            if phase.arc == air_jumps.count {
                self.follow(&mut fronts, phase, bottom);
                self.has_fallen_out |= !fronts.is_empty() && bottom < deepest;
                continue;
            }
            // A sweep that started right at a ceiling would not meet it.
            let least_fall = if phase.has_bumped { SWEEP.fall_after_bump } else { 0.0 };
            let y = (phase.y + air_jumps.delay).min(bottom).max(phase.y + least_fall);
            self.follow(&mut fronts, phase, y);
            for front in &mut fronts {
                let mark = Waymark {
                    jumps_after: Some(phase.y),
                    ..self.mark(front.trail, phase, y, Span::ALL)
                };
                front.trail = self.marks.len() as u32;
                self.marks.push(mark);
            }
            if !fronts.is_empty() && !self.has_given_up() {
                let time = self.time_at(phase, y);
                let next = Phase {
                    y,
                    time,
                    speed: -parameters.launch_speed(),
                    has_bumped: false,
                    arc: phase.arc + 1,
                    height_error: phase.height_error + parameters.fall_per_tick(y - phase.y),
                    ..phase
                };
                self.follow_arc(fronts, next, deepest, air_jumps);
            }
        }
    }

    /// Cuts the fronts where a one-way platform is so little over the apex that the body might end up on it.
    fn avoid_platforms_over(&mut self, fronts: &mut SweepFronts, rise: Phase, apex: f32) {
        let Some(span) = fronts.iter().map(|front| front.span).reduce(Span::with) else { return };
        let map = self.map;
        let height = rise.height_error + JUMP_MARGINS.one_way_lift;
        let drift = map.parameters.run_speed * map.parameters.fall_time(0.0, height);
        let Span { low, high } = span.grown(drift);
        let band =
            Rect::between(Vec2::new(low, apex - height), Vec2::new(high, apex + SWEEP.same_height));
        self.explored = self.explored.with(band);
        for edge in map.edges_in(band).filter(|edge| edge.is_one_way && edge.is_level()) {
            self.part(fronts, edge.span().grown(drift), rise, apex);
        }
    }

    /// Whether the last run stopped early, so that it may have missed landings.
    pub fn has_given_up(&self) -> bool {
        self.work > MAX_SWEEP_WORK
    }

    /// The limits on the way to a landing, from that back to the start.
    pub fn trail(&self, landing: &Landing) -> impl Iterator<Item = Waymark> {
        let earlier = |mark: &Waymark| self.marks.get(mark.before as usize).copied();
        std::iter::successors(Some(landing.mark), earlier)
    }

    fn time_at(&self, phase: Phase, y: f32) -> f32 {
        let parameters = &self.map.parameters;
        phase.time
            + if phase.is_rising {
                parameters.rise_time(phase.speed, phase.y - y)
            } else {
                parameters.fall_time(phase.speed, y - phase.y)
            }
    }

    fn follow(&mut self, fronts: &mut SweepFronts, phase: Phase, end: f32) {
        let parameters = self.map.parameters;
        let down = if phase.is_rising { -1.0 } else { 1.0 };
        let mut y = phase.y;
        let mut heights = SmallVec::<[f32; 32]>::new();
        while !fronts.is_empty() && (end - y) * down > SWEEP.same_height && !self.has_given_up() {
            let furthest = if (end - y) * down > SWEEP.band_height {
                y + SWEEP.band_height * down
            } else {
                end
            };
            let time = self.time_at(phase, furthest) - self.time_at(phase, y);
            let ends = fronts.iter().flat_map(|front| {
                [Vec2::new(front.span.low, y), Vec2::new(front.span.high, furthest)]
            });
            let band = Rect::around(ends).grown(Vec2::new(
                parameters.run_speed * time + parameters.footing(),
                SWEEP.same_height,
            ));
            let Span { low, high } = self.window.grown(parameters.footing());
            let band = band.within(Rect { min: band.min.with_x(low), max: band.max.with_x(high) });
            self.explored = self.explored.with(band);
            self.near.clear();
            let decks = self.decks.iter().filter(|edge| edge.bounds().touches(band));
            let edges = self.map.edges_in(band).chain(decks);
            self.near.extend(edges.filter(|edge| !(edge.is_one_way && phase.is_rising)));
            self.work += SWEEP.gathering_work * (self.near.len() + 8);

            heights.clear();
            let corners = self.near.iter().flat_map(|edge| [edge.a.y, edge.b.y]);
            heights.extend(corners.map(|y| y * down).filter(|&at| at < furthest * down));
            heights.push(furthest * down);
            heights.sort_unstable_by(f32::total_cmp);
            let first = y;
            for next in heights.iter().map(|at| at * down) {
                if (next - y) * down <= SWEEP.same_height {
                    continue;
                }
                let is_pushed = self.step(fronts, phase, [y, next]);
                y = next;
                // A push can take a front beyond the edges that were gathered.
                if is_pushed || fronts.is_empty() || self.has_given_up() {
                    break;
                }
            }
            // So far from the origin, a step is lost in rounding.
            if y == first {
                break;
            }
        }
    }

    fn mark(&self, before: u32, phase: Phase, y: f32, span: Span) -> Waymark {
        let gate = FlightGate { y, span, is_rising: phase.is_rising, arc: phase.arc };
        let depth = self.marks.get(before as usize).map_or(0, |last| last.depth + 1);
        Waymark { before, depth, time: self.time_at(phase, y), gate, push: 0.0, jumps_after: None }
    }

    fn keep(&mut self, mark: Waymark) -> u32 {
        let last = self.marks.get(mark.before as usize);
        if mark.gate.span == Span::ALL || last.is_some_and(|last| last.gate == mark.gate) {
            return mark.before;
        }
        self.marks.push(mark);
        self.marks.len() as u32 - 1
    }

    fn land(&mut self, edge: &Edge, phase: Phase, mark: Waymark) {
        let landing = |floor| Landing { floor, mark, top: phase.y, has_bumped: phase.has_bumped };
        self.work += SWEEP.trail_work * (mark.depth as usize + 2);
        self.landings.extend(edge.floor.map(landing));
    }

    fn bump(&mut self, span: Span, mark: Waymark) {
        let front = SweepFront { span, trail: self.keep(mark) };
        let y = mark.gate.y;
        match self.bumps.last_mut().filter(|(phase, _)| phase.y == y) {
            Some((_, fronts)) => fronts.push(front),
            None => self.bumps.push((
                Phase {
                    y,
                    time: mark.time,
                    speed: 0.0,
                    is_rising: false,
                    has_bumped: true,
                    arc: mark.gate.arc,
                    height_error: 0.0,
                },
                SweepFronts::from_iter([front]),
            )),
        }
    }

    /// Advances the fronts between two heights, between which no edge starts or ends. Returns whether a
    /// front was pushed.
    fn step(&mut self, fronts: &mut SweepFronts, phase: Phase, heights: [f32; 2]) -> bool {
        let middle = heights[0].midpoint(heights[1]);
        let spanning = self.near.iter().filter(|edge| (edge.a.y > middle) != (edge.b.y > middle));
        self.sides.clear();
        self.sides
            .extend(spanning.map(|&edge| SweepSide { x: heights.map(|y| edge.x_at(y)), edge }));
        self.work += self.near.len() + fronts.len() * (self.sides.len() + 16);
        for index in 0..self.sides.len() {
            let x = self.sides[index].x[0];
            if fronts.iter().any(|front| front.span.grown(-SWEEP.wall_slack).holds(x)) {
                self.part(fronts, Span::at(x), phase, heights[0]);
            }
        }
        let time = self.time_at(phase, heights[1]) - self.time_at(phase, heights[0]);
        let reach = self.map.parameters.run_speed * time;
        let mut is_pushed = false;
        fronts.retain(|front| {
            let push = self.widen(front, reach, phase, heights);
            is_pushed |= push > Some(0.0);
            push.is_some()
        });
        let ahead = if phase.is_rising { Face::Ceiling } else { Face::Floor };
        for index in 0..self.near.len() {
            let edge = self.near[index];
            if edge.is_level()
                && edge.face == ahead
                && (edge.a.y - heights[1]).abs() <= SWEEP.same_height
            {
                self.meet(fronts, &edge, phase, heights[1]);
            }
        }
        drop_covered(fronts);
        is_pushed
    }

    /// Widens a front by `reach`, up to the walls. Returns how far it was pushed, or `None` if nothing
    /// is left of it.
    fn widen(
        &mut self,
        front: &mut SweepFront,
        reach: f32,
        phase: Phase,
        y: [f32; 2],
    ) -> Option<f32> {
        let free = front.span.grown(reach).meet(self.window)?;
        let room = self.map.parameters.footing();
        let [left, right] = [-1.0, 1.0].map(|way: f32| {
            let bounds = |side: &&SweepSide| {
                side.edge.faces_right() == (way < 0.0)
                    && (side.x[0] - front.span.end(way)) * way >= -SWEEP.wall_slack
                    && side.x.iter().any(|x| (x - free.end(way)) * way < room)
            };
            let sides = self.sides.iter().filter(bounds);
            sides.min_by(|a, b| (a.x[1] * way).total_cmp(&(b.x[1] * way))).copied()
        });
        let limits = |at: usize| Span {
            low: left.map_or(f32::NEG_INFINITY, |side| side.x[at]),
            high: right.map_or(f32::INFINITY, |side| side.x[at]),
        };
        let [entry, exit] = [0, 1].map(limits);
        let mut is_sliding = true;
        let entered = self.keep(self.mark(front.trail, phase, y[0], entry));
        for (side, way) in [(left, -1.0), (right, 1.0)] {
            let is_touched = |side: &SweepSide| (side.x[1] - free.end(way)) * way < 0.0;
            let Some(SweepSide { x, edge }) = side.filter(is_touched) else { continue };
            let stretch = self.mark(entered, phase, y[1], Span::between(x[0], x[1]));
            match (edge.face, phase.is_rising) {
                _ if edge.is_hazard => {}
                (Face::Floor, false) => self.land(&edge, phase, stretch),
                (Face::Ceiling, true) => self.bump(Span::at(x[1]), stretch),
                _ => continue,
            }
            is_sliding = false;
        }
        // Two slopes that meet close the way. A front with no width would slip through their joint.
        if !is_sliding && exit.width() < SWEEP.least_overlap {
            return None;
        }
        let is_sliding = is_sliding && exit.width() >= 0.0;
        let slid = || is_sliding.then(|| Span::at(exit.nearest(free.middle())));
        front.span = free.meet(exit).or_else(slid)?;
        let push = (free.nearest(front.span.low) - front.span.low).abs();
        let is_slope = |side: &SweepSide| {
            side.edge.face == Face::Wall && !side.edge.is_hazard && side.x[0] != side.x[1]
        };
        let lean = [left, right].into_iter().flatten().filter(is_slope);
        let lean = lean.map(|side| (side.x[1] - side.x[0]).abs() - reach).fold(push, f32::max);
        front.trail = self.keep(Waymark { push: lean, ..self.mark(entered, phase, y[1], exit) });
        Some(push)
    }

    /// Ends the parts of the fronts that come onto a level floor or ceiling.
    fn meet(&mut self, fronts: &mut SweepFronts, edge: &Edge, phase: Phase, y: f32) {
        let mut has_met = false;
        for front in fronts.iter() {
            let Some(shared) = front.span.meet(edge.span()) else { continue };
            has_met = true;
            if !edge.is_hazard && shared.width() >= front.span.width().min(SWEEP.least_overlap) {
                let mark = self.mark(front.trail, phase, y, edge.span());
                if phase.is_rising { self.bump(shared, mark) } else { self.land(edge, phase, mark) }
            }
        }
        if has_met {
            self.part(fronts, edge.span(), phase, y);
        }
    }

    /// Takes a stretch out of the fronts.
    fn part(&mut self, fronts: &mut SweepFronts, gap: Span, phase: Phase, y: f32) {
        for front in std::mem::take(fronts) {
            if front.span.meet(gap).is_none() {
                fronts.push(front);
                continue;
            }
            for limit in [Span { high: gap.low, ..Span::ALL }, Span { low: gap.high, ..Span::ALL }]
            {
                if let Some(span) =
                    front.span.meet(limit).filter(|span| span.width() > SWEEP.least_front)
                {
                    let trail = self.keep(self.mark(front.trail, phase, y, limit));
                    fronts.push(SweepFront { span, trail });
                }
            }
        }
    }
}

/// Drops the fronts that others cover. Those that have passed an obstacle on both sides grow into each
/// other.
fn drop_covered(fronts: &mut SweepFronts) {
    fronts.sort_by(|a, b| {
        a.span.low.total_cmp(&b.span.low).then(b.span.high.total_cmp(&a.span.high))
    });
    fronts.dedup_by(|next, kept| next.span.high <= kept.span.high);
    if fronts.len() <= SWEEP.max_spare_fronts {
        return;
    }
    let mut kept = SweepFronts::new();
    for &front in fronts.iter() {
        // The last one is spare if the one before it reaches this one.
        if matches!(kept[..], [.., before, _] if before.span.high >= front.span.low) {
            kept.pop();
        }
        kept.push(front);
    }
    *fronts = kept;
}
