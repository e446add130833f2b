//! A path corridor, as in Detour: the polygons between one agent and its goal.
//!
//! In each tick the corridor finds the polygon that the agent is in, and looks for the events that call
//! for a new plan. It steers toward the next corner that the funnel algorithm gives.

use crate::agent::movement::RepathReason;
use crate::base::{flat_distance, nearest_on_segment, tuning, turn};
use crate::nav::mesh::{Location, PlacedLink};
use crate::nav::query::{
    Costs, MeshQuery, Path, PathStatus, Plan, PlanHistory, PlanRequest, Planner, Step, first_corner,
};
use glam::{Vec3, Vec3Swizzles};

tuning! {
    /// Scaled metres are those of the default agent, and grow with an agent's size.
    CORRIDOR: CorridorSettings {
        /// How many polygons behind its last one an agent is looked for. Fewer makes a shove cost a new
        /// plan.
        polygons_behind: usize = 2,
        /// How many polygons ahead of its last one an agent is looked for. Fewer loses a fast agent on a
        /// fine mesh.
        polygons_ahead: usize = 8,
        /// The share of its height that an agent may be over or under a polygon and still be on it. More
        /// confuses storeys.
        free_height: f32 = 0.75,
        /// Metres by which an earlier polygon has to be nearer to be chosen. At 0 an agent flips between
        /// two at a corner.
        backtrack_margin: f32 = 0.05,
        /// Scaled metres, beyond the mesh's setback, that an agent may stray before it plans again. Less
        /// makes avoidance cause new plans.
        stray_distance: f32 = 0.25,
        /// Scaled metres within which a corner counts as reached. Less makes an agent circle a corner,
        /// and more makes it cut into the wall.
        corner_reach: f32 = 0.2,
        /// The cosine of the sharpest turn at which a wall's corner is cut. Near 0 the wall that an agent
        /// slides along leads it away from the corner, and traps it.
        cut_cosine: f32 = 0.5,
        /// Dividing `corner_reach` by this gives the distance within which an agent stands on a corner, and
        /// may turn any way. If that distance is too small, rounding errors keep the agent from getting there.
        on_corner_divisor: f32 = 20.0,
        /// The multiple of `corner_reach` within which an agent stands at the end of its path. Less
        /// leaves a jostled agent counting as stuck.
        end_reach: f32 = 2.0,
        /// The multiple of `corner_reach` within which an agent enters a link or a boarding link. More
        /// makes it jump to the start.
        link_reach: f32 = 1.5,
        /// The most metres before the end of a partial path at which the next is planned. Less makes an
        /// agent stop while it waits for that.
        replan_distance: f32 = 8.0,
        /// A short partial path is extended when its length divided by this is left. Near 1 it would be
        /// planned in every tick.
        replan_divisor: f32 = 3.0,
        /// The multiple of `corner_reach` within which a partial path is always extended. Under 1 an
        /// agent could stop short of it.
        least_replan_reach: f32 = 1.5,
        /// Seconds between checks of whether an agent now has the key to a door that bars its way. Less
        /// costs more reachability searches.
        key_interval: f32 = 0.5,
        /// Seconds for which a provisional plan is kept while tiles arrive. Less plans again for every
        /// tile.
        provisional_time: f32 = 0.25,
        /// A goal that the path does not reach has to move by its distance from the path's end, divided
        /// by this, to be planned for again. More causes needless searches.
        goal_move_divisor: f32 = 4.0,
        /// Metres that such a goal has to move in any case. At 0 a goal that jitters would be searched
        /// for in every tick.
        least_goal_move: f32 = 0.5,
        /// Metres after which an unreachable goal is always tried again. More is slow to notice that it
        /// has come within reach.
        unreachable_goal_move: f32 = 2.0,
        /// The factor by which a flanker's line may cost more than its present ground. At 1 rounding
        /// would refuse level ground.
        swerve_cost_slack: f32 = 1.001,
        /// Scaled metres within which a flanker's ground is looked for. More can find ground behind a
        /// thin wall.
        swerve_snap: f32 = 0.3,
    }
}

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
    /// The side on which a flanker passes obstacles. Positive is right.
    pub side: f32,
    /// The metres that the agent keeps from walls, and so may be off its corridor.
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
    /// The index of the step that the agent is in.
    at: usize,
    /// The point of that step's polygon that is nearest to the agent.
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
    /// The agent's size, as a multiple of the default agent's.
    scale: f32,
    /// Where the goal was in the last tick, and where it was when the path was planned.
    seen_goal: Vec3,
    planned_goal: Vec3,
    /// The metres that the agent may be off the corridor. It is more for one that started off the mesh.
    allowed_gap: f32,
    /// The same limit for height alone, so that an agent that starts beside a rim is not allowed as far
    /// under it.
    allowed_rise: f32,
    /// The nearest that the agent has been to its goal, in metres.
    nearest_gap: f32,
    /// Metres that the agent has explored without getting nearer to its goal.
    explored: f32,
    last_feet: Vec3,
    /// The agent has steered straight for the end, which can be many polygons on if it lies on a corner.
    sees_end: bool,
    /// The last corner that the agent has reached, and the index of the step beyond it.
    rounded: Option<(Vec3, usize)>,
}

impl Corridor {
    /// Forgets the path and everything learned for the old goal.
    pub fn start_over(&mut self, reason: RepathReason) {
        *self = Self { pending: Some(reason), nearest_gap: f32::MAX, ..Self::default() };
    }

    /// The reason for which a new plan is due, if one is.
    pub fn pending(&self) -> Option<RepathReason> {
        self.pending
    }

    pub fn has_path(&self) -> bool {
        !self.plan.steps.is_empty()
    }

    pub fn status(&self) -> PathStatus {
        self.plan.status
    }

    /// Whether a plan has been made since the last `start_over`. Until then `status` means nothing.
    pub fn is_planned(&self) -> bool {
        self.is_planned
    }

    pub fn is_stale(&self) -> bool {
        self.is_stale
    }

    /// Whether the agent stands at the end of a partial path.
    pub fn awaits_more(&self) -> bool {
        self.plan.status == PathStatus::Partial && self.is_at_end()
    }

    pub fn is_at_end(&self) -> bool {
        self.sees_end
            && flat_distance(self.last_feet, self.plan.end)
                < CORRIDOR.end_reach * CORRIDOR.corner_reach * self.scale
    }

    pub fn end(&self) -> Vec3 {
        self.plan.end
    }

    /// The agent's point in the corridor, and the steps from its own on.
    pub fn ahead(&self) -> (Vec3, &[Step]) {
        let here = self.location.map_or(self.last_feet, |location| location.point);
        (here, self.plan.steps.get(self.at..).unwrap_or_default())
    }

    /// The agent's location on the mesh, as of the last `observe`.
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

    /// Asks for a new plan. If one is due already, its reason is kept.
    pub fn ask(&mut self, reason: RepathReason) {
        self.pending.get_or_insert(reason);
    }

    /// Whether the agent is beside its corridor, so that something may have come between the two.
    pub fn is_astray(&self) -> bool {
        self.location.is_some_and(|at| {
            flat_distance(at.point, self.last_feet) > CORRIDOR.corner_reach * self.scale
        })
    }

    /// Whether the plan was made while tiles that it may need were still to come.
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
        let has_news =
            self.plan_age >= CORRIDOR.provisional_time && self.planned_revision != self.revision;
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
            // The agent's polygon may be gone, but the copied portals still lead the right way.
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
            || mesh_changed || self.since_key_check >= CORRIDOR.key_interval && mesh.has_doors();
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
        let reach = CORRIDOR.corner_reach * self.scale;
        let is_cut_short = self.plan.status == PathStatus::Partial || self.plan.explores;
        let length = flat_distance(self.plan.start, self.plan.end);
        let is_near_end = (self.sees_end
            || self.at + CORRIDOR.polygons_ahead >= self.plan.steps.len())
            && left
                < (length / CORRIDOR.replan_divisor)
                    .min(CORRIDOR.replan_distance)
                    .max(reach * CORRIDOR.least_replan_reach)
            && (path_request.feet.y - self.plan.end.y).abs()
                < CORRIDOR.replan_distance.min(left) + self.scale;
        // At the edge of what is baked, there is nothing new to find until a tile arrives.
        let is_waiting = self.plan.steps.len() == 1 && length < CORRIDOR.end_reach * reach;
        if is_cut_short && is_near_end && (!is_waiting || mesh_changed) {
            self.ask(RepathReason::SearchLimit);
        }
        self.count_exploration(path_request);
    }

    /// Finds the step that the agent is in, without passing a link.
    fn track(&mut self, mesh: MeshQuery, path_request: &PathRequest) {
        let steps = &self.plan.steps;
        let feet = path_request.feet;
        let free_height = mesh.settings.agent_height * CORRIDOR.free_height;
        // Gives how far the feet are off a step's polygon, and the polygon's nearest point.
        let gap_to = |index: usize| {
            let Some(outline) = mesh.outline(steps[index].polygon) else {
                return (f32::INFINITY, feet);
            };
            let point = outline.nearest(feet);
            let rise = (feet.y - point.y).abs() - free_height;
            (flat_distance(point, feet).max(rise), point)
        };
        let last = self.at;
        let (mut gap, mut point) = gap_to(last);
        if gap > 0.0 {
            let ahead = (last + 1..steps.len().min(last + CORRIDOR.polygons_ahead))
                .take_while(|&index| steps[index].link.is_none());
            let behind = (last.saturating_sub(CORRIDOR.polygons_behind)..last)
                .rev()
                .take_while(|&index| steps[index + 1].link.is_none());
            for index in ahead.chain(behind) {
                let (other_gap, other_point) = gap_to(index);
                // Round a corner, the later polygon wins a tie.
                let bias = if index > last { 1e-3 } else { -CORRIDOR.backtrack_margin };
                if other_gap < gap + bias {
                    self.at = index;
                    gap = other_gap;
                    point = other_point;
                }
                if gap == 0.0 {
                    break;
                }
            }
        }
        self.location = Some(Location { polygon: steps[self.at].polygon, point });
        let usual = mesh.settings.setback()
            + CORRIDOR.stray_distance * self.scale
            + path_request.wall_margin;
        let rise = ((feet.y - point.y).abs() - free_height).max(0.0);
        self.allowed_gap = self.allowed_gap.min(gap + usual).max(usual);
        self.allowed_rise = self.allowed_rise.min(rise + usual).max(usual);
        if gap > self.allowed_gap || rise > self.allowed_rise {
            self.ask(RepathReason::LeftPath);
        }
    }

    /// Moves the path's end with a goal that stays in the last polygon, and otherwise asks for a new
    /// plan.
    fn follow_goal(&mut self, mesh: MeshQuery, path_request: &PathRequest) {
        if self.plan.status != PathStatus::Complete {
            // The path does not end at the goal, so only a move that matters from here counts.
            let threshold = (flat_distance(self.plan.end, self.planned_goal)
                / CORRIDOR.goal_move_divisor)
                .clamp(CORRIDOR.least_goal_move, mesh.settings.tile_side());
            let threshold = if self.plan.status == PathStatus::Unreachable {
                threshold.min(CORRIDOR.unreachable_goal_move)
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
        self.allowed_gap = f32::MAX;
        self.allowed_rise = f32::MAX;
        self.sees_end = false;
        self.location = None;
        self.rounded = None;
        if !self.plan.steps.is_empty() {
            self.track(mesh, path_request);
        }
        Some(reason)
    }

    /// Says where to head next: for the first corner that is not yet reached, a link or the end.
    pub fn steer(&mut self, mesh: MeshQuery, feet: Vec3) -> Steering {
        let Some(ahead) = self.plan.steps.get(self.at + 1..) else { return Steering::Wait };
        let here = self.location.map_or(feet, |location| location.point);
        let walked = ahead.iter().take_while(|step| step.link.is_none()).count();
        let mut portals = &ahead[..walked];
        let link = ahead.get(walked).and_then(|step| step.link.as_deref());
        let end = link.map_or(self.plan.end, |placed| placed.link.from);
        let mut from = here;
        let reach = CORRIDOR.corner_reach * self.scale;
        // A corner on open ground can be passed on its wrong side, and is not gone back to.
        if let Some((corner, step)) = self.rounded
            && let Some(beyond) =
                step.checked_sub(self.at + 1).and_then(|passed| portals.get(passed..))
            && beyond.len() < portals.len()
        {
            let next = first_corner(corner, beyond, end).map_or(end, |(next, _)| next);
            if flat_distance(feet, corner) <= reach
                || flat_distance(feet, next) < flat_distance(corner, next)
            {
                from = corner;
                portals = beyond;
            }
        }
        let mut next_corner = None;
        while let Some((corner, passed)) = first_corner(from, portals, end) {
            if flat_distance(corner, feet) > reach {
                next_corner = Some(corner);
                break;
            }
            from = corner;
            portals = portals.get(passed..).unwrap_or_default();
            self.rounded = Some((corner, self.at + 1 + walked - portals.len()));
        }
        // The agent has skipped a corner that is within its reach. It still heads for that corner if a wall
        // would block the way to the next one.
        if from != here
            && let Some((corner, _)) = first_corner(here, &ahead[..walked], end)
            && !self.may_cut(mesh, corner, next_corner.unwrap_or(end))
        {
            next_corner = Some(corner);
        }
        if let Some(point) = next_corner {
            self.sees_end = false;
            return Steering::Toward { point, is_end: false };
        }
        self.sees_end = link.is_none();
        match link {
            Some(&placed)
                if !self.is_stale
                    && (feet.y - end.y).abs() < self.scale.max(1.0)
                    && flat_distance(end, feet) <= reach * CORRIDOR.link_reach =>
            {
                Steering::Enter(placed)
            }
            _ => Steering::Toward { point: end, is_end: link.is_none() },
        }
    }

    /// Whether the agent may head for `next` before it stands on `corner`. At a gentle turn it would slide
    /// along the wall and round the corner. At a sharp one, no wall may be in its way.
    fn may_cut(&self, mesh: MeshQuery, corner: Vec3, next: Vec3) -> bool {
        let Some(here) = self.location else { return true };
        let reach = CORRIDOR.corner_reach * self.scale;
        let (to_corner, distance) = (corner - here.point).xz().normalize_and_length();
        distance < reach / CORRIDOR.on_corner_divisor
            || to_corner.dot((next - here.point).xz().normalize_or_zero()) > CORRIDOR.cut_cosine
            || mesh.walk_straight(here, here.point.move_towards(next, distance + reach)).is_some()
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

    /// Marks the plan as stale, because the agent has come off a link halfway.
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
        let rate = mesh.travel_cost(location.polygon, costs)? * CORRIDOR.swerve_cost_slack;
        let line = |from: Location, to: Location| {
            mesh.straight_steps(from, to, costs, from.point.distance(to.point) * rate + 1e-3)
        };
        let aside = mesh.walk_straight(location, point)?;
        let here =
            mesh.locate(self.last_feet, CORRIDOR.swerve_snap * self.scale, self.scale, self.scale)?;
        if line(here, aside).is_none() || line(aside, end).is_none() {
            return None;
        }
        Some((here, line(here, end)?))
    }
}
