use crate::class::rules::{Any, Within};
use crate::class::{Behaviour, Instance, Lifecycle, Shared, in_editor, properties};
use crate::nodes::node_class;
use crate::scene::colliders::{Colliders, region_from};
use crate::scene::{Queries, ThreeD};
use crate::world::sight::Acceleration;
use crate::world::{Space, WorldDimension};
use godot::prelude::*;
use prowl_core::base::available_threads;
use std::rc::Rc;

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
        max_threads: i64 = Within::new(0.0, prowl_core::base::MAX_THREADS as f64, "");
    }
}
node_class!(SightAccelerator<Accelerator>: Node, NodeNotification);

pub struct Settings {
    enabled: bool,
    max_threads: i64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { enabled: true, max_threads: 0 }
    }
}

#[derive(Default)]
pub struct Accelerator {
    settings: Settings,
    acceleration: Option<(Rc<Acceleration>, Rc<Space<ThreeD>>)>,
}

impl Behaviour for Accelerator {
    type Node = Node;

    fn on_lifecycle(this: &Shared<Self>, _event: Lifecycle) {
        Self::on_settings_changed(this);
    }

    fn on_settings_changed(this: &Shared<Self>) {
        let Accelerator { settings, acceleration } = &mut *this.get_mut();
        if !(settings.enabled && this.is_in_tree()) || in_editor() {
            *acceleration = None;
            return;
        }
        let space = ThreeD::world().space(ThreeD::space_around(this.as_node()), this.as_node());
        let (held, _) = acceleration.insert((Acceleration::of(&space), space));
        held.threads.set(if settings.max_threads > 0 {
            settings.max_threads as usize
        } else {
            available_threads()
        });
    }

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        let in_2d = this.as_node().get_parent().is_some_and(|parent| parent.is_class("Node2D"));
        Vec::from_iter(in_2d.then(|| {
            "It speeds up only 3D detectors. Move it into a 3D level, or remove it.".to_owned()
        }))
    }
}

impl Instance<Accelerator> {
    fn invalidate(&self, aabb: Aabb) {
        let region = region_from::<ThreeD>(aabb);
        if self.warnings.check("invalidate", region.is_some(), "a finite box")
            && let (Some(region), Some((acceleration, _))) = (region, &self.get().acceleration)
        {
            acceleration.mirror.invalidate(region);
        }
    }
}
