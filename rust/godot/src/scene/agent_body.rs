//! The character that an agent moves, as core sees it. Core's lengths are metres, and are converted here.

use super::bodies::{LEAST_TURN, Motion, Parent, flip_node, roll_node, turn_node};
use super::colliders::Unbaked;
use super::dimension::Dimension;
use super::exceptions::Exceptions;
use super::geometry::{Geometry, TwoD};
use super::outlines::{covers, middle_of, stature_of};
use super::passable::Passable;
use super::physics::Physics;
use super::shapes::Outlines;
use super::sliding::position_of;
use super::steps::{Footwork, Stepper, mount_step};
use super::units::Units;
use crate::class::{Warnings, ancestors, id_of, node_from};
use crate::ffi::direct::Character;
use crate::ffi::{NODE_BYTES, address_of};
use godot::classes::{
    CharacterBody2D, CharacterBody3D, RigidBody3D, character_body_2d, character_body_3d,
};
use godot::prelude::*;
use prowl_core::agent::movement::{
    Body, BodyCommand, BodyKind, BodyMovement, BodySize, ObstacleKind, Passers, Run, StairClimb,
    TouchProbe, Turn,
};
use prowl_core::base::{Filter, NodeId, RayCaster, View, prefetch_bytes};
use prowl_core::glam::{Affine3A, Vec3};
use std::cell::RefCell;
use std::rc::Rc;

/// Metres over and under a point within which its floor is looked for.
const FLOOR_RANGE: [f32; 2] = [0.3, 2.0];
/// Metres by which a platform may lie under the floor that it is set into.
const FLUSH_DEPTH: f32 = 0.05;
/// Metres a second. Gravity goes on adding to the speed of a body that the engine can neither move nor free.
const EMBEDDED_SPEED: f32 = 15.0;

pub struct AgentBody<D: Dimension> {
    /// Where the engine keeps the node. It is prefetched, never read.
    address: *const u8,
    parent: Parent<D>,
    /// The same node, if it can run and jump in a side view.
    runner: Option<Gd<CharacterBody2D>>,
    stepper: RefCell<Stepper>,
    passable: RefCell<Option<Box<Passable<D>>>>,
    /// The exceptions for the bodies that this one carries.
    own_parts: RefCell<Exceptions<D>>,
    physics: Rc<RefCell<Physics<D>>>,
    unbaked: Rc<Unbaked>,
    /// These warnings name the agent, not the body.
    warnings: Warnings,
}

impl<D: Dimension> AgentBody<D> {
    /// The body of an agent's parent. `None` if the agent cannot move such a node in its view.
    pub fn of(
        agent: &Gd<Node>,
        view: View,
        physics: Rc<RefCell<Physics<D>>>,
        unbaked: Rc<Unbaked>,
    ) -> Option<Self> {
        let parent = Parent::<D>::of(agent)?;
        let runner = if view == View::Side { Some(node_from(id_of(&parent.node))?) } else { None };
        Some(Self {
            address: address_of(&parent.node),
            own_parts: RefCell::new(Exceptions::of(id_of(&parent.node))),
            parent,
            runner,
            stepper: RefCell::default(),
            passable: RefCell::default(),
            physics,
            unbaked,
            warnings: Warnings::new(agent.instance_id()),
        })
    }

    /// Has the body look whether it is inside another character, before it next slides.
    pub fn expect_overlaps(&self) {
        self.parent.expect_overlaps();
    }

    /// Forgets the stairs that the body has met, because it has been put elsewhere.
    pub fn forget_stairs(&self) {
        self.stepper.take();
    }

    fn runner(&self) -> Option<Gd<CharacterBody2D>> {
        self.runner.as_ref().filter(|body| body.is_instance_valid()).cloned()
    }

    fn forget_freed_exceptions(&self) {
        self.own_parts.borrow_mut().forget_freed();
        if let Some(passable) = &mut *self.passable.borrow_mut() {
            passable.exceptions.forget_freed();
        }
    }

    fn kind_of(&self, obstacle: NodeId) -> ObstacleKind {
        match node_from::<D::Rigid>(obstacle) {
            _ if self.unbaked.characters.among(&[obstacle]).is_some() => ObstacleKind::Agent,
            Some(prop) if D::is_frozen(&prop) => ObstacleKind::FrozenProp,
            Some(_) => ObstacleKind::LooseProp,
            None if node_from::<D::Character>(obstacle).is_some() => ObstacleKind::Character,
            None => ObstacleKind::Level,
        }
    }

    /// Walks a 3D character, with steps.
    fn climb(&self, pose: Affine3A, motion: Motion, turn: Turn, climb: StairClimb) -> Vec3 {
        let footwork = Footwork {
            physics: &self.physics,
            build: climb.shape,
            origin_height: climb.origin_height,
            room: climb.room,
            has_shifted: climb.has_shifted,
            placement: climb.placement,
        };
        // The stepper is taken out, because the move can run a script that calls back.
        let mut stepper = self.stepper.take();
        let end =
            D::walk(&mut stepper, &self.parent, pose, (motion, turn.is_controlled), &footwork);
        self.stepper.replace(stepper);
        if motion.gravity && end == Vec3::from(pose.translation) && !self.is_on_floor() {
            self.warn_if_embedded();
        }
        end
    }

    fn warn_if_embedded(&self) {
        let body = node_from::<CharacterBody3D>(self.node());
        if body.is_some_and(|body| body.get_velocity().y < -EMBEDDED_SPEED) {
            self.warnings.once("its parent", "embedded", || {
                "is stuck inside a collider, so it cannot move. Place it with its feet on or above the floor."
                    .to_owned()
            });
        }
    }

    /// Moves a side view's character. `None` if a script has freed it meanwhile.
    fn run(&self, run: Run, turn: Turn, delta: f32) -> Option<Vec3> {
        let body = self.runner.as_ref()?;
        let velocity = TwoD::from_metres(run.velocity);
        Character::set_velocity(body, velocity);
        if run.is_carried {
            self.runner()?.global_translate(velocity * delta);
        } else {
            if run.sink != 0.0 {
                self.runner()?.global_translate(Vector2::DOWN * TwoD::in_units(run.sink));
            }
            let start = position_of::<D>(&self.parent.node)?;
            let velocity = TwoD::to_core(velocity);
            if self.parent.move_without_sliding(start, velocity, delta).is_none() {
                self.parent.slide(start, velocity, delta);
            }
        }
        let end = position_of::<D>(&self.parent.node)?;
        if turn.is_controlled {
            turn_node::<D>(&self.parent.node, turn.angle);
        }
        Some(end)
    }

    fn measure_solid(&self) -> Option<BodySize> {
        let outlines = Outlines::of::<D>(&node_from(self.node())?);
        let reach = |axis: Vec3| outlines.reach(axis);
        let across = self.pose().transform_vector3(Vec3::X).normalize_or_zero();
        let [right, left, up, down] =
            [reach(across)?, reach(-across)?, reach(Vec3::Y)?, reach(Vec3::NEG_Y)?];
        let radius = (right + left) / 2.0;
        let diagonal = reach((across - Vec3::Y).normalize_or_zero())? * std::f32::consts::SQRT_2;
        Some(BodySize {
            radius,
            height: up + down,
            origin_height: down,
            shoulder: (diagonal - down - right + radius) * 1.25,
            ..BodySize::default()
        })
    }

    /// The radius is half the longer side, so that a square passes a corridor which is just wider than that.
    fn measure_from_above(&self) -> Option<BodySize> {
        let outlines = Outlines::of::<D>(&node_from(self.node())?);
        let front = self.pose().transform_vector3(Vec3::X).normalize_or_zero();
        let longer_side = outlines.width(front)?.max(outlines.width(front.cross(Vec3::Y))?);
        let feet = D::in_metres(middle_of(self.node())?);
        Some(BodySize { radius: D::in_metres(longer_side / 2.0), feet, ..BodySize::default() })
    }

    /// The door or platform whose 3D colliders are the floor under a point.
    fn fixture_under(&self, point: Vec3) -> Option<NodeId> {
        let physics = &mut *self.physics.borrow_mut();
        if !point.is_finite() || !physics.open() {
            return None;
        }
        let from = point + Vec3::Y * FLOOR_RANGE[0];
        let own = self.node();
        let floor =
            physics.cast(from, point - Vec3::Y * FLOOR_RANGE[1], Filter::new(u32::MAX, &[own]))?;
        // A lift may stand flush in the floor.
        let filter = Filter { ignored: &[own, floor.collider], ..Filter::ALL };
        let flush = physics.cast(from, floor.position - Vec3::Y * FLUSH_DEPTH, filter);
        [floor].into_iter().chain(flush).find_map(|hit| {
            let node = node_from::<Node>(hit.collider)?;
            let above = ancestors(&node).map(|node| id_of(&node));
            self.unbaked.fixtures.among(&Vec::from_iter([hit.collider].into_iter().chain(above)))
        })
    }
}

fn turn_other_nodes<D: Dimension>(turn: Turn) {
    if let Some((node, angle)) = turn.other_node
        && let Some(node) = node_from(node)
    {
        turn_node::<D>(&node, angle);
    }
    if let Some((node, is_left)) = turn.mirrored {
        flip_node(node, is_left);
    }
    if let Some((node, angle)) = turn.rolled.filter(|(_, angle)| angle.abs() > LEAST_TURN) {
        roll_node(node, angle);
    }
}

impl<D: Dimension> Body for AgentBody<D> {
    fn node(&self) -> NodeId {
        id_of(&self.parent.node)
    }

    fn kind(&self) -> BodyKind {
        match self.parent.character() {
            Some(_) => BodyKind::Character,
            None if self.parent.has_own_height() => BodyKind::Rigid,
            None => BodyKind::Plain,
        }
    }

    fn can_collide(&self) -> bool {
        self.parent.is_body()
    }

    fn pose(&self) -> Affine3A {
        D::placement(&self.parent.node)
    }

    fn measure(&self, view: View) -> Option<BodySize> {
        let size = match view {
            View::Spatial => self.measure_solid(),
            View::TopDown => self.measure_from_above(),
            View::Side => stature_of(self.node()).map(|stature| BodySize {
                radius: D::in_metres(stature.size.x / 2.0),
                height: D::in_metres(stature.size.y),
                feet: D::in_metres(stature.soles),
                sole_width: D::in_metres(stature.sole_width),
                ..BodySize::default()
            }),
        };
        let collider = node_from(self.node()).filter(|_| self.kind() != BodyKind::Plain);
        Some(BodySize { mask: collider.map_or(0, |collider| D::mask_of(&collider)), ..size? })
    }

    fn apply(&self, command: &BodyCommand) -> Vec3 {
        self.forget_freed_exceptions();
        let BodyCommand { pose, movement, turn, has_gravity, delta } = *command;
        let pose = Affine3A { translation: D::in_units(pose.translation), ..pose };
        let step = match movement {
            BodyMovement::Slide { velocity, .. }
            | BodyMovement::Run(Run { velocity, .. })
            | BodyMovement::Fly { velocity, .. }
            | BodyMovement::Place { velocity, .. } => D::in_units(velocity * delta),
        };
        // The game's repeated step is not taken back from a body that stops in this tick, or it would twitch back.
        let start = pose.translation;
        let pose = if step == Vec3::ZERO { pose } else { self.parent.undo_repeated_step(pose) };
        let end = match movement {
            BodyMovement::Slide { velocity, carriage, stairs, rounds_corners } => {
                let motion = Motion {
                    velocity: D::in_units(velocity),
                    turn: turn.angle,
                    gravity: has_gravity,
                    carriage: D::in_units(carriage),
                    delta,
                };
                match stairs {
                    Some(climb) => {
                        // Core's placement is only valid from where core saw the body.
                        let placement = climb.placement.filter(|_| pose.translation == start);
                        self.climb(pose, motion, turn, StairClimb { placement, ..climb })
                    }
                    None => {
                        let end = self.parent.apply(pose, &motion, turn.is_controlled);
                        if rounds_corners {
                            self.parent.slide_on(pose.translation.into(), end, step)
                        } else {
                            end
                        }
                    }
                }
            }
            BodyMovement::Place { origin, velocity } => {
                self.parent.place(pose, D::in_units(origin), turn.angle, D::in_units(velocity));
                D::in_units(origin)
            }
            BodyMovement::Fly { velocity, may_place } => {
                let motion = Motion {
                    velocity: D::in_units(velocity),
                    turn: turn.angle,
                    delta,
                    ..Motion::default()
                };
                // The stepper is taken out, because the move can run a script that calls back.
                let mut stepper = self.stepper.take();
                let physics = Some(&*self.physics).filter(|_| may_place);
                let end =
                    D::fly(&mut stepper, &self.parent, pose, (motion, turn.is_controlled), physics);
                self.stepper.replace(stepper);
                end
            }
            BodyMovement::Run(run) => self.run(run, turn, delta).unwrap_or(pose.translation.into()),
        };
        self.parent.note_move(end, step);
        turn_other_nodes::<D>(turn);
        D::in_metres(end)
    }

    fn halt(&self, _view: View, stops_turning: bool, flies: bool) {
        match self.runner() {
            _ if flies => self.parent.halt_in_air(stops_turning),
            // A jump goes on.
            Some(mut body) => {
                let velocity = body.get_velocity();
                body.set_velocity(Vector2 { x: 0.0, ..velocity });
            }
            None => self.parent.halt(stops_turning),
        }
    }

    fn toss(&self, view: View, speed: f32) {
        match self.runner() {
            Some(mut body) => {
                let velocity = body.get_velocity();
                body.set_velocity(velocity + TwoD::from_metres(view.up() * speed));
            }
            None => self.parent.toss(speed),
        }
    }

    fn velocity(&self) -> Vec3 {
        self.runner.as_ref().map_or(Vec3::ZERO, |body| TwoD::to_metres(Character::velocity(body)))
    }

    fn is_on_floor(&self) -> bool {
        self.parent.character().is_some_and(Character::is_on_floor)
    }

    fn floor_velocity(&self) -> Vec3 {
        D::in_metres(self.parent.drift(1.0))
    }

    fn touches(&self, probe: TouchProbe) -> bool {
        self.parent.touches(probe.target, probe.gap, probe.has_moved, probe.carries_goal)
    }

    fn obstacle_along(&self, motion: Vec3) -> Option<(NodeId, ObstacleKind)> {
        let met = self.parent.obstacles_along(D::in_units(motion));
        let first =
            met.into_iter().map(|node| (node, self.kind_of(node))).min_by_key(|&(_, kind)| kind);
        if first.is_some_and(|(_, kind)| kind == ObstacleKind::LooseProp) {
            self.parent.expect_toppling();
        }
        first
    }

    fn mount_step(&self, motion: Vec3, max_step: f32, rise: f32) {
        if let Some(body) = node_from(self.node()) {
            mount_step(body, motion, max_step, rise);
        }
    }

    fn ground(&self) {
        if let Some(mut body) = node_from::<CharacterBody3D>(self.node()) {
            body.set_motion_mode(character_body_3d::MotionMode::GROUNDED);
        } else if let Some(mut body) = self.runner() {
            body.set_motion_mode(character_body_2d::MotionMode::GROUNDED);
        }
    }

    fn is_weightless(&self) -> bool {
        node_from::<RigidBody3D>(self.node()).is_some_and(|body| body.get_gravity_scale() == 0.0)
    }

    fn ignore_own_parts(&self) {
        let Some(own) = node_from::<D::Collider>(self.node()).filter(|_| self.can_collide()) else {
            return;
        };
        let class = format!("PhysicsBody{}", D::SUFFIX);
        let parts = self
            .parent
            .node
            .upcast_ref::<Node>()
            .find_children_ex("*")
            .type_(&class)
            .owned(false)
            .done();
        let is_solid = |&part: &NodeId| {
            node_from(part).is_some_and(|part| D::layers_of(&part) & D::mask_of(&own) != 0)
        };
        let solid = Vec::from_iter(parts.iter_shared().map(|part| id_of(&part)).filter(is_solid));
        self.forget_freed_exceptions();
        self.own_parts.borrow_mut().set(&solid);
    }

    fn push(&self, prop: NodeId, velocity: Vec3, max_impulse: f32) {
        if let Some(mut body) = node_from(prop) {
            D::shove_rigid(&mut body, D::in_units(velocity), D::in_units(max_impulse));
        }
    }

    fn set_passable(&self, passers: Option<Passers>) {
        self.forget_freed_exceptions();
        let passable = &mut *self.passable.borrow_mut();
        if let Some(passers) = passers {
            let passable = passable.get_or_insert_with(|| Box::new(Passable::new(self.node())));
            passable.tick(passers, &mut self.physics.borrow_mut(), &self.unbaked);
        } else {
            *passable = None;
            self.expect_overlaps();
        }
    }

    fn cast_for_floor(&self, from: Vec3, to: Vec3) -> Option<Vec3> {
        let physics = &mut *self.physics.borrow_mut();
        if !from.is_finite() || !physics.open() {
            return None;
        }
        let mask = node_from(self.node()).map_or(u32::MAX, |collider| D::mask_of(&collider));
        let ignored = [self.node()];
        let hit = physics.cast(D::in_units(from), D::in_units(to), Filter::new(mask, &ignored))?;
        Some(D::in_metres(hit.position))
    }

    fn platform_under(&self, point: Vec3, view: View, platforms: &[NodeId]) -> Option<NodeId> {
        if view.is_2d() {
            // In a side view the point is on top of the platform, so the test is a pixel lower.
            let inside = D::in_units(point) - view.up();
            let holds = |&body: &NodeId| node_from(body).is_some_and(|body| covers(&body, inside));
            return platforms.iter().copied().find(holds);
        }
        let moves = |&body: &NodeId| {
            node_from::<Node>(body).is_some_and(|body| body.is_class("AnimatableBody3D"))
        };
        self.fixture_under(point).filter(moves)
    }

    fn prefetch(&self) {
        prefetch_bytes(self.address, NODE_BYTES);
    }
}
