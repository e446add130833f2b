//! Declares the `LedgeDetector2D` class.

use super::ledge_api::ledge_api;
use super::ledge_finder::LedgeFinder;
use super::ledge_hit_2d::LedgeHit2D;
use crate::class::Shared;
use crate::class::rules::LAYERS_2D;
use crate::nodes::node_class;
use crate::scene::TwoD;
use godot::prelude::*;

/// Finds a ledge that a character in a side view can grab or climb.
///
/// Place it at the character's feet. It faces +X, and follows a flip. Call `find_ledge` when the character
/// wants to climb, or switch `monitoring` on and connect `ledge_found`.
#[derive(GodotClass)]
#[class(tool, base = Node2D)]
pub struct LedgeDetector2D {
    state: Shared<LedgeFinder<TwoD>>,
    base: Base<Node2D>,
}

ledge_api! { LedgeDetector2D, TwoD, LedgeHit2D, LAYERS_2D, members {} ledge {} }
node_class!(LedgeDetector2D<LedgeFinder<TwoD>>: Node2D, CanvasItemNotification);
