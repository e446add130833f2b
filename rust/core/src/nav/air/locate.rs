//! Finds the free space that a point belongs to.

use super::grid::Medium;
use super::map::{AirQuery, BoxRef};
use super::tile::AirZone;
use crate::base::{Filter, View};

use glam::Vec3;

/// Voxels by which a path's points lie inside their boxes, so that rounding does not put them in another.
pub(super) const INSET: f32 = 0.02;
/// Voxels within which free space is looked for first. A point on a floor or a wall is that near to some.
const FIRST_REACH: f32 = 4.0;
/// Voxels within which a point in a corner or in a narrow gap still belongs to the free space.
const WALL_REACH: f32 = 8.0;
/// Voxels by which a flier may be in the air round a one-way platform, and not yet be passing through that.
const GRAZING_DEPTH: f32 = 1.6;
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
        let Some(own) = self.map.box_at(point) else {
            return self.nearest_free(point, max_distance.max(WALL_REACH));
        };
        // A flier that only grazes a one-way platform belongs beside that, or it could get away only upward.
        let is_one_way = own.zone() == Some(&AirZone::OneWay);
        let beside = is_one_way.then(|| self.nearest_free(point, GRAZING_DEPTH)).flatten();
        beside.or(Some((own, point)))
    }

    /// As `locate`, for a goal.
    pub fn locate_goal(&self, goal: Vec3, snap_distance: f32) -> Option<Vec3> {
        self.locate(goal, self.leeway_of(goal, snap_distance))
    }

    /// Metres from a goal within which free space counts as the goal's. A diver is not reached from the surface.
    pub(super) fn leeway_of(&self, goal: Vec3, snap_distance: f32) -> f32 {
        let is_wet = self.map.water.iter().any(|water| water.contains_local_point(goal));
        let settings = &self.map.settings;
        let is_suitable = match settings.medium {
            Medium::Air => !is_wet || settings.view == View::TopDown,
            Medium::Water => is_wet,
        };
        if is_suitable { snap_distance } else { 0.0 }
    }

    fn nearest_free(&self, point: Vec3, max_distance: f32) -> Option<(BoxRef<'a>, Vec3)> {
        let settings = &self.map.settings;
        let lifted = point + settings.view.up() * LIFT;
        let filter = Filter { passes_one_way: true, ..Filter::new(settings.mask, &[]) };
        let is_on_own_side = |(_, nearest): &&(BoxRef, Vec3)| {
            let [from, to] = [lifted, *nearest].map(|at| settings.to_metres(at));
            self.walls.cast_at_level(from, to, filter).is_none()
        };
        let max_distance = max_distance.min(MAX_REACH);
        let mut searched = -1.0;
        let mut reach = FIRST_REACH.min(max_distance);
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
