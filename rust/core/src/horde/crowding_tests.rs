//! Tests of congestion, of several kinds together, and of what a game does to single members.

use super::testing::*;
use super::*;
use crate::base::random_testing::for_seeds;
use crate::base::{Random, flat_distance};
use crate::collision::Shape;
use crate::testing::{block, placed};
use glam::{Affine3A, Quat, Vec3};

/// A square with 1,500 rocks for each 200 m by 200 m, and members all over it.
fn among_rocks(random: &mut Random, count: usize, side: f32) -> Arena {
    let spot = |random: &mut Random| at(random.f32() - 0.5, random.f32() - 0.5) * side;
    let rocks = (0..(1500.0 * (side / 200.0).powi(2)) as usize).map(|_| {
        let half_size = Vec3::new(0.3 + 0.7 * random.f32(), 1.5, 0.3 + 0.7 * random.f32());
        let turn = Quat::from_rotation_y(random.f32() * 7.0);
        placed(Shape::Box { half_size }, Affine3A::from_rotation_translation(turn, spot(random)))
    });
    let floor = block([-side / 2.0, -1.0, -side / 2.0], [side / 2.0, 0.0, side / 2.0]);
    let mut arena = Arena::new(Vec::from_iter(rocks.chain([floor])), Vec3::ZERO);
    while arena.horde.count() < count {
        if let Some(ground) = arena.mesh().locate(spot(random), 0.0, 0.2, 0.2) {
            arena.spawn(ground.point);
        }
    }
    arena
}

#[test]
fn ten_thousand_among_rocks_come_to_rest_in_a_disc() {
    const COUNT: usize = 10_000;
    let packed = 0.3 * (COUNT as f32 * 12f32.sqrt() / std::f32::consts::PI).sqrt();
    let is_settled_after = |arena: &mut Arena, seconds: f32| {
        arena.run(seconds - 1.0);
        let before = arena.positions();
        arena.run(1.0);
        let is_in_disc =
            |(a, b): &(Vec3, Vec3)| a == b && flat_distance(*a, Vec3::ZERO) < 1.4 * packed;
        before.into_iter().zip(arena.positions()).filter(is_in_disc).count() >= COUNT * 99 / 100
    };
    for_seeds(2, |random| {
        let mut arena = among_rocks(random, COUNT, 200.0);
        assert!(
            (0..10).any(|_| is_settled_after(&mut arena, 10.0)),
            "it is not at rest within 100 s"
        );
        // A few stragglers can still set a hundred others off for a moment, but that has to die down.
        assert!(is_settled_after(&mut arena, 60.0), "it does not stay at rest");
    });
}

/// The seconds in which nine tenths of a horde get into a room with doors at these places along its front.
fn time_to_enter(doors: &[f32]) -> f32 {
    let posts = doors.iter().flat_map(|x| [x - 0.9, x + 0.9]);
    let ends = Vec::from_iter([-30.0].into_iter().chain(posts).chain([30.0]));
    let walls = ends.chunks(2).map(|ends| block([ends[0], 0.0, 0.0], [ends[1], 3.0, 0.5]));
    let mut arena = Arena::new(walls.chain([floor()]), at(0.0, 25.0));
    arena.horde.settings.stop_distance = 15.0;
    arena.muster(at(-10.0, -25.0), 30);
    let mut time = 0.0;
    while arena.positions().iter().filter(|place| place.z < 0.0).count() > 90 && time < 400.0 {
        arena.tick();
        arena.arrivals.drain(..).for_each(|(_, id)| _ = arena.horde.despawn(id));
        time += DELTA;
    }
    time
}

#[test]
fn a_horde_uses_a_second_door_however_far_aside() {
    let alone = time_to_enter(&[0.0]);
    for other in [5.0, 12.0, 20.0, 27.0] {
        let gain = alone / time_to_enter(&[0.0, other]);
        assert!(gain >= 1.6, "{gain} with a door at {other}");
    }
}

fn add_kind(arena: &mut Arena, radius: f32, places: impl Iterator<Item = Vec3>) {
    let mut horde = Horde::default();
    horde.settings.radius = radius;
    places.for_each(|place| _ = horde.spawn(place, Some(arena.mesh())));
    arena.others.push(horde);
}

/// The share of all members whose middles are nearer to another's than three quarters of their radii.
fn squeezed_among_kinds(arena: &Arena) -> f32 {
    let hordes = [&arena.horde].into_iter().chain(&arena.others);
    let all = Vec::from_iter(
        hordes.flat_map(|horde| horde.members().map(|(_, place)| (place, horde.settings.radius))),
    );
    let is_squeezed = |(place, radius): &&(Vec3, f32)| {
        all.iter().filter(|(other, girth)| place.distance(*other) < 0.75 * (radius + girth)).count()
            > 1
    };
    all.iter().filter(is_squeezed).count() as f32 / all.len() as f32
}

/// A square of 400 small members and a ring of another kind, which all make for one target.
fn two_kinds(corner: Vec3, radius: f32, count: usize) -> Arena {
    let mut arena = Arena::new([floor()], Vec3::ZERO);
    arena.muster(corner, 20);
    let turned = |index: usize| {
        Quat::from_rotation_y(index as f32 / count as f32 * std::f32::consts::TAU)
            * at(27.0 + (index % 3) as f32 * 1.2, 0.0)
    };
    add_kind(&mut arena, radius, (0..count).map(turned));
    arena
}

#[test]
fn kinds_keep_apart_and_come_to_rest_together() {
    // The last has so few of its large kind that they do not set the size of the grid's cells. Those close in a ring
    // round the target, and squeeze the small ones who are inside it.
    for (radius, count, most) in
        [(0.3, 300, 0.02), (0.4, 300, 0.02), (0.6, 100, 0.02), (1.5, 8, 0.05)]
    {
        let mut arena = two_kinds(at(-24.0, -7.0), radius, count);
        for second in 0..50 {
            arena.run(1.0);
            let squeezed = squeezed_among_kinds(&arena);
            assert!(squeezed <= most, "{squeezed} after {second} s beside a radius of {radius}");
        }
        arena.assert_at_rest();
    }
}

#[test]
fn small_members_come_to_rest_between_large_ones() {
    // A millimetre at the start changes who ends up between two large ones.
    for millimetres in 1..8 {
        let mut arena = two_kinds(at(-24.0 + millimetres as f32 * 1e-3, -7.0), 1.5, 8);
        arena.run(50.0);
        arena.assert_at_rest();
    }
}

#[test]
fn a_large_member_walks_straight_through_small_ones_that_go_its_way() {
    let mut arena = Arena::new([floor()], at(25.0, 0.0));
    arena.horde.settings.speed = 0.8;
    arena.muster(at(-15.0, -4.0), 12);
    add_kind(&mut arena, 1.0, [at(-20.0, 0.0)].into_iter());
    arena.run(9.0);
    let (_, place) = arena.others[0].members().next().unwrap();
    assert!(place.x > 3.0 && place.z.abs() < 0.5, "{place}");
}

#[test]
fn a_large_member_gets_to_the_target_through_small_ones_at_rest() {
    let mut arena = Arena::new([floor()], Vec3::ZERO);
    arena.muster(at(-5.0, -5.0), 15);
    add_kind(&mut arena, 1.0, [at(-25.0, 0.0)].into_iter());
    arena.run(15.0);
    let (_, place) = arena.others[0].members().next().unwrap();
    assert!(place.length() < 1.6, "{place}");
}

#[test]
fn hordes_with_the_same_targets_share_one_flow_field() {
    let mut arena = Arena::new([floor(), block([-1.0, 0.0, -9.0], [1.0, 3.0, 9.0])], at(9.0, 0.0));
    add_kind(&mut arena, 0.3, [at(-9.0, 0.0)].into_iter());
    arena.run(12.0);
    let follower = &arena.others[0];
    let member = follower.roster.members[0];
    assert!(member.position.distance(at(9.0, 0.0)) < 1.1, "{}", member.position);
    assert!(
        arena.horde.flow_field.has_tried(member.polygon)
            && !follower.flow_field.has_tried(member.polygon)
    );
}

#[test]
fn a_slowed_member_is_slower_and_others_go_round_a_frozen_one() {
    let mut arena = Arena::new([floor()], at(25.0, 0.0));
    arena.horde.settings.speed_variation = 0.0;
    let ids = [at(-20.0, 0.0), at(-15.0, 0.0), at(25.0, -20.0)].map(|place| arena.spawn(place));
    arena.horde.set_speed_scale(ids[1], 0.0);
    arena.horde.set_speed_scale(ids[2], 0.5);
    for _ in 0..360 {
        arena.tick();
        assert!(arena.positions()[0].distance(arena.positions()[1]) > 0.55);
    }
    let places = arena.positions();
    assert!(
        places[0].x > -4.0 && places[1].x == -15.0 && (places[2].z + 11.0).abs() < 0.2,
        "{places:?}"
    );
}

#[test]
fn damage_kills_once_and_a_save_keeps_each_members_condition() {
    let mut arena = Arena::new([floor()], Vec3::ZERO);
    let [weak, tinted] = [at(5.0, 0.0), at(9.0, 0.0)].map(|place| arena.spawn(place));
    let blows = (1..20).find(|_| arena.horde.damage(weak, 0.1));
    assert_eq!((blows, arena.horde.damage(weak, 1.0)), (Some(10), false));
    assert_eq!(Vec::from_iter(arena.horde.take_deaths().iter().map(|death| death.0)), [weak]);

    arena.horde.settings.max_health = 50.0;
    let strong = arena.spawn(at(0.0, 9.0));
    arena.horde.damage(tinted, 0.25);
    arena.horde.set_color(tinted, [1.0, 0.0, 0.0, 1.0]);
    arena.horde.set_speed_scale(tinted, 0.5);
    let mut copy = Horde::default();
    copy.load(&arena.horde.save());
    assert_eq!([tinted, strong].map(|id| copy.health_of(id)), [Some(0.75), Some(50.0)]);
    let state_of = |horde: &Horde| {
        Vec::from_iter(horde.snapshots().map(|own| (own.condition, own.speed_scale)))
    };
    assert!(copy.has_colors() && state_of(&copy) == state_of(&arena.horde));
}

#[test]
fn a_push_stops_at_a_wall_and_a_moved_member_is_found_at_once() {
    let mut arena = Arena::new([floor(), block([4.0, 0.0, -30.0], [4.1, 3.0, 30.0])], Vec3::ZERO);
    arena.targets.clear();
    arena.muster(at(-20.0, -20.0), 20);
    let id = arena.spawn(at(2.0, 0.0));
    arena.horde.push(id, at(40.0, 0.0));
    arena.run(2.0);
    assert!((3.4..4.0).contains(&arena.horde.position_of(id).unwrap().x));
    arena.horde.set_position(id, at(20.0, 20.0), arena.nav.map(arena.map).map(|map| map.mesh()));
    assert_eq!(arena.horde.members_in(at(20.0, 20.0), 0.1), [id]);
    assert_eq!(
        arena.horde.intersect_ray(at(20.0, 0.0) + 0.5 * Vec3::Y, at(20.0, 29.0) + 0.5 * Vec3::Y),
        Some(id)
    );
    assert!(arena.horde.members_in(at(3.7, 0.0), 1.0).is_empty());
}

#[test]
fn one_thrown_onto_a_crate_comes_down_and_one_thrown_down_a_cliff_stays() {
    let mut arena =
        Arena::new([floor(), block([3.0, 0.0, -5.0], [15.0, 2.0, 5.0])], at(-20.0, 0.0));
    let id = arena.spawn(Vec3::ZERO);
    arena.horde.push(id, Vec3::new(4.0, 9.0, 0.0));
    arena.run(1.8);
    assert!(
        arena.positions()[0].x > 4.0 && arena.positions()[0].y > 1.9,
        "{:?}",
        arena.positions()
    );
    arena.drain(15.0);

    arena.targets[0] = Vec3::new(9.0, 2.0, 0.0);
    let id = arena.spawn(Vec3::new(4.0, 2.0, 0.0));
    arena.horde.push(id, Vec3::new(-4.0, 5.0, 0.0));
    arena.run(9.0);
    assert!(arena.positions()[0].y < 0.2, "{:?}", arena.positions());
}

#[test]
fn the_buried_get_out_on_their_own_side_of_a_wall() {
    let mut arena = Arena::new([floor(), block([-30.0, 0.0, -0.2], [30.0, 3.0, 0.0])], Vec3::ZERO);
    arena.targets.clear();
    arena.muster(at(-2.0, 0.5), 6);
    arena.ground.add(block([-4.0, 0.0, 0.0], [4.0, 3.0, 5.0]));
    arena.run(2.0);
    assert!(
        arena.positions().iter().all(|place| place.z > 0.0 && place.y < 0.2),
        "{:?}",
        arena.positions()
    );
    arena.assert_on_mesh();
}
