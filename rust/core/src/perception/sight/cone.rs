//! The vision cone: its tests of range and angle, by dot products.

use glam::{Vec3, Vec3Swizzles};

/// Slack on the cosine and sine of the limits. It keeps a point on the cone's surface inside the cone,
/// whichever way rounding falls.
const ANGLE_SLACK: f32 = 1e-6;

/// Where a detector is and which way it looks. The directions are perpendicular and of unit length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Eye {
    pub position: Vec3,
    pub forward: Vec3,
    pub up: Vec3,
    /// How far the eye is above the origin of the body that carries it.
    pub height: f32,
}

impl Eye {
    /// Returns `None` for a collapsed or non-finite transform, which looks nowhere.
    pub fn new(position: Vec3, forward: Vec3, up: Vec3) -> Option<Self> {
        let forward = forward.try_normalize()?;
        let up = up.reject_from_normalized(forward).try_normalize()?;
        position.is_finite().then_some(Self { position, forward, up, height: 0.0 })
    }

    /// The same eye, turned so many radians toward a direction.
    pub fn pitched(self, angle: f32, toward: Vec3) -> Self {
        let axis = (angle != 0.0).then(|| self.forward.cross(toward).try_normalize());
        let Some(axis) = axis.flatten() else { return self };
        let [forward, up] = [self.forward, self.up].map(|own| own.rotate_axis(axis, angle));
        Self { forward, up, ..self }
    }

    /// The direction `yaw` degrees to the right of the axis and `pitch` degrees above it.
    pub fn turned(&self, yaw: f32, pitch: f32) -> Vec3 {
        let (right, ahead) = yaw.to_radians().sin_cos();
        let (rise, level) = pitch.to_radians().sin_cos();
        (self.forward * ahead + self.forward.cross(self.up) * right) * level + self.up * rise
    }
}

/// Why a point is outside a cone. Angles are degrees from the axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OutOfView {
    TooFar { distance: f32, limit: f32 },
    OffAxis { angle: f32, limit: f32 },
    OffLevel { angle: f32, limit: f32 },
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cone {
    pub range: f32,
    pub lose_range: f32,
    pub near_range: f32,
    /// This is `Some` while the eye's guard fights. A detected target is then kept however high or low it is, and
    /// all round within this distance.
    pub combat_reach: Option<f32>,
    angle: f32,
    vertical_angle: f32,
    min_cosine: f32,
    max_pitch_sine: f32,
}

impl Cone {
    /// Makes a cone from its full angles, in degrees. A `vertical_angle` of 0 makes it round.
    pub fn new(angle: f32, vertical_angle: f32, range: f32) -> Self {
        Self {
            range,
            lose_range: 0.0,
            near_range: 0.0,
            combat_reach: None,
            angle,
            vertical_angle,
            min_cosine: (angle / 2.0).to_radians().cos() - ANGLE_SLACK,
            max_pitch_sine: (vertical_angle / 2.0).to_radians().sin() + ANGLE_SLACK,
        }
    }

    pub fn with_ranges(self, near_range: f32, lose_range: f32) -> Self {
        Self { near_range, lose_range, ..self }
    }

    /// Multiplies all ranges, to give the cone in other units.
    pub fn scaled(self, factor: f32) -> Self {
        let [range, lose_range, near_range] =
            [self.range, self.lose_range, self.near_range].map(|range| range * factor);
        let combat_reach = self.combat_reach.map(|reach| reach * factor);
        Self { range, lose_range, near_range, combat_reach, ..self }
    }

    pub fn angle(&self) -> f32 {
        self.angle
    }

    pub fn vertical_angle(&self) -> f32 {
        self.vertical_angle
    }

    /// How far off a target is seen, which is further for one that is already detected.
    pub fn range_for(&self, detected: bool) -> f32 {
        if detected { self.range.max(self.lose_range) } else { self.range }
    }

    /// A quick, conservative test of a ball. It returns false only if all of the ball is beside the cone or
    /// behind it.
    #[inline]
    pub fn may_meet(&self, eye: &Eye, center: Vec3, radius: f32) -> bool {
        let offset = center - eye.position;
        let radius = radius * 1.01 + 1e-3;
        let distance = offset.length();
        let least = self.min_cosine * self.width_base(eye, offset, distance);
        let near_reach =
            if self.near_range > 0.0 { 2.0 * self.near_range + eye.height } else { 0.0 };
        distance <= near_reach + radius
            || self.combat_reach.is_some()
            || offset.dot(eye.forward) + radius * (1.0 + self.min_cosine.abs()) >= least
    }

    #[inline]
    pub fn contains(&self, eye: &Eye, point: Vec3, detected: bool) -> bool {
        let offset = point - eye.position;
        let distance = offset.length();
        distance <= self.range_for(detected)
            && (self.within_width(eye, offset, distance)
                && self.within_height(eye, offset, distance)
                || self.is_near(eye, offset)
                || detected && self.follows_in_combat(eye, offset))
    }

    /// Whether an offset from the eye is within `near_range` of the eye's body. That is an upright cylinder, so that
    /// a giant sees who stands at its feet.
    #[inline]
    pub fn is_near(&self, eye: &Eye, offset: Vec3) -> bool {
        let range = self.near_range;
        let depth = if range > 0.0 { range + eye.height } else { 0.0 };
        offset.xz().length_squared() <= range * range && (-depth..=range).contains(&offset.y)
    }

    fn follows_in_combat(&self, eye: &Eye, offset: Vec3) -> bool {
        self.combat_reach.is_some_and(|reach| {
            let level = offset.reject_from_normalized(eye.up);
            level.length() <= reach || self.within_width(eye, level, level.length())
        })
    }

    /// The first test that `point` fails, with its figures.
    pub fn objection(&self, eye: &Eye, point: Vec3, detected: bool) -> Option<OutOfView> {
        if self.contains(eye, point, detected) {
            return None;
        }
        let offset = point - eye.position;
        let distance = offset.length();
        let limit = self.range_for(detected);
        Some(if distance > limit || distance.is_nan() {
            OutOfView::TooFar { distance, limit }
        } else if !self.within_width(eye, offset, distance) {
            let cosine = offset.dot(eye.forward) / self.width_base(eye, offset, distance);
            let angle = cosine.clamp(-1.0, 1.0).acos().to_degrees();
            OutOfView::OffAxis { angle, limit: self.angle / 2.0 }
        } else {
            let angle = (offset.dot(eye.up).abs() / distance).min(1.0).asin().to_degrees();
            OutOfView::OffLevel { angle, limit: self.vertical_angle / 2.0 }
        })
    }

    /// The length against which the forward part of `offset` gives the tested angle's cosine.
    fn width_base(&self, eye: &Eye, offset: Vec3, distance: f32) -> f32 {
        if self.vertical_angle > 0.0 {
            offset.reject_from_normalized(eye.up).length()
        } else {
            distance
        }
    }

    fn within_width(&self, eye: &Eye, offset: Vec3, distance: f32) -> bool {
        self.angle >= 360.0
            || offset.dot(eye.forward) >= self.min_cosine * self.width_base(eye, offset, distance)
    }

    fn within_height(&self, eye: &Eye, offset: Vec3, distance: f32) -> bool {
        self.vertical_angle <= 0.0 || offset.dot(eye.up).abs() <= self.max_pitch_sine * distance
    }
}
