//! Hordes: their states, their tick, and the MultiMeshes that show them.

mod horde;
mod instances;

pub use horde::HordeNode;
