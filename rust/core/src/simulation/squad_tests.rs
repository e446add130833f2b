//! Squads: their alarms, their attack tokens, their flanks and their search points.

use super::testing::{Game, Notice};
use super::{NotAMember, SearchRequest};
use crate::agent::locomotion::ColliderSource;
use crate::agent::movement::Scene;
use crate::agent::testing::{MESH_VIEWS, Play, Playground, VIEWS, assert_near, in_views};
use crate::base::{Filter, NodeId, Occluders, ProcessState, View};
use crate::behaviour::SquadSettings;
use crate::behaviour::guard::Mode;
use crate::testing::seeded;
use glam::{Vec3, Vec3Swizzles};
use proptest::prelude::*;

/// A squad of two, far apart. Gives the two and the squad.
fn pair(view: View) -> (Game, [NodeId; 2], NodeId) {
    let mut game = Game::yard(view);
    let guards = [game.add_guard(-4.0, 0.0), game.add_guard(-12.0, 4.0)];
    let squad = game.add_squad(&guards, SquadSettings::default());
    game.tick();
    (game, guards, squad)
}

#[test]
fn an_alarm_arrives_after_its_delay_and_brings_the_squad_to_the_last_known_place() {
    in_views(VIEWS, |view| {
        let (mut game, [caller, listener], squad) = pair(view);
        game.turn_round(listener);
        let player = game.add_player(6.0, 0.0);
        game.run_until(5.0, |game| game.is_alert(caller));
        let delay = game.run_until(1.0, |game| game.is_alert(listener));
        assert!((delay - 0.5).abs() < 0.04, "{delay}");
        assert_eq!(game.notices(squad), [Notice::AlarmRaised(caller)]);
        assert_near(game.remembered_place(listener).unwrap(), game.feet(player), 0.01);
        game.run_to_mode(listener, Mode::Attack, 8.0);
        assert_eq!(game.modes(listener), [Mode::Chase, Mode::Attack]);
    });
}

#[test]
fn the_all_clear_comes_once_when_the_last_guard_has_given_up() {
    in_views(VIEWS, |view| {
        let (mut game, guards, squad) = pair(view);
        game.report(guards[0], game.at(6.0, 0.0), None);
        game.run_until(40.0, |game| game.notices(squad).contains(&Notice::AllClear));
        for guard in guards {
            assert!(game.modes(guard).contains(&Mode::Search));
            assert!(matches!(game.mode(guard), Mode::GoHome | Mode::Patrol));
        }
        game.run(25.0);
        assert_eq!(game.notices(squad), [Notice::AlarmRaised(guards[0]), Notice::AllClear]);
        assert_eq!(guards.map(|guard| game.mode(guard)), [Mode::Patrol; 2]);
    });
}

#[test]
fn a_guard_that_is_knocked_out_before_its_call_arrives_alarms_nobody() {
    let (mut game, [caller, listener], squad) = pair(View::TopDown);
    game.turn_round(listener);
    game.report(caller, game.at(6.0, 0.0), None);
    game.run(0.3);
    game.change_mode(caller, Mode::Down);
    game.run(2.0);
    assert_eq!(game.notices(squad), []);
    assert_eq!(game.suspicion(listener), 0.0);
}

#[test]
fn a_disabled_alert_hears_no_alarm_and_does_not_count_toward_the_players_meter() {
    let (mut game, [caller, listener], _) = pair(View::TopDown);
    let player = game.add_player(6.0, 0.0);
    let disable = |game: &Game, character: NodeId| {
        let alerts = &mut game.simulation.borrow_mut().alerts;
        alerts.set_process_state(alerts.children_of(character)[0], ProcessState::Disabled);
    };
    disable(&game, listener);
    game.run(1.0);
    assert!((game.simulation.borrow().highest_suspicion_of(player) - 0.3).abs() < 0.01);
    game.run(4.0);
    assert!(game.is_alert(caller) && !game.is_alert(listener));
    disable(&game, caller);
    assert_eq!(game.simulation.borrow().highest_suspicion_of(player), 0.0);
}

#[test]
fn an_alarm_does_not_pass_through_a_shared_member_to_another_squad() {
    let (mut game, [caller, shared], _) = pair(View::TopDown);
    let stranger = game.add_guard(10.0, -8.0);
    game.add_squad(&[shared, stranger], SquadSettings::default());
    game.report(caller, game.at(6.0, 0.0), None);
    game.run(3.0);
    assert!(game.is_alert(shared));
    assert_eq!(game.suspicion(stranger), 0.0);
}

#[test]
fn a_guard_in_two_squads_shares_its_finds_with_the_one_that_it_has_chosen() {
    for chosen in [0, 1] {
        let mut game = Game::yard(View::TopDown);
        let finder = game.add_guard(0.0, 0.0);
        let mates = [-5.0, 5.0].map(|z| game.add_guard(12.0, z));
        let squads = mates.map(|mate| game.add_squad(&[finder, mate], SquadSettings::default()));
        game.guard(finder).chosen_squad = Some(squads[chosen]);
        let trace = game.level.add_node(game.at(5.0, 0.0));
        game.simulation.borrow_mut().set_evidence(trace, trace, true);
        game.run(1.0);
        assert_eq!(
            mates.map(|mate| game.guard(mate).mind.is_cautious()),
            [chosen == 0, chosen == 1]
        );
    }
}

#[test]
fn searchers_of_one_squad_share_a_map_and_split_up() {
    in_views(VIEWS, |view| {
        let (mut game, guards, _) = pair(view);
        game.report(guards[0], game.at(0.0, 0.0), None);
        game.run_until(8.0, |game| guards.iter().all(|&guard| game.mode(guard) == Mode::Search));
        game.run(1.0);
        let searches = guards.map(|guard| game.guard(guard).mind.search());
        assert!(searches[0].is_some() && searches[0] == searches[1], "{searches:?}");
        game.run_until(8.0, |game| game.distance(guards[0], guards[1]) > 8.0);
    });
}

#[test]
fn no_more_than_max_attackers_attack_at_once_and_everyone_gets_a_turn() {
    in_views(VIEWS, |view| {
        for (max_attackers, expected) in [(1, 1), (2, 2), (0, 3)] {
            let mut game = Game::yard(view);
            let guards = [-1.0, 0.0, 1.0].map(|step| game.add_guard(step - 6.0, 3.0 * step));
            game.add_squad(&guards, SquadSettings { max_attackers, ..SquadSettings::default() });
            game.add_player(2.0, 0.0);
            let mut most = 0;
            game.run_checking(35.0, |game| {
                let attackers = guards.iter().filter(|&&guard| game.mode(guard) == Mode::Attack);
                most = most.max(attackers.count());
            });
            assert_eq!(most, expected);
            assert!(guards.iter().all(|&guard| game.modes(guard).contains(&Mode::Attack)));
        }
    });
}

#[test]
fn guards_who_wait_for_their_turn_claim_places_apart_and_give_them_up_afterwards() {
    in_views(MESH_VIEWS, |view| {
        let mut game = Game::yard(view);
        let guards = [-3.0, -1.0, 1.0, 3.0].map(|z| game.add_guard(-6.0, z));
        game.add_squad(&guards, SquadSettings { max_attackers: 1, ..SquadSettings::default() });
        let player = game.add_player(3.0, 0.0);
        game.run(9.0);
        let claims = Vec::from_iter(game.space().claims.values().copied());
        assert_eq!(claims.len(), 3);
        for (index, claim) in claims.iter().enumerate() {
            assert!((claim.distance(game.feet(player)) - 4.0).abs() < 0.5, "{claim}");
            assert!(claims[..index].iter().all(|other| other.distance(*claim) > 0.8), "{claims:?}");
        }
        guards.iter().for_each(|&guard| game.change_mode(guard, Mode::Down));
        assert!(game.space().claims.is_empty());
    });
}

#[test]
fn a_squad_with_flank_tactics_arrives_spread_round_its_target_and_one_without_in_a_bunch() {
    in_views(MESH_VIEWS, |view| {
        let narrowest_angle = |has_flankers: bool| {
            let mut game = Game::yard(view);
            let guards = [-1.5, 0.0, 1.5].map(|z| game.add_guard(-8.0, z));
            guards.iter().filter(|_| has_flankers).for_each(|&guard| game.add_flanker(guard, 0.0));
            game.add_squad(&guards, SquadSettings::default());
            let player = game.add_player(3.0, 0.0);
            guards.iter().for_each(|&guard| game.report(guard, game.feet(player), Some(player)));
            game.run_until(15.0, |game| guards.iter().all(|&one| game.mode(one) == Mode::Attack));
            let ways = guards.map(|guard| (game.feet(guard) - game.feet(player)).xz());
            let angles = (0..3).map(|index| ways[index].angle_to(ways[(index + 1) % 3]).abs());
            angles.fold(f32::MAX, f32::min).to_degrees()
        };
        let [flanked, bunched] = [true, false].map(narrowest_angle);
        assert!(flanked > 75.0 && bunched < 45.0, "{flanked} and {bunched}");
    });
}

/// The level's walls, in the scene's units.
struct Walls<'a>(&'a Game);

impl Occluders for Walls<'_> {
    fn blocker(&mut self, from: Vec3, to: Vec3, filter: Filter) -> Option<NodeId> {
        let scale = self.0.level.units_per_metre();
        self.0.level.cache().ground().blocker(from / scale, to / scale, filter)
    }
}

/// The next place for a member to look, in metres.
fn search_point(game: &Game, squad: NodeId, member: NodeId) -> Result<Option<Vec3>, NotAMember> {
    let units_per_metre = game.level.units_per_metre();
    let request = SearchRequest { member, space: game.space, view: game.view, units_per_metre };
    let mut simulation = game.simulation.borrow_mut();
    let mut own = std::mem::take(simulation.squads.find_mut(squad).unwrap());
    let point = simulation.search_point(&mut own, request, &game.surroundings, &mut Walls(game));
    *simulation.squads.find_mut(squad).unwrap() = own;
    Ok(point?.map(|point| point / units_per_metre))
}

#[test]
fn search_points_are_reachable_never_repeat_and_run_out() {
    in_views(VIEWS, |view| {
        let world = Playground::yard(view);
        world.fence(6.0);
        let mut game = Game::new(world);
        let members = [-13.0, -12.0].map(|x| game.add_guard(x, 0.0));
        for member in members {
            game.guard(member).is_enabled = false;
            game.turn_round(member);
        }
        let squad = game.add_squad(&members, SquadSettings::default());
        game.report(members[0], game.at(2.0, 0.0), None);
        game.run(4.0);

        let mut points = Vec::<Vec3>::new();
        while let Some(point) = search_point(&game, squad, members[points.len() % 2]).unwrap() {
            assert!(point.x < 6.0 && point.distance(game.at(2.0, 0.0)) < 16.0, "{point}");
            assert!(points.iter().all(|other| other.distance(point) > 1.0), "{point} again");
            points.push(point);
        }
        assert!(points.len() >= if view == View::Side { 3 } else { 12 }, "{points:?}");
    });
}

#[test]
fn only_a_member_at_work_may_ask_for_a_search_point_and_gets_none_without_a_memory() {
    let (game, [member, downed], squad) = pair(View::TopDown);
    let stranger = game.add_guard(10.0, 0.0);
    game.change_mode(downed, Mode::Down);
    assert_eq!(search_point(&game, squad, member), Ok(None));
    assert_eq!(search_point(&game, squad, downed), Err(NotAMember));
    assert_eq!(search_point(&game, squad, stranger), Err(NotAMember));
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn an_alarm_reaches_exactly_the_members_that_are_awake_and_within_its_radius(
        view in prop::sample::select(&MESH_VIEWS),
        members in prop::collection::vec((-14.0..14.0f32, -9.0..9.0f32, prop::bool::weighted(0.2)), 1..12),
        radius in 2.0..16.0f32,
    ) {
        let mut game = Game::yard(view);
        let caller = game.add_guard(0.0, 0.0);
        let listeners = Vec::from_iter(members.iter().map(|&(x, z, _)| game.add_guard(x, z)));
        let all = [&listeners[..], &[caller]].concat();
        let share_radius = (radius * game.level.units_per_metre()).into();
        game.add_squad(&all, SquadSettings { share_radius, ..SquadSettings::default() });
        // Guards that are switched off stand still, so the distances stay as they are.
        all.iter().for_each(|&guard| game.guard(guard).is_enabled = false);
        for (&listener, _) in listeners.iter().zip(&members).filter(|(_, member)| member.2) {
            game.change_mode(listener, Mode::Down);
        }
        game.report(caller, game.at(3.0, 3.0), None);
        game.run(2.0);
        for (&listener, &(x, z, is_down)) in listeners.iter().zip(&members) {
            prop_assert_eq!(game.is_alert(listener), !is_down && x.hypot(z) <= radius);
        }
    }
}
