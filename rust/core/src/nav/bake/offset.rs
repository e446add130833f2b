//! Polygon offsetting: grows outlines by an agent's radius, on an integer grid.

use glam::DVec2;
use i_overlay::i_float::int::point::IntPoint;
use smallvec::SmallVec;
use std::f64::consts::{FRAC_PI_4, PI};

/// The most radians between two of the tangents that round a corner.
const CUT_ANGLE: f64 = FRAC_PI_4;
/// How far a corner between two such tangents is from the original corner, in radii.
const OVERSHOOT: f64 = 1.09;
/// Two directions that differ by fewer radians than this count as the same.
const STRAIGHT: f64 = 0.02;
/// The most rows that a tile's edges are sorted into.
const MAX_ROWS: f64 = 64.0;

/// A closed outline, whose inside is to the right of each edge.
pub(super) type Ring = Vec<IntPoint<i32>>;

pub(super) fn vector(point: IntPoint<i32>) -> DVec2 {
    DVec2::new(point.x.into(), point.y.into())
}

pub(super) fn snapped(point: DVec2) -> IntPoint<i32> {
    IntPoint::new(point.x.round() as i32, point.y.round() as i32)
}

pub(super) fn edges_of(ring: &[IntPoint<i32>]) -> impl Iterator<Item = [DVec2; 2]> {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&a, &b)| [vector(a), vector(b)])
}

/// Takes out the rings that are no thicker than `tolerance`, and returns each as the two ends of a line. A union would
/// lose such a ring, or a part of it. Cutting a line to a region gives it more corners, which rounding then puts out of line.
pub(crate) fn take_lines(rings: &mut Vec<Ring>, tolerance: f64) -> Vec<Ring> {
    let mut lines = Vec::new();
    rings.retain(|ring| {
        let Some(&first) = ring.first() else { return false };
        let furthest_from = |from: IntPoint<i32>| {
            let distance = |&&to: &&IntPoint<i32>| vector(from).distance_squared(vector(to)) as u64;
            *ring.iter().max_by_key(distance).unwrap_or(&from)
        };
        let start = furthest_from(first);
        let end = furthest_from(start);
        let is_on_line =
            |at: DVec2| nearest_on([vector(start), vector(end)], at).distance(at) <= tolerance;
        let is_line = ring.iter().map(|&at| vector(at)).all(is_on_line);
        if is_line {
            lines.push(vec![start, end]);
        }
        !is_line
    });
    lines
}

fn nearest_on([a, b]: [DVec2; 2], point: DVec2) -> DVec2 {
    a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b).max(1.0)).clamp(0.0, 1.0))
}

/// Drops the corners that only rounding has made, as along a row of turned tiles.
pub(super) fn straighten(ring: &mut Ring, tolerance: f64) {
    let is_straight = |[a, b, c]: [IntPoint<i32>; 3]| {
        nearest_on([vector(a), vector(c)], vector(b)).distance(vector(b)) < tolerance
    };
    let mut kept = Ring::with_capacity(ring.len());
    for &point in ring.iter().chain(ring.first()) {
        while matches!(kept[..], [.., a, b] if is_straight([a, b, point])) {
            kept.pop();
        }
        kept.push(point);
    }
    kept.pop();
    if matches!(kept[..], [first, second, _, .., last] if is_straight([last, first, second])) {
        kept.remove(0);
    }
    if kept.len() > 1 {
        *ring = kept;
    }
}

/// A tile's edges, sorted into rows, so that those which leave a tight gap at a corner are quick to find.
#[derive(Default)]
pub(super) struct EdgeRows {
    /// Each row's edges, with the distance by which each is grown.
    rows: Vec<Vec<([DVec2; 2], f64)>>,
    row_height: f64,
}

impl EdgeRows {
    pub fn of(rings: &[(Ring, f64)], side: f64) -> Self {
        let reach = 2.0 * OVERSHOOT * rings.iter().map(|ring| ring.1).fold(1.0, f64::max);
        let count = (side / reach).clamp(1.0, MAX_ROWS).floor();
        let mut this = Self { rows: vec![Vec::new(); count as usize], row_height: side / count };
        for (ring, radius) in rings {
            for [a, b] in edges_of(ring) {
                for row in this.row_at(a.y.min(b.y) - reach)..=this.row_at(a.y.max(b.y) + reach) {
                    this.rows[row].push(([a, b], *radius));
                }
            }
        }
        this
    }

    fn row_at(&self, y: f64) -> usize {
        ((y / self.row_height) as usize).min(self.rows.len().saturating_sub(1))
    }

    /// Returns small rings that close the gaps at a ring's corners which have less room than `spare`.
    pub fn plugs(&self, ring: &Ring, radius: f64, spare: f64) -> Vec<Ring> {
        let at_corner = |corner: DVec2| {
            let gaps = self.tight_gaps(corner, radius).filter(|&(_, room)| room < spare);
            gaps.map(move |(gap, room)| {
                let ends = [radius - 4.0, radius + room].map(|at| corner + gap.normalize() * at);
                grown(&ends.map(snapped), spare / 4.0, &Self::default())
            })
        };
        ring.iter().map(|&corner| vector(corner)).flat_map(at_corner).collect()
    }

    /// Finds the gaps at a corner that its overshoot would close. Returns the vector across each, and the
    /// room that it has to spare.
    fn tight_gaps(&self, corner: DVec2, radius: f64) -> impl Iterator<Item = (DVec2, f64)> {
        self.rows.get(self.row_at(corner.y)).into_iter().flatten().filter_map(
            move |&(edge, other)| {
                let least = radius + other;
                let most = OVERSHOOT * (radius + other);
                (edge[0].x.min(edge[1].x) - most..edge[0].x.max(edge[1].x) + most)
                    .contains(&corner.x)
                    .then(|| nearest_on(edge, corner) - corner)
                    .filter(|gap| (least * least..most * most).contains(&gap.length_squared()))
                    .map(|gap| (gap, gap.length() - least))
            },
        )
    }
}

/// Returns a ring round all that is within `radius` of this one. The result may cross itself. Corners are
/// rounded with tangents, so that it holds all of the true curve, and one tangent faces each tight gap.
pub(super) fn grown(ring: &[IntPoint<i32>], radius: f64, edge_rows: &EdgeRows) -> Ring {
    let edges = Vec::from_iter(edges_of(ring).filter(|[a, b]| a != b));
    let outward = |[a, b]: [DVec2; 2]| (a - b).perp().normalize();
    let mitre = |a: DVec2, b: DVec2| (a + b) * radius / (1.0 + a.dot(b));
    let mut grown = Ring::with_capacity(3 * edges.len());
    for (&before, &after) in edges.iter().zip(edges.iter().cycle().skip(1)) {
        let corner = after[0];
        let from = outward(before);
        let to = outward(after);
        let angle = from.perp_dot(to).atan2(from.dot(to));
        let angle = if angle < 1e-9 - PI { PI } else { angle };
        if angle.abs() < STRAIGHT {
            grown.push(snapped(corner + mitre(from, to)));
        } else if angle < 0.0 {
            grown.extend([corner + from * radius, corner, corner + to * radius].map(snapped));
        } else {
            let count = (angle / CUT_ANGLE - STRAIGHT).ceil().max(1.0);
            let mut cuts = SmallVec::<[f64; 8]>::from_iter(
                (0..=count as u32).map(|cut| angle * f64::from(cut) / count),
            );
            for (gap, _) in edge_rows.tight_gaps(corner, radius) {
                let cut = from.perp_dot(gap).atan2(from.dot(gap));
                if (0.0..angle).contains(&cut) && cuts.iter().all(|at| (at - cut).abs() > STRAIGHT)
                {
                    cuts.insert(cuts.partition_point(|&at| at < cut), cut);
                }
            }
            let normal = |cut: f64| DVec2::from_angle(cut).rotate(from);
            let corners = cuts.windows(2).map(|pair| mitre(normal(pair[0]), normal(pair[1])));
            grown.extend(corners.map(|offset| snapped(corner + offset)));
        }
    }
    grown
}
