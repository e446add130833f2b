//! A triangle mesh with a bounding-volume hierarchy. Making one takes a single pass over its corners, and the
//! hierarchy waits for its first use.

use super::Aabb;
use super::cache::{Buffer, common_ends, leaves_along};
use super::digest::digest_of;
use super::shape::{LocalHit, cast_triangle};
use crate::base::Digest;
use glam::{Vec3, Vec3A};
use parry3d::bounding_volume::BoundingVolume;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use std::sync::OnceLock;

/// A tree over more triangles than this takes too long to build in a tick.
const QUICK_TRIANGLES: usize = 2000;

pub struct Mesh {
    pub(super) bounds: Aabb,
    triangles: Buffer<[Vec3; 3]>,
    is_clockwise: bool,
    pub(super) two_sided: bool,
    is_closed: OnceLock<bool>,
    digest: OnceLock<u64>,
    tree: OnceLock<Bvh>,
}

fn normal_of([a, b, c]: &[Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a)
}

fn has_area(triangle: &[Vec3; 3]) -> bool {
    normal_of(triangle).length_squared().is_normal()
}

/// Returns the box round the finite corners, or `None` if there is none.
fn bounds_of(triangles: &[[Vec3; 3]]) -> Option<Aabb> {
    let corners = triangles.as_flattened().iter().map(|&corner| Vec3A::from(corner));
    let (low, high) = corners
        .filter(|corner| corner.is_finite())
        .fold((Vec3A::MAX, Vec3A::MIN), |(low, high), corner| (low.min(corner), high.max(corner)));
    (low.x <= high.x).then(|| Aabb::new(low.into(), high.into()))
}

impl Mesh {
    /// Makes a mesh whose fronts are anticlockwise. Degenerate triangles are ignored. Returns `None` if all
    /// are degenerate.
    pub fn new(triangles: impl IntoIterator<Item = [Vec3; 3]>, two_sided: bool) -> Option<Self> {
        let mesh = Self::clockwise(Box::new(Vec::from_iter(triangles)), two_sided)?;
        Some(Self { is_clockwise: false, ..mesh })
    }

    /// Makes a mesh as [`Self::new`] does, with fronts as Godot winds them.
    pub fn clockwise(triangles: Buffer<[Vec3; 3]>, two_sided: bool) -> Option<Self> {
        let all = (*triangles).as_ref();
        if !all.iter().any(has_area) {
            return None;
        }
        Some(Self {
            bounds: bounds_of(all)?,
            triangles,
            is_clockwise: true,
            two_sided,
            is_closed: OnceLock::new(),
            digest: OnceLock::new(),
            tree: OnceLock::new(),
        })
    }

    fn stored(&self) -> &[[Vec3; 3]] {
        (*self.triangles).as_ref()
    }

    fn wound(&self, [a, b, c]: [Vec3; 3]) -> [Vec3; 3] {
        if self.is_clockwise { [a, c, b] } else { [a, b, c] }
    }

    fn pick(&self, indices: impl Iterator<Item = u32>) -> impl Iterator<Item = [Vec3; 3]> {
        let stored = self.stored();
        indices.map(move |index| self.wound(stored[index as usize]))
    }

    pub fn triangle_count(&self) -> usize {
        self.stored().len()
    }

    /// Returns the triangle with this number, or the next one that has an area.
    pub(super) fn sample(&self, number: usize) -> [Vec3; 3] {
        let (before, after) = self.stored().split_at(number % self.triangle_count());
        self.wound(after.iter().chain(before).copied().find(has_area).unwrap_or_default())
    }

    pub(super) fn digest(&self) -> u64 {
        let each = || self.stored().iter().map(|&triangle| digest_of(&self.wound(triangle)));
        *self.digest.get_or_init(|| Digest::default().all(each()).finish())
    }

    /// Whether a query can be answered without a long wait.
    pub(super) fn is_indexed(&self) -> bool {
        self.tree.get().is_some() || self.triangle_count() <= QUICK_TRIANGLES
    }

    pub(super) fn tree(&self) -> &Bvh {
        self.tree.get_or_init(|| {
            let sound = self.stored().iter().enumerate().filter(|(_, triangle)| has_area(triangle));
            let leaves =
                sound.map(|(index, &triangle)| (index, Aabb::from_points(triangle).loosened(1e-4)));
            Bvh::from_iter(BvhBuildStrategy::Binned, leaves)
        })
    }

    /// Whether the mesh has no opening and faces outward. The area-weighted normals of such a surface add up
    /// to zero.
    fn is_closed(&self) -> bool {
        *self.is_closed.get_or_init(|| {
            // The sums are doubles, because there can be millions of triangles.
            let mut sum = [0.0f64; 3];
            let mut area = 0.0;
            let mut volume = 0.0;
            for triangle in self.stored().iter().filter(|triangle| has_area(triangle)) {
                let normal = normal_of(&self.wound(*triangle));
                (0..3).for_each(|axis| sum[axis] += f64::from(normal[axis]));
                area += f64::from(normal.length());
                volume += f64::from(normal.dot(triangle[0] - self.bounds.center()));
            }
            volume > 0.0 && sum.iter().all(|part| part.abs() < 1e-4 * area)
        })
    }

    pub(super) fn triangles_in<'a>(&'a self, region: &'a Aabb) -> impl Iterator<Item = [Vec3; 3]> {
        self.pick(self.tree().intersect_aabb(region))
    }

    /// Whether a point is inside the mesh. A ray from inside leaves more often than it enters, even if the
    /// mesh's parts overlap.
    pub(super) fn encloses(&self, point: Vec3) -> bool {
        // Two rays have to agree, because one that passes through an edge counts both its triangles.
        let rays = [Vec3::new(0.013, 1.0, 0.021), Vec3::new(-0.017, 1.0, 0.011)];
        self.is_closed()
            && rays.into_iter().all(|direction| {
                let outward = direction * self.bounds.extents().length();
                let hits = self
                    .pick(leaves_along(self.tree(), point, point + outward))
                    .filter_map(|triangle| cast_triangle(triangle, point, point + outward));
                hits.map(|hit| hit.normal.dot(outward).signum()).sum::<f32>() > 0.0
            })
    }

    pub(super) fn cast(&self, from: Vec3, to: Vec3) -> Option<LocalHit> {
        self.pick(leaves_along(self.tree(), from, to))
            .filter_map(|triangle| cast_triangle(triangle, from, to))
            .filter(|hit| self.two_sided || hit.normal.dot(to - from) < 0.0)
            .min_by(|a, b| a.share.total_cmp(&b.share))
    }

    /// Returns a box round the triangles that only one of two meshes has, or `None` if they are the same.
    pub(super) fn difference(&self, other: &Self) -> Option<Aabb> {
        if (self.two_sided, self.is_clockwise) != (other.two_sided, other.is_clockwise) {
            return Some(self.bounds.merged(&other.bounds));
        }
        let ours = self.stored();
        let theirs = other.stored();
        let (head, tail) = common_ends(ours, theirs, PartialEq::eq);
        [ours, theirs]
            .into_iter()
            .filter_map(|triangles| bounds_of(&triangles[head..triangles.len() - tail]))
            .reduce(|a, b| a.merged(&b))
    }
}
