//! The edges of a side view's outline, which bounds the places where an agent's feet cannot be.

use super::floor_id::FloorId;
use super::parameters::JumpParameters;
use super::span::{Rect, Span};
use crate::base::tuning;
use glam::Vec2;

tuning! {
    /// Tolerances of the outline, which is rounded to a grid.
    EDGE: EdgeSettings {
        /// Degrees by which a floor may exceed the steepest slope. At 0 rounding would turn a slope of
        /// just that angle into a wall.
        slope_slack: f32 = 0.5,
        /// Degrees up to which an underside ends a jump. A steeper one is a wall, along which the body
        /// slides.
        max_ceiling_slope: f32 = 45.5,
        /// Pixels from a floor's end within which it is not cut. At 0 cuts would leave slivers.
        least_part: f32 = 0.01,
        /// Pixels by which the next floor may be higher and still be walked onto. More takes a step for
        /// level ground.
        flush_height: f32 = 0.11,
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Face {
    Floor,
    Wall,
    Ceiling,
}

/// The solid is to the right of the way from `a` to `b`, so a floor runs toward +X.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Edge {
    pub a: Vec2,
    pub b: Vec2,
    pub face: Face,
    pub is_one_way: bool,
    /// The edge bounds something that must not be touched, so nothing lands on it or slides along it.
    pub is_hazard: bool,
    /// The floor that this edge is. It is `None` for walls, ceilings and floors that are too short to
    /// matter.
    pub floor: Option<FloorId>,
}

impl Edge {
    /// An edge whose face follows from its direction and from `max_slope`, which is in degrees.
    pub fn new(a: Vec2, b: Vec2, max_slope: f32) -> Self {
        let run = b - a;
        let slope = run.y.abs().atan2(run.x.abs()).to_degrees();
        let face = match run.x > 0.0 {
            true if slope <= max_slope + EDGE.slope_slack => Face::Floor,
            false if slope <= EDGE.max_ceiling_slope => Face::Ceiling,
            _ => Face::Wall,
        };
        Self { a, b, face, is_one_way: false, is_hazard: false, floor: None }
    }

    pub fn bounds(&self) -> Rect {
        Rect::between(self.a, self.b)
    }

    pub fn span(&self) -> Span {
        Span::between(self.a.x, self.b.x)
    }

    pub fn is_ground(&self) -> bool {
        self.face == Face::Floor && !self.is_hazard
    }

    pub fn is_level(&self) -> bool {
        self.a.y == self.b.y
    }

    /// Whether the edge stops what moves toward -X.
    pub fn faces_right(&self) -> bool {
        self.b.y > self.a.y
    }

    /// The edge's X at a height, held within its ends. The edge must not be level.
    pub fn x_at(&self, y: f32) -> f32 {
        let share = ((y - self.a.y) / (self.b.y - self.a.y)).clamp(0.0, 1.0);
        self.a.x + (self.b.x - self.a.x) * share
    }

    /// The height at `x` of the edge's line, even beyond its ends. The edge must not be upright.
    pub fn y_at(&self, x: f32) -> f32 {
        self.a.y + (self.b.y - self.a.y) * (x - self.a.x) / (self.b.x - self.a.x)
    }

    /// The share of a segment at which it crosses this edge, from either side.
    pub fn crossing(&self, from: Vec2, to: Vec2) -> Option<f32> {
        let run = self.b - self.a;
        let travel = to - from;
        let [share, along] =
            [run, travel].map(|way| way.perp_dot(self.a - from) / run.perp_dot(travel));
        ((0.0..=1.0).contains(&share) && (0.0..=1.0).contains(&along)).then_some(share)
    }

    /// The share of a segment at which it crosses this edge into the solid.
    pub fn entry(&self, from: Vec2, to: Vec2) -> Option<f32> {
        self.crossing(from, to).filter(|_| (self.b - self.a).perp_dot(to - from) > 0.0)
    }

    /// The part of the edge in a rectangle. A cut end lies exactly on the rectangle's side, as the next
    /// part's does.
    pub fn clipped(mut self, rect: Rect) -> Option<Self> {
        for axis in 0..2 {
            let a = self.a;
            let b = self.b;
            let limits = Span::between(rect.min[axis], rect.max[axis]);
            limits.meet(Span::between(a[axis], b[axis]))?;
            for end in [&mut self.a, &mut self.b] {
                let limit = limits.nearest(end[axis]);
                if limit != end[axis] {
                    *end = a + (b - a) * ((limit - a[axis]) / (b[axis] - a[axis]));
                    end[axis] = limit;
                }
            }
        }
        (self.a != self.b).then_some(self)
    }

    /// The part of the edge over a span. The edge must not be upright.
    pub fn part(&self, span: Span) -> Self {
        let at = |x: f32, end: Vec2| if x == end.x { end } else { Vec2::new(x, self.y_at(x)) };
        Self { a: at(span.low, self.a), b: at(span.high, self.b), ..*self }
    }

    /// Cuts a floor at each X of `cuts` that lies within it.
    pub fn split(self, cuts: impl Iterator<Item = f32>) -> impl Iterator<Item = Self> {
        let mut cuts = Vec::from_iter(
            cuts.filter(|&x| self.a.x + EDGE.least_part < x && x < self.b.x - EDGE.least_part),
        );
        cuts.extend([self.a.x, self.b.x]);
        cuts.sort_by(f32::total_cmp);
        cuts.dedup();
        (1..cuts.len()).map(move |index| self.part(Span::between(cuts[index - 1], cuts[index])))
    }
}

/// Pixels beyond the end of a floor at which the next is looked for.
pub(crate) const PROBE: f32 = 0.3;

/// The floor that feet come onto when they walk past `end`: the highest that needs no step up.
pub(crate) fn next_floor<'a>(
    edges: impl Iterator<Item = &'a Edge>,
    end: Vec2,
    direction: f32,
    parameters: &JumpParameters,
) -> Option<&'a Edge> {
    let probe = end.x + direction * PROBE;
    let floors = edges.filter(|edge| edge.is_ground() && edge.span().holds(probe));
    let flush = floors.filter(|edge| {
        (-EDGE.flush_height..=parameters.step_down()).contains(&(edge.y_at(end.x) - end.y))
    });
    flush.min_by(|a, b| a.y_at(probe).total_cmp(&b.y_at(probe)))
}

/// The solid floor that feet come onto by a step up at `end`, if that is no higher than `max_step`.
pub(crate) fn step_up<'a>(
    edges: impl Iterator<Item = &'a Edge>,
    end: Vec2,
    direction: f32,
    parameters: &JumpParameters,
) -> Option<&'a Edge> {
    let probe = end.x + direction * PROBE;
    let mut floors =
        edges.filter(|edge| edge.is_ground() && !edge.is_one_way && edge.span().holds(probe));
    floors.find(|edge| {
        (0.0..=parameters.max_step + EDGE.flush_height).contains(&(end.y - edge.y_at(end.x)))
    })
}
