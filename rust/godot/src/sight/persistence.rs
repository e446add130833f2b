//! Saves and loads what a detector knows.

use super::detector::Detector;
use crate::class::Instance;
use crate::engine::Dimension;
use crate::save::{Paths, Persists};
use prowl_core::save::{self, Number, Saved};

impl<D: Dimension> Persists for Instance<Detector<D>> {
    fn save(&self, paths: &Paths) -> Saved {
        let detector = self.get();
        let saved = detector.seat.as_ref().map(|seat| {
            let timer = *seat.timer();
            let (regular, extra) = timer.waits();
            save::Detector {
                next_update: Number(regular),
                next_extra_update: extra.map(Number),
                tracks: detector.tracker.save(timer.now(), |id| paths.of(id)),
            }
        });
        Saved { detector: saved, ..Saved::default() }
    }

    fn load(&self, saved: &Saved, paths: &Paths) -> Option<()> {
        let Detector { seat, tracker, settings, .. } = &mut *self.get_mut();
        let (saved, seat) = saved.detector.as_ref().zip(seat.as_ref())?;
        let mut timer = seat.timer();
        timer.set_waits(saved.next_update.0, saved.next_extra_update.map(|wait| wait.0));
        let pool = &mut seat.world.scene.borrow_mut().finder.pool;
        tracker.load(timer.now(), &saved.tracks, |path| {
            paths.node(path).filter(|&id| pool.slot_of(id).is_some())
        });
        if !settings.enabled {
            tracker.lose_all();
        }
        Some(())
    }

    fn catch_up(&self) {
        self.announce();
    }
}
