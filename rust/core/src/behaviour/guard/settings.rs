//! What a game sets on one guard.

/// How a guard deals with an intruder.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Role {
    #[default]
    Melee,
    Ranged,
    Civilian,
}

#[derive(Clone, Copy, Debug)]
pub struct GuardSettings {
    pub role: Role,
    /// Metres per second, on patrol and while investigating.
    pub walk_speed: f32,
    /// Metres per second, in a chase and in flight.
    pub run_speed: f32,
    /// Metres from the target within which the guard attacks.
    pub attack_range: f32,
    /// Seconds for which the guard looks toward a stimulus before it walks over.
    pub look_time: f32,
    /// Seconds for which the guard searches after a chase or a find.
    pub search_time: f32,
    /// Seconds for which the guard stays cautious after an alert or a find.
    pub caution_time: f32,
    /// How many of the guard's squad may attack one target at once. 0 is any number.
    pub max_attackers: usize,
}

impl GuardSettings {
    /// Metres per second, halfway between a walk and a run.
    pub(super) fn jog_speed(&self) -> f32 {
        self.walk_speed.midpoint(self.run_speed)
    }
}
