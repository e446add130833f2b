//! The timing of doors: when an opened leaf is out of the way, and when a door is shut again.

use super::RoundObstacle;
use crate::base::{NodeId, OrderedMap, tuning};
use crate::nav::world::{Door, NavWorld};
use glam::Vec3;
use std::collections::BTreeMap;

tuning! {
    /// When doors are shut.
    DOORS: DoorTuning {
        /// Seconds that a loaded door stays open, for its agents to find their paths again.
        resume_time: f32 = 1.0,
        /// The factor on a bystander's radius, within which the leaf would hit it.
        clearance: f32 = 1.25,
    }
}

/// What is known of a door that agents are using.
#[derive(Default)]
struct DoorUse {
    /// An agent has had it opened, so the last one through may shut it.
    is_found_shut: bool,
    /// Someone has needed it in this tick.
    is_needed: bool,
    /// Whether the leaf swings out at the back, and at the front.
    swept: [bool; 2],
    /// Seconds for which it stays open though nobody needs it.
    grace: f32,
}

#[derive(Default)]
pub struct Doors {
    /// Seconds until the leaf of each door that has just opened is out of the way.
    swinging: OrderedMap<NodeId, f32>,
    in_use: BTreeMap<NodeId, DoorUse>,
}

impl Doors {
    /// Starts the swing of a door that has just been opened.
    pub fn note_opened(&mut self, node: NodeId, door: &Door) {
        self.swinging.insert(node, door.access.open_time);
    }

    /// Whether a door is open, with its leaf out of the way.
    pub fn is_passable(&self, node: NodeId, door: &Door) -> bool {
        door.access.is_open && !self.swinging.contains_key(&node)
    }

    /// Seconds until an opening door's leaf is out of the way. `None` if it is not swinging.
    pub fn swing_left(&self, node: NodeId) -> Option<f32> {
        self.swinging.get(&node).copied()
    }

    /// Goes on with a swing that was saved, or broken off when the door left the tree.
    pub fn resume_swing(&mut self, node: NodeId, seconds: f32) {
        self.swinging.insert(node, seconds);
    }

    /// Keeps each door that agents have opened from shutting in this tick, if it `is_crowded`.
    pub fn hold_open(&mut self, nav: &NavWorld, is_crowded: impl Fn(&Door) -> bool) {
        for (&node, usage) in self.in_use.iter_mut().filter(|(_, usage)| usage.is_found_shut) {
            usage.is_needed |= nav.door(node).is_some_and(&is_crowded);
        }
    }

    /// Keeps a door open for this tick. `swept` tells whether the leaf swings out at the back, and at the front.
    pub fn note_use(&mut self, node: NodeId, swept: [bool; 2]) {
        let usage = self.in_use.entry(node).or_default();
        usage.is_needed = true;
        usage.swept = swept;
    }

    /// Notes that an agent has asked for a door to be opened.
    pub fn note_found_shut(&mut self, node: NodeId) {
        self.in_use.entry(node).or_default().is_found_shut = true;
    }

    /// Takes up a door that has been loaded or has come back into the tree, where its agents start afresh.
    pub fn resume(&mut self, node: NodeId, is_found_shut: bool) {
        self.swinging.swap_remove(&node);
        let usage = DoorUse { is_found_shut, grace: DOORS.resume_time, ..DoorUse::default() };
        self.in_use.insert(node, usage);
    }

    /// Counts down the grace of resumed doors. Call it only while agents have a map to plan on.
    pub fn spend_grace(&mut self, delta: f32) {
        self.in_use.values_mut().for_each(|usage| usage.grace -= delta);
    }

    pub(super) fn swing(&mut self, delta: f32) {
        self.swinging.retain(|_, time_left| {
            *time_left -= delta;
            *time_left > 1e-4
        });
    }

    /// Forgets the doors that nobody has needed in this tick, and calls `shut` for those that close behind.
    pub(super) fn close_unused(
        &mut self,
        nav: &NavWorld,
        bystanders: impl Iterator<Item = RoundObstacle> + Clone,
        mut shut: impl FnMut(NodeId),
    ) {
        self.in_use.retain(|&node, usage| {
            let Some(door) = nav.door(node) else { return false };
            if std::mem::take(&mut usage.is_needed) || usage.grace > 0.0 {
                return true;
            }
            if !(usage.is_found_shut && door.closes_behind && door.access.is_open) {
                return false;
            }
            let is_obstructed = bystanders.clone().any(|one| is_in_the_way(one, door, usage.swept));
            if !is_obstructed {
                shut(node);
            }
            is_obstructed
        });
    }
}

/// Whether a door's leaf would hit someone as it shuts.
fn is_in_the_way(bystander: RoundObstacle, door: &Door, swept: [bool; 2]) -> bool {
    let offset = door.offset_of(bystander.feet);
    let sweep = if swept[usize::from(offset.z > 0.0)] { door.size.x } else { 0.0 };
    let nearer = door.foot + (bystander.feet - door.foot).move_towards(Vec3::Y * offset.y, sweep);
    door.is_obstructed_by(nearer, DOORS.clearance * bystander.radius)
}
