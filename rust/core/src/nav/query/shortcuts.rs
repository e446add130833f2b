//! Path smoothing by raycasts. A search can pass the wrong side of a rock or of a tile's corner, and a
//! straight line that costs less puts the corridor right.

use super::costs::Costs;
use super::funnel::{corners, stretches};
use super::step::Step;
use super::view::MeshQuery;
use crate::base::{crossing_on, flat_distance};
use crate::nav::mesh::Location;
use glam::Vec3;

/// The most passes over one corridor. Each can open new shortcuts for the next.
const MAX_PASSES: usize = 6;
/// How many marks ahead a shortcut is looked for.
const LOOKAHEAD: usize = 7;
/// Metres above which a straight piece has a mark in its middle, so that a corner can be cut though the next is out
/// of sight. With less, the short pieces round one corner use up the lookahead.
const MIN_HALVED: f32 = 3.0;
/// Metres of cost that another corridor has to save in order to be taken. At 0, rounding would pass for a saving.
const MIN_SAVING: f32 = 0.02;

/// A point of the string-pulled line at which a shortcut may start or end.
#[derive(Clone, Copy)]
struct Mark {
    step: usize,
    point: Vec3,
    /// The cost of the line up to this point.
    cost: f32,
    /// How many corners the line has turned, before here and including here.
    turns: [usize; 2],
}

#[derive(Default)]
pub(super) struct Smoother {
    marks: Vec<Mark>,
    portals: Vec<u32>,
    stretch: Vec<Step>,
    spare: Vec<Step>,
}

impl Smoother {
    pub fn smooth(
        &mut self,
        mesh: MeshQuery,
        costs: &Costs,
        start: Vec3,
        steps: &[Step],
        end: Vec3,
    ) -> Vec<Step> {
        let mut smoothed = Vec::with_capacity(steps.len() + 4);
        for (stretch, from, to) in stretches(start, steps, end) {
            self.stretch.clear();
            self.stretch.extend_from_slice(stretch);
            self.straighten(mesh, costs, from, to);
            smoothed.append(&mut self.stretch);
        }
        smoothed
    }

    /// Takes shortcuts in `stretch`, pass after pass, and keeps the cheapest corridor. That need not be the
    /// last, because string pulling can draw a shortened corridor's line into costlier terrain.
    fn straighten(&mut self, mesh: MeshQuery, costs: &Costs, from: Vec3, to: Vec3) {
        let mut cost = self.place_marks(mesh, costs, from, to);
        let mut fallback: Option<(f32, Vec<Step>)> = None;
        for _ in 0..MAX_PASSES {
            if !self.take_shortcuts(mesh, costs) {
                break;
            }
            let before = std::mem::replace(&mut cost, self.place_marks(mesh, costs, from, to));
            if before < cost && fallback.as_ref().is_none_or(|(least, _)| before < *least) {
                fallback = Some((before, self.spare.clone()));
            }
        }
        if let Some((least, steps)) = fallback
            && least < cost - MIN_SAVING
        {
            self.stretch = steps;
        }
    }

    /// Fills `marks` for the line through `stretch`, and returns the cost of that line.
    fn place_marks(&mut self, mesh: MeshQuery, costs: &Costs, from: Vec3, to: Vec3) -> f32 {
        self.marks.clear();
        measure(mesh, costs, from, &self.stretch, to, |mark| self.marks.push(mark));
        self.marks[self.marks.len() - 1].cost
    }

    /// Makes one pass over the marks, and leaves the old corridor in `spare`. Returns whether it found a shortcut.
    fn take_shortcuts(&mut self, mesh: MeshQuery, costs: &Costs) -> bool {
        let Self { marks, portals, stretch, spare } = self;
        // A mark is moved just inside its polygon, so that a line from a corner starts on the right side of
        // it.
        let location = |mark: &Mark| {
            let polygon = stretch[mark.step].polygon;
            Location {
                polygon,
                point: mark.point.move_towards(mesh.polygon(polygon.index).outline.center(), 0.005),
            }
        };
        let mut at = 0;
        let mut improved = false;
        let last = marks.len() - 1;
        spare.clear();
        spare.push(stretch[0].clone());
        while at < last {
            let here = marks[at];
            let start = location(&marks[at]);
            let ahead = (at + 2..=(at + LOOKAHEAD).min(last)).rev();
            let shortcut = ahead.filter(|&far| marks[far].turns[0] > here.turns[1]).find(|&far| {
                let limit = marks[far].cost - here.cost - MIN_SAVING;
                costs.least_between(here.point, marks[far].point) < limit
                    && mesh.trace(start, location(&marks[far]), costs, limit, portals).is_some()
            });
            match shortcut {
                Some(_) => spare.extend(portals.iter().map(|&portal| mesh.step_through(portal))),
                None => spare.extend_from_slice(&stretch[here.step + 1..=marks[at + 1].step]),
            }
            improved |= shortcut.is_some();
            at = shortcut.unwrap_or(at + 1);
        }
        std::mem::swap(stretch, spare);
        if improved {
            remove_loops(stretch);
        }
        improved
    }
}

/// Removes the loops that come about when a shortcut goes back through the portal that led to its start.
fn remove_loops(steps: &mut Vec<Step>) {
    let mut kept = 0;
    for index in 0..steps.len() {
        match (kept.max(6) - 6..kept)
            .find(|&earlier| steps[earlier].polygon == steps[index].polygon)
        {
            Some(earlier) => kept = earlier + 1,
            None => {
                steps.swap(kept, index);
                kept += 1;
            }
        }
    }
    steps.truncate(kept);
}

/// Returns the cost of the string-pulled line along a stretch without links.
pub(super) fn cost_of(
    mesh: MeshQuery,
    costs: &Costs,
    from: Vec3,
    stretch: &[Step],
    to: Vec3,
) -> f32 {
    let mut cost = 0.0;
    measure(mesh, costs, from, stretch, to, |mark| cost = mark.cost);
    cost
}

/// Marks the ends, the corners, and the middle of each long straight piece.
fn measure(
    mesh: MeshQuery,
    costs: &Costs,
    from: Vec3,
    stretch: &[Step],
    to: Vec3,
    mut mark: impl FnMut(Mark),
) {
    let terrain = |step: usize| mesh.polygon(stretch[step].polygon.index).terrain;
    let mut point = from;
    let mut step = 0;
    let mut cost = 0.0;
    mark(Mark { step, point, cost, turns: [0; 2] });
    for (turns, (corner, last)) in
        corners(from, &stretch[1..], to).chain([(to, stretch.len() - 1)]).enumerate()
    {
        let origin = point;
        let length = flat_distance(point, corner).max(1e-6);
        let mut middle = (length > MIN_HALVED).then(|| origin.midpoint(corner));
        loop {
            let next = stretch[..=last].get(step + 1);
            let share = next.map_or(1.0, |next| {
                let crossing = crossing_on(next.left, next.right, origin, corner);
                (flat_distance(origin, crossing) / length).min(1.0)
            });
            let cost_to = |to: Vec3| cost + point.distance(to) * costs.travel(terrain(step));
            if let Some(middle) = middle.take_if(|_| share >= 0.5) {
                mark(Mark { step, point: middle, cost: cost_to(middle), turns: [turns; 2] });
            }
            let exit = if next.is_some() { origin.lerp(corner, share) } else { corner };
            (cost, point) = (cost_to(exit), exit);
            if next.is_none() {
                break;
            }
            cost += costs.entry(terrain(step), terrain(step + 1));
            step += 1;
        }
        mark(Mark { step, point, cost, turns: [turns, turns + 1] });
    }
}
