//! Turns any bytes into a level of ordinary shapes, bakes it, and checks the mesh against brute force.
//! The fuzzer and the seeded tests both call it.

mod choices;
mod figure;
mod mesh_checks;
mod spatial;
mod top_down;

pub use choices::Choices;
pub use figure::Figure;
pub use spatial::bake_spatial;
pub use top_down::bake_top_down;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::fuzz_sample;

    #[test]
    fn a_top_down_level_of_any_shapes_bakes_to_what_brute_force_finds() {
        fuzz_sample(300, bake_top_down);
    }

    #[test]
    fn a_3d_level_of_any_shapes_takes_its_terrains_and_zones() {
        fuzz_sample(20, bake_spatial);
    }
}
