//! The first half of a Recast bake: rasterizes triangles into a heightfield, finds the cells that an agent
//! can stand on, and erodes them by its radius.
//!
//! Recast is handed only what it can take: at most 62 layers, and for its monotone partition no more runs in
//! a row than its buffer holds. Prowl has its own ledge filter, since Recast's removes short treads, and
//! `narrows` measures with rays the ways that are too tight for voxels.

use super::soup::{HeightBand, TriangleSoup};
use super::volumes::{Cuboid, Volume};
use super::{erosion, narrows, solids};
use crate::collision::{Aabb, Collider};
use crate::nav::mesh::{BakeProblem, BakeSettings};
use glam::Vec3;
use recastnavigation_rs::recast::*;
use std::ops::Range;

/// The most floors in one column. Recast cannot connect a cell to a later layer of its neighbour.
const MAX_LAYERS: usize = RC_NOT_CONNECTED as usize - 1;

/// The voxels of one band of a tile. Recast works from their corner, where floats are precise.
pub(super) struct VoxelField<'a> {
    pub settings: &'a BakeSettings,
    /// The world position of the corner, border included.
    pub origin: Vec3,
    cells: i32,
    /// The heightfield's height in metres above the origin.
    height: f32,
    pub context: RcContext,
}

/// The numbers of the cells that are stacked in one column.
pub(super) fn spans_of(column: &RcCompactCell) -> Range<usize> {
    column.index() as usize..(column.index() + column.count()) as usize
}

/// The cell that is connected to this one on a side.
pub(super) fn neighbour(
    ground: &RcCompactHeightfield,
    column: usize,
    span: usize,
    side: usize,
) -> Option<usize> {
    let width = ground.width() as isize;
    let layer = ground.spans()[span].con() >> (6 * side) & 0x3f;
    let beside = column.wrapping_add_signed([-1, width, 1, -width][side]);
    (layer != RC_NOT_CONNECTED as u32).then(|| (ground.cells()[beside].index() + layer) as usize)
}

/// Returns the neighbours of each cell, and the column of each cell.
fn connections(ground: &RcCompactHeightfield) -> (Vec<erosion::Neighbours>, Vec<u32>) {
    let mut all =
        (Vec::with_capacity(ground.span_count()), Vec::with_capacity(ground.span_count()));
    for (column, cell) in ground.cells().iter().enumerate() {
        for span in spans_of(cell) {
            let beside = |side| {
                neighbour(ground, column, span, side).map_or(erosion::NO_CELL, |at| at as u32)
            };
            all.0.push([0, 1, 2, 3].map(beside));
            all.1.push(column as u32);
        }
    }
    all
}

fn solid_spans(voxels: &RcHeightfield, column: usize) -> impl Iterator<Item = &RcSpan> {
    std::iter::successors(voxels.get_span(column), |span| span.next())
}

/// Takes the cells at the brink of a fall out of the walkable ground.
///
/// Recast's own filter also takes those whose neighbours are more than a step apart, which is every
/// tread of a stair that is under two cells deep.
fn remove_brinks(
    voxels: &RcHeightfield,
    ground: &mut RcCompactHeightfield,
    settings: &BakeSettings,
) {
    let width = ground.width() as usize;
    let climb = settings.climb_cells();
    let headroom = settings.headroom_cells();
    let falls_into = |column: usize, floor: i32, ceiling: i32| {
        let mut below = i32::MIN;
        for span in solid_spans(voxels, column).map(Some).chain([None]) {
            let above = span.map_or(i32::MAX, |span| span.smin() as i32);
            if below < floor - climb && above.min(ceiling) - floor >= headroom {
                return true;
            }
            below = span.map_or(below, |span| span.smax() as i32);
        }
        false
    };
    for column in 0..width * width {
        for span in spans_of(&ground.cells()[column]) {
            let cell = &ground.spans()[span];
            let floor = i32::from(cell.y);
            let ceiling = i32::from(cell.y) + cell.h() as i32;
            let x = column % width;
            let z = column / width;
            let is_inner = (1..width - 1).contains(&x) && (1..width - 1).contains(&z);
            let is_brink = |side: usize| {
                let beside = [column - 1, column + width, column + 1, column - width][side];
                neighbour(ground, column, span, side).is_none()
                    && falls_into(beside, floor, ceiling)
            };
            if !is_inner || (0..4).any(is_brink) {
                ground.areas_mut()[span] = RC_NULL_AREA;
            }
        }
    }
}

/// The height in cells above which some column has more floors than Recast can tell apart.
fn overflow_height(voxels: &RcHeightfield) -> Option<u32> {
    let excess = |column| {
        solid_spans(voxels, column)
            .filter(|span| span.area() != 0)
            .nth(MAX_LAYERS)
            .map(RcSpan::smin)
    };
    (0..(voxels.width() * voxels.height()) as usize).filter_map(excess).min()
}

impl<'a> VoxelField<'a> {
    /// Makes the field for one band. `zone` is the tile with its border.
    pub fn new(settings: &'a BakeSettings, zone: &Aabb, band: HeightBand) -> Self {
        let bottom = settings.cell_floor(band.low) - settings.cell_height;
        Self {
            settings,
            origin: zone.mins.with_y(bottom),
            cells: settings.tile_cells() + 2 * settings.border_cells(),
            height: band.high - bottom + 2.0 * settings.cell_height,
            context: RcContext::new(false),
        }
    }

    /// Returns the cells that an agent can stand on, or `None` if Recast fails.
    pub fn walkable_ground(
        &mut self,
        soup: &TriangleSoup,
        problem: &mut Option<BakeProblem>,
    ) -> Option<RcCompactHeightfield> {
        let settings = self.settings;
        let mut voxels = self.rasterize(soup, self.height)?;
        if let Some(limit) = overflow_height(&voxels) {
            *problem = Some(BakeProblem::TooManyStoreys);
            let height = limit as f32 * settings.cell_height - settings.agent_height / 2.0;
            voxels = self.rasterize(soup, height)?;
            if overflow_height(&voxels).is_some() {
                return None;
            }
        }
        let mut ground = RcCompactHeightfield::new();
        let headroom = settings.headroom_cells();
        let climb = settings.climb_cells();
        rc_build_compact_heightfield(&mut self.context, headroom, climb, &voxels, &mut ground)
            .ok()?;
        if ground.span_count() > 0 {
            remove_brinks(&voxels, &mut ground, settings);
            if !self.erode(&mut ground, soup.colliders) {
                return None;
            }
        }
        Some(ground)
    }

    fn rasterize(&mut self, soup: &TriangleSoup, height: f32) -> Option<RcHeightfield> {
        let settings = self.settings;
        let context = &mut self.context;
        let side = self.cells as f32 * settings.cell_size;
        let climb = settings.climb_cells();
        let mut voxels = RcHeightfield::new();
        rc_create_heightfield(
            context,
            &mut voxels,
            self.cells,
            self.cells,
            &[0.0; 3],
            &[side, height, side],
            settings.cell_size,
            settings.cell_height,
        )
        .ok()?;
        let triangles: Vec<_> =
            soup.triangles.iter().map(|triangle| triangle.map(|at| at - self.origin)).collect();
        // Walkable triangles go first: one added inside an unwalkable span would make its top walkable.
        for walkable in [true, false] {
            let area = if walkable { RC_WALKABLE_AREA } else { RC_NULL_AREA };
            for triangle in triangles.iter().filter(|face| settings.is_walkable(face) == walkable) {
                let [a, b, c] = triangle.map(|corner| corner.to_array());
                rc_rasterize_triangle(context, &a, &b, &c, area, &mut voxels, climb).ok()?;
            }
        }
        let top = (height / settings.cell_height) as u16;
        let mut filled = Ok(());
        for faces in soup.solids.iter().map(|solid| &triangles[solid.clone()]) {
            solids::for_each_column(faces, settings, self.cells, |x, z, low, high| {
                let high = high.min(top);
                if low < high && filled.is_ok() {
                    filled =
                        rc_add_span(context, &mut voxels, x, z, low, high, RC_NULL_AREA, climb);
                }
            });
        }
        filled.ok()?;
        rc_filter_low_hanging_walkable_obstacles(context, climb, &mut voxels);
        rc_filter_walkable_low_height_spans(context, settings.headroom_cells(), &mut voxels);
        Some(voxels)
    }

    /// Erodes the walkable cells by the agent's radius, and reopens the passages that the agent fits through.
    /// Returns false if Recast fails.
    fn erode(&mut self, ground: &mut RcCompactHeightfield, colliders: &[Collider]) -> bool {
        let settings = self.settings;
        let context = &mut self.context;
        let whole = ground.areas().to_vec();
        if rc_erode_walkable_area(context, settings.radius_cells(), ground).is_err() {
            return false;
        }
        if settings.radius_cells() < 2 {
            return true;
        }
        let mut areas = ground.areas().to_vec();
        ground.areas_mut().copy_from_slice(&whole);
        if rc_erode_walkable_area(context, settings.radius_cells() - 2, ground).is_err() {
            return false;
        }
        let (neighbours, columns) = connections(ground);
        let loose = ground.areas();
        if (settings.radius_cells() as f32 - 0.25) * settings.cell_size > settings.agent_radius {
            erosion::reopen_passages(&neighbours, loose, &mut areas);
        }
        let column_of = |cell: u32| {
            let column = columns[cell as usize] as i32;
            (column % self.cells, column / self.cells)
        };
        let inside = settings.border_cells()..self.cells - settings.border_cells();
        let narrows = narrows::CellAreas {
            settings,
            neighbours: &neighbours,
            whole: &whole,
            loose,
            place_of: &|cell| self.place_of(column_of(cell), &ground.spans()[cell as usize]),
            is_outside: &|cell| {
                !inside.contains(&column_of(cell).0) || !inside.contains(&column_of(cell).1)
            },
        };
        narrows.open_narrows(&mut areas, &|| colliders.iter().cloned().collect());
        let ends = [inside.start, inside.end - 1];
        for column in ends.into_iter().flat_map(|z| ends.map(|x| (z * self.cells + x) as usize)) {
            spans_of(&ground.cells()[column])
                .for_each(|cell| narrows.widen_lone_corner(cell as u32, &mut areas));
        }
        ground.areas_mut().copy_from_slice(&areas);
        true
    }

    /// The middle of a cell's top voxel.
    fn place_of(&self, (x, z): (i32, i32), cell: &RcCompactSpan) -> Vec3 {
        let BakeSettings { cell_size, cell_height, .. } = *self.settings;
        let voxel = Vec3::new(x as f32, f32::from(cell.y) - 1.0, z as f32);
        self.origin + (voxel + 0.5) * Vec3::new(cell_size, cell_height, cell_size)
    }

    /// Gives the walkable cells in each volume its area number.
    pub fn paint(&self, ground: &mut RcCompactHeightfield, painted: &[(&Volume, u8)]) {
        for &(volume, area) in painted {
            let Some(cuboid) = Cuboid::new(volume.transform) else { continue };
            let area = if area == 0 { RC_WALKABLE_AREA } else { area };
            self.mark(ground, &cuboid.bounds(), area, |at| cuboid.holds_ground(at, self.settings));
        }
    }

    /// Takes away the ground outside a box.
    pub fn crop(&self, ground: &mut RcCompactHeightfield, bounds: &Cuboid) {
        let side = self.cells as f32 * self.settings.cell_size;
        let everywhere = Aabb::new(self.origin, self.origin + side);
        self.mark(ground, &everywhere, RC_NULL_AREA, |at| !bounds.holds_ground(at, self.settings));
    }

    fn mark(
        &self,
        ground: &mut RcCompactHeightfield,
        under: &Aabb,
        area: u8,
        is_marked: impl Fn(Vec3) -> bool,
    ) {
        let under = Aabb::new(under.mins - self.origin, under.maxs - self.origin);
        for (x, z) in solids::cells_under(&under, self.settings.cell_size, self.cells) {
            for span in spans_of(&ground.cells()[(z * self.cells + x) as usize]) {
                let place = self.place_of((x, z), &ground.spans()[span]);
                if ground.areas()[span] != RC_NULL_AREA && is_marked(place) {
                    ground.areas_mut()[span] = area;
                }
            }
        }
    }
}
