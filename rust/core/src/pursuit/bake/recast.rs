//! The only module that calls Recast: rasterize, filter, paint, cut into regions, and mesh.

use super::{Across, BakedPolygon, Volume, erosion, solids};
use crate::mirror::{Aabb, Collider};
use crate::pursuit::polygon::Outline;
use crate::pursuit::settings::{BakeSettings, TileKey};
use glam::Vec3;
use parry3d::bounding_volume::BoundingVolume;
use recastnavigation_rs::recast::*;

const MAX_CORNERS: usize = 6;
/// Cells by which an outline may stray from the ground's edge.
const MAX_OUTLINE_ERROR: f32 = 1.1;
/// In cells: islands smaller than the first are dropped, and regions smaller than the second merged.
const MIN_REGION: i32 = 2;
const MERGED_REGION: i32 = 400;
/// In cells: the spacing of height samples, and how far the surface may stray from them.
const SURFACE_SPACING: f32 = 10.0;
const SURFACE_ERROR: f32 = 3.0;
/// A neighbour number with this bit is a side of the tile.
const BORDER_BIT: u16 = 0x8000;

/// A tile's voxels. Recast works from the field's corner, where floats are precise.
struct Field<'a> {
    settings: &'a BakeSettings,
    key: TileKey,
    /// The world position of the corner, border included.
    origin: Vec3,
    cells: i32,
    context: RcContext,
}

/// `None` if Recast fails.
pub fn polygons(
    key: TileKey,
    settings: &BakeSettings,
    colliders: &[Collider],
    painted: &[(&Volume, u8)],
    problem: &mut Option<&'static str>,
) -> Option<Vec<BakedPolygon>> {
    let region =
        settings.tile_bounds(key).loosened(settings.border_cells() as f32 * settings.cell_size);
    let mut triangles = Vec::new();
    let mut solids = Vec::new();
    for collider in colliders.iter().filter(|collider| collider.touches(&region)) {
        let first = triangles.len();
        collider.for_each_triangle(&collider.height_limited(&region), |triangle| {
            triangles.push(triangle)
        });
        solids.extend(collider.is_solid().then_some(first..triangles.len()));
    }
    let Some((low, high)) = height_range(&triangles, settings, problem) else {
        return Some(Vec::new());
    };
    let origin = region
        .mins
        .with_y((low / settings.cell_height).floor() * settings.cell_height - settings.cell_height);
    triangles.iter_mut().flatten().for_each(|corner| *corner -= origin);

    let mut field = Field {
        settings,
        key,
        origin,
        cells: settings.tile_cells() + 2 * settings.border_cells(),
        context: RcContext::new(false),
    };
    let mut ground =
        field.walkable_ground(&triangles, &solids, high - origin.y + 2.0 * settings.cell_height)?;
    let walkable_cells = field.paint(&mut ground, painted);
    if walkable_cells == 0 {
        return Some(Vec::new());
    }
    // Watershed regions give the better polygons, but now and then fail to triangulate.
    field.mesh(&mut ground, true).or_else(|| field.mesh(&mut ground, false))
}

/// The heights to rasterize. Beyond Recast's reach, those around most of the walkable ground.
fn height_range(
    triangles: &[[Vec3; 3]],
    settings: &BakeSettings,
    problem: &mut Option<&'static str>,
) -> Option<(f32, f32)> {
    let mut floors: Vec<f32> = triangles
        .iter()
        .filter(|triangle| is_walkable(triangle, settings))
        .flatten()
        .map(|corner| corner.y)
        .collect();
    let low = floors.iter().copied().reduce(f32::min)? - settings.cell_height;
    let high = floors.iter().copied().reduce(f32::max)? + settings.agent_height + settings.max_step;
    let reach = (RC_SPAN_MAX_HEIGHT - 8) as f32 * settings.cell_height;
    if high - low <= reach {
        return Some((low, high));
    }
    *problem = Some(
        "spans more than 8,000 times cell_height from its lowest floor to its highest, and the rest was left out",
    );
    let middle = floors.len() / 2;
    let low = (*floors.select_nth_unstable_by(middle, f32::total_cmp).1 - reach / 2.0)
        .clamp(low, high - reach);
    Some((low, low + reach))
}

fn is_walkable([a, b, c]: &[Vec3; 3], settings: &BakeSettings) -> bool {
    (b - a).cross(c - a).normalize_or_zero().y >= (settings.max_slope + 0.01).to_radians().cos()
}

fn neighbours(ground: &RcCompactHeightfield) -> Vec<erosion::Neighbours> {
    let (cells, spans, areas, width) =
        (ground.cells(), ground.spans(), ground.areas(), ground.width() as isize);
    let mut neighbours = vec![[erosion::NO_CELL; 4]; spans.len()];
    for (column, cell) in cells.iter().enumerate() {
        for span in cell.index() as usize..(cell.index() + cell.count()) as usize {
            for (side, offset) in [-1, width, 1, -width].into_iter().enumerate() {
                let layer = spans[span].con() >> (6 * side) & 0x3f;
                let other = (layer != RC_NOT_CONNECTED as u32)
                    .then(|| cells[column.wrapping_add_signed(offset)].index() + layer);
                neighbours[span][side] = other
                    .filter(|&other| areas[other as usize] != RC_NULL_AREA)
                    .unwrap_or(erosion::NO_CELL);
            }
        }
    }
    neighbours
}

impl Field<'_> {
    fn walkable_ground(
        &mut self,
        triangles: &[[Vec3; 3]],
        solids: &[std::ops::Range<usize>],
        height: f32,
    ) -> Option<RcCompactHeightfield> {
        let (settings, context) = (self.settings, &mut self.context);
        let (side, climb) = (self.cells as f32 * settings.cell_size, settings.climb_cells());
        let headroom = (settings.agent_height / settings.cell_height - 1e-3).ceil() as i32;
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
        // Walkable triangles go first: one added inside an unwalkable span would make its top walkable.
        for walkable in [true, false] {
            let area = if walkable { RC_WALKABLE_AREA } else { RC_NULL_AREA };
            for triangle in
                triangles.iter().filter(|triangle| is_walkable(triangle, settings) == walkable)
            {
                let [a, b, c] = triangle.map(|corner| corner.to_array());
                rc_rasterize_triangle(context, &a, &b, &c, area, &mut voxels, climb).ok()?;
            }
        }
        let top = (height / settings.cell_height) as u16;
        for solid in solids {
            let mut filled = Ok(());
            solids::for_each_column(
                &triangles[solid.clone()],
                settings,
                self.cells,
                |x, z, low, high| {
                    if low < high.min(top) && filled.is_ok() {
                        filled = rc_add_span(
                            context,
                            &mut voxels,
                            x,
                            z,
                            low,
                            high.min(top),
                            RC_NULL_AREA,
                            climb,
                        );
                    }
                },
            );
            filled.ok()?;
        }
        rc_filter_low_hanging_walkable_obstacles(context, climb, &mut voxels);
        rc_filter_ledge_spans(context, headroom, climb, &mut voxels);
        rc_filter_walkable_low_height_spans(context, headroom, &mut voxels);
        let mut ground = RcCompactHeightfield::new();
        rc_build_compact_heightfield(context, headroom, climb, &voxels, &mut ground).ok()?;
        if ground.span_count() > 0 {
            let whole = ground.areas().to_vec();
            rc_erode_walkable_area(context, settings.radius_cells(), &mut ground).ok()?;
            let is_rounded_up = (settings.radius_cells() as f32 - 0.25) * settings.cell_size
                > settings.agent_radius;
            if is_rounded_up && settings.radius_cells() > 1 && ground.areas() != whole {
                let strict = ground.areas().to_vec();
                ground.areas_mut().copy_from_slice(&whole);
                rc_erode_walkable_area(context, settings.radius_cells() - 2, &mut ground).ok()?;
                let neighbours = neighbours(&ground);
                erosion::reopen_passages(&neighbours, &strict, ground.areas_mut());
            }
        }
        Some(ground)
    }

    /// Returns the number of walkable cells.
    fn paint(&self, ground: &mut RcCompactHeightfield, painted: &[(&Volume, u8)]) -> usize {
        if ground.span_count() == 0 {
            return 0;
        }
        let BakeSettings { cell_size, cell_height, .. } = *self.settings;
        for &(volume, area) in
            painted.iter().filter(|(volume, _)| volume.transform.matrix3.determinant().is_normal())
        {
            let to_cube = volume.transform.inverse();
            let bounds = volume.bounds();
            for (x, z) in solids::cells_under(
                &Aabb::new(bounds.mins - self.origin, bounds.maxs - self.origin),
                cell_size,
                self.cells,
            ) {
                let cell = &ground.cells()[(z * self.cells + x) as usize];
                for span in cell.index() as usize..(cell.index() + cell.count()) as usize {
                    let place = self.origin
                        + Vec3::new(
                            (x as f32 + 0.5) * cell_size,
                            f32::from(ground.spans()[span].y) * cell_height,
                            (z as f32 + 0.5) * cell_size,
                        );
                    // The voxel's top is up to a cell above the ground.
                    let is_inside = |drop: f32| {
                        to_cube.transform_point3(place - Vec3::Y * drop).abs().max_element() <= 1.0
                    };
                    if ground.areas()[span] != RC_NULL_AREA
                        && (is_inside(0.0) || is_inside(1.1 * cell_height))
                    {
                        ground.areas_mut()[span] = if area == 0 { RC_WALKABLE_AREA } else { area };
                    }
                }
            }
        }
        ground.areas().iter().filter(|&&area| area != RC_NULL_AREA).count()
    }

    /// With `watershed`, `None` also if some region did not become polygons.
    fn mesh(
        &mut self,
        ground: &mut RcCompactHeightfield,
        watershed: bool,
    ) -> Option<Vec<BakedPolygon>> {
        let (settings, context) = (self.settings, &mut self.context);
        if watershed {
            rc_build_distance_field(context, ground).ok()?;
            rc_build_regions(context, ground, settings.border_cells(), MIN_REGION, MERGED_REGION)
                .ok()?;
        } else {
            rc_build_regions_monotone(context, ground, settings.border_cells(), MIN_REGION, 0)
                .ok()?;
        }
        let (mut outlines, mut mesh, mut surface) =
            (RcContourSet::new(), RcPolyMesh::new(), RcPolyMeshDetail::new());
        rc_build_contours(
            context,
            ground,
            MAX_OUTLINE_ERROR,
            0,
            &mut outlines,
            RcBuildContoursFlags::RC_CONTOUR_TESS_WALL_EDGES,
        )
        .ok()?;
        if outlines.nconts() == 0 {
            return Some(Vec::new());
        }
        rc_build_poly_mesh(context, &outlines, MAX_CORNERS as i32, &mut mesh).ok()?;
        if mesh.npolys() == 0 {
            return (!watershed).then(Vec::new);
        }
        let (spacing, error) =
            (SURFACE_SPACING * settings.cell_size, SURFACE_ERROR * settings.cell_height);
        rc_build_poly_mesh_detail(context, &mesh, ground, spacing.max(0.9), error, &mut surface)
            .ok()?;
        let polygons: Vec<_> =
            (0..mesh.npolys()).map(|index| self.polygon(&mesh, &surface, index)).collect();

        let outlined =
            outlines.conts().iter().filter(|outline| outline.nverts() > 2).map(|outline| {
                let corners = outline.verts();
                corners
                    .iter()
                    .zip(corners.iter().cycle().skip(1))
                    .map(|(a, b)| (b[0] * a[2] - a[0] * b[2]) as f32 / 2.0)
                    .sum::<f32>()
            });
        let meshed = polygons.iter().map(|polygon| polygon.outline.area()).sum::<f32>()
            / settings.cell_size.powi(2);
        let outlined = outlined.sum::<f32>();
        (!watershed || (meshed - outlined).abs() < 4.0 + outlined * 0.005).then_some(polygons)
    }

    fn polygon(&self, mesh: &RcPolyMesh, surface: &RcPolyMeshDetail, index: usize) -> BakedPolygon {
        let settings = self.settings;
        let (indices, neighbours) =
            mesh.polys()[index * 2 * MAX_CORNERS..][..2 * MAX_CORNERS].split_at(MAX_CORNERS);
        let count = indices.iter().take_while(|&&corner| corner != RC_MESH_NULL_IDX).count();
        // Recast rounds the ground up to the next cell, and its surface goes one higher still.
        let corner = |at: usize| {
            let [x, y, z] = mesh.verts()[indices[at] as usize].map(i32::from);
            let line = |tile: i32, cell: i32| settings.line(tile * settings.tile_cells() + cell);
            Vec3::new(
                line(self.key.x, x),
                self.origin.y + (y as f32 - 0.5) * settings.cell_height,
                line(self.key.z, z),
            )
        };
        let across = |at: usize| match neighbours[at] {
            RC_MESH_NULL_IDX => Across::Wall,
            side if side & BORDER_BIT != 0 => Across::Border((side & 3) as u8),
            other => Across::Polygon(other),
        };
        let [first_vertex, _, first_triangle, triangles] =
            surface.meshes()[index].map(|number| number as usize);
        let lifted = self.origin - Vec3::Y * 1.5 * settings.cell_height;
        let triangle = |corners: &[u8; 4]| {
            [0, 1, 2]
                .map(|at| lifted + Vec3::from(surface.verts()[first_vertex + corners[at] as usize]))
        };
        let mut triangles: Box<[[Vec3; 3]]> =
            surface.tris()[first_triangle..][..triangles].iter().map(triangle).collect();
        if triangles
            .iter()
            .flatten()
            .all(|point| (point.y - corner(0).y).abs() < settings.cell_height / 2.0)
        {
            triangles = Box::default();
        }
        // Recast winds the other way.
        BakedPolygon {
            outline: Outline {
                corners: (0..count).rev().map(corner).collect(),
                surface: triangles,
            },
            across: (0..count).rev().map(|at| across((at + count - 1) % count)).collect(),
            terrain: u16::from(mesh.areas()[index] % RC_WALKABLE_AREA),
            patch: 0,
        }
    }
}
