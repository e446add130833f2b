//! Casts a world's sight lines in the collision cache.

use crate::bridge::simulation::simulation;
use crate::bridge::space::Space;
use crate::scene::Dimension;
use crate::scene::colliders::Colliders;
use prowl_core::base::available_threads;
use prowl_core::collision::Aabb;
use prowl_core::perception::sight::SightBatch;
use std::cell::{Cell, OnceCell};
use std::rc::Rc;

/// Below this many lines, waking other threads costs more than it saves.
const MIN_THREADED_LINES: usize = 1024;

/// It exists for a space while that has an enabled accelerator, or very many sight lines.
pub struct Acceleration<D: Dimension> {
    space: Rc<Space<D>>,
    /// In 2D they are held only from the first ray on, since every 3D game has a 2D world too.
    colliders: OnceCell<Rc<D::Colliders>>,
    pub threads: Cell<usize>,
}

/// It exists for a space while that has a disabled accelerator, which keeps sight to the engine's rays.
pub struct EngineRaysOnly<D: Dimension> {
    _space: Rc<Space<D>>,
}

impl<D: Dimension> EngineRaysOnly<D> {
    pub fn of(space: &Rc<Space<D>>) -> Rc<Self> {
        space.share(|| Rc::new(Self { _space: space.clone() }))
    }
}

impl<D: Dimension> Acceleration<D> {
    pub fn of(space: &Rc<Space<D>>) -> Rc<Self> {
        space.share(|| {
            Rc::new(Self {
                space: space.clone(),
                colliders: if D::IS_3D { space.colliders().into() } else { OnceCell::new() },
                threads: Cell::new(available_threads()),
            })
        })
    }

    pub fn invalidate(&self, region: Aabb) {
        if let Some(colliders) = self.colliders.get() {
            colliders.invalidate(region);
        }
    }

    /// Returns the number of rays.
    pub fn cast(&self, batch: &mut SightBatch) -> usize {
        if batch.line_count() == 0 {
            return 0;
        }
        let colliders = self.colliders.get_or_init(|| self.space.colliders());
        colliders.want_layers(batch.blocking_layers(), false);
        if !colliders.has_wanted_layers() {
            return 0;
        }
        colliders.attend_to(batch.extents());
        if simulation().repeatability.is_deterministic {
            colliders.cache().finish_indexing();
        }
        let threads = if batch.line_count() >= MIN_THREADED_LINES { self.threads.get() } else { 1 };
        // The calling thread works too.
        let rays =
            batch.cast_in_cache((&colliders.cache(), D::in_units(1.0)), threads.saturating_sub(1));
        colliders.note_rays(rays);
        rays
    }
}
