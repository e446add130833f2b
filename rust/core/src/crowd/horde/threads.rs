//! The threads that share a horde's passes.

use crate::base::{Workers, available_threads, map_pieces};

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

    pub fn map<T: Send, R: Send>(
        &self,
        items: &mut [T],
        piece: usize,
        work: impl Fn(usize, &mut [T]) -> R + Sync,
    ) -> Vec<R> {
        map_pieces(self.0.as_ref(), items, piece, work)
    }
}
