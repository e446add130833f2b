//! Keeps a guard from walking into a danger that it knows of. Whatever its mode has commanded, the guard goes round
//! the danger, or waits at its edge.

use super::commands::{Commands, MoveCommand, MoveResult};
use super::mind::Mind;
use super::tick::{GuardScene, GuardTick, Senses};
use super::tuning::EVADE;
use super::way::Way;
use crate::tactics::{Danger, PositionQuery};
use glam::Vec3;

#[derive(Clone, Debug, Default)]
pub(crate) struct Detour {
    /// Where the guard's mode wants it to go.
    pub goal: Vec3,
    pub way: Way,
    /// The way ends at the danger's edge, because there is none round it.
    pub is_dead_end: bool,
    /// Seconds for which the guard has stood at that edge.
    pub waited: f32,
    /// What the body is told in place of the mode's commands.
    pub commands: Commands,
}

impl Detour {
    pub fn is_waiting(&self) -> bool {
        self.is_dead_end && self.way.points.is_empty()
    }

    /// What the mode is told of its own command. One that has waited for long has failed, so the guard goes elsewhere.
    pub fn move_result(&self) -> MoveResult {
        if self.waited > EVADE.max_wait { MoveResult::Failed } else { MoveResult::Underway }
    }
}

impl Mind {
    /// The direction of the body's last step, if that nears a danger's edge. A guard that makes room for another, or
    /// swerves round one, leaves the way that it has checked.
    pub(super) fn step_into_danger(tick: &GuardTick<impl GuardScene>) -> Option<Vec3> {
        let Senses { feet, scale, .. } = tick.senses;
        let is_near = |danger: &Danger| danger.gap_to(feet) < EVADE.edge_distance * scale;
        if !tick.scene.dangers().iter().any(is_near) {
            return None;
        }
        let direction = tick.senses.velocity.try_normalize()?;
        let ahead = feet + direction * EVADE.step_ahead * scale;
        // A guard that is already on dangerous ground has to be free to take any way off it.
        let nears_edge = |query: &mut PositionQuery| {
            let gap = query.context.gap_to_danger(feet);
            gap > 0.0 && query.context.gap_to_danger(ahead) < gap
        };
        tick.scene.position_query(nears_edge)?.then_some(direction)
    }

    /// Runs after the mode has had its tick. `had_goal` is where that was sending the body before.
    pub(super) fn steer_round_danger(
        &mut self,
        had_goal: Option<Vec3>,
        tick: &GuardTick<impl GuardScene>,
    ) {
        let senses = &tick.senses;
        let lookahead = EVADE.detour_distance * senses.scale;
        let is_near =
            tick.scene.dangers().iter().any(|danger| danger.gap_to(senses.feet) < lookahead);
        self.is_near_danger = is_near;
        let is_needed = is_near || self.detour.is_some() && !tick.scene.dangers().is_empty();
        let order = match self.shared.commands.movement {
            _ if !is_needed => None,
            MoveCommand::Stand => None,
            MoveCommand::GoTo { place, speed, .. } => Some((place, speed)),
            MoveCommand::Follow { target, speed, .. } => {
                tick.scene.position_of(target).zip(Some(speed))
            }
        };
        let Some((goal, speed)) = order else {
            self.detour = None;
            return;
        };
        let has_moved = |old: Vec3| old.distance(goal) > EVADE.goal_slack * senses.scale;
        let is_due = match &self.detour {
            Some(detour) if has_moved(detour.goal) => true,
            Some(detour) if detour.is_dead_end => self.is_due(EVADE.thinks_per_plan),
            Some(detour) => {
                detour.way.points.is_empty() || self.is_due(1) && is_barred(&detour.way, tick)
            }
            None => {
                self.is_due(1)
                    || !self.shared.commands.is_following() && had_goal.is_none_or(has_moved)
            }
        };
        if is_due {
            let old = self.detour.take().unwrap_or_default();
            let waited = if has_moved(old.goal) { 0.0 } else { old.waited };
            self.detour =
                plan(goal, speed, tick).map(|new| Detour { waited, commands: old.commands, ..new });
        }
        let Some(detour) = &mut self.detour else { return };
        if detour.way.follow(&mut detour.commands, senses, speed, true) == MoveResult::Failed {
            detour.way.points.clear();
        }
        if detour.is_waiting() {
            detour.waited += tick.delta;
        }
    }
}

/// Whether a danger has come onto a way since that was planned.
fn is_barred(way: &Way, tick: &GuardTick<impl GuardScene>) -> bool {
    let corners = way.points.iter().map(|point| point.place);
    let path = Vec::from_iter([tick.senses.feet].into_iter().chain(corners));
    let check = |query: &mut PositionQuery| {
        points_along(&path, tick.senses.scale).any(|point| query.context.is_in_danger(point))
    };
    tick.scene.position_query(check).unwrap_or(false)
}

/// Points along a path a short stride apart, without its start.
fn points_along(path: &[Vec3], scale: f32) -> impl Iterator<Item = Vec3> {
    let points = path.windows(2).flat_map(move |leg| {
        let count = (leg[0].distance(leg[1]) / (EVADE.stride * scale)).ceil();
        (1..=count as u32).map(move |step| leg[0].lerp(leg[1], step as f32 / count))
    });
    points.take(EVADE.max_strides)
}

/// `None` if the shortest path to the goal is safe for as far as the guard looks ahead.
fn plan(goal: Vec3, speed: f32, tick: &GuardTick<impl GuardScene>) -> Option<Detour> {
    let feet = tick.senses.feet;
    let scale = tick.senses.scale;
    let stride = EVADE.stride * scale;
    let path = tick.scene.path_to(goal)?.points;
    let points = Vec::from_iter(points_along(&path, scale));
    let find = |query: &mut PositionQuery| {
        let context = query.context;
        let ahead = (2.0 * EVADE.detour_distance / EVADE.stride) as usize;
        let first = points.iter().take(ahead).position(|&point| context.is_in_danger(point))?;
        let mut beyond = points.iter().enumerate().skip(first);
        let rejoin = beyond.find(|&(_, &point)| context.is_safe(point)).map(|(index, _)| index);
        // The detour ends well past the danger, so that it does not hug the far side.
        let further = |index: usize| {
            let safe =
                points[index..].iter().take(ahead / 2).take_while(|&&point| context.is_safe(point));
            index + safe.count() - 1
        };
        if let Some(index) = rejoin.map(further) {
            let wait = context.danger_time_at(points[first]).unwrap_or(0.0);
            let max_cost = index as f32 * stride + wait * speed;
            if let Some(round) = query.find_way_round_danger(feet, points[index], max_cost) {
                return Some((Way::from(round), false));
            }
        }
        let edge = points[..first].iter().rfind(|&&point| context.is_safe(point));
        let edge = edge.filter(|edge| edge.distance(feet) > 2.0 * stride);
        Some((edge.map(|&edge| Way::straight_to(edge)).unwrap_or_default(), true))
    };
    let (way, is_dead_end) = tick.scene.position_query(find)??;
    Some(Detour { goal, way, is_dead_end, ..Detour::default() })
}
