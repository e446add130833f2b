//! A node's state lives outside its Godot object: in the table of its class while the node is
//! in the tree. A tick then reaches it without a binding, and signals are emitted with nothing borrowed,
//! so that handlers may do anything.

use super::identity::{EngineNode, in_editor, is_disabled, node_from};
use super::lifecycle::Lifecycle;
use super::table::Table;
use super::tree_lock;
use super::warnings::Warnings;
use crate::ffi::direct;
use godot::prelude::*;
use prowl_core::base::{EntryKey, NodeId};
use std::cell::{Cell, Ref, RefCell, RefMut};
use std::rc::{Rc, Weak};

/// The state of a Prowl node, and what it does.
pub trait Behaviour: Default + 'static {
    type Node: EngineNode;
    const IS_FOUND_BY_PARENT: bool = false;

    /// `None` for a class that no pass goes over.
    fn table() -> Option<&'static Table<Self>> {
        None
    }

    fn on_lifecycle(this: &Shared<Self>, event: Lifecycle);

    /// The node has been taken from its parent, or one of the two is being freed.
    fn on_unparented(_this: &Shared<Self>) {}

    /// The node or an ancestor has been shown or hidden.
    fn on_visibility_changed(_this: &Shared<Self>) {}

    /// A property was set.
    fn on_settings_changed(this: &Shared<Self>);

    /// What is wrong with the set-up, each with how to mend it. The node is in the tree.
    fn setup_warnings(this: &Instance<Self>) -> Vec<String>;

    /// Whether the Inspector shows a property as having no effect.
    fn is_overridden(_this: &Instance<Self>, _property: &StringName) -> bool {
        false
    }

    /// Whether a property's value is Prowl's own for the moment. A copy or a packed scene leaves it out.
    fn is_transient(_this: &Instance<Self>, _property: &StringName) -> bool {
        false
    }
}

/// A class whose signals report its state, which it keeps apart from what the game was last told.
pub trait Announces: Behaviour {
    /// Emits a signal for each difference between the two. Call it through [`Instance::announce`].
    fn emit_changes(this: &Instance<Self>);
}

const WITHOUT_ROW: &str = "a node without a row has its own state";

pub type Shared<B> = Rc<Instance<B>>;

pub struct Instance<B: Behaviour> {
    pub node: Gd<B::Node>,
    pub warnings: Warnings,
    /// The state is in one of these two.
    own_state: RefCell<Option<Box<B>>>,
    row: Cell<Option<(&'static Table<B>, EntryKey)>>,
    /// What the editor keeps running for it while it is in the tree.
    pub editor_watch: Cell<Option<Rc<dyn std::any::Any>>>,
    this: Weak<Self>,
    in_tree: Cell<bool>,
    is_announcing: Cell<bool>,
    running: Cell<bool>,
}

impl<B: Behaviour> Instance<B> {
    pub fn new(node: Gd<B::Node>) -> Shared<B> {
        Rc::new_cyclic(|this| Self {
            this: this.clone(),
            is_announcing: Cell::new(false),
            warnings: Warnings::new(node.instance_id()),
            node,
            own_state: RefCell::new(Some(Box::default())),
            row: Cell::new(None),
            editor_watch: Cell::new(None),
            in_tree: Cell::new(false),
            running: Cell::new(false),
        })
    }

    pub fn get(&self) -> Ref<'_, B> {
        match self.row.get() {
            Some((table, key)) => Ref::map(table.rows(), |rows| &rows[key].state),
            None => Ref::map(self.own_state.borrow(), |state| state.as_deref().expect(WITHOUT_ROW)),
        }
    }

    pub fn get_mut(&self) -> RefMut<'_, B> {
        match self.row.get() {
            Some((table, key)) => RefMut::map(table.rows_mut(), |rows| &mut rows[key].state),
            None => RefMut::map(self.own_state.borrow_mut(), |state| {
                state.as_deref_mut().expect(WITHOUT_ROW)
            }),
        }
    }

    pub fn downgrade(&self) -> Weak<Self> {
        self.this.clone()
    }

    pub fn key(&self) -> Option<EntryKey> {
        self.row.get().map(|(_, key)| key)
    }

    /// How many of its class are in the tree. It tells apart nodes that enter one after another.
    pub fn serial(&self) -> usize {
        self.row.get().map_or(0, |(table, _)| table.rows().len())
    }

    fn take_row(self: &Rc<Self>) {
        if let Some(table) = B::table()
            && let Some(state) = self.own_state.take()
        {
            self.row.set(Some((table, table.insert(self.clone(), *state))));
        }
    }

    pub(super) fn withdraw(&self) {
        if let Some((table, key)) = self.row.take() {
            self.own_state.replace(table.remove(key).map(Box::new));
        }
    }

    pub fn id(&self) -> NodeId {
        crate::class::id_of(&self.node)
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

    /// Switched off by its `process_mode` or an ancestor's, which a pause is not.
    pub fn is_disabled(&self) -> bool {
        !self.is_running() && is_disabled(self.as_node())
    }

    /// Nothing may be borrowed. Does nothing once a handler has freed the node.
    pub fn emit(&self, name: &'static StringName, arguments: &[Variant]) {
        direct::emit_signal(&self.node, name, arguments);
    }

    /// Runs `job` as soon as scripts may run, unless the node has been freed by then.
    pub fn when_tree_is_unlocked(&self, job: impl FnOnce(&Shared<B>) + 'static) {
        let this = self.downgrade();
        tree_lock::when_unlocked(move || {
            if let Some(this) = this.upgrade().filter(|this| this.node.is_instance_valid()) {
                job(&this);
            }
        });
    }

    pub fn notify(self: &Rc<Self>, event: Lifecycle) {
        match event {
            Lifecycle::Unparented => return B::on_unparented(self),
            Lifecycle::Freed => return,
            Lifecycle::VisibilityChanged => return B::on_visibility_changed(self),
            Lifecycle::Entered => self.in_tree.set(self.as_node().is_inside_tree()),
            Lifecycle::Left => self.in_tree.set(false),
            _ => {}
        }
        if !matches!(event, Lifecycle::ChildrenChanged | Lifecycle::Moved) {
            self.running.set(self.is_in_tree() && !in_editor() && self.as_node().can_process());
            if self.is_in_tree() {
                self.take_row();
            }
            if let Some((table, key)) = self.row.get() {
                table.rows_mut()[key].is_running = self.is_running();
            }
        }
        B::on_lifecycle(self, event);
        if !self.is_in_tree() {
            self.withdraw();
        }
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

impl<B: Announces> Instance<B> {
    /// Tells the game what has changed. Nothing may be borrowed. Called from one of the node's own
    /// handlers, it leaves the signals to the outer call, so that every handler hears the same order.
    pub fn announce(&self) {
        if tree_lock::is_locked() {
            self.when_tree_is_unlocked(|this| this.announce());
        } else if !self.is_announcing.replace(true) {
            B::emit_changes(self);
            self.is_announcing.set(false);
        }
    }
}
