//! What a game does to single members: it hurts, slows and tints them.

use super::member::MemberId;
use super::state::Horde;
use glam::Vec3;

/// The greatest factor on a member's speed.
const MAX_SPEED_SCALE: f32 = 16.0;

/// What a member has that no tick looks at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Condition {
    pub health: f32,
    pub color: [f32; 4],
}

impl Condition {
    pub fn fresh(health: f32) -> Self {
        Self { health, color: [1.0; 4] }
    }
}

impl Horde {
    pub fn health_of(&self, id: MemberId) -> Option<f32> {
        self.roster.find(id)?;
        Some(self.roster.conditions[id.slot() as usize].health)
    }

    /// Takes health from a member, and despawns it if none is left. A negative amount heals. Returns whether it has died.
    pub fn damage(&mut self, id: MemberId, amount: f32) -> bool {
        let Some(position) = self.position_of(id) else { return false };
        let health = &mut self.roster.conditions[id.slot() as usize].health;
        let before = *health;
        *health = (before - amount).min(f32::MAX);
        // Ten blows of 0.1 have to kill one with a health of 1, whatever rounding leaves.
        let has_died = *health <= 1e-4 * amount.clamp(0.0, before);
        if has_died {
            self.despawn(id);
            self.deaths.push((id, position));
        }
        has_died
    }

    /// Those who have died since this was last called, each with the place.
    pub fn take_deaths(&mut self) -> Vec<(MemberId, Vec3)> {
        std::mem::take(&mut self.deaths)
    }

    pub fn set_speed_scale(&mut self, id: MemberId, scale: f32) {
        let scale = scale.clamp(0.0, MAX_SPEED_SCALE);
        if let Some(member) = self.roster.find_mut(id).filter(|member| member.speed_scale != scale)
        {
            member.speed_scale = scale;
            member.wake();
        }
    }

    pub fn set_color(&mut self, id: MemberId, color: [f32; 4]) {
        if self.roster.find(id).is_some() {
            self.roster.conditions[id.slot() as usize].color = color;
            self.has_colors = true;
        }
    }

    /// Whether any member has ever been given a colour.
    pub fn has_colors(&self) -> bool {
        self.has_colors
    }
}
