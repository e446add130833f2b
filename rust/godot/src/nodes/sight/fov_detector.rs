use super::api::detector_api;
use crate::bridge::sight::DetectorNode;
use crate::class::Shared;
use crate::class::rules::{LAYERS_3D, Within};
use crate::nodes::node_class;
use crate::scene::ThreeD;
use godot::prelude::*;

/// Gives a character eyes: it tells you when a target comes into view and when it is gone.
///
/// Place it at eye height; it looks along -Z. A target is in sight when its head, chest or feet are
/// in range, inside the cone and not behind a collider. Put the player in the group `player` and
/// connect `target_detected`.
#[derive(GodotClass)]
#[class(tool, base = Node3D)]
pub struct FovDetector {
    state: Shared<DetectorNode<ThreeD>>,
    base: Base<Node3D>,
}

detector_api!(FovDetector, ThreeD, Node3D, Vector3, LAYERS_3D, Within::positive(100.0, "m"), cone {
    /// At 0 the cone is round. Above 0, this is its full height and `fov_angle` its full width.
    vertical_fov_angle: f64 = Within::new(0.0, 180.0, "°");
} occlusion {});
node_class!(FovDetector<DetectorNode<ThreeD>>: Node3D, Node3DNotification, on_validate_property);
