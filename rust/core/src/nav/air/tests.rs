use super::testing::LiveAir;
use super::{AirInput, Medium};
use crate::base::random_testing::{Scatter, assert_near, for_seeds, points_along};
use crate::base::{NodeId, OrderedSet, Random, cells_between};
use crate::collision::{Collider, HeightMap, Hull, Mesh, Shape};
use crate::nav::bake::Cuboid;
use crate::nav::mesh::{BakeSettings, DoorAccess, SavedBake};
use crate::nav::query::{Path, PathStatus};
use crate::nav::world::map_testing::LiveMap;
use crate::nav::world::{Door, Feature, Ground, NavMap};
use crate::testing::{block, placed};
use glam::{Affine3A, IVec3, Quat, Vec2, Vec3};

fn floor() -> Collider {
    block([-30.0, -1.0, -30.0], [30.0, 0.0, 30.0])
}

/// The same surface as a closed mesh.
fn as_mesh(collider: &Collider) -> Collider {
    let mut triangles = Vec::new();
    collider.for_each_triangle(&collider.bounds().unwrap(), |triangle| triangles.push(triangle));
    placed(Shape::Mesh(Mesh::new(triangles, false).unwrap()), Affine3A::IDENTITY)
}

fn any_collider(random: &mut Random) -> Collider {
    let [radius, height] = [random.between(0.2, 1.5), random.between(3.0, 6.0)];
    let half_size = random.point(2.5).abs() + 0.05;
    let shape = match random.u32(..5) {
        0 => Shape::Sphere { radius },
        1 => Shape::Capsule { radius, height },
        2 => Shape::Cylinder { radius, height },
        3 => Shape::Hull(Hull::new(&[(); 12].map(|()| random.point(2.5))).unwrap()),
        _ => Shape::Box { half_size },
    };
    let scale = if shape.is_round() || random.bool() { Vec3::ONE } else { random.point(0.5) + 1.0 };
    let rotation =
        if random.bool() { random.rotation() } else { Quat::from_rotation_y(random.f32()) };
    let collider = placed(
        shape,
        Affine3A::from_scale_rotation_translation(scale, rotation, random.point(6.0)),
    );
    if random.u32(..4) == 0 { as_mesh(&collider) } else { collider }
}

/// The six walls of a room round the origin, with a square window in the one at +X.
fn room(half: f32, window: f32) -> Vec<Collider> {
    let [inner, outer, opening] = [half, half + 0.2, window / 2.0];
    vec![
        block([-outer, -outer, -outer], [outer, -inner, outer]),
        block([-outer, inner, -outer], [outer, outer, outer]),
        block([-outer, -outer, -outer], [outer, outer, -inner]),
        block([-outer, -outer, inner], [outer, outer, outer]),
        block([-outer, -outer, -outer], [-inner, outer, outer]),
        block([inner, -outer, -outer], [outer, -opening, outer]),
        block([inner, opening, -outer], [outer, outer, outer]),
        block([inner, -outer, -outer], [outer, outer, -opening]),
        block([inner, -outer, opening], [outer, outer, outer]),
    ]
}

fn points_of(path: &Path) -> impl Iterator<Item = Vec3> {
    path.points.windows(2).flat_map(|leg| points_along(leg[0], leg[1], 40))
}

#[test]
fn free_space_is_clear_of_every_collider_and_holds_all_that_is_two_radii_from_them() {
    for_seeds(24, |random| {
        let radius = random.between(0.15, 0.9);
        let hills = Vec::from_iter((0..144).map(|_| random.between(-7.0, -5.0)));
        let hills = placed(
            Shape::HeightMap(HeightMap::new(12, Box::new(hills)).unwrap()),
            Affine3A::IDENTITY,
        );
        let slope = Shape::Boundary { normal: random.direction(), distance: -6.0 };
        let slope = random.bool().then(|| placed(slope, Affine3A::IDENTITY));
        let colliders =
            Vec::from_iter((0..8).map(|_| any_collider(random)).chain([hills]).chain(slope));
        let mut live = LiveAir::new(radius, Medium::Air, colliders.clone());
        live.settle_with(AirInput { bubble_radius: 16.0, ..AirInput::default() }, Some(Vec3::ZERO));
        let map = &live.world.map;
        for point in (0..1500).map(|_| random.point(8.0)) {
            let is_under_plane = |one: &Collider| {
                one.half_space().is_some_and(|(normal, on)| (point - on).dot(normal) < 0.0)
            };
            let is_inside =
                colliders.iter().any(|one| one.has_inside(point) || is_under_plane(one));
            if map.box_at(map.settings.to_voxels(point)).is_some() {
                assert!(live.is_clear(radius, point, point) && !is_inside, "{point} is free");
            } else {
                assert!(
                    !live.is_clear(2.0 * radius, point, point) || is_inside,
                    "{point} is blocked"
                );
            }
        }
    });
}

#[test]
fn a_path_is_found_wherever_a_flood_finds_one_and_nowhere_that_the_flier_does_not_fit() {
    const STEP: f32 = 0.25;
    for_seeds(8, |random| {
        let radius = random.between(0.25, 0.5);
        let mut colliders = room(5.0, 0.0);
        colliders.extend((0..26).map(|_| any_collider(random)));
        let mut live = LiveAir::mapped(radius, colliders.clone());
        let is_open = |live: &LiveAir, room: f32, cell: IVec3| {
            let point = cell.as_vec3() * STEP;
            live.is_clear(room, point, point) && !colliders.iter().any(|one| one.has_inside(point))
        };
        let mut cells = Vec::from_iter(cells_between(IVec3::splat(-19), IVec3::splat(19)));
        random.shuffle(&mut cells);
        cells.retain(|&cell| is_open(&live, 2.0 * radius + STEP / 2.0, cell));
        let Some(&start) = cells.first() else { return };
        let flood = |room: f32| {
            let (mut seen, mut open) = (OrderedSet::from_iter([start]), vec![start]);
            while let Some(cell) = open.pop() {
                let steps = IVec3::AXES.into_iter().flat_map(|axis| [cell + axis, cell - axis]);
                open.extend(steps.filter(|&next| {
                    !seen.contains(&next) && is_open(&live, room, next) && seen.insert(next)
                }));
            }
            seen
        };
        let [surely, maybe] = [2.0 * radius + STEP / 2.0, radius - 0.87 * STEP].map(flood);
        for goal in cells.into_iter().take(60) {
            let path = live.path(start.as_vec3() * STEP, goal.as_vec3() * STEP);
            live.assert_flyable(&path);
            assert!(if path.status == PathStatus::Complete {
                maybe.contains(&goal)
            } else {
                !surely.contains(&goal)
            });
        }
    });
}

#[test]
fn a_window_of_four_radii_is_open_at_any_angle_and_one_of_two_is_shut() {
    for_seeds(40, |random| {
        let radius = random.between(0.1, 0.7);
        let pose = Affine3A::from_rotation_translation(random.rotation(), random.point(40.0));
        for (width, status) in [(4.0 / 1.03, PathStatus::Complete), (1.99, PathStatus::Unreachable)]
        {
            let walls =
                room(3.0, width * radius).into_iter().filter_map(|wall| wall.as_ground_in(pose));
            let mut live = LiveAir::mapped(radius, walls.collect());
            let ends =
                [Vec3::ZERO, Vec3::new(-9.0, 2.0, 1.0)].map(|end| pose.transform_point3(end));
            for [from, to] in [ends, [ends[1], ends[0]]] {
                let path = live.path(from, to);
                assert_eq!(path.status, status);
                live.assert_flyable(&path);
            }
        }
    });
}

#[test]
fn a_way_over_a_wall_is_all_but_the_shortest() {
    let mut live = LiveAir::mapped(0.2, vec![floor(), block([-0.1, 0.0, -30.0], [0.1, 5.0, 30.0])]);
    let path = live.path([-10.0, 1.0, -7.0], [10.0, 1.0, 9.0]);
    let shortest = Vec2::new(2.0 * 10f32.hypot(4.2), 16.0).length();
    assert!((shortest..1.015 * shortest).contains(&path.length), "{path:?}");
    assert!(path.points.len() <= 4, "{path:?}");
}

#[test]
fn open_sky_has_no_edge_and_no_tiles() {
    let plane = placed(Shape::Boundary { normal: Vec3::Y, distance: 0.0 }, Affine3A::IDENTITY);
    let mut live = LiveAir::mapped(0.3, vec![plane]);
    assert_eq!(live.world.map.box_count(), 0);
    let path = live.path([-3000.0, 900.0, 0.0], [4000.0, 0.0, 500.0]);
    assert_eq!((path.status, path.points.len()), (PathStatus::Complete, 2));
    assert_near(path.points[1].y, 0.4, 0.1);
    assert_eq!(live.path([0.0, 1.0, 0.0], [0.0, -9.0, 0.0]).status, PathStatus::Unreachable);
}

#[test]
fn a_goal_in_or_at_a_wall_belongs_to_its_own_side_and_no_path_leads_into_a_solid() {
    let wall = block([0.0, 0.0, -5.0], [0.4, 5.0, 5.0]);
    for wall in [as_mesh(&wall), wall] {
        let rock = as_mesh(&block([10.0, 0.0, -8.0], [26.0, 16.0, 8.0]));
        // Behind the wall is a slot that is too narrow to be flown, so the nearest air is beyond the wall.
        let screen = block([0.8, 0.0, -1.0], [3.0, 5.0, 1.0]);
        let mut live = LiveAir::mapped(0.3, vec![floor(), wall, screen, rock]);
        for (x, z, is_behind) in
            [(-0.01, 3.0, false), (0.1, 3.0, false), (0.3, 3.0, true), (0.41, 0.0, true)]
        {
            let path = live.path([-5.0, 2.0, 0.0], [x, 2.0, z]);
            assert_eq!(
                (path.status, path.points.last().unwrap().x > 0.2),
                (PathStatus::Complete, is_behind),
                "{x}"
            );
        }
        let path = live.path([-5.0, 2.0, 0.0], [18.0, 8.0, 0.0]);
        assert_eq!(path.status, PathStatus::Unreachable);
        assert_near(path.points.last().unwrap().distance(Vec3::new(18.0, 8.0, 0.0)), 8.4, 0.2);
    }
}

#[test]
fn after_edits_the_map_is_as_a_fresh_one() {
    for_seeds(8, |random| {
        let mut live = LiveAir::mapped(0.25, vec![floor()]);
        let mut keys = Vec::new();
        for _ in 0..8 {
            keys.push(live.ground.add(any_collider(random)));
            if random.bool() {
                live.settle();
                live.ground.remove(keys.swap_remove(random.usize(..keys.len())));
            }
        }
        live.settle();
        let fresh = LiveAir::mapped(0.25, live.ground.cache().colliders().cloned().collect());
        for point in (0..3000).map(|_| random.point(70.0)) {
            assert_eq!(
                live.world.map.box_at(point).is_some(),
                fresh.world.map.box_at(point).is_some()
            );
        }
    });
}

#[test]
fn terrain_is_flown_round_if_that_is_cheaper_and_a_forbidden_one_can_only_be_left() {
    let zone = [[-3.0, -1.0, -3.0], [3.0, 6.0, 3.0]];
    let is_inside = |point: Vec3| point.x.abs() < 3.0 && point.z.abs() < 3.0 && point.y < 6.0;
    for (travel, is_crossed) in [(1.05, true), (4.0, false), (f32::INFINITY, false)] {
        let mut live = LiveAir::mapped(0.3, vec![floor()]);
        live.add_terrain("storm", travel, zone);
        let path = live.path([-6.0, 2.0, 0.0], [6.0, 2.0, 0.0]);
        assert_eq!(points_of(&path).any(is_inside), is_crossed, "{travel}");
        let reaches = |path: Path| path.status == PathStatus::Complete;
        assert_eq!(reaches(live.path([-6.0, 2.0, 0.0], [0.0, 2.0, 0.0])), travel.is_finite());
        assert!(reaches(live.path([0.0, 2.0, 0.0], [6.0, 2.0, 0.0])));
    }
}

#[test]
fn a_swimmer_keeps_to_adjoining_water_and_a_flier_keeps_out() {
    let arms = [[[0.0, 0.0, 0.0], [20.0, 2.0, 3.0]], [[17.0, 0.0, 3.0], [20.0, 2.0, 20.0]]];
    let is_wet =
        |point: Vec3| arms.iter().any(|&[low, high]| point.clamp(low.into(), high.into()) == point);
    for medium in [Medium::Water, Medium::Air] {
        let mut live = LiveAir::new(0.3, medium, vec![floor()]);
        arms.into_iter().for_each(|arm| live.add_terrain("water", 9.0, arm));
        let swims = medium == Medium::Water;
        let ends = if swims {
            [[1.0, 1.0, 1.5], [18.5, 1.0, 19.0]]
        } else {
            [[9.0, 1.0, -2.0], [9.0, 1.0, 5.0]]
        };
        let path = live.path(ends[0], ends[1]);
        assert_eq!(path.status, PathStatus::Complete);
        assert!(
            points_of(&path)
                .all(|point| is_wet(point + Vec3::Y * 0.29) == swims && is_wet(point) == swims)
        );
        assert_eq!(live.path(ends[0], [-9.0, 1.0, -9.0]).status == PathStatus::Complete, !swims);
    }
}

#[test]
fn a_locked_door_shuts_the_way_and_a_shut_one_costs_its_time() {
    let mut live = LiveAir::mapped(0.25, room(3.0, 1.4));
    let mut cost_with = |is_open, lock: Option<&str>| {
        let access = DoorAccess { is_open, lock: lock.map(Into::into), open_time: 2.0 };
        let size = Vec3::new(1.4, 1.4, 0.2);
        let door = Door {
            foot: Vec3::new(3.1, -0.7, 0.0),
            front: Vec2::X,
            size,
            access,
            closes_behind: false,
            sound_damping: 0.0,
        };
        live.nav.set_feature(NodeId(7), Some(Feature::Door(door)));
        live.settle();
        Some(live.path([0.0; 3], [8.0, 0.0, 0.0]))
            .filter(|path| path.status == PathStatus::Complete)
            .map(|path| path.cost.round())
    };
    assert_eq!(
        [cost_with(true, None), cost_with(false, None), cost_with(false, Some("key"))],
        [Some(8.0), Some(14.0), None]
    );
}

#[test]
fn a_hovering_path_keeps_its_height_over_the_ground_and_ducks_under_a_roof() {
    let mesa = block([-14.0, 0.0, -30.0], [-4.0, 2.0, 30.0]);
    let roof = block([6.0, 2.0, -30.0], [14.0, 60.0, 30.0]);
    let mut live = LiveAir::mapped(0.3, vec![floor(), mesa, roof]);
    live.hover_height = 3.0;
    let path = live.path([-28.0, 0.5, 0.0], [28.0, 0.5, 0.0]);
    live.assert_flyable(&path);
    for (x, height) in [(-21.0, 3.0), (-9.0, 5.0), (1.0, 3.0), (10.0, 1.4), (21.0, 3.0)] {
        assert_near(points_of(&path).find(|point| point.x >= x).unwrap().y, height, 0.3);
    }
}

#[test]
fn bounds_hold_a_flier_in_and_a_bubble_maps_only_what_is_near() {
    let level = || {
        vec![
            block([-5000.0, -1.0, -5000.0], [5000.0, 0.0, 5000.0]),
            block([0.0, 0.0, -20.0], [1.0, 20.0, 20.0]),
        ]
    };
    let mut live = LiveAir::new(0.3, Medium::Air, level());
    let bounds = Cuboid::new(Affine3A::from_scale(Vec3::splat(15.0)));
    live.settle_with(AirInput { bounds, ..AirInput::default() }, None);
    assert_eq!(live.path([-5.0, 2.0, 0.0], [9.0, 2.0, 0.0]).status, PathStatus::Unreachable);
    // The floor is too large to be mapped whole, so it gets a bubble even if none is asked for.
    for (bubble_radius, most_tiles) in [(30.0, 50), (0.0, 2500)] {
        let mut live = LiveAir::new(0.3, Medium::Air, level());
        live.settle_with(AirInput { bubble_radius, ..AirInput::default() }, Some(Vec3::ZERO));
        assert!(live.world.map.tiles.len() < most_tiles);
        let path = live.path([-5.0, 2.0, 0.0], [900.0, 2.0, 0.0]);
        assert_eq!(path.status, PathStatus::Complete);
        live.assert_flyable(&Path {
            points: path.points[..path.points.len() - 1].to_vec(),
            ..path
        });
    }
}

#[test]
fn saved_tiles_are_taken_only_where_they_still_match() {
    let mut first = LiveAir::mapped(0.25, room(9.0, 1.2));
    let bytes = NavMap::save_bake(None, first.world.saved_entries().collect());
    let saved = SavedBake::read(Box::new(bytes)).unwrap();
    let load = |radius, window| {
        let mut live = LiveAir::new(radius, Medium::Air, room(9.0, window));
        live.settle_with(AirInput { saved: Some(&saved), ..AirInput::default() }, None);
        (live.world.tiles_loaded(), live.path([0.0; 3], [-20.0, 0.0, 0.0]))
    };
    assert_eq!(load(0.25, 1.2), (saved.tile_count(), first.path([0.0; 3], [-20.0, 0.0, 0.0])));
    let (loaded, path) = load(0.25, 0.2);
    assert!((1..saved.tile_count()).contains(&loaded) && path.status == PathStatus::Unreachable);
    assert_eq!(load(0.2, 1.2).0, 0);
}

/// The bytes that are freed on this thread when something is dropped.
fn bytes_of<T>(thing: T) -> i64 {
    -allocation_counter::measure(|| drop(thing)).bytes_current
}

#[test]
fn the_air_over_a_town_takes_at_most_twice_the_memory_of_its_ground() {
    let random = &mut Random::with_seed(0);
    let mut town = vec![block([-100.0, -1.0, -100.0], [100.0, 0.0, 100.0])];
    for cell in cells_between(IVec3::new(-4, 0, -4), IVec3::new(4, 0, 4)) {
        let turn = Quat::from_rotation_y(if random.bool() { random.f32() } else { 0.0 });
        let pose = Affine3A::from_rotation_translation(turn, cell.as_vec3() * 20.0 + Vec3::Y * 4.0);
        town.extend(room(4.0, 2.0).iter().filter_map(|wall| wall.as_ground_in(pose)));
    }
    let mut ground = LiveMap::new(BakeSettings::default(), 0.0, town.clone());
    ground.settle();
    let air = LiveAir::mapped(BakeSettings::default().agent_radius, town);
    let [air, ground] = [bytes_of(air.world), bytes_of(ground.map_mut().take_mesh())];
    assert!(air <= 2 * ground);
}

#[test]
fn an_endless_wall_that_leans_a_little_takes_no_room_from_a_low_tunnel() {
    let wall = Shape::Boundary { normal: Vec3::new(1.0, 2e-4, 0.0).normalize(), distance: 1.0 };
    let roof = block([2.0, 1.6, -4.0], [10.0, 2.0, 4.0]);
    let mut live =
        LiveAir::new(0.4, Medium::Air, vec![floor(), roof, placed(wall, Affine3A::IDENTITY)]);
    live.settle_with(AirInput { bubble_radius: 16.0, ..AirInput::default() }, Some(Vec3::X * 6.0));
    let map = &live.world.map;
    assert!(map.box_at(map.settings.to_voxels(Vec3::new(6.0, 0.8, 2.0))).is_some());
}
