//! The fuzz target for a 3D level: a floor with tilted solids on it, terrains and zones. A platform's navmesh
//! is baked by the same job.

use super::choices::Choices;
use super::mesh_checks::{
    EXTENT, bake, check_zones, choose_volume, choose_zones, depth_in, samples,
};
use crate::base::{NodeId, on_plane};
use crate::collision::{BoundingVolume, Collider, CollisionCache, Owner, Shape};
use crate::nav::mesh::BakeSettings;
use crate::nav::query::MeshQuery;
use glam::{Affine3A, Quat, Vec3};

/// Cells by which a terrain's outline may be off, after voxels and their simplified contours.
const OUTLINE_CELLS: f32 = 3.0;

fn solid(shape: Shape, placement: Affine3A) -> Option<Collider> {
    let shapes = [(shape.into(), Affine3A::IDENTITY)];
    Collider::of_body(&Owner::ground(NodeId(1), 1), placement, &shapes).next()
}

fn choose_solid(choices: &mut Choices) -> Option<Collider> {
    let half_size = on_plane(choices.size(0.1, 3.0)).with_y(choices.length(0.1, 3.0)) / 2.0;
    let (radius, height) = (half_size.x, 2.0 * (half_size.x + half_size.y));
    let shape = match choices.below(4) {
        0 => Shape::Capsule { radius, height },
        1 => Shape::Cylinder { radius, height },
        _ => Shape::Box { half_size },
    };
    let turn = Quat::from_rotation_y(choices.angle()) * Quat::from_rotation_x(choices.angle());
    let origin = on_plane(choices.place(EXTENT)).with_y(choices.length(0.0, 2.0));
    solid(shape, Affine3A::from_rotation_translation(turn, origin))
}

/// Panics if the bake does, or if the open floor lacks its mesh or its terrain.
pub fn bake_spatial(bytes: &[u8]) {
    let choices = &mut Choices::new(bytes);
    let zones = choose_zones(choices);
    let (mut solids, mut volumes) = (Vec::new(), Vec::new());
    while choices.has_more() {
        match choices.below(2) {
            0 => volumes.push(choose_volume(choices, volumes.len())),
            _ => solids.extend(choose_solid(choices)),
        }
    }
    let half_size = Vec3::splat(2.0 * EXTENT).with_y(0.5);
    let floor = solid(Shape::Box { half_size }, Affine3A::from_translation(Vec3::NEG_Y * 0.5));
    let settings = BakeSettings { tile_size: EXTENT, cell_size: 0.125, ..BakeSettings::default() };
    let mut mesh =
        bake(settings, &CollisionCache::from_iter(solids.iter().cloned().chain(floor)), &volumes);

    let margin = OUTLINE_CELLS * settings.cell_size;
    let near_solids = solids.iter().filter_map(Collider::bounds);
    let near_solids =
        Vec::from_iter(near_solids.map(|bounds| bounds.loosened(settings.setback() + margin)));
    let is_open = |point: &Vec3| {
        near_solids
            .iter()
            .all(|bounds| !bounds.contains_local_point(point.with_y(bounds.center().y)))
    };
    for point in samples(100).filter(is_open) {
        let ground = mesh.locate(point, 1e-3, 0.5, 0.5);
        let ground = ground.unwrap_or_else(|| panic!("{point} is open and has no mesh"));
        let travel = MeshQuery::new(&mesh).terrain(ground.polygon).map(|terrain| terrain.travel);
        if volumes.iter().all(|volume| depth_in(volume, point).abs() > margin) {
            let top = volumes.iter().rfind(|volume| depth_in(volume, point) > 0.0);
            assert_eq!(travel, Some(top.map_or(1.0, |volume| volume.terrain.travel)), "at {point}");
        }
    }
    check_zones(&mut mesh, &zones);
}
