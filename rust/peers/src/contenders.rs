//! Hands Prowl's polygons to each of the other libraries.

use prowl_core::glam::{Vec3, Vec3Swizzles};
use prowl_core::nav::mesh::TileKey;
use prowl_core::nav::query::MeshQuery;
use recastnavigation_rs::detour::*;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

/// From two points to a taut path, with finding the points on the mesh.
pub type Search<'a> = Box<dyn FnMut(Vec3, Vec3) -> Vec<Vec3> + 'a>;

/// The most corners of one of Detour's polygons.
const CORNERS: usize = 6;

/// The side of the grid that a mesh's corners lie on. A 2D mesh has none, and is rounded to one of 2 mm.
fn grid_of(mesh: MeshQuery) -> f32 {
    if mesh.settings.plane.is_some() { 1.0 / 512.0 } else { mesh.settings.cell_size }
}

/// Polygons as indices into shared vertices.
#[derive(Default)]
struct Indexed {
    vertices: Vec<Vec3>,
    polygons: Vec<Vec<usize>>,
    known: HashMap<[u32; 3], usize>,
}

impl Indexed {
    fn of_tile(mesh: MeshQuery, key: TileKey) -> Self {
        let mut indexed = Self::default();
        for (outline, _) in mesh.polygons_in(key) {
            // Detour takes at most six corners, and a 2D polygon can have twelve.
            let mut corners = outline.corners.to_vec();
            while corners.len() > CORNERS {
                let cut = corners.len().div_ceil(2).min(CORNERS - 1);
                indexed.add(&corners[..=cut]);
                corners.drain(1..cut);
            }
            indexed.add(&corners);
        }
        indexed
    }

    fn add(&mut self, corners: &[Vec3]) {
        let index = |corner: &Vec3| {
            *self.known.entry(corner.to_array().map(f32::to_bits)).or_insert_with(|| {
                self.vertices.push(*corner);
                self.vertices.len() - 1
            })
        };
        let polygon = corners.iter().map(index).collect();
        self.polygons.push(polygon);
    }
}

fn edges<T: Copy>(ring: &[T]) -> impl Iterator<Item = (T, T)> {
    ring.iter().copied().zip(ring.iter().copied().cycle().skip(1))
}

fn detour_tile(mesh: MeshQuery, key: TileKey, first: TileKey) -> Option<DtBuf> {
    let (mut tile, settings) = (Indexed::of_tile(mesh, key), mesh.settings);
    let low = settings.tile_bounds(key).mins.with_y(-1.025);
    let cells = (settings.tile_side() / grid_of(mesh)).round() as u16;
    let cell = Vec3::new(grid_of(mesh), settings.cell_height, grid_of(mesh));
    let verts: Vec<_> = tile
        .vertices
        .iter()
        .map(|&vertex| ((vertex - low) / cell).round().to_array().map(|part| part as u16))
        .collect();
    tile.polygons.iter_mut().for_each(|polygon| polygon.reverse());
    let owners: HashMap<_, _> = tile
        .polygons
        .iter()
        .zip(0u16..)
        .flat_map(|(polygon, index)| edges(polygon).map(move |edge| (edge, index)))
        .collect();
    let mut polys = vec![u16::MAX; tile.polygons.len() * 2 * CORNERS];
    for (polygon, row) in tile.polygons.iter().zip(polys.chunks_mut(2 * CORNERS)) {
        for (at, (a, b)) in edges(polygon).enumerate() {
            let side = [(0, 0), (2, cells), (0, cells), (2, 0)]
                .into_iter()
                .position(|(axis, line)| verts[a][axis] == line && verts[b][axis] == line);
            row[at] = a as u16;
            row[CORNERS + at] = owners
                .get(&(b, a))
                .copied()
                .or(side.map(|side| 0x8000 | side as u16))
                .unwrap_or(u16::MAX);
        }
    }
    let (flags, areas) = (vec![1; tile.polygons.len()], vec![0; tile.polygons.len()]);
    // The binding insists on a height mesh, so each polygon is its own.
    let mut meshes = Vec::new();
    let mut points = Vec::<[f32; 3]>::new();
    let mut fans = Vec::new();
    for polygon in &tile.polygons {
        meshes.push(
            [points.len(), polygon.len(), fans.len(), polygon.len() - 2]
                .map(|number| number as u32),
        );
        points.extend(polygon.iter().map(|&corner| tile.vertices[corner].to_array()));
        fans.extend((2..polygon.len() as u8).map(|at| {
            [
                0,
                at - 1,
                at,
                4 | u8::from(at == 2) | u8::from(usize::from(at) + 1 == polygon.len()) << 4,
            ]
        }));
    }
    dt_create_nav_mesh_data(&mut DtNavMeshCreateParams {
        verts: Some(&verts),
        polys: Some(&polys),
        poly_flags: Some(&flags),
        poly_areas: Some(&areas),
        detail_meshes: Some(&meshes),
        detail_verts: Some(&points),
        detail_tris: Some(&fans),
        nvp: CORNERS,
        tile_x: key.x - first.x,
        tile_y: key.z - first.z,
        bmin: low.into(),
        bmax: (low + settings.tile_side()).into(),
        walkable_height: settings.agent_height,
        walkable_climb: settings.max_step,
        cs: cell.x,
        ch: settings.cell_height,
        build_bv_tree: true,
        ..Default::default()
    })
    .ok()
}

pub fn detour_mesh(mesh: MeshQuery) -> &'static mut DtNavMesh {
    let (first, side) =
        (mesh.baked_tiles().min().expect("a baked mesh"), mesh.settings.tile_side());
    let orig = mesh.settings.tile_bounds(first).mins.with_y(0.0).into();
    let params = DtNavMeshParams {
        orig,
        tile_width: side,
        tile_height: side,
        max_tiles: mesh.tile_count() as i32,
        max_polys: 512,
    };
    let tiles = Box::leak(Box::new(DtNavMesh::with_params(&params).expect("sound parameters")));
    for tile in mesh.baked_tiles().filter_map(|key| detour_tile(mesh, key, first)) {
        tiles.add_tile(tile, DtTileRef::default()).expect("room for the tile");
    }
    tiles
}

pub fn detour(mesh: MeshQuery<'_>) -> Search<'_> {
    let tiles = detour_mesh(mesh);
    let (query, filter) =
        (DtNavMeshQuery::with_mesh(tiles, 65_535).expect("a query"), DtQueryFilter::default());
    let (mut corridor, mut corners) = (vec![DtPolyRef::default(); 4096], vec![[0.0; 3]; 2048]);
    Box::new(move |from, to| {
        let [(first, from), (last, to)] = [from, to].map(|end| {
            query.find_nearest_poly_1(&end.into(), &[0.5; 3], &filter).expect("a polygon")
        });
        let count = query.find_path(first, last, &from, &to, &filter, &mut corridor).unwrap_or(0);
        let count = query
            .find_straight_path(
                &from,
                &to,
                &corridor[..count],
                &mut corners,
                None,
                None,
                Default::default(),
            )
            .unwrap_or(0);
        corners[..count].iter().map(|&corner| corner.into()).collect()
    })
}

pub fn landmass(mesh: MeshQuery<'_>) -> Search<'_> {
    use landmass::*;
    // Its ground is the XY plane.
    let convert = |point: prowl_core::glam::Vec3| Vec3::from((point.xzy() * SCALE).to_array());
    // It refuses corners in a line unless they are exactly so, which cells of 1/8 m make them.
    const SCALE: f32 = 0.125 / 0.15;
    let snap = |point: Vec3| (point * 8.0).round() / 8.0;
    let mut world =
        Archipelago::<XYZ>::new(ArchipelagoOptions::from_agent_radius(mesh.settings.agent_radius));
    for tile in mesh
        .baked_tiles()
        .map(|key| Indexed::of_tile(mesh, key))
        .filter(|tile| !tile.polygons.is_empty())
    {
        let vertices = tile.vertices.into_iter().map(convert).map(snap).collect();
        let polygon_type_indices = vec![0; tile.polygons.len()];
        let mut island = NavigationMesh {
            vertices,
            polygons: tile.polygons,
            polygon_type_indices,
            height_mesh: None,
        };
        // It refuses the odd sliver without area, on top of a rock.
        while let Err(ValidationError::ConcavePolygon(index)) = island.clone().validate() {
            island.polygons.remove(index);
            island.polygon_type_indices.pop();
        }
        world.add_island(Island::new(
            Transform::default(),
            Arc::new(island.validate().expect("a sound mesh")),
        ));
    }
    world.update(1.0);
    Box::new(move |from, to| {
        let [start, end] = [from, to].map(|end| {
            world
                .sample_point(convert(end), &world.archipelago_options.point_sample_distance)
                .expect("a polygon")
        });
        let steps = world
            .find_path(&start, &end, &HashMap::new(), PermittedAnimationLinks::All)
            .unwrap_or_default();
        let point = |step| {
            if let PathStep::Waypoint(Vec3 { x, y, z }) = step {
                Some([x, z, y].map(|part| part / SCALE).into())
            } else {
                None
            }
        };
        [from].into_iter().chain(steps.into_iter().filter_map(point)).collect()
    })
}

/// The edges at which the floor ends.
fn walls_of(mesh: MeshQuery) -> Vec<[[i32; 2]; 2]> {
    let floor = || {
        mesh.baked_tiles()
            .flat_map(|key| mesh.polygons_in(key))
            .map(|(outline, _)| &outline.corners[..])
            .filter(|corners| corners[0].y < 0.5)
    };
    let cell_of =
        |point: Vec3| (point.xz() / grid_of(mesh)).round().to_array().map(|part| part as i32);
    let corners: HashSet<_> = floor().flatten().map(|&corner| cell_of(corner)).collect();
    let cells = (mesh.settings.tile_side() / grid_of(mesh)).round() as i32;
    let mut sides = BTreeSet::new();
    for polygon in floor() {
        let mut ring = Vec::new();
        for (a, b) in edges(polygon).map(|(a, b)| (cell_of(a), cell_of(b))) {
            let is_seam = (0..2).any(|axis| a[axis] == b[axis] && a[axis] % cells == 0);
            let count = if is_seam { (b[0] - a[0]).abs().max((b[1] - a[1]).abs()) } else { 1 };
            let along = (0..count)
                .map(|step| [0, 1].map(|axis| a[axis] + (b[axis] - a[axis]).signum() * step));
            ring.extend(along.filter(|cell| corners.contains(cell)));
        }
        sides.extend(edges(&ring));
    }
    sides.iter().filter(|&&(a, b)| !sides.contains(&(b, a))).map(|&(a, b)| [a, b]).collect()
}

/// A constrained Delaunay triangulation of the floor. Polyanya needs polygons that share their corners, and is
/// fastest without the seams between tiles.
fn triangulated(mesh: MeshQuery) -> Indexed {
    let mut delaunay = ConstrainedDelaunayTriangulation::<Point2<f64>>::new();
    for wall in walls_of(mesh) {
        let [a, b] = wall.map(|[x, z]| {
            delaunay.insert(Point2::new(x.into(), z.into())).expect("a finite corner")
        });
        delaunay.try_add_constraint(a, b);
    }
    let mut triangles = Indexed::default();
    for face in delaunay.inner_faces() {
        let corners =
            face.positions().map(|at| Vec3::new(at.x as f32, 0.0, at.y as f32) * grid_of(mesh));
        if mesh.locate(corners.iter().sum::<Vec3>() / 3.0, 0.0, 0.2, 0.2).is_some() {
            triangles.add(&corners);
        }
    }
    triangles
}

/// The shortest path on the floor.
pub fn polyanya(mesh: MeshQuery<'_>) -> Search<'_> {
    let triangles = triangulated(mesh);
    // Its own conversion sorts with a comparison that is no order, which Rust refuses.
    let mut around = vec![Vec::new(); triangles.vertices.len()];
    for (corners, index) in triangles.polygons.iter().zip(0u32..) {
        (0..3).for_each(|at| {
            around[corners[at]].push((corners[(at + 1) % 3], corners[(at + 2) % 3], index))
        });
    }
    let vertex = |(point, mut fan): (&Vec3, Vec<(usize, usize, u32)>)| {
        let angle = |corner: usize| (triangles.vertices[corner] - point).xz().to_angle();
        fan.sort_by(|a, b| angle(a.0).total_cmp(&angle(b.0)));
        let with_gaps = edges(&fan).flat_map(|(this, next)| {
            [this.2].into_iter().chain((this.1 != next.0).then_some(u32::MAX))
        });
        polyanya::Vertex::new(point.xz().to_array().into(), with_gaps.collect())
    };
    let polygon = |corners: &Vec<usize>| {
        polyanya::Polygon::new(corners.iter().map(|&corner| corner as u32).collect(), false)
    };
    let vertices = triangles.vertices.iter().zip(around).map(vertex).collect();
    let polygons = triangles.polygons.iter().map(polygon).collect();
    let mut shortest = polyanya::Mesh::new(vertices, polygons).expect("a sound mesh");
    shortest.bake();
    Box::new(move |from, to| {
        let [start, end] = [from, to]
            .map(|end| polyanya::Vertex::new(end.xz().to_array().into(), Vec::new()).coords);
        let turns = shortest.path(start, end).into_iter().flat_map(|path| path.path);
        [from].into_iter().chain(turns.map(|turn| Vec3::new(turn.x, from.y, turn.y))).collect()
    })
}
