//! The executor of a build with threads. Nobody waits for a thread until the library is unloaded. All are
//! joined then, because their code is about to go.

use super::pool::Pool;
use super::{MAX_THREADS, background_threads, lock};
use std::sync::{Mutex, OnceLock};
use std::thread::JoinHandle;

pub fn available_threads() -> usize {
    // The count is kept, because asking the system reads several files.
    static COUNT: OnceLock<usize> = OnceLock::new();
    *COUNT.get_or_init(|| {
        std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS)
    })
}

/// The one pool of the process. It starts its threads when it is first given work.
static POOL: Mutex<Option<Pool>> = Mutex::new(None);

fn with_pool<T>(work: impl FnOnce(&mut Pool) -> T) -> T {
    work(lock(&POOL).get_or_insert_with(|| Pool::new(background_threads(true))))
}

/// Threads that have been told to stop, or will stop by themselves.
static ENDING: Mutex<Vec<JoinHandle<()>>> = Mutex::new(Vec::new());

pub(super) fn spawn(work: impl FnOnce() + Send + 'static) -> std::io::Result<JoinHandle<()>> {
    std::thread::Builder::new().name("Prowl".into()).spawn(work)
}

fn join(thread: JoinHandle<()>) {
    // A worker's panic has already been reported.
    let _ = thread.join();
}

/// Keeps threads for `join_all`, and joins the earlier ones that have ended by now.
pub(super) fn let_end(threads: impl IntoIterator<Item = JoinHandle<()>>) {
    let mut ending = lock(&ENDING);
    ending.extract_if(.., |thread| thread.is_finished()).for_each(join);
    ending.extend(threads);
}

/// Runs `work` on a thread of its own, or not at all if the system has none to give.
pub fn run_detached(work: impl FnOnce() + Send + 'static) {
    let_end(spawn(work));
}

/// Lets the pool finish its jobs, and waits for its threads and the detached ones to end.
pub fn join_all() {
    drop(lock(&POOL).take());
    let threads = std::mem::take(&mut *lock(&ENDING));
    threads.into_iter().for_each(join);
}

/// Queues a job that nobody waits for. Jobs start in the order that they are given. Returns false, and
/// drops the job, if the system has no threads to give.
pub fn run_in_background(is_urgent: bool, job: impl FnOnce() + Send + 'static) -> bool {
    with_pool(|pool| pool.queue(background_threads(is_urgent), Box::new(job)))
}

/// Runs `work` once for each helper and once on the calling thread, and waits for all.
pub(super) fn run_together(helpers: usize, work: impl Fn() + Sync) {
    let threads = if helpers > 0 { with_pool(|pool| pool.with_helpers(helpers)) } else { None };
    let Some(threads) = threads else { return work() };
    threads.in_place_scope(|scope| {
        (0..helpers).for_each(|_| scope.spawn(|_| work()));
        work();
    });
}
