//! What a follower is told in each tick, and what it has its body do.

use super::standers::EarlierStanders;
use crate::base::NodeId;
use crate::nav::side::{QueryFilter, SideGoal};
use glam::Vec2;

#[derive(Clone, Copy, Debug, Default)]
pub struct SideBody {
    pub feet: Vec2,
    /// The body's velocity, as its last move left it.
    pub velocity: Vec2,
    pub is_on_floor: bool,
    /// The body is stalled against another that the map does not know.
    pub is_crowded: bool,
    /// That body is a prop which cannot be pushed.
    pub is_at_fixed_prop: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct SideMoveRequest {
    /// The node that gave the request, and how many requests that node has given.
    pub id: (NodeId, u32),
    pub goal: SideGoal,
    pub stop_distance: f32,
    pub has_arrived: bool,
    /// The goal is a position, and no target.
    pub is_fixed: bool,
    /// The share of the stop distance that this agent keeps, so that several do not stand in one place.
    pub share: f32,
}

#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub body: SideBody,
    pub request: Option<SideMoveRequest>,
    pub query_filter: &'a QueryFilter,
    /// The speed of walking and climbing, in pixels a second.
    pub speed: f32,
    /// The acceleration of walking, in pixels a second squared. With 0 the speed changes at once.
    pub acceleration: f32,
    /// The body's speed along X in the last tick, without any shove. The follower fills it in.
    pub run_speed: f32,
    /// The other agents that stand at their goals, and have done so for longer than this one.
    pub standers: EarlierStanders<'a>,
    pub stuck_time: f32,
    /// The motion's velocity is applied as it is. Otherwise the game's own controller reads the buttons.
    pub is_driven: bool,
    /// The follower crosses links itself. Otherwise the game takes the body across each.
    pub crosses_links: bool,
    /// Without a move request, the agent stops on a ladder rather than climb to the end.
    pub halts_on_ladders: bool,
    pub delta: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Buttons {
    /// The share of the running speed to run at, from -1 for left to 1 for right.
    pub run: f32,
    pub jump: bool,
    pub drop: bool,
    /// The direction to climb in: -1 is up, 1 is down.
    pub climb: f32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct SideMotion {
    pub velocity: Vec2,
    pub buttons: Buttons,
    /// Pixels by which the body is first put down into a one-way platform, to drop through it. A negative number lifts
    /// it onto a step.
    pub sink: f32,
    /// The body moves without collision.
    pub is_carried: bool,
    /// The game is moving the body.
    pub is_held: bool,
    /// The agent stands at its goal, or as near to that as others leave room for.
    pub is_standing: bool,
    /// The length of the walk to the goal, and how far the goal is overhead. It is `None` while more
    /// than a walk lies between.
    pub gap: Option<Vec2>,
}
