//! Tells walls from characters, which block neither a noise nor a line of fire.

use super::space::Space;
use crate::bridge::agents::AgentNode;
use crate::class::node_from;
use crate::scene::Dimension;
use godot::prelude::*;
use prowl_core::base::{Filter, NodeId, Occluders};
use prowl_core::glam::Vec3;

/// A line that passes more characters than this counts as blocked.
const MAX_CHARACTERS: usize = 8;
/// Metres before its end at which a line stops, because the target's own body is there.
const TARGET_CLEARANCE: f32 = 0.6;

pub(super) fn is_wall<D: Dimension>(collider: NodeId) -> bool {
    let is_character = |node: Gd<Node>| {
        let classes = ["CharacterBody3D", "CharacterBody2D", "PhysicalBone3D", "PhysicalBone2D"];
        classes.iter().any(|&class| node.is_class(class))
    };
    !node_from(collider).is_some_and(is_character)
        && AgentNode::<D>::all().newest_child_of(collider).is_none()
}

impl<D: Dimension> Space<D> {
    /// Whether no wall is between two points in metres. It is true if the engine cannot be asked now.
    pub fn is_line_clear(&self, from: Vec3, to: Vec3, mask: u32) -> bool {
        let physics = &mut *self.physics.borrow_mut();
        let [from, to] = [from, to.move_towards(from, TARGET_CLEARANCE)].map(D::in_units);
        let mut ignored = Vec::new();
        while physics.open() && ignored.len() <= MAX_CHARACTERS {
            match physics.blocker(from, to, Filter::new(mask, &ignored)) {
                Some(body) if is_wall::<D>(body) => return false,
                Some(character) => ignored.push(character),
                None => break,
            }
        }
        ignored.len() <= MAX_CHARACTERS
    }
}
