//! Saves the test game's agents, alerts, guards and squads as JSON, and loads them.

use super::testing::Game;
use super::{Guard, Simulation};
use crate::agent::MoverKind;
use crate::agent::testing::character_of;
use crate::base::NodeId;
use crate::save::{NodePaths, Save, Saved};

/// A node's path is its number.
struct NumberPaths;

impl NodePaths for NumberPaths {
    fn path_of(&self, node: NodeId) -> Option<String> {
        Some(node.0.to_string())
    }

    fn node_at(&self, path: &str) -> Option<NodeId> {
        path.parse().ok().map(NodeId)
    }
}

impl Game {
    pub fn save(&self) -> String {
        let Simulation { agents, alerts, guards, squads, spaces, .. } = &*self.simulation.borrow();
        let paths = &NumberPaths;
        let mut nodes = Vec::new();
        for (_, entry) in agents.of_kind(MoverKind::Agent).iter() {
            let mover = Some(entry.value.save(spaces, paths));
            nodes.push((entry.node, Saved { mover, ..Saved::default() }));
        }
        for (_, entry) in agents.of_kind(MoverKind::Flanker).iter() {
            let mover = Some(entry.value.save_flanker(entry.value.settings.lean.into(), paths));
            nodes.push((entry.node, Saved { mover, ..Saved::default() }));
        }
        for (_, entry) in alerts.iter() {
            let alert = Some(entry.value.save(paths));
            nodes.push((entry.node, Saved { alert, ..Saved::default() }));
        }
        for (_, entry) in guards.iter() {
            let guard = Some(entry.value.save(paths));
            nodes.push((entry.node, Saved { guard, ..Saved::default() }));
        }
        for (_, entry) in squads.iter() {
            let squad = Some(entry.value.save(paths));
            nodes.push((entry.node, Saved { squad, ..Saved::default() }));
        }
        let nodes = nodes.into_iter().map(|(node, saved)| (node.0.to_string(), saved));
        Save::new(nodes.collect()).to_json().expect("a state of a sound size")
    }

    /// Returns the nodes that have been loaded.
    pub fn load(&self, json: &str) -> Vec<NodeId> {
        let paths = &NumberPaths;
        let Ok(save) = Save::from_json(json) else { panic!("the state does not load: {json}") };
        let mut loaded = Vec::new();
        let mut guarded = Vec::new();
        for (path, saved) in &save.nodes {
            let Simulation { agents, alerts, guards, squads, spaces, .. } =
                &mut *self.simulation.borrow_mut();
            let node = paths.node_at(path).expect("a number");
            loaded.push(node);
            if let Some(mover) = &saved.mover {
                if let Some(agent) = agents.of_kind_mut(MoverKind::Agent).find_mut(node) {
                    agent.load(mover, spaces, paths);
                } else {
                    let flanker = agents.of_kind_mut(MoverKind::Flanker).find_mut(node);
                    flanker.expect("a flank tactic").load_flanker(mover, paths);
                }
            } else if let Some(alert) = &saved.alert {
                alerts.find_mut(node).expect("an alert").load(alert, paths);
            } else if let Some(squad) = &saved.squad {
                squads.find_mut(node).expect("a squad").load(squad, paths);
            } else if let Some(guard) = &saved.guard {
                guards.find_mut(node).expect("a guard").load(guard, paths);
                guarded.push(character_of(node));
            }
        }
        for character in guarded {
            self.with_guard(character, Guard::resume);
            self.follow_down_state(character);
        }
        loaded
    }

    /// Takes over another game that was built alike: first all that a game saves itself, then Prowl's state.
    pub fn continue_from(&mut self, other: &Game) {
        self.lifts = other.lifts.clone();
        for &lift in other.lifts.keys() {
            self.level.move_solid(lift, other.feet(lift) - self.feet(lift));
        }
        // The map sees the lifts in their new places first, or it would take the jump for a ride.
        self.begin_tick();
        let doors =
            Vec::from_iter(other.space().nav.doors().map(|(node, door)| (node, door.clone())));
        for (node, saved) in doors {
            self.edit_door(node, |door| *door = saved);
            self.space().traffic.doors.resume(node, false);
        }
        self.level.nodes.replace(other.level.nodes.borrow().clone());
        self.load(&other.save());
    }
}
