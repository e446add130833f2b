//! Bakes one map's tiles on the shared thread pool, or in a share of each tick where there are no threads.

use crate::base::{OrderedMap, background_threads, lock, run_in_background};
use crate::nav::bake::TileJob;
use crate::nav::mesh::{BakedTile, TileKey};
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

/// The fewest and the most tiles that each thread is handed at a time.
const BACKLOG: [usize; 2] = [4, 64];
/// The tiles that are started in one tick with fixed timing: during the first bake, and after it.
const FIXED_STARTS: [usize; 2] = [8, 2];
/// With fixed timing, the ticks from a tile's start to its arrival.
const FIXED_TICKS: u64 = 3;
/// The seconds that baking may take of the average tick when there are no workers: during the first bake, and
/// after it.
const TICK_SHARE: [f64; 2] = [0.008, 0.003];

/// When a tile that a worker bakes joins the mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum BakeTiming {
    /// The tile joins as soon as it is done.
    #[default]
    Free,
    /// The tile joins a fixed number of ticks after its start. The tick waits for a tile that is late.
    Fixed,
    /// The tile joins in the tick after its start, which waits for it. This suits the edits of a 2D level,
    /// whose tiles are quick.
    Prompt,
}

/// The work on one tile, or on a few.
pub(in crate::nav) trait BakeJob: Send + 'static {
    type Output: Send;

    /// The tile by which the job is known.
    fn key(&self) -> TileKey;
    fn bake(self) -> Self::Output;
    /// What stands for the output of a job that has panicked.
    fn failed(key: TileKey) -> Self::Output;
}

impl BakeJob for TileJob {
    type Output = BakedTile;

    fn key(&self) -> TileKey {
        self.key
    }

    fn bake(self) -> BakedTile {
        TileJob::bake(self)
    }

    fn failed(key: TileKey) -> BakedTile {
        TileJob::failed(key)
    }
}

/// A job's key, its output, and the seconds that it took.
type Finished<T> = (TileKey, T, f64);

type Channel<T> = (Sender<T>, Receiver<T>);

fn bake<J: BakeJob>(job: J) -> Finished<J::Output> {
    let key = job.key();
    let start = std::time::Instant::now();
    let output = catch_unwind(AssertUnwindSafe(|| job.bake()));
    (key, output.unwrap_or_else(|_| J::failed(key)), start.elapsed().as_secs_f64())
}

/// The seconds that the calling thread may yet spend. A tile cannot be interrupted, so the ticks after
/// a long one make up for it.
#[derive(Default)]
struct Allowance(f64);

impl Allowance {
    fn begin_tick(&mut self, share: f64) {
        self.0 = self.0.min(0.0) + share;
    }

    fn spend<T>(&mut self, work: impl FnOnce() -> Option<Finished<T>>) -> Option<Finished<T>> {
        (self.0 > 0.0).then(work)?.inspect(|(.., seconds)| self.0 -= seconds)
    }
}

pub(in crate::nav) struct BakePool<J: BakeJob> {
    /// The tiles that are being baked, oldest first, each with the tick that it was started in.
    running: OrderedMap<TileKey, u64>,
    /// The tiles that are done before their turn.
    early: Vec<Finished<J::Output>>,
    results: Channel<Finished<J::Output>>,
    /// The jobs that no thread has begun, oldest first.
    waiting: Arc<Mutex<VecDeque<J>>>,
    /// How many of the waiting jobs the thread pool has refused. They are left to the calling thread.
    own_jobs: usize,
    allowance: Allowance,
    timing: BakeTiming,
    tick: u64,
    is_urgent: bool,
    backlog: usize,
    /// How many more tiles may be started in this tick.
    room: usize,
}

impl<J: BakeJob> Default for BakePool<J> {
    fn default() -> Self {
        Self {
            running: OrderedMap::default(),
            early: Vec::new(),
            results: channel(),
            waiting: Arc::default(),
            own_jobs: 0,
            allowance: Allowance::default(),
            timing: BakeTiming::Free,
            tick: 0,
            is_urgent: false,
            backlog: BACKLOG[0],
            room: 0,
        }
    }
}

impl<J: BakeJob> BakePool<J> {
    pub fn begin_tick(&mut self, timing: BakeTiming, is_urgent: bool) {
        self.tick += 1;
        self.timing = timing;
        self.allowance.begin_tick(TICK_SHARE[usize::from(!is_urgent)]);
    }

    pub fn is_running(&self, key: TileKey) -> bool {
        self.running.contains_key(&key)
    }

    pub fn running(&self) -> impl ExactSizeIterator<Item = TileKey> {
        self.running.keys().copied()
    }

    /// Decides how many tiles may be started in this tick. Call it once a tick while tiles are waiting.
    /// Unless `is_urgent`, one core is left to the game. The backlog is kept short so that a nearer tile can
    /// cut in, and grows if the threads run dry.
    pub fn set_pace(&mut self, is_urgent: bool) {
        self.is_urgent = is_urgent;
        let threads = background_threads(is_urgent);
        let backlog = if self.running.is_empty() { self.backlog * 2 } else { self.backlog - 1 };
        self.backlog = backlog.clamp(BACKLOG[0], BACKLOG[usize::from(is_urgent)]);
        self.room = match self.timing {
            BakeTiming::Free => (self.backlog * threads).saturating_sub(self.running.len()),
            BakeTiming::Fixed => FIXED_STARTS[usize::from(!is_urgent)],
            BakeTiming::Prompt => usize::MAX,
        };
    }

    pub fn has_room(&self) -> bool {
        self.room > 0
    }

    pub fn start(&mut self, job: J) {
        self.running.insert(job.key(), self.tick);
        self.room = self.room.saturating_sub(1);
        lock(&self.waiting).push_back(job);
        let results = self.results.0.clone();
        let waiting = self.waiting.clone();
        let is_queued = run_in_background(self.is_urgent, move || {
            let job = lock(&waiting).pop_front();
            if let Some(job) = job {
                // Nobody is listening if the map has gone.
                let _ = results.send(bake(job));
            }
        });
        self.own_jobs += usize::from(!is_queued);
    }

    pub fn take_finished(&mut self) -> Option<Finished<J::Output>> {
        let finished = match self.timing {
            BakeTiming::Free => {
                let done = self.early.pop().or_else(|| self.results.1.try_recv().ok());
                let mut own_job = || {
                    self.own_jobs = self.own_jobs.checked_sub(1)?;
                    lock(&self.waiting).pop_front()
                };
                done.or_else(|| self.allowance.spend(|| own_job().map(bake)))?
            }
            timing => {
                let ticks = if timing == BakeTiming::Fixed { FIXED_TICKS } else { 1 };
                let (&key, _) =
                    self.running.first().filter(|&(_, start)| start + ticks <= self.tick)?;
                self.wait_for(key)?
            }
        };
        self.running.shift_remove(&finished.0);
        Some(finished)
    }

    fn wait_for(&mut self, key: TileKey) -> Option<Finished<J::Output>> {
        loop {
            match self.early.iter().position(|&(done, ..)| done == key) {
                Some(index) => return Some(self.early.swap_remove(index)),
                None => {
                    // The pool may be busy with other maps, so a tile that has not begun is baked here.
                    let own_job = lock(&self.waiting).pop_front_if(|job| job.key() == key);
                    self.early.push(own_job.map(bake).or_else(|| self.results.1.recv().ok())?);
                }
            }
        }
    }
}

impl<J: BakeJob> Drop for BakePool<J> {
    /// Drops the waiting jobs and does not wait. The tiles that are being baked are finished and thrown away.
    fn drop(&mut self) {
        lock(&self.waiting).clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded(64))]

        #[test]
        fn any_run_of_ticks_spends_its_shares_and_at_most_one_tile_more(
            tiles in prop::collection::vec(0.0001..0.05f64, 1..40),
            idle_ticks in 0..100,
        ) {
            let (share, mut allowance) = (TICK_SHARE[1], Allowance::default());
            let longest = tiles.iter().copied().fold(0.0, f64::max);
            let (mut waiting, mut spent) = (tiles.iter().peekable(), Vec::new());
            (0..idle_ticks).for_each(|_| allowance.begin_tick(share));
            while waiting.peek().is_some() {
                allowance.begin_tick(share);
                let mut next = || Some((TileKey { x: 0, z: 0 }, (), *waiting.next()?));
                let done = std::iter::from_fn(|| allowance.spend(&mut next));
                spent.push(done.map(|(.., seconds)| seconds).sum::<f64>());
            }
            prop_assert!(spent.len() as f64 <= tiles.iter().sum::<f64>() / share + 1.0);
            for run in [1, 7, 60].into_iter().flat_map(|ticks| spent.windows(ticks)) {
                prop_assert!(run.iter().sum::<f64>() <= run.len() as f64 * share + longest);
            }
        }
    }
}
