//! Follows flow fields step by step, and compares the walks with the shortest paths.

use super::oracle_testing::*;
use super::{Costs, FlowField, FlowFieldGoal, Gate, Lane, MeshQuery};
use crate::base::random_testing::{Scatter, assert_near, for_seeds};
use crate::base::{NodeId, Random, on_plane};
use crate::nav::mesh::{Link, LinkFlags, LinkKind, LinkSource, Location};
use glam::Vec3;

const INSIDE: Lane = Lane { share: 0.0, width: 0.0 };
/// The longest step of a walk, in metres.
const STRIDE: f32 = 0.05;

fn goal_at(location: Location) -> Option<FlowFieldGoal> {
    Some(FlowFieldGoal { point: location.point, ground: Some(location) })
}

fn field_to(mesh: MeshQuery, costs: &Costs, goals: &[Option<FlowFieldGoal>]) -> FlowField {
    let mut field = FlowField::default();
    field.update(mesh, costs, goals, usize::MAX);
    field
}

/// The points of a walk to where the field ends. Returns `None` if it has no way from the start.
fn follow(mesh: MeshQuery, field: &FlowField, mut here: Location, lane: Lane) -> Option<Vec<Vec3>> {
    field.bearing(here, lane)?;
    let (mut points, mut random) = (vec![here.point], Random::with_seed(0));
    while points.len() < 5000 {
        let bearing = field.bearing(here, lane).expect("a way on");
        here = match bearing.gate {
            Gate::End if bearing.distance < 2.0 * STRIDE => return Some(points),
            Gate::Link(id) if bearing.distance < 2.0 * STRIDE => {
                ground(mesh, mesh.link(id).unwrap().link.to)
            }
            _ => {
                // Strides vary, because equal ones can step back and forth over a thin polygon at a hairpin turn.
                let stride = STRIDE * random.between(0.2, 1.0);
                mesh.slide(here, here.point + on_plane(bearing.heading) * stride)
            }
        };
        points.push(here.point);
    }
    panic!("the walk from {} is still at {}", points[0], here.point);
}

fn end_of(walk: &[Vec3]) -> Vec3 {
    walk[walk.len() - 1]
}

#[test]
fn following_the_field_leads_to_the_goal_by_nearly_the_shortest_way() {
    let mut ratios = Ratios::default();
    for_seeds(12, |random| {
        let mesh = flat_mesh(random_walls(random, 18, 10.0), &[]);
        let mesh = MeshQuery::new(&mesh);
        let (oracle, goal) = (Oracle::new(mesh), random_ground(mesh, random));
        let distances = oracle.distances_from(goal.point);
        let field = field_to(mesh, &Costs::plain(mesh), &[goal_at(goal)]);
        for start in (0..25).map(|_| random_ground(mesh, random)) {
            let Some(shortest) = distances.to(start.point) else { continue };
            let walk = follow(mesh, &field, start, INSIDE).expect("a way");
            assert!(end_of(&walk).distance(goal.point) < 0.2);
            ratios.add(length_of(&walk) + 0.15, shortest);
        }
    });
    ratios.assert_within([1.02, 1.1, 1.6]);
}

#[test]
fn every_lane_leads_to_the_goal() {
    for_seeds(8, |random| {
        let mesh = flat_mesh(random_walls(random, 18, 10.0), &[]);
        let mesh = MeshQuery::new(&mesh);
        let goal = random_ground(mesh, random);
        let field = field_to(mesh, &Costs::plain(mesh), &[goal_at(goal)]);
        for _ in 0..25 {
            let (start, lane) =
                (random_ground(mesh, random), Lane { share: random.f32(), width: 3.0 });
            let ends = [INSIDE, lane]
                .map(|lane| follow(mesh, &field, start, lane).map(|walk| end_of(&walk)));
            if let [Some(inside), wide] = ends {
                assert!(wide.unwrap().distance(inside) < 0.3);
            }
        }
    });
}

#[test]
fn an_outer_lane_takes_a_corner_wider() {
    let mesh = flat_mesh(vec![wall([-1.0, -20.0], [1.0, 3.0])], &[]);
    let mesh = MeshQuery::new(&mesh);
    let field = field_to(mesh, &Costs::plain(mesh), &[goal_at(ground(mesh, at(9.0, -9.0)))]);
    let [inner, outer] = [0.0, 1.0].map(|share| {
        let walk = follow(mesh, &field, ground(mesh, at(-9.0, -9.0)), Lane { share, width: 2.0 });
        walk.unwrap().iter().map(|point| point.z).fold(f32::MIN, f32::max)
    });
    assert!(inner < 3.6 && outer > inner + 0.4, "{inner} and {outer}");
}

#[test]
fn over_open_ground_the_field_points_straight_at_the_goal_across_tiles() {
    let mesh = flat_mesh(Vec::new(), &[]);
    let mesh = MeshQuery::new(&mesh);
    for_seeds(20, |random| {
        let goal = random_ground(mesh, random);
        let field = field_to(mesh, &Costs::plain(mesh), &[goal_at(goal)]);
        for start in (0..20).map(|_| random_ground(mesh, random)) {
            let walk = follow(mesh, &field, start, INSIDE).unwrap();
            assert_near(length_of(&walk), start.point.distance(goal.point), 0.2);
        }
    });
}

#[test]
fn of_two_goals_each_walk_ends_at_the_one_that_is_nearer_on_foot() {
    let mesh = flat_mesh(vec![wall([0.0, -20.0], [0.5, 12.0])], &[]);
    let mesh = MeshQuery::new(&mesh);
    let (west, east) = (at(-14.0, -5.0), at(2.0, -5.0));
    let goals = [goal_at(ground(mesh, west)), None, goal_at(ground(mesh, east))];
    let field = field_to(mesh, &Costs::plain(mesh), &goals);
    for (start, number, goal) in [(at(-1.0, -5.0), 0, west), (at(12.0, 9.0), 2, east)] {
        assert_eq!(field.bearing(ground(mesh, start), INSIDE).unwrap().goal, number);
        assert!(
            end_of(&follow(mesh, &field, ground(mesh, start), INSIDE).unwrap()).distance(goal)
                < 0.2
        );
    }
}

#[test]
fn a_small_budget_covers_the_mesh_over_many_updates_with_the_same_field() {
    for_seeds(4, |random| {
        let mesh = flat_mesh(random_walls(random, 20, 4.0), &[]);
        let mesh = MeshQuery::new(&mesh);
        let (costs, goals) = (Costs::plain(mesh), [goal_at(random_ground(mesh, random))]);
        let places = Vec::from_iter((0..100).map(|_| random_ground(mesh, random)));
        let (whole, mut slow, mut updates) =
            (field_to(mesh, &costs, &goals), FlowField::default(), 0);
        while !slow.has_tried(places[0].polygon) {
            slow.update(mesh, &costs, &goals, 10);
            updates += 1;
        }
        assert!(updates > 5, "{updates}");
        for place in places {
            let [a, b] =
                [&whole, &slow].map(|field| field.bearing(place, INSIDE).map(|way| way.heading));
            assert_eq!(a, b);
        }
    });
}

#[test]
fn while_the_goal_runs_no_walk_goes_in_a_circle_and_near_ones_follow_it_at_once() {
    for_seeds(4, |random| {
        let mesh = flat_mesh(random_walls(random, 40, 2.0), &[]);
        let mesh = MeshQuery::new(&mesh);
        let (costs, mut goal) = (Costs::plain(mesh), random_ground(mesh, random));
        let mut field = field_to(mesh, &costs, &[goal_at(goal)]);
        let heading = random.place(1.0).normalize();
        for _ in 0..30 {
            goal = mesh.slide(goal, goal.point + heading * 0.5 + random.place(0.5));
            field.update(mesh, &costs, &[goal_at(goal)], 10);
            // A walk that goes in a circle never ends, and `follow` fails.
            follow(mesh, &field, random_ground(mesh, random), INSIDE);
            let near =
                follow(mesh, &field, mesh.slide(goal, goal.point + random.place(0.3)), INSIDE);
            assert!(end_of(&near.unwrap()).distance(goal.point) < 0.2);
        }
    });
}

#[test]
fn the_field_leads_round_costly_ground_and_round_forbidden_ground() {
    let mesh = flat_mesh(Vec::new(), &[terrain([-3.0, -5.0], [3.0, 5.0], "mud", 10.0)]);
    let mesh = MeshQuery::new(&mesh);
    for costs in [Costs::plain(mesh), forbidding(mesh, "mud")] {
        let field = field_to(mesh, &costs, &[goal_at(ground(mesh, at(9.0, 1.0)))]);
        let walk = follow(mesh, &field, ground(mesh, at(-9.0, 1.0)), INSIDE).unwrap();
        assert!(walk.iter().all(|point| point.x.abs() > 2.9 || point.z.abs() > 4.9));
        assert_near(length_of(&walk), 2.0 * 6.0f32.hypot(4.0) + 6.0, 0.4);
    }
}

#[test]
fn a_link_is_taken_by_those_who_may_and_the_others_gather_across_from_the_goal() {
    let mut mesh = flat_mesh(vec![wall([-1.0, -20.0], [1.0, 20.0])], &[]);
    let jump = Link::new(LinkKind::Jump, at(-2.0, -10.0), at(2.0, -10.0));
    mesh.set_links(LinkSource::Node(NodeId(5)), vec![jump]);
    let mesh = MeshQuery::new(&mesh);
    let end = |links: LinkFlags, goal: Vec3| {
        let costs = Costs::new(mesh, links, |_| (1.0, 0.0));
        let field = field_to(mesh, &costs, &[goal_at(ground(mesh, goal))]);
        follow(mesh, &field, ground(mesh, at(-12.0, 9.0)), INSIDE).map(|walk| end_of(&walk))
    };
    assert!(end(LinkFlags::KINDS, at(3.0, 4.0)).unwrap().distance(at(3.0, 4.0)) < 0.2);
    assert!(end(LinkFlags::empty(), at(3.0, 4.0)).unwrap().distance(at(-1.4, 4.0)) < 0.2);
    assert_eq!(end(LinkFlags::empty(), at(12.0, 4.0)), None);
}
