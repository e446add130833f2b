//! String pulling and shortcuts, on corridors that are known to wander.

use super::oracle_testing::*;
use super::shortcuts::Smoother;
use super::{Costs, MeshQuery, Plan, PlanHistory, Planner, Step, corners};
use crate::base::random_testing::{Scatter, assert_near, for_seeds, points_along};
use glam::Vec3;

/// The corridor of a trip that goes by way of a third point, or `None` if some part cannot be walked.
fn corridor_via(mesh: MeshQuery, stops: [Vec3; 3]) -> Option<Plan> {
    let costs = Costs::of_sound(mesh, true);
    let [first, second] = [0, 1].map(|leg| {
        let request = request(mesh, &costs, stops[leg], stops[leg + 1]);
        Planner::default().plan(&request, &mut PlanHistory::default())
    });
    let steps = [&first.steps[..], &second.steps[1..]].concat();
    let is_whole = first.end == stops[1] && second.end == stops[2];
    let has_loop = (1..steps.len())
        .any(|index| steps[..index].iter().any(|step| step.polygon == steps[index].polygon));
    (is_whole && !has_loop).then_some(Plan { steps, end: second.end, ..first })
}

fn smoothed(mesh: MeshQuery, costs: &Costs, plan: &Plan) -> Plan {
    let steps = Smoother::default().smooth(mesh, costs, plan.start, &plan.steps, plan.end);
    Plan { steps, ..plan.clone() }
}

#[test]
fn the_pulled_string_is_the_shortest_line_through_a_row_of_portals() {
    let mesh = flat_mesh(Vec::new(), &[]);
    let polygon = ground(MeshQuery::new(&mesh), Vec3::ZERO).polygon;
    for_seeds(100, |random| {
        let mut portal = |x: u8| {
            let left = at(x.into(), random.between(-2.0, 1.0));
            Step { polygon, left, right: left + Vec3::Z * random.between(0.1, 2.0), link: None }
        };
        let steps = Vec::from_iter((1..9).map(&mut portal));
        let (from, to) = (at(0.0, random.between(-2.0, 2.0)), at(9.0, random.between(-2.0, 2.0)));
        // Dynamic programming over 41 points of each portal.
        let mut best = vec![(from, 0.0)];
        for (left, right) in steps.iter().map(|step| (step.left, step.right)).chain([(to, to)]) {
            let least = |point: Vec3| {
                best.iter()
                    .map(|&(last, length): &(Vec3, f32)| length + last.distance(point))
                    .fold(f32::MAX, f32::min)
            };
            best = points_along(left, right, 40).map(|point| (point, least(point))).collect();
        }
        let turns = corners(from, &steps, to).map(|(corner, _)| corner);
        let line = Vec::from_iter([from].into_iter().chain(turns).chain([to]));
        assert_near(length_of(&line), best[0].1, 0.01);
    });
}

#[test]
fn shortcuts_keep_to_the_mesh_and_never_raise_the_cost() {
    let mut improved = 0;
    for_seeds(10, |random| {
        let corner = random.place(8.0);
        let mud = terrain([corner.x, corner.z], [corner.x + 7.0, corner.z + 7.0], "mud", 3.0);
        let mesh = flat_mesh(random_walls(random, 20, 3.0), &[mud]);
        let mesh = MeshQuery::new(&mesh);
        let (oracle, costs) = (Oracle::new(mesh), Costs::plain(mesh));
        for _ in 0..60 {
            let stops = [(); 3].map(|()| random_ground(mesh, random).point);
            let Some(plan) = corridor_via(mesh, stops) else { continue };
            let [before, after] =
                [&plan, &smoothed(mesh, &costs, &plan)].map(|plan| plan.to_path(mesh, &costs));
            oracle.assert_covers(&after.points);
            assert_eq!(after.points.last(), Some(&stops[2]));
            assert!(after.cost <= before.cost + 0.05, "{after:?} from {before:?}");
            improved += usize::from(after.cost < before.cost - 0.5);
        }
    });
    assert!(improved > 30, "{improved}");
}

#[test]
fn a_corridor_that_passes_the_far_side_of_a_post_is_straightened() {
    let mesh = flat_mesh(vec![wall([3.5, 3.5], [4.5, 4.5])], &[]);
    let mesh = MeshQuery::new(&mesh);
    let costs = Costs::plain(mesh);
    let plan = corridor_via(mesh, [at(-6.0, 1.0), at(4.0, 7.0), at(14.0, 1.0)]).unwrap();
    assert!(plan.to_path(mesh, &costs).length > 21.0);
    assert_eq!(smoothed(mesh, &costs, &plan).to_path(mesh, &costs).points, [plan.start, plan.end]);
}

#[test]
fn no_shortcut_leads_through_mud_that_costs_more_than_it_saves() {
    let length = |travel: f32| {
        let mesh = flat_mesh(Vec::new(), &[terrain([2.0, -9.0], [6.0, 4.0], "mud", travel)]);
        let mesh = MeshQuery::new(&mesh);
        let plan = corridor_via(mesh, [at(-6.0, -2.0), at(4.0, 7.0), at(14.0, -2.0)]).unwrap();
        let costs = Costs::plain(mesh);
        smoothed(mesh, &costs, &plan).to_path(mesh, &costs).length
    };
    assert_near(length(1.01), 20.0, 0.01);
    assert_near(length(9.0), 24.0, 0.01);
}
