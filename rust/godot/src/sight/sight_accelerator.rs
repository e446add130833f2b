use super::acceleration::Accelerator;
use crate::class::rules::{Any, Within};
use crate::class::{Shared, node_class, properties};
use godot::prelude::*;

/// Makes sight several times faster for every `FovDetector` in its world.
///
/// Add one anywhere in a 3D level. It keeps its own copy of the colliders and casts the detectors'
/// rays there, with the engine's answers. Bodies that are added, removed or moved show on the next
/// tick. Edits that the engine does not announce, such as switching a shape off, show within 4 s, or
/// on the next tick after `invalidate`.
#[derive(GodotClass)]
#[class(tool, base = Node)]
pub struct SightAccelerator {
    state: Shared<Accelerator>,
    base: Base<Node>,
}

#[godot_api]
impl SightAccelerator {
    /// Reads the colliders in a global box again before the next look.
    #[func]
    fn invalidate(&self, aabb: Aabb) {
        self.state.invalidate(aabb);
    }
}

properties! { SightAccelerator;
    "" {
        /// If off, detectors ask the engine again and the copy is freed.
        enabled: bool = Any;
        /// The most threads that a large batch of rays is spread over; 0 is one for each core.
        max_threads: i64 = Within::new(0.0, prowl_core::workers::MAX_THREADS as f64, "");
    }
}
node_class!(SightAccelerator: Node, NodeNotification);
