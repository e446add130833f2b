//! Which floor a goal belongs to: the one under it, or for a target in the air, the one it will land on.

use super::edge::Face;
use super::map::{SideMap, Spot};
use super::span::Rect;
use super::{METRE, to_metres};
use crate::base::{Filter, NodeId, OrderedMap};
use crate::collision::Mirror;
use crate::nav::world::Feature;
use glam::Vec2;

/// Seconds for which a fall is foreseen, and in each step of that.
const FORESIGHT: f32 = 3.0;
const STEP: f32 = 1.0 / 15.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Goal {
    pub point: Vec2,
    pub velocity: Vec2,
    pub spot: Option<Spot>,
    pub is_airborne: bool,
}

impl SideMap {
    /// The floor at most `depth` under a point or just beside it, but never one behind a wall.
    pub fn ground_of(&self, point: Vec2, depth: f32, walls: &Mirror) -> Option<Spot> {
        let size = self.legs.size;
        let depth = depth.min(super::Legs::MAX_HEIGHT);
        // A box stands higher on a slope than a point does.
        let over = size.y / 3.0 + size.x / 2.0;
        let near = Rect::between(point - Vec2::new(size.x, over), point + Vec2::new(size.x, depth));
        let miss = |spot: &Spot| {
            let gap = spot.point - point;
            2.0 * gap.x.abs() + if gap.y < 0.0 { -2.0 * gap.y } else { gap.y }
        };
        let spots =
            self.floors_in(near).map(|floor| Spot { floor: floor.id, point: floor.at(point.x) });
        let mut spots = Vec::from_iter(spots.filter(|spot| near.holds(spot.point)));
        spots.sort_by(|a, b| miss(a).total_cmp(&miss(b)));
        let filter = Filter { passes_one_way: true, ..Filter::new(self.legs.mask, &[]) };
        let is_open = |spot: &Spot| {
            let [from, to] = [spot.point - Vec2::Y * size.y / 2.0, point].map(to_metres);
            let hit = walls.cast_at_level(from, to, filter);
            hit.is_none_or(|hit| hit.position.distance(to) * METRE < size.y / 3.0)
        };
        let ground = spots.into_iter().find(|spot| miss(spot) < 1.0 || is_open(spot));
        let height = ground.map_or(depth, |ground| ground.point.y - point.y - 3.0);
        let spot =
            (height > 0.0).then(|| self.locate_aboard(point, height)).flatten().or(ground)?;
        Some(Spot { point: self.floor(spot.floor)?.foothold(spot.point.x, &self.legs), ..spot })
    }

    fn landing_of(&self, mut feet: Vec2, mut velocity: Vec2) -> Option<Spot> {
        let legs = &self.legs;
        for _ in 0..(FORESIGHT / STEP) as u32 {
            let speed = (velocity.y + legs.gravity * STEP).min(legs.max_fall_speed.max(velocity.y));
            let next = feet + velocity.with_y(velocity.y.midpoint(speed)) * STEP;
            let edges = self.edges_in(Rect::between(feet, next));
            let hits = edges.filter_map(|edge| Some((edge.entry(feet, next)?, edge)));
            velocity.y = speed;
            let Some((share, edge)) = hits.min_by(|a, b| a.0.total_cmp(&b.0)) else {
                feet = next;
                continue;
            };
            feet = feet.lerp(next, share).move_towards(feet, 0.1);
            match edge.face {
                Face::Floor => {
                    let floor = self.floor(edge.floor?)?;
                    return Some(Spot { floor: floor.id, point: floor.foothold(feet.x, legs) });
                }
                Face::Wall => velocity.x = 0.0,
                Face::Ceiling => velocity.y = velocity.y.max(0.0),
            }
        }
        None
    }

    /// The next floor up or down a ladder that a point is on.
    fn ladder_end(&self, point: Vec2, is_up: bool) -> Option<Spot> {
        self.fittings.features.iter().find_map(|(&node, feature)| {
            let is_ladder = matches!(feature, Feature::Ladder { .. });
            let reach =
                is_ladder.then(|| self.reach_of(feature)).filter(|reach| reach.holds(point))?;
            let links = self.floors_in(reach).flat_map(|floor| &floor.links);
            let ends = links.filter(|link| link.node() == Some(node)).filter_map(|link| {
                Some(Spot { floor: link.to, point: self.floor(link.to)?.at(link.landing.low) })
            });
            let ahead = ends.filter(|end| (end.point.y < point.y) == is_up);
            ahead.min_by_key(|end| (end.point.y - point.y).abs().to_bits())
        })
    }

    /// `before` is its velocity in the tick before.
    fn goal_at(
        &self,
        point: Vec2,
        [before, velocity]: [Vec2; 2],
        depth: f32,
        walls: &Mirror,
    ) -> Goal {
        let spot = self.ground_of(point, depth, walls);
        let is_standing = spot.is_some_and(|spot| {
            let floor = self.floor(spot.floor).map_or(spot.point, |floor| floor.at(point.x));
            floor.y + self.drift_of(spot.floor).y - point.y < 3.0
        });
        let is_aboard = spot.is_some_and(|spot| self.ferry_of(spot.floor).is_some());
        // Faster than this, it has been put somewhere else.
        let is_flying = (1.0..4.0 * self.legs.max_fall_speed.max(self.legs.run_speed))
            .contains(&velocity.y.abs())
            && velocity.x.abs() < 20.0 * self.legs.run_speed;
        let is_airborne = is_flying && !is_standing && !is_aboard;
        let is_steady = (velocity.y - before.y).abs() < 0.25 * self.legs.gravity * self.legs.tick;
        let may_climb = if is_airborne { is_steady } else { spot.is_none() };
        let end = may_climb.then(|| self.ladder_end(point, velocity.y < -1.0)).flatten();
        let landing = end.or_else(|| is_airborne.then(|| self.landing_of(point, velocity))?);
        Goal { point, velocity, spot: landing.or(spot), is_airborne }
    }
}

/// The targets that the agents of one map are after, so that each is looked at once in a tick.
#[derive(Default)]
pub struct Quarries {
    now: OrderedMap<NodeId, (Goal, f32)>,
    before: OrderedMap<NodeId, (Goal, f32)>,
}

impl Quarries {
    pub fn begin_tick(&mut self) {
        std::mem::swap(&mut self.now, &mut self.before);
        self.now.clear();
    }

    /// `key` names the target, or for a fixed goal whoever has it.
    pub fn goal_of(
        &mut self,
        (key, is_target): (NodeId, bool),
        (point, depth): (Vec2, f32),
        (map, walls): (&SideMap, &Mirror),
        delta: f32,
    ) -> Goal {
        let known = self.now.get(&key).filter(|(goal, own)| (goal.point, *own) == (point, depth));
        if let Some(&(goal, _)) = known {
            return goal;
        }
        let last = self.before.get(&key).map(|&(goal, _)| goal);
        let velocity =
            last.filter(|_| is_target).map_or(Vec2::ZERO, |last| (point - last.point) / delta);
        let mut goal = map.goal_at(
            point,
            [last.map_or(Vec2::ZERO, |last| last.velocity), velocity],
            depth,
            walls,
        );
        // At the top of a jump it is still for a tick.
        if let Some(last) = last.filter(|last| last.is_airborne && goal.spot.is_none()) {
            let spot = last.spot.filter(|spot| map.floor(spot.floor).is_some());
            goal = Goal { spot, ..goal };
        }
        self.now.insert(key, (goal, depth));
        goal
    }
}
