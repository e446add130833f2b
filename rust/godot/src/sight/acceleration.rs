//! Casts a world's sight lines in the mirror.

use crate::class::{Behaviour, Instance, Lifecycle, Shared};
use crate::engine::{in_editor, per_world, space_3d_of};
use crate::mirror::{WorldMirror, region_from};
use godot::prelude::*;
use prowl_core::sight::SightBatch;
use prowl_core::workers::{Workers, available_threads};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// Below this many lines, waking other threads costs more than it saves.
const MIN_THREADED_LINES: usize = 1024;

/// Exists for a world while it has an enabled accelerator.
pub struct Acceleration {
    space: Rid,
    mirror: Rc<WorldMirror>,
    threads: Cell<usize>,
    workers: RefCell<Option<Workers>>,
}

impl Acceleration {
    /// Returns the number of rays.
    pub fn cast(&self, batch: &mut SightBatch) -> usize {
        self.mirror.want_layers(batch.blocking_layers(), false);
        self.mirror.attend_to(batch.extents());
        let threads = self.threads.get();
        let threaded = threads > 1 && batch.line_count() >= MIN_THREADED_LINES;
        let mut workers = self.workers.borrow_mut();
        if threaded && workers.as_ref().is_none_or(|workers| workers.count() != threads) {
            *workers = Workers::new(threads);
        }
        batch.cast_in_mirror(&self.mirror.mirror(), workers.as_ref().filter(|_| threaded))
    }
}

pub struct Settings {
    pub enabled: bool,
    pub max_threads: i64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { enabled: true, max_threads: 0 }
    }
}

#[derive(Default)]
pub struct Accelerator {
    pub settings: Settings,
    acceleration: Option<Rc<Acceleration>>,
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
        let space = space_3d_of(this.as_node());
        acceleration.take_if(|held| held.space != space);
        let held = acceleration.get_or_insert_with(|| {
            let mirror = WorldMirror::of(space, &this.as_node().get_tree());
            per_world(space, |_| Acceleration {
                space,
                mirror,
                threads: Cell::new(1),
                workers: RefCell::default(),
            })
        });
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
    pub fn invalidate(&self, aabb: Aabb) {
        let region = region_from(aabb);
        if self.warnings.check("invalidate", region.is_some(), "a finite box")
            && let (Some(region), Some(acceleration)) = (region, &self.get().acceleration)
        {
            acceleration.mirror.invalidate(region);
        }
    }
}
