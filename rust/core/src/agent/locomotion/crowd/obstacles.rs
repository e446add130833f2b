//! What agents avoid besides each other.

use super::agents::Crowd;
use super::avoidance::Body;
use crate::base::{NodeId, OrderedMap};
use crate::nav::world::{Feature, NavWorld};
use glam::{Vec3, Vec3Swizzles};

/// Seconds for which an obstacle has to be still before it is planned round.
const CARVE_DELAY: f32 = 0.5;
/// The share of its radius by which a still one may creep.
const CREEP: f32 = 0.1;
/// Radii a second. Anything faster has been teleported.
const MAX_SPEED: f32 = 200.0;

#[derive(Clone, Copy, Debug)]
pub struct ObstacleInput {
    pub center: Vec3,
    pub radius: f32,
    pub carves: bool,
}

pub(super) struct Obstacle {
    pub body: Body,
    /// Where it has stood, and for how many seconds.
    rest: (Vec3, f32),
}

pub(super) type Obstacles = OrderedMap<NodeId, Obstacle>;

impl Crowd {
    /// Call it in each tick for each obstacle.
    pub fn move_obstacle(
        &mut self,
        nav: &mut NavWorld,
        node: NodeId,
        input: ObstacleInput,
        delta: f32,
    ) {
        let ObstacleInput { center, radius, carves } = input;
        let new =
            || Obstacle { body: Body { feet: center, ..Body::default() }, rest: (center, 0.0) };
        let Obstacle { body, rest } = self.obstacles.entry(node).or_insert_with(new);
        let velocity =
            Some((center - body.feet).xz() / delta).filter(|v| v.length() < MAX_SPEED * radius);
        *body = Body::of_obstacle(center, radius, velocity.unwrap_or_default());
        let is_still = rest.0.distance(center) <= CREEP * radius;
        *rest = if is_still { (rest.0, rest.1 + delta) } else { (center, 0.0) };
        let is_carved = carves && rest.1 >= CARVE_DELAY;
        nav.set_feature(node, is_carved.then_some(Feature::Obstacle { center: rest.0, radius }));
    }

    pub fn remove_obstacle(&mut self, nav: &mut NavWorld, node: NodeId) {
        self.obstacles.swap_remove(&node);
        nav.set_feature(node, None);
    }
}
