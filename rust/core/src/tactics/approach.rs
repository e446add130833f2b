//! Finds the way into range of a shooter that is least in its sight.

use super::position_query::{EYE, PositionQuery, QueryContext};
use super::tactical_path::{PathRules, PathScope, TacticalPath};
use crate::base::tuning;
use glam::Vec3;

tuning! {
    /// How a covered approach is sought. Lengths are for an agent of a person's size.
    APPROACH: ApproachSettings {
        /// Metres that an agent would rather walk than be in sight for one more.
        exposure_penalty: f32 = 16.0,
        /// The agent's radii to each side that have to be hidden too. Less has it wait with a shoulder showing.
        hidden_width: f32 = 1.2,
        /// The factor on the straight distance that is left. More is faster, and passes over more covered ways.
        heuristic_weight: f32 = 2.0,
        /// The fewest metres between the points of the grid.
        min_spacing: f32 = 1.0,
        /// About how many points of the grid lie between a far agent and the shooter.
        points_to_shooter: f32 = 30.0,
        /// The most points that one search expands.
        max_nodes: usize = 1500,
        /// The cosine of the least angle, seen from the shooter, between a flanker and the rest of its squad.
        flank_cosine: f32 = 0.5,
    }
}

/// What an approach has to achieve.
#[derive(Clone, Copy)]
pub struct Approach {
    pub shooter: Vec3,
    /// The path ends in the shooter's sight, within this distance.
    pub range: f32,
    /// The path ends well to one side of the line from its start to the shooter.
    pub flanks: bool,
}

struct ApproachRules<'a> {
    context: QueryContext<'a>,
    approach: Approach,
    eye: Vec3,
    /// The level unit direction from the shooter to the start.
    front: Vec3,
}

impl ApproachRules<'_> {
    fn is_hidden(&self, place: Vec3) -> bool {
        let head = self.context.over(place, EYE);
        let aside =
            self.context.across(place, self.eye) * APPROACH.hidden_width * self.context.girth();
        !self.context.is_clear(self.eye, head + aside)
            && (aside == Vec3::ZERO || !self.context.is_clear(self.eye, head - aside))
    }

    /// The radians that a place still has to go round the shooter to be at its side.
    fn angle_left(&self, place: Vec3) -> f32 {
        if !self.approach.flanks {
            return 0.0;
        }
        let bearing = (place - self.approach.shooter).with_y(0.0).normalize_or_zero();
        (APPROACH.flank_cosine.acos() - bearing.dot(self.front).clamp(-1.0, 1.0).acos()).max(0.0)
    }
}

impl PathRules for ApproachRules<'_> {
    fn penalty(&self, place: Vec3) -> f32 {
        if self.context.is_in_danger(place) {
            f32::INFINITY
        } else if self.is_hidden(place) {
            0.0
        } else if self.angle_left(place) > 0.0
            && place.distance(self.approach.shooter) < self.approach.range
        {
            // A flanker that came into range from the front would stop there and fight.
            2.0 * APPROACH.exposure_penalty
        } else {
            APPROACH.exposure_penalty
        }
    }

    fn is_goal(&self, place: Vec3, penalty: f32) -> bool {
        penalty > 0.0
            && place.distance(self.approach.shooter) <= self.approach.range
            && self.angle_left(place) == 0.0
            && self.context.is_clear(self.context.eye_over(place), self.eye)
            && self.context.is_free(place)
    }

    fn estimate(&self, place: Vec3) -> f32 {
        let Approach { shooter, range, .. } = self.approach;
        let distance = place.distance(shooter);
        let round = self.angle_left(place) * (distance * range).sqrt();
        APPROACH.heuristic_weight * (distance - range).max(0.0).hypot(round)
    }
}

impl PositionQuery<'_> {
    pub fn find_covered_approach(
        &mut self,
        from: Vec3,
        approach: Approach,
    ) -> Option<TacticalPath> {
        let context = self.context;
        let [eye, _] = context.figure_at(approach.shooter);
        let front = (from - approach.shooter).with_y(0.0).normalize_or_zero();
        let min_spacing = APPROACH.min_spacing * context.graph.thinking_scale();
        let spacing = (from.distance(approach.shooter) / APPROACH.points_to_shooter)
            .clamp(min_spacing, 2.0 * min_spacing);
        let scope = PathScope { spacing, max_nodes: APPROACH.max_nodes, max_cost: None };
        self.find_tactical_path(from, &ApproachRules { context, approach, eye, front }, scope)
    }
}
