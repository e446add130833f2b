//! `ProwlHidingSpot` and `ProwlHidingSpot2D`.

use super::ProwlGuard;
use crate::bridge::HidingSpotNode;
use crate::bridge::Space;
use crate::class::rules::Within;
use crate::class::{Behaviour, Instance, Lifecycle, Shared, Table, id_of, properties};
use crate::nodes::{Paths, Persists, node_class, setup};
use crate::scene::Dimension;
use crate::scene::{ThreeD, TwoD};
use godot::prelude::*;
use prowl_core::nav::world::WalkResult;
use prowl_core::save::{self, NodePaths};

/// A locker, a wardrobe or a haystack that one target can hide in.
///
/// Place it on the floor where a guard stands to open it. The game moves and hides the target's model.
#[derive(GodotClass)]
#[class(tool, base = Node3D)]
pub struct ProwlHidingSpot {
    state: Shared<HidingSpotNode<ThreeD>>,
    base: Base<Node3D>,
}

/// A locker, a wardrobe or a haystack that one 2D target can hide in.
///
/// Place it where a guard stands to open it. The game moves and hides the target's sprite.
#[derive(GodotClass)]
#[class(tool, base = Node2D)]
pub struct ProwlHidingSpot2D {
    state: Shared<HidingSpotNode<TwoD>>,
    base: Base<Node2D>,
}

macro_rules! members {
    ($class:ident, $dimension:ident, $base:ident, $notification:ident) => {
        #[godot_api]
        impl $class {
            /// A guard has checked it and found `target`, which is no longer hidden.
            #[signal]
            fn discovered(target: Gd<$base>, guard: Gd<ProwlGuard>);

            /// Hides `target` from every detector. A `ProwlGuard` that sees it now comes straight here. False if
            /// another is in it.
            #[func]
            fn enter(&self, target: Option<Gd<$base>>) -> bool {
                self.state.enter(target)
            }

            /// Ends the hiding of whoever is in it.
            #[func]
            fn leave(&self) {
                self.state.set_occupant(None);
            }

            /// Who is in it, or null.
            #[func]
            fn get_occupant(&self) -> Option<Gd<$base>> {
                self.state.occupant()
            }
        }

        properties! { $class;
            "" {
                /// The chance that a searcher opens it without having seen anyone go in. It is drawn once for each search.
                check_chance: f64 = Within::new(0.0, 1.0, "");
            }
        }
        node_class!($class<HidingSpotNode<$dimension>>: $base, $notification);
    };
}
members!(ProwlHidingSpot, ThreeD, Node3D, Node3DNotification);
members!(ProwlHidingSpot2D, TwoD, Node2D, CanvasItemNotification);

impl<D: Dimension> Behaviour for HidingSpotNode<D> {
    type Node = D::Spatial;

    fn table() -> Option<&'static Table<Self>> {
        Some(Self::all())
    }

    fn on_lifecycle(this: &Shared<Self>, event: Lifecycle) {
        if matches!(event, Lifecycle::Entered | Lifecycle::Left) {
            this.move_to(this.is_in_tree().then(|| Space::<D>::of(&this.node)));
        }
    }

    fn on_settings_changed(_this: &Shared<Self>) {}

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        let place = D::position(&this.node);
        let walk = this.get().space.as_ref().map(|space| space.core().nav.walk(place, place));
        let stray = (walk == Some(WalkResult::Impossible)).then(|| {
            "There is no mesh near it, so no guard checks it. Move it to where one can stand."
                .to_owned()
        });
        setup::left_behind::<D>(this.as_node()).into_iter().chain(stray).collect()
    }
}

impl<D: Dimension> Persists for Instance<HidingSpotNode<D>> {
    fn save(&self, paths: &Paths) -> save::Saved {
        let occupant = self.occupant().and_then(|node| paths.path_of(id_of(&node)));
        save::Saved { hiding_spot: Some(save::HidingSpot { occupant }), ..save::Saved::default() }
    }

    fn load(&self, saved: &save::Saved, paths: &Paths) -> bool {
        let Some(saved) = &saved.hiding_spot else { return false };
        self.set_occupant(saved.occupant.as_ref().and_then(|path| paths.node_at(path)));
        true
    }
}
