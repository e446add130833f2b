//! Chases and attacks, and the order in which a game is told of them.

use super::GuardChange::{AttackEnded, AttackStarted, ModeChanged};
use super::testing::{Game, SETTINGS};
use crate::agent::testing::{MESH_VIEWS, Play, Playground, VIEWS, assert_near, in_views};
use crate::base::{NodeId, View};
use crate::behaviour::SquadSettings;
use crate::behaviour::guard::Mode::{self, Attack, Chase, GoHome, Patrol, Search};
use crate::behaviour::guard::{GuardEvent, Remark, Role};
use crate::testing::seeded;
use proptest::prelude::*;

/// A guard that has begun to attack a player at an X of 4. Gives the guard and the player.
fn fight(view: View) -> (Game, NodeId, NodeId) {
    let mut game = Game::yard(view);
    let guard = game.add_guard(-6.0, 0.0);
    let player = game.add_player(4.0, 0.0);
    game.run_to_mode(guard, Attack, 10.0);
    (game, guard, player)
}

#[test]
fn a_guard_that_sees_a_player_looks_walks_over_chases_and_attacks_in_range() {
    in_views(VIEWS, |view| {
        let (game, guard, player) = fight(view);
        assert_eq!(game.modes(guard), [Mode::Look, Mode::Investigate, Chase, Attack]);
        let start = [ModeChanged { from: Chase, to: Attack }, AttackStarted(player)];
        assert!(game.changes(guard).ends_with(&start));
        assert_eq!(game.events(guard)[0], GuardEvent::Remarked(Remark::Saw));
        assert!((1.4..1.6).contains(&game.distance(guard, player)));
    });
}

#[test]
fn an_attack_ends_before_the_mode_changes_and_starts_again_when_the_guard_has_caught_up() {
    in_views(VIEWS, |view| {
        let (mut game, guard, player) = fight(view);
        game.run(1.0);
        let told = game.changes(guard).len();
        game.teleport(player, game.at(12.0, 0.0));
        game.run(4.0);
        let expected = [
            AttackEnded,
            ModeChanged { from: Attack, to: Chase },
            ModeChanged { from: Chase, to: Attack },
            AttackStarted(player),
        ];
        assert_eq!(game.changes(guard)[told..], expected);
    });
}

#[test]
fn a_guard_walks_and_runs_at_its_own_speeds_and_leaves_its_agents_settings_alone() {
    in_views(VIEWS, |view| {
        let mut game = Game::yard(view);
        let guard = game.add_guard(-8.0, 0.0);
        game.configure(guard, |settings| settings.speed = 9.0);
        game.add_player(6.0, 0.0);
        for (mode, speed) in [(Mode::Investigate, SETTINGS.walk_speed), (Chase, SETTINGS.run_speed)]
        {
            game.run_to_mode(guard, mode, 5.0);
            game.run(0.5);
            assert_near(game.level.node(guard).velocity, glam::Vec3::X * speed, 0.05);
        }
        game.change_mode(guard, Mode::Manual);
        assert_eq!(game.agent(guard).speed(), 9.0);
    });
}

#[test]
fn a_guard_that_loses_its_target_searches_where_it_last_saw_it_and_then_goes_home() {
    in_views(VIEWS, |view| {
        let world = Playground::yard(view);
        world.fence(10.0);
        let mut game = Game::new(world);
        let guard = game.add_guard(-8.0, 0.0);
        let player = game.add_player(4.0, 0.0);
        game.run_to_mode(guard, Chase, 5.0);
        game.teleport(player, game.at(13.0, 5.0));
        game.run_to_mode(guard, Search, 6.0);
        assert_near(game.feet(guard), game.at(4.0, 0.0), 1.6);
        assert!(game.events(guard).contains(&GuardEvent::Remarked(Remark::Lost)));

        game.run(1.0);
        assert!(game.simulation.borrow().search_of(game.guard_key(guard)).is_some());
        let searched_for = 1.0 + game.run_to_mode(guard, GoHome, 20.0);
        assert!((searched_for - SETTINGS.search_time).abs() < 0.6, "{searched_for}");
        game.run_to_mode(guard, Patrol, 25.0);
        assert_near(game.feet(guard), game.at(-8.0, 0.0), 0.3);
    });
}

#[test]
fn an_attack_ends_when_its_target_is_freed_or_becomes_evidence() {
    in_views(VIEWS, |view| {
        for is_freed in [true, false] {
            let (mut game, guard, player) = fight(view);
            let told = game.changes(guard).len();
            if is_freed {
                game.free(player);
            } else {
                game.simulation.borrow_mut().set_evidence(player, player, true);
            }
            game.run(0.5);
            assert_eq!(game.changes(guard).get(told), Some(&AttackEnded));
            game.run_to_mode(guard, Patrol, 45.0);
            assert!(!game.changes(guard)[told..].contains(&AttackStarted(player)));
        }
    });
}

#[test]
fn a_guard_that_is_switched_off_ends_its_attack_and_fights_on_when_it_is_back() {
    in_views(VIEWS, |view| {
        let (mut game, guard, player) = fight(view);
        game.guard(guard).is_enabled = false;
        game.tick();
        assert!(
            game.changes(guard).ends_with(&[AttackEnded, ModeChanged { from: Attack, to: Chase }])
        );
        game.teleport(player, game.at(10.0, 0.0));
        let place = game.feet(guard);
        game.run(1.0);
        assert_near(game.feet(guard), place, 0.01);
        assert!(!game.agent(guard).has_goal());

        game.guard(guard).is_enabled = true;
        game.run_to_mode(guard, Attack, 4.0);
    });
}

#[test]
fn a_guard_that_leaves_the_tree_ends_its_attack_until_it_sees_its_target_again() {
    in_views(VIEWS, |view| {
        let (mut game, guard, player) = fight(view);
        let told = game.changes(guard).len();
        game.with_guard(guard, super::Guard::leave_tree);
        game.announce_changes(guard);
        assert_eq!(game.changes(guard)[told..], [AttackEnded]);
        game.with_guard(guard, super::Guard::resume);
        game.tick();
        assert_eq!(game.changes(guard)[told..], [AttackEnded, AttackStarted(player)]);
    });
}

#[test]
fn a_guard_that_sees_its_target_across_water_keeps_chasing_and_never_attacks() {
    let (mut world, ferry) = Playground::yard_with_lift(View::TopDown);
    world.lifts.remove(&ferry);
    let mut game = Game::new(world);
    let guard = game.add_guard(-1.0, 5.0);
    game.add_player(12.0, 5.0);
    game.run(20.0);
    assert_eq!(game.mode(guard), Chase);
    assert!(!game.modes(guard).contains(&Attack));
    assert!(game.feet(guard).x < 3.0);
}

#[test]
fn a_ranged_guard_attacks_from_a_distance_and_keeps_it() {
    in_views(VIEWS, |view| {
        let mut game = Game::yard(view);
        let guard = game.add_guard(-8.0, 0.0);
        game.guard(guard).settings.role = Role::Ranged;
        game.guard(guard).settings.attack_range = 10.0;
        let player = game.add_player(5.0, 0.0);
        game.run_to_mode(guard, Attack, 8.0);
        game.run_checking(12.0, |game| {
            assert!((3.0..11.0).contains(&game.distance(guard, player)))
        });
    });
}

#[test]
fn a_guard_chases_through_its_flank_tactic_and_lets_go_of_it_afterwards() {
    in_views(MESH_VIEWS, |view| {
        let mut game = Game::yard(view);
        let guard = game.add_guard(-8.0, 0.0);
        game.add_flanker(guard, 0.6);
        let player = game.add_player(5.0, 0.0);
        game.run_to_mode(guard, Attack, 10.0);
        assert_eq!(game.flanker(guard).target(), Some(player));
        assert!(game.feet(guard).z > 0.5, "it has come straight on");

        game.free(player);
        game.run(1.0);
        assert!(!game.flanker(guard).has_goal());
        game.run_to_mode(guard, Patrol, 30.0);
        assert_near(game.feet(guard), game.at(-8.0, 0.0), 0.3);
    });
}

#[test]
fn in_a_side_view_a_player_who_is_seen_in_a_jump_is_looked_for_on_the_floor() {
    let mut game = Game::yard(View::Side);
    let guard = game.add_guard(-6.0, 0.0);
    let player = game.add_player(4.0, 0.0);
    game.teleport(player, game.point([4.0, 2.5, 0.0]));
    game.run(0.5);
    assert_near(game.guard(guard).mind.stimulus_position().unwrap(), game.at(4.0, 0.0), 0.05);
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn whatever_a_game_does_modes_form_a_chain_and_attacks_come_in_pairs_within_the_attack_mode(
        view in prop::sample::select(&VIEWS),
        orders in prop::collection::vec((0..9, -12.0..12.0f32, 0.0..2.0f32), 5..30),
    ) {
        let (mut game, guard, player) = fight(view);
        for (order, x, seconds) in orders {
            match order {
                0 => game.change_mode(guard, Mode::Down),
                1 => game.change_mode(guard, Mode::Manual),
                2 => game.guard(guard).is_enabled = x > -4.0,
                3 => game.alert(guard).reset(),
                4 => _ = game.make_noise(game.at(x, 0.0), 20.0),
                5 => game.teleport(player, game.at(x, x / 2.0)),
                6 => game.change_mode(guard, Search),
                _ => {
                    game.change_mode(guard, Chase);
                    game.report(guard, game.feet(player), Some(player));
                }
            }
            game.run(seconds);
        }
        let mut mode = Patrol;
        let mut is_attacking = false;
        for change in game.changes(guard) {
            match change {
                ModeChanged { from, to } => {
                    prop_assert!(from == mode && to != mode && !is_attacking);
                    mode = to;
                }
                AttackStarted(victim) => {
                    prop_assert!(mode == Attack && victim == player && !is_attacking);
                    is_attacking = true;
                }
                AttackEnded => prop_assert!(std::mem::take(&mut is_attacking)),
            }
        }
        prop_assert_eq!(mode, game.mode(guard));
    }
}

#[test]
fn a_guard_that_falls_leaves_its_squads_advance() {
    let mut game = Game::yard(View::TopDown);
    let guards = [-4.0, -8.0].map(|x| game.add_guard(x, 0.0));
    let squad = game.add_squad(&guards, SquadSettings::default());
    let nodes = guards.map(|guard| game.guard(guard).node);
    let advancing = |game: &Game, joining: &[NodeId]| {
        let mut simulation = game.simulation.borrow_mut();
        let fire =
            simulation.squads.find_mut(squad).unwrap().blackboard.fire.get_or_insert_default();
        joining.iter().for_each(|&guard| _ = fire.join(guard));
        fire.guards.clone()
    };
    advancing(&game, &nodes);
    game.change_mode(guards[0], Mode::Down);
    game.run(0.1);
    assert_eq!(advancing(&game, &[]), nodes[1..]);
}
