//! What an agent does about the things that its body runs into.

use super::Agent;
use super::driving::{bake_settings_of, highest_step};
use super::locomotion::Spaces;
use super::movement::{BodyKind, ObstacleKind, Passers, Posture};
use crate::base::{NodeId, View, tuning};
use crate::nav::mesh::BakeSettings;
use glam::Vec3;

tuning! {
    /// How an agent feels and pushes what is in its way.
    TOUCH: TouchSettings {
        /// The share of a step that has to be lost before the agent asks what it has met. With less, it asks on every slope.
        lost_share: f32 = 0.2,
        /// The share of a step under which the body has not got on at all.
        stalled_share: f32 = 0.05,
        /// Metres a second at which a rigid body is lifted onto a step.
        climb_speed: f32 = 2.5,
        /// Newtons with which an agent of the default size pushes. That moves about 50 kg over a rough floor.
        force: f32 = 1500.0,
        /// The share of its speed at which an agent pushes. With more, a light crate slides far off.
        speed_share: f32 = 0.5,
    }
}

impl Agent {
    /// Finds out what has held the body up since the last tick, and pushes that if it is a loose prop.
    pub(super) fn feel(&mut self, feet: Vec3, spaces: &Spaces, delta: f32) {
        let map = self.map;
        let state = &mut self.body_state;
        let Some(body) = self.body.as_deref().filter(|body| body.kind() != BodyKind::Plain) else {
            return;
        };
        // From the side there is no way round another agent, so one that has met another passes through all.
        state.passes_agents |= self.view == View::Side
            && self.walker.is_none()
            && state.contact.pressed_kind() == Some(ObstacleKind::Agent);
        let Posture { is_down, leader, .. } = self.posture;
        let passers =
            Passers { agents: state.passes_agents || is_down, all_characters: is_down, leader };
        let passers = Some(passers).filter(|&passers| passers != Passers::default());
        if std::mem::replace(&mut state.is_passable, passers.is_some()) || passers.is_some() {
            body.set_passable(passers);
        }
        state.contact.pass_time(delta);
        let up = self.view.up();
        let level = |vector: Vec3| vector - up * vector.dot(up);
        let wanted = level(state.desired_velocity * delta);
        let moved = level(feet - std::mem::replace(&mut state.felt_at, feet));
        if wanted == Vec3::ZERO || moved.distance(wanted) <= TOUCH.lost_share * wanted.length() {
            return;
        }
        let Some((other, kind)) = body.obstacle_along(wanted) else { return };

        if kind == ObstacleKind::Level
            && body.kind() == BodyKind::Rigid
            && self.view == View::Spatial
            && self.walker.is_none()
        {
            let max_step = highest_step(&bake_settings_of(map, spaces));
            // Without this test, the body would climb any slope that is not sheer.
            let over_mesh = -state.last_walk.velocity.y * delta;
            if over_mesh != 0.0 && over_mesh < max_step {
                body.mount_step(wanted, max_step, TOUCH.climb_speed * delta);
            }
        }
        let is_stalled = moved.length() < TOUCH.stalled_share * wanted.length();
        if state.contact.met() != Some(other)
            && self.scene.ancestors_of(other).contains(&body.node())
        {
            body.ignore_own_parts();
        }
        state.contact.touch(other, kind, if is_stalled { delta } else { 0.0 });
        if state.contact.may_push() {
            let scale =
                state.size.unwrap_or_default().radius / BakeSettings::default().agent_radius;
            // In a side view, a speed of 0 stands for the map's.
            let speed = self.current.speed.max(wanted.length() / delta);
            // From the side, a prop can only be pushed ahead.
            let angle = if self.view == View::Side { 0.0 } else { state.contact.push_angle() };
            let velocity = wanted.normalize_or_zero().rotate_y(angle) * speed * TOUCH.speed_share;
            body.push(other, velocity, TOUCH.force * scale * scale * delta);
        }
    }

    /// The body that the agent's own is pressing on.
    pub(crate) fn touching(&self) -> Option<NodeId> {
        self.body_state.contact.touching()
    }
}
