//! Keeps agents from walking into each other, and into obstacles.

use super::right_of_way::Push;
use crate::base::{PointGrid, Random, flat_distance};
use dodgy_2d::AvoidanceOptions;
use glam::{Vec2, Vec3, Vec3Swizzles};
use smallvec::SmallVec;
use std::borrow::Cow;

/// Seconds ahead within which a collision is avoided.
const TIME_HORIZON: f32 = 0.6;
const MAX_NEIGHBOURS: usize = 6;
/// Radians that an agent bears right for someone coming the other way, so that crowds form lanes.
const KEEP_RIGHT: f32 = 0.9;
/// Agents keep this many radii apart, because bodies that touch slow each other down.
pub(super) const ELBOW_ROOM: f32 = 1.15;
/// And at the very least this many.
const CONTACT: f32 = 1.05;

/// The numbers of some bodies, nearest first.
pub(super) type Neighbours = SmallVec<[u32; MAX_NEIGHBOURS]>;

/// What agents see of one another, or of an obstacle.
#[derive(Clone, Copy, Default)]
pub(super) struct Body {
    /// An obstacle's may be at its middle.
    pub feet: Vec3,
    pub radius: f32,
    pub height: f32,
    /// Over its floor.
    pub velocity: Vec2,
    /// The unit direction that it wants, or zero if it stands.
    pub heading: Vec2,
    /// The higher gives way less. `None` takes no part.
    pub priority: Option<f32>,
    pub is_obstacle: bool,
    /// Its body did not take the last tick's velocity, so others do not count on that.
    pub is_pinned: bool,
    /// It stands only until someone wants to get by.
    pub makes_room: bool,
    pub destination: Option<Vec3>,
    pub push: Option<Push>,
    /// Its place among those that take part.
    pub number: u32,
}

impl Body {
    pub fn of_obstacle(center: Vec3, radius: f32, velocity: Vec2) -> Self {
        let heading = if velocity.length() > radius { velocity.normalize() } else { Vec2::ZERO };
        let push = Push::of_obstacle(heading);
        Self {
            feet: center,
            radius,
            velocity,
            heading,
            priority: Some(1.0),
            is_obstacle: true,
            push,
            ..Self::default()
        }
    }

    /// How far apart two bodies like to keep their middles.
    pub fn clearance(&self, other: &Self) -> f32 {
        (self.radius + other.radius) * ELBOW_ROOM
    }

    pub fn shares_storey_with(&self, other: &Self) -> bool {
        let rise = other.feet.y - self.feet.y;
        rise < self.height
            && -rise < if other.is_obstacle { self.height / 2.0 } else { other.height }
    }

    /// Whether it is what someone with this goal is after.
    pub fn is_at(&self, goal: Vec3) -> bool {
        flat_distance(self.feet, goal)
            < if self.is_obstacle { self.radius } else { self.radius / 2.0 }
    }
}

/// The bodies that take part, by place.
#[derive(Default)]
pub(super) struct Avoidance {
    bodies: Vec<Body>,
    points: Vec<(Vec3, u32)>,
    grid: PointGrid,
    /// The grid holds the bodies up to this radius. The few that are far larger would widen every search.
    largest: f32,
    giants: Vec<u32>,
    seed: u64,
}

impl Avoidance {
    pub fn clear(&mut self, seed: u64) {
        self.seed = seed;
        self.bodies.clear();
    }

    pub fn add(&mut self, body: &mut Body) {
        body.number = self.bodies.len() as u32;
        let velocity = if body.is_pinned { Vec2::ZERO } else { body.velocity };
        self.bodies.extend(body.priority.map(|_| Body { velocity, ..*body }));
    }

    pub fn index(&mut self) {
        let mean = self.bodies.iter().map(|body| body.radius).sum::<f32>()
            / self.bodies.len().max(1) as f32;
        self.points.clear();
        self.giants.clear();
        self.largest = 0.0;
        for body in &self.bodies {
            if body.radius > 4.0 * mean {
                self.giants.push(body.number);
            } else {
                self.largest = self.largest.max(body.radius);
                self.points.push((body.feet, body.number));
            }
        }
        self.grid.rebuild(&self.points, 7.5 * mean);
    }

    pub fn body(&self, number: u32) -> &Body {
        &self.bodies[number as usize]
    }

    /// Visits the others on a body's storey that are within `reach` of touching it, with that gap.
    /// Whoever is at its `target` is not in its way.
    pub fn for_each_near(
        &self,
        own: &Body,
        reach: f32,
        target: Option<Vec3>,
        mut visit: impl FnMut(&Body, f32),
    ) {
        let mut offer = |number: u32| {
            let other = self.body(number);
            let gap = flat_distance(other.feet, own.feet) - own.radius - other.radius;
            if number != own.number
                && gap <= reach
                && own.shares_storey_with(other)
                && target.is_none_or(|goal| !other.is_at(goal))
            {
                visit(other, gap);
            }
        };
        self.grid.for_each_within(own.feet, reach + own.radius + self.largest, &mut offer);
        self.giants.iter().copied().for_each(offer);
    }

    pub fn neighbours(&self, own: &Body, speed: f32, target: Option<Vec3>) -> Neighbours {
        let (mut near, mut count) = ([(f32::INFINITY, 0); MAX_NEIGHBOURS], 0);
        let reach = (speed * TIME_HORIZON).max(4.0 * own.radius);
        self.for_each_near(own, reach, target, |other, gap| {
            let mut place = count.min(MAX_NEIGHBOURS - 1);
            if gap < near[place].0 {
                while place > 0 && gap < near[place - 1].0 {
                    near[place] = near[place - 1];
                    place -= 1;
                }
                near[place] = (gap, other.number);
                count = MAX_NEIGHBOURS.min(count + 1);
            }
        });
        Neighbours::from_buf_and_len(near.map(|(_, number)| number), count)
    }

    /// The velocity nearest to `wanted` that keeps clear of the others.
    pub fn avoid(&self, own: &Body, near: &Neighbours, wanted: Vec2, delta: f32) -> Vec2 {
        let (speed, time_step) = (wanted.length(), delta.max(0.1));
        let (numbers, near) = (near, || near.iter().map(|&number| self.body(number)));
        // The library would roll its own dice for a body that is met exactly in one time step, so the
        // seed sets such a body aside.
        let offset_of = |body: &Body| {
            let gap = gap_between(own, body, delta);
            let is_dead_centre = (gap - (own.velocity - body.velocity) * time_step).length() < 1e-4;
            if is_dead_centre || gap == Vec2::ZERO {
                let mut random = Random::with_seed(self.seed ^ u64::from(own.number) << 32);
                return gap + Vec2::from_angle(random.f32() * std::f32::consts::TAU) * 0.01;
            }
            gap
        };
        let agent = |body: &Body, position: Vec2| dodgy_2d::Agent {
            position: position.to_array().into(),
            velocity: body.velocity.to_array().into(),
            radius: body.radius * ELBOW_ROOM,
            avoidance_responsibility: if body.heading == Vec2::ZERO || body.is_obstacle {
                1e-3
            } else {
                1.0 / body.priority.unwrap_or(1.0).clamp(1e-3, 1e3)
            },
        };
        let is_oncoming = |other: &Body| {
            other.heading.dot(wanted) < -0.3 * speed
                && (other.feet - own.feet).xz().dot(wanted) > 0.0
        };
        let preferred = if near().any(is_oncoming) {
            Vec2::from_angle(KEEP_RIGHT).rotate(wanted)
        } else {
            wanted
        };
        let others: SmallVec<[Cow<dodgy_2d::Agent>; MAX_NEIGHBOURS]> =
            near().map(|body| Cow::Owned(agent(body, offset_of(body)))).collect();
        let options = AvoidanceOptions {
            obstacle_margin: 0.0,
            time_horizon: TIME_HORIZON,
            obstacle_time_horizon: TIME_HORIZON,
        };
        let velocity = agent(own, Vec2::ZERO).compute_avoiding_velocity(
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
        self.slide_round(own, numbers, velocity, speed, delta)
    }

    /// In a crush no velocity is safe. The engine's bodies would stop dead on touching, so the step is
    /// slid round the others here, at up to `speed`.
    pub fn slide_round(
        &self,
        own: &Body,
        near: &Neighbours,
        velocity: Vec2,
        speed: f32,
        delta: f32,
    ) -> Vec2 {
        let step = near.iter().rev().map(|&number| self.body(number)).fold(
            velocity * delta,
            |step, other| {
                let (gap, apart) =
                    (gap_between(own, other, delta), flat_distance(other.feet, own.feet));
                let least =
                    ((own.radius + other.radius) * CONTACT).min(apart + 0.1 * speed * delta);
                if step.distance(gap) < least {
                    gap + (step - gap).normalize_or(Vec2::X) * least
                } else {
                    step
                }
            },
        );
        (step / delta).clamp_length_max(speed)
    }

    /// Shortens a velocity that cannot be turned, so that it runs into nobody.
    pub fn stop_short(&self, own: &Body, near: &Neighbours, velocity: Vec2, delta: f32) -> Vec2 {
        let (heading, speed) = velocity.normalize_and_length();
        let free =
            near.iter().map(|&number| self.body(number)).fold(speed * delta, |free, other| {
                let gap = gap_between(own, other, delta);
                let (ahead, depth) = (
                    gap.dot(heading),
                    (own.radius + other.radius).powi(2) - gap.perp_dot(heading).powi(2),
                );
                if ahead > 0.1 * gap.length() && depth > 0.0 {
                    free.min((ahead - depth.sqrt()).max(0.0))
                } else {
                    free
                }
            });
        if free < speed * delta { heading * free / delta } else { velocity }
    }
}

/// Another is taken to be where this tick will leave it, or nobody would follow into the room that it
/// makes. Relative, for precision.
fn gap_between(own: &Body, other: &Body, delta: f32) -> Vec2 {
    (other.feet - own.feet).xz() + other.velocity * delta
}
