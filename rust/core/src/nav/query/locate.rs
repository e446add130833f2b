//! Nearest-point queries: the ground for a goal, the nearest ground, and a random point by rejection
//! sampling.

use super::view::MeshQuery;
use crate::base::{Filter, OFF_GRID, Occluders, flat_distance, on_plane};
use crate::nav::mesh::{BakeSettings, Location, TileKey, ZoneRole, gap_to};
use glam::{Vec2, Vec3};

/// Metres, for the default agent, by which a goal may have sunk into the level floor that it is on.
const MAX_GOAL_DEPTH: f32 = 0.25;

impl MeshQuery<'_> {
    /// Finds the ground for a goal: the mesh below it or beside it within `snap_distance`, which is neither
    /// closed by a zone nor behind a wall.
    pub fn locate_goal(&self, point: Vec3, snap_distance: f32) -> Option<Location> {
        let slack = self.settings.max_step + MAX_GOAL_DEPTH * self.settings.scale();
        let sideways = snap_distance.max(self.settings.setback());
        let below = snap_distance.max(slack);
        let suits = |location: Location| {
            !self.is_closed_to(location, point) && self.is_unobstructed(location.point, point)
        };
        // A prop on the goal closes the ground for the agent's own radius round it, however large that is.
        let beside_prop = || {
            let zone =
                self.graph.zone_of(self.graph.locate(point, 0.0, below, slack)?.polygon.index)?;
            let reach = sideways + 2.0 * self.settings.agent_radius;
            matches!(zone.role, ZoneRole::Prop { .. })
                .then(|| self.graph.locate_where(point, [reach, below, slack], suits))?
        };
        let location =
            self.graph.locate_where(point, [sideways, below, slack], suits).or_else(beside_prop)?;
        // The mesh can run well above a stair, so a goal may be under it. A goal that far under a level floor
        // is in the room below.
        let max_depth = MAX_GOAL_DEPTH * self.settings.scale();
        let is_overhead = location.point.y - point.y > max_depth
            && self.polygon(location.polygon.index).outline.surface.is_empty();
        let limits = [self.settings.setback(), below, max_depth];
        let under = is_overhead.then(|| self.graph.locate_where(point, limits, suits));
        under.flatten().or(Some(location))
    }

    /// Whether a zone keeps out someone who is bound for `goal`.
    pub(in crate::nav) fn is_closed_to(&self, location: Location, goal: Vec3) -> bool {
        self.graph.zone_of(location.polygon.index).is_some_and(|zone| match zone.role {
            ZoneRole::Prop { layers, .. } if layers & self.prop_mask == 0 => false,
            ZoneRole::Obstacle | ZoneRole::Prop { .. } => {
                self.graph.obstacles_at(goal).all(|node| node != zone.node)
            }
            ZoneRole::Shaft | ZoneRole::Leaf => true,
            ZoneRole::Doorway { .. } => false,
        })
    }

    /// Whether no wall or floor is between a point and someone who stands on `ground`.
    fn is_unobstructed(&self, ground: Vec3, point: Vec3) -> bool {
        let BakeSettings { max_step, agent_height, cell_size, mask, .. } = *self.settings;
        let max_depth = MAX_GOAL_DEPTH * self.settings.scale();
        let knee = max_step + cell_size;
        let is_right_on = flat_distance(ground, point) < cell_size
            && (-max_depth..knee).contains(&(point.y - ground.y));
        let Some((cache, target)) = self.walls.filter(|_| !is_right_on) else { return true };
        let lifted = point.with_y((point.y + cell_size / 2.0).max(ground.y + knee));
        let reach = ground.with_y(lifted.y.min(ground.y + agent_height * 0.9));
        // The rays start at the point, so that a shape which the point is inside does not block them.
        let is_clear = |from: Vec3, to: Vec3| {
            let filter = Filter { mask, ignored: &[target], ..Filter::ALL };
            from == to || cache.ground().blocker(from + OFF_GRID, to + OFF_GRID, filter).is_none()
        };
        is_clear(point.with_y(lifted.y.min(point.y + max_depth)), lifted) && is_clear(lifted, reach)
    }

    /// The nearest point of the mesh, however far.
    pub fn closest(&self, point: Vec3) -> Option<Location> {
        self.closest_where(point, |_| true)
    }

    /// Returns the nearest point of the polygons that are wanted. `is_wanted` is asked only about one that
    /// would be the nearest so far.
    pub(super) fn closest_where(
        &self,
        point: Vec3,
        mut is_wanted: impl FnMut(u32) -> bool,
    ) -> Option<Location> {
        let mut best: Option<(f32, Location)> = None;
        let mut search = |best: &mut Option<(f32, Location)>, key: TileKey| {
            let limit = best.map_or(f32::INFINITY, |(least, _)| least);
            let Some(tile) = self
                .graph
                .tile(key)
                .filter(|_| gap_to(&self.settings.tile_bounds(key), point).length() <= limit)
            else {
                return;
            };
            for (bounds, polygon) in &tile.polygons {
                let is_nearer = |distance: f32| best.is_none_or(|(least, _)| distance < least);
                if is_nearer(gap_to(bounds, point).length()) {
                    let ground = self.polygon(*polygon).outline.nearest(point);
                    if is_nearer(ground.distance(point)) && is_wanted(*polygon) {
                        *best =
                            Some((ground.distance(point), self.graph.location(*polygon, ground)));
                    }
                }
            }
        };
        let own = self.settings.tile_at(point);
        let side = self.settings.tile_side();
        let around = self.settings.tiles_around(point, side);
        [own]
            .into_iter()
            .chain(around.keys().filter(|&key| key != own))
            .for_each(|key| search(&mut best, key));
        if best.is_none_or(|(least, _)| least > side) {
            let mut rest: Vec<_> =
                self.baked_tiles().filter(|&key| !around.contains(key)).collect();
            rest.sort_by_cached_key(|&key| {
                (gap_to(&self.settings.tile_bounds(key), point).length().to_bits(), key)
            });
            rest.into_iter().for_each(|key| search(&mut best, key));
        }
        best.map(|(_, location)| location)
    }

    /// A point within `radius` of `center`, evenly by area. It lies on a polygon that `is_wanted`. `random` gives
    /// numbers from 0 to 1.
    pub(super) fn random_point(
        &self,
        center: Vec3,
        radius: f32,
        mut is_wanted: impl FnMut(Location) -> bool,
        mut random: impl FnMut() -> f32,
    ) -> Option<Vec3> {
        /// After this many samples have missed the mesh, the nearest point of some polygon is given.
        const TRIES: usize = 256;
        let near: Vec<Location> = self
            .graph
            .locations_near(center, radius, radius)
            .filter(|location| location.point.distance(center) <= radius && is_wanted(*location))
            .collect();
        let mut total = 0.0;
        // Each polygon offers the part of its box that is in the circle's.
        let boxes: Vec<_> = near
            .iter()
            .map(|location| {
                let bounds = self.polygon(location.polygon.index).outline.bounds();
                let low = bounds.mins.max(center - radius);
                let high = bounds.maxs.min(center + radius);
                total += (high.x - low.x) * (high.z - low.z);
                (total, low, high)
            })
            .collect();
        let found = (0..TRIES).find_map(|_| {
            let pick = random() * total;
            let index = boxes.partition_point(|&(sum, ..)| sum < pick);
            let &(_, low, high) = boxes.get(index)?;
            let share = Vec2::new(random(), random());
            let outline = &self.polygon(near[index].polygon.index).outline;
            let point = low + (high - low) * on_plane(share);
            outline
                .contains(point)
                .then(|| outline.grounded(point))
                .filter(|point| point.distance(center) <= radius)
        });
        found.or(near.first().map(|location| location.point))
    }
}
