//! A triangle mesh.

use super::shape::{LocalHit, cast_triangle};
use super::{Aabb, leaves_along};
use glam::Vec3;
use parry3d::bounding_volume::BoundingVolume;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use std::sync::OnceLock;

pub struct Mesh {
    pub(super) bounds: Aabb,
    triangles: Vec<[Vec3; 3]>,
    pub(super) two_sided: bool,
    /// It has no opening and faces outward.
    is_closed: bool,
    /// Built by the first query, which for a bake is on a worker.
    tree: OnceLock<Bvh>,
}

impl Mesh {
    /// Fronts are anticlockwise. Degenerate triangles are dropped; `None` if none is left.
    pub fn new(triangles: impl IntoIterator<Item = [Vec3; 3]>, two_sided: bool) -> Option<Self> {
        let has_area = |[a, b, c]: &[Vec3; 3]| (b - a).cross(c - a).length_squared().is_normal();
        let triangles: Vec<_> = triangles.into_iter().filter(has_area).collect();
        let bounds =
            triangles.first().map(|_| Aabb::from_points(triangles.iter().flatten().copied()))?;
        // The faces of a closed surface cancel out.
        let normals = || triangles.iter().map(|[a, b, c]| (b - a).cross(c - a));
        let volume: f32 = normals()
            .zip(&triangles)
            .map(|(normal, [a, ..])| normal.dot(a - bounds.center()))
            .sum();
        let is_closed = volume > 0.0
            && normals().sum::<Vec3>().length() < 1e-4 * normals().map(Vec3::length).sum::<f32>();
        Some(Self { bounds, triangles, two_sided, is_closed, tree: OnceLock::new() })
    }

    pub(super) fn anchor(&self) -> Vec3 {
        self.triangles[0].iter().sum::<Vec3>() / 3.0
    }

    fn tree(&self) -> &Bvh {
        self.tree.get_or_init(|| {
            let bounds =
                self.triangles.iter().map(|&triangle| Aabb::from_points(triangle).loosened(1e-4));
            Bvh::from_iter(BvhBuildStrategy::Binned, bounds.enumerate())
        })
    }

    pub(super) fn triangles_in<'a>(&'a self, region: &'a Aabb) -> impl Iterator<Item = [Vec3; 3]> {
        self.tree().intersect_aabb(region).map(|index| self.triangles[index as usize])
    }

    /// Inside a closed mesh, the first face in any direction is seen from behind.
    pub(super) fn encloses(&self, point: Vec3) -> bool {
        let outward = Vec3::new(0.01, 1.0, 0.02) * self.bounds.extents().length();
        let hits = || {
            leaves_along(self.tree(), point, point + outward).filter_map(|index| {
                cast_triangle(self.triangles[index as usize], point, point + outward)
            })
        };
        self.is_closed
            && hits()
                .min_by(|a, b| a.share.total_cmp(&b.share))
                .is_some_and(|hit| hit.normal.dot(outward) > 0.0)
    }

    pub(super) fn cast(&self, from: Vec3, to: Vec3) -> Option<LocalHit> {
        leaves_along(self.tree(), from, to)
            .filter_map(|index| cast_triangle(self.triangles[index as usize], from, to))
            .filter(|hit| self.two_sided || hit.normal.dot(to - from) < 0.0)
            .min_by(|a, b| a.share.total_cmp(&b.share))
    }
}
