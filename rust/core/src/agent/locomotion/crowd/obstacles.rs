//! The round obstacles that agents avoid besides each other. One that comes to rest is carved out of the
//! navmesh.

use super::body::AvoidanceBody;
use crate::base::{NodeId, OrderedMap, tuning};
use crate::nav::world::Feature;
use glam::{Vec2, Vec3, Vec3Swizzles};

tuning! {
    /// When an obstacle counts as moving or as still.
    OBSTACLE: ObstacleSettings {
        /// Seconds for which an obstacle has to be still before it is planned round. Less changes the
        /// mesh at every pause.
        carve_delay: f32 = 0.5,
        /// The share of its radius by which a still obstacle may creep. At 0 a body that jitters would
        /// never be carved.
        creep: f32 = 0.1,
        /// Radii a second above which an obstacle has been teleported. Without this limit, agents would
        /// dodge a jump as if it were a speed.
        max_speed: f32 = 200.0,
    }
}

#[derive(Clone, Copy, Debug)]
pub struct ObstacleInput {
    pub center: Vec3,
    pub radius: f32,
    pub carves: bool,
}

pub(super) struct Obstacle {
    pub body: AvoidanceBody,
    /// Where the obstacle has been standing, and for how many seconds.
    rest_place: Vec3,
    rest_time: f32,
}

pub(super) type Obstacles = OrderedMap<NodeId, Obstacle>;

impl Obstacle {
    pub fn new(center: Vec3) -> Self {
        Self {
            body: AvoidanceBody { feet: center, ..AvoidanceBody::default() },
            rest_place: center,
            rest_time: 0.0,
        }
    }

    /// Follows the obstacle for one tick. Returns the hole to carve in the navmesh, once it has come to rest.
    pub fn update(&mut self, input: ObstacleInput, delta: f32) -> Option<Feature> {
        let ObstacleInput { center, radius, carves } = input;
        let velocity = (center - self.body.feet).xz() / delta;
        let is_plausible = velocity.length() < OBSTACLE.max_speed * radius;
        self.body = AvoidanceBody::of_obstacle(
            center,
            radius,
            if is_plausible { velocity } else { Vec2::ZERO },
        );
        if self.rest_place.distance(center) <= OBSTACLE.creep * radius {
            self.rest_time += delta;
        } else {
            self.rest_place = center;
            self.rest_time = 0.0;
        }
        let is_carved = carves && self.rest_time >= OBSTACLE.carve_delay;
        is_carved.then_some(Feature::Obstacle { center: self.rest_place, radius })
    }
}
