//! Finds out why a goal cannot be reached on a navmesh. It tries the rules first, and then the level's shape.

use super::NavMap;
use super::gap_search::{GapSearch, ProbeMesh};
use crate::base::{Filter, OFF_GRID};
use crate::collision::CollisionCache;
use crate::nav::query::{Costs, Hindrance, MeshQuery, PathStatus, PlanHistory, PlanRequest};
use glam::Vec3;

impl NavMap {
    /// What keeps a traveller from getting from one point to another. `None` if there is a way, or may yet be.
    pub fn diagnose(
        &mut self,
        [from, to]: [Vec3; 2],
        snap_distance: f32,
        (walls, prop_mask): (&CollisionCache, u32),
        costs_on: impl Fn(MeshQuery) -> Costs,
    ) -> Option<Hindrance> {
        let path = self.find_path([from, to], Some(walls), prop_mask, &costs_on);
        let Some(&nearest) = path.points.last() else { return Some(Hindrance::NoGround) };
        let mut probe = self.probe.take();
        let bounds = self.baking.as_ref().and_then(|baking| baking.streamer.bounds());
        let (mesh, planner) = self.planner();
        let settings = *mesh.settings;
        let mesh = mesh.among(Some(walls), None).colliding_with(prop_mask);
        let goal = mesh.locate_goal(to, snap_distance);
        if goal.is_some() && path.status != PathStatus::Unreachable {
            let rise = to.y - nearest.y;
            return (rise > settings.agent_height).then_some(Hindrance::TooHigh(rise));
        }

        let costs = costs_on(mesh).bound_for(mesh, to);
        let lenient = &costs.clone().lenient();
        let mut plan = |from: Vec3, to: Vec3| {
            let request = PlanRequest {
                mesh,
                costs: lenient,
                from,
                to,
                snap_distance,
                max_nodes: None,
                side: 0.0,
                may_explore: false,
            };
            planner.plan(&request, &mut PlanHistory::default())
        };
        let forth = plan(from, to);
        if forth.status == PathStatus::Complete
            && let Some(rule) = mesh.first_hindrance(&forth.steps, &costs)
        {
            return Some(rule);
        }

        // These two ends are where the traveller's ground and the goal's come nearest each other.
        let ends = [forth.end, if goal.is_some() { plan(to, forth.end).end } else { to }];
        let small_mesh = probe.get_or_insert_with(|| ProbeMesh::new(&settings, bounds).into());
        let gap = GapSearch { mesh, costs: lenient, planner, walls }.find(ends, small_mesh);
        self.probe = probe;
        // A goal beyond a rim has no ground, though the smaller body gets a little nearer to it.
        let gap = gap.filter(|gap| goal.is_some() || !matches!(gap, Hindrance::TightSpot(_)));
        if gap.is_some() {
            return gap;
        }
        if goal.is_none() {
            return Some(Hindrance::NoGroundAtGoal);
        }
        let [near_side, far_side] =
            [nearest, to].map(|end| end + Vec3::Y * settings.agent_height / 2.0 + OFF_GRID);
        let wall = walls.cast_at_level(near_side, far_side, Filter::new(settings.mask, &[]));
        Some(Hindrance::CutOff { nearest, wall: wall.map(|hit| hit.collider) })
    }
}
