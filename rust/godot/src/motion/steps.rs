//! Lifts a character over steps, at which `move_and_slide` alone sticks.

use crate::engine::{Geometry, ThreeD};
use godot::classes::{CharacterBody3D, KinematicCollision3D};
use godot::prelude::*;
use prowl_core::glam::{Affine3A, Vec3};

/// Metres ahead at which the step's top is looked for: past a capsule's rounded foot.
const FOOTHOLD: f32 = 0.25;
const SLACK: f32 = 0.03;

/// After a lift the body hovers until it is over the step, so that it moves on at its own pace.
#[derive(Clone, Copy, Default)]
pub struct Stepper {
    hover_time: f32,
}

impl Stepper {
    pub fn is_hovering(&self) -> bool {
        self.hover_time > 0.0
    }

    /// If the last slide ended at a step of up to `max_step`, lifts the body and returns its transform.
    pub fn step_up(
        &mut self,
        body: &Gd<CharacterBody3D>,
        velocity: Vec3,
        feet_height: f32,
        max_step: f32,
        delta: f32,
    ) -> Option<Affine3A> {
        self.hover_time -= delta;
        let (heading, speed) = velocity.normalize_and_length();
        if self.is_hovering()
            || speed == 0.0
            || !body.is_on_wall()
            || ThreeD::to_core(body.get_wall_normal()).dot(heading) > -0.05
        {
            return None;
        }
        let (mut body, collision) = (body.clone(), KinematicCollision3D::new_gd());
        let met = body.get_last_slide_collision().and_then(|slide| slide.get_collider());
        if met.is_some_and(|collider| collider.is_class("CharacterBody3D")) {
            return None;
        }
        let start = body.get_global_transform();
        let inward =
            (heading - ThreeD::to_core(body.get_wall_normal()).with_y(0.0)).normalize_or(heading);
        let mut travel = |from: Transform3D, motion: Vec3| {
            let motion = ThreeD::to_engine(motion);
            let is_blocked = body.test_move_ex(from, motion).collision(&collision).done();
            (from.translated(if is_blocked { collision.get_travel() } else { motion }), is_blocked)
        };
        let (raised, _) = travel(start, Vec3::Y * (max_step + SLACK));
        let (ahead, _) = travel(raised, inward * FOOTHOLD);
        if ahead.origin.distance_to(raised.origin) < FOOTHOLD / 3.0 {
            return None;
        }
        let (landed, is_supported) = travel(ahead, Vec3::NEG_Y * (max_step + SLACK));
        let is_step = is_supported
            && landed.origin.y > start.origin.y + SLACK
            && collision.get_position().y <= feet_height + max_step + SLACK
            && collision.get_normal().y > 0.6;
        if !is_step {
            return None;
        }
        let lifted = start.translated(Vector3::UP * (landed.origin.y - start.origin.y + 0.01));
        let level = Vector3 { y: 0.0, ..body.get_velocity() };
        body.set_global_transform(lifted);
        body.set_velocity(level);
        self.hover_time = (FOOTHOLD / speed).min(0.5);
        Some(ThreeD::transform_to_core(lifted))
    }
}
