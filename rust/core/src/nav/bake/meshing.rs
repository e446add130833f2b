//! The second half of a Recast bake: partitions the walkable cells into regions by watershed, traces their
//! contours, and cuts those into polygons with a detail mesh.

use super::voxels::{VoxelField, neighbour, spans_of};
use crate::nav::mesh::{Across, BakeProblem, BakedPolygon, Outline, TileKey};
use glam::Vec3;
use recastnavigation_rs::recast::*;

/// The most corners of one polygon.
const MAX_CORNERS: usize = 6;
/// Cells by which an outline may stray from the ground's edge.
const MAX_OUTLINE_ERROR: f32 = 1.1;
/// An island of fewer cells than this is dropped.
const MIN_REGION: i32 = 2;
/// A region of fewer cells than this is merged with a neighbour.
const MERGED_REGION: i32 = 400;
/// Cells between the height samples of the detail mesh.
const SURFACE_SPACING: f32 = 10.0;
/// Cell heights by which the detail mesh may stray from its samples.
const SURFACE_ERROR: f32 = 3.0;
/// A neighbour number with this bit is a side of the tile.
const BORDER_BIT: u16 = 0x8000;

/// Whether the monotone partition stays within its buffer, which holds as many runs of cells in one
/// row as the field is wide.
pub(super) fn suits_monotone(ground: &RcCompactHeightfield, border: usize) -> bool {
    let width = ground.width() as usize;
    let areas = ground.areas();
    let runs_from = |column: usize| {
        let starts_run = |&span: &usize| {
            let before = neighbour(ground, column, span, 0).filter(|_| column % width > border);
            areas[span] != RC_NULL_AREA && before.is_none_or(|before| areas[before] != areas[span])
        };
        spans_of(&ground.cells()[column]).filter(starts_run).count()
    };
    let inner = || border..width - border;
    inner().all(|z| inner().map(|x| runs_from(z * width + x)).sum::<usize>() < width)
}

/// Whether each polygon has a corner beside a cell within its own box. Recast aborts the process if
/// it has to find the heights of one that has not.
fn rests_on_cells(mesh: &RcPolyMesh, ground: &RcCompactHeightfield, border: usize) -> bool {
    let width = ground.width() as usize;
    let cells = ground.cells();
    let has_cell = |x: usize, z: usize| {
        x.max(z) + 2 * border < width && cells[(z + border) * width + x + border].count() > 0
    };
    mesh.polys().chunks(2 * MAX_CORNERS).take(mesh.npolys()).all(|polygon| {
        let mut corners = polygon[..MAX_CORNERS].iter().take_while(|&&at| at != RC_MESH_NULL_IDX);
        corners.any(|&corner| {
            let [x, _, z] = mesh.verts()[corner as usize].map(usize::from);
            [(1, 1), (1, 0), (0, 1), (0, 0)]
                .into_iter()
                .any(|(dx, dz)| has_cell(x.saturating_sub(dx), z.saturating_sub(dz)))
        })
    })
}

impl VoxelField<'_> {
    /// Returns the polygons of the walkable cells, or `None` if Recast fails.
    pub fn polygons(
        &mut self,
        key: TileKey,
        ground: &mut RcCompactHeightfield,
        problem: &mut Option<BakeProblem>,
    ) -> Option<Vec<BakedPolygon>> {
        if ground.areas().iter().all(|&area| area == RC_NULL_AREA) {
            return Some(Vec::new());
        }
        // Watershed regions give the better polygons, but now and then fail to triangulate.
        let border = self.settings.border_cells();
        let watershed = rc_build_distance_field(&mut self.context, ground)
            .and_then(|()| {
                rc_build_regions(&mut self.context, ground, border, MIN_REGION, MERGED_REGION)
            })
            .ok()
            .and_then(|()| self.mesh(key, ground));
        match watershed {
            Some((polygons, true)) => Some(polygons),
            _ if suits_monotone(ground, border as usize) => {
                rc_build_regions_monotone(&mut self.context, ground, border, MIN_REGION, 0).ok()?;
                Some(self.mesh(key, ground)?.0)
            }
            partial => {
                *problem = Some(BakeProblem::TooIntricate);
                Some(partial?.0)
            }
        }
    }

    /// Returns the regions' polygons, and whether those cover all the regions.
    fn mesh(
        &mut self,
        key: TileKey,
        ground: &RcCompactHeightfield,
    ) -> Option<(Vec<BakedPolygon>, bool)> {
        let settings = self.settings;
        let context = &mut self.context;
        let mut outlines = RcContourSet::new();
        let mut mesh = RcPolyMesh::new();
        let mut surface = RcPolyMeshDetail::new();
        rc_build_contours(
            context,
            ground,
            MAX_OUTLINE_ERROR,
            (settings.max_terrain_edge() / settings.cell_size) as i32,
            &mut outlines,
            RcBuildContoursFlags::RC_CONTOUR_TESS_AREA_EDGES,
        )
        .ok()?;
        if outlines.nconts() == 0 {
            return Some((Vec::new(), true));
        }
        rc_build_poly_mesh(context, &outlines, MAX_CORNERS as i32, &mut mesh).ok()?;
        if mesh.npolys() == 0 {
            return Some((Vec::new(), false));
        }
        if !rests_on_cells(&mesh, ground, settings.border_cells() as usize) {
            return None;
        }
        let spacing = SURFACE_SPACING * settings.cell_size;
        let error = SURFACE_ERROR * settings.cell_height;
        rc_build_poly_mesh_detail(context, &mesh, ground, spacing.max(0.9), error, &mut surface)
            .ok()?;
        let polygons: Vec<_> =
            (0..mesh.npolys()).map(|index| self.polygon(key, &mesh, &surface, index)).collect();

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
        Some((polygons, (meshed - outlined).abs() < 4.0 + outlined * 0.005))
    }

    fn polygon(
        &self,
        key: TileKey,
        mesh: &RcPolyMesh,
        surface: &RcPolyMeshDetail,
        index: usize,
    ) -> BakedPolygon {
        let settings = self.settings;
        let (indices, neighbours) =
            mesh.polys()[index * 2 * MAX_CORNERS..][..2 * MAX_CORNERS].split_at(MAX_CORNERS);
        let count = indices.iter().take_while(|&&corner| corner != RC_MESH_NULL_IDX).count();
        // Recast rounds the ground up to the next cell, and its surface goes one higher still.
        let corner = |at: usize| {
            let [x, y, z] = mesh.verts()[indices[at] as usize].map(i32::from);
            let line = |tile: i32, cell: i32| settings.line(tile * settings.tile_cells() + cell);
            Vec3::new(
                line(key.x, x),
                self.origin.y + (y as f32 - 0.5) * settings.cell_height,
                line(key.z, z),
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
        // The corners are reversed, because Recast winds polygons the other way.
        BakedPolygon {
            outline: Outline {
                corners: (0..count).rev().map(corner).collect(),
                surface: triangles,
            },
            across: (0..count).rev().map(|at| across((at + count - 1) % count)).collect(),
            terrain: u16::from(mesh.areas()[index] % RC_WALKABLE_AREA),
            region: 0,
        }
    }
}
