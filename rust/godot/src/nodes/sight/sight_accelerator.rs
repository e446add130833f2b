use crate::bridge::Space;
use crate::bridge::sight::{Acceleration, EngineRaysOnly};
use crate::class::rules::{Any, Within};
use crate::class::{Behaviour, Instance, Lifecycle, Shared, in_editor, properties};
use crate::nodes::node_class;
use crate::scene::colliders::{EVERYWHERE, region_from};
use crate::scene::{Dimension, ThreeD, TwoD};
use godot::prelude::*;
use prowl_core::base::available_threads;
use std::rc::Rc;

/// Decides where the detectors of its viewport cast their rays. Without one, Prowl decides by their number.
///
/// While it is enabled, rays are cast in Prowl's own copy of the colliders, with the engine's answers. Bodies that are
/// added, removed or moved show on the next tick. Edits that the engine does not announce, such as switching a shape
/// off, show within a second, or on the next tick after `invalidate`.
#[derive(GodotClass)]
#[class(tool, base = Node)]
pub struct SightAccelerator {
    state: Shared<Accelerator>,
    base: Base<Node>,
}

#[godot_api]
impl SightAccelerator {
    /// Reads the colliders in a global box again before the next look. In 2D any box will do, and all are read.
    #[func]
    fn invalidate(&self, aabb: Aabb) {
        self.state.invalidate(aabb);
    }
}

properties! { SightAccelerator;
    "" {
        /// If on, detectors always use the copy. If off, they always ask the engine.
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

type BothAccelerations = (Rc<Acceleration<ThreeD>>, Rc<Acceleration<TwoD>>);
type EngineRaysInBothWorlds = (Rc<EngineRaysOnly<ThreeD>>, Rc<EngineRaysOnly<TwoD>>);

#[derive(Default)]
pub struct Accelerator {
    settings: Settings,
    acceleration: Option<BothAccelerations>,
    engine_rays_only: Option<EngineRaysInBothWorlds>,
}

impl Behaviour for Accelerator {
    type Node = Node;

    fn on_lifecycle(this: &Shared<Self>, _event: Lifecycle) {
        Self::on_settings_changed(this);
    }

    fn on_settings_changed(this: &Shared<Self>) {
        let Accelerator { settings, acceleration, engine_rays_only } = &mut *this.get_mut();
        let is_off = !settings.enabled && this.is_in_tree() && !in_editor();
        let node = this.as_node();
        *engine_rays_only = is_off.then(|| {
            (EngineRaysOnly::of(&Space::around(node)), EngineRaysOnly::of(&Space::around(node)))
        });
        if !(settings.enabled && this.is_in_tree()) || in_editor() {
            *acceleration = None;
            return;
        }
        let threads = Some(settings.max_threads as usize)
            .filter(|&threads| threads > 0)
            .unwrap_or_else(available_threads);
        *acceleration =
            Some((accelerate(this.as_node(), threads), accelerate(this.as_node(), threads)));
    }

    fn setup_warnings(_this: &Instance<Self>) -> Vec<String> {
        Vec::new()
    }
}

fn accelerate<D: Dimension>(node: &Node, threads: usize) -> Rc<Acceleration<D>> {
    let acceleration = Acceleration::of(&Space::<D>::around(node));
    acceleration.threads.set(threads);
    acceleration
}

impl Instance<Accelerator> {
    fn invalidate(&self, aabb: Aabb) {
        let region = region_from::<ThreeD>(aabb);
        if self.warnings.check("invalidate", region.is_some(), "a finite box")
            && let (Some(region), Some((spatial, flat))) = (region, &self.get().acceleration)
        {
            spatial.invalidate(region);
            // A 3D box names no place in a 2D world.
            flat.invalidate(EVERYWHERE);
        }
    }
}
