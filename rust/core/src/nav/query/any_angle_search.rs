//! Any-angle A* over portals, which is the usual search for a path.
//!
//! It carries a funnel through each portal, so its costs are those of string-pulled lines. On open ground the straight
//! line to the goal estimates those well, and where the way winds `landmarks` do. So it expands little more than the
//! polygons of its path. A portal keeps only one way, so the result is not always the shortest, and `planner` judges it.

use super::landmarks::best_share;
use super::portal_funnel::Funnel;
use super::portal_search::{Trip, edge_node};
use super::search::{Outcome, Problem, Search, Visit};
use super::view::MeshQuery;
use crate::base::{flat_distance, refracted_way_across};
use crate::nav::mesh::{Exit, NONE, RegionRef};
use glam::{Vec3, Vec3Swizzles};

/// The weight of the heuristic. Above 1, the search does not try all of the many ways that are as good as
/// each other.
const HEURISTIC_WEIGHT: f32 = 1.06;
/// The factor on the shortest way that a path should stay within. It is the weight for a way that winds, where no
/// shortcut can mend going round the wrong side of a large obstacle.
const TOLERANCE: f32 = 1.03;
/// The factor on the straight line above which the landmarks' estimate is used. Near the goal it is the rougher of the two.
const WINDING: f32 = 1.02;
/// Metres by which the ground may rise or sink from a string-pulled line before the line is bent to follow
/// it.
const MAX_SAG: f32 = 0.25;

/// A way through one portal.
#[derive(Clone, Copy)]
pub(super) struct FunnelLabel {
    pub funnel: Funnel,
    /// The portal by which the way has left the last label's polygon. Those from there to the funnel's offer no choice.
    first_portal: u32,
    /// The point of the portal by which the goal seems nearest.
    crossing_point: Vec3,
    /// The cost to the crossing point, plus the estimate from there.
    key: f32,
    /// The landmarks' estimate from the crossing point, or 0.
    estimate: f32,
}

impl FunnelLabel {
    /// The portals from the last label's polygon to this one's.
    pub fn portals(self, mesh: MeshQuery<'_>) -> impl Iterator<Item = u32> {
        let onward = move |&portal: &u32| {
            if portal == self.funnel.portal {
                return None;
            }
            let mut exits = mesh.graph.exits(mesh.portal(portal).to).iter();

            exits.find(|exit| exit.twin != portal).map(|exit| exit.portal)
        };
        std::iter::successors(Some(self.first_portal), onward)
    }
}

/// How far a way that has been found can be trusted, from best to worst.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Fit {
    /// The way costs little more than the least that any could.
    Direct,
    /// A portal keeps only the way that suits the goal best, so one that winds may need shortcuts.
    #[default]
    Winding,
    /// The way takes a link, or the cost of a metre changes on it or beside it. Quite another way may be
    /// better.
    Doubtful,
}

pub(super) struct AnyAngle<'a> {
    trip: Trip<'a>,
    within: Option<&'a [RegionRef]>,
    weight: f32,
    first_rate: f32,
    has_changed_rate: bool,
}

impl<'a> AnyAngle<'a> {
    pub fn new(trip: Trip<'a>, within: Option<&'a [RegionRef]>) -> Self {
        let first_rate = trip.costs.travel(trip.mesh.polygon(trip.start.polygon.index).terrain);
        let Trip { mesh, start, goal, landmarks, .. } = trip;
        let winds_from = |exit: &Exit| {
            let estimate = landmarks.and_then(|landmarks| landmarks.at(mesh, exit.portal));
            estimate
                .is_some_and(|estimate| is_winding([estimate.at(0.5); 2], exit.point, goal.point))
        };
        let weight = if mesh.graph.exits(start.polygon.index).iter().any(winds_from) {
            TOLERANCE
        } else {
            HEURISTIC_WEIGHT
        };
        Self { trip, within, weight, first_rate, has_changed_rate: false }
    }

    pub fn fit(&self, outcome: Outcome, portals: &[u32]) -> Fit {
        let Trip { mesh, costs, start, goal, .. } = self.trip;
        match outcome {
            Outcome::Found { cost, .. }
                if cost <= TOLERANCE * costs.least_between(start.point, goal.point) =>
            {
                Fit::Direct
            }
            Outcome::Found { .. }
                if self.has_changed_rate
                    || portals.iter().any(|&portal| mesh.portal(portal).link.is_some()) =>
            {
                Fit::Doubtful
            }
            _ => Fit::Winding,
        }
    }

    /// Carries a funnel on through the polygons beyond an exit that have only one other exit, since those need no node.
    /// Returns the funnel before the last exit, and that exit. `None` if it leads into a dead end.
    #[inline(always)]
    fn skip_to_junction(
        &self,
        mut funnel: Funnel,
        mut exit: &'a Exit,
    ) -> Option<(Funnel, &'a Exit)> {
        let Trip { mesh, costs, goal, .. } = self.trip;
        let first_polygon = funnel.polygon;
        while self.within.is_none() && exit.twin != NONE && exit.to != goal.polygon.index {
            let next = match mesh.graph.exits(exit.to) {
                [_] => return None,
                [back, onward] | [onward, back] if back.portal == exit.twin => onward,
                _ => break,
            };
            let is_plain = |exit: &Exit| {
                funnel.keeps_terrain(exit) && (exit.point.y - funnel.apex.y).abs() < MAX_SAG
            };
            let is_ring = next.to == first_polygon;
            let is_link = next.twin == NONE;
            if is_link || is_ring || !is_plain(exit) || !is_plain(next) {
                break;
            }
            (funnel, _) = funnel.beyond((mesh, costs), exit, |_, left, _| left);
            exit = next;
        }
        Some((funnel, exit))
    }

    pub fn start(&self) -> FunnelLabel {
        let Trip { mesh, costs, start, .. } = self.trip;
        FunnelLabel {
            funnel: Funnel::starting_at(mesh, costs, start),
            crossing_point: start.point,
            key: 0.0,
            first_portal: NONE,
            estimate: 0.0,
        }
    }
}

/// Whether the landmarks' estimates at a portal's ends show more than the straight line from its `middle` does.
#[inline(always)]
fn is_winding([left, right]: [f32; 2], middle: Vec3, goal: Vec3) -> bool {
    (0.5 / WINDING * (left + right)).powi(2) > middle.xz().distance_squared(goal.xz())
}

/// Whether the line from `from` to `to` passes over or under `by`, as it would through a hill.
#[inline]
fn sags(from: Vec3, by: Vec3, to: Vec3) -> bool {
    if (by.y - from.y).abs().max((by.y - to.y).abs()) < MAX_SAG {
        return false;
    }
    let before = flat_distance(from, by);
    let after = flat_distance(by, to);
    ((by.y - from.y) * after + (by.y - to.y) * before).abs() > MAX_SAG * (before + after)
}

impl Problem for AnyAngle<'_> {
    type Entry = FunnelLabel;

    #[inline]
    fn expand(&mut self, from: Visit<FunnelLabel>, search: &mut Search<FunnelLabel>) {
        let Trip { mesh, costs, goal, .. } = self.trip;
        let label = from.entry;
        self.has_changed_rate |= label.funnel.rate != self.first_rate;
        let may_enter =
            |to| self.within.is_none_or(|within| within.contains(&mesh.graph.region_of(to)));
        for exit in mesh.graph.exits(label.funnel.polygon) {
            if search.is_settled(edge_node(exit)) || !may_enter(exit.to) {
                continue;
            }
            let first_portal = exit.portal;
            let is_bent = sags(label.funnel.apex, label.crossing_point, exit.point);
            let funnel =
                if is_bent { label.funnel.moved_to(label.crossing_point) } else { label.funnel };
            let Some((funnel, exit)) = self.skip_to_junction(funnel, exit) else { continue };
            let node = edge_node(exit);
            if search.is_settled(node) {
                continue;
            }
            let ratio = label.funnel.rate_over(costs, exit);
            let landmarks =
                self.trip.landmarks.and_then(|landmarks| landmarks.at(mesh, exit.portal));
            let ends = landmarks.as_ref().map(|landmarks| [landmarks.at(0.0), landmarks.at(1.0)]);
            let winding =
                ends.filter(|&ends| ratio == 1.0 && is_winding(ends, exit.point, goal.point));
            let rise = winding.map(|[left, right]| right - left);
            let mut share = 0.5;
            let toward_goal = |funnel: &Funnel, left: Vec3, right| {
                let mut across = |from| match rise {
                    Some(rise) => {
                        share = best_share(left, right, from, rise);
                        left.lerp(right, share)
                    }
                    None => refracted_way_across(left, right, from, goal.point, ratio),
                };
                let crossing_point = across(funnel.apex);
                let corner = funnel.corner_toward(crossing_point);
                if corner == funnel.apex { crossing_point } else { across(corner) }
            };
            let (funnel, crossing_point) = funnel.beyond((mesh, costs), exit, toward_goal);
            // A portal that is newer than the landmarks is taken to lead straight toward the goal.
            let estimate = match landmarks {
                Some(landmarks) => rise.map_or(0.0, |_| landmarks.at(share)),
                None => label.estimate - flat_distance(label.crossing_point, crossing_point),
            };
            let least =
                costs.least_between(crossing_point, goal.point).max(estimate * costs.cheapest());
            // Ways cross a portal at different points, so they are compared with their estimates.
            let key = funnel.cost_to(crossing_point) + self.weight * least;
            search.offer(
                from.node,
                Visit {
                    node,
                    cost: key,
                    entry: FunnelLabel { funnel, first_portal, crossing_point, key, estimate },
                },
                || {
                    mesh.graph.expect_exits(exit.to);
                    0.0
                },
            );
        }
    }

    fn cost_to_finish(&self, label: &FunnelLabel) -> Option<f32> {
        let goal = self.trip.goal;
        (label.funnel.polygon == goal.polygon.index)
            .then(|| label.funnel.cost_to(goal.point) - label.key)
    }
}
