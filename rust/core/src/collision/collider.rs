//! A collider: a shape that is placed in the world, with the body that owns it.

use super::Aabb;
use super::flat::Cover;
use super::mesh::Mesh;
use super::shape::Shape;
use crate::base::{Filter, NodeId, RayHit, run_detached};
use glam::{Affine3A, Mat3A, Vec3, Vec3A};
use parry3d::bounding_volume::BoundingVolume;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// The body that a collider belongs to.
#[derive(Clone, Debug, PartialEq)]
pub struct Owner {
    /// The body's node, then that node's ancestors.
    pub lineage: Arc<[NodeId]>,
    /// The engine's handle for the body, or 0.
    pub handle: u64,
    pub layers: u32,
    /// The layers of an `Area2D`. Its `layers` are 0, so that only a side view's hazards take notice of it.
    pub area_layers: u32,
    /// The body is static or animatable, so a navmesh is baked on it.
    pub is_ground: bool,
    /// The door, or the platform's body, that this body is part of.
    pub fixture: Option<NodeId>,
}

impl Owner {
    /// Makes an owner that is static ground on these layers.
    pub fn ground(node: NodeId, layers: u32) -> Self {
        Self {
            lineage: [node].into(),
            handle: 0,
            layers,
            area_layers: 0,
            is_ground: true,
            fixture: None,
        }
    }

    /// Whether the body is baked with the level.
    pub fn is_level(&self) -> bool {
        self.is_ground && self.fixture.is_none()
    }

    pub fn id(&self) -> NodeId {
        self.lineage.first().copied().unwrap_or(NodeId(0))
    }

    pub fn meets(&self, filter: Filter) -> bool {
        self.layers & filter.mask != 0
            && !filter.ignored.iter().any(|node| self.lineage.contains(node))
            && (self.is_ground || !self.lineage.iter().any(|&node| filter.is_teammate(node)))
    }
}

pub(super) enum RayCrossing {
    Miss,
    Hit,
    Unsure,
}

#[derive(Clone)]
pub struct Collider {
    pub owner: Owner,
    pub(super) shape: Arc<Shape>,
    pub(super) to_world: Affine3A,
    pub(super) to_local: Affine3A,
    bounds: Option<Aabb>,
    /// Whether Godot Physics and Jolt both take the shape as it is given.
    is_faithful: bool,
}

impl PartialEq for Collider {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shape, &other.shape)
            && (self.to_world, self.is_faithful, &self.owner)
                == (other.to_world, other.is_faithful, &other.owner)
    }
}

impl Collider {
    /// The colliders of a body at `placement`, given its shapes in its own space. Shapes that are
    /// collapsed or not finite are left out.
    pub fn of_body(
        owner: &Owner,
        placement: Affine3A,
        shapes: &[(Arc<Shape>, Affine3A)],
    ) -> impl Iterator<Item = Self> {
        // Jolt evens out the scale of a whole body if any one of its shapes cannot take it.
        let takes_any_scale = |(shape, local): &(Arc<Shape>, Affine3A)| {
            !shape.is_round() && is_unrotated(&local.matrix3)
        };
        let body_is_faithful = is_even(&placement.matrix3)
            || is_square(&placement.matrix3) && shapes.iter().all(takes_any_scale);
        shapes.iter().filter_map(move |(shape, local)| {
            let to_world = placement * *local;
            let to_local = (to_world.is_finite() && to_world.matrix3.determinant().is_normal())
                .then(|| to_world.inverse())?;
            let takes_its_scale =
                is_even(&local.matrix3) || is_square(&local.matrix3) && !shape.is_round();
            let is_as_given =
                body_is_faithful && takes_its_scale || matches!(**shape, Shape::Flat(_));
            let is_faithful = is_as_given && !shape.is_uncertain();
            let bounds = shape.bounds().map(|bounds| {
                if is_as_given || matches!(**shape, Shape::Unknown(_)) {
                    return transformed(&bounds, &to_world);
                }
                let extent = bounds.mins.abs().max(bounds.maxs.abs()).length()
                    * largest_scale(&local.matrix3);
                let reach =
                    (local.translation.length() + extent) * largest_scale(&placement.matrix3);
                Aabb::from_half_extents(placement.translation.into(), Vec3::splat(reach))
            });
            let is_finite =
                bounds.is_none_or(|bounds| bounds.extents().length_squared().is_finite());
            is_finite.then(|| Self {
                owner: owner.clone(),
                shape: shape.clone(),
                to_world,
                to_local,
                bounds: bounds.map(|b| b.loosened(1e-3)),
                is_faithful,
            })
        })
    }

    /// Returns a copy of the collider as plain ground, in the space that `to_space` leads to.
    pub fn as_ground_in(&self, to_space: Affine3A) -> Option<Self> {
        let owner = Owner { fixture: None, ..self.owner.clone() };
        Self::of_body(&owner, to_space * self.to_world, &[(self.shape.clone(), Affine3A::IDENTITY)])
            .next()
    }

    /// Whether two colliders have the same shape, in the same place to within `tolerance`.
    pub fn is_like(&self, other: &Self, tolerance: f32) -> bool {
        Arc::ptr_eq(&self.shape, &other.shape)
            && self.to_world.abs_diff_eq(other.to_world, tolerance)
    }

    /// Returns the collider's box in the world, or `None` if it is endless.
    pub fn bounds(&self) -> Option<Aabb> {
        self.bounds
    }

    pub fn touches(&self, region: &Aabb) -> bool {
        self.bounds.is_none_or(|bounds| bounds.intersects(region))
    }

    /// Returns the centre and radius of a ball with which an overlap query finds the collider. `number` picks
    /// one of its triangles. The ball lies in front of that triangle, because queries ignore back faces.
    pub fn probe(&self, number: usize) -> (Vec3, f32) {
        /// The ball's radius, in metres.
        const RADIUS: f32 = 0.05;
        let (point, normal) = self.shape.sample(number);
        let normal = (self.to_local.matrix3.transpose() * normal).normalize_or_zero();
        match self.bounds.filter(|_| !self.is_faithful) {
            Some(bounds) => (bounds.center() + normal, bounds.half_extents().length() + 1.0),
            None => (self.to_world.transform_point3(point) + normal * RADIUS / 2.0, RADIUS),
        }
    }

    /// For a mesh or a height map that was edited in place, returns a box round the edit, or `Some(None)` if
    /// nothing differs. Returns `None` for any other change.
    pub fn edit_since(&self, old: &Self) -> Option<Option<Aabb>> {
        let is_in_place = (self.to_world, &self.owner) == (old.to_world, &old.owner);
        let edit = match (&*self.shape, &*old.shape) {
            (Shape::Mesh(new), Shape::Mesh(old)) if is_in_place => new.difference(old),
            (Shape::HeightMap(new), Shape::HeightMap(old)) if is_in_place => new.difference(old),
            _ => return None,
        };
        Some(edit.map(|edit| transformed(&edit, &self.to_world)))
    }

    pub(super) fn unindexed_mesh(&self) -> Option<&Mesh> {
        match &*self.shape {
            Shape::Mesh(mesh) if !mesh.is_indexed() => Some(mesh),
            _ => None,
        }
    }

    /// Whether a query gives the engine's answer without a long wait. A mesh that lacks its tree starts to get one.
    pub(super) fn is_ready(&self) -> bool {
        let is_indexed = self.unindexed_mesh().is_none();
        if !is_indexed {
            self.index_in_background();
        }
        self.is_faithful && is_indexed
    }

    /// Has another thread build a large mesh's tree, unless one is being built already.
    fn index_in_background(&self) {
        static IS_BUSY: AtomicBool = AtomicBool::new(false);
        if !IS_BUSY.swap(true, Ordering::Relaxed) {
            let shape = self.shape.clone();
            run_detached(move || {
                if let Shape::Mesh(mesh) = &*shape {
                    mesh.tree();
                }
                IS_BUSY.store(false, Ordering::Relaxed);
            });
        }
    }

    pub(super) fn cast(&self, from: Vec3, to: Vec3) -> Option<RayHit> {
        let hit = self
            .shape
            .cast(self.to_local.transform_point3(from), self.to_local.transform_point3(to))?;
        let normal = (self.to_local.matrix3.transpose() * hit.normal).normalize_or_zero();
        let normal = if normal.dot(to - from) > 0.0 { -normal } else { normal };
        Some(RayHit { position: from.lerp(to, hit.share), normal, collider: self.owner.id() })
    }

    /// The distances from `from` between which a segment is inside the collider, if that is convex.
    pub fn span_inside(&self, from: Vec3, to: Vec3) -> Option<(f32, f32)> {
        let bounds =
            self.bounds.filter(|bounds| bounds.intersects(&Aabb::from_points([from, to])))?;
        let (heading, length) = (to - from).normalize_and_length();
        let beyond = heading * bounds.extents().length();
        let depth = |start: Vec3, end: Vec3| {
            Some((self.cast(start, end)?.position - from).dot(heading).clamp(0.0, length))
        };
        Some((depth(from - beyond, to + beyond)?, depth(to + beyond, from - beyond)?))
    }

    /// Tells whether both physics engines would hit the collider with a segment that touches its bounds.
    pub(super) fn crossing(&self, from: Vec3, to: Vec3) -> RayCrossing {
        let from = self.to_local.transform_point3(from);
        let to = self.to_local.transform_point3(to);
        match *self.shape {
            // The cache holds a 2D platform's shapes as a floor on every layer, so it cannot tell whether
            // they block.
            Shape::Flat(ref flat) if flat.cover != Cover::Wall => {
                if self.owner.fixture.is_some() {
                    RayCrossing::Unsure
                } else {
                    RayCrossing::Miss
                }
            }
            _ if !self.is_ready() => RayCrossing::Unsure,
            // Jolt's plane has an edge, so only a miss is certain.
            Shape::Boundary { normal, distance }
                if normal.dot(from).min(normal.dot(to)) > distance =>
            {
                RayCrossing::Miss
            }
            Shape::Boundary { .. } => RayCrossing::Unsure,
            ref shape => match shape.cast(from, to) {
                None => RayCrossing::Miss,
                // Only Jolt hits a height map from below.
                Some(hit)
                    if matches!(shape, Shape::HeightMap(_)) && hit.normal.dot(to - from) > 0.0 =>
                {
                    RayCrossing::Unsure
                }
                Some(_) => RayCrossing::Hit,
            },
        }
    }
}

/// The bounds of a box after a transform.
pub fn transformed(bounds: &Aabb, transform: &Affine3A) -> Aabb {
    let half_size = transform.matrix3.abs() * Vec3A::from(bounds.half_extents());
    Aabb::from_half_extents(transform.transform_point3(bounds.center()), half_size.into())
}

fn scales(basis: &Mat3A) -> Vec3 {
    Vec3::new(basis.x_axis.length(), basis.y_axis.length(), basis.z_axis.length())
}

fn largest_scale(basis: &Mat3A) -> f32 {
    scales(basis).max_element()
}

/// Whether a transform is neither sheared nor mirrored.
fn is_square(basis: &Mat3A) -> bool {
    basis.determinant() > scales(basis).element_product() * (1.0 - 1e-6)
}

/// Whether a transform scales all axes alike, and is neither sheared nor mirrored.
fn is_even(basis: &Mat3A) -> bool {
    let scales = scales(basis);
    scales.min_element() > scales.max_element() * (1.0 - 1e-4) && is_square(basis)
}

fn is_unrotated(basis: &Mat3A) -> bool {
    basis.abs_diff_eq(Mat3A::from_diagonal(scales(basis)), 1e-5)
}
