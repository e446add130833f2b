//! What can be wrong with a detector's set-up.

use crate::bridge::sight::DetectorNode;
use crate::class::{Instance, id_of, node_from};
use crate::nodes::setup;
use crate::scene::Dimension;
use crate::scene::{carrier_of, furthest_point};
use godot::prelude::*;
use prowl_core::glam::Vec3;

/// An eye lower than this share of its carrier's height counts as left at the feet.
const LOWEST_EYE: f32 = 0.1;

fn is_at_feet<D: Dimension>(detector: &Node, eye: Vec3) -> Option<bool> {
    let carrier = node_from(id_of(&carrier_of::<D>(detector)?))?;
    let bottom = furthest_point::<D>(&carrier, Vec3::NEG_Y)?.y;
    let top = furthest_point::<D>(&carrier, Vec3::Y)?.y;
    Some(eye.y < bottom + LOWEST_EYE * (top - bottom))
}

pub fn detector_warnings<D: Dimension>(this: &Instance<DetectorNode<D>>) -> Vec<String> {
    let detector = this.get();
    let settings = &detector.settings;
    let eye = D::position(&this.node);
    let mut warnings = Vec::from_iter(setup::left_behind::<D>(this.as_node()));
    if settings.targets.ids().is_empty() && settings.target_mask == 0 {
        warnings.extend(if settings.target_group.is_empty() {
            Some("It has nothing to look for. Set target_group, targets or target_mask.".to_owned())
        } else {
            setup::missing_group(this.as_node(), &settings.target_group, "the player")
        });
    }
    if settings.occlusion_enabled
        && detector.children.ray_mask().unwrap_or(settings.occlusion_mask) == 0
    {
        warnings.push("The occlusion mask is empty, so it sees through walls. Tick the walls' layer, or switch occlusion_enabled off.".to_owned());
    }
    if D::IS_3D && is_at_feet::<D>(this.as_node(), eye) == Some(true) {
        warnings.push("The eye is at its carrier's feet, where the floor and every kerb hide things. Move it up to eye height.".to_owned());
    }
    let small_area = detector.children.small_area_warning(eye, settings.detection_range as f32);
    warnings.extend(small_area.map(|cause| format!("detection_range {cause}")));
    warnings
}
