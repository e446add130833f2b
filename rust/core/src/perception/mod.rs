//! What a guard senses: sight, hearing and light.

mod hearing;
mod light;
mod listener_grid;
mod memory;
pub mod sight;

pub use hearing::{Hearing, Listener, Noise};
pub use light::{Beam, Light};
pub use memory::Memory;

#[cfg(test)]
mod tests;
