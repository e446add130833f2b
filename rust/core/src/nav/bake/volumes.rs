//! The oriented boxes that paint terrain on a mesh or bound it.

use crate::base::{Corners, Digest, cut};
use crate::collision::{Aabb, transformed};
use crate::nav::mesh::{BakeSettings, Terrain};
use glam::{Affine3A, Vec3};

fn bounds_of(cube: &Affine3A) -> Aabb {
    transformed(&Aabb::new(Vec3::NEG_ONE, Vec3::ONE), cube)
}

pub(super) fn digest_of(cube: &Affine3A, grain: f32) -> u64 {
    Digest::default().roughly(&cube.to_cols_array_2d().map(Into::into), grain).finish()
}

/// The part of a convex polygon that is inside the cube from -1 to 1, seen from above.
pub(super) fn clip_to(to_cube: &Affine3A, corners: &[Vec3]) -> Corners {
    let sides = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].into_iter();
    sides.fold(corners.into(), |kept, side| {
        cut(&kept, |at| 1.0 - to_cube.transform_point3(at).dot(side))
    })
}

/// An oriented box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cuboid {
    /// The transform that takes the cube from -1 to 1 onto the box.
    pub(super) transform: Affine3A,
    pub(super) to_cube: Affine3A,
}

impl Cuboid {
    /// Returns `None` if the box has no volume.
    pub fn new(transform: Affine3A) -> Option<Self> {
        (transform.is_finite() && transform.matrix3.determinant().is_normal())
            .then(|| Self { transform, to_cube: transform.inverse() })
    }

    pub fn bounds(&self) -> Aabb {
        bounds_of(&self.transform)
    }

    pub fn contains(&self, point: Vec3) -> bool {
        self.to_cube.transform_point3(point).abs().max_element() <= 1.0
    }

    /// The same box with each face so much further out.
    pub(in crate::nav) fn grown(&self, by: f32) -> Self {
        let axes = self.transform.matrix3;
        let half_size = Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length());
        Self::new(self.transform * Affine3A::from_scale(1.0 + by / half_size)).unwrap_or(*self)
    }

    pub(in crate::nav) fn moved(&self, by: Vec3) -> Self {
        Self::new(Affine3A::from_translation(by) * self.transform).unwrap_or(*self)
    }

    /// Whether the box is turned only about the vertical.
    pub(in crate::nav) fn is_upright(&self) -> bool {
        let axes = self.transform.matrix3;
        [axes.x_axis.y, axes.z_axis.y, axes.y_axis.x, axes.y_axis.z] == [0.0; 4]
    }

    /// The least and the greatest number of steps from a point that end in the box. If none does, the first is the greater.
    pub(in crate::nav) fn span_along(&self, from: Vec3, step: Vec3) -> [f32; 2] {
        let start = self.to_cube.transform_point3(from);
        // A finite stand-in for infinity keeps 0 × ∞ out of the products.
        let inverse = self
            .to_cube
            .transform_vector3(step)
            .recip()
            .clamp(Vec3::splat(-1e30), Vec3::splat(1e30));
        let [a, b] = [-1.0, 1.0].map(|face| (face - start) * inverse);
        [a.min(b).max_element(), a.max(b).min_element()]
    }

    /// Digests the box's place to the nearest `grain`.
    pub(in crate::nav) fn digest(&self, grain: f32) -> u64 {
        digest_of(&self.transform, grain)
    }

    /// Whether the ground at a point of the mesh is in the box. The mesh is up to half a cell from the
    /// ground, so that much slack lets a floor on one of the box's faces count.
    pub(super) fn holds_ground(&self, point: Vec3, settings: &BakeSettings) -> bool {
        let holds = |cells: f32| self.contains(point + Vec3::Y * cells * settings.cell_height);
        holds(0.6) || holds(-0.6)
    }
}

/// A box that paints the mesh.
#[derive(Clone, Debug, PartialEq)]
pub struct Volume {
    /// The transform that takes the cube from -1 to 1 onto the box.
    pub transform: Affine3A,
    pub terrain: Terrain,
    pub priority: i64,
}

impl Volume {
    pub fn bounds(&self) -> Aabb {
        bounds_of(&self.transform)
    }
}
