//! Defines the entry point through which Godot starts and stops the library.

use super::{interface, registration};
use godot::init::InitStage;
use godot::prelude::*;
use godot::sys;

struct Prowl;

/// Godot calls this as it loads the library.
#[unsafe(no_mangle)]
unsafe extern "C" fn prowl_init(
    get_proc_address: sys::GDExtensionInterfaceGetProcAddress,
    library: sys::GDExtensionClassLibraryPtr,
    initialization: *mut sys::GDExtensionInitialization,
) -> sys::GDExtensionBool {
    // SAFETY: the bindings get the engine's own arguments, with its lookup wrapped.
    unsafe { prowl_init_bindings(interface::wrap(get_proc_address), library, initialization) }
}

// SAFETY: this is the library's one entry point, and Godot's rules for extensions are kept.
#[gdextension(entry_symbol = prowl_init_bindings)]
unsafe impl ExtensionLibrary for Prowl {
    fn on_stage_init(stage: InitStage) {
        match stage {
            InitStage::Scene => crate::start(),
            InitStage::Editor => registration::publish_help(),
            _ => {}
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            crate::stop();
        }
    }
}
