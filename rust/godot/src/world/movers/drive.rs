//! How a mover moves and turns its parent in one tick.

use super::mover::Mover;
use super::sprite::TurnMode;
use crate::class::{id_of, node_from};
use crate::scene::{Motion, flip_node, turn_node};
use crate::world::WorldDimension;
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::crowd::{Compass, Gait, turn_toward};
use prowl_core::glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};

/// The most `rotation_lerp` of a guard that is looking about.
const WARY_TURN: f32 = 0.08;

/// Where a mover takes its parent in one tick.
#[derive(Clone, Copy)]
pub struct Drive {
    pub velocity: Vec3,
    /// The way that it faces unless it is told to look elsewhere, or zero.
    pub heading: Vec2,
    pub gaze: Turning,
    pub delta: f32,
}

/// How a mover turns in one tick. A flank tactic's comes before that of the agent that it leads.
#[derive(Clone, Copy, Default)]
pub struct Turning {
    /// What it faces in place of its way.
    pub focus: Option<Vec3>,
    pub turn_node: Option<NodeId>,
    pub turn_mode: TurnMode,
    pub gait: Gait,
}

impl Turning {
    pub fn or(self, other: Self) -> Self {
        Self {
            focus: self.focus.or(other.focus),
            turn_node: self.turn_node.or(other.turn_node),
            turn_mode: if self.turn_mode == TurnMode::Rotate {
                other.turn_mode
            } else {
                self.turn_mode
            },
            gait: self.gait.or(other.gait),
        }
    }

    fn node<D: WorldDimension>(&self) -> Option<Gd<D::Spatial>> {
        self.turn_node.and_then(in_tree::<D>)
    }
}

fn in_tree<D: WorldDimension>(node: NodeId) -> Option<Gd<D::Spatial>> {
    node_from::<D::Spatial>(node).filter(|node| node.upcast_ref::<Node>().is_inside_tree())
}

/// What is to be done to the parent, and to the node that is turned in its place.
pub struct Move<D: WorldDimension> {
    pub motion: Motion,
    /// The parent's turning is the mover's.
    pub is_turning: bool,
    turned: Option<(Gd<D::Spatial>, f32)>,
    /// The node that is mirrored, and whether it is to face left.
    flipped: Option<(NodeId, bool)>,
}

impl<D: WorldDimension> Move<D> {
    /// It can run a script.
    pub fn turn_other_node(&self) {
        let turned = self.turned.iter().filter(|(node, _)| node.is_instance_valid());
        turned.for_each(|(node, angle)| turn_node::<D>(node, *angle));
        self.flipped.inspect(|&(node, is_left)| flip_node(node, is_left));
    }
}

impl<D: WorldDimension> Mover<D> {
    /// `goal` is where it is bound.
    pub fn gaze(&self, goal: Option<Vec3>) -> Turning {
        let looked_at = self.look_target.and_then(in_tree::<D>).map(|node| D::position(&node));
        let is_parent =
            |node: NodeId| self.parent.as_ref().is_some_and(|parent| id_of(&parent.node) == node);
        Turning {
            focus: looked_at
                .filter(|point| point.is_finite())
                .or(self.glance)
                .or(goal.filter(|_| self.face_target)),
            turn_node: self.turn_node.filter(|&node| !is_parent(node)),
            turn_mode: self.turn_mode,
            gait: Gait {
                acceleration: self.acceleration as f32,
                max_turn_speed: self.max_turn_speed.to_radians() as f32,
            },
        }
    }

    /// The unit direction that it faces. `transform` is the parent's global one.
    pub fn facing(&self, transform: &Affine3A, gaze: &Turning) -> Vec2 {
        if let Some(own) = self.sprite.own.filter(|_| gaze.turn_mode != TurnMode::Rotate) {
            return own;
        }
        let front = if self.use_model_front { -D::FORWARD } else { D::FORWARD };
        let transform = gaze.node::<D>().map_or(*transform, |node| D::global_transform(&node));
        transform.transform_vector3(front).xz().normalize_or_zero()
    }

    /// `lead` is the gaze that it last moved by.
    pub fn present_facing(&self, lead: Turning) -> Vec2 {
        let transform = self.parent.as_ref().map(|parent| D::global_transform(&parent.node));
        self.facing(&transform.unwrap_or_default(), &self.gaze(None).or(lead))
    }

    /// The direction of a sprite that shows its facing.
    pub fn facing_index(&self) -> u8 {
        let (count, facing) =
            (self.facing_directions as u8, self.present_facing(Turning::default()));
        self.sprite.compass.index(count).unwrap_or_else(|| Compass::nearest(facing, count))
    }

    /// Its facing, if that holds back its walking.
    pub fn binding_facing(&self, transform: &Affine3A, gaze: &Turning) -> Option<Vec2> {
        let is_bound = gaze.gait.max_turn_speed > 0.0 && gaze.focus.is_none();
        let turns = self.auto_rotate && self.move_parent && self.rotation_lerp > 0.0;
        (is_bound && turns)
            .then(|| self.facing(transform, gaze))
            .filter(|&facing| facing != Vec2::ZERO)
    }

    pub fn is_turning(&self) -> bool {
        self.turn_node.is_none()
            && self.turn_mode == TurnMode::Rotate
            && (self.auto_rotate || self.face_target || self.look_target.is_some())
    }

    pub fn motion(
        &mut self,
        transform: &Affine3A,
        Drive { velocity, heading, gaze, delta }: Drive,
    ) -> Move<D> {
        let focus = gaze.focus.map(|point| (point - Vec3::from(transform.translation)).xz());
        let wanted = focus.or(self.auto_rotate.then_some(heading));
        let facing = wanted.map_or(Vec2::ZERO, |_| self.facing(transform, &gaze));
        let rate = (self.rotation_lerp as f32).min(if self.is_wary { WARY_TURN } else { 1.0 });
        let turn = turn_toward(facing, wanted.unwrap_or_default(), rate, delta);
        let (turn, rotates) =
            (gaze.gait.limit_turn(turn, delta), gaze.turn_mode == TurnMode::Rotate);
        if let Some(wanted) = wanted.filter(|_| !D::IS_3D) {
            let next = Vec2::from_angle(turn).rotate(facing).normalize_or(Vec2::X);
            self.sprite.own = (!rotates).then_some(next);
            // A turn that takes no time to speak of passes through no directions between.
            self.sprite.aim_at(facing, if gaze.gait.max_turn_speed > 0.0 { next } else { wanted });
        }
        let flipped = (gaze.turn_mode == TurnMode::FlipX).then(|| {
            let parent = self.parent.as_ref().map(|parent| id_of(&parent.node));
            gaze.turn_node.or(parent).zip(self.sprite.is_mirrored(delta))
        });
        let turned = gaze.node::<D>().filter(|_| rotates).map(|node| (node, turn));
        let turn = if rotates && turned.is_none() { turn } else { 0.0 };
        Move {
            motion: Motion {
                velocity,
                turn,
                gravity: self.apply_gravity,
                carriage: Vec3::ZERO,
                delta,
            },
            is_turning: wanted.is_some() && rotates && turned.is_none(),
            flipped: flipped.flatten(),
            turned,
        }
    }

    /// How to move the parent, whose global transform is given. `None` with `move_parent` off.
    pub fn drive(&mut self, transform: &Affine3A, drive: Drive) -> Option<Move<D>> {
        self.desired_velocity = drive.velocity.with_y(0.0);
        self.driving |= self.move_parent;
        let is_needed = self.move_parent || !D::IS_3D;
        is_needed.then(|| self.motion(transform, drive)).filter(|_| self.move_parent)
    }
}
