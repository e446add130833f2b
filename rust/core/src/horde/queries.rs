//! What a game asks of a horde. A member is an upright cylinder.

use super::member::{Activity, HordeMember, MemberId, Pose};
use super::threads::PIECE;
use super::tick::Horde;
use crate::base::prefetch;
use crate::nav::world::Door;
use glam::{Vec3, Vec3Swizzles};

/// The length of the pieces in which a ray is followed through the grid, in member radii.
const RAY_PIECE: f32 = 16.0;
/// A ray of more pieces is tried on everyone instead.
const MAX_RAY_PIECES: f32 = 256.0;

impl Horde {
    pub fn count(&self) -> usize {
        self.roster.count()
    }

    pub fn position_of(&self, id: MemberId) -> Option<Vec3> {
        Some(self.roster.find(id)?.position)
    }

    /// Each member's id and position. Members keep their order for as long as they live.
    pub fn members(&self) -> impl Iterator<Item = (MemberId, Vec3)> {
        self.roster.iter().map(|(id, member)| (id, member.position))
    }

    /// How many slots there are. Each member has one for life, and a new member takes the lowest that is free.
    pub fn slot_count(&self) -> usize {
        self.roster.places.len()
    }

    pub fn slot_of(id: MemberId) -> usize {
        id.slot() as usize
    }

    /// Has `write` fill each slot's `N` numbers. A free slot gets zeros.
    pub fn write_poses<const N: usize>(
        &self,
        slots: &mut [[f32; N]],
        write: impl Fn(Pose) -> [f32; N] + Sync,
    ) {
        let members = &self.roster.members;
        let places = &self.roster.places;
        let count = slots.len().min(places.len());
        self.threads.map(&mut slots[..count], 4 * PIECE, |first, slots| {
            for (index, (slot, &place)) in (first..).zip(slots.iter_mut().zip(&places[first..])) {
                let soon = places.get(index + 12).and_then(|&place| members.get(place as usize));
                if let Some(member) = soon {
                    prefetch(std::ptr::from_ref(member));
                }
                *slot = members.get(place as usize).map_or([0.0; N], |member| write(member.pose()));
            }
        });
    }

    /// Visits all within `reach` of a point, seen from above, and some others.
    pub(super) fn for_each_near(
        &self,
        point: Vec3,
        reach: f32,
        mut visit: impl FnMut(&HordeMember),
    ) {
        let members = &self.roster.members;
        let mut visit = |index: usize| {
            if members[index].activity != Activity::Gone {
                visit(&members[index]);
            }
        };
        self.grid.for_each_near(point.xz(), reach + self.drift, &mut visit);
        (self.grid.len()..members.len()).for_each(visit);
    }

    /// Whether a member is in a doorway, or within the reach of its leaf.
    pub fn is_at_door(&self, door: &Door) -> bool {
        !self.members_in(door.foot, door.size.x + self.settings.radius).is_empty()
    }

    /// The members whose axes are within `radius` of a point, nearest first.
    pub fn members_in(&self, center: Vec3, radius: f32) -> Vec<MemberId> {
        let mut found = Vec::new();
        self.for_each_near(center, radius, |member| {
            let gap = center - member.position;
            let distance = gap.with_y(gap.y - gap.y.clamp(0.0, self.settings.height)).length();
            if distance <= radius {
                found.push((distance.to_bits(), self.roster.id_in(member.slot)));
            }
        });
        found.sort_unstable();
        found.into_iter().map(|(_, id)| id).collect()
    }

    /// The first member that a segment touches.
    pub fn intersect_ray(&self, from: Vec3, to: Vec3) -> Option<MemberId> {
        let radius = self.settings.radius;
        let length = (to - from).xz().length();
        let pieces = Some((length / (RAY_PIECE * radius)).ceil())
            .filter(|count| (1.0..MAX_RAY_PIECES).contains(count));
        let pieces = pieces.unwrap_or(1.0);
        let mut best = None::<(f32, u32)>;
        for piece in (0..pieces as u32).map(|piece| piece as f32) {
            self.for_each_near(
                from.lerp(to, (piece + 0.5) / pieces),
                length / pieces / 2.0 + radius,
                |member| {
                    let hit =
                        entry_into(from - member.position, to - from, radius, self.settings.height);
                    if let Some(share) = hit
                        && best.is_none_or(|best| (share, member.slot) < best)
                    {
                        best = Some((share, member.slot));
                    }
                },
            );
            if best.is_some_and(|(share, _)| share <= (piece + 1.0) / pieces) {
                break;
            }
        }
        best.map(|(_, slot)| self.roster.id_in(slot))
    }
}

/// The share of `travel` after which a point is first inside the cylinder that stands on the origin.
fn entry_into(start: Vec3, travel: Vec3, radius: f32, height: f32) -> Option<f32> {
    let flat = travel.xz().length_squared().max(1e-20);
    let nearest = -start.xz().dot(travel.xz()) / flat;
    let depth = radius * radius - (start.xz() + travel.xz() * nearest).length_squared();
    let half = (depth >= 0.0).then(|| (depth / flat).sqrt())?;
    let rise = if travel.y == 0.0 { 1e-20 } else { travel.y };
    let [floor, top] = [-0.01, height].map(|level| (level - start.y) / rise);
    let entry = (nearest - half).max(floor.min(top)).max(0.0);
    (entry <= (nearest + half).min(floor.max(top)).min(1.0)).then_some(entry)
}
