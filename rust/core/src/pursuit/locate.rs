//! Finds places on the mesh.

use super::costs::Terrain;
use super::flat_distance;
use super::navmesh::NavMesh;
use super::settings::TileKey;
use crate::mirror::Aabb;
use glam::{Vec2, Vec3};

/// Sideways distance counts for more than height, so that someone in the air over a floor is not
/// put on a crate nearby, and yet someone on the brink of a balcony is not put on the floor below.
const SIDEWAYS_WEIGHT: f32 = 3.3;
/// Metres by which a goal may have sunk into the level floor that it is on.
const SUNKEN: f32 = 0.25;

/// A point on the mesh. It holds until the mesh changes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    pub(super) polygon: u32,
    pub point: Vec3,
}

fn gap_to(bounds: &Aabb, point: Vec3) -> Vec3 {
    point - point.clamp(bounds.mins, bounds.maxs)
}

impl NavMesh {
    pub fn terrain_at(&self, spot: Spot) -> &Terrain {
        self.terrains.get(self.polygon(spot.polygon).terrain)
    }

    fn polygons_near(&self, point: Vec3, sideways: f32) -> impl Iterator<Item = &(Aabb, u32)> {
        let range = self.settings.tiles_around(point, sideways);
        let is_small = range.count() <= 4 * self.tiles.len() as u64 + 4;
        let by_key = is_small.then(|| range.keys().filter_map(|key| self.tiles.get(&key)));
        let by_scan = (!is_small).then(|| self.tiles.values());
        by_key
            .into_iter()
            .flatten()
            .chain(by_scan.into_iter().flatten())
            .flat_map(|tile| &tile.polygons)
    }

    /// The nearest point of each polygon within `sideways` and `upright` of a point.
    pub(super) fn spots_near(
        &self,
        point: Vec3,
        sideways: f32,
        upright: f32,
    ) -> impl Iterator<Item = Spot> {
        let limits = Vec3::new(sideways, upright, sideways);
        let near = self
            .polygons_near(point, sideways)
            .filter(move |(bounds, _)| gap_to(bounds, point).abs().cmple(limits).all());
        let spots = near.map(move |&(_, polygon)| Spot {
            polygon,
            point: self.polygon(polygon).outline.nearest(point),
        });
        spots.filter(move |spot| {
            flat_distance(spot.point, point) <= sideways
                && (spot.point.y - point.y).abs() <= upright
        })
    }

    /// The ground that someone at `point` stands on or will land on, within these distances.
    pub fn locate(&self, point: Vec3, sideways: f32, below: f32, above: f32) -> Option<Spot> {
        let miss = |gap: Vec3| gap.with_y(0.0).length() * SIDEWAYS_WEIGHT + gap.y.abs();
        let mut best: Option<(f32, Spot)> = None;
        // The first round settles nearly every call.
        for reach in [0.0, sideways] {
            let reach = best.map_or(reach, |(least, _)| reach.min(least / SIDEWAYS_WEIGHT));
            let region = Aabb::new(
                point - Vec3::new(reach, below, reach),
                point + Vec3::new(reach, above, reach),
            );
            let meets = |(bounds, _): &&(Aabb, u32)| {
                (bounds.mins.cmple(region.maxs) & bounds.maxs.cmpge(region.mins)).all()
            };
            self.polygons_near(point, reach).filter(meets).for_each(|&(_, polygon)| {
                let ground = self.polygon(polygon).outline.nearest(point);
                let gap = point - ground;
                if flat_distance(ground, point) <= sideways
                    && (-above..=below).contains(&gap.y)
                    && best.is_none_or(|(least, _)| miss(gap) < least)
                {
                    best = Some((miss(gap), Spot { polygon, point: ground }));
                }
            });
            if best.is_some_and(|(least, _)| least < 0.2) {
                break;
            }
        }
        best.map(|(_, spot)| spot)
    }

    /// As [`Self::locate`], for a goal: the mesh below it within `snap_distance`.
    pub fn locate_goal(&self, point: Vec3, snap_distance: f32) -> Option<Spot> {
        let slack = self.settings.max_step + 0.25;
        let (sideways, below) =
            (snap_distance.max(self.settings.setback()), snap_distance.max(slack));
        let spot = self.locate(point, sideways, below, slack)?;
        // The mesh can run well above a stair. What is that far under a level floor is in the room below.
        let is_overhead = spot.point.y - point.y > SUNKEN
            && self.polygon(spot.polygon).outline.surface.is_empty();
        let under = is_overhead.then(|| self.locate(point, self.settings.setback(), below, SUNKEN));
        under.flatten().or(Some(spot))
    }

    /// The nearest point of the mesh, however far.
    pub fn closest(&self, point: Vec3) -> Option<Spot> {
        self.closest_where(point, |_| true)
    }

    /// The nearest point of the polygons that are wanted. `is_wanted` is asked as seldom as can be.
    pub(super) fn closest_where(
        &self,
        point: Vec3,
        mut is_wanted: impl FnMut(u32) -> bool,
    ) -> Option<Spot> {
        let mut best: Option<(f32, Spot)> = None;
        let mut search = |best: &mut Option<(f32, Spot)>, key: TileKey| {
            let limit = best.map_or(f32::INFINITY, |(least, _)| least);
            let Some(tile) = self
                .tiles
                .get(&key)
                .filter(|_| gap_to(&self.settings.tile_bounds(key), point).length() <= limit)
            else {
                return;
            };
            for (bounds, polygon) in &tile.polygons {
                let is_nearer = |distance: f32| best.is_none_or(|(least, _)| distance < least);
                if is_nearer(gap_to(bounds, point).length()) {
                    let ground = self.polygon(*polygon).outline.nearest(point);
                    if is_nearer(ground.distance(point)) && is_wanted(*polygon) {
                        *best = Some((
                            ground.distance(point),
                            Spot { polygon: *polygon, point: ground },
                        ));
                    }
                }
            }
        };
        let (own, side) = (self.settings.tile_at(point), self.settings.tile_side());
        let around = self.settings.tiles_around(point, side);
        [own]
            .into_iter()
            .chain(around.keys().filter(|&key| key != own))
            .for_each(|key| search(&mut best, key));
        if best.is_none_or(|(least, _)| least > side) {
            let mut rest: Vec<_> =
                self.tiles.keys().copied().filter(|&key| !around.contains(key)).collect();
            rest.sort_by_cached_key(|&key| {
                (gap_to(&self.settings.tile_bounds(key), point).length().to_bits(), key)
            });
            rest.into_iter().for_each(|key| search(&mut best, key));
        }
        best.map(|(_, spot)| spot)
    }

    /// A point within `radius` of `center`, evenly by area. `random` gives numbers from 0 to 1.
    pub fn random_point(
        &self,
        center: Vec3,
        radius: f32,
        mut random: impl FnMut() -> f32,
    ) -> Option<Vec3> {
        const TRIES: usize = 256;
        let near: Vec<Spot> = self
            .spots_near(center, radius, radius)
            .filter(|spot| spot.point.distance(center) <= radius)
            .collect();
        let mut total = 0.0;
        // Each polygon offers the part of its box that is in the circle's.
        let boxes: Vec<_> = near
            .iter()
            .map(|spot| {
                let bounds = self.polygon(spot.polygon).outline.bounds();
                let (low, high) =
                    (bounds.mins.max(center - radius), bounds.maxs.min(center + radius));
                total += (high.x - low.x) * (high.z - low.z);
                (total, low, high)
            })
            .collect();
        let found = (0..TRIES).find_map(|_| {
            let pick = random() * total;
            let index = boxes.partition_point(|&(sum, ..)| sum < pick);
            let (&(_, low, high), share) = (boxes.get(index)?, Vec2::new(random(), random()));
            let (outline, point) = (
                &self.polygon(near[index].polygon).outline,
                low + (high - low) * crate::motion::on_plane(share),
            );
            outline
                .contains(point)
                .then(|| outline.grounded(point))
                .filter(|point| point.distance(center) <= radius)
        });
        found.or(near.first().map(|spot| spot.point))
    }
}
