//! What a mind is told in each tick, and what it can ask.

use crate::base::NodeId;
use crate::base::saved_state::{News, Source};
use crate::behaviour::search_map::Outlook;
use crate::perception::Memory;
use crate::tactics::PositionQuery;
use glam::Vec3;

/// How its body is getting on with the last stride.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Progress {
    #[default]
    Underway,
    Arrived,
    /// It is as near as it will get.
    Failed,
}

#[derive(Clone, Copy, Default)]
pub struct Senses {
    pub feet: Vec3,
    pub progress: Progress,
    /// For a door, a link or a platform, or on one.
    pub is_waiting: bool,
    pub news: Option<News>,
    pub memory: Option<(Memory, Source)>,
    /// Its suspicion of what it remembers, as a share of the threshold.
    pub alarm: f32,
    /// Each target has a level of its own.
    pub is_selective: bool,
    /// As `Alert::contact`.
    pub contact: Option<bool>,
    /// How far it has just been moved together with its level.
    pub shift: Vec3,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum RouteOrder {
    #[default]
    Loop,
    PingPong,
    Random,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Waypoint {
    pub place: Vec3,
    /// A unit direction, or zero for any.
    pub facing: Vec3,
    pub wait_time: f32,
    /// The whole angle of its sweep, in radians.
    pub look_around: f32,
}

pub trait GuardScene {
    /// The order of its route, and how many waypoints that has.
    fn route(&self) -> (RouteOrder, usize);
    fn waypoint(&self, index: usize) -> Option<Waypoint>;
    fn post(&self) -> Option<Vec3>;
    /// A unit direction.
    fn facing(&self) -> Vec3;
    fn outlooks(&self) -> Vec<Outlook>;

    /// False for a target that has been freed, is down or has become evidence.
    fn is_quarry(&self, target: NodeId) -> bool;
    /// The first piece of evidence in sight that is not known.
    fn evidence_in_sight(&self, is_known: impl Fn(NodeId) -> bool) -> Option<(NodeId, Vec3)>;
    fn hiding_spots_near(&self, center: Vec3, radius: f32) -> Vec<(NodeId, Vec3)>;
    /// A few of the nearest guards that would answer a cry for help.
    fn helpers(&self) -> Vec<(NodeId, Vec3)>;
    fn position_of(&self, node: NodeId) -> Option<Vec3>;
    /// As `Platform::ride_end`, for any lift.
    fn ride_end(&self, place: Vec3, rise: f32) -> Option<Vec3>;

    /// Whether a search of the mesh may be made in this tick.
    fn grants_search(&self) -> bool;
    /// `None` without a map. The places that it has taken itself are free.
    fn position_query<T>(&self, work: impl FnOnce(&mut PositionQuery) -> T) -> Option<T>;
    /// Whether no body but a character's is on a line.
    fn is_open(&self, from: Vec3, to: Vec3) -> bool;
}
