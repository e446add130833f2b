//! What a game asks of a horde. A member is an upright cylinder.

use super::member::{Activity, HordeMember, MemberId, Pose};
use super::state::{Horde, HordeSettings};
use super::threads::PIECE;
use crate::base::prefetch;
use crate::nav::world::Door;
use glam::{Vec3, Vec3Swizzles};

/// The length of the pieces in which a ray is followed through the grid, in member radii.
const RAY_PIECE: f32 = 16.0;
/// A piece costs about as much as trying this many members. A ray that would cost more tries everyone instead.
const MEMBERS_PER_PIECE: f32 = 8.0;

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

    /// Has `write` fill each slot's `N` numbers from its pose and its colour. A free slot gets zeros.
    pub fn write_poses<const N: usize>(
        &self,
        slots: &mut [[f32; N]],
        write: impl Fn(Pose, &[f32; 4]) -> [f32; N] + Sync,
    ) {
        let members = &self.roster.members;
        let places = &self.roster.places;
        let conditions = &self.roster.conditions;
        let count = slots.len().min(places.len());
        self.threads.map(&mut slots[..count], 4 * PIECE, |first, slots| {
            for (index, (slot, &place)) in (first..).zip(slots.iter_mut().zip(&places[first..])) {
                let soon = places.get(index + 12).and_then(|&place| members.get(place as usize));
                if let Some(member) = soon {
                    prefetch(std::ptr::from_ref(member));
                }
                *slot = members
                    .get(place as usize)
                    .map_or([0.0; N], |member| write(member.pose(), &conditions[index].color));
            }
        });
    }

    /// Visits the members in the grid that are within `reach` of a point, seen from above, and some others.
    fn for_each_listed_near(&self, point: Vec3, reach: f32, mut visit: impl FnMut(&HordeMember)) {
        self.grid.for_each_near(point, reach + self.drift, |index| {
            let member = &self.roster.members[index];
            if member.activity != Activity::Gone {
                visit(member);
            }
        });
    }

    /// The members from an index of the list on. Those beyond the grid's have come or jumped since it was made.
    fn members_from(&self, first: usize) -> impl Iterator<Item = &HordeMember> {
        self.roster.members[first..].iter().filter(|member| member.activity != Activity::Gone)
    }

    /// Visits all within `reach` of a point, seen from above, and some others.
    pub(super) fn for_each_near(
        &self,
        point: Vec3,
        reach: f32,
        mut visit: impl FnMut(&HordeMember),
    ) {
        self.for_each_listed_near(point, reach, &mut visit);
        self.members_from(self.grid.len()).for_each(visit);
    }

    /// Whether a member is in a doorway, or within the reach of its leaf.
    pub fn is_at_door(&self, door: &Door) -> bool {
        !self.members_in(door.foot, door.size.x).is_empty()
    }

    /// The members that a ball touches, nearest first.
    pub fn members_in(&self, center: Vec3, radius: f32) -> Vec<MemberId> {
        if radius < 0.0 {
            return Vec::new();
        }
        let HordeSettings { radius: girth, height, .. } = self.settings;
        let mut found = Vec::new();
        self.for_each_near(center, radius + girth, |member| {
            let gap = center - member.position;
            if gap.xz().length_squared() > (radius + girth).powi(2) {
                return;
            }
            let [across, rise] = [gap.xz().length(), gap.y - gap.y.clamp(0.0, height)];
            if (across - girth).max(0.0).powi(2) + rise * rise <= radius * radius {
                found.push(((across * across + rise * rise).to_bits(), member.slot));
            }
        });
        self.in_order(found)
    }

    /// The ids of some slots, each once, in the order of their keys.
    fn in_order(&self, mut found: Vec<(u32, u32)>) -> Vec<MemberId> {
        found.sort_unstable();
        found.dedup();
        found.into_iter().map(|(_, slot)| self.roster.id_in(slot)).collect()
    }

    /// The first member that a segment touches.
    pub fn intersect_ray(&self, from: Vec3, to: Vec3) -> Option<MemberId> {
        let hits = self.hits_along([from, to], 0.0, true);
        hits.into_iter().min().map(|(_, slot)| self.roster.id_in(slot))
    }

    /// All the members that a beam of some width touches, nearest first.
    pub fn intersect_segment(&self, from: Vec3, to: Vec3, width: f32) -> Vec<MemberId> {
        self.in_order(self.hits_along([from, to], width.max(0.0) / 2.0, false))
    }

    /// The bits of the share of the way at which a ball meets each member, with its slot. One may be listed twice.
    fn hits_along(
        &self,
        [from, to]: [Vec3; 2],
        ball: f32,
        first_is_enough: bool,
    ) -> Vec<(u32, u32)> {
        let (radius, height) = (self.settings.radius + ball, self.settings.height + 2.0 * ball);
        let hit_on = |member: &HordeMember| {
            let share =
                entry_into(from - member.position + Vec3::Y * ball, to - from, radius, height)?;
            Some((share.abs().to_bits(), member.slot))
        };
        let [start, end] = self.span_among_members([from, to], radius);
        let length = (to - from).xz().length() * (end - start);
        let pieces = (length / (RAY_PIECE * radius)).ceil().max(1.0);
        if pieces * MEMBERS_PER_PIECE > self.grid.len() as f32 {
            return self.members_from(0).filter_map(hit_on).collect();
        }
        let mut hits = Vec::from_iter(self.members_from(self.grid.len()).filter_map(hit_on));
        let share_at = |piece: f32| start + (end - start) * piece / pieces;
        for piece in (0..pieces as u32).map(|piece| piece as f32) {
            let middle = from.lerp(to, share_at(piece + 0.5));
            self.for_each_listed_near(middle, length / pieces / 2.0 + radius, |member| {
                hits.extend(hit_on(member))
            });
            if first_is_enough
                && hits.iter().any(|&(share, _)| f32::from_bits(share) <= share_at(piece + 1.0))
            {
                break;
            }
        }
        hits
    }

    /// The shares of a segment between which it is within `margin` of the box round the members in the grid.
    fn span_among_members(&self, [from, to]: [Vec3; 2], margin: f32) -> [f32; 2] {
        let Some(bounds) = self.bounds else { return [0.0, 1.0] };
        let travel = (to - from).xz().map(|part| part.abs().max(1e-9).copysign(part));
        let [low, high] = [bounds.mins - margin, bounds.maxs + margin]
            .map(|corner| (corner - from).xz() / travel);
        let start = low.min(high).max_element().clamp(0.0, 1.0);
        [start, low.max(high).min_element().clamp(start, 1.0)]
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
