//! Decides whether moving bodies are worth following for the rays that are cast among them. It compares
//! their number with an exponential moving average of the rays, with hysteresis.

/// About so many bodies are followed in the time that the engine casts one ray.
const BODIES_PER_RAY: f32 = 1.5;
/// Up to this many moving bodies are followed even when no rays are cast.
const ALWAYS_FOLLOWED: f32 = 8.0;
/// The share of the mean number of rays that the latest tick makes up.
const EASING: f32 = 1.0 / 16.0;
/// The fallback ends at this share of the number of bodies at which it begins. At 1 it would flicker.
const HYSTERESIS: f32 = 0.7;

/// While the fallback is on, moving bodies are left out of the collision cache, and the rays that might meet them go to the engine.
#[derive(Default)]
pub struct MovingBodyFallback {
    rays_per_tick: f32,
    is_on: bool,
}

impl MovingBodyFallback {
    pub fn note_rays(&mut self, rays: usize) {
        self.rays_per_tick += rays as f32 * EASING;
    }

    /// Advances by one tick, and returns whether the fallback is on.
    pub fn advance(&mut self, moving_bodies: usize) -> bool {
        let share = if self.is_on { HYSTERESIS } else { 1.0 };
        self.is_on =
            moving_bodies as f32 > (ALWAYS_FOLLOWED + BODIES_PER_RAY * self.rays_per_tick) * share;
        self.rays_per_tick *= 1.0 - EASING;
        self.is_on
    }
}
