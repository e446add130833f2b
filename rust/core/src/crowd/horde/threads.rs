//! Shares a horde's passes among threads, in pieces that do not depend on how many there are.

use crate::base::{Workers, available_threads};
use rayon::prelude::*;

pub(super) const PIECE: usize = 512;
/// Fewer members are done sooner than threads are woken.
const MIN_SHARED: usize = 3000;

#[derive(Default)]
pub(super) struct Threads(Option<Workers>);

impl Threads {
    /// A `limit` of 0 is all cores.
    pub fn fit(&mut self, limit: usize, members: usize) {
        let count = if limit == 0 { available_threads().min(8) } else { limit };
        self.0.take_if(|workers| workers.count() != count || members < MIN_SHARED / 2);
        if self.0.is_none() && count > 1 && members >= MIN_SHARED {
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
        let work = |(number, items)| work(number * piece, items);
        match &self.0 {
            Some(workers) => {
                workers.pool.install(|| items.par_chunks_mut(piece).enumerate().map(work).collect())
            }
            None => items.chunks_mut(piece).enumerate().map(work).collect(),
        }
    }
}
