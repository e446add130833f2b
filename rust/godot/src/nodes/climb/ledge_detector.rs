use super::ledge_finder::LedgeFinder;
use super::ledge_hit::LedgeHit;
use crate::class::rules::{Any, LAYERS_3D, Within};
use crate::class::{EnumValue, Shared, class_enum, properties};
use crate::nodes::node_class;
use godot::prelude::*;
use prowl_core::collision::Rejection as Reason;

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

class_enum!(LedgeDetector.Rejection {
    /// The last probe found a ledge, or there has been none.
    NONE = 0,
    /// Nothing is within `reach`.
    NO_WALL = Reason::NoWall,
    /// The wall leans more than `max_wall_tilt`.
    WALL_TILTED = Reason::WallTilted,
    /// The top is below `min_height`.
    TOO_LOW = Reason::TooLow,
    /// The top, or something on the way to it, is above `max_height`.
    TOO_HIGH = Reason::TooHigh,
    /// The top slopes more than `max_top_slope`.
    TOP_TOO_STEEP = Reason::TopTooSteep,
    /// The character could not stand on the top, or not get there.
    NO_ROOM = Reason::NoRoom,
});

#[godot_api]
impl LedgeDetector {
    /// While `monitoring`: there is a ledge where there was none.
    #[signal]
    fn ledge_found(hit: Gd<LedgeHit>);

    /// The ledge of the last `ledge_found` is no longer there.
    #[signal]
    fn ledge_lost();

    /// Probes now. Null if there is no ledge, and `get_rejection` then says why.
    #[func]
    fn find_ledge(&self) -> Option<Gd<LedgeHit>> {
        self.state.probe().as_ref().map(LedgeHit::from_ledge)
    }

    /// Moves the hanging character along its ledge, round square corners and with the ledge's own
    /// motion. `input` is from -1 (left) to 1, or a `Vector2` whose `x` is. Gives the ledge afterwards,
    /// or null when it is lost. At the end of a ledge it stays where it is.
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

    /// Why the last probe failed.
    #[func]
    fn get_rejection(&self) -> EnumValue<Rejection> {
        EnumValue::new(self.state.get().rejection.map_or(0, |reason| reason as i64))
    }
}

properties! { LedgeDetector;
    "" {
        /// Probes on each physics tick, and emits `ledge_found` and `ledge_lost` on change.
        monitoring: bool = Any;
        /// The layers that can be climbed, and that get in the way.
        collision_mask: u32 = LAYERS_3D;
    }
    "Ledge" {
        /// The lowest top, above the detector.
        min_height: f64 = Within::positive(4.0, "m");
        /// The highest top, above the detector.
        max_height: f64 = Within::positive(4.0, "m");
        /// The furthest wall.
        reach: f64 = Within::positive(3.0, "m");
        /// How far the wall may lean from vertical, either way.
        max_wall_tilt: f64 = Within::new(0.0, 85.0, "°");
        /// How far the top may slope from level.
        max_top_slope: f64 = Within::new(0.0, 85.0, "°");
        /// Accepts a top too thin to stand on, such as a railing, with `can_stand` false.
        allow_vault: bool = Any;
        /// Of `shimmy`, at full input.
        shimmy_speed: f64 = Within::positive(5.0, "m/s");
    }
    "Probing" {
        /// The spacing of the downward rays, of which there are at most 256.
        probe_step: f64 = Within::positive(0.3, "m").at_least(0.005);
        /// How far in from the wall they go. It has to exceed the widest rim.
        max_probe_depth: f64 = Within::positive(2.0, "m");
    }
    "Clearance" {
        /// Of the capsule that must fit on top. 0 skips the check.
        clearance_radius: f64 = Within::positive(1.0, "m");
        /// Of the capsule that must fit on top. 0 skips the check.
        clearance_height: f64 = Within::positive(3.0, "m");
    }
    "Debug" {
        /// Draws each ray, hit and capsule of the last probe, and the ledge that it found.
        show_debug: bool = Any;
    }
}
node_class!(LedgeDetector<LedgeFinder>: Node3D, Node3DNotification);
