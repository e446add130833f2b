//! What every Prowl class has in common: its lifecycle, checked properties, enums and warnings.

mod binding;
mod by_parent;
mod enums;
mod instance;
mod lifecycle;
mod nullable;
mod properties;
pub mod registration;
pub mod rules;
pub mod setup;
mod warnings;

pub(crate) use binding::{node_class, state_of};
pub use by_parent::ByParent;
pub(crate) use enums::class_enum;
pub use enums::{ClassEnum, EnumValue};
pub use instance::{Behaviour, Instance, Shared};
pub use lifecycle::Lifecycle;
pub use nullable::Nullable;
pub(crate) use properties::properties;
pub use warnings::{Warnings, describe};
