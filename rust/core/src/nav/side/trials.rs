//! Lists the ways of leaving a floor that are worth a sweep: steps off its ends, drops through it, and jumps of several heights.

use super::edge::{Face, PROBE};
use super::floor::Floor;
use super::floor_id::FloorId;
use super::link::{SideLink, Traversal};
use super::map::SideMap;
use super::parameters::JumpParameters;
use super::span::{Rect, Span};
use super::sweep::AirJumps;
use super::takeoff::Takeoff;
use crate::base::tuning;
use glam::Vec2;
use smallvec::SmallVec;
use std::collections::VecDeque;

tuning! {
    /// Which flights are tried from a floor.
    TRIALS: TrialSettings {
        /// How many jumps lower than the highest are tried from one place. Each costs a sweep.
        max_short_jumps: usize = 6,
        /// Pixels under a one-way floor at which a drop through it starts. At 0 the sweep could land on
        /// that floor again.
        drop_depth: f32 = 0.06,
        /// Agent widths between the take-offs on a slope. More misses jumps that need an exact start.
        slope_spacing: f32 = 1.5,
        /// The most parts that take-offs divide a slope into. Each take-off costs its own sweeps.
        max_slope_parts: f32 = 4.0,
        /// Pixels by which a short jump clears a floor, besides one tick's rise. Less leaves it no time
        /// to get over the edge.
        clearance: f32 = 4.0,
        /// The share of a full jump's height that is added to that clearance, so that it suits any size
        /// of game.
        clearance_share: f32 = 0.08,
        /// The share of a full jump's height of the small hop that is always tried. More would jump high
        /// over every small gap.
        hop_share: f32 = 0.4,
        /// The share of a full jump's height within which two short jumps count as one. Less spends the
        /// sweeps on near twins.
        alike_share: f32 = 0.06,
        /// Pixels that a step off a brink keeps from a hazard's top, and a run-up from the brink behind it.
        leeway: f32 = 1.0,
        /// The shares of a jump's height that a body falls before it jumps again in the air. The first gets highest, and
        /// the others further, or under something. Each costs a sweep.
        air_jump_delays: [f32; 4] = [0.0, 0.5, 1.0, 1.7],
    }
}

/// How a flight leaves its floor.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum TakeoffStyle {
    StepOffLeft,
    DropThrough,
    StepOffRight,
    FullJump,
    ShortJump,
    AirJump,
}

/// One way of leaving the floor, which has yet to be swept.
#[derive(Clone, Copy)]
pub(super) struct Trial {
    pub takeoff: Takeoff,
    /// Flights of different styles are kept side by side.
    pub style: TakeoffStyle,
    /// Pixels under the take-off to which the flight is followed.
    pub depth: f32,
    pub air_jumps: AirJumps,
    /// If set, this deck counts as being there, and only flights to it are kept.
    pub platform_stop: Option<FloorId>,
}

/// Plans the trials of one floor.
pub(super) struct TrialPlanner<'a> {
    pub map: &'a SideMap,
    pub floor: &'a Floor,
    /// How far the floor and those beside it can be walked.
    pub runway: Span,
    /// The walks that lead off the floor's ends.
    pub walks: &'a [SideLink],
    /// The deck that the trials aim for, if any.
    pub platform_stop: Option<FloorId>,
}

impl TrialPlanner<'_> {
    /// Adds a trial for every jump and drop from a part of the floor.
    pub fn plan(&self, part: Span, trials: &mut VecDeque<Trial>) {
        let parameters = &self.map.parameters;
        for (direction, style) in
            [(-1.0, TakeoffStyle::StepOffLeft), (1.0, TakeoffStyle::StepOffRight)]
        {
            if let Some(takeoff) = self.step_off(part, direction) {
                self.add(trials, takeoff, style, parameters.deepest_fall());
            }
        }
        for span in starts(self.floor, part, parameters) {
            self.plan_jumps(span, trials);
        }
    }

    /// The take-off over one end of the floor, if `part` reaches a brink there.
    fn step_off(&self, part: Span, direction: f32) -> Option<Takeoff> {
        let Vec2 { x: end, y } = self.floor.end(direction);
        let brink = if self.is_crest(direction) { end } else { self.floor.brinks.end(direction) };
        let is_reached = (brink - part.end(direction)).abs() < PROBE;
        if !is_reached || self.is_at_hazard(Vec2::new(brink, y)) {
            return None;
        }
        let span = Span::at(brink + direction * PROBE);
        Some(Takeoff {
            span,
            y,
            height_error: 0.0,
            speed: 0.0,
            step_off: direction,
            brinks: Span::ALL,
            runway: self.safe_runway().with(span.grown(1.0)),
            run_speed: None,
        })
    }

    /// Adds the drop through the floor, the full jump and the short jumps from one span.
    fn plan_jumps(&self, span: Span, trials: &mut VecDeque<Trial>) {
        let (floor, parameters) = (self.floor, &self.map.parameters);
        let y = floor.at(span.low).y;
        let run_up_error = if parameters.has_inertia() { parameters.tick_margin() } else { 0.0 };
        let start = Takeoff {
            span,
            y,
            height_error: run_up_error * floor.descent(1.0).abs(),
            speed: 0.0,
            step_off: 0.0,
            brinks: floor.brinks,
            runway: self.safe_runway(),
            run_speed: None,
        };
        let deepest = parameters.deepest_fall();
        if floor.is_one_way() && parameters.drops_through {
            let drop = Takeoff { y: y + TRIALS.drop_depth, ..start };
            self.add(trials, drop, TakeoffStyle::DropThrough, deepest);
        }
        if parameters.launch_speed() > 0.0 {
            let full = Takeoff { speed: -parameters.launch_speed(), ..start };
            self.add(trials, full, TakeoffStyle::FullJump, deepest);
            for height in short_jumps(self.map, span, y) {
                let short = Takeoff { speed: -parameters.speed_for(height), ..start };
                self.add(
                    trials,
                    short,
                    TakeoffStyle::ShortJump,
                    parameters.jump_height().min(deepest),
                );
            }
        }
    }

    /// Adds a trial, and those that go on from it with jumps in the air.
    fn add(&self, trials: &mut VecDeque<Trial>, takeoff: Takeoff, style: TakeoffStyle, depth: f32) {
        let parameters = &self.map.parameters;
        let trial = Trial {
            takeoff,
            style,
            depth,
            air_jumps: AirJumps::default(),
            platform_stop: self.platform_stop,
        };
        trials.push_back(trial);
        let may_jump_again = style == TakeoffStyle::FullJump || takeoff.step_off != 0.0;
        if may_jump_again && parameters.launch_speed() > 0.0 {
            // To jump at once after a step off a brink would only be a jump from the floor.
            let delays = TRIALS
                .air_jump_delays
                .into_iter()
                .filter(|&share| share > 0.0 || takeoff.speed < 0.0);
            for delay in delays.map(|share| share * parameters.jump_height()) {
                trials.extend((1..=parameters.air_jumps).map(|count| Trial {
                    style: TakeoffStyle::AirJump,
                    air_jumps: AirJumps { count, delay },
                    ..trial
                }));
            }
        }
    }

    /// The runway without its last pixels, since a body that backs off for a run-up must not fall off the other end.
    fn safe_runway(&self) -> Span {
        let margin = self.map.parameters.tick_margin() + TRIALS.leeway;
        self.floor.brinks.inset(margin).meet(self.runway).unwrap_or(self.runway)
    }

    /// Whether the floor ends at the top of a slope. A body that runs over that leaves the ground, and may clear a dip that way.
    fn is_crest(&self, direction: f32) -> bool {
        let parameters = &self.map.parameters;
        let falls_away = |next: &Floor| {
            parameters.clinging_speed(next.descent(direction).max(0.0)) < parameters.run_speed / 2.0
        };
        parameters.has_inertia()
            && self.floor.edge.is_level()
            && self.walks.iter().any(|walk| {
                walk.way == Traversal::Walk(direction)
                    && self.map.floor(walk.to).is_some_and(falls_away)
            })
    }

    /// Whether a point is on a hazard's top. A sweep that started right on that outline would not meet it.
    fn is_at_hazard(&self, point: Vec2) -> bool {
        let near = Rect::between(point, point).grown(Vec2::splat(TRIALS.leeway));
        self.map.has_hazards
            && self.map.edges_in(near).any(|edge| edge.is_hazard && edge.is_level())
    }
}

/// The spans to take off from. A level floor is swept from all of `part` at once, and a slope from a few
/// points.
fn starts(floor: &Floor, part: Span, parameters: &JumpParameters) -> SmallVec<[Span; 8]> {
    if floor.edge.is_level() {
        return SmallVec::from_iter([part]);
    }
    let count = (part.width() / (TRIALS.slope_spacing * parameters.size.x))
        .ceil()
        .clamp(1.0, TRIALS.max_slope_parts);
    let firm =
        floor.safe_span(parameters.footing()).and_then(|firm| firm.meet(part)).unwrap_or(part);
    let firm = firm.inset(1.0);
    let spread = (0..=count as u32).map(|index| firm.low + firm.width() * index as f32 / count);
    let brinks = floor.brinks.inset(parameters.tick_margin());
    let last = [brinks.low, brinks.high].into_iter().filter(|&x| part.holds(x));
    spread.chain(last).map(Span::at).collect()
}

/// The heights of the short jumps to try: those that just clear a floor nearby or stay under a ceiling,
/// and a small hop.
fn short_jumps(map: &SideMap, span: Span, y: f32) -> SmallVec<[f32; 8]> {
    let parameters = &map.parameters;
    let full = parameters.jump_height();
    let span = span.grown(parameters.jump_length() / 2.0);
    let over = TRIALS.clearance
        + parameters.launch_speed() * parameters.tick
        + TRIALS.clearance_share * full;
    let near = Rect::between(Vec2::new(span.low, y - full), Vec2::new(span.high, y - 0.5));
    let level = map.edges_in(near).filter(|edge| edge.is_level());
    let wanted =
        level.map(|edge| y - edge.a.y + if edge.face == Face::Floor { over } else { -0.5 });
    let mut heights = SmallVec::<[f32; 8]>::from_iter(wanted.chain([TRIALS.hop_share * full]));
    heights.retain(|height| (0.5..full - 0.5 * over).contains(height));
    heights.sort_by(|a, b| b.total_cmp(a));
    heights.dedup_by(|lower, kept| *kept - *lower < TRIALS.alike_share * full);
    heights.truncate(TRIALS.max_short_jumps);
    heights
}
