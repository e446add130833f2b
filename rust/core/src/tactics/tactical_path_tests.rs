use super::position_tests::{built, spot, wall, walls, with_position_query};
use super::tactical_path::{PathRules, PathScope};
use super::{Approach, Danger, PositionQuery, QueryContext, TacticalPath};
use crate::base::flat_distance;
use crate::base::random_testing::points_along;
use crate::testing::seeded;
use glam::Vec3;
use proptest::prelude::*;

/// Leads to one place, with no penalty anywhere.
struct Plain(Vec3);

impl PathRules for Plain {
    fn penalty(&self, _: Vec3) -> f32 {
        0.0
    }

    fn is_goal(&self, place: Vec3, _: f32) -> bool {
        place.distance(self.0) < 0.36
    }

    fn estimate(&self, place: Vec3) -> f32 {
        place.distance(self.0)
    }
}

/// Points a short step apart along a path.
fn walk(from: Vec3, path: &TacticalPath) -> Vec<Vec3> {
    let corners =
        Vec::from_iter([from].into_iter().chain(path.points.iter().map(|point| point.place)));
    let steps =
        |leg: &[Vec3]| points_along(leg[0], leg[1], (leg[0].distance(leg[1]) * 10.0) as u32 + 1);
    corners.windows(2).flat_map(steps).collect()
}

fn length(points: &[Vec3]) -> f32 {
    points.windows(2).map(|leg| leg[0].distance(leg[1])).sum()
}

fn fire(center: Vec3, radius: f32) -> Danger {
    Danger { source: None, center, velocity: Vec3::ZERO, radius, time_left: 10.0 }
}

fn on_ground(query: &PositionQuery, place: Vec3) -> Option<Vec3> {
    query.context.graph.ground_at(place).map(|at| at.point)
}

#[test]
fn a_covered_approach_keeps_behind_a_wall_and_waits_at_its_end() {
    let [from, shooter] = [Vec3::new(-13.0, 0.0, 0.0), Vec3::new(13.0, 0.0, 0.0)];
    with_position_query(vec![wall(-11.0, 1.5, 16.0, 0.4)], &[], |query| {
        let approach = Approach { shooter, range: 6.0, flanks: false };
        let path = query.find_covered_approach(from, approach).unwrap();
        let eye = Vec3::Y * 1.6;
        let points = walk(from, &path);
        let seen =
            points.iter().filter(|&&point| query.context.is_clear(shooter + eye, point + eye));
        assert!(path.is_complete && seen.count() < points.len() / 3, "{path:?}");
        assert!(
            path.points.iter().any(|point| point.is_shelter && point.place.x > -1.0),
            "{path:?}"
        );
    });
}

#[test]
fn a_flanker_ends_at_the_side_of_the_shooter() {
    let [from, shooter] = [Vec3::new(-13.0, 0.0, 0.0), Vec3::new(6.0, 0.0, 0.0)];
    with_position_query(Vec::new(), &[], |query| {
        let approach = Approach { shooter, range: 6.0, flanks: true };
        let path = query.find_covered_approach(from, approach).unwrap();
        let end = path.points.last().unwrap().place - shooter;
        assert!(end.length() <= 6.01 && end.angle_between(Vec3::NEG_X) > 1.0, "{end}");
    });
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn without_penalties_a_path_is_about_the_shortest(walls in walls(), from in spot(), to in spot()) {
        with_position_query(built(&walls), &[], |query| {
            let (Some(from), Some(to)) = (on_ground(query, from), on_ground(query, to)) else { return };
            let scope = PathScope { spacing: 0.5, max_nodes: 20_000, max_cost: None };
            let path = query.find_tactical_path(from, &Plain(to), scope).unwrap();
            let (mesh, costs, planner) = query.search.on_mesh().unwrap();
            let shortest = planner.find_path(mesh, costs, from, to);
            let is_reachable = shortest.points.last().is_some_and(|end| end.distance(to) < 0.01);
            assert!(path.is_complete || !is_reachable);
            if is_reachable {
                let walked = length(&walk(from, &path));
                assert!((0.9 * shortest.length - 0.5..1.1 * shortest.length + 1.0).contains(&walked));
            }
        });
    }

    #[test]
    fn the_way_out_of_danger_is_about_as_short_as_any(walls in walls(), from in spot(), radius in 2.0..7.0f32) {
        with_position_query(built(&walls), &[], |query| {
            let Some(from) = on_ground(query, from) else { return };
            let dangers = [fire(from + Vec3::X * 0.3, radius)];
            let context = QueryContext { dangers: &dangers, ..query.context };
            let query = &mut query.within(context);
            let places = query.flood(from, 100.0).unwrap().lattice(0.5).unwrap();
            let safe = places.iter().filter(|place| context.is_safe(place.at.point));
            let nearest = safe.map(|place| place.cost).fold(f32::INFINITY, f32::min);
            let path = query.find_way_out_of_danger(from).unwrap();
            assert!(path.is_complete || nearest.is_infinite());
            assert!(length(&walk(from, &path)) < 1.25 * nearest + 1.5);
            assert!(!path.is_complete || path.points.last().is_none_or(|end| context.is_safe(end.place)));
        });
    }

    #[test]
    fn a_way_round_danger_keeps_out_of_it(center in spot(), radius in 1.0..4.0f32) {
        with_position_query(Vec::new(), &[], |query| {
            let center = center * 0.3;
            let [from, to] = [-12.0, 12.0].map(|x| center.with_x(x));
            let dangers = [fire(center, radius)];
            let context = QueryContext { dangers: &dangers, ..query.context };
            let path = query.within(context).find_way_round_danger(from, to, 100.0).unwrap();
            let points = walk(from, &path);
            assert!(points.iter().all(|&point| flat_distance(point, center) > radius + context.girth()));
            assert!(length(&points) < 24.0 + 2.0 * radius + 1.0);
        });
    }
}
