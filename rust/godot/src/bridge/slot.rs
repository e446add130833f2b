//! A node's key into the simulation.

use super::simulation::simulation;
use crate::class::{Behaviour, Instance, id_of};
use prowl_core::base::{EntryKey, ProcessState, Registry};
use prowl_core::simulation::Simulation;
use std::cell::{Cell, RefCell, RefMut};

/// Picks one of the simulation's registries.
pub type RegistryOf<T> = fn(&mut Simulation) -> &mut Registry<T>;

/// Core's state for one node. It is in the simulation while the node is in the tree. Otherwise it is
/// parked here, where it keeps what it knows and can be used on any thread.
pub struct Slot<T: 'static> {
    registry: RegistryOf<T>,
    key: Cell<Option<EntryKey>>,
    parked: RefCell<Option<Box<T>>>,
}

impl<T> Slot<T> {
    pub fn new(registry: RegistryOf<T>, value: T) -> Self {
        Self { registry, key: Cell::new(None), parked: RefCell::new(Some(Box::new(value))) }
    }

    /// `None` while the state is parked.
    pub fn key(&self) -> Option<EntryKey> {
        self.key.get()
    }

    /// The state, wherever it is. In the tree, this borrows the whole simulation.
    pub fn borrow(&self) -> RefMut<'_, T> {
        match self.key() {
            Some(key) => {
                RefMut::map(simulation(), |simulation| &mut (self.registry)(simulation)[key])
            }
            None => RefMut::map(self.parked.borrow_mut(), |parked| {
                parked.as_deref_mut().expect("a state without a key is parked")
            }),
        }
    }

    /// Moves the state into the simulation or out of it, and pauses it, as its node has been.
    pub fn follow<B: Behaviour>(&self, node: &Instance<B>) {
        if !node.is_in_tree() {
            return self.park();
        }
        let process_state = if node.is_running() {
            ProcessState::Running
        } else if node.is_disabled() {
            ProcessState::Disabled
        } else {
            ProcessState::Paused
        };
        let simulation = &mut *simulation();
        let registry = (self.registry)(simulation);
        if let Some(value) = self.parked.take() {
            let parent = node.as_node().get_parent().map(|parent| id_of(&parent));
            self.key.set(Some(registry.insert(node.id(), parent, *value)));
        }
        if let Some(key) = self.key() {
            registry.set_process_state(key, process_state);
        }
    }

    fn park(&self) {
        if let Some(key) = self.key.take() {
            self.parked.replace((self.registry)(&mut simulation()).remove(key).map(Box::new));
        }
    }
}

/// A node is dropped without leaving the tree when the editor reloads the library.
impl<T> Drop for Slot<T> {
    fn drop(&mut self) {
        self.park();
    }
}
