//! Ties a Godot class to the instance that holds its state.

use super::warning_watch::WarningWatch;
use crate::bridge::start_ticking;
use crate::class::global;
use crate::class::{Behaviour, Lifecycle, Shared, in_editor, node_from, tree_lock};
use godot::obj::Bounds;
use godot::obj::bounds::DeclUser;
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::base::OrderedSet;
use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

/// One of Prowl's node classes.
pub trait NodeClass: GodotClass + Bounds<Declarer = DeclUser> {
    type State: Behaviour;

    fn state(&self) -> Shared<Self::State>;

    fn is(node: NodeId) -> bool {
        node_from::<Self>(node).is_some()
    }

    /// `None` for a node that has been freed or is of another class.
    fn state_of(node: NodeId) -> Option<Shared<Self::State>> {
        Some(node_from::<Self>(node)?.bind().state())
    }
}

global! {
    /// Every Prowl node that has been in the tree and has not been freed.
    pub fn known_nodes() -> RefCell<OrderedSet<NodeId>>
}

/// Handles one of the engine's notifications, which may come while the tree is locked.
pub fn notify<B: Behaviour>(state: &Shared<B>, what: i32, event: Lifecycle) {
    let was_in_tree = state.is_in_tree();
    if Lifecycle::is_tree_exit(what) {
        tree_lock::begin_removal(&state.node.clone().upcast());
    }
    tree_lock::hold(|| state.notify(event));
    if state.is_in_tree() && !was_in_tree {
        start_ticking(state.as_node());
        known_nodes().borrow_mut().insert(state.id());
    } else if event == Lifecycle::Freed && godot::init::is_main_thread() {
        known_nodes().borrow_mut().swap_remove(&state.id());
    }
    if in_editor() && state.is_in_tree() != was_in_tree {
        let watch = state.is_in_tree().then(|| WarningWatch::start(state) as Rc<dyn Any>);
        state.editor_watch.set(watch);
    }
}

/// Connects a class with the fields `state: Shared<_>` and `base` to its [`Behaviour`].
///
/// Add `on_validate_property` for a class with overridden or transient properties. It is not for every class,
/// because the bindings panic at the newer hints that some engine classes use.
///
/// After a semicolon comes a method of the state that is called on each new one.
///
/// It uses notifications alone, because a script that extends the class replaces its virtual methods.
macro_rules! node_class {
    ($class:ident<$state:ty>: $base:ident, $notification:ident $(, $validate:ident)? $(; $set_up:ident)?) => {
        pastey::paste! {
            #[godot_api]
            impl godot::classes::[<I $base>] for $class {
                fn init(base: Base<$base>) -> Self {
                    let state = $crate::class::Instance::<$state>::new(base.to_init_gd().upcast());
                    $(state.get_mut().$set_up();)?
                    Self { state, base }
                }

                fn on_notification(&mut self, what: godot::classes::notify::$notification) {
                    if let Some(event) = $crate::class::Lifecycle::from_notification(what.into()) {
                        let state = self.state.clone();
                        let _reentrant = self.base_mut();
                        $crate::nodes::notify(&state, what.into(), event);
                    }
                }

                $(fn $validate(&self, property: &mut godot::register::info::PropertyInfo) {
                    if $crate::class::Behaviour::is_overridden(&*self.state, &property.property_name) {
                        property.usage |= godot::register::info::PropertyUsageFlags::READ_ONLY;
                    }
                    if $crate::class::Behaviour::is_transient(&*self.state, &property.property_name) {
                        let stored = godot::register::info::PropertyUsageFlags::STORAGE;
                        property.usage = godot::obj::EngineBitfield::from_ord(
                            godot::obj::EngineBitfield::ord(property.usage) & !godot::obj::EngineBitfield::ord(stored),
                        );
                    }
                })?

                fn get_configuration_warnings(&self) -> PackedStringArray {
                    self.state.setup_warnings()
                }
            }
        }

        impl $crate::nodes::NodeClass for $class {
            type State = $state;

            fn state(&self) -> $crate::class::Shared<$state> {
                self.state.clone()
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
