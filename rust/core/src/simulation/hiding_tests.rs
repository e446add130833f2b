//! Hiding spots, and when a guard opens one.

use super::testing::Game;
use crate::agent::testing::{Play, VIEWS, in_views};
use crate::base::NodeId;
use crate::behaviour::guard::{GuardEvent, Mode};

fn has_checked(game: &Game, guard: NodeId, spot: NodeId) -> bool {
    game.events(guard).contains(&GuardEvent::Checked(spot))
}

#[test]
fn a_guard_that_sees_a_player_hide_goes_straight_to_that_spot_and_attacks() {
    in_views(VIEWS, |view| {
        let mut game = Game::yard(view);
        let guard = game.add_guard(-6.0, 0.0);
        let decoy = game.add_hiding_spot(0.0, 1.0);
        let spot = game.add_hiding_spot(6.0, 0.0);
        let player = game.add_player(5.5, 0.0);
        game.run(1.0);
        game.hide(player, spot);
        game.run_until(8.0, |game| has_checked(game, guard, spot));
        assert!(game.distance(guard, spot) < 2.5);
        assert!(game.is_alert(guard));
        assert!(!has_checked(&game, guard, decoy));
        game.run_to_mode(guard, Mode::Attack, 2.0);
        assert_eq!(game.guard(guard).mind.target(), Some(player));
    });
}

#[test]
fn only_the_guard_that_both_sees_and_suspects_a_player_learns_where_it_hides() {
    in_views(VIEWS, |view| {
        let mut game = Game::yard(view);
        let [witness, averted] = [-6.0, -8.0].map(|x| game.add_guard(x, 0.0));
        let spot = game.add_hiding_spot(6.0, 0.0);
        let player = game.add_player(4.0, 0.0);
        game.run(0.5);
        let newcomer = game.add_guard(-4.0, 0.0);
        game.turn_round(averted);
        game.hide(player, spot);
        let knows = |guard| game.guard(guard).mind.stimulus_position() == Some(game.feet(spot));
        assert_eq!([witness, averted, newcomer].map(knows), [true, false, false]);
    });
}

#[test]
fn a_searcher_opens_a_spot_near_the_last_known_place_and_finds_who_hid_there_unseen() {
    in_views(VIEWS, |view| {
        let mut game = Game::yard(view);
        let guard = game.add_guard(-6.0, 0.0);
        game.guard(guard).settings.search_time = 40.0;
        let spot = game.add_hiding_spot(6.0, 2.0);
        let player = game.add_player(6.0, 2.0);
        game.hide(player, spot);
        game.run(1.0);
        assert_eq!(game.suspicion(guard), 0.0);

        game.report(guard, game.at(3.0, 0.0), Some(player));
        game.run_to_mode(guard, Mode::Attack, 40.0);
        assert!(has_checked(&game, guard, spot));
        assert!(game.modes(guard).contains(&Mode::Search));
    });
}

#[test]
fn a_searcher_does_not_open_a_spot_that_is_fenced_off() {
    in_views(VIEWS, |view| {
        let mut game = Game::yard(view);
        game.fence(4.0);
        game.bake();
        let guard = game.add_guard(-6.0, 0.0);
        let [near, fenced_off] = [0.0, 8.0].map(|x| game.add_hiding_spot(x, 2.0));
        game.guard(guard).settings.search_time = 30.0;
        game.report(guard, game.at(2.0, 0.0), None);
        game.run_to_mode(guard, Mode::GoHome, 40.0);
        assert_eq!([near, fenced_off].map(|spot| has_checked(&game, guard, spot)), [true, false]);
    });
}

#[test]
fn a_body_that_is_found_in_a_spot_is_evidence_and_no_intruder() {
    in_views(VIEWS, |view| {
        let mut game = Game::yard(view);
        let guard = game.add_guard(-6.0, 0.0);
        let body = game.add_guard(2.0, 0.0);
        let spot = game.add_hiding_spot(2.0, 0.0);
        game.change_mode(body, Mode::Down);
        game.hide(body, spot);
        game.guard(guard).mind.see_hide(spot, game.feet(spot));
        game.run_until(8.0, |game| has_checked(game, guard, spot));
        assert_eq!(game.suspicion(guard), 0.0);
        game.run_until(2.0, |game| game.events(guard).contains(&GuardEvent::EvidenceFound(body)));
    });
}
