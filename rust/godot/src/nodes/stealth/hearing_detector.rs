//! `HearingDetector` and `HearingDetector2D`.

use crate::bridge::sight::team_number;
use crate::bridge::{HearingSpace, ListenerNode, Space};
use crate::class::rules::{Any, LAYERS_2D, LAYERS_3D, Within};
use crate::class::{Behaviour, Instance, Lifecycle, Shared, Table, id_of, instance_id, properties};
use crate::nodes::{NodeClass, node_class, setup};
use crate::scene::{Dimension, ThreeD, TwoD, carrier_of};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::perception::Listener;

/// Gives a character ears for the noises that `ProwlServer.make_noise` makes.
///
/// Place it at head height. Walls muffle a noise, and with a `PursuitMap` it also travels round
/// corners. List it in `AlertSystem.detectors` and noises raise suspicion.
#[derive(GodotClass)]
#[class(tool, base = Node3D)]
pub struct HearingDetector {
    state: Shared<ListenerNode<ThreeD>>,
    base: Base<Node3D>,
}

/// Gives a 2D character ears for the noises that `ProwlServer.make_noise` makes.
///
/// Walls muffle a noise. List it in `AlertSystem.detectors` and noises raise suspicion.
#[derive(GodotClass)]
#[class(tool, base = Node2D)]
pub struct HearingDetector2D {
    state: Shared<ListenerNode<TwoD>>,
    base: Base<Node2D>,
}

macro_rules! members {
    ($class:ident, $dimension:ident, $base:ident, $notification:ident, $vector:ident, $layers:ident) => {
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
        node_class!($class<ListenerNode<$dimension>>: $base, $notification);
    };
}
members!(HearingDetector, ThreeD, Node3D, Node3DNotification, Vector3, LAYERS_3D);
members!(HearingDetector2D, TwoD, Node2D, CanvasItemNotification, Vector2, LAYERS_2D);

impl<D: Dimension> Behaviour for ListenerNode<D> {
    type Node = D::Spatial;

    fn table() -> Option<&'static Table<Self>> {
        Some(Self::all())
    }

    fn on_lifecycle(this: &Shared<Self>, event: Lifecycle) {
        if event == Lifecycle::Moved {
            return this.get().space.iter().for_each(|space| space.note_move(&this.node));
        }
        if matches!(event, Lifecycle::Entered | Lifecycle::Left) {
            D::notify_of_moves(&this.node, true);
            let space = this.is_in_tree().then(|| HearingSpace::of(&Space::<D>::of(&this.node)));
            let listener = &mut *this.get_mut();
            listener.carrier = carrier_of::<D>(this.as_node()).map(|carrier| id_of(&carrier));
            if let Some(old) = std::mem::replace(&mut listener.space, space) {
                old.remove(this.id());
            }
        }
        Self::on_settings_changed(this);
    }

    fn on_settings_changed(this: &Shared<Self>) {
        let Self { settings, space: Some(space), carrier, .. } = &*this.get() else { return };
        if !this.is_listening() {
            return space.hearing.borrow_mut().remove(this.id());
        }
        let listener = Listener {
            sensitivity: settings.sensitivity as f32,
            mask: settings.occlusion_mask,
            wall_damping: settings.wall_damping as f32,
            team: team_number(&settings.team),
            carrier: *carrier,
        };
        space.hearing.borrow_mut().set(this.id(), listener, D::position(&this.node));
    }

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        let is_deaf = this.get().settings.sensitivity == 0.0;
        let deaf = is_deaf.then(|| "sensitivity is 0, so it hears nothing. Raise it.".to_owned());
        deaf.into_iter().chain(setup::left_behind::<D>(this.as_node())).collect()
    }
}

/// From now on, what a hearing detector hears goes to `alert` too.
pub fn report_noises_to(ear: NodeId, alert: NodeId) {
    let list = |alerts: &mut Vec<NodeId>| {
        alerts.retain(|&other| other != alert && instance_id(other).lookup_validity());
        alerts.push(alert);
    };
    if let Some(ear) = HearingDetector::state_of(ear) {
        list(&mut ear.get_mut().alerts);
    } else if let Some(ear) = HearingDetector2D::state_of(ear) {
        list(&mut ear.get_mut().alerts);
    }
}
