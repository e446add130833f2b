//! Gets a character over steps and past corners, at which `move_and_slide` alone sticks.

use super::bodies::{Bodies, Motion, Parent};
use super::geometry::{Geometry, ThreeD, TwoD};
use super::physics::Physics;
use super::queries::Queries;
use crate::class::id_of;
use godot::classes::CharacterBody3D;
use godot::classes::character_body_3d::MotionMode;
use godot::prelude::*;
use prowl_core::base::{Filter, RayCaster};
use prowl_core::crowd::{BodyShape, Stairs};
use prowl_core::glam::{Affine3A, Vec3, Vec3Swizzles};
use std::cell::RefCell;

/// Radii past a contact at which the step's top is looked for: at its nose, and beyond a bevel.
const FOOTHOLDS: [f32; 2] = [0.05, 0.5];
/// Radians. Over stairs, a nose counts as floor however far round the foot it is met.
const ANY_NOSE: f32 = 1.55;

/// Walks a character with its feet on a line over the noses of any stairs.
#[derive(Default)]
pub struct Stepper {
    stairs: Stairs,
}

/// What a stepper needs to know besides the motion.
pub struct Footwork<'a, D: Queries = ThreeD> {
    pub physics: &'a RefCell<Physics<D>>,
    /// Its flatness is read from the body.
    pub build: BodyShape,
    pub origin_height: f32,
    /// How far it goes on.
    pub room: f32,
    /// The engine would take an origin shift for a motion of its floor.
    pub has_shifted: bool,
}

pub trait Steps: Bodies {
    /// Returns where the parent is afterwards.
    fn walk(
        _stepper: &mut Stepper,
        parent: &Parent<Self>,
        transform: Affine3A,
        (motion, is_turning): (Motion, bool),
        _footwork: &Footwork<Self>,
    ) -> Vec3 {
        parent.apply(transform, &motion, is_turning)
    }
}

impl Steps for TwoD {}

impl Steps for ThreeD {
    fn walk(
        stepper: &mut Stepper,
        parent: &Parent<Self>,
        transform: Affine3A,
        motion: (Motion, bool),
        footwork: &Footwork,
    ) -> Vec3 {
        let (start, Motion { velocity, delta, .. }) = (transform.translation.into(), motion.0);
        if let Some(position) = parent.move_without_sliding(start, velocity, delta) {
            return position;
        }
        let mut walk = || stepper.walk(parent, transform, motion, footwork);
        let position = match parent.character().filter(|_| footwork.has_shifted) {
            Some(body) => Self::without_platforms(&mut body.clone(), |_| walk()),
            None => walk(),
        };
        let is_frozen =
            motion.0.velocity != Vec3::ZERO && position == Vec3::from(transform.translation);
        parent
            .character()
            .filter(|_| is_frozen)
            .inspect(|body| unstick(body, footwork.build.radius));
        position
    }
}

/// On rare spots, Godot Physics has a capsule meet the floor at once on every slide, whichever way it
/// goes. A lift too small to see frees it.
fn unstick(body: &Gd<CharacterBody3D>, radius: f32) {
    if body.is_instance_valid()
        && body.is_on_floor_only()
        && body.get_slide_collision_count() >= body.get_max_slides()
    {
        body.clone().global_translate(Vector3::UP * radius / 100.0);
    }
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
fn glance_off(body: &Gd<CharacterBody3D>, velocity: Vec3, contacts: &[Contact]) -> Vec3 {
    const LEAST_SLANT: f32 = 0.02;
    let (heading, speed) = velocity.normalize_and_length();
    let (sine, cosine) = (body.get_wall_min_slide_angle() + 0.1).min(1.0).sin_cos();
    let deflect = |&Contact { inward, .. }: &Contact| {
        let (along, slant) = heading.reject_from_normalized(inward).normalize_and_length();
        (LEAST_SLANT..sine).contains(&slant).then(|| (inward * cosine + along * sine) * speed)
    };
    // On a slope, Godot Physics can also stop a body that only grazes a wall.
    let part_from_wall = || {
        let outward = ThreeD::to_core(body.get_wall_normal());
        let is_grazing = outward.y.abs() < 0.1 && outward.dot(heading) > -0.7;
        let is_stalled = ThreeD::to_core(body.get_real_velocity()).xz().length() < speed / 20.0;
        (is_grazing && is_stalled && body.get_floor_normal().y < 0.99).then(|| {
            (heading.reject_from(outward) + outward / 10.0).with_y(0.0).normalize_or(heading)
                * speed
        })
    };
    contacts.iter().find_map(deflect).or_else(part_from_wall).unwrap_or(velocity)
}

impl Stepper {
    /// As [`Parent::apply`], with steps for a character.
    fn walk(
        &mut self,
        parent: &Parent<ThreeD>,
        mut transform: Affine3A,
        (mut motion, is_turning): (Motion, bool),
        footwork: &Footwork,
    ) -> Vec3 {
        let Some(mut body) = parent.character().cloned() else {
            return parent.apply(transform, &motion, is_turning);
        };
        let falls = motion.gravity && body.get_motion_mode() == MotionMode::GROUNDED;
        let is_grounded = body.is_on_floor() && body.get_velocity().y <= 0.0;
        if motion.velocity == Vec3::ZERO && !self.stairs.is_near() {
            return parent.apply(transform, &motion, is_turning);
        }
        let build =
            BodyShape { flatness: body.get_floor_max_angle().cos() - 0.01, ..footwork.build };
        let feet = Vec3::from(transform.translation) - Vec3::Y * footwork.origin_height;
        let has_met_step = self.survey(&body, feet, &mut motion, &build, footwork);
        if falls && !is_grounded && !(has_met_step && body.get_velocity().y <= 0.0) {
            return parent.apply(transform, &motion, is_turning);
        }
        let rise = self.stairs.height_after(
            feet,
            motion.velocity.xz() * motion.delta,
            &build,
            motion.delta,
        ) - feet.y;
        if rise > 0.0 {
            body.move_and_collide(Vector3::UP * rise);
            let level = Vector3 { y: 0.0, ..body.get_velocity() };
            body.set_velocity(level);
            (transform, motion.gravity) = (ThreeD::global_transform(&parent.node), false);
        }
        let carriage = parent.drift(motion.delta);
        let position = parent.apply(transform, &motion, is_turning);
        self.stairs.shift(carriage);
        if !falls || !body.is_instance_valid() || body.is_on_floor() && !self.stairs.is_near() {
            return position;
        }
        let height = transform.translation.y + rise.min(0.0) + carriage.y;
        // The rim of a flat foot can graze a nose, and meet it side on. A little further it does not.
        let nudge = motion.velocity.normalize_or_zero() * build.radius / 5.0;
        let mut tries =
            [Vec3::ZERO, nudge].into_iter().take(1 + usize::from(self.stairs.is_near()));
        let floor = tries.find_map(|by| self.find_floor(&mut body, position + by, &build));
        let end = position.with_y(floor.map_or(position.y, |floor| floor.max(height)));
        body.set_global_position(ThreeD::to_engine(end));
        end
    }

    /// Looks for steps ahead, and at what the last slide met. Returns whether that was a step, and
    /// otherwise turns the motion off it.
    fn survey(
        &mut self,
        body: &Gd<CharacterBody3D>,
        feet: Vec3,
        motion: &mut Motion,
        build: &BodyShape,
        footwork: &Footwork,
    ) -> bool {
        let physics = &mut *footwork.physics.borrow_mut();
        if !physics.open() {
            return false;
        }
        let filter =
            Filter { mask: body.get_collision_mask(), ignored: &[id_of(body)], ..Filter::ALL };
        self.stairs.look(
            (feet, motion.velocity.xz() * motion.delta, footwork.room),
            build,
            filter,
            physics,
        );
        if motion.velocity == Vec3::ZERO || !body.is_on_wall() {
            return false;
        }
        let contacts = contacts(body, motion.velocity.normalize_or_zero());
        let step = contacts.iter().find_map(|contact| {
            Some((contact, top_beyond(contact, feet.y, build, filter, physics)?))
        });
        match step {
            Some((contact, top)) => {
                self.stairs.add_nose(contact.point.with_y(top), contact.inward.xz(), build)
            }
            None => motion.velocity = glance_off(body, motion.velocity, &contacts),
        }
        step.is_some()
    }

    /// Lowers a body onto the floor that it hovers over, so that it counts as being on it. Returns its
    /// height there.
    fn find_floor(
        &self,
        body: &mut Gd<CharacterBody3D>,
        from: Vec3,
        build: &BodyShape,
    ) -> Option<f32> {
        body.set_global_position(ThreeD::to_engine(from));
        let (length, angle) = (body.get_floor_snap_length(), body.get_floor_max_angle());
        let (steps, steepest) = if self.stairs.is_near() { (2.0, ANY_NOSE) } else { (1.0, angle) };
        body.set_floor_snap_length(steps * build.max_step + build.slack());
        body.set_floor_max_angle(steepest.max(angle));
        body.apply_floor_snap();
        body.set_floor_snap_length(length);
        body.set_floor_max_angle(angle);
        body.is_on_floor().then(|| body.get_global_position().y)
    }
}

/// The height to clear, if there is ground to stand on past a contact.
fn top_beyond(
    contact: &Contact,
    feet: f32,
    build: &BodyShape,
    filter: Filter,
    physics: &mut Physics<ThreeD>,
) -> Option<f32> {
    let highest = feet + build.max_step + build.slack();
    let is_low_enough = contact.point.y <= highest;
    if !is_low_enough {
        return None;
    }
    let top = FOOTHOLDS.into_iter().find_map(|depth| {
        let place = contact.point + contact.inward * depth * build.radius;
        let hit =
            physics.cast(place.with_y(highest), place.with_y(2.0 * feet - highest), filter)?;
        // Past the corner of a door frame there is floor too, but lower than the contact.
        let is_top = contact.is_on_edge || hit.position.y > contact.point.y - build.slack();
        (is_top && hit.normal.y >= build.flatness).then(|| hit.position.y.max(contact.point.y))
    });
    top.filter(|top| top - feet > build.slack() / 3.0)
}
