//! Tells why a flier cannot reach a goal, by planning again for one that may go anywhere.

use super::costs::{AirCosts, threshold};
use super::map::AirQuery;
use super::planner::{AirPathRequest, AirPlanner};
use super::tile::AirZone;
use crate::base::Filter;
use crate::nav::query::{Hindrance, PathStatus};
use crate::nav::world::NavWorld;
use glam::Vec3;

impl AirPlanner {
    /// What keeps a flier from its goal. `None` if nothing does.
    pub fn diagnose(
        &mut self,
        query: AirQuery,
        request: AirPathRequest,
        nav: &NavWorld,
    ) -> Option<Hindrance> {
        let path = self.find_path(query, request);
        if path.status != PathStatus::Unreachable {
            return None;
        }
        let settings = &query.map.settings;
        let locate = |point, reach: f32| {
            query.locate_voxels(settings.to_voxels(point), reach / settings.voxel())
        };
        let Some((start, &nearest)) = locate(request.from, f32::MAX).zip(path.points.last()) else {
            return Some(Hindrance::NoSpace);
        };
        let Some(goal) = locate(request.to, query.leeway_of(request.to, request.snap_distance))
        else {
            return Some(Hindrance::NoSpaceAtGoal);
        };
        let anyone = AirQuery { costs: AirCosts::NONE, ..query };
        let (corridor, status) = self.search(anyone, start, (Some(goal), goal.1), 1.0);
        let steps = corridor.windows(2).map(|pair| (pair[0].zone(), pair[1].zone()));
        let mut forbidden =
            steps.filter(|&(from, to)| query.costs.toll(from, to, Vec3::NEG_Z).is_infinite());
        if let Some((from, to)) = forbidden.next().filter(|_| status == PathStatus::Complete) {
            return match to {
                Some(AirZone::Terrain(terrain)) => Some(Hindrance::Terrain(terrain.kind.clone())),
                _ => threshold(from, to).map(|door| {
                    Hindrance::Door(door, nav.door(door).and_then(|door| door.access.lock.clone()))
                }),
            };
        }
        let wall = query.walls.cast_at_level(nearest, request.to, Filter::new(settings.mask, &[]));
        Some(Hindrance::CutOff { nearest, wall: wall.map(|hit| hit.collider) })
    }
}
