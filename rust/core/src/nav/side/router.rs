//! The working memory that all searches of one side map share.

use crate::nav::query::Search;

/// How a search has come to a floor: the floor's index, and the X at which it is entered.
#[derive(Clone, Copy)]
pub(crate) struct FloorEntry {
    pub floor: u32,
    pub x: f32,
    /// The index of the floor before, and of the link from that.
    pub by: (u32, u32),
}

#[derive(Default)]
pub(crate) struct Router {
    pub search: Search<FloorEntry>,
    /// How many floors have been expanded in this tick.
    pub spent: usize,
}

impl Router {
    pub fn begin_tick(&mut self) {
        self.spent = 0;
    }
}
