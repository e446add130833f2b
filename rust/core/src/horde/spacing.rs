//! Separation within a horde: how one member's step is cut short or turned by its neighbours.
//!
//! Of any two members, the one behind keeps its distance and the one ahead pays no heed. So no pressure
//! builds up in a crush, and no two wait for each other at a door. A member that is held up takes
//! corners wider. A member that stands behind others at rest steps aside, for as long as its sidestep
//! budget lasts. Only walking on renews that budget, so a crowd always settles. Of two of different sizes,
//! the smaller gives way. Neighbours are taken four at a time, with vector instructions.

use super::grid::{Body, FIXED, RESTING};
use crate::base::tuning;
use glam::{BVec4A, Mat4, Vec2, Vec4};

tuning! {
    /// How members keep apart. Distances are between their middles, in member radii.
    SPACING: SpacingSettings {
        /// The distance at which members begin to slow down, which is also the size of the grid's cells.
        /// More means more neighbours to look at.
        reach: f32 = 2.7,
        /// The distance at which members stand. Under 2 they would overlap.
        contact: f32 = 2.0,
        /// The distance under which members are pushed apart. At `contact` a crowd would never rest.
        overlap: f32 = 1.9,
        /// The longest step that is sure to keep the spacing, in radii. Above `reach` less `contact`, a
        /// member could step into one that it has not seen.
        safe_step: f32 = 0.7,
        /// A member counts as larger than another from this multiple of its radius.
        larger: f32 = 1.05,
        /// From this multiple of their radius a member never waits behind others, and goes on shoving. Less keeps a
        /// mixed crowd stirring.
        much_larger: f32 = 2.2,
        /// The share of their contact distance by which a member presses into a smaller one, to shove it aside. More
        /// crushes one that cannot give way, and less leaves a large member stuck at the rim of a crowd.
        shove: f32 = 0.18,
        /// The share of an overlap that each of the two undoes in a step. Above a half they would
        /// overshoot.
        stiffness: f32 = 0.4,
        /// Radii from which one neighbour's push is followed in every tick. Less makes any crowd dearer.
        urgent_push: f32 = 0.06,
        /// Radii under which a push is ignored. At 0 a crowd would never come to a complete rest.
        least_push: f32 = 0.02,
        /// The share of a full step under which a member behind resting ones stands. At 0 it would creep
        /// for ever.
        least_step: f32 = 0.25,
        /// The share of a full step that a step aside is at least. Less leaves members in single file.
        least_dodge: f32 = 0.6,
    }
}

/// How many batches of four neighbours can limit one step. Any more only push.
const MAX_BATCHES: usize = 4;
/// The room toward a neighbour that a member does not heed.
const NO_LIMIT: f32 = 1e9;

/// What four neighbours allow: the X and Z of the direction to each, and how far a step may go that way.
#[derive(Clone, Copy, Default)]
struct Limits {
    x: Vec4,
    z: Vec4,
    room: Vec4,
}

impl Limits {
    /// How far a step goes toward each neighbour.
    #[inline]
    fn approach(&self, step: Vec2) -> Vec4 {
        self.x * step.x + self.z * step.y
    }
}

pub(super) struct Spacing {
    own: Body,
    /// The length of a full step.
    stride: f32,
    /// The room that each metre beyond contact gives.
    slope: f32,
    /// The height over or under the member from which another is on a different floor.
    storey: f32,
    /// The member may step in any direction, so it keeps its distance from everyone.
    heeds_all: bool,
    limits: [Limits; MAX_BATCHES],
    batches: usize,
    push: Vec2,
    pub is_behind_rest: bool,
    /// Someone overlaps the member so far that it has to move off at once.
    pub is_squeezed: bool,
}

impl Spacing {
    #[inline]
    pub fn new(own: Body, stride: f32, storey: f32, heeds_all: bool) -> Self {
        let radius = own.radius();
        Self {
            own,
            stride,
            slope: stride.min(SPACING.safe_step * radius)
                / ((SPACING.reach - SPACING.contact) * radius),
            storey,
            heeds_all,
            limits: Default::default(),
            batches: 0,
            push: Vec2::ZERO,
            is_behind_rest: false,
            is_squeezed: false,
        }
    }

    /// Notes four neighbours. `way_apart` gives the direction to one that is in the very same place as the member.
    #[inline]
    pub fn meet(&mut self, others: [&Body; 4], way_apart: impl Fn(usize) -> Vec2) {
        let lanes = |[a, b, c, d]: [Vec4; 4]| Mat4::from_cols(a, b, c, d).transpose();
        let motions = lanes(others.map(|other| other.motion));
        let bulks = lanes(others.map(|other| other.bulk));
        let (own, radius) = (self.own.motion, self.own.radius());
        let (mut x, mut z) = (motions.x_axis - own.x, motions.y_axis - own.y);
        let distances = (x * x + z * z).sqrt();
        let coincides = distances.cmplt(Vec4::splat(1e-5));
        let inverse = distances.recip();
        (x, z) = (x * inverse, z * inverse);
        if coincides.any() {
            for lane in (0..4).filter(|&lane| coincides.test(lane)) {
                [x[lane], z[lane]] = way_apart(lane).to_array();
            }
        }

        let (radii, roles) = (bulks.y_axis, bulks.z_axis);
        let contacts = radii + radius;
        let gaps = distances - contacts;
        let is_near = (bulks.x_axis - self.own.bulk.x).abs().cmplt(Vec4::splat(self.storey))
            & gaps.cmplt(Vec4::splat((SPACING.reach - SPACING.contact) * radius));
        let is_fixed = roles.cmpeq(Vec4::splat(FIXED));
        let is_resting = roles.cmpeq(Vec4::splat(RESTING));

        // An overlap is undone in inverse proportion to the areas of the two.
        let overlaps = (contacts * (SPACING.overlap / SPACING.contact) - distances).max(Vec4::ZERO);
        if (is_near & overlaps.cmpgt(Vec4::ZERO)).any() {
            let shares = Vec4::select(
                is_fixed,
                Vec4::ONE,
                radii * radii / (radii * radii + radius * radius),
            );
            let pushes =
                Vec4::select(is_near, overlaps * shares * (2.0 * SPACING.stiffness), Vec4::ZERO);
            self.push -= Vec2::new(pushes.dot(x), pushes.dot(z));
            self.is_squeezed |= pushes.cmpgt(Vec4::splat(SPACING.urgent_push * radius)).any();
        }

        // Both of a pair judge by the sum of their headings, so exactly one of them is behind.
        let is_ahead =
            ((motions.z_axis + own.z) * x + (motions.w_axis + own.w) * z).cmpgt(Vec4::ZERO);
        let is_larger = radii.cmpgt(Vec4::splat(radius * SPACING.larger));
        let is_smaller = radii.cmplt(Vec4::splat(radius / SPACING.larger));
        let heeds_all = BVec4A::splat(self.heeds_all);
        let is_heeded = is_near & (is_ahead | is_resting | is_fixed | is_larger | heeds_all);
        let holds_up = radii.cmpgt(Vec4::splat(radius / SPACING.much_larger));
        self.is_behind_rest |= (is_near & is_ahead & is_resting & holds_up).any();
        if is_heeded.any() && self.batches < MAX_BATCHES {
            let gaps =
                gaps + Vec4::select(is_smaller & !is_fixed, contacts * SPACING.shove, Vec4::ZERO);
            let room =
                Vec4::select(is_heeded, gaps.max(Vec4::ZERO) * self.slope, Vec4::splat(NO_LIMIT));
            self.limits[self.batches] = Limits { x, z, room };
            self.batches += 1;
        }
    }

    /// Whether the member has nobody to heed.
    pub fn is_in_front(&self) -> bool {
        self.batches == 0
    }

    /// As much of a step as the limits allow.
    #[inline]
    fn cut(&self, step: Vec2) -> Vec2 {
        let shares = self.limits[..self.batches]
            .iter()
            .map(|limits| (limits.room + 1e-6) / limits.approach(step).max(Vec4::splat(1e-9)));
        step * shares.fold(Vec4::ONE, Vec4::min).min_element()
    }

    /// The direction to the neighbour whose limit a step breaks most, and the room that way. `None` if it breaks none.
    #[inline]
    fn worst_limit(&self, step: Vec2) -> Option<(Vec2, f32)> {
        let mut worst = None;
        let mut most = 0.0;
        for limits in &self.limits[..self.batches] {
            let excess = limits.approach(step) - limits.room;
            let greatest = excess.max_element();
            if greatest > most {
                most = greatest;
                let lane =
                    excess.cmpeq(Vec4::splat(greatest)).bitmask().trailing_zeros() as usize % 4;
                worst = Some((Vec2::new(limits.x[lane], limits.z[lane]), limits.room[lane]));
            }
        }
        worst
    }

    /// The step along a unit heading, or beside it. `None` if the member had better stand behind those who rest.
    #[inline]
    pub fn step(&self, heading: Vec2) -> Option<Vec2> {
        let wanted = heading * self.stride;
        let Some((toward, room)) = self.worst_limit(wanted) else { return Some(wanted) };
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

    /// What is left of one tick's step that a wall has turned. A full step is for so many `ticks`.
    pub fn step_along_wall(&self, turned: Vec2, ticks: f32) -> Option<Vec2> {
        let whole = turned * ticks;
        let step = self.cut(whole);
        self.is_worth_taking(step).then(|| if step == whole { turned } else { step / ticks })
    }

    fn is_worth_taking(&self, step: Vec2) -> bool {
        !self.is_behind_rest
            || step.length() >= SPACING.least_step * self.stride && self.push() == Vec2::ZERO
    }

    /// The step that undoes the member's overlaps.
    #[inline]
    pub fn push(&self) -> Vec2 {
        let radius = self.own.radius();
        if self.push.length_squared() < (SPACING.least_push * radius).powi(2) {
            return Vec2::ZERO;
        }
        self.push.clamp_length_max(self.stride.max(radius / 2.0))
    }
}
