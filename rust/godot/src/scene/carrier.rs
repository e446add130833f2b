//! Finds the body that a node is attached to.

use super::geometry::Geometry;
use crate::class::{ancestors, id_of, node_from};
use godot::prelude::*;
use prowl_core::base::NodeId;

/// The character that carries a node: its nearest ancestor body, unless that is a plain static body.
pub fn carrier_of<D: Geometry>(node: &Node) -> Option<Gd<D::Body>> {
    let body = ancestors(node).find_map(|ancestor| ancestor.try_cast::<D::Body>().ok())?;
    let is = |class: &str| body.upcast_ref::<Object>().is_class(&format!("{class}{}", D::SUFFIX));
    (!is("StaticBody") || is("AnimatableBody")).then_some(body)
}

/// The node whose colliders count as a target's own. For a marker on a character, the character.
pub fn own_body<D: Geometry>(target: &Gd<D::Spatial>) -> NodeId {
    let is_body = node_from::<D::Body>(id_of(target)).is_some();
    let carrier = if is_body { None } else { carrier_of::<D>(target.upcast_ref()) };
    carrier.map_or(id_of(target), |carrier| id_of(&carrier))
}
