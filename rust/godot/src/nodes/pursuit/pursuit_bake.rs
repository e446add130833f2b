use crate::ffi::{bytes_buffer, registration};
use godot::prelude::*;
use prowl_core::nav::mesh::SavedBake;

/// A map's tiles, saved so that the level need not be baked when it starts.
///
/// A map's Bake button makes one, and so does `get_bake`. A map that
/// has it as `baked_data` takes each tile whose colliders and settings still match, and bakes the rest.
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct PursuitBake {
    data: PackedByteArray,
    base: Base<Resource>,
}

#[godot_api]
impl PursuitBake {
    /// How many tiles it holds, which is 0 if it cannot be read. Bare floors are quicker to bake, and are left out.
    #[func]
    fn get_tile_count(&self) -> i64 {
        SavedBake::read(bytes_buffer(self.data.clone())).map_or(0, |bake| bake.tile_count() as i64)
    }

    #[func]
    fn get_data(&self) -> PackedByteArray {
        self.data.clone()
    }

    #[func(gd_self)]
    fn set_data(mut this: Gd<Self>, value: PackedByteArray) {
        this.bind_mut().data = value;
        this.upcast::<Resource>().emit_changed();
    }
}

impl PursuitBake {
    pub fn register_properties() {
        registration::stored::<Self, PackedByteArray>("data", "The tiles, in Prowl's own format.");
    }

    pub fn of(bytes: &[u8]) -> Gd<Self> {
        Gd::from_init_fn(|base| Self { data: bytes.into(), base })
    }
}
