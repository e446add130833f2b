//! A flank tactic, on its own and as the leader of an agent.

use super::AgentFault;
use super::testing::{MESH_VIEWS, Part, Play, Playground, Signal, VIEWS, assert_near, in_views};
use crate::agent::movement::AgentStatus;
use crate::base::View;
use crate::testing::seeded;
use proptest::prelude::*;

#[test]
fn a_flanker_alone_needs_no_map_and_arrives_once() {
    in_views(MESH_VIEWS, |view| {
        let mut world = Playground::yard(view);
        world.remove_map();
        let target = world.level.add_node(world.at(4.0, 3.0));
        let runner = world.character(world.at(-4.0, -3.0));
        world.add_flanker(runner, 0.0);
        world.flanker(runner).set_target(Some(target));
        let time = world.run_until(4.0, |world| world.flanker(runner).has_arrived());
        assert!((time - 9.0 / 3.5).abs() < 0.05, "{time}");
        world.run(1.0);
        assert!((world.distance(runner, target) - 1.0).abs() < 0.01);
        assert_eq!(world.count(runner, Signal::Reached), 1);
    });
}

#[test]
fn a_2d_flanker_warns_that_its_body_may_fly_only_if_it_has_no_agent() {
    let mut world = Playground::yard(View::Side);
    let alone = world.character(world.at(-8.0, 0.0));
    let accompanied = world.spawn(world.at(-6.0, 0.0));
    for character in [alone, accompanied] {
        world.add_flanker(character, 0.0);
        world.flanker(character).set_target_position(Some(world.at(5.0, 0.0)));
    }
    world.run(2.0);
    assert_eq!(world.senders_of(Signal::Fault(AgentFault::MayFly)), [Part::Flanker.of(alone)]);
}

#[test]
fn a_flanker_leads_its_agent_past_a_wall_and_reports_the_arrival_itself() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        world.block([-0.5, 0.0, -4.0], [0.5, 2.0, 4.0]);
        let target = world.level.add_node(world.at(7.0, 0.0));
        let runner = world.spawn(world.at(-7.0, 0.0));
        world.add_flanker(runner, 0.5);
        world.flanker(runner).settings.stop_distance = 2.0;
        world.flanker(runner).set_target(Some(target));
        world.run(10.0);
        assert!((1.5..2.05).contains(&world.distance(runner, target)));
        assert_eq!(world.senders_of(Signal::Reached), [Part::Flanker.of(runner)]);
        assert_eq!(world.status(runner), AgentStatus::Arrived);
    });
}

#[test]
fn a_led_agent_goes_at_the_flankers_speed_and_is_moved_only_once_in_a_tick() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        world.bake();
        let runner = world.spawn(world.at(-10.0, 0.0));
        world.add_flanker(runner, 0.0);
        world.flanker(runner).settings.speed = 2.0;
        world.flanker(runner).set_target_position(Some(world.at(10.0, 0.0)));
        world.run(3.0);
        assert_near(world.feet(runner), world.at(-4.0, 0.0), 0.2);
        assert_near(world.flanker(runner).desired_velocity(), 2.0 * glam::Vec3::X, 0.01);
    });
}

#[test]
fn an_agent_takes_up_its_own_goal_when_its_flanker_stops() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        let own_goal = world.at(-6.0, 0.0);
        let runner = world.spawn_bound_for(world.at(0.0, 0.0), own_goal);
        world.add_flanker(runner, 0.0);
        world.flanker(runner).set_target_position(Some(world.at(6.0, 0.0)));
        world.run_until(4.0, |world| world.flanker(runner).has_arrived());
        assert!(!world.agent(runner).has_arrived());

        world.flanker(runner).stop();
        world.run(5.0);
        assert_near(world.feet(runner), own_goal, 1.05);
        let parts = [Part::Flanker, Part::Agent].map(|part| part.of(runner));
        assert_eq!(world.senders_of(Signal::Reached), parts);
    });
}

#[test]
fn a_flanker_whose_agent_is_disabled_moves_the_body_itself() {
    in_views(MESH_VIEWS, |view| {
        let mut world = Playground::yard(view);
        let runner = world.spawn(world.at(-5.0, 0.0));
        world.add_flanker(runner, 0.0);
        world.flanker(runner).set_target_position(Some(world.at(5.0, 0.0)));
        world.run(1.0);
        world.configure(runner, |settings| settings.is_enabled = false);
        world.run_until(3.0, |world| world.flanker(runner).has_arrived());
        assert_eq!(world.status(runner), AgentStatus::Idle);
    });
}

#[test]
fn a_led_agent_swings_out_to_the_side_of_the_lean() {
    in_views(MESH_VIEWS, |view| {
        for lean in [-0.8, 0.8] {
            let mut world = Playground::yard(view);
            world.bake();
            let runner = world.spawn(world.at(-6.0, 0.0));
            world.add_flanker(runner, lean);
            world.flanker(runner).set_target_position(Some(world.at(4.0, 0.0)));
            world.run(1.5);
            // Someone who faces +X has +Z to the right.
            assert!(world.feet(runner).z * lean > 1.0);
            world.run_until(6.0, |world| world.flanker(runner).has_arrived());
        }
    });
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_flanker_takes_the_time_and_sweeps_the_angle_of_a_logarithmic_spiral(
        view in prop::sample::select(&MESH_VIEWS),
        lean in -1.2..1.2f32,
        radius in 4.0..9.0f32,
    ) {
        let mut world = Playground::yard(view);
        world.remove_map();
        let runner = world.character(world.at(radius, 0.0));
        world.add_flanker(runner, lean);
        world.flanker(runner).set_target_position(Some(world.at(0.0, 0.0)));
        let time = world.run_until(6.0, |world| world.flanker(runner).has_arrived());
        let length = (radius - 1.0) * lean.hypot(1.0);
        prop_assert!((time - length / 3.5).abs() < 0.06, "{time}");
        let feet = world.feet(runner);
        prop_assert!((feet.z.atan2(feet.x) + lean * radius.ln()).abs() < 0.08, "{feet}");
    }
}
