//! Doors, lifts and link queues: whose turn it is, and what the game is asked to open or move.
//!
//! One `Traffic` serves all the agents and hordes of a world, whatever their way of moving. In each
//! tick they say what they need, and `Traffic::finish_tick` then shuts doors and calls lifts.

mod boarding;
mod claim;
mod door_queue;
mod doors;
mod lifts;
mod links;

pub use boarding::{Ride, serve_platform};
pub use claim::{Claim, Claimant, Stage, Want};
pub use door_queue::serve_door;
pub use doors::Doors;
pub use lifts::{LiftState, Lifts, Need};
pub use links::{LinkRule, Occupancy, serve_link};

use crate::base::NodeId;
use crate::nav::world::NavWorld;
use glam::Vec3;

/// What agents between them want the game to do with a door or a platform.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TrafficEvent {
    /// The last agent is through a door that closes behind them.
    DoorLeft(NodeId),
    StopRequested(NodeId, usize),
}

/// An agent or an obstacle that stands somewhere.
#[derive(Clone, Copy, Debug)]
pub struct RoundObstacle {
    /// The obstacle's position. It may be its feet or its middle.
    pub feet: Vec3,
    pub radius: f32,
}

#[derive(Default)]
pub struct Traffic {
    pub doors: Doors,
    pub lifts: Lifts,
    pub occupancy: Occupancy,
}

impl Traffic {
    /// Lets the time of one tick pass, before any agent has its turn.
    pub fn begin_tick(&mut self, delta: f32) {
        self.doors.swing(delta);
        self.lifts.pass_time(delta);
        self.occupancy.begin_tick();
    }

    /// Answers what was needed in this tick. No door is shut on any of the `bystanders`.
    pub fn finish_tick(
        &mut self,
        nav: &NavWorld,
        bystanders: impl Iterator<Item = RoundObstacle> + Clone,
    ) -> Vec<TrafficEvent> {
        let mut events = Vec::new();
        self.lifts
            .dispatch(|platform, stop| events.push(TrafficEvent::StopRequested(platform, stop)));
        self.doors.close_unused(nav, bystanders, |door| events.push(TrafficEvent::DoorLeft(door)));
        events
    }
}

#[cfg(test)]
mod door_tests;
#[cfg(test)]
mod lift_tests;
#[cfg(test)]
mod link_tests;
#[cfg(test)]
mod tests;
