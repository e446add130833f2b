use super::api::detector_api;
use super::detector::Detector;
use crate::class::{Shared, node_class};
use crate::engine::ThreeD;
use godot::prelude::*;

/// Gives a character eyes: it tells you when a target comes into view and when it is gone.
///
/// Place it at eye height; it looks along -Z. A target is in sight when its head, chest or feet are
/// in range, inside the cone and not behind a collider. Put the player in the group `player` and
/// connect `target_detected`.
#[derive(GodotClass)]
#[class(tool, base = Node3D)]
pub struct FovDetector {
    pub(super) state: Shared<Detector<ThreeD>>,
    base: Base<Node3D>,
}

detector_api!(FovDetector, ThreeD, Node3D, Vector3, LAYERS_3D, Within::positive(100.0, "m"), {
    /// At 0 the cone is round. Above 0, this is its full height and `fov_angle` its full width.
    vertical_fov_angle: f64 = Within::new(0.0, 180.0, "°");
});
node_class!(FovDetector: Node3D, Node3DNotification, on_validate_property);
