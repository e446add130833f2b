//! The motion: what a locomotor wants done with a body in one tick. Lengths are metres.

use glam::{Vec2, Vec3};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Motion {
    /// The body is left as it is.
    #[default]
    Hold,
    /// The body has nowhere to go. It is stopped once, and then left to the game, so it neither falls nor turns.
    Rest,
    /// The body moves at a velocity, and knows nothing of stairs, shoves or platforms. A physics body keeps its
    /// own vertical speed. `heading` is the way to face in the XZ plane, or zero.
    Glide {
        velocity: Vec3,
        heading: Vec2,
    },
    Walk(Walk),
    /// The body is put at `feet`, whatever is in the way.
    Carry {
        feet: Vec3,
        heading: Vec3,
    },
    Run(Run),
    /// The body moves at a velocity in any direction, and has no weight.
    Fly {
        velocity: Vec3,
    },
}

/// A step over the ground, with stairs, shoves and moving platforms. It needs no map. The default
/// one stands, and still falls and turns.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Walk {
    /// The velocity over the floor. Its vertical part keeps to the mesh, for a body without physics.
    pub velocity: Vec3,
    /// The way to face, or zero.
    pub heading: Vec2,
    /// Where the path ends, if the way there is straight and that is the goal.
    pub end: Option<Vec3>,
    /// How far a platform has carried the body since the last tick.
    pub carriage: Vec3,
    /// Radians by which that platform has turned the body, from X toward Z.
    pub spin: f32,
    /// The body is on a platform or steps on or off one, or stands where one may yet be baked.
    pub is_aboard: bool,
}

/// A step in a side view, where the locomotor also decides how the body rises and falls.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Run {
    pub velocity: Vec3,
    /// The speed along X by which the body faces left or right.
    pub heading: f32,
    /// How far the body is first put down into a one-way platform.
    pub sink: f32,
    /// The body moves without collision, as on a ladder.
    pub is_carried: bool,
}
