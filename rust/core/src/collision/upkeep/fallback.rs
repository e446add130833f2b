//! Whether moving bodies are worth following for the rays that are cast among them.

/// About so many bodies are followed in the time that the engine casts one ray.
const BODIES_PER_RAY: f32 = 1.5;
/// So few are always followed.
const FEW: f32 = 8.0;
/// The share of the mean number of rays that the latest tick makes up.
const EASING: f32 = 1.0 / 16.0;

/// While it is on, moving bodies are left out of the collision cache, and the rays that might meet them go to the engine.
#[derive(Default)]
pub struct MovingBodyFallback {
    rays_per_tick: f32,
    is_on: bool,
}

impl MovingBodyFallback {
    pub fn note_rays(&mut self, rays: usize) {
        self.rays_per_tick += rays as f32 * EASING;
    }

    /// Call it once a tick. Returns whether it is on.
    pub fn advance(&mut self, moving_bodies: usize) -> bool {
        let share = if self.is_on { 0.7 } else { 1.0 };
        self.is_on = moving_bodies as f32 > (FEW + BODIES_PER_RAY * self.rays_per_tick) * share;
        self.rays_per_tick *= 1.0 - EASING;
        self.is_on
    }
}
