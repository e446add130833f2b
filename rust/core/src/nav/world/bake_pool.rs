//! Bakes tiles on other threads.

use crate::base::{OrderedMap, Workers, available_threads};
use crate::nav::bake::TileJob;
use crate::nav::mesh::{BakedTile, TileKey};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};

/// The fewest and the most tiles that each thread is handed at a time.
const BACKLOG: [usize; 2] = [4, 64];
/// With fixed timing, the tiles that are started in a tick: of the first bake, and later.
const FIXED_STARTS: [usize; 2] = [8, 2];
/// With fixed timing, the ticks from a tile's start to its arrival.
const FIXED_TICKS: u64 = 3;

/// When a tile that a worker bakes joins the mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum BakeTiming {
    /// As soon as it is done.
    #[default]
    Free,
    /// A fixed number of ticks after its start. The tick waits for a tile that is late.
    Fixed,
    /// In the tick after its start, which waits for it. For the edits of a 2D level, whose tiles are quick.
    Prompt,
}

/// A tile, and the seconds that it took.
type Finished = (BakedTile, f64);

pub(super) struct BakePool {
    /// Oldest first, each with the tick that it was started in.
    running: OrderedMap<TileKey, u64>,
    /// The tiles that are done before their turn.
    early: Vec<Finished>,
    results: (Sender<Finished>, Receiver<Finished>),
    cancelled: Arc<AtomicBool>,
    workers: Option<Workers>,
    timing: BakeTiming,
    tick: u64,
    threads: usize,
    backlog: usize,
    /// How many more tiles may be started in this tick.
    room: usize,
}

impl Default for BakePool {
    fn default() -> Self {
        Self {
            running: OrderedMap::default(),
            early: Vec::new(),
            results: channel(),
            cancelled: Arc::default(),
            workers: None,
            timing: BakeTiming::Free,
            tick: 0,
            threads: 1,
            backlog: BACKLOG[0],
            room: 0,
        }
    }
}

impl BakePool {
    pub fn begin_tick(&mut self, timing: BakeTiming) {
        (self.tick, self.timing) = (self.tick + 1, timing);
    }

    pub fn is_running(&self, key: TileKey) -> bool {
        self.running.contains_key(&key)
    }

    pub fn running(&self) -> impl ExactSizeIterator<Item = TileKey> {
        self.running.keys().copied()
    }

    /// Call it once a tick while tiles are waiting. Unless `is_urgent`, one core is left to the game.
    /// The backlog is kept short, so that a nearer tile can cut in, unless the threads run dry.
    pub fn set_pace(&mut self, is_urgent: bool) {
        self.threads = (available_threads() - usize::from(!is_urgent)).clamp(1, 8);
        let backlog = if self.running.is_empty() { self.backlog * 2 } else { self.backlog - 1 };
        self.backlog = backlog.clamp(BACKLOG[0], BACKLOG[usize::from(is_urgent)]);
        self.room = match self.timing {
            BakeTiming::Free => (self.backlog * self.threads).saturating_sub(self.running.len()),
            BakeTiming::Fixed => FIXED_STARTS[usize::from(!is_urgent)],
            BakeTiming::Prompt => usize::MAX,
        };
    }

    pub fn has_room(&self) -> bool {
        self.room > 0
    }

    pub fn start(&mut self, job: TileJob) {
        self.workers.take_if(|workers| workers.count() != self.threads);
        self.workers = self.workers.take().or_else(|| Workers::new(self.threads));
        let (key, results, cancelled) = (job.key, self.results.0.clone(), self.cancelled.clone());
        self.running.insert(key, self.tick);
        self.room = self.room.saturating_sub(1);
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
        let finished = match self.timing {
            BakeTiming::Free => self.early.pop().or_else(|| self.results.1.try_recv().ok())?,
            timing => {
                let ticks = if timing == BakeTiming::Fixed { FIXED_TICKS } else { 1 };
                let (&key, _) =
                    self.running.first().filter(|&(_, start)| start + ticks <= self.tick)?;
                self.wait_for(key)?
            }
        };
        self.running.shift_remove(&finished.0.key);
        Some(finished)
    }

    fn wait_for(&mut self, key: TileKey) -> Option<Finished> {
        loop {
            match self.early.iter().position(|(tile, _)| tile.key == key) {
                Some(index) => return Some(self.early.swap_remove(index)),
                None => self.early.push(self.results.1.recv().ok()?),
            }
        }
    }
}

impl Drop for BakePool {
    /// It does not wait: the tiles that are being baked are finished and thrown away.
    fn drop(&mut self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }
}
