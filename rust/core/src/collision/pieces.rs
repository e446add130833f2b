//! Splits a collider into convex pieces, each of which a plane separates from any point outside it.

use super::collider::Collider;
use super::flat::Cover;
use super::shape::Shape;
use super::{Aabb, BoundingVolume};
use glam::{Vec3, Vec3A};
use parry3d::query::PointQuery;
use parry3d::shape::{Segment, Triangle};

/// The cosine under which two axes count as perpendicular.
const SQUARE: f32 = 1e-5;

#[derive(Clone, Copy)]
pub enum Piece<'a> {
    /// A whole box, round shape or half-space.
    Primitive(&'a Collider),
    Triangle([Vec3; 3]),
    /// One edge of a 2D shape.
    Edge([Vec3; 2]),
}

/// A plane that touches a piece, and has all of the piece behind it.
#[derive(Clone, Copy, Debug)]
pub struct Separation {
    /// The unit direction from the piece to the point.
    pub normal: Vec3,
    /// How far the point is from the plane.
    pub distance: f32,
}

impl Piece<'_> {
    /// The plane between the piece and a point. `None` if the point is in the piece.
    #[inline]
    pub fn separation(&self, point: Vec3) -> Option<Separation> {
        // Corners are measured from the point, so that precision does not fall far from the world's origin.
        let gap = match *self {
            Self::Primitive(collider) => return collider.separation(point),
            Self::Triangle([a, b, c]) => {
                -Triangle::new(a - point, b - point, c - point)
                    .project_local_point(Vec3::ZERO, true)
                    .point
            }
            Self::Edge([a, b]) => {
                -Segment::new(a - point, b - point).project_local_point(Vec3::ZERO, true).point
            }
        };
        let (normal, distance) = gap.normalize_and_length();
        (distance > 0.0).then_some(Separation { normal, distance })
    }

    /// The unit normal and a point of the plane that the piece lies in, if it is a triangle with an area.
    pub fn plane(&self) -> Option<(Vec3, Vec3)> {
        let Self::Triangle([a, b, c]) = *self else { return None };
        let normal = (b - a).cross(c - a);
        // The normal of a sliver is mostly rounding.
        let is_sliver = normal.length() <= 1e-3 * a.distance(b) * a.distance(c);
        (!is_sliver).then(|| (normal.normalize(), a))
    }

    /// `None` for an endless piece.
    pub fn bounds(&self) -> Option<Aabb> {
        match *self {
            Self::Primitive(collider) => collider.bounds(),
            Self::Triangle(corners) => Some(Aabb::from_points(corners)),
            Self::Edge(ends) => Some(Aabb::from_points(ends)),
        }
    }

    /// Whether the piece has the same outline at every height between its bottom and its top.
    pub fn is_upright_prism(&self) -> bool {
        let Self::Primitive(collider) = self else { return false };
        let is_vertical = |axis: Vec3A| axis.x.abs().max(axis.z.abs()) < SQUARE * axis.y.abs();
        let axes = collider.to_world.matrix3;
        match *collider.shape {
            Shape::Box { .. } => {
                [axes.x_axis, axes.y_axis, axes.z_axis].into_iter().any(is_vertical)
            }
            Shape::Cylinder { .. } => is_vertical(axes.y_axis),
            _ => false,
        }
    }
}

impl Collider {
    /// The outward normal and a point of the collider's surface, if it is a half-space.
    pub fn half_space(&self) -> Option<(Vec3, Vec3)> {
        let Shape::Boundary { normal, distance } = *self.shape else { return None };
        let outward = (self.to_local.matrix3.transpose() * normal).try_normalize()?;
        Some((outward, self.to_world.transform_point3(normal * distance)))
    }

    fn separation(&self, point: Vec3) -> Option<Separation> {
        if let Some((normal, surface)) = self.half_space() {
            let distance = (point - surface).dot(normal);
            return (distance > 0.0).then_some(Separation { normal, distance });
        }
        let local = self.to_local.transform_point3(point);
        let gap = local - self.shape.nearest_on_primitive(local)?;
        let (normal, distance) = self.to_world.transform_vector3(gap).normalize_and_length();
        (distance > 0.0).then_some(Separation { normal, distance })
    }

    /// Whether the nearest point in the shape's own space is the nearest in the world too.
    fn is_primitive(&self) -> bool {
        let axes = self.to_world.matrix3;
        let axes = [axes.x_axis, axes.y_axis, axes.z_axis].map(Vec3A::normalize_and_length);
        let pairs = [(axes[0], axes[1]), (axes[1], axes[2]), (axes[2], axes[0])];
        let is_square = pairs.iter().all(|((a, _), (b, _))| a.dot(*b).abs() < SQUARE);
        let is_even = pairs.iter().all(|((_, a), (_, b))| (a / b - 1.0).abs() < SQUARE);
        match *self.shape {
            Shape::Boundary { .. } => true,
            Shape::Box { .. } => is_square,
            ref shape => shape.is_round() && is_square && is_even,
        }
    }

    /// Visits at least the pieces that meet `region`. Those of a hull, a mesh or a 2D shape are only its surface.
    pub fn for_each_piece<'a>(&'a self, region: &Aabb, mut visit: impl FnMut(Piece<'a>)) {
        if self.is_primitive() {
            return visit(Piece::Primitive(self));
        }
        let mut visit_if_near = |piece: Piece<'a>| {
            if piece.bounds().is_some_and(|bounds| bounds.intersects(region)) {
                visit(piece);
            }
        };
        match &*self.shape {
            Shape::Flat(flat) if flat.cover == Cover::Wall => {
                for edge in flat.edges() {
                    visit_if_near(Piece::Edge(edge.map(|end| self.to_world.transform_point3(end))));
                }
            }
            Shape::Flat(_) => {}
            _ => self.for_each_triangle(region, |corners| visit_if_near(Piece::Triangle(corners))),
        }
    }

    /// Whether a point is inside the collider. A mesh has an inside only if it is closed.
    pub fn has_inside(&self, point: Vec3) -> bool {
        let local = self.to_local.transform_point3(point);
        match &*self.shape {
            Shape::Hull(hull) => hull.contains(local),
            Shape::Mesh(_) => self.encloses(point),
            Shape::Flat(_) => self.has_wall_at(point),
            shape => shape.nearest_on_primitive(local) == Some(local),
        }
    }
}
