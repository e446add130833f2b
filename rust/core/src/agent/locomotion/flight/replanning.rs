//! Decides when a flier's route has to be planned again, and plans it.

use super::input::{FlightInput, FlightSite};
use super::route::Route;
use super::tuning::FLIGHT;
use crate::agent::movement::{MoveRequest, RepathReason, RequestId};
use crate::base::NodeId;
use crate::nav::air::{AirPathRequest, AirQuery, AirWorld};
use crate::nav::query::PathStatus;
use glam::Vec3;

#[derive(Default)]
pub(super) struct Replanner {
    pub route: Route,
    /// The first door that the route leads through.
    pub door_ahead: Option<NodeId>,
    /// The request that the route is for, and the map's revision that it was last checked against.
    request: Option<RequestId>,
    revision: u32,
    /// The `FlightSite::barriers` at a plan that has failed.
    barriers: Option<u64>,
    /// Why a plan is needed, and for how many ticks the flier has waited for its turn to make it.
    wanted_plan: Option<RepathReason>,
    ticks_waited: u32,
    /// Seconds since the last plan.
    since_plan: f32,
}

impl Replanner {
    pub fn forget(&mut self) {
        if self.request.is_some() {
            *self = Self::default();
        }
    }

    /// Takes on a request, and tells whether it is a new one.
    pub fn take(&mut self, request: &MoveRequest) -> bool {
        let is_new = self.request != Some(request.id());
        if is_new {
            self.forget();
            self.request = Some(request.id());
            self.wanted_plan = Some(RepathReason::NewTarget);
        }
        is_new
    }

    pub fn ask_for_plan(&mut self, reason: RepathReason) {
        self.wanted_plan.get_or_insert(reason);
    }

    /// Reviews the route if that `is_due`, and plans it again if need be. Returns the reason for any new plan.
    pub fn step(
        &mut self,
        request: &MoveRequest,
        input: &FlightInput,
        site: &mut FlightSite,
        is_due: bool,
    ) -> Option<RepathReason> {
        self.since_plan += input.delta;
        if self.wanted_plan != Some(RepathReason::NewTarget) {
            if is_due {
                self.wanted_plan = self.review(request, input, site).err().or(self.wanted_plan);
            }
            let is_complete = self.route.status == PathStatus::Complete;
            if self.since_plan < FLIGHT.replan_time[usize::from(!is_complete)] {
                return None;
            }
        }
        self.wanted_plan?;
        if !site.world.grants_plan(self.ticks_waited) {
            self.ticks_waited += 1;
            return None;
        }
        self.plan(request, input, site);
        self.wanted_plan.take()
    }

    fn plan(&mut self, request: &MoveRequest, input: &FlightInput, site: &mut FlightSite) {
        let AirWorld { map, planner, revision, .. } = site.world;
        let query = AirQuery { map, walls: site.walls, costs: site.costs };
        let hover_height = input.settings.hover_height;
        let to = aim_for(request, input, query).unwrap_or(request.goal);
        let snap_distance = input.settings.planning.snap_distance;
        let path = planner.find_path(
            query,
            AirPathRequest { from: input.position, to, snap_distance, hover_height },
        );
        let here = path.points.first().copied();
        self.route = Route::new(path, request.goal, hover_height > 0.0);
        let door =
            here.and_then(|here| self.route.look_ahead(query, here, near_distance(input)).ok());
        self.door_ahead = door.flatten();
        self.revision = *revision;
        self.barriers = (self.route.status == PathStatus::Unreachable).then(|| site.barriers());
        self.ticks_waited = 0;
        self.since_plan = 0.0;
    }

    /// Fits the route to where the flier and its goal are now, or tells why it has to be planned again.
    fn review(
        &mut self,
        request: &MoveRequest,
        input: &FlightInput,
        site: &FlightSite,
    ) -> Result<(), RepathReason> {
        let query = site.query();
        let has_map_changed =
            std::mem::replace(&mut self.revision, site.world.revision) != self.revision;
        let is_outdated = has_map_changed
            && (self.route.status != PathStatus::Complete || !self.route.is_intact(query));
        let has_other_rights = self.since_plan >= FLIGHT.replan_time[1]
            && self.barriers.is_some_and(|old| old != site.barriers());
        let mut verdict =
            if is_outdated || has_other_rights { Err(RepathReason::MeshChanged) } else { Ok(()) };
        let Some(here) = query.locate(input.position, f32::MAX) else { return verdict };
        if self.route.has_goal_moved(request.goal) {
            let end = aim_for(request, input, query).ok_or(RepathReason::TargetMoved);
            verdict = verdict
                .and(end.and_then(|end| self.route.follow_goal(query, here, request.goal, end)));
        }
        let near = near_distance(input);
        if self.route.status == PathStatus::Partial
            && self.route.length_from(here).is_none_or(|left| left < near)
        {
            verdict = Err(RepathReason::SearchLimit);
        }
        match self.route.look_ahead(query, here, near) {
            Ok(door) => self.door_ahead = door,
            Err(reason) => {
                verdict = verdict.and(Err(if has_map_changed {
                    RepathReason::MeshChanged
                } else {
                    reason
                }))
            }
        }
        verdict
    }
}

/// The point that a flight to a goal is to end at.
fn aim_for(request: &MoveRequest, input: &FlightInput, query: AirQuery) -> Option<Vec3> {
    let end = query.locate_goal(request.goal, input.settings.planning.snap_distance)?;
    // A guard is sent to places on the ground, and flies over them.
    let is_on_ground = input.posture.is_guarded && request.target.is_none() && end != request.goal;
    Some(if is_on_ground {
        query.at_height(end, query.cruise_height(input.settings.hover_height, input.home))
    } else {
        end
    })
}

/// The distance within which the flier will be at a corner before its next review, or has to brake for a door.
fn near_distance(input: &FlightInput) -> f32 {
    4.0 * input.radius + 3.0 * FLIGHT.review_time * input.speed
}
