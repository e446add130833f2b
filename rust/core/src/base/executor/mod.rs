//! All use of threads: a parallel map and background jobs. Every caller also works when there are no threads.

#[cfg(feature = "threads")]
mod pool;
#[cfg_attr(feature = "threads", path = "threaded.rs")]
#[cfg_attr(not(feature = "threads"), path = "single.rs")]
mod threads;

use std::sync::{Mutex, MutexGuard, PoisonError};
pub use threads::{available_threads, join_all, run_detached, run_in_background};

/// The most threads that are used, however many cores there are.
pub const MAX_THREADS: usize = 64;

/// How many background jobs may run at once: one for each core up to 8, less one for the game unless
/// they are urgent.
pub fn background_threads(is_urgent: bool) -> usize {
    (available_threads() - usize::from(!is_urgent)).clamp(1, 8)
}

/// Locks a mutex even if a thread has panicked with it, since that panic has been reported already.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Maps `items` in parallel, on the calling thread and on `helpers` more. The pieces do not depend on the
/// number of threads, so neither do the results, which come in order. `work` gets the index of each piece's
/// first item.
pub fn map_pieces<T: Send, R: Send>(
    helpers: usize,
    items: &mut [T],
    piece: usize,
    work: impl Fn(usize, &mut [T]) -> R + Sync,
) -> Vec<R> {
    let mut results = Vec::from_iter(items.chunks(piece).map(|_| None));
    let pieces = Mutex::new(items.chunks_mut(piece).zip(&mut results).enumerate());
    let take_pieces = || {
        let next = || lock(&pieces).next();
        for (number, (items, result)) in std::iter::from_fn(next) {
            *result = Some(work(number * piece, items));
        }
    };
    threads::run_together(helpers, take_pieces);
    results.into_iter().flatten().collect()
}
