//! Declares the `LedgeDetector` class.

use super::ledge_api::ledge_api;
use super::ledge_finder::LedgeFinder;
use super::ledge_hit::LedgeHit;
use crate::class::Shared;
use crate::class::rules::LAYERS_3D;
use crate::nodes::node_class;
use crate::scene::ThreeD;
use godot::prelude::*;

/// Finds a ledge that a character can climb or vault, even with a bevelled, rounded or rough rim.
///
/// Place it at the character's feet, facing -Z. Call `find_ledge` when the character wants to climb,
/// or switch `monitoring` on and connect `ledge_found`.
#[derive(GodotClass)]
#[class(tool, base = Node3D)]
pub struct LedgeDetector {
    state: Shared<LedgeFinder>,
    base: Base<Node3D>,
}

ledge_api! { LedgeDetector, ThreeD, LedgeHit, LAYERS_3D,
    members {
        /// Moves the hanging character along its ledge, round square corners, and with the ledge if
        /// that moves. `input` is a number from -1 (left) to 1 (right), or a `Vector2` whose `x` is
        /// that number. Returns the ledge after the move, or null if it is lost. At the end of a
        /// ledge, the character stays where it is.
        #[func(gd_self)]
        fn shimmy(this: Gd<Self>, input: Variant, delta: f64) -> Option<Gd<LedgeHit>> {
            let state = this.bind().state.clone();
            let input = input
                .try_to::<Vector2>()
                .map(|input| input.x)
                .or_else(|_| input.try_to_relaxed::<f32>());
            let input =
                input.ok().filter(|input| input.is_finite() && delta.is_finite() && delta >= 0.0);
            state.warnings.check(
                "shimmy",
                input.is_some(),
                "a finite number or Vector2, and a finite delta of 0 or more",
            );
            let length =
                input?.clamp(-1.0, 1.0) * (state.get().settings.shimmy_speed * delta).min(1e6) as f32;
            state.shimmy(length).as_ref().map(LedgeHit::from_ledge)
        }
    }
    ledge {
        /// The speed of `shimmy` at full input.
        shimmy_speed: f64 = Within::positive(5.0, "m/s");
    }
}
node_class!(LedgeDetector<LedgeFinder>: Node3D, Node3DNotification);
