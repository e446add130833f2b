//! Keeps agents on one floor from standing inside each other. They still pass through each other as they walk.

use super::follower::Follower;
use super::motion::{SideMotion, Situation, Stander};
use crate::base::{NodeId, OrderedMap, OrderedSet};
use crate::nav::side::{Floor, SideMap, Traversal};
use glam::Vec2;

/// The most floors along which an agent looks for room.
const MAX_FLOORS: usize = 16;
/// Pixels within which an agent is at the place that it has been left.
pub(super) const IN_PLACE: f32 = 1.0;

/// The furthest place up to `x` that can be walked to from a floor, with firm footing.
fn walkable_up_to<'a>(map: &'a SideMap, mut floor: &'a Floor, x: f32) -> Vec2 {
    for _ in 0..MAX_FLOORS {
        let beyond = x - floor.span().nearest(x);
        let walk = floor
            .links
            .iter()
            .find(|link| beyond != 0.0 && link.way == Traversal::Walk(beyond.signum()));
        let Some(next) =
            walk.and_then(|link| map.floor(link.to)).filter(|next| next.door.is_none())
        else {
            break;
        };
        floor = next;
    }
    floor.foothold(x, &map.parameters)
}

/// The first X from `wanted` on, in the direction `back`, at which an agent would be clear of those who stand. `None`
/// if `wanted` is clear, or if the floor has no such place.
pub(super) fn place_behind(
    map: &SideMap,
    floor: &Floor,
    now: &Situation,
    wanted: f32,
    back: f32,
) -> Option<f32> {
    let size = map.parameters.size;
    let reach_of = |other: &Stander| other.half_width + size.x / 2.0;
    let covers = |other: &Stander, place: Vec2| {
        let gap = (other.feet - place).abs();
        gap.x < reach_of(other) - IN_PLACE && gap.y < (size.y / 2.0).max(gap.x + IN_PLACE)
    };
    let mut place = walkable_up_to(map, floor, wanted).with_x(wanted);
    if !now.standers.iter().any(|other| covers(other, place)) {
        return None;
    }
    let mut behind = Vec::from_iter(
        now.standers.iter().filter(|other| (other.feet.x - wanted) * back > -reach_of(other)),
    );
    behind.sort_by(|a, b| {
        (a.feet.x * back - a.half_width).total_cmp(&(b.feet.x * back - b.half_width))
    });
    for other in behind {
        if covers(other, place) {
            let x = other.feet.x + back * reach_of(other);
            place = walkable_up_to(map, floor, x);
            if (place.x - x).abs() > size.x / 2.0 {
                return None;
            }
        }
    }
    Some(place.x)
}

/// The agents of a world that stood in the last tick, in the order in which they came to do so.
#[derive(Default)]
pub struct Standers {
    nodes: OrderedSet<NodeId>,
    bodies: Vec<Stander>,
    noted: OrderedMap<NodeId, Stander>,
}

impl Standers {
    /// Those who have stood for longer than an agent.
    pub fn before(&self, node: NodeId) -> &[Stander] {
        &self.bodies[..self.nodes.get_index_of(&node).unwrap_or(self.bodies.len())]
    }

    pub fn note(&mut self, node: NodeId, body: Stander) {
        self.noted.insert(node, body);
    }

    pub fn finish_tick(&mut self) {
        self.nodes.retain(|node| self.noted.contains_key(node));
        self.nodes.extend(self.noted.keys());
        self.bodies.clear();
        self.bodies.extend(self.nodes.iter().map(|node| self.noted[node]));
        self.noted.clear();
    }
}

impl Follower {
    /// Has an agent without a goal step out of those who stood there first.
    pub(super) fn stand_idle(&mut self, map: &SideMap, now: &Situation, motion: &mut SideMotion) {
        let x = now.body.feet.x;
        motion.is_standing = now.body.is_on_floor;
        let is_close = |other: &Stander| {
            other.feet.distance(now.body.feet) < other.half_width + map.parameters.size.x
        };
        let anchor = self.displaced_from.take().unwrap_or(x);
        if !now.body.is_on_floor || !now.standers.iter().any(is_close) {
            return;
        }
        let Some(floor) = map.locate(now.body.feet).and_then(|spot| map.floor(spot.floor)) else {
            return;
        };
        let places =
            [-1.0, 1.0].into_iter().filter_map(|back| place_behind(map, floor, now, x, back));
        if let Some(place) = places
            .min_by_key(|place| (place - anchor).abs().to_bits())
            .filter(|place| (place - x).abs() > IN_PLACE)
        {
            motion.is_standing = false;
            self.displaced_from = Some(anchor);
            self.run(map, now, place - x, true, motion);
        }
    }
}
