//! Keeps agents on one floor from standing inside each other. They still pass through each other as they walk.

use super::follower::Follower;
use super::motion::{SideMotion, SideMoveRequest, Situation};
use super::standers::Stander;
use crate::agent::movement::AgentStatus;
use crate::nav::side::{Floor, SideMap, Traversal};
use glam::Vec2;

/// The most floors along which an agent looks for room.
const MAX_FLOORS: usize = 16;
/// The weight of the walk to a free place, where that place's distance from the goal has a weight of 1. At 0 an agent
/// could waver between the two sides of a crowded goal.
const DETOUR_WEIGHT: f32 = 0.05;
/// Pixels within which an agent counts as being at the free place that it has chosen.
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
fn place_behind(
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
    let in_the_way =
        |place: Vec2| now.standers.near(place.x, size.x / 2.0).find(|other| covers(other, place));
    let mut other = in_the_way(walkable_up_to(map, floor, wanted).with_x(wanted))?;
    loop {
        let x = other.feet.x + back * reach_of(&other);
        let place = walkable_up_to(map, floor, x);
        if (place.x - x).abs() > size.x / 2.0 {
            return None;
        }
        // Each round moves the place further back, so the loop ends. At a brink the agent may overlap the last of the others a little.
        match in_the_way(place.with_x(x)) {
            Some(next) => other = next,
            None => return Some(place.x),
        }
    }
}

/// Where an agent is to stop on its way to `goal`, if others stand at the `wanted` X. Agents gather on both sides of a
/// position. They pass a target only to get within reach, or to find room.
pub(super) fn free_place(
    map: &SideMap,
    floor: &Floor,
    now: &Situation,
    request: &SideMoveRequest,
    wanted: f32,
    goal: f32,
) -> Option<f32> {
    let rank = |place: &f32| {
        let from_goal = (place - goal).abs();
        let detour = (place - now.body.feet.x).abs();
        let distance = if request.is_fixed { from_goal + DETOUR_WEIGHT * detour } else { detour };
        (from_goal > request.stop_distance, distance.to_bits())
    };
    [-1.0, 1.0]
        .into_iter()
        .filter_map(|way| place_behind(map, floor, now, wanted, way))
        .min_by_key(rank)
}

impl Follower {
    /// An agent that others keep from a fixed goal has arrived, and one that they keep from a target is queued.
    pub(super) fn wait_behind_others(
        &mut self,
        request: &SideMoveRequest,
        is_in_place: bool,
        motion: &mut SideMotion,
    ) {
        if is_in_place && request.is_fixed {
            motion.gap = motion.gap.map(|gap| gap.with_x(0.0));
        } else if is_in_place && !request.has_arrived {
            self.status = AgentStatus::Queued;
        }
    }
    /// Has an agent without a goal step out of those who stood there first.
    pub(super) fn stand_idle(&mut self, map: &SideMap, now: &Situation, motion: &mut SideMotion) {
        let x = now.body.feet.x;
        motion.is_standing = now.body.is_on_floor;
        let is_close = |other: &Stander| {
            other.feet.distance(now.body.feet) < other.half_width + map.parameters.size.x
        };
        let anchor = self.displaced_from.take().unwrap_or(x);
        if !now.body.is_on_floor
            || !now.standers.near(x, map.parameters.size.x).any(|other| is_close(&other))
        {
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
