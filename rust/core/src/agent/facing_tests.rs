//! Which way an agent turns its body, another node or a sprite.

use super::testing::{DELTA, MESH_VIEWS, Play, Playground, Signal, VIEWS, assert_near, in_views};
use crate::agent::movement::TurnMode;
use crate::base::{NodeId, View};
use crate::testing::seeded;
use glam::Vec3;
use proptest::prelude::*;
use std::f32::consts::TAU;

/// An agent in the middle of a yard. It faces +X, and is bound for a point.
fn walker_bound_for(view: View, x: f32, z: f32) -> (Playground, NodeId) {
    let mut world = Playground::yard(view);
    world.bake();
    let walker = world.spawn_bound_for(world.at(0.0, 0.0), world.at(x, z));
    (world, walker)
}

fn directions_told(world: &Playground, walker: NodeId) -> Vec<u8> {
    let index = |signal| if let Signal::Facing(index) = signal { Some(index) } else { None };
    world.signals(walker).into_iter().filter_map(index).collect()
}

#[test]
fn an_agent_faces_the_way_that_it_walks_unless_that_is_switched_off() {
    in_views(VIEWS, |view| {
        for (faces_motion, facing) in [(true, Vec3::NEG_X), (false, Vec3::X)] {
            let (mut world, walker) = walker_bound_for(view, -10.0, 0.0);
            world.configure(walker, |settings| settings.turning.faces_motion = faces_motion);
            world.run(1.5);
            assert!(world.feet(walker).x < -4.0);
            assert_near(world.agent(walker).facing(), facing, 0.01);
        }
    });
}

#[test]
fn an_agent_with_a_look_target_walks_backward_from_it() {
    in_views(VIEWS, |view| {
        let (mut world, walker) = walker_bound_for(view, 10.0, 0.0);
        let watched = world.character(world.at(-5.0, 0.0));
        world.configure(walker, |settings| settings.turning.look_target = Some(watched));
        world.run(1.5);
        assert!(world.feet(walker).x > 4.0);
        assert_near(world.agent(walker).facing(), Vec3::NEG_X, 0.01);
    });
}

#[test]
fn an_agent_that_faces_its_goal_does_so_on_a_way_round() {
    in_views(MESH_VIEWS, |view| {
        let mut world = Playground::yard(view);
        world.wall([1.0, 2.0], [-8.0, 8.0]);
        world.bake();
        let goal = world.at(12.0, 0.0);
        let walker = world.spawn_bound_for(world.at(0.0, 0.0), goal);
        world.configure(walker, |settings| settings.turning.faces_goal = true);
        world.run(1.5);
        assert!(world.feet(walker).z.abs() > 4.0);
        assert_near(world.agent(walker).facing(), (goal - world.feet(walker)).normalize(), 0.05);
    });
}

#[test]
fn a_turn_node_is_turned_in_place_of_the_body() {
    in_views(VIEWS, |view| {
        let (mut world, walker) = walker_bound_for(view, -10.0, 0.0);
        let model = world.character(world.at(0.0, 0.0));
        let unturned = world.level.node(walker);
        world.configure(walker, |settings| settings.turning.turn_node = Some(model));
        world.run(1.5);
        let [body, model] = [walker, model].map(|node| world.level.node(node));
        assert_eq!((body.angle, body.is_mirrored), (unturned.angle, false));
        assert!(model.is_mirrored || (model.angle - unturned.angle).cos() < -0.99);
        assert_near(world.agent(walker).facing(), Vec3::NEG_X, 0.01);
    });
}

#[test]
fn a_model_whose_front_is_reversed_leads_with_its_back() {
    let (mut world, walker) = walker_bound_for(View::Spatial, 0.0, 8.0);
    world.configure(walker, |settings| settings.turning.is_front_reversed = true);
    world.run(1.5);
    let pose = world.agent(walker).body().unwrap().pose();
    assert_near(pose.transform_vector3(Vec3::Z), Vec3::Z, 0.01);
    assert_near(world.agent(walker).facing(), Vec3::Z, 0.01);
}

#[test]
fn a_slow_turner_keeps_to_its_turn_speed_and_never_walks_backward() {
    in_views(MESH_VIEWS, |view| {
        let (mut world, walker) = walker_bound_for(view, -8.0, 1.0);
        world.configure(walker, |settings| settings.gait.max_turn_speed = 2.0);
        let mut last_angle = world.level.node(walker).angle;
        world.run_until(6.0, |world| {
            let node = world.level.node(walker);
            assert!((node.angle - last_angle).abs() < 2.01 * DELTA);
            assert!(node.velocity.dot(world.agent(walker).facing()) >= 0.0);
            last_angle = node.angle;
            world.has_arrived(walker)
        });
    });
}

#[test]
fn a_flipped_sprite_is_mirrored_to_the_left_and_back_and_never_rotated() {
    in_views([View::TopDown, View::Side], |view| {
        let (mut world, walker) = walker_bound_for(view, -5.0, 2.0);
        world.configure(walker, |settings| settings.turning.mode = TurnMode::FlipX);
        world.run(2.0);
        assert!(world.level.node(walker).is_mirrored);
        world.send(walker, world.at(5.0, -2.0));
        world.run(2.0);
        assert!(!world.level.node(walker).is_mirrored);
        assert_eq!(world.level.node(walker).angle, 0.0);
    });
}

#[test]
fn a_sprite_that_turns_round_is_told_of_no_direction_between_unless_it_turns_slowly() {
    let told_with = |max_turn_speed: f32| {
        let (mut world, walker) = walker_bound_for(View::TopDown, -10.0, 0.5);
        world.configure(walker, |settings| {
            settings.turning.mode = TurnMode::None;
            settings.turning.directions = 8;
            settings.gait.max_turn_speed = max_turn_speed;
        });
        world.run(3.0);
        directions_told(&world, walker)
    };
    assert_eq!(told_with(0.0), [4]);
    assert_eq!(told_with(2.0), [1, 2, 3, 4]);
}

#[test]
fn a_sprite_follows_the_way_while_the_game_moves_the_body() {
    let (mut world, walker) = walker_bound_for(View::TopDown, 0.0, 8.0);
    world.configure(walker, |settings| {
        settings.moves_body = false;
        settings.turning.directions = 4;
    });
    world.run(1.0);
    assert_eq!(directions_told(&world, walker), [1]);
    assert_eq!(world.level.node(walker).angle, 0.0);
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_sprite_shows_a_direction_within_half_a_sector_and_a_margin_of_its_way(
        angle in 0.0..TAU,
        directions in prop::sample::select(&[2u8, 4, 8, 16]),
    ) {
        let (mut world, walker) = walker_bound_for(View::TopDown, 8.0 * angle.cos(), 8.0 * angle.sin());
        world.configure(walker, |settings| {
            settings.turning.mode = TurnMode::None;
            settings.turning.directions = directions;
        });
        world.run(1.0);
        let index = world.agent(walker).facing_index();
        let sector = TAU / f32::from(directions);
        prop_assert!((f32::from(index) * sector - angle).cos() >= (sector / 2.0 + 0.2).cos());
        prop_assert_eq!(directions_told(&world, walker).last().copied().unwrap_or(0), index);
        prop_assert_eq!(world.level.node(walker).angle, 0.0);
    }
}
