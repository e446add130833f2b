//! Saves and loads what a detector knows.

use crate::class::Instance;
use crate::nodes::{Paths, Persists};
use crate::world::sight::DetectorNode;
use crate::world::{Handle, WorldDimension};
use prowl_core::base::{NodePaths, saved_state};

impl<D: WorldDimension> Persists for Instance<DetectorNode<D>> {
    fn save(&self, paths: &Paths) -> saved_state::Saved {
        let detector = self.get();
        let saved = detector.handle.as_ref().map(|Handle { space, key }| {
            let sight = &mut *space.sight.borrow_mut();
            let timer = sight.schedule(*key).timer;
            let (regular, extra) = timer.waits();
            saved_state::Detector {
                next_update: saved_state::Number(regular),
                next_extra_update: extra.map(saved_state::Number),
                tracks: sight[*key].tracker.save(timer.now(), |id| paths.path_of(id)),
            }
        });
        saved_state::Saved { detector: saved, ..saved_state::Saved::default() }
    }

    fn load(&self, saved: &saved_state::Saved, paths: &Paths) -> Option<()> {
        let DetectorNode { handle, settings, .. } = &*self.get();
        let (saved, Handle { space, key }) = saved.detector.as_ref().zip(handle.as_ref())?;
        let (sight, pool) =
            (&mut *space.sight.borrow_mut(), &mut space.sight_scene.borrow_mut().finder.pool);
        let timer = &mut sight.schedule(*key).timer;
        timer.set_waits(saved.next_update.0, saved.next_extra_update.map(|wait| wait.0));
        let (now, tracker) = (timer.now(), &mut sight[*key].tracker);
        tracker.load(now, &saved.tracks, |path| {
            paths.node_at(path).filter(|&id| pool.slot_of(id).is_some())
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
