//! What a follower is told in each tick, and what it has its body do.

use crate::base::NodeId;
use crate::nav::side::QueryFilter;
use crate::nav::side::SideGoal;
use glam::Vec2;

#[derive(Clone, Copy, Debug, Default)]
pub struct SideBody {
    pub feet: Vec2,
    /// As its last move left it.
    pub velocity: Vec2,
    pub is_on_floor: bool,
    /// It is stalled against a body that the map does not know.
    pub is_crowded: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct SideMoveRequest {
    /// Who has given it, and how many that one has given.
    pub id: (NodeId, u32),
    pub goal: SideGoal,
    pub stop_distance: f32,
    pub has_arrived: bool,
    /// Of the stopping distance, which it keeps.
    pub share: f32,
}

#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub body: SideBody,
    pub request: Option<SideMoveRequest>,
    pub query_filter: &'a QueryFilter,
    /// For walking and climbing.
    pub speed: f32,
    /// Of its walking. 0 is at once.
    pub acceleration: f32,
    pub stuck_time: f32,
    /// Its velocity is applied as it is. If not, the game's own controller reads its buttons.
    pub is_driven: bool,
    /// If not, the game takes it across each link.
    pub crosses_links: bool,
    /// Without a move request, it stops on a ladder rather than climb to the end.
    pub halts_on_ladders: bool,
    pub delta: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Buttons {
    /// A share of the running speed.
    pub run: f32,
    pub jump: bool,
    pub drop: bool,
    /// -1 is up.
    pub climb: f32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct SideMotion {
    pub velocity: Vec2,
    pub buttons: Buttons,
    /// Pixels by which it is first put down into a one-way platform.
    pub sink: f32,
    /// It moves without collision.
    pub is_carried: bool,
    /// The game is moving it.
    pub is_held: bool,
    /// While only a walk lies between it and its goal: the length of that, and how far the goal is overhead.
    pub gap: Option<Vec2>,
}
