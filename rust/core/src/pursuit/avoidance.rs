//! Keeps agents from walking into each other.

use super::{NavMesh, Spot};
use crate::grid::PointGrid;
use dodgy_2d::{Agent, AvoidanceOptions};
use glam::{Vec2, Vec3, Vec3Swizzles};
use slab::Slab;
use smallvec::SmallVec;
use std::borrow::Cow;

/// Seconds ahead within which a collision is avoided.
const TIME_HORIZON: f32 = 0.6;
const MAX_NEIGHBOURS: usize = 6;
/// Radians that an agent bears right for someone coming the other way, so that crowds form lanes.
const KEEP_RIGHT: f32 = 0.9;
/// Agents keep this many radii apart, because bodies that touch slow each other down.
const ELBOW_ROOM: f32 = 1.15;
/// And at the very least this many.
const CONTACT: f32 = 1.05;

#[derive(Clone, Copy, Default)]
pub struct Walker {
    pub feet: Vec3,
    pub velocity: Vec2,
    /// The unit direction that it wants, or zero if it stands.
    pub heading: Vec2,
    /// The higher gives way less. `None` takes no part.
    pub priority: Option<f32>,
}

/// The agents of one map.
#[derive(Default)]
pub struct Crowd {
    pub walkers: Slab<Walker>,
    grid: PointGrid,
    points: Vec<(Vec3, u32)>,
}

impl Crowd {
    /// Call once a tick.
    pub fn index(&mut self) {
        self.points.clear();
        self.points.extend(
            self.walkers
                .iter()
                .filter(|(_, walker)| walker.priority.is_some())
                .map(|(slot, walker)| (walker.feet, slot as u32)),
        );
        self.grid.rebuild(&self.points, 3.0);
    }

    /// The velocity nearest to `wanted` that keeps clear of the others.
    pub fn avoid(&self, slot: usize, wanted: Vec2, [radius, height]: [f32; 2], delta: f32) -> Vec2 {
        let (own, speed) = (&self.walkers[slot], wanted.length());
        let mut near = SmallVec::<[(f32, &Walker); MAX_NEIGHBOURS + 1]>::new();
        self.grid.for_each_within(own.feet, 2.0 * radius + speed * TIME_HORIZON, |other| {
            let Some(walker) = self.walkers.get(other as usize).filter(|_| other as usize != slot)
            else {
                return;
            };
            let distance = walker.feet.distance_squared(own.feet);
            if (walker.feet.y - own.feet.y).abs() < height
                && (near.len() < MAX_NEIGHBOURS || distance < near[MAX_NEIGHBOURS - 1].0)
            {
                near.insert(
                    near.partition_point(|&(nearer, _)| nearer <= distance),
                    (distance, walker),
                );
                near.truncate(MAX_NEIGHBOURS);
            }
        });
        if near.is_empty() {
            return wanted;
        }
        let agent = |walker: &Walker| Agent {
            // Relative, for precision; and never the very same place, where the library would roll dice.
            position: Some((walker.feet - own.feet).xz())
                .filter(|&gap| gap != Vec2::ZERO || std::ptr::eq(walker, own))
                .unwrap_or(Vec2::from_angle(slot as f32) * 0.01)
                .to_array()
                .into(),
            velocity: walker.velocity.to_array().into(),
            radius: radius * ELBOW_ROOM,
            avoidance_responsibility: if walker.heading == Vec2::ZERO {
                1e-3
            } else {
                1.0 / walker.priority.unwrap_or(1.0).clamp(1e-3, 1e3)
            },
        };
        let is_oncoming = |(_, other): &(f32, &Walker)| {
            other.heading.dot(wanted) < -0.3 * speed
                && (other.feet - own.feet).xz().dot(wanted) > 0.0
        };
        let preferred = if near.iter().any(is_oncoming) {
            Vec2::from_angle(KEEP_RIGHT).rotate(wanted)
        } else {
            wanted
        };
        let others: SmallVec<[Cow<Agent>; MAX_NEIGHBOURS]> =
            near.iter().map(|(_, walker)| Cow::Owned(agent(walker))).collect();
        let options = AvoidanceOptions {
            obstacle_margin: 0.0,
            time_horizon: TIME_HORIZON,
            obstacle_time_horizon: TIME_HORIZON,
        };
        let velocity = agent(own).compute_avoiding_velocity(
            &others,
            &[],
            preferred.to_array().into(),
            speed,
            delta.max(0.1),
            &options,
        );
        let velocity = Some(Vec2::from(velocity.to_array()))
            .filter(|velocity| velocity.is_finite())
            .unwrap_or(wanted);
        // In a crush no velocity is safe. The engine's bodies would stop dead on touching, so the step
        // is slid round the others here.
        let step = near.iter().rev().fold(velocity * delta, |step, (_, other)| {
            let gap = (other.feet - own.feet).xz();
            let least = (2.0 * radius * CONTACT).min(gap.length() + 0.1 * speed * delta);
            if step.distance(gap) < least {
                gap + (step - gap).normalize_or(Vec2::X) * least
            } else {
                step
            }
        });
        (step / delta).clamp_length_max(speed)
    }
}

impl NavMesh {
    /// Avoidance knows nothing of walls and rims, so a swerve slides along them.
    pub fn slide(&self, from: Spot, velocity: Vec2) -> Vec2 {
        /// Metres ahead at which the mesh is checked.
        const FEELER: f32 = 0.3;
        let ahead = from.point + crate::motion::on_plane(velocity.normalize_or_zero() * FEELER);
        if self.is_walkable(from, ahead) {
            return velocity;
        }
        self.locate(ahead, FEELER, 1.0, 1.0)
            .map_or(Vec2::ZERO, |spot| (spot.point - from.point).xz() / FEELER * velocity.length())
    }
}
