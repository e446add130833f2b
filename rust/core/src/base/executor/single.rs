//! The executor of a build without threads. It behaves as a system that has none to give.

pub fn available_threads() -> usize {
    1
}

/// Drops `work` without running it.
pub fn run_detached(_work: impl FnOnce() + Send + 'static) {}

pub fn join_all() {}

/// Drops `job` without running it, and returns false.
pub fn run_in_background(_is_urgent: bool, _job: impl FnOnce() + Send + 'static) -> bool {
    false
}

pub(super) fn run_together(_helpers: usize, work: impl Fn() + Sync) {
    work();
}
