//! Keeps a MultiMesh filled with a horde's members.

use crate::scene::{Geometry, ThreeD, TwoD};
use godot::classes::MultiMesh;
use godot::classes::multi_mesh::TransformFormat;
use godot::prelude::*;
use prowl_core::collision::transformed;
use prowl_core::glam::{Affine3A, Vec2, Vec3, Vec3A, Vec3Swizzles};
use prowl_core::horde::{Horde, MemberId, Pose};

/// The instance count is a multiple of this, so that it seldom changes.
const BATCH: usize = 256;
/// Metres by which the bounds are larger than need be, for the same reason.
const SLACK: f32 = 8.0;
/// In Godot 4.4 and later.
const RESET: &str = "reset_instance_physics_interpolation";

#[derive(Clone, Copy)]
pub struct InstanceLayout {
    pub to_local: Affine3A,
    pub turns: bool,
    /// -1 turns the models round.
    pub front: f32,
}

#[derive(Default)]
pub struct HordeInstances {
    buffer: PackedFloat32Array,
    /// Slots that have changed hands since the last fill, and must not be interpolated from there.
    changed: Vec<usize>,
    have_all_jumped: bool,
}

impl HordeInstances {
    pub fn note_change(&mut self, id: MemberId) {
        self.have_all_jumped |= self.changed.len() >= prowl_core::horde::MAX_MEMBERS;
        self.changed.extend((!self.have_all_jumped).then(|| Horde::slot_of(id)));
    }

    pub fn forget_motion(&mut self) {
        self.have_all_jumped = true;
    }

    /// Returns the box that the MultiMesh has to be given, if its members have left the last.
    pub fn fill<D: Geometry>(
        &mut self,
        multimesh: &mut Gd<MultiMesh>,
        horde: &Horde,
        layout: InstanceLayout,
    ) -> Option<Aabb> {
        let slots = horde.slot_count();
        let stride = if D::IS_3D { 16 } else { 12 };
        self.have_all_jumped |= fit::<D>(multimesh, slots);
        self.buffer.resize(multimesh.get_instance_count() as usize * stride);
        if D::IS_3D {
            horde.write_poses(self.buffer.as_mut_slice().as_chunks_mut().0, |pose| {
                in_3d(pose, &layout)
            });
        } else {
            let [x, y] = TwoD::ground_scale().to_array();
            let to_local = TwoD::transform_to_engine(&layout.to_local);
            horde.write_poses(self.buffer.as_mut_slice().as_chunks_mut().0, |pose| {
                in_2d(pose, to_local, Vec2::new(x, y), layout.turns)
            });
        }
        multimesh.set_visible_instance_count(slots as i32);
        let changed = std::mem::take(&mut self.changed);
        let have_all_jumped = std::mem::take(&mut self.have_all_jumped);
        if !self.buffer.is_empty() {
            multimesh.set_buffer(&self.buffer);
        }
        if (have_all_jumped || !changed.is_empty())
            && is_interpolated()
            && multimesh.has_method(RESET)
        {
            let jumped = if have_all_jumped { Vec::from_iter(0..slots) } else { changed };
            for slot in jumped.into_iter().filter(|&slot| slot < slots) {
                multimesh.call(RESET, vslice![slot as i64]);
            }
        }
        bounds::<D>(multimesh, horde, &layout)
    }
}

fn is_interpolated() -> bool {
    let tree = godot::classes::Engine::singleton()
        .get_main_loop()
        .and_then(|main| main.try_cast::<SceneTree>().ok());
    tree.is_some_and(|tree| tree.is_physics_interpolation_enabled())
}

/// Gives it the layout that is written, and room. Returns whether that has emptied it.
fn fit<D: Geometry>(multimesh: &mut Gd<MultiMesh>, slots: usize) -> bool {
    let format =
        if D::IS_3D { TransformFormat::TRANSFORM_3D } else { TransformFormat::TRANSFORM_2D };
    let count = multimesh.get_instance_count() as usize;
    let is_fit = multimesh.get_transform_format() == format
        && multimesh.is_using_custom_data()
        && !multimesh.is_using_colors()
        && (slots..=2 * slots + BATCH).contains(&count);
    if !is_fit {
        multimesh.set_visible_instance_count(-1);
        multimesh.set_instance_count(0);
        multimesh.set_transform_format(format);
        multimesh.set_use_colors(false);
        multimesh.set_use_custom_data(true);
        multimesh.set_instance_count((slots + slots / 8).next_multiple_of(BATCH) as i32);
    }
    !is_fit
}

/// Without one of its own, the engine goes over every instance in every frame.
fn bounds<D: Geometry>(
    multimesh: &Gd<MultiMesh>,
    horde: &Horde,
    layout: &InstanceLayout,
) -> Option<Aabb> {
    let feet = transformed(
        &horde.bounds()?,
        &(layout.to_local * Affine3A::from_scale(Vec3::splat(D::METRE))),
    );
    let feet = if D::IS_3D {
        Aabb::new(ThreeD::to_engine(feet.mins), ThreeD::to_engine(feet.extents()))
    } else {
        let [corner, size] = [feet.mins, feet.extents()]
            .map(TwoD::to_engine)
            .map(|flat| Vector3::new(flat.x, flat.y, 0.0));
        Aabb::new(corner, size)
    };
    let model = multimesh.get_mesh().map(|mesh| mesh.get_aabb()).unwrap_or_default();
    let needed = feet.grow(model.position.length().max(model.end().length()) + D::METRE);
    let present = multimesh.get_custom_aabb();
    let slack = SLACK * D::METRE;
    (!present.encloses(needed) || !needed.grow(4.0 * slack).encloses(present))
        .then(|| needed.grow(slack))
}

#[inline]
fn in_3d(pose: Pose, layout: &InstanceLayout) -> [f32; 16] {
    let Affine3A { matrix3: basis, translation } = layout.to_local;
    let back = if layout.turns { -pose.facing * layout.front } else { Vec2::Y };
    let x = basis.x_axis * back.y - basis.z_axis * back.x;
    let y = basis.y_axis;
    let z = basis.x_axis * back.x + basis.z_axis * back.y;
    let at = basis * Vec3A::from(pose.position) + translation;
    let [speed, phase, quirk, thrown] = custom_data::<ThreeD>(pose);
    [x.x, y.x, z.x, at.x, x.y, y.y, z.y, at.y, x.z, y.z, z.z, at.z, speed, phase, quirk, thrown]
}

#[inline]
fn in_2d(pose: Pose, to_local: Transform2D, squash: Vec2, turns: bool) -> [f32; 12] {
    let front = if turns { (pose.facing * squash).normalize_or(Vec2::X) } else { Vec2::X };
    let [x, y, origin] = [front, front.perp(), pose.position.xz() * squash * TwoD::METRE]
        .map(|vector| Vector2::new(vector.x, vector.y));
    let Transform2D { a, b, origin } = to_local * Transform2D::from_cols(x, y, origin);
    let [speed, phase, quirk, thrown] = custom_data::<TwoD>(pose);
    [a.x, b.x, 0.0, origin.x, a.y, b.y, 0.0, origin.y, speed, phase, quirk, thrown]
}

#[inline]
fn custom_data<D: Geometry>(pose: Pose) -> [f32; 4] {
    [pose.speed * D::METRE, pose.phase, pose.quirk, pose.is_thrown.into()]
}
