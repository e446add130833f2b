//! Registers properties, enums and their help, for which the bindings have only a hidden API.

use super::class_enum::ClassEnum;
use godot::prelude::*;
use godot::register::info::{PropertyHintInfo, PropertyUsageFlags};
use godot::register::private::constant::{ConstantKind, ExportConstant, IntegerConstant};
use godot::register::private::{register_export, register_group, register_var};
use godot::register::property::{Export, Var};
use parking_lot::Mutex;

/// The help that the bindings do not generate, as pairs of a class's name and XML to add to its
/// page.
static EXTRA_HELP: Mutex<Vec<(String, String)>> = Mutex::new(Vec::new());

/// Starts a group of properties in the Inspector. An empty name starts none.
pub fn group<C: GodotClass>(name: &str) {
    if !name.is_empty() {
        register_group::<C>(name, "");
    }
}

/// Registers an exported property. The class must have the methods `get_<name>` and `set_<name>`.
pub fn property<C: GodotClass, T: Export>(name: &str, hint: Option<PropertyHintInfo>, help: &str) {
    register_export::<C, T>(name, &format!("get_{name}"), &format!("set_{name}"), hint, None);
    describe_member::<C>(name, help);
}

/// Registers a property that scripts can read but not set, and that is never saved.
pub fn read_only<C: GodotClass, T: Var>(name: &str, help: &str) {
    let shown = PropertyUsageFlags::EDITOR | PropertyUsageFlags::READ_ONLY;
    let usage = shown | T::godot_shape().usage_flags();
    register_var::<C, T>(name, &format!("get_{name}"), "", None, Some(usage));
    describe_member::<C>(name, help);
}

/// Registers a property that is saved but not shown, because it is too large for the Inspector.
pub fn stored<C: GodotClass, T: Var>(name: &str, help: &str) {
    let getter = format!("get_{name}");
    let setter = format!("set_{name}");
    register_var::<C, T>(name, &getter, &setter, None, Some(PropertyUsageFlags::STORAGE));
    describe_member::<C>(name, help);
}

/// Registers an enum's constants and their help.
pub fn class_enum<C: GodotClass, E: ClassEnum>() {
    let name = StringName::from(E::NAME);
    let values =
        E::ENUMERATORS.iter().map(|&(name, value, _)| IntegerConstant::new(name, value)).collect();
    let kind = if E::IS_BITFIELD {
        ConstantKind::Bitfield { name, flags: values }
    } else {
        ConstantKind::Enum { name, enumerators: values }
    };
    ExportConstant::new(C::class_id(), kind).register();
    for (name, value, help) in E::ENUMERATORS {
        let attributes = format!(r#"name="{name}" value="{value}" enum="{}""#, E::NAME);
        add_help::<C>(format!(
            "<constants><constant {attributes}>{}</constant></constants>",
            markup(help)
        ));
    }
}

/// Adds a property's help. Its type is left empty, because the editor takes types and defaults from
/// the class itself.
fn describe_member<C: GodotClass>(name: &str, help: &str) {
    add_help::<C>(format!(
        r#"<members><member name="{name}" type="">{}</member></members>"#,
        markup(help)
    ));
}

fn add_help<C: GodotClass>(xml: String) {
    EXTRA_HELP.lock().push((C::class_id().to_string(), xml));
}

/// Escapes help text for XML, and turns backticks into the editor's `[code]` tags.
fn markup(help: &str) -> String {
    let escaped = help.trim().replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let piece = |(index, text)| {
        if index % 2 == 1 { format!("[code]{text}[/code]") } else { String::from(text) }
    };
    escaped.split('`').enumerate().map(piece).collect()
}

/// Returns the id of an object that is being constructed. Unlike `to_init_gd`, this does not keep a
/// reference-counted object alive until the next frame.
pub fn id_while_constructing<T: GodotClass>(base: &Base<T>) -> InstanceId {
    // SAFETY: the base object exists for as long as its `Base` does.
    InstanceId::from_i64(unsafe {
        godot::sys::interface_fn!(object_get_instance_id)(base.obj_sys())
    } as i64)
}

/// Replaces the help pages that the bindings loaded with ones that also cover properties and enums.
pub fn publish_help() {
    let extra = std::mem::take(&mut *EXTRA_HELP.lock());
    for page in godot::docs::__gather_xml_docs() {
        let own =
            extra.iter().filter(|(class, _)| page.contains(&format!(r#"<class name="{class}""#)));
        let additions: String = own.map(|(_, xml)| xml.as_str()).collect();
        let page = page.replace("</class>", &format!("{additions}</class>"));
        // SAFETY: the editor level is loaded, and the pointer and length describe live UTF-8.
        unsafe {
            godot::sys::interface_fn!(editor_help_load_xml_from_utf8_chars_and_len)(
                page.as_ptr().cast(),
                page.len() as i64,
            );
        }
    }
}
