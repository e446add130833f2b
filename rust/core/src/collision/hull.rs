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
    /// The hull was given no thickness, which the physics engines treat in their own ways.
    pub(super) is_flat: bool,
}

impl Hull {
    /// Makes a thin plate of points that lie in one plane. Returns `None` if they enclose no area.
    pub fn flat(points: &[Vec3]) -> Option<Self> {
        /// Half the plate's thickness, in the shape's own units.
        const HALF_THICKNESS: f32 = 5e-4;
        let first = *points.first()?;
        let longest = |a: &Vec3, b: &Vec3| a.length_squared().total_cmp(&b.length_squared());
        let along = points.iter().map(|point| point - first).max_by(longest)?;
        let normals = points.iter().map(|point| along.cross(point - first));
        let normal = normals.max_by(longest)?.try_normalize()?;
        // The hull of a thick prism is well conditioned, and is pressed flat afterwards.
        let lift = normal * along.length();
        let onto_plane = |point: Vec3| point - normal * normal.dot(point - first);
        let prism = points.iter().flat_map(|&point| [lift, -lift].map(|by| onto_plane(point) + by));
        let mut hull = Self::new(&prism.collect::<Vec<_>>())?;
        for vertex in &mut hull.vertices {
            let side = normal.dot(*vertex - first).signum();
            *vertex = onto_plane(*vertex) + normal * side * HALF_THICKNESS;
        }
        for (normal, distance) in &mut hull.planes {
            *distance =
                hull.vertices.iter().map(|vertex| vertex.dot(*normal)).fold(f32::MIN, f32::max);
        }
        let bounds = Aabb::from_points(hull.vertices.iter().copied());
        Some(Self { bounds, is_flat: true, ..hull })
    }

    /// Returns `None` if the points are not finite or enclose no volume.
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
            is_flat: false,
        };
        let center = hull.center();
        let size = hull.bounds.extents().max_element();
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

    pub(super) fn contains(&self, point: Vec3) -> bool {
        self.planes.iter().all(|&(normal, distance)| normal.dot(point) <= distance)
    }

    pub(super) fn center(&self) -> Vec3 {
        self.vertices.iter().sum::<Vec3>() / self.vertices.len() as f32
    }

    pub(super) fn cast(&self, from: Vec3, to: Vec3) -> Option<LocalHit> {
        let mut entry = LocalHit { share: -1.0, normal: Vec3::ZERO };
        let mut exit = 1.0f32;
        for &(normal, distance) in &self.planes {
            let start = normal.dot(from) - distance;
            let end = normal.dot(to) - distance;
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
