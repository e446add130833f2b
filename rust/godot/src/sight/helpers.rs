//! The area and ray cast children of the familiar tree, and what can be wrong with a set-up.

use super::detector::Detector;
use crate::class::{Instance, setup};
use crate::engine::{
    Dimension, Space, carrier_of, furthest_point, id_of, node_from, placed_shapes,
};
use godot::prelude::*;
use prowl_core::NodeId;
use prowl_core::glam::Vec3;

/// An eye lower than this share of its carrier's height counts as left at the feet.
const LOWEST_EYE: f32 = 0.1;

pub struct Helpers<D: Dimension> {
    area: Option<Gd<D::Collider>>,
    ray: Option<Gd<Object>>,
}

impl<D: Dimension> Default for Helpers<D> {
    fn default() -> Self {
        Self { area: None, ray: None }
    }
}

impl<D: Dimension> Helpers<D> {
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
        ray.get(crate::engine::cached_name!(c"collision_mask")).try_to().ok()
    }

    pub fn area(&self) -> Option<&Gd<D::Collider>> {
        self.area
            .as_ref()
            .filter(|area| area.is_instance_valid() && area.upcast_ref::<Node>().is_inside_tree())
    }

    /// Replaces `found` with what overlaps the area's shapes on its mask.
    pub fn area_overlaps(&self, space: &mut Space<D>, found: &mut Vec<NodeId>) {
        found.clear();
        if let Some(area) = self.area() {
            for (shape, transform) in placed_shapes::<D>(area) {
                space.overlaps(shape.get_rid(), &transform, D::mask_of(area), true, found);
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

fn is_at_feet<D: Dimension>(detector: &Node, eye: Vec3) -> Option<bool> {
    let carrier = node_from(id_of(&carrier_of::<D>(detector)?))?;
    let (bottom, top) =
        (furthest_point::<D>(&carrier, Vec3::NEG_Y)?.y, furthest_point::<D>(&carrier, Vec3::Y)?.y);
    Some(eye.y < bottom + LOWEST_EYE * (top - bottom))
}

pub fn setup_warnings<D: Dimension>(this: &Instance<Detector<D>>) -> Vec<String> {
    let detector = this.get();
    let (settings, eye) = (&detector.settings, D::position(&this.node));
    let mut warnings = Vec::from_iter(setup::left_behind::<D>(this.as_node()));
    if settings.targets.ids().is_empty() && settings.target_mask == 0 {
        warnings.extend(if settings.target_group.is_empty() {
            Some("It has nothing to look for. Set target_group, targets or target_mask.".to_owned())
        } else {
            setup::missing_group(this.as_node(), &settings.target_group, "the player")
        });
    }
    if settings.occlusion_enabled
        && detector.helpers.ray_mask().unwrap_or(settings.occlusion_mask) == 0
    {
        warnings.push("The occlusion mask is empty, so it sees through walls. Tick the walls' layer, or switch occlusion_enabled off.".to_owned());
    }
    if D::IS_3D && is_at_feet::<D>(this.as_node(), eye) == Some(true) {
        warnings.push("The eye is at its carrier's feet, where the floor and every kerb hide things. Move it up to eye height.".to_owned());
    }
    let small_area = detector.helpers.small_area_warning(eye, settings.detection_range as f32);
    warnings.extend(small_area.map(|cause| format!("detection_range {cause}")));
    warnings
}
