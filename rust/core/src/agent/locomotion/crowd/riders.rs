//! The pass that finds which mesh each agent and its goal are on.

use super::agent::AgentState;
use super::corridor::PathRequest;
use super::passes::{CostsOf, Tick};
use super::walker::Footing;
use crate::agent::movement::RepathReason;

impl<F: CostsOf> Tick<'_, F> {
    /// Moves agents that are on a platform into its space, and aims those whose goal is on another mesh
    /// at a boarding link.
    pub(super) fn find_platform_meshes(&mut self) {
        for walker in &mut self.crowd.walkers {
            let agent = &mut self.crowd.agents[walker.key];
            let Some(map) = self.nav.map_mut(walker.map) else { continue };
            if map.transit().platform_meshes().len() == 0 && agent.mesh_route.is_none()
                || matches!(agent.state, AgentState::Boarding(_))
            {
                continue;
            }
            let place = map.place_of(walker.feet, map.mesh().settings.agent_height);
            let goal = walker.path_request.map_or(place, |path_request| {
                map.place_of(path_request.goal, path_request.snap_distance)
            });
            walker.footing = place.platform().and_then(|node| {
                Some(Footing::on(node, map.transit().platform_mesh(node)?, walker.feet))
            });
            walker.feet = walker.to_world(place.point);
            let mesh_route = agent.mesh_route.get_or_insert_default();
            let reason = if mesh_route.place.platform_mesh == place.platform_mesh {
                RepathReason::TargetMoved
            } else {
                RepathReason::LeftPath
            };
            let mut change = mesh_route.locate(place, goal).then_some(reason);
            if mesh_route.is_due(map, self.delta)
                && map.can_plan_from(walker.feet)
                && map.grants_plan(u32::MAX)
            {
                let costs = (self.costs_of)(walker.index, map.mesh());
                change = change.or(mesh_route
                    .choose(map, &costs, self.walls)
                    .then_some(RepathReason::MeshChanged));
            }
            let elsewhere =
                || walker.to_mesh(map.pose_of(goal.platform()).transform_point3(goal.point));
            let aim = match mesh_route.boarding_link() {
                Some(boarding_link) => boarding_link.from.point,
                None if place.platform() == goal.platform() => goal.point,
                None => elsewhere(),
            };
            walker.path_request = walker.path_request.map(|path_request| PathRequest {
                feet: place.point,
                goal: aim,
                ..path_request
            });
            if let Some(reason) = change {
                agent.start_over(agent.corridor.pending().unwrap_or(reason));
                agent.settle_state();
            }
            if map.transit().platform_meshes().len() == 0 {
                agent.mesh_route = None;
            }
        }
    }
}
