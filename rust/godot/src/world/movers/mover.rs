//! A goal, and the settings for going there.

use super::sprite::{Sprite, TurnMode};
use crate::class::{Behaviour, Warnings, id_of, node_from};
use crate::ffi::address_of;
use crate::scene::outlines::feet_of;
use crate::scene::{Parent, own_body};
use crate::world::WorldDimension;
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::crowd::{Arrival, Gap, GoalClock, MoveRequest, Spiral};
use prowl_core::glam::{Affine3A, Vec3};
use prowl_core::save::{self, NodePaths};
use std::cell::OnceCell;
use std::rc::Rc;

/// The target that a pass read last, and where it is. A crowd mostly chases one.
pub type LastTarget = Option<(NodeId, Option<Affine3A>)>;

pub enum Goal<D: WorldDimension> {
    /// A node, and the body that counts as touching it.
    Node(Gd<D::Spatial>, Option<NodeId>),
    /// As the game gave it, so that it outlasts a change of the ground scale.
    Position(D::Vector),
}

/// How a guard wants a mover to go to the goal that it has given it. They end with that goal, and leave
/// the mover's own properties as the game set them.
#[derive(Clone, Copy)]
pub struct GuardOrders {
    pub speed: f32,
    /// How near the mover has to come.
    pub reach: f32,
}

/// The properties and state that all movers share.
pub struct Mover<D: WorldDimension> {
    pub enabled: bool,
    pub move_speed: f64,
    pub stop_distance: f64,
    pub acceleration: f64,
    pub max_turn_speed: f64,
    pub look_target: Option<NodeId>,
    pub turn_node: Option<NodeId>,
    pub turn_mode: TurnMode,
    pub facing_directions: i64,
    pub auto_rotate: bool,
    pub face_target: bool,
    pub use_model_front: bool,
    pub rotation_lerp: f64,
    pub move_parent: bool,
    pub apply_gravity: bool,
    pub show_debug: bool,
    pub goal: Option<Goal<D>>,
    pub orders: Option<GuardOrders>,
    /// The lean that its guard's squad has given a flank tactic for this goal, negative to the left.
    pub squad_lean: Option<f32>,
    /// The point that its guard has it face.
    pub glance: Option<Vec3>,
    /// Its guard is looking about, and so turns slowly.
    pub is_wary: bool,
    /// Counts the goals that it has been given.
    pub goal_serial: u32,
    pub goal_clock: GoalClock,
    pub arrival: Arrival,
    pub desired_velocity: Vec3,
    pub sprite: Sprite,
    /// The point of the parent that is taken to the goal, in its own space.
    pub middle: Vec3,
    /// It walks on a mesh, and so makes for the same point of its target.
    pub is_on_mesh: bool,
    /// It is seen from the side, so that point is the soles, and gravity has a part in its velocity.
    pub is_side_on: bool,
    /// That point, once it has been measured.
    target_middle: OnceCell<Vec3>,
    pub parent: Option<Rc<Parent<D>>>,
    /// Where the engine keeps the parent. It is prefetched, never read.
    pub parent_address: *const u8,
    /// The parent's velocity is ours, and has to be zeroed when we let go.
    pub(super) driving: bool,
}

impl<D: WorldDimension> Default for Mover<D> {
    fn default() -> Self {
        let (move_speed, stop_distance) = if D::IS_3D { (3.0, 1.0) } else { (150.0, 32.0) };
        Self {
            enabled: true,
            move_speed,
            stop_distance,
            acceleration: 0.0,
            max_turn_speed: 0.0,
            look_target: None,
            turn_node: None,
            goal_clock: GoalClock::default(),
            turn_mode: TurnMode::default(),
            facing_directions: 0,
            sprite: Sprite::default(),
            middle: Vec3::ZERO,
            is_on_mesh: false,
            is_side_on: false,
            target_middle: OnceCell::new(),
            auto_rotate: true,
            face_target: false,
            use_model_front: false,
            rotation_lerp: 0.2,
            move_parent: true,
            apply_gravity: D::IS_3D,
            show_debug: false,
            goal: None,
            orders: None,
            squad_lean: None,
            glance: None,
            is_wary: false,
            goal_serial: 0,
            arrival: Arrival::default(),
            desired_velocity: Vec3::ZERO,
            parent: None,
            parent_address: std::ptr::null(),
            driving: false,
        }
    }
}

impl<D: WorldDimension> Mover<D> {
    pub fn target(&self) -> Option<&Gd<D::Spatial>> {
        match &self.goal {
            Some(Goal::Node(node, _)) if node.is_instance_valid() => Some(node),
            _ => None,
        }
    }

    pub fn fixed_position(&self) -> Option<Vec3> {
        if let Some(Goal::Position(position)) = self.goal {
            Some(D::to_core(position))
        } else {
            None
        }
    }

    pub fn has_goal(&self) -> bool {
        self.target().is_some() || self.fixed_position().is_some()
    }

    /// `None` if it is off or has no goal, or its target is out of the tree.
    pub fn goal_position(&self, last_read: &mut LastTarget) -> Option<Vec3> {
        if !self.enabled {
            return None;
        }
        let Some(Goal::Node(node, _)) = &self.goal else { return self.fixed_position() };
        last_read.take_if(|(id, _)| *id != id_of(node));
        let read = || {
            let in_tree = self.target().filter(|node| node.upcast_ref::<Node>().is_inside_tree());
            (id_of(node), in_tree.map(D::global_transform))
        };
        let transform = last_read.get_or_insert_with(read).1?;
        Some(self.aim_on(node, &transform)).filter(|position| position.is_finite())
    }

    /// The origin of a 2D character may be well above its feet, and so beyond a wall.
    fn aim_on(&self, target: &Gd<D::Spatial>, transform: &Affine3A) -> Vec3 {
        if D::IS_3D || !self.is_on_mesh {
            return transform.translation.into();
        }
        let measure = || feet_of(id_of(target), self.is_side_on).unwrap_or_default();
        transform.transform_point3(*self.target_middle.get_or_init(measure))
    }

    /// What it asks of an agent that is to take it to `goal`.
    pub fn request(&self, source: NodeId, goal: Vec3, lean: f32) -> MoveRequest {
        MoveRequest {
            source,
            serial: self.goal_serial,
            target: if let Some(Goal::Node(node, _)) = &self.goal {
                Some(id_of(node))
            } else {
                None
            },
            goal,
            speed: self.speed(),
            approach: Spiral { lean, stop_distance: self.reach() },
            has_arrived: self.arrival.is_reached(),
        }
    }

    pub fn save(&self, paths: &impl NodePaths) -> save::Mover {
        let target = self.target().and_then(|target| paths.path_of(id_of(target)));
        save::Mover {
            target,
            position: self.fixed_position().map(save::point),
            reached: self.arrival.is_reached(),
            ..Default::default()
        }
    }

    pub fn load(&mut self, saved: &save::Mover, paths: &impl NodePaths) {
        let target = saved.target.as_ref().and_then(|path| node_from(paths.node_at(path)?));
        self.set_goal(
            target
                .map(|node| Goal::Node(node, None))
                .or(saved.position.map(|point| Goal::Position(D::to_engine(save::vector(point))))),
        );
        if saved.reached && self.goal.is_some() {
            self.arrival = Arrival::restored();
        }
        self.let_go_if_idle();
    }

    pub fn set_goal(&mut self, goal: Option<Goal<D>>) {
        (self.goal, self.goal_clock) = (goal, GoalClock::default());
        self.target_middle.take();
        self.orders = None;
        self.squad_lean = None;
        self.renew_goal();
    }

    /// The speed at which it goes to its goal.
    pub fn speed(&self) -> f32 {
        self.orders.map_or(self.move_speed as f32, |orders| orders.speed)
    }

    /// Whether a property shows a goal that its guard has given it.
    pub fn is_guards_goal(&self, property: &StringName) -> bool {
        self.orders.is_some() && (*property == "target" || *property == "target_position")
    }

    /// The distance from its goal at which it stops.
    pub fn reach(&self) -> f32 {
        let own = self.stop_distance as f32;
        match self.orders.map(|orders| orders.reach) {
            Some(reach) if own > 0.0 => own.min(reach),
            // A guard has to arrive.
            Some(reach) => reach.min(D::METRE / 2.0),
            None => own,
        }
    }

    /// An arrival is judged in the units of the crowd, so that both round alike.
    fn stop_metres(&self) -> f32 {
        self.reach() / D::METRE
    }

    fn middle_of(&self, parent: &Parent<D>) -> Vec3 {
        D::global_transform(&parent.node).transform_point3(self.middle)
    }

    fn renew_goal(&mut self) {
        self.goal_serial = self.goal_serial.wrapping_add(1);
        self.arrival = Arrival::default();
    }

    /// A position that follows closely on the last one moves the goal, and any other replaces it.
    pub fn set_position(&mut self, given: D::Vector) {
        let position = D::to_core(given);
        let is_near = |last: Vec3| last.distance(position) < MoveRequest::NEAR * D::METRE;
        let is_nudge = self.goal_clock.assign(self.fixed_position().is_some_and(is_near));
        self.goal = Some(Goal::Position(given));
        self.orders.take_if(|_| !is_nudge);
        match self.parent.as_ref().filter(|_| is_nudge) {
            Some(parent) => {
                let gap = position - self.middle_of(parent);
                self.arrival.recheck(gap / D::METRE, self.stop_metres())
            }
            None => self.renew_goal(),
        }
    }

    /// Call it once in each tick.
    pub fn advance_clock(&mut self, delta: f32) {
        if self.goal_clock.advance(delta) {
            self.renew_goal();
        }
    }

    /// Zeroes the parent's horizontal velocity if it is ours, and leaves it to the game.
    pub fn let_go(&mut self) {
        if let Some(parent) = self.parent.as_ref().filter(|_| self.driving) {
            if self.is_side_on { parent.halt_walk() } else { parent.halt(self.is_turning()) }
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
        self.parent_address =
            self.parent.as_ref().map_or(std::ptr::null(), |parent| address_of(&parent.node));
    }

    /// Notes whether the parent is at the goal. True on arriving.
    pub fn check_arrival(&mut self, gap: Gap) -> bool {
        let may_touch = !self.arrival.is_reached()
            && self.parent.as_ref().is_some_and(|parent| parent.is_body());
        let touch =
            gap.walkable.filter(|_| may_touch).and_then(|gap| Some((self.target_body()?, gap)));
        let is_touching = touch.zip(self.parent.as_ref()).is_some_and(|((body, gap), parent)| {
            let is_marker = matches!(&self.goal, Some(Goal::Node(node, _)) if id_of(node) != body);
            // In a side view, whatever bears a marker may be its floor.
            !(is_marker && self.is_side_on)
                && parent.touches(body, gap, self.move_parent, is_marker)
        });
        self.goal.is_some()
            && self.arrival.update(gap.scaled(D::METRE.recip()), self.stop_metres(), is_touching)
    }

    pub fn warn_of_no_parent(&self, node: &Node, warnings: &Warnings) {
        if self.enabled && self.has_goal() {
            warnings.once("target", "no parent", || {
                format!("cannot be reached. {}", parent_warning::<D>(node).unwrap_or_default())
            });
        }
    }

    fn target_body(&mut self) -> Option<NodeId> {
        match &mut self.goal {
            Some(Goal::Node(node, body)) if node.is_instance_valid() => {
                Some(*body.get_or_insert_with(|| own_body::<D>(node)))
            }
            _ => None,
        }
    }
}

/// Why a mover cannot move its parent, if it cannot.
pub fn parent_warning<D: WorldDimension>(node: &Node) -> Option<String> {
    Parent::<D>::of(node).is_none().then(|| {
        format!("Its parent is not a Node{0}, so there is nothing to move. Make it a child of the character, such as a CharacterBody{0}.", D::SUFFIX)
    })
}

/// A behaviour that has a [`Mover`].
pub trait Drives: Behaviour {
    type Dimension: WorldDimension;

    fn mover(&self) -> &Mover<Self::Dimension>;
    fn mover_mut(&mut self) -> &mut Mover<Self::Dimension>;
}

/// Lets a class's settings, which have a field `mover`, be read and set as if its fields were theirs.
macro_rules! mover_settings {
    ($settings:ty, $dimension:ident $(: $bound:path)?) => {
        impl$(<$dimension: $bound>)? std::ops::Deref for $settings {
            type Target = Mover<$dimension>;

            fn deref(&self) -> &Self::Target {
                &self.mover
            }
        }

        impl$(<$dimension: $bound>)? std::ops::DerefMut for $settings {
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.mover
            }
        }
    };
}
pub(crate) use mover_settings;
