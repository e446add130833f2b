//! Moves a 3D character over steps and past corners, where `move_and_slide` alone gets stuck.
//!
//! The *nose* of a step is the top edge of its riser.

use super::bodies::{Bodies, LEAST_TURN, Motion, Parent, is_out_of_physics};
use super::geometry::{Geometry, ThreeD, TwoD};
use super::physics::Physics;
use super::placing::{Placer, Step};
use super::queries::Queries;
use crate::class::id_of;
use crate::ffi::direct::Character;
use godot::classes::character_body_3d::MotionMode;
use godot::classes::{CharacterBody3D, RigidBody3D};
use godot::prelude::*;
use prowl_core::agent::movement::{BodyShape, Placement, Stairs};
use prowl_core::base::{Filter, RayCaster};
use prowl_core::glam::{Affine3A, Vec3, Vec3A, Vec3Swizzles};
use std::cell::RefCell;

/// How far past a contact the step's top is probed, in body radii: just behind the nose, and beyond
/// a bevel.
const TOP_PROBE_DEPTHS: [f32; 2] = [0.05, 0.5];
/// The steepest floor near stairs, in radians. It is nearly a right angle, so that a nose counts as
/// floor wherever it touches the rounded foot.
const STAIR_FLOOR_ANGLE: f32 = 1.55;

/// Walks a character with its feet on a line over the noses of any stairs.
#[derive(Default)]
pub struct Stepper {
    stairs: Stairs,
    placer: Placer,
}

/// What a stepper needs to know besides the motion.
pub struct Footwork<'a, D: Queries = ThreeD> {
    pub physics: &'a RefCell<Physics<D>>,
    /// The body's shape. Its `flatness` is ignored, because that is read from the body itself.
    pub build: BodyShape,
    /// The height of the body's origin above its feet, in metres.
    pub origin_height: f32,
    /// How much further the character is going to walk, in metres. Steps beyond that are not looked
    /// for.
    pub room: f32,
    /// Whether the world's origin has just shifted. The engine would mistake that for a moving
    /// floor.
    pub has_shifted: bool,
    /// Where the body may be put without a slide.
    pub placement: Option<Placement>,
}

/// Moves a character in one dimension. Only 3D has steps.
pub trait Steps: Bodies {
    /// Applies a motion to the parent, and returns the parent's new position.
    fn walk(
        _stepper: &mut Stepper,
        parent: &Parent<Self>,
        transform: Affine3A,
        (motion, is_turning): (Motion, bool),
        _footwork: &Footwork<Self>,
    ) -> Vec3 {
        parent.apply(transform, &motion, is_turning)
    }

    /// As `walk`, in the air. With `physics` to ask, a character may be placed without a slide.
    fn fly(
        _stepper: &mut Stepper,
        parent: &Parent<Self>,
        transform: Affine3A,
        (motion, is_turning): (Motion, bool),
        _physics: Option<&RefCell<Physics<Self>>>,
    ) -> Vec3 {
        parent.fly(transform, &motion, is_turning)
    }
}

impl Steps for TwoD {}

impl Steps for ThreeD {
    fn fly(
        stepper: &mut Stepper,
        parent: &Parent<Self>,
        transform: Affine3A,
        (motion, is_turning): (Motion, bool),
        physics: Option<&RefCell<Physics<Self>>>,
    ) -> Vec3 {
        let Motion { velocity, turn, delta, .. } = motion;
        let body =
            parent.character().filter(|body| velocity != Vec3::ZERO && !is_out_of_physics(body));
        if let Some((body, physics)) = body.zip(physics) {
            let mut end =
                if turn.abs() > LEAST_TURN { Self::turned(&transform, turn) } else { transform };
            end.translation += Vec3A::from(velocity * delta);
            if stepper.placer.allows_flight(body, &end, velocity, &mut physics.borrow_mut()) {
                Self::set_velocity(body, velocity);
                parent.note_clear_at(end.translation.into());
                Self::set_global_transform(&parent.node, &end);
                return end.translation.into();
            }
        }
        stepper.placer.note_slide(velocity);
        parent.fly(transform, &motion, is_turning)
    }
    fn walk(
        stepper: &mut Stepper,
        parent: &Parent<Self>,
        transform: Affine3A,
        motion: (Motion, bool),
        footwork: &Footwork,
    ) -> Vec3 {
        let start = transform.translation.into();
        let Motion { velocity, delta, .. } = motion.0;
        if let Some(position) = stepper.place(parent, transform, &motion.0, footwork) {
            return position;
        }
        stepper.placer.note_slide(velocity);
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
        if let Some(body) = parent.character()
            && is_frozen
        {
            unstick(body, footwork.build.radius);
        }
        position
    }
}

/// Lifts a rigid body by `rise`, if its `motion` would be free at most `max_step` higher up.
pub fn mount_step(mut body: Gd<RigidBody3D>, motion: Vec3, max_step: f32, rise: f32) {
    /// Metres ahead that have to be free. With less, a steep slope is taken for a step.
    const TREAD: f32 = 0.25;
    let raised = body.get_global_transform().translated(Vector3::UP * max_step);
    if !body.test_move(raised, ThreeD::to_engine(motion.normalize_or_zero() * TREAD)) {
        body.move_and_collide(Vector3::UP * rise);
        let velocity = body.get_linear_velocity();
        body.set_linear_velocity(Vector3 { y: 0.0, ..velocity });
    }
}

/// Frees a stuck body by moving it too little to see. On rare spots, Godot Physics makes a capsule
/// hit the floor, or a wall's edge, at the start of every slide, whichever way it goes.
fn unstick(body: &Gd<CharacterBody3D>, radius: f32) {
    if !body.is_instance_valid() || body.get_slide_collision_count() < body.get_max_slides() {
        return;
    }
    if body.is_on_floor_only() {
        body.clone().global_translate(Vector3::UP * radius / 100.0);
    } else if body.is_on_wall_only() {
        body.clone().global_translate(body.get_wall_normal() * radius / 100.0);
    }
}

/// A point at which the last slide hit something too steep to walk on.
struct Contact {
    point: Vec3,
    /// The horizontal unit vector that points into the obstacle.
    inward: Vec3,
    /// Whether the contact is on the obstacle's top edge, and not on its face.
    is_on_edge: bool,
}

/// Returns the last slide's contacts that block `heading`, apart from those with other characters.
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

/// Turns a velocity just far enough for the body to slide off a wall. A body otherwise stops dead
/// at a wall that it hits within `wall_min_slide_angle` of head-on, such as the end of a bannister.
fn glance_off(body: &Gd<CharacterBody3D>, velocity: Vec3, contacts: &[Contact]) -> Vec3 {
    /// The sine of the angle from head-on below which there is no clear side to slide to.
    const LEAST_SLANT: f32 = 0.02;
    let (heading, speed) = velocity.normalize_and_length();
    let (sine, cosine) = (body.get_wall_min_slide_angle() + 0.1).min(1.0).sin_cos();
    let deflect = |&Contact { inward, .. }: &Contact| {
        let (along, slant) = heading.reject_from_normalized(inward).normalize_and_length();
        (LEAST_SLANT..sine).contains(&slant).then(|| (inward * cosine + along * sine) * speed)
    };
    // On a slope or a prop, Godot Physics can also stop a body that only grazes a wall.
    let part_from_wall = || {
        let outward = ThreeD::to_core(body.get_wall_normal());
        let is_grazing = outward.y.abs() < 0.1 && outward.dot(heading) > -0.7;
        let is_stalled = ThreeD::to_core(body.get_real_velocity()).xz().length() < speed / 20.0;
        (is_grazing && is_stalled).then(|| {
            (heading.reject_from(outward) + outward / 10.0).with_y(0.0).normalize_or(heading)
                * speed
        })
    };
    contacts.iter().find_map(deflect).or_else(part_from_wall).unwrap_or(velocity)
}

impl Stepper {
    /// Takes a step without a slide, and returns the parent's new position. `None` if it has to be slid.
    fn place(
        &mut self,
        parent: &Parent<ThreeD>,
        transform: Affine3A,
        motion: &Motion,
        footwork: &Footwork,
    ) -> Option<Vec3> {
        let Placement { feet, floor } = footwork.placement.filter(|_| !self.stairs.is_near())?;
        let body = parent.character().filter(|body| !is_out_of_physics(body))?;
        let turns = motion.turn.abs() > LEAST_TURN;
        let turned = if turns { ThreeD::turned(&transform, motion.turn) } else { transform };
        let stands = motion.velocity == Vec3::ZERO;
        let end = if stands {
            transform.translation.into()
        } else {
            feet + Vec3::Y * footwork.origin_height
        };
        let step = Step {
            transform: Affine3A { translation: end.into(), ..turned },
            velocity: motion.velocity,
            floor,
            radius: footwork.build.radius,
        };
        if !self.placer.allows(body, &step, &mut footwork.physics.borrow_mut()) {
            return None;
        }
        ThreeD::set_velocity(body, motion.velocity.with_y(0.0));
        parent.note_clear_at(end);
        if turns || !stands {
            ThreeD::set_global_transform(&parent.node, &step.transform);
        }
        Some(end)
    }

    /// Moves the parent as [`Parent::apply`] does, and takes a character up and down steps.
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
        let is_grounded = Character::is_on_floor(&body) && Character::velocity(&body).y <= 0.0;
        if motion.velocity == Vec3::ZERO && !self.stairs.is_near() {
            return parent.apply(transform, &motion, is_turning);
        }
        let build =
            BodyShape { flatness: body.get_floor_max_angle().cos() - 0.01, ..footwork.build };
        let feet = Vec3::from(transform.translation) - Vec3::Y * footwork.origin_height;
        let has_met_step = self.probe_steps(&body, feet, &mut motion, &build, footwork);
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
            transform = ThreeD::global_transform(&parent.node);
            motion.gravity = false;
        }
        let platform_motion = parent.drift(motion.delta);
        let position = parent.apply(transform, &motion, is_turning);
        self.stairs.shift(platform_motion);
        if !falls || !body.is_instance_valid() || body.is_on_floor() && !self.stairs.is_near() {
            return position;
        }
        let height = transform.translation.y + rise.min(0.0) + platform_motion.y;
        // The rim of a flat foot can graze a nose and touch it from the side, which does not count
        // as floor. So near stairs the floor is also looked for a little further on.
        let nudge = motion.velocity.normalize_or_zero() * build.radius / 5.0;
        let mut tries =
            [Vec3::ZERO, nudge].into_iter().take(1 + usize::from(self.stairs.is_near()));
        let floor = tries.find_map(|by| self.find_floor(&mut body, position + by, &build));
        if floor.is_some() && parent.is_on_light_prop() {
            parent.expect_toppling();
        }
        let end = position.with_y(floor.map_or(position.y, |floor| floor.max(height)));
        body.set_global_position(ThreeD::to_engine(end));
        end
    }

    /// Probes for steps ahead, and examines what the last slide hit. Returns true if that was a
    /// step. If it was a wall, `motion` is turned to slide off it.
    fn probe_steps(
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

    /// Snaps a body down to the floor that it hovers over, so that `is_on_floor` is true. Returns
    /// the body's height there, or `None` if no floor is in reach.
    fn find_floor(
        &self,
        body: &mut Gd<CharacterBody3D>,
        from: Vec3,
        build: &BodyShape,
    ) -> Option<f32> {
        body.set_global_position(ThreeD::to_engine(from));
        let length = body.get_floor_snap_length();
        let angle = body.get_floor_max_angle();
        let (steps, steepest) =
            if self.stairs.is_near() { (2.0, STAIR_FLOOR_ANGLE) } else { (1.0, angle) };
        body.set_floor_snap_length(steps * build.max_step + build.slack());
        body.set_floor_max_angle(steepest.max(angle));
        body.apply_floor_snap();
        body.set_floor_snap_length(length);
        body.set_floor_max_angle(angle);
        body.is_on_floor().then(|| body.get_global_position().y)
    }
}

/// Returns the height of the step's top, if there is ground to stand on just past a contact.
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
    let top = TOP_PROBE_DEPTHS.into_iter().find_map(|depth| {
        let place = contact.point + contact.inward * depth * build.radius;
        let hit =
            physics.cast(place.with_y(highest), place.with_y(2.0 * feet - highest), filter)?;
        // Past the corner of a door frame there is floor too, but lower than the contact.
        let is_top = contact.is_on_edge || hit.position.y > contact.point.y - build.slack();
        (is_top && hit.normal.y >= build.flatness).then(|| hit.position.y.max(contact.point.y))
    });
    top.filter(|top| top - feet > build.slack() / 3.0)
}
