use super::navmesh::NavMesh;
use super::polygon::NONE;
use super::zone::{Zone, ZoneRole};
use crate::base::{NodeId, flat_distance};
use crate::nav::testing::{bake, floor, small_tiles};
use crate::testing::{block, point, seeded};
use glam::Vec2;
use proptest::prelude::*;

/// The area of the polygons, and the length of the edges that lead nowhere.
fn measure(mesh: &NavMesh) -> [f32; 2] {
    mesh.polygon_numbers().fold([0.0; 2], |[area, walls], index| {
        let outline = &mesh.polygon(index).outline;
        let edges = mesh.exits(index).iter().filter(|exit| exit.twin != NONE);
        let portals = edges.map(|exit| mesh.portal(exit.portal));
        let open: f32 = portals.map(|portal| flat_distance(portal.left, portal.right)).sum();
        let perimeter: f32 = outline.edges().map(|(a, b)| flat_distance(a, b)).sum();
        [area + outline.area(), walls + perimeter - open]
    })
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn zones_mark_what_they_cover_and_leave_the_mesh_whole(
        crates in prop::collection::vec((point(12.0), 0.2f32..2.0), 0..12),
        zones in prop::collection::vec((point(12.0), 0.3f32..4.0, 0.0f32..7.0), 1..10),
        samples in prop::collection::vec(point(14.0), 300),
    ) {
        let crates = crates.iter().map(|&(at, height)| block([at.x, 0.0, at.z], [at.x + 2.0, height, at.z + 1.0]));
        let (mut mesh, _) = bake(small_tiles(), crates.chain([floor()]).collect(), &[]);
        let (before, count) = (measure(&mesh), mesh.polygon_count());
        let zones = Vec::from_iter(zones.iter().map(|&(at, radius, angle)| {
            Zone::around(ZoneRole::Obstacle, &[at], (Vec2::from_angle(angle), 8), radius, [-1.0, 3.0])
        }));
        for (zone, node) in zones.iter().zip(1..) {
            mesh.set_zones(NodeId(node), vec![zone.clone()]);
            while mesh.restamp().is_some() {}
        }
        let after = measure(&mesh);
        prop_assert!((after[0] - before[0]).abs() < 0.05 && (after[1] - before[1]).abs() < 0.2, "{:?} from {:?}", after, before);
        for at in samples.into_iter().filter_map(|sample| mesh.locate(sample.with_y(0.0), 0.0, 1.0, 3.0)) {
            let depth_in = |zone: &Zone| zone.depths().map(|depth| depth(at.point)).fold(f32::MAX, f32::min);
            let depth = zones.iter().map(depth_in).fold(f32::MIN, f32::max);
            prop_assert!(depth.abs() < 0.1 || mesh.zone_of(at.polygon.index).is_some() == (depth > 0.0), "{} is {} inside", at.point, depth);
        }
        (1..=zones.len()).for_each(|node| mesh.set_zones(NodeId(node as u64), Vec::new()));
        while mesh.restamp().is_some() {}
        prop_assert_eq!(mesh.polygon_count(), count);
        prop_assert!(mesh.polygon_numbers().all(|index| mesh.zone_of(index).is_none()));
    }
}
