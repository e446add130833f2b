//! Reads 2D shapes and navigation polygons as outlines, in their own pixels.

use crate::class::id_of;
use crate::class::node_from;
use crate::scene::{Geometry, ResourceWatch, TwoD, turned_shapes};
use godot::classes::*;
use godot::prelude::*;
use prowl_core::base::{NodeId, OrderedSet, on_plane};
use prowl_core::collision::Aabb;
use prowl_core::collision::{Cover, Flat, Shape};
use prowl_core::glam::{Affine3A, Vec2, Vec3};
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::sync::{Arc, LazyLock};

pub(super) type Rings = Vec<Vec<Vec2>>;

pub(super) fn ring_of(points: &[Vector2]) -> Vec<Vec2> {
    points.iter().map(|point| point.to_array().into()).collect()
}

/// From a node's own space to the world in metres.
pub(super) fn placement_of(node: &Gd<Node2D>) -> Affine3A {
    Affine3A::from_scale(Vec3::splat(TwoD::METRE.recip()).with_y(1.0))
        * TwoD::global_transform(node)
}

/// `None` for a shape that is empty, or is a ray.
fn read_shape(shape: &Gd<Resource>, cover: Cover, one_way: Option<Vec2>) -> Option<Shape> {
    let rings = match_class! { shape.clone(),
        shape @ RectangleShape2D => {
            let half = Vec2::from(shape.get_size().to_array()) / 2.0;
            vec![vec![-half, half.with_y(-half.y), half, half.with_x(-half.x)]]
        },
        shape @ CircleShape2D => vec![Flat::rounded(shape.get_radius(), 0.0)],
        shape @ CapsuleShape2D => vec![Flat::rounded(shape.get_radius(), shape.get_height() / 2.0 - shape.get_radius())],
        shape @ SegmentShape2D => vec![ring_of(&[shape.get_a(), shape.get_b()])],
        shape @ ConcavePolygonShape2D => shape.get_segments().as_slice().chunks_exact(2).map(ring_of).collect(),
        // Whatever its points are, the engine collides with their hull.
        shape @ ConvexPolygonShape2D => {
            let hull = Geometry2D::singleton().convex_hull(&shape.get_points());
            vec![ring_of(hull.as_slice().split_last()?.1)]
        },
        shape @ WorldBoundaryShape2D => {
            let normal = on_plane(shape.get_normal().to_array().into()).try_normalize()?;
            return Some(Shape::Boundary { normal, distance: shape.get_distance() });
        },
        _ => return None,
    };
    Flat::new(cover, rings).map(|flat| Shape::Flat(flat.one_way_toward(one_way)))
}

/// A collider's shapes, turned and scaled as in the world, but about the collider's origin.
fn turned_outlines(collider: &Gd<CollisionObject2D>) -> impl Iterator<Item = (Flat, Affine3A)> {
    turned_shapes::<TwoD>(collider).into_iter().filter_map(|(shape, transform)| {
        let Shape::Flat(flat) = read_shape(&shape, Cover::Wall, None)? else { return None };
        Some((flat, transform * TwoD::unsquash()))
    })
}

/// The corners of a collider's shapes, as global offsets from its origin.
fn corners_of(collider: &Gd<CollisionObject2D>) -> Vec<Vec3> {
    let place = |(flat, transform): (Flat, Affine3A)| {
        Vec::from_iter(flat.points().map(|point| transform.transform_point3(point)))
    };
    turned_outlines(collider).flat_map(place).collect()
}

/// A collider's shapes, as they are seen from the side.
#[derive(Clone, Copy, Default)]
pub struct Stature {
    /// The middle of their underside, in the collider's own space.
    pub soles: Vec3,
    pub size: Vec2,
    /// Of the level part of their underside.
    pub sole_width: f32,
}

pub fn stature_of(node: NodeId) -> Option<Stature> {
    let collider = node_from::<CollisionObject2D>(node)?;
    let points = corners_of(&collider);
    let bounds = points.first().map(|_| Aabb::from_points(points.iter().copied()))?;
    let lowest = points.iter().copied().filter(|point| point.z >= bounds.maxs.z - 0.1);
    let to_local = TwoD::global_transform(&collider.upcast()).inverse();
    Some(Stature {
        soles: Some(to_local.transform_vector3(bounds.center().with_z(bounds.maxs.z)))
            .filter(|at| at.is_finite())?,
        size: Vec2::new(bounds.extents().x, bounds.extents().z),
        sole_width: Aabb::from_points(lowest).extents().x,
    })
}

/// The middle of a collider's shapes in its own space, and their radius on the ground.
pub fn footprint_of(node: NodeId) -> Option<(Vec3, f32)> {
    let collider = node_from::<CollisionObject2D>(node)?;
    let points = corners_of(&collider);
    let middle = points.first().map(|_| Aabb::from_points(points.iter().copied()).center())?;
    let radius = points.iter().map(|point| point.distance(middle)).fold(0.0, f32::max);
    let local = TwoD::global_transform(&collider.upcast()).inverse().transform_vector3(middle);
    // Less than this is rounding, or does not matter.
    let is_offset = local.is_finite() && local.length() > 0.1;
    Some((if is_offset { local } else { Vec3::ZERO }, radius))
}

/// The point of a 2D character that is on the ground, in its own space.
pub fn feet_of(node: NodeId, is_side_on: bool) -> Option<Vec3> {
    if is_side_on { Some(stature_of(node)?.soles) } else { Some(footprint_of(node)?.0) }
}

/// A shape that only makes the level reach to its place.
pub(super) fn extent_mark() -> Option<Arc<Shape>> {
    static MARK: LazyLock<Option<Arc<Shape>>> = LazyLock::new(|| {
        Some(Arc::new(Shape::Flat(Flat::new(Cover::Extent, [vec![Vec2::ZERO, Vec2::ONE]])?)))
    });
    MARK.clone()
}

pub fn covers(collider: &Gd<CollisionObject2D>, point: Vec3) -> bool {
    let point = point - TwoD::position(&collider.clone().upcast());
    turned_outlines(collider)
        .any(|(flat, transform)| flat.contains(transform.inverse().transform_point3(point)))
}

/// A shape as it was read, for as long as a body holds this.
pub(super) struct KnownShape {
    pub shape: Option<Arc<Shape>>,
    has_changed: Rc<Cell<bool>>,
    /// The bodies that have read it since it last changed.
    users: Rc<RefCell<OrderedSet<NodeId>>>,
    _watch: ResourceWatch,
}

/// What a body uses a shape as.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Role {
    is_floor: bool,
    /// The bits of a one-way shape's direction, since floats cannot be hashed.
    one_way: Option<[u32; 2]>,
}

impl Role {
    pub fn new(is_floor: bool, one_way: Option<Vec2>) -> Self {
        Self { is_floor, one_way: one_way.map(|direction| direction.to_array().map(f32::to_bits)) }
    }
}

#[derive(Default)]
pub(super) struct FlatShapes {
    known: FxHashMap<(NodeId, Role), Weak<KnownShape>>,
    /// The bodies whose shapes have been edited.
    pub edited: Rc<RefCell<OrderedSet<NodeId>>>,
}

impl KnownShape {
    pub fn release(&self, body: NodeId) {
        self.users.borrow_mut().swap_remove(&body);
    }
}

impl FlatShapes {
    pub fn get(&mut self, resource: &Gd<Resource>, body: NodeId, role: Role) -> Rc<KnownShape> {
        let key = (id_of(resource), role);
        let known =
            self.known.get(&key).and_then(Weak::upgrade).filter(|known| !known.has_changed.get());
        let known = known.unwrap_or_else(|| {
            let known = Rc::new(self.read(resource, role));
            if self.known.len() == self.known.capacity() {
                self.known.retain(|_, other| other.strong_count() > 0);
            }
            self.known.insert(key, Rc::downgrade(&known));
            known
        });
        known.users.borrow_mut().insert(body);
        known
    }

    fn read(&self, resource: &Gd<Resource>, Role { is_floor, one_way }: Role) -> KnownShape {
        let (has_changed, users) =
            (Rc::<Cell<bool>>::default(), Rc::<RefCell<OrderedSet<NodeId>>>::default());
        let (flag, told, edited) = (has_changed.clone(), users.clone(), self.edited.clone());
        let _watch = ResourceWatch::new(resource, move || {
            flag.set(true);
            edited.borrow_mut().extend(told.take());
        });
        let cover = if is_floor { Cover::Floor { growth: 0.0 } } else { Cover::Wall };
        let one_way = one_way.map(|bits| Vec2::from(bits.map(f32::from_bits)));
        KnownShape {
            shape: read_shape(resource, cover, one_way).map(Arc::new),
            has_changed,
            users,
            _watch,
        }
    }
}
