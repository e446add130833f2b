//! What a crowd keeps of one agent from tick to tick.

use super::boarding::Boarding;
use super::corridor::Corridor;
use super::crossing::Crossing;
use super::mesh_route::MeshRoute;
use super::monitor::ProgressMonitor;
use super::recovery::Detour;
use super::right_of_way::RightOfWay;
use crate::agent::movement::{AgentStatus, MoveRequest, RepathReason};
use crate::nav::query::PathStatus;
use crate::nav::world::{MapKey, Place};
use crate::traffic::{Claim, Stage, Want};
use glam::Vec3;

slotmap::new_key_type! {
    pub struct CrowdKey;
}

#[derive(Default)]
pub(super) enum AgentState {
    #[default]
    Idle,
    /// The agent has a move request but no path, because it waits for the mesh or for its turn to
    /// search.
    Waiting,
    Moving,
    /// The agent stands at its goal, and keeps its path in case the goal moves.
    Arrived,
    OnLink(Box<Crossing>),
    /// The agent steps on or off a platform.
    Boarding(Box<Boarding>),
}

#[derive(Default)]
pub(super) struct CrowdAgent {
    pub map: MapKey,
    /// The order in which the agent joined its crowd. It breaks ties in right of way.
    pub serial: u32,
    pub state: AgentState,
    /// The last move request that the agent worked on.
    pub request: Option<MoveRequest>,
    pub corridor: Corridor,
    pub right_of_way: RightOfWay,
    pub monitor: ProgressMonitor,
    /// The route across platform navmeshes. Few agents have this or a claim, so both are boxed.
    pub mesh_route: Option<Box<MeshRoute>>,
    pub claim: Option<Box<Claim>>,
    /// Where the agent stood idle before it made room, and for how many more seconds it tries to go
    /// back.
    pub post: Option<(Place, f32)>,
    /// The end of the agent's path when it arrived, for as long as it counts as settled there.
    pub settled_at: Option<Vec3>,
    pub next_position: Option<Vec3>,
    /// Where the agent's feet were in the last tick, in the space of its mesh.
    pub last_feet: Vec3,
    pub ticks_waited: u32,
}

impl CrowdAgent {
    pub fn take_request(&mut self, request: MoveRequest) {
        match self.request.replace(request) {
            Some(last) if request.continues(&last) => {}
            last => {
                let is_complete = self.corridor.status() == PathStatus::Complete;
                if !(is_complete && last.is_some_and(|last| request.nudges(&last))) {
                    self.start_over(RepathReason::NewTarget);
                    self.monitor.recovery.forget_sidesteps();
                }
                if let Some(mesh_route) = &mut self.mesh_route {
                    mesh_route.forget_leg();
                }
                if let Some(claim) = &mut self.claim {
                    claim.idle_time = 0.0;
                }
                self.monitor.start_goal();
                self.post = None;
            }
        }
        self.settle_state();
    }

    pub fn drop_request(&mut self) {
        self.state = AgentState::Idle;
        self.request = None;
        self.next_position = None;
        self.claim = None;
    }

    /// Forgets the agent's path, and keeps its request.
    pub fn start_over(&mut self, reason: RepathReason) {
        self.corridor.start_over(reason);
        self.monitor.recovery.detour = Detour::default();
        self.monitor.lose_track();
    }

    /// Starts afresh, because the whole level has moved and its mesh is being baked again.
    pub fn shift(&mut self, by: Vec3) {
        self.start_over(RepathReason::MeshChanged);
        self.mesh_route = None;
        self.claim = None;
        self.post = None;
        match &mut self.state {
            AgentState::OnLink(crossing) => crossing.shift(by),
            _ => self.settle_state(),
        }
    }

    /// Sets the state from the request and the path. The agent must have left any link or boarding link.
    pub fn settle_state(&mut self) {
        self.state = match self.request {
            None => AgentState::Idle,
            Some(_) if !self.corridor.has_path() => AgentState::Waiting,
            Some(request) if request.has_arrived => AgentState::Arrived,
            Some(_) => AgentState::Moving,
        };
    }

    pub fn finish_boarding(&mut self) {
        if let AgentState::Boarding(boarding) = &self.state
            && boarding.is_over
        {
            let is_across = !boarding.has_turned_back;
            if is_across && let Some(mesh_route) = &mut self.mesh_route {
                mesh_route.came_by = Some(boarding.boarding_link);
            }
            self.monitor.note_boarding(is_across);
            self.claim = None;
            self.start_over(RepathReason::SearchLimit);
            self.settle_state();
        }
    }

    /// Takes the agent off its link. Returns whether it was on one.
    pub fn leave_link(&mut self, is_across: bool) -> bool {
        let was_on_link = matches!(self.state, AgentState::OnLink(_));
        if was_on_link {
            if is_across {
                self.corridor.pass_link()
            } else {
                self.corridor.fall()
            }
            self.claim = None;
            self.monitor.lose_track();
            self.settle_state();
        }
        was_on_link
    }

    pub fn is_queued(&self) -> bool {
        let is_behind_others = |claim: &Claim| {
            claim.stage == Stage::Waiting && claim.hold.is_some() && self.monitor.is_held_up()
        };
        self.claim.as_deref().is_some_and(|claim| claim.is_held || is_behind_others(claim))
    }

    /// Whether the agent is on a platform in order to get off somewhere else.
    fn is_riding(&self) -> bool {
        let Some(claim) = &self.claim else { return false };
        let Want::BoardingLink(link) = claim.want else { return false };
        link.from.platform_mesh.is_some() && link.from.stop.is_some()
    }

    /// Whether the agent has its turn at a door, a link or a platform.
    pub fn has_turn(&self) -> bool {
        self.claim.as_ref().is_some_and(|claim| claim.stage != Stage::Waiting)
    }

    pub fn status(&self) -> AgentStatus {
        let is_in_a_press = self.claim.is_some() && self.monitor.is_held_up();
        match self.state {
            AgentState::Boarding(_) if self.monitor.is_blocked => AgentStatus::Blocked,
            AgentState::OnLink(_) | AgentState::Boarding(_) => AgentStatus::OnLink,
            AgentState::Idle => AgentStatus::Idle,
            _ if self.monitor.is_unreachable => AgentStatus::Unreachable,
            _ if self.monitor.is_blocked => AgentStatus::Blocked,
            _ if self.monitor.is_on_the_spot => AgentStatus::Arrived,
            _ if self.is_riding() => AgentStatus::OnLink,
            _ if self.is_queued() || self.right_of_way.is_giving_way() || is_in_a_press => {
                AgentStatus::Queued
            }
            AgentState::Waiting => AgentStatus::Waiting,
            _ if self.corridor.awaits_more() => AgentStatus::Waiting,
            // The agent's owner decides when it has arrived, so the crowd does not report that.
            AgentState::Moving | AgentState::Arrived => AgentStatus::Moving,
        }
    }
}
