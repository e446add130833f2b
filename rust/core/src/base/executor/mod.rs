//! All use of threads. Every caller copes with getting none.

#[cfg_attr(feature = "threads", path = "threaded.rs")]
#[cfg_attr(not(feature = "threads"), path = "single.rs")]
mod threads;

use std::sync::{Mutex, PoisonError};
pub use threads::{Workers, available_threads, join_all, run_detached};

pub const MAX_THREADS: usize = 64;

/// Shares `items` among the workers and the calling thread, in pieces that do not depend on how many those
/// are. `work` gets the index of each piece's first item, and the results come in order.
pub fn map_pieces<T: Send, R: Send>(
    workers: Option<&Workers>,
    items: &mut [T],
    piece: usize,
    work: impl Fn(usize, &mut [T]) -> R + Sync,
) -> Vec<R> {
    let mut results = Vec::from_iter(items.chunks(piece).map(|_| None));
    let pieces = Mutex::new(items.chunks_mut(piece).zip(&mut results).enumerate());
    let take_pieces = || {
        let next = || pieces.lock().unwrap_or_else(PoisonError::into_inner).next();
        for (number, (items, result)) in std::iter::from_fn(next) {
            *result = Some(work(number * piece, items));
        }
    };
    match workers {
        Some(workers) => workers.run_together(take_pieces),
        None => take_pieces(),
    }
    results.into_iter().flatten().collect()
}
