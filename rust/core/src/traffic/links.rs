//! Queues for ladders and placed links, and the count of who is on each.

use super::claim::{Claimant, Stage, Want};
use crate::base::{NodeId, OrderedMap};
use crate::nav::world::{Feature, NavWorld};
use glam::Vec3;

/// A capacity of 0 is any number.
fn has_room(users: usize, capacity: usize) -> bool {
    capacity == 0 || users < capacity
}

/// How agents have to take turns on a link.
#[derive(Clone, Copy, Default)]
pub struct LinkRule {
    /// How many may be on it at once. 0 is any number.
    pub capacity: usize,
    /// They go one way at a time, and keep a body's length apart.
    pub is_single_file: bool,
}

impl LinkRule {
    /// `None` if the node's link needs no queue. Agents that do not avoid others pass through them on a ladder.
    pub fn of(nav: &NavWorld, node: NodeId, avoids: bool) -> Option<Self> {
        let rule = match *nav.features().get(&node)? {
            Feature::Ladder { capacity, .. } => {
                Self { capacity, is_single_file: avoids || capacity > 0 }
            }
            Feature::Links { capacity, .. } => Self { capacity, is_single_file: false },
            _ => return None,
        };
        (rule.capacity > 0 || rule.is_single_file).then_some(rule)
    }
}

/// Tells each claimant of a link to go or to wait. `queue` is oldest first.
pub fn serve_link(queue: &mut [Claimant], LinkRule { capacity, is_single_file }: LinkRule) {
    let heading = |one: &Claimant| {
        if let Want::Link(heading) = one.claim.want { heading } else { Vec3::ZERO }
    };
    let spacing = |one: &Claimant| {
        let steepness = heading(one).normalize_or_zero().y.abs();
        (2.3 * one.claim.radius).max(one.height * 1.1 * steepness)
    };
    let mut is_passed_over = false;
    for at in 0..queue.len() {
        let one = &queue[at];
        let mut others = queue.iter().filter(|other| other.claim.stage != Stage::Waiting);
        let is_same_way = |other: &Claimant| heading(other).dot(heading(one)) > 0.0;
        match one.claim.stage {
            Stage::UnderWay => {
                let is_too_close = |other: &Claimant| {
                    other.claim.stage == Stage::UnderWay
                        && other.claim.since < one.claim.since
                        && other.feet.distance(one.feet) < spacing(one)
                };
                queue[at].claim.hold = (is_single_file && others.any(is_too_close)).then_some(0.0);
            }
            Stage::Granted => queue[at].claim.grant(),
            Stage::Waiting => {
                // On a ladder with several stops, another may have come far and still be below it.
                let is_well_ahead = |other: &Claimant| {
                    let lead = (other.feet - one.feet).dot(heading(one).normalize_or_zero());
                    is_same_way(other) && other.travelled.min(lead) > spacing(one)
                };
                is_passed_over |= !has_room(others.clone().count(), capacity)
                    || is_single_file && !others.all(is_well_ahead);
                let is_in_line =
                    |other: &&Claimant| other.claim.stage == Stage::Waiting && is_same_way(other);
                let place = queue[..at].iter().filter(is_in_line).count();
                if is_passed_over {
                    queue[at].claim.queue_at(place)
                } else {
                    queue[at].claim.grant()
                }
            }
        }
    }
}

#[derive(Default)]
struct Users {
    /// How many were on it in the last tick, or have got on since.
    known: usize,
    /// How many have said in this tick that they are on it.
    confirmed: usize,
}

/// Counts the agents on each link and platform, for those who have to know at once whether there is
/// room. A jump onto a moving platform cannot wait for a turn in a queue.
#[derive(Default)]
pub struct Occupancy(OrderedMap<NodeId, Users>);

impl Occupancy {
    /// Call it in each tick in which an agent is on something.
    pub fn occupy(&mut self, node: NodeId) {
        self.0.entry(node).or_default().confirmed += 1;
    }

    /// Takes a place on a link or a platform, if there is one.
    pub fn try_enter(&mut self, node: NodeId, capacity: usize) -> bool {
        let users = self.0.entry(node).or_default();
        let is_admitted = has_room(users.known, capacity);
        if is_admitted {
            users.known += 1;
            users.confirmed += 1;
        }
        is_admitted
    }

    pub(super) fn begin_tick(&mut self) {
        self.0.retain(|_, users| {
            users.known = std::mem::take(&mut users.confirmed);
            users.known > 0
        });
    }
}
