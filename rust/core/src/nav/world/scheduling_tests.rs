//! The order in which tiles are baked and agents may plan.

use super::map_testing::LiveMap;
use super::search_budget::SearchBudget;
use super::tile_queue::TileQueue;
use crate::base::random_testing::for_seeds;
use crate::nav::mesh::TileKey;
use crate::nav::query::Costs;
use crate::nav::query::oracle_testing::{at, ground};
use crate::nav::testing::floor;
use std::collections::BTreeSet;

const ORIGIN: TileKey = TileKey { x: 0, z: 0 };

#[test]
fn each_waiting_tile_is_given_out_once_whatever_else_happens() {
    for_seeds(50, |random| {
        let (mut queue, mut waiting) = (TileQueue::default(), BTreeSet::new());
        for _ in 0..300 {
            let key = TileKey { x: random.i32(-4..4), z: random.i32(-4..4) };
            match random.u8(0..8) {
                0 => {
                    queue.retain(|other| other.x != key.x);
                    waiting.retain(|other: &TileKey| other.x != key.x);
                }
                1..4 => {
                    queue.arrange([key].into_iter(), |_| true);
                    match queue.pop() {
                        Some(next) => assert!(waiting.remove(&next)),
                        None => assert!(waiting.is_empty()),
                    }
                }
                _ => {
                    queue.request(key, random.bool());
                    waiting.insert(key);
                }
            }
            assert_eq!((queue.len(), queue.contains(key)), (waiting.len(), waiting.contains(&key)));
        }
    });
}

#[test]
fn the_own_tile_of_each_of_many_agents_comes_before_all_others() {
    let mut queue = TileQueue::default();
    ORIGIN.around(40).keys().for_each(|key| queue.request(key, true));
    let agents =
        BTreeSet::from_iter((-15..15).map(|index| TileKey { x: 2 * index, z: index * index % 37 }));
    queue.arrange(agents.iter().copied(), |_| true);
    assert_eq!(BTreeSet::from_iter(std::iter::from_fn(|| queue.pop()).take(agents.len())), agents);
}

#[test]
fn a_changed_tile_far_away_does_not_wait_for_a_vast_level() {
    let (mut queue, changed) = (TileQueue::default(), TileKey { x: 99, z: 99 });
    ORIGIN.around(20).keys().for_each(|key| queue.request(key, true));
    queue.request(changed, false);
    queue.arrange([ORIGIN].into_iter(), |key| key != changed);
    assert_eq!(
        BTreeSet::from([queue.pop(), queue.pop()]),
        BTreeSet::from([Some(ORIGIN), Some(changed)])
    );
}

/// Each agent asks in every tick. Returns the longest wait in ticks, and the most nodes in one tick.
fn contend(nodes_per_plan: &[usize]) -> (u32, usize) {
    let (mut budget, mut waits) = (SearchBudget::default(), vec![0; nodes_per_plan.len()]);
    let (mut longest, mut busiest) = (0, 0);
    for _ in 0..600 {
        budget.begin_tick();
        let mut expanded = 0;
        for (wait, nodes) in waits.iter_mut().zip(nodes_per_plan) {
            if budget.grants(expanded, *wait) {
                expanded += nodes;
                *wait = 0;
            } else {
                *wait += 1;
                longest = longest.max(*wait);
            }
        }
        busiest = busiest.max(expanded);
    }
    (longest, busiest)
}

#[test]
fn agents_within_the_budget_never_wait() {
    assert_eq!(contend(&[400; 10]), (0, 4000));
}

#[test]
fn agents_beyond_the_budget_overrun_it_by_one_search_at_most_and_none_starves() {
    for_seeds(10, |random| {
        let nodes = Vec::from_iter((0..random.usize(50..300)).map(|_| random.usize(100..=500)));
        let (longest, busiest) = contend(&nodes);
        let ticks_for_all = nodes.iter().sum::<usize>().div_ceil(6000) as u32;
        assert!(busiest < 6000 + 500, "{busiest}");
        assert!(
            longest <= 3 * ticks_for_all + 2,
            "{longest} ticks for the work of {ticks_for_all}"
        );
    });
}

#[test]
fn the_floods_of_position_queries_keep_no_agent_from_planning() {
    let mut live = LiveMap::baked(vec![floor()]);
    let (mesh, planner) = live.map_mut().planner();
    for _ in 0..1000 {
        planner.flood((mesh, &Costs::plain(mesh)), ground(mesh, at(1.0, 1.0)), 100.0);
    }
    assert!(live.map_mut().grants_plan(0));
}
