//! What an agent does to its body: shoves, speeding up, falling, and leaving it to the game.

use super::testing::{
    DELTA, GRAVITY_VIEWS, MESH_VIEWS, Play, Playground, Signal, VIEWS, assert_near, in_views,
};
use crate::agent::movement::BodyKind;
use crate::base::View;
use glam::Vec3;

#[test]
fn a_shove_of_eight_metres_a_second_carries_an_idle_body_two_metres() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        world.bake();
        let victim = world.spawn(world.at(0.0, 0.0));
        world.run(0.2);
        world.shove(victim, Vec3::X * 8.0);
        world.run(1.0);
        assert_near(world.feet(victim), world.at(2.0, 0.0), 0.1);
        assert_eq!(world.level.node(victim).velocity.x, 0.0);
    });
}

#[test]
fn a_shoved_agent_goes_backward_and_then_on_to_its_goal() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        world.bake();
        let walker = world.spawn_bound_for(world.at(-4.0, 0.0), world.at(6.0, 0.0));
        world.run(1.0);
        let before = world.feet(walker).x;
        world.shove(walker, Vec3::X * -12.0);
        world.run(0.35);
        assert!(world.feet(walker).x < before - 2.0);
        world.run_until(5.0, |world| world.has_arrived(walker));
    });
}

#[test]
fn a_body_that_is_tossed_up_comes_down_again_without_any_goal() {
    in_views(GRAVITY_VIEWS, |view| {
        let mut world = Playground::yard(view);
        world.bake();
        let victim = world.spawn(world.at(0.0, 0.0));
        world.configure(victim, |settings| settings.has_idle_physics = false);
        world.run(0.2);
        world.shove(victim, view.up() * 10.0);
        let mut highest: f32 = 0.0;
        world.run_checking(3.0, |world| highest = highest.max(world.feet(victim).dot(view.up())));
        let gravity = if view == View::Side { 980.0 / 32.0 } else { 9.8 };
        assert!((highest - 50.0 / gravity).abs() < 0.2, "{highest}");
        assert_near(world.feet(victim), world.at(0.0, 0.0), 0.01);
    });
}

#[test]
fn a_node_without_physics_is_not_shoved_through_a_wall() {
    in_views(MESH_VIEWS, |view| {
        let mut world = Playground::yard(view);
        world.fence(2.0);
        world.bake();
        let ghost = world.character(world.at(0.0, 0.0));
        world.add_agent(ghost, BodyKind::Plain);
        world.run(0.2);
        world.shove(ghost, Vec3::X * 30.0);
        world.run(1.0);
        assert!((0.8..1.5).contains(&world.feet(ghost).x));
    });
}

#[test]
fn a_body_without_a_goal_falls_only_with_idle_physics() {
    in_views(GRAVITY_VIEWS, |view| {
        let mut world = Playground::yard(view);
        let start = world.point([0.0, 3.0, 0.0]);
        let faller = world.spawn(start);
        world.configure(faller, |settings| settings.has_idle_physics = false);
        world.run(1.0);
        assert_eq!(world.feet(faller), start);
        world.configure(faller, |settings| settings.has_idle_physics = true);
        world.run(2.0);
        assert_near(world.feet(faller), world.at(0.0, 0.0), 0.01);
    });
}

#[test]
fn an_agent_zeroes_its_own_velocity_once_and_leaves_the_games_alone() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        world.bake();
        let walker = world.spawn_bound_for(world.at(-5.0, 0.0), world.at(5.0, 0.0));
        world.configure(walker, |settings| settings.has_idle_physics = false);
        world.run(1.0);
        assert!(world.level.node(walker).velocity.x > 3.0);
        world.agent(walker).stop();
        world.configure(walker, |_| {});
        assert_eq!(world.level.node(walker).velocity.x, 0.0);

        world.level.node_mut(walker).velocity.x = -2.0;
        world.run(0.5);
        assert_eq!(world.level.node(walker).velocity.x, -2.0);
    });
}

#[test]
fn an_agent_speeds_up_no_faster_than_its_acceleration() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        world.bake();
        let walker = world.spawn_bound_for(world.at(-6.0, 0.0), world.at(6.0, 0.0));
        world.configure(walker, |settings| settings.gait.acceleration = 4.0);
        let mut speeds = vec![0.0];
        world.run_until(6.0, |world| {
            speeds.push(world.level.node(walker).velocity.x);
            world.has_arrived(walker)
        });
        assert!(speeds.windows(2).all(|pair| pair[1] - pair[0] < 4.01 * DELTA));
        assert!(speeds.iter().any(|&speed| speed > 3.49));
        assert!(speeds[speeds.len() - 1] < 1.5, "it has not braked: {:?}", speeds.last());
    });
}

#[test]
fn a_game_that_moves_the_body_by_the_desired_velocity_gets_round_a_wall() {
    in_views(MESH_VIEWS, |view| {
        let mut world = Playground::yard(view);
        world.wall([-1.0, 1.0], [-4.0, 4.0]);
        world.bake();
        let start = world.at(-5.0, 0.0);
        let walker = world.spawn_bound_for(start, world.at(5.0, 0.0));
        world.configure(walker, |settings| settings.moves_body = false);
        world.run(0.5);
        assert_eq!(world.feet(walker), start);

        world.run_until(8.0, |world| {
            let step = world.with_agent(walker, |agent, spaces| {
                agent.command_for_velocity(agent.desired_velocity(), DELTA, DELTA, spaces)
            });
            let (body, command) = step.unwrap();
            body.apply(&command);
            world.has_arrived(walker)
        });
        assert_eq!(world.count(walker, Signal::Reached), 1);
    });
}

#[test]
fn ticks_of_no_length_move_nothing_and_report_nothing() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        world.bake();
        let walker = world.spawn_bound_for(world.at(-5.0, 0.0), world.at(5.0, 0.0));
        world.run(1.0);
        let before = (world.feet(walker), world.signals(walker));
        for _ in 0..30 {
            world.finish_tick(0.0);
        }
        assert_eq!((world.feet(walker), world.signals(walker)), before);
        world.run_until(3.0, |world| world.has_arrived(walker));
    });
}

#[test]
fn two_agents_that_meet_head_on_pass_without_touching_unless_they_do_not_avoid() {
    in_views(MESH_VIEWS, |view| {
        let least_gap = |priority: Option<f32>| {
            let mut world = Playground::yard(view);
            world.bake();
            let pair =
                [-6.0, 6.0].map(|x| world.spawn_bound_for(world.at(x, 0.0), world.at(-x, 0.0)));
            for walker in pair {
                world.configure(walker, |settings| settings.avoidance_priority = priority);
            }
            let mut least = f32::MAX;
            world.run_until(6.0, |world| {
                least = least.min(world.distance(pair[0], pair[1]));
                pair.iter().all(|&walker| world.has_arrived(walker))
            });
            least
        };
        assert!(least_gap(Some(1.0)) > 0.75);
        assert!(least_gap(None) < 0.2);
    });
}
