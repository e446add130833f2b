//! What a class implements to be part of a saved state.

use super::saved_paths::Paths;
use prowl_core::save;

/// A node with state to save.
pub trait Persists {
    fn save(&self, paths: &Paths) -> save::Saved;

    /// Takes a saved state, and emits nothing. Returns false if `saved` is of another class.
    fn load(&self, saved: &save::Saved, paths: &Paths) -> bool;

    /// Emits the signals for what has changed, once every node has loaded.
    fn catch_up(&self) {}
}
