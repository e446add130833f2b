//! Wraps all unsafe code, and every use of the bindings' hidden API, in safe functions.

mod address;
mod allocator;
mod callable;
mod class_enum;
pub mod direct;
mod entry;
mod interface;
mod lazy_methods;
mod names;
mod notifications;
mod nullable;

pub mod registration;
mod shared_array;
mod subscription;

pub use address::{NODE_BYTES, address_of};
pub use allocator::bytes_held;
pub use callable::callable_for_any_thread;
pub use class_enum::{ClassEnum, Enumerator};
pub(crate) use names::cached_name;
pub use names::static_name;
pub use nullable::Nullable;
pub use shared_array::{bytes_buffer, heights_buffer, triangles_buffer};
pub use subscription::Subscription;
