//! Lends the engine's large arrays to core, on any thread and without a copy.

use godot::meta::PackedElement;
use godot::prelude::*;
use prowl_core::collision::Buffer;
use prowl_core::glam::Vec3;

/// A reference to one of the engine's arrays, viewed as a slice of core's type `T`.
struct SharedArray<E: PackedElement, T> {
    _owner: PackedArray<E>,
    items: *const [T],
}

// SAFETY: the engine counts references atomically, and copies a shared array before it writes to
// it. So the items neither change nor move while `_owner` is held.
unsafe impl<E: PackedElement, T> Send for SharedArray<E, T> {}
// SAFETY: the items never change while `_owner` is held, so any thread may read them.
unsafe impl<E: PackedElement, T> Sync for SharedArray<E, T> {}

impl<E: PackedElement, T> AsRef<[T]> for SharedArray<E, T> {
    fn as_ref(&self) -> &[T] {
        // SAFETY: `_owner` keeps the items alive and in place.
        unsafe { &*self.items }
    }
}

pub fn bytes_buffer(bytes: PackedByteArray) -> Buffer<u8> {
    Box::new(SharedArray { items: bytes.as_slice(), _owner: bytes })
}

pub fn heights_buffer(heights: PackedFloat32Array) -> Buffer<f32> {
    Box::new(SharedArray { items: heights.as_slice(), _owner: heights })
}

pub fn triangles_buffer(corners: PackedVector3Array) -> Buffer<[Vec3; 3]> {
    const { assert!(size_of::<Vector3>() == size_of::<Vec3>()) };
    // Both kinds of vector are three `f32` in C's layout.
    let items = corners.as_slice().as_chunks::<3>().0 as *const [[Vector3; 3]] as *const _;
    Box::new(SharedArray { items, _owner: corners })
}
