//! What a map has yet to trace and to link, and how much it has done.

use super::floor_id::FloorId;
use super::horizon::FloorHorizon;
use super::linking::Linker;
use crate::base::UniqueQueue;
use glam::IVec2;

#[derive(Default)]
pub(crate) struct Backlog {
    pub(super) chunks: UniqueQueue<IVec2>,
    pub(super) floors: UniqueQueue<FloorId>,
    /// The floor whose links are partly found.
    pub(super) linker: Option<Linker>,
    pub(super) has_begun: bool,
    pub(super) is_ready: bool,
    /// The map is being baked from nothing.
    pub(super) is_afresh: bool,
    pub(super) has_endless: bool,
    pub(super) horizon: FloorHorizon,
    pub(super) is_overfull: bool,
    pub work: (u64, u64),
    pub(super) floors_loaded: u64,
    /// What the sweeps of the last tick have done.
    pub sweep_work: usize,
}

impl Backlog {
    pub(super) fn is_empty(&self) -> bool {
        self.chunks.is_empty() && self.floors.is_empty() && self.linker.is_none()
    }
}
