//! The ground within a few steps of someone: a breadth-first flood of polygons, and sliding over them.

use super::costs::Costs;
use super::view::MeshQuery;
use crate::base::{NodeId, flat_distance, nearest_on_segment};
use crate::nav::mesh::{Location, NONE};
use glam::Vec3;
use smallvec::{SmallVec, smallvec};

/// The flood stops once it has this many polygons, which bounds the cost of a move.
const MAX_POLYGONS: usize = 32;

impl MeshQuery<'_> {
    /// Returns the polygons that can be walked to from `start` within a circle, past no shut door and into no
    /// shaft. `may_pass` is asked about each step from one terrain into another.
    pub(super) fn vicinity(
        &self,
        start: u32,
        center: Vec3,
        radius: f32,
        may_pass: impl Fn(u16, u16) -> bool,
    ) -> SmallVec<[u32; 16]> {
        let (mut found, mut next): (SmallVec<[u32; 16]>, _) = (smallvec![start], 0);
        let zones = self.graph.terrains().zones();
        while let Some(&polygon) = found.get(next).filter(|_| found.len() < MAX_POLYGONS) {
            next += 1;
            let terrain = self.polygon(polygon).terrain;
            for exit in self.graph.exits(polygon).iter().filter(|exit| exit.twin != NONE) {
                let portal = self.portal(exit.portal);
                let nearest = nearest_on_segment(portal.left, portal.right, center);
                if flat_distance(nearest, center) <= radius
                    && !found.contains(&exit.to)
                    && zones.threshold(terrain, exit.terrain).is_none_or(|door| door.2.is_open)
                    && (zones.is_shaft(terrain) || !zones.is_shaft(exit.terrain))
                    && (terrain == exit.terrain || may_pass(terrain, exit.terrain))
                {
                    found.push(exit.to);
                }
            }
        }
        found
    }

    /// Where a short move toward a point ends, if it slides along the mesh's edges and shut doors.
    pub fn slide(&self, from: Location, to: Vec3) -> Location {
        self.slide_where(from, to, |_, _| true)
    }

    /// Slides as [`Self::slide`] does, and also along ground that `costs` forbid and along the doors whose
    /// leaves are still `swinging`.
    #[inline]
    pub fn slide_as(
        &self,
        from: Location,
        to: Vec3,
        costs: &Costs,
        swinging: &[NodeId],
    ) -> Location {
        self.slide_where(from, to, |here, there| {
            let door = self.graph.terrains().zones().threshold(here, there);
            costs.entry(here, there).is_finite()
                && door.is_none_or(|door| !swinging.contains(&door.0))
        })
    }

    #[inline]
    pub(super) fn slide_where(
        &self,
        from: Location,
        to: Vec3,
        may_pass: impl Fn(u16, u16) -> bool,
    ) -> Location {
        let Some(outline) = self.outline(from.polygon) else { return from };
        if outline.contains(to) {
            return Location { point: outline.grounded(to), ..from };
        }
        let radius = flat_distance(from.point, to) / 2.0 + 1e-3;
        let near = self.vicinity(from.polygon.index, from.point.midpoint(to), radius, may_pass);
        let ends =
            near.into_iter().map(|index| (index, self.polygon(index).outline.nearest_flat(to)));
        let best = ends.min_by_key(|&(_, end)| flat_distance(end, to).to_bits());
        best.map_or(from, |(index, end)| {
            self.graph.location(index, self.polygon(index).outline.grounded(end))
        })
    }
}
