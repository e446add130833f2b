//! One message for each kind of bad input, naming the node.

use crate::ffi::callable_for_any_thread;
use godot::prelude::*;
use parking_lot::Mutex;

pub struct Warnings {
    owner: InstanceId,
    given: Mutex<Vec<(&'static str, &'static str)>>,
}

impl Warnings {
    pub fn new(owner: InstanceId) -> Self {
        Self { owner, given: Mutex::default() }
    }

    pub fn owner(&self) -> InstanceId {
        self.owner
    }

    /// Warns about a property or method, unless this owner already has for the same `kind` of fault.
    pub fn once(&self, member: &'static str, kind: &'static str, cause: impl FnOnce() -> String) {
        let mut given = self.given.lock();
        if given.contains(&(member, kind)) {
            return;
        }
        given.push((member, kind));
        drop(given);
        let owner = self.owner;
        let cause = cause();
        let nameless =
            Gd::<Node>::try_from_instance_id(owner).is_ok_and(|node| node.get_name().is_empty());
        let fallback = describe(owner);
        let warn = move || {
            let name = if owner.lookup_validity() { describe(owner) } else { fallback.clone() };
            godot::global::push_warning(&[format!("{name}: {member} {cause}").to_variant()]);
        };
        if nameless {
            // A scene sets a node's properties before its name.
            callable_for_any_thread("warn", move |_| warn()).call_deferred(&[]);
        } else {
            warn();
        }
    }

    /// Whether a method's argument is usable; warns if not.
    pub fn check(&self, method: &'static str, usable: bool, requirement: &'static str) -> bool {
        if !usable {
            self.once(method, requirement, || {
                format!("needs {requirement}; the call was ignored.")
            });
        }
        usable
    }
}

/// An object's path if it has one, else its name or class.
pub fn describe(id: InstanceId) -> String {
    let Ok(object) = Gd::<Object>::try_from_instance_id(id) else {
        return "a body without a node".to_owned();
    };
    let path = object.get("resource_path").try_to::<GString>().ok().filter(|path| !path.is_empty());
    let class = path.unwrap_or_else(|| object.get_class()).to_string();
    match object.try_cast::<Node>() {
        Ok(node) if node.is_inside_tree() => node.get_path().to_string(),
        Ok(node) if !node.get_name().is_empty() => node.get_name().to_string(),
        _ => class,
    }
}
