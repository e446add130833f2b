//! An agent's hold on its body between ticks: where it is and faces, letting go of it, and shoves.

use super::facing::{Turner, Turning};
use super::state::Agent;
use crate::agent::locomotion::Spaces;
use crate::agent::movement::{Compass, Motion, TurnMode};
use crate::base::{View, on_plane};
use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};

impl Agent {
    /// The offset from the body's origin to its feet, or to a flier's middle.
    pub(super) fn offset_to_feet(&self, pose: &Affine3A) -> Vec3 {
        let size = self.body_state.size.unwrap_or_default();
        if self.is_flying() {
            pose.transform_vector3(self.body_state.ball.unwrap_or_default().0)
        } else if self.view.is_2d() {
            pose.transform_vector3(size.feet)
        } else {
            Vec3::NEG_Y * size.origin_height
        }
    }

    /// Where the body's feet are now.
    pub fn feet(&self) -> Option<Vec3> {
        let pose = self.body.as_ref()?.pose();
        Some(Vec3::from(pose.translation) + self.offset_to_feet(&pose))
            .filter(|feet| feet.is_finite())
    }

    pub fn desired_velocity(&self) -> Vec3 {
        self.body_state.desired_velocity
    }

    /// Whether the body is on a platform.
    pub(crate) fn is_aboard(&self) -> bool {
        self.body_state.is_aboard
    }

    /// Where the agent was bound in the last tick, by its own goal or a flank tactic's.
    pub fn requested_goal(&self) -> Option<Vec3> {
        self.current.request.map(|request| request.goal)
    }

    /// Where the agent was bound in the last tick, if it moved its own way there.
    pub fn goal_in_progress(&self) -> Option<Vec3> {
        let is_under_way = !matches!(self.current.motion, Motion::Hold | Motion::Rest);
        self.requested_goal().filter(|_| is_under_way)
    }

    /// Whether the body falls, rides platforms and makes room without a goal.
    pub(super) fn has_idle_physics(&self) -> bool {
        // Nobody is left hanging in a shaft. Anywhere else, a guard that is down is the game's to move.
        let rides =
            self.body_state.is_aboard && (self.posture.is_guarded || self.settings.moves_body);
        // A guard that kept its post in a gap, or waited by its leader there, would bar it to all others.
        let stands =
            !self.posture.is_down && (self.settings.has_idle_physics || self.posture.is_guarded);
        (rides || stands) && self.settings.is_enabled
    }

    /// Zeroes the body's level velocity if that is the agent's, and leaves the body to the game.
    fn let_go(&mut self) {
        let was_driven = std::mem::take(&mut self.body_state.is_driven);
        if let Some(body) = self.body.as_ref().filter(|_| was_driven) {
            let own = &self.settings.turning;
            let turns = own.faces_motion || own.faces_goal || own.look_target.is_some();
            let stops_turning = turns && own.turn_node.is_none() && own.mode == TurnMode::Rotate;
            body.halt(self.view, stops_turning, self.is_flying());
        }
    }

    pub(super) fn rest(&mut self) {
        self.body_state.desired_velocity = Vec3::ZERO;
        self.let_go();
    }

    pub(crate) fn let_go_if_idle(&mut self) {
        if !self.settings.is_enabled || !self.has_goal() {
            self.rest();
        } else if !self.settings.moves_body {
            self.let_go();
        }
    }

    /// Lets go of the body as soon as a setting or the goal says so, before the game's own code sets a
    /// velocity. Returns whether the agent is on a link that it now has to be taken off.
    pub fn follow_settings(&mut self, spaces: &Spaces) -> bool {
        self.map_choice.is_due |= self.is_flying() || !self.size().is_like(self.map_choice.size);
        let is_led = self.current.leader.is_some();
        let is_idle = !is_led && !self.has_goal();
        let coasts = is_idle && self.has_idle_physics() && self.settings.moves_body;
        if !self.settings.is_enabled || !is_led && !coasts {
            self.let_go_if_idle();
        }
        // In a side view, a body that is on a link is in the air or on a ladder, and sees itself down.
        let is_carried =
            self.view != View::Side && self.map.is_some() && self.link_progress(spaces).is_some();
        is_idle && !self.settings.carries_across_links() && is_carried
    }

    /// Shoves the body with a velocity that dies away. It leaves any link that it is on.
    pub fn add_impulse(&mut self, velocity: Vec3, spaces: &mut Spaces) {
        if self.locomotor.take_shove(velocity) {
            return;
        }
        let up = self.view.up();
        let upward = velocity.dot(up);
        self.body_state.shove.add((velocity - up * upward).xz());
        self.body_state.is_reeling = self.view != View::Side;

        if let Some(body) = &self.body {
            body.toss(self.view, upward);
        }
        self.leave_link(false, spaces);
    }

    pub(super) fn turner(&self) -> Turner<'_> {
        Turner {
            scene: &*self.scene,
            view: self.view,
            settings: &self.settings,
            posture: &self.posture,
            body: self.body.as_ref().map(|body| body.node()),
        }
    }

    fn facing_with(&self, lead: Turning) -> Vec2 {
        let turner = self.turner();
        let pose = self.body.as_ref().map(|body| body.pose()).unwrap_or_default();
        turner.facing(&self.sprite, &pose, &turner.turning(None).or(lead))
    }

    /// The level unit direction that the body, or the node that is turned in its place, faces.
    pub fn facing(&self) -> Vec3 {
        on_plane(self.facing_with(self.current.turning))
    }

    /// The direction of the sprite that shows a 2D agent's facing.
    pub fn facing_index(&self) -> u8 {
        let directions = self.settings.turning.directions;
        self.sprite
            .direction(directions)
            .unwrap_or_else(|| Compass::nearest(self.facing_with(Turning::default()), directions))
    }
}
