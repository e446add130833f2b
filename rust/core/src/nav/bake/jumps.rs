//! Generates off-mesh links for jumps, drops and climbs. It samples the mesh's boundary edges, looks for
//! ground with rays, and sweeps the agent's capsule along each course.

use crate::base::{Capsule, Filter, RayCaster};
use crate::collision::{CollisionCache, LedgeRules};
use crate::nav::mesh::{Across, AgentSize, BakeSettings, BakedPolygon, Link, LinkKind};
use glam::Vec3;

/// Metres between the places tried along an edge.
const SPACING: f32 = 1.0;
/// Two links of one kind count as the same if both their ends are within this many metres.
const MERGE_DISTANCE: f32 = 1.9;
/// Metres between the rays that look for the far side of a gap.
const STRIDE: f32 = 0.2;
/// Metres by which the swept capsule is held off the ground, which is never quite level.
const LIFT: f32 = 0.15;

struct Generator<'a> {
    settings: &'a BakeSettings,
    cache: &'a CollisionCache,
    links: Vec<Link>,
}

pub(super) fn generate(
    polygons: &[BakedPolygon],
    settings: &BakeSettings,
    cache: &CollisionCache,
) -> Vec<Link> {
    let mut generator = Generator { settings, cache, links: Vec::new() };
    for polygon in polygons {
        for ((a, b), _) in polygon
            .outline
            .edges()
            .zip(&polygon.across)
            .filter(|(_, across)| **across == Across::Wall)
        {
            let (along, length) = (b - a).with_y(0.0).normalize_and_length();
            let count = (length / SPACING).ceil();
            for index in 0..count as u32 {
                let start = polygon.outline.grounded(a.lerp(b, (index as f32 + 0.5) / count));
                generator.try_from(start, Vec3::Y.cross(along));
            }
        }
    }
    generator.links
}

/// Whether an agent of some size can follow a link's course without touching a collider.
pub(in crate::nav) fn has_room_on(
    link: &Link,
    size: AgentSize,
    cache: &CollisionCache,
    filter: Filter,
) -> bool {
    let lift = LIFT.min(size.height / 4.0);
    let capsule = |feet: Vec3| Capsule {
        feet: feet + Vec3::Y * lift,
        radius: size.radius * 0.95,
        height: size.height - lift,
    };
    link.course().windows(2).all(|leg| cache.is_clear(capsule(leg[0]), leg[1] - leg[0], filter))
}

impl Generator<'_> {
    /// Returns the height of walkable ground at a place, between two heights.
    fn ground(&mut self, place: Vec3, high: f32, low: f32) -> Option<f32> {
        let hit = self.cache.cast(place.with_y(high), place.with_y(low), Filter::ALL)?;
        (hit.normal.y >= self.settings.max_slope.to_radians().cos() - 1e-3)
            .then_some(hit.position.y)
    }

    fn try_from(&mut self, start: Vec3, outward: Vec3) {
        let step = self.settings.max_step;
        let setback = self.settings.setback();
        let start =
            start.with_y(self.ground(start, start.y + step, start.y - step).unwrap_or(start.y));
        let knee = start + Vec3::Y * (step + 0.05);
        let is_walled =
            self.cache.cast(knee, knee + outward * (setback + 0.1), Filter::ALL).is_some();
        let rim = (!is_walled).then(|| self.find_rim(start, outward)).flatten();
        if let Some(rim) = rim {
            self.try_jump(start, rim, outward);
            // A bevel puts the foot of the cliff further out.
            for distance in [setback, setback + 0.5] {
                if self.try_cliff(start, rim, outward, distance) {
                    break;
                }
            }
        }
    }

    /// Steps outward from `start`, and returns the point where the ground ends.
    fn find_rim(&mut self, start: Vec3, outward: Vec3) -> Option<Vec3> {
        let step = self.settings.max_step;
        let mut last = start;
        for _ in 0..=(self.settings.setback() / STRIDE) as u32 + 1 {
            let next = last + outward * STRIDE;
            match self.ground(next, last.y + step, last.y - step - 0.01) {
                Some(height) => last = next.with_y(height),
                None => return Some(self.edge_between(last, next)),
            }
        }
        None
    }

    /// Finds the edge of the ground between a point on it and a point beyond it, by bisection.
    fn edge_between(&mut self, mut solid: Vec3, mut void: Vec3) -> Vec3 {
        for _ in 0..4 {
            let middle = solid.midpoint(void).with_y(solid.y);
            match self.ground(
                middle,
                solid.y + self.settings.max_step,
                solid.y - self.settings.max_step,
            ) {
                Some(_) => solid = middle,
                None => void = middle,
            }
        }
        solid
    }

    /// Looks for a drop to the ground `distance` out from a rim, and for a climb back. Starting from the
    /// top finds a balcony with nothing under it too. Returns whether there is room down there.
    fn try_cliff(&mut self, top: Vec3, rim: Vec3, outward: Vec3, distance: f32) -> bool {
        let BakeSettings { max_drop_height, max_climb_height, max_step, .. } = *self.settings;
        let foot = rim + outward * distance;
        let brink = rim.y.min(top.y);
        let height = self.ground(foot, rim.y, rim.y - max_drop_height.max(max_climb_height) - 0.01);
        let Some(foot) = height
            .filter(|&height| height < brink - max_step / 2.0)
            .map(|height| foot.with_y(height))
        else {
            return false;
        };
        let drops = brink - foot.y <= max_drop_height + 0.01
            && self.offer(LinkKind::Drop, top, foot, |_| true);
        let rules = LedgeRules {
            min_height: max_step / 2.0,
            max_height: max_climb_height + 0.01,
            reach: distance + 0.3,
            max_top_slope: self.settings.max_slope,
            probe_step: 0.1,
            // The sweep along the course checks the room.
            clearance_radius: 0.0,
            clearance_height: self.settings.agent_height,
            ..LedgeRules::default()
        };
        let is_ledge = |mut cache: &CollisionCache| {
            rules.find(foot, -outward, Filter::ALL, &mut cache).is_ok()
        };
        let climbs =
            brink - foot.y <= rules.max_height && self.offer(LinkKind::Climb, foot, top, is_ledge);
        drops || climbs
    }

    /// Offers a jump to each far side that is in reach. A jump lands at most `max_jump_height` higher, and no
    /// lower than a drop would.
    fn try_jump(&mut self, start: Vec3, rim: Vec3, outward: Vec3) {
        let BakeSettings { max_jump_distance, max_drop_height, max_step, .. } = *self.settings;
        let high = rim.y + self.settings.max_jump_height.max(max_step) + 0.01;
        let low = rim.y - max_drop_height.max(max_step) - 0.01;
        let strides = (max_jump_distance / STRIDE).ceil();
        let mut before = rim;
        let mut last_height = None;
        for index in 0..if strides > 0.0 { strides as u32 + 1 } else { 0 } {
            let place = rim + outward * (0.03 + max_jump_distance * index as f32 / strides);
            let height = self.ground(place, high, low);
            if let Some(height) = height.filter(|&height| {
                index > 0 && last_height.is_none_or(|last| height > last + max_step)
            }) {
                let landing = self.edge_between(place.with_y(height), before)
                    + outward * self.settings.setback();
                if let Some(height) = self.ground(landing, height + max_step, height - max_step) {
                    self.offer(LinkKind::Jump, start, landing.with_y(height), |_| true);
                }
            }
            before = place;
            last_height = height;
        }
    }

    /// Adds a link if its course is clear and there is none like it. Returns whether such a link exists
    /// afterwards.
    fn offer(
        &mut self,
        kind: LinkKind,
        from: Vec3,
        to: Vec3,
        is_possible: impl FnOnce(&CollisionCache) -> bool,
    ) -> bool {
        let is_same = |other: &Link| {
            let is_near = |a: Vec3, b: Vec3| {
                a.distance(b) < MERGE_DISTANCE && (a.y - b.y).abs() <= self.settings.max_step
            };
            other.kind == kind && is_near(other.from, from) && is_near(other.to, to)
        };
        let link = Link::new(kind, from, to);
        let size = self.settings.agent_size();
        if self.links.iter().any(is_same) {
            return true;
        }
        let is_sound = has_room_on(&link, size, self.cache, Filter::ALL) && is_possible(self.cache);
        if is_sound {
            self.links.push(link);
        }
        is_sound
    }
}
