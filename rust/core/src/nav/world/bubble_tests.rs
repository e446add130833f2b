//! Maps that bake only round their agents, and agents that explore them.

use super::Feature;
use super::map_testing::LiveMap;
use crate::base::random_testing::{Scatter, for_seeds};
use crate::collision::Collider;
use crate::nav::mesh::{BakeSettings, Link, LinkKind, Plane};
use crate::nav::query::oracle_testing::{at, request, wall};
use crate::nav::query::{Costs, PathStatus, PlanHistory, PlanRequest};
use glam::Vec3;

/// The bubble's radius, in metres.
const RADIUS: f32 = 14.0;

/// An endless 2D floor, with one agent near the origin.
fn endless(walls: Vec<Collider>) -> LiveMap {
    let mut live = LiveMap::new(BakeSettings::flat(0.4, 8.0, 1, Plane::default()), RADIUS, walls);
    live.agents.push(at(1.0, 1.0));
    live.settle();
    live
}

/// Moves the agent along its plans, 4 m at a time. Returns how the trip ends, and the metres walked.
fn travel(live: &mut LiveMap, goal: Vec3) -> (PathStatus, f32) {
    let (mut history, mut walked) = (PlanHistory::default(), 0.0);
    for _ in 0..1000 {
        let from = live.agents[0];
        let (mesh, planner) = live.map_mut().planner();
        let costs = Costs::plain(mesh);
        let request = PlanRequest { max_nodes: Some(500), ..request(mesh, &costs, from, goal) };
        let plan = planner.plan(&request, &mut history);
        let path = plan.to_path(mesh, &costs);
        let mut stride = 4.0;
        for &corner in &path.points {
            let next = live.agents[0].move_towards(corner, stride);
            stride = (stride - next.distance(live.agents[0])).max(0.0);
            live.agents[0] = next;
        }
        walked += 4.0 - stride;
        live.settle();
        if path.length <= 4.0 && plan.status != PathStatus::Partial && !plan.explores {
            return (plan.status, walked);
        }
    }
    panic!("the agent is still at {} after {walked} m", live.agents[0]);
}

#[test]
fn the_tiles_near_wandering_agents_are_baked_and_the_far_ones_dropped() {
    for_seeds(4, |random| {
        let mut live = endless(Vec::new());
        live.agents.push(at(100.0, -40.0));
        for _ in 0..30 {
            live.agents.iter_mut().for_each(|agent| *agent += random.place(9.0));
            // Dropping is spread over the ticks, and does not keep the map busy.
            (0..20).for_each(|_| _ = live.tick());
            let mesh = live.mesh();
            for &agent in &live.agents {
                let near = agent + random.place(1.0).normalize() * (RADIUS - 2.0);
                assert!(mesh.locate(near, 0.0, 1.0, 1.0).is_some(), "{near} for {agent}");
            }
            for bounds in mesh.baked_tiles().map(|key| mesh.settings.tile_bounds(key)) {
                let is_near = |agent: &Vec3| {
                    agent.clamp(bounds.mins, bounds.maxs).distance(*agent) < RADIUS + 4.0
                };
                assert!(live.agents.iter().any(is_near), "{bounds:?}");
            }
        }
    });
}

#[test]
fn pacing_to_and_fro_bakes_nothing_twice() {
    let mut live = endless(Vec::new());
    let mut lap = || {
        for x in [1.5, 2.5] {
            live.agents[0] = at(x, 1.0);
            (0..10).for_each(|_| _ = live.tick());
        }
        live.map().work_done().0
    };
    let after_the_first = lap();
    assert_eq!([lap(), lap()], [after_the_first; 2]);
}

#[test]
fn the_far_end_of_a_long_link_is_baked_while_an_agent_is_near_its_start() {
    let mut live = endless(Vec::new());
    let far = at(300.0, 4.0);
    let links = vec![Link::new(LinkKind::Walk, at(5.0, 4.0), far)];
    live.set_feature(9, Some(Feature::Links { links, capacity: 0 }));
    live.settle();
    assert_eq!(live.path(at(1.0, 1.0), far).status, PathStatus::Complete);
    live.agents[0] = at(-100.0, 1.0);
    (0..30).for_each(|_| _ = live.tick());
    assert_eq!(live.mesh().locate(far, 1.0, 1.0, 1.0), None);
}

#[test]
fn an_explorer_crosses_open_ground_in_nearly_a_straight_line() {
    for_seeds(6, |random| {
        let goal = random.place(1.0).normalize() * 150.0;
        let (status, walked) = travel(&mut endless(Vec::new()), goal);
        assert!(
            status == PathStatus::Complete && walked < 1.15 * 150.0,
            "{status:?} after {walked} m"
        );
    });
}

/// A gully of 60 by 40 m that opens to the west, with the agent at its mouth.
fn gully() -> Vec<Collider> {
    vec![
        wall([0.0, -21.0], [61.0, -20.0]),
        wall([0.0, 20.0], [61.0, 21.0]),
        wall([60.0, -20.0], [61.0, 20.0]),
    ]
}

#[test]
fn an_explorer_finds_its_way_out_of_a_gully_and_goes_round_it_the_next_time() {
    let mut live = endless(gully());
    let (home, goal) = (live.agents[0], at(100.0, 1.0));
    let [first, back, second] = [goal, home, goal].map(|goal| travel(&mut live, goal));
    assert_eq!([first.0, back.0, second.0], [PathStatus::Complete; 3]);
    // The shortest way round is 126 m.
    assert!(first.1 > 200.0 && second.1 < 150.0, "{first:?} and then {second:?}");
}

#[test]
fn an_explorer_gives_up_on_a_goal_once_it_has_seen_the_wall_all_round_it() {
    let mut walls = gully();
    walls.push(wall([-1.0, -21.0], [0.0, 21.0]));
    let mut live = endless(walls);
    assert_eq!(travel(&mut live, at(100.0, 1.0)).0, PathStatus::Unreachable);
    assert!(live.agents[0].distance(at(59.6, 1.0)) < 1.0, "{}", live.agents[0]);
}

#[test]
fn what_is_remembered_of_a_dropped_tile_is_forgotten_when_its_ground_changes() {
    let mut live = endless(gully());
    let gate = live.ground.add(wall([-1.0, -21.0], [0.0, 21.0]));
    live.settle();
    let goal = at(100.0, 1.0);
    assert_eq!(travel(&mut live, goal).0, PathStatus::Unreachable);
    (0..30).for_each(|_| _ = live.tick());
    live.ground.remove(gate);
    live.settle();
    assert_eq!(travel(&mut live, goal).0, PathStatus::Complete);
}
