use super::link::{Link, LinkFlags, LinkKind, LinkSource};
use super::navmesh::NavMesh;
use super::settings::BakeSettings;
use super::tile_key::TileKey;
use crate::base::NodeId;
use crate::collision::{Collider, CollisionCache};
use crate::nav::bake::TileJob;
use crate::nav::query::{Costs, MeshQuery, PathStatus, Planner};
use crate::nav::testing::{bake, floor, path, small_tiles};
use crate::testing::block;
use glam::Vec3;

fn rebake(mesh: &mut NavMesh, colliders: Vec<Collider>) {
    let (cache, settings) = (CollisionCache::from_iter(colliders), mesh.settings);
    for key in Vec::from_iter(mesh.baked_tiles()) {
        mesh.install(TileJob::new(key, settings, &cache, [].iter()).bake());
    }
}

/// Two floors with a gap along Z, and a crate in one tile of the first.
fn islands(crate_x: f32) -> Vec<Collider> {
    vec![
        block([-15.0, -1.0, -15.0], [6.0, 0.0, 15.0]),
        block([7.5, -1.0, -15.0], [15.0, 0.0, 15.0]),
        block([crate_x, 0.0, 3.0], [crate_x + 0.5, 3.0, 3.5]),
    ]
}

#[test]
fn a_reference_survives_a_rebake_elsewhere_and_fails_cleanly_after_its_own() {
    let (mut mesh, _) = bake(small_tiles(), islands(2.0), &[]);
    let [near, far] =
        [4.0, -12.0].map(|x| mesh.locate(Vec3::new(x, 0.0, 6.0), 0.0, 0.1, 0.1).unwrap());
    let outline = mesh.resolve(far.polygon).unwrap().outline.clone();
    rebake(&mut mesh, islands(3.0));
    assert!(mesh.polygons.contains(near.polygon.index as usize), "its slot is in use again");

    let (view, mut planner) = (MeshQuery::new(&mesh), Planner::default());
    let costs = Costs::plain(view);
    assert_eq!([far, near].map(|at| view.outline(at.polygon)), [Some(&outline), None]);
    assert_eq!((view.terrain(near.polygon), view.walk_straight(near, near.point)), (None, None));
    assert_eq!(view.straight_steps(far, near, &costs, f32::MAX), None);
    assert!(!planner.connects(view, &costs, far, near));
    assert_eq!(planner.flood((view, &costs), far, 1e3).cost_to(near), None);

    mesh.reset(small_tiles());
    mesh.install(
        TileJob::new(
            TileKey { x: 0, z: 0 },
            small_tiles(),
            &CollisionCache::from_iter(islands(2.0)),
            [].iter(),
        )
        .bake(),
    );
    assert!([near, far].iter().all(|at| mesh.resolve(at.polygon).is_none()));
}

#[test]
fn a_link_keeps_its_id_through_a_rebake_and_closes_without_one() {
    let (mut mesh, _) = bake(small_tiles(), islands(2.0), &[]);
    let (source, jump) = (
        LinkSource::Node(NodeId(5)),
        Link::new(LinkKind::Jump, Vec3::new(5.0, 0.0, 6.0), Vec3::new(9.0, 0.0, 6.0)),
    );
    mesh.set_links(source, vec![jump]);
    let id = mesh.links().next().unwrap().id;
    rebake(&mut mesh, islands(3.0));
    let start = mesh.locate(jump.from, 0.0, 0.1, 0.1).unwrap().polygon;

    for (flags, status) in [
        (jump.flags | LinkFlags::CLOSED, PathStatus::Unreachable),
        (jump.flags, PathStatus::Complete),
    ] {
        assert!(mesh.set_links(source, vec![Link { flags, ..jump }]));
        assert_eq!(path(&mesh, [-9.0, 0.0, 0.0], [12.0, 0.0, 0.0]).status, status);
        assert_eq!(mesh.link(id).map(|placed| placed.link.flags), Some(flags));
        assert!(mesh.resolve(start).is_some());
    }
    mesh.set_links(source, vec![Link { extra_cost: 1.0, ..jump }]);
    assert_eq!((mesh.link(id), mesh.links().count()), (None, 1));
}

#[test]
fn generated_links_that_come_out_the_same_keep_their_ids() {
    let (mut mesh, _) =
        bake(BakeSettings { max_jump_distance: 2.5, ..small_tiles() }, islands(2.0), &[]);
    let ids = |mesh: &NavMesh| {
        Vec::from_iter(mesh.links_from(TileKey { x: 0, z: 0 }).map(|placed| placed.id))
    };
    let (before, revision) = (ids(&mesh), mesh.revision());
    rebake(&mut mesh, islands(2.3));
    assert!(!before.is_empty() && mesh.revision() != revision);
    assert_eq!(ids(&mesh), before);
}

#[test]
fn dropped_tiles_stay_small_and_leave_no_portal_behind() {
    let pillars =
        (0..170).map(|index| Vec3::new((index % 13) as f32, 0.0, (index / 13) as f32) * 2.3 - 14.0);
    let pillars = pillars.map(|at| block([at.x, 0.0, at.z], [at.x + 0.5, 1.0, at.z + 0.5]));
    let (mut mesh, _) = bake(BakeSettings::default(), pillars.chain([floor()]).collect(), &[]);
    mesh.baked_tiles().collect::<Vec<_>>().into_iter().for_each(|key| mesh.drop_tile(key));
    assert!(
        MeshQuery::new(&mesh).dropped_tile_sizes().count() == 4
            && MeshQuery::new(&mesh).dropped_tile_sizes().all(|size| size <= 1024)
    );
    assert_eq!((mesh.portals.len(), mesh.polygon_count()), (0, 0));
}
