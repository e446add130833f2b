//! How one member's step is cut short or turned by those round it.
//!
//! Of any two, the one behind keeps its distance and the one ahead pays no heed. So no pressure builds
//! up in a crush, and no two wait for each other at a door. A member that is held up takes corners wider.
//! One that stands behind members at rest steps aside, for as long as its sidestep budget lasts. Only
//! walking on renews that budget, so a crowd always settles.

use glam::{Vec2, Vec4};

/// In radii: where members begin to slow down, where they stand, and where they are pushed apart.
pub(super) const REACH: f32 = 2.4;
const CONTACT: f32 = 2.0;
const OVERLAP: f32 = 1.9;
/// In radii: the longest step that is sure to keep the spacing.
pub(super) const SAFE_STRIDE: f32 = 0.35;
/// The share of an overlap that each of the two undoes in a step.
const STIFFNESS: f32 = 0.4;
/// In radii. A lighter push is ignored, so that a crowd comes to a complete rest.
pub(super) const LEAST_PUSH: f32 = 0.02;
/// Shares of a stride: behind those who rest no shorter step is taken, and a step aside is at least this long.
const LEAST_STEP: f32 = 0.25;
const DODGE: f32 = 0.6;
const MAX_LIMITS: usize = 8;

pub(super) struct Spacing {
    radius: f32,
    stride: f32,
    /// For each neighbour that the member heeds: the direction's X and Z, and how far a step may go that way.
    /// The last place takes the neighbours that it does not heed.
    limits: [[f32; MAX_LIMITS + 1]; 3],
    count: usize,
    /// The room that each metre beyond contact gives.
    slope: f32,
    push: Vec2,
    pub is_behind_rest: bool,
    /// The member may step in any direction, so it keeps its distance from everyone.
    pub heeds_all: bool,
}

impl Spacing {
    #[inline]
    pub fn new(radius: f32, stride: f32) -> Self {
        let limits = [[0.0; MAX_LIMITS + 1]; 3];
        let slope = stride.min(SAFE_STRIDE * radius) / ((REACH - CONTACT) * radius);
        Self {
            radius,
            stride,
            limits,
            count: 0,
            slope,
            push: Vec2::ZERO,
            is_behind_rest: false,
            heeds_all: false,
        }
    }

    /// Notes a neighbour that is `distance` away in the unit direction `toward`.
    #[inline]
    pub fn meet(&mut self, toward: Vec2, distance: f32, is_ahead: bool, is_at_rest: bool) {
        self.push -= toward * ((OVERLAP * self.radius - distance).max(0.0) * STIFFNESS);
        self.is_behind_rest |= is_ahead & is_at_rest;
        let is_heeded = is_ahead | is_at_rest | self.heeds_all;
        let [xs, zs, rooms] = &mut self.limits;
        let place = if is_heeded { self.count.min(MAX_LIMITS) } else { MAX_LIMITS };
        xs[place] = toward.x;
        zs[place] = toward.y;
        rooms[place] = (distance - CONTACT * self.radius).max(0.0) * self.slope;
        self.count += usize::from(is_heeded);
    }

    /// Whether the member has nobody ahead of it to heed.
    pub fn is_in_front(&self) -> bool {
        self.count == 0
    }

    /// How far a step goes toward four of the heeded neighbours, and how far it may.
    #[inline]
    fn approach(&self, step: Vec2, first: usize) -> (Vec4, Vec4) {
        let four = |part: usize| Vec4::from_slice(&self.limits[part][first..]);
        (four(0) * step.x + four(1) * step.y, four(2))
    }

    /// Notes an obstacle whose rim is `gap` from the member's. It does not give way, so the member does so twice over.
    pub fn meet_obstacle(&mut self, toward: Vec2, gap: f32) {
        let distance = gap + CONTACT * self.radius;
        self.meet(toward, distance, true, false);
        self.meet(toward, distance, false, false);
    }

    /// As much of a step as the limits allow.
    #[inline]
    fn cut(&self, step: Vec2) -> Vec2 {
        let shares = |(taken, rooms): (Vec4, Vec4)| (rooms + 1e-6) / taken.max(Vec4::splat(1e-9));
        let first = shares(self.approach(step, 0));
        let second = shares(self.approach(step, 4));
        step * first.min(second).min_element().min(1.0)
    }

    /// The step along a unit heading, or beside it. `None` if the member had better stand behind those who rest.
    #[inline]
    pub fn step(&self, heading: Vec2) -> Option<Vec2> {
        let wanted = heading * self.stride;
        if self.count == 0 {
            return Some(wanted);
        }
        let over = |(taken, rooms): (Vec4, Vec4)| taken - rooms;
        let excess = [over(self.approach(wanted, 0)), over(self.approach(wanted, 4))];
        let most = Vec4::splat(excess[0].max(excess[1]).max_element());
        if most.x <= 0.0 {
            return Some(wanted);
        }
        let worst = (excess[0].cmpeq(most).bitmask() | excess[1].cmpeq(most).bitmask() << 4)
            .trailing_zeros() as usize;
        let part = |part: usize| self.limits[part][worst.min(MAX_LIMITS)];
        let toward = Vec2::new(part(0), part(1));
        let room = part(2);
        // Hurrying past, rather than sliding, is what widens the front at a corner.
        let beside = wanted.dot(toward.perp());
        let most = (self.stride * self.stride - room * room).max(0.0).sqrt();

        let aside = (2.0 * beside.abs()).max(DODGE * self.stride).min(most).copysign(beside);
        let straight = self.cut(wanted);
        let round = self.cut(toward * room + toward.perp() * aside);
        let step = if straight.dot(heading) > round.dot(heading) { straight } else { round };
        self.is_worth_taking(step).then_some(step)
    }

    /// Nearly a whole step in a unit direction, if there is room for that.
    pub fn free_step(&self, way: Vec2) -> Option<Vec2> {
        Some(self.cut(way * self.stride)).filter(|step| step.dot(way) > 0.5 * self.stride)
    }

    /// What is left of a step that a wall has turned.
    pub fn step_along_wall(&self, turned: Vec2) -> Option<Vec2> {
        Some(self.cut(turned)).filter(|&step| self.is_worth_taking(step))
    }

    fn is_worth_taking(&self, step: Vec2) -> bool {
        !self.is_behind_rest
            || step.length() >= LEAST_STEP * self.stride && self.push() == Vec2::ZERO
    }

    /// The step that undoes the member's overlaps.
    #[inline]
    pub fn push(&self) -> Vec2 {
        if self.push.length_squared() < (LEAST_PUSH * self.radius).powi(2) {
            return Vec2::ZERO;
        }
        self.push.clamp_length_max(self.stride.max(self.radius / 2.0))
    }
}
