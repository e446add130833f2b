//! Shares a horde's passes among threads, in pieces that do not depend on how many there are.

use crate::base::{Workers, available_threads};
use std::sync::{Mutex, PoisonError};

pub(super) const PIECE: usize = 512;
/// Fewer members are done sooner than threads are woken.
const MIN_SHARED: usize = 3000;

#[derive(Default)]
pub(super) struct Threads(Option<Workers>);

impl Threads {
    /// A `limit` of 0 is all cores.
    pub fn fit(&mut self, limit: usize, members: usize) {
        // The calling thread works too.
        let count = if limit == 0 { available_threads().min(8) } else { limit } - 1;
        self.0.take_if(|workers| workers.count() != count || members < MIN_SHARED / 2);
        if self.0.is_none() && count > 0 && members >= MIN_SHARED {
            self.0 = Workers::new(count);
        }
    }

    /// Calls `work` with the index of each piece's first item, and gives the results in order.
    pub fn map<T: Send, R: Send>(
        &self,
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
        match &self.0 {
            Some(workers) => workers.pool.in_place_scope(|scope| {
                (0..workers.count()).for_each(|_| scope.spawn(|_| take_pieces()));
                take_pieces();
            }),
            None => take_pieces(),
        }
        results.into_iter().flatten().collect()
    }
}
