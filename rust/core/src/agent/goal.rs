//! Where an agent is bound, and whether it has arrived.

use super::movement::Pace;
use crate::agent::movement::{AgentSettings, Arrival, GoalClock, MoveRequest, Scene, TouchProbe};
use crate::base::{NodeId, View};
use glam::{Affine3A, Vec3};

/// Metres within which a guard's agent stops, if the game has set it never to arrive.
const GUARD_STOP_DISTANCE: f32 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Destination {
    Target(NodeId),
    Position(Vec3),
}

/// How a guard wants an agent to go to the goal that it has given it. The orders end with that goal,
/// and leave the agent's own settings as the game set them.
#[derive(Clone, Copy, Debug)]
pub struct GuardOrders {
    pub speed: f32,
    /// How near the agent has to come.
    pub reach: f32,
    /// The goal is only a point on the way.
    pub is_passing: bool,
}

/// The point of a target that an agent makes for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TargetPoint {
    Origin,
    /// For a walker on a 2D map, since the origin may be beyond a wall.
    Feet(View),
    /// For a flier, which would otherwise dive at the ankles.
    Middle,
}

/// The target whose pose was read last in a tick, and that pose. A crowd mostly chases one.
pub(super) type LastTarget = Option<(NodeId, Option<Affine3A>)>;

#[derive(Default)]
pub struct Goal {
    pub(crate) destination: Option<Destination>,
    /// Counts the goals that the agent has been given.
    pub(crate) serial: u32,
    pub(crate) orders: Option<GuardOrders>,
    /// The lean that a guard's squad has given a flank tactic for this goal.
    pub(crate) squad_lean: Option<f32>,
    pub(crate) arrival: Arrival,
    pub(super) clock: GoalClock,
    pub(super) pace: Pace,
    /// The target's `TargetPoint` in its own space, once it has been measured.
    target_point: Option<Vec3>,
    /// The body that counts as the target's, once it has been looked up.
    target_body: Option<NodeId>,
}

impl Goal {
    pub(crate) fn set(&mut self, destination: Option<Destination>) {
        *self = Self { destination, serial: self.serial.wrapping_add(1), ..Self::default() };
    }

    /// The target, even if it has been freed.
    pub(super) fn target(&self) -> Option<NodeId> {
        if let Some(Destination::Target(target)) = self.destination { Some(target) } else { None }
    }

    pub(super) fn position(&self) -> Option<Vec3> {
        if let Some(Destination::Position(place)) = self.destination { Some(place) } else { None }
    }

    /// Makes the same destination count as a new goal.
    fn renew(&mut self) {
        self.serial = self.serial.wrapping_add(1);
        self.arrival = Arrival::default();
        self.pace = Pace::default();
    }

    /// A position that follows closely on the last one moves the goal, and any other replaces it.
    /// `feet` gives where the body is, if there is one.
    pub(super) fn move_to(
        &mut self,
        position: Vec3,
        settings: &AgentSettings,
        feet: impl FnOnce() -> Option<Vec3>,
    ) {
        let is_near =
            self.position().is_some_and(|last| last.distance(position) < MoveRequest::NEAR);
        let is_nudge = self.clock.assign(is_near);
        self.destination = Some(Destination::Position(position));
        if !is_nudge {
            self.orders = None;
        }
        match is_nudge.then(feet).flatten() {
            Some(feet) => self.arrival.recheck(position - feet, self.stop_distance(settings)),
            None => self.renew(),
        }
    }

    pub(super) fn pass_time(&mut self, delta: f32) {
        if self.clock.advance(delta) {
            self.renew();
        }
    }

    pub(super) fn speed(&self, settings: &AgentSettings) -> f32 {
        self.orders.map_or(settings.speed, |orders| orders.speed)
    }

    /// A guard's reach counts from its target, which may stand on a box and so be beyond the end of the path.
    fn less_standoff(&self, reach: f32) -> f32 {
        let standoff = if self.target().is_some() { self.arrival.standoff() } else { 0.0 };
        (reach - standoff).max(reach / 4.0)
    }

    pub(super) fn stop_distance(&self, settings: &AgentSettings) -> f32 {
        match self.orders {
            Some(orders) if settings.stop_distance > 0.0 => {
                self.less_standoff(settings.stop_distance.min(orders.reach))
            }
            Some(orders) => self.less_standoff(orders.reach.min(GUARD_STOP_DISTANCE)),
            None => settings.stop_distance,
        }
    }

    pub(super) fn forget_target_point(&mut self) {
        self.target_point = None;
    }

    /// Where the goal is now, or `None` if its target is out of the tree.
    pub(super) fn locate(
        &mut self,
        scene: &dyn Scene,
        aim: TargetPoint,
        last_target: &mut LastTarget,
    ) -> Option<Vec3> {
        let Some(target) = self.target() else { return self.position() };
        last_target.take_if(|(last, _)| *last != target);
        let pose = last_target.get_or_insert_with(|| (target, scene.pose_of(target))).1?;
        let measure = || match aim {
            TargetPoint::Origin => Vec3::ZERO,
            TargetPoint::Feet(view) => scene.feet_of(target, view).unwrap_or_default(),
            TargetPoint::Middle => scene.ball_round(target).unwrap_or_default().0,
        };
        let place = pose.transform_point3(*self.target_point.get_or_insert_with(measure));
        place.is_finite().then_some(place)
    }

    /// How to find out whether a body touches the target, if that could count as arriving.
    pub(super) fn touch_probe(
        &mut self,
        scene: &dyn Scene,
        view: View,
        gap: Vec3,
    ) -> Option<TouchProbe> {
        let target = self.target().filter(|&target| scene.exists(target))?;
        let body = *self.target_body.get_or_insert_with(|| scene.body_of(target));
        let carries_goal = body != target;
        // In a side view, whatever carries a marker may be the marker's floor.
        if carries_goal && view == View::Side {
            return None;
        }
        Some(TouchProbe { target: body, gap, has_moved: false, carries_goal })
    }
}
