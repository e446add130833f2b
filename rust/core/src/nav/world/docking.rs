//! Finds where the edge of a platform navmesh meets the ground or another platform navmesh.

use super::platform_mesh::PlatformNavmesh;
use crate::base::{Filter, NodeId, OFF_GRID, Occluders, flat_distance};
use crate::collision::{BoundingVolume, CollisionCache};
use crate::nav::mesh::{BakeSettings, Location};
use crate::nav::query::{BoardingLink, BoardingPoint, MeshQuery};
use glam::{Affine3A, Vec3};

/// Agent radii along an edge that one boarding link serves.
const REACH: f32 = 15.0;

/// The ground, or a platform navmesh in one of its poses.
#[derive(Clone, Copy)]
pub(super) struct Shore<'a> {
    pub platform_mesh: Option<(NodeId, &'a PlatformNavmesh)>,
    pub stop: Option<(usize, Vec3)>,
    pub pose: Affine3A,
    pub mesh: MeshQuery<'a>,
    pub colliders: &'a CollisionCache,
}

impl<'a> Shore<'a> {
    pub fn ground(mesh: MeshQuery<'a>, colliders: &'a CollisionCache) -> Self {
        Self { platform_mesh: None, stop: None, pose: Affine3A::IDENTITY, mesh, colliders }
    }

    pub fn platform_stops(
        node: NodeId,
        platform_mesh: &'a PlatformNavmesh,
    ) -> impl Iterator<Item = Self> {
        let mesh = platform_mesh.mesh();
        let colliders = &platform_mesh.colliders;
        platform_mesh.platform_stops().map(move |(stop, pose)| Self {
            platform_mesh: Some((node, platform_mesh)),
            stop,
            pose,
            mesh,
            colliders,
        })
    }

    pub fn is_near(&self, other: &Self) -> bool {
        let bounds = |shore: &Self| shore.platform_mesh?.1.bounds_at(&shore.pose);
        let margin = self.mesh.settings.setback();
        bounds(self).zip(bounds(other)).is_some_and(|(a, b)| a.loosened(margin).intersects(&b))
    }

    fn blocks(&self, from: Vec3, to: Vec3) -> bool {
        let to_own = self.pose.inverse();
        let [from, to] = [from, to].map(|end| to_own.transform_point3(end) + OFF_GRID);
        let filter = Filter::new(self.mesh.settings.mask, &[]);
        self.colliders.ground().blocker(from, to, filter).is_some()
    }

    /// A little way in from the edge, along a direction in the world.
    fn boarding_point(&self, at: Location, inward: Vec3) -> BoardingPoint {
        let inset = self.pose.inverse().transform_vector3(inward) * self.mesh.settings.agent_radius;
        let point = self.mesh.slide(at, at.point + inset / 2.0).point;
        let island = self.platform_mesh.map_or(0, |(_, platform_mesh)| platform_mesh.island_of(at));
        BoardingPoint {
            platform_mesh: self.platform_mesh.map(|(node, _)| node),
            stop: self.stop,
            island,
            point,
        }
    }
}

/// Whether there is floor under a step between two points, and nothing in its way.
fn is_walkable(from: Vec3, to: Vec3, settings: &BakeSettings, shores: [&Shore; 3]) -> bool {
    let is_blocked = |from, to| shores.iter().any(|shore| shore.blocks(from, to));
    let knee = Vec3::Y * (settings.max_step + settings.cell_size);
    if settings.plane.is_some() {
        // Whatever a raft floats on is a wall to those who walk.
        return !shores
            .iter()
            .any(|shore| shore.platform_mesh.is_some() && shore.blocks(from + knee, to + knee));
    }
    let head = Vec3::Y * settings.agent_height * 0.85;
    let count = (flat_distance(from, to) / settings.scale() / 0.15).ceil();
    let mut holes = (1..count as u32).map(|step| from.lerp(to, step as f32 / count));
    let longest_gap = |run: u32, at: Vec3| {
        let run = if is_blocked(at + knee, at - knee) { 0 } else { run + 1 };
        (run <= 2).then_some(run)
    };
    [knee, head].into_iter().all(|up| !is_blocked(from + up, to + up))
        && holes.try_fold(0, longest_gap).is_some()
}

/// The boarding links from a platform navmesh in one pose to a shore. `ground` is the level.
pub(super) fn boarding_links_between(
    own: &Shore,
    other: &Shore,
    ground: &Shore,
) -> Vec<BoardingLink> {
    let Some((_, platform_mesh)) = own.platform_mesh else { return Vec::new() };
    let settings = own.mesh.settings;
    let to_other = other.pose.inverse();
    let setback = settings.setback();
    let rise = settings.max_step + settings.cell_height;
    let is_free = |at: Location| !other.mesh.graph.is_in_shaft(at);
    // Each run of rim points that face the same ground.
    let mut runs: Vec<Vec<(Location, Location, Vec3)>> = Vec::new();
    for rim in &platform_mesh.rim {
        let from = own.pose.transform_point3(rim.location.point);
        let outward = own.pose.transform_vector3(rim.outward);
        let probe = to_other.transform_point3(from + outward * setback);
        let Some(landing) =
            other.mesh.graph.locate_where(probe, [1.25 * setback, rise, rise], is_free)
        else {
            continue;
        };
        let to = other.pose.transform_point3(landing.point);
        let heading = (to - from).with_y(0.0).normalize_or_zero();
        if heading.dot(outward) < 0.9 || !is_walkable(from, to, settings, [own, other, ground]) {
            continue;
        }
        let continues = |run: &&mut Vec<(Location, Location, Vec3)>| {
            let (start, end, way) = run[0];
            platform_mesh.island_of(start) == platform_mesh.island_of(rim.location)
                && way.dot(heading) > 0.5
                && start.point.distance(rim.location.point) < REACH * settings.agent_radius
                && flat_distance(other.mesh.slide(end, landing.point).point, landing.point) < 1e-2
        };
        match runs.iter_mut().find(continues) {
            Some(run) => run.push((rim.location, landing, heading)),
            None => runs.push(vec![(rim.location, landing, heading)]),
        }
    }
    let middle_of = |run: Vec<(Location, Location, Vec3)>| {
        let middle = run.iter().map(|step| step.0.point).sum::<Vec3>() / run.len() as f32;
        let (start, end, heading) =
            run.into_iter().min_by_key(|step| step.0.point.distance(middle).to_bits())?;
        let from = own.boarding_point(start, -heading);
        let to = other.boarding_point(end, heading);
        let span = other.pose.transform_point3(to.point) - own.pose.transform_point3(from.point);
        Some(BoardingLink { from, to, span })
    };
    runs.into_iter().filter_map(middle_of).collect()
}
