//! The area and ray cast that a detector may have as children, as in the usual hand-made vision cone.

use super::dimension::Dimension;
use crate::scene::{Physics, furthest_point, placed_shapes};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::glam::Vec3;

pub struct DetectorChildren<D: Dimension> {
    area: Option<Gd<D::Collider>>,
    ray: Option<Gd<Object>>,
}

impl<D: Dimension> Default for DetectorChildren<D> {
    fn default() -> Self {
        Self { area: None, ray: None }
    }
}

impl<D: Dimension> DetectorChildren<D> {
    pub fn find(detector: &Node) -> Self {
        let child = |class: &str| {
            let class = format!("{class}{}", D::SUFFIX);
            detector.get_children().iter_shared().find(|child| child.is_class(&class))
        };
        Self {
            area: child("Area").and_then(|area| area.try_cast().ok()),
            ray: child("RayCast").map(Gd::upcast),
        }
    }

    pub fn ray_mask(&self) -> Option<u32> {
        let ray = self.ray.as_ref().filter(|ray| ray.is_instance_valid())?;
        ray.get(crate::ffi::cached_name!(c"collision_mask")).try_to().ok()
    }

    pub fn area(&self) -> Option<&Gd<D::Collider>> {
        self.area
            .as_ref()
            .filter(|area| area.is_instance_valid() && area.upcast_ref::<Node>().is_inside_tree())
    }

    /// Replaces `found` with what overlaps the area's shapes on its mask.
    pub fn area_overlaps(&self, physics: &mut Physics<D>, found: &mut Vec<NodeId>) {
        found.clear();
        if let Some(area) = self.area() {
            for (shape, transform) in placed_shapes::<D>(area) {
                physics.overlaps(shape.get_rid(), &transform, D::mask_of(area), true, found);
            }
        }
    }

    /// Why the area hides targets that are in range, if it does.
    pub fn small_area_warning(&self, eye: Vec3, range: f32) -> Option<String> {
        let area = self.area()?;
        let directions = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].map(|direction| {
            furthest_point::<D>(area, direction).map(|point| (point - eye).dot(direction))
        });
        let reach = directions.into_iter().flatten().fold(0.0, f32::max);
        (reach < range * 0.999).then(|| {
            format!(
                "is {range} {unit}, but the area {} reaches only {reach:.1} {unit} and nothing beyond it is seen. Enlarge its shape or remove it.",
                area.upcast_ref::<Node>().get_name(),
                unit = D::UNIT,
            )
        })
    }
}
