//! Takes members across links, each a body's length behind the last.

use super::member::Activity;
use super::state::Horde;
use super::striding::STRIDING;
use crate::base::{OrderedMap, flat_distance, tuning};
use crate::nav::mesh::{Link, LinkId};
use crate::nav::query::MeshQuery;
use glam::{Vec3, Vec3Swizzles};

tuning! {
    /// How members are spaced on a link. Lengths are member radii.
    HORDE_LINKS: HordeLinkSettings {
        /// A link is not entered while a member rests this near its end. Less heaps members up there.
        packed_distance: f32 = 1.5,
        /// The distance between two members on one link. Under 2 they would overlap.
        headway: f32 = 2.5,
    }
}

pub(super) struct MemberCrossing {
    pub link: Link,
    /// The offset from the link's start to where the member stood.
    approach: Vec3,
    /// Metres that the member has come along the link. It is negative until the member is at the start.
    pub travelled: f32,
}

#[derive(Default)]
pub(super) struct LinkTraffic {
    /// The crossings in progress, by their members' slots.
    pub crossings: OrderedMap<u32, MemberCrossing>,
    /// For each link, how far from its start the next member has to be to set out.
    headways: OrderedMap<LinkId, f32>,
}

impl Horde {
    pub(super) fn enter_link(&mut self, slot: u32, id: LinkId, mesh: MeshQuery) {
        let Some(link) = mesh.link(id).map(|placed| placed.link).filter(Link::is_open) else {
            return;
        };
        let approach = self.roster.in_slot(slot).position - link.from;
        if self.links.headways.get(&id).is_some_and(|&headway| headway > approach.length()) {
            return;
        }
        let mut is_packed = false;
        self.for_each_near(link.to, 2.0 * self.settings.radius, |other| {
            is_packed |= other.is_at_rest()
                && other.position.distance(link.to)
                    < HORDE_LINKS.packed_distance * self.settings.radius;
        });
        if !is_packed {
            self.put_on_link(slot, link, -approach.length());
            self.links
                .headways
                .insert(id, HORDE_LINKS.headway * self.settings.radius + approach.length());
        }
    }

    /// Puts a member on a link, so many metres along it.
    pub(super) fn put_on_link(&mut self, slot: u32, link: Link, travelled: f32) {
        let member = self.roster.in_slot(slot);
        member.activity = Activity::OnLink;
        member.wake();
        let approach = member.position - link.from;
        self.links.crossings.insert(slot, MemberCrossing { link, approach, travelled });
    }

    pub(super) fn cross_links(&mut self, delta: f32) {
        // All members that have not been slowed cross at one speed, so that nobody passes through another.
        let speed = self.settings.speed;
        let stride = self.settings.speed * delta;
        self.links.headways.retain(|_, left| {
            *left -= stride;
            *left > 0.0
        });
        self.links.crossings.retain(|&slot, MemberCrossing { link, approach, travelled }| {
            let member = self.roster.in_slot(slot);
            let [speed, stride] = [speed, stride].map(|usual| usual * member.speed_scale);
            *travelled += stride;
            let early =
                (*travelled < 0.0).then(|| link.from - approach.normalize_or_zero() * *travelled);
            let point = early.or_else(|| link.point_at(*travelled));
            member.position = point.unwrap_or(link.to);
            member.speed = speed;
            member.phase =
                (member.phase + stride / (STRIDING.walk_cycle * self.settings.radius)).fract();
            if flat_distance(link.from, link.to) > 0.01 {
                member.facing = (link.to - link.from).xz().normalize();
            }
            member.activity = if point.is_some() { Activity::OnLink } else { Activity::Unplaced };
            point.is_some()
        });
    }
}

impl MemberCrossing {
    pub fn shift(&mut self, by: Vec3) {
        self.link = self.link.shifted(by);
    }
}
