//! What an agent asks of the engine: about the body that it moves, and about other nodes.
//!
//! Lengths are metres. A game's engine implements these traits, and so do core's tests.

use super::motion::Run;
use super::placement::Placement;
use super::stairs::BodyShape;
use crate::base::{NodeId, View};
use glam::{Affine3A, Vec3};

/// The nodes of a 2D or 3D scene.
pub trait Scene {
    /// The scene's own units in a metre. The senses and saved states are in those.
    fn units_per_metre(&self) -> f32;
    /// Whether a node has not been freed.
    fn exists(&self, node: NodeId) -> bool;
    /// Whether a node has a position in this dimension, in the tree or not.
    fn can_be_target(&self, node: NodeId) -> bool;
    /// Whether a node of any class is in the tree.
    fn is_in_tree(&self, node: NodeId) -> bool;
    /// A node's global transform, or `None` unless it is in the tree.
    fn pose_of(&self, node: NodeId) -> Option<Affine3A>;
    /// The point of a 2D character that is on the ground, in its own space. Its origin may be well above that.
    fn feet_of(&self, node: NodeId, view: View) -> Option<Vec3>;
    /// The middle of a character's shapes in its own space, and the radius of the ball round them.
    fn ball_round(&self, node: NodeId) -> Option<(Vec3, f32)>;
    /// A node's ancestors, nearest first.
    fn ancestors_of(&self, node: NodeId) -> Vec<NodeId>;
    /// The node whose colliders count as a target's own. For a marker on a character, that is the character.
    fn body_of(&self, target: NodeId) -> NodeId;

    fn position_of(&self, node: NodeId) -> Option<Vec3> {
        Some(self.pose_of(node)?.translation.into()).filter(|place: &Vec3| place.is_finite())
    }
}

/// How the engine moves a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BodyKind {
    /// It slides along what it meets.
    Character,
    /// It is pushed by its velocity.
    Rigid,
    /// It is put where it is told, and only its locomotor keeps it out of walls.
    Plain,
}

/// What a body has run into. Of several, the one that is listed first counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum ObstacleKind {
    LooseProp,
    FrozenProp,
    /// The character of another agent.
    Agent,
    Character,
    #[default]
    Level,
}

/// Who may pass through a body.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Passers {
    pub agents: bool,
    pub all_characters: bool,
    /// The body of a companion's leader.
    pub leader: Option<NodeId>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct BodySize {
    pub radius: f32,
    pub height: f32,
    /// How far a 3D body's origin is above its feet.
    pub origin_height: f32,
    /// As in a [`BodyShape`].
    pub shoulder: f32,
    /// The point of a 2D body that is on the ground, in its own space.
    pub feet: Vec3,
    /// In a side view, the width of the level part of the body's underside.
    pub sole_width: f32,
    /// The layers that the body collides with.
    pub mask: u32,
}

/// The character that an agent moves. It is in the tree for as long as the agent has it.
pub trait Body {
    fn node(&self) -> NodeId;
    fn kind(&self) -> BodyKind;
    /// Whether the body has a collider, with which it can touch a target.
    fn can_collide(&self) -> bool;
    fn pose(&self) -> Affine3A;
    /// `None` for a body without shapes.
    fn measure(&self, view: View) -> Option<BodySize>;

    /// Moves the body, and returns where its origin is afterwards. A game's script may run meanwhile.
    fn apply(&self, command: &BodyCommand) -> Vec3;
    /// Zeroes the velocity along the ground, and the turning too if `stops_turning`. A body that `flies` also
    /// stops rising or sinking.
    fn halt(&self, view: View, stops_turning: bool, flies: bool);
    /// Adds to the body's speed along the view's up.
    fn toss(&self, view: View, speed: f32);

    /// A character's velocity, as its last move left it.
    fn velocity(&self) -> Vec3;
    /// Whether a character stands on a floor.
    fn is_on_floor(&self) -> bool;
    /// The velocity at which a moving floor carried a character in its last move.
    fn floor_velocity(&self) -> Vec3;

    /// Whether the body touches a target.
    fn touches(&self, probe: TouchProbe) -> bool;
    /// What is in the way of a level `motion`. A character tells what its last move has met, and makes no query.
    fn obstacle_along(&self, motion: Vec3) -> Option<(NodeId, ObstacleKind)>;
    /// Lifts a 3D rigid body by `rise`, if a step of at most `max_step` is all that stops a level `motion`.
    fn mount_step(&self, _motion: Vec3, _max_step: f32, _rise: f32) {}
    /// Has a character that floats heed floors, since it has landed and is to walk.
    fn ground(&self) {}
    /// Whether the engine gives a 3D rigid body no gravity.
    fn is_weightless(&self) -> bool {
        false
    }
    /// Keeps the body from colliding with the bodies that it carries, such as hitboxes.
    fn ignore_own_parts(&self) {}
    /// Speeds a rigid body up to a velocity, with at most `max_impulse`.
    fn push(&self, prop: NodeId, velocity: Vec3, max_impulse: f32);
    /// Has some of the characters nearby pass through the body. Call it in each tick for as long as they do, and once with `None`.
    fn set_passable(&self, passers: Option<Passers>);
    /// The first point of the level that the body would collide with on a segment.
    fn cast_for_floor(&self, from: Vec3, to: Vec3) -> Option<Vec3>;
    /// Which of these platforms' bodies, or of any others that move, carries a point.
    fn platform_under(&self, point: Vec3, view: View, platforms: &[NodeId]) -> Option<NodeId>;

    /// Starts loading the body's memory, because its turn comes next.
    fn prefetch(&self) {}
}

#[derive(Clone, Copy)]
pub struct TouchProbe {
    pub target: NodeId,
    /// The offset from the body to the target.
    pub gap: Vec3,
    /// The body has just been moved, so its last collisions tell, which spares a query.
    pub has_moved: bool,
    /// The target only carries the goal, so to stand on it is not to touch the goal.
    pub carries_goal: bool,
}

/// All that is done to a body in one tick.
#[derive(Clone, Copy, Debug)]
pub struct BodyCommand {
    /// The body's global transform before the move.
    pub pose: Affine3A,
    pub movement: BodyMovement,
    pub turn: Turn,
    pub has_gravity: bool,
    pub delta: f32,
}

#[derive(Clone, Copy, Debug)]
pub enum BodyMovement {
    /// The body moves at a velocity, and by the `carriage` of its platform unless physics sees to that.
    Slide {
        velocity: Vec3,
        carriage: Vec3,
        stairs: Option<StairClimb>,
        /// A character that catches on a wall slides along it at its full speed.
        rounds_corners: bool,
    },
    /// The body's origin is put somewhere without collision. A character keeps `velocity`, for its animation.
    Place {
        origin: Vec3,
        velocity: Vec3,
    },
    Run(Run),
    /// The body moves at a velocity in any direction, and gravity is kept from it.
    Fly {
        velocity: Vec3,
        /// A 3D character may be put at the step's end without a slide, if the engine finds nothing there.
        may_place: bool,
    },
}

/// What a 3D character needs to know to get over steps.
#[derive(Clone, Copy, Debug)]
pub struct StairClimb {
    pub shape: BodyShape,
    pub origin_height: f32,
    /// How far the body is to go on.
    pub room: f32,
    /// The level has just been shifted, which the engine would take for a motion of the floor.
    pub has_shifted: bool,
    /// Where the body may be put without a slide, if the engine finds nothing else there.
    pub placement: Option<Placement>,
}

/// Angles are radians, from X toward Z.
#[derive(Clone, Copy, Debug, Default)]
pub struct Turn {
    pub angle: f32,
    /// The agent decides how the body turns, so a rigid body's spin is set even if it is 0.
    pub is_controlled: bool,
    /// A node that is turned in place of the body, and its angle.
    pub other_node: Option<(NodeId, f32)>,
    /// A 2D node that is mirrored, and whether it is to face left.
    pub mirrored: Option<(NodeId, bool)>,
    /// A 3D node that is rolled, and the angle about its own Z.
    pub rolled: Option<(NodeId, f32)>,
}
