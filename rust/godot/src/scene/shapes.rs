//! Lists a collider's shapes with their transforms, and measures how far they reach.

use super::geometry::{Geometry, ThreeD, TwoD};
use super::shape_data::read_shape;
use crate::class::{id_of, node_from};
use godot::classes::*;
use godot::prelude::*;
use prowl_core::base::cells_between;
use prowl_core::collision::Aabb;
use prowl_core::collision::{Hull, Shape};
use prowl_core::glam::IVec3;
use prowl_core::glam::{Affine3A, Vec2, Vec3};
use prowl_core::perception::sight::{Part, ShapeOutline};
use std::sync::Arc;

/// Reads collision shapes in 2D or in 3D.
pub trait Shapes: Geometry {
    /// Calls `visit` with each enabled shape and its transform in the collider's space.
    fn for_each_shape(
        collider: &Gd<Self::Collider>,
        mut visit: impl FnMut(Gd<Resource>, Affine3A),
    ) {
        Self::for_each_owned_shape(collider, |_, shape, transform| visit(shape, transform));
    }

    /// Like `for_each_shape`, but passes the id of the shape's owner first.
    fn for_each_owned_shape(
        collider: &Gd<Self::Collider>,
        visit: impl FnMut(u32, Gd<Resource>, Affine3A),
    );

    /// Returns the outline that sight samples, or `None` for a shape that is endless or empty.
    fn outline(shape: &Gd<Resource>) -> Option<ShapeOutline>;

    /// Returns a convex shape as a 3D solid, with the solid's transform in the shape's space.
    /// Lengths are the engine's own, with no ground scale undone. Returns `None` for any other
    /// shape.
    fn solid(shape: &Gd<Resource>) -> Option<(Arc<Shape>, Affine3A)>;

    /// Creates a sphere or a circle, whose size is its `radius` property.
    fn ball() -> Gd<Resource>;
}

macro_rules! for_each_owned_shape {
    () => {
        fn for_each_owned_shape(
            collider: &Gd<Self::Collider>,
            mut visit: impl FnMut(u32, Gd<Resource>, Affine3A),
        ) {
            for &owner in collider.get_shape_owners().as_slice() {
                let owner = owner as u32;
                if !collider.is_shape_owner_disabled(owner) {
                    let transform =
                        Self::transform_to_core(collider.shape_owner_get_transform(owner));
                    for index in 0..collider.shape_owner_get_shape_count(owner) {
                        if let Some(shape) = collider.shape_owner_get_shape(owner, index) {
                            visit(owner, shape.upcast(), transform);
                        }
                    }
                }
            }
        }
    };
}

fn capsule(axis: Vec3, height: f32, radius: f32) -> Option<ShapeOutline> {
    let end = axis * (height / 2.0 - radius);
    ShapeOutline::new(&[end, -end], radius)
}

fn hull<D: Geometry>(points: &[D::Vector]) -> Option<ShapeOutline> {
    ShapeOutline::new(&points.iter().map(|&point| D::to_core(point)).collect::<Vec<_>>(), 0.0)
}

impl Shapes for ThreeD {
    for_each_owned_shape!();

    fn outline(shape: &Gd<Resource>) -> Option<ShapeOutline> {
        match_class! { shape.clone(),
            shape @ CapsuleShape3D => capsule(Vec3::Y, shape.get_height(), shape.get_radius()),
            shape @ SphereShape3D => ShapeOutline::new(&[Vec3::ZERO], shape.get_radius()),
            shape @ BoxShape3D => ShapeOutline::cuboid(Self::to_core(shape.get_size()) / 2.0),
            shape @ CylinderShape3D => {
                let corner = |index: usize| {
                    let rim = Vec2::from_angle((index / 2) as f32 * std::f32::consts::FRAC_PI_4) * shape.get_radius();
                    Vec3::new(rim.x, shape.get_height() * ((index % 2) as f32 - 0.5), rim.y)
                };
                ShapeOutline::new(&std::array::from_fn::<_, 16, _>(corner), 0.0)
            },
            shape @ ConvexPolygonShape3D => hull::<Self>(shape.get_points().as_slice()),
            shape @ ConcavePolygonShape3D => hull::<Self>(shape.get_faces().as_slice()),
            _ => None,
        }
    }

    fn solid(shape: &Gd<Resource>) -> Option<(Arc<Shape>, Affine3A)> {
        let solid = read_shape(
            shape.get_rid(),
            &PhysicsServer3D::singleton().shape_get_data(shape.get_rid()),
        )?;
        (!matches!(*solid, Shape::Mesh(_) | Shape::HeightMap(_) | Shape::Boundary { .. }))
            .then_some((solid, Affine3A::IDENTITY))
    }

    fn ball() -> Gd<Resource> {
        SphereShape3D::new_gd().upcast()
    }
}

impl Shapes for TwoD {
    for_each_owned_shape!();

    fn outline(shape: &Gd<Resource>) -> Option<ShapeOutline> {
        match_class! { shape.clone(),
            shape @ CapsuleShape2D => capsule(Vec3::Z, shape.get_height(), shape.get_radius()),
            shape @ CircleShape2D => ShapeOutline::new(&[Vec3::ZERO], shape.get_radius()),
            shape @ RectangleShape2D => ShapeOutline::cuboid(Self::to_core(shape.get_size()) / 2.0),
            shape @ SegmentShape2D => hull::<Self>(&[shape.get_a(), shape.get_b()]),
            shape @ ConvexPolygonShape2D => hull::<Self>(shape.get_points().as_slice()),
            shape @ ConcavePolygonShape2D => hull::<Self>(shape.get_segments().as_slice()),
            _ => None,
        }
    }

    fn solid(shape: &Gd<Resource>) -> Option<(Arc<Shape>, Affine3A)> {
        let on_screen = |at: Vector2| Vec3::new(at.x, 0.0, at.y);
        let mut transform = Affine3A::IDENTITY;
        let solid = match_class! { shape.clone(),
            shape @ CapsuleShape2D => {
                transform = Affine3A::from_rotation_x(std::f32::consts::FRAC_PI_2);
                Shape::Capsule { radius: shape.get_radius(), height: shape.get_height() }
            },
            shape @ CircleShape2D => Shape::Sphere { radius: shape.get_radius() },
            shape @ RectangleShape2D => Shape::Box { half_size: on_screen(shape.get_size()).with_y(2.0) / 2.0 },
            shape @ ConvexPolygonShape2D => {
                let corners = shape.get_points().to_vec().into_iter().flat_map(|point| [-8.0, 8.0].map(|y| on_screen(point).with_y(y)));
                Shape::Hull(Hull::new(&corners.collect::<Vec<_>>())?)
            },
            _ => return None,
        };
        Some((solid.into(), transform))
    }

    fn ball() -> Gd<Resource> {
        CircleShape2D::new_gd().upcast()
    }
}

/// Returns a collider's enabled shapes with their global transforms.
pub fn placed_shapes<D: Shapes>(collider: &Gd<D::Collider>) -> Vec<(Gd<Resource>, Affine3A)> {
    shapes_at::<D>(collider, placement_of::<D>(collider))
}

fn placement_of<D: Shapes>(collider: &Gd<D::Collider>) -> Affine3A {
    node_from(id_of(collider)).map_or(Affine3A::IDENTITY, |node| D::global_transform(&node))
}

fn shapes_at<D: Shapes>(
    collider: &Gd<D::Collider>,
    placement: Affine3A,
) -> Vec<(Gd<Resource>, Affine3A)> {
    let mut shapes = Vec::new();
    D::for_each_shape(collider, |shape, local| shapes.push((shape, placement * local)));
    shapes
}

/// Like `placed_shapes`, but with the collider's origin at zero. Use these to measure a body,
/// because far from the world's origin its global corners round to one point.
pub fn turned_shapes<D: Shapes>(collider: &Gd<D::Collider>) -> Vec<(Gd<Resource>, Affine3A)> {
    shapes_at::<D>(collider, Affine3A::from_mat3(placement_of::<D>(collider).matrix3.into()))
}

/// A collider's shapes, read once for any number of measurements.
pub struct Outlines(Vec<(ShapeOutline, Affine3A)>);

impl Outlines {
    fn from_shapes<D: Shapes>(shapes: Vec<(Gd<Resource>, Affine3A)>) -> Self {
        let read = |(shape, transform): (Gd<Resource>, Affine3A)| {
            Some((D::outline(&shape)?, transform * D::unsquash()))
        };
        Self(shapes.into_iter().filter_map(read).collect())
    }

    /// The shapes as they are turned and scaled in the world, with the collider's origin at zero.
    pub fn of<D: Shapes>(collider: &Gd<D::Collider>) -> Self {
        Self::from_shapes::<D>(turned_shapes::<D>(collider))
    }

    pub fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        self.0.iter().map(|(outline, transform)| Part { outline, transform: *transform })
    }

    fn furthest(&self, direction: Vec3) -> Option<Vec3> {
        let points = self.parts().map(|part| part.support(direction));
        points.max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)))
    }

    /// How far the shapes reach along a unit direction. `None` without shapes.
    pub fn reach(&self, direction: Vec3) -> Option<f32> {
        Some(self.furthest(direction)?.dot(direction))
    }

    /// The middle of the shapes, and the radius of the ball round them. `None` without shapes.
    pub fn ball(&self, is_3d: bool) -> Option<(Vec3, f32)> {
        let corner = IVec3::new(1, is_3d.into(), 1);
        let directions =
            cells_between(-corner, corner).filter_map(|cell| cell.as_vec3().try_normalize());
        let rim: Vec<Vec3> =
            directions.map(|direction| self.furthest(direction)).collect::<Option<_>>()?;
        let middle = Aabb::from_points(rim.iter().copied()).center() * corner.as_vec3();
        Some((
            middle,
            rim.iter()
                .map(|point| (*point * corner.as_vec3()).distance(middle))
                .fold(0.0, f32::max),
        ))
    }

    /// The length of the shapes along a unit direction.
    pub fn width(&self, direction: Vec3) -> Option<f32> {
        Some(self.reach(direction)? + self.reach(-direction)?)
    }
}

/// Returns the global point of a collider that lies furthest along a unit direction.
pub fn furthest_point<D: Shapes>(collider: &Gd<D::Collider>, direction: Vec3) -> Option<Vec3> {
    Outlines::from_shapes::<D>(placed_shapes::<D>(collider)).furthest(direction)
}
