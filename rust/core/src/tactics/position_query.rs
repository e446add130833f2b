//! What the searches for positions share: a traveller's mesh, the walls that block sight, and the places
//! that others have taken. Lengths are metres.

use super::danger::Danger;
use crate::base::{Filter, OFF_GRID, Occluders, View, flat_distance, nearest_on_segment};
use crate::collision::CollisionCache;
use crate::nav::graph::{Flood, Graph, GraphSearch};
use crate::nav::query::Reached;
use glam::Vec3;

/// The height of an agent's eyes, as a share of its own.
pub(super) const EYE: f32 = 0.9;
/// The height of an agent's chest, as a share of its own. It shoots from there, and is aimed at there.
pub(crate) const CHEST: f32 = 0.55;

/// A way runs at a threat if it comes nearer than this share of its first distance, or of `WARY_RANGE`.
const KEPT_SHARE: f32 = 2.0 / 3.0;
const WARY_RANGE: f32 = 12.0;

/// What a position query knows of the level: where one can walk, what blocks sight, and which places are
/// taken.
#[derive(Clone, Copy)]
pub struct QueryContext<'a> {
    pub graph: Graph<'a>,
    pub walls: &'a CollisionCache,
    /// The layers that block sight.
    pub mask: u32,
    /// How much of an agent cover has to hide, from the ground up. 0 is all of it.
    pub cover_height: f32,
    pub taken: &'a [Vec3],
    /// The dangers that the traveller knows of.
    pub dangers: &'a [Danger],
}

pub struct PositionQuery<'a> {
    pub context: QueryContext<'a>,
    pub search: GraphSearch<'a>,
}

impl QueryContext<'_> {
    pub(super) fn is_flat(&self) -> bool {
        self.graph.view() == View::TopDown
    }

    fn filter(&self) -> Filter<'static> {
        Filter::new(self.mask, &[])
    }

    /// Whether a wall that never moves blocks the line between two points.
    pub(super) fn is_walled_off(&self, from: Vec3, to: Vec3) -> bool {
        self.walls.ground().blocker(from + OFF_GRID, to + OFF_GRID, self.filter()).is_some()
    }

    /// Whether the line between two points is clear of walls, doors and platforms.
    pub fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        let mut walls = self.walls.ground_and_fixtures();
        walls.blocker(from + OFF_GRID, to + OFF_GRID, self.filter()).is_none()
    }

    /// A point at a share of an agent's height over the ground.
    pub fn over(&self, ground: Vec3, share: f32) -> Vec3 {
        ground + self.graph.view().up() * self.graph.agent_height() * share
    }

    /// A point at a share of the height of someone who stands on the ground.
    pub fn on_figure(&self, feet: Vec3, share: f32) -> Vec3 {
        feet + self.graph.view().up() * self.graph.figure_height() * share
    }

    pub(super) fn eye_over(&self, ground: Vec3) -> Vec3 {
        self.over(ground, EYE)
    }

    /// The eye and chest of someone at a point, which may be its feet or its middle.
    pub(super) fn figure_at(&self, point: Vec3) -> [Vec3; 2] {
        let feet = self.graph.feet_under(point);
        [EYE, CHEST].map(|share| self.on_figure(feet, share))
    }

    /// The agent's radius, with a lower limit so that spacings do not vanish for an agent that is a
    /// point.
    pub(super) fn girth(&self) -> f32 {
        self.graph.agent_radius().max(0.1)
    }

    /// The level unit direction across the line between two points. In a side view there is none.
    pub fn across(&self, from: Vec3, to: Vec3) -> Vec3 {
        if self.graph.view() == View::Side {
            return Vec3::ZERO;
        }
        (to - from).with_y(0.0).normalize_or_zero().cross(Vec3::Y)
    }

    /// Whether a place is well clear of those that others have taken.
    pub(super) fn is_untaken(&self, place: Vec3) -> bool {
        let room = 3.0 * self.graph.agent_radius();
        self.taken.iter().all(|other| other.distance_squared(place) >= room * room)
    }

    /// Whether a place is well clear of those that others have taken, and of danger.
    pub fn is_free(&self, place: Vec3) -> bool {
        self.is_untaken(place) && self.is_safe(place)
    }
}

impl PositionQuery<'_> {
    /// Everywhere that costs at most `max_cost` to reach. `None` if there is no ground near `from`.
    pub fn flood(&mut self, from: Vec3, max_cost: f32) -> Option<Flood<'_>> {
        self.search.flood(from, max_cost)
    }

    /// The same query with another context, which has to have the same graph.
    pub fn within<'b>(&'b mut self, context: QueryContext<'b>) -> PositionQuery<'b> {
        PositionQuery { context, search: self.search.reborrow() }
    }

    /// The points of a lattice that cost at most `max_cost` to reach, cheapest first. It is `None` if
    /// they would be more than `MAX_LATTICE`.
    pub fn reachable_points(
        &mut self,
        from: Vec3,
        max_cost: f32,
        spacing: f32,
    ) -> Option<Vec<Vec3>> {
        let Some(flood) = self.flood(from, max_cost) else { return Some(Vec::new()) };
        let mut points = flood.lattice(spacing)?;
        sort_by_cost(&mut points, |&point| point);
        Some(points.iter().map(|reached| reached.at.point).collect())
    }
}

/// Sorts places, cheapest first. Ties go by position, since the numbers of polygons follow from the
/// order of their bakes.
pub fn sort_by_cost<T>(items: &mut [T], reached: impl Fn(&T) -> Reached) {
    items.sort_unstable_by_key(|item| {
        let Reached { at, cost } = reached(item);
        (cost.to_bits(), at.point.to_array().map(f32::to_bits))
    });
}

/// How near a way comes to a point.
pub(super) fn closest_pass(way: &[Vec3], point: Vec3) -> f32 {
    let gap = |leg: &[Vec3]| {
        let nearest = nearest_on_segment(leg[0], leg[1], point);
        // A point may be the middle of someone on the same floor.
        flat_distance(nearest, point).hypot(((nearest.y - point.y).abs() - 1.0).max(0.0))
    };
    way.windows(2).map(gap).fold(f32::MAX, f32::min)
}

pub fn runs_at(way: &[Vec3], threat: Vec3) -> bool {
    closest_pass(way, threat) < KEPT_SHARE * flat_distance(way[0], threat).min(WARY_RANGE)
}

/// The point so far along a way, or its end.
pub fn point_along(way: &[Vec3], mut length: f32) -> Vec3 {
    for leg in way.windows(2) {
        let span = leg[0].distance(leg[1]);
        if length < span {
            return leg[0].lerp(leg[1], length / span);
        }
        length -= span;
    }
    way[way.len() - 1]
}
