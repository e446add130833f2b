//! The upright cylinder that stands for an agent or an obstacle in local avoidance.

use super::push::{Push, are_rivals};
use crate::base::{flat_distance, tuning};
use glam::{Vec2, Vec3};
use smallvec::SmallVec;

/// How many of the nearest bodies an agent avoids.
pub(super) const MAX_NEIGHBOURS: usize = 6;

tuning! {
    BODY: AvoidanceBodySettings {
        /// The distance that agents like to keep between their middles, as a multiple of their summed radii.
        /// At 1 their bodies would touch, and slow each other down.
        clearance: f32 = 1.15,
    }
}

/// The indices in `Avoidance` of some bodies, nearest first.
pub(super) type NearBodies = SmallVec<[u32; MAX_NEIGHBOURS]>;

/// What agents see of one another, or of an obstacle.
#[derive(Clone, Copy, Default)]
pub(super) struct AvoidanceBody {
    /// Where the body stands. An obstacle may give its middle instead.
    pub feet: Vec3,
    pub radius: f32,
    pub height: f32,
    /// The body's velocity relative to its floor.
    pub velocity: Vec2,
    /// The unit direction in which the body wants to go, or zero if it stands.
    pub heading: Vec2,
    /// A body with a higher priority gives way less. With `None` it takes no part in avoidance.
    pub priority: Option<f32>,
    pub is_obstacle: bool,
    /// The game's body did not move at the last tick's velocity, so others do not count on that
    /// velocity.
    pub is_pinned: bool,
    /// The agent steps aside when someone wants to get by.
    pub makes_room: bool,
    /// The agent has arrived, and lets others shoulder it aside. That lasts while it steps back to its
    /// place.
    pub is_settled: bool,
    /// Where the agent's path ends, unless it is in a queue.
    pub destination: Option<Vec3>,
    pub push: Option<Push>,
    /// The body's index in `Avoidance`.
    pub number: u32,
}

impl AvoidanceBody {
    pub fn of_obstacle(center: Vec3, radius: f32, velocity: Vec2) -> Self {
        let heading = if velocity.length() > radius { velocity.normalize() } else { Vec2::ZERO };
        let push = Push::of_obstacle(heading);
        Self {
            feet: center,
            radius,
            velocity,
            heading,
            priority: Some(1.0),
            is_obstacle: true,
            push,
            ..Self::default()
        }
    }

    /// How far apart two bodies like to keep their middles.
    pub fn clearance(&self, other: &Self) -> f32 {
        (self.radius + other.radius) * BODY.clearance
    }

    /// Whether both are bound for one place, so that neither makes room for the other.
    pub fn is_rival_of(&self, other: &Self) -> bool {
        are_rivals(self.destination, other.destination, self.clearance(other))
    }

    pub fn shares_storey_with(&self, other: &Self) -> bool {
        let rise = other.feet.y - self.feet.y;
        rise < self.height
            && -rise < if other.is_obstacle { self.height / 2.0 } else { other.height }
    }

    /// Whether this body is the target that stands at `goal`, which a chaser must not avoid.
    pub fn is_at(&self, goal: Vec3) -> bool {
        flat_distance(self.feet, goal)
            < if self.is_obstacle { self.radius } else { self.radius / 2.0 }
    }
}
