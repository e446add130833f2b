//! Crossing a placed link, by the agent itself and by the game's own animation.

use super::MoverKind;
use super::testing::{
    Abilities, MESH_VIEWS, Play, Playground, Signal, VIEWS, assert_near, in_views, take_agent,
};
use crate::agent::movement::{AgentStatus, BodyKind};
use crate::base::{NodeId, View};
use crate::nav::mesh::LinkFlags;
use glam::Vec3;
use std::rc::Rc;

/// An agent whose only way leads through a fence, by a link from an X of -2 to 2. Gives the agent and the link.
fn fenced_yard(view: View) -> (Playground, NodeId, NodeId) {
    let mut world = Playground::yard(view);
    world.fence(0.0);
    let link = world.link(world.at(-2.0, 0.0), world.at(2.0, 0.0), 0);
    world.bake();
    let walker = world.spawn_bound_for(world.at(-6.0, 0.0), world.at(8.0, 0.0));
    (world, walker, link)
}

fn link_signals(world: &Playground, walker: NodeId) -> Vec<Signal> {
    let mut signals = world.signals(walker);
    signals.retain(|signal| matches!(signal, Signal::LinkEntered | Signal::LinkExited));
    signals
}

const ONE_CROSSING: [Signal; 2] = [Signal::LinkEntered, Signal::LinkExited];

#[test]
fn an_agent_carries_its_body_across_a_link_at_its_own_speed() {
    in_views(VIEWS, |view| {
        let (mut world, walker, link) = fenced_yard(view);
        world.run_until(3.0, |world| world.count(walker, Signal::LinkEntered) == 1);
        assert_eq!(world.status(walker), AgentStatus::OnLink);
        assert_eq!(world.with_agent(walker, |agent, spaces| agent.facility(spaces)), Some(link));

        let time = world.run_until(3.0, |world| world.count(walker, Signal::LinkExited) == 1);
        assert!((time - 4.0 / 3.5).abs() < 0.2, "{time}");
        assert_near(world.feet(walker), world.at(2.0, 0.0), 0.2);
        world.run_until(3.0, |world| world.has_arrived(walker));
        assert_eq!(link_signals(&world, walker), ONE_CROSSING);
    });
}

#[test]
fn an_agent_that_does_not_cross_links_waits_until_the_game_has_taken_it_across() {
    in_views(VIEWS, |view| {
        let (mut world, walker, _) = fenced_yard(view);
        world.configure(walker, |settings| settings.crosses_links = false);
        world.run(12.0);
        assert_eq!(world.status(walker), AgentStatus::OnLink);
        assert_eq!(link_signals(&world, walker), [Signal::LinkEntered]);
        assert_near(world.feet(walker), world.at(-2.0, 0.0), 0.5);

        // The game's animation has the body to itself.
        for step in 1..=40 {
            let place = world.at(-2.0 + step as f32 / 10.0, 0.0);
            world.teleport(walker, place);
            world.tick();
            assert_eq!(world.feet(walker), place);
        }
        world.leave_link(walker, true);
        world.run_until(3.0, |world| world.has_arrived(walker));
        assert_eq!(link_signals(&world, walker), ONE_CROSSING);
    });
}

#[test]
fn stopping_an_agent_that_waits_for_the_game_ends_its_crossing() {
    in_views(MESH_VIEWS, |view| {
        let (mut world, walker, _) = fenced_yard(view);
        world.configure(walker, |settings| settings.crosses_links = false);
        world.run_until(3.0, |world| world.status(walker) == AgentStatus::OnLink);
        world.agent(walker).stop();
        world.configure(walker, |_| {});
        world.run(0.5);
        assert_eq!(world.status(walker), AgentStatus::Idle);
        assert_eq!(link_signals(&world, walker), ONE_CROSSING);
    });
}

#[test]
fn an_agent_that_is_stopped_half_way_still_finishes_the_crossing() {
    in_views(VIEWS, |view| {
        let (mut world, walker, _) = fenced_yard(view);
        world.run_until(3.0, |world| world.feet(walker).x > -0.1);
        world.agent(walker).stop();
        world.configure(walker, |_| {});
        world.run(2.0);
        assert_near(world.feet(walker), world.at(2.0, 0.0), 0.3);
        assert_eq!(world.status(walker), AgentStatus::Idle);
        assert_eq!(link_signals(&world, walker), ONE_CROSSING);
    });
}

#[test]
fn a_profile_without_jumps_leaves_the_link_alone() {
    in_views(VIEWS, |view| {
        let (mut world, walker, _) = fenced_yard(view);
        let abilities = Abilities { links: LinkFlags::empty(), ..Abilities::default() };
        world.agent(walker).profile = Some(Rc::new(abilities));
        world.run(5.0);
        assert_eq!(world.status(walker), AgentStatus::Unreachable);
        assert_eq!(link_signals(&world, walker), []);
    });
}

fn check_shove_on_a_link(view: View) {
    let (mut world, walker, _) = fenced_yard(view);
    world.run_until(3.0, |world| world.feet(walker).x > -1.2);
    world.shove(walker, Vec3::X * -12.0);
    assert_eq!(world.with_agent(walker, |agent, spaces| agent.link_progress(spaces)), None);
    world.run(0.4);
    assert!(world.feet(walker).x < -2.5);
    world.run_until(8.0, |world| world.has_arrived(walker));
    assert_eq!(link_signals(&world, walker), ONE_CROSSING.repeat(2));
}

#[test]
fn in_a_side_view_a_shove_takes_an_agent_off_its_link_and_it_then_tries_again() {
    check_shove_on_a_link(View::Side);
}

#[test]
fn on_a_navmesh_a_shove_takes_an_agent_off_its_link_and_it_then_tries_again() {
    in_views(MESH_VIEWS, check_shove_on_a_link);
}

#[test]
fn an_agent_that_leaves_the_tree_on_a_link_goes_on_across_when_it_is_back() {
    in_views(VIEWS, |view| {
        let (mut world, walker, _) = fenced_yard(view);
        world.run_until(3.0, |world| world.feet(walker).x > -0.1);
        let agent = take_agent(&world.simulation, walker);
        world.run(1.0);
        world.enter(MoverKind::Agent, walker, agent, BodyKind::Character);
        let mut last = world.feet(walker);
        world.run_until(4.0, |world| {
            let feet = world.feet(walker);
            assert_near(feet, std::mem::replace(&mut last, feet), 0.15);
            world.has_arrived(walker)
        });
        assert_eq!(link_signals(&world, walker), ONE_CROSSING);
    });
}

#[test]
fn a_crossing_ends_when_its_map_goes() {
    in_views(VIEWS, |view| {
        let (mut world, walker, _) = fenced_yard(view);
        world.run_until(3.0, |world| world.feet(walker).x > -1.5);
        world.remove_map();
        world.run(0.5);
        assert_eq!(link_signals(&world, walker), ONE_CROSSING);
        assert_eq!(world.status(walker), AgentStatus::Waiting);
    });
}

#[test]
fn in_a_side_view_a_jump_onto_a_crate_is_a_link_too() {
    let mut world = Playground::yard(View::Side);
    world.block([2.0, 0.0, 0.0], [8.0, 2.0, 0.0]);
    let top = world.point([6.0, 2.0, 0.0]);
    let jumper = world.spawn_bound_for(world.at(-4.0, 0.0), top);
    world.run_until(6.0, |world| world.has_arrived(jumper));
    world.run(1.0);
    assert_near(world.feet(jumper), top, 1.05);
    assert_eq!(link_signals(&world, jumper), ONE_CROSSING);
}
