//! Origin shifts, after which everyone goes on as if nothing had happened.

use super::testing::Game;
use crate::agent::testing::{Play, Playground, VIEWS, assert_near, in_views};
use crate::behaviour::SquadSettings;
use crate::behaviour::guard::Mode;
use glam::Vec3;

const SHIFT: Vec3 = Vec3::new(120.0, 0.0, -72.0);

#[test]
fn a_guard_that_is_shifted_in_any_mode_searches_at_its_noise_and_returns_to_its_post() {
    in_views(VIEWS, |view| {
        for mode in [Mode::Look, Mode::Investigate, Mode::Search, Mode::GoHome] {
            let mut game = Game::yard(view);
            let guard = game.add_guard(-6.0, 0.0);
            let [post, noise] = [game.at(-6.0, 0.0), game.at(4.0, 3.0)];
            game.make_noise(noise, 30.0);
            game.run_to_mode(guard, mode, 15.0);
            game.run(0.5);
            game.shift(SHIFT);
            game.tick();
            if mode != Mode::GoHome {
                assert_near(game.remembered_place(guard).unwrap(), noise + SHIFT, 0.25);
                game.run_to_mode(guard, Mode::Search, 12.0);
                assert_near(game.feet(guard), noise + SHIFT, 2.0);
            }
            game.run_to_mode(guard, Mode::Patrol, 20.0);
            assert_near(game.feet(guard), post + SHIFT, 0.3);
            assert_eq!(game.modes(guard).len(), 5, "shifted in {mode:?}");
        }
    });
}

#[test]
fn an_alarm_that_is_on_its_way_is_shifted_with_the_level() {
    in_views(VIEWS, |view| {
        let mut game = Game::yard(view);
        let guards = [-4.0, -10.0].map(|x| game.add_guard(x, 0.0));
        let share_radius = 1000.0 / if view.is_2d() { 1.0 } else { 32.0 };
        game.add_squad(&guards, SquadSettings { share_radius, ..SquadSettings::default() });
        game.report(guards[0], game.at(8.0, 0.0), None);
        game.run(0.2);
        game.shift(SHIFT);
        game.run_until(0.5, |game| game.is_alert(guards[1]));
        assert_near(game.remembered_place(guards[1]).unwrap(), game.at(8.0, 0.0) + SHIFT, 0.01);
    });
}

#[test]
fn a_search_that_two_guards_share_is_shifted_once() {
    in_views(VIEWS, |view| {
        let mut game = Game::yard(view);
        let guards = [-4.0, -6.0].map(|x| game.add_guard(x, 0.0));
        game.add_squad(&guards, SquadSettings::default());
        game.report(guards[0], game.at(2.0, 0.0), None);
        game.run(5.0);
        let first_cell = |game: &Game| {
            let simulation = game.simulation.borrow();
            simulation.search_of(game.guard_key(guards[1])).unwrap().odds().next().unwrap().0
        };
        let before = first_cell(&game);
        game.shift(SHIFT);
        game.tick();
        assert_near(first_cell(&game), before + SHIFT, 0.01);
    });
}

#[test]
fn a_noise_that_is_made_just_before_or_just_after_a_shift_is_looked_for_in_its_new_place() {
    in_views(VIEWS, |view| {
        for is_before in [true, false] {
            let mut game = Game::yard(view);
            let guard = game.add_guard(-6.0, 0.0);
            game.run(0.2);
            let noise = game.at(4.0, 0.0);
            if is_before {
                game.make_noise(noise, 30.0);
            }
            game.shift(SHIFT);
            if !is_before {
                game.make_noise(noise + SHIFT, 30.0);
            }
            game.run_to_mode(guard, Mode::Search, 12.0);
            assert_near(game.feet(guard), noise + SHIFT, 1.2);
        }
    });
}

#[test]
fn a_guard_that_is_shifted_in_a_lift_finishes_its_ride() {
    in_views(VIEWS, |view| {
        let (world, lift) = Playground::yard_with_lift(view);
        let mut game = Game::new(world);
        let guard = game.add_guard(0.0, 0.0);
        let noise = game.beyond_lift(0.0);
        game.make_noise(noise, 200.0);
        game.run_until(15.0, |game| game.is_riding(guard, lift));
        game.shift(SHIFT);
        game.run_to_mode(guard, Mode::Search, 15.0);
        assert_near(game.feet(guard), noise + SHIFT, 1.2);
    });
}

#[test]
fn state_that_is_loaded_after_a_shift_is_not_shifted_again() {
    in_views(VIEWS, |view| {
        let mut game = Game::yard(view);
        let guard = game.add_guard(-6.0, 0.0);
        let noise = game.at(6.0, 0.0);
        game.make_noise(noise, 30.0);
        game.run(3.0);
        let saved = game.save();
        let place = game.feet(guard);
        game.shift(SHIFT);
        game.run(2.0);

        // The game puts its level back where the save has it, and loads before the next tick.
        game.shift(-SHIFT);
        game.teleport(guard, place);
        let loaded = game.load(&saved);
        game.simulation.borrow_mut().note_loaded_after_shift(loaded.into_iter());
        game.run_to_mode(guard, Mode::Search, 12.0);
        assert_near(game.feet(guard), noise, 1.2);
        game.run_to_mode(guard, Mode::Patrol, 20.0);
        assert_near(game.feet(guard), game.at(-6.0, 0.0), 0.3);
    });
}
