//! Reports, during an export, a Web preset with which the library cannot load.

use godot::classes::{EditorExportPlugin, IEditorExportPlugin};
use godot::prelude::*;

/// `EditorExportPlatform.EXPORT_MESSAGE_ERROR`, which the bindings for Godot 4.3 lack.
const EXPORT_MESSAGE_ERROR: i32 = 3;

#[derive(GodotClass)]
#[class(tool, internal, init, base = EditorExportPlugin)]
pub struct ProwlExportCheck {
    base: Base<EditorExportPlugin>,
}

#[godot_api]
impl IEditorExportPlugin for ProwlExportCheck {
    fn get_name(&self) -> GString {
        "Prowl".into()
    }

    /// Checks the preset when the addon's own file is exported, so a preset that leaves the addon
    /// out is not checked.
    fn export_file(&mut self, path: GString, _type: GString, features: PackedStringArray) {
        if !path.ends_with("/prowl.gdextension") || !features.contains("web") {
            return;
        }
        if features.contains("threads") {
            self.report("Prowl's web library has no threads, so this export would run without Prowl. Switch Thread Support off in the Web preset.");
        }
        if !self.base().get_option("variant/extensions_support").booleanize() {
            self.report("Prowl is an extension, so this export would run without it. Switch Extensions Support on in the Web preset.");
        }
    }

    // The bindings require the next three methods. The engine calls them only for a plugin that
    // asks to customize.
    fn customize_resource(
        &mut self,
        _resource: Gd<Resource>,
        _path: GString,
    ) -> Option<Gd<Resource>> {
        None
    }

    fn customize_scene(&mut self, _scene: Gd<Node>, _path: GString) -> Option<Gd<Node>> {
        None
    }

    fn get_customization_configuration_hash(&self) -> u64 {
        0
    }
}

impl ProwlExportCheck {
    /// Reports an export error. From Godot 4.4 on, it shows in the export's dialog as well as in
    /// the output.
    fn report(&mut self, fault: &str) {
        const PLATFORM: &str = "get_export_platform";
        let mut plugin = self.base_mut();
        if plugin.has_method(PLATFORM) {
            plugin
                .call(PLATFORM, &[])
                .call("add_message", vslice![EXPORT_MESSAGE_ERROR, "Prowl", fault]);
        } else {
            godot_error!("{fault}");
        }
    }
}
