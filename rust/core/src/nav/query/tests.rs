use super::costs::Costs;
use super::funnel::stretches;
use super::path::PathStatus;
use super::planner::{PlanHistory, PlanRequest, Planner};
use super::portal_search::{PortalSearch, SearchMode, Trip};
use super::search::Outcome;
use super::view::MeshQuery;
use crate::base::{Capsule, Filter, NodeId};
use crate::collision::{Collider, Mesh, Shape};
use crate::nav::bake::{Ladder, Volume};
use crate::nav::mesh::{
    BakeSettings, FloorSource, Link, LinkFlags, LinkKind, LinkSource, Location, NONE, PlacedLink,
    Plane, Terrain,
};
use crate::nav::testing::{bake, floor, path, small_tiles};
use crate::testing::{block, placed, seeded};
use glam::{Affine3A, Quat, Vec3};
use proptest::prelude::*;

fn volume(center: Vec3, half_size: f32, kind: &str, travel: f32, entry: f32) -> Volume {
    let transform =
        Affine3A::from_scale_rotation_translation(Vec3::splat(half_size), Quat::IDENTITY, center);
    Volume { transform, terrain: Terrain { kind: kind.into(), travel, entry }, priority: 0 }
}

fn place() -> impl Strategy<Value = Vec3> {
    (-14.0f32..14.0, -14.0f32..14.0).prop_map(|(x, z)| Vec3::new(x, 0.0, z))
}

/// Walls at any angle, some low enough to climb.
fn level() -> impl Strategy<Value = Vec<(Vec3, f32, f32, f32)>> {
    prop::collection::vec((place(), 0.0f32..3.0, 0.5f32..6.0, 0.6f32..3.0), 5..25)
}

fn colliders(walls: &[(Vec3, f32, f32, f32)]) -> Vec<Collider> {
    let wall = |&(at, angle, length, height): &(Vec3, f32, f32, f32)| {
        placed(
            Shape::Box { half_size: Vec3::new(length, height, 1.0) },
            Affine3A::from_rotation_translation(Quat::from_rotation_y(angle), at),
        )
    };
    walls.iter().map(wall).chain([floor()]).collect()
}

/// Relaxes every portal until nothing improves. Gives each polygon's entrances with their costs.
fn brute_force(mesh: MeshQuery, costs: &Costs, start: Location) -> Vec<(u32, Vec3, f32)> {
    let mut best =
        std::collections::BTreeMap::from([(NONE, (start.polygon.index, start.point, 0.0))]);
    let mut pending = std::collections::VecDeque::from([best[&NONE]]);
    while let Some((index, point, cost)) = pending.pop_front() {
        let polygon = mesh.polygon(index);
        for exit in mesh.graph.exits(index).iter().filter(|exit| costs.allows(exit.flags)) {
            let portal = mesh.portal(exit.portal);
            let walk =
                point.distance(portal.left.midpoint(portal.right)) * costs.travel(polygon.terrain);
            let cost = cost
                + walk
                + costs.entry(polygon.terrain, mesh.polygon(portal.to).terrain)
                + portal.toll;
            if cost < best.get(&exit.portal).map_or(f32::INFINITY, |known| known.2) {
                best.insert(exit.portal, (portal.to, portal.arrival, cost));
                pending.push_back(best[&exit.portal]);
            }
        }
    }
    best.into_values().collect()
}

#[test]
fn open_ground_is_one_straight_line_across_seams() {
    let (mesh, _) = bake(small_tiles(), vec![floor()], &[]);
    for (from, to) in [
        ([-13.0, 0.0, -12.0], [13.0, 0.0, 5.0]),
        ([-10.0, 0.0, -10.0], [10.0, 0.0, 10.0]),
        ([0.0, 0.0, -9.0], [0.0, 0.0, 9.0]),
    ] {
        let path = path(&mesh, from, to);
        assert_eq!((path.points.len(), path.status), (2, PathStatus::Complete), "{path:?}");
        assert!(
            (path.cost - Vec3::from(from).distance(to.into())).abs() < 1e-3
                && path.points[0].y.abs() < 0.05,
            "{path:?}"
        );
    }
}

#[test]
fn an_entry_is_paid_once_and_not_for_starting_inside() {
    let fields = [-3.0, 3.0].map(|x| volume(Vec3::X * x, 3.1, "rocks", 1.0, 50.0));
    let (mesh, _) = bake(small_tiles(), vec![floor()], &fields);
    assert!((path(&mesh, [-10.0, 0.0, 1.0], [5.0, 0.0, 1.0]).cost - 65.0).abs() < 0.01);
    assert!((path(&mesh, [-5.0, 0.0, 1.0], [10.0, 0.0, 1.0]).cost - 15.0).abs() < 0.01);
    let around = path(&mesh, [-10.0, 0.0, 1.0], [10.0, 0.0, 1.0]);
    assert!(around.cost == around.length || (around.cost - around.length).abs() < 0.01);
    assert!((21.0..21.5).contains(&around.length), "{around:?}");
}

#[test]
fn nothing_forms_inside_a_box_or_a_closed_mesh() {
    let mut faces = Vec::new();
    let cube = block([3.0, -0.5, -3.0], [9.0, 4.0, 3.0]);
    cube.for_each_triangle(&cube.bounds().unwrap(), |face| faces.push(face));
    let closed = placed(Shape::Mesh(Mesh::new(faces, false).unwrap()), Affine3A::IDENTITY);
    let (mesh, _) = bake(
        small_tiles(),
        vec![floor(), block([-9.0, -0.5, -3.0], [-3.0, 4.0, 3.0]), closed],
        &[],
    );
    for x in [-6.0, 6.0] {
        assert_eq!(mesh.locate(Vec3::X * x, 2.0, 1.0, 1.0), None);
        assert!(mesh.locate(Vec3::new(x, 4.0, 0.0), 0.1, 0.1, 0.1).is_some());
    }
}

#[test]
fn an_unreachable_goal_leads_to_the_nearest_point_without_a_flood() {
    let (mesh, _) =
        bake(small_tiles(), vec![floor(), block([4.0, 0.0, -2.0], [8.0, 1.0, 9.0])], &[]);
    let path = path(&mesh, [-10.0, 0.0, 3.0], [5.0, 1.0, 3.0]);
    assert_eq!((path.status, path.visited_nodes), (PathStatus::Unreachable, 0));
    assert!(path.points[1].distance(Vec3::new(3.5, 0.0, 3.0)) < 0.2, "{path:?}");
}

#[test]
fn a_ladder_is_a_bridge_below_45_degrees() {
    let at = |degrees: f32| {
        Ladder {
            foot: Vec3::ZERO,
            tip: Quat::from_rotation_z(degrees.to_radians()) * Vec3::X * 5.0,
        }
        .is_bridge()
    };
    assert_eq!(
        [0.0, 44.0, 44.98, 44.995, 45.0, 90.0, -90.0, 170.0].map(at),
        [true, true, true, false, false, false, false, true]
    );
}

#[test]
fn a_door_is_open_at_any_angle_if_the_agent_fits() {
    let passed = |width: f32| {
        let cases = (0..150).filter(|&case| {
            let placement = Affine3A::from_rotation_translation(
                Quat::from_rotation_y(case as f32 * 0.37),
                // Every third is where four tiles meet.
                Vec3::new(case as f32 * 0.013 - 1.0, 0.0, case as f32 * 0.007)
                    * (case % 3).min(1) as f32,
            );
            let part = |half_size: Vec3, at: Vec3| {
                placed(Shape::Box { half_size }, placement * Affine3A::from_translation(at))
            };
            let walls = [-1.0, 1.0]
                .map(|side| part(Vec3::new(1.5, 3.0, 0.2), Vec3::X * side * (1.5 + width / 2.0)));
            let (mesh, _) = bake(
                small_tiles(),
                walls.into_iter().chain([part(Vec3::new(3.0, 0.5, 3.0), Vec3::Y * -0.5)]).collect(),
                &[],
            );
            let [from, to] =
                [-2.0, 2.0].map(|z| placement.transform_point3(Vec3::new(2.0, 0.0, z)).to_array());
            path(&mesh, from, to).status == PathStatus::Complete
        });
        cases.count()
    };
    assert_eq!([0.7, 0.95, 1.3].map(passed), [0, 150, 150]);
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn all_searches_cost_what_brute_force_does_and_keep_to_the_mesh(
        walls in level(),
        fields in prop::collection::vec((place(), 1.0f32..5.0, 0.3f32..4.0, 0.0f32..20.0), 0..5),
        leaps in prop::collection::vec((place(), place(), 0.0f32..3.0), 0..6),
        trips in prop::collection::vec((place(), place()), 25),
        allowed in 0..=LinkFlags::KINDS.bits(),
        max_cost in 0.0f32..40.0,
    ) {
        let volumes: Vec<_> = fields.iter().zip(["a", "b", "a", "c", "b"]).map(|(&(at, size, travel, entry), kind)| volume(at, size, kind, travel, entry)).collect();
        let settings = BakeSettings { max_drop_height: 2.5, max_climb_height: 1.2, ..small_tiles() };
        let (mut mesh, _) = bake(settings, colliders(&walls), &volumes);
        mesh.set_links(LinkSource::Node(NodeId(9)), leaps.iter().map(|&(from, to, extra_cost)| Link { extra_cost, ..Link::new(LinkKind::Jump, from, to) }).collect());
        let mesh = MeshQuery::new(&mesh);
        let costs = Costs::new(mesh, LinkFlags::from_bits_retain(allowed), |terrain| (if &*terrain.kind == "c" { f32::INFINITY } else { terrain.travel }, terrain.entry));
        let (mut planner, mut search) = (Planner::default(), PortalSearch::default());
        let (mut from_both_ends, mut ratios) = (Planner::default(), Vec::new());
        from_both_ends.mode = SearchMode::Bidirectional;
        for (from, to) in trips {
            let [start, goal] = [from, to].map(|point| mesh.closest(point + Vec3::Y * 2.0).unwrap());
            let entrances = brute_force(mesh, &costs, start);
            let finish = |&(polygon, point, cost): &(u32, Vec3, f32)| (polygon == goal.polygon.index).then(|| cost + point.distance(goal.point) * mesh.travel_cost(goal.polygon, &costs).unwrap());
            let expected = entrances.iter().filter_map(finish).fold(f32::INFINITY, f32::min);
            let trip = Trip { mesh, costs: &costs, start, goal, max_nodes: None, side: 0.0, landmarks: None };
            for outcome in [search.run_between_middles(trip, None, None), search.run(trip, SearchMode::Bidirectional)] {
                match outcome {
                    Outcome::Found { cost, .. } => prop_assert!((cost - expected).abs() <= 1e-4 * expected, "{} for {}", cost, expected),
                    _ => prop_assert_eq!(expected, f32::INFINITY),
                }
            }
            prop_assert_eq!(matches!(search.run(trip, SearchMode::Forward), Outcome::Found { .. }), expected.is_finite());
            prop_assert!(costs.least_between(start.point, goal.point) <= expected + 1e-3);

            let flood = planner.flood((mesh, &costs), start, f32::MAX);
            prop_assert_eq!(flood.cost_to(goal).is_some(), expected.is_finite());
            let near = planner.flood((mesh, &costs), start, max_cost).lattice(2.0).unwrap();
            for point in near {
                prop_assert!(point.cost <= max_cost && planner.connects(mesh, &costs, start, point.at));
            }

            prop_assert_eq!(planner.connects(mesh, &costs, start, goal), expected.is_finite());
            let path = planner.find_path(mesh, &costs, start.point, goal.point);
            // Neither is sure to be the shortest once it is pulled taut.
            let by_middles = from_both_ends.find_path(mesh, &costs, start.point, goal.point);
            prop_assert!(path.cost <= 1.25 * by_middles.cost, "{:?} for {:?}", path, by_middles);
            ratios.push((path.cost + 1.0) / (by_middles.cost + 1.0));
            prop_assert!(path.cost.is_finite() && path.link_kinds.len() + 1 == path.points.len());
            for (pair, _) in path.points.windows(2).zip(&path.link_kinds).filter(|(_, kind)| **kind == LinkKind::Walk) {
                for share in 0..=20 {
                    let point = pair[0].lerp(pair[1], share as f32 / 20.0);
                    prop_assert!(mesh.locate(point, 0.02, 1.0, 1.0).is_some(), "{} of {:?} is off the mesh", point, path);
                }
            }
        }
        prop_assert!(ratios.iter().sum::<f32>() <= 1.01 * ratios.len() as f32, "{:?}", ratios);
    }

    #[test]
    fn capped_searches_get_there_in_the_end(walls in level(), from in place(), to in place(), max_nodes in 3usize..40) {
        let (mesh, _) = bake(small_tiles(), colliders(&walls), &[]);
        let mesh = MeshQuery::new(&mesh);
        let (costs, mut planner, mut history) = (Costs::plain(mesh), Planner::default(), PlanHistory::default());
        let mut request = PlanRequest { mesh, costs: &costs, from, to, snap_distance: 3.0, max_nodes: Some(max_nodes), side: 0.0, may_explore: true };
        let expected = planner.find_path(mesh, &costs, from, to).status;
        let last = (0..400).map(|_| {
            let plan = planner.plan(&request, &mut history);
            assert!(plan.visited_nodes <= max_nodes && stretches(plan.start, &plan.steps, plan.end).count() == 1);
            request.from = plan.end;
            plan.status
        }).find(|&status| status != PathStatus::Partial);
        prop_assert_eq!(last, Some(expected));
    }

    #[test]
    fn generated_links_are_clear_and_within_their_limits(walls in level()) {
        let settings = BakeSettings { max_jump_distance: 2.5, max_drop_height: 2.0, max_climb_height: 1.5, ..small_tiles() };
        let (mesh, cache) = bake(settings, colliders(&walls), &[]);
        for PlacedLink { link, .. } in mesh.links() {
            let rise = link.to.y - link.from.y;
            let limits = match link.kind { // An end can be a step from the rim that the limit is measured at.
LinkKind::Drop => -2.4..0.0, LinkKind::Climb => 0.0..1.9, _ => -2.4..1.4 };
            prop_assert!(limits.contains(&rise), "{:?}", link);
            for feet in (0..).map_while(|step| link.point_at(step as f32 * 0.1)) {
                let body = Capsule { feet: feet + Vec3::Y * 0.3, radius: 0.25, height: 1.4 };
                prop_assert!(cache.is_clear(body, Vec3::ZERO, Filter::ALL), "{:?} at {}", link, feet);
            }
        }
        prop_assert!((0..mesh.polygon_count() as u32).flat_map(|index| mesh.exits(index)).map(|exit| mesh.portal(exit.portal)).all(|portal| portal.link.is_none() || portal.toll >= portal.left.distance(portal.arrival) - 1e-4));
    }
}

#[test]
fn cheap_ground_is_taken_where_it_pays_and_widens_no_search_elsewhere() {
    let posts = (0..60)
        .map(|index| Vec3::new((index * 7 % 26 - 13) as f32, 0.0, (index * 5 % 13 - 14) as f32));
    let level = Vec::from_iter(
        posts.map(|at| block(at.into(), (at + Vec3::new(0.4, 3.0, 0.4)).into())).chain([floor()]),
    );
    let road =
        [-8.0, -4.0, 0.0, 4.0, 8.0].map(|x| volume(Vec3::new(x, 0.0, 12.0), 2.1, "road", 0.2, 0.0));
    let [plain, paved] =
        [&[][..], &road].map(|volumes| bake(small_tiles(), level.clone(), volumes).0);
    let [before, after] =
        [&plain, &paved].map(|mesh| path(mesh, [-14.0, 0.0, -9.0], [14.0, 0.0, -7.0]));
    assert!(
        before.visited_nodes > 10 && after.visited_nodes == before.visited_nodes,
        "{before:?} {after:?}"
    );
    let beside = path(&paved, [-10.0, 0.0, 7.0], [10.0, 0.0, 7.0]);
    assert!(beside.cost < 11.0, "{beside:?}");
}

#[test]
fn a_short_trip_beside_a_long_road_takes_it_in_3d_and_2d() {
    let plane = Some(Plane { floor: FloorSource::Everywhere, paint: None });
    for (plane, angle) in [None, plane].into_iter().flat_map(|plane| [(plane, 0.0), (plane, 0.4)]) {
        let turned =
            Affine3A::from_rotation_translation(Quat::from_rotation_y(angle), Vec3::Z * 7.0);
        let road = Volume {
            transform: turned * Affine3A::from_scale(Vec3::new(40.0, 1.0, 1.0)),
            ..volume(Vec3::ZERO, 1.0, "road", 0.2, 0.0)
        };
        let ground = Vec::from_iter(plane.is_none().then(floor));
        let (mesh, _) = bake(BakeSettings { plane, ..BakeSettings::default() }, ground, &[road]);
        for start in -14..=0 {
            let [from, to] = [start, start + 13]
                .map(|x| turned.transform_point3(Vec3::new(x as f32, 0.0, -1.5)).to_array());
            // 3.6 at best, and 13 without the road.
            let path = path(&mesh, from, to);
            assert!(path.cost < 9.5, "{plane:?} at {angle}: {path:?}");
        }
    }
}
