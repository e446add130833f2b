//! Puts a 3D character where core has found smooth ground or free air for it, in place of a `move_and_slide`.
//!
//! Core knows only the level's ground, and can be behind on that. So the engine is asked in every tick whether
//! the body's shapes are free there, and every few ticks whether the floor is there. In any doubt the body is slid.
//! The engine keeps `is_on_floor` and `get_real_velocity` from the last slide, so that has to still be true.

use super::geometry::ThreeD;
use super::physics::Physics;
use super::shapes::Shapes;
use crate::class::{id_of, node_from};
use crate::ffi::direct::{self, Character};
use godot::classes::character_body_3d::MotionMode;
use godot::classes::physics_server_3d::BodyAxis;
use godot::classes::{CharacterBody3D, PhysicsBody3D, PhysicsShapeQueryParameters3D, StaticBody3D};
use godot::prelude::*;
use prowl_core::base::{Filter, NodeId, Occluders, RayHit};
use prowl_core::glam::{Affine3A, Vec3};
use smallvec::SmallVec;

/// The share of its radius by which the body is lifted for the overlap query, so that its floor is no overlap.
const LIFT: f32 = 1.0 / 30.0;
/// Ticks between two rays that confirm the floor. A trapdoor that is switched off holds the body up for this long.
const FLOOR_TICKS: u8 = 8;
/// Ticks between two readings of the body's shapes and settings, whose changes give no notice.
const READING_TICKS: u8 = 32;
/// The most ticks between two slides. Only a slide finds out about a collision exception, since the engine logs an
/// error if they are listed after one of their bodies has been freed.
const MAX_PLACED_TICKS: u8 = 60;
/// The share by which the velocity may differ from that of the last slide, which `get_real_velocity` still gives.
const VELOCITY_SLACK: f32 = 0.1;
/// The fewest ticks between two slides that only bring `get_real_velocity` up to date.
const REFRESH_TICKS: u8 = 12;
/// The least upward part of a normal that counts as level.
const LEVEL: f32 = 0.9999;

/// One of the body's shapes, as a query.
struct ShapeProbe {
    query: Gd<PhysicsShapeQueryParameters3D>,
    local: Affine3A,
}

/// The floor that the body's last slide left it on.
enum Floor {
    /// A `StaticBody3D`, which carries the body once it is made a conveyor.
    Static(Gd<StaticBody3D>),
    /// A node that is no body itself, such as a GridMap.
    Fixed,
    /// Anything that may move.
    Loose,
}

impl Floor {
    fn of(node: NodeId) -> Self {
        match node_from::<StaticBody3D>(node) {
            Some(body) if !body.is_class("AnimatableBody3D") => Self::Static(body),
            _ if node_from::<Node>(node).is_some()
                && node_from::<PhysicsBody3D>(node).is_none() =>
            {
                Self::Fixed
            }
            _ => Self::Loose,
        }
    }

    fn is_still(&self) -> bool {
        match self {
            Self::Static(body) => {
                body.is_instance_valid()
                    && body.get_constant_linear_velocity() == Vector3::ZERO
                    && body.get_constant_angular_velocity() == Vector3::ZERO
            }
            Self::Fixed => true,
            Self::Loose => false,
        }
    }
}

/// A step that core has proposed.
pub struct Step {
    /// The body's global transform after the step.
    pub transform: Affine3A,
    pub velocity: Vec3,
    pub floor: RayHit,
    pub radius: f32,
}

#[derive(Default)]
pub struct Placer {
    probes: SmallVec<[ShapeProbe; 1]>,
    mask: u32,
    /// The body has a shape, and no axis lock.
    can_be_placed: bool,
    /// The least upward part of the normal of a floor on which the body can be placed.
    flatness: f32,
    floor: Option<(NodeId, Floor)>,
    slid_velocity: Vec3,
    ticks_since_slide: u8,
    ticks_to_floor_check: u8,
    ticks_to_reading: u8,
}

impl Placer {
    /// Whether a step can be taken without a slide. If not, the caller has to slide the body.
    pub fn allows(
        &mut self,
        body: &Gd<CharacterBody3D>,
        step: &Step,
        physics: &mut Physics<ThreeD>,
    ) -> bool {
        let is_slide_due = self.is_slide_due(step.velocity);
        // A slide onto another floor tells the engine of that, and of whether it moves.
        if self.floor.as_ref().is_none_or(|(node, _)| *node != step.floor.collider) {
            self.floor = Some((step.floor.collider, Floor::of(step.floor.collider)));
            return false;
        }
        if is_slide_due
            || !direct::is_on_floor_only(body)
            || Character::velocity(body).y > 0.0
            || !physics.open()
        {
            return false;
        }
        self.keep_reading(body);
        let lifted = Affine3A::from_translation(Vec3::Y * LIFT * step.radius) * step.transform;
        step.floor.normal.y >= self.flatness
            && self.is_free_at(&lifted, physics)
            && self.has_floor(body, step, physics)
    }

    /// As `allows`, for a flier that is to end up at `transform`.
    pub fn allows_flight(
        &mut self,
        body: &Gd<CharacterBody3D>,
        transform: &Affine3A,
        velocity: Vec3,
        physics: &mut Physics<ThreeD>,
    ) -> bool {
        // The engine would go on reporting whatever the last slide has touched.
        let has_touched = self.ticks_since_slide == 0
            && (body.get_slide_collision_count() > 0 || body.is_on_floor());
        if has_touched || self.is_slide_due(velocity) || !physics.open() {
            return false;
        }
        self.keep_reading(body);
        self.can_be_placed && self.is_free_at(transform, physics)
    }

    /// Counts a tick, and tells whether what the engine has kept from the last slide is too old.
    fn is_slide_due(&mut self, velocity: Vec3) -> bool {
        self.ticks_since_slide = self.ticks_since_slide.saturating_add(1);
        let is_velocity_outdated = self.ticks_since_slide >= REFRESH_TICKS
            && velocity.distance(self.slid_velocity) > VELOCITY_SLACK * velocity.length();
        is_velocity_outdated || self.ticks_since_slide >= MAX_PLACED_TICKS
    }

    fn is_free_at(&self, transform: &Affine3A, physics: &mut Physics<ThreeD>) -> bool {
        self.probes
            .iter()
            .all(|probe| !physics.overlaps_any(&probe.query, &(*transform * probe.local)))
    }

    fn keep_reading(&mut self, body: &Gd<CharacterBody3D>) {
        if self.ticks_to_reading == 0 || self.mask != direct::collision_mask(body) {
            self.read(body);
        }
        self.ticks_to_reading -= 1;
    }

    /// Call it after each slide.
    pub fn note_slide(&mut self, velocity: Vec3) {
        self.slid_velocity = velocity;
        self.ticks_since_slide = 0;
        self.ticks_to_floor_check = 0;
    }

    fn read(&mut self, body: &Gd<CharacterBody3D>) {
        self.ticks_to_reading = READING_TICKS;
        self.mask = body.get_collision_mask();
        let mut count = 0;
        ThreeD::for_each_shape(&body.clone().upcast(), |shape, local| {
            if count == self.probes.len() {
                let mut query = PhysicsShapeQueryParameters3D::new_gd();
                query.set_exclude(&array![body.get_rid()]);
                self.probes.push(ShapeProbe { query, local });
            }
            let probe = &mut self.probes[count];
            probe.query.set_shape(&shape);
            probe.query.set_collision_mask(self.mask);
            probe.local = local;
            count += 1;
        });
        self.probes.truncate(count);
        let is_locked = [BodyAxis::LINEAR_X, BodyAxis::LINEAR_Y, BodyAxis::LINEAR_Z]
            .into_iter()
            .any(|axis| body.get_axis_lock(axis));
        self.can_be_placed = count > 0 && !is_locked;
        let walks = self.can_be_placed
            && body.get_motion_mode() == MotionMode::GROUNDED
            && body.get_up_direction() == Vector3::UP;
        // Core works out the speed on a slope for the engine's default settings.
        let is_usual_on_slopes =
            !body.is_floor_constant_speed_enabled() && body.is_floor_stop_on_slope_enabled();
        self.flatness = match (walks, is_usual_on_slopes) {
            (false, _) => f32::INFINITY,
            (true, false) => LEVEL,
            (true, true) => body.get_floor_max_angle().cos(),
        };
    }

    fn has_floor(
        &mut self,
        body: &Gd<CharacterBody3D>,
        step: &Step,
        physics: &mut Physics<ThreeD>,
    ) -> bool {
        if let Some(left) = self.ticks_to_floor_check.checked_sub(1) {
            self.ticks_to_floor_check = left;
            return true;
        }
        let RayHit { position, normal, collider } = step.floor;
        let reach = normal * LIFT * step.radius;
        let ignored = [id_of(body)];
        let is_there = self.floor.as_ref().is_some_and(|(_, floor)| floor.is_still())
            && Character::platform_velocity(body) == Vector3::ZERO
            && physics.blocker(
                position + reach,
                position - reach,
                Filter::new(self.mask, &ignored),
            ) == Some(collider);
        self.ticks_to_floor_check = if is_there { FLOOR_TICKS - 1 } else { 0 };
        is_there
    }
}
