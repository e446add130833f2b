//! The threads that share a horde's passes.

use crate::base::{available_threads, map_pieces};

/// How many members a thread takes at a time in the costliest pass.
pub(super) const PIECE: usize = 512;
/// The fewest members that are shared among threads. Fewer are done sooner than threads are woken.
const MIN_SHARED: usize = 3000;

#[derive(Default)]
pub(super) struct Threads {
    /// How many of the shared pool's threads work beside the calling one.
    helpers: usize,
}

impl Threads {
    /// Picks the number of threads for this many members. A `limit` of 0 is all cores.
    pub fn fit(&mut self, limit: usize, members: usize) {
        let threads = if limit == 0 { available_threads().min(8) } else { limit };
        self.helpers = if members >= MIN_SHARED { threads - 1 } else { 0 };
    }

    /// Does two things, side by side if there is a thread for that.
    pub fn join(&self, mut first: impl FnMut() + Send, mut second: impl FnMut() + Send) {
        let jobs: &mut [&mut (dyn FnMut() + Send)] = &mut [&mut first, &mut second];
        map_pieces(self.helpers.min(1), jobs, 1, |_, job| job[0]());
    }

    pub fn map<T: Send, R: Send>(
        &self,
        items: &mut [T],
        piece: usize,
        work: impl Fn(usize, &mut [T]) -> R + Sync,
    ) -> Vec<R> {
        map_pieces(self.helpers, items, piece, work)
    }
}
