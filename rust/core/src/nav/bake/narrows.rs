//! Opens the doors, corridors and stairs that are too tight for voxels to judge, by measuring their width
//! with rays.
//!
//! A way of 0.9 m at an angle loses so much to rasterizing and erosion that nothing is left of it,
//! though an agent of 0.8 m walks through. Such a place is open unless two points of its walls, found
//! by rays, are nearer each other than the agent is wide.

use super::erosion::{Cells, MOUTH, NARROW, NO_CELL, Neighbours, has, is_narrow, run, spread};
use crate::base::{Filter, RayCaster, flat_distance, nearest_on_segment};
use crate::collision::CollisionCache;
use crate::nav::mesh::BakeSettings;
use glam::Vec3;

/// The direction of each of a cell's neighbours, in Recast's order.
const SIDES: [Vec3; 4] = [Vec3::NEG_X, Vec3::Z, Vec3::X, Vec3::NEG_Z];

/// A tile's cells and their areas. An area of 0 is unwalkable.
pub(super) struct CellAreas<'a> {
    pub settings: &'a BakeSettings,
    /// The neighbours of each cell, whether those are walkable or not.
    pub neighbours: &'a [Neighbours],
    /// The areas before erosion.
    pub whole: &'a [u8],
    /// The areas after an erosion of two cells less than the radius.
    pub loose: &'a [u8],
    pub place_of: &'a dyn Fn(u32) -> Vec3,
    /// Whether a cell lies in the tile's border, beyond which nothing is known.
    pub is_outside: &'a dyn Fn(u32) -> bool,
}

impl CellAreas<'_> {
    /// Adds the narrows that the agent fits through to the eroded `areas`.
    pub fn open_narrows(&self, areas: &mut [u8], cache: &dyn Fn() -> CollisionCache) {
        let is_spare = |cell: u32| has(self.loose, cell) && !self.is_firm(cell, areas);
        // A cell is tight if the ground across it is narrow and has no firm cell.
        let is_tight = |cell: u32, side: usize| {
            let across = || {
                [side, side + 2].into_iter().flat_map(|side| {
                    run(self.neighbours, cell, side, |at| has(self.loose, at)).skip(1)
                })
            };
            across().nth(NARROW - 1).is_none() && across().all(is_spare)
        };
        let is_narrow = |&cell: &u32| is_spare(cell) && (is_tight(cell, 0) || is_tight(cell, 1));
        let narrow = (0..areas.len() as u32).filter(is_narrow).collect();
        let candidates = spread(self.neighbours, narrow, MOUTH, is_spare);
        let cache = std::cell::LazyCell::new(cache);
        let mut opened = Vec::new();
        for mut cells in self.pieces(candidates).filter(|cells| self.is_a_way(cells, areas)) {
            let walls = self.wall_points(&cells, &cache);
            cells.retain(|&cell| !self.is_pinched((self.place_of)(cell), &walls));
            opened.extend(self.pieces(cells).filter(|cells| self.is_a_way(cells, areas)).flatten());
        }
        opened.into_iter().for_each(|cell| areas[cell as usize] = self.loose[cell as usize]);
    }

    /// Makes the neighbours of a lone walkable cell in a tile's corner walkable too. Recast drops a region of
    /// one cell, and that cell may be all that joins two other tiles.
    pub fn widen_lone_corner(&self, corner: u32, areas: &mut [u8]) {
        let beside = self.neighbours[corner as usize].into_iter();
        let inside = beside.filter(|&cell| has(self.loose, cell) && !(self.is_outside)(cell));
        if has(areas, corner) && !inside.clone().any(|cell| has(areas, cell)) {
            inside.for_each(|cell| areas[cell as usize] = self.loose[cell as usize]);
        }
    }

    /// Whether a cell is in ground that is wide enough to outlast the straightening of its outline.
    fn is_firm(&self, cell: u32, areas: &[u8]) -> bool {
        has(areas, cell) && !is_narrow(self.neighbours, cell, 2, |at| has(areas, at))
    }

    /// Splits cells into their connected components.
    fn pieces(&self, mut cells: Cells) -> impl Iterator<Item = Cells> {
        let firsts = Vec::from_iter(cells.iter().copied());
        firsts.into_iter().filter_map(move |first| {
            let mut piece = Cells::default();
            let mut front = vec![cells.swap_take(&first)?];
            while let Some(cell) = front.pop() {
                piece.insert(cell);
                front.extend(
                    self.neighbours[cell as usize].iter().filter_map(|next| cells.swap_take(next)),
                );
            }
            Some(piece)
        })
    }

    /// Whether these cells lead from somewhere to somewhere else, which the corner of a room does not.
    /// Cells that cross the tile's side are given the benefit of the doubt.
    fn is_a_way(&self, cells: &Cells, areas: &[u8]) -> bool {
        let outside = cells.iter().filter(|&&cell| (self.is_outside)(cell)).count();
        let mut ends = spread(self.neighbours, cells.clone(), 2, |cell| self.is_firm(cell, areas));
        ends.retain(|&cell| self.is_firm(cell, areas));
        outside < cells.len() && (outside > 0 || self.pieces(ends).nth(1).is_some())
    }

    /// Returns points of the walls and brinks at which the walkable ground round these cells ends.
    fn wall_points(&self, cells: &Cells, mut cache: &CollisionCache) -> Vec<Vec3> {
        let BakeSettings { cell_size, max_step, agent_height, cell_height, .. } = *self.settings;
        let heights =
            [max_step + cell_height, agent_height / 2.0, agent_height - 2.0 * cell_height];
        let steps = self.settings.radius_cells() as usize + 1;
        let mut points = Vec::new();
        for cell in spread(self.neighbours, cells.clone(), steps, |cell| has(self.whole, cell)) {
            let place = (self.place_of)(cell);
            for (beyond, outward) in self.neighbours[cell as usize].into_iter().zip(SIDES) {
                if beyond != NO_CELL {
                    // The cell at the brink of a fall is ground too, so the edge lies beyond it.
                    points.extend(
                        (!has(self.whole, beyond)).then_some(place + outward * 2.0 * cell_size),
                    );
                    continue;
                }
                // A wall at an angle may only clip a corner of the next cell.
                let across = outward.cross(Vec3::Y);
                let rays =
                    [outward, outward + across, outward - across].map(|ray| ray * 1.6 * cell_size);
                let eyes = heights.map(|height| place + Vec3::Y * height);
                let casts = eyes.into_iter().flat_map(|eye| rays.map(|ray| (eye, eye + ray)));
                let hits = casts.filter_map(|(from, to)| cache.cast(from, to, Filter::ALL));
                let gap = |point: &Vec3| flat_distance(*point, place);
                let nearest = hits.map(|hit| hit.position).min_by(|a, b| gap(a).total_cmp(&gap(b)));
                points.push(nearest.unwrap_or(place + outward * cell_size / 2.0).with_y(place.y));
            }
        }
        points
    }

    /// Whether a place lies in a gap that is too tight.
    fn is_pinched(&self, place: Vec3, walls: &[Vec3]) -> bool {
        let BakeSettings { agent_radius, cell_size, .. } = *self.settings;
        let is_near = |point: &&Vec3| {
            flat_distance(**point, place) < 2.0 * agent_radius
                && (point.y - place.y).abs() < self.settings.agent_height / 2.0
        };
        let near = Vec::from_iter(walls.iter().filter(is_near).copied());
        let mut pairs =
            near.iter().enumerate().flat_map(|(at, &a)| near[..at].iter().map(move |&b| (a, b)));
        // The points are a cell apart, so the gap between two can exceed the true one by a little.
        let least = (2.0 * agent_radius).hypot(cell_size);
        pairs.any(|(a, b)| {
            flat_distance(a, b) < least
                && (a - place).with_y(0.0).dot(b - place) < 0.0
                && flat_distance(nearest_on_segment(a, b, place), place) < 0.75 * cell_size
        })
    }
}
