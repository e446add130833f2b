//! Applies core's motion to an agent's parent. Moving a node can run its script, so no row is borrowed then.

use super::agent::AgentNode;
use super::drive::{Drive, Turning};
use crate::class::{Instance, RowKey};
use crate::scene::{Footwork, Motion, Parent};
use crate::world::WorldDimension;
use godot::prelude::*;
use prowl_core::base::{flat_distance, on_plane};
use prowl_core::crowd::{AgentMotion, Walk};
use prowl_core::glam::{Affine3A, Vec3, Vec3Swizzles};

fn with_agent<D: WorldDimension, T>(
    key: RowKey,
    work: impl FnOnce(&mut AgentNode<D>) -> T,
) -> Option<T> {
    Some(work(&mut D::world().agents.rows_mut().get_mut(key)?.state))
}

/// Returns where the parent is afterwards, if it has walked.
pub(super) fn move_parent<D: WorldDimension>(
    key: RowKey,
    motion: AgentMotion,
    delta: f32,
) -> Option<Vec3> {
    match motion {
        AgentMotion::Hold => {}
        AgentMotion::Rest if with_agent::<D, _>(key, AgentNode::is_still_reeling)? => {
            return walk::<D>(key, Walk::default(), delta);
        }
        AgentMotion::Rest => with_agent::<D, _>(key, |agent| {
            agent.settings.rest();
            agent.overlay.hide();
        })?,
        AgentMotion::Carry { feet, heading } => carry::<D>(key, feet, heading, delta)?,
        AgentMotion::Walk(motion) => return walk::<D>(key, motion, delta),
    }
    None
}

impl<D: WorldDimension> AgentNode<D> {
    fn is_still_reeling(&mut self) -> bool {
        if self.is_reeling {
            let body = self.settings.parent.as_ref().and_then(|parent| parent.character());
            let falls = self.settings.apply_gravity && self.settings.move_parent;
            self.is_reeling = self.settings.enabled
                && (!self.shove.is_over()
                    || falls && body.is_some_and(|body| !D::is_on_floor(body)));
        }
        self.is_reeling
    }
}

fn carry<D: WorldDimension>(key: RowKey, feet: Vec3, heading: Vec3, delta: f32) -> Option<()> {
    let (parent, transform, position, step) = with_agent::<D, _>(key, |agent| {
        let parent = agent.settings.parent.clone()?;
        let transform = D::global_transform(&parent.node);
        let position = feet - agent.reach_to_feet(&transform);
        let drive = Drive {
            velocity: heading,
            heading: heading.xz(),
            gaze: Turning { focus: None, ..agent.gaze },
            delta,
        };
        agent.settings.desired_velocity = (position - Vec3::from(transform.translation)) / delta;
        agent.with_crowd(|crowd, key| crowd.place(key, feet / D::METRE));
        Some((parent, transform, position, agent.settings.motion(&transform, drive)))
    })??;
    // A 2D character has no gravity that would add to it.
    let velocity =
        if D::IS_3D { Vec3::ZERO } else { (position - Vec3::from(transform.translation)) / delta };
    parent.place(transform, position, step.motion.turn, velocity);
    step.turn_other_node();
    Some(())
}

fn walk<D: WorldDimension>(key: RowKey, walk: Walk, delta: f32) -> Option<Vec3> {
    let Walk { velocity, heading, end, carriage, spin, is_aboard } = walk;
    let (parent, transform, step, stop_distance, to_feet) = with_agent::<D, _>(key, |agent| {
        let parent = agent.settings.parent.clone()?;
        (agent.last_walk, agent.settings.is_aboard) = (walk, is_aboard);
        agent.is_falling &= agent.settings.move_parent;
        // Read afresh, since it may ride on a parent that has just been moved.
        let transform = D::global_transform(&parent.node);
        // A body finds its own height, and any other node is kept on the mesh.
        let velocity = if parent.has_own_height() { velocity.with_y(0.0) } else { velocity };
        let falls =
            agent.is_falling && agent.settings.apply_gravity && parent.character().is_some();
        let velocity = if falls { Vec3::ZERO } else { velocity };
        let mut step =
            agent.settings.drive(&transform, Drive { velocity, heading, gaze: agent.gaze, delta });
        if let Some(step) = &mut step {
            (step.motion.carriage, step.motion.turn) = (carriage, step.motion.turn + spin);
            if parent.has_own_height() && !agent.shove.is_over() {
                step.motion.velocity = on_plane(agent.shove.joined_by(velocity.xz()));
            }
        }
        Some((
            parent,
            transform,
            step,
            agent.settings.reach().max(0.0),
            agent.reach_to_feet(&transform),
        ))
    })??;
    let origin = Vec3::from(transform.translation);
    let position = match step {
        Some(step) => {
            let position = if D::IS_3D {
                let room = end.map_or(f32::MAX, |end| flat_distance(end, origin) - stop_distance);
                stride(key, &parent, transform, (step.motion, step.is_turning), room)?
            } else {
                slide(&parent, transform, (step.motion, step.is_turning), is_aboard)
            };
            step.turn_other_node();
            position
        }
        None => origin,
    };
    with_agent::<D, _>(key, |agent| {
        agent.with_crowd(|crowd, key| crowd.place(key, (position + to_feet) / D::METRE))
    });
    let position = position + to_feet.with_y(0.0);
    // On a platform's own mesh, the end has been carried already.
    Some(if carriage == Vec3::ZERO { position - parent.drift(delta) } else { position })
}

/// In 2D, whatever a platform floats on is a wall, so a rider is moved without collision.
fn slide<D: WorldDimension>(
    parent: &Parent<D>,
    transform: Affine3A,
    (motion, is_turning): (Motion, bool),
    is_aboard: bool,
) -> Vec3 {
    if !is_aboard {
        return parent.apply(transform, &motion, is_turning);
    }
    let position =
        Vec3::from(transform.translation) + motion.velocity * motion.delta + motion.carriage;
    parent.place(transform, position, motion.turn, motion.velocity);
    position
}

/// With steps, for a 3D character.
fn stride<D: WorldDimension>(
    key: RowKey,
    parent: &Parent<D>,
    transform: Affine3A,
    motion: (Motion, bool),
    room: f32,
) -> Option<Vec3> {
    let Some(body) = parent.character() else {
        return Some(parent.apply(transform, &motion.0, motion.1));
    };
    let (mut stepper, space, build, origin_height, has_shifted) =
        with_agent::<D, _>(key, |agent| {
            agent.size = agent.size.or_else(|| agent.measure_parent());
            Some((
                std::mem::take(&mut agent.stepper),
                agent.space.clone()?,
                agent.build(),
                agent.origin_height(),
                agent.shift_echo > 0,
            ))
        })??;
    let footwork = Footwork { physics: &space.physics, build, origin_height, room, has_shifted };
    let position = D::walk(&mut stepper, parent, transform, motion, &footwork);
    with_agent::<D, _>(key, |agent| {
        agent.stepper = stepper;
        agent.is_falling = agent.is_falling && !D::is_on_floor(body);
    });
    if motion.0.gravity && position == Vec3::from(transform.translation) && !D::is_on_floor(body) {
        warn_if_embedded::<D>(key, body.upcast_ref());
    }
    Some(position)
}

/// Gravity goes on adding to the speed of a body that the engine can neither move nor free.
fn warn_if_embedded<D: WorldDimension>(key: RowKey, body: &Node) -> Option<()> {
    const HOPELESS_SPEED: f32 = 15.0;
    let velocity = body.get("velocity").try_to::<Vector3>().ok()?;
    let node = D::world().agents.rows().get(key)?.node.clone();
    (velocity.y < -HOPELESS_SPEED).then(|| {
        node.warnings.once("its parent", "embedded", || {
            "is stuck inside a collider, so it cannot move. Place it with its feet on or above the floor."
                .to_owned()
        })
    })
}

impl<D: WorldDimension> Instance<AgentNode<D>> {
    /// Moves the parent by the game's own velocity.
    pub fn move_by(&self, velocity: Vec3, delta: f32) {
        let (parent, gravity, shove, is_ours) = {
            let AgentNode { settings, shove, .. } = &*self.get();
            (settings.parent.clone(), settings.apply_gravity, *shove, settings.move_parent)
        };
        let is_usable = velocity.is_finite() && delta.is_finite() && delta >= 0.0;
        let needs = [
            (is_usable, "a finite velocity and a finite delta of 0 or more"),
            (
                parent.is_some(),
                if D::IS_3D {
                    "a Node3D parent in the tree"
                } else {
                    "a Node2D parent in the tree"
                },
            ),
            (!is_ours, "move_parent to be off"),
        ];
        let is_fit =
            needs.into_iter().all(|(is_met, need)| self.warnings.check("move", is_met, need));
        let Some((key, parent)) = self.key().zip(parent).filter(|_| is_fit && delta > 0.0) else {
            return;
        };
        let transform = D::global_transform(&parent.node);
        let velocity = on_plane(shove.joined_by(velocity.xz()));
        let motion = match (parent.character(), self.get().last_walk) {
            // The engine slides a character for one of its own frames.
            (Some(body), walk) if D::IS_3D || !walk.is_aboard => {
                let body = body.upcast_ref::<Node>();
                let is_tick = godot::classes::Engine::singleton().is_in_physics_frame();
                let frame = if is_tick {
                    body.get_physics_process_delta_time()
                } else {
                    body.get_process_delta_time()
                };
                let frame = (frame as f32).max(1e-6);
                Motion {
                    velocity: velocity * delta / frame,
                    gravity,
                    delta: frame,
                    ..Motion::default()
                }
            }
            (_, walk) => {
                let rise = if parent.has_own_height() { 0.0 } else { walk.velocity.y };
                Motion {
                    velocity: velocity.with_y(rise),
                    carriage: walk.carriage,
                    delta,
                    ..Motion::default()
                }
            }
        };
        let is_aboard = std::mem::take(&mut self.get_mut().last_walk).is_aboard;
        if D::IS_3D {
            stride(key, &parent, transform, (motion, false), f32::MAX);
        } else {
            slide(&parent, transform, (motion, false), is_aboard);
        }
    }

    pub fn add_impulse(&self, velocity: Vec3) {
        if !self.warnings.check("add_impulse", velocity.length().is_finite(), "a finite velocity") {
            return;
        }
        let parent = {
            let agent = &mut *self.get_mut();
            if agent.platforming.is_some() {
                agent.knock(velocity);
                None
            } else {
                agent.shove.add(velocity.xz());
                agent.is_reeling = true;
                agent.settings.parent.clone()
            }
        };
        parent.inspect(|parent| parent.toss(velocity.y));
        self.leave_link(false);
    }
}
