//! Defines the entry point through which Godot starts and stops the library.

use super::registration;
use godot::init::InitStage;
use godot::prelude::*;

struct Prowl;

// SAFETY: this is the library's one entry point, and Godot's rules for extensions are kept.
#[gdextension(entry_symbol = prowl_init)]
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
