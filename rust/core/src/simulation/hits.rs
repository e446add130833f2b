//! What a hit tells a guard and its squad.

use super::guard_view::GuardHost;
use super::state::Simulation;
use crate::base::{EntryKey, NodeId};
use crate::behaviour::guard::Mode;
use crate::perception::Memory;

impl Simulation {
    /// Alerts a guard and its squad to an attacker, unless that is on their side. Without an attacker, the guard is
    /// alerted to where it stands. Returns the alert's node, if it has changed.
    pub fn report_hit(
        &mut self,
        key: EntryKey,
        attacker: Option<NodeId>,
        amount: f32,
        host: &impl GuardHost,
    ) -> Option<NodeId> {
        let guard = &self.guards[key];
        let character = guard.character?;
        let is_friend = |attacker: NodeId| {
            // The game may name the attacker's gun.
            let body = host.scene().body_of(attacker);
            let leaders = self.leaders_of(key);
            body == character
                || leaders.contains(&attacker)
                || leaders.contains(&body)
                || self.teams.are_friends(self.side_of(character, host), self.side_of(body, host))
        };
        if attacker.is_some_and(is_friend) || !guard.is_enabled || guard.mind.mode() == Mode::Down {
            return None;
        }
        let scale = host.scene().units_per_metre();
        let own_place = host.scene().position_of(character)? * scale;
        let place = attacker
            .and_then(|attacker| host.scene().position_of(attacker))
            .map(|place| place * scale);
        let memory = Memory::at(place.unwrap_or(own_place), attacker.filter(|_| place.is_some()));
        let squad = guard.squad;
        let alert = *self.alerts.children_of(character).first()?;
        let alert = &mut self.alerts[alert];
        alert.take_hit(memory, memory.position.distance(own_place), amount);
        match squad.and_then(|squad| self.squads.get_mut(squad)) {
            Some(squad) => {
                squad.call_out_hit((character, alert), memory, own_place);
                squad.blackboard.note_hit();
            }
            None => self.guards[key].blackboard.note_hit(),
        }
        self.alert_node_on(character)
    }
}
