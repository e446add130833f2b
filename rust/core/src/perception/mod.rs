//! What a guard senses: sight, hearing and light, and the teams and evidence that say what matters.

mod canvas_light;
mod evidence;
mod hearing;
mod light;
mod listener_grid;
mod memory;
pub mod sight;
mod teams;

pub use canvas_light::{Blend, LightTexture, Occluder};
pub use evidence::Evidence;
pub use hearing::{Acoustics, Hearing, Listener, Noise};
pub use light::{Beam, Light, SkyGradient, brightness};
pub use memory::Memory;
pub use teams::{Relation, Teams};

#[cfg(test)]
mod tests;
