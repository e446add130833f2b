//! Threads that nobody waits for until the library is unloaded, by when they must really have stopped.

use super::MAX_THREADS;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread::JoinHandle;

pub fn available_threads() -> usize {
    // Asking the system reads several files.
    static COUNT: OnceLock<usize> = OnceLock::new();
    *COUNT.get_or_init(|| {
        std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS)
    })
}

/// Threads that have been told to stop, or will stop by themselves.
static ENDING: Mutex<Vec<JoinHandle<()>>> = Mutex::new(Vec::new());

fn spawn(work: impl FnOnce() + Send + 'static) -> std::io::Result<JoinHandle<()>> {
    std::thread::Builder::new().name("Prowl".into()).spawn(work)
}

fn join(thread: JoinHandle<()>) {
    // A worker's panic has already been reported.
    let _ = thread.join();
}

fn let_end(threads: impl IntoIterator<Item = JoinHandle<()>>) {
    let mut ending = ENDING.lock().unwrap_or_else(PoisonError::into_inner);
    ending.extract_if(.., |thread| thread.is_finished()).for_each(join);
    ending.extend(threads);
}

/// Runs `work` on a thread of its own, or not at all if the system has none to give.
pub fn run_detached(work: impl FnOnce() + Send + 'static) {
    let_end(spawn(work));
}

/// Waits for the detached threads, and for those of the pools that have been dropped.
pub fn join_all() {
    let threads = std::mem::take(&mut *ENDING.lock().unwrap_or_else(PoisonError::into_inner));
    threads.into_iter().for_each(join);
}

/// A pool. Once it is dropped, its threads finish their work and end.
pub struct Workers {
    pool: ThreadPool,
    threads: Vec<JoinHandle<()>>,
}

impl Workers {
    /// `None` if the system has no threads to give.
    pub fn new(count: usize) -> Option<Self> {
        let mut threads = Vec::new();
        let builder = ThreadPoolBuilder::new().num_threads(count.max(1)).spawn_handler(|thread| {
            threads.push(spawn(|| thread.run())?);
            Ok(())
        });
        match builder.build() {
            Ok(pool) => Some(Self { pool, threads }),
            Err(_) => {
                let_end(threads);
                None
            }
        }
    }

    pub fn count(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// Jobs start in the order that they are given.
    pub fn spawn(&self, job: impl FnOnce() + Send + 'static) {
        self.pool.spawn_fifo(job);
    }

    /// Runs `work` once for each worker and once on the calling thread, and waits for all.
    pub(super) fn run_together(&self, work: impl Fn() + Sync) {
        self.pool.in_place_scope(|scope| {
            (0..self.count()).for_each(|_| scope.spawn(|_| work()));
            work();
        });
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        let_end(self.threads.drain(..));
    }
}
