//! A guard's hold on its agent: routes, posts, and handing the body to the game.

use super::testing::Game;
use crate::agent::testing::{
    Abilities, Play, Playground, VIEWS, assert_near, in_views, take_agent,
};
use crate::base::{NodeId, View};
use crate::behaviour::guard::{GuardEvent, Mode, RouteOrder};
use std::rc::Rc;

fn waypoints_reached(game: &Game, guard: NodeId) -> Vec<usize> {
    let index = |event| if let GuardEvent::WaypointReached(at) = event { Some(at) } else { None };
    game.events(guard).into_iter().filter_map(index).collect()
}

/// A guard that is walking over to a noise at an X of 8.
fn curious_guard(view: View) -> (Game, NodeId) {
    let mut game = Game::yard(view);
    let guard = game.add_guard(-6.0, 0.0);
    game.make_noise(game.at(8.0, 0.0), 30.0);
    game.run_until(5.0, |game| game.feet(guard).x > -4.0);
    (game, guard)
}

#[test]
fn a_guard_walks_its_route_in_order_from_its_first_waypoint() {
    in_views(VIEWS, |view| {
        let loop_order = (RouteOrder::Loop, [1, 2, 0, 1, 2]);
        for (order, expected) in [loop_order, (RouteOrder::PingPong, [1, 2, 1, 0, 1])] {
            let mut game = Game::yard(view);
            let guard = game.add_guard(-8.0, 0.0);
            game.guard(guard).first_waypoint = 1;
            let stops = [-5.0, 0.0, 5.0];
            game.set_route(guard, order, &stops);
            for (done, index) in expected.into_iter().enumerate() {
                game.run_until(10.0, |game| waypoints_reached(game, guard).len() > done);
                assert_near(game.feet(guard), game.at(stops[index], 0.0), 1.1);
            }
            assert_eq!(waypoints_reached(&game, guard), expected);
        }
    });
}

#[test]
fn a_waypoint_beyond_a_fence_is_skipped_from_as_near_as_the_guard_gets() {
    in_views(VIEWS, |view| {
        let world = Playground::yard(view);
        world.fence(4.0);
        let mut game = Game::new(world);
        let guard = game.add_guard(-2.0, 0.0);
        game.set_route(guard, RouteOrder::Loop, &[-5.0, 9.0]);
        let mut furthest = f32::MIN;
        game.run_until(20.0, |game| {
            furthest = furthest.max(game.feet(guard).x);
            waypoints_reached(game, guard).len() == 2
        });
        assert_eq!(waypoints_reached(&game, guard), [0, 0]);
        assert!(furthest > 2.0, "{furthest}");
    });
}

#[test]
fn a_guard_that_is_shoved_off_its_post_walks_back_without_leaving_its_patrol() {
    in_views(VIEWS, |view| {
        let mut game = Game::yard(view);
        let guard = game.add_guard(0.0, 0.0);
        game.run(5.0);
        game.shove(guard, game.at(12.0, 0.0) - game.at(0.0, 0.0));
        game.run_until(1.0, |game| game.feet(guard).x > 1.5);
        game.run(5.0);
        assert_near(game.feet(guard), game.at(0.0, 0.0), 0.3);
        assert!(game.modes(guard).iter().all(|&mode| mode == Mode::Patrol));
    });
}

#[test]
fn a_guard_that_is_locked_out_of_its_post_goes_back_once_the_door_is_unlocked() {
    in_views(VIEWS, |view| {
        let world = Playground::yard(view);
        let door = world.doorway(0.0);
        world.edit_door(door, |door| door.access.lock = Some("brass".into()));
        let mut game = Game::new(world);
        let guard = game.add_guard(-4.0, 0.0);
        game.run(1.0);
        game.teleport(guard, game.at(4.0, 0.0));
        game.run(20.0);
        assert!(game.feet(guard).x > 0.0);
        game.edit_door(door, |door| door.access.lock = None);
        game.run_until(10.0, |game| game.feet(guard).x < -3.7);
    });
}

#[test]
fn a_guard_that_is_given_another_route_starts_it_from_the_beginning() {
    in_views(VIEWS, |view| {
        let mut game = Game::yard(view);
        let guard = game.add_guard(0.0, 0.0);
        game.set_route(guard, RouteOrder::Loop, &[3.0, 12.0]);
        game.run(3.0);
        game.set_route(guard, RouteOrder::Loop, &[-3.0, -12.0]);
        game.run_until(8.0, |game| waypoints_reached(game, guard).len() == 2);
        assert_eq!(waypoints_reached(&game, guard), [0, 0]);
        assert_near(game.feet(guard), game.at(-3.0, 0.0), 1.1);
    });
}

#[test]
fn a_guard_that_spawns_in_mid_air_keeps_its_post_on_the_floor() {
    in_views([View::Spatial, View::Side], |view| {
        let mut game = Game::yard(view);
        let guard = game.spawn(game.point([-5.0, 4.0, 0.0]));
        game.make_guard(guard);
        game.run(2.0);
        game.make_noise(game.at(2.0, 0.0), 20.0);
        game.run_to_mode(guard, Mode::GoHome, 15.0);
        game.run_to_mode(guard, Mode::Patrol, 12.0);
        assert_near(game.feet(guard), game.at(-5.0, 0.0), 0.3);
    });
}

#[test]
fn a_guard_without_the_key_searches_at_the_door_and_one_with_it_goes_through() {
    in_views(VIEWS, |view| {
        for key in [None, Some("brass")] {
            let world = Playground::yard(view);
            let door = world.doorway(0.0);
            world.edit_door(door, |door| door.access.lock = Some("brass".into()));
            let mut game = Game::new(world);
            let guard = game.add_guard(-6.0, 0.0);
            game.agent(guard).profile = Some(Rc::new(Abilities { key, ..Abilities::default() }));
            game.make_noise(game.at(6.0, 0.0), 100.0);
            game.run_to_mode(guard, Mode::Search, 15.0);
            assert_near(
                game.feet(guard),
                game.at(if key.is_some() { 5.0 } else { -1.2 }, 0.0),
                1.0,
            );
            assert_eq!(game.is_open(door), key.is_some());
        }
    });
}

#[test]
fn a_noise_is_heard_through_an_open_door_and_not_through_a_shut_one() {
    in_views(VIEWS, |view| {
        let world = Playground::yard(view);
        let door = world.doorway(0.0);
        let mut game = Game::new(world);
        let guard = game.add_guard(-3.0, 0.0);
        assert_eq!(game.make_noise(game.at(3.0, 0.0), 10.0), []);
        game.edit_door(door, |door| door.access.is_open = true);
        game.tick();
        assert_eq!(game.make_noise(game.at(3.0, 0.0), 10.0), [guard]);
        game.tick();
        assert_near(game.guard(guard).mind.stimulus_position().unwrap(), game.at(3.0, 0.0), 0.25);
    });
}

#[test]
fn under_manual_control_a_guard_stops_keeps_sensing_and_leaves_the_games_goal_alone() {
    in_views(VIEWS, |view| {
        let (mut game, guard) = curious_guard(view);
        game.change_mode(guard, Mode::Manual);
        assert!(!game.agent(guard).has_goal());

        game.add_player(12.0, 0.0);
        game.send(guard, game.at(3.0, 0.0));
        game.run(6.0);
        assert!(game.has_arrived(guard) && game.is_alert(guard));
        assert_eq!(game.mode(guard), Mode::Manual);
        game.change_mode(guard, Mode::GoHome);
        game.run_to_mode(guard, Mode::Attack, 5.0);
    });
}

#[test]
fn a_guard_that_is_stunned_in_a_chase_goes_on_with_it_unless_the_stun_was_long() {
    in_views(VIEWS, |view| {
        for (seconds, expected) in [(2.0, Mode::Chase), (6.0, Mode::GoHome)] {
            let mut game = Game::yard(view);
            let guard = game.add_guard(-8.0, 0.0);
            game.report(guard, game.at(12.0, 0.0), None);
            game.run(1.0);
            game.change_mode(guard, Mode::Manual);
            game.run(seconds);
            game.change_mode(guard, Mode::GoHome);
            game.run(0.2);
            assert_eq!(game.mode(guard), expected);
        }
    });
}

#[test]
fn a_script_that_replaces_a_mode_has_the_agent_until_it_gives_it_back() {
    in_views(VIEWS, |view| {
        let (mut game, guard) = curious_guard(view);
        game.scripted.push(guard);
        game.tick();
        assert!(!game.agent(guard).has_goal());
        game.send(guard, game.at(-10.0, 0.0));
        game.run_until(3.0, |game| game.has_arrived(guard));
        assert_eq!(game.mode(guard), Mode::Investigate);

        game.scripted.clear();
        game.run_to_mode(guard, Mode::Search, 14.0);
        assert_near(game.feet(guard), game.at(8.0, 0.0), 1.2);
    });
}

#[test]
fn resetting_its_alert_sends_a_guard_home() {
    in_views(VIEWS, |view| {
        let (mut game, guard) = curious_guard(view);
        game.alert(guard).reset();
        game.run_to_mode(guard, Mode::Patrol, 4.0);
        assert!(game.modes(guard).ends_with(&[Mode::Investigate, Mode::GoHome, Mode::Patrol]));
        assert_near(game.feet(guard), game.at(-6.0, 0.0), 0.3);
    });
}

#[test]
fn a_guard_whose_agent_is_taken_away_goes_through_its_modes_where_it_stands() {
    in_views(VIEWS, |view| {
        let (mut game, guard) = curious_guard(view);
        take_agent(&game.simulation, guard);
        let place = game.feet(guard);
        game.run_to_mode(guard, Mode::Patrol, 10.0);
        assert!(game.modes(guard).ends_with(&[Mode::Search, Mode::GoHome, Mode::Patrol]));
        assert_eq!(game.feet(guard), place);
    });
}

#[test]
fn a_guard_whose_agent_never_arrives_still_gets_to_its_noise_and_home_again() {
    in_views(VIEWS, |view| {
        let (mut game, guard) = curious_guard(view);
        game.configure(guard, |settings| settings.stop_distance = 0.0);
        game.run_to_mode(guard, Mode::Search, 10.0);
        assert_near(game.feet(guard), game.at(8.0, 0.0), 0.6);
        game.run_to_mode(guard, Mode::Patrol, 20.0);
    });
}

#[test]
fn the_same_seed_gives_the_same_random_patrol_and_another_seed_another() {
    let patrol_with = |seed: u64| {
        let mut game = Game::yard(View::TopDown);
        game.simulation.borrow_mut().repeatability.seed = seed;
        let guard = game.add_guard(0.0, 0.0);
        game.set_route(guard, RouteOrder::Random, &[-8.0, -4.0, 0.0, 4.0, 8.0]);
        game.run(60.0);
        (waypoints_reached(&game, guard), game.feet(guard))
    };
    assert_eq!(patrol_with(1), patrol_with(1));
    assert_ne!(patrol_with(1).0, patrol_with(2).0);
}

#[test]
fn a_guard_that_waits_long_for_a_slow_door_does_not_take_itself_for_stuck() {
    in_views(VIEWS, |view| {
        let world = Playground::yard(view);
        let door = world.doorway(0.0);
        world.edit_door(door, |door| door.access.open_time = 12.0);
        let mut game = Game::new(world);
        let guard = game.add_guard(-4.0, 0.0);
        game.configure(guard, |settings| settings.planning.stuck_time = 10.0);
        game.make_noise(game.at(6.0, 0.0), 100.0);
        game.run_until(6.0, |game| game.is_open(door));
        game.run(1.0);
        let place = game.feet(guard);
        game.run_checking(10.0, |game| assert_near(game.feet(guard), place, 0.1));
        game.run_until(4.0, |game| game.feet(guard).x > 1.0);
    });
}
