//! Reads out all that is lasting about a horde's members, and puts it back.

use super::condition::Condition;
use super::member::{Activity, HordeMember, MemberId, NO_TARGET};
use super::roster::{HordeRoster, MAX_MEMBERS};
use super::state::Horde;
use crate::nav::mesh::Link;
use glam::{Vec2, Vec3};

/// Metres from the origin that a member can be put, since the grid counts its cells in 32 bits.
const FARTHEST: f32 = 1e7;

pub(crate) struct MemberSnapshot {
    pub id: MemberId,
    pub position: Vec3,
    pub facing: Vec2,
    pub condition: Condition,
    pub speed_scale: f32,
    /// The index of the target that the member has reached.
    pub reached: Option<u16>,
    /// The velocity of a member that has been thrown, and whether it slides.
    pub throw: Option<(Vec3, bool)>,
    /// The link that the member is on, and the metres that it has come along it.
    pub link: Option<(Link, f32)>,
}

impl Horde {
    /// The count that keeps a new member's id from repeating an old one's.
    pub(crate) fn era(&self) -> u64 {
        self.roster.era
    }

    pub(crate) fn snapshots(&self) -> impl Iterator<Item = MemberSnapshot> {
        self.roster.iter().map(|(id, member)| MemberSnapshot {
            id,
            position: member.position,
            facing: member.facing,
            condition: self.roster.conditions[member.slot as usize],
            speed_scale: member.speed_scale,
            reached: (member.activity == Activity::Arrived).then_some(member.target),
            throw: self
                .throws
                .all
                .get(&member.slot)
                .map(|throw| (throw.velocity, throw.is_sliding)),
            link: self.links.crossings.get(&member.slot).map(|on| (on.link, on.travelled)),
        })
    }

    /// Replaces all the members. One is left out if no horde gives its id, or if its slot is taken.
    pub(crate) fn restore(&mut self, snapshots: &[MemberSnapshot], era: u64) {
        let valid = || snapshots.iter().filter(|own| (own.id.slot() as usize) < MAX_MEMBERS);
        let member = |own: &MemberSnapshot| {
            let position = own.position.clamp(Vec3::splat(-FARTHEST), Vec3::splat(FARTHEST));
            let member = HordeMember {
                facing: own.facing,
                faces_left: own.facing.x < 0.0,
                target: own.reached.unwrap_or(NO_TARGET),
                activity: if own.reached.is_some() {
                    Activity::Arrived
                } else {
                    Activity::Unplaced
                },
                ..HordeMember::new(own.id.slot(), position)
            };
            (own.id, member, own.condition)
        };
        self.clear();
        self.deaths.clear();
        self.roster = HordeRoster::restored(valid().map(member), self.roster.era.max(era));
        for own in valid() {
            if self.roster.find(own.id).is_none() {
                continue;
            }
            let slot = own.id.slot();
            self.set_speed_scale(own.id, own.speed_scale);
            self.has_colors |= own.condition.color != [1.0; 4];
            if let Some((velocity, is_sliding)) = own.throw {
                self.throw(slot, velocity, is_sliding);
            } else if let Some((link, travelled)) = own.link {
                self.put_on_link(slot, link, travelled);
            }
        }
    }
}
