//! Queues for links and ladders.

use super::{Claim, Claimant, LinkRule, Stage, Want, serve_link};
use crate::agent::movement::AgentStatus;
use crate::agent::testing::{Play, Playground, Signal, VIEWS, in_views, take_agent};
use crate::base::{NodeId, View};
use crate::nav::bake::Ladder;
use crate::nav::world::Feature;
use crate::testing::seeded;
use glam::Vec3;
use proptest::prelude::*;

const LADDER: LinkRule = LinkRule { capacity: 0, is_single_file: true };

/// Someone who has come this far along a link from the origin.
fn claimant(since: u64, heading: Vec3, stage: Stage, travelled: f32) -> Claimant {
    Claimant {
        claim: Claim { stage, ..Claim::new(NodeId(1), Want::Link(heading), since, 0.4) },
        index: since as usize,
        feet: heading * travelled,
        height: 1.8,
        travelled,
        is_moving: true,
    }
}

fn stages<const N: usize>(mut queue: [Claimant; N], rule: LinkRule) -> [Stage; N] {
    serve_link(&mut queue, rule);
    queue.map(|one| one.claim.stage)
}

#[test]
fn a_climber_is_followed_only_once_it_is_a_bodys_length_ahead() {
    for (travelled, expected) in [(1.5, Stage::Waiting), (2.2, Stage::Granted)] {
        let leader = claimant(0, Vec3::Y, Stage::UnderWay, travelled);
        let follower = claimant(1, Vec3::Y, Stage::Waiting, 0.0);
        assert_eq!(stages([leader, follower], LADDER)[1], expected);
    }
}

#[test]
fn nobody_starts_against_a_climber_and_nobody_overtakes_one_who_waits_for_that() {
    let climber = claimant(0, Vec3::Y, Stage::UnderWay, 4.0);
    let opposed = claimant(1, Vec3::NEG_Y, Stage::Waiting, 0.0);
    let latecomer = claimant(2, Vec3::Y, Stage::Waiting, 0.0);
    assert_eq!(stages([climber, opposed, latecomer], LADDER)[1..], [Stage::Waiting; 2]);
}

#[test]
fn of_two_climbers_that_are_too_close_the_later_one_holds() {
    let mut queue =
        [(0, 3.0), (1, 2.0)].map(|(since, up)| claimant(since, Vec3::Y, Stage::UnderWay, up));
    serve_link(&mut queue, LADDER);
    assert_eq!(queue.map(|one| one.claim.hold), [None, Some(0.0)]);
}

#[test]
fn agents_take_a_ladder_for_one_in_turn() {
    in_views([View::Spatial, View::Side], |view| {
        let mut world = Playground::yard(view);
        world.block([2.0, 0.0, -10.0], [15.0, 5.0, 10.0]);
        let ladder = Ladder { foot: world.at(1.8, 0.0), tip: world.point([1.8, 5.0, 0.0]) };
        let node = world.level.add_node(ladder.foot);
        world.space().nav.set_feature(node, Some(Feature::Ladder { ladder, capacity: 1 }));
        world.bake();
        let climbers = [-1.0, 0.0, 1.0].map(|step| {
            world.spawn_bound_for(
                world.at(step - 4.0, 2.0 * step),
                world.point([10.0, 5.0, 4.0 * step]),
            )
        });
        world.run_until(25.0, |world| {
            let is_on_rungs =
                |&&one: &&NodeId| (0.3..4.7).contains(&world.feet(one).dot(view.up()));
            assert!(climbers.iter().filter(is_on_rungs).count() <= 1);
            climbers.iter().all(|&climber| world.has_arrived(climber))
        });
        assert!(climbers.iter().any(|&one| world.statuses(one).contains(&AgentStatus::Queued)));
    });
}

#[test]
fn a_link_carries_as_many_at_once_as_its_capacity_and_no_more() {
    in_views(VIEWS, |view| {
        for capacity in [1, 2] {
            let mut world = Playground::yard(view);
            world.fence(0.0);
            world.link(world.at(-5.0, 0.0), world.at(5.0, 0.0), capacity);
            world.bake();
            let walkers = [-4.5, -1.5, 1.5, 4.5]
                .map(|z| world.spawn_bound_for(world.at(z / 3.0 - 10.0, z), world.at(12.0, z)));
            let mut most = 0;
            world.run_until(30.0, |world| {
                let is_crossing = |&&one: &&NodeId| {
                    world.count(one, Signal::LinkEntered) > world.count(one, Signal::LinkExited)
                };
                most = most.max(walkers.iter().filter(is_crossing).count());
                walkers.iter().all(|&walker| world.has_arrived(walker))
            });
            assert_eq!(most, capacity);
        }
    });
}

#[test]
fn an_agent_that_is_freed_on_a_link_makes_room_for_the_next() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        world.fence(0.0);
        world.link(world.at(-2.0, 0.0), world.at(2.0, 0.0), 1);
        world.bake();
        let [first, second] =
            [-4.0, -8.0].map(|x| world.spawn_bound_for(world.at(x, 0.0), world.at(8.0, 0.0)));
        world.configure(first, |settings| settings.crosses_links = false);
        world.run(4.0);
        assert_eq!(
            [first, second].map(|one| world.status(one)),
            [AgentStatus::OnLink, AgentStatus::Queued]
        );
        take_agent(&world.simulation, first);
        world.run_until(5.0, |world| world.has_arrived(second));
    });
}

#[test]
fn an_agent_that_cannot_get_to_a_link_loses_its_turn_and_crosses_later() {
    in_views([View::Spatial, View::TopDown], |view| {
        let mut world = Playground::yard(view);
        world.fence(0.0);
        world.link(world.at(-2.0, 0.0), world.at(2.0, 0.0), 1);
        world.bake();
        let first = world.spawn_bound_for(world.at(-5.0, 0.0), world.at(8.0, 0.0));
        world.level.node_mut(first).is_pinned = true;
        world.run(1.0);
        let second = world.spawn_bound_for(world.at(-3.0, 0.0), world.at(12.0, 0.0));
        world.run(2.0);
        assert_eq!(world.status(second), AgentStatus::Queued);
        world.run_until(10.0, |world| world.has_arrived(second));
        world.level.node_mut(first).is_pinned = false;
        world.run_until(10.0, |world| world.has_arrived(first));
    });
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_free_places_on_a_link_go_to_those_who_have_waited_longest_and_the_rest_line_up(
        capacity in 1..4usize,
        members in prop::collection::vec((any::<bool>(), prop::bool::weighted(0.25)), 1..9),
    ) {
        let mut queue = Vec::from_iter(members.iter().zip(0..).map(|(&(is_forward, is_under_way), since)| {
            let stage = if is_under_way { Stage::UnderWay } else { Stage::Waiting };
            claimant(since, if is_forward { Vec3::X } else { Vec3::NEG_X }, stage, 0.0)
        }));
        serve_link(&mut queue, LinkRule { capacity, is_single_file: false });

        let mut room = capacity.saturating_sub(members.iter().filter(|member| member.1).count());
        let mut last_holds = [0.0; 2];
        for (&(is_forward, is_under_way), one) in members.iter().zip(&queue) {
            if is_under_way {
                prop_assert_eq!((one.claim.stage, one.claim.hold), (Stage::UnderWay, None));
            } else if room > 0 {
                prop_assert_eq!((one.claim.stage, one.claim.hold), (Stage::Granted, None));
                room -= 1;
            } else {
                let last_hold = &mut last_holds[usize::from(is_forward)];
                prop_assert!(one.claim.stage == Stage::Waiting && one.claim.hold > Some(*last_hold));
                *last_hold = one.claim.hold.unwrap();
            }
        }
    }
}
