use super::{PositionQuery, QueryContext, Shot, runs_at};
use crate::agent::locomotion::crowd::testing::{Arena, yard};
use crate::base::random_testing::points_along;
use crate::base::{Filter, OFF_GRID, Occluders, flat_distance};
use crate::collision::Collider;
use crate::nav::graph::{Graph, GraphSearch};
use crate::nav::query::Costs;
use crate::nav::world::Ground;
use crate::testing::{block, seeded};
use glam::Vec3;
use proptest::prelude::*;

pub(crate) fn with_position_query<T>(
    blocks: Vec<Collider>,
    taken: &[Vec3],
    work: impl FnOnce(&mut PositionQuery) -> T,
) -> T {
    let mut world = Arena::new([yard()].into_iter().chain(blocks).collect());
    let key = world.nav.first_map().unwrap();
    world.run_until(10.0, |world| world.nav.map(key).unwrap().is_ready()).unwrap();
    let (walls, (mesh, planner)) =
        (world.ground.cache(), world.nav.map_mut(key).unwrap().planner());
    let context = QueryContext {
        graph: Graph::Mesh(mesh),
        walls: &walls,
        mask: 1,
        cover_height: 0.0,
        taken,
        dangers: &[],
    };
    work(&mut PositionQuery {
        context,
        search: GraphSearch::Mesh { mesh, costs: &Costs::plain(mesh), planner },
    })
}

pub(crate) fn wall(x: f32, z: f32, width: f32, depth: f32) -> Collider {
    block([x, 0.0, z], [x + width, 2.5, z + depth])
}

pub(super) fn walls() -> impl Strategy<Value = Vec<(f32, f32, f32, bool)>> {
    prop::collection::vec((-13.0..10.0f32, -13.0..10.0f32, 1.5..9.0f32, any::<bool>()), 3..12)
}

pub(super) fn built(walls: &[(f32, f32, f32, bool)]) -> Vec<Collider> {
    let build = |&(x, z, long, is_wide): &(f32, f32, f32, bool)| {
        if is_wide { wall(x, z, long, 0.4) } else { wall(x, z, 0.4, long) }
    };
    walls.iter().map(build).collect()
}

pub(super) fn spot() -> impl Strategy<Value = Vec3> {
    (-14.0..14.0f32, -14.0..14.0f32).prop_map(|(x, z)| Vec3::new(x, 0.0, z))
}

#[test]
fn cover_that_is_taken_or_behind_the_threat_is_passed_over() {
    let (from, threat) = (Vec3::new(3.0, 0.0, 4.0), Vec3::new(0.0, 0.0, -6.0));
    let find = |taken: &[Vec3], wall: Collider| {
        with_position_query(vec![wall], taken, |position_query| {
            position_query.find_cover(from, threat, 25.0)
        })
    };
    let first = find(&[], wall(-2.0, 0.0, 4.0, 0.4)).unwrap();
    let second = find(&[first], wall(-2.0, 0.0, 4.0, 0.4)).unwrap();
    assert!(first.z > 0.4 && second.z > 0.4 && first.distance(second) >= 1.2);
    assert_eq!(find(&[], wall(-2.0, -10.0, 4.0, 0.4)), None);
    assert_eq!(find(&[], block([-2.0, 0.0, 0.0], [2.0, 1.2, 0.4])), None);
}

#[test]
fn a_firing_position_is_beside_cover_if_there_is_any() {
    let shot = Shot { target: Vec3::new(0.0, 0.0, -8.0), min_range: 5.0, max_range: 12.0 };
    let find = |walls: Vec<Collider>| {
        let from = Vec3::new(6.0, 0.0, 1.0);
        with_position_query(walls, &[], |position_query| {
            position_query.find_firing_position(from, shot, |_, _| true)
        })
        .unwrap()
    };
    assert!(flat_distance(find(Vec::new()), Vec3::new(6.0, 0.0, 1.0)) < 0.01);
    assert!(flat_distance(find(vec![wall(-2.0, 0.0, 3.0, 0.4)]), Vec3::new(1.0, 0.0, 0.4)) < 1.6);
}

#[test]
fn an_escape_takes_the_way_out_and_not_the_dead_end() {
    // Straight away from the threat is a blind alley, and the way out is round its side.
    let alley =
        vec![wall(-2.0, 2.0, 0.4, 8.0), wall(1.6, 2.0, 0.4, 8.0), wall(-2.0, 10.0, 4.0, 0.4)];
    let (threat, deep) = (Vec3::new(0.0, 0.0, -5.0), Vec3::new(0.0, 0.0, 8.0));
    with_position_query(alley, &[], |position_query| {
        let place = position_query.find_flee_position(Vec3::ZERO, &[threat], 8.0).unwrap();
        assert!(place.x.abs() > 2.0 && place.distance(threat) > 9.0, "{place}");
        assert_eq!(position_query.find_flee_position(deep, &[Vec3::Z * 3.0], 8.0), None);
    });
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_flood_costs_what_the_planner_does(walls in walls(), from in spot()) {
        with_position_query(built(&walls), &[], |position_query| {
            let Some(from) = position_query.context.graph.ground_at(from).map(|at| at.point) else { return };
            let points = position_query.flood(from, 100.0).unwrap().lattice(3.0).unwrap();
            let (mut flooded, mut walked) = (0.0, 0.0);
            for point in points {
                let way = position_query.flood(from, 100.0).unwrap().way_to(point.at);
                let (mesh, costs, planner) = position_query.search.on_mesh().unwrap();
                let mut walk = |from: Vec3, to: Vec3| planner.find_path(mesh, costs, from, to).length;
                // The planner's own way is not always the shortest, so the flood's is walked leg by leg.
                let (planned, followed) = (walk(from, point.at.point), way.windows(2).map(|leg| walk(leg[0], leg[1])).sum::<f32>());
                assert!((0.85 * planned.min(followed) - 0.5..1.5 * planned + 0.5).contains(&point.cost), "{point:?} for {planned} and {followed}");
 (flooded, walked) = (flooded + point.cost, walked + planned);
            }
 assert!((flooded - walked).abs() <= 0.04 * walked, "{flooded} for {walked} in all");
        });
    }

    #[test]
    fn cover_hides_and_none_is_much_nearer(walls in walls(), pairs in prop::collection::vec((spot(), spot()), 12)) {
        with_position_query(built(&walls), &[], |position_query| for (from, threat) in pairs {
            let context = position_query.context;
            let Some(threat) = context.graph.ground_at(threat).map(|at| at.point) else { continue };
            let hit = |from: Vec3, to: Vec3| context.walls.ground().blocker(from, to, Filter::ALL).is_some();
            // The longest stretch that is in view of a line across a place, in metres.
            let exposure = |place: Vec3, half_width: f32| {
                let aside = (place - threat).cross(Vec3::Y).normalize_or_zero() * half_width;
                let points = Vec::from_iter(points_along(place - aside, place + aside, 80));
                let is_seen = |point: &Vec3| !hit(threat + Vec3::Y * 1.6, point + Vec3::Y * 1.5);
                points.split(|point| !is_seen(point)).map(<[_]>::len).max().unwrap_or(0) as f32 * half_width / 40.0
            };
            let cover = position_query.find_cover(from, threat, 12.0);
            let Some(flood) = position_query.flood(from, 12.0) else { continue };
            let cost = cover.map_or(12.0, |place| {
                // Rays can miss a slit of a third of the radius.
                assert!(exposure(place, 0.36) < 0.14, "{place} from {threat}");
                flood.cost_to(context.graph.ground_at(place).unwrap()).unwrap_or(12.0)
            });
            for point in flood.lattice(0.25).unwrap().iter().filter(|point| point.cost < cost - 1.5) {
                let (place, way) = (point.at.point, flood.way_to(point.at));
                let toward = (threat - place).normalize_or_zero();
                let is_close = [-0.3, 0.0, 0.3].iter().all(|&by| {
                    let start = place + Vec3::Y + toward.cross(Vec3::Y) * by;
                    hit(start, start + toward * 0.7)
                });
                assert!(!(is_close && exposure(place, 0.8) == 0.0 && !runs_at(&[&way[..], &[place + toward * 0.5]].concat(), threat)), "{place} for {cover:?}");
            }
        });
    }

    #[test]
    fn a_firing_position_is_in_range_and_clear(walls in walls(), pairs in prop::collection::vec((spot(), spot()), 8)) {
        with_position_query(built(&walls), &[], |position_query| for (from, target) in pairs {
            let shot = Shot { target, min_range: 4.0, max_range: 9.0 };
            if let Some(place) = position_query.find_firing_position(from, shot, |_, _| true) {
                assert!((4.0..=9.0).contains(&place.distance(target)));
                assert_eq!(position_query.context.walls.ground().blocker(place + Vec3::Y * 1.6 + OFF_GRID, target + Vec3::Y + OFF_GRID, Filter::ALL), None);
            }
        });
    }
}
