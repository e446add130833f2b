//! Decides whether a world's sight lines are many enough to be cast in the collision cache, which has a cost of its
//! own in every tick. It compares an exponential moving average of their number with a threshold, with hysteresis.

use crate::base::tuning;

tuning! {
    /// When sight uses the collision cache.
    CHOICE: ChoiceSettings {
        /// Sight lines in a tick from which the cache pays in 3D. With fewer, the engine's exact answers cost little.
        lines_in_3d: f32 = 24.0,
        /// The same for 2D, where the engine's rays are cheaper and the cache is dearer to keep up.
        lines_in_2d: f32 = 200.0,
        /// The share of that number under which the cache is given up. Near 1 it would be built again and again.
        hysteresis: f32 = 0.25,
        /// The share of the mean that the latest tick makes up. More would follow a single busy moment.
        easing: f32 = 1.0 / 32.0,
    }
}

#[derive(Default)]
pub struct RaySource {
    lines_per_tick: f32,
    uses_cache: bool,
}

impl RaySource {
    /// Takes note of one tick's sight lines, and returns whether the next should be cast in the collision cache.
    pub fn advance(&mut self, lines: usize, is_3d: bool) -> bool {
        self.lines_per_tick += (lines as f32 - self.lines_per_tick) * CHOICE.easing;
        let threshold = if is_3d { CHOICE.lines_in_3d } else { CHOICE.lines_in_2d };
        let share = if self.uses_cache { CHOICE.hysteresis } else { 1.0 };
        self.uses_cache = self.lines_per_tick > threshold * share;
        self.uses_cache
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cache_is_used_for_a_lasting_crowd_and_kept_through_a_lull() {
        let mut source = RaySource::default();
        let mut after =
            |lines: usize, ticks: usize| (0..ticks).fold(false, |_, _| source.advance(lines, true));
        assert_eq!(
            [after(20, 600), after(100, 1), after(200, 30), after(10, 600), after(0, 60)],
            [false, false, true, true, false]
        );
    }
}
