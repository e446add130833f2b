//! The squads' phase of a tick, and the orders that a game has a squad give.

use super::state::Simulation;
use crate::agent::locomotion::{Asker, SpaceKey};
use crate::agent::{Agent, MoverKind};
use crate::base::{EntryKey, NodeId, Occluders, OrderedMap, ProcessState, Registry, View};
use crate::behaviour::{Alert, Member, SearchGround, Squad, SquadEvents, SquadScene};
use crate::nav::graph::Graph;
use crate::nav::query::DoorSkill;
use crate::tactics::PositionQuery;
use glam::Vec3;
use smallvec::SmallVec;

/// What squads ask of the engine. Lengths are in the scene's units.
pub trait SquadHost {
    fn position_of(&self, member: NodeId) -> Option<Vec3>;
    /// Whether a detector is an eye, and has a point in sight.
    fn sees(&self, detector: NodeId, point: Vec3) -> bool;
}

/// A squad's characters that have an alert, and are neither switched off nor down.
struct Roster<'a, H> {
    members: Vec<Member<'a>>,
    host: &'a H,
}

impl<'a, H: SquadHost> Roster<'a, H> {
    fn of(
        squad: &Squad,
        alerts: &'a Registry<Alert>,
        downed: &OrderedMap<NodeId, SmallVec<[NodeId; 2]>>,
        host: &'a H,
    ) -> Self {
        let with_alert = |&member: &NodeId| {
            let entry = alerts.entry(*alerts.children_of(member).first()?)?;
            let is_at_work =
                entry.process_state != ProcessState::Disabled && !downed.contains_key(&member);
            is_at_work.then_some((member, &entry.value))
        };
        Self { members: squad.members.iter().filter_map(with_alert).collect(), host }
    }
}

impl<H: SquadHost> SquadScene for Roster<'_, H> {
    fn position_of(&self, member: NodeId) -> Option<Vec3> {
        self.host.position_of(member)
    }

    fn is_watched(&self, point: Vec3) -> bool {
        let mut detectors = self.members.iter().flat_map(|(_, alert)| &alert.detectors);
        detectors.any(|&detector| self.host.sees(detector, point))
    }
}

/// A member that asks its squad where to look.
pub struct SearchRequest {
    pub member: NodeId,
    /// The member's space, whose first map serves if the member has no agent.
    pub space: SpaceKey,
    pub view: View,
    pub units_per_metre: f32,
}

/// The node that asked for a place to look is not one of the squad's members at work.
#[derive(Debug, PartialEq)]
pub struct NotAMember;

impl Simulation {
    /// Lets a tick pass for each squad, and delivers its alarms. Returns what has come of each, by its node.
    pub fn step_squads(&mut self, host: &impl SquadHost, delta: f64) -> Vec<(NodeId, SquadEvents)> {
        let mut results = Vec::new();
        for (_, entry) in self.squads.iter_mut().filter(|(_, entry)| entry.is_running()) {
            let roster = Roster::of(&entry.value, &self.alerts, &self.downed, host);
            results.push((entry.node, entry.value.step(&roster.members, &roster, delta)));
        }
        // All squads step first, so that an alarm does not pass through two of them in one tick.
        for alarm in results.iter().flat_map(|(_, events)| &events.alarms) {
            if let Some(alert) = self.alert_on_mut(alarm.listener) {
                alert.be_told(alarm.memory);
            }
        }
        results
    }

    /// The characters' flank tactics, each with the lean at which they arrive spread round a point.
    pub fn spread_flanks(
        &self,
        characters: &[NodeId],
        target: Vec3,
        view: View,
    ) -> Vec<(EntryKey, f32)> {
        let (keys, flankers): (Vec<_>, Vec<_>) =
            self.agents.flankers_round(characters, target, view).into_iter().unzip();
        keys.into_iter().zip(crate::tactics::spread_flanks(&flankers)).collect()
    }

    /// The next place for a member to look, in the scene's units. `None` if no place is left.
    pub fn search_point(
        &mut self,
        squad: &mut Squad,
        request: SearchRequest,
        host: &impl SquadHost,
        walls: &mut impl Occluders,
    ) -> Result<Option<Vec3>, NotAMember> {
        let SearchRequest { member, space, view, units_per_metre } = request;
        let roster = Roster::of(squad, &self.alerts, &self.downed, host);
        if roster.members.iter().all(|&(other, _)| other != member) {
            return Err(NotAMember);
        }
        let Squad { search, blackboard, .. } = squad;
        let mut prepare = |query: Option<&mut PositionQuery>| {
            let graph = query.as_ref().map(|query| query.context.graph);
            let ground = SearchGround {
                units_per_metre,
                view: graph.map_or(view, Graph::view),
                agent_height: graph.map_or(f32::MAX, Graph::figure_height),
            };
            search.prepare(blackboard, &roster.members, ground, query, walls)
        };
        let agent =
            self.agents.any_on(member).map(|key| &self.agents.of_kind(MoverKind::Agent)[key]);
        let own_map = agent.and_then(Agent::joined_map).map(|map| (map.space, map.map));
        let own_map = own_map.filter(|&(space, map)| {
            self.spaces.get(space).is_some_and(|space| space.is_ready(map))
        });
        let map = own_map.or_else(|| Some((space, self.spaces.get(space)?.first_ready_map()?)));
        let profile = agent.and_then(|agent| agent.profile.as_deref());
        let speed = DoorSkill::default().speed;
        let asker = Asker::anyone(profile, speed);
        let on_map = map.and_then(|(space, map)| {
            self.spaces[space].position_query(map, &asker, |query| prepare(Some(query)))
        });
        if !on_map.unwrap_or_else(|| prepare(None)) {
            return Ok(None);
        }
        Ok(search.claim_place(member, blackboard, &roster.members, &roster, walls))
    }
}
