//! Moves the character that hangs on a wall: with the wall, along it, and round its corners.

use crate::class::{ancestors, node_from};
use crate::scene::{Geometry, ThreeD, is_out_of_physics};
use godot::classes::{CharacterBody3D, Engine, PhysicsBody3D};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::glam::{Affine3A, Vec3, Vec3Swizzles};
use prowl_core::tactics::{CornerTurn, Stance};

/// Physics ticks without a move, after which a character has let go.
const MAX_PAUSE: u64 = 3;

/// What a character held after its last move.
#[derive(Clone, Copy)]
pub struct Hold {
    pub collider: NodeId,
    placement: Affine3A,
    /// The tick, and where the climbing node was left.
    left: (u64, Vec3),
    pub corner: Option<CornerTurn>,
}

fn placement_of(collider: NodeId) -> Option<Affine3A> {
    let node = node_from::<Node3D>(collider).filter(|node| node.is_inside_tree())?;
    Some(ThreeD::global_transform(&node)).filter(|placement| placement.inverse().is_finite())
}

/// A climbing node, and the character that it moves.
pub struct Hanger<'a> {
    node: &'a Gd<Node3D>,
    pub body: Gd<Node3D>,
}

impl Hold {
    /// False once the game has paused its climbing, or has put the character somewhere else.
    pub fn is_kept_by(&self, node: &Gd<Node3D>) -> bool {
        Engine::singleton().get_physics_frames() <= self.left.0 + MAX_PAUSE
            && node.is_inside_tree()
            && ThreeD::position(node).distance(self.left.1) < 0.01
    }
}

impl<'a> Hanger<'a> {
    /// The nearest character body above a node in the tree, or else its parent.
    pub fn of(node: &'a Gd<Node3D>) -> Option<Self> {
        if !node.is_inside_tree() {
            return None;
        }
        let character = ancestors(node).find_map(|above| above.try_cast::<CharacterBody3D>().ok());
        Some(Self { node, body: character.map(Gd::upcast).or_else(|| node.get_parent_node_3d())? })
    }

    pub fn stance(&self) -> Stance {
        let transform = ThreeD::global_transform(self.node);
        Stance {
            position: transform.translation.into(),
            inward: -transform.matrix3.z_axis.xz().normalize_or_zero(),
        }
    }

    pub fn hold(&self, collider: NodeId, corner: Option<CornerTurn>) -> Option<Hold> {
        let left = (Engine::singleton().get_physics_frames(), self.stance().position);
        Some(Hold { collider, placement: placement_of(collider).unwrap_or_default(), left, corner })
    }

    /// Moves it as what it holds has moved. Returns the hold, if it still has it.
    pub fn follow(&mut self, hold: Option<Hold>) -> Option<Hold> {
        let mut hold = hold.filter(|hold| hold.is_kept_by(self.node))?;
        if let Some(now) = placement_of(hold.collider).filter(|&now| now != hold.placement) {
            let (motion, Stance { position, inward }) =
                (now * hold.placement.inverse(), self.stance());
            let turned = motion.transform_vector3(Vec3::new(inward.x, 0.0, inward.y)).xz();
            self.turn(inward.angle_to(turned));
            self.body
                .global_translate(ThreeD::to_engine(motion.transform_point3(position) - position));
            hold.corner.iter_mut().for_each(|corner| corner.carry(&motion));
        }
        Some(hold)
    }

    /// About the climbing node, from X toward Z.
    pub fn turn(&mut self, angle: f32) {
        if angle.abs() > 1e-5 {
            let before = self.stance().position;
            self.body.global_rotate(Vector3::UP, -angle);
            let drift = before - self.stance().position;
            self.body.global_translate(ThreeD::to_engine(drift));
        }
    }

    /// With collision. Returns whether it got there.
    pub fn take(&mut self, stance: Stance) -> bool {
        self.turn(self.stance().inward.angle_to(stance.inward));
        self.slide(stance.position - self.stance().position);
        self.stance().position.distance(stance.position) < 0.05
    }

    /// Goes on round a corner, `length` to the right. Returns what is left of the turn.
    pub fn round(&mut self, mut corner: CornerTurn, length: f32) -> Option<CornerTurn> {
        let before = corner;
        let (stance, is_over) = corner.advance(length);
        if self.take(stance) { Some(corner).filter(|_| !is_over) } else { Some(before) }
    }

    /// With collision. Returns whether it came down on a floor.
    pub fn slide(&mut self, motion: Vec3) -> bool {
        let motion = ThreeD::to_engine(motion);
        let Ok(mut body) = self.body.clone().try_cast::<PhysicsBody3D>() else {
            self.body.global_translate(motion);
            return false;
        };
        if is_out_of_physics(&body) {
            return false;
        }
        if let Ok(mut character) = self.body.clone().try_cast::<CharacterBody3D>() {
            character.set_velocity(Vector3::ZERO);
        }
        let Some(collision) = body.move_and_collide(motion) else { return false };
        let (normal, remainder) = (collision.get_normal(), collision.get_remainder());
        body.move_and_collide(remainder - normal * remainder.dot(normal));
        normal.y > 0.7
    }
}
