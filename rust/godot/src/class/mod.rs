//! What every Prowl class has in common: its lifecycle, checked properties, enums and warnings.

mod enums;
mod instance;
mod nullable;
mod properties;
pub mod registration;
pub mod rules;
pub mod setup;
mod warnings;

pub(crate) use enums::class_enum;
pub use enums::{ClassEnum, EnumValue};
pub use instance::{Behaviour, Instance, Lifecycle, Shared};
pub(crate) use instance::{node_class, state_of};
pub use nullable::Nullable;
pub(crate) use properties::properties;
pub use warnings::{Warnings, describe};
