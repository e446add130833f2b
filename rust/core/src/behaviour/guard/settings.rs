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
    /// The game has not set that range, so it grows with the guard.
    pub has_usual_range: bool,
    /// Seconds for which the guard looks toward a stimulus before it walks over.
    pub look_time: f32,
    /// Seconds for which the guard searches after a chase or a find.
    pub search_time: f32,
    /// Seconds for which the guard stays cautious after an alert or a find.
    pub caution_time: f32,
    /// The mean seconds for which a ranged guard shoots, and for which it then hides.
    pub fire_time: f32,
    pub cover_time: f32,
    /// Metres that the guard keeps from its leader.
    pub follow_distance: f32,
    /// Metres from its leader, post or route at which the guard breaks off a chase. 0 is the usual.
    pub leash_distance: f32,
    /// Metres of path from its post within which a guard without a route roams. At 0 it stands.
    pub roam_radius: f32,
    /// How many of the guard's squad may attack one target at once. 0 is any number.
    pub max_attackers: usize,
}

impl GuardSettings {
    /// The settings for a body that is so many times a person's size. Its own girth would keep it out of the usual range.
    pub(crate) fn for_scale(self, scale: f32) -> Self {
        let factor = if self.has_usual_range && self.role != Role::Ranged {
            scale.midpoint(1.0).max(1.0)
        } else {
            1.0
        };
        Self { attack_range: self.attack_range * factor, ..self }
    }

    /// Metres per second, halfway between a walk and a run.
    pub(super) fn jog_speed(&self) -> f32 {
        self.walk_speed.midpoint(self.run_speed)
    }
}
