//! Applies core's motion to an agent's parent. Moving a node can run its script, so no row is borrowed then.

use super::agent::{AgentNode, Membership};
use super::mover::Drive;
use crate::class::RowKey;
use crate::scene::{Geometry, ThreeD, glance_off};
use crate::world::{WorldDimension, world};
use godot::classes::CharacterBody3D;
use godot::prelude::*;
use prowl_core::crowd::{AgentMotion, Order};
use prowl_core::glam::{Affine3A, Vec3};

fn with_agent<T>(key: RowKey, work: impl FnOnce(&mut AgentNode) -> T) -> Option<T> {
    Some(work(&mut world().agents.rows_mut().get_mut(key)?.state))
}

/// Returns where the parent is afterwards, if it has walked.
pub(super) fn move_parent(
    key: RowKey,
    motion: AgentMotion,
    order: Option<Order>,
    delta: f32,
) -> Option<Vec3> {
    match motion {
        AgentMotion::Hold => {}
        AgentMotion::Rest => with_agent(key, |agent| {
            agent.settings.rest();
            agent.overlay.hide();
        })?,
        AgentMotion::Carry { feet, heading } => carry(key, feet, heading, delta)?,
        AgentMotion::Walk { velocity, .. } => return walk(key, velocity, order?.goal, delta),
    }
    None
}

fn carry(key: RowKey, feet: Vec3, heading: Vec3, delta: f32) -> Option<()> {
    let (parent, transform, position, turn) = with_agent(key, |agent| {
        let (parent, position) =
            (agent.settings.parent.clone()?, feet + Vec3::Y * agent.origin_height);
        let transform = ThreeD::global_transform(&parent.node);
        let drive = Drive {
            velocity: heading,
            goal: position + heading,
            face_goal: false,
            hover: true,
            delta,
        };
        agent.settings.desired_velocity = (position - Vec3::from(transform.translation)) / delta;
        Some((parent, transform, position, agent.settings.motion(&transform, drive).turn))
    })??;
    parent.place(transform, position, turn);
    Some(())
}

fn walk(key: RowKey, velocity: Vec3, goal: Vec3, delta: f32) -> Option<Vec3> {
    let (parent, moves, leader) = with_agent(key, |agent| {
        Some((agent.settings.parent.clone()?, agent.settings.move_parent, agent.leader))
    })??;
    // Read afresh, since it may ride on a parent that has just been moved.
    let mut transform = ThreeD::global_transform(&parent.node);
    let face_goal = leader.is_some_and(|leader| {
        ThreeD::world()
            .flankers
            .rows()
            .get(leader)
            .is_some_and(|flanker| flanker.state.settings.face_target)
    });
    // A body finds its own height, and any other node is kept on the mesh.
    let velocity = if parent.has_own_height() { velocity.with_y(0.0) } else { velocity };
    let mut drive = Drive { velocity, goal, face_goal, hover: false, delta };
    if let Some(body) = parent.character().filter(|_| moves) {
        clear_obstacles(key, body, &mut transform, &mut drive);
    }
    let position = match with_agent(key, |agent| agent.settings.drive(&transform, drive))? {
        Some((motion, is_turning)) => parent.apply(transform, &motion, is_turning),
        None => transform.translation.into(),
    };
    with_agent(key, |agent| {
        agent.with_crowd(|crowd, key| crowd.place(key, position - Vec3::Y * agent.origin_height))
    });
    Some(position)
}

/// Lifts a character onto a step, or turns it off a corner.
fn clear_obstacles(
    key: RowKey,
    body: &Gd<CharacterBody3D>,
    transform: &mut Affine3A,
    drive: &mut Drive,
) -> Option<()> {
    let (mut stepper, space, origin_height, max_step) = with_agent(key, |agent| {
        let Membership { space, map, .. } = agent.membership.as_ref()?;
        let size = *space.nav.borrow().map(*map)?.mesh().settings;
        // Heights are baked to the cell, so the mesh can lead over a step that much higher.
        Some((
            agent.stepper,
            agent.space.clone()?,
            agent.origin_height,
            size.max_step + size.cell_height,
        ))
    })??;
    let feet_height = transform.translation.y - origin_height;
    match stepper.step_up(body, &space.physics, drive.velocity, feet_height, max_step, drive.delta)
    {
        Some(lifted) => *transform = lifted,
        None => drive.velocity = glance_off(body, drive.velocity),
    }
    drive.hover = stepper.is_hovering();
    with_agent(key, |agent| agent.stepper = stepper)
}
