//! Tells the game what a detector has found and lost.

use super::detector::DetectorNode;
use super::pass::SightSpace;
use crate::bridge::space::SpaceHandle;
use crate::class::{Announces, Instance, describe, instance_id, node_from};
use crate::ffi::cached_name;
use crate::scene::Dimension;
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::perception::sight::{Announcement, Tracker};

/// Handlers that keep undoing each other get this many signals in a row; the rest wait an update.
const MAX_SIGNALS_IN_A_ROW: usize = 4096;

impl<D: Dimension> Announces for DetectorNode<D> {
    fn emit_changes(this: &Instance<Self>) {
        this.emit_announcements(None);
    }
}

impl<D: Dimension> Instance<DetectorNode<D>> {
    /// `last_space` is the one that it has just left, where its targets still list it as a watcher.
    pub fn emit_announcements(&self, last_space: Option<&SightSpace<D>>) {
        for _ in 0..MAX_SIGNALS_IN_A_ROW {
            let Some(announcement) = self.get_mut().tracker_mut(Tracker::next_announcement) else {
                return;
            };
            let own_space = self.get().handle.as_ref().map(|handle| handle.space.clone());
            let space = match announcement {
                Announcement::Detected(_) => own_space.as_deref(),
                Announcement::Lost(_) => last_space.or(own_space.as_deref()),
            };
            let accepted = space.is_some_and(|space| space.record(self, announcement));
            match announcement {
                Announcement::Detected(target) if accepted => {
                    self.emit_about(cached_name!(c"target_detected"), target, None)
                }
                Announcement::Detected(target) => {
                    self.get_mut().tracker_mut(|tracker| tracker.drop_target(target));
                }
                Announcement::Lost(target) => {
                    self.emit_about(cached_name!(c"target_lost"), target, None)
                }
            }
        }
    }

    /// Loses a target that is leaving the tree. The signal cannot wait for a running handler to return,
    /// because the target may have been freed by then.
    pub fn lose_at_once(&self, target: NodeId) {
        self.get_mut().tracker_mut(|tracker| tracker.suspend(target));
        if let Some(SpaceHandle { space, key }) = &self.get().handle {
            space.sight.borrow_mut().schedule(*key).timer.wake_at(0.0);
        }
        self.when_tree_is_unlocked(move |this| {
            if this.get_mut().tracker_mut(|tracker| tracker.take_loss(target)) {
                this.emit_about(cached_name!(c"target_lost"), target, Some("it left the tree"));
            }
        });
    }

    fn emit_about(&self, signal: &'static StringName, target: NodeId, reason: Option<&str>) {
        let node = node_from::<D::Spatial>(target);
        if self.get().settings.log_debug {
            let reason = reason.map_or_else(|| self.explain_quietly(node.clone()), str::to_owned);
            godot_print!(
                "{}: {signal} {}: {reason}",
                describe(instance_id(self.id())),
                describe(instance_id(target))
            );
        }
        self.emit(signal, &[node.to_variant()]);
    }
}
