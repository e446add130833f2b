use super::testing::{Arena, Runner, yard};
use crate::agent::movement::{AgentEvent, RepathReason};
use crate::base::NodeId;
use crate::collision::Shape;
use crate::nav::mesh::{Link, LinkFlags, LinkKind};
use crate::nav::world::{Feature, MapEvent};
use crate::testing::{block, placed, seeded};
use glam::{Affine3A, Quat, Vec3};
use proptest::prelude::*;

/// Seconds until two crowds of 50 have changed sides.
fn crossing_time(spacing: f32) -> Option<f32> {
    let walls =
        [block([-15.0, 0.0, -0.5], [-2.0, 3.0, 0.5]), block([2.0, 0.0, -0.5], [15.0, 3.0, 0.5])];
    let mut world = Arena::new(walls.into_iter().chain([yard()]).collect());
    for index in 0..100 {
        let side = if index < 50 { 1.0 } else { -1.0 };
        let feet = Vec3::new(
            ((index % 10) as f32 - 4.5) * spacing,
            0.0,
            (5.0 + (index % 50 / 10) as f32 * 1.3) * side,
        );
        world.spawn(feet, Some(Vec3::new(feet.x * 1.5, 0.0, -13.0 * side)));
    }
    world.run_until(45.0, |world| {
        let is_across =
            |runner: &mut Runner| runner.goal.is_some_and(|goal| goal.distance(runner.feet) <= 2.0);
        world.runners.extract_if(.., is_across).for_each(|runner| world.crowd.remove(runner.key));
        world.runners.is_empty()
    })
}

#[test]
fn crowds_form_lanes_through_a_gap() {
    let times = [1.1, 1.5, 2.0].map(crossing_time);
    assert!(times.iter().all(Option::is_some), "{times:?}");
}

#[test]
fn an_agent_is_found_stuck_while_its_tile_is_baked_again_and_again() {
    let mut world = Arena::new(vec![yard()]);
    world.spawn(Vec3::new(1.0, 0.0, 1.0), Some(Vec3::new(6.0, 0.0, 1.0)));
    world.runners[0].is_held = true;
    world.run_until(1.0, |world| world.map_events.contains(&MapEvent::Baked)).unwrap();
    world.tick();
    world.runners[0].events.clear();
    for x in [1.0, 2.0, 3.0, 4.0, 5.0] {
        world.ground.add(block([x, 0.0, 5.0], [x + 0.5, 1.0, 6.0]));
        (0..30).for_each(|_| world.tick());
    }
    let count = |reason| world.runners[0].reasons().filter(|&other| other == reason).count();
    assert_eq!([RepathReason::MeshChanged, RepathReason::Stuck].map(count), [5, 1]);
}

#[test]
fn a_link_is_crossed_once_it_opens_and_left_when_it_closes() {
    let mut world = Arena::new(vec![
        block([-15.0, -1.0, -5.0], [-2.0, 0.0, 5.0]),
        block([2.0, -1.0, -5.0], [15.0, 0.0, 5.0]),
    ]);
    let bridge = Link::new(LinkKind::Bridge, Vec3::X * -3.0, Vec3::X * 3.0);
    let set = |world: &mut Arena, flags| {
        world.nav.set_feature(
            NodeId(7),
            Some(Feature::Links {
                links: vec![Link { flags: bridge.flags | flags, ..bridge }],
                capacity: 0,
            }),
        );
    };
    let last = |world: &Arena| world.runners[0].events.last().copied();
    set(&mut world, LinkFlags::CLOSED);
    world.spawn(Vec3::X * -9.0, Some(Vec3::X * 9.0));
    world.run_until(1.0, |world| last(world) == Some(AgentEvent::Unreachable)).unwrap();

    world.map_events.clear();
    set(&mut world, LinkFlags::empty());
    world.run_until(4.0, |world| world.runners[0].feet.x > 1.8).unwrap();
    assert!(matches!(last(&world), Some(AgentEvent::LinkEntered(_))));
    set(&mut world, LinkFlags::CLOSED);
    world.tick();
    assert_eq!(last(&world), Some(AgentEvent::LinkExited));
    world.run_until(3.0, |world| world.runners[0].arrival.is_reached()).unwrap();
    assert_eq!(world.map_events, []);
}

#[test]
fn agents_in_one_place_part_as_the_seed_says() {
    let parting = |seed| {
        let mut world = Arena::new(vec![yard()]);
        world.crowd.seed = seed;
        (0..4).for_each(|_| world.spawn(Vec3::ONE.with_y(0.0), Some(Vec3::X * 12.0)));
        (0..90).for_each(|_| world.tick());
        Vec::from_iter(world.runners.iter().map(|runner| runner.feet))
    };
    let places = parting(0);
    assert!((0..4).all(|a| (0..a).all(|b| places[a].distance(places[b]) > 0.75)), "{places:?}");
    assert_eq!(parting(0), places);
    assert_ne!(parting(1), places);
}

#[test]
fn no_agent_gains_from_its_place_in_the_crowd() {
    let walk = |request: [usize; 3]| {
        let mut world = Arena::new(vec![yard()]);
        let starts =
            [Vec3::new(-4.0, 0.0, 0.1), Vec3::new(4.2, 0.0, 0.0), Vec3::new(0.3, 0.0, 4.4)];
        request.iter().for_each(|&index| world.spawn(starts[index], Some(-starts[index])));
        world
            .run_until(6.0, |world| world.runners.iter().all(|runner| runner.arrival.is_reached()))
            .unwrap();
        [0, 1, 2].map(|index| {
            world.runners[request.iter().position(|&other| other == index).unwrap()].feet
        })
    };
    assert_eq!(walk([0, 1, 2]), walk([2, 0, 1]));
}

#[test]
fn a_rebake_in_the_tick_that_it_crosses_an_edge_is_no_lack_of_headway() {
    for phase in 0..6 {
        let (mut game, mut moving) = (Arena::new(vec![yard()]), None);
        game.run_until(9.0, |game| game.map_events.contains(&MapEvent::Baked)).unwrap();
        game.spawn(
            Vec3::new(4.0, 0.0, -13.0 + phase as f32 * 0.06),
            Some(Vec3::new(4.0, 0.0, 13.0)),
        );
        game.runners[0].settings.planning.stuck_time = 0.3;
        let time = game.run_until(9.0, |game| {
            let z = 8.0 + (game.runners[0].feet.z * 3.0).rem_euclid(3.0);
            moving.take().into_iter().for_each(|key| game.ground.remove(key));
            moving = Some(game.ground.add(block([6.0, 0.0, z + 2.0], [6.5, 2.0, z + 2.5])));
            game.runners[0].arrival.is_reached()
        });
        assert!(time.is_some() && game.runners[0].reasons().count() > 80);
        assert!(!game.runners[0].events.contains(&AgentEvent::Blocked), "phase {phase}");
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_slow_agent_gets_round_the_end_of_a_thin_wall(
        angle in 0f32..std::f32::consts::TAU,
        speed in 0.5f32..2.0,
    ) {
        let turn = Quat::from_rotation_y(angle);
        let wall = placed(
            Shape::Box { half_size: Vec3::new(3.0, 3.0, 0.05) },
            Affine3A::from_rotation_translation(turn, turn * Vec3::X * -3.0),
        );
        let mut world = Arena::new(vec![yard(), wall]);
        world.run_until(9.0, |game| game.map_events.contains(&MapEvent::Baked)).unwrap();
        world.spawn(turn * Vec3::new(-1.0, 0.0, 0.7), Some(turn * Vec3::new(-2.5, 0.0, -0.7)));
        world.runners[0].settings.speed = speed;
        let time = world.run_until(6.0 / speed, |world| world.runners[0].arrival.is_reached());
        prop_assert!(time.is_some(), "it stands at {}", world.runners[0].feet);
        prop_assert!(world.runners[0].reasons().all(|reason| reason != RepathReason::Stuck));
    }
}
