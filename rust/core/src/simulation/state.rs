//! What the simulation owns.

use super::dangers::PlacedDanger;
use super::guard::{Guard, GuardParts};
use super::guard_view::GuardRound;
use crate::agent::Agents;
use crate::agent::locomotion::Spaces;
use crate::base::{NodeId, OrderedMap, OrderedSet, Registry};
use crate::behaviour::{Alert, SightStimulus, Squad};
use crate::perception::{Evidence, Relation, Teams};
use smallvec::SmallVec;

/// A game's settings for repeatable runs.
#[derive(Clone, Copy, Default)]
pub struct Repeatability {
    pub is_deterministic: bool,
    pub seed: u64,
}

impl Repeatability {
    /// Whether Prowl's random numbers follow from `seed`, and not from the engine's own generator.
    pub fn is_seeded(self) -> bool {
        self.is_deterministic || self.seed != 0
    }
}

/// Alerts, guards and agents are found by their character, which is their parent. Squads, teams and evidence
/// belong to no space, so one squad can have members in several worlds.
#[derive(Default)]
pub struct Simulation {
    pub spaces: Spaces,
    pub agents: Agents,
    pub alerts: Registry<Alert>,
    pub squads: Registry<Squad>,
    pub guards: Registry<Guard>,
    pub repeatability: Repeatability,
    pub teams: Teams,
    pub dangers: Vec<PlacedDanger>,
    pub(super) evidence: Evidence,
    /// The characters of the guards that are down, each with its detectors, which sense nothing.
    pub(super) downed: OrderedMap<NodeId, SmallVec<[NodeId; 2]>>,
    /// The characters of the guards that have been knocked out since the guards' last tick.
    pub(super) fallen: Vec<NodeId>,
    pub(super) dormant_detectors: OrderedSet<NodeId>,
    /// The nodes that were loaded since the last tick, after their level had been moved.
    pub(super) loaded_after_shift: OrderedSet<NodeId>,
    /// The stimuli of the alert that is being stepped. The list is kept to spare an allocation.
    pub(super) stimuli: Vec<SightStimulus>,
    pub(super) guard_round: GuardRound,
}

impl Simulation {
    /// Sets how two teams stand to each other. Guards look for their new enemies from the next tick on.
    pub fn relate(&mut self, team: u32, other: u32, relation: Relation) {
        self.teams.relate(team, other, relation);
        self.guards.values_mut().for_each(Guard::request_briefing);
    }

    /// True for a guard that is down, and for a node that the game has marked.
    pub fn is_evidence(&self, node: NodeId) -> bool {
        self.evidence.contains(node)
    }

    /// Notes whether `reason`, a guard or a mark, makes `node` evidence. That lasts while they are out
    /// of the tree, so that a body which is carried off is not found again.
    pub fn set_evidence(&mut self, node: NodeId, reason: NodeId, is_evidence: bool) {
        if is_evidence {
            self.evidence.add(node, reason);
        } else if self.evidence.remove(node, reason) {
            self.forget_evidence(node);
        }
    }

    /// Has all guards forget that they have found a node, so that they find it once more if it is out of place again.
    pub fn forget_evidence(&mut self, node: NodeId) {
        let squads = self.squads.values_mut().map(|squad| &mut squad.blackboard);
        for blackboard in squads.chain(self.guards.values_mut().map(|guard| &mut guard.blackboard))
        {
            blackboard.evidence.shift_remove(&node);
        }
    }

    /// Notes whether a guard is down, which makes its character evidence and its detectors dormant.
    /// Returns the detectors for which that has changed.
    pub fn set_down(
        &mut self,
        character: NodeId,
        guard: NodeId,
        is_down: bool,
    ) -> SmallVec<[NodeId; 2]> {
        self.set_evidence(character, guard, is_down);
        if !is_down {
            let woken = self.downed.swap_remove(&character).unwrap_or_default();
            for detector in &woken {
                self.dormant_detectors.swap_remove(detector);
            }
            return woken;
        }
        let mut added =
            self.alert_on(character).map(|alert| alert.detectors.clone()).unwrap_or_default();
        added.retain(|detector| self.dormant_detectors.insert(*detector));
        self.downed.entry(character).or_default().extend_from_slice(&added);
        added
    }

    /// Notes that a guard has just been knocked out, which alarms the teammates who see it.
    pub fn note_fall(&mut self, character: NodeId) {
        self.fallen.push(character);
    }

    /// Whether a detector belongs to a guard that is down.
    pub fn is_dormant(&self, detector: NodeId) -> bool {
        self.dormant_detectors.contains(&detector)
    }

    /// The alert that is a child of a character.
    pub fn alert_on(&self, character: NodeId) -> Option<&Alert> {
        Some(&self.alerts[*self.alerts.children_of(character).first()?])
    }

    /// The node of that alert.
    pub fn alert_node_on(&self, character: NodeId) -> Option<NodeId> {
        Some(self.alerts.entry(*self.alerts.children_of(character).first()?)?.node)
    }

    pub(super) fn alert_on_mut(&mut self, character: NodeId) -> Option<&mut Alert> {
        self.alerts.get_mut(*self.alerts.children_of(character).first()?)
    }

    /// The guards, and apart from them all that a guard works with.
    pub fn split_guards(&mut self) -> (&mut Registry<Guard>, GuardParts<'_>) {
        let Self { guards, agents, spaces, alerts, .. } = self;
        (guards, GuardParts { agents, spaces, alerts })
    }
}
