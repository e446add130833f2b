//! What a player would see guards do on a level, for any seed.

use super::testing::{Garrison, INTRUDER, NumberPaths, SETTINGS, at};
use super::{GuardEvent, GuardSettings, Mind, Mode, Remark, Role, RouteOrder, Waypoint};
use crate::base::NodeId;
use crate::behaviour::Blackboard;
use crate::collision::Collider;
use crate::perception::Memory;
use crate::testing::{block, seeded};
use glam::Vec3;
use proptest::prelude::*;

const RANGED: GuardSettings = GuardSettings { role: Role::Ranged, attack_range: 10.0, ..SETTINGS };
const CIVILIAN: GuardSettings = GuardSettings { role: Role::Civilian, ..SETTINGS };

/// A wall along Z through the origin, which can be walked round at both ends.
fn wall() -> Collider {
    block([-0.5, 0.0, -6.0], [0.5, 3.0, 6.0])
}

fn lone_guard(walls: Vec<Collider>, feet: Vec3, settings: GuardSettings, seed: u64) -> Garrison {
    let mut garrison = Garrison::new(walls);
    garrison.add_guard(feet, settings, seed);
    garrison
}

fn enters(garrison: &mut Garrison, mode: Mode, seconds: f32) -> bool {
    garrison.run_until(seconds, |garrison| garrison.guards[0].mind.mode() == mode)
}

fn remarks(garrison: &Garrison) -> Vec<Remark> {
    let remark = |event: &GuardEvent| {
        if let GuardEvent::Remarked(remark) = event { Some(*remark) } else { None }
    };
    garrison.guards[0].events.iter().filter_map(remark).collect()
}

fn waypoints_reached(
    order: RouteOrder,
    places: [Vec3; 3],
    walls: Vec<Collider>,
    seed: u64,
) -> Vec<usize> {
    let mut garrison = lone_guard(walls, at(-4.0, 0.0), SETTINGS, seed);
    garrison.level.route =
        (order, places.map(|place| Waypoint { place, ..Waypoint::default() }).into());
    garrison.run(60.0);
    let index = |event: &GuardEvent| {
        if let GuardEvent::WaypointReached(index) = event { Some(*index) } else { None }
    };
    garrison.guards[0].events.iter().filter_map(index).collect()
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn a_route_is_walked_in_its_order(seed: u64) {
        let reached = |order| waypoints_reached(order, [at(-2.0, 0.0), at(2.0, 0.0), at(0.0, 4.0)], vec![], seed);
        prop_assert_eq!(&reached(RouteOrder::Loop)[..6], [0, 1, 2, 0, 1, 2]);
        prop_assert_eq!(&reached(RouteOrder::PingPong)[..6], [0, 1, 2, 1, 0, 1]);
        let random = reached(RouteOrder::Random);
        prop_assert!(random.windows(2).all(|pair| pair[0] != pair[1]) && (0..3).all(|index| random.contains(&index)));
    }

    #[test]
    fn a_waypoint_that_is_walled_off_is_skipped(seed: u64) {
        let divide = block([4.0, 0.0, -15.0], [5.0, 3.0, 15.0]);
        let reached = waypoints_reached(RouteOrder::Loop, [at(-2.0, 0.0), at(9.0, 0.0), at(0.0, 4.0)], vec![divide], seed);
        prop_assert_eq!(&reached[..4], [0, 2, 0, 2]);
    }

    #[test]
    fn a_noise_behind_a_wall_is_investigated_and_the_post_taken_again(seed: u64) {
        let (post, noise) = (at(-5.0, 0.0), at(5.0, 0.0));
        let mut garrison = lone_guard(vec![wall()], post, SETTINGS, seed);
        garrison.guards[0].alert.hear(noise, 1.0, None);
        prop_assert!(enters(&mut garrison, Mode::Search, 30.0));
        prop_assert!(garrison.bodies[0].feet.distance(noise) < 1.1);
        prop_assert!(enters(&mut garrison, Mode::Patrol, 60.0));
        garrison.run(1.0);
        let modes = [Mode::Patrol, Mode::Look, Mode::Investigate, Mode::Search, Mode::GoHome, Mode::Patrol];
        prop_assert_eq!(&garrison.guards[0].modes, &modes);
        prop_assert_eq!(remarks(&garrison), [Remark::Heard, Remark::GaveUp]);
        prop_assert!(garrison.bodies[0].feet.distance(post) < 0.3 && garrison.bodies[0].facing.x > 0.99);
    }

    #[test]
    fn a_search_finds_an_intruder_who_has_stepped_round_a_corner(seed: u64, z in -5.0..5.0f32) {
        let mut garrison = lone_guard(vec![wall()], at(-10.0, 7.0), SETTINGS, seed);
        garrison.level.intruder = Some(at(-1.0, 7.0));
        prop_assert!(enters(&mut garrison, Mode::Chase, 3.0));
        garrison.level.intruder = Some(at(1.5, z));
        prop_assert!(enters(&mut garrison, Mode::Attack, 25.0), "{:?}", garrison.guards[0].modes);
    }

    #[test]
    fn a_search_opens_a_hiding_spot_that_is_near(seed: u64) {
        let mut garrison = lone_guard(vec![], at(-8.0, 0.0), SETTINGS, seed);
        garrison.level.hiding_spots.push((NodeId(50), at(2.0, 3.0)));
        garrison.level.intruder = Some(at(0.0, 0.0));
        prop_assert!(enters(&mut garrison, Mode::Chase, 3.0));
        garrison.level.intruder = None;
        prop_assert!(enters(&mut garrison, Mode::GoHome, 30.0));
        prop_assert!(garrison.guards[0].events.contains(&GuardEvent::Checked(NodeId(50))));
        prop_assert_eq!(remarks(&garrison).split_off(2), [Remark::Lost, Remark::GaveUp]);
    }

    #[test]
    fn a_body_alarms_its_finder_once_and_makes_the_whole_squad_cautious(seed: u64) {
        let mut garrison = lone_guard(vec![], at(-8.0, 0.0), SETTINGS, seed);
        garrison.add_guard(at(12.0, 12.0), SETTINGS, seed);
        garrison.level.evidence.push((NodeId(60), at(0.0, 0.0)));
        prop_assert!(enters(&mut garrison, Mode::Search, 15.0));
        prop_assert!(garrison.guards[1].mind.is_cautious());
        garrison.run(70.0);
        prop_assert_eq!(remarks(&garrison), [Remark::FoundBody, Remark::GaveUp]);
        prop_assert_eq!(garrison.count_in(Mode::Patrol), 2);
        prop_assert!(!garrison.guards[1].mind.is_cautious());
    }

    #[test]
    fn attackers_keep_to_their_limit_and_each_gets_a_turn(seed: u64, limit in 1..3usize) {
        let mut garrison = Garrison::new([]);
        for z in [-3.0, -1.0, 1.0, 3.0] {
            garrison.add_guard(at(-8.0, z), GuardSettings { max_attackers: limit, ..SETTINGS }, seed);
        }
        garrison.level.intruder = Some(Vec3::ZERO);
        prop_assert!(!garrison.run_until(90.0, |garrison| garrison.count_in(Mode::Attack) > limit));
        prop_assert!(garrison.guards.iter().all(|guard| guard.modes.contains(&Mode::Attack)));
    }

    #[test]
    fn a_fight_ends_soon_after_its_target_is_down(seed: u64) {
        let mut garrison = lone_guard(vec![], at(-8.0, 0.0), SETTINGS, seed);
        garrison.level.intruder = Some(Vec3::ZERO);
        prop_assert!(enters(&mut garrison, Mode::Attack, 6.0));
        prop_assert_eq!(garrison.guards[0].mind.target(), Some(INTRUDER));
        garrison.level.is_intruder_down = true;
        prop_assert!(enters(&mut garrison, Mode::Search, 0.5));
        prop_assert!(enters(&mut garrison, Mode::GoHome, SETTINGS.search_time / 3.0));
    }

    #[test]
    fn a_ranged_guard_keeps_its_distance_and_takes_cover_between_volleys(seed: u64) {
        let crate_ = block([-6.0, 0.0, 1.5], [-5.0, 2.5, 3.5]);
        let mut garrison = lone_guard(vec![crate_], at(-12.0, 0.0), RANGED, seed);
        garrison.level.intruder = Some(Vec3::ZERO);
        let mut was_hidden = false;
        let has_come_near = garrison.run_until(30.0, |garrison| {
            let feet = garrison.bodies[0].feet;
            was_hidden |= garrison.guards[0].mind.is_taking_cover() && !garrison.level.is_in_line(feet, Vec3::ZERO);
            feet.length() < 3.0
        });
        prop_assert!(was_hidden && !has_come_near);
        prop_assert!(garrison.guards[0].modes.iter().filter(|&&mode| mode == Mode::Attack).count() >= 2);
    }

    #[test]
    fn a_civilian_tells_the_guard_that_is_not_beyond_the_intruder(seed: u64) {
        let mut garrison = lone_guard(vec![], at(0.0, 0.0), CIVILIAN, seed);
        garrison.add_guard(at(7.0, 0.0), SETTINGS, seed);
        garrison.add_guard(at(-13.0, 13.0), SETTINGS, seed);
        let intruder = at(4.0, 0.0);
        garrison.level.intruder = Some(intruder);
        garrison.run(10.0);
        let told = garrison.guards[0].events.iter().filter_map(|event| match event {
            GuardEvent::Told(guard, Memory { position, .. }) => Some((*guard, *position)),
            _ => None,
        });
        prop_assert_eq!(Vec::from_iter(told), [(NodeId(2), intruder)]);
    }

    #[test]
    fn a_fight_that_is_saved_and_loaded_goes_on_as_it_would_have(seed: u64, seconds in 0.0..15.0f32) {
        let ends = [false, true].map(|reloads| {
            let mut garrison = Garrison::new([block([-6.0, 0.0, 1.5], [-5.0, 2.5, 3.5])]);
            for (z, settings) in [(-2.0, SETTINGS), (-1.0, SETTINGS), (0.0, RANGED), (-4.0, CIVILIAN)] {
                garrison.add_guard(at(-10.0, z), GuardSettings { max_attackers: 1, ..settings }, seed);
            }
            garrison.level.intruder = Some(Vec3::ZERO);
            garrison.run(seconds);
            if reloads {
                garrison.blackboard = Blackboard::load(garrison.blackboard.save(&NumberPaths).as_ref(), &NumberPaths);
                for guard in &mut garrison.guards {
                    guard.mind = Mind::load(&guard.mind.save(&NumberPaths), &NumberPaths);
                }
            }
            garrison.run(10.0);
            Vec::from_iter(garrison.guards.into_iter().map(|guard| guard.modes).zip(garrison.bodies.iter().map(|body| body.feet)))
        });
        prop_assert_eq!(&ends[0], &ends[1]);
    }
}
