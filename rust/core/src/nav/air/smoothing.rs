//! String pulling in 3D: turns a corridor of boxes into straight legs at any angle.
//!
//! The path starts with a point on each portal. Those slide until the string is taut, and the ones that a straight
//! flight can skip are dropped. Most portals are only seams in open air, so the corners that are left are then moved
//! freely, for as long as that makes the path cheaper.

use super::map::{AirQuery, BoxRef};
use super::portal::Portal;
use glam::Vec3;

/// How often the points slide on their portals, and how often at most the corners are moved afterwards.
const SLIDES: usize = 3;
const TIGHTENINGS: usize = 3;
/// The factor by which a shortcut may cost more than the legs that it replaces. It covers rounding.
const COST_SLACK: f32 = 1.0005;
/// The share of its length that a move has to take off two legs, to be worth testing.
const LEAST_GAIN: f32 = 0.002;
/// The shares of a move that are tried, until one can be flown.
const SHARES: [f32; 3] = [1.0, 0.5, 0.2];
/// How often the place is halved to which a corner can be drawn in along a leg.
const BISECTIONS: i32 = 5;

impl AirQuery<'_> {
    pub(super) fn pull_string(&self, corridor: &[BoxRef], [start, end]: [Vec3; 2]) -> Vec<Vec3> {
        let portals =
            Vec::from_iter(corridor.windows(2).map(|pair| Portal::between(pair[0], pair[1])));
        let mut points = vec![start];
        for portal in &portals {
            points.push(portal.crossing(points[points.len() - 1], end));
        }
        points.push(end);
        // Each leg stays within one box, so no slide needs a test.
        for index in (0..SLIDES).flat_map(|_| (0..portals.len()).rev().chain(0..portals.len())) {
            points[index + 1] = portals[index].crossing(points[index], points[index + 2]);
        }
        let mut costs = vec![0.0];
        for (index, one) in corridor.iter().enumerate() {
            let length = points[index].distance(points[index + 1]) * self.map.settings.voxel();
            let toll_at = |portal: &Portal| {
                self.costs.toll(one.zone(), corridor[index + 1].zone(), portal.normal())
            };
            costs.push(
                costs[index]
                    + length * self.costs.rate(one.zone())
                    + portals.get(index).map_or(0.0, toll_at),
            );
        }
        let mut corners = self.drop_needless(&points, &costs);
        for _ in 0..TIGHTENINGS {
            let before = length_of(&corners);
            self.tighten(&mut corners);
            if length_of(&corners) > before * (1.0 - LEAST_GAIN) {
                break;
            }
        }
        corners
    }

    pub(super) fn cost_of(&self, from: Vec3, to: Vec3) -> f32 {
        self.cast_voxels(from, to).whole_cost()
    }

    /// Keeps the points that are needed. `costs` has the cost of the way to each.
    fn drop_needless(&self, points: &[Vec3], costs: &[f32]) -> Vec<Vec3> {
        let mut kept = vec![points[0]];
        let mut anchor = 0;
        while anchor + 1 < points.len() {
            let is_shortcut = |to: usize| {
                self.cost_of(points[anchor], points[to])
                    <= (costs[to] - costs[anchor]) * COST_SLACK + 1e-4
            };
            // This bisects between a point that can be flown to and the first that is known not to be.
            let [mut seen, mut unseen] = [anchor + 1, points.len()];
            let mut next = unseen - 1;
            while next > seen {
                *if is_shortcut(next) { &mut seen } else { &mut unseen } = next;
                next = seen.midpoint(unseen);
            }
            anchor = seen;
            kept.push(points[anchor]);
        }
        kept
    }

    fn cost_along(&self, way: &[Vec3]) -> f32 {
        way.windows(2).map(|leg| self.cost_of(leg[0], leg[1])).sum()
    }

    /// Whether a way that is shorter than another between the same ends also costs no more.
    fn suits_terrains(&self, new: &[Vec3], old: &[Vec3]) -> bool {
        !self.map.has_terrains() || self.cost_along(new) <= self.cost_along(old) * COST_SLACK
    }

    /// Whether a way that is shorter than another between the same ends can be flown, and costs no more.
    fn is_no_dearer(&self, new: &[Vec3], old: &[Vec3]) -> bool {
        new.windows(2).all(|leg| self.cost_of(leg[0], leg[1]).is_finite())
            && self.suits_terrains(new, old)
    }

    fn tighten(&self, corners: &mut Vec<Vec3>) {
        let mut index = 1;
        while index + 1 < corners.len() {
            let [before, after] = [corners[index - 1], corners[index + 1]];
            if self.is_no_dearer(&[before, after], &corners[index - 1..=index + 1]) {
                corners.remove(index);
                continue;
            }
            corners[index] = self.drawn_back([before, corners[index], after]);
            corners[index] = self.drawn_on([before, corners[index], after]);
            index += 1;
        }
        // Corners on the edges of one wall have to move along those together.
        for axis in 0..3 {
            self.unfold(corners, axis);
            for first in 0..if corners.len() > 3 { corners.len() - 2 } else { 0 } {
                self.unfold(&mut corners[first..first + 3], axis);
            }
        }
    }

    /// The middle of three points, moved toward the first for as far as the second leg can be flown.
    fn drawn_back(&self, old @ [before, corner, after]: [Vec3; 3]) -> Vec3 {
        furthest(corner, before, |tried| {
            self.cost_of(tried, after).is_finite()
                && self.suits_terrains(&[before, tried, after], &old)
        })
    }

    /// The middle of three points, moved toward the last for as far as the first leg can be flown.
    fn drawn_on(&self, old @ [before, corner, after]: [Vec3; 3]) -> Vec3 {
        furthest(corner, after, |tried| {
            self.cost_of(before, tried).is_finite()
                && self.suits_terrains(&[before, tried, after], &old)
        })
    }

    /// Moves the corners of a way along one axis, toward an even slope along that from end to end.
    fn unfold(&self, way: &mut [Vec3], axis: usize) {
        let across = Vec3::ONE - Vec3::AXES[axis];
        let run_of = |leg: &[Vec3]| ((leg[1] - leg[0]) * across).length();
        let run: f32 = way.windows(2).map(run_of).sum();
        let [first, last] = [way[0][axis], way[way.len() - 1][axis]];
        let length = length_of(way);
        if length - run.hypot(last - first) < LEAST_GAIN * length {
            return;
        }
        for share in SHARES {
            let mut moved = way.to_vec();
            let mut flown = 0.0;
            for index in 1..way.len() - 1 {
                flown += run_of(&way[index - 1..=index]);
                moved[index][axis] +=
                    (first + (last - first) * flown / run.max(1e-6) - way[index][axis]) * share;
            }
            if self.is_no_dearer(&moved, way) {
                return way.copy_from_slice(&moved);
            }
        }
    }
}

/// The furthest point on the way from one to another that `is_good`, by bisection. The first point is good.
fn furthest(from: Vec3, toward: Vec3, is_good: impl Fn(Vec3) -> bool) -> Vec3 {
    // Most corners are tight already, which one test of the least step shows.
    let mut good = from.lerp(toward, 0.5f32.powi(BISECTIONS));
    if !is_good(good) {
        return from;
    }
    let mut bad = toward;
    for _ in 0..BISECTIONS {
        let tried = good.midpoint(bad);
        *if is_good(tried) { &mut good } else { &mut bad } = tried;
    }
    good
}

pub(super) fn length_of(points: &[Vec3]) -> f32 {
    points.windows(2).map(|leg| leg[0].distance(leg[1])).sum()
}
