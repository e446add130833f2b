//! A guard's place on its patrol route, which it keeps while it is away.

use super::shared::RandomState;
use super::tick::GuardScene;
use glam::Vec3;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum RouteOrder {
    #[default]
    Loop,
    PingPong,
    Random,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Waypoint {
    pub place: Vec3,
    /// The unit direction that the guard faces while it waits, or zero for any.
    pub facing: Vec3,
    /// Seconds for which the guard waits.
    pub wait_time: f32,
    /// The whole angle through which the guard looks around, in radians.
    pub look_around: f32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct RouteProgress {
    /// The waypoint that the guard is going to or waiting at. The route may have got shorter since.
    pub waypoint: usize,
    /// The guard is on the way back of a ping-pong route.
    pub is_backward: bool,
    /// The guard has left its route or post, and has to walk back before it patrols.
    pub is_away: bool,
    /// The direction that the guard faced in its first tick, which it takes again at its post.
    pub post_facing: Option<Vec3>,
}

impl RouteProgress {
    /// The current waypoint and its index, or `None` without a route.
    pub fn current(&self, scene: &impl GuardScene) -> Option<(usize, Waypoint)> {
        let (_, count) = scene.route();
        let index = self.waypoint.checked_rem(count)?;
        Some((index, scene.waypoint(index)?))
    }

    /// Moves on to the next waypoint. The route must have one.
    pub fn advance(&mut self, scene: &impl GuardScene, random: &mut RandomState) {
        let (order, count) = scene.route();
        let index = self.waypoint % count;
        let last = count - 1;
        self.is_backward = index > 0 && (self.is_backward || index == last);
        let next = match order {
            RouteOrder::PingPong if self.is_backward => index - 1,
            RouteOrder::Loop | RouteOrder::PingPong => index + 1,
            // Any waypoint but the current one is as likely.
            RouteOrder::Random => index + 1 + (random.draw() * last as f32) as usize % last.max(1),
        };
        self.waypoint = next % count;
    }
}
