//! Reachability and coarse routes over regions, also where tiles have been dropped or never baked.

use super::oracle_testing::*;
use super::{Costs, MeshQuery, PathStatus, PlanHistory, Planner, Road};
use crate::base::NodeId;
use crate::base::random_testing::for_seeds;
use crate::nav::mesh::{Horizon, Link, LinkFlags, LinkKind, LinkSource, NavMesh, TileKey};
use glam::Vec3;

/// Whether the second of each pair of places can be reached from the first.
fn connections(mesh: &NavMesh, links: LinkFlags, places: &[Vec3]) -> Vec<Vec<bool>> {
    let (mesh, mut planner) = (MeshQuery::new(mesh), Planner::default());
    let costs = Costs::new(mesh, links, |_| (1.0, 0.0));
    let mut connects =
        |from, to| planner.connects(mesh, &costs, ground(mesh, from), ground(mesh, to));
    places.iter().map(|&from| places.iter().map(|&to| connects(from, to)).collect()).collect()
}

#[test]
fn reachability_over_one_way_links_is_the_transitive_closure_of_the_allowed_ones() {
    // Nine rooms without doors, which do not line up with the tiles.
    let walls = [-5.0, 5.0].map(|line| {
        [wall([line, -20.0], [line + 0.5, 20.0]), wall([-20.0, line], [20.0, line + 0.5])]
    });
    let mut mesh = flat_mesh(walls.concat(), &[]);
    let rooms = Vec::from_iter(
        (0..9).map(|room| at((room % 3) as f32 - 0.9, (room / 3) as f32 - 0.9) * 10.0),
    );
    for_seeds(60, |random| {
        let mut edge = || {
            (
                random.usize(0..9),
                random.usize(0..9),
                [LinkKind::Jump, LinkKind::Drop][random.usize(0..2)],
            )
        };
        let edges = Vec::from_iter((0..14).map(|_| edge()));
        let links = edges.iter().map(|&(from, to, kind)| Link::new(kind, rooms[from], rooms[to]));
        mesh.set_links(LinkSource::Node(NodeId(1)), links.collect());
        for allowed in [LinkFlags::KINDS, LinkKind::Drop.flag()] {
            let mut leads =
                Vec::from_iter((0..9).map(|from| Vec::from_iter((0..9).map(|to| from == to))));
            for _ in 0..9 {
                for &(from, to, _) in edges.iter().filter(|edge| allowed.contains(edge.2.flag())) {
                    leads.iter_mut().for_each(|row| row[to] |= row[from]);
                }
            }
            assert_eq!(connections(&mesh, allowed, &rooms), leads);
        }
    });
}

#[test]
fn dropped_tiles_still_tell_what_is_connected_through_them() {
    let mut counts = [0; 2];
    for_seeds(20, |random| {
        let mut mesh = flat_mesh(random_walls(random, 14, 30.0), &[]);
        let is_kept = |key: TileKey| key.x == -2 || key.x == 1;
        let places = (0..30).map(|_| random_ground(MeshQuery::new(&mesh), random).point);
        let places = Vec::from_iter(places.filter(|&place| is_kept(mesh.settings.tile_at(place))));
        let oracle = Oracle::new(MeshQuery::new(&mesh));
        let distances = oracle.distances_from(places[0]);
        for key in Vec::from_iter(mesh.baked_tiles().filter(|&key| !is_kept(key))) {
            mesh.drop_tile(key);
        }
        for (&connects, &place) in
            connections(&mesh, LinkFlags::KINDS, &places)[0].iter().zip(&places)
        {
            assert_eq!(connects, distances.to(place).is_some(), "from {} to {place}", places[0]);
            counts[usize::from(connects)] += 1;
        }
    });
    assert!(counts.iter().all(|&count| count > 30), "{counts:?}");
}

#[test]
fn a_route_over_dropped_tiles_heads_for_the_gap_that_they_remember() {
    for gap in [-12.0, 12.0] {
        let mut mesh = flat_mesh(
            vec![wall([3.0, -20.0], [4.0, gap - 1.5]), wall([3.0, gap + 1.5], [4.0, 20.0])],
            &[],
        );
        for key in Vec::from_iter(mesh.baked_tiles().filter(|key| key.x >= 0)) {
            mesh.drop_tile(key);
        }
        let mesh = MeshQuery::new(&mesh);
        let costs = Costs::plain(mesh);
        let request = request(mesh, &costs, at(-14.0, 0.5), at(13.0, 0.5));
        let plan = Planner::default().plan(&request, &mut PlanHistory::default());
        assert_eq!((plan.status, plan.explores), (PathStatus::Partial, false));
        assert!(plan.end.z * gap > 0.0, "{} for a gap at {gap}", plan.end);
    }
}

/// Open ground, round which nothing has been baked.
fn clearing(walls: Vec<crate::collision::Collider>) -> NavMesh {
    let mut mesh = flat_mesh(walls, &[]);
    mesh.coverage.horizon = Horizon::Open(None);
    mesh
}

#[test]
fn a_goal_in_unknown_ground_is_headed_for_only_by_those_who_may_explore() {
    let mesh = clearing(Vec::new());
    let mesh = MeshQuery::new(&mesh);
    let costs = Costs::plain(mesh);
    let [explorer, other] = [true, false].map(|may_explore| {
        let request = super::PlanRequest {
            may_explore,
            ..request(mesh, &costs, at(1.0, 3.0), at(200.0, 3.0))
        };
        Planner::default().plan(&request, &mut PlanHistory::default())
    });
    assert_eq!((explorer.status, explorer.explores), (PathStatus::Partial, true));
    assert!(explorer.end.distance(at(16.0, 3.0)) < 1.0, "{}", explorer.end);
    assert_eq!(other.status, PathStatus::Unreachable);
}

#[test]
fn someone_who_is_walled_in_does_not_hope_for_unknown_ground() {
    let sides = [-4.0, 4.0]
        .map(|line| [wall([line, -4.0], [line + 0.5, 4.5]), wall([-4.0, line], [4.5, line + 0.5])]);
    let path =
        crate::nav::testing::path(&clearing(sides.concat()), [1.0, 0.0, 1.0], [200.0, 0.0, 1.0]);
    assert_eq!(path.status, PathStatus::Unreachable);
    assert!(path.points.last().unwrap().distance(at(3.6, 1.0)) < 0.01, "{path:?}");
}

#[test]
fn a_route_through_unknown_ground_takes_a_road_even_a_long_way_round() {
    let mesh = clearing(Vec::new());
    let mesh = MeshQuery::new(&mesh);
    let (costs, goal) = (Costs::plain(mesh), at(204.0, 3.0));
    let road = Road {
        points: vec![at(3.0, 3.0), at(3.0, -99.0), at(204.0, -99.0), goal],
        join_distance: 2.0,
    };
    let mut planner = Planner::default();
    let mut exit_with = |road: Option<&Road>| {
        planner.roads.update([(NodeId(1), road)], mesh.settings);
        planner.plan(&request(mesh, &costs, at(1.0, 3.0), goal), &mut PlanHistory::default()).end
    };
    let by_road = exit_with(Some(&road));
    assert!(by_road.z < -15.0 && (0.0..=8.0).contains(&by_road.x), "{by_road}");
    assert!(exit_with(None).x > 15.0);
}
