//! The height at which a body glides over steps: a line pulled taut over their noses.

use crate::base::{Filter, OFF_GRID, RayCaster, RayHit, on_plane};
use glam::{Vec2, Vec3, Vec3Swizzles};
use smallvec::SmallVec;

/// Rise over run: at which a single step is taken, at most, and down open ground.
const EASY_SLOPE: f32 = 0.5;
const MAX_SLOPE: f32 = 2.0;
const FREE_SLOPE: f32 = 1.2;
/// Radii a second at which a body that has stopped settles onto its tread.
const SETTLING: f32 = 3.0;
const MAX_NOSES: usize = 12;
const MAX_RAYS: usize = 32;

/// What stairs need to know of a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyShape {
    pub radius: f32,
    /// How far before a nose its middle is when, rising at 45°, it would touch it.
    pub shoulder: f32,
    pub max_step: f32,
    /// The least upward part of a floor's normal.
    pub flatness: f32,
}

impl BodyShape {
    /// A height too small to matter.
    pub fn slack(&self) -> f32 {
        self.radius / 15.0
    }

    fn horizon(&self) -> f32 {
        self.shoulder + self.max_step / EASY_SLOPE
    }
}

/// The top edge of a riser.
#[derive(Clone, Copy, Debug)]
struct Nose {
    point: Vec3,
    /// Toward the higher side.
    inward: Vec2,
}

#[derive(Clone, Debug, Default)]
pub struct Stairs {
    noses: SmallVec<[Nose; 4]>,
    /// The furthest ground that has been looked at, and in which direction.
    probe: Option<(RayHit, Vec2)>,
    /// Of the last stride.
    slope: f32,
    /// How much further it may still be coming down from the last nose.
    run_out: f32,
}

impl Stairs {
    pub fn is_near(&self) -> bool {
        !self.noses.is_empty() || self.run_out > 0.0
    }

    /// The floor has moved.
    pub fn shift(&mut self, by: Vec3) {
        self.noses.iter_mut().for_each(|nose| nose.point += by);
        self.probe.iter_mut().for_each(|(ground, _)| ground.position += by);
    }

    /// Notes a step that the body has run into.
    pub fn add_nose(&mut self, point: Vec3, inward: Vec2, build: &BodyShape) {
        let is_same = |nose: &Nose| {
            (nose.point.y - point.y).abs() < build.slack() / 2.0 && nose.inward.dot(inward) > 0.7
        };
        self.noses.retain(|nose| !is_same(nose));
        self.noses.truncate(MAX_NOSES - 1);
        self.noses.push(Nose { point, inward });
    }

    /// Looks for noses on the way of a `stride`, which goes on for at most `room`.
    pub fn look(
        &mut self,
        (feet, stride, room): (Vec3, Vec2, f32),
        build: &BodyShape,
        filter: Filter,
        rays: &mut impl RayCaster,
    ) {
        let (heading, length) = stride.normalize_and_length();
        let horizon = build.horizon().min(room + build.shoulder) + length;
        let spacing = build.radius / 3.0;
        self.noses.retain(|nose| {
            let gap = nose.point - feet;
            let is_on_the_way =
                gap.xz().dot(heading) > 0.0 && gap.xz().perp_dot(heading).abs() < build.radius;
            gap.length() < 2.0 * (build.horizon() + length) + build.max_step
                && (is_on_the_way || gap.xz().length() < 1.5 * build.radius)
        });
        if length == 0.0 {
            return;
        }
        let span = Vec3::Y * (build.max_step + build.slack());
        let ground_at =
            |rays: &mut dyn FnMut(Vec3, Vec3) -> Option<RayHit>, at: Vec3, depth: f32| {
                rays(at + span, at - span * depth).filter(|hit| hit.normal.y >= build.flatness)
            };
        let cast = &mut |from: Vec3, to: Vec3| rays.cast(from + OFF_GRID, to + OFF_GRID, filter);
        let is_current = |(ground, way): &(RayHit, Vec2)| {
            let gap = (ground.position - feet).xz();
            way.dot(heading) > 0.94
                && gap.perp_dot(heading).abs() < build.radius / 2.0
                && (0.0..build.horizon() + length + spacing).contains(&gap.dot(heading))
        };
        let start = self
            .probe
            .take()
            .filter(is_current)
            .or_else(|| Some((ground_at(cast, feet, 2.5)?, heading)));
        let Some((mut last, way)) = start else { return };
        for _ in 0..MAX_RAYS {
            let distance = (last.position - feet).xz().dot(heading) + spacing;
            if distance > horizon {
                break;
            }
            let level = (feet + on_plane(heading * distance)).with_y(last.position.y);
            let expected =
                level - Vec3::Y * (level - last.position).dot(last.normal) / last.normal.y;
            let next = ground_at(cast, expected, 1.0);
            if let Some(next) =
                next.filter(|next| (next.position.y - expected.y).abs() > build.slack())
                && let Some((point, inward)) =
                    nose_between([last.position, next.position], build, cast)
            {
                self.add_nose(point, inward, build);
            }
            last = next.unwrap_or(RayHit { position: level, normal: Vec3::Y, ..last });
        }
        self.probe = Some((last, way));
    }

    /// The height for the feet after a stride. Ground that is higher than this still holds them up.
    pub fn height_after(&mut self, feet: Vec3, stride: Vec2, build: &BodyShape, delta: f32) -> f32 {
        let (heading, length) = stride.normalize_and_length();
        let end = feet + on_plane(stride);
        let spent = length.max(SETTLING * build.radius * delta);
        self.run_out = if self.noses.is_empty() { self.run_out - spent } else { build.horizon() };
        let mut is_due = self.slope > 0.0;
        let mut least = f32::MIN;
        let mut up = None::<(f32, f32)>;
        let mut down = None::<f32>;
        for Nose { point, inward } in &self.noses {
            let top = point.y + build.slack() / 4.0;
            let squareness = heading.dot(*inward);
            let run = ((point - feet).xz().dot(*inward) - build.shoulder) / squareness;
            if (-build.radius..=build.shoulder).contains(&(point - end).xz().dot(*inward)) {
                least = least.max(top.min(feet.y));
            }
            if squareness > 0.1 && top > feet.y && run > -2.0 * build.radius / squareness {
                is_due |= top - feet.y >= EASY_SLOPE * (run - length);
                let (slope, highest) = up.unwrap_or((0.0, top));
                up = Some((slope.max((top - feet.y) / run.max(length)), highest.max(top)));
            } else if squareness < -0.1 && top < feet.y - build.slack() && run > 0.0 {
                down = Some(down.unwrap_or(f32::MAX).min((feet.y - top) / run));
            }
        }
        if let Some((slope, highest)) = up.filter(|_| is_due) {
            self.slope = slope.min(MAX_SLOPE);
            return highest.min(feet.y + self.slope * length);
        }
        let onward = if self.is_near() { -self.slope } else { FREE_SLOPE };
        self.slope = -down.unwrap_or(onward).clamp(EASY_SLOPE, MAX_SLOPE);
        let fall =
            if length > 0.0 { -self.slope * length } else { SETTLING * build.radius * delta };
        least.max(feet.y - fall)
    }
}

/// The nose between two places on the ground, unless a slope joins them.
fn nose_between(
    [a, b]: [Vec3; 2],
    build: &BodyShape,
    cast: &mut dyn FnMut(Vec3, Vec3) -> Option<RayHit>,
) -> Option<(Vec3, Vec2)> {
    let (low, high) = if a.y < b.y { (a, b) } else { (b, a) };
    // Just under the top for an open riser, and lower down for a bevelled one.
    [high.y - build.slack() / 2.0, low.y.midpoint(high.y)].into_iter().find_map(|height| {
        let hit = cast(low.lerp(high, -0.25).with_y(height), low.lerp(high, 1.25).with_y(height))?;
        let inward =
            (-hit.normal.xz()).try_normalize().filter(|_| hit.normal.y < build.flatness)?;
        Some((hit.position.with_y(high.y), inward))
    })
}
