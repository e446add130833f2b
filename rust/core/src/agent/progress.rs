//! How an agent is getting on: its status, what is left of its path, and the link that it is on.

use super::state::Agent;
use crate::agent::locomotion::Spaces;
use crate::agent::movement::{AgentStatus, Failure, LinkProgress, Shove};
use crate::base::NodeId;
use crate::nav::query::Path;
use glam::Vec3;

/// What an agent that plans paths has saved, besides its goal.
pub(crate) struct Resumption {
    pub home: Option<Vec3>,
    pub is_going_home: bool,
    pub link: Option<LinkProgress>,
    pub failure: Option<Failure>,
}

impl Agent {
    /// What the agent is doing. It allows for what the game has changed since the last tick.
    pub fn status(&self) -> AgentStatus {
        let current = self.status.current;
        if !self.settings.is_enabled || self.space.is_none() {
            AgentStatus::Idle
        } else if current == AgentStatus::OnLink || self.current.leader.is_some() {
            current
        } else if !self.has_goal() {
            AgentStatus::Idle
        } else if self.status.own_serial != self.goal.serial {
            AgentStatus::Waiting
        } else if current == AgentStatus::Arrived
            && !self.goal.arrival.is_reached()
            && self.approach().stop_distance > 0.0
        {
            AgentStatus::Moving
        } else {
            current
        }
    }

    /// The next status that the game has to be told of.
    pub fn next_status_change(&mut self) -> Option<AgentStatus> {
        self.status.next_change(self.status())
    }

    /// The failure that the game has been told of, for the present goal.
    pub(crate) fn failure(&self) -> Option<Failure> {
        let is_current =
            self.current.leader.is_some() || self.status.own_serial == self.goal.serial;
        self.status.failure().filter(|_| is_current)
    }

    /// Whether another body keeps the agent from walking.
    pub(crate) fn is_held_up(&self, spaces: &Spaces) -> bool {
        self.ask(spaces, |own, space| Some(own.is_held_up(space))) == Some(true)
    }

    /// How many times the agent has planned.
    pub fn search_count(&self) -> u32 {
        self.search_count
    }

    /// What is left of the path.
    pub fn path(&self, spaces: &Spaces) -> Option<Path> {
        self.ask(spaces, |own, space| own.path(space, self.profile.as_deref(), self.current.speed))
    }

    /// The length of what is left of the last path, whichever goal that was for.
    pub(crate) fn way_left(&self, spaces: &Spaces) -> Option<f32> {
        self.ask(spaces, |own, space| own.remaining_distance(space))
    }

    /// The length of what is left of the path to the present goal.
    pub fn remaining_distance(&self, spaces: &Spaces) -> Option<f32> {
        let is_current =
            self.status() != AgentStatus::Idle && self.status.own_serial == self.goal.serial;
        self.way_left(spaces).filter(|_| is_current)
    }

    pub fn next_position(&self, spaces: &Spaces) -> Option<Vec3> {
        self.ask(spaces, |own, space| own.next_position(space))
    }

    /// The link, ladder, door or platform that the agent uses or waits for.
    pub fn facility(&self, spaces: &Spaces) -> Option<NodeId> {
        self.ask(spaces, |own, space| own.facility(space))
    }

    pub fn link_progress(&self, spaces: &Spaces) -> Option<LinkProgress> {
        self.ask(spaces, |own, space| own.link_progress(space)).or(self.parked_link)
    }

    /// Ends a crossing, at the far end or wherever the body is.
    pub fn leave_link(&mut self, is_across: bool, spaces: &mut Spaces) {
        if let Some(space) = self.working_space().and_then(|key| spaces.get_mut(key)) {
            self.locomotor.leave_link(is_across, space);
        }
        self.parked_link = None;
        if self.is_link_announced {
            self.status.current = AgentStatus::Moving;
            self.body_state.is_falling = !is_across;
        }
    }

    pub fn is_link_announced(&self) -> bool {
        self.is_link_announced
    }

    /// Notes whether the game takes the agent to be on a link. Returns whether it did before.
    pub fn set_link_announced(&mut self, is_announced: bool) -> bool {
        std::mem::replace(&mut self.is_link_announced, is_announced)
    }

    /// Starts afresh from a saved state, once the goal has been loaded.
    pub(crate) fn resume(&mut self, saved: Resumption, spaces: &mut Spaces) {
        // A saved home counts as the game's own only if the game has set this agent's too.
        self.home.is_automatic |= self.home.position.is_none();
        self.home.position = saved.home;
        self.home.goal_serial = saved.is_going_home.then_some(self.goal.serial);
        match self.working_space().and_then(|key| spaces.get_mut(key)) {
            Some(space) => self.locomotor.restart(saved.link, space),
            None => self.parked_link = saved.link,
        }
        self.body_state.shove = Shove::default();
        self.status.expect(saved.failure);
        self.status.own_serial = self.goal.serial;
        self.status.current = match saved.link {
            Some(_) => AgentStatus::OnLink,
            None if self.goal.arrival.is_reached() => AgentStatus::Arrived,
            None => AgentStatus::Waiting,
        };
    }
}
