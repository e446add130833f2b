//! The exact visibility polygon of one arc among straight edges, as their lower envelope by angle.
//!
//! The arc is kept as a list of sectors, each with the nearest edge in it. An edge is inserted into the sectors that it
//! overlaps. Two lines cross at most once, so it splits each of those in at most four.

use crate::collision::FacingEdge;
use glam::Vec2;
use std::f32::consts::PI;

/// A direction from the eye. Its angle is measured from the middle of the arc.
#[derive(Clone, Copy)]
struct Bearing {
    angle: f32,
    unit: Vec2,
}

impl Bearing {
    fn at(angle: f32) -> Self {
        Self { angle, unit: Vec2::from_angle(angle) }
    }

    fn toward(point: Vec2) -> Self {
        Self { angle: point.to_angle(), unit: point.normalize_or(Vec2::X) }
    }
}

/// A line, as the vector whose dot product with a unit direction is one over the distance to it that way. It is zero
/// for no line, so the nearer of two always has the greater product.
type Line = Vec2;

/// From `start` to the next sector's, `line` is the nearest.
#[derive(Clone, Copy)]
struct Sector {
    start: Bearing,
    line: Line,
}

pub(super) struct VisibilityPolygon {
    range: f32,
    /// The last sector only marks the arc's end.
    sectors: Vec<Sector>,
    spare: Vec<Sector>,
}

/// The part of an edge that is within `range` of the origin.
fn within_range([from, to]: FacingEdge, range: f32) -> Option<FacingEdge> {
    let (way, length) = (to - from).normalize_and_length();
    let nearest = -from.dot(way);
    let half_chord = (range * range - from.perp_dot(way).powi(2)).sqrt();
    let [start, end] = [(nearest - half_chord).max(0.0), (nearest + half_chord).min(length)];
    (half_chord > 0.0 && start < end).then(|| [from + way * start, from + way * end])
}

impl VisibilityPolygon {
    /// An arc round +X, of `angle` radians.
    pub fn new(angle: f32, range: f32) -> Self {
        let ends = [-0.5, 0.5].map(|side| Sector {
            start: Bearing::at(side * angle.min(2.0 * PI)),
            line: Line::ZERO,
        });
        Self { range, sectors: ends.into(), spare: Vec::new() }
    }

    pub fn insert(&mut self, edge: FacingEdge) {
        let Some([from, to]) = within_range(edge, self.range) else { return };
        let line = (from - to).perp() / from.perp_dot(to);
        if !line.is_finite() || from.perp_dot(to) <= 0.0 {
            return;
        }
        let [first, last] = [from, to].map(Bearing::toward);
        if first.angle <= last.angle {
            self.insert_between(first, last, line);
        } else if from.y >= 0.0 && to.y <= 0.0 {
            // The edge passes behind the eye, where angles wrap round.
            self.insert_between(first, Bearing::at(PI), line);
            self.insert_between(Bearing::at(-PI), last, line);
        }
    }

    fn insert_between(&mut self, first: Bearing, last: Bearing, line: Line) {
        let Self { sectors, spare, .. } = self;
        let arc_end = sectors[sectors.len() - 1];
        if last.angle <= sectors[0].start.angle || first.angle >= arc_end.start.angle {
            return;
        }
        spare.clear();
        let mut push = |start: Bearing, line: Line| {
            spare.pop_if(|empty| empty.start.angle >= start.angle);
            if spare.last().is_none_or(|before| before.line != line) {
                spare.push(Sector { start, line });
            }
        };
        for pair in sectors.windows(2) {
            let (Sector { start, line: old }, end) = (pair[0], pair[1].start);
            push(start, old);
            let from = if first.angle > start.angle { first } else { start };
            let to = if last.angle < end.angle { last } else { end };
            if from.angle >= to.angle {
                continue;
            }
            let [lead_at_from, lead_at_to] =
                [from, to].map(|bearing| (line - old).dot(bearing.unit));
            let nearer = |lead: f32| if lead > 0.0 { line } else { old };
            push(from, nearer(lead_at_from));
            if (lead_at_from > 0.0) != (lead_at_to > 0.0) {
                let crossing =
                    Bearing::toward(from.unit * lead_at_to.abs() + to.unit * lead_at_from.abs());
                push(
                    Bearing { angle: crossing.angle.clamp(from.angle, to.angle), ..crossing },
                    nearer(lead_at_to),
                );
            }
            push(to, old);
        }
        spare.pop_if(|empty| empty.start.angle >= arc_end.start.angle);
        spare.push(arc_end);
        std::mem::swap(sectors, spare);
    }

    /// Visits the polygon's rim by rising angle. Where it is round, its corners are at most `spacing` radians apart.
    pub fn for_each_corner(&self, spacing: f32, mut visit: impl FnMut(Vec2)) {
        let mut last = Vec2::NAN;
        let mut add = |unit: Vec2, line: Line| {
            let corner = unit / line.dot(unit).max(self.range.recip());
            if !std::mem::replace(&mut last, corner).abs_diff_eq(corner, 1e-4 * self.range) {
                visit(corner);
            }
        };
        for pair in self.sectors.windows(2) {
            let (Sector { start, line }, end) = (pair[0], pair[1].start);
            let width = end.angle - start.angle;
            let steps = if line == Line::ZERO { (width / spacing).ceil().max(1.0) } else { 1.0 };
            let turn = Vec2::from_angle(width / steps);
            let units = std::iter::successors(Some(start.unit), |&unit| Some(turn.rotate(unit)));
            units.take(steps as usize).for_each(|unit| add(unit, line));
            add(end.unit, line);
        }
    }
}
