//! Prowl's Godot classes. Each reads the scene into plain data, lets `prowl_core` decide, applies
//! the result and then emits its signals.

mod alert;
mod class;
mod climb;
mod debug;
mod editor;
mod engine;
mod flank;
mod mirror;
mod monitors;
mod motion;
mod prowl_server;
mod pursuit;
mod save;
mod sight;
mod stealth;

use class::registration;
use godot::init::{InitLevel, InitStage};
use godot::prelude::*;

struct Prowl;

// SAFETY: this is the library's one entry point, and Godot's rules for extensions are kept.
#[gdextension(entry_symbol = prowl_init)]
unsafe impl ExtensionLibrary for Prowl {
    fn min_level() -> InitLevel {
        InitLevel::Servers
    }

    fn on_stage_init(stage: InitStage) {
        match stage {
            InitStage::Servers => registration::silence_help_warning(),
            InitStage::Scene => register_members(),
            InitStage::Editor => registration::publish_help(),
            _ => {}
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            debug::switch::turn(false);
            engine::ticker::shut_down();
            prowl_core::workers::join_all();
        }
    }
}

fn register_members() {
    sight::register();
    alert::register();
    flank::register();
    climb::register();
    pursuit::register();
    stealth::register();
    prowl_server::register();
}
