//! Saves and loads what a detector knows.

use crate::bridge::SpaceHandle;
use crate::bridge::sight::DetectorNode;
use crate::class::{Instance, node_from};
use crate::nodes::{Paths, Persists};
use crate::scene::Dimension;
use prowl_core::perception::sight::{Tracker, UpdateTimer};
use prowl_core::save::{self, NodePaths};

impl<D: Dimension> DetectorNode<D> {
    fn with_timer<T>(&mut self, work: impl FnOnce(&mut UpdateTimer) -> T) -> T {
        let first = || Box::new(UpdateTimer::new(0, self.settings.update_interval));
        match &self.handle {
            Some(SpaceHandle { space, key }) => {
                work(&mut space.sight.borrow_mut().schedule(*key).timer)
            }
            None => work(self.parked_timer.get_or_insert_with(first)),
        }
    }
}

impl<D: Dimension> Persists for Instance<DetectorNode<D>> {
    fn save(&self, paths: &Paths) -> save::Saved {
        let detector = &mut *self.get_mut();
        let timer = detector.with_timer(|timer| *timer);
        let (regular, extra) = timer.waits();
        let saved = save::Detector {
            next_update: save::Number(regular),
            next_extra_update: extra.map(save::Number),
            tracks: detector.tracker(|tracker| tracker.save(timer.now(), |id| paths.path_of(id))),
        };
        save::Saved { detector: Some(saved), ..save::Saved::default() }
    }

    fn load(&self, saved: &save::Saved, paths: &Paths) -> bool {
        let Some(saved) = &saved.detector else { return false };
        let detector = &mut *self.get_mut();
        let now = detector.with_timer(|timer| {
            timer.set_waits(saved.next_update.0, saved.next_extra_update.map(|wait| wait.0));
            timer.now()
        });
        let space = detector.handle.as_ref().map(|handle| handle.space.clone());
        let mut absent = Vec::new();
        let target_at = |path: &str| {
            let target = paths.node_at(path).filter(|&id| node_from::<D::Spatial>(id).is_some())?;
            let slot = space
                .as_ref()
                .and_then(|space| space.scene.borrow_mut().finder.pool.slot_of(target));
            if slot.is_none() {
                absent.push(target);
            }
            Some(target)
        };
        detector.tracker_mut(|tracker| tracker.load(now, &saved.tracks, target_at));
        // Until both it and a target are in the tree, the detection waits for its next look.
        for target in absent {
            detector.tracker_mut(|tracker| tracker.suspend(target));
        }
        if detector.tracker(Tracker::has_suspended) {
            detector.with_timer(|timer| timer.wake_at(0.0));
        }
        if !detector.settings.enabled {
            detector.tracker_mut(Tracker::lose_all);
        }
        true
    }

    fn catch_up(&self) {
        self.announce();
    }
}
