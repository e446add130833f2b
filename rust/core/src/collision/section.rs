//! Cuts the colliders round an eye with a level plane, which gives the edges that bound what the eye sees.

use super::Aabb;
use super::cache::CollisionCache;
use super::collider::Collider;
use super::flat::Cover;
use super::shape::Shape;
use crate::base::Filter;
use glam::{Vec2, Vec3, Vec3Swizzles};
use std::f32::consts::TAU;

/// The number of corners of a circle's polygon.
const CIRCLE_CORNERS: usize = 16;

/// An edge's two ends as offsets from the eye, in X and Z. Seen from the eye, the angle rises from the first to the second.
pub type FacingEdge = [Vec2; 2];

/// Collects the edges that face an eye.
struct Section<'a> {
    eye: Vec3,
    edges: &'a mut Vec<FacingEdge>,
}

impl Section<'_> {
    /// Adds the edges of a ring that has its inside to the right.
    fn add_ring(&mut self, ring: &[Vec3]) {
        let Some(mut last) = ring.last().map(|&corner| (corner - self.eye).xz()) else { return };
        for corner in ring.iter().map(|&corner| (corner - self.eye).xz()) {
            if corner.perp_dot(last) > 0.0 {
                self.edges.push([corner, last]);
            }
            last = corner;
        }
    }

    fn add_triangle(&mut self, corners: [Vec3; 3], is_two_sided: bool) {
        let [a, b, c] = corners.map(|corner| corner - self.eye);
        let crossing = |(from, to): (Vec3, Vec3)| {
            ((from.y > 0.0) != (to.y > 0.0)).then(|| from.lerp(to, from.y / (from.y - to.y)).xz())
        };
        let mut ends = [(a, b), (b, c), (c, a)].into_iter().filter_map(crossing);
        let Some((first, second)) = ends.next().zip(ends.next()) else { return };
        if is_two_sided || (b - a).cross(c - a).dot(a) < 0.0 {
            self.edges.push(if first.perp_dot(second) > 0.0 {
                [first, second]
            } else {
                [second, first]
            });
        }
    }

    /// Adds a box or a round shape that stands upright. Returns false for any other collider.
    fn add_upright(&mut self, collider: &Collider) -> bool {
        let axes = collider.to_world.matrix3;
        if axes.x_axis.y.abs().max(axes.z_axis.y.abs()) > 1e-6 || axes.y_axis.y <= 0.0 {
            return false;
        }
        let height = collider.to_local.transform_point3(self.eye).y;
        let place = |at: Vec2| collider.to_world.transform_point3(Vec3::new(at.x, height, at.y));
        let (radius, half_length) = match *collider.shape {
            // A collider's bounds are a little too large, so one that ends just short of the eye's height gets here.
            Shape::Box { half_size } if height.abs() > half_size.y => return true,
            Shape::Cylinder { height: length, .. } if height.abs() > length / 2.0 => return true,
            Shape::Box { half_size } => {
                let signs = [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]];
                self.add_ring(&signs.map(|sign| place(Vec2::from(sign) * half_size.xz())));
                return true;
            }
            Shape::Sphere { radius } => (radius, 0.0),
            Shape::Capsule { radius, height } => (radius, height / 2.0 - radius),
            Shape::Cylinder { radius, .. } => (radius, f32::INFINITY),
            _ => return false,
        };
        let into_cap = (height.abs() - half_length).max(0.0);
        let radius = (radius * radius - into_cap * into_cap).max(0.0).sqrt();
        let corner = |index: usize| {
            place(Vec2::from_angle(index as f32 * TAU / CIRCLE_CORNERS as f32) * radius)
        };
        self.add_ring(&std::array::from_fn::<_, CIRCLE_CORNERS, _>(corner));
        true
    }
}

impl CollisionCache {
    /// Replaces `edges` with those that face an eye at its height, within `region`. Returns false if only the engine
    /// can tell what blocks sight there.
    pub fn edges_facing(
        &self,
        eye: Vec3,
        region: &Aabb,
        filter: Filter,
        edges: &mut Vec<FacingEdge>,
    ) -> bool {
        edges.clear();
        let mut section = Section { eye, edges };
        for collider in self.within(region).filter(|collider| collider.owner.meets(filter)) {
            match &*collider.shape {
                // The cache holds a 2D platform's shapes as a floor, so it cannot tell whether they block.
                Shape::Flat(flat)
                    if flat.cover != Cover::Wall && collider.owner.fixture.is_some() =>
                {
                    return false;
                }
                Shape::Flat(flat) if flat.cover != Cover::Wall => {}
                Shape::Flat(_) if filter.passes_one_way && collider.has_one_way_shape() => {}
                Shape::Flat(_) => collider.for_each_ring(region, |ring| section.add_ring(ring)),
                _ if !collider.is_ready() => return false,
                _ if section.add_upright(collider) => {}
                shape => {
                    let is_two_sided = matches!(shape, Shape::Mesh(mesh) if mesh.two_sided);
                    collider.for_each_triangle(region, |corners| {
                        section.add_triangle(corners, is_two_sided)
                    });
                }
            }
        }
        filter.mask & self.incomplete_layers == 0
    }
}
