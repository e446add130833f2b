//! Where everyone stands who is on a team, so that guards do not attack through their own side.

use super::guard_view::{GuardHost, detectors_of};
use super::guards::offset_to_feet;
use super::state::Simulation;
use crate::agent::locomotion::SpaceKey;
use crate::agent::{Agent, MoverKind};
use crate::base::{NodeId, PointGrid, TEAMLESS_GUARDS};
use crate::behaviour::guard::{Role, Teammate};
use glam::Vec3;

/// The radius and the height in metres of a character whose body Prowl has not measured.
const USUAL_SIZE: [f32; 2] = [0.4, 1.8];
/// Metres: the side of the grid's cells, which is about half a line of fire.
const CELL_SIZE: f32 = 5.0;

pub(super) struct TeamMember {
    pub figure: Teammate,
    pub team: u32,
    pub space: Option<SpaceKey>,
}

/// Everyone on a team in one dimension. It is made in a tick only if some guard is fighting.
pub(super) struct TeamMembers {
    all: Vec<TeamMember>,
    grid: PointGrid,
}

impl TeamMembers {
    pub fn for_each_within(&self, center: Vec3, radius: f32, mut visit: impl FnMut(&TeamMember)) {
        self.grid.for_each_within(center, radius, |index| visit(&self.all[index as usize]));
    }
}

/// A character that stands at `feet`, with its agent's size if it has one.
pub(super) fn figure_of(node: NodeId, feet: Vec3, agent: Option<&Agent>) -> Teammate {
    let size = agent.map(Agent::size).unwrap_or_default();
    let [radius, height] = USUAL_SIZE;
    let or_usual = |measured: f32, usual: f32| if measured > 0.0 { measured } else { usual };
    Teammate {
        node,
        feet,
        radius: or_usual(size.radius, radius),
        height: or_usual(size.height, height),
        claim: None,
        shoots: false,
    }
}

impl Simulation {
    /// The team of a character. Guards with no team count as one, and 0 is anyone else with none.
    pub(super) fn side_of(&self, character: NodeId, host: &impl GuardHost) -> u32 {
        match host.team_of(character, detectors_of(&self.alerts, character)) {
            0 if !self.guards.children_of(character).is_empty() => TEAMLESS_GUARDS,
            team => team,
        }
    }

    pub(super) fn list_team_members(&self, host: &impl GuardHost) -> TeamMembers {
        let agent_on =
            |node: NodeId| Some(&self.agents.of_kind(MoverKind::Agent)[self.agents.any_on(node)?]);
        let guards = self.guards.iter().filter_map(|(_, entry)| {
            let guard = &entry.value;
            let agent = agent_on(guard.character?)
                .filter(|agent| agent.view().is_2d() == host.view().is_2d())?;
            let figure = Teammate {
                claim: guard.mind.claim(),
                shoots: guard.settings.role == Role::Ranged && guard.mind.is_fighting(),
                ..figure_of(guard.character?, agent.feet()?, Some(agent))
            };
            let team = if guard.eye_orders.team == 0 {
                self.side_of(figure.node, host)
            } else {
                guard.eye_orders.team
            };
            Some(TeamMember { figure, team, space: agent.space() })
        });
        let others = host
            .team_members()
            .into_iter()
            .filter(|&(node, _)| self.guards.children_of(node).is_empty());
        let others = others.filter_map(|(node, team)| {
            let feet = host.scene().position_of(node)?
                + offset_to_feet(host.scene(), Some(node), host.view());
            Some(TeamMember {
                figure: figure_of(node, feet, agent_on(node)),
                team,
                space: host.space_of(node),
            })
        });
        let all = Vec::from_iter(
            guards.chain(others).filter(|member| !self.is_evidence(member.figure.node)),
        );
        let mut grid = PointGrid::default();
        grid.rebuild(
            &Vec::from_iter(all.iter().map(|member| member.figure.feet).zip(0..)),
            CELL_SIZE,
        );
        TeamMembers { all, grid }
    }
}
