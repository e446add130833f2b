use super::api::detector_api;
use crate::bridge::sight::DetectorNode;
use crate::class::Shared;
use crate::class::rules::{LAYERS_2D, Within};
use crate::nodes::node_class;
use crate::scene::TwoD;
use godot::prelude::*;

/// Gives a 2D character eyes: it tells you when a target comes into view and when it is gone.
///
/// It looks along +X. A target is in sight when its centre or either edge is in range, inside the
/// cone and not behind a collider. Put the player in the group `player` and connect `target_detected`.
#[derive(GodotClass)]
#[class(tool, base = Node2D)]
pub struct FovDetector2D {
    state: Shared<DetectorNode<TwoD>>,
    base: Base<Node2D>,
}

detector_api!(FovDetector2D, TwoD, Node2D, Vector2, LAYERS_2D, Within::positive(2000.0, "px"), cone {} occlusion {
    /// If off, it sees through one-way platforms.
    one_way_blocks_sight: bool = Any;
});
node_class!(FovDetector2D<DetectorNode<TwoD>>: Node2D, CanvasItemNotification, on_validate_property);
