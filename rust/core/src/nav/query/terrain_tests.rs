//! What terrains do to paths: their costs, and a traveller's own query filter.

use super::oracle_testing::*;
use super::{Costs, MeshQuery, PathStatus, Planner};
use crate::base::Random;
use crate::base::random_testing::{Scatter, assert_near, for_seeds, points_along};
use crate::nav::bake::Volume;
use crate::nav::mesh::LinkFlags;
use crate::nav::testing::path;
use glam::{IVec2, Vec3};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Cells along each side of the grid, and the side of one in metres.
const CELLS: i32 = 128;
const CELL_SIZE: f32 = 0.25;

/// Rectangles on whole metres, so that each cell of the grid lies in one terrain.
fn random_terrains(random: &mut Random, kind: &str, least: f32) -> Vec<Volume> {
    let mut patch = |priority| {
        let low = [(); 2].map(|()| random.i32(-14..8) as f32);
        let high = low.map(|low| low + random.i32(2..9) as f32);
        Volume { priority, ..terrain(low, high, kind, random.between(least, 4.0)) }
    };
    (0..6).map(&mut patch).collect()
}

fn travel_cost_at(terrains: &[Volume], point: Vec3) -> f32 {
    let top = terrains.iter().rfind(|volume| volume.bounds().contains_local_point(point));
    top.map_or(1.0, |volume| volume.terrain.travel)
}

/// The least and the most that a line costs. Along a terrain's edge it may count as inside or as outside.
fn cost_range(terrains: &[Volume], points: &[Vec3]) -> [f32; 2] {
    let nudges = [at(1.0, 1.0), at(-1.0, 1.0), at(1.0, -1.0), at(-1.0, -1.0)];
    let (mut least, mut most) = (0.0, 0.0);
    for leg in points.windows(2) {
        let length = leg[0].distance(leg[1]) / 2001.0;
        for point in points_along(leg[0], leg[1], 2000) {
            let rates = nudges.map(|by| travel_cost_at(terrains, point + by * 2e-3));
            least += length * rates.into_iter().fold(f32::MAX, f32::min);
            most += length * rates.into_iter().fold(0.0, f32::max);
        }
    }
    [least, most]
}

fn center_of(cell: IVec2) -> Vec3 {
    let center = (cell.as_vec2() + 0.5) * CELL_SIZE - 16.0;
    at(center.x, center.y)
}

fn index_of(cell: IVec2) -> usize {
    (cell.y * CELLS + cell.x) as usize
}

/// Dijkstra's algorithm on a grid with moves of up to two cells each way, which overestimates by 3% at most.
fn grid_costs(terrains: &[Volume], start: IVec2) -> Vec<f32> {
    let cells = (0..CELLS * CELLS).map(|index| IVec2::new(index % CELLS, index / CELLS));
    let rates = Vec::from_iter(cells.map(|cell| travel_cost_at(terrains, center_of(cell))));
    let mut costs = vec![f32::INFINITY; rates.len()];
    let mut open = BinaryHeap::from([Reverse((0, start.to_array()))]);
    costs[index_of(start)] = 0.0;
    while let Some(Reverse((bits, cell))) = open.pop() {
        let (cost, cell) = (f32::from_bits(bits), IVec2::from(cell));
        if cost > costs[index_of(cell)] {
            continue;
        }
        for step in (0..25).map(|index| IVec2::new(index % 5 - 2, index / 5 - 2)) {
            let next = cell + step;
            if next.min_element() < 0 || next.max_element() >= CELLS {
                continue;
            }
            let rate = rates[index_of(cell)].midpoint(rates[index_of(next)]);
            let total = cost + rate * step.as_vec2().length() * CELL_SIZE;
            if total < costs[index_of(next)] {
                costs[index_of(next)] = total;
                open.push(Reverse((total.to_bits(), next.to_array())));
            }
        }
    }
    costs
}

#[test]
fn a_path_among_terrains_costs_little_more_than_the_best_on_a_fine_grid() {
    let mut ratios = Ratios::default();
    for_seeds(10, |random| {
        let terrains = random_terrains(random, "rough", 0.4);
        let mesh = flat_mesh(Vec::new(), &terrains);
        let mut cell = || IVec2::new(random.i32(0..CELLS), random.i32(0..CELLS));
        let start = cell();
        let best = grid_costs(&terrains, start);
        for goal in (0..30).map(|_| cell()) {
            let path = path(&mesh, center_of(start).into(), center_of(goal).into());
            let best = best[index_of(goal)];
            assert!(path.cost > best * 0.95 - 0.2, "{path:?} beats {best}");
            ratios.add(path.cost.max(best), best);
        }
    });
    ratios.assert_within([1.03, 1.25, 2.0]);
}

#[test]
fn the_cost_of_a_path_is_the_sum_of_the_travel_costs_along_its_line() {
    for_seeds(8, |random| {
        let terrains = random_terrains(random, "rough", 1.0);
        let mesh = flat_mesh(random_walls(random, 6, 6.0), &terrains);
        for _ in 0..15 {
            let [from, to] = [(); 2].map(|()| random_ground(MeshQuery::new(&mesh), random).point);
            let path = path(&mesh, from.into(), to.into());
            let [least, most] = cost_range(&terrains, &path.points);
            assert!((least - 0.2..most + 0.2).contains(&path.cost), "{least} to {most}: {path:?}");
        }
    });
}

#[test]
fn forbidden_terrain_is_walked_round_as_a_hole_in_the_mesh_would_be() {
    let mut ratios = Ratios::default();
    for_seeds(10, |random| {
        // Off whole metres, so that no two patches leave a gap without width.
        let mut lava = random_terrains(random, "lava", 1.0);
        for volume in &mut lava {
            volume.transform.translation += glam::Vec3A::from(random.place(0.5));
        }
        let mesh = flat_mesh(random_walls(random, 8, 10.0), &lava);
        let mesh = MeshQuery::new(&mesh);
        let oracle = Oracle::of_terrains(mesh, |terrain| terrain.kind.is_empty());
        let places = (0..40).map(|_| random_ground(mesh, random).point);
        let places = Vec::from_iter(places.filter(|&place| oracle.covers(place, place, 0.0)));
        let (distances, costs) = (oracle.distances_from(places[0]), forbidding(mesh, "lava"));
        for &goal in &places[1..] {
            let path = Planner::default().find_path(mesh, &costs, places[0], goal);
            oracle.assert_covers(&path.points);
            assert_eq!(path.status == PathStatus::Complete, distances.to(goal).is_some());
            if let Some(shortest) = distances.to(goal) {
                ratios.add(path.length, shortest);
            }
        }
    });
    ratios.assert_within([1.01, 1.06, 1.3]);
}

#[test]
fn mud_is_crossed_while_that_is_cheaper_than_the_way_round() {
    let trip = |travel: f32| {
        let mesh = flat_mesh(Vec::new(), &[terrain([-1.0, -6.0], [1.0, 6.0], "mud", travel)]);
        path(&mesh, [-9.0, 0.0, 0.0], [9.0, 0.0, 0.0])
    };
    assert_near(trip(2.0).cost, 16.0 + 2.0 * 2.0, 0.01);
    assert_near(trip(2.0).length, 18.0, 0.01);
    assert_near(trip(4.0).cost, 10.0 + 2.0 + 10.0, 0.01);
    assert_near(trip(4.0).length, 22.0, 0.01);
}

#[test]
fn a_traveller_with_costs_of_its_own_ignores_those_of_the_terrain() {
    let mesh = flat_mesh(Vec::new(), &[terrain([-1.0, -6.0], [1.0, 6.0], "water", 50.0)]);
    let mesh = MeshQuery::new(&mesh);
    let swimmer = Costs::new(mesh, LinkFlags::KINDS, |_| (1.0, 0.0));
    let lengths = [swimmer, Costs::plain(mesh)].map(|costs| {
        Planner::default().find_path(mesh, &costs, at(-9.0, 0.0), at(9.0, 0.0)).length.round()
    });
    assert_eq!(lengths, [18.0, 22.0]);
}

#[test]
fn a_goal_in_forbidden_terrain_is_unreachable_but_a_start_in_it_can_walk_out() {
    let mesh = flat_mesh(Vec::new(), &[terrain([-3.0, -3.0], [3.0, 3.0], "lava", 1.0)]);
    let mesh = MeshQuery::new(&mesh);
    let (costs, inside, outside) = (forbidding(mesh, "lava"), at(2.0, 1.0), at(-10.0, 1.0));
    let inward = Planner::default().find_path(mesh, &costs, outside, inside);
    assert_eq!(inward.status, PathStatus::Unreachable);
    assert!(inward.points.last().unwrap().distance(at(3.0, 1.0)) < 0.01, "{inward:?}");
    let outward = Planner::default().find_path(mesh, &costs, inside, outside);
    assert!(outward.status == PathStatus::Complete && outward.cost.is_finite());
}

#[test]
fn an_entry_cost_is_paid_at_each_change_of_kind_and_not_within_one() {
    let cost = |kinds: [&str; 3]| {
        let strips = [0, 1, 2].map(|index| {
            let left = 3.0 * index as f32 - 4.0;
            let mut strip = terrain([left, -20.0], [left + 3.0, 20.0], kinds[index], 1.0);
            strip.terrain.entry = 10.0 + index as f32;
            strip
        });
        path(&flat_mesh(Vec::new(), &strips), [-10.0, 0.0, 1.0], [10.0, 0.0, 1.0]).cost
    };
    assert_near(cost(["rocks", "rocks", "rocks"]), 20.0 + 10.0, 0.01);
    assert_near(cost(["rocks", "thorns", "rocks"]), 20.0 + 10.0 + 11.0 + 12.0, 0.01);
}

#[test]
fn the_estimate_never_exceeds_the_cost_of_a_path_however_the_cheap_ground_lies() {
    for_seeds(10, |random| {
        let mut road = || {
            let corner = random.place(12.0);
            terrain([corner.x, corner.z], [corner.x + 5.0, corner.z + 2.0], "road", 0.1)
        };
        let mesh = flat_mesh(Vec::new(), &Vec::from_iter((0..14).map(|_| road())));
        let mesh = MeshQuery::new(&mesh);
        let (costs, mut planner) = (Costs::plain(mesh), Planner::default());
        for _ in 0..30 {
            let (from, to) = (random.place(15.0), random.place(15.0));
            let cost = planner.find_path(mesh, &costs, from, to).cost;
            assert!(costs.least_between(from, to) <= cost + 1e-3, "from {from} to {to}");
        }
    });
}
