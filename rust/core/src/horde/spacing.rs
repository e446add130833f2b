//! Separation within a horde: how one member's step is cut short or turned by its neighbours.
//!
//! Of any two members, the one behind keeps its distance and the one ahead pays no heed. So no pressure
//! builds up in a crush, and no two wait for each other at a door. A member that is held up takes
//! corners wider. A member that stands behind others at rest steps aside, for as long as its sidestep
//! budget lasts. Only walking on renews that budget, so a crowd always settles.

use crate::base::tuning;
use glam::{Vec2, Vec4};

tuning! {
    /// How members keep apart. Distances are between their middles, in member radii.
    SPACING: SpacingSettings {
        /// The distance at which members begin to slow down, which is also the size of the grid's cells.
        /// More means more neighbours to look at.
        reach: f32 = 2.4,
        /// The distance at which members stand. Under 2 they would overlap.
        contact: f32 = 2.0,
        /// The distance under which members are pushed apart. At `contact` a crowd would never rest.
        overlap: f32 = 1.9,
        /// The longest step that is sure to keep the spacing, in radii. Above `reach` less `contact`, a
        /// member could step into one that it has not seen.
        safe_step: f32 = 0.35,
        /// The share of an overlap that each of the two undoes in a step. Above a half they would
        /// overshoot.
        stiffness: f32 = 0.4,
        /// Radii under which a push is ignored. At 0 a crowd would never come to a complete rest.
        least_push: f32 = 0.02,
        /// The share of a full step under which a member behind resting ones stands. At 0 it would creep
        /// for ever.
        least_step: f32 = 0.25,
        /// The share of a full step that a step aside is at least. Less leaves members in single file.
        least_dodge: f32 = 0.6,
    }
}

/// How many neighbours can limit one step: two vectors of four.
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
        let slope =
            stride.min(SPACING.safe_step * radius) / ((SPACING.reach - SPACING.contact) * radius);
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
        self.push -=
            toward * ((SPACING.overlap * self.radius - distance).max(0.0) * SPACING.stiffness);
        self.is_behind_rest |= is_ahead & is_at_rest;
        let is_heeded = is_ahead | is_at_rest | self.heeds_all;
        let [xs, zs, rooms] = &mut self.limits;
        let place = if is_heeded { self.count.min(MAX_LIMITS) } else { MAX_LIMITS };
        xs[place] = toward.x;
        zs[place] = toward.y;
        rooms[place] = (distance - SPACING.contact * self.radius).max(0.0) * self.slope;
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
        let distance = gap + SPACING.contact * self.radius;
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

        let aside =
            (2.0 * beside.abs()).max(SPACING.least_dodge * self.stride).min(most).copysign(beside);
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
            || step.length() >= SPACING.least_step * self.stride && self.push() == Vec2::ZERO
    }

    /// The step that undoes the member's overlaps.
    #[inline]
    pub fn push(&self) -> Vec2 {
        if self.push.length_squared() < (SPACING.least_push * self.radius).powi(2) {
            return Vec2::ZERO;
        }
        self.push.clamp_length_max(self.stride.max(self.radius / 2.0))
    }
}
