//! Light, sound and squads.

pub mod hearing;
pub mod light;
pub mod squad;

#[cfg(test)]
mod tests;
