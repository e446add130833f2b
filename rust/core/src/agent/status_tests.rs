//! The statuses that a game is told of, and the two ways in which a move fails.

use super::testing::{GRAVITY_VIEWS, Play, Playground, Signal, VIEWS, assert_near, in_views};
use crate::agent::movement::AgentStatus::{
    self, Arrived, Blocked, Idle, Moving, Unreachable, Waiting,
};
use crate::testing::seeded;
use proptest::prelude::*;

fn without_waits(mut statuses: Vec<AgentStatus>) -> Vec<AgentStatus> {
    statuses.retain(|&status| status != Waiting);
    statuses
}

#[test]
fn a_plain_walk_is_moving_then_arrived_and_idle_once_stopped() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        let walker = world.spawn(world.at(0.0, 0.0));
        world.run(1.0);
        assert_eq!(world.signals(walker), []);

        world.send(walker, world.at(5.0, 0.0));
        assert_eq!(world.status(walker), Waiting);
        world.run(3.0);
        assert!(world.signals(walker).ends_with(&[Signal::Status(Arrived), Signal::Reached]));

        world.agent(walker).stop();
        assert_eq!(world.status(walker), Idle);
        world.run(0.5);
        assert_eq!(without_waits(world.statuses(walker)), [Moving, Arrived, Idle]);
    });
}

#[test]
fn a_goal_beyond_a_fence_is_unreachable_once_and_the_agent_goes_as_near_as_it_can() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        world.fence(2.0);
        let walker = world.spawn_bound_for(world.at(-8.0, 0.0), world.at(8.0, 0.0));
        world.run(12.0);
        assert!(
            world.signals(walker).ends_with(&[Signal::Status(Unreachable), Signal::Unreachable])
        );
        assert_eq!(world.count(walker, Signal::Unreachable), 1);
        assert!(world.feet(walker).x > 0.0);
        assert!(world.agent(walker).has_goal());
    });
}

#[test]
fn an_unreachable_goal_is_reached_when_the_fence_goes() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        let fence = world.fence(2.0);
        let walker = world.spawn_bound_for(world.at(-2.0, 0.0), world.at(8.0, 0.0));
        world.run(4.0);
        assert_eq!(world.status(walker), Unreachable);
        world.level.remove_solid(fence);
        world.run_until(6.0, |world| world.has_arrived(walker));
    });
}

#[test]
fn a_fence_that_is_built_across_the_path_makes_the_goal_unreachable() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        world.bake();
        let walker = world.spawn_bound_for(world.at(-12.0, 0.0), world.at(12.0, 0.0));
        world.run(1.0);
        assert_eq!(world.status(walker), Moving);
        world.fence(5.0);
        world.run_until(2.0, |world| world.status(walker) == Unreachable);
    });
}

#[test]
fn each_unreachable_goal_gets_a_verdict_of_its_own() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        world.fence(2.0);
        let walker = world.spawn(world.at(0.0, 0.0));
        for x in [6.0, 12.0, 6.0] {
            world.send(walker, world.at(x, 0.0));
            world.run(2.0);
        }
        assert_eq!(world.count(walker, Signal::Unreachable), 3);
        assert_eq!(world.count(walker, Signal::Status(Unreachable)), 3);
    });
}

#[test]
fn a_goal_high_in_the_air_is_unreachable() {
    in_views(GRAVITY_VIEWS, |view| {
        let mut world = Playground::yard(view);
        let walker = world.spawn_bound_for(world.at(-5.0, 0.0), world.point([3.0, 5.0, 0.0]));
        world.run(8.0);
        assert_eq!(world.status(walker), Unreachable);
        assert_eq!(world.count(walker, Signal::Reached), 0);
    });
}

#[test]
fn a_body_that_cannot_move_is_blocked_after_three_stuck_times_and_goes_on_when_it_can() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        world.bake();
        let walker = world.spawn_bound_for(world.at(-5.0, 0.0), world.at(5.0, 0.0));
        world.configure(walker, |settings| settings.planning.stuck_time = 1.0);
        world.run(0.5);
        world.level.node_mut(walker).is_pinned = true;
        let time = world.run_until(6.0, |world| world.status(walker) == Blocked);
        assert!((2.5..4.5).contains(&time), "{time}");
        assert!(world.signals(walker).ends_with(&[Signal::Status(Blocked), Signal::Blocked]));

        world.level.node_mut(walker).is_pinned = false;
        world.run_until(15.0, |world| world.has_arrived(walker));
        assert_eq!(world.count(walker, Signal::Blocked), 1);
    });
}

#[test]
fn an_agent_waits_for_a_target_that_is_out_of_the_tree_and_forgets_one_that_is_freed() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        let target = world.character(world.at(12.0, 0.0));
        let chaser = world.spawn(world.at(-12.0, 0.0));
        world.agent(chaser).set_target(Some(target));
        world.run_until(2.0, |world| world.status(chaser) == Moving);

        world.level.node_mut(target).is_out_of_tree = true;
        world.run(0.1);
        let place = world.feet(chaser);
        world.run(1.0);
        assert_eq!(world.status(chaser), Waiting);
        assert_near(world.feet(chaser), place, 0.01);

        world.level.node_mut(target).is_out_of_tree = false;
        world.run_until(0.5, |world| world.status(chaser) == Moving);
        world.level.nodes.borrow_mut().remove(&target);
        world.run(0.1);
        assert_eq!(world.statuses(chaser).last(), Some(&Idle));
        assert_eq!(world.agent(chaser).target(), None);
    });
}

#[test]
fn a_disabled_agent_is_idle_at_once_and_keeps_its_goal() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        world.bake();
        let walker = world.spawn_bound_for(world.at(-5.0, 0.0), world.at(5.0, 0.0));
        world.run(1.0);
        world.configure(walker, |settings| settings.is_enabled = false);
        assert_eq!(world.status(walker), Idle);
        assert_eq!(world.level.node(walker).velocity.x, 0.0);
        let place = world.feet(walker);
        world.run(1.0);
        assert_eq!(world.feet(walker), place);

        world.configure(walker, |settings| settings.is_enabled = true);
        world.run_until(3.0, |world| world.has_arrived(walker));
    });
}

proptest! {
    #![proptest_config(seeded(18))]

    #[test]
    fn a_goal_is_unreachable_exactly_if_a_fence_is_between(
        view in prop::sample::select(&VIEWS),
        fences in prop::collection::btree_set(-2..=2, 0..3),
        (start, goal) in (-2..=3, -2..=3),
        z in -8.0..8.0f32,
    ) {
        let mut world = Playground::yard(view);
        for &column in &fences {
            world.fence(5.0 * column as f32);
        }
        let [from, to] = [start, goal].map(|column: i32| 5.0 * column as f32 - 2.5);
        let walker = world.spawn_bound_for(world.at(from, 0.0), world.at(to, z));
        world.run(12.0);
        let is_cut_off = fences.iter().any(|fence| (start.min(goal)..start.max(goal)).contains(fence));
        let mut results = world.statuses(walker);
        results.retain(|status| status.is_result());
        prop_assert_eq!(results, [if is_cut_off { Unreachable } else { Arrived }]);
    }

    #[test]
    fn whatever_a_game_does_the_last_status_told_is_the_true_one_and_none_is_told_twice(
        view in prop::sample::select(&VIEWS),
        orders in prop::collection::vec((0..6, -12.0..12.0f32, 1..60), 5..25),
    ) {
        let mut world = Playground::yard(view);
        world.fence(6.0);
        let target = world.character(world.at(-3.0, 0.0));
        let walker = world.spawn(world.at(0.0, 0.0));
        for (order, x, ticks) in orders {
            match order {
                0 => world.agent(walker).stop(),
                1 => world.agent(walker).set_target(Some(target)),
                2 => world.teleport(target, world.at(x, 0.0)),
                3 => world.configure(walker, |settings| settings.is_enabled = x > -6.0),
                4 => _ = world.agent(walker).return_home(),
                _ => world.send(walker, world.at(x, 0.0)),
            }
            for _ in 0..ticks {
                world.tick();
                let told = world.statuses(walker).last().copied().unwrap_or_default();
                prop_assert_eq!(told, world.status(walker));
            }
        }
        prop_assert!(world.statuses(walker).windows(2).all(|pair| pair[0] != pair[1]));
    }
}
