//! Ties a Godot class to the instance that holds its state.

/// Connects a class with the fields `state: Shared<_>` and `base` to its [`super::Behaviour`].
///
/// Add `on_validate_property` for a class with overridden properties. It is not for every class,
/// because the bindings panic at the newer hints that some engine classes use.
///
/// It uses notifications alone, because a script that extends the class replaces its virtual methods.
macro_rules! node_class {
    ($class:ident: $base:ident, $notification:ident $(, $validate:ident)?) => {
        pastey::paste! {
            #[godot_api]
            impl godot::classes::[<I $base>] for $class {
                fn init(base: Base<$base>) -> Self {
                    Self { state: $crate::class::Instance::new(base.to_init_gd().upcast()), base }
                }

                fn on_notification(&mut self, what: godot::classes::notify::$notification) {
                    if let Some(event) = $crate::class::Lifecycle::from_notification(what.into()) {
                        let state = self.state.clone();
                        let _reentrant = self.base_mut();
                        state.notify(event);
                    }
                }

                $(fn $validate(&self, property: &mut godot::register::info::PropertyInfo) {
                    if $crate::class::Behaviour::is_overridden(&*self.state, &property.property_name) {
                        property.usage |= godot::register::info::PropertyUsageFlags::READ_ONLY;
                    }
                })?

                fn get_configuration_warnings(&self) -> PackedStringArray {
                    self.state.setup_warnings()
                }
            }
        }

        #[godot_api(secondary)]
        impl $class {
            /// What is wrong with this node's set-up and how to mend it: the editor's configuration
            /// warnings, for nodes that are made in code.
            #[func]
            fn get_setup_warnings(&self) -> PackedStringArray {
                self.state.setup_warnings()
            }
        }
    };
}
pub(crate) use node_class;

/// The state of a node that is of one of two classes, as a trait object. Returns `None` for any other.
macro_rules! state_of {
    ($node:expr, $first:ident, $second:ident) => {
        match $crate::engine::node_from::<$first>($node) {
            Some(node) => node.bind().state.clone(),
            None => $crate::engine::node_from::<$second>($node)?.bind().state.clone(),
        }
    };
}
pub(crate) use state_of;
