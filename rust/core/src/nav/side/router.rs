//! The working memory that all searches of one side map share.

use crate::nav::query::Search;

/// How a floor was come to.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub floor: u32,
    pub x: f32,
    /// The floor before, and the number of its link.
    pub by: (u32, u32),
}

#[derive(Default)]
pub(crate) struct Router {
    pub search: Search<Entry>,
    /// How many floors have been expanded in this tick.
    pub spent: usize,
}

impl Router {
    pub fn begin_tick(&mut self) {
        self.spent = 0;
    }
}
