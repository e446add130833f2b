//! A game that is saved half-way and loaded into a fresh one has the same future.

use super::GuardChange;
use super::testing::{Game, Notice};
use crate::agent::testing::{Play, Playground, Signal, VIEWS, assert_near, in_views};
use crate::base::{NodeId, View};
use crate::behaviour::SquadSettings;
use crate::behaviour::guard::{GuardEvent, Mode, RouteOrder};
use crate::testing::seeded;
use proptest::prelude::*;

/// Plays a game up to a point, and gives it with a fresh one that has been loaded from it.
fn fork<T>(build: impl Fn() -> (Game, T), play: impl FnOnce(&mut Game, &T)) -> (Game, Game, T) {
    let (mut original, nodes) = build();
    play(&mut original, &nodes);
    let (mut loaded, _) = build();
    loaded.continue_from(&original);
    (original, loaded, nodes)
}

/// Plays on, and gives all that is then heard of a guard.
fn future_of(game: &mut Game, guard: NodeId, seconds: f32) -> Vec<Notice> {
    let past = game.notices(guard).len();
    game.run(seconds);
    game.notices(guard).split_off(past)
}

/// Rounds the places of a search's cells as a saved state does. A cell at the very edge of a guard's view could
/// otherwise be seen in only one of two games.
fn round_search_cells(game: &Game, guard: NodeId) {
    for search in &mut game.guard(guard).blackboard.searches {
        let mut cells = Vec::from_iter(search.cells.iter().cloned());
        cells.iter_mut().for_each(|cell| cell.place = (cell.place * 128.0).round() / 128.0);
        search.cells = cells.into();
    }
}

fn lone_guard(view: View) -> (Game, NodeId) {
    let game = Game::yard(view);
    let guard = game.add_guard(-6.0, 0.0);
    (game, guard)
}

#[test]
fn a_state_that_is_loaded_and_saved_again_is_the_same_text() {
    in_views(VIEWS, |view| {
        let build = || {
            let game = Game::yard(view);
            let guards = [-4.0, -8.0, -12.0].map(|x| game.add_guard(x, 0.0));
            game.add_squad(&guards, SquadSettings::default());
            (game, guards)
        };
        for seconds in [0.2, 1.5, 6.0] {
            let (original, loaded, _) = fork(build, |game, guards| {
                game.report(guards[0], game.at(4.0, 0.0), None);
                game.run(seconds);
            });
            let [first, second] = [original.save(), loaded.save()];
            let parting = first.bytes().zip(second.bytes()).position(|(a, b)| a != b);
            let around =
                |text: &str| parting.map(|at| text[at.saturating_sub(80)..][..120].to_owned());
            assert_eq!(around(&first), around(&second), "after {seconds} s");
        }
    });
}

#[test]
fn a_guard_that_is_saved_in_a_lift_rides_on_and_searches_at_its_noise() {
    in_views(VIEWS, |view| {
        let build = || {
            let (world, lift) = Playground::yard_with_lift(view);
            let game = Game::new(world);
            let guard = game.add_guard(-2.0, 0.0);
            (game, (guard, lift))
        };
        let (mut original, mut loaded, (guard, _)) = fork(build, |game, &(guard, lift)| {
            game.make_noise(game.beyond_lift(0.0), 200.0);
            game.run_until(15.0, |game| game.is_riding(guard, lift));
        });
        let times =
            [&mut original, &mut loaded].map(|game| game.run_to_mode(guard, Mode::Search, 15.0));
        // In a side view the fresh plan may jump off the lift as it comes in, and so be quicker.
        let lead = times[0] - times[1];
        assert!(lead > -0.3 && (lead < 0.3 || view == View::Side), "{times:?}");
        assert_near(loaded.feet(guard), original.feet(guard), 0.3);
    });
}

#[test]
fn a_loaded_attacker_is_told_of_once_and_fights_on_without_a_break() {
    in_views(VIEWS, |view| {
        let build = || {
            let (mut game, guard) = lone_guard(view);
            let player = game.add_player(2.0, 0.0);
            (game, (guard, player))
        };
        let (_, mut loaded, (guard, player)) = fork(build, |game, _| game.run(8.0));
        loaded.run(3.0);
        let entry = GuardChange::ModeChanged { from: Mode::Patrol, to: Mode::Attack };
        assert_eq!(loaded.changes(guard), [entry, GuardChange::AttackStarted(player)]);
    });
}

#[test]
fn a_loaded_body_is_still_down_and_is_not_found_a_second_time() {
    in_views(VIEWS, |view| {
        let build = || {
            let (game, finder) = lone_guard(view);
            let body = game.add_guard(0.0, 0.0);
            (game, (finder, body))
        };
        let (_, mut loaded, (finder, body)) = fork(build, |game, &(finder, body)| {
            game.change_mode(body, Mode::Down);
            game.run_to_mode(finder, Mode::Search, 10.0);
        });
        loaded.run(40.0);
        assert!(loaded.simulation.borrow().is_evidence(body));
        assert_eq!([finder, body].map(|guard| loaded.mode(guard)), [Mode::Patrol, Mode::Down]);
        assert!(!loaded.events(finder).contains(&GuardEvent::EvidenceFound(body)));
    });
}

#[test]
fn an_alarm_that_was_on_its_way_arrives_when_it_would_have() {
    let build = || {
        let (game, caller) = lone_guard(View::TopDown);
        let listener = game.add_guard(10.0, 5.0);
        game.add_squad(&[caller, listener], SquadSettings::default());
        (game, (caller, listener))
    };
    let (original, loaded, (_, listener)) = fork(build, |game, &(caller, _)| {
        game.report(caller, game.at(0.0, 0.0), None);
        game.run(0.2);
    });
    let times =
        [original, loaded].map(|mut game| game.run_until(1.0, |game| game.is_alert(listener)));
    assert_eq!(times[0], times[1]);
}

#[test]
fn a_verdict_from_before_the_save_is_not_reported_again() {
    in_views(VIEWS, |view| {
        let build = || {
            let world = Playground::yard(view);
            world.fence(6.0);
            let walkers = [-10.0, 2.0].map(|x| world.spawn(world.at(x, 0.0)));
            (Game::new(world), walkers)
        };
        let (original, mut loaded, walkers) = fork(build, |game, &[arriver, failer]| {
            game.send(arriver, game.at(-5.0, 0.0));
            game.send(failer, game.at(10.0, 0.0));
            game.run(4.0);
        });
        loaded.run(4.0);
        for (walker, verdict) in walkers.into_iter().zip([Signal::Reached, Signal::Unreachable]) {
            assert_eq!([&original, &loaded].map(|game| game.count(walker, verdict)), [1, 0]);
            assert_eq!(loaded.status(walker), original.status(walker));
        }
    });
}

#[test]
fn an_agent_that_is_saved_on_a_link_on_its_way_home_finishes_both() {
    in_views(VIEWS, |view| {
        let build = || {
            let world = Playground::yard(view);
            world.fence(0.0);
            world.link(world.at(-2.0, 0.0), world.at(2.0, 0.0), 0);
            let walker = world.spawn(world.at(-6.0, 0.0));
            (Game::new(world), walker)
        };
        let (original, loaded, walker) = fork(build, |game, &walker| {
            game.agent(walker).set_home(Some(game.at(8.0, 0.0)));
            game.agent(walker).return_home();
            game.run_until(3.0, |game| game.feet(walker).x > 0.0);
        });
        let is_home = |game: &Game| game.count(walker, Signal::HomeReached) == 1;
        let times = [original, loaded].map(|mut game| game.run_until(4.0, is_home));
        assert!((times[0] - times[1]).abs() < 0.1, "{times:?}");
    });
}

#[test]
fn a_guard_that_is_loaded_before_its_first_tick_begins_its_search_at_once() {
    in_views(VIEWS, |view| {
        let (original, loaded, guard) = fork(
            || lone_guard(view),
            |game, &guard| {
                game.run(0.5);
                game.make_noise(game.at(-2.0, 0.0), 30.0);
                game.run_to_mode(guard, Mode::Search, 6.0);
            },
        );
        let looks = [original, loaded].map(|mut game| {
            game.tick();
            let mind = &game.guard(guard).mind;
            (mind.search(), mind.look_at())
        });
        assert_eq!(looks[0], looks[1]);
    });
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn an_errand_that_is_saved_at_any_time_goes_on_alike(
        view in prop::sample::select(&VIEWS),
        noise in (2.0..12.0f32, -8.0..8.0f32),
        seconds in 0.0..25.0f32,
    ) {
        // The state is loaded into a running game. A level's very first tick has a test of its own.
        let build = || {
            let (mut game, guard) = lone_guard(view);
            game.tick();
            (game, guard)
        };
        let (mut original, mut loaded, guard) = fork(build, |game, _| {
            game.make_noise(game.at(noise.0, noise.1), 60.0);
            game.run(seconds);
        });
        round_search_cells(&original, guard);
        let futures = [&mut original, &mut loaded].map(|game| future_of(game, guard, 2.0));
        prop_assert_eq!(&futures[0], &futures[1]);
        prop_assert!(loaded.feet(guard).distance(original.feet(guard)) < 0.2);

        let futures = [&mut original, &mut loaded].map(|game| future_of(game, guard, 40.0));
        prop_assert_eq!(&futures[0], &futures[1]);
        prop_assert_eq!(loaded.mode(guard), Mode::Patrol);
        prop_assert!(loaded.feet(guard).distance(original.feet(guard)) < 0.2);
    }

    #[test]
    fn a_random_patrol_that_is_saved_at_any_time_goes_on_to_the_same_waypoints(
        view in prop::sample::select(&VIEWS),
        seconds in 0.1..20.0f32,
    ) {
        let build = || {
            let (mut game, guard) = lone_guard(view);
            game.set_route(guard, RouteOrder::Random, &[-8.0, -4.0, 0.0, 4.0, 8.0]);
            (game, guard)
        };
        let (original, loaded, guard) = fork(build, |game, _| game.run(seconds));
        let futures = [original, loaded].map(|mut game| future_of(&mut game, guard, 50.0));
        prop_assert_eq!(&futures[0][..5], &futures[1][..5]);
    }
}
