//! Agents at doors.

use crate::agent::movement::AgentStatus;
use crate::agent::testing::{Abilities, MESH_VIEWS, Play, Playground, Signal, VIEWS, in_views};
use crate::base::{NodeId, View};
use crate::testing::seeded;
use proptest::prelude::*;
use std::rc::Rc;

/// A yard that a shut door divides at an X of 0, and an agent that has to pass it. Gives the door and the agent.
fn divided_yard(view: View) -> (Playground, NodeId, NodeId) {
    let mut world = Playground::yard(view);
    let door = world.doorway(0.0);
    world.edit_door(door, |door| door.closes_behind = true);
    world.bake();
    let walker = world.spawn_bound_for(world.at(-6.0, 2.0), world.at(8.0, 0.0));
    (world, door, walker)
}

#[test]
fn an_agent_asks_once_waits_for_the_leaf_to_swing_and_shuts_the_door_behind_it() {
    in_views(VIEWS, |view| {
        let (mut world, door, walker) = divided_yard(view);
        world.edit_door(door, |door| door.access.open_time = 2.0);
        world.run_until(4.0, |world| world.is_open(door));
        world.run_checking(1.9, |world| assert!(world.feet(walker).x < -0.4));
        assert_eq!(world.status(walker), AgentStatus::Queued);
        assert_eq!(world.with_agent(walker, |agent, spaces| agent.facility(spaces)), Some(door));

        world.run_until(1.0, |world| world.feet(walker).x > 0.0);
        world.run_until(2.0, |world| !world.is_open(door));
        assert!(world.feet(walker).x > 0.5);
        world.run_until(4.0, |world| world.has_arrived(walker));
        assert_eq!(world.count(walker, Signal::DoorAsked(door)), 1);
        assert_eq!(world.signals(door), [Signal::DoorOpened, Signal::DoorShut]);
    });
}

#[test]
fn a_door_that_was_found_open_is_passed_even_if_locked_and_left_open() {
    in_views(VIEWS, |view| {
        let (mut world, door, walker) = divided_yard(view);
        world.edit_door(door, |door| {
            door.access.is_open = true;
            door.access.lock = Some("brass".into());
        });
        world.run(6.0);
        assert!(world.has_arrived(walker));
        assert!(!world.statuses(walker).contains(&AgentStatus::Queued));
        assert_eq!(world.signals(door), []);
    });
}

#[test]
fn a_door_that_the_game_opens_itself_is_asked_for_once_and_waited_at() {
    in_views(VIEWS, |view| {
        let (mut world, door, walker) = divided_yard(view);
        world.answers_doors = false;
        world.run(5.0);
        assert_eq!(world.status(walker), AgentStatus::Queued);
        world.edit_door(door, |door| door.access.is_open = true);
        world.run_until(5.0, |world| world.has_arrived(walker));
        assert_eq!(world.count(walker, Signal::DoorAsked(door)), 1);
    });
}

fn check_door_that_never_opens(view: View) {
    let (mut world, _, walker) = divided_yard(view);
    world.answers_doors = false;
    world.run_until(12.0, |world| world.status(walker) == AgentStatus::Blocked);
    assert!(world.time > 6.0);
}

#[test]
fn an_agent_at_a_door_that_never_opens_is_blocked() {
    in_views(MESH_VIEWS, check_door_that_never_opens);
}

#[test]
fn in_a_side_view_an_agent_at_a_door_that_never_opens_is_blocked() {
    check_door_that_never_opens(View::Side);
}

#[test]
fn only_the_right_key_in_hands_that_open_doors_passes_a_locked_door() {
    in_views(VIEWS, |view| {
        let cases =
            [(None, true), (Some("iron"), true), (Some("brass"), false), (Some("brass"), true)];
        let verdicts = cases.map(|(key, opens_doors)| {
            let (mut world, door, walker) = divided_yard(view);
            world.edit_door(door, |door| door.access.lock = Some("brass".into()));
            let abilities = Abilities { key, opens_doors, ..Abilities::default() };
            world.agent(walker).profile = Some(Rc::new(abilities));
            world.run(7.0);
            (world.status(walker), world.count(walker, Signal::DoorAsked(door)))
        });
        assert_eq!(verdicts[..3], [(AgentStatus::Unreachable, 0); 3]);
        assert_eq!(verdicts[3], (AgentStatus::Arrived, 1));
    });
}

#[test]
fn a_key_that_is_picked_up_is_noticed_within_a_second() {
    in_views(VIEWS, |view| {
        let (mut world, door, walker) = divided_yard(view);
        world.edit_door(door, |door| door.access.lock = Some("brass".into()));
        world.run(4.0);
        assert_eq!(world.status(walker), AgentStatus::Unreachable);
        let abilities = Abilities { key: Some("brass"), ..Abilities::default() };
        world.agent(walker).profile = Some(Rc::new(abilities));
        world.run_until(1.1, |world| world.status(walker) != AgentStatus::Unreachable);
        world.run_until(5.0, |world| world.has_arrived(walker));
    });
}

#[test]
fn a_door_that_is_shut_in_an_agents_face_is_asked_for_again() {
    in_views(VIEWS, |view| {
        let (mut world, door, walker) = divided_yard(view);
        world.run_until(4.0, |world| world.is_open(door));
        world.run(0.2);
        world.edit_door(door, |door| door.access.is_open = false);
        world.run_until(6.0, |world| world.has_arrived(walker));
        assert_eq!(world.count(walker, Signal::DoorAsked(door)), 2);
    });
}

fn check_stop_in_the_doorway(view: View) {
    let (mut world, door, walker) = divided_yard(view);
    world.run_until(5.0, |world| world.feet(walker).x > 0.0);
    world.agent(walker).stop();
    world.run(3.0);
    assert!(world.is_open(door));
    world.send(walker, world.at(8.0, 0.0));
    world.run_until(2.0, |world| !world.is_open(door));
}

#[test]
fn a_door_is_not_shut_on_an_agent_that_has_stopped_in_the_doorway() {
    in_views(MESH_VIEWS, check_stop_in_the_doorway);
}

#[test]
fn in_a_side_view_a_door_is_not_shut_on_an_agent_that_has_stopped_in_the_doorway() {
    check_stop_in_the_doorway(View::Side);
}

#[test]
fn only_the_last_of_a_file_shuts_the_door() {
    in_views(VIEWS, |view| {
        let (mut world, door, first) = divided_yard(view);
        let [second, third] = [-1.0, 1.0]
            .map(|z| world.spawn_bound_for(world.at(z - 6.0, z - 1.0), world.at(9.0, 4.0 * z)));
        world.run_until(10.0, |world| world.count(door, Signal::DoorShut) > 0);
        assert!([first, second, third].iter().all(|&walker| world.feet(walker).x > 0.5));
    });
}

#[test]
fn a_leaf_does_not_swing_while_the_game_is_paused() {
    in_views(VIEWS, |view| {
        let (mut world, door, walker) = divided_yard(view);
        world.run_until(4.0, |world| world.is_open(door));
        let set_paused = |world: &Playground, is_paused: bool| {
            world.space().is_paused = is_paused;
            world.set_paused(walker, is_paused);
        };
        set_paused(&world, true);
        world.run(3.0);
        set_paused(&world, false);
        world.run(0.4);
        assert_eq!(world.status(walker), AgentStatus::Queued);
        world.run_until(4.0, |world| world.has_arrived(walker));
        assert_eq!(world.signals(door), [Signal::DoorOpened, Signal::DoorShut]);
    });
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn two_crowds_get_through_a_narrow_door_one_way_at_a_time(
        view in prop::sample::select(&MESH_VIEWS),
        starts in prop::collection::vec((any::<bool>(), 3.0..8.0f32), 2..7),
    ) {
        let mut world = Playground::yard(view);
        let door = world.doorway(0.0);
        world.edit_door(door, |door| door.closes_behind = true);
        world.bake();
        let walkers = Vec::from_iter(starts.iter().zip(0..).map(|(&(is_eastbound, distance), lane)| {
            let (way, z) = (if is_eastbound { 1.0 } else { -1.0 }, 2.5 * lane as f32 - 6.0);
            (world.spawn_bound_for(world.at(-way * distance, z), world.at(way * 12.0, z)), is_eastbound)
        }));
        world.run_until(40.0, |world| {
            let inside = walkers.iter().filter(|(walker, _)| world.feet(*walker).x.abs() < 0.3);
            let inside = Vec::from_iter(inside);
            assert!(inside.windows(2).all(|pair| pair[0].1 == pair[1].1));
            assert!(inside.is_empty() || world.is_open(door));
            walkers.iter().all(|&(walker, _)| world.has_arrived(walker))
        });
        prop_assert!(!world.is_open(door));
    }
}
