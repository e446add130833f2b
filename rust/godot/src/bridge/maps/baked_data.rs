//! A map's `PursuitBake`, read once for each set of bytes that it is given.

use crate::ffi::{bytes_buffer, cached_name};
use godot::prelude::*;
use prowl_core::nav::mesh::{BakeFault, SavedBake};

#[derive(Default)]
pub struct BakedData {
    pub resource: Option<Gd<Resource>>,
    /// The bytes are held, so that their address stands for them.
    last: Option<(PackedByteArray, Result<SavedBake, BakeFault>)>,
}

impl BakedData {
    pub fn setup_warning(&mut self) -> Option<String> {
        Some(format!("baked_data {}. Press Bake, or clear it.", self.read()?.err()?))
    }

    /// `None` without a resource.
    pub fn read(&mut self) -> Option<Result<&SavedBake, BakeFault>> {
        let bytes = self
            .resource
            .as_ref()
            .and_then(|bake| bake.get(cached_name!(c"data")).try_to::<PackedByteArray>().ok());
        let place = |bytes: &PackedByteArray| bytes.as_slice().as_ptr_range();
        if bytes.as_ref().map(place) != self.last.as_ref().map(|(last, _)| place(last)) {
            self.last = bytes.map(|bytes| (bytes.clone(), SavedBake::read(bytes_buffer(bytes))));
        }
        Some(self.last.as_ref()?.1.as_ref().map_err(|&fault| fault))
    }
}
