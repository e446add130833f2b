//! What is left of a flier's path, and its upkeep as the flier, its goal and the level move.

use super::tuning::FLIGHT;
use crate::agent::movement::RepathReason;
use crate::base::NodeId;
use crate::nav::air::AirQuery;
use crate::nav::mesh::LinkKind;
use crate::nav::query::{Path, PathStatus};
use glam::Vec3;

#[derive(Default)]
pub(super) struct Route {
    /// The corners that are left, the next one last. The first is the path's end.
    corners: Vec<Vec3>,
    /// The corner that has been passed last.
    passed: Option<Vec3>,
    /// The corner that the flier has turned back to last.
    turned_back_to: Option<Vec3>,
    /// The length of the path from its next corner on.
    tail: f32,
    pub status: PathStatus,
    /// Where the goal was when the path's end was last set, and when the path was planned.
    goal: Vec3,
    planned_goal: Vec3,
    /// How many corners have been added to follow the goal.
    additions: u8,
    /// The path keeps a height, which a shortcut would lose.
    keeps_height: bool,
}

impl Route {
    pub fn new(path: Path, goal: Vec3, keeps_height: bool) -> Self {
        let corners = Vec::from_iter(path.points.into_iter().rev());
        let mut route = Self {
            corners,
            passed: None,
            turned_back_to: None,
            tail: path.length,
            status: path.status,
            goal,
            planned_goal: goal,
            additions: 0,
            keeps_height,
        };
        route.pass_corner();
        route
    }

    pub fn next_corner(&self) -> Option<Vec3> {
        self.corners.last().copied()
    }

    /// The corner after the next.
    pub fn later_corner(&self) -> Option<Vec3> {
        self.corners.iter().rev().nth(1).copied()
    }

    /// The first corner that is at least `distance` from the next, or else the end.
    pub fn point_beyond_corner(&self, distance: f32) -> Vec3 {
        let next = self.next_corner().unwrap_or_default();
        let beyond = self.corners.iter().rfind(|corner| corner.distance(next) >= distance);
        beyond.or(self.corners.first()).copied().unwrap_or(next)
    }

    /// Where the path ends for a goal that has moved since the last review.
    pub fn end_for(&self, goal: Vec3) -> Option<Vec3> {
        let drift = if self.status == PathStatus::Complete { goal - self.goal } else { Vec3::ZERO };
        Some(self.corners.first()? + drift)
    }

    pub fn length_from(&self, position: Vec3) -> Option<f32> {
        Some(position.distance(self.next_corner()?) + self.tail)
    }

    /// Whether the rest of the path is all but straight.
    pub fn is_straight_from(&self, position: Vec3) -> bool {
        let direct = self.corners.first().map_or(0.0, |end| end.distance(position));
        self.length_from(position).is_some_and(|length| length <= 1.05 * direct)
    }

    pub fn has_goal_moved(&self, goal: Vec3) -> bool {
        goal != self.goal
    }

    /// Goes on to the corner after the next, unless the next is the end.
    pub fn pass_corner(&mut self) {
        if let [.., later, next] = self.corners[..] {
            self.tail = if self.corners.len() == 2 {
                0.0
            } else {
                (self.tail - later.distance(next)).max(0.0)
            };
            self.passed = self.corners.pop();
        }
    }

    /// Makes for the last corner again, after a swing or a push has taken the flier out of sight of the next.
    fn turn_back(&mut self, query: AirQuery, here: Vec3) -> Result<Option<NodeId>, RepathReason> {
        let (passed, next) = self.passed.zip(self.next_corner()).ok_or(RepathReason::LeftPath)?;
        let leg = query.cast(passed, next);
        // A leg that grazes a slope is clear, though a line from a hair beside it may not be.
        let is_on_leg = (here - passed).reject_from(next - passed).length()
            < FLIGHT.passing_distance * query.map.settings.radius;
        if leg.share < 1.0 || !is_on_leg && query.cast(here, passed).share < 1.0 {
            return Err(RepathReason::LeftPath);
        }
        if !is_on_leg {
            // Whatever has pushed the flier off this leg twice would do so again, so it needs a path from where it is.
            if self.turned_back_to.replace(passed) == Some(passed) {
                return Err(RepathReason::LeftPath);
            }
            self.tail += passed.distance(next);
            self.corners.extend(self.passed.take());
        }
        Ok(leg.door)
    }

    /// Moves the path's end with its goal. `end` is the free space that the goal belongs to now.
    pub fn follow_goal(
        &mut self,
        query: AirQuery,
        here: Vec3,
        goal: Vec3,
        end: Vec3,
    ) -> Result<(), RepathReason> {
        let has_strayed =
            goal.distance(self.planned_goal) > FLIGHT.hover_slack * here.distance(goal);
        let before_end = self.corners.get(1).copied().unwrap_or(here);
        let is_clear = |from: Vec3| query.cast(from, end).share == 1.0;
        if self.status != PathStatus::Complete {
            return Err(RepathReason::TargetMoved);
        } else if is_clear(before_end) {
            self.corners[0] = end;
        } else if self.additions < FLIGHT.max_additions && is_clear(self.corners[0]) {
            self.additions += 1;
            self.corners.insert(0, end);
        } else {
            return Err(RepathReason::TargetMoved);
        }
        self.goal = goal;
        self.tail = self.corners.windows(2).map(|leg| leg[0].distance(leg[1])).sum();
        // A path that only followed its goal's end would miss the shorter ways and the terrains that have come into play.
        let is_detour = self.corners.len() > 1 || self.keeps_height || query.map.has_terrains();
        if has_strayed && is_detour { Err(RepathReason::TargetMoved) } else { Ok(()) }
    }

    /// Whether every leg after the next corner can still be flown.
    pub fn is_intact(&self, query: AirQuery) -> bool {
        let has_end = self.corners.first().is_some_and(|&end| query.cast(end, end).share == 1.0);
        has_end && self.corners.windows(2).all(|leg| query.cast(leg[1], leg[0]).share == 1.0)
    }

    /// Skips the next corner if a straight flight to the one after it costs no more. Returns the first door on the
    /// way, or an error if the flier has been pushed to where its path cannot be flown.
    pub fn look_ahead(
        &mut self,
        query: AirQuery,
        here: Vec3,
        near: f32,
    ) -> Result<Option<NodeId>, RepathReason> {
        let Some(next) = self.next_corner() else { return Ok(None) };
        let first = query.cast(here, next);
        let is_near = here.distance(next) < near;
        let later =
            self.later_corner().filter(|_| is_near || !self.keeps_height || first.share < 1.0);
        let Some(later) = later else {
            return if first.share == 1.0 { Ok(first.door) } else { self.turn_back(query, here) };
        };
        let shortcut = query.cast(here, later);
        let second = if shortcut.share == 1.0 || is_near {
            query.cast(next, later)
        } else {
            Default::default()
        };
        if shortcut.share == 1.0 && shortcut.cost <= (first.whole_cost() + second.cost) * 1.001 {
            self.pass_corner();
            Ok(shortcut.door)
        } else if first.share == 1.0 {
            Ok(first.door.or(second.door))
        } else {
            self.turn_back(query, here)
        }
    }

    pub fn to_path(&self, position: Vec3) -> Option<Path> {
        let length = self.length_from(position)?;
        Some(Path {
            points: [position].into_iter().chain(self.corners.iter().rev().copied()).collect(),
            link_kinds: vec![LinkKind::Walk; self.corners.len()],
            length,
            cost: length,
            visited_nodes: 0,
            status: self.status,
        })
    }
}
