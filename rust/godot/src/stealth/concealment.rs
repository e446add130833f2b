//! `ConcealmentVolume` and `ConcealmentVolume2D`.

use crate::class::rules::Within;
use crate::class::{Behaviour, Instance, Lifecycle, Shared, node_class, properties};
use crate::engine::{
    Dimension, Subscription, ThreeD, TwoD, id_of, node_from, per_world, placed_shapes,
};
use godot::classes::{Area2D, Area3D};
use godot::prelude::*;
use prowl_core::NodeId;
use prowl_core::glam::Affine3A;
use prowl_core::mirror::{Collider, Owner, Shape};
use prowl_core::sight::Veil;
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::sync::Arc;

/// Smoke or tall grass: what is seen through it fades with the distance inside.
///
/// Give it convex collision shapes, as you would any area.
#[derive(GodotClass)]
#[class(tool, base = Area3D)]
pub struct ConcealmentVolume {
    state: Shared<Concealment<ThreeD>>,
    base: Base<Area3D>,
}

/// Smoke or tall grass in 2D: what is seen through it fades with the distance inside.
///
/// Give it convex collision shapes, as you would any area. Distances are pixels, so a `density`
/// near 0.03 suits most games.
#[derive(GodotClass)]
#[class(tool, base = Area2D)]
pub struct ConcealmentVolume2D {
    state: Shared<Concealment<TwoD>>,
    base: Base<Area2D>,
}

macro_rules! members {
    ($class:ident, $base:ident, $notification:ident) => {
        #[godot_api]
        impl $class {}

        properties! { $class; "" {
            /// Sight through it is multiplied by `exp(-density * distance inside)`.
            density: f64 = Within::positive(5.0, "");
        } }
        node_class!($class: $base, $notification);
    };
}
members!(ConcealmentVolume, Area3D, Node3DNotification);
members!(ConcealmentVolume2D, Area2D, CanvasItemNotification);

struct Settings {
    density: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { density: 1.0 }
    }
}

struct KnownShape {
    id: NodeId,
    solid: Option<(Arc<Shape>, Affine3A)>,
    _subscription: Subscription,
}

#[derive(Default)]
struct Concealment<D: Dimension> {
    settings: Settings,
    world: Option<Rc<Veils<D>>>,
    shapes: Vec<KnownShape>,
    shape_changed: Rc<Cell<bool>>,
}

/// The volumes of one world.
pub struct Veils<D: Dimension>(RefCell<Vec<Weak<Instance<Concealment<D>>>>>);

impl<D: Dimension> Veils<D> {
    /// As they are now.
    pub fn read(&self) -> impl Iterator<Item = Veil> + use<D> {
        let volumes: Vec<_> = self.0.borrow().iter().filter_map(Weak::upgrade).collect();
        volumes.into_iter().filter_map(|volume| volume.veil())
    }
}

impl<D: Dimension> Instance<Concealment<D>> {
    fn veil(&self) -> Option<Veil> {
        let Concealment { settings, shapes, shape_changed, .. } = &mut *self.get_mut();
        let placed = placed_shapes::<D>(&node_from(self.id())?);
        if shape_changed.take()
            || placed.iter().map(|(shape, _)| id_of(shape)).ne(shapes.iter().map(|known| known.id))
        {
            let know = |(shape, _): &(Gd<Resource>, Affine3A)| {
                let changed = shape_changed.clone();
                KnownShape {
                    id: id_of(shape),
                    solid: D::solid(shape),
                    _subscription: Subscription::new(shape, "changed", move |_| changed.set(true)),
                }
            };
            *shapes = placed.iter().map(know).collect();
        }
        let solids = shapes.iter().zip(&placed).filter_map(|(known, (_, placement))| {
            known.solid.clone().map(|(shape, local)| (shape, *placement * local))
        });
        let owner = Owner { lineage: Arc::default(), handle: 0, layers: 1, is_ground: false };
        let shapes =
            Collider::of_body(&owner, Affine3A::IDENTITY, &solids.collect::<Vec<_>>()).collect();
        Some(Veil { shapes, density: settings.density as f32 })
    }
}

impl<D: Dimension> Behaviour for Concealment<D> {
    type Node = D::Spatial;

    fn on_lifecycle(this: &Shared<Self>, _event: Lifecycle) {
        let world = this
            .is_in_tree()
            .then(|| per_world(D::space_of(&this.node), |_| Veils(RefCell::default())));
        if let Some(old) = std::mem::replace(&mut this.get_mut().world, world.clone()) {
            old.0.borrow_mut().retain(|other| other.as_ptr() != Rc::as_ptr(this));
        }
        world.iter().for_each(|world| world.0.borrow_mut().push(Rc::downgrade(this)));
    }

    fn on_settings_changed(_this: &Shared<Self>) {}

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        let is_empty = this.veil().is_none_or(|veil| veil.shapes.is_empty());
        Vec::from_iter(is_empty.then(|| {
            "It has no convex shape, so it hides nothing. Add a collision shape.".to_owned()
        }))
    }
}
