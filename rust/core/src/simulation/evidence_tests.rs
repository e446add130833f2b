//! Guards that are knocked out, and those who find them.

use super::GuardChange::{AttackEnded, ModeChanged};
use super::testing::{Game, SETTINGS};
use crate::agent::testing::{MESH_VIEWS, Part, Play, Playground, VIEWS, assert_near, in_views};
use crate::base::{NodeId, View};
use crate::behaviour::SquadSettings;
use crate::behaviour::guard::{GuardEvent, Mode, Remark};

fn finds(game: &Game, guard: NodeId, body: NodeId) -> usize {
    game.events(guard).into_iter().filter(|&event| event == GuardEvent::EvidenceFound(body)).count()
}

/// A guard that lies in plain view of another. Gives the finder and the body.
fn body_in_view(view: View) -> (Game, NodeId, NodeId) {
    let game = Game::yard(view);
    let finder = game.add_guard(-6.0, 0.0);
    let body = game.add_guard(4.0, 0.0);
    game.change_mode(body, Mode::Down);
    (game, finder, body)
}

#[test]
fn a_guard_that_is_knocked_out_in_a_fight_ends_its_attack_and_senses_nothing() {
    in_views(VIEWS, |view| {
        let mut game = Game::yard(view);
        let guard = game.add_guard(-4.0, 0.0);
        let player = game.add_player(2.0, 0.0);
        game.run_to_mode(guard, Mode::Attack, 8.0);
        game.change_mode(guard, Mode::Down);
        let end = [AttackEnded, ModeChanged { from: Mode::Attack, to: Mode::Down }];
        assert!(game.changes(guard).ends_with(&end));
        assert!(game.simulation.borrow().is_evidence(guard));

        let place = game.feet(guard);
        game.teleport(player, game.at(8.0, 0.0));
        assert_eq!(game.make_noise(place, 10.0), []);
        game.report(guard, game.feet(player), Some(player));
        game.run(3.0);
        assert_eq!((game.mode(guard), game.suspicion(guard)), (Mode::Down, 0.0));
        assert_eq!(game.feet(guard), place);
    });
}

#[test]
fn a_guard_that_is_down_drops_the_games_goal_too_and_can_be_carried_through_the_air() {
    in_views(VIEWS, |view| {
        let mut game = Game::yard(view);
        let guard = game.add_guard(-4.0, 0.0);
        game.change_mode(guard, Mode::Manual);
        game.send(guard, game.at(10.0, 0.0));
        game.run(1.0);
        game.change_mode(guard, Mode::Down);
        assert!(!game.agent(guard).has_goal());
        let shoulder = game.point([0.0, 1.5, 0.0]);
        game.teleport(guard, shoulder);
        game.run(1.0);
        assert_eq!(game.feet(guard), shoulder);
    });
}

fn check_knock_out_in_a_lift(view: View) {
    let (world, lift) = Playground::yard_with_lift(view);
    let mut game = Game::new(world);
    let guard = game.add_guard(0.0, 0.0);
    game.make_noise(game.beyond_lift(0.0), 200.0);
    game.run_until(15.0, |game| game.is_riding(guard, lift));
    game.change_mode(guard, Mode::Down);
    let offset = game.feet(guard) - game.feet(lift);
    game.run(3.0);
    assert_near(game.feet(guard), game.lifts[&lift].stops[1] + offset, 0.15);
}

#[test]
fn a_guard_that_is_knocked_out_in_a_lift_rides_on_with_it() {
    in_views(MESH_VIEWS, check_knock_out_in_a_lift);
}

#[test]
fn in_a_side_view_a_guard_that_is_knocked_out_in_a_lift_rides_on_with_it() {
    check_knock_out_in_a_lift(View::Side);
}

#[test]
fn a_guard_that_wakes_up_is_no_evidence_and_grows_suspicious_twice_as_fast() {
    in_views(VIEWS, |view| {
        let mut game = Game::yard(view);
        let [woken, other] = [-2.0, 2.0].map(|z| game.add_guard(-5.0, z));
        game.tick();
        game.change_mode(woken, Mode::Down);
        game.change_mode(woken, Mode::GoHome);
        assert!(!game.simulation.borrow().is_evidence(woken));
        assert!(!game.simulation.borrow().is_dormant(Part::Eye.of(woken)));
        game.tick();
        game.add_player(5.0, 0.0);
        game.run(1.0);
        assert!((game.suspicion(other) - 30.0).abs() < 0.1);
        assert!((game.suspicion(woken) - 60.0).abs() < 0.1);
    });
}

#[test]
fn a_guard_examines_a_body_searches_in_full_and_does_not_find_it_again() {
    in_views(VIEWS, |view| {
        let (mut game, finder, body) = body_in_view(view);
        game.run_to_mode(finder, Mode::Search, 12.0);
        let found = [
            GuardEvent::EvidenceFound(body),
            GuardEvent::Remarked(Remark::FoundBody),
            GuardEvent::EvidenceReached(body),
        ];
        assert_eq!(game.events(finder), found);
        assert!((1.0..1.6).contains(&game.distance(finder, body)));
        let searched_for = game.run_to_mode(finder, Mode::GoHome, 20.0);
        assert!((searched_for - SETTINGS.search_time).abs() < 0.2, "{searched_for}");

        game.run_to_mode(finder, Mode::Patrol, 25.0);
        game.run(5.0);
        assert_eq!(finds(&game, finder, body), 1);
    });
}

#[test]
fn a_guard_that_is_knocked_out_a_second_time_is_found_a_second_time() {
    in_views(VIEWS, |view| {
        let (mut game, finder, body) = body_in_view(view);
        game.run_until(1.0, |game| finds(game, finder, body) == 1);
        game.change_mode(body, Mode::GoHome);
        game.alert(finder).reset();
        game.run_to_mode(finder, Mode::Patrol, 3.0);
        game.change_mode(body, Mode::Down);
        game.run_until(1.0, |game| finds(game, finder, body) == 2);
    });
}

#[test]
fn a_body_behind_a_wall_is_found_only_once_the_wall_has_gone() {
    in_views(VIEWS, |view| {
        let (mut game, finder, body) = body_in_view(view);
        let fence = game.fence(0.0);
        game.run(3.0);
        assert_eq!(game.notices(finder), []);
        game.level.remove_solid(fence);
        game.run_until(1.0, |game| finds(game, finder, body) == 1);
    });
}

#[test]
fn a_squad_finds_a_body_once_and_all_grow_cautious_while_lone_guards_each_find_it() {
    in_views(VIEWS, |view| {
        for (is_squad, expected_finds) in [(true, 1), (false, 2)] {
            let (mut game, finder, body) = body_in_view(view);
            let second = game.add_guard(-8.0, 2.0);
            let averted = game.add_guard(-12.0, 0.0);
            game.turn_round(averted);
            if is_squad {
                game.add_squad(&[finder, second, averted, body], SquadSettings::default());
            }
            game.run(2.0);
            assert_eq!(finds(&game, finder, body) + finds(&game, second, body), expected_finds);
            assert_eq!(game.guard(averted).mind.is_cautious(), is_squad);
            assert_eq!(game.mode(averted), Mode::Patrol);
        }
    });
}

#[test]
fn a_player_who_is_marked_as_evidence_is_examined_and_raises_no_suspicion() {
    in_views(VIEWS, |view| {
        let mut game = Game::yard(view);
        let guard = game.add_guard(-6.0, 0.0);
        let player = game.add_player(2.0, 0.0);
        game.simulation.borrow_mut().set_evidence(player, player, true);
        game.run_checking(6.0, |game| assert_eq!(game.suspicion(guard), 0.0));
        assert_eq!(finds(&game, guard, player), 1);
    });
}

#[test]
fn a_body_that_the_game_has_marked_too_stays_evidence_when_it_wakes() {
    let (game, _, body) = body_in_view(View::TopDown);
    game.simulation.borrow_mut().set_evidence(body, body, true);
    game.change_mode(body, Mode::GoHome);
    assert!(game.simulation.borrow().is_evidence(body));
    game.simulation.borrow_mut().set_evidence(body, body, false);
    assert!(!game.simulation.borrow().is_evidence(body));
}
