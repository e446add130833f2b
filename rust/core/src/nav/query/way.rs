//! One way out of a polygon in a flow field. It interpolates costs over the polygon from a virtual source
//! beyond the edge, as geodesic methods do by unfolding.

use crate::base::NodeId;
use crate::nav::mesh::LinkId;
use glam::Vec2;

/// A way that passes within this many metres of the end of an edge turns a corner there.
const CORNER: f32 = 0.02;
/// The sine of the widest angle at which a corner is passed.
const MAX_SWERVE: f32 = 0.7;

/// What a way leads through.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gate {
    Edge,
    Door(NodeId),
    Link(LinkId),
    /// The way ends here, at a goal or on the ground nearest to one.
    End,
}

/// How wide someone takes corners.
#[derive(Clone, Copy)]
pub struct Lane {
    /// The place in the lane, from 0 on the inside to 1 on the outside.
    pub share: f32,
    /// Metres between the inside and the outside, where there is room.
    pub width: f32,
}

/// Where to go from a point.
#[derive(Clone, Copy, Debug)]
pub struct Bearing {
    /// The direction to go in, of unit length. It is zero at the very end of a way.
    pub heading: Vec2,
    /// The index of the goal that the way leads to.
    pub goal: u16,
    pub gate: Gate,
    /// The distance to the gate, in metres.
    pub distance: f32,
}

/// The cost from a point to the goal, and the part of that which lies beyond the next turn.
#[derive(Clone, Copy)]
pub(super) struct WaySample {
    pub cost: f32,
    pub beyond_turn: f32,
    /// The side of that turn's corner: 1 for the left, -1 for the right, and 0 if there is no turn.
    pub side: f32,
}

/// An edge, or a point, with costs as if they spread in circles from one source beyond it. That is
/// exact on open ground, however that is cut into polygons, and close to it behind corners.
#[derive(Clone, Copy)]
pub(super) struct Way {
    left: Vec2,
    along: Vec2,
    length: f32,
    /// The virtual source: X is how far along the edge it is, and Y how far beyond.
    source: Vec2,
    source_cost: f32,
    /// The side of the corner that the source stands for, as in a `WaySample`.
    side: f32,
    /// The cost of a metre beyond the edge.
    rate: f32,
    pub goal: u16,
    pub gate: Gate,
}

impl Way {
    pub fn at_point(point: Vec2, cost: f32, goal: u16, gate: Gate) -> Self {
        Self {
            left: point,
            along: Vec2::X,
            length: 0.0,
            source: Vec2::ZERO,
            source_cost: cost,
            side: 0.0,
            rate: 1.0,
            goal,
            gate,
        }
    }

    /// Makes the way over an edge from the costs of its two ends. The source is where the circles round those
    /// ends meet.
    pub fn unfold(
        [left, right]: [Vec2; 2],
        ends: [WaySample; 2],
        rate: f32,
        goal: u16,
        gate: Gate,
    ) -> Self {
        let (along, length) = (right - left).normalize_and_length();
        let span = length * rate;
        let least = ends[0].cost.min(ends[1].cost);
        if length < 1e-4 {
            return Self::at_point(left, least, goal, gate);
        }
        let costs = ends.map(|end| end.cost.min(least + span));
        let WaySample { beyond_turn, side, .. } =
            ends[usize::from(ends[1].beyond_turn < ends[0].beyond_turn)];
        let source_cost = beyond_turn.min((costs[0] + costs[1] - span) / 2.0);
        let [a, b] = costs.map(|cost| (cost - source_cost) / rate);
        let offset = ((a - b) * (a + b) / length + length) / 2.0;
        let source = Vec2::new(offset, ((a - offset) * (a + offset)).max(1e-6).sqrt());
        Self { left, along, length, source, source_cost, side, rate, goal, gate }
    }

    /// Returns the key by which ways are settled, cheapest first. Of those that share their cheapest end, the
    /// straightest is first.
    pub fn rank(&self) -> f32 {
        let least = self.cost_at(self.source.x.clamp(0.0, self.length));
        (least + 0.02 * (self.mean_cost() - least)).max(0.0)
    }

    pub fn mean_cost(&self) -> f32 {
        self.cost_at(0.0).midpoint(self.cost_at(self.length))
    }

    fn cost_at(&self, offset: f32) -> f32 {
        self.source_cost + self.source.distance(Vec2::new(offset, 0.0)) * self.rate
    }

    /// How far along the edge the line from a point to the source crosses, and how far the point is from
    /// the edge's nearest point to that.
    #[inline]
    fn crossing(&self, from: Vec2) -> (f32, f32) {
        let gap = from - self.left;
        let beside = gap.dot(self.along);
        let before = self.along.perp_dot(gap).abs() + 1e-9;
        let offset = beside + (self.source.x - beside) * (before / (before + self.source.y));
        (offset, Vec2::new(beside - offset.clamp(0.0, self.length), before).length())
    }

    /// Does what `crossing` does for one who leaves costly ground, and so takes a shorter way to the edge, by
    /// Snell's law.
    #[cold]
    fn refraction(&self, from: Vec2, rate: f32) -> (f32, f32) {
        let gap = from - self.left;
        let beside = gap.dot(self.along);
        let before = self.along.perp_dot(gap).abs();
        let sine = (self.source - Vec2::X * beside).normalize_or_zero().x * self.rate / rate;
        let most = before * sine.abs() / (1.0 - sine * sine).max(1e-6).sqrt();
        let straight = self.crossing(from).0;
        let offset = straight.clamp(beside - most, beside + most);
        (offset, Vec2::new(beside - offset.clamp(0.0, self.length), before).length())
    }

    /// Returns the cost to the goal from a point of the polygon, in which a metre costs `rate`.
    #[inline]
    pub fn sample(&self, from: Vec2, rate: f32) -> WaySample {
        let (offset, distance) =
            if rate > self.rate { self.refraction(from, rate) } else { self.crossing(from) };
        let rest = self.cost_at(offset.clamp(0.0, self.length));
        let is_straight = (0.0..=self.length).contains(&offset) || self.length == 0.0;
        let (beyond_turn, side) =
            if is_straight { (self.source_cost, self.side) } else { (rest, -offset.signum()) };
        WaySample { cost: rest + distance * rate, beyond_turn, side }
    }

    /// Returns where to go from a point of the polygon. The heading always leads through the edge, whatever
    /// the lane.
    pub fn bearing(&self, from: Vec2, rate: f32, lane: Lane) -> Bearing {
        let is_refracted = rate > self.rate;
        let (offset, distance) =
            if is_refracted { self.refraction(from, rate) } else { self.crossing(from) };
        let gap = from - self.left;
        let inset = CORNER.min(self.length / 4.0);
        let own = Vec2::new(gap.dot(self.along), -self.along.perp_dot(gap));
        let (corner, side) = match offset {
            _ if offset < inset => (Vec2::X * inset, 1.0),
            _ if offset > self.length - inset => (Vec2::X * (self.length - inset), -1.0),
            _ if is_refracted => (Vec2::X * offset, 0.0),
            _ => (self.source, self.side),
        };
        let (straight, length) = (corner.with_y(corner.y.max(inset)) - own).normalize_and_length();
        // The heading is the tangent to the lane's circle round the corner, unless that leads into costlier
        // ground.
        let side = if self.rate > rate { 0.0 } else { side };
        let sine = (lane.width.min(0.9 * self.length) / length.max(1e-6)).min(MAX_SWERVE)
            * lane.share
            * side;
        let wide = straight * (1.0 - sine * sine).sqrt() - straight.perp() * sine;
        let [first, last] = [inset, self.length - inset].map(|end| Vec2::new(end, inset) - own);
        let way = match sine {
            0.0 => straight,
            0.0.. if last.perp_dot(wide) < 0.0 => last.normalize_or_zero(),
            ..0.0 if first.perp_dot(wide) > 0.0 => first.normalize_or_zero(),
            _ => wide,
        };
        let heading =
            if length > 0.0 { self.along * way.x - self.along.perp() * way.y } else { Vec2::ZERO };
        Bearing { heading, goal: self.goal, gate: self.gate, distance }
    }
}
