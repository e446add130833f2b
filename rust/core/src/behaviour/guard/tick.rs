//! What a mind is given in each tick, what it can ask of the scene, and what it reports back.

use super::commands::MoveResult;
use super::route::{RouteOrder, Waypoint};
use super::settings::GuardSettings;
use super::teammates::Teammate;
use super::tuning::MIND;
use crate::base::NodeId;
use crate::behaviour::alert::{News, Source};
use crate::behaviour::blackboard::Blackboard;
use crate::behaviour::occupancy_map::FieldOfView;
use crate::nav::query::Path;
use crate::perception::Memory;
use crate::tactics::{Danger, PositionQuery};
use glam::Vec3;

/// Everything outside its mind that one guard uses in one tick.
pub struct GuardTick<'a, S> {
    pub guard: NodeId,
    pub settings: GuardSettings,
    pub senses: Senses,
    pub scene: &'a S,
    pub blackboard: &'a mut Blackboard,
    pub events: &'a mut Vec<GuardEvent>,
    /// The tick's length in seconds.
    pub delta: f32,
}

/// What a guard's body and alert report at the start of a tick.
#[derive(Clone, Copy)]
pub struct Senses {
    pub feet: Vec3,
    /// The direction in which lifts rise. It is zero in a view from above.
    pub up: Vec3,
    /// The velocity that the agent wanted in the last tick.
    pub velocity: Vec3,
    /// The guard flies or swims. Its `feet` are then its middle.
    pub flies: bool,
    /// Metres from a flier down to the ground, or 0.
    pub altitude: f32,
    pub move_result: MoveResult,
    /// The body is waiting for a door, a link or a platform, or is on one.
    pub is_waiting: bool,
    /// Others keep the body from walking.
    pub is_held_up: bool,
    /// The factor on every length in `tuning`, for a body that is much smaller or larger than a person.
    pub scale: f32,
    pub news: Option<News>,
    pub memory: Option<(Memory, Source)>,
    /// The guard's suspicion of what it remembers, as a share of the alert threshold.
    pub alarm: f32,
    /// The alert keeps a level of suspicion for each target.
    pub is_per_target: bool,
    /// `Some` while a target is detected, and `Some(true)` if it is really in sight.
    pub contact: Option<bool>,
    /// The offset from the origin of the guard's target to its feet.
    pub target_to_feet: Vec3,
    /// How far the guard has just been moved together with its level.
    pub shift: Vec3,
    /// Whom the guard follows, if that is in its world.
    pub leader: Option<Leader>,
}

/// The one that a companion follows.
#[derive(Clone, Copy, Debug)]
pub struct Leader {
    pub node: NodeId,
    pub feet: Vec3,
    /// The level part of its velocity.
    pub velocity: Vec3,
    /// The level unit direction in which it would shoot.
    pub facing: Vec3,
    /// The companion's place among all that follow this leader, from 0.
    pub slot: usize,
}

/// Something out of place that a guard has in sight.
#[derive(Clone, Copy, Debug)]
pub struct Find {
    pub node: NodeId,
    pub place: Vec3,
    /// The factor on the search that it calls for.
    pub severity: f32,
    pub is_door: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct HidingSpot {
    pub node: NodeId,
    pub place: Vec3,
    /// The chance that a searcher opens it without having seen anyone go in.
    pub check_chance: f32,
}

impl Default for Senses {
    fn default() -> Self {
        Self {
            feet: Vec3::ZERO,
            up: Vec3::ZERO,
            velocity: Vec3::ZERO,
            flies: false,
            altitude: 0.0,
            move_result: MoveResult::default(),
            is_waiting: false,
            is_held_up: false,
            scale: 1.0,
            news: None,
            memory: None,
            alarm: 0.0,
            is_per_target: false,
            contact: None,
            target_to_feet: Vec3::ZERO,
            shift: Vec3::ZERO,
            leader: None,
        }
    }
}

impl Senses {
    /// Whether the guard is looking at someone who raises its suspicion.
    pub(super) fn has_suspect_in_view(&self) -> bool {
        self.contact == Some(true) && self.alarm > 0.0
    }

    /// The part of a vector that lies along the floor.
    pub(super) fn level(&self, vector: Vec3) -> Vec3 {
        vector - self.up * vector.dot(self.up)
    }

    /// How far a place is from the guard, or from anywhere between a flier and the ground under it.
    pub(super) fn distance_to(&self, place: Vec3) -> f32 {
        let depth = (self.feet - place).dot(self.up).min(self.altitude).max(0.0);
        place.distance(self.feet - self.up * depth)
    }

    /// How near the guard comes to a place where it is to stand.
    pub(super) fn close_reach(&self) -> f32 {
        MIND.stand_tolerance * self.scale
    }

    /// How near the guard comes to a place that it only has to get to. Its agent may stop nearer.
    pub(super) fn loose_reach(&self) -> f32 {
        if self.scale < 1.0 { MIND.loose_tolerance * self.scale } else { f32::MAX }
    }
}

/// A moment at which a game may have the guard say something.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Remark {
    Saw,
    Heard,
    Lost,
    FoundBody,
    GaveUp,
    Danger,
    Odd,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GuardEvent {
    WaypointReached(usize),
    EvidenceFound(NodeId),
    /// The guard has come to this evidence, or to this door that it is to shut.
    EvidenceReached(NodeId),
    /// The guard has opened this hiding spot.
    Checked(NodeId),
    Remarked(Remark),
    /// The guard's alert is to be reset.
    CalmedDown,
    /// The guard has seen a teammate go down at this place.
    SawFall(Vec3),
    /// The guard has walked into someone whom it is looking for.
    Bumped(NodeId),
    /// A civilian has told this guard what it remembers.
    Told(NodeId, Memory),
}

/// The scene as one guard asks about it.
pub trait GuardScene {
    /// The order of the guard's route, and how many waypoints it has.
    fn route(&self) -> (RouteOrder, usize);
    fn waypoint(&self, index: usize) -> Option<Waypoint>;
    /// Where a guard without a route belongs.
    fn post(&self) -> Option<Vec3>;
    /// The unit direction that the guard faces.
    fn facing(&self) -> Vec3;
    fn fields_of_view(&self) -> Vec<FieldOfView>;

    /// False for a character that has been freed, is down or has become evidence.
    fn is_active(&self, character: NodeId) -> bool;
    /// Whether one of the guard's eyes has a clear line to a target in this very tick.
    fn has_in_sight(&self, target: NodeId) -> bool;
    /// The first piece of evidence or open door in sight that `is_wanted`.
    fn evidence_in_sight(&self, is_wanted: impl Fn(&Find) -> bool) -> Option<Find>;
    fn hiding_spots_near(&self, center: Vec3, radius: f32) -> Vec<HidingSpot>;
    /// The dangers that the guard has noticed, as they were at its last think.
    fn dangers(&self) -> &[Danger];
    /// Visits the guard's leader and those on its side, if they are near a point. It works only in a fight.
    fn for_each_teammate(&self, center: Vec3, radius: f32, visit: impl FnMut(&Teammate));
    /// The guard itself, as its teammates find it.
    fn own_figure(&self) -> Teammate;
    /// A few of the nearest guards that would answer a cry for help.
    fn helpers(&self) -> Vec<(NodeId, Vec3)>;
    fn position_of(&self, node: NodeId) -> Option<Vec3>;
    /// Where a rider at `place`, rising at this speed along `up`, will be when its lift next stops.
    fn ride_end(&self, place: Vec3, rise: f32, up: Vec3) -> Option<Vec3>;

    /// Takes one of the few position queries that all guards share in a tick. False if none is left.
    fn take_query_budget(&self) -> bool;
    /// Takes one of the even fewer searches for a covered approach. False if none is left.
    fn take_approach_budget(&self) -> bool;
    /// The guard's shortest path to a place.
    fn path_to(&self, goal: Vec3) -> Option<Path>;
    /// Runs `work` on the guard's map, or returns `None` without one. The guard's own claim counts as free.
    fn position_query<T>(&self, work: impl FnOnce(&mut PositionQuery) -> T) -> Option<T>;
    /// Whether nothing but characters is on the line of fire.
    fn is_line_clear(&self, from: Vec3, to: Vec3) -> bool;
}
