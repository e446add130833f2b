//! What sound and squads ask of a world's first map.

use super::features::Features;
use super::map::MapState;
use crate::engine::existing;
use godot::builtin::Rid;
use prowl_core::glam::Vec3;
use prowl_core::pursuit::Status;

/// The ground at `to`, and the length of the walk there; `Some(None)` if there is no way on foot.
/// `None` if the world has no map.
pub fn walk_to_ground(space: Rid, from: Vec3, to: Vec3) -> Option<Option<(Vec3, f32)>> {
    let map = existing::<Features>(space)?.maps().into_iter().find(|map| map.get().is_ready)?;
    let MapState { mesh, planner, .. } = &mut *map.get_mut();
    let path = planner.find_path(mesh, &mesh.costs(0, |_| (1.0, 0.0)), from, to);
    Some(
        path.points
            .last()
            .filter(|_| path.status == Status::Complete)
            .map(|&end| (end, path.length)),
    )
}

pub fn walking_distance(space: Rid, from: Vec3, to: Vec3) -> Option<f32> {
    walk_to_ground(space, from, to)?.map(|(_, length)| length)
}
