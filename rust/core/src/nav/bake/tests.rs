use super::meshing;
use super::soup::TriangleSoup;
use super::tile_job::TileJob;
use super::volumes::Cuboid;
use super::voxels::VoxelField;
use crate::collision::{Collider, CollisionCache, Hull, Mesh, Shape};
use crate::nav::mesh::{BakeProblem, BakeSettings, BakedTile, NavMesh, TileKey};
use crate::nav::query::{MeshQuery, PathStatus};
use crate::nav::testing::{bake, floor, path, small_tiles};
use crate::testing::{block, placed, point, seeded};
use glam::{Affine3A, Quat, Vec3};
use proptest::prelude::*;

const TILE: TileKey = TileKey { x: 0, z: 0 };

fn job(colliders: Vec<Collider>) -> TileJob {
    TileJob::new(TILE, BakeSettings::default(), &CollisionCache::from_iter(colliders), [].iter())
}

fn mesh_of(tile: BakedTile) -> NavMesh {
    let mut mesh = NavMesh::default();
    mesh.install(tile);
    mesh
}

fn has_mesh(mesh: &NavMesh, at: [f32; 3]) -> bool {
    mesh.locate(at.into(), 0.01, 0.1, 0.1).is_some()
}

fn as_one_mesh(colliders: &[Collider]) -> Collider {
    let mut faces = Vec::new();
    for collider in colliders {
        collider.for_each_triangle(&collider.bounds().unwrap(), |face| faces.push(face));
    }
    placed(Shape::Mesh(Mesh::new(faces, false).unwrap()), Affine3A::IDENTITY)
}

#[derive(Clone, Copy, Debug)]
struct Flight {
    riser: f32,
    tread: f32,
    width: f32,
    is_walled: bool,
    is_one_mesh: bool,
    angle: f32,
    offset: Vec3,
}

impl Flight {
    const STEPS: usize = 12;

    fn is_climbed(self, settings: BakeSettings) -> bool {
        let placement =
            Affine3A::from_rotation_translation(Quat::from_rotation_y(self.angle), self.offset);
        let part = |low: [f32; 3], high: [f32; 3]| {
            let (low, high) = (Vec3::from(low), Vec3::from(high));
            let shape = Shape::Box { half_size: (high - low) / 2.0 };
            placed(shape, placement * Affine3A::from_translation(low.midpoint(high)))
        };
        let [length, height] = [self.tread, self.riser].map(|one| one * Self::STEPS as f32);
        let half = self.width / 2.0;
        let steps = (0..Self::STEPS).map(|step| step as f32).map(|step| {
            part([step * self.tread, 0.0, -half], [length, (step + 1.0) * self.riser, half])
        });
        let walls =
            [-half - 0.2, half].map(|z| part([0.0, 0.0, z], [length, height + 2.5, z + 0.2]));
        let ends = [
            part([-3.0, -1.0, -2.0], [length, 0.0, 2.0]),
            part([length, 0.0, -2.0], [length + 3.0, height, 2.0]),
        ];
        let parts: Vec<_> =
            steps.chain(ends).chain(walls.into_iter().filter(|_| self.is_walled)).collect();
        let parts = if self.is_one_mesh { vec![as_one_mesh(&parts)] } else { parts };
        let [foot, top] = [Vec3::X * -2.0, Vec3::new(length + 2.0, height, 0.0)]
            .map(|end| placement.transform_point3(end));
        let way = path(&bake(settings, parts, &[]).0, foot.into(), top.into());
        way.status == PathStatus::Complete && way.points.last().unwrap().distance(top) < 0.2
    }
}

fn flight(
    risers: std::ops::RangeInclusive<f32>,
    widths: std::ops::Range<f32>,
) -> impl Strategy<Value = Flight> {
    let riser = prop_oneof![Just(*risers.end()), risers];
    (riser, 0.16f32..0.4, widths, any::<[bool; 2]>(), 0.0f32..7.0, point(3.0)).prop_map(
        |(riser, tread, width, [is_walled, is_one_mesh], angle, offset)| Flight {
            riser,
            tread,
            width,
            is_walled,
            is_one_mesh,
            angle,
            offset,
        },
    )
}

#[test]
fn a_flight_between_walls_is_open_if_it_is_a_little_wider_than_the_agent() {
    let climbed = |(width, agent_radius, cell_size): (f32, f32, f32)| {
        let flight = |case: u8| Flight {
            riser: 0.19,
            tread: 0.26,
            width,
            is_walled: true,
            is_one_mesh: case.is_multiple_of(2),
            angle: f32::from(case) * 0.37,
            offset: Vec3::new(0.013, 0.0, 0.007) * f32::from(case) - Vec3::X,
        };
        let settings = BakeSettings { agent_radius, cell_size, ..small_tiles() };
        (0..200).filter(|&case| flight(case).is_climbed(settings)).count()
    };
    let counts =
        [(0.7, 0.4, 0.15), (0.9, 0.4, 0.15), (1.0, 0.4, 0.15), (0.9, 0.35, 0.1)].map(climbed);
    assert!(matches!(counts, [0, 180..=200, 200, 200]), "{counts:?}");
}

#[test]
fn a_goal_under_a_ceiling_is_on_the_floor_below() {
    let mesh = mesh_of(job(vec![floor(), block([2.0, 2.5, 2.0], [9.0, 2.7, 9.0])]).bake());
    let storey = |y: f32| {
        MeshQuery::new(&mesh).locate_goal(Vec3::new(5.0, y, 5.0), 3.0).unwrap().point.y.round()
    };
    assert_eq!([-0.5, 1.0, 2.2, 2.4, 2.55, 3.5].map(storey), [0.0, 0.0, 0.0, 0.0, 3.0, 3.0]);
}

#[test]
fn floors_far_above_and_below_each_other_all_get_mesh() {
    let crates = (0..5).map(|_| block([2.0, -1001.0, 2.0], [5.0, -1000.0, 5.0]));
    let tile =
        job(crates.chain([floor(), block([2.0, 9000.0, 2.0], [6.0, 9001.0, 6.0])]).collect())
            .bake();
    assert_eq!(tile.problem, None);
    let mesh = mesh_of(tile);
    assert!([-1000.0, 0.0, 9001.0].into_iter().all(|y| has_mesh(&mesh, [3.5, y, 3.5])));
}

#[test]
fn eighty_storeys_are_baked_and_a_connected_tower_is_cut_off_with_a_reason() {
    let storeys = || (0..80).map(|storey| storey as f32 * 3.0);
    let slabs = || storeys().map(|y| block([2.0, y - 0.2, 2.0], [6.0, y, 6.0]));
    let apart = job(slabs().collect()).bake();
    assert_eq!(apart.problem, None);
    let mesh = mesh_of(apart);
    assert!(storeys().all(|y| has_mesh(&mesh, [4.0, y, 4.0])));

    let landings = storeys().map(|y| block([8.0, y + 1.3, 2.0], [10.0, y + 1.5, 6.0]));
    let tower = job(slabs().chain(landings).collect()).bake();
    assert_eq!(tower.problem, Some(BakeProblem::TooManyStoreys));
    let mesh = mesh_of(tower);
    assert_eq!(storeys().take_while(|&y| has_mesh(&mesh, [4.0, y, 4.0])).count(), 62);
}

#[test]
fn the_monotone_partition_is_not_given_more_runs_than_its_buffer_holds() {
    let outcome = |storeys: usize| {
        let rooms = (0..storeys * 4).map(|room| {
            let (x, y) = ((room % 4) as f32 * 4.0, (room / 4) as f32 * 2.2);
            block([x, y - 0.2, 2.0], [x + 3.0, y, 6.0])
        });
        let job = job(rooms.collect());
        let (settings, zone) = (&job.settings, job.zone());
        let soup = TriangleSoup::gather(&job.colliders, &zone);
        let mut field = VoxelField::new(settings, &zone, soup.bands(&zone, settings, &mut None)[0]);
        let ground = field.walkable_ground(&soup, &mut None).unwrap();
        meshing::suits_monotone(&ground, settings.border_cells() as usize)
    };
    assert_eq!([10, 29, 30, 40].map(outcome), [true, true, false, false]);
}

#[test]
fn a_flat_convex_floor_gets_mesh() {
    let corners =
        [[0.0, 0.0], [9.0, 0.0], [9.0, 9.0], [0.0, 9.0]].map(|[x, z]| Vec3::new(x, 0.0, z));
    let plate = placed(Shape::Hull(Hull::flat(&corners).unwrap()), Affine3A::IDENTITY);
    assert!(has_mesh(&mesh_of(job(vec![plate]).bake()), [3.0, 0.0, 3.0]));
}

#[test]
fn nothing_forms_inside_a_mesh_of_overlapping_boxes() {
    let parts = [
        floor(),
        block([2.0, 0.0, 2.0], [9.0, 4.0, 9.0]),
        block([1.0, 3.0, 1.0], [10.0, 5.0, 10.0]),
    ];
    let mesh = mesh_of(job(vec![as_one_mesh(&parts)]).bake());
    assert_eq!([5.0, 12.0].map(|x| has_mesh(&mesh, [x, 0.0, 5.0])), [false, true]);
}

#[test]
fn every_tile_of_a_vast_floor_at_any_angle_is_plain_and_joins_its_neighbours() {
    let settings = BakeSettings::default();
    for angle in [0.0, 0.3] {
        let placement =
            Affine3A::from_rotation_y(angle) * Affine3A::from_translation(Vec3::Y * -0.5);
        let cache = CollisionCache::from_iter([placed(
            Shape::Box { half_size: Vec3::new(1024.0, 0.5, 1024.0) },
            placement,
        )]);
        let mut mesh = NavMesh::default();
        for key in settings.tiles_around(Vec3::ZERO, 1300.0).keys() {
            mesh.install(TileJob::new(key, settings, &cache, [].iter()).bake_at_once().unwrap());
        }
        let [from, to] =
            [-1023.0, 1023.0].map(|x| placement.transform_point3(Vec3::new(x, 0.5, 1023.3)));
        let way = path(&mesh, from.into(), to.into());
        assert!(way.status == PathStatus::Complete && way.length < 2046.1, "{way:?}");
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_flight_is_climbed_at_any_angle_and_place_if_its_steps_are_low_enough(
        low in flight(0.1..=0.35, 1.0..2.0),
        high in flight(0.41..=0.5, 1.0..2.0),
    ) {
        prop_assert!(low.is_climbed(small_tiles()));
        prop_assert!(!high.is_climbed(small_tiles()));
    }

    #[test]
    fn a_plain_tile_is_what_its_voxels_would_give(
        slabs in prop::collection::vec((point(12.0), 14.0f32..40.0, 0.0f32..7.0, 0..8u8), 1..4),
    ) {
        let slab = |&(at, size, angle, kind): &(Vec3, f32, f32, u8)| {
            let turn = Quat::from_rotation_y(angle) * Quat::from_rotation_x(if kind == 0 { 0.01 } else { 0.0 });
            let half_size = Vec3::new(size, 0.5, size * 2.0);
            let slab = placed(Shape::Box { half_size }, Affine3A::from_rotation_translation(turn, at));
            if kind == 1 { as_one_mesh(&[slab]) } else { slab }
        };
        let colliders = || slabs.iter().map(slab).collect();
        let quick = job(colliders()).bake_at_once();
        prop_assert!(quick.is_some() || !matches!(slabs[..], [(_, _, _, 1..)]));
        if let Some(quick) = quick {
            let meshes = [quick, job(colliders()).bake_from_voxels()].map(mesh_of);
            let tops = slabs.iter().map(|slab| slab.0.y + 0.5);
            for place in tops.flat_map(|y| (0..256).map(move |at| Vec3::new((at % 16) as f32 + 0.5, y, (at / 16) as f32 + 0.5))) {
                for (one, other) in [(0, 1), (1, 0)] {
                    if let Some(location) = meshes[one].locate(place, 0.0, 0.1, 0.1) {
                        // At an angle, voxels and their outline can stray two and a half cells toward a rim.
                        prop_assert!(meshes[other].locate(location.point, 0.375, 1e-3, 1e-3).is_some(), "only mesh {} has {}", one, location.point);
                    }
                }
            }
        }
    }

    #[test]
    fn bounds_keep_the_ground_inside_them_and_no_other(center in point(8.0), size in point(8.0), angle in 0.0f32..7.0, at in point(7.0)) {
        let transform = Affine3A::from_scale_rotation_translation(size.abs() + 2.0, Quat::from_rotation_y(angle), center + Vec3::new(8.0, 0.0, 8.0));
        let mesh = mesh_of(job(vec![block([-9.0, -1.0, -9.0], [30.0, 0.0, 30.0])]).within(Cuboid::new(transform)).bake());
        let at = (at + 8.0).with_y(0.0);
        let depths = (Vec3::ONE - transform.inverse().transform_point3(at).abs()) * (size.abs() + 2.0);
        prop_assume!(depths.min_element().abs() > 0.35);
        prop_assert_eq!(has_mesh(&mesh, at.into()), depths.min_element() > 0.0);
    }
}
