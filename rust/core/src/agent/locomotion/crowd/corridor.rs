//! One agent's path: when to plan it again, and where to head on it.

use crate::agent::movement::RepathReason;
use crate::base::{flat_distance, nearest_on_segment, turn};
use crate::nav::mesh::{Location, PlacedLink};
use crate::nav::query::{
    Costs, MeshQuery, Path, PathStatus, Plan, PlanHistory, PlanRequest, Planner, Step, first_corner,
};
use glam::Vec3;

/// How many polygons behind and ahead of the last known one the agent is looked for.
const BEHIND: usize = 2;
const AHEAD: usize = 8;
/// Metres before the end of a partial path at which the next is planned, at most.
const LEAD: f32 = 8.0;
/// Metres within which a corner or a link's start counts as reached, by the default agent.
pub(super) const CORNER_REACH: f32 = 0.2;
/// Seconds between looks at whether a traveller has come by the key to its way.
const KEY_INTERVAL: f32 = 0.5;
/// Seconds for which a provisional plan is kept while tiles arrive.
const PROVISIONAL_TIME: f32 = 0.25;

/// Where an agent is and what it wants, in this tick.
#[derive(Clone, Copy)]
pub(super) struct PathRequest {
    pub feet: Vec3,
    pub goal: Vec3,
    pub speed: f32,
    pub snap_distance: f32,
    pub max_nodes: usize,
    pub stuck_time: f32,
    pub max_explore_distance: f32,
    /// A flanker's side: positive is right.
    pub side: f32,
    /// How far from the walls it keeps, and so from its corridor.
    pub wall_margin: f32,
    /// The goal is a position, so that a move of it counts as a new target.
    pub is_assigned: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Steering {
    Wait,
    /// `is_end` says that the path ends there, so the way to it is straight.
    Toward {
        point: Vec3,
        is_end: bool,
    },
    Enter(PlacedLink),
}

#[derive(Default)]
pub(super) struct Corridor {
    plan: Plan,
    history: PlanHistory,
    /// The step that the agent is in, and where in it.
    at: usize,
    location: Option<Location>,
    pending: Option<RepathReason>,
    revision: u32,
    /// The plan's polygons are gone, so it may only be steered by.
    is_stale: bool,
    /// Seconds since the plan was made, and the mesh's revision then.
    plan_age: f32,
    planned_revision: u32,
    since_key_check: f32,
    is_planned: bool,
    /// Of the agent, as a multiple of the default one.
    scale: f32,
    /// The goal when last looked at, and when planned for.
    seen_goal: Vec3,
    planned_goal: Vec3,
    /// How far off the corridor the agent may be: more if it started off the mesh. The second is for its
    /// height, so that one who starts beside a rim is not allowed as far under it.
    leeway: [f32; 2],
    nearest_gap: f32,
    explored: f32,
    last_feet: Vec3,
    /// It has steered straight for the end, which can be many polygons on if it lies on a corner.
    sees_end: bool,
    /// The last corner that it has come within reach of, and the number of the step beyond that.
    rounded: Option<(Vec3, usize)>,
}

impl Corridor {
    /// Forgets the path and everything learned for the old goal.
    pub fn start_over(&mut self, reason: RepathReason) {
        *self = Self { pending: Some(reason), nearest_gap: f32::MAX, ..Self::default() };
    }

    /// Why it has to plan, if it has to.
    pub fn pending(&self) -> Option<RepathReason> {
        self.pending
    }

    pub fn has_path(&self) -> bool {
        !self.plan.steps.is_empty()
    }

    pub fn status(&self) -> PathStatus {
        self.plan.status
    }

    /// Whether its status is that of a plan.
    pub fn is_planned(&self) -> bool {
        self.is_planned
    }

    pub fn is_stale(&self) -> bool {
        self.is_stale
    }

    /// Whether it stands at the end of what is known of its way.
    pub fn awaits_more(&self) -> bool {
        self.plan.status == PathStatus::Partial && self.is_at_end()
    }

    pub fn is_at_end(&self) -> bool {
        self.sees_end
            && flat_distance(self.last_feet, self.plan.end) < 2.0 * CORNER_REACH * self.scale
    }

    pub fn end(&self) -> Vec3 {
        self.plan.end
    }

    /// Where it is in its corridor, and the steps from that one on.
    pub fn ahead(&self) -> (Vec3, &[Step]) {
        let here = self.location.map_or(self.last_feet, |location| location.point);
        (here, self.plan.steps.get(self.at..).unwrap_or_default())
    }

    /// Where on the mesh it is, as of the last `observe`.
    pub fn location(&self) -> Option<Location> {
        self.location
    }

    /// What is left of the path.
    pub fn path(&self, mesh: MeshQuery, costs: &Costs) -> Path {
        let steps = self.plan.steps.get(self.at..).unwrap_or_default();
        let rest = Plan {
            steps: steps.to_vec(),
            start: self.location.map_or(self.plan.start, |location| location.point),
            ..self.plan
        };
        rest.to_path(mesh, costs)
    }

    pub fn ask(&mut self, reason: RepathReason) {
        self.pending.get_or_insert(reason);
    }

    /// Whether the agent is beside its corridor, so that something may have come between the two.
    pub fn is_astray(&self) -> bool {
        self.location
            .is_some_and(|at| flat_distance(at.point, self.last_feet) > CORNER_REACH * self.scale)
    }

    /// Whether its plan was made while tiles that it may need were still to come.
    pub fn is_provisional(&self) -> bool {
        self.plan.is_provisional
    }

    /// Looks for the events that call for a new plan.
    pub fn observe(
        &mut self,
        mesh: MeshQuery,
        planner: &mut Planner,
        path_request: &PathRequest,
        delta: f32,
        costs: impl Fn() -> Costs,
    ) {
        let mesh_changed =
            std::mem::replace(&mut self.revision, mesh.revision()) != mesh.revision();
        self.plan_age += delta;
        let has_news = self.plan_age >= PROVISIONAL_TIME && self.planned_revision != self.revision;
        if self.plan.is_provisional
            && (has_news || !mesh.may_yet_lead_to(self.planned_goal, path_request.snap_distance))
        {
            self.ask(RepathReason::MeshChanged);
        }
        if self.plan.steps.is_empty() {
            if mesh_changed {
                self.ask(RepathReason::MeshChanged);
            }
            return;
        }
        if mesh_changed {
            self.plan.steps.drain(..self.at);
            self.rounded =
                self.rounded.and_then(|(corner, step)| Some((corner, step.checked_sub(self.at)?)));
            self.at = 0;
            self.is_stale = self.is_stale || !mesh.still_has(&self.plan.steps);
            if !mesh.still_lets_through(&self.plan.steps, &costs) {
                self.ask(RepathReason::MeshChanged);
            }
        }
        if self.is_stale {
            // Its polygon may be gone, but the copied portals still lead the right way.
            self.location = None;
            self.last_feet = path_request.feet;
            let is_passed = |step: &&Step| {
                let Step { left, right, .. } = **step;
                let gap = flat_distance(
                    nearest_on_segment(left, right, path_request.feet),
                    path_request.feet,
                );
                step.link.is_none()
                    && turn(left - path_request.feet, right - path_request.feet) < 0.0
                    && gap < self.scale
            };
            self.at += self.plan.steps[self.at + 1..].iter().take_while(is_passed).count();
            self.ask(RepathReason::MeshChanged);
            return;
        }
        self.track(mesh, path_request);
        self.since_key_check += delta;
        let may_have_opened =
            || mesh_changed || self.since_key_check >= KEY_INTERVAL && mesh.has_doors();
        if self.plan.status == PathStatus::Unreachable && may_have_opened() {
            self.since_key_check = 0.0;
            let goal = mesh.locate_goal(path_request.goal, path_request.snap_distance);
            if self
                .location
                .zip(goal)
                .is_some_and(|(here, goal)| planner.connects(mesh, &costs(), here, goal))
            {
                self.ask(RepathReason::MeshChanged);
            }
        }
        if std::mem::replace(&mut self.seen_goal, path_request.goal) != path_request.goal {
            self.follow_goal(mesh, path_request);
        }
        let left = flat_distance(path_request.feet, self.plan.end);
        let reach = CORNER_REACH * self.scale;
        let is_cut_short = self.plan.status == PathStatus::Partial || self.plan.explores;
        let length = flat_distance(self.plan.start, self.plan.end);
        let is_near_end = (self.sees_end || self.at + AHEAD >= self.plan.steps.len())
            && left < (length / 3.0).min(LEAD).max(reach * 1.5)
            && (path_request.feet.y - self.plan.end.y).abs() < LEAD.min(left) + self.scale;
        // At the edge of what is baked, there is nothing new to find until a tile arrives.
        let is_waiting = self.plan.steps.len() == 1 && length < 2.0 * reach;
        if is_cut_short && is_near_end && (!is_waiting || mesh_changed) {
            self.ask(RepathReason::SearchLimit);
        }
        self.count_exploration(path_request);
    }

    /// Finds the step that the agent is in, without passing a link.
    fn track(&mut self, mesh: MeshQuery, path_request: &PathRequest) {
        let steps = &self.plan.steps;
        let feet = path_request.feet;
        let miss = |index: usize| {
            let Some(outline) = mesh.outline(steps[index].polygon) else {
                return (f32::INFINITY, index, feet);
            };
            let point = outline.nearest(feet);
            let rise = (feet.y - point.y).abs() - mesh.settings.agent_height * 0.75;
            (flat_distance(point, feet).max(rise), index, point)
        };
        let mut best = miss(self.at);
        if best.0 > 0.0 {
            let ahead = (self.at + 1..steps.len().min(self.at + AHEAD))
                .take_while(|&index| steps[index].link.is_none());
            let behind = (self.at.saturating_sub(BEHIND)..self.at)
                .rev()
                .take_while(|&index| steps[index + 1].link.is_none());
            for index in ahead.chain(behind) {
                let other = miss(index);
                // Round a corner, the later polygon wins a tie.
                best = if other.0 < best.0 + if index > self.at { 1e-3 } else { -0.05 } {
                    other
                } else {
                    best
                };
                if best.0 == 0.0 {
                    break;
                }
            }
        }
        self.at = best.1;
        self.location = Some(Location { polygon: steps[self.at].polygon, point: best.2 });
        let usual = mesh.settings.setback() + 0.25 * self.scale + path_request.wall_margin;
        let rise = ((feet.y - best.2.y).abs() - mesh.settings.agent_height * 0.75).max(0.0);
        let misses = [best.0, rise];
        self.leeway = [0, 1].map(|at| self.leeway[at].min(misses[at] + usual).max(usual));
        if misses[0] > self.leeway[0] || misses[1] > self.leeway[1] {
            self.ask(RepathReason::LeftPath);
        }
    }

    fn follow_goal(&mut self, mesh: MeshQuery, path_request: &PathRequest) {
        if self.plan.status != PathStatus::Complete {
            // The path does not end at the goal, so only a move that matters from here counts.
            let threshold = (flat_distance(self.plan.end, self.planned_goal) / 4.0)
                .clamp(0.5, mesh.settings.tile_side());
            let threshold = if self.plan.status == PathStatus::Unreachable {
                threshold.min(2.0)
            } else {
                threshold
            };
            if path_request.goal.distance(self.planned_goal) > threshold {
                self.ask(RepathReason::TargetMoved);
            }
            return;
        }
        let Some(last) = self.plan.steps.last().filter(|_| self.pending.is_none()) else { return };
        let Some(outline) = mesh.outline(last.polygon) else { return };
        let below = outline
            .contains(path_request.goal)
            .then(|| outline.grounded(path_request.goal))
            .filter(|ground| (path_request.goal.y - ground.y).abs() < mesh.settings.seam_height());
        let located = || {
            mesh.locate_goal(path_request.goal, path_request.snap_distance)
                .filter(|location| location.polygon == last.polygon)
                .map(|location| location.point)
        };
        match below.or_else(located) {
            Some(point) => self.plan.end = point,
            None => self.ask(RepathReason::TargetMoved),
        }
    }

    /// Adds up how far the agent has explored without getting nearer to its goal.
    fn count_exploration(&mut self, path_request: &PathRequest) {
        let gap = path_request.feet.distance(path_request.goal);
        if gap < self.nearest_gap {
            self.nearest_gap = gap;
        } else if self.plan.explores && self.plan.status == PathStatus::Partial {
            self.explored += flat_distance(path_request.feet, self.last_feet);
        }
        self.last_feet = path_request.feet;
    }

    /// Plans if an event has called for it, and says which.
    pub fn replan(
        &mut self,
        planner: &mut Planner,
        mesh: MeshQuery,
        costs: &Costs,
        path_request: &PathRequest,
    ) -> Option<RepathReason> {
        let reason = self.pending.take()?;
        let is_assigned = path_request.is_assigned && reason == RepathReason::TargetMoved;
        let reason = if is_assigned { RepathReason::NewTarget } else { reason };
        if self.plan.status == PathStatus::Unreachable
            && path_request.goal.distance(self.planned_goal) > mesh.settings.tile_side()
            || self.plan.status == PathStatus::Complete
        {
            self.explored = 0.0;
            self.nearest_gap = f32::MAX;
        }
        let PathRequest { feet, goal, snap_distance, max_nodes, side, .. } = *path_request;
        let request = PlanRequest {
            mesh,
            costs,
            from: feet,
            to: goal,
            snap_distance,
            max_nodes: Some(max_nodes),
            side,
            may_explore: self.explored <= path_request.max_explore_distance,
        };
        self.plan = planner.plan(&request, &mut self.history);
        self.at = 0;
        self.is_stale = false;
        self.revision = mesh.revision();
        self.plan_age = 0.0;
        self.planned_revision = mesh.revision();
        self.seen_goal = goal;
        self.planned_goal = goal;
        self.last_feet = feet;
        self.is_planned = true;
        self.scale = mesh.settings.scale();
        (self.leeway, self.sees_end) = ([f32::MAX; 2], false);
        self.location = None;
        self.rounded = None;
        if !self.plan.steps.is_empty() {
            self.track(mesh, path_request);
        }
        Some(reason)
    }

    pub fn steer(&mut self, feet: Vec3) -> Steering {
        let Some(ahead) = self.plan.steps.get(self.at + 1..) else { return Steering::Wait };
        let here = self.location.map_or(feet, |location| location.point);
        let walked = ahead.iter().take_while(|step| step.link.is_none()).count();
        let mut portals = &ahead[..walked];
        let link = ahead.get(walked).and_then(|step| step.link.as_deref());
        let end = link.map_or(self.plan.end, |placed| placed.link.from);
        let mut from = here;
        let reach = CORNER_REACH * self.scale;
        // A corner on open ground can be passed on its wrong side, and is not gone back to.
        if let Some((corner, step)) = self.rounded
            && let Some(beyond) =
                step.checked_sub(self.at + 1).and_then(|passed| portals.get(passed..))
            && beyond.len() < portals.len()
        {
            let next = first_corner(corner, beyond, end).map_or(end, |(next, _)| next);
            if flat_distance(feet, next) < flat_distance(corner, next) {
                from = corner;
                portals = beyond;
            }
        }
        while let Some((corner, passed)) = first_corner(from, portals, end) {
            if flat_distance(corner, feet) > reach {
                self.sees_end = false;
                return Steering::Toward { point: corner, is_end: false };
            }
            from = corner;
            portals = portals.get(passed..).unwrap_or_default();
            self.rounded = Some((corner, self.at + 1 + walked - portals.len()));
        }
        self.sees_end = link.is_none();
        match link {
            Some(&placed)
                if !self.is_stale
                    && (feet.y - end.y).abs() < self.scale.max(1.0)
                    && flat_distance(end, feet) <= reach * 1.5 =>
            {
                Steering::Enter(placed)
            }
            _ => Steering::Toward { point: end, is_end: link.is_none() },
        }
    }

    /// Moves on to the far end of the link that `steer` led to.
    pub fn pass_link(&mut self) {
        self.at += self
            .plan
            .steps
            .iter()
            .skip(self.at + 1)
            .position(|step| step.link.is_some())
            .map_or(0, |index| index + 1);
    }

    /// For an agent that has come off a link halfway.
    pub fn fall(&mut self) {
        self.is_stale = true;
    }

    /// Lets a flanker leave the straight line: if the end can be seen from `point` over ground that
    /// costs no more, the corridor moves there without a search. Returns whether it has moved.
    pub fn swerve(&mut self, mesh: MeshQuery, costs: &Costs, point: Vec3) -> bool {
        let Some((here, steps)) = self.straight_line_by(mesh, costs, point) else { return false };
        self.plan.steps = steps;
        self.at = 0;
        self.location = Some(here);
        self.rounded = None;
        true
    }

    /// The agent's location and the straight steps from there to the end, if the way by `point` is clear too.
    fn straight_line_by(
        &self,
        mesh: MeshQuery,
        costs: &Costs,
        point: Vec3,
    ) -> Option<(Location, Vec<Step>)> {
        let location = self.location?;
        let end = Location { polygon: self.plan.steps.last()?.polygon, point: self.plan.end };
        let rate = mesh.travel_cost(location.polygon, costs)? * 1.001;
        let line = |from: Location, to: Location| {
            mesh.straight_steps(from, to, costs, from.point.distance(to.point) * rate + 1e-3)
        };
        let aside = mesh.walk_straight(location, point)?;
        let here = mesh.locate(self.last_feet, 0.3 * self.scale, self.scale, self.scale)?;
        if line(here, aside).is_none() || line(aside, end).is_none() {
            return None;
        }
        Some((here, line(here, end)?))
    }
}
