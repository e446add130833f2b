//! Which floor a goal belongs to: the one under it, or for a target in the air, the one it will land on.

use super::edge::Face;
use super::floor::Spot;
use super::map::SideMap;
use super::span::Rect;
use super::{METRE, to_metres, to_pixels};
use crate::base::{Filter, NodeId, OrderedMap, tuning};
use crate::collision::CollisionCache;
use crate::nav::world::Feature;
use glam::Vec2;

tuning! {
    /// How a target's floor is told from its place and its speed.
    GOAL: SideGoalSettings {
        /// Seconds for which a target's fall is predicted. Less finds no floor for a long fall.
        prediction_time: f32 = 3.0,
        /// Seconds in each step of that prediction. More cuts the arc's corners, and less costs more.
        prediction_step: f32 = 1.0 / 15.0,
        /// Pixels over a floor within which a target stands on it. Less takes a body's safe margin for a
        /// jump.
        standing_height: f32 = 3.0,
        /// Jump heights under a sighting within which its floor is looked for. At 1 a target that jumps
        /// higher than the agent would have none.
        jump_heights: f32 = 1.3,
        /// The multiple of the agent's top speed above which a target that moves up or down has been
        /// teleported. Less takes a spring for a teleport.
        max_vertical_speed: f32 = 4.0,
        /// The multiple of the running speed above which a target that moves sideways has been
        /// teleported. Less takes a dash for one.
        max_level_speed: f32 = 20.0,
        /// The least multiple of the agent's gravity at which a target counts as falling. Less takes the
        /// start of a climb for a fall.
        least_gravity: f32 = 0.5,
        /// The greatest such multiple. More takes a sudden change of climbing speed for a fall.
        most_gravity: f32 = 4.0,
        /// The share of gravity under which a target's speed is steady, as on a ladder. More takes a
        /// jump past a ladder for a climb.
        steady_gravity: f32 = 0.25,
        /// The share of the stop distance over which agents on one side of a target spread. At 1 some
        /// would stand in the target.
        spread_share: f32 = 0.8,
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SideGoal {
    pub point: Vec2,
    pub velocity: Vec2,
    pub spot: Option<Spot>,
    pub is_airborne: bool,
    /// The ladder that the goal is on. `spot` is then on a floor that this ladder leads to.
    pub ladder: Option<NodeId>,
}

impl SideMap {
    /// The floor at most `depth` under a point or just beside it, but never one behind a wall.
    pub fn ground_of(&self, point: Vec2, depth: f32, walls: &CollisionCache) -> Option<Spot> {
        let size = self.parameters.size;
        let depth = depth.min(super::JumpParameters::MAX_HEIGHT);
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
        let filter = Filter { passes_one_way: true, ..Filter::new(self.parameters.mask, &[]) };
        let is_open = |spot: &Spot| {
            let [from, to] = [spot.point - Vec2::Y * size.y / 2.0, point].map(to_metres);
            let hit = walls.cast_at_level(from, to, filter);
            hit.is_none_or(|hit| hit.position.distance(to) * METRE < size.y / 3.0)
        };
        let ground = spots.into_iter().find(|spot| miss(spot) < 1.0 || is_open(spot));
        let height = ground.map_or(depth, |ground| ground.point.y - point.y - GOAL.standing_height);
        let spot =
            (height > 0.0).then(|| self.locate_aboard(point, height)).flatten().or(ground)?;
        Some(Spot {
            point: self.floor(spot.floor)?.foothold(spot.point.x, &self.parameters),
            ..spot
        })
    }

    /// The spot on which a body lands if it keeps its speed along X.
    fn landing_of(&self, mut feet: Vec2, mut velocity: Vec2) -> Option<Spot> {
        let parameters = &self.parameters;
        for _ in 0..(GOAL.prediction_time / GOAL.prediction_step) as u32 {
            let speed = (velocity.y + parameters.gravity * GOAL.prediction_step)
                .min(parameters.max_fall_speed.max(velocity.y));
            let next = feet + velocity.with_y(velocity.y.midpoint(speed)) * GOAL.prediction_step;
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
                    return Some(Spot {
                        floor: floor.id,
                        point: floor.foothold(feet.x, parameters),
                    });
                }
                Face::Wall => velocity.x = 0.0,
                Face::Ceiling => velocity.y = velocity.y.max(0.0),
            }
        }
        None
    }

    /// The ladder that a point is on, and its next floor up or down.
    pub fn ladder_at(&self, point: Vec2, is_up: bool) -> Option<(NodeId, Spot)> {
        self.placed.features.iter().find_map(|(&node, feature)| {
            let Feature::Ladder { ladder, .. } = feature else { return None };
            let reach = self.reach_of(feature);
            let grip = to_pixels(ladder.foot.max(ladder.tip)).y + self.parameters.size.y / 2.0;
            let is_on_ladder = reach.holds(point) && point.y <= grip;
            if !is_on_ladder {
                return None;
            }
            let links = self.floors_in(reach).flat_map(|floor| &floor.links);
            let ends = links.filter(|link| link.node() == Some(node)).filter_map(|link| {
                Some(Spot { floor: link.to, point: self.floor(link.to)?.at(link.landing.low) })
            });
            let rank = |end: &Spot| {
                ((end.point.y < point.y) != is_up, (end.point.y - point.y).abs().to_bits())
            };
            Some((node, ends.min_by_key(rank)?))
        })
    }

    /// Where someone was seen, or if that was in a jump, the floor under that.
    pub fn ground_under_jump(&self, point: Vec2) -> Vec2 {
        let under = self.floor_under(point, GOAL.jump_heights * self.parameters.jump_height());
        let is_carried = self.ladder_at(point, false).is_some()
            || self.locate_aboard(point, self.parameters.size.y).is_some();
        under.filter(|_| !is_carried).map_or(point, |spot| spot.point)
    }

    /// Finds the floor or ladder of a goal. `last` is the same goal in the tick before.
    fn goal_at(
        &self,
        point: Vec2,
        velocity: Vec2,
        last: Option<SideGoal>,
        depth: f32,
        walls: &CollisionCache,
    ) -> SideGoal {
        let spot = self.ground_of(point, depth, walls);
        let parameters = &self.parameters;
        let is_standing = spot.is_some_and(|spot| {
            let floor = self.floor(spot.floor).map_or(spot.point, |floor| floor.at(point.x));
            floor.y + self.drift_of(spot.floor).y - point.y < GOAL.standing_height
        });
        let is_aloft =
            !is_standing && spot.is_none_or(|spot| self.moving_platform_of(spot.floor).is_none());
        // A target that seems faster than these limits has been teleported.
        let is_flying = (1.0..GOAL.max_vertical_speed
            * parameters.max_fall_speed.max(parameters.run_speed))
            .contains(&velocity.y.abs())
            && velocity.x.abs() < GOAL.max_level_speed * parameters.run_speed;
        let goal =
            SideGoal { point, velocity, spot, is_airborne: is_aloft && is_flying, ladder: None };

        // A target that climbs does not gather speed, which tells it from one that falls.
        let gain = velocity.y - last.map_or(velocity.y, |last| last.velocity.y);
        let is_falling = (GOAL.least_gravity..GOAL.most_gravity)
            .contains(&(gain / (parameters.gravity * parameters.tick)));
        let is_steady = gain.abs() < GOAL.steady_gravity * parameters.gravity * parameters.tick
            || !is_falling && last.is_some_and(|last| last.ladder.is_some());
        if is_aloft
            && is_steady
            && let Some((node, end)) = self.ladder_at(point, velocity.y < -1.0)
        {
            return SideGoal { spot: Some(end), ladder: Some(node), ..goal };
        }
        let Some(landing) = goal.is_airborne.then(|| self.landing_of(point, velocity)).flatten()
        else {
            // At the top of a jump a target is still for a tick, so it keeps the floor that it had.
            let kept = last.filter(|last| last.is_airborne).and_then(|last| last.spot);
            return SideGoal {
                spot: spot.or(kept.filter(|spot| self.floor(spot.floor).is_some())),
                ..goal
            };
        };
        // Over level ground the floor straight under the target is as good as a guess at where it steers
        // to.
        let under = self.floor_under(point, landing.point.y - point.y + 1.0);
        let under = under.filter(|under| (under.point.y - landing.point.y).abs() < 1.0);
        let firm = |under: Spot| {
            Some(Spot { point: self.floor(under.floor)?.foothold(point.x, parameters), ..under })
        };
        SideGoal { spot: under.and_then(firm).or(Some(landing)), ..goal }
    }
}

/// The targets that the agents of one map are after, so that each is looked at once in a tick.
#[derive(Default)]
pub struct TargetGoals {
    now: OrderedMap<NodeId, (SideGoal, f32)>,
    before: OrderedMap<NodeId, (SideGoal, f32)>,
    /// How many agents have come up to each target in this tick, from its left and from its right.
    callers: OrderedMap<(NodeId, bool), u32>,
}

impl TargetGoals {
    pub fn begin_tick(&mut self) {
        std::mem::swap(&mut self.now, &mut self.before);
        self.now.clear();
        self.callers.clear();
    }

    /// The share of its stopping distance that an agent near a target keeps, so that it does not
    /// stand just where another does.
    pub fn share_of_distance(&mut self, target: NodeId, is_right: bool) -> f32 {
        let count = self.callers.entry((target, is_right)).or_default();
        *count += 1;
        1.0 - GOAL.spread_share * ((*count - 1) as f32 * 0.382).fract()
    }

    /// The goal at `point`, worked out once in a tick. `key` names the target, or for a fixed goal the
    /// agent that has it.
    pub fn goal_of(
        &mut self,
        (key, is_target): (NodeId, bool),
        (point, depth): (Vec2, f32),
        (map, walls): (&SideMap, &CollisionCache),
        delta: f32,
    ) -> SideGoal {
        let known = self.now.get(&key).filter(|(goal, own)| (goal.point, *own) == (point, depth));
        if let Some(&(goal, _)) = known {
            return goal;
        }
        let last = self.before.get(&key).map(|&(goal, _)| goal);
        let velocity =
            last.filter(|_| is_target).map_or(Vec2::ZERO, |last| (point - last.point) / delta);
        let goal = map.goal_at(point, velocity, last, depth, walls);
        self.now.insert(key, (goal, depth));
        goal
    }
}
