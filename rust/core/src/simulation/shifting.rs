//! Origin shifts: moves what alerts, guards and squads remember, when a game has moved their whole level.
//!
//! A map tells whether its level has been shifted, and only for one tick. So all this is done for paused nodes too.
//! A running agent follows the shift in its own turn.

use super::state::Simulation;
use crate::agent::MoverKind;
use crate::agent::locomotion::{MapKind, MapRef, MapUser, Space, SpaceKey};
use crate::base::NodeId;
use glam::Vec3;

/// How far the level round a node has been shifted.
#[derive(Clone, Copy)]
pub struct LocalShift {
    pub metres: Vec3,
    /// The same shift in the scene's units.
    pub by: Vec3,
    /// Where the node is now, in the scene's units.
    pub place: Vec3,
}

impl Simulation {
    /// Notes nodes that have been loaded after their level was moved. Their state is in the new places
    /// already, so the next tick does not shift it.
    pub fn note_loaded_after_shift(&mut self, nodes: impl Iterator<Item = NodeId>) {
        self.loaded_after_shift.extend(nodes);
    }

    /// Whether a shift in this tick applies to a node's state.
    pub fn takes_shift(&self, node: NodeId) -> bool {
        !self.loaded_after_shift.contains(&node)
    }

    /// Call it last in each tick.
    pub fn finish_tick(&mut self) {
        self.loaded_after_shift.clear();
    }

    pub fn has_shift(&self) -> bool {
        self.spaces.values().any(Space::has_shift)
    }

    /// Metres by which a node's level has been shifted in this tick. `lineage` is the node and its ancestors.
    /// The level is that of the map that its character's agent uses, or else of the nearest in the tree.
    pub fn shift_around(&self, lineage: &[NodeId], space: SpaceKey) -> Option<Vec3> {
        let agent = lineage.iter().find_map(|&node| self.agents.any_on(node));
        let own =
            agent.and_then(|key| self.agents.of_kind(MoverKind::Agent)[key].find_map(&self.spaces));
        let first = |kind| {
            MapRef::find(&self.spaces, kind, None, Some(space), || MapUser {
                ancestors: lineage.to_vec(),
                ..MapUser::default()
            })
        };
        let map = own.or_else(|| first(MapKind::Mesh)).or_else(|| first(MapKind::Side))?;
        Some(self.spaces[map.space].shift_of(map.map))
    }

    /// Moves the memories of alerts, guards and squads, the dangers, and the goals of paused agents.
    /// `shift_around` tells how the level round a node has moved.
    pub fn shift_memories(&mut self, shift_around: impl Fn(&Self, NodeId) -> Option<LocalShift>) {
        let shift_of =
            |node: NodeId| self.takes_shift(node).then(|| shift_around(self, node)).flatten();
        let alerts =
            self.alerts.iter().filter_map(|(key, entry)| Some((key, shift_of(entry.node)?)));
        let alerts = Vec::from_iter(alerts);
        let guards =
            self.guards.iter().filter_map(|(key, entry)| Some((key, shift_of(entry.node)?)));
        let guards = Vec::from_iter(guards);
        let squads = self.squads.iter().filter(|(_, entry)| self.takes_shift(entry.node));
        let squads = squads.filter_map(|(key, entry)| {
            Some((key, entry.value.members.iter().copied().find_map(shift_of)?))
        });
        for (key, shift) in Vec::from_iter(squads) {
            self.squads[key].shift(shift.by);
            self.squads[key].blackboard.shift(shift.metres);
        }
        for (key, shift) in guards {
            self.guards[key].mind.shift(shift.metres);
            self.guards[key].blackboard.shift(shift.metres);
        }
        for (key, shift) in alerts {
            self.alerts[key].shift(shift.by, shift.place);
        }
        self.shift_dangers();
        self.agents.shift_paused(&mut self.spaces, &self.loaded_after_shift);
    }
}
