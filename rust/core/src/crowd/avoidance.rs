//! Keeps agents from walking into each other.

use super::agent::AgentKey;
use crate::base::{PointGrid, Random};
use crate::nav::mesh::BakeSettings;
use crate::nav::world::MapKey;
use dodgy_2d::AvoidanceOptions;
use glam::{Vec2, Vec3, Vec3Swizzles};
use slotmap::SecondaryMap;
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

/// Each with its squared distance.
type Neighbours<'a> = SmallVec<[(f32, &'a Body); MAX_NEIGHBOURS + 1]>;

/// What other agents see of one.
#[derive(Clone, Copy)]
pub(super) struct Body {
    pub map: MapKey,
    pub feet: Vec3,
    pub velocity: Vec2,
    /// The unit direction that it wants, or zero if it stands.
    pub heading: Vec2,
    /// The higher gives way less. `None` takes no part.
    pub priority: Option<f32>,
}

impl Body {
    pub fn standing(map: MapKey, feet: Vec3, priority: Option<f32>) -> Self {
        Self { map, feet, velocity: Vec2::ZERO, heading: Vec2::ZERO, priority }
    }
}

/// The bodies that take part, by place.
#[derive(Default)]
pub(super) struct Avoidance {
    bodies: Vec<Body>,
    numbers: SecondaryMap<AgentKey, u32>,
    points: Vec<(Vec3, u32)>,
    grid: PointGrid,
    seed: u64,
}

impl Avoidance {
    pub fn index<'a>(&mut self, bodies: impl Iterator<Item = (AgentKey, &'a Body)>, seed: u64) {
        self.seed = seed;
        self.bodies.clear();
        self.numbers.clear();
        self.points.clear();
        for ((key, body), number) in bodies.filter(|(_, body)| body.priority.is_some()).zip(0..) {
            self.bodies.push(*body);
            self.numbers.insert(key, number);
            self.points.push((body.feet, number));
        }
        self.grid.rebuild(&self.points, 3.0);
    }

    /// The nearest on its map and its storey, nearest first.
    fn neighbours(&self, number: u32, reach: f32, height: f32) -> Neighbours<'_> {
        let (own, mut near) = (&self.bodies[number as usize], Neighbours::new());
        self.grid.for_each_within(own.feet, reach, |other| {
            let body = &self.bodies[other as usize];
            let distance = body.feet.distance_squared(own.feet);
            if other != number
                && body.map == own.map
                && (body.feet.y - own.feet.y).abs() < height
                && (near.len() < MAX_NEIGHBOURS || distance < near[MAX_NEIGHBOURS - 1].0)
            {
                near.insert(
                    near.partition_point(|&(nearer, _)| nearer <= distance),
                    (distance, body),
                );
                near.truncate(MAX_NEIGHBOURS);
            }
        });
        near
    }

    /// The velocity nearest to `wanted` that keeps clear of the others.
    pub fn avoid(&self, key: AgentKey, wanted: Vec2, size: &BakeSettings, delta: f32) -> Vec2 {
        let Some(&number) = self.numbers.get(key) else { return wanted };
        let (own, speed, radius) =
            (&self.bodies[number as usize], wanted.length(), size.agent_radius);
        let near = self.neighbours(number, 2.0 * radius + speed * TIME_HORIZON, size.agent_height);
        if near.is_empty() {
            return wanted;
        }
        let time_step = delta.max(0.1);
        // Another is taken to be where this tick will leave it, or nobody would follow into the room
        // that it makes. Relative, for precision.
        let gap_to = |other: &Body| (other.feet - own.feet).xz() + other.velocity * delta;
        // The library would roll its own dice for a body that is met exactly in one time step, so the
        // seed sets such a body aside.
        let offset_of = |body: &Body| {
            if std::ptr::eq(body, own) {
                return Vec2::ZERO;
            }
            let gap = gap_to(body);
            let is_dead_centre = (gap - (own.velocity - body.velocity) * time_step).length() < 1e-4;
            if is_dead_centre || gap == Vec2::ZERO {
                let mut random = Random::with_seed(self.seed ^ u64::from(number) << 32);
                return gap + Vec2::from_angle(random.f32() * std::f32::consts::TAU) * 0.01;
            }
            gap
        };
        let agent = |body: &Body| dodgy_2d::Agent {
            position: offset_of(body).to_array().into(),
            velocity: body.velocity.to_array().into(),
            radius: radius * ELBOW_ROOM,
            avoidance_responsibility: if body.heading == Vec2::ZERO {
                1e-3
            } else {
                1.0 / body.priority.unwrap_or(1.0).clamp(1e-3, 1e3)
            },
        };
        let is_oncoming = |(_, other): &(f32, &Body)| {
            other.heading.dot(wanted) < -0.3 * speed
                && (other.feet - own.feet).xz().dot(wanted) > 0.0
        };
        let preferred = if near.iter().any(is_oncoming) {
            Vec2::from_angle(KEEP_RIGHT).rotate(wanted)
        } else {
            wanted
        };
        let others: SmallVec<[Cow<dodgy_2d::Agent>; MAX_NEIGHBOURS]> =
            near.iter().map(|(_, body)| Cow::Owned(agent(body))).collect();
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
            time_step,
            &options,
        );
        let velocity = Some(Vec2::from(velocity.to_array()))
            .filter(|velocity| velocity.is_finite())
            .unwrap_or(wanted);
        // In a crush no velocity is safe. The engine's bodies would stop dead on touching, so the step
        // is slid round the others here.
        let step = near.iter().rev().fold(velocity * delta, |step, (_, other)| {
            let (gap, apart) = (gap_to(other), other.feet.xz().distance(own.feet.xz()));
            let least = (2.0 * radius * CONTACT).min(apart + 0.1 * speed * delta);
            if step.distance(gap) < least {
                gap + (step - gap).normalize_or(Vec2::X) * least
            } else {
                step
            }
        });
        (step / delta).clamp_length_max(speed)
    }
}
