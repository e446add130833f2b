//! A horde in a saved state.

use super::member::{Activity, Member, MemberId, NO_TARGET};
use super::roster::{MAX_MEMBERS, Roster};
use super::tick::Horde;
use crate::base::saved_state::{self, Number};
use glam::{Vec2, Vec3};

/// Metres. The grid counts its cells in 32 bits.
const FARTHEST: f32 = 1e7;

impl Horde {
    /// The targets are left to the caller.
    pub fn save(&self) -> saved_state::Horde {
        let mut saved =
            saved_state::Horde { era: Number(self.roster.era as f64), ..Default::default() };
        for (id, member) in self.roster.iter() {
            let position = member.position;
            if let Some(crossing) = self.links.crossings.get(&member.slot) {
                saved.on_links.push((Number(id.0 as f64), crossing.save()));
            }
            let reached =
                if member.activity == Activity::Arrived { member.target.into() } else { -1.0 };
            // To a tenth of a millimetre, which halves the text.
            let [x, y, z, angle] = [position.x, position.y, position.z, member.facing.to_angle()]
                .map(|part| (f64::from(part) * 1e4).round() / 1e4);
            saved.members.push([id.0 as f64, x, y, z, angle, reached].map(Number));
            let throw = self.throws.all.get(&member.slot);
            saved.thrown.extend(throw.map(|throw| {
                (Number(id.0 as f64), saved_state::point(throw.velocity), throw.is_sliding)
            }));
        }
        saved
    }

    /// Returns how many were left out, for an id that no horde gives or that is there twice.
    pub fn load(&mut self, saved: &saved_state::Horde) -> usize {
        let id_from = |Number(id): Number| {
            Some(MemberId(id as u64))
                .filter(|own| own.0 as f64 == id && (own.slot() as usize) < MAX_MEMBERS)
        };
        let members = saved.members.iter().filter_map(|&[id, x, y, z, angle, reached]| {
            let (id, position) = (
                id_from(id)?,
                saved_state::vector([x, y, z]).clamp(Vec3::splat(-FARTHEST), Vec3::splat(FARTHEST)),
            );
            let mut member = Member {
                facing: Vec2::from_angle(angle.0 as f32),
                ..Member::new(id.slot(), position)
            };
            member.target = if reached.0 < 0.0 { NO_TARGET } else { reached.0 as u16 };
            member.activity = if reached.0 < 0.0 { Activity::Unplaced } else { Activity::Arrived };
            Some((id, member))
        });
        self.clear();
        self.roster = Roster::restored(members, self.roster.era.max(saved.era.0.min(1e9) as u64));
        for &(id, velocity, is_sliding) in &saved.thrown {
            if let Some(id) = id_from(id).filter(|&id| self.roster.find(id).is_some()) {
                self.roster.in_slot(id.slot()).activity = Activity::Thrown;
                self.throws.start(id.slot(), saved_state::vector(velocity), is_sliding);
            }
        }
        for (id, crossing) in &saved.on_links {
            if let Some(id) = id_from(*id).filter(|&id| self.roster.find(id).is_some()) {
                self.resume_link(id.slot(), crossing);
            }
        }
        saved.members.len() - self.count()
    }
}
