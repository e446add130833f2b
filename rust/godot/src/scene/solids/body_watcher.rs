//! An internal child that tells the collision cache when its parent moves. It costs nothing while idle.

use crate::class::id_of;
use crate::scene::colliders::Inbox;
use godot::classes::node::InternalMode;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use prowl_core::base::NodeId;

#[derive(GodotClass)]
#[class(tool, init, internal, base = Node3D)]
struct ProwlBodyWatcher {
    base: Base<Node3D>,
    watched: Option<(NodeId, Inbox)>,
}

#[godot_api]
impl INode3D for ProwlBodyWatcher {
    fn on_notification(&mut self, what: Node3DNotification) {
        match (what, &self.watched) {
            (Node3DNotification::TRANSFORM_CHANGED, Some((body, inbox))) => {
                inbox.borrow_mut().moved.push(*body);
            }
            // Before Godot 4.5, `duplicate()` copies internal children.
            (Node3DNotification::ENTER_TREE, None) => self.base_mut().queue_free(),
            _ => {}
        }
    }
}

/// Owns a body's watcher node, and removes that node when it is dropped.
pub struct BodyWatcher(Gd<Node3D>);

impl BodyWatcher {
    /// Gives a body a watcher, which starts switched off.
    pub fn attach(body: &Gd<Node3D>, inbox: Inbox) -> Self {
        let watched = Some((id_of(body), inbox));
        let watcher =
            Gd::from_init_fn(|base| ProwlBodyWatcher { base, watched }).upcast::<Node3D>();
        body.clone().add_child_ex(&watcher).internal(InternalMode::BACK).done();
        Self(watcher)
    }

    pub fn set_listening(&mut self, listening: bool) {
        if self.0.is_instance_valid() {
            self.0.set_notify_transform(listening);
        }
    }
}

impl Drop for BodyWatcher {
    fn drop(&mut self) {
        // The child is freed later, because its parent may be in the middle of leaving the tree.
        if self.0.is_instance_valid() {
            self.0.set_notify_transform(false);
            self.0.call_deferred("free", &[]);
        }
    }
}
