//! What a companion knows of its leader: where that is going, that it is a friend, and who attacks it.

use super::guard_view::GuardHost;
use super::guards::offset_to_feet;
use super::state::Simulation;
use crate::agent::movement::Scene;
use crate::base::{EntryKey, NodeId, View, tuning};
use crate::behaviour::guard::{Leader, Senses};
use crate::perception::{Memory, Relation};
use glam::Vec3;
use smallvec::SmallVec;

tuning! {
    /// How a leader's velocity is measured.
    LEADING: LeadingTuning {
        /// Seconds over which the velocity is smoothed. With less, the wedge swings at each twitch.
        smoothing_time: f32 = 0.15,
        /// Metres a second above which a leader of a person's size has been teleported.
        max_speed: f32 = 60.0,
        /// Metres a second from which a leader in a side view is taken to face the way that it goes.
        turning_speed: f32 = 0.3,
        /// How many leaders, each following the next, a companion trusts. The limit also ends a circle of them.
        max_chain: usize = 8,
    }
}

#[derive(Default)]
pub struct LeaderTracker {
    node: Option<NodeId>,
    /// The leader that has told the companion to wait, and is still trusted.
    pub(crate) former: Option<NodeId>,
    /// The companion's place among all that follow the leader.
    pub(super) slot: usize,
    /// The offset from the leader's origin to its feet, and its body, once they have been looked up.
    measures: Option<(Vec3, NodeId)>,
    last_feet: Option<Vec3>,
    velocity: Vec3,
    /// The way that the leader last walked, since a sprite that is flipped does not tell how it faces.
    heading: Vec3,
}

impl LeaderTracker {
    pub fn node(&self) -> Option<NodeId> {
        self.node
    }

    pub fn set(&mut self, node: Option<NodeId>) {
        if node != self.node {
            *self = Self { node, former: self.node.filter(|_| node.is_none()), ..Self::default() };
        }
    }

    /// Where the leader was in the last tick.
    pub fn feet(&self) -> Option<Vec3> {
        self.last_feet
    }

    /// The body of a leader that is in the tree.
    pub(super) fn body(&self) -> Option<NodeId> {
        self.last_feet.and(self.measures).map(|(_, body)| body)
    }

    /// The leader as it is in this tick. `None` while there is none, or it is out of the tree.
    pub(super) fn track(
        &mut self,
        scene: &dyn Scene,
        view: View,
        senses: &Senses,
        delta: f32,
    ) -> Option<Leader> {
        let node = self.node?;
        let last_feet = self.last_feet.take();
        let pose = scene.pose_of(node).filter(|pose| pose.is_finite())?;
        let (to_feet, _) = *self
            .measures
            .get_or_insert_with(|| (offset_to_feet(scene, Some(node), view), scene.body_of(node)));
        let feet = Vec3::from(pose.translation) + to_feet;
        self.last_feet = Some(feet);
        let level = |vector: Vec3| vector - view.up() * vector.dot(view.up());
        let velocity =
            last_feet.map_or(Vec3::ZERO, |last| level(feet - last - senses.shift) / delta);
        if velocity.length() < LEADING.max_speed * senses.scale {
            self.velocity = self.velocity.lerp(velocity, (delta / LEADING.smoothing_time).min(1.0));
        }
        if self.velocity.length() > LEADING.turning_speed * senses.scale {
            self.heading = self.velocity.normalize();
        }
        let facing = match view {
            View::Side => self.heading,
            _ => level(pose.transform_vector3(view.forward())).normalize_or_zero(),
        };
        Some(Leader { node, feet, velocity: self.velocity, facing, slot: self.slot })
    }
}

impl Simulation {
    /// A guard's leader or former leader, then that one's, and so on.
    pub(super) fn leaders_of(&self, key: EntryKey) -> SmallVec<[NodeId; 2]> {
        let leader_of =
            |key: EntryKey| self.guards[key].leader.node.or(self.guards[key].leader.former);
        let next = |&character: &NodeId| leader_of(*self.guards.children_of(character).last()?);
        std::iter::successors(leader_of(key), next).take(LEADING.max_chain).collect()
    }

    /// Tells every guard's alert whom to trust. After a load, the alerts have their tick before the guards do.
    pub fn brief_alerts_of_leaders(&mut self) {
        for key in Vec::from_iter(self.guards.iter().map(|(key, _)| key)) {
            let leaders = self.leaders_of(key);
            if let Some(alert) = self.guards[key].character.and_then(|own| self.alert_on_mut(own)) {
                alert.friends = leaders;
            }
        }
    }

    /// Stops a guard from trusting a former leader who is now on a hostile team.
    pub(super) fn review_former_leader(&mut self, key: EntryKey, host: &impl GuardHost) {
        let guard = &self.guards[key];
        let is_hostile = |former| {
            self.teams.relation(guard.eye_orders.team, self.side_of(former, host))
                == Relation::Hostile
        };
        if guard.leader.former.is_some_and(is_hostile) {
            self.guards[key].leader.former = None;
        }
    }

    /// Warns a companion that is not yet fighting of a guard that attacks its leader.
    pub(super) fn defend_leader(
        &mut self,
        key: EntryKey,
        character: NodeId,
        host: &impl GuardHost,
    ) {
        let guard = &self.guards[key];
        let Some(leader) = guard.leader.node.filter(|_| !guard.mind.is_fighting()) else { return };
        let is_enemy = |attacker: NodeId| {
            self.teams.relation(guard.eye_orders.team, self.side_of(attacker, host))
                == Relation::Hostile
        };
        let mut attacks = self.guard_round.attacks.iter();
        let attack = attacks.find(|&&(attacker, victim)| victim == leader && is_enemy(attacker));
        let Some(&(attacker, _)) = attack else { return };
        if let Some(place) = host.scene().position_of(attacker)
            && let Some(alert) = self.alert_on_mut(character)
        {
            alert.be_warned(Memory::at(place * host.scene().units_per_metre(), Some(attacker)));
        }
    }
}
