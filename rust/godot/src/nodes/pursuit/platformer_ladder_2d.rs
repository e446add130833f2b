use super::features::{Describes, Placed};
use crate::class::rules::Within;
use crate::class::{Shared, Warnings, properties};
use crate::nodes::node_class;
use crate::scene::Units;
use crate::scene::{Geometry, TwoD};
use godot::prelude::*;
use prowl_core::agent::locomotion::MapKind;
use prowl_core::glam::Vec3;
use prowl_core::nav::bake::Ladder;
use prowl_core::nav::side::JumpParameters;
use prowl_core::nav::world::Feature;

/// A ladder, a rope or a vine that a `PlatformerAgent2D` climbs.
///
/// It runs up from its origin. Agents get on and off at each floor that it passes, and go through
/// one-way platforms on it. It can be placed, moved and removed in play.
#[derive(GodotClass)]
#[class(tool, base = Node2D)]
pub struct PlatformerLadder2D {
    state: Shared<Placed<Settings>>,
    base: Base<Node2D>,
}

#[godot_api]
impl PlatformerLadder2D {}

pub struct Settings {
    length: f64,
    capacity: i64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { length: 96.0, capacity: 0 }
    }
}

impl Settings {
    /// In pixels.
    fn rise(&self, node: &Gd<Node2D>) -> Vec3 {
        let rise = TwoD::global_transform(node).transform_vector3(Vec3::NEG_Z * self.length as f32);
        rise.clamp_length_max(JumpParameters::MAX_HEIGHT)
    }
}

impl Describes for Settings {
    type Dimension = TwoD;
    const MAP_KINDS: &[MapKind] = &[MapKind::Side];

    fn describe(&self, node: &Gd<Node2D>, _: &Warnings) -> Option<Feature> {
        let foot = TwoD::position(node);
        let ladder =
            Ladder { foot: TwoD::in_metres(foot), tip: TwoD::in_metres(foot + self.rise(node)) };
        Some(Feature::Ladder { ladder, capacity: self.capacity as usize })
    }

    fn fault(&self, node: &Gd<Node2D>) -> Option<&'static str> {
        let rise = self.rise(node);
        if rise.length() <= 8.0 {
            return Some("It is too short to lead anywhere. Raise length.");
        }
        (rise.x.abs() > 0.1 * rise.z.abs()).then_some("It leans, and is climbed straight up its middle. Stand it upright, or use a PursuitLink2D.")
    }
}

properties! { PlatformerLadder2D;
    "" {
        /// Up from the node.
        length: f64 = Within::new(0.0, JumpParameters::MAX_HEIGHT as f64, "px");
        /// How many agents may be on it at once; 0 is any number. Others queue.
        capacity: i64 = Within::positive(20.0, "");
    }
}
node_class!(PlatformerLadder2D<Placed<Settings>>: Node2D, CanvasItemNotification);
