//! What a way of moving has to do. Only `step` is required.

use super::map_listing::{MapId, MapKind};
use super::space::Space;
use crate::agent::movement::{
    AgentEvent, AgentSettings, AgentStatus, Body, BodySize, Contact, Gait, Gap, LinkProgress,
    Motion, MoveRequest, Posture, Shove,
};
use crate::base::NodeId;
use crate::nav::graph::Profile;
use crate::nav::query::Path;
use glam::{Vec2, Vec3};
use std::any::Any;
use std::rc::Rc;

/// One agent in one tick.
pub struct LocomotorInput<'a> {
    /// The agent's own node.
    pub node: NodeId,
    pub body: &'a dyn Body,
    pub size: &'a BodySize,
    /// The radius that the agent plans for. It is infinite if neither the game nor the body gives one.
    pub radius: f32,
    pub home: Option<Vec3>,
    /// The point of the body that is taken to the goal.
    pub feet: Vec3,
    /// `None` while the agent has nowhere to go.
    pub request: Option<MoveRequest>,
    /// Metres a second: the request's, or else the agent's own.
    pub speed: f32,
    /// The limits on speeding up and turning. A flank tactic's come before the agent's own.
    pub gait: Gait,
    /// The way that the body faces, if it has to walk the way that it faces.
    pub facing: Option<Vec2>,
    /// The level velocity that the agent wanted in the last tick.
    pub last_velocity: Vec3,
    pub shove: Shove,
    pub contact: &'a Contact,
    pub settings: &'a AgentSettings,
    pub posture: &'a Posture,
    /// Without a request, the body still falls, rides platforms and makes room.
    pub has_idle_physics: bool,
    pub profile: Option<&'a Rc<dyn Profile>>,
    /// The agent has been loaded since its level was shifted, so its places are the new ones already.
    pub is_loaded_after_shift: bool,
    /// The tick's length in seconds. It is above 0.
    pub delta: f32,
}

/// Where a motion has really taken a body.
pub struct Moved<'a> {
    pub body: &'a dyn Body,
    pub feet: Vec3,
    /// The body's origin, before the floor carried it. Other riders have yet to be carried in this tick.
    pub origin: Vec3,
    /// The offset from the origin to the feet.
    pub to_feet: Vec3,
}

/// A way of moving. It takes one move request in each tick and gives one motion.
///
/// A locomotor that needs a map is asked nothing until it has joined one.
pub trait Locomotor: Any {
    /// Decides this tick's motion. It pushes whatever the game should hear of to `events`.
    fn step(
        &mut self,
        input: &LocomotorInput,
        space: &mut Space,
        events: &mut Vec<AgentEvent>,
    ) -> Motion;

    /// Replaces that motion once all agents have had their `step`, for a locomotor whose agents move together.
    fn collect(&mut self, _space: &Space, _events: &mut Vec<AgentEvent>) -> Option<Motion> {
        None
    }

    /// Takes note of where the body has been moved to.
    fn note_move(&mut self, _moved: &Moved, _space: &mut Space) {}

    /// What is left between the body and its goal after a motion, from which the agent judges its
    /// arrival. `None` leaves the arrival as it was. `moved` is `None` if the body was left alone.
    fn gap_to(&self, request: &MoveRequest, moved: Option<&Moved>, _space: &Space) -> Option<Gap> {
        Some(Gap::direct(request.goal - (moved?.origin + moved?.to_feet)))
    }

    /// What the locomotor is doing. The agent itself knows when it has arrived, but not when it is stuck.
    /// Give `Blocked` then, and push `AgentEvent::Blocked` once, or a guard walks into a wall for ever.
    fn status(&self, _space: &Space) -> AgentStatus {
        AgentStatus::Moving
    }

    /// Whether others have kept the body from walking for a while.
    fn is_held_up(&self, _space: &Space) -> bool {
        false
    }

    /// The kind of map that the locomotor needs, if any.
    fn map_kind(&self) -> Option<MapKind> {
        None
    }

    /// Starts to work on a map of that kind, with the body's feet here.
    fn join(&mut self, _map: MapId, _feet: Vec3, _space: &mut Space) {}

    fn leave(&mut self, _space: &mut Space) {}

    /// Forgets its way, as after a load, and goes on across this link if there is one.
    fn restart(&mut self, _link: Option<LinkProgress>, _space: &mut Space) {}

    /// The link that the body is on.
    fn link_progress(&self, _space: &Space) -> Option<LinkProgress> {
        None
    }

    /// Ends a crossing, at the far end or wherever the body is.
    fn leave_link(&mut self, _is_across: bool, _space: &mut Space) {}

    /// Takes note that the body has been shoved. Returns true if the locomotor itself will move the body by that.
    fn take_shove(&mut self, _velocity: Vec3) -> bool {
        false
    }

    /// What is left of the path.
    fn path(&self, _space: &Space, _profile: Option<&dyn Profile>, _speed: f32) -> Option<Path> {
        None
    }

    fn remaining_distance(&self, _space: &Space) -> Option<f32> {
        None
    }

    /// The point that the body is heading for.
    fn next_position(&self, _space: &Space) -> Option<Vec3> {
        None
    }

    /// The link, ladder, door or platform that the body uses or waits for.
    fn facility(&self, _space: &Space) -> Option<NodeId> {
        None
    }
}
