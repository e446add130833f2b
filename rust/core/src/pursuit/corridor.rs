//! A run of polygons, and the taut line through it.

use super::costs::Costs;
use super::links::{Link, LinkSource};
use super::locate::Spot;
use super::navmesh::{NONE, NavMesh};
use super::{flat_distance, nearest_on_segment, turn};
use glam::{Vec3, Vec3Swizzles};

/// One polygon, and the gate by which it is entered. It keeps its own copy of the gate, so that it
/// can still be followed while the mesh changes.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Step {
    pub polygon: u32,
    pub serial: u32,
    pub left: Vec3,
    pub right: Vec3,
    pub link: Option<Box<(Link, LinkSource)>>,
}

impl NavMesh {
    pub(super) fn first_step(&self, start: Spot) -> Step {
        Step {
            polygon: start.polygon,
            serial: self.polygon(start.polygon).serial,
            left: start.point,
            right: start.point,
            link: None,
        }
    }

    pub(super) fn step_through(&self, gate: u32) -> Step {
        let gate = self.gate(gate);
        let link = (gate.link != NONE).then(|| Box::new(self.link_through(gate)));
        Step {
            polygon: gate.to,
            serial: self.polygon(gate.to).serial,
            left: gate.left,
            right: gate.right,
            link,
        }
    }

    /// Whether these polygons, and the links between them, are all still there.
    pub(super) fn still_has(&self, steps: &[Step]) -> bool {
        let has_polygon = |step: &Step| {
            self.polygons
                .get(step.polygon as usize)
                .is_some_and(|polygon| polygon.serial == step.serial)
        };
        let has_link = |pair: &[Step]| {
            let links = self.polygon(pair[0].polygon).exits.iter().filter(|exit| exit.twin == NONE);
            pair[1].link.as_ref().is_none_or(|link| {
                links
                    .map(|exit| self.link_through(self.gate(exit.gate)))
                    .any(|other| other == **link)
            })
        };
        steps.iter().all(has_polygon) && steps.windows(2).all(has_link)
    }

    /// Walks the straight line from `from` to `to`, telling `visit` each gate and how far along it is.
    /// Returns the polygon that it ends in, or `None` if it leaves the mesh or `visit` says to stop.
    pub(super) fn walk_line(
        &self,
        from: Spot,
        to: Vec3,
        mut visit: impl FnMut(u32, f32) -> bool,
    ) -> Option<u32> {
        let travel = to - from.point;
        let slack = 1e-4 * travel.xz().length();
        let mut polygon = from.polygon;
        // A line cannot meet more polygons than there are.
        for _ in 0..self.polygons.len() {
            let here = self.polygon(polygon);
            let crossing = here.exits.iter().filter(|exit| exit.twin != NONE).find_map(|exit| {
                let gate = self.gate(exit.gate);
                let (left, right) =
                    (turn(travel, gate.left - from.point), turn(travel, gate.right - from.point));
                (left <= slack && right >= -slack && right - left > slack).then(|| {
                    (
                        exit.gate,
                        gate.to,
                        turn(gate.left - from.point, gate.right - gate.left) / (right - left),
                    )
                })
            });
            match crossing {
                Some((gate, beyond, share)) if share < 1.0 => {
                    polygon = (share > -1e-3 && visit(gate, share.max(0.0))).then_some(beyond)?
                }
                Some(_) => return Some(polygon),
                None => {
                    return (flat_distance(here.outline.nearest_flat(to), to) < 1e-3)
                        .then_some(polygon);
                }
            }
        }
        None
    }

    /// Puts the gates of the straight line between two spots in `gates`, and returns its cost. `None`
    /// if it leaves the mesh or costs more than `limit`.
    pub(super) fn trace(
        &self,
        from: Spot,
        to: Spot,
        costs: &Costs,
        limit: f32,
        gates: &mut Vec<u32>,
    ) -> Option<f32> {
        gates.clear();
        let length = from.point.distance(to.point);
        let (mut polygon, mut cost, mut done) = (from.polygon, 0.0, 0.0);
        let mut terrain = self.polygon(polygon).terrain;
        if polygon != to.polygon {
            self.walk_line(
                from,
                to.point + (to.point - from.point).normalize_or_zero() * 2e-3,
                |gate, share| {
                    polygon = self.gate(gate).to;
                    let beyond = self.polygon(polygon).terrain;
                    cost += (share - done).max(0.0) * length * costs.travel(terrain)
                        + costs.entry(terrain, beyond);
                    (terrain, done) = (beyond, share.max(done));
                    gates.push(gate);
                    cost <= limit && polygon != to.polygon
                },
            );
        }
        cost += (1.0 - done) * length * costs.travel(terrain);
        (polygon == to.polygon && cost <= limit && cost.is_finite()).then_some(cost)
    }

    /// Whether the straight line from a spot to a point stays on the mesh.
    pub fn is_walkable(&self, from: Spot, to: Vec3) -> bool {
        self.walk_line(from, to, |_, _| true).is_some()
    }
}

/// The first corner of the taut line from `from` through the gates of `steps` to `end`, and how
/// many gates it lies beyond, its own included. `None` if the way is straight.
pub(super) fn first_corner(from: Vec3, steps: &[Step], end: Vec3) -> Option<(Vec3, usize)> {
    let is_underfoot = |step: &&Step| {
        nearest_on_segment(step.left, step.right, from).xz().distance_squared(from.xz()) < 1e-6
    };
    let passed = steps.iter().take_while(is_underfoot).count();
    let first = steps.get(passed)?;
    let (mut left, mut right) = ((first.left, passed + 1), (first.right, passed + 1));
    let gates = steps[passed + 1..].iter().map(|step| (step.left, step.right)).chain([(end, end)]);
    for ((new_left, new_right), count) in gates.zip(passed + 2..) {
        if turn(left.0 - from, new_right - from) < 0.0
            && turn(right.0 - from, new_right - from) <= 0.0
        {
            return Some(left);
        } else if turn(right.0 - from, new_left - from) > 0.0
            && turn(left.0 - from, new_left - from) >= 0.0
        {
            return Some(right);
        }
        if turn(right.0 - from, new_right - from) <= 0.0 {
            right = (new_right, count);
        }
        if turn(left.0 - from, new_left - from) >= 0.0 {
            left = (new_left, count);
        }
    }
    None
}

/// Every corner of that line, with the number of gates up to and including its own.
pub(super) fn corners(
    from: Vec3,
    steps: &[Step],
    end: Vec3,
) -> impl Iterator<Item = (Vec3, usize)> {
    let next = move |&(point, passed): &(Vec3, usize)| {
        first_corner(point, steps.get(passed..)?, end)
            .map(|(corner, count)| (corner, passed + count))
    };
    std::iter::successors(Some((from, 0)), next).skip(1)
}

/// The stretches between links: each one's steps, the first being where it starts, and its two ends.
pub(super) fn stretches(
    start: Vec3,
    steps: &[Step],
    end: Vec3,
) -> impl Iterator<Item = (&[Step], Vec3, Vec3)> {
    let mut done = 0;
    steps.chunk_by(|_, next| next.link.is_none()).map(move |stretch| {
        let from = stretch[0].link.as_ref().filter(|_| done > 0).map_or(start, |link| link.0.to);
        done += stretch.len();
        (stretch, from, steps.get(done).map_or(end, |next| next.left))
    })
}
