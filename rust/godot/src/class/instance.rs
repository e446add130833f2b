//! A node's state lives outside its Godot object. The ticker then reaches it without a binding, and
//! signals are emitted with nothing borrowed, so that handlers may do anything.

use super::Lifecycle;
use super::Warnings;
use super::setup::WarningWatch;
use crate::engine::ticker;
use crate::engine::{EngineNode, in_editor, node_from};
use godot::prelude::*;
use prowl_core::NodeId;
use std::cell::{Cell, Ref, RefCell, RefMut};
use std::rc::Rc;

/// The state of a Prowl node, and what it does.
pub trait Behaviour: Default + 'static {
    type Node: EngineNode;

    fn on_lifecycle(this: &Shared<Self>, event: Lifecycle);

    /// A property was set.
    fn on_settings_changed(this: &Shared<Self>);

    /// What is wrong with the set-up, each with how to mend it. The node is in the tree.
    fn setup_warnings(this: &Instance<Self>) -> Vec<String>;

    /// Whether the Inspector shows a property as having no effect.
    fn is_overridden(_this: &Instance<Self>, _property: &StringName) -> bool {
        false
    }
}

pub type Shared<B> = Rc<Instance<B>>;

pub struct Instance<B: Behaviour> {
    pub node: Gd<B::Node>,
    pub warnings: Warnings,
    state: RefCell<B>,
    in_tree: Cell<bool>,
    running: Cell<bool>,
    /// Emitting a kept `Signal` takes half the time of `emit_signal`.
    last_signal: Cell<Option<(&'static StringName, Signal)>>,
    warning_watch: Cell<Option<Rc<WarningWatch>>>,
}

impl<B: Behaviour> Instance<B> {
    pub fn new(node: Gd<B::Node>) -> Shared<B> {
        Rc::new(Self {
            warnings: Warnings::new(node.instance_id()),
            node,
            state: RefCell::default(),
            in_tree: Cell::new(false),
            running: Cell::new(false),
            last_signal: Cell::new(None),
            warning_watch: Cell::new(None),
        })
    }

    pub fn get(&self) -> Ref<'_, B> {
        self.state.borrow()
    }

    pub fn get_mut(&self) -> RefMut<'_, B> {
        self.state.borrow_mut()
    }

    pub fn id(&self) -> NodeId {
        crate::engine::id_of(&self.node)
    }

    pub fn as_node(&self) -> &Node {
        self.node.upcast_ref()
    }

    pub fn is_in_tree(&self) -> bool {
        self.in_tree.get()
    }

    /// In the tree of a running game, and not paused.
    pub fn is_running(&self) -> bool {
        self.running.get()
    }

    /// Nothing may be borrowed. Does nothing once a handler has freed the node.
    pub fn emit(&self, name: &'static StringName, arguments: &[Variant]) {
        let kept = self.last_signal.take().filter(|(last, _)| std::ptr::eq(*last, name));
        let made = || {
            self.node
                .is_instance_valid()
                .then(|| (name, Signal::from_object_signal(&self.node, name)))
        };
        if let Some((name, signal)) = kept.or_else(made) {
            ticker::note_script_ran();
            signal.emit(arguments);
            self.last_signal.set(Some((name, signal)));
        }
    }

    pub fn notify(self: &Rc<Self>, event: Lifecycle) {
        match event {
            Lifecycle::Entered => self.in_tree.set(self.as_node().is_inside_tree()),
            Lifecycle::Left => self.in_tree.set(false),
            _ => {}
        }
        if !matches!(event, Lifecycle::ChildrenChanged | Lifecycle::Moved) {
            self.running.set(self.is_in_tree() && !in_editor() && self.as_node().can_process());
            if self.is_in_tree() {
                ticker::start(self.as_node());
            }
            let watched = self.is_in_tree() && in_editor();
            self.warning_watch
                .set(watched.then(|| WarningWatch::start(self.node.clone().upcast())));
        }
        B::on_lifecycle(self, event);
    }

    pub fn settings_changed(self: &Rc<Self>) {
        B::on_settings_changed(self);
        if in_editor() {
            node_from::<Node3D>(self.id()).iter_mut().for_each(|node| node.update_gizmos());
        }
    }

    pub fn setup_warnings(&self) -> PackedStringArray {
        let warnings = if self.is_in_tree() { B::setup_warnings(self) } else { Vec::new() };
        warnings.iter().map(GString::from).collect()
    }
}
