//! Gets a character over steps and past corners, at which `move_and_slide` alone sticks.

use super::geometry::{Geometry, ThreeD};
use super::physics::Physics;
use crate::class::id_of;
use godot::classes::{CharacterBody3D, KinematicCollision3D};
use godot::prelude::*;
use prowl_core::base::{Filter, RayCaster};
use prowl_core::glam::{Affine3A, Vec3};
use std::cell::RefCell;

/// Metres past a contact at which the step's top is looked for: at its nose, and beyond a bevel.
const FOOTHOLDS: [f32; 2] = [0.02, 0.2];
/// Metres that the lifted body has to be able to go on.
const CLEARANCE: f32 = 0.05;
const SLACK: f32 = 0.03;
/// Seconds.
const MAX_HOVER: f32 = 0.6;

/// After a lift the body hovers until it is over the step, so that it moves on at its own pace. On
/// treads that are shorter than its radius, it meets the next step meanwhile.
#[derive(Clone, Copy, Default)]
pub struct Stepper {
    hover_time: f32,
}

/// Where the last slide met something too steep to walk on.
struct Contact {
    point: Vec3,
    /// Level, and into what was met.
    inward: Vec3,
    /// It is the nose of something, and not a place on its face.
    is_on_edge: bool,
}

/// The contacts that are in the way of `heading`, and are not with another character.
fn contacts(body: &Gd<CharacterBody3D>, heading: Vec3) -> Vec<Contact> {
    let mut contacts = Vec::new();
    for slide in (0..body.get_slide_collision_count()).filter_map(|at| body.get_slide_collision(at))
    {
        for index in 0..slide.get_collision_count() {
            let normal = ThreeD::to_core(slide.get_normal_ex().collision_index(index).done());
            let inward = -normal.with_y(0.0).normalize_or_zero();
            let is_character = || {
                let met = slide.get_collider_ex().collision_index(index).done();
                met.is_some_and(|collider| collider.is_class("CharacterBody3D"))
            };
            if normal.y < body.get_floor_max_angle().cos()
                && inward.dot(heading) > 0.05
                && !is_character()
            {
                let point = ThreeD::to_core(slide.get_position_ex().collision_index(index).done());
                contacts.push(Contact { point, inward, is_on_edge: normal.y > 0.15 });
            }
        }
    }
    contacts
}

/// A body stops dead at a wall that it meets within `wall_min_slide_angle` of square, as at the end of
/// a bannister that it clips. This turns its velocity just far enough for it to slide off.
pub fn glance_off(body: &Gd<CharacterBody3D>, velocity: Vec3) -> Vec3 {
    const LEAST_SLANT: f32 = 0.02;
    let (heading, speed) = velocity.normalize_and_length();
    if speed == 0.0 || !body.is_on_wall() {
        return velocity;
    }
    let (sine, cosine) = (body.get_wall_min_slide_angle() + 0.1).min(1.0).sin_cos();
    let deflect = |Contact { inward, .. }: Contact| {
        let (along, slant) = heading.reject_from_normalized(inward).normalize_and_length();
        (LEAST_SLANT..sine).contains(&slant).then(|| (inward * cosine + along * sine) * speed)
    };
    // On a slope, Godot Physics can also stop a body that only grazes a wall.
    let part_from_wall = || {
        let outward = ThreeD::to_core(body.get_wall_normal());
        let is_grazing = outward.y.abs() < 0.1 && outward.dot(heading) > -0.7;
        let is_stalled = body.get_real_velocity().length() < speed / 20.0;
        (is_grazing && is_stalled && body.get_floor_normal().y < 0.99).then(|| {
            (heading.reject_from(outward) + outward / 10.0).with_y(0.0).normalize_or(heading)
                * speed
        })
    };
    contacts(body, heading)
        .into_iter()
        .find_map(deflect)
        .or_else(part_from_wall)
        .unwrap_or(velocity)
}

impl Stepper {
    pub fn is_hovering(&self) -> bool {
        self.hover_time > 0.0
    }

    /// If the last slide met a step of up to `max_step`, lifts the body and returns its transform.
    pub fn step_up(
        &mut self,
        body: &Gd<CharacterBody3D>,
        physics: &RefCell<Physics<ThreeD>>,
        velocity: Vec3,
        feet_height: f32,
        max_step: f32,
        delta: f32,
    ) -> Option<Affine3A> {
        self.hover_time -= delta;
        let (heading, speed) = velocity.normalize_and_length();
        if speed == 0.0 || !body.is_on_wall() {
            return None;
        }
        let (highest, start) = (feet_height + max_step + SLACK, body.get_global_transform());
        let mut low =
            contacts(body, heading).into_iter().filter(|contact| contact.point.y <= highest);
        let (contact, lifted) = low.find_map(|contact| {
            let rise = top_beyond(body, physics, &contact, [feet_height, highest])? - feet_height;
            let lifted =
                (rise > SLACK / 3.0).then(|| lift(body, start, rise + 0.01, &contact))??;
            Some((contact, lifted))
        })?;
        let mut body = body.clone();
        let level = Vector3 { y: 0.0, ..body.get_velocity() };
        body.set_global_transform(lifted);
        body.set_velocity(level);
        let gap = (contact.point - ThreeD::to_core(start.origin)).dot(contact.inward);
        self.hover_time = (gap / (speed * contact.inward.dot(heading).max(0.5))).min(MAX_HOVER);
        Some(ThreeD::transform_to_core(lifted))
    }
}

/// The height to clear, if there is ground to stand on past a contact.
fn top_beyond(
    body: &Gd<CharacterBody3D>,
    physics: &RefCell<Physics<ThreeD>>,
    contact: &Contact,
    [feet, highest]: [f32; 2],
) -> Option<f32> {
    let physics = &mut *physics.borrow_mut();
    physics.open().then_some(())?;
    let filter = Filter { mask: body.get_collision_mask(), ignored: &[id_of(body)] };
    FOOTHOLDS.into_iter().find_map(|depth| {
        let place = contact.point + contact.inward * depth;
        let hit =
            physics.cast(place.with_y(highest), place.with_y(2.0 * feet - highest), filter)?;
        // Past the corner of a door frame there is floor too, but lower than the contact.
        let is_top = contact.is_on_edge || hit.position.y > contact.point.y - SLACK;
        (is_top && hit.normal.y >= body.get_floor_max_angle().cos() - 0.01)
            .then(|| hit.position.y.max(contact.point.y))
    })
}

/// `None` without the headroom, or if what was met is still in the way up there.
fn lift(
    body: &Gd<CharacterBody3D>,
    from: Transform3D,
    rise: f32,
    contact: &Contact,
) -> Option<Transform3D> {
    let (mut body, collision) = (body.clone(), KinematicCollision3D::new_gd());
    let mut travel = |from: Transform3D, direction: Vec3, length: f32, squareness: f32| {
        let motion = ThreeD::to_engine(direction * length);
        let is_stopped = body.test_move_ex(from, motion).collision(&collision).done()
            && ThreeD::to_core(collision.get_normal()).dot(direction) < -squareness;
        if is_stopped { ThreeD::to_core(collision.get_travel()).dot(direction) } else { length }
    };
    let risen = travel(from, Vec3::Y, rise, 0.3);
    let lifted = from.translated(Vector3::UP * risen);
    // Under a low ceiling, a rounded foot gets over an edge bit by bit.
    let helps = if contact.is_on_edge {
        risen > SLACK / 10.0
    } else {
        travel(lifted, contact.inward, CLEARANCE, 0.9) == CLEARANCE
    };
    helps.then_some(lifted)
}
