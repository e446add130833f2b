//! Flies thrown members as balls, against the pieces of the level that they come near.

use crate::base::OrderedSet;
use crate::collision::{Aabb, BoundingVolume, Mirror};
use glam::{IVec3, Vec3};
use rapier3d::prelude::{
    ColliderBuilder, Group, InteractionGroups, InteractionTestMode, PhysicsWorld, RigidBodyBuilder,
    RigidBodyHandle,
};

/// Metres: the side of the cubes in which the level is copied.
const PATCH: f32 = 8.0;
const FRICTION: f32 = 0.15;
const LEVEL: Group = Group::GROUP_1;
const BALLS: Group = Group::GROUP_2;

pub(super) type Ball = RigidBodyHandle;

#[derive(Default)]
pub(super) struct Airspace {
    world: PhysicsWorld,
    patches: OrderedSet<IVec3>,
}

impl Airspace {
    pub fn launch(&mut self, center: Vec3, radius: f32, velocity: Vec3) -> Ball {
        let body = RigidBodyBuilder::dynamic()
            .translation(center)
            .linvel(velocity)
            .lock_rotations()
            .ccd_enabled(true);
        let groups = InteractionGroups::new(BALLS, LEVEL, InteractionTestMode::And);
        self.world
            .insert(
                body,
                ColliderBuilder::ball(radius)
                    .restitution(0.2)
                    .friction(FRICTION)
                    .collision_groups(groups),
            )
            .0
    }

    pub fn remove(&mut self, ball: Ball) {
        self.world.remove_body(ball);
    }

    /// Its centre and velocity.
    pub fn motion(&self, ball: Ball) -> (Vec3, Vec3) {
        let body = &self.world.bodies[ball];
        (body.translation(), body.linvel())
    }

    /// The level is the ground in `mirror` that is on the layers of `mask`.
    pub fn step(&mut self, (mirror, mask): (&Mirror, u32), radius: f32, gravity: f32, delta: f32) {
        let known = self.patches.len();
        for (_, body) in self.world.bodies.iter() {
            let (center, reach) =
                (body.translation(), (2.0 * (radius + body.linvel().length() * delta)).min(PATCH));
            let [low, high] = [-reach, reach].map(|by| ((center + by) / PATCH).floor().as_ivec3());
            for (x, y) in (low.x..=high.x).flat_map(|x| (low.y..=high.y).map(move |y| (x, y))) {
                self.patches.extend((low.z..=high.z).map(|z| IVec3::new(x, y, z)));
            }
        }
        for patch in self.patches.iter().skip(known).map(|patch| patch.as_vec3()) {
            let (zone, mut corners) = (Aabb::new(patch * PATCH, (patch + 1.0) * PATCH), Vec::new());
            for collider in mirror
                .within(&zone)
                .filter(|one| one.owner.is_ground && one.owner.layers & mask != 0)
            {
                collider.for_each_triangle(&zone, |triangle| {
                    corners.extend(
                        Aabb::from_points(triangle)
                            .intersects(&zone)
                            .then_some(triangle)
                            .into_iter()
                            .flatten(),
                    );
                });
            }
            let faces = Vec::from_iter(
                (0..corners.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]),
            );
            // It is an error only for having no triangles.
            if let Ok(shape) = ColliderBuilder::trimesh(corners, faces) {
                let groups = InteractionGroups::new(LEVEL, BALLS, InteractionTestMode::And);
                self.world.insert_collider(shape.friction(FRICTION).collision_groups(groups), None);
            }
        }
        (self.world.gravity, self.world.integration_parameters.dt) = (Vec3::NEG_Y * gravity, delta);
        self.world.step();
    }
}
