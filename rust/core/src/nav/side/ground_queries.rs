//! What a game asks about the ground at a point: its terrain, and whether a walk leads from it to another.

use super::METRE;
use super::floor::Spot;
use super::link::Traversal;
use super::map::SideMap;
use super::route::{QueryFilter, RoutePlanner};
use crate::collision::CollisionCache;
use crate::nav::mesh::Terrain;
use crate::nav::query::Planner;
use glam::Vec2;

impl SideMap {
    fn ground_near(&self, point: Vec2, walls: &CollisionCache) -> Option<Spot> {
        self.ground_of(point, Planner::SNAP_DISTANCE * METRE, walls)
    }

    /// The terrain of the floor under a point. `None` on plain ground, and where there is no floor.
    pub fn terrain_at(&self, point: Vec2, walls: &CollisionCache) -> Option<&Terrain> {
        let floor = self.floor(self.ground_near(point, walls)?.floor)?;
        self.terrains.get(floor.terrain?)
    }

    /// Whether a walk in one direction leads from the floor under one point to that under the other.
    pub fn is_line_walkable(
        &self,
        ends: [Vec2; 2],
        query_filter: &QueryFilter,
        walls: &CollisionCache,
    ) -> bool {
        let [Some(start), Some(end)] = ends.map(|point| self.ground_near(point, walls)) else {
            return false;
        };
        let planner = RoutePlanner { map: self, query_filter, misses: None };
        let onward = Traversal::Walk((end.point.x - start.point.x).signum());
        let floors = std::iter::successors(self.floor(start.floor), |floor| {
            let walk = floor.links.iter().find(|link| link.way == onward)?;
            self.floor(walk.to).filter(|_| planner.cost_of(floor, walk).is_finite())
        });
        floors.map(|floor| floor.id).any(|floor| floor == end.floor)
    }
}
