//! Point location: finds the polygons at and round a point, by scanning the boxes in the tiles near it.

use super::navmesh::NavMesh;
use super::polygon::{Location, Tile};
use crate::base::flat_distance;
use crate::collision::Aabb;
use glam::{Vec3, Vec3A};

/// How many metres of height one metre of sideways distance counts as. If it were less, someone in the air
/// over a floor would be put on a crate nearby. If it were more, someone on the brink of a balcony would be
/// put on the floor below.
const SIDEWAYS_WEIGHT: f32 = 3.3;

/// Returns the vector from the nearest point of a box to a point.
pub(in crate::nav) fn gap_to(bounds: &Aabb, point: Vec3) -> Vec3 {
    point - point.clamp(bounds.mins, bounds.maxs)
}

/// How badly some ground suits a point that is `gap` from it.
pub(in crate::nav) fn misfit(gap: Vec3) -> f32 {
    gap.with_y(0.0).length() * SIDEWAYS_WEIGHT + gap.y.abs()
}

impl NavMesh {
    fn tiles_near(&self, point: Vec3, sideways: f32) -> impl Iterator<Item = &Tile> {
        let range = self.settings.tiles_around(point, sideways);
        let is_small = range.count() <= 4 * self.tiles.len() as u64 + 4;
        let by_key = is_small.then(|| range.keys().filter_map(|key| self.tiles.get(&key)));
        let by_scan = (!is_small).then(|| self.tiles.values());
        by_key.into_iter().flatten().chain(by_scan.into_iter().flatten())
    }

    /// The nearest point of each polygon within `sideways` and `upright` of a point.
    pub fn locations_near(
        &self,
        point: Vec3,
        sideways: f32,
        upright: f32,
    ) -> impl Iterator<Item = Location> {
        let limits = Vec3::new(sideways, upright, sideways);
        let near = self
            .tiles_near(point, sideways)
            .flat_map(|tile| &tile.polygons)
            .filter(move |(bounds, _)| gap_to(bounds, point).abs().cmple(limits).all());
        let locations = near.map(move |&(_, polygon)| {
            self.location(polygon, self.polygon(polygon).outline.nearest(point))
        });
        locations.filter(move |location| {
            flat_distance(location.point, point) <= sideways
                && (location.point.y - point.y).abs() <= upright
        })
    }

    /// The ground that someone at `point` stands on or will land on, within these distances.
    pub fn locate(&self, point: Vec3, sideways: f32, below: f32, above: f32) -> Option<Location> {
        self.locate_where(point, [sideways, below, above], |_| true)
    }

    /// Does what [`Self::locate`] does, among the locations that are wanted. `is_wanted` is asked only about
    /// one that would be the best so far.
    pub fn locate_where(
        &self,
        point: Vec3,
        [sideways, below, above]: [f32; 3],
        mut is_wanted: impl FnMut(Location) -> bool,
    ) -> Option<Location> {
        let mut best: Option<(f32, Location)> = None;
        // The first round looks only straight up and down, which settles nearly every call.
        for reach in [0.0, sideways] {
            let reach = best.map_or(reach, |(least, _)| reach.min(least / SIDEWAYS_WEIGHT));
            let zone = Aabb::new(
                point - Vec3::new(reach, below, reach),
                point + Vec3::new(reach, above, reach),
            );
            let [low, high] = [zone.mins, zone.maxs].map(Vec3A::from);
            let meets = |(bounds, _): &&(Aabb, u32)| {
                (Vec3A::from(bounds.mins).cmple(high) & Vec3A::from(bounds.maxs).cmpge(low)).all()
            };
            for tile in self.tiles_near(point, reach) {
                for &(_, polygon) in tile.polygons.iter().filter(meets) {
                    let ground = self.polygon(polygon).outline.nearest(point);
                    let gap = point - ground;
                    if flat_distance(ground, point) <= sideways
                        && (-above..=below).contains(&gap.y)
                        && best.is_none_or(|(least, _)| misfit(gap) < least)
                        && is_wanted(self.location(polygon, ground))
                    {
                        best = Some((misfit(gap), self.location(polygon, ground)));
                    }
                }
            }
            if best.is_some_and(|(least, _)| least < 0.2) {
                break;
            }
        }
        best.map(|(_, location)| location)
    }
}
