//! All use of threads. Every caller copes with getting none.

#[cfg(feature = "threads")]
mod pool;
#[cfg_attr(feature = "threads", path = "threaded.rs")]
#[cfg_attr(not(feature = "threads"), path = "single.rs")]
mod threads;

use std::sync::{Mutex, MutexGuard, PoisonError};
pub use threads::{available_threads, join_all, run_detached, run_in_background};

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

/// Shares `items` among the calling thread and so many `helpers`, in pieces that do not depend on how many those
/// are. `work` gets the index of each piece's first item, and the results come in order.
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
