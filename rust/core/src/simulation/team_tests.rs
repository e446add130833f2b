//! Teams that fight each other, and civilians who run for help.

use super::GuardChange;
use super::testing::Game;
use crate::agent::testing::{Play, VIEWS, assert_near, in_views};
use crate::base::{NodeId, View};
use crate::behaviour::SquadSettings;
use crate::behaviour::guard::{GuardEvent, Mode, Role};
use crate::perception::Relation;

const GUARDS: u32 = 1;
const REBELS: u32 = 2;

/// A guard and a rebel who face each other.
fn standoff(view: View, relation: Relation) -> (Game, [NodeId; 2]) {
    let mut game = Game::yard(view);
    let [guard, rebel] = [-6.0, 6.0].map(|x| game.add_guard(x, 0.0));
    game.turn_round(rebel);
    game.surroundings.teams.extend([(guard, GUARDS), (rebel, REBELS)]);
    game.simulation.borrow_mut().relate(GUARDS, REBELS, relation);
    (game, [guard, rebel])
}

/// A civilian at the origin who has a player in view. Gives the civilian and the player.
fn frightened_civilian(game: &mut Game) -> (NodeId, NodeId) {
    let civilian = game.add_guard(0.0, 0.0);
    game.guard(civilian).settings.role = Role::Civilian;
    (civilian, game.add_player(8.0, 0.0))
}

/// A guard with its back to the origin.
fn averted_guard(game: &Game, x: f32) -> NodeId {
    let guard = game.add_guard(x, 0.0);
    game.turn_round(guard);
    guard
}

fn told_by(game: &Game, civilian: NodeId) -> Vec<NodeId> {
    let helper = |event| if let GuardEvent::Told(helper, _) = event { Some(helper) } else { None };
    game.events(civilian).into_iter().filter_map(helper).collect()
}

#[test]
fn hostile_guards_attack_each_other_until_one_is_down_and_its_body_is_passed_by() {
    in_views(VIEWS, |view| {
        let (mut game, [guard, rebel]) = standoff(view, Relation::Hostile);
        game.run(8.0);
        assert_eq!(game.changes(guard).last(), Some(&GuardChange::AttackStarted(rebel)));
        assert_eq!(game.changes(rebel).last(), Some(&GuardChange::AttackStarted(guard)));

        game.change_mode(rebel, Mode::Down);
        game.run_to_mode(guard, Mode::Patrol, 25.0);
        game.run(4.0);
        assert!(!game.events(guard).contains(&GuardEvent::EvidenceFound(rebel)));
    });
}

#[test]
fn neutral_guards_ignore_each_other_until_the_tick_after_they_are_made_hostile() {
    let (mut game, pair) = standoff(View::Spatial, Relation::Neutral);
    game.run(5.0);
    assert_eq!(pair.map(|guard| game.suspicion(guard)), [0.0; 2]);
    game.simulation.borrow_mut().relate(REBELS, GUARDS, Relation::Hostile);
    game.tick();
    game.tick();
    assert!(pair.iter().all(|&guard| game.suspicion(guard) > 0.0));
}

#[test]
fn a_guard_that_changes_sides_without_notice_knows_its_new_enemies_within_a_second() {
    let (mut game, [turncoat, other]) = standoff(View::TopDown, Relation::Hostile);
    game.surroundings.teams.insert(turncoat, REBELS);
    game.run(2.0);
    assert_eq!(game.suspicion(turncoat), 0.0);
    game.surroundings.teams.insert(turncoat, GUARDS);
    game.run_until(1.0, |game| game.alert(turncoat).level_of(other) > 0.0);
}

#[test]
fn a_civilian_runs_to_the_nearest_guard_who_then_goes_for_the_player() {
    in_views(VIEWS, |view| {
        let mut game = Game::yard(view);
        let (civilian, player) = frightened_civilian(&mut game);
        let [_, nearest] = [-14.0, -9.0].map(|x| averted_guard(&game, x));
        game.run_until(10.0, |game| !told_by(game, civilian).is_empty());
        assert_eq!(told_by(&game, civilian), [nearest]);
        assert_eq!(game.modes(civilian), [Mode::Look, Mode::Flee]);
        assert!(game.distance(civilian, nearest) < 2.6);
        assert_near(game.remembered_place(nearest).unwrap(), game.feet(player), 0.01);
        game.run_to_mode(nearest, Mode::Attack, 8.0);
    });
}

#[test]
fn a_civilian_passes_over_guards_that_are_down_off_duty_controlled_hostile_or_civilians() {
    let spoilers: [fn(&mut Game, NodeId); 5] = [
        |game, guard| game.change_mode(guard, Mode::Down),
        |game, guard| game.change_mode(guard, Mode::Manual),
        |game, guard| game.guard(guard).is_enabled = false,
        |game, guard| game.guard(guard).settings.role = Role::Civilian,
        |game, guard| _ = game.surroundings.teams.insert(guard, REBELS),
    ];
    for (case, spoil) in spoilers.into_iter().enumerate() {
        let mut game = Game::yard(View::TopDown);
        let (civilian, _) = frightened_civilian(&mut game);
        let [fit, unfit] = [-12.0, -4.0].map(|x| averted_guard(&game, x));
        game.teleport(unfit, game.at(-1.0, 8.0));
        game.surroundings.teams.insert(civilian, GUARDS);
        game.simulation.borrow_mut().relate(GUARDS, REBELS, Relation::Hostile);
        spoil(&mut game, unfit);
        game.run_until(12.0, |game| !told_by(game, civilian).is_empty());
        assert_eq!(told_by(&game, civilian), [fit], "case {case}");
    }
}

#[test]
fn a_guard_passes_a_civilians_warning_on_to_its_squad() {
    let mut game = Game::yard(View::TopDown);
    let (civilian, _) = frightened_civilian(&mut game);
    let guards = [-8.0, -14.0].map(|x| averted_guard(&game, x));
    game.add_squad(&guards, SquadSettings::default());
    game.run_until(10.0, |game| !told_by(game, civilian).is_empty());
    assert!(!game.is_alert(guards[1]));
    game.run_until(0.6, |game| game.is_alert(guards[1]));
}

#[test]
fn a_civilian_with_nobody_to_tell_keeps_away_and_comes_home_when_the_threat_has_gone() {
    in_views(VIEWS, |view| {
        let mut game = Game::yard(view);
        let (civilian, player) = frightened_civilian(&mut game);
        game.run_until(12.0, |game| game.distance(civilian, player) > 13.0);
        game.free(player);
        game.run_to_mode(civilian, Mode::Patrol, 40.0);
        assert_eq!(game.modes(civilian), [Mode::Look, Mode::Flee, Mode::GoHome, Mode::Patrol]);
        assert_near(game.feet(civilian), game.at(0.0, 0.0), 0.3);
    });
}
