use super::member::Activity;
use super::testing::*;
use super::*;
use crate::base::{NodeId, Random, flat_distance};
use crate::nav::mesh::{Link, LinkKind};
use crate::nav::query::{Costs, PathStatus, Planner};
use crate::nav::world::Feature;
use crate::testing::{block, point, seeded};
use crate::traffic::RoundObstacle;
use glam::{Quat, Vec3};
use proptest::prelude::*;

#[test]
fn on_open_ground_each_walks_a_straight_line() {
    let mut arena = Arena::new([floor()], at(3.0, 2.0));
    let starts = Vec::from_iter((0..24).map(|turn| {
        arena.targets[0] + Quat::from_rotation_y(turn as f32 * 0.2618) * at(25.0, 0.0)
    }));
    starts.iter().for_each(|&start| _ = arena.spawn(start));
    for _ in 0..6 {
        arena.run(1.0);
        for (&start, position) in starts.iter().zip(arena.positions()) {
            let nearest = crate::base::nearest_on_segment(start, arena.targets[0], position);
            assert!(flat_distance(nearest, position) < 0.3, "from {start} to {position}");
        }
    }
    assert!(arena.positions().iter().all(|position| position.distance(arena.targets[0]) < 9.5));
}

#[test]
fn a_crush_keeps_its_spacing_and_comes_to_rest() {
    for (speed, radius) in [(3.0, 0.3), (9.0, 0.25)] {
        let mut arena = Arena::new([floor(), block([2.0, 0.0, -4.0], [3.0, 3.0, 4.0])], Vec3::ZERO);
        (arena.horde.settings.speed, arena.horde.settings.radius) = (speed, radius);
        arena.muster(at(-28.0, -28.0), 28);
        arena.muster(at(8.0, 8.0), 28);
        for second in 0..120 / speed as u32 {
            arena.run(1.0);
            assert!(arena.squeezed() <= 0.01, "{} after {second} s", arena.squeezed());
        }
        arena.assert_on_mesh();
        arena.assert_at_rest();
        assert!((5..40).contains(&arena.arrivals.len()), "{} arrivals", arena.arrivals.len());
    }
}

#[test]
fn it_streams_round_a_corner_and_through_a_gap_several_abreast() {
    let wall = block([-0.5, 0.0, -30.0], [0.5, 3.0, 10.0]);
    let single_file = 3.0 / (spacing::SPACING.reach * 0.3);
    for (beyond, files) in [(29.0, 3.0), (13.0, 1.8), (11.4, 1.0)] {
        let mut arena = Arena::new(
            [floor(), wall.clone(), block([-0.5, 0.0, beyond], [0.5, 3.0, 30.0])],
            at(20.0, -20.0),
        );
        arena.horde.settings.stop_distance = 20.0;
        arena.muster(at(-22.0, -12.0), 25);
        let (mut passed, mut squeezed) = (Vec::new(), 0f32);
        while passed.last().is_none_or(|&count| count < 625) {
            for _ in 0..60 {
                arena.tick();
                arena.arrivals.drain(..).for_each(|(_, id)| _ = arena.horde.despawn(id));
            }
            passed.push(625 - arena.positions().iter().filter(|position| position.x < 0.0).count());
            squeezed = squeezed.max(arena.squeezed() * arena.horde.count() as f32 / 625.0);
            assert!(passed.len() < 200, "{passed:?}");
        }
        let flow = 625.0 / passed.iter().filter(|&&count| count > 0).count() as f32;
        assert!(
            flow > files * single_file && squeezed <= 0.01,
            "{flow} a second and {squeezed} squeezed, at {beyond}"
        );
    }
}

#[test]
fn any_number_of_threads_gives_the_same() {
    let run = |max_threads| {
        let mut arena = Arena::new(rocks(&mut Random::with_seed(1), 40), Vec3::ZERO);
        arena.horde.settings.max_threads = max_threads;
        arena.muster(at(-22.0, -22.0), 60);
        arena.run(1.0);
        arena.horde.apply_blast(Vec3::ZERO, 4.0, 9.0);
        arena.run(2.0);
        (arena.positions(), arena.arrivals)
    };
    assert!(run(1) == run(3));
}

#[test]
fn each_goes_for_the_target_that_is_nearest_on_foot() {
    let mut arena =
        Arena::new([floor(), block([-0.5, 0.0, -30.0], [0.5, 3.0, 20.0])], at(1.2, -10.0));
    arena.targets.push(at(-20.0, -10.0));
    let ids = [at(-1.2, -10.0), at(20.0, 0.0)].map(|start| arena.spawn(start));
    arena.run(9.0);
    arena.arrivals.sort();
    assert_eq!(arena.arrivals, [(0, ids[1]), (1, ids[0])]);
}

#[test]
fn they_gather_round_a_target_that_they_cannot_reach_and_rest() {
    let crate_and_wall =
        [block([-2.0, 0.0, -2.0], [2.0, 2.5, 2.0]), block([-12.0, 0.0, -9.0], [-11.0, 3.0, 9.0])];
    let mut arena = Arena::new(crate_and_wall.into_iter().chain([floor()]), Vec3::Y * 2.5);
    arena.muster(at(-22.0, -3.0), 8);
    arena.run(25.0);
    let beside = arena.positions().iter().filter(|position| position.length() < 4.0).count();
    assert!(
        beside >= 4
            && arena.positions().iter().all(|position| position.x > -11.0)
            && arena.arrivals.is_empty()
    );
    arena.assert_at_rest();
    arena.targets[0] = at(-25.0, 0.0);
    arena.drain(40.0);
}

#[test]
fn it_climbs_stairs_and_takes_a_link() {
    let stairs = (0..10)
        .map(|step| block([step as f32 * 0.4, 0.0, -2.0], [10.0, 0.25 * (step + 1) as f32, 2.0]));
    let island = block([14.0, 0.0, -5.0], [24.0, 2.5, 5.0]);
    let mut arena = Arena::new(stairs.chain([floor(), island]), Vec3::new(21.0, 2.5, 0.0));
    let links =
        vec![Link::new(LinkKind::Jump, Vec3::new(9.0, 2.5, 0.0), Vec3::new(15.0, 2.5, 0.0))];
    arena.nav.set_feature(NodeId(5), Some(Feature::Links { links, capacity: 0 }));
    arena.muster(at(5.0, 8.0), 10);
    arena.run(14.0);
    assert!(
        arena.horde.links.crossings.len() > 3 && arena.squeezed() <= 0.02,
        "{}",
        arena.squeezed()
    );
    arena.drain(40.0);
}

#[test]
fn a_heap_in_one_spot_spreads_out() {
    let mut arena = Arena::new([floor()], Vec3::ZERO);
    arena.targets.clear();
    (0..1000).for_each(|_| _ = arena.spawn(at(1.0, 1.0)));
    arena.run(10.0);
    assert!(arena.squeezed() <= 0.01, "{}", arena.squeezed());
}

#[test]
fn they_keep_clear_of_a_obstacle_and_reach_a_target_that_is_one() {
    let mut arena = Arena::new([floor()], at(20.0, 0.0));
    arena.obstacles = vec![
        RoundObstacle { feet: Vec3::ZERO, radius: 1.0 },
        RoundObstacle { feet: at(20.0, 0.0), radius: 2.0 },
    ];
    arena.muster(at(-12.0, -2.8), 9);
    for _ in 0..900 {
        arena.tick();
        assert!(arena.positions().iter().all(|position| position.length() > 1.15));
    }
    assert!(arena.positions().iter().all(|position| position.x > 10.0) && arena.arrivals.len() > 5);
}

#[test]
fn the_thrown_fly_stop_at_walls_and_rejoin() {
    let mut arena =
        Arena::new([floor(), block([4.0, 0.0, -30.0], [4.1, 30.0, 30.0])], at(-5.0, 0.0));
    arena.muster(at(-1.0, -2.0), 7);
    arena.horde.apply_blast(Vec3::ZERO, 9.0, 14.0);
    arena.run(0.7);
    assert!(arena.positions().iter().all(|position| position.y > 1.0));
    arena.run(3.5);
    assert!(arena.positions().iter().all(|position| position.x < 4.0));
    assert!(arena.horde.roster.iter().all(|(_, member)| member.activity != Activity::Thrown));
    arena.assert_on_mesh();
    arena.drain(30.0);
}

#[test]
fn one_thrown_off_the_world_comes_back_and_one_whose_floor_goes_falls() {
    let mut arena = Arena::new([floor()], Vec3::ZERO);
    arena.spawn(at(28.0, 0.0));
    arena.horde.apply_blast(at(27.0, 0.0), 3.0, 20.0);
    arena.drain(25.0);
    let balcony = arena.ground.add(block([5.0, 6.0, 5.0], [9.0, 6.5, 9.0]));
    arena.run(0.5);
    arena.spawn(Vec3::new(7.0, 6.5, 7.0));
    arena.ground.remove(balcony);
    arena.run(0.8);
    assert!((1.0..6.0).contains(&arena.positions()[0].y), "{:?}", arena.positions());
    arena.drain(8.0);
}

#[test]
fn a_blast_over_one_large_floor_takes_little_memory_and_everyone_lands_where_a_stone_would() {
    let mut arena = Arena::new([floor()], Vec3::ZERO);
    arena.targets.clear();
    arena.muster(at(-14.3, -14.3), 40);
    arena.run(0.1);
    let (before, speed) = (arena.positions(), 8.0);
    let memory = allocation_counter::measure(|| {
        arena.horde.apply_blast(Vec3::ZERO, 1e4, speed);
        arena.run(2.5);
    });
    assert!(memory.bytes_max < 200 * before.len() as u64, "{} bytes", memory.bytes_max);
    assert!(arena.horde.throws.all.is_empty());
    // At 45° a stone flies v² / g, and the slide adds less than a fifth of a second at its speed over the ground.
    let range = speed * speed / 9.8;
    for (start, end) in before.into_iter().zip(arena.positions()) {
        let way = flat_distance(start, end);
        assert!((range..range + 0.2 * speed).contains(&way), "{way} m from {start}");
    }
}

#[test]
fn the_thrown_meet_a_wall_that_is_built_while_they_fly() {
    let mut arena = Arena::new([floor()], at(-5.0, 0.0));
    arena.muster(at(0.5, -1.0), 4);
    arena.horde.apply_blast(at(-2.0, 0.0), 20.0, 12.0);
    arena.run(0.1);
    arena.ground.add(block([6.0, 0.0, -30.0], [6.1, 30.0, 30.0]));
    arena.run(2.5);
    assert!(arena.positions().iter().all(|position| position.x < 6.0), "{:?}", arena.positions());
    arena.assert_on_mesh();
}

#[test]
fn ids_are_never_given_twice_and_the_limit_holds() {
    let (mut horde, mut given) = (Horde::default(), std::collections::BTreeSet::new());
    let empty = horde.save();
    for round in 0..40 {
        let ids = [(); 3].map(|()| horde.spawn(Vec3::ZERO, None).unwrap());
        assert!(
            ids.iter().all(|&id| given.insert(id))
                && horde.despawn(ids[1])
                && !horde.despawn(ids[1])
        );
        assert_eq!(horde.position_of(ids[1]), None);
        match round % 8 {
            3 => horde.clear(),
            7 => _ = horde.load(&empty),
            _ => {}
        }
    }
    assert_eq!(std::iter::from_fn(|| horde.spawn(Vec3::ZERO, None)).count(), MAX_MEMBERS);
}

#[test]
fn a_save_keeps_ids_places_flights_and_arrivals() {
    let mut arena = Arena::new([floor()], Vec3::ZERO);
    arena.muster(at(1.0, 1.0), 9);
    arena.run(8.0);
    arena.horde.despawn(MemberId(4));
    arena.horde.apply_blast(at(4.0, 4.0), 3.0, 8.0);
    arena.run(0.2);
    let (mut saved, mut copy) = (arena.horde.save(), Arena::new([floor()], Vec3::ZERO));
    assert!(!saved.thrown.is_empty());
    saved.members.extend([saved.members[0], [-1.0; 6].map(crate::save::Number)]);
    assert_eq!(copy.horde.load(&saved), 2);
    arena.arrivals.clear();
    for (one, other) in arena.horde.members().zip(copy.horde.members()) {
        assert!(one.0 == other.0 && one.1.distance(other.1) < 1e-3, "{one:?} and {other:?}");
    }
    arena.run(0.3);
    copy.run(0.3);
    for id in saved.thrown.iter().map(|thrown| MemberId(thrown.0.0 as u64)) {
        let [one, other] = [&arena, &copy].map(|one| one.horde.position_of(id).unwrap());
        assert!(one.y > 0.2 && one.distance(other) < 0.1, "{one} and {other}");
    }
    assert_eq!(copy.horde.count(), 80);
    // Those behind them jostle anew after a load, so one more may get there.
    let arrived = Vec::from_iter(
        saved.members.iter().filter(|row| row[5].0 >= 0.0).map(|row| MemberId(row[0].0 as u64)),
    );
    assert!(arrived.len() > 2 && copy.arrivals.iter().all(|(_, id)| !arrived.contains(id)));
}

fn cross_rocks(seed: u64, count: usize) {
    let random = &mut Random::with_seed(seed);
    let mut arena = Arena::new(rocks(random, count), Vec3::ZERO);
    let target = std::iter::repeat_with(|| spot(random))
        .find_map(|point| arena.mesh().locate(point, 0.0, 0.2, 0.2))
        .unwrap()
        .point;
    (arena.targets[0], arena.horde.settings.speed_variation) = (target, 0.0);
    let way_from = |start: Vec3| {
        let start = arena.mesh().locate(start, 0.0, 0.2, 0.2)?.point;
        let path =
            Planner::default().find_path(arena.mesh(), &Costs::plain(arena.mesh()), start, target);
        (path.status == PathStatus::Complete).then_some((start, path.length))
    };
    let ways = Vec::from_iter((0..400).map(|_| spot(random)).filter_map(way_from));
    let (mut walked, mut shortest) = (0.0, 0.0);
    for &(start, length) in ways.iter().take(40) {
        arena.spawn(start);
        walked += arena.drain(length / 2.0 + 1.0) * 3.0 + 1.0;
        shortest += length.max(1.0);
    }
    assert!(walked <= 1.08 * shortest, "{walked} m for {shortest}");
    ways.iter().for_each(|&(start, _)| _ = arena.spawn(start));
    arena.run(4.0);
    arena.assert_on_mesh();
    arena.drain(200.0);
}

#[test]
fn nobody_steps_to_and_fro_over_a_thin_polygon() {
    let levels = [(8998936426848162830, 60), (8998936426848163829, 99), (5566753496305694268, 114)];
    levels.into_iter().for_each(|(seed, count)| cross_rocks(seed, count));
}

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn among_rocks_all_arrive_by_nearly_the_shortest_way(seed: u64) {
        cross_rocks(seed, 30 + (seed % 120) as usize);
    }

    #[test]
    fn the_grid_finds_every_neighbour(points in prop::collection::vec(point(9.0), 1..300)) {
        let members = &Vec::from_iter(points.iter().map(|&point| member::HordeMember { activity: Activity::Walking, ..member::HordeMember::new(0, point) }));
        let mut grid = grid::Grid::default();
        grid.rebuild(&[grid::Kind { members, radius: 1.0 / spacing::SPACING.reach }], &[], 1.8);
        let sorted = &grid.bodies;
        for (index, member) in sorted.iter().enumerate() {
            let mut found = Vec::new();
            grid.for_each_neighbour(index, |other| found.push(other));
            found.sort();
            let is_near = |&other: &usize| other != index && sorted[other].place().distance(member.place()) < 1.0;
            prop_assert_eq!(found, Vec::from_iter((0..sorted.len()).filter(is_near)));
        }
    }

    #[test]
    fn queries_agree_with_trying_everyone(probes in prop::collection::vec((point(20.0), point(20.0), 0.0..9f32), 40)) {
        let mut arena = Arena::new([floor()], Vec3::ZERO);
        arena.muster(at(-14.0, -14.0), 30);
        arena.run(0.5);
        for (from, to, radius) in probes {
            let [from, to] = [from, to].map(|end| end.with_y(end.y / 10.0 + 1.0));
            arena.spawn(from);
            let to_surface = |point: Vec3, feet: Vec3| {
                let offset = point - feet;
                offset.distance(offset.with_y(0.0).clamp_length_max(0.3).with_y(offset.y.clamp(0.0, 1.8)))
            };
            let mut found = arena.horde.members_in(to, radius);
            found.sort_by_key(|id| id.slot());
            let near = arena.horde.members().filter(|&(_, feet)| to_surface(to, feet) <= radius);
            prop_assert_eq!(found, Vec::from_iter(near.map(|(id, _)| id)));

            let entry = |feet: Vec3, radius: f32| {
                let is_inside = |point: Vec3| flat_distance(point, feet) < radius && (0.0..1.8).contains(&(point.y - feet.y));
                let is_close = flat_distance(crate::base::nearest_on_segment(to, from, feet), feet) < radius;
                is_close.then(|| (0..=4000).find(|&step| is_inside(to.lerp(from, step as f32 / 4000.0)))).flatten()
            };
            let first = arena.horde.members().filter_map(|(_, feet)| entry(feet, 0.3)).min();
            let width = radius / 4.0;
            let beam = arena.horde.intersect_segment(to.with_y(1.0), from.with_y(1.0), width);
            for (id, feet) in arena.horde.members() {
                let gap = flat_distance(crate::base::nearest_on_segment(to, from, feet), feet) - 0.3 - width / 2.0;
                prop_assert!(gap.abs() < 1e-3 || beam.iter().filter(|&&own| own == id).count() == usize::from(gap < 0.0));
            }
            prop_assert_eq!(arena.horde.intersect_segment(to, from, 0.0).first().copied(), arena.horde.intersect_ray(to, from));
            let hit = arena.horde.intersect_ray(to, from);
            let feet = hit.and_then(|id| arena.horde.position_of(id));
            prop_assert!(hit.is_some() || first.is_none());
            prop_assert!(feet.is_none_or(|feet| flat_distance(crate::base::nearest_on_segment(to, from, feet), feet) < 0.301));
            prop_assert!(feet.and_then(|feet| entry(feet, 0.301)).zip(first).is_none_or(|(own, first)| own <= first + 1));
            hit.into_iter().for_each(|id| _ = arena.horde.despawn(id));
            arena.tick();
        }
    }
}

#[test]
fn a_queue_through_a_gap_spreads_round_its_target_and_rests() {
    let walls =
        [block([-30.0, 0.0, 0.0], [-1.0, 3.0, 0.5]), block([1.0, 0.0, 0.0], [30.0, 3.0, 0.5])];
    let mut arena = Arena::new(walls.into_iter().chain([floor()]), at(0.0, 15.0));
    arena.muster(at(-7.0, -16.0), 19);
    arena.run(90.0);
    let all = arena.positions();
    let [through, behind] = [0.5, 15.0].map(|z| all.iter().filter(|at| at.z > z).count());
    assert!(
        through == all.len() && behind > all.len() / 10,
        "{through} are through, {behind} behind it"
    );
    arena.assert_at_rest();
}

#[test]
fn all_arrive_however_short_the_stop_distance() {
    let mut arena = Arena::new([floor()], Vec3::ZERO);
    arena.horde.settings.stop_distance = 0.0;
    arena.muster(at(-5.0, -5.0), 14);
    arena.drain(60.0);
}

#[test]
fn one_whose_bridge_goes_falls_into_the_void() {
    let mut arena = Arena::new([block([20.0, -1.0, -5.0], [30.0, 0.0, 5.0])], at(25.0, 0.0));
    let bridge = arena.ground.add(block([-3.0, -1.0, -3.0], [3.0, 0.0, 3.0]));
    arena.run(0.5);
    arena.spawn(Vec3::ZERO);
    arena.run(0.2);
    arena.ground.remove(bridge);
    arena.run(2.0);
    assert!(arena.positions()[0].y < -5.0, "{:?}", arena.positions());
}
