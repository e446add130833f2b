//! A build without threads behaves as a system that has none to give.

pub fn available_threads() -> usize {
    1
}

/// Drops `work` without running it.
pub fn run_detached(_work: impl FnOnce() + Send + 'static) {}

pub fn join_all() {}

/// There is never one.
pub enum Workers {}

impl Workers {
    pub fn new(_count: usize) -> Option<Self> {
        None
    }

    pub fn count(&self) -> usize {
        match *self {}
    }

    pub fn spawn(&self, _job: impl FnOnce() + Send + 'static) {
        match *self {}
    }

    pub(super) fn run_together(&self, _work: impl Fn() + Sync) {
        match *self {}
    }
}
