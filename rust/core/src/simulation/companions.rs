//! Follows a companion's leader from tick to tick, for the companion's mind.

use super::guards::offset_to_feet;
use crate::agent::movement::Scene;
use crate::base::{NodeId, View, tuning};
use crate::behaviour::guard::{Leader, Senses};
use glam::Vec3;

tuning! {
    /// How a leader's velocity is measured.
    LEADING: LeadingTuning {
        /// Seconds over which the velocity is smoothed. With less, the wedge swings at each twitch.
        smoothing_time: f32 = 0.15,
        /// Metres a second above which a leader of a person's size has been teleported.
        max_speed: f32 = 60.0,
        /// Metres a second from which a leader in a side view is taken to face the way that it goes.
        turning_speed: f32 = 0.3,
    }
}

#[derive(Default)]
pub struct LeaderTracker {
    node: Option<NodeId>,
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
            *self = Self { node, ..Self::default() };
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
