//! Goals, and the one arrival that each of them gets.

use super::testing::{DELTA, MESH_VIEWS, Play, Playground, Signal, VIEWS, assert_near, in_views};
use crate::agent::movement::{AgentStatus, BodyKind};
use crate::base::View;
use crate::testing::seeded;
use proptest::prelude::*;

#[test]
fn an_agent_takes_the_time_that_its_speed_gives_and_stops_at_its_stop_distance() {
    in_views(VIEWS, |view| {
        for (speed, stop_distance) in [(2.0, 0.5), (5.0, 3.0)] {
            let mut world = Playground::yard(view);
            world.bake();
            let goal = world.at(8.0, 0.0);
            let walker = world.spawn_bound_for(world.at(-8.0, 0.0), goal);
            world.configure(walker, |settings| {
                settings.speed = speed;
                settings.stop_distance = stop_distance;
            });
            let time = world.run_until(10.0, |world| world.has_arrived(walker));
            assert!((time - (16.0 - stop_distance) / speed).abs() < 0.15, "{time}");
            world.run(2.0);
            assert_near(world.feet(walker), world.at(8.0 - stop_distance, 0.0), 0.1);
            assert_eq!(world.count(walker, Signal::Reached), 1);
        }
    });
}

#[test]
fn the_same_goal_again_changes_nothing_until_the_agent_has_been_stopped() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        let goal = world.at(3.0, 0.0);
        let walker = world.spawn_bound_for(world.at(0.0, 0.0), goal);
        world.run_checking(4.0, |world| world.send(walker, goal));
        assert_eq!(world.count(walker, Signal::Reached), 1);

        world.agent(walker).stop();
        world.send(walker, goal);
        world.run(1.0);
        assert_eq!(world.count(walker, Signal::Reached), 2);
    });
}

#[test]
fn a_position_that_creeps_along_is_one_goal_with_one_arrival() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        world.bake();
        let walker = world.spawn(world.at(-4.0, 0.0));
        world.run_checking(4.0, |world| world.send(walker, world.at(-world.time / 10.0, 0.0)));
        assert!(world.has_arrived(walker));
        assert_eq!(world.count(walker, Signal::Reached), 1);
    });
}

#[test]
fn a_position_given_in_answer_to_an_arrival_is_a_new_goal_however_near() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        world.bake();
        let walker = world.spawn_bound_for(world.at(0.0, 0.0), world.at(2.0, 0.0));
        world.run_until(1.0, |world| world.has_arrived(walker));
        world.agent(walker).set_telling_result(true);
        world.send(walker, world.at(1.9, 0.0));
        world.agent(walker).set_telling_result(false);
        world.run(0.5);
        assert_eq!(world.count(walker, Signal::Reached), 2);
    });
}

#[test]
fn a_target_is_reached_again_only_after_it_has_got_away() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        let target = world.level.add_node(world.at(4.0, 0.0));
        let chaser = world.spawn(world.at(0.0, 0.0));
        world.agent(chaser).set_target(Some(target));
        world.run_until(4.0, |world| world.has_arrived(chaser));

        world.teleport(target, world.at(4.03, 0.0));
        world.run(1.0);
        assert_eq!(world.count(chaser, Signal::Reached), 1);

        world.teleport(target, world.at(-6.0, 0.0));
        world.run(5.0);
        assert_eq!(world.count(chaser, Signal::Reached), 2);
        assert!(world.distance(chaser, target) < 1.05);
    });
}

#[test]
fn touching_a_large_target_counts_as_arriving() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        let giant = world.character(world.at(8.0, 0.0));
        world.level.node_mut(giant).radius = 2.6;
        let chaser = world.spawn(world.at(0.0, 0.0));
        world.agent(chaser).set_target(Some(giant));
        world.run(4.0);
        assert_eq!(world.count(chaser, Signal::Reached), 1);
        assert_near(world.feet(chaser), world.at(5.0, 0.0), 0.2);
    });
}

#[test]
fn a_goal_just_behind_a_wall_is_reached_only_by_going_round() {
    in_views(MESH_VIEWS, |view| {
        let mut world = Playground::yard(view);
        world.wall([-0.1, 0.1], [-5.0, 5.0]);
        let walker = world.spawn_bound_for(world.at(-0.7, 0.0), world.at(0.7, 0.0));
        world.configure(walker, |settings| settings.stop_distance = 2.0);
        world.run_until(8.0, |world| world.has_arrived(walker));
        assert!(world.feet(walker).x > 0.1);
    });
}

fn check_walk_onto_the_spot(view: View) {
    let mut world = Playground::yard(view);
    let goal = world.at(4.0, 1.0);
    let walker = world.spawn_bound_for(world.at(0.0, 0.0), goal);
    world.configure(walker, |settings| settings.stop_distance = 0.0);
    world.run(4.0);
    assert_near(world.feet(walker), goal, 0.05);
    assert_eq!(world.status(walker), AgentStatus::Arrived);
    assert_eq!(world.count(walker, Signal::Reached), 0);
}

#[test]
fn with_no_stop_distance_an_agent_walks_onto_the_spot_and_reports_no_arrival() {
    in_views(MESH_VIEWS, check_walk_onto_the_spot);
}

#[test]
fn in_a_side_view_an_agent_with_no_stop_distance_is_arrived_on_the_spot() {
    check_walk_onto_the_spot(View::Side);
}

#[test]
fn a_body_whose_origin_is_over_its_feet_brings_its_feet_to_the_goal() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        let rise = if view.is_2d() { -1.2 * glam::Vec3::Z } else { 1.2 * glam::Vec3::Y };
        let goal = world.at(5.0, 0.0);
        let walker = world.spawn_bound_for(world.at(0.0, 0.0) + rise, goal);
        world.level.node_mut(walker).to_feet = -rise;
        world.configure(walker, |settings| {
            settings.stop_distance = 0.2;
            settings.turning.faces_motion = false;
        });
        world.run_until(4.0, |world| world.has_arrived(walker));
        assert_near(world.feet(walker), goal, 0.25);
    });
}

#[test]
fn a_node_without_physics_is_kept_out_of_walls_by_its_path() {
    in_views(MESH_VIEWS, |view| {
        let mut world = Playground::yard(view);
        world.wall([-1.0, 1.0], [-4.0, 4.0]);
        let ghost = world.character(world.at(-5.0, 0.0));
        world.add_agent(ghost, BodyKind::Plain);
        world.send(ghost, world.at(5.0, 0.0));
        world.run_until(8.0, |world| {
            let feet = world.feet(ghost);
            assert!(feet.x.abs() > 1.1 || feet.z.abs() > 4.1, "{feet} is in the wall");
            world.has_arrived(ghost)
        });
    });
}

#[test]
fn the_remaining_distance_is_what_is_then_walked() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        if view != View::Side {
            world.wall([-1.0, 1.0], [-6.0, 4.0]);
        }
        world.bake();
        let walker = world.spawn_bound_for(world.at(-6.0, 0.0), world.at(6.0, 0.0));
        world.configure(walker, |settings| settings.stop_distance = 0.1);
        world.run(0.2);
        let promised = world.with_agent(walker, |agent, spaces| agent.remaining_distance(spaces));
        let walked = 3.5 * world.run_until(8.0, |world| world.has_arrived(walker));
        assert!((promised.unwrap() - walked).abs() < 0.5, "{promised:?} and {walked}");

        world.send(walker, world.at(-6.0, 0.0));
        assert_eq!(
            world.with_agent(walker, |agent, spaces| agent.remaining_distance(spaces)),
            None
        );
    });
}

proptest! {
    #![proptest_config(seeded(18))]

    #[test]
    fn each_goal_of_a_tour_among_crates_is_reached_exactly_once(
        view in prop::sample::select(&VIEWS),
        crates in prop::collection::vec((-2..=2, -7.0..7.0f32), 0..4),
        goals in prop::collection::vec((-2..=3, -8.0..8.0f32), 1..5),
    ) {
        // Crates and goals take turns along X, so that no goal is in a crate.
        let mut world = Playground::yard(view);
        for (column, z) in crates {
            let x = 5.0 * column as f32;
            world.block([x - 0.75, 0.0, z - 1.5], [x + 0.75, 1.5, z + 1.5]);
        }
        let walker = world.spawn(world.at(-12.5, 0.0));
        for (done, (column, z)) in goals.into_iter().enumerate() {
            let goal = world.at(5.0 * column as f32 - 2.5, z);
            world.agent(walker).stop();
            world.send(walker, goal);
            world.run_until(15.0, |world| world.has_arrived(walker));
            world.run(30.0 * DELTA);
            prop_assert!(world.feet(walker).distance(goal) < 1.11);
            prop_assert_eq!(world.count(walker, Signal::Reached), done + 1);
            prop_assert_eq!(world.count(walker, Signal::Status(AgentStatus::Arrived)), done + 1);
        }
    }
}
