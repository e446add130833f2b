//! Agents on lifts and ferries.

use crate::agent::movement::AgentStatus;
use crate::agent::testing::{MESH_VIEWS, Play, Playground, Signal, VIEWS, assert_near, in_views};
use crate::base::{NodeId, View};
use crate::testing::seeded;
use proptest::prelude::*;

/// A lift that stands at a stop, and an agent on the near side that has to take it. Gives the lift and the agent.
fn lift_at(view: View, stop: usize) -> (Playground, NodeId, NodeId) {
    let (mut world, lift) = Playground::yard_with_lift(view);
    world.lifts.get_mut(&lift).unwrap().bound_for = stop;
    world.run(3.0);
    world.bake();
    let rider = world.spawn_bound_for(world.at(-4.0, 0.0), world.beyond_lift(0.0));
    (world, lift, rider)
}

/// The stops that a lift has been sent to in turn, from the one that it started at.
fn trips(world: &Playground, lift: NodeId, start: usize) -> Vec<usize> {
    let stop = |signal| if let Signal::StopRequested(stop) = signal { Some(stop) } else { None };
    let mut stops = vec![start];
    stops.extend(world.signals(lift).into_iter().filter_map(stop));
    stops.dedup();
    stops
}

#[test]
fn an_agent_calls_a_lift_waits_at_the_edge_rides_and_steps_off() {
    in_views(VIEWS, |view| {
        let (mut world, lift, rider) = lift_at(view, 1);
        world.run_until(4.0, |world| world.count(lift, Signal::StopRequested(0)) > 0);
        world.run(0.5);
        assert_eq!(world.status(rider), AgentStatus::Queued);
        assert_eq!(world.with_agent(rider, |agent, spaces| agent.facility(spaces)), Some(lift));
        assert!((0.0..3.0).contains(&world.feet(rider).x));

        world.run_until(4.0, |world| world.feet(rider).x > 3.4);
        world.run_until(4.0, |world| world.is_riding(rider, lift));
        assert_eq!(world.status(rider), AgentStatus::OnLink);
        world.run_until(6.0, |world| world.has_arrived(rider));
        assert_near(world.feet(rider), world.beyond_lift(0.0), 1.05);
        assert_eq!(trips(&world, lift, 1), [1, 0, 1]);
    });
}

#[test]
fn a_lift_that_does_not_come_is_called_again_every_three_seconds() {
    in_views(VIEWS, |view| {
        let (mut world, lift, rider) = lift_at(view, 1);
        world.lifts.get_mut(&lift).unwrap().is_broken = true;
        world.run_until(4.0, |world| world.count(lift, Signal::StopRequested(0)) == 1);
        let wait = world.run_until(4.0, |world| world.count(lift, Signal::StopRequested(0)) == 2);
        assert!((wait - 3.0).abs() < 0.1, "{wait}");
        world.lifts.get_mut(&lift).unwrap().is_broken = false;
        world.run_until(20.0, |world| world.has_arrived(rider));
    });
}

fn check_lift_that_never_comes(view: View) {
    let (mut world, lift, rider) = lift_at(view, 1);
    world.lifts.get_mut(&lift).unwrap().is_broken = true;
    world.run_until(12.0, |world| world.status(rider) == AgentStatus::Blocked);
    world.lifts.get_mut(&lift).unwrap().is_broken = false;
    world.run_until(25.0, |world| world.has_arrived(rider));
    assert_eq!(world.count(rider, Signal::Blocked), 1);
}

#[test]
fn an_agent_whose_lift_never_comes_is_blocked_and_goes_on_when_it_does() {
    in_views(MESH_VIEWS, check_lift_that_never_comes);
}

#[test]
fn in_a_side_view_an_agent_whose_lift_never_comes_is_blocked() {
    check_lift_that_never_comes(View::Side);
}

#[test]
fn an_agent_takes_a_lift_that_keeps_to_its_own_timetable() {
    in_views(VIEWS, |view| {
        let (mut world, lift, rider) = lift_at(view, 1);
        world.lifts.get_mut(&lift).unwrap().is_broken = true;
        for stop in [0, 1, 0, 1, 0, 1] {
            world.lifts.get_mut(&lift).unwrap().bound_for = stop;
            world.run(5.0);
        }
        assert!(world.has_arrived(rider));
        assert_near(world.feet(rider), world.beyond_lift(0.0), 1.05);
    });
}

#[test]
fn a_rider_that_changes_its_mind_is_taken_back() {
    in_views(VIEWS, |view| {
        let (mut world, lift, rider) = lift_at(view, 0);
        world.run_until(8.0, |world| world.is_riding(rider, lift));
        let start = world.at(-4.0, 0.0);
        world.send(rider, start);
        world.run_until(12.0, |world| world.has_arrived(rider));
        assert_near(world.feet(rider), start, 1.05);
    });
}

#[test]
fn an_agent_that_is_stopped_while_it_waits_calls_the_lift_no_more() {
    in_views(VIEWS, |view| {
        let (mut world, lift, rider) = lift_at(view, 1);
        world.lifts.get_mut(&lift).unwrap().is_broken = true;
        world.run_until(4.0, |world| !world.signals(lift).is_empty());
        world.agent(rider).stop();
        world.run(10.0);
        assert_eq!(world.signals(lift), [Signal::StopRequested(0)]);
    });
}

#[test]
fn a_lift_for_one_makes_a_trip_for_each_agent_and_one_without_a_limit_takes_two_at_once() {
    in_views(VIEWS, |view| {
        for (capacity, expected) in [(1, &[1, 0, 1, 0, 1][..]), (0, &[1, 0, 1])] {
            let (mut world, lift, first) = lift_at(view, 1);
            world.lifts.get_mut(&lift).unwrap().capacity = capacity;
            let second = world.spawn_bound_for(world.at(-5.0, 1.0), world.beyond_lift(4.0));
            world.run_until(30.0, |world| world.has_arrived(first) && world.has_arrived(second));
            assert_eq!(trips(&world, lift, 1), expected);
        }
    });
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn agents_from_both_landings_all_get_across_and_never_overfill_the_lift(
        view in prop::sample::select(&VIEWS),
        capacity in 1..3usize,
        starts in prop::collection::vec((any::<bool>(), 0.0..1.0f32), 2..5),
    ) {
        let (mut world, lift) = Playground::yard_with_lift(view);
        world.lifts.get_mut(&lift).unwrap().capacity = capacity;
        world.bake();
        let riders = Vec::from_iter(starts.iter().zip(0..).map(|(&(is_outbound, lead), lane)| {
            let z = 4.0 * lane as f32 - 6.0;
            let (near, far) = (world.at(-2.0 - 8.0 * lead, z), world.beyond_lift(z));
            if is_outbound { world.spawn_bound_for(near, far) } else { world.spawn_bound_for(far, near) }
        }));
        world.run_until(90.0, |world| {
            assert!(riders.iter().filter(|&&rider| world.is_riding(rider, lift)).count() <= capacity);
            riders.iter().all(|&rider| world.has_arrived(rider))
        });
    }
}
