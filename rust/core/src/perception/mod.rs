//! What a guard senses: sight, hearing and light.

mod canvas_light;
mod hearing;
mod light;
mod listener_grid;
mod memory;
pub mod sight;

pub use canvas_light::{Blend, LightTexture, Occluder};
pub use hearing::{Acoustics, Hearing, Listener, Noise};
pub use light::{Beam, Light, brightness};
pub use memory::Memory;

#[cfg(test)]
mod tests;
