use super::features::{Describes, Placed};
use crate::class::rules::Within;
use crate::class::{Shared, Warnings, properties};
use crate::nodes::node_class;
use crate::scene::{Geometry, ThreeD};
use godot::prelude::*;
use prowl_core::glam::Vec3;
use prowl_core::nav::bake::Ladder;
use prowl_core::nav::world::Feature;

/// A ladder that pursuers climb, or walk across when it lies flat enough.
///
/// It runs along its +Y and can be placed, moved and removed in play, at any angle. Agents get on and
/// off wherever it passes the mesh. Colliders under this node do not count as being in the way.
#[derive(GodotClass)]
#[class(tool, base = Node3D)]
pub struct PursuitLadder {
    state: Shared<Placed<Settings>>,
    base: Base<Node3D>,
}

#[godot_api]
impl PursuitLadder {
    /// Whether it is less than 45° from level, and so is walked rather than climbed.
    #[func]
    fn is_bridge(&self) -> bool {
        let node = &self.state.node;
        let basis =
            if self.state.is_in_tree() { node.get_global_basis() } else { node.get_basis() };
        Ladder { foot: Vec3::ZERO, tip: ThreeD::to_core(basis.col_b()) }.is_bridge()
    }
}

pub struct Settings {
    length: f64,
    capacity: i64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { length: 5.0, capacity: 0 }
    }
}

impl Describes for Settings {
    type Dimension = ThreeD;
    fn describe(&self, node: &Gd<Node3D>, _: &Warnings) -> Option<Feature> {
        let transform = ThreeD::global_transform(node);
        let foot = Vec3::from(transform.translation);
        let ladder = Ladder {
            foot,
            tip: foot
                + transform
                    .transform_vector3(Vec3::Y * self.length as f32)
                    .clamp_length_max(Ladder::MAX_LENGTH),
        };
        Some(Feature::Ladder { ladder, capacity: self.capacity as usize })
    }

    fn fault(&self, _: &Gd<Node3D>) -> Option<&'static str> {
        (self.length < 0.5).then_some("It is too short to lead anywhere. Raise length.")
    }
}

properties! { PursuitLadder;
    "" {
        /// From the node, along its +Y.
        length: f64 = Within::new(0.0, Ladder::MAX_LENGTH as f64, "m");
        /// How many agents may be on it at once; 0 is any number. Others queue.
        capacity: i64 = Within::positive(20.0, "");
    }
}
node_class!(PursuitLadder<Placed<Settings>>: Node3D, Node3DNotification);
