//! Declares the `VineClimber` class.

use super::vine_state::VineState;
use crate::class::rules::{Any, Finite, LAYERS_3D, Within};
use crate::class::{EnumValue, Shared, class_enum, properties};
use crate::nodes::node_class;
use crate::scene::{Geometry, ThreeD};
use godot::prelude::*;
use prowl_core::tactics::Limb as CoreLimb;

/// Lets a character climb freely on vines, nets or trunks, and slide along their edges.
///
/// Make it a child of the character, at its feet and facing the wall with -Z. Put the vines' bodies
/// or areas in the group `climbable`. While `is_on_vine` is true, call `climb` on each physics tick in
/// place of `move_and_slide`.
#[derive(GodotClass)]
#[class(tool, base = Node3D)]
pub struct VineClimber {
    state: Shared<VineState>,
    base: Base<Node3D>,
}

class_enum!(VineClimber.Limb {
    /// The limb at `left_hand`.
    LEFT_HAND = CoreLimb::LeftHand,
    /// The limb at `right_hand`.
    RIGHT_HAND = CoreLimb::RightHand,
    /// The limb at `left_foot`.
    LEFT_FOOT = CoreLimb::LeftFoot,
    /// The limb at `right_foot`.
    RIGHT_FOOT = CoreLimb::RightFoot,
});

#[godot_api]
impl VineClimber {
    /// Emitted when the vine runs out above. It is emitted again only after the climber has moved
    /// up or down.
    #[signal]
    fn top_reached();

    /// Emitted when the vine runs out below, or when the climber comes down to a floor.
    #[signal]
    fn bottom_reached();

    /// Returns the global displacement that `input` allows in `delta` seconds, without moving
    /// anything. `input.x` is right and `input.y` is up, and the length of `input` is capped at 1.
    #[func(gd_self)]
    fn resolve_move(this: Gd<Self>, input: Vector2, delta: f64) -> Vector3 {
        let state = this.bind().state.clone();
        ThreeD::to_engine(state.resolve_move(input, delta))
    }

    /// Moves the character as far as `input` allows, and along with whatever it holds. The
    /// character is the nearest character body above this node, or else the parent. It follows a
    /// curved wall at `wall_distance`, and goes round square corners. Returns how far the input
    /// moved it.
    #[func(gd_self)]
    fn climb(this: Gd<Self>, input: Vector2, delta: f64) -> Vector3 {
        let state = this.bind().state.clone();
        ThreeD::to_engine(state.climb(input, delta))
    }

    /// Returns true if at least two limbs have a hold.
    #[func]
    fn is_on_vine(&self) -> bool {
        self.state.is_on_vine()
    }

    /// Returns the global transform at which a limb holds on, for IK, with -Z into the wall. If the
    /// limb has no hold, the origin is `INF`.
    #[func]
    fn get_limb_target(&self, limb: EnumValue<Limb>) -> Transform3D {
        self.state.limb_target(limb.0).unwrap_or(Transform3D::new(Basis::IDENTITY, Vector3::INF))
    }
}

properties! { VineClimber;
    "" {
        /// Bodies and areas in this group can be held.
        climbable_group: StringName = Any;
        /// The collision layers of the vines, and of what gets in the way.
        collision_mask: u32 = LAYERS_3D;
        /// The speed of climbing at full input.
        climb_speed: f64 = Within::positive(5.0, "m/s");
        /// The gap that `climb` keeps between this node and the wall.
        wall_distance: f64 = Within::positive(2.0, "m");
        /// The length of the forward ray from each limb.
        reach: f64 = Within::positive(2.0, "m");
    }
    "Limbs" {
        /// The left hand's local position. A skeleton can set it on each frame.
        left_hand: Vector3 = Finite;
        /// The right hand's local position. A skeleton can set it on each frame.
        right_hand: Vector3 = Finite;
        /// The left foot's local position. A skeleton can set it on each frame.
        left_foot: Vector3 = Finite;
        /// The right foot's local position. A skeleton can set it on each frame.
        right_foot: Vector3 = Finite;
    }
    "Debug" {
        /// Draws the rays of the last move: green for a hold, red for a refusal, grey for a miss.
        show_debug: bool = Any;
    }
}
node_class!(VineClimber<VineState>: Node3D, Node3DNotification);
