//! What a crowd keeps of one agent from tick to tick.

use super::corridor::Corridor;
use super::crossing::Crossing;
use super::order::Order;
use super::sidestep::Sidestep;
use crate::nav::world::MapKey;
use glam::Vec3;

slotmap::new_key_type! {
    pub struct AgentKey;
}

#[derive(Default)]
pub(super) enum AgentState {
    #[default]
    Idle,
    /// It has an order and no path: the mesh or its turn to search has yet to come.
    Waiting,
    Moving,
    /// It stands at its goal, and keeps its path in case that moves.
    Arrived,
    OnLink(Box<Crossing>),
}

pub(super) struct Agent {
    pub map: MapKey,
    pub state: AgentState,
    /// The last order that it worked on.
    pub order: Option<Order>,
    pub corridor: Corridor,
    pub sidestep: Sidestep,
    pub next_position: Option<Vec3>,
    pub ticks_waited: u32,
    pub has_told_unreachable: bool,
}

impl Agent {
    pub fn new(map: MapKey) -> Self {
        Self {
            map,
            state: AgentState::Idle,
            order: None,
            corridor: Corridor::default(),
            sidestep: Sidestep::default(),
            next_position: None,
            ticks_waited: 0,
            has_told_unreachable: false,
        }
    }

    pub fn take_order(&mut self, order: Order) {
        match self.order.replace(order) {
            Some(last) if order.continues(&last) => {}
            Some(last) if order.nudges(&last) => self.corridor.move_goal(),
            _ => {
                self.corridor.start_over();
                (self.sidestep, self.has_told_unreachable) = (Sidestep::default(), false);
            }
        }
        self.settle_state();
    }

    /// For an agent that is not on a link.
    pub fn settle_state(&mut self) {
        self.state = match self.order {
            None => AgentState::Idle,
            Some(_) if !self.corridor.has_path() => AgentState::Waiting,
            Some(order) if order.has_arrived => AgentState::Arrived,
            Some(_) => AgentState::Moving,
        };
    }

    /// Returns whether it was on one.
    pub fn leave_link(&mut self, is_across: bool) -> bool {
        let was_on_link = matches!(self.state, AgentState::OnLink(_));
        if was_on_link {
            if is_across {
                self.corridor.pass_link()
            } else {
                self.corridor.fall()
            }
            self.settle_state();
        }
        was_on_link
    }
}
