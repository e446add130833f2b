//! Nodes and their ids.

use godot::classes::node::ProcessMode;
use godot::obj::Bounds;
use godot::obj::bounds::{DeclEngine, MemManual};
use godot::prelude::*;
use prowl_core::base::NodeId;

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
/// A resource's id is negative.
pub fn instance_id(id: NodeId) -> InstanceId {
    InstanceId::from_i64(id.0.max(1) as i64)
}

/// `None` if it was freed or is of another class.
pub fn node_from<T: GodotClass>(id: NodeId) -> Option<Gd<T>> {
    Gd::try_from_instance_id(instance_id(id)).ok()
}

/// Nearest first.
pub fn ancestors(node: &Node) -> impl Iterator<Item = Gd<Node>> + use<> {
    std::iter::successors(node.get_parent(), |node| node.get_parent())
}

/// The ids of a node's ancestors, nearest first.
pub fn ancestor_ids(node: &Node) -> Vec<NodeId> {
    ancestors(node).map(|above| id_of(&above)).collect()
}

/// Whether a node is switched off by its `process_mode` or an ancestor's, which a pause is not.
pub fn is_disabled(node: &Node) -> bool {
    let above = ancestors(node).map(|node| node.get_process_mode());
    let mut modes = [node.get_process_mode()].into_iter().chain(above);
    modes.find(|&mode| mode != ProcessMode::INHERIT) == Some(ProcessMode::DISABLED)
}

pub fn in_editor() -> bool {
    godot::init::is_editor_hint()
}
