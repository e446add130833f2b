//! The states of all the nodes of one class that are in the tree, side by side.

use super::global::global;
use super::identity::id_of;
use super::instance::{Behaviour, Shared};
use prowl_core::base::{EntryKey, NodeId, NodeIndex};
use slotmap::DenseSlotMap;
use std::cell::{Ref, RefCell, RefMut};

/// Gives a class's state the function `all()`, which returns its table. `Name<D: Dimension>` has one for each dimension.
macro_rules! table {
    ($state:ident $(<$dimension:ident: $bound:path>)?) => {
        impl$(<$dimension: $bound>)? $state$(<$dimension>)? {
            /// The nodes of this class that are in the tree.
            pub fn all() -> &'static $crate::class::Table<Self> {
                use std::{any::Any, cell::OnceCell};
                // A static cannot be generic, so the tables of both dimensions share this one.
                thread_local!(static TABLES: [OnceCell<&'static dyn Any>; 2] = const { [const { OnceCell::new() }; 2] });
                let index = 0 $(+ usize::from($dimension::IS_3D))?;
                let table = TABLES.with(|tables| *tables[index].get_or_init(|| $crate::class::Table::<Self>::leak()));
                table.downcast_ref().expect("each dimension has a table of its own")
            }
        }
    };
}
pub(crate) use table;

global!(fn table_clearers() -> RefCell<Vec<Box<dyn Fn()>>>);

/// Gives every state back to its node, before the library is unloaded.
pub fn clear_tables() {
    table_clearers().take().iter().for_each(|clear| clear());
}

pub struct Row<B: Behaviour> {
    pub state: B,
    pub node: Shared<B>,
    /// In a running game, and not paused.
    pub is_running: bool,
    parent: Option<NodeId>,
}

pub type Rows<B> = DenseSlotMap<EntryKey, Row<B>>;

/// Borrowing one node's state borrows the rows of its whole class, so no script may run meanwhile.
#[derive(Default)]
pub struct Table<B: Behaviour> {
    rows: RefCell<Rows<B>>,
    index: RefCell<NodeIndex>,
}

impl<B: Behaviour> Table<B> {
    /// Makes a table that lasts until `clear_tables`. Use it through `table!`.
    pub fn leak() -> &'static Self {
        let table: &'static Self = Box::leak(Box::default());
        table_clearers().borrow_mut().push(Box::new(|| table.clear()));
        table
    }

    pub fn rows(&self) -> Ref<'_, Rows<B>> {
        self.rows.borrow()
    }

    pub fn rows_mut(&self) -> RefMut<'_, Rows<B>> {
        self.rows.borrow_mut()
    }

    /// All the nodes, for work that needs the rows unborrowed.
    pub fn nodes(&self) -> Vec<Shared<B>> {
        self.rows().values().map(|row| row.node.clone()).collect()
    }

    /// The keys of the running nodes, for a pass in which scripts can add and remove rows.
    pub fn running_keys(&self) -> Vec<EntryKey> {
        self.rows().iter().filter(|(_, row)| row.is_running).map(|(key, _)| key).collect()
    }

    pub fn key_of(&self, node: NodeId) -> Option<EntryKey> {
        self.index.borrow().key_of(node)
    }

    pub fn node(&self, key: EntryKey) -> Option<Shared<B>> {
        Some(self.rows().get(key)?.node.clone())
    }

    pub fn find(&self, node: NodeId) -> Option<Shared<B>> {
        self.node(self.key_of(node)?)
    }

    /// The newest node of this class under a parent. `None` unless the class [`Behaviour::IS_FOUND_BY_PARENT`].
    pub fn newest_child_of(&self, parent: NodeId) -> Option<Shared<B>> {
        self.node(*self.index.borrow().children_of(parent).last()?)
    }

    pub(super) fn insert(&self, node: Shared<B>, state: B) -> EntryKey {
        let parent = node
            .as_node()
            .get_parent()
            .filter(|_| B::IS_FOUND_BY_PARENT)
            .map(|parent| id_of(&parent));
        let id = node.id();
        let key = self.rows_mut().insert(Row { state, node, is_running: false, parent });
        self.index.borrow_mut().insert(key, id, parent);
        key
    }

    pub(super) fn remove(&self, key: EntryKey) -> Option<B> {
        let Row { state, node, parent, .. } = self.rows_mut().remove(key)?;
        self.index.borrow_mut().remove(node.id(), parent);
        Some(state)
    }

    fn clear(&self) {
        self.nodes().iter().for_each(|node| node.withdraw());
    }
}
