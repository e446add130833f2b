//! Casts a world's sight lines in the mirror.

use crate::scene::ThreeD;
use crate::scene::colliders::{Colliders, SceneMirror};
use crate::world::{Space, held_or_new, world};
use prowl_core::base::Workers;
use prowl_core::perception::sight::SightBatch;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// Below this many lines, waking other threads costs more than it saves.
const MIN_THREADED_LINES: usize = 1024;

/// Exists for a space while it has an enabled accelerator.
pub struct Acceleration {
    pub mirror: Rc<SceneMirror>,
    pub threads: Cell<usize>,
    workers: RefCell<Option<Workers>>,
}

impl Acceleration {
    pub fn of(space: &Space<ThreeD>) -> Rc<Self> {
        held_or_new(&space.acceleration, || Self {
            mirror: space.colliders(),
            threads: Cell::new(1),
            workers: RefCell::default(),
        })
    }

    /// Returns the number of rays.
    pub fn cast(&self, batch: &mut SightBatch) -> usize {
        self.mirror.want_layers(batch.blocking_layers(), false);
        self.mirror.attend_to(batch.extents());
        if world().repeatability.get().is_deterministic {
            self.mirror.mirror().finish_indexing();
        }
        let threads = self.threads.get();
        let threaded = threads > 1 && batch.line_count() >= MIN_THREADED_LINES;
        let mut workers = self.workers.borrow_mut();
        if threaded && workers.as_ref().is_none_or(|workers| workers.count() != threads) {
            *workers = Workers::new(threads);
        }
        batch.cast_in_mirror(&self.mirror.mirror(), workers.as_ref().filter(|_| threaded))
    }
}
