//! A convex hull. Rays are clipped by its planes, which is exact where an iterative cast is not.

use super::Aabb;
use super::shape::LocalHit;
use glam::Vec3;
use parry3d::transformation::try_convex_hull;

pub struct Hull {
    pub(super) bounds: Aabb,
    pub(super) vertices: Vec<Vec3>,
    pub(super) faces: Vec<[u32; 3]>,
    planes: Vec<(Vec3, f32)>,
}

impl Hull {
    /// `None` if the points are not finite or enclose no volume.
    pub fn new(points: &[Vec3]) -> Option<Self> {
        if points.len() < 4 || !points.iter().all(|point| point.is_finite()) {
            return None;
        }
        let (vertices, faces) = try_convex_hull(points).ok()?;
        let mut hull = Self {
            bounds: Aabb::from_points(points.iter().copied()),
            vertices,
            faces,
            planes: Vec::new(),
        };
        let (center, size) = (hull.center(), hull.bounds.extents().max_element());
        for face in &mut hull.faces {
            let [a, b, c] = face.map(|index| hull.vertices[index as usize]);
            let Some(mut normal) = (b - a).cross(c - a).try_normalize() else { continue };
            if normal.dot(a - center) < 0.0 {
                face.swap(1, 2);
                normal = -normal;
            }
            // A sliver's normal is imprecise; taken through the outermost vertex, it still cuts nothing off.
            let distance =
                hull.vertices.iter().map(|vertex| vertex.dot(normal)).fold(f32::MIN, f32::max);
            if distance - center.dot(normal) < size * 1e-5 {
                return None;
            }
            if !hull.planes.iter().any(|(other, _)| other.abs_diff_eq(normal, 1e-5)) {
                hull.planes.push((normal, distance));
            }
        }
        (hull.planes.len() >= 4).then_some(hull)
    }

    pub(super) fn center(&self) -> Vec3 {
        self.vertices.iter().sum::<Vec3>() / self.vertices.len() as f32
    }

    pub(super) fn cast(&self, from: Vec3, to: Vec3) -> Option<LocalHit> {
        let (mut entry, mut exit) = (LocalHit { share: -1.0, normal: Vec3::ZERO }, 1.0f32);
        for &(normal, distance) in &self.planes {
            let (start, end) = (normal.dot(from) - distance, normal.dot(to) - distance);
            let share = start / (start - end);
            match (start > 0.0, end > 0.0) {
                (true, true) => return None,
                (true, false) if share > entry.share => entry = LocalHit { share, normal },
                (false, true) => exit = exit.min(share),
                _ => {}
            }
        }
        (0.0..=exit).contains(&entry.share).then_some(entry)
    }
}
