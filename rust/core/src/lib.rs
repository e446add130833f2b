//! Prowl's simulation. Nothing here knows an engine: the scene arrives as plain data and through
//! traits, and motions and events go back. Y is up, and a 2D scene lies in the XZ plane.
//!
//! Each module uses only those before it: `base`, `collision`, `nav`, `horde`, `crowd`,
//! `platformer`, `perception`, `tactics`, `behaviour`, `save`.

#![forbid(unsafe_code)]
#![warn(clippy::iter_over_hash_type)]

pub mod base;
pub mod behaviour;
pub mod collision;
pub mod crowd;
pub mod horde;
pub mod nav;
pub mod perception;
pub mod platformer;
pub mod save;
pub mod tactics;

pub use glam;

#[cfg(test)]
mod testing;
