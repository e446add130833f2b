//! Moves the character that hangs on a wall: with the wall, along it, and round its corners.

use crate::class::{ancestors, node_from};
use crate::scene::{Geometry, ThreeD, is_out_of_physics};
use godot::classes::{CharacterBody3D, Engine, PhysicsBody3D};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::glam::{Affine3A, Vec3, Vec3Swizzles};
use prowl_core::tactics::{CornerTurn, Stance};

/// The most physics ticks between two moves. After a longer pause, the character has let go.
const MAX_PAUSE: u64 = 3;
/// The metres by which the game may move a character between two moves without ending its hold.
const MAX_DISPLACEMENT: f32 = 0.01;
/// The metres by which a character may miss a stance and still count as having reached it.
const ARRIVAL_TOLERANCE: f32 = 0.05;
/// The least upward part of a normal that counts as a floor, which is a slope of about 45 degrees.
const MIN_FLOOR_NORMAL_Y: f32 = 0.7;

/// What a character held after its last move.
#[derive(Clone, Copy)]
pub struct Hold {
    pub collider: NodeId,
    /// The collider's global transform after the move.
    placement: Affine3A,
    /// The physics tick of the move.
    tick: u64,
    /// The climbing node's global position after the move.
    position: Vec3,
    /// The corner that the character is in the middle of rounding.
    pub corner: Option<CornerTurn>,
}

fn placement_of(collider: NodeId) -> Option<Affine3A> {
    let node = node_from::<Node3D>(collider).filter(|node| node.is_inside_tree())?;
    Some(ThreeD::global_transform(&node)).filter(|placement| placement.inverse().is_finite())
}

/// A climbing node, and the character that it moves.
pub struct HangingBody<'a> {
    node: &'a Gd<Node3D>,
    pub body: Gd<Node3D>,
}

impl Hold {
    /// Whether the character still has this hold. It is lost once the game pauses its climbing, or
    /// puts the character somewhere else.
    pub fn is_kept_by(&self, node: &Gd<Node3D>) -> bool {
        Engine::singleton().get_physics_frames() <= self.tick + MAX_PAUSE
            && node.is_inside_tree()
            && ThreeD::position(node).distance(self.position) < MAX_DISPLACEMENT
    }
}

impl<'a> HangingBody<'a> {
    /// Finds the character that a climbing node moves: the nearest character body above it, or else
    /// its parent. Returns `None` outside the tree.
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

    /// Records that the character now holds `collider`.
    pub fn hold(&self, collider: NodeId, corner: Option<CornerTurn>) -> Hold {
        Hold {
            collider,
            placement: placement_of(collider).unwrap_or_default(),
            tick: Engine::singleton().get_physics_frames(),
            position: self.stance().position,
            corner,
        }
    }

    /// Moves the character as far as the collider that it holds has moved. Returns the hold, unless
    /// it has been lost.
    pub fn follow(&mut self, hold: Option<Hold>) -> Option<Hold> {
        let mut hold = hold.filter(|hold| hold.is_kept_by(self.node))?;
        if let Some(now) = placement_of(hold.collider).filter(|&now| now != hold.placement) {
            let motion = now * hold.placement.inverse();
            let Stance { position, inward } = self.stance();
            let turned = motion.transform_vector3(Vec3::new(inward.x, 0.0, inward.y)).xz();
            self.turn(inward.angle_to(turned));
            self.body
                .global_translate(ThreeD::to_engine(motion.transform_point3(position) - position));
            hold.corner.iter_mut().for_each(|corner| corner.carry(&motion));
        }
        Some(hold)
    }

    /// Turns the character about the climbing node, by an angle in radians from X toward Z.
    pub fn turn(&mut self, angle: f32) {
        if angle.abs() > 1e-5 {
            let before = self.stance().position;
            self.body.global_rotate(Vector3::UP, -angle);
            let drift = before - self.stance().position;
            self.body.global_translate(ThreeD::to_engine(drift));
        }
    }

    /// Moves the character to a stance, with collision. Returns whether it got there.
    pub fn move_to(&mut self, stance: Stance) -> bool {
        self.turn(self.stance().inward.angle_to(stance.inward));
        self.slide(stance.position - self.stance().position);
        self.stance().position.distance(stance.position) < ARRIVAL_TOLERANCE
    }

    /// Moves the character `length` metres to the right round a corner. Returns the rest of the turn,
    /// or `None` when it is over. A turn that is blocked does not advance.
    pub fn round_corner(&mut self, mut corner: CornerTurn, length: f32) -> Option<CornerTurn> {
        let before = corner;
        let (stance, is_over) = corner.advance(length);
        if !self.move_to(stance) {
            return Some(before);
        }
        if is_over { None } else { Some(corner) }
    }

    /// Moves the character with collision, sliding along what it hits. Returns whether it hit a
    /// floor.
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
        let normal = collision.get_normal();
        let remainder = collision.get_remainder();
        body.move_and_collide(remainder - normal * remainder.dot(normal));
        normal.y > MIN_FLOOR_NORMAL_Y
    }
}
