//! `ConcealmentVolume` and `ConcealmentVolume2D`.

use crate::bridge::Space;
use crate::bridge::sight::ConcealmentNode;
use crate::class::rules::Within;
use crate::class::{Behaviour, Instance, Lifecycle, Shared, Table, properties};
use crate::nodes::node_class;
use crate::scene::{Dimension, ThreeD, TwoD};
use godot::classes::{Area2D, Area3D};
use godot::prelude::*;

/// Smoke or tall grass: what is seen through it fades with the distance inside.
///
/// Give it convex collision shapes, as you would any area.
#[derive(GodotClass)]
#[class(tool, base = Area3D)]
pub struct ConcealmentVolume {
    state: Shared<ConcealmentNode<ThreeD>>,
    base: Base<Area3D>,
}

/// Smoke or tall grass in 2D: what is seen through it fades with the distance inside.
///
/// Give it convex collision shapes, as you would any area. Distances are pixels, so a `density`
/// near 0.03 suits most games.
#[derive(GodotClass)]
#[class(tool, base = Area2D)]
pub struct ConcealmentVolume2D {
    state: Shared<ConcealmentNode<TwoD>>,
    base: Base<Area2D>,
}

macro_rules! members {
    ($class:ident, $dimension:ident, $base:ident, $notification:ident) => {
        #[godot_api]
        impl $class {}

        properties! { $class; "" {
            /// Sight through it is multiplied by `exp(-density * distance inside)`.
            density: f64 = Within::positive(5.0, "");
        } }
        node_class!($class<ConcealmentNode<$dimension>>: $base, $notification);
    };
}
members!(ConcealmentVolume, ThreeD, Area3D, Node3DNotification);
members!(ConcealmentVolume2D, TwoD, Area2D, CanvasItemNotification);

impl<D: Dimension> Behaviour for ConcealmentNode<D> {
    type Node = D::Spatial;

    fn table() -> Option<&'static Table<Self>> {
        Some(Self::all())
    }

    fn on_lifecycle(this: &Shared<Self>, event: Lifecycle) {
        if matches!(event, Lifecycle::Entered | Lifecycle::Left) {
            this.get_mut().space = this.is_in_tree().then(|| Space::<D>::of(&this.node));
        }
    }

    fn on_settings_changed(_this: &Shared<Self>) {}

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        let is_empty = this.get_mut().read(this.id()).is_none_or(|volume| volume.shapes.is_empty());
        Vec::from_iter(is_empty.then(|| {
            "It has no convex shape, so it hides nothing. Add a collision shape.".to_owned()
        }))
    }
}
