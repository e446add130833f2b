//! Identities of nodes, and who carries whom.

use super::Geometry;
use godot::obj::Bounds;
use godot::obj::bounds::{DeclEngine, MemManual};
use godot::prelude::*;
use prowl_core::NodeId;

/// One of the engine's own node classes.
pub trait EngineNode:
    GodotClass
    + Bounds<Declarer = DeclEngine, Memory = MemManual, Exportable = godot::obj::bounds::Yes>
    + Inherits<Node>
    + Inherits<Object>
{
}

impl<T> EngineNode for T where
    T: GodotClass
        + Bounds<Declarer = DeclEngine, Memory = MemManual, Exportable = godot::obj::bounds::Yes>
        + Inherits<Node>
        + Inherits<Object>
{
}

pub fn id_of<T: GodotClass>(object: &Gd<T>) -> NodeId {
    NodeId(object.instance_id_unchecked().to_i64() as u64)
}

/// Bodies made on the server have the id 0, which is mapped to one that no object has.
pub fn instance_id(id: NodeId) -> InstanceId {
    InstanceId::from_i64((id.0 as i64).max(1))
}

/// `None` if it was freed or is of another class.
pub fn node_from<T: GodotClass>(id: NodeId) -> Option<Gd<T>> {
    Gd::try_from_instance_id(instance_id(id)).ok()
}

/// Nearest first.
pub fn ancestors(node: &Node) -> impl Iterator<Item = Gd<Node>> + use<> {
    std::iter::successors(node.get_parent(), |node| node.get_parent())
}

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
