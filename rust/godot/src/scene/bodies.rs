//! Moves a node in the way that suits its class.

use super::geometry::{Geometry, ThreeD, TwoD};
use super::queries::Queries;
use super::shapes::Shapes;
use super::sliding::Sliding;
use crate::class::{EngineNode, ancestors, id_of, is_disabled, listed_ids, node_from};
use crate::ffi::direct::{self, Character};
use godot::classes::*;
use godot::classes::{PhysicsServer2D, PhysicsServer3D};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::glam::{Affine3A, Mat3A, Vec3, Vec3A};

/// The smallest turn that is applied, in radians. Smaller ones in each tick would slowly change a node's scale by rounding.
pub const LEAST_TURN: f32 = 1e-5;

/// What a body is to do in one tick.
#[derive(Clone, Copy, Default)]
pub struct Motion {
    /// Per second. A body keeps its own vertical speed.
    pub velocity: Vec3,
    /// Radians, from X toward Z.
    pub turn: f32,
    pub gravity: bool,
    /// How far its floor has moved. The engine carries a character by itself.
    pub carriage: Vec3,
    pub delta: f32,
}

/// What is spelled differently for the bodies of the two dimensions.
pub trait Bodies: Queries + Shapes {
    type Character: EngineNode + Character<Vector = Self::Vector>;
    type Rigid: EngineNode;

    /// The velocity that gives a character this motion, with its own vertical speed and gravity.
    fn velocity_for(body: &Gd<Self::Character>, motion: &Motion) -> Vec3;
    /// Runs `work` with no moving platform carrying the body.
    fn without_platforms<T>(
        body: &mut Gd<Self::Character>,
        work: impl FnOnce(&mut Gd<Self::Character>) -> T,
    ) -> T;
    /// Whether it stands on floors in a 2D world.
    fn is_side_on(body: &Gd<Self::Character>) -> bool;
    /// How far its last slide has moved it.
    fn position_delta(body: &Gd<Self::Character>) -> Vec3;
    /// The bodies that it has been told not to collide with.
    fn exceptions(body: &Gd<Self::Body>) -> Vec<NodeId>;
    /// Whether the last slide met a collider that `is_wanted`.
    fn slid_into(body: &mut Gd<Self::Character>, is_wanted: impl Fn(NodeId) -> bool) -> bool;
    /// The colliders that the last slide met whose surfaces face against a level `heading`, with their normals.
    fn slid_against(body: &Gd<Self::Character>, heading: Vec3) -> Vec<(NodeId, Vec3)>;
    /// Moves a body until it hits something, and returns that.
    fn move_until_hit(body: &mut Gd<Self::Character>, motion: Vec3) -> Option<NodeId>;

    /// Has two bodies pass through each other, or collide again. The other may have been freed.
    fn set_exception(body: Rid, other: Rid, is_excepted: bool);
    fn is_frozen(body: &Gd<Self::Rigid>) -> bool;
    fn mass_of(body: &Gd<Self::Rigid>) -> f32;
    /// Speeds a rigid body up to a velocity, with at most `max_impulse`.
    fn shove_rigid(body: &mut Gd<Self::Rigid>, velocity: Vec3, max_impulse: f32);
    /// The first collider that the body would meet along `motion`.
    fn would_meet(body: &mut Gd<Self::Body>, motion: Vec3) -> Option<NodeId>;
    /// Whether a rigid body's rotation about the upright is locked. The physics engines differ in whether
    /// such a body heeds its spin, so it is given none and is turned directly.
    fn is_spin_locked(body: &Gd<Self::Rigid>) -> bool;
    /// False for a frozen body, which ignores its velocity.
    fn push_rigid(body: &mut Gd<Self::Rigid>, velocity: Vec3, spin: Option<f32>) -> bool;

    /// Gives a rigid body that is not frozen a velocity that its gravity turns into this one within `delta` seconds.
    fn float_rigid(body: &mut Gd<Self::Rigid>, velocity: Vec3, delta: f32);

    fn set_velocity(body: &Gd<Self::Character>, velocity: Vec3) {
        Character::set_velocity(body, Self::to_engine(velocity));
    }
}

/// The cosine under which a surface faces against a heading.
const AGAINST: f32 = -0.1;
/// The same for a 3D body, with slack. Of two things that wedge a body, one may be right beside it.
const AGAINST_OR_BESIDE: f32 = 0.2;

macro_rules! alike_in_both_dimensions {
    ($server:ident) => {
        fn set_exception(body: Rid, other: Rid, is_excepted: bool) {
            if is_excepted {
                $server::singleton().body_add_collision_exception(body, other);
            } else {
                $server::singleton().body_remove_collision_exception(body, other);
            }
        }

        fn move_until_hit(body: &mut Gd<Self::Character>, motion: Vec3) -> Option<NodeId> {
            Some(NodeId(body.move_and_collide(Self::to_engine(motion))?.get_collider_id()))
        }

        fn position_delta(body: &Gd<Self::Character>) -> Vec3 {
            Self::to_core(body.get_position_delta())
        }

        fn mass_of(body: &Gd<Self::Rigid>) -> f32 {
            body.get_mass()
        }

        fn is_frozen(body: &Gd<Self::Rigid>) -> bool {
            body.is_freeze_enabled()
        }

        fn float_rigid(body: &mut Gd<Self::Rigid>, velocity: Vec3, delta: f32) {
            let has_weight = body.get_gravity_scale() != 0.0 && !body.is_using_custom_integrator();
            let fall =
                if has_weight { Self::to_core(body.get_gravity()) * delta } else { Vec3::ZERO };
            body.set_linear_velocity(Self::to_engine(velocity - fall));
        }

        fn shove_rigid(body: &mut Gd<Self::Rigid>, velocity: Vec3, max_impulse: f32) {
            let (direction, speed) = velocity.normalize_and_length();
            let lacking = speed - Self::to_core(body.get_linear_velocity()).dot(direction);
            let impulse = direction * (lacking * body.get_mass()).clamp(0.0, max_impulse);
            body.call("apply_central_impulse", &[Self::to_engine(impulse).to_variant()]);
        }

        fn without_platforms<T>(
            body: &mut Gd<Self::Character>,
            work: impl FnOnce(&mut Gd<Self::Character>) -> T,
        ) -> T {
            let floors = body.get_platform_floor_layers();
            let walls = body.get_platform_wall_layers();
            body.set_platform_floor_layers(0);
            body.set_platform_wall_layers(0);
            let result = work(body);
            if body.is_instance_valid() {
                body.set_platform_floor_layers(floors);
                body.set_platform_wall_layers(walls);
            }
            result
        }

        fn exceptions(body: &Gd<Self::Body>) -> Vec<NodeId> {
            listed_ids(&body.clone().get_collision_exceptions()).collect()
        }

        fn would_meet(body: &mut Gd<Self::Body>, motion: Vec3) -> Option<NodeId> {
            let collision =
                body.move_and_collide_ex(Self::to_engine(motion)).test_only(true).done()?;
            Some(NodeId(collision.get_collider_id()))
        }
    };
}

impl Bodies for ThreeD {
    type Character = CharacterBody3D;
    type Rigid = RigidBody3D;

    alike_in_both_dimensions!(PhysicsServer3D);

    fn slid_against(body: &Gd<CharacterBody3D>, heading: Vec3) -> Vec<(NodeId, Vec3)> {
        let flatness = body.get_floor_max_angle().cos();
        let mut met = Vec::new();
        for slide in (0..body.get_slide_collision_count())
            .filter_map(|index| body.get_slide_collision(index))
        {
            for index in 0..slide.get_collision_count() {
                let normal = Self::to_core(slide.get_normal_ex().collision_index(index).done());
                if normal.y < flatness && normal.dot(heading) < AGAINST_OR_BESIDE {
                    met.push((
                        NodeId(slide.get_collider_id_ex().collision_index(index).done()),
                        normal,
                    ));
                }
            }
        }
        met
    }

    fn is_side_on(_body: &Gd<CharacterBody3D>) -> bool {
        false
    }

    fn velocity_for(body: &Gd<CharacterBody3D>, motion: &Motion) -> Vec3 {
        let mut velocity =
            Vector3 { y: Character::velocity(body).y, ..Self::to_engine(motion.velocity) };
        if motion.gravity
            && !Character::is_on_floor(body)
            && body.get_motion_mode() == character_body_3d::MotionMode::GROUNDED
        {
            velocity += body.get_gravity() * motion.delta;
        }
        Self::to_core(velocity)
    }

    fn slid_into(body: &mut Gd<CharacterBody3D>, is_wanted: impl Fn(NodeId) -> bool) -> bool {
        (0..body.get_slide_collision_count())
            .filter_map(|index| body.get_slide_collision(index))
            .any(|slide| {
                let collider =
                    |index| NodeId(slide.get_collider_id_ex().collision_index(index).done());
                (0..slide.get_collision_count()).map(collider).any(&is_wanted)
            })
    }

    fn is_spin_locked(body: &Gd<RigidBody3D>) -> bool {
        body.is_lock_rotation_enabled()
            || body.get_axis_lock(physics_server_3d::BodyAxis::ANGULAR_Y)
    }

    fn push_rigid(body: &mut Gd<RigidBody3D>, velocity: Vec3, spin: Option<f32>) -> bool {
        if body.is_freeze_enabled() {
            return false;
        }
        let linear = body.get_linear_velocity();
        let angular = body.get_angular_velocity();
        let is_left_alone =
            body.is_using_custom_integrator() && !body.has_method("_integrate_forces");
        let y = if body.get_gravity_scale() == 0.0 && velocity.y != 0.0 {
            velocity.y
        } else if is_left_alone {
            // Neither the engine nor a script makes this body fall.
            linear.y + body.get_gravity().y * body.get_physics_process_delta_time() as f32
        } else {
            linear.y
        };
        body.set_linear_velocity(Vector3 { y, ..Self::to_engine(velocity) });
        if let Some(spin) = spin {
            body.set_angular_velocity(Vector3 { y: -spin, ..angular });
        }
        true
    }
}

impl Bodies for TwoD {
    type Character = CharacterBody2D;
    type Rigid = RigidBody2D;

    alike_in_both_dimensions!(PhysicsServer2D);

    fn slid_against(body: &Gd<CharacterBody2D>, heading: Vec3) -> Vec<(NodeId, Vec3)> {
        let slides = (0..body.get_slide_collision_count())
            .filter_map(|index| body.get_slide_collision(index));
        let met = slides.map(|slide| {
            (NodeId(slide.get_collider_id()), Self::normal_to_core(slide.get_normal()))
        });
        met.filter(|(_, normal)| normal.dot(heading) < AGAINST).collect()
    }

    fn is_side_on(body: &Gd<CharacterBody2D>) -> bool {
        body.get_motion_mode() == character_body_2d::MotionMode::GROUNDED
    }

    fn velocity_for(_body: &Gd<CharacterBody2D>, motion: &Motion) -> Vec3 {
        motion.velocity
    }

    fn slid_into(body: &mut Gd<CharacterBody2D>, is_wanted: impl Fn(NodeId) -> bool) -> bool {
        let mut slides = (0..body.get_slide_collision_count())
            .filter_map(|index| body.get_slide_collision(index));
        slides.any(|slide| is_wanted(NodeId(slide.get_collider_id())))
    }

    fn is_spin_locked(body: &Gd<RigidBody2D>) -> bool {
        body.is_lock_rotation_enabled()
    }

    fn push_rigid(body: &mut Gd<RigidBody2D>, velocity: Vec3, spin: Option<f32>) -> bool {
        if body.is_freeze_enabled() {
            return false;
        }
        body.set_linear_velocity(Self::to_engine(velocity));
        if let Some(spin) = spin {
            body.set_angular_velocity(spin);
        }
        true
    }
}

enum Kind<D: Bodies> {
    Character(Gd<D::Character>),
    Rigid(Gd<D::Rigid>),
    Other,
}

/// The node that a mover moves.
pub struct Parent<D: Bodies> {
    pub node: Gd<D::Spatial>,
    body: Option<Gd<D::Body>>,
    kind: Kind<D>,
    pub(super) sliding: Sliding<D>,
}

impl<D: Bodies> Parent<D> {
    /// `None` if the child's parent has no position in this dimension.
    pub fn of(child: &Node) -> Option<Self> {
        let id = id_of(&child.get_parent()?);
        let kind = node_from(id).map(Kind::Character).or_else(|| node_from(id).map(Kind::Rigid));
        Some(Self {
            node: node_from(id)?,
            body: node_from(id),
            kind: kind.unwrap_or(Kind::Other),
            sliding: Sliding::default(),
        })
    }

    pub fn is_body(&self) -> bool {
        self.body.is_some()
    }

    pub fn character(&self) -> Option<&Gd<D::Character>> {
        if let Kind::Character(body) = &self.kind { Some(body) } else { None }
    }

    /// `transform` is the node's global one. Returns where the node is afterwards.
    pub fn apply(&self, transform: Affine3A, motion: &Motion, turning: bool) -> Vec3 {
        self.apply_with(transform, motion, turning, |body| Some(D::velocity_for(body, motion)))
    }

    /// As `apply`, with the vertical speed of the motion and with no gravity.
    pub fn fly(&self, transform: Affine3A, motion: &Motion, turning: bool) -> Vec3 {
        let end = self.apply_with(transform, motion, turning, |body| {
            // A flier that hovers has nothing to slide along.
            let hovers = motion.velocity == Vec3::ZERO;
            if hovers {
                D::set_velocity(body, Vec3::ZERO);
            }
            (!hovers).then_some(motion.velocity)
        });
        self.float(motion.velocity, motion.delta);
        end
    }

    fn float(&self, velocity: Vec3, delta: f32) {
        if let Kind::Rigid(body) = &self.kind
            && body.is_instance_valid()
            && !D::is_frozen(body)
        {
            D::float_rigid(&mut body.clone(), velocity, delta);
        }
    }

    /// `velocity_for` gives what a character is to slide with, if it is to slide.
    fn apply_with(
        &self,
        mut transform: Affine3A,
        motion: &Motion,
        turning: bool,
        velocity_for: impl FnOnce(&Gd<D::Character>) -> Option<Vec3>,
    ) -> Vec3 {
        if let Kind::Rigid(body) = &self.kind {
            let is_locked = D::is_spin_locked(body);
            let spin = if is_locked { 0.0 } else { motion.turn / motion.delta };
            let velocity = motion.velocity + motion.carriage / motion.delta;
            if D::push_rigid(&mut body.clone(), velocity, turning.then_some(spin)) {
                if is_locked {
                    turn_node::<D>(&self.node, motion.turn);
                }
                return transform.translation.into();
            }
        }

        let turns = motion.turn.abs() > LEAST_TURN;
        if turns {
            transform = D::turned(&transform, motion.turn);
        }
        let stride = motion.velocity * motion.delta + motion.carriage;
        let moves = self.character().is_none() && stride != Vec3::ZERO;
        if moves {
            transform.translation += Vec3A::from(stride);
        }
        if turns || moves {
            D::set_global_transform(&self.node, &transform);
        }
        let start = transform.translation.into();
        let Some(body) = self.character().filter(|body| body.is_instance_valid()) else {
            return start;
        };
        self.move_without_sliding(start, motion.velocity, motion.delta)
            .or_else(|| Some(self.slide(start, velocity_for(body)?, motion.delta)))
            .unwrap_or(start)
    }

    /// How far a moving floor has carried a character in its last slide. Its other riders have yet to follow.
    pub fn drift(&self, delta: f32) -> Vec3 {
        let velocity = self.character().map(|body| D::to_core(Character::platform_velocity(body)));
        velocity.filter(|velocity| velocity.is_finite()).unwrap_or_default() * delta
    }

    /// Whether physics, rather than its mover, decides how high it is.
    pub fn has_own_height(&self) -> bool {
        !matches!(self.kind, Kind::Other)
    }

    /// Moves it without collision. Only a character is left with the `velocity`, for its animation.
    pub fn place(&self, transform: Affine3A, position: Vec3, turn: f32, velocity: Vec3) {
        let turned = if turn.abs() > LEAST_TURN { D::turned(&transform, turn) } else { transform };
        let (property, velocity) = if self.character().is_some() {
            ("velocity", velocity)
        } else {
            ("linear_velocity", Vec3::ZERO)
        };
        D::set_global_transform(&self.node, &Affine3A { translation: position.into(), ..turned });
        if self.has_own_height() {
            self.node
                .clone()
                .upcast_mut::<Object>()
                .set(property, &D::to_engine(velocity).to_variant());
        }
    }

    /// Adds to a 3D body's upward speed.
    pub fn toss(&self, speed: f32) {
        let id = id_of(&self.node);
        if let Some(mut body) = node_from::<CharacterBody3D>(id) {
            let velocity = body.get_velocity();
            body.set_velocity(velocity + Vector3::UP * speed);
        } else if let Some(mut body) = node_from::<RigidBody3D>(id) {
            let velocity = body.get_linear_velocity();
            body.set_linear_velocity(velocity + Vector3::UP * speed);
        }
    }

    /// Zeroes the horizontal velocity, and the turning if it was ours.
    pub fn halt(&self, turning: bool) {
        match &self.kind {
            _ if !self.node.is_instance_valid() => {}
            Kind::Character(body) => {
                D::set_velocity(body, D::velocity_for(body, &Motion::default()))
            }
            Kind::Rigid(body) => {
                D::push_rigid(&mut body.clone(), Vec3::ZERO, turning.then_some(0.0));
            }
            Kind::Other => {}
        }
    }

    /// Zeroes the whole velocity, and the turning if it was ours.
    pub fn halt_in_air(&self, turning: bool) {
        self.halt(turning);
        self.float(Vec3::ZERO, 0.0);
        if let Some(body) = self.character().filter(|body| body.is_instance_valid()) {
            D::set_velocity(body, Vec3::ZERO);
        }
    }

    /// What is in the way of a level `motion`. A character tells what its last slide has met.
    pub fn obstacles_along(&self, motion: Vec3) -> Vec<NodeId> {
        match &self.kind {
            Kind::Character(body) => D::slid_against(body, motion.normalize_or_zero())
                .into_iter()
                .map(|(node, _)| node)
                .chain(self.sliding.met_after_slide.take())
                .collect(),
            _ if is_out_of_physics(&self.node) => Vec::new(),
            _ => Vec::from_iter(
                self.body.clone().and_then(|mut body| D::would_meet(&mut body, motion)),
            ),
        }
    }

    /// Whether its body touches `target` or a descendant. `gap` leads there, and `slid` says that a
    /// character has just been moved, which spares a query. With `carries_goal`, the target only bears
    /// the goal, so to stand on it is not to touch that.
    pub fn touches(&self, target: NodeId, gap: Vec3, slid: bool, carries_goal: bool) -> bool {
        if is_out_of_physics(&self.node) {
            return false;
        }
        let is_target = |collider: NodeId| {
            collider == target
                || node_from::<Node>(collider)
                    .is_some_and(|node| ancestors(&node).any(|above| id_of(&above) == target))
        };
        let touches = match (self.character(), &self.body) {
            (Some(body), _) if slid => D::slid_into(&mut body.clone(), is_target),
            (_, Some(body)) => {
                let nudge = gap.with_y(0.0).normalize_or_zero() * D::RAY_MARGIN * 4.0;
                D::would_meet(&mut body.clone(), nudge).is_some_and(is_target)
            }
            _ => false,
        };
        let stands_on_it = |body: &Gd<D::Body>| {
            D::IS_3D && D::would_meet(&mut body.clone(), Vec3::NEG_Y * 0.25).is_some_and(is_target)
        };
        touches && !(carries_goal && self.body.as_ref().is_some_and(stands_on_it))
    }
}

/// Why a node cannot move its parent, if it cannot.
pub fn parent_warning<D: Bodies>(node: &Node) -> Option<String> {
    Parent::<D>::of(node).is_none().then(|| {
        format!("Its parent is not a Node{0}, so there is nothing to move. Make it a child of the character, such as a CharacterBody{0}.", D::SUFFIX)
    })
}

/// Whether the engine has taken a body out of its physics space, as it does with a disabled one. Such a
/// body cannot be moved with collision, even by a child whose own `process_mode` keeps it running.
pub fn is_out_of_physics<T: EngineNode>(body: &Gd<T>) -> bool {
    const DISABLE_MODE_REMOVE: i64 = 0;
    !direct::can_process(body)
        && is_disabled(body.upcast_ref())
        && body.upcast_ref::<Node>().get("disable_mode") == DISABLE_MODE_REMOVE.to_variant()
}

/// Turns a node about the world's upright, from X toward Z.
pub fn turn_node<D: Geometry>(node: &Gd<D::Spatial>, angle: f32) {
    if angle.abs() > LEAST_TURN {
        D::set_global_transform(node, &D::turned(&D::global_transform(node), angle));
    }
}

/// Rolls a 3D node about its own Z.
pub fn roll_node(node: NodeId, angle: f32) {
    if let Some(node) = node_from::<Node3D>(node).filter(direct::is_inside_tree) {
        let mut transform = ThreeD::global_transform(&node);
        transform.matrix3 =
            Mat3A::from_axis_angle(transform.z_axis.normalize_or(Vec3A::Z).into(), angle)
                * transform.matrix3;
        ThreeD::set_global_transform(&node, &transform);
    }
}

/// Mirrors a 2D node, if that makes its X point to the wanted side.
pub fn flip_node(node: NodeId, is_left: bool) {
    let node = node_from::<Node2D>(node).filter(|node| node.is_inside_tree());
    if let Some(mut node) = node.filter(|node| (node.get_global_transform().a.x < 0.0) != is_left) {
        let scale = node.get_scale();
        node.set_scale(Vector2 { x: -scale.x, ..scale });
    }
}
