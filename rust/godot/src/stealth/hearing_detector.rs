//! `HearingDetector` and `HearingDetector2D`.

use super::hearing::Listener;
use crate::alert::Senses;
use crate::class::rules::{Any, LAYERS_2D, LAYERS_3D, Within};
use crate::class::{Shared, node_class, properties};
use crate::engine::{ThreeD, TwoD};
use godot::prelude::*;
use prowl_core::NodeId;
use std::rc::Rc;

/// Gives a character ears for the noises that `ProwlServer.make_noise` makes.
///
/// Place it at head height. Walls muffle a noise, and with a `PursuitMap` it also travels round
/// corners. List it in `AlertSystem.detectors` and noises raise suspicion.
#[derive(GodotClass)]
#[class(tool, base = Node3D)]
pub struct HearingDetector {
    state: Shared<Listener<ThreeD>>,
    base: Base<Node3D>,
}

/// Gives a 2D character ears for the noises that `ProwlServer.make_noise` makes.
///
/// Walls muffle a noise. List it in `AlertSystem.detectors` and noises raise suspicion.
#[derive(GodotClass)]
#[class(tool, base = Node2D)]
pub struct HearingDetector2D {
    state: Shared<Listener<TwoD>>,
    base: Base<Node2D>,
}

macro_rules! members {
    ($class:ident, $base:ident, $notification:ident, $vector:ident, $layers:ident) => {
        #[godot_api]
        impl $class {
            /// `loudness` falls from 1 at the source to 0 at the noise's radius. `source` is null for
            /// a noise made at a point.
            #[signal]
            fn noise_heard(noise_position: $vector, loudness: f64, source: Option<Gd<Node>>, tag: StringName);
        }

        properties! { $class;
            "" {
                /// If off, it hears nothing.
                enabled: bool = Any;
                /// It ignores noises whose source's `PerceptionTarget` is on this team.
                team: StringName = Any;
                /// Scales the radius of every noise.
                sensitivity: f64 = Within::positive(4.0, "");
            }
            "Walls" {
                /// The layers that muffle noise.
                occlusion_mask: u32 = $layers;
                /// Each wall in between scales the radius by this.
                wall_damping: f64 = Within::new(0.0, 1.0, "");
            }
        }
        node_class!($class: $base, $notification);
    };
}
members!(HearingDetector, Node3D, Node3DNotification, Vector3, LAYERS_3D);
members!(HearingDetector2D, Node2D, CanvasItemNotification, Vector2, LAYERS_2D);

pub fn listener_of(node: NodeId) -> Option<Rc<dyn Senses>> {
    Some(crate::class::state_of!(node, HearingDetector, HearingDetector2D))
}
