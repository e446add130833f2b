//! Agents and maps that come and go, between ticks and in the middle of one.

use super::locomotion::MapId;
use super::scene_testing::BoxBody;
use super::testing::{Part, Play, Playground, Signal, VIEWS, assert_near, in_views, take_agent};
use super::{AgentFault, MoverKind};
use crate::agent::movement::{AgentStatus, BodyKind};
use crate::base::{NodeId, ProcessState, View};
use crate::testing::seeded;
use proptest::prelude::*;
use std::rc::Rc;

fn leave_and_return(world: &mut Playground, character: NodeId) {
    let agent = take_agent(&world.simulation, character);
    let place = world.feet(character);
    world.run(0.5);
    assert_eq!(world.feet(character), place);
    world.enter(MoverKind::Agent, character, agent, BodyKind::Character);
}

/// Agents that walk side by side along X, and are under way.
fn marchers<const N: usize>(view: View) -> (Playground, [NodeId; N]) {
    let mut world = Playground::yard(view);
    world.bake();
    let marchers = std::array::from_fn(|index| {
        let z = 3.0 * index as f32 - 6.0;
        world.spawn_bound_for(world.at(-8.0, z), world.at(8.0, z))
    });
    world.run(0.5);
    (world, marchers)
}

#[test]
fn an_agent_that_leaves_the_tree_stops_its_body_and_goes_on_when_it_is_back() {
    in_views(VIEWS, |view| {
        let (mut world, [walker]) = marchers(view);
        leave_and_return(&mut world, walker);
        assert_eq!(world.level.node(walker).velocity.x, 0.0);
        world.run_until(5.0, |world| world.has_arrived(walker));
        assert_eq!(world.agent(walker).home(), Some(world.at(-8.0, -6.0)));
    });
}

#[test]
fn an_arrival_is_not_reported_again_after_a_return_to_the_tree() {
    in_views(VIEWS, |view| {
        let (mut world, [walker]) = marchers(view);
        world.run_until(5.0, |world| world.has_arrived(walker));
        leave_and_return(&mut world, walker);
        world.run(2.0);
        assert!(world.has_arrived(walker));
        assert_eq!(world.count(walker, Signal::Reached), 1);
    });
}

#[test]
fn a_failure_is_not_reported_again_after_a_return_to_the_tree() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        world.fence(2.0);
        let walker = world.spawn_bound_for(world.at(0.0, 0.0), world.at(8.0, 0.0));
        world.run(3.0);
        leave_and_return(&mut world, walker);
        world.run(3.0);
        assert_eq!(world.status(walker), AgentStatus::Unreachable);
        assert_eq!(world.count(walker, Signal::Unreachable), 1);
    });
}

#[test]
fn a_paused_agent_stands_while_the_others_walk_on() {
    in_views(VIEWS, |view| {
        let (mut world, [paused, other]) = marchers(view);
        world.set_paused(paused, true);
        let place = world.feet(paused);
        world.run(10.0);
        assert!(world.has_arrived(other));
        assert_eq!(world.feet(paused), place);

        world.set_paused(paused, false);
        world.run_until(5.0, |world| world.has_arrived(paused));
        assert_eq!(world.count(paused, Signal::Blocked), 0);
    });
}

#[test]
fn an_agent_whose_map_goes_waits_and_says_why_and_takes_the_next_map() {
    in_views(VIEWS, |view| {
        let (mut world, [walker]) = marchers(view);
        world.remove_map();
        let place = world.feet(walker);
        world.run(1.0);
        assert_near(world.feet(walker), place, 0.01);
        assert_eq!(world.status(walker), AgentStatus::Waiting);
        assert!(world.signals(walker).contains(&Signal::Fault(AgentFault::NoMap)));
        assert_eq!(world.agent(walker).map_node(), None);

        world.add_map();
        world.run_until(7.0, |world| world.has_arrived(walker));
    });
}

#[test]
fn a_missing_map_is_no_fault_for_one_tick_or_without_a_goal() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        world.remove_map();
        let idler = world.spawn(world.at(0.0, 0.0));
        world.run(0.5);
        let walker = world.spawn_bound_for(world.at(-8.0, 0.0), world.at(-4.0, 0.0));
        world.tick();
        world.add_map();
        world.run_until(4.0, |world| world.has_arrived(walker));
        assert_eq!(world.senders_of(Signal::Fault(AgentFault::NoMap)), []);
        assert_eq!(world.signals(idler), []);
    });
}

#[test]
fn an_agent_with_a_goal_and_no_body_says_so() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        let character = world.spawn(world.at(0.0, 0.0));
        let node = Part::Agent.of(character);
        world.with_agent(character, |agent, spaces| agent.enter(node, world.space, None, spaces));
        world.run(0.2);
        assert_eq!(world.signals(character), []);
        world.send(character, world.at(5.0, 0.0));
        world.tick();
        assert_eq!(world.senders_of(Signal::Fault(AgentFault::NoBody)), [node]);
    });
}

#[test]
fn a_body_at_no_finite_place_holds_nobody_up_and_goes_on_once_it_is_put_right() {
    in_views(VIEWS, |view| {
        let (mut world, [lost, other]) = marchers(view);
        let sound = world.level.node(lost);
        world.teleport(lost, glam::Vec3::NAN);
        world.run_until(5.0, |world| world.has_arrived(other));
        *world.level.node_mut(lost) = sound;
        world.run_until(6.0, |world| world.has_arrived(lost));
    });
}

#[test]
fn a_goal_that_is_replaced_while_the_body_moves_gets_no_arrival() {
    in_views(VIEWS, |view| {
        let (mut world, [walker, twin]) = marchers(view);
        // The twin is a tick ahead, so it tells when the walker's last step is due.
        world.level.node_mut(twin).position.x += 3.5 / 60.0;
        world.run_until(5.0, |world| world.has_arrived(twin));
        assert!(!world.has_arrived(walker));
        let simulation = world.simulation.clone();
        let goal = world.at(-5.0, -6.0);
        world.level.on_next_move(walker, move || {
            let agents = &mut simulation.borrow_mut().agents;
            let agent = agents.of_kind_mut(MoverKind::Agent).find_mut(Part::Agent.of(walker));
            agent.unwrap().set_target_position(Some(goal));
        });
        world.run_until(5.0, |world| world.count(walker, Signal::Reached) > 0);
        assert_near(world.feet(walker), goal, 1.05);
    });
}

#[test]
fn a_map_that_is_removed_while_a_body_moves_leaves_all_agents_waiting() {
    in_views(VIEWS, |view| {
        let (mut world, marchers) = marchers::<3>(view);
        let simulation = world.simulation.clone();
        let map = world.agent(marchers[0]).joined_map().unwrap();
        world.level.on_next_move(marchers[1], move || {
            let space = &mut simulation.borrow_mut().spaces[map.space];
            match map.map {
                MapId::Mesh(key) => drop(space.remove_map(key)),
                MapId::Side(key) => space.remove_side_map(key),
                MapId::Air(_) => unreachable!("marchers walk"),
            }
        });
        world.tick();
        world.remove_map();
        world.run(0.2);
        assert_eq!(marchers.map(|walker| world.status(walker)), [AgentStatus::Waiting; 3]);
    });
}

#[test]
fn an_agent_that_leaves_and_returns_during_anothers_move_goes_on() {
    in_views(VIEWS, |view| {
        let (mut world, [first, second]) = marchers(view);
        let simulation = world.simulation.clone();
        let (level, space) = (world.level.clone(), world.space);
        world.level.on_next_move(first, move || {
            let mut agent = take_agent(&simulation, second);
            let body = BoxBody { level, id: second, kind: BodyKind::Character };
            let simulation = &mut *simulation.borrow_mut();
            let node = Part::Agent.of(second);
            agent.enter(node, space, Some(Rc::new(body)), &mut simulation.spaces);
            let agents = simulation.agents.of_kind_mut(MoverKind::Agent);
            let key = agents.insert(node, Some(second), agent);
            agents.set_process_state(key, ProcessState::Running);
        });
        world.run(6.0);
        assert_eq!([first, second].map(|walker| world.count(walker, Signal::Reached)), [1, 1]);
    });
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_move_that_frees_any_agents_leaves_the_rest_walking_as_they_would_have(
        view in prop::sample::select(&VIEWS),
        culprit in 0..5usize,
        is_freed in any::<[bool; 5]>(),
    ) {
        let (mut world, all) = marchers::<5>(view);
        let (mut undisturbed, _) = marchers::<5>(view);
        let (simulation, level) = (world.simulation.clone(), world.level.clone());
        world.level.on_next_move(all[culprit], move || {
            for index in (0..5).filter(|&index| is_freed[index]) {
                take_agent(&simulation, all[index]);
                level.nodes.borrow_mut().remove(&all[index]);
            }
        });
        world.run(2.0);
        undisturbed.run(2.0);
        let kept = Vec::from_iter((0..5).filter(|&index| !is_freed[index]).map(|index| all[index]));
        prop_assert_eq!(world.simulation.borrow().agents.of_kind(MoverKind::Agent).count(), kept.len());
        for walker in kept {
            prop_assert!(world.feet(walker).distance(undisturbed.feet(walker)) < 0.01);
        }
    }
}
