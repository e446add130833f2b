//! Bakes tiles on other threads.

use super::bake::{BakedTile, TileJob};
use super::settings::TileKey;
use crate::workers::{Workers, available_threads};
use rustc_hash::FxHashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};

/// The fewest and the most tiles that each thread is handed at a time.
const BACKLOG: [usize; 2] = [4, 64];

/// A tile, and the seconds that it took.
type Finished = (BakedTile, f64);

pub struct Baker {
    running: FxHashSet<TileKey>,
    results: (Sender<Finished>, Receiver<Finished>),
    cancelled: Arc<AtomicBool>,
    workers: Option<Workers>,
    threads: usize,
    backlog: usize,
}

impl Default for Baker {
    fn default() -> Self {
        Self {
            running: FxHashSet::default(),
            results: channel(),
            cancelled: Arc::default(),
            workers: None,
            threads: 1,
            backlog: BACKLOG[0],
        }
    }
}

impl Baker {
    pub fn is_running(&self, key: TileKey) -> bool {
        self.running.contains(&key)
    }

    pub fn running(&self) -> impl ExactSizeIterator<Item = TileKey> {
        self.running.iter().copied()
    }

    /// Call it once a tick while tiles are waiting. Unless `is_urgent`, one core is left to the game.
    /// The backlog is kept short, so that a nearer tile can cut in, unless the threads run dry.
    pub fn set_pace(&mut self, is_urgent: bool) {
        self.threads = (available_threads() - usize::from(!is_urgent)).clamp(1, 8);
        let backlog = if self.running.is_empty() { self.backlog * 2 } else { self.backlog - 1 };
        self.backlog = backlog.clamp(BACKLOG[0], BACKLOG[usize::from(is_urgent)]);
    }

    pub fn has_room(&self) -> bool {
        self.running.len() < self.backlog * self.threads
    }

    pub fn start(&mut self, job: TileJob) {
        self.workers.take_if(|workers| workers.count() != self.threads);
        self.workers = self.workers.take().or_else(|| Workers::new(self.threads));
        let (key, results, cancelled) = (job.key, self.results.0.clone(), self.cancelled.clone());
        self.running.insert(key);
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

    pub fn take_finished(&mut self) -> Option<Finished> {
        self.results.1.try_recv().ok().inspect(|(tile, _)| {
            self.running.remove(&tile.key);
        })
    }
}

impl Drop for Baker {
    /// It does not wait: the tiles that are being baked are finished and thrown away.
    fn drop(&mut self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }
}
