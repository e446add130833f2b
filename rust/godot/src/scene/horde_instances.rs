//! Keeps a MultiMesh filled with a horde's members.

use crate::scene::{Geometry, ThreeD, TwoD};
use godot::classes::MultiMesh;
use godot::classes::multi_mesh::TransformFormat;
use godot::prelude::*;
use prowl_core::agent::movement::TurnMode;
use prowl_core::collision::transformed;
use prowl_core::glam::{Affine3A, Vec2, Vec3, Vec3A, Vec3Swizzles};
use prowl_core::horde::{Horde, MemberId, Pose};

/// The instance count is a multiple of this, so that it seldom changes.
const BATCH: usize = 256;
/// Metres by which the bounds are larger than need be, for the same reason.
const SLACK: f32 = 8.0;
/// In Godot 4.4 and later.
const SET_INTERPOLATED: &str = "set_buffer_interpolated";
/// Where the Y of the origin is among a 2D instance's numbers.
const ORIGIN_Y: usize = 7;

#[derive(Clone, Copy)]
pub struct InstanceLayout {
    pub to_local: Affine3A,
    pub turn_mode: TurnMode,
    pub sorts_by_y: bool,
    pub is_interpolated: bool,
    /// -1 turns the models round.
    pub front: f32,
}

#[derive(Default)]
pub struct HordeInstances {
    /// The numbers of each slot in this tick, and under physics interpolation in the last.
    buffer: PackedFloat32Array,
    previous: PackedFloat32Array,
    /// How many numbers each slot has in those.
    stride: usize,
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
        fit::<D>(multimesh, slots, horde.has_colors());
        let interpolates = layout.is_interpolated && multimesh.has_method(SET_INTERPOLATED);
        if interpolates {
            std::mem::swap(&mut self.buffer, &mut self.previous);
        }
        let count = multimesh.get_instance_count() as usize;
        match (D::IS_3D, horde.has_colors()) {
            (true, false) => self.write::<D, 16>(horde, &layout, count),
            (true, true) => self.write::<D, 20>(horde, &layout, count),
            (false, false) => self.write::<D, 12>(horde, &layout, count),
            (false, true) => self.write::<D, 16>(horde, &layout, count),
        }
        multimesh.set_visible_instance_count(slots as i32);
        if count > 0 {
            let order = layout.sorts_by_y.then(|| self.slots_by_y(slots));
            let current = in_order(&self.buffer, order.as_deref(), self.stride);
            multimesh.set_buffer(&current);
            if interpolates {
                self.mend_previous(layout.turn_mode == TurnMode::FlipX);
                let previous = in_order(&self.previous, order.as_deref(), self.stride);
                multimesh.call(SET_INTERPOLATED, vslice![current, previous]);
            }
        }
        self.changed.clear();
        self.have_all_jumped = !interpolates;
        bounds::<D>(multimesh, horde, &layout)
    }

    /// Fills the buffer with `N` numbers for each of `count` instances.
    fn write<D: Geometry, const N: usize>(
        &mut self,
        horde: &Horde,
        layout: &InstanceLayout,
        count: usize,
    ) {
        self.have_all_jumped |= std::mem::replace(&mut self.stride, N) != N;
        self.buffer.resize(count * N);
        let slots = self.buffer.as_mut_slice().as_chunks_mut::<N>().0;
        if D::IS_3D {
            horde.write_poses(slots, |pose, color| {
                numbers_of::<D, N>(&in_3d(pose, layout), color, pose)
            });
        } else {
            let squash = Vec2::from(TwoD::ground_scale().to_array());
            let to_local = TwoD::transform_to_engine(&layout.to_local);
            horde.write_poses(slots, |pose, color| {
                numbers_of::<D, N>(&in_2d(pose, to_local, squash, layout.turn_mode), color, pose)
            });
        }
    }

    /// The first so many slots, from the top of the screen to the bottom.
    fn slots_by_y(&self, slots: usize) -> Vec<(f32, u32)> {
        let heights = self.buffer.as_slice().chunks(self.stride).map(|numbers| numbers[ORIGIN_Y]);
        let mut order = Vec::from_iter(heights.zip(0..slots as u32));
        radsort::sort_by_key(&mut order, |&(height, _)| height);
        order
    }

    /// Makes the last tick's numbers fit to be blended with this tick's.
    fn mend_previous(&mut self, mirrors: bool) {
        if self.have_all_jumped {
            self.previous = self.buffer.clone();
            return;
        }
        let stride = self.stride;
        self.previous.resize(self.buffer.len());
        let (previous, current) = (self.previous.as_mut_slice(), self.buffer.as_slice());
        for slot in self.changed.iter().map(|slot| slot * stride..(slot + 1) * stride) {
            if let Some(numbers) = current.get(slot.clone()) {
                previous[slot].copy_from_slice(numbers);
            }
        }
        for (old, new) in previous.chunks_mut(stride).zip(current.chunks(stride)) {
            // A phase that has gone round would be blended backward through the whole cycle.
            old[stride - 3] -= f32::from(old[stride - 3] > new[stride - 3] + 0.5);
            // A sprite that is mirrored would be squeezed through nothing.
            if mirrors {
                [old[0], old[4]] = [new[0], new[4]];
            }
        }
    }
}

/// A buffer with its first slots in another order, if one is given.
fn in_order(
    buffer: &PackedFloat32Array,
    order: Option<&[(f32, u32)]>,
    stride: usize,
) -> PackedFloat32Array {
    let mut sorted = buffer.clone();
    if let Some(order) = order {
        for (numbers, &(_, slot)) in sorted.as_mut_slice().chunks_mut(stride).zip(order) {
            numbers.copy_from_slice(&buffer.as_slice()[slot as usize * stride..][..stride]);
        }
    }
    sorted
}

/// Gives a MultiMesh the layout that is written, and room.
fn fit<D: Geometry>(multimesh: &mut Gd<MultiMesh>, slots: usize, has_colors: bool) {
    let format =
        if D::IS_3D { TransformFormat::TRANSFORM_3D } else { TransformFormat::TRANSFORM_2D };
    let count = multimesh.get_instance_count() as usize;
    let is_fit = multimesh.get_transform_format() == format
        && multimesh.is_using_custom_data()
        && multimesh.is_using_colors() == has_colors
        && (slots..=2 * slots + BATCH).contains(&count);
    if !is_fit {
        multimesh.set_visible_instance_count(-1);
        multimesh.set_instance_count(0);
        multimesh.set_transform_format(format);
        multimesh.set_use_colors(has_colors);
        multimesh.set_use_custom_data(true);
        multimesh.set_instance_count((slots + slots / 8).next_multiple_of(BATCH) as i32);
    }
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
fn in_3d(pose: Pose, layout: &InstanceLayout) -> [f32; 12] {
    let Affine3A { matrix3: basis, translation } = layout.to_local;
    let back =
        if layout.turn_mode == TurnMode::Rotate { -pose.facing * layout.front } else { Vec2::Y };
    let x = basis.x_axis * back.y - basis.z_axis * back.x;
    let y = basis.y_axis;
    let z = basis.x_axis * back.x + basis.z_axis * back.y;
    let at = basis * Vec3A::from(pose.position) + translation;
    [x.x, y.x, z.x, at.x, x.y, y.y, z.y, at.y, x.z, y.z, z.z, at.z]
}

#[inline]
fn in_2d(pose: Pose, to_local: Transform2D, squash: Vec2, turn_mode: TurnMode) -> [f32; 8] {
    let (x, y) = match turn_mode {
        TurnMode::Rotate => {
            let front = if squash == Vec2::ONE {
                pose.facing
            } else {
                (pose.facing * squash).normalize_or(Vec2::X)
            };
            (front, front.perp())
        }
        TurnMode::FlipX if pose.faces_left => (Vec2::NEG_X, Vec2::Y),
        _ => (Vec2::X, Vec2::Y),
    };
    let [x, y, origin] = [x, y, pose.position.xz() * squash * TwoD::METRE]
        .map(|vector| Vector2::new(vector.x, vector.y));
    let Transform2D { a, b, origin } = to_local * Transform2D::from_cols(x, y, origin);
    [a.x, b.x, 0.0, origin.x, a.y, b.y, 0.0, origin.y]
}

/// An instance's transform, its colour if `N` leaves room for that, and its custom data.
#[inline]
fn numbers_of<D: Geometry, const N: usize>(
    transform: &[f32],
    color: &[f32; 4],
    pose: Pose,
) -> [f32; N] {
    let mut numbers = [0.0; N];
    let (start, rest) = numbers.split_at_mut(transform.len());
    start.copy_from_slice(transform);
    rest[..4].copy_from_slice(color);
    numbers[N - 4..].copy_from_slice(&[
        pose.speed * D::METRE,
        pose.phase,
        pose.quirk,
        pose.is_thrown.into(),
    ]);
    numbers
}
