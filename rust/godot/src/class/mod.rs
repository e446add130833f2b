//! What every Prowl class has in common: its state and lifecycle, checked properties, enums and warnings.

mod enums;
mod global;
mod identity;
mod instance;
mod lifecycle;
mod node_list;
mod properties;
pub mod rules;
mod table;
pub mod tree_lock;
mod warnings;

pub use enums::EnumValue;
pub(crate) use enums::class_enum;
pub(crate) use global::global;
pub use identity::{
    EngineNode, ancestor_ids, ancestors, id_of, in_editor, instance_id, is_disabled, node_from,
};
pub use instance::{Announces, Behaviour, Instance, Shared};
pub use lifecycle::Lifecycle;
pub use node_list::{NodeList, WatchedList, listed_ids};
pub(crate) use properties::properties;
pub(crate) use table::table;
pub use table::{Row, Rows, Table, clear_tables};
pub use warnings::{Warnings, describe};
