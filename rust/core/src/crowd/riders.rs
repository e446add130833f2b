//! The pass that finds which mesh each agent and its goal are on.

use super::agent::AgentState;
use super::corridor::{Pursuit, RepathReason};
use super::passes::{CostsOf, Tick};
use super::walker::Footing;

impl<F: CostsOf> Tick<'_, F> {
    /// Puts those who are on a platform in its space, and aims those whose goal is on another mesh at a gangway.
    pub(super) fn find_decks(&mut self) {
        for walker in &mut self.crowd.walkers {
            let (agent, Some(map)) =
                (&mut self.crowd.agents[walker.key], self.nav.map_mut(walker.map))
            else {
                continue;
            };
            if map.transit().decks().len() == 0 && agent.voyage.is_none()
                || matches!(agent.state, AgentState::Boarding(_))
            {
                continue;
            }
            let place = map.place_of(walker.feet, map.mesh().settings.agent_height);
            let goal = walker
                .pursuit
                .map_or(place, |pursuit| map.place_of(pursuit.goal, pursuit.snap_distance));
            walker.deck = place
                .platform()
                .and_then(|node| Some(Footing::on(node, map.transit().deck(node)?, walker.feet)));
            walker.feet = walker.to_world(place.point);
            let voyage = agent.voyage.get_or_insert_default();
            let reason = if voyage.place.deck == place.deck {
                RepathReason::TargetMoved
            } else {
                RepathReason::LeftPath
            };
            let mut change = voyage.locate(place, goal).then_some(reason);
            if voyage.is_due(map, self.delta)
                && map.can_plan_from(walker.feet)
                && map.grants_plan(u32::MAX)
            {
                let costs = (self.costs_of)(walker.index, map.mesh());
                change = change.or(voyage
                    .choose(map, &costs, self.walls)
                    .then_some(RepathReason::MeshChanged));
            }
            let elsewhere =
                || walker.to_mesh(map.pose_of(goal.platform()).transform_point3(goal.point));
            let aim = match voyage.gangway() {
                Some(gangway) => gangway.from.point,
                None if place.platform() == goal.platform() => goal.point,
                None => elsewhere(),
            };
            walker.pursuit =
                walker.pursuit.map(|pursuit| Pursuit { feet: place.point, goal: aim, ..pursuit });
            if let Some(reason) = change {
                agent.start_over(agent.corridor.pending().unwrap_or(reason));
                agent.settle_state();
            }
            agent.voyage.take_if(|_| map.transit().decks().len() == 0);
        }
    }
}
