//! Reads 2D shapes and navigation polygons as outlines, in their own pixels.

use crate::class::id_of;
use crate::scene::colliders::{ColliderStore, Inbox};
use crate::scene::{Geometry, ResourceWatch, TwoD};
use godot::classes::*;
use godot::prelude::*;
use prowl_core::base::{NodeId, OrderedSet, on_plane};
use prowl_core::collision::{Cover, Flat, Shape};
use prowl_core::glam::{Affine3A, Vec2, Vec3};
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::sync::{Arc, LazyLock};

pub(super) type FlatStore = ColliderStore<FlatShapes>;
/// Closed outlines, each as the list of its corners.
pub(super) type Rings = Vec<Vec<Vec2>>;

pub(super) fn ring_of(points: &[Vector2]) -> Vec<Vec2> {
    points.iter().map(|point| point.to_array().into()).collect()
}

/// Returns the transform from a node's own space to the world in metres.
pub(super) fn placement_of(node: &Gd<Node2D>) -> Affine3A {
    Affine3A::from_scale(Vec3::splat(TwoD::METRE.recip()).with_y(1.0))
        * TwoD::global_transform(node)
}

/// Reads a shape as an outline. Returns `None` for a shape that is empty, or is a ray.
pub(super) fn read_shape(
    shape: &Gd<Resource>,
    cover: Cover,
    one_way: Option<Vec2>,
) -> Option<Shape> {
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

/// Returns a marker shape that blocks nothing, and only extends the level's bounds to where it is
/// placed.
pub(super) fn extent_mark() -> Option<Arc<Shape>> {
    static MARK: LazyLock<Option<Arc<Shape>>> = LazyLock::new(|| {
        Some(Arc::new(Shape::Flat(Flat::new(Cover::Extent, [vec![Vec2::ZERO, Vec2::ONE]])?)))
    });
    MARK.clone()
}

/// A shape that has been read. It stays cached for as long as a body holds it.
pub(super) struct KnownShape {
    pub shape: Option<Arc<Shape>>,
    has_changed: Rc<Cell<bool>>,
    /// The bodies that have read the shape since it last changed.
    users: Rc<RefCell<OrderedSet<NodeId>>>,
    _watch: ResourceWatch,
}

/// How a body uses a shape. One resource is read once for each different use.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ShapeUse {
    is_floor: bool,
    /// The bits of a one-way shape's direction, since floats cannot be hashed.
    one_way: Option<[u32; 2]>,
}

impl ShapeUse {
    pub fn new(is_floor: bool, one_way: Option<Vec2>) -> Self {
        Self { is_floor, one_way: one_way.map(|direction| direction.to_array().map(f32::to_bits)) }
    }
}

/// The cache of the shapes that bodies hold.
pub struct FlatShapes {
    known: FxHashMap<(NodeId, ShapeUse), Weak<KnownShape>>,
    inbox: Inbox,
}

impl KnownShape {
    pub fn release(&self, body: NodeId) {
        self.users.borrow_mut().swap_remove(&body);
    }
}

impl FlatShapes {
    pub fn new(inbox: Inbox) -> Self {
        Self { known: FxHashMap::default(), inbox }
    }

    pub(super) fn get(
        &mut self,
        resource: &Gd<Resource>,
        body: NodeId,
        usage: ShapeUse,
    ) -> Rc<KnownShape> {
        let key = (id_of(resource), usage);
        let known =
            self.known.get(&key).and_then(Weak::upgrade).filter(|known| !known.has_changed.get());
        let known = known.unwrap_or_else(|| {
            let known = Rc::new(self.read(resource, usage));
            if self.known.len() == self.known.capacity() {
                self.known.retain(|_, other| other.strong_count() > 0);
            }
            self.known.insert(key, Rc::downgrade(&known));
            known
        });
        known.users.borrow_mut().insert(body);
        known
    }

    fn read(
        &self,
        resource: &Gd<Resource>,
        ShapeUse { is_floor, one_way }: ShapeUse,
    ) -> KnownShape {
        let has_changed = Rc::<Cell<bool>>::default();
        let users = Rc::<RefCell<OrderedSet<NodeId>>>::default();
        let flag = has_changed.clone();
        let told = users.clone();
        let inbox = self.inbox.clone();
        let _watch = ResourceWatch::new(resource, move || {
            flag.set(true);
            inbox.borrow_mut().to_read.extend(told.take());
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
