//! Links that a game places: their courses, how they are tied to the mesh, and the paths over them.

use super::{Link, LinkFlags, LinkKind, LinkSource, NavMesh, TileKey};
use crate::base::NodeId;
use crate::base::random_testing::{Scatter, assert_near, for_seeds};
use crate::collision::CollisionCache;
use crate::nav::bake::TileJob;
use crate::nav::query::oracle_testing::{at, flat_mesh, request, wall};
use crate::nav::query::{Costs, MeshQuery, PathStatus, PlanHistory, Planner};
use crate::nav::testing::path;
use glam::Vec3;

const SOURCE: LinkSource = LinkSource::Node(NodeId(7));
const WEST: [f32; 3] = [-6.0, 0.0, 2.0];
const EAST: [f32; 3] = [6.0, 0.0, 2.0];

/// A level that a wall of 2 m cuts in two from north to `south_end`.
fn divided(south_end: f32, links: Vec<Link>) -> NavMesh {
    let mut mesh = flat_mesh(vec![wall([-1.0, -20.0], [1.0, south_end])], &[]);
    mesh.set_links(SOURCE, links);
    mesh
}

fn eastward(kind: LinkKind) -> Link {
    Link::new(kind, at(-2.0, 2.0), at(2.0, 2.0))
}

#[test]
fn every_kind_of_course_leads_from_start_to_end_without_a_gap_and_costs_its_length() {
    for_seeds(20, |random| {
        for kind in LinkKind::ALL {
            let link = Link::new(kind, random.point(5.0), random.point(5.0));
            let points = Vec::from_iter((0..).map_while(|step| link.point_at(step as f32 * 0.01)));
            assert!(
                points[0].distance(link.from) < 1e-4
                    && points[points.len() - 1].distance(link.to) < 0.011
            );
            assert!(points.windows(2).all(|pair| pair[0].distance(pair[1]) < 0.0101));
            assert_near(link.cost(), points.len() as f32 * 0.01, 0.011);
        }
    });
}

#[test]
fn a_jump_arches_and_a_drop_or_a_climb_goes_round_the_edge() {
    let (top, foot) = (Vec3::new(0.0, 2.0, 0.0), at(1.0, 0.0));
    let over_the_foot = Vec3::new(1.0, 2.0, 0.0);
    assert_eq!(Link::new(LinkKind::Drop, top, foot).course()[..], [top, over_the_foot, foot]);
    assert_eq!(Link::new(LinkKind::Climb, foot, top).course()[..], [foot, over_the_foot, top]);
    let peak = |link: Link| link.course().iter().map(|point| point.y).fold(0.0, f32::max);
    assert!(peak(eastward(LinkKind::Jump)) > 0.25);
    assert_eq!(peak(eastward(LinkKind::Jump).level()), 0.0);
}

#[test]
fn a_link_leads_one_way_and_shows_in_the_path_with_its_kind_and_cost() {
    let mesh = divided(20.0, vec![Link { extra_cost: 5.0, ..eastward(LinkKind::Bridge) }]);
    let there = path(&mesh, WEST, EAST);
    assert_eq!(there.points, [-6.0, -2.0, 2.0, 6.0].map(|x| at(x, 2.0)));
    assert_eq!(there.link_kinds, [LinkKind::Walk, LinkKind::Bridge, LinkKind::Walk]);
    assert_eq!((there.length, there.cost), (12.0, 17.0));
    assert_eq!(path(&mesh, EAST, WEST).status, PathStatus::Unreachable);
}

#[test]
fn a_link_is_taken_until_its_cost_makes_the_way_round_cheaper() {
    // The way round is about 18 m, and the way over the link 12 m.
    let is_taken = |extra_cost| {
        let mesh = divided(8.0, vec![Link { extra_cost, ..eastward(LinkKind::Bridge) }]);
        path(&mesh, WEST, EAST).link_kinds.contains(&LinkKind::Bridge)
    };
    assert_eq!([0.0, 4.0, 9.0].map(is_taken), [true, true, false]);
}

#[test]
fn a_traveller_takes_only_the_kinds_of_link_that_it_is_allowed_and_any_walk() {
    for kind in &LinkKind::ALL[..6] {
        let mesh = divided(20.0, vec![eastward(*kind)]);
        let mesh = MeshQuery::new(&mesh);
        for allowed in &LinkKind::ALL[..6] {
            let costs = Costs::new(mesh, allowed.flag(), |_| (1.0, 0.0));
            let status =
                Planner::default().find_path(mesh, &costs, WEST.into(), EAST.into()).status;
            let may_cross = kind == allowed || *kind == LinkKind::Walk;
            assert_eq!(status == PathStatus::Complete, may_cross, "{kind:?} with {allowed:?}");
        }
    }
}

#[test]
fn an_end_within_about_a_metre_of_the_mesh_snaps_to_it_and_a_further_one_does_not() {
    let start_of = |x: f32| {
        let mut mesh = flat_mesh(vec![wall([-5.0, -20.0], [5.0, 20.0])], &[]);
        mesh.set_links(SOURCE, vec![Link::new(LinkKind::Jump, at(x, 2.0), at(7.0, 2.0))]);
        mesh.links().next().map(|placed| placed.link.from.x)
    };
    assert_near(start_of(-4.4).unwrap(), -5.4, 0.01);
    assert_eq!(start_of(-3.5), None);
}

#[test]
fn a_link_is_untied_while_the_tile_of_an_end_is_dropped_and_comes_back_with_its_id() {
    let mut mesh = divided(20.0, vec![eastward(LinkKind::Jump)]);
    let (before, key) = (mesh.links().next().unwrap(), TileKey { x: 0, z: 0 });
    mesh.drop_tile(key);
    assert_eq!(mesh.link(before.id), None);
    let cache = CollisionCache::from_iter([wall([-1.0, -20.0], [1.0, 20.0])]);
    mesh.install(TileJob::new(key, mesh.settings, &cache, [].iter()).bake());
    assert_eq!(mesh.link(before.id), Some(before));
    assert_eq!(path(&mesh, WEST, EAST).status, PathStatus::Complete);
}

#[test]
fn closing_one_of_two_links_between_the_same_regions_leaves_the_other_open() {
    let links = [0.0, 3.0].map(|z| eastward(LinkKind::Jump).shifted(Vec3::Z * z));
    let mut mesh = divided(20.0, links.to_vec());
    let statuses = Vec::from_iter(mesh.links()).into_iter().map(|placed| {
        mesh.set_link_flags(placed.id, placed.link.flags | LinkFlags::CLOSED);
        (MeshQuery::new(&mesh).link_count(), path(&mesh, WEST, EAST).status)
    });
    assert_eq!(Vec::from_iter(statuses), [(1, PathStatus::Complete), (0, PathStatus::Unreachable)]);
}

#[test]
fn a_corridor_goes_stale_when_its_own_link_closes_and_not_when_another_comes() {
    let jump = eastward(LinkKind::Jump);
    let mut mesh = divided(20.0, vec![jump]);
    let (query, costs) = (MeshQuery::new(&mesh), Costs::plain(MeshQuery::new(&mesh)));
    let plan = Planner::default()
        .plan(&request(query, &costs, WEST.into(), EAST.into()), &mut PlanHistory::default());
    assert!(!mesh.set_links(SOURCE, vec![jump]), "nothing differs");
    assert!(mesh.set_links(SOURCE, vec![jump, jump.shifted(Vec3::Z * 9.0)]));
    assert!(MeshQuery::new(&mesh).still_has(&plan.steps));
    mesh.set_links(SOURCE, vec![Link { flags: LinkFlags::CLOSED, ..jump }]);
    assert!(!MeshQuery::new(&mesh).still_has(&plan.steps));
}
