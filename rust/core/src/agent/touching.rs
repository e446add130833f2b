//! What an agent does about the things that its body runs into.

use super::Agent;
use super::locomotion::Space;
use super::movement::BodyKind;
use crate::base::{NodeId, tuning};
use crate::nav::mesh::BakeSettings;
use crate::nav::world::PropKind;
use glam::Vec3;

tuning! {
    /// How an agent feels and pushes what is in its way.
    TOUCH: TouchSettings {
        /// The share of a step that has to be lost before the agent asks what it has met. With less, it asks on every slope.
        lost_share: f32 = 0.2,
        /// Newtons with which an agent of the default size pushes. That moves about 150 kg over a rough floor.
        force: f32 = 1500.0,
        /// The share of its speed at which an agent pushes. With more, a light crate slides far off.
        speed_share: f32 = 0.5,
    }
}

impl Agent {
    /// Finds out what has held the body up since the last tick, and pushes that if it is a loose prop.
    pub(super) fn feel(&mut self, feet: Vec3, space: &mut Space, delta: f32) {
        let state = &mut self.body_state;
        let Some(body) = self.body.as_deref().filter(|body| body.kind() != BodyKind::Plain) else {
            return;
        };
        if self.posture.is_down || state.is_passable {
            state.is_passable = self.posture.is_down;
            body.set_passable(state.is_passable);
        }
        state.contact.pass_time(delta);
        let up = self.view.up();
        let level = |vector: Vec3| vector - up * vector.dot(up);
        let wanted = level(state.desired_velocity * delta);
        let moved = level(feet - std::mem::replace(&mut state.felt_at, feet));
        if wanted == Vec3::ZERO || moved.distance(wanted) <= TOUCH.lost_share * wanted.length() {
            return;
        }
        let Some(other) = body.obstacle_along(wanted) else { return };
        state.contact.touch(other, space.crowd.props.kind_of(other) == Some(PropKind::Loose));
        if state.contact.may_push() {
            let scale =
                state.size.unwrap_or_default().radius / BakeSettings::default().agent_radius;
            let velocity = wanted.normalize_or_zero() * self.current.speed * TOUCH.speed_share;
            body.push(other, velocity, TOUCH.force * scale * scale * delta);
        }
    }

    /// The body that the agent's own is pressing on.
    pub(crate) fn touching(&self) -> Option<NodeId> {
        self.body_state.contact.touching()
    }
}
