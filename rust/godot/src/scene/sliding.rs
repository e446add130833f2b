//! `move_and_slide`, with a way round the two cases in which the engine flings a character away.
//!
//! - After a tick with `Engine.time_scale` at 0, every platform's velocity is NaN.
//! - Two characters on one spot are each pushed out of the other in the same direction, tick after tick.

use super::bodies::{Bodies, is_out_of_physics};
use crate::class::{id_of, node_from};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::crowd::parting_direction;
use prowl_core::glam::{Affine3A, Vec3};
use std::cell::Cell;

/// Metres. A slide that goes this much further than it was asked to has been pushed out of something.
const PUSH_THRESHOLD: f32 = 0.12;
/// Metres a second at which characters that are inside each other move apart.
const PARTING_SPEED: f32 = 3.0;
/// The most characters that one is taken out of at once.
const MAX_OVERLAPS: usize = 32;

thread_local! {
    /// Whether no time passed in the last tick, and in this one.
    static FROZEN: Cell<[bool; 2]> = const { Cell::new([false; 2]) };
}

/// Call it at the start of each tick.
pub fn note_tick(delta: f64) {
    FROZEN.set([FROZEN.get()[1], delta <= 0.0]);
}

/// Slides a character that is at `start`, with the `velocity` that it has been given. Returns where it
/// is afterwards, or `None` if its script has freed it.
pub fn slide<D: Bodies>(
    body: &mut Gd<D::Character>,
    node: &Gd<D::Spatial>,
    (start, velocity): (Vec3, Vec3),
    delta: f32,
) -> Option<Vec3> {
    if is_out_of_physics(node.upcast_ref()) {
        return Some(start);
    }
    let was_frozen = FROZEN.get()[0];
    if was_frozen {
        D::without_platforms(body, D::move_and_slide);
    } else {
        D::move_and_slide(body);
    }
    let end = position_of::<D>(node)?;
    if start.distance(end) <= velocity.length() * delta + PUSH_THRESHOLD * D::METRE {
        return Some(end);
    }
    let others = characters_inside::<D>(node, start);
    if others.is_empty() {
        return Some(end);
    }
    slide_apart::<D>(body, node, &others, (start, velocity));
    position_of::<D>(node)
}

fn position_of<D: Bodies>(node: &Gd<D::Spatial>) -> Option<Vec3> {
    let is_placed = node.is_instance_valid() && node.upcast_ref::<Node>().is_inside_tree();
    is_placed.then(|| D::position(node))
}

/// The characters that a body would be inside of at `place`, each with its position.
fn characters_inside<D: Bodies>(node: &Gd<D::Spatial>, place: Vec3) -> Vec<(NodeId, Vec3)> {
    let mut found = Vec::new();
    let Some(mut body) = node_from::<D::Body>(id_of(node)) else { return found };
    let transform = Affine3A { translation: place.into(), ..D::global_transform(node) };
    // The engine names one collider at a time, so each that is found is set aside for the next try.
    while found.len() < MAX_OVERLAPS
        && let Some(other) = D::deepest_overlap(&mut body, &transform)
        && node_from::<D::Character>(other).is_some()
        && let Some(position) = node_from(other).and_then(|other| position_of::<D>(&other))
    {
        D::set_exception(&mut body, other, true);
        found.push((other, position));
    }
    found.iter().for_each(|&(other, _)| D::set_exception(&mut body, other, false));
    found
}

/// Makes a slide again as if the `others` were not there, with a step to the side that leads out of them.
fn slide_apart<D: Bodies>(
    character: &mut Gd<D::Character>,
    node: &Gd<D::Spatial>,
    others: &[(NodeId, Vec3)],
    (start, velocity): (Vec3, Vec3),
) {
    let Some(mut body) = node_from::<D::Body>(id_of(node)) else { return };
    let direction = parting_direction((id_of(node), start), others, D::is_side_on(character));
    let transform = Affine3A { translation: start.into(), ..D::global_transform(node) };
    others.iter().for_each(|&(other, _)| D::set_exception(&mut body, other, true));
    D::set_global_transform(&mut node.clone(), &transform);
    if position_of::<D>(node).is_some() {
        D::set_velocity(character, velocity + direction * PARTING_SPEED * D::METRE);
        D::without_platforms(character, D::move_and_slide);
    }
    if body.is_instance_valid() {
        others.iter().for_each(|&(other, _)| D::set_exception(&mut body, other, false));
    }
}
