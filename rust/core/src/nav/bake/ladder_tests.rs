//! Where a ladder can be got on and off.

use super::Ladder;
use crate::base::{Filter, NodeId};
use crate::collision::Collider;
use crate::nav::mesh::{LinkKind, LinkSource, NavMesh};
use crate::nav::query::PathStatus;
use crate::nav::testing::{bake, path, small_tiles};
use crate::testing::block;
use glam::Vec3;
use std::collections::BTreeSet;

fn with_ladder(level: Vec<Collider>, foot: [f32; 3], tip: [f32; 3]) -> NavMesh {
    let (mut mesh, cache) = bake(small_tiles(), level, &[]);
    let links = Ladder { foot: foot.into(), tip: tip.into() }.links(
        &mesh,
        Filter::ALL,
        &mut cache.ground(),
    );
    mesh.set_links(LinkSource::Node(NodeId(5)), links);
    mesh
}

fn yard() -> Collider {
    block([-7.0, -1.0, -7.0], [7.0, 0.0, 7.0])
}

/// A house of 4 m whose west wall is at x = 2.
fn house() -> Vec<Collider> {
    vec![yard(), block([2.0, 0.0, 1.0], [6.0, 4.0, 6.0])]
}

const STREET: [f32; 3] = [-4.0, 0.0, 3.0];
const ROOF: [f32; 3] = [4.0, 4.0, 3.0];

fn takes(mesh: &NavMesh, kind: LinkKind, from: [f32; 3], to: [f32; 3]) -> bool {
    let path = path(mesh, from, to);
    path.status == PathStatus::Complete && path.link_kinds.contains(&kind)
}

#[test]
fn an_upright_or_a_leaning_ladder_leads_up_and_down_whichever_end_is_its_foot() {
    for (foot, tip) in [([1.95, 0.0, 3.0], [1.95, 4.2, 3.0]), ([0.3, 0.0, 3.0], [2.0, 4.2, 3.0])] {
        for mesh in [with_ladder(house(), foot, tip), with_ladder(house(), tip, foot)] {
            assert!(takes(&mesh, LinkKind::Ladder, STREET, ROOF), "from {foot:?}");
            assert!(takes(&mesh, LinkKind::Ladder, ROOF, STREET), "from {foot:?}");
        }
    }
}

#[test]
fn a_climber_hangs_in_front_of_the_rungs_and_not_in_the_wall() {
    let mesh = with_ladder(house(), [1.95, 0.0, 3.0], [1.95, 4.2, 3.0]);
    assert!(mesh.links().count() >= 2);
    for placed in mesh.links() {
        for feet in (0..).map_while(|step| placed.link.point_at(step as f32 * 0.1)) {
            assert!(feet.x < 1.7 || feet.y > 3.9, "{feet} of {placed:?}");
        }
    }
}

#[test]
fn a_ladder_that_is_too_short_or_stands_off_from_the_roof_links_nothing() {
    assert_eq!(with_ladder(house(), [1.95, 0.0, 3.0], [1.95, 3.0, 3.0]).links().count(), 0);
    assert_eq!(with_ladder(house(), [0.5, 0.0, 3.0], [0.5, 4.2, 3.0]).links().count(), 0);
}

#[test]
fn nobody_gets_off_through_a_wall_at_the_top() {
    let mut level = house();
    level.push(block([2.0, 4.0, 1.0], [2.05, 7.0, 6.0]));
    let mesh = with_ladder(level, [1.95, 0.0, 3.0], [1.95, 4.2, 3.0]);
    assert_eq!(path(&mesh, STREET, ROOF).status, PathStatus::Unreachable);
}

#[test]
fn a_plank_over_a_gap_is_a_bridge_both_ways() {
    let banks =
        vec![block([-7.0, -1.0, 1.0], [-2.0, 0.0, 6.0]), block([2.0, -1.0, 1.0], [7.0, 0.5, 6.0])];
    let mesh = with_ladder(banks, [-2.5, 0.0, 3.0], [2.5, 0.6, 3.0]);
    assert!(takes(&mesh, LinkKind::Bridge, STREET, [5.0, 0.5, 3.0]));
    assert!(takes(&mesh, LinkKind::Bridge, [5.0, 0.5, 3.0], STREET));
}

fn tower(storeys: u8) -> NavMesh {
    let heights = (0..storeys).map(|storey| f32::from(storey) * 3.0);
    let balconies = heights.map(|y| block([2.0, y - 0.2, 1.0], [6.0, y, 6.0]));
    with_ladder(balconies.collect(), [1.9, 0.0, 3.0], [1.9, f32::from(storeys) * 3.0, 3.0])
}

#[test]
fn a_ladder_past_several_balconies_leads_from_each_to_each_other_in_one_climb() {
    let mesh = tower(4);
    for (from, to) in (0..16).map(|pair| (pair / 4, pair % 4)).filter(|(from, to)| from != to) {
        let [start, goal] = [from, to].map(|storey| Vec3::new(4.0, storey as f32 * 3.0, 3.0));
        let path = path(&mesh, start.into(), goal.into());
        let climbs = path.link_kinds.iter().filter(|&&kind| kind == LinkKind::Ladder).count();
        assert_eq!((path.status, climbs), (PathStatus::Complete, 1), "from {from} to {to}");
    }
}

#[test]
fn a_ladder_is_got_on_at_sixteen_places_at_most() {
    let mesh = tower(24);
    let storeys =
        BTreeSet::from_iter(mesh.links().map(|placed| (placed.link.from.y / 3.0).round() as i32));
    assert_eq!(storeys.len(), 16);
    assert!(storeys.contains(&0) && storeys.contains(&23), "both its ends are of use: {storeys:?}");
}
