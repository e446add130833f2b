//! Finds the free space that a point belongs to.

use super::map::{AirQuery, BoxRef};
use super::tile::AirZone;
use crate::base::Filter;
use glam::Vec3;

/// Voxels by which a path's points lie inside their boxes, so that rounding does not put them in another.
pub(super) const INSET: f32 = 0.02;
/// Voxels within which free space is looked for first. A point on a floor or a wall is that near to some.
const FIRST_REACH: f32 = 4.0;
/// The furthest that free space is looked for, in voxels.
const MAX_REACH: f32 = 256.0;
/// The most boxes of one round to which a line of sight is tested.
const MAX_RAYS: usize = 12;
/// Voxels by which a point is lifted, so that one which lies on a floor counts as above it.
const LIFT: f32 = 0.5;

impl<'a> AirQuery<'a> {
    /// The nearest point of the free space that is on the same side of every wall as `point`, and at most
    /// `max_distance` from it. All are metres.
    pub fn locate(&self, point: Vec3, max_distance: f32) -> Option<Vec3> {
        let settings = &self.map.settings;
        let own = settings.to_voxels(point);
        let (_, found) = self.locate_voxels(own, max_distance / settings.voxel())?;
        Some(if found == own { point } else { settings.to_metres(found) })
    }

    pub fn is_in_doorway(&self, point: Vec3) -> bool {
        let zone = self.map.box_at(self.map.settings.to_voxels(point)).and_then(|own| own.zone());
        matches!(zone, Some(AirZone::Doorway { .. }))
    }

    pub(super) fn locate_voxels(
        &self,
        point: Vec3,
        max_distance: f32,
    ) -> Option<(BoxRef<'a>, Vec3)> {
        if let Some(own) = self.map.box_at(point) {
            return Some((own, point));
        }
        let settings = &self.map.settings;
        let lifted = point + settings.view.up() * LIFT;
        let filter = Filter { passes_one_way: true, ..Filter::new(settings.mask, &[]) };
        let is_on_own_side = |(_, nearest): &&(BoxRef, Vec3)| {
            let [from, to] = [lifted, *nearest].map(|at| settings.to_metres(at));
            self.walls.cast_at_level(from, to, filter).is_none()
        };
        let max_distance = max_distance.clamp(FIRST_REACH * 2.0, MAX_REACH);
        let mut searched = -1.0;
        let mut reach = FIRST_REACH;
        while searched < max_distance {
            let near = self
                .map
                .boxes_near(lifted, reach)
                .filter(|one| one.zone() != Some(&AirZone::OneWay));
            let mut near = Vec::from_iter(near.map(|one| (one, one.nearest(lifted, INSET))));
            near.retain(|(_, nearest)| (searched..=reach).contains(&nearest.distance(lifted)));
            near.sort_by_key(|(_, nearest)| nearest.distance_squared(lifted).to_bits());
            if let Some(&found) = near.iter().take(MAX_RAYS).find(is_on_own_side) {
                return Some(found);
            }
            searched = reach;
            reach = (reach * 3.0).min(max_distance);
        }
        None
    }
}
