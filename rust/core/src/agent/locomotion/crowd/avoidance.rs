//! Local avoidance by optimal reciprocal collision avoidance (ORCA), which `dodgy_2d` solves. The nearest
//! bodies and walls each rule out a half-plane of velocities, and an agent takes the remaining one that is
//! nearest to its wish. Walls are never given up, even in a crush.
//!
//! ORCA cannot get anyone into the middle of a group that stands. So agents that have settled on places of
//! their own use separation steering instead: they are shouldered aside just far enough, and step back.

use super::body::{AvoidanceBody, BODY, MAX_NEIGHBOURS, NearBodies};
use super::props::{PropFilter, PropTag};
use super::walls::Walls;
use crate::agent::movement::MoveRequest;
use crate::base::{PointGrid, Random, flat_distance, tuning};
use dodgy_2d::AvoidanceOptions;
use glam::{Vec2, Vec3, Vec3Swizzles};
use smallvec::SmallVec;
use std::borrow::Cow;

tuning! {
    /// A distance between two bodies is measured between their middles, as a multiple of their summed radii.
    SETTINGS: AvoidanceSettings {
        /// Seconds ahead within which a collision with a body is avoided. More makes agents timid in a crowd.
        time_horizon: f32 = 0.6,
        /// Seconds ahead within which a wall is avoided. Paths touch walls, so more would slow every corner.
        wall_time_horizon: f32 = 0.1,
        /// Seconds in which bodies that overlap move apart. No horizon for bodies is shorter.
        parting_time: f32 = 0.1,
        /// Radians that an agent bears right for someone who comes the other way, so that crowds form lanes.
        keep_right: f32 = 0.9,
        /// Radii of free ground that it needs to bear right in full. Bearing into a door frame would jam it.
        keep_right_room: f32 = 2.0,
        /// The distance that agents keep even in a crush.
        contact: f32 = 1.05,
        /// The distance that a settled agent keeps from someone who passes beside it.
        passing_distance: f32 = 1.2,
        /// The distance that it adds for someone who comes straight at it.
        head_on_distance: f32 = 0.2,
        /// The distance that settled agents keep from each other. Above `BODY.clearance` they would never rest.
        settled_distance: f32 = 1.12,
        /// The share of its speed at which a settled agent steps back. More knocks its neighbours away.
        return_speed: f32 = 0.5,
        /// The share of its speed under which a push does not move a settled agent.
        least_push: f32 = 0.02,
        /// The multiple of the mean radius above which a body is kept out of the grid. More widens every
        /// search.
        giant_size: f32 = 4.0,
        /// The side of the grid's cells, in mean radii. It changes only the cost of finding neighbours.
        cell_size: f32 = 7.5,
        /// Radii within which even a slow agent sees its neighbours. Less hides a fast one until it is
        /// too late.
        least_reach: f32 = 4.0,
        /// The cosine between two headings under which they count as opposed. Near 0 agents bear right
        /// for those who only cross.
        oncoming_cosine: f32 = -0.3,
        /// The share of its speed at which an agent leaves a body that it overlaps. More makes a crush
        /// burst apart.
        parting_share: f32 = 0.1,
        /// The cosine above which a body is ahead, and can stop a step. At 0 one that is alongside would
        /// stop it too.
        ahead_cosine: f32 = 0.1,
    }
}

/// Tells who is in an agent's way. Its own target is not.
pub(super) struct NeighbourFilter<'a> {
    pub request: Option<&'a MoveRequest>,
    pub props: &'a PropFilter,
}

/// The bodies that take part in avoidance, in a grid for finding neighbours.
#[derive(Default)]
pub(super) struct Avoidance {
    bodies: Vec<AvoidanceBody>,
    points: Vec<(Vec3, u32)>,
    grid: PointGrid,
    /// The grid holds the bodies up to this radius. The few that are far larger would widen every search.
    largest: f32,
    giants: Vec<u32>,
    /// The last of the bodies are these props.
    props: Vec<PropTag>,
    seed: u64,
}

impl Avoidance {
    pub fn clear(&mut self, seed: u64) {
        self.seed = seed;
        self.bodies.clear();
        self.props.clear();
    }

    pub fn add(&mut self, body: &mut AvoidanceBody) {
        body.number = self.bodies.len() as u32;
        let velocity = if body.is_pinned { Vec2::ZERO } else { body.velocity };
        if body.priority.is_some() {
            self.bodies.push(AvoidanceBody { velocity, ..*body });
        }
    }

    /// Call it after the last `add`.
    pub fn add_prop(&mut self, mut body: AvoidanceBody, tag: PropTag) {
        self.add(&mut body);
        self.props.push(tag);
    }

    pub fn index(&mut self) {
        let mean = self.bodies.iter().map(|body| body.radius).sum::<f32>()
            / self.bodies.len().max(1) as f32;
        self.points.clear();
        self.giants.clear();
        self.largest = 0.0;
        for body in &self.bodies {
            if body.radius > SETTINGS.giant_size * mean {
                self.giants.push(body.number);
            } else {
                self.largest = self.largest.max(body.radius);
                self.points.push((body.feet, body.number));
            }
        }
        self.grid.rebuild(&self.points, SETTINGS.cell_size * mean);
    }

    pub fn body(&self, number: u32) -> &AvoidanceBody {
        &self.bodies[number as usize]
    }

    /// Visits the others on a body's storey that are within `reach` of touching it, with that gap.
    pub fn for_each_near(
        &self,
        own: &AvoidanceBody,
        reach: f32,
        filter: &NeighbourFilter,
        mut visit: impl FnMut(&AvoidanceBody, f32),
    ) {
        let mut offer = |number: u32| {
            let other = self.body(number);
            let gap = flat_distance(other.feet, own.feet) - own.radius - other.radius;
            if number != own.number
                && gap <= reach
                && own.shares_storey_with(other)
                && self.is_heeded(other, filter)
            {
                visit(other, gap);
            }
        };
        self.grid.for_each_within(own.feet, reach + own.radius + self.largest, &mut offer);
        self.giants.iter().copied().for_each(offer);
    }

    fn is_heeded(&self, other: &AvoidanceBody, filter: &NeighbourFilter) -> bool {
        let is_at_goal = || filter.request.is_some_and(|request| other.is_at(request.goal));
        match (other.number as usize + self.props.len()).checked_sub(self.bodies.len()) {
            // A game that follows the player by its position names no target.
            Some(prop) => filter.props.heeds(&self.props[prop]) && !is_at_goal(),
            None => filter.request.is_none_or(|request| request.target.is_none()) || !is_at_goal(),
        }
    }

    pub fn neighbours(
        &self,
        own: &AvoidanceBody,
        speed: f32,
        filter: &NeighbourFilter,
    ) -> NearBodies {
        let mut near = [(f32::INFINITY, 0); MAX_NEIGHBOURS];
        let mut count = 0;
        let reach = (speed * SETTINGS.time_horizon).max(SETTINGS.least_reach * own.radius);
        self.for_each_near(own, reach, filter, |other, gap| {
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
        NearBodies::from_buf_and_len(near.map(|(_, number)| number), count)
    }

    fn bodies_of(&self, near: &NearBodies) -> impl DoubleEndedIterator<Item = &AvoidanceBody> {
        near.iter().map(|&number| self.body(number))
    }

    /// The velocity nearest to `wanted` that keeps clear of the others and of the walls. The agent stops
    /// after `distance_left`, so whoever is beyond that is not in its way.
    pub fn avoid(
        &self,
        own: &AvoidanceBody,
        near: &NearBodies,
        walls: &Walls,
        wanted: Vec2,
        distance_left: f32,
        delta: f32,
    ) -> Vec2 {
        let (direction, speed) = wanted.normalize_and_length();
        let is_oncoming = |other: &AvoidanceBody| {
            let gap = (other.feet - own.feet).xz();
            !other.is_settled
                && other.heading.dot(direction) < SETTINGS.oncoming_cosine
                && gap.dot(direction) > 0.0
                && gap.length() < distance_left
        };
        let mut preferred = wanted;
        if self.bodies_of(near).any(is_oncoming) {
            let right = Vec2::from_angle(SETTINGS.keep_right).rotate(direction);
            let room = walls.free_share(right * SETTINGS.keep_right_room * own.radius);
            preferred = Vec2::from_angle(SETTINGS.keep_right * room).rotate(wanted);
        }

        let time_step = SETTINGS.parting_time.max(delta);
        let as_seen = |other: &AvoidanceBody| {
            let mut agent = orca_agent(other, self.offset_of(own, other, time_step, delta));
            // A settled agent will make room, so it is enough to aim past its middle.
            if other.is_settled && !other.is_rival_of(own) {
                agent.radius = 0.0;
            }
            Cow::Owned(agent)
        };
        let others: SmallVec<[_; MAX_NEIGHBOURS]> = self.bodies_of(near).map(as_seen).collect();
        let options = AvoidanceOptions {
            // The mesh already keeps an agent's radius from the walls.
            obstacle_margin: 0.0,
            time_horizon: (distance_left / speed)
                .clamp(SETTINGS.parting_time, SETTINGS.time_horizon),
            obstacle_time_horizon: SETTINGS.wall_time_horizon.max(delta),
        };
        let solve = |obstacles: &[Cow<dodgy_2d::Obstacle>]| {
            let velocity = orca_agent(own, Vec2::ZERO).compute_avoiding_velocity(
                &others,
                obstacles,
                preferred.to_array().into(),
                speed,
                time_step,
                &options,
            );
            let velocity = Vec2::from(velocity.to_array());
            if velocity.is_finite() { velocity } else { wanted }
        };
        // Walls are costly to gather, and a velocity that meets none is also the best one with them.
        let mut velocity = solve(&[]);
        if velocity != wanted && walls.block(velocity * options.obstacle_time_horizon) {
            velocity = solve(&walls.obstacles_within(speed * options.obstacle_time_horizon));
        }
        self.slide_round(own, near, velocity, speed, delta)
    }

    /// Where ORCA is told that another body is. The library would roll its own dice for a body that is
    /// met exactly in one time step, so the seed sets such a body aside.
    fn offset_of(
        &self,
        own: &AvoidanceBody,
        other: &AvoidanceBody,
        time_step: f32,
        delta: f32,
    ) -> Vec2 {
        let gap = gap_between(own, other, delta);
        let is_dead_centre = (gap - (own.velocity - other.velocity) * time_step).length() < 1e-4;
        if !is_dead_centre && gap != Vec2::ZERO {
            return gap;
        }
        let mut random = Random::with_seed(self.seed ^ u64::from(own.number) << 32);
        gap + Vec2::from_angle(random.f32() * std::f32::consts::TAU) * 0.01
    }

    /// The velocity of a settled agent: back to its place, as `wanted`, and away from whoever presses on it.
    pub fn make_room(
        &self,
        own: &AvoidanceBody,
        near: &NearBodies,
        wanted: Vec2,
        speed: f32,
        delta: f32,
    ) -> Vec2 {
        let mut step = wanted.clamp_length_max(speed * SETTINGS.return_speed) * delta;
        // The nearest body comes last, so that its push is not undone by another's.
        for other in self.bodies_of(near).rev() {
            let stands = other.heading == Vec2::ZERO && other.velocity == Vec2::ZERO;
            if stands || other.is_obstacle || own.is_rival_of(other) {
                continue;
            }
            let (away, apart) = (step - gap_between(own, other, delta)).normalize_and_length();
            let radii = own.radius + other.radius;
            if other.is_settled {
                step += away * (radii * SETTINGS.settled_distance - apart).max(0.0) / 2.0;
            } else if other.heading != Vec2::ZERO {
                // Someone who only backed away would be driven along in front of the other.
                let aside = other.heading.perp() * other.heading.perp_dot(away).signum();
                let ahead = away.dot(other.heading).max(0.0);
                let distance = SETTINGS.passing_distance + SETTINGS.head_on_distance * ahead;
                step += (away + aside * ahead).normalize_or_zero()
                    * (radii * distance - apart).max(0.0);
            }
        }
        if wanted == Vec2::ZERO && step.length() < SETTINGS.least_push * speed * delta {
            return Vec2::ZERO;
        }
        self.slide_round(own, near, (step / delta).clamp_length_max(speed), speed, delta)
    }

    /// In a crush no velocity is safe. The engine's bodies would stop dead on touching, so the step is
    /// slid round the others here, at up to `speed`.
    pub fn slide_round(
        &self,
        own: &AvoidanceBody,
        near: &NearBodies,
        velocity: Vec2,
        speed: f32,
        delta: f32,
    ) -> Vec2 {
        let mut step = velocity * delta;
        for other in self.bodies_of(near).rev() {
            let gap = gap_between(own, other, delta);
            // Bodies that overlap already part gently.
            let parted =
                flat_distance(other.feet, own.feet) + SETTINGS.parting_share * speed * delta;
            let least = ((own.radius + other.radius) * SETTINGS.contact).min(parted);
            if step.distance(gap) < least {
                step = gap + (step - gap).normalize_or(Vec2::X) * least;
            }
        }
        (step / delta).clamp_length_max(speed)
    }

    /// Shortens a velocity that cannot be turned, so that it runs into nobody.
    pub fn stop_short(
        &self,
        own: &AvoidanceBody,
        near: &NearBodies,
        velocity: Vec2,
        delta: f32,
    ) -> Vec2 {
        let (heading, speed) = velocity.normalize_and_length();
        let mut free = speed * delta;
        for other in self.bodies_of(near) {
            let gap = gap_between(own, other, delta);
            let ahead = gap.dot(heading);
            let depth_squared = (own.radius + other.radius).powi(2) - gap.perp_dot(heading).powi(2);
            if ahead > SETTINGS.ahead_cosine * gap.length() && depth_squared > 0.0 {
                free = free.min((ahead - depth_squared.sqrt()).max(0.0));
            }
        }
        if free < speed * delta { heading * free / delta } else { velocity }
    }
}

fn orca_agent(body: &AvoidanceBody, position: Vec2) -> dodgy_2d::Agent {
    let stands = body.heading == Vec2::ZERO || body.is_obstacle;
    let priority = if stands { 1e3 } else { body.priority.unwrap_or(1.0).clamp(1e-3, 1e3) };
    dodgy_2d::Agent {
        position: position.to_array().into(),
        velocity: body.velocity.to_array().into(),
        radius: body.radius * BODY.clearance,
        avoidance_responsibility: 1.0 / priority,
    }
}

/// The offset to where another body will be after this tick. Its present place would keep everyone from
/// following into the room that it makes.
fn gap_between(own: &AvoidanceBody, other: &AvoidanceBody, delta: f32) -> Vec2 {
    (other.feet - own.feet).xz() + other.velocity * delta
}
