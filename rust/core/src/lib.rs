//! Prowl's simulation. Nothing here knows an engine: the scene arrives as plain data and through
//! traits, and motions and events go back. Y is up, and a 2D scene lies in the XZ plane.
//!
//! Each module uses only those before it: `base`, `collision`, `nav`, `traffic`, `horde`,
//! `perception`, `tactics`, `agent`, `behaviour`, `simulation`, `save`.

#![forbid(unsafe_code)]
#![warn(clippy::iter_over_hash_type)]

pub mod agent;
pub mod base;
pub mod behaviour;
pub mod collision;
pub mod horde;
pub mod nav;
pub mod perception;
pub mod save;
pub mod simulation;
pub mod tactics;
pub mod traffic;

pub use glam;

#[cfg(test)]
mod testing;
