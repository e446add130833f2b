//! The coarse graph: patches, unknown tiles, and the ways between them.

use super::costs::Costs;
use super::navmesh::{MIN_OVERLAP, NavMesh};
use super::patches::{Patch, PatchLink, PatchRef, Span, square_of};
use super::settings::TileKey;
use glam::Vec3;

/// A node of the coarse graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Place {
    Patch(PatchRef),
    /// A tile that has never been baked, which is taken to be open ground.
    Unknown(TileKey),
}

impl Place {
    pub fn tile(self) -> TileKey {
        match self {
            Self::Patch(PatchRef { tile, .. }) | Self::Unknown(tile) => tile,
        }
    }
}

/// How a place is left for its neighbour.
pub(super) enum Way<'a> {
    /// Anywhere on this stretch of that side of the tile.
    Seam(u8, [Vec3; 2]),
    Link(&'a PatchLink),
}

impl NavMesh {
    pub(super) fn patch_of(&self, polygon: u32) -> PatchRef {
        let polygon = self.polygon(polygon);
        PatchRef { tile: polygon.tile, index: polygon.patch }
    }

    /// The first of these places while they are baked: two, and more as long as they have at most so
    /// many polygons between them.
    pub(super) fn patches_within(
        &self,
        places: impl Iterator<Item = Place>,
        polygons: usize,
    ) -> Vec<PatchRef> {
        let mut total = 0;
        let take = |(number, place): (usize, Place)| {
            let Place::Patch(patch) = place else { return None };
            let own = self.tiles.get(&patch.tile)?.polygons.iter();
            total += own.filter(|(_, id)| self.polygon(*id).patch == patch.index).count();
            (number < 2 || total <= polygons).then_some(patch)
        };
        places.enumerate().map_while(take).collect()
    }

    pub(super) fn is_unknown(&self, key: TileKey) -> bool {
        self.may_have_ground(key) && !self.summaries.contains_key(&key)
    }

    /// Plain ground for an unknown tile, and `None` for a patch that is no longer there.
    pub(super) fn terrain_of(&self, place: Place) -> Option<u16> {
        let Place::Patch(patch) = place else { return Some(0) };
        Some(self.summaries.get(&patch.tile)?.patches.get(patch.index as usize)?.terrain)
    }

    /// Where a goal in a tile that is not baked is, as near as can be told. `hint` breaks a tie.
    pub(super) fn guess_place(&self, point: Vec3, hint: Option<Place>) -> Option<Place> {
        let tile = self.settings.tile_at(point);
        let Some(summary) = self.summaries.get(&tile) else {
            return self.is_unknown(tile).then_some(Place::Unknown(tile));
        };
        let [x, z] = square_of(point, &self.settings.tile_bounds(tile));
        let place = |index: usize| Place::Patch(PatchRef { tile, index: index as u16 });
        let misfit = |&(index, patch): &(usize, &Patch)| {
            let height =
                (patch.heights[0] - point.y).max(point.y - patch.heights[1] - 1.0).max(0.0);
            (patch.squares >> (z * 8 + x) & 1 == 0, height as u32, Some(place(index)) != hint)
        };
        summary
            .patches
            .iter()
            .enumerate()
            .min_by_key(misfit)
            .filter(|_| !self.is_baked(tile))
            .map(|(index, _)| place(index))
    }

    /// Visits each place that a traveller can go to from `place`, or with `backward`, come from.
    pub(super) fn for_each_neighbour(
        &self,
        place: Place,
        costs: &Costs,
        backward: bool,
        mut visit: impl FnMut(Place, Way),
    ) {
        let Some(terrain) = self.terrain_of(place) else { return };
        let mut offer = |other: Place, way: Way| {
            let entry = self.terrain_of(other).map(|beyond| {
                if backward { costs.entry(beyond, terrain) } else { costs.entry(terrain, beyond) }
            });
            if entry.is_some_and(f32::is_finite) {
                visit(other, way);
            }
        };
        let (tile, own) = (place.tile(), self.summaries.get(&place.tile()));
        let index = if let Place::Patch(patch) = place { Some(patch.index) } else { None };
        let bounds = self.settings.tile_bounds(tile);
        for side in 0..4 {
            let (beside, corner) =
                (tile.beside(side), if side == 1 || side == 2 { bounds.maxs } else { bounds.mins });
            let seam = |span: &Span, along: [f32; 2]| {
                Way::Seam(
                    side,
                    along.map(|at| {
                        if side & 1 == 0 { corner.with_z(at) } else { corner.with_x(at) }
                            .with_y(span.height_at(at))
                    }),
                )
            };
            let mut ours = own
                .into_iter()
                .flat_map(|summary| summary.spans_on(side))
                .filter(|span| Some(span.patch) == index)
                .peekable();
            if index.is_some() && ours.peek().is_none() {
                continue;
            }
            let patch = |span: &Span| Place::Patch(PatchRef { tile: beside, index: span.patch });
            match self.summaries.get(&beside).map(|summary| summary.spans_on(side ^ 2)) {
                Some(theirs) if index.is_none() => {
                    theirs.iter().for_each(|span| offer(patch(span), seam(span, span.along)))
                }
                Some(theirs) => {
                    for (ours, theirs) in
                        ours.flat_map(|ours| theirs.iter().map(move |theirs| (ours, theirs)))
                    {
                        let shared = [
                            ours.along[0].max(theirs.along[0]),
                            ours.along[1].min(theirs.along[1]),
                        ];
                        let middle = shared[0].midpoint(shared[1]);
                        if shared[1] - shared[0] > MIN_OVERLAP
                            && (ours.height_at(middle) - theirs.height_at(middle)).abs()
                                < self.seam_height()
                        {
                            offer(patch(theirs), seam(ours, shared));
                        }
                    }
                }
                None if !self.is_unknown(beside) => {}
                None if index.is_some() => {
                    ours.for_each(|span| offer(Place::Unknown(beside), seam(span, span.along)))
                }
                None => {
                    let along = if side & 1 == 0 {
                        [bounds.mins.z, bounds.maxs.z]
                    } else {
                        [bounds.mins.x, bounds.maxs.x]
                    };
                    offer(
                        Place::Unknown(beside),
                        seam(&Span { patch: 0, side, along, heights: [0.0; 2] }, along),
                    );
                }
            }
        }
        for link in own
            .into_iter()
            .flat_map(|summary| &summary.links)
            .filter(|link| costs.allows(link.kind))
        {
            let (near, far) =
                if backward { (link.end, link.start) } else { (link.start, link.end) };
            if Place::Patch(near) == place
                && (link.count > 0 || !self.is_baked(near.tile) || !self.is_baked(far.tile))
            {
                offer(Place::Patch(far), Way::Link(link));
            }
        }
    }
}
