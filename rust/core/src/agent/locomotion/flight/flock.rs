//! Avoidance among fliers, by optimal reciprocal collision avoidance (ORCA), which `dodgy_3d` solves.
//!
//! ORCA alone jams where two swarms meet in a window, because everyone gives way alike. So once a flier is held up,
//! one of each pair has the right of way: it keeps to its wish, and the other backs away from that wish. All who
//! are bound one way win against all who are bound the other, so the window is passed by one swarm after the other.
//! Where there is no room to pass, the loser backs out, and so do those that it backs into.

use super::sliding::Limit;
use super::tuning::{AVOIDANCE, FLIGHT};
use crate::base::{NodeId, PointGrid};
use crate::traffic::RoundObstacle;
use dodgy_3d::{Agent, AvoidanceOptions};
use glam::Vec3;
use smallvec::SmallVec;
use std::borrow::Cow;

/// The most neighbours that a flier avoids.
const MAX_NEIGHBOURS: usize = 6;
/// Of two fliers that are bound opposite ways, the one that goes more along this has the right of way. It is
/// askew, so that no corridor runs across it.
const FAVOURED: Vec3 = Vec3::new(0.81, 0.33, 0.47);

/// A flier, or some other body that fliers avoid, in one tick.
#[derive(Clone, Copy, Default)]
pub struct Member {
    /// The body's node, if it is not a flier. A flier does not avoid its own target.
    pub(super) node: Option<NodeId>,
    pub(super) target: Option<NodeId>,
    pub(super) position: Vec3,
    pub(super) radius: f32,
    pub(super) velocity: Vec3,
    pub(super) wish: Vec3,
    pub(super) max_speed: f32,
    /// The offset to the end of the flier's path.
    pub(super) way: Vec3,
    /// `None` takes no part in avoidance.
    pub(super) priority: Option<f32>,
    /// Seconds for which the flier has been held up, and for which it goes on backing out of a jam.
    pub(super) held_for: f32,
    pub(super) retreat_left: f32,
    pub(super) is_at_wall: bool,
}

impl Member {
    /// Whether this flier goes before another. `None` if the two share the avoiding.
    fn has_right_of_way(&self, other: &Self) -> Option<bool> {
        let [moves, other_moves] = [self, other].map(|one| one.wish != Vec3::ZERO);
        if self.retreat_left != other.retreat_left && !self.opposes(other) {
            return Some(self.retreat_left > other.retreat_left);
        }
        if self.held_for.max(other.held_for) < FLIGHT.patience
            && self.retreat_left == other.retreat_left
        {
            return None;
        }
        // Fliers that share a goal queue for it, but one that only hovers in the way makes room.
        if moves != other_moves {
            return (!self.shares_goal_with(other)).then_some(moves);
        }
        let lead = if self.opposes(other) {
            (self.way.normalize_or_zero() - other.way.normalize_or_zero()).dot(FAVOURED)
        } else {
            (self.position - other.position).dot(self.wish + other.wish)
        };
        Some((self.priority, lead) > (other.priority, 0.0))
    }

    fn shares_goal_with(&self, other: &Self) -> bool {
        (self.position + self.way).distance(other.position + other.way) < self.radius
    }

    fn opposes(&self, other: &Self) -> bool {
        self.way.dot(other.way) < 0.0
    }

    /// Seconds for which this flier has to back out, for another that it touches and that has the right of way.
    /// `away` leads from that one to this.
    fn retreat_time_for(&self, other: &Self, away: Vec3) -> f32 {
        let is_in_the_way = other.wish.dot(away) > 0.0;
        if other.retreat_left > 0.0 {
            return if is_in_the_way { other.retreat_left - AVOIDANCE.retreat_decay } else { 0.0 };
        }
        if self.opposes(other) {
            return if is_in_the_way && other.held_for > FLIGHT.patience {
                AVOIDANCE.retreat_time
            } else {
                0.0
            };
        }
        let is_wedged = self.held_for.min(other.held_for) > AVOIDANCE.wedge_time
            && self.is_at_wall
            && other.is_at_wall;
        if is_wedged { AVOIDANCE.retreat_time / 2.0 } else { 0.0 }
    }
}

/// What avoidance has made of one flier's wish.
#[derive(Default)]
pub(super) struct Steer {
    pub velocity: Vec3,
    pub contacts: SmallVec<[Limit; MAX_NEIGHBOURS]>,
    /// The direction in which the flier is to back out of a jam, and for how many seconds.
    pub retreat: Option<(Vec3, f32)>,
    /// Another flier rests close by, between this one and the goal that they share.
    pub is_behind_rester: bool,
}

/// All the fliers of a world.
#[derive(Default)]
pub struct Flock {
    members: Vec<Member>,
    steers: Vec<Steer>,
    points: Vec<(Vec3, u32)>,
    grid: PointGrid,
}

fn for_dodgy(vector: Vec3) -> dodgy_3d::Vec3 {
    vector.to_array().into()
}

impl Flock {
    /// Hands in a flier for this tick, and returns its number.
    pub fn add(&mut self, member: Member) -> usize {
        self.members.push(member);
        self.members.len() - 1
    }

    pub(super) fn steer_of(&self, index: usize) -> &Steer {
        &self.steers[index]
    }

    /// Steers all who have been handed in. `others` are the bodies that do not fly, each with its node if it has one.
    pub fn step(
        &mut self,
        others: impl Iterator<Item = (Option<NodeId>, RoundObstacle)>,
        up: Vec3,
        delta: f32,
    ) {
        let count = self.members.len();
        if count == 0 {
            return;
        }
        let reach_of = |one: &Member| {
            2.0 * AVOIDANCE.contact * one.radius + one.max_speed * AVOIDANCE.time_horizon
        };
        let cell = self.members.iter().map(reach_of).sum::<f32>() / count as f32;
        self.members.extend(others.map(|(node, RoundObstacle { feet, radius })| Member {
            node,
            position: feet + up * radius,
            radius,
            priority: Some(f32::INFINITY),
            ..Member::default()
        }));
        let Self { members, steers, points, grid } = self;
        points.clear();
        let avoided = members.iter().zip(0..).filter(|(one, _)| one.priority.is_some());
        points.extend(avoided.map(|(one, index)| (one.position, index)));
        grid.rebuild(points, cell / 2.0);
        let largest = members.iter().map(|one| one.radius).fold(0.0, f32::max);
        steers.clear();
        steers.extend(members[..count].iter().enumerate().map(|(index, own)| {
            let mut near = Vec::new();
            if own.priority.is_some() {
                let reach = reach_of(own) + largest - own.radius;
                // A crowd has enough neighbours close by, and the wide search would go through hundreds.
                for reach in [reach / 2.0, reach] {
                    near = nearest(index, members, grid, reach);
                    if near.len() == MAX_NEIGHBOURS {
                        break;
                    }
                }
            }
            steer(index, &near, members, delta)
        }));
        members.clear();
    }
}

/// The numbers of a flier's nearest neighbours within `reach`, each after its gap.
fn nearest(index: usize, members: &[Member], grid: &PointGrid, reach: f32) -> Vec<(f32, usize)> {
    let own = &members[index];
    let mut near: Vec<(f32, usize)> = Vec::new();
    grid.for_each_within(own.position, reach, |other| {
        let (number, other) = (other as usize, &members[other as usize]);
        let gap = own.position.distance(other.position) - other.radius;
        let place = near.partition_point(|&(nearer, _)| nearer <= gap);
        if place < MAX_NEIGHBOURS
            && number != index
            && (other.node.is_none() || other.node != own.target)
        {
            near.truncate(MAX_NEIGHBOURS - 1);
            near.insert(place, (gap, number));
        }
    });
    near
}

fn steer(index: usize, near: &[(f32, usize)], members: &[Member], delta: f32) -> Steer {
    let own = &members[index];
    let mut steer = Steer { velocity: own.wish, ..Steer::default() };
    let mut neighbours: SmallVec<[Cow<Agent>; MAX_NEIGHBOURS]> = SmallVec::new();
    let mut meets_oncoming = false;
    for &(_, number) in near {
        let other = &members[number];
        // Two on one spot part in directions that follow from their numbers, where dodgy would draw at random.
        let apart =
            Vec3::X.rotate_y((index + number) as f32) * if index < number { 1.0 } else { -1.0 };
        let offset = own.position - other.position + apart * 1e-3 * own.radius;
        let (normal, distance) = offset.normalize_and_length();
        let radii = own.radius + other.radius;
        let right_of_way = own.has_right_of_way(other).filter(|_| other.max_speed > 0.0);
        steer.is_behind_rester |= distance < AVOIDANCE.queue_distance * radii
            && other.wish == Vec3::ZERO
            && other.way.length() < own.way.length()
            && own.shares_goal_with(other);
        if distance < AVOIDANCE.contact * radii {
            let time =
                if right_of_way == Some(false) { own.retreat_time_for(other, normal) } else { 0.0 };
            if time > steer.retreat.map_or(own.retreat_left, |(_, longest)| longest) {
                steer.retreat = Some((normal, time));
            }
            steer.contacts.push(Limit::for_gap(
                normal,
                (distance - 1.01 * radii) / 2.0,
                own.radius,
                delta,
            ));
        }
        let is_closing =
            (own.wish - other.velocity).dot(normal).min((own.velocity - other.wish).dot(normal))
                < 0.0;
        if !is_closing {
            continue;
        }
        meets_oncoming |= own.wish.dot(other.wish) < 0.0 && own.wish.dot(normal) < 0.0;
        let [priority, other_priority] = [own, other].map(|one| one.priority.unwrap_or(0.0) + 1e-3);
        let (velocity, responsibility) = match right_of_way {
            _ if other.max_speed == 0.0 => (other.velocity, 0.0),
            Some(true) => (other.velocity, AVOIDANCE.right_of_way),
            Some(false) => (other.wish, 0.0),
            None => (other.velocity, priority / other_priority),
        };
        // Within the margin, ORCA would fling the two apart in one tick.
        let radius = (AVOIDANCE.margin * radii).min(0.99 * distance) - own.radius;
        neighbours.push(Cow::Owned(Agent {
            position: for_dodgy(-offset),
            velocity: for_dodgy(velocity),
            radius,
            avoidance_responsibility: responsibility,
        }));
    }
    if !neighbours.is_empty() {
        let wish = own.wish
            + own.wish.cross(Vec3::Y) * if meets_oncoming { AVOIDANCE.keep_right } else { 0.0 };
        let agent = Agent {
            position: dodgy_3d::Vec3::ZERO,
            velocity: for_dodgy(own.velocity),
            radius: own.radius,
            avoidance_responsibility: 1.0,
        };
        let options = AvoidanceOptions { time_horizon: AVOIDANCE.time_horizon };
        let most = if own.wish == Vec3::ZERO {
            own.max_speed
        } else {
            own.wish.length().max(own.max_speed / 2.0)
        };
        let velocity =
            agent.compute_avoiding_velocity(&neighbours, for_dodgy(wish), most, delta, &options);
        steer.velocity = Some(Vec3::from(velocity.to_array()))
            .filter(|velocity| velocity.is_finite())
            .unwrap_or(own.wish);
    }
    steer
}
