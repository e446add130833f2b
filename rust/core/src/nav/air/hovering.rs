//! Keeps a path at a height over the ground, and finds the ground under a point.

use super::costs::AirCosts;
use super::map::AirQuery;
use super::smoothing::length_of;
use glam::Vec3;

/// Voxels within which the ground under a point is looked for.
const MAX_DEPTH: f32 = 2048.0;
/// The fewest voxels between two points at which a path's height is set, and the most such points.
const MIN_SPACING: f32 = 8.0;
const MAX_POINTS: f32 = 256.0;
/// The steepest climb by which a path leaves its start or comes to its goal, as rise over run.
const MAX_SLOPE: f32 = 1.0;
/// Voxels that a hovering flier keeps from the top of the free space, so that it does not scrape along a ceiling.
const HEADROOM: f32 = 1.0;
/// A flight that is shorter than this multiple of its height is not raised. A chaser would never end its dive.
const SHORT_HOP: f32 = 3.0;
/// The share of its height that a flight gives up over something narrow, such as a crate, rather than bob.
const BUMP_SHARE: f32 = 0.7;
/// The least height at which a guard flies by default, in radii.
const MIN_CRUISE_HEIGHT: f32 = 4.0;

impl AirQuery<'_> {
    /// Voxels from a point of the free space to its end along a unit direction, up to `limit`.
    fn room_along(&self, point: Vec3, direction: Vec3, limit: f32) -> f32 {
        // Doors and terrains are no ground.
        let anyone = AirQuery { costs: AirCosts::NONE, ..*self };
        anyone.cast_voxels(point, point + direction * limit).share * limit
    }

    /// Voxels from a point of the free space down to the ground. `None` if there is none.
    fn altitude_of(&self, point: Vec3) -> Option<f32> {
        let settings = &self.map.settings;
        let room = self.room_along(point, -settings.view.up(), MAX_DEPTH);
        // The free space ends between `clearance` and a voxel more over the ground.
        (room < MAX_DEPTH).then(|| room + settings.clearance() / settings.voxel() + 0.5)
    }

    /// Voxels that a point has to rise to be at a height over the ground, or as near to that as there is room for.
    fn rise_to(&self, point: Vec3, height: f32) -> f32 {
        let Some(rise) = self.altitude_of(point).map(|altitude| height - altitude) else {
            return 0.0;
        };
        let direction = self.map.settings.view.up() * rise.signum();
        let margin = if rise > 0.0 { HEADROOM } else { 0.25 };
        (self.room_along(point, direction, rise.abs() + margin) - margin).max(0.0).copysign(rise)
    }

    /// Metres from a point of the free space down to the ground. `None` if there is none, and in a view from above.
    pub fn altitude(&self, point: Vec3) -> Option<f32> {
        let settings = &self.map.settings;
        Some(self.altitude_of(settings.to_voxels(point))? * settings.voxel())
    }

    /// The point over or under one of the free space that is nearest to a height over the ground. All are metres.
    pub fn at_height(&self, point: Vec3, height: f32) -> Vec3 {
        let settings = &self.map.settings;
        let rise = self.rise_to(settings.to_voxels(point), height / settings.voxel());
        point + settings.view.up() * rise * settings.voxel()
    }

    /// A point of the free space, raised to a height over the ground if it is lower. All are metres.
    pub fn at_least_at(&self, point: Vec3, height: f32) -> Vec3 {
        let raised = self.at_height(point, height);
        if (raised - point).dot(self.map.settings.view.up()) > 0.0 { raised } else { point }
    }

    /// Metres over the ground at which a guard flies: its `hover_height`, or else as high as its home is.
    pub fn cruise_height(&self, hover_height: f32, home: Option<Vec3>) -> f32 {
        let at_home = || self.altitude(self.locate(home?, 0.0)?);
        let least = MIN_CRUISE_HEIGHT * self.map.settings.radius;
        if hover_height > 0.0 { hover_height } else { at_home().unwrap_or(0.0).max(least) }
    }

    /// Raises or lowers all of a path but its ends to a height, wherever its legs can still be flown.
    pub(super) fn keep_height(&self, points: Vec<Vec3>, height: f32) -> Vec<Vec3> {
        let up = self.map.settings.view.up();
        let length = length_of(&points);
        if height <= 0.0 || up == Vec3::ZERO || length < SHORT_HOP * height {
            return points;
        }
        // A flight between two high places does not sag.
        let ends = [points[0], points[points.len() - 1]];
        let altitudes = ends.map(|end| self.altitude_of(end).unwrap_or(0.0));
        let height = height.max(altitudes[0].min(altitudes[1]));
        let mut points =
            subdivided(&points, (height / 2.0).max(MIN_SPACING).max(length / MAX_POINTS));
        let run_of = |leg: &[Vec3]| (leg[1] - leg[0]).reject_from_normalized(up).length();
        let runs = Vec::from_iter(points.windows(2).map(run_of));
        let [start, end] = [points[0], points[points.len() - 1]].map(|point| point.dot(up));
        let over_ground =
            Vec::from_iter(points.iter().map(|&point| point.dot(up) + self.rise_to(point, height)));
        let steady = without_narrow_peaks(&over_ground);
        let (mut flown, mut left) = (0.0, runs.iter().sum::<f32>());
        for index in 1..points.len() - 1 {
            flown += runs[index - 1];
            left -= runs[index - 1];
            let [before, old, after] = [points[index - 1], points[index], points[index + 1]];
            let level = old.dot(up);
            let lowest = (start - flown * MAX_SLOPE).max(end - left * MAX_SLOPE).min(level);
            let highest = (start + flown * MAX_SLOPE).min(end + left * MAX_SLOPE).max(level);
            let wanted = steady[index].max(over_ground[index] - BUMP_SHARE * height);
            let rise = wanted.clamp(lowest, highest) - level;
            // What a way costs beyond its length is for terrains and doors, and that must not grow.
            let surcharge = |point: Vec3| {
                let length =
                    (before.distance(point) + point.distance(after)) * self.map.settings.voxel();
                (self.cost_of(before, point) + self.cost_of(point, after)) / length
            };
            let allowed = surcharge(old).min(f32::MAX) * 1.1;
            let tries = [1.0, 0.5].map(|share| old + up * rise * share);
            points[index] = tries.into_iter().find(|&new| surcharge(new) < allowed).unwrap_or(old);
        }
        points
    }
}

/// A morphological opening: each peak that is narrower than three values is cut off.
fn without_narrow_peaks(values: &[f32]) -> Vec<f32> {
    let filtered = |values: &[f32], pick: fn(f32, f32) -> f32| {
        let near = |index: usize| {
            values[index.saturating_sub(1)..values.len().min(index + 2)].iter().copied()
        };
        Vec::from_iter((0..values.len()).filter_map(|index| near(index).reduce(pick)))
    };
    filtered(&filtered(values, f32::min), f32::max)
}

/// The same path with no leg longer than `spacing`.
fn subdivided(points: &[Vec3], spacing: f32) -> Vec<Vec3> {
    let parts_of = |leg: &[Vec3]| {
        let [from, to] = [leg[0], leg[1]];
        let count = (from.distance(to) / spacing).ceil().max(1.0);
        (0..count as u32).map(move |part| from.lerp(to, part as f32 / count))
    };
    points.windows(2).flat_map(parts_of).chain(points.last().copied()).collect()
}
