//! The state of one member of a horde, packed for the passes that go over thousands.

use crate::nav::mesh::{Location, NONE, PolygonRef};
use glam::{Vec2, Vec3};

/// A member's id, which one horde never gives twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MemberId(pub u64);

pub(super) const NO_TARGET: u16 = u16::MAX;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Activity {
    Arrived,
    /// The member stands at a shut door, or as near to its target as it can get.
    Halted,
    /// The member stands behind others who have come to rest.
    Blocked,
    Walking,
    /// The member waits for its turn on a link.
    Queued,
    OnLink,
    /// The member has no ground yet.
    Unplaced,
    Thrown,
    /// The member has been despawned, and is dropped at the next sort.
    Gone,
}

/// One member. Floats follow its position, because vector code reads past that, and small integers would be slow denormals.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct HordeMember {
    pub position: Vec3,
    pub phase: f32,
    /// The motion of each tick for which the member coasts.
    pub step: Vec3,
    pub speed: f32,
    pub heading: Vec2,
    pub facing: Vec2,
    /// The factor on the member's speed. At 0 it is frozen.
    pub speed_scale: f32,
    /// From 0 to 1: how much the member has lately been held up, and so how wide it takes corners.
    pub crowding: f32,
    pub polygon: PolygonRef,
    /// The member's index for life. Its place in the list changes every few ticks.
    pub slot: u32,
    /// Ticks until the member next decides on a step, and until it next looks at the flow field.
    pub coast: u8,
    pub until_bearing: u8,
    /// The ticks for which the member has yet to step to its right, or if negative to its left.
    pub sidestep: i8,
    /// The sidesteps that the member has left. Only walking on earns more, so a crowd fills out and still comes to rest.
    pub sidestep_budget: u8,
    pub target: u16,
    pub activity: Activity,
    /// The member has to look at the flow field before its regular turn.
    pub needs_bearing: bool,
    pub faces_left: bool,
}

/// How a member is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub position: Vec3,
    pub facing: Vec2,
    /// The side that the member last clearly headed for, which a sprite is mirrored by.
    pub faces_left: bool,
    pub speed: f32,
    /// The place in the walk cycle, which runs from 0 to 1 over each five radii walked.
    pub phase: f32,
    /// A number from 0 to 1 that is the member's for life, by which a shader can vary it.
    pub quirk: f32,
    pub is_thrown: bool,
}

/// Multiples of an irrational number, which lie evenly from 0 to 1 for any run of slots.
#[inline]
pub(super) fn spread(slot: u32, step: u32) -> f32 {
    (slot.wrapping_mul(step).wrapping_add(1 << 31) >> 8) as f32 / (1 << 24) as f32
}

impl HordeMember {
    pub fn new(slot: u32, position: Vec3) -> Self {
        Self {
            position,
            heading: Vec2::ZERO,
            activity: Activity::Unplaced,
            needs_bearing: true,
            target: NO_TARGET,
            polygon: PolygonRef { index: NONE, salt: 0 },
            slot,
            step: Vec3::ZERO,
            speed_scale: 1.0,
            coast: 0,
            until_bearing: 0,
            faces_left: false,
            sidestep: 0,
            sidestep_budget: 0,
            crowding: 0.0,
            facing: Vec2::from_angle(spread(slot, 0x3C6E_F372) * std::f32::consts::TAU),
            speed: 0.0,
            phase: spread(slot, 0xA54F_F53A),
        }
    }

    pub fn is_on_foot(&self) -> bool {
        self.activity <= Activity::Queued
    }

    pub fn is_in_the_way(&self) -> bool {
        self.activity <= Activity::Unplaced
    }

    pub fn is_at_rest(&self) -> bool {
        self.activity <= Activity::Blocked
    }

    pub fn is_frozen(&self) -> bool {
        self.speed_scale == 0.0
    }

    #[inline]
    pub fn may_turn(&self) -> bool {
        self.activity != Activity::Blocked && !self.is_frozen()
    }

    /// Has the member decide anew in its next tick.
    pub fn wake(&mut self) {
        self.coast = 0;
        self.step = Vec3::ZERO;
    }

    pub fn location(&self) -> Location {
        Location { polygon: self.polygon, point: self.position }
    }

    pub fn put(&mut self, at: Location) {
        self.polygon = at.polygon;
        self.position = at.point;
        self.needs_bearing = true;
        self.wake();
        if !self.is_on_foot() {
            self.activity = Activity::Walking;
        }
    }

    /// From -1 to 1: how much faster than the rest the member is.
    pub fn speed_offset(&self) -> f32 {
        2.0 * spread(self.slot, 0x9E37_79B9) - 1.0
    }

    #[inline]
    pub fn pose(&self) -> Pose {
        let Self { position, facing, faces_left, speed, phase, .. } = *self;
        let quirk = spread(self.slot, 0xBB67_AE85);
        let is_thrown = self.activity == Activity::Thrown;
        Pose { position, facing, faces_left, speed, phase, quirk, is_thrown }
    }
}
