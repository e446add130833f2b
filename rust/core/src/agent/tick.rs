//! One agent's part in a tick: it makes a move request, its locomotor answers with a motion, and the
//! agent then judges where that has taken it.

use super::goal::{LastTarget, TargetPoint};
use super::home::HomeSite;
use super::movement::{BodyKind, RepathReason};
use super::report::{AgentFault, AgentReport};
use super::state::Agent;
use crate::agent::locomotion::{LocomotorInput, Moved, Spaces};
use crate::agent::movement::{
    AgentEvent, AgentStatus, Body, Gap, LinkProgress, Motion, MoveRequest, TouchProbe, Walk,
};
use crate::base::{NodeId, OrderedSet, View};
use glam::{Affine3A, Vec3};
use smallvec::SmallVec;

/// Ticks for which the engine takes an origin shift for a motion of the floor.
const SHIFT_ECHO_TICKS: u8 = 2;

/// The share of its stop distance that a rigid body aims for. Friction eats its last short step, so at 1 it never arrives.
const RIGID_AIM: f32 = 0.9;

/// What all agents' ticks share.
pub(super) struct TickContext<'a> {
    pub spaces: &'a mut Spaces,
    pub reports: &'a mut Vec<(NodeId, AgentReport)>,
    pub last_target: &'a mut LastTarget,
    /// The nodes that have been loaded since their level was shifted.
    pub loaded_after_shift: &'a OrderedSet<NodeId>,
    pub delta: f32,
}

impl Agent {
    /// The request for the agent's own goal. `None` if it is off, has no goal, or its target is out of the tree.
    pub(super) fn own_request(
        &mut self,
        ground_view: Option<View>,
        last_target: &mut LastTarget,
        delta: f32,
    ) -> Option<MoveRequest> {
        if !self.settings.is_enabled {
            return None;
        }
        let ground_view = ground_view.filter(|view| view.is_2d());
        let aim = match ground_view {
            _ if self.is_flying() => TargetPoint::Middle,
            Some(view) => TargetPoint::Feet(view),
            None => TargetPoint::Origin,
        };
        let mut approach = self.approach();
        if self.body().is_some_and(|body| body.kind() == BodyKind::Rigid) {
            approach.stop_distance *= RIGID_AIM;
        }
        let request = MoveRequest {
            goal: self.goal.locate(&*self.scene, aim, last_target)?,
            // Once the agent has arrived, `keep_pace` sets its speed.
            goal_velocity: if self.goal.arrival.is_reached() {
                Vec3::ZERO
            } else {
                self.goal.pace.velocity()
            },
            source: self.node,
            serial: self.goal.serial,
            target: self.goal.target(),
            speed: self.speed(),
            approach,
            has_arrived: self.goal.arrival.is_reached(),
            is_passing: self.goal.orders.is_some_and(|orders| orders.is_passing),
        };
        Some(self.keep_pace(request, aim != TargetPoint::Origin, delta))
    }

    /// Has an agent that has arrived go on at the speed of a goal that is leaving. `by_feet` says that its
    /// distance is measured from the body's feet, and not from its origin.
    fn keep_pace(&mut self, request: MoveRequest, by_feet: bool, delta: f32) -> MoveRequest {
        let Some(body) = self.body.as_deref() else { return request };
        let carriage = self.body_state.last_walk.carriage;
        // Only an agent that has arrived uses the pace, so the others are spared asking the engine.
        let drift = || match request.has_arrived {
            false => Vec3::ZERO,
            true if carriage != Vec3::ZERO => carriage / delta,
            true => body.floor_velocity(),
        };
        self.goal.pace.observe(request.goal, delta, drift);
        if !request.has_arrived || !self.goal.pace.is_moving() {
            return request;
        }
        let pose = body.pose();
        let place = Vec3::from(pose.translation)
            + if by_feet { self.offset_to_feet(&pose) } else { Vec3::ZERO };
        let gap = request.goal - place;
        let gap = if self.view == View::Side { gap * Vec3::X } else { gap };
        self.goal.pace.keep_up(
            request,
            gap,
            self.goal.arrival.resting_distance(request.approach.stop_distance),
        )
    }

    /// Lets a tick's time pass for the goal and for any shove.
    pub(super) fn pass_time(&mut self, delta: f32) {
        self.goal.pass_time(delta);
        self.body_state.shove.fade(delta);
        self.current.motion = Motion::Hold;
        self.current.has_stepped = false;
    }

    /// Moves the home, a fixed goal and a link that the agent is on with their level.
    pub(super) fn shift_while_paused(&mut self, context: &mut TickContext) {
        let shift = self.shift(context.spaces);
        if shift == Vec3::ZERO || context.loaded_after_shift.contains(&self.node) {
            return;
        }
        self.follow_level(context);
        self.body_state.last_feet = self.feet();
        if let Some(space) = self.working_space().and_then(|key| context.spaces.get_mut(key)) {
            let shifted = |progress: LinkProgress| LinkProgress {
                link: progress.link.shifted(shift),
                ..progress
            };
            let link = self.locomotor.link_progress(space).map(shifted);
            self.locomotor.restart(link, space);
        }
    }

    /// Moves the home and a fixed goal with their level and their platform.
    pub(super) fn follow_level(&mut self, context: &TickContext) {
        let is_loaded = context.loaded_after_shift.contains(&self.node);
        let shift = if is_loaded { Vec3::ZERO } else { self.shift(context.spaces) };
        let echo = &mut self.body_state.shift_echo;
        *echo = if shift == Vec3::ZERO { echo.saturating_sub(1) } else { SHIFT_ECHO_TICKS };
        if let Some((body, space)) = self.body.as_deref().zip(self.space) {
            let site = HomeSite {
                scene: &*self.scene,
                body,
                view: self.view,
                middle: self.middle_if_flying(),
                space: &context.spaces[space],
                shift,
            };
            self.home.keep_up(&mut self.goal, &site);
        }
    }

    /// Measures the body of an agent that needs no map. Any other is measured as it joins its map.
    pub(super) fn measure_if_mapless(&mut self) {
        if self.body_state.size.is_none() && self.map_kind().is_none() {
            self.body_state.size =
                self.body().map(|body| body.measure(self.view).unwrap_or_default());
        }
    }

    /// Takes the request of the flank tactic that leads the agent, or else makes its own.
    fn take_request(&mut self, last_target: &mut LastTarget, delta: f32) {
        let lead = self.lead.take();
        let ground_view = self.locomotor.map_kind().map(|_| self.view);
        let request = lead
            .map(|lead| lead.request)
            .or_else(|| self.own_request(ground_view, last_target, delta));
        let own_turning = self.turner().turning(request.map(|request| request.goal));
        self.current.request = request;
        self.current.leader = lead.map(|lead| lead.flanker);
        self.current.turning = lead.map_or(own_turning, |lead| lead.turning.or(own_turning));
        self.current.speed = request.map_or(self.speed(), |request| request.speed);
        self.status.own_serial = self.goal.serial;
    }

    /// Has the locomotor join a map, if it needs one and has none or another suits it better.
    fn keep_map(&mut self, context: &mut TickContext) {
        if !self.needs_map_review(context.spaces) {
            return;
        }
        let before = self.map;
        let is_on_parked_link = self.parked_link.is_some();
        let has_map = self.review_map(context.spaces);
        if self.is_link_announced && !is_on_parked_link && (before.is_none() || before != self.map)
        {
            self.current.events.push(AgentEvent::LinkExited);
        }
        // A map that is added by a deferred call comes a tick late, so one tick without a map is no fault.
        let lacked_map = std::mem::replace(&mut self.lacked_map, !has_map);
        if lacked_map && self.lacked_map && self.current.request.is_some() {
            context.reports.push((self.node, AgentReport::Fault(AgentFault::NoMap)));
        }
    }

    /// The first part of a tick, in which the locomotor is given the request. Returns the body's pose.
    pub(super) fn plan(&mut self, context: &mut TickContext) -> Option<Affine3A> {
        self.take_request(context.last_target, context.delta);
        let Some(pose) = self.body().map(Body::pose) else {
            if self.settings.is_enabled && self.has_goal() {
                context.reports.push((self.node, AgentReport::Fault(AgentFault::NoBody)));
            }
            self.current.motion = Motion::Rest;
            return None;
        };
        self.step_locomotor(pose, context);
        Some(pose)
    }

    fn step_locomotor(&mut self, pose: Affine3A, context: &mut TickContext) {
        if pose.translation.is_finite() {
            self.keep_map(context);
        }
        if context.delta <= 0.0 {
            return;
        }
        let space = self.working_space().filter(|_| pose.translation.is_finite());
        let feet = Vec3::from(pose.translation) + self.offset_to_feet(&pose);
        if space.is_some() && self.map.is_some() {
            self.feel(feet, context.spaces, context.delta);
        }
        let Some((space, body)) = space.zip(self.body.as_deref()) else {
            // Without a map a body can still stand and fall, but a side view's has no floors to stand on.
            let stands = self.has_idle_physics() && self.view != View::Side && !self.is_flying();
            self.current.motion = if stands { Motion::Walk(Walk::default()) } else { Motion::Rest };
            return;
        };
        let input = LocomotorInput {
            node: self.node,
            body,
            size: &self.body_state.size.unwrap_or_default(),
            radius: Some(self.size().radius)
                .filter(|&radius| radius > 0.0)
                .unwrap_or(f32::INFINITY),
            home: self.home.place(),
            feet,
            request: self.current.request,
            speed: self.current.speed,
            gait: self.current.turning.gait,
            facing: self.turner().binding_facing(&self.sprite, &pose, &self.current.turning),
            last_velocity: self.body_state.desired_velocity,
            shove: self.body_state.shove,
            contact: &self.body_state.contact,
            settings: &self.settings,
            posture: &self.posture,
            has_idle_physics: self.has_idle_physics(),
            profile: self.profile.as_ref(),
            is_loaded_after_shift: context.loaded_after_shift.contains(&self.node),
            delta: context.delta,
        };
        self.current.motion =
            self.locomotor.step(&input, &mut context.spaces[space], &mut self.current.events);
        self.current.has_stepped = true;
        self.body_state.last_feet = Some(feet);
    }

    /// The second part of a tick: settles the motion, now that all agents have planned.
    pub(super) fn settle_motion(&mut self, spaces: &Spaces) {
        let space = self.working_space().filter(|_| self.current.has_stepped);
        if let Some(space) = space.and_then(|key| spaces.get(key))
            && let Some(motion) = self.locomotor.collect(space, &mut self.current.events)
        {
            self.current.motion = motion;
        }
        if self.current.motion == Motion::Rest {
            if self.is_still_reeling() {
                self.current.motion = Motion::Walk(Walk::default());
            } else {
                self.rest();
            }
        }
    }

    /// The third part of a tick: takes note of where the body is after its motion, if it had one.
    /// Returns what is left between it and the goal of its request.
    pub(super) fn note_motion(
        &mut self,
        step: Option<BodyStep>,
        spaces: &mut Spaces,
        delta: f32,
    ) -> Option<Gap> {
        let body = self.body.as_deref()?;
        let moved = step.map(|step| {
            // On a platform's own mesh, the path's end has been carried already.
            let is_carried =
                matches!(self.current.motion, Motion::Walk(walk) if walk.carriage != Vec3::ZERO);
            let drift = if is_carried { Vec3::ZERO } else { body.floor_velocity() * delta };
            Moved {
                body,
                feet: step.origin + step.to_feet,
                origin: step.origin - drift,
                to_feet: step.to_feet,
            }
        });
        if self.body_state.is_falling
            && matches!(self.current.motion, Motion::Walk(_))
            && body.is_on_floor()
        {
            self.body_state.is_falling = false;
        }
        let space = spaces.get_mut(self.working_space()?)?;
        if let Some(moved) = &moved {
            self.body_state.last_feet = Some(moved.feet);
            // A side view's locomotor sees only its own jumps down, and not those of the game's controller.
            if self.settings.moves_body || self.view != View::Side {
                self.locomotor.note_move(moved, space);
            }
        }
        let request = self.current.request.as_ref().filter(|_| self.current.has_stepped)?;
        self.locomotor.gap_to(request, moved.as_ref(), space)
    }

    /// Judges the arrival at the agent's own goal. Returns true on arriving.
    pub(super) fn judge_arrival(&mut self, request: &MoveRequest, gap: Gap, view: View) -> bool {
        if request.serial != self.goal.serial || self.goal.destination.is_none() {
            return false;
        }
        let may_touch = self
            .body
            .as_deref()
            .filter(|body| !self.goal.arrival.is_reached() && body.can_collide());
        let is_touching = may_touch.zip(gap.walkable).is_some_and(|(body, gap)| {
            let probe = self.goal.touch_probe(&*self.scene, view, gap);
            probe.is_some_and(|probe| {
                body.touches(TouchProbe { has_moved: self.settings.moves_body, ..probe })
            })
        });
        self.goal.arrival.update(gap, self.goal.stop_distance(&self.settings), is_touching)
    }

    /// Reports the locomotor's events, and returns the failure among them. That is told after the status.
    pub(super) fn report_events(
        &mut self,
        reports: &mut Vec<(NodeId, AgentReport)>,
    ) -> SmallVec<[AgentReport; 1]> {
        let request = self.current.request.map(|request| request.id());
        let mut failures = SmallVec::new();
        for event in std::mem::take(&mut self.current.events) {
            match event {
                AgentEvent::PathChanged(reason) => {
                    self.search_count += 1;
                    if reason == RepathReason::Stuck {
                        self.body_state.stuck_on = self.touching().or(self.body_state.stuck_on);
                    }
                }
                // A side view's body runs on into its jump.
                AgentEvent::LinkEntered(_) if self.view != View::Side => self.rest(),
                AgentEvent::LinkExited
                    if self.current.has_stepped && self.current.motion == Motion::Hold =>
                {
                    self.body_state.is_falling = true;
                }
                _ => {}
            }
            match event.failure() {
                Some(failure) if self.status.take_known(failure, request) => {}
                Some(_) => failures.push(AgentReport::Event(event, request)),
                None => reports.push((self.node, AgentReport::Event(event, request))),
            }
        }
        failures
    }

    /// The last part of a tick. Returns whether the game has yet to be told of the status.
    pub(super) fn update_status(&mut self, has_arrived: bool, spaces: &Spaces) -> bool {
        let request = self.current.request;
        let own = self.ask(spaces, |own, space| Some(own.status(space))).unwrap_or_default();
        let needs_no_map = self.map.is_none() && own != AgentStatus::Idle;
        let own = if needs_no_map && request.is_none() { AgentStatus::Idle } else { own };
        self.status.request = request.map(|request| request.id());
        self.status.current = match own {
            AgentStatus::OnLink if !has_arrived => AgentStatus::OnLink,
            _ if has_arrived && request.is_some() => AgentStatus::Arrived,
            AgentStatus::Idle
                if request.is_some() || self.settings.is_enabled && self.has_goal() =>
            {
                AgentStatus::Waiting
            }
            status => status,
        };
        self.status.note_outcome(request.map(|request| request.goal));
        if matches!(self.status.current, AgentStatus::Arrived | AgentStatus::OnLink) {
            self.body_state.stuck_on = None;
        }
        self.status.review_known_failure(|| Some(self.body.as_ref()?.pose().translation.into()));
        self.status.is_news(self.status.current)
    }
}

/// Where a body is after its motion.
#[derive(Clone, Copy)]
pub(super) struct BodyStep {
    pub origin: Vec3,
    /// The offset from the origin to the feet.
    pub to_feet: Vec3,
}
