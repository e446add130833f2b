//! Bakes tiles on other threads, in the order that they were asked for.

use super::bake::{BakedTile, TileJob};
use super::settings::TileKey;
use crate::workers::{Workers, available_threads};
use rustc_hash::FxHashSet;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};

/// A tile, and the seconds that it took.
type Finished = (BakedTile, f64);

pub struct Baker {
    /// A tile that changes again while it waits keeps its place, so a restless one starves no other.
    queue: VecDeque<TileKey>,
    queued: FxHashSet<TileKey>,
    running: FxHashSet<TileKey>,
    results: (Sender<Finished>, Receiver<Finished>),
    cancelled: Arc<AtomicBool>,
    workers: Option<Workers>,
}

impl Default for Baker {
    fn default() -> Self {
        Self {
            queue: VecDeque::new(),
            queued: FxHashSet::default(),
            running: FxHashSet::default(),
            results: channel(),
            cancelled: Arc::default(),
            workers: None,
        }
    }
}

impl Baker {
    /// Returns whether it was not waiting already.
    pub fn request(&mut self, key: TileKey) -> bool {
        self.queued.insert(key).then(|| self.queue.push_back(key)).is_some()
    }

    pub fn is_pending(&self, key: TileKey) -> bool {
        self.queued.contains(&key) || self.running.contains(&key)
    }

    pub fn running(&self) -> impl Iterator<Item = TileKey> {
        self.running.iter().copied()
    }

    pub fn pending_count(&self) -> usize {
        self.queue.len() + self.running.len()
    }

    pub fn retain(&mut self, is_wanted: impl Fn(TileKey) -> bool) {
        self.queue.retain(|&key| is_wanted(key));
        self.queued.retain(|&key| is_wanted(key));
    }

    /// Starts waiting tiles, at most `count` of them. Unless `is_urgent`, one core is left to the game.
    pub fn start(
        &mut self,
        count: usize,
        is_urgent: bool,
        mut job_for: impl FnMut(TileKey) -> TileJob,
    ) {
        if self.queue.is_empty() {
            return;
        }
        let wanted = (available_threads() - usize::from(!is_urgent)).clamp(1, 8);
        self.workers.take_if(|workers| workers.count() != wanted && self.running.is_empty());
        self.workers = self.workers.take().or_else(|| Workers::new(wanted));
        let threads = self.workers.as_ref().map_or(1, Workers::count);
        let room =
            (if is_urgent { 16 * threads } else { 4 * threads }).saturating_sub(self.running.len());
        for _ in 0..count.min(room) {
            let next = self.queue.iter().position(|key| !self.running.contains(key));
            let Some(key) = next.and_then(|index| self.queue.remove(index)) else { return };
            self.queued.remove(&key);
            self.running.insert(key);
            let (job, results, cancelled) =
                (job_for(key), self.results.0.clone(), self.cancelled.clone());
            let bake = move || {
                if !cancelled.load(Ordering::Relaxed) {
                    let start = std::time::Instant::now();
                    let tile = catch_unwind(AssertUnwindSafe(|| job.bake()))
                        .unwrap_or_else(|_| TileJob::failed(key));
                    // Nobody is listening if the map has gone.
                    let _ = results.send((tile, start.elapsed().as_secs_f64()));
                }
            };
            match &self.workers {
                Some(workers) => workers.pool.spawn_fifo(bake),
                None => bake(),
            }
        }
    }

    pub fn take_finished(&mut self) -> Option<Finished> {
        self.results.1.try_recv().ok().inspect(|(tile, _)| {
            self.running.remove(&tile.key);
        })
    }
}

impl Drop for Baker {
    /// Waits only for the tiles that are being baked at this moment.
    fn drop(&mut self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }
}
