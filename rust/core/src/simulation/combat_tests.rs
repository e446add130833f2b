//! Hits, dangers, companions and stalkers, in each view.

use super::PlacedDanger;
use super::testing::Game;
use crate::agent::testing::{DELTA, Play, Playground, VIEWS, assert_near, in_views};
use crate::base::NodeId;
use crate::behaviour::SquadSettings;
use crate::behaviour::guard::Mode::{Attack, Chase, Down, Evade, Follow, Patrol};
use crate::behaviour::guard::{GuardEvent, Remark, Role, RouteOrder};
use crate::tactics::Danger;
use glam::Vec3;

fn hit(game: &Game, guard: NodeId, attacker: NodeId) {
    let key = game.guard_key(guard);
    game.simulation.borrow_mut().report_hit(key, Some(attacker), 1.0, &game.surroundings);
}

fn make_danger(game: &Game, witness: NodeId, center: Vec3, radius: f32, time_left: f32) {
    let danger = Danger { source: None, center, velocity: Vec3::ZERO, radius, time_left };
    let is_2d = game.view.is_2d();
    let placed =
        PlacedDanger { danger, is_2d, witness, space: None, noticed_by: Default::default() };
    assert!(game.simulation.borrow_mut().add_danger(placed));
}

fn target_of(game: &Game, guard: NodeId) -> Option<NodeId> {
    game.alert(guard).memory()?.target
}

fn make_ranged(game: &Game, guard: NodeId) {
    let settings = &mut game.guard(guard).settings;
    settings.role = Role::Ranged;
    settings.attack_range = 10.0;
}

#[test]
fn a_hit_from_behind_sends_a_whole_squad_after_the_attacker() {
    in_views(VIEWS, |view| {
        let mut game = Game::yard(view);
        let guards = [game.add_guard(8.0, 0.0), game.add_guard(11.0, 3.0)];
        game.add_squad(&guards, SquadSettings::default());
        let sniper = game.add_player(-13.0, 0.0);
        game.run(0.2);
        hit(&game, guards[0], sniper);
        game.run(0.6);
        assert_eq!(
            guards.map(|guard| (game.mode(guard), target_of(&game, guard))),
            [(Chase, Some(sniper)); 2]
        );
        game.run_until(20.0, |game| guards.iter().any(|&guard| game.mode(guard) == Attack));
    });
}

#[test]
fn a_hit_that_kills_still_alerts_the_squad() {
    in_views(VIEWS, |view| {
        let mut game = Game::yard(view);
        let [victim, mate] = [game.add_guard(5.0, 0.0), game.add_guard(11.0, 3.0)];
        game.add_squad(&[victim, mate], SquadSettings::default());
        let sniper = game.add_player(-13.0, 0.0);
        game.run(0.2);
        hit(&game, victim, sniper);
        game.change_mode(victim, Down);
        game.run(0.6);
        assert_eq!((game.mode(mate), target_of(&game, mate)), (Chase, Some(sniper)));
    });
}

#[test]
fn a_guard_whose_target_has_gone_joins_its_squads_other_fight_at_once() {
    in_views(VIEWS, |view| {
        let mut game = Game::yard(view);
        let [first, second] = [game.add_guard(8.0, 0.0), game.add_guard(-8.0, 0.0)];
        game.turn_round(second);
        game.add_squad(&[first, second], SquadSettings::default());
        let [near, far] = [game.add_player(12.0, 0.0), game.add_player(-12.0, 0.0)];
        game.run_until(10.0, |game| [first, second].map(|guard| game.mode(guard)) == [Attack; 2]);
        game.free(near);
        game.run_until(1.5, |game| target_of(game, first) == Some(far));
    });
}

#[test]
fn a_guard_turns_on_whoever_shoots_it_in_the_back() {
    in_views(VIEWS, |view| {
        let mut game = Game::yard(view);
        let guard = game.add_guard(0.0, 0.0);
        game.add_player(3.0, 0.0);
        let shooter = game.add_player(-7.0, 0.0);
        game.run_to_mode(guard, Attack, 10.0);
        for _ in 0..6 {
            hit(&game, guard, shooter);
            game.run(0.5);
        }
        assert_eq!(target_of(&game, guard), Some(shooter));
    });
}

#[test]
fn two_attackers_who_take_turns_change_a_guards_target_at_most_once_in_two_seconds() {
    in_views(VIEWS, |view| {
        let mut game = Game::yard(view);
        let guard = game.add_guard(0.0, 0.0);
        let attackers = [game.add_player(4.0, 0.0), game.add_player(-4.0, 0.0)];
        hit(&game, guard, attackers[0]);
        game.run(0.1);
        let mut last_change = (0.0, target_of(&game, guard));
        for tick in 0..1200 {
            if tick % 15 == 0 {
                hit(&game, guard, attackers[tick / 75 % 2]);
            }
            game.tick();
            if target_of(&game, guard) != last_change.1 {
                assert!(game.time - last_change.0 >= 2.0, "at {}", game.time);
                last_change = (game.time, target_of(&game, guard));
            }
        }
    });
}

#[test]
fn a_suppressed_guard_does_not_attack_until_its_time_is_up() {
    in_views(VIEWS, |view| {
        let mut game = Game::yard(view);
        let guard = game.add_guard(-3.0, 0.0);
        make_ranged(&game, guard);
        game.add_player(4.0, 0.0);
        game.run_to_mode(guard, Attack, 10.0);
        game.guard(guard).mind.suppress(3.0);
        assert!(game.run_to_mode(guard, Attack, 6.0) >= 3.0 - DELTA);
    });
}

#[test]
fn a_guard_gets_clear_of_a_grenade_and_goes_back_only_when_that_has_gone() {
    in_views(VIEWS, |view| {
        let mut game = Game::yard(view);
        let guard = game.add_guard(0.0, 0.0);
        game.run(0.2);
        let grenade = game.at(1.0, 0.0);
        make_danger(&game, guard, grenade, 4.0, 6.0);
        game.run_to_mode(guard, Evade, 0.2);
        game.run(1.8);
        for _ in 0..38 {
            assert!(game.feet(guard).distance(grenade) > 4.0);
            game.run(0.1);
        }
        game.run(6.0);
        assert_eq!(game.modes(guard), [Evade, Patrol]);
        assert_eq!(game.events(guard), [GuardEvent::Remarked(Remark::Danger)]);
        assert_near(game.feet(guard), game.at(0.0, 0.0), 1.0);
    });
}

#[test]
fn a_patrol_waits_at_a_fire_that_it_cannot_go_round() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        let door = world.doorway(0.0);
        world.edit_door(door, |door| door.access.is_open = true);
        world.bake();
        let mut game = Game::new(world);
        let guard = game.add_guard(-8.0, 0.0);
        game.set_route(guard, RouteOrder::Loop, &[8.0]);
        make_danger(&game, guard, game.at(0.0, 0.0), 2.0, 8.0);
        for _ in 0..78 {
            assert!(game.feet(guard).distance(game.at(0.0, 0.0)) > 2.0);
            game.run(0.1);
        }
        game.run_until(12.0, |game| game.feet(guard).x > 7.0);
    });
}

#[test]
fn a_companion_keeps_its_distance_at_any_pace_and_stops_with_its_leader() {
    in_views(VIEWS, |view| {
        for speed in [1.0, 3.0, 5.0] {
            let mut game = Game::yard(view);
            let companion = game.add_guard(-13.0, 0.0);
            let leader = game.add_player(-10.0, 0.0);
            game.guard(companion).leader.set(Some(leader));
            game.run_to_mode(companion, Follow, 1.0);
            while game.feet(leader).x < 12.0 {
                game.teleport(leader, game.feet(leader) + Vec3::X * speed * DELTA);
                game.tick();
                assert!((1.5..6.0).contains(&game.distance(companion, leader)), "at {speed} m/s");
            }
            game.run(3.0);
            assert!((1.5..4.0).contains(&game.distance(companion, leader)));
            assert_eq!(game.modes(companion), [Follow]);
        }
    });
}

#[test]
fn a_guard_breaks_off_a_chase_at_the_end_of_its_leash() {
    in_views(VIEWS, |view| {
        let mut game = Game::yard(view);
        let guard = game.add_guard(-12.0, 0.0);
        game.guard(guard).settings.leash_distance = 6.0;
        let sniper = game.add_player(13.0, 0.0);
        game.run(0.2);
        hit(&game, guard, sniper);
        game.run_to_mode(guard, Chase, 1.0);
        for _ in 0..150 {
            game.run(0.1);
            assert!(game.feet(guard).x < -4.0);
        }
        assert_eq!(game.mode(guard), Patrol);
    });
}

#[test]
fn a_roaming_guard_walks_to_see_behind_a_wall() {
    in_views(VIEWS, |view| {
        let world = Playground::yard(view);
        world.doorway(0.0);
        let mut game = Game::new(world);
        let guard = game.add_guard(-8.0, 0.0);
        game.guard(guard).settings.roam_radius = 40.0;
        game.run_until(90.0, |game| game.feet(guard).x > 1.0);
        assert_eq!(game.modes(guard), []);
    });
}
