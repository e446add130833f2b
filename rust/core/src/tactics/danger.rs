//! Ground that is dangerous for a while: whether a place is on it, the way off it, and the way round it.

use super::position_query::{CHEST, EYE, PositionQuery, QueryContext};
use super::tactical_path::{PathRules, PathScope, TacticalPath};
use crate::base::{Filter, NodeId, OFF_GRID, Occluders, tuning};
use glam::Vec3;

tuning! {
    /// How far an agent keeps from danger. Margins are multiples of its radius.
    DANGER: DangerSettings {
        /// Seconds of a moving danger's way that count as dangerous. With less, nobody gets out of a car's way.
        lookahead: f32 = 1.5,
        /// The margin within which an agent is in danger.
        danger_margin: f32 = 1.0,
        /// The margin that a path keeps. Near `danger_margin`, an agent that cuts a corner has to flee.
        path_margin: f32 = 2.25,
        /// The margin of a place to stand at.
        safe_margin: f32 = 2.5,
        /// The share of an agent's height over a danger from which its blast is traced, so that a kerb is no shield.
        blast_height: f32 = 0.2,
        /// Metres that an agent would rather run than spend one at the middle of a danger.
        middle_penalty: f32 = 1.5,
        /// The fewest metres between the points of the grid, for an agent of a person's size.
        min_spacing: f32 = 0.7,
        /// About how many points of the grid lie along the radius of a large danger.
        points_per_radius: f32 = 10.0,
        /// The most points that one search expands.
        max_nodes: usize = 1500,
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Danger {
    /// The node that the danger moves with.
    pub source: Option<NodeId>,
    pub center: Vec3,
    pub velocity: Vec3,
    pub radius: f32,
    /// Seconds until the danger ends.
    pub time_left: f32,
}

impl Danger {
    /// Metres from a point to the ground that the danger covers or is about to. It is negative on that ground.
    pub fn gap_to(&self, point: Vec3) -> f32 {
        let ahead = self.velocity * self.time_left.min(DANGER.lookahead);
        let offset = point - self.center;
        let share = (offset.dot(ahead) / ahead.length_squared().max(1e-6)).clamp(0.0, 1.0);
        offset.distance(ahead * share) - self.radius
    }
}

impl QueryContext<'_> {
    /// The dangers that come within so many of the agent's radii of a place, with no wall between.
    fn dangers_at(&self, place: Vec3, margin: f32) -> impl Iterator<Item = &Danger> {
        let margin = margin * self.girth();
        self.dangers.iter().filter(move |danger| {
            let gap = danger.gap_to(place).min(danger.gap_to(self.over(place, CHEST)));
            gap < margin && !self.is_shielded(place, danger, margin.min(1.5 * self.girth()))
        })
    }

    /// Whether walls hide an agent, and `width` to each side of it, from a danger.
    fn is_shielded(&self, place: Vec3, danger: &Danger, width: f32) -> bool {
        let blast = self.over(danger.center, DANGER.blast_height) + OFF_GRID;
        let filter = Filter::new(self.mask, danger.source.as_slice());
        let head = self.over(place, EYE) + OFF_GRID;
        let aside = self.across(place, blast) * width;
        let is_walled_off = |part: Vec3| self.walls.ground().blocker(blast, part, filter).is_some();
        // A point beside the agent may be inside a wall that does not hide the agent itself.
        [head, head + aside, head - aside].into_iter().all(is_walled_off)
    }

    pub fn is_in_danger(&self, place: Vec3) -> bool {
        self.dangers_at(place, DANGER.danger_margin).next().is_some()
    }

    /// Metres from a place to the nearest danger that it `is_in_danger` from, or infinity.
    pub fn gap_to_danger(&self, place: Vec3) -> f32 {
        let gaps = self.dangers_at(place, DANGER.danger_margin).map(|danger| danger.gap_to(place));
        gaps.fold(f32::INFINITY, f32::min)
    }

    /// Whether a place is far enough from danger to stand at.
    pub fn is_safe(&self, place: Vec3) -> bool {
        self.dangers_at(place, DANGER.safe_margin).next().is_none()
    }

    /// The seconds that are left of the longest danger that bars a place to paths.
    pub fn danger_time_at(&self, place: Vec3) -> Option<f32> {
        self.dangers_at(place, DANGER.path_margin).map(|danger| danger.time_left).reduce(f32::max)
    }

    fn danger_scope(&self, from: Vec3, max_cost: Option<f32>) -> PathScope {
        let nearest = self.dangers.iter().min_by(|a, b| a.gap_to(from).total_cmp(&b.gap_to(from)));
        let spacing = nearest.map_or(0.0, |danger| danger.radius / DANGER.points_per_radius);
        let spacing = spacing.max(DANGER.min_spacing * self.graph.thinking_scale());
        PathScope { spacing, max_nodes: DANGER.max_nodes, max_cost }
    }
}

struct WayOut<'a>(QueryContext<'a>);

impl PathRules for WayOut<'_> {
    fn penalty(&self, place: Vec3) -> f32 {
        let depth = |danger: &Danger| (-danger.gap_to(place) / danger.radius).max(0.0);
        DANGER.middle_penalty * self.0.dangers.iter().map(depth).fold(0.0, f32::max)
    }

    fn is_goal(&self, place: Vec3, _: f32) -> bool {
        self.0.is_free(place)
    }

    fn estimate(&self, place: Vec3) -> f32 {
        // It is small, since a wall may be nearer than the edge. It only ranks the places of a trapped agent.
        0.1 * self.penalty(place)
    }
}

struct WayRound<'a> {
    context: QueryContext<'a>,
    goal: Vec3,
    reach: f32,
}

impl PathRules for WayRound<'_> {
    fn penalty(&self, place: Vec3) -> f32 {
        if self.context.danger_time_at(place).is_some() { f32::INFINITY } else { 0.0 }
    }

    fn is_goal(&self, place: Vec3, _: f32) -> bool {
        let over = |ground: Vec3| self.context.over(ground, CHEST);
        place.distance(self.goal) < self.reach
            && self.context.is_clear(over(place), over(self.goal))
    }

    fn estimate(&self, place: Vec3) -> f32 {
        (place.distance(self.goal) - self.reach).max(0.0)
    }
}

impl PositionQuery<'_> {
    /// The way to the nearest safe place, or failing that to the safest.
    pub fn find_way_out_of_danger(&mut self, from: Vec3) -> Option<TacticalPath> {
        let context = self.context;
        self.find_tactical_path(from, &WayOut(context), context.danger_scope(from, None))
    }

    /// A way to a goal that keeps out of danger. `None` if there is none that costs at most `max_cost`.
    pub fn find_way_round_danger(
        &mut self,
        from: Vec3,
        goal: Vec3,
        max_cost: f32,
    ) -> Option<TacticalPath> {
        let context = self.context;
        let scope = context.danger_scope(from, Some(max_cost));
        let rules = WayRound { context, goal, reach: scope.spacing };
        self.find_tactical_path(from, &rules, scope).filter(|path| path.is_complete)
    }
}
