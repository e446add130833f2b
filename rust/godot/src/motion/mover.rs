//! A goal, and the settings for going there.

use super::bodies::{Motion, Parent};
use crate::engine::ticker;
use crate::engine::{Dimension, id_of, own_body};
use crate::save::Paths;
use godot::prelude::*;
use prowl_core::NodeId;
use prowl_core::glam::{Affine3A, Vec3, Vec3Swizzles};
use prowl_core::motion::{Arrival, turn_toward};
use prowl_core::save;
use std::cell::Cell;
use std::rc::Rc;

/// The gap of a mover that cannot arrive in this tick, however near the goal is.
pub const OUT_OF_REACH: Vec3 = Vec3::new(1e12, 0.0, 0.0);

pub enum Goal<D: Dimension> {
    /// A node, and the body that counts as touching it.
    Node(Gd<D::Spatial>, Option<NodeId>),
    Position(Vec3),
}

/// Where a mover takes its parent in one tick.
#[derive(Clone, Copy)]
pub struct Drive {
    pub velocity: Vec3,
    pub goal: Vec3,
    /// Faces the goal even without `face_target`.
    pub face_goal: bool,
    /// Leaves gravity out.
    pub hover: bool,
    pub delta: f32,
}

/// The properties and state that all movers share.
pub struct Mover<D: Dimension> {
    pub enabled: bool,
    pub move_speed: f64,
    pub stop_distance: f64,
    pub auto_rotate: bool,
    pub face_target: bool,
    pub use_model_front: bool,
    pub rotation_lerp: f64,
    pub move_parent: bool,
    pub apply_gravity: bool,
    pub show_debug: bool,
    pub goal: Option<Goal<D>>,
    /// Counts the goals that it has been given.
    pub goal_serial: u32,
    pub arrival: Arrival,
    pub desired_velocity: Vec3,
    pub parent: Option<Rc<Parent<D>>>,
    /// The parent's velocity is ours, and has to be zeroed when we let go.
    pub(super) driving: bool,
}

impl<D: Dimension> Default for Mover<D> {
    fn default() -> Self {
        let (move_speed, stop_distance) = if D::IS_3D { (3.0, 1.0) } else { (150.0, 32.0) };
        Self {
            enabled: true,
            move_speed,
            stop_distance,
            auto_rotate: true,
            face_target: false,
            use_model_front: false,
            rotation_lerp: 0.2,
            move_parent: true,
            apply_gravity: true,
            show_debug: false,
            goal: None,
            goal_serial: 0,
            arrival: Arrival::default(),
            desired_velocity: Vec3::ZERO,
            parent: None,
            driving: false,
        }
    }
}

impl<D: Dimension> Mover<D> {
    pub fn target(&self) -> Option<&Gd<D::Spatial>> {
        match &self.goal {
            Some(Goal::Node(node, _)) if node.is_instance_valid() => Some(node),
            _ => None,
        }
    }

    pub fn fixed_position(&self) -> Option<Vec3> {
        if let Some(Goal::Position(position)) = self.goal { Some(position) } else { None }
    }

    pub fn has_goal(&self) -> bool {
        self.target().is_some() || self.fixed_position().is_some()
    }

    /// For use in a tick. `None` also for a target that is out of the tree.
    pub fn goal_position(&self) -> Option<Vec3> {
        thread_local!(static LAST_READ: Cell<(u64, NodeId, Option<Vec3>)> = const { Cell::new((0, NodeId(0), None)) });
        let Some(Goal::Node(node, _)) = &self.goal else { return self.fixed_position() };
        // A crowd mostly chases one target.
        let (moment, id, _) = LAST_READ.get();
        if (moment, id) != (ticker::moment(), id_of(node)) {
            let in_tree = self.target().filter(|node| node.upcast_ref::<Node>().is_inside_tree());
            LAST_READ.set((
                ticker::moment(),
                id_of(node),
                in_tree.map(D::position).filter(|position| position.is_finite()),
            ));
        }
        LAST_READ.get().2
    }

    pub fn set_goal(&mut self, goal: Option<Goal<D>>) {
        self.goal = goal;
        self.goal_serial = self.goal_serial.wrapping_add(1);
        self.arrival = Arrival::default();
    }

    pub fn save(&self, paths: &Paths) -> save::Mover {
        let target = self.target().and_then(|target| paths.of(id_of(target)));
        save::Mover {
            target,
            position: self.fixed_position().map(save::point),
            reached: self.arrival.is_reached(),
            ..Default::default()
        }
    }

    pub fn load(&mut self, saved: &save::Mover, paths: &Paths) {
        let target =
            saved.target.as_ref().and_then(|path| crate::engine::node_from(paths.node(path)?));
        self.set_goal(
            target
                .map(|node| Goal::Node(node, None))
                .or(saved.position.map(|point| Goal::Position(save::vector(point)))),
        );
        let goal = self.target().map(D::position).or(self.fixed_position());
        if let Some((goal, parent)) = goal.zip(self.parent.as_ref()).filter(|_| saved.reached) {
            self.arrival =
                Arrival::reached(goal - D::position(&parent.node), self.stop_distance as f32);
        }
        self.let_go_if_idle();
    }

    pub fn is_turning(&self) -> bool {
        self.auto_rotate || self.face_target
    }

    /// Zeroes the parent's horizontal velocity if it is ours, and leaves it to the game.
    pub fn let_go(&mut self) {
        if let Some(parent) = self.parent.as_ref().filter(|_| self.driving) {
            parent.halt(self.is_turning());
        }
        self.driving = false;
    }

    pub fn rest(&mut self) {
        self.desired_velocity = Vec3::ZERO;
        self.let_go();
    }

    /// Lets go as soon as a property says so, before the game's own code sets a velocity.
    pub fn let_go_if_idle(&mut self) {
        if !self.enabled || !self.has_goal() {
            self.rest();
        } else if !self.move_parent {
            self.let_go();
        }
    }

    /// Call when the node enters or leaves the tree, with the node if it is inside.
    pub fn attach(&mut self, node: Option<&Node>) {
        self.rest();
        self.parent = node.and_then(Parent::of).map(Rc::new);
    }

    pub fn motion(&self, transform: &Affine3A, drive: Drive) -> Motion {
        let front = if self.use_model_front { -D::FORWARD } else { D::FORWARD };
        let faces_goal = self.face_target || drive.face_goal;
        let wanted = if faces_goal {
            drive.goal - Vec3::from(transform.translation)
        } else {
            drive.velocity
        };
        let facing = transform.transform_vector3(front).xz();
        let turn = if faces_goal || self.auto_rotate {
            turn_toward(facing, wanted.xz(), self.rotation_lerp as f32, drive.delta)
        } else {
            0.0
        };
        Motion {
            velocity: drive.velocity,
            turn,
            gravity: self.apply_gravity && !drive.hover,
            delta: drive.delta,
        }
    }

    pub fn target_body(&mut self) -> Option<NodeId> {
        match &mut self.goal {
            Some(Goal::Node(node, body)) if node.is_instance_valid() => {
                Some(*body.get_or_insert_with(|| own_body::<D>(node)))
            }
            _ => None,
        }
    }
}
