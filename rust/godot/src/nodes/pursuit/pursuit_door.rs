use super::pursuit_agent::PursuitAgent;
use super::pursuit_agent_2d::PursuitAgent2D;
use crate::bridge::Space;
use crate::bridge::fixtures::DoorNode;
use crate::class::rules::{Any, Size, Within};
use crate::class::{Behaviour, Instance, Lifecycle, Shared, Table, properties};
use crate::nodes::setup::missing_map_warning;
use crate::nodes::{Paths, Persists, node_class};
use crate::scene::{Dimension, ThreeD, TwoD};
use godot::prelude::*;
use prowl_core::agent::locomotion::MapKind;
use prowl_core::glam::{Vec3, Vec3Swizzles};
use prowl_core::nav::mesh::DoorAccess;
use prowl_core::nav::world::Door;
use prowl_core::save::{self, NodePaths};

/// The most metres along any side of a door.
const MAX_SIZE: f32 = 100.0;

/// A door that pursuers open, queue at, and plan round when it is locked.
///
/// Put it at the foot of a doorway, which is passed along its Z. Colliders under it are the leaf, which
/// is never baked. Move the leaf yourself on `opened` and `closed`, or use `door_3d.tscn`.
#[derive(GodotClass)]
#[class(tool, base = Node3D)]
pub struct PursuitDoor {
    state: Shared<DoorNode<ThreeD>>,
    base: Base<Node3D>,
}

/// A 2D door that pursuers open, queue at, and plan round when it is locked.
///
/// Put it in the middle of a doorway, which is passed along its Y. Colliders under it are the leaf, which
/// is never baked. Move the leaf yourself on `opened` and `closed`, or use `door_2d.tscn`.
#[derive(GodotClass)]
#[class(tool, base = Node2D)]
pub struct PursuitDoor2D {
    state: Shared<DoorNode<TwoD>>,
    base: Base<Node2D>,
}

fn describe<D: Dimension>(this: &Instance<DoorNode<D>>) -> Option<Door> {
    let settings = &this.get().settings;
    let transform = D::placement(&this.node);
    let (front, size) = if D::IS_3D {
        let scale = transform.to_scale_rotation_translation().0.abs();
        (transform.matrix3.z_axis.xz().try_normalize()?, D::to_metres(settings.size) * scale)
    } else {
        // On squashed ground its axes are not square, and its X is the one that lies along the wall.
        let (size, side) = (D::to_metres(settings.size), transform.matrix3.x_axis.xz());
        let front = side.perp().try_normalize()?;
        let depth = transform.matrix3.z_axis.xz().dot(front).abs() * size.z;
        (front, Vec3::new(side.length() * size.x, 2.0, depth))
    };
    (transform.is_finite() && size.x > 0.0 && size.max_element() <= MAX_SIZE).then_some(Door {
        foot: transform.translation.into(),
        front,
        size,
        access: DoorAccess {
            is_open: settings.open,
            lock: settings.locked.then(|| settings.key.to_string().into()),
            open_time: settings.open_time as f32,
        },
        closes_behind: settings.close_behind || settings.should_be_shut && this.get().is_found_shut,
        sound_damping: settings.sound_damping as f32,
    })
}

fn update_core<D: Dimension>(this: &Instance<DoorNode<D>>) {
    if let Some(space) = &this.get().space {
        space.core().set_door(this.id(), describe(this));
    }
}

impl<D: Dimension> Behaviour for DoorNode<D> {
    type Node = D::Spatial;

    fn table() -> Option<&'static Table<Self>> {
        Some(Self::all())
    }

    fn on_lifecycle(this: &Shared<Self>, event: Lifecycle) {
        if matches!(event, Lifecycle::Entered | Lifecycle::Left) {
            D::notify_of_moves(&this.node, true);
            let space = this.is_in_tree().then(|| Space::<D>::of(&this.node));
            let swing_left = this.swing_left();
            let mut door = this.get_mut();
            door.parked_swing = swing_left;
            door.fixture = space.as_ref().map(|space| space.unbaked.fixtures.add(this.id()));
            let old = std::mem::replace(&mut door.space, space);
            if let Some(old) = old {
                old.core().set_door(this.id(), None);
            }
            drop(door);
            this.resume();
        }
        Self::on_settings_changed(this);
    }

    fn on_settings_changed(this: &Shared<Self>) {
        update_core(this);
        this.announce();
    }

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        let unfit = describe(this).is_none().then(|| {
            let upright = if D::IS_3D { "to stand upright, with" } else { "to have" };
            let most = D::in_units(MAX_SIZE);
            format!("It has no effect: it has {upright} a width above 0 and a size of at most {most} {}.", D::UNIT)
        });
        let rides = crate::scene::carrier_of::<D>(this.as_node()).map(|_| {
            "It is part of a body that moves, and a door has to stand still. Put a lift's doors on its landings.".to_owned()
        });
        [unfit, rides, missing_map_warning::<D>(this.as_node(), &[MapKind::Mesh, MapKind::Side])]
            .into_iter()
            .flatten()
            .collect()
    }
}

impl<D: Dimension> Persists for Instance<DoorNode<D>> {
    fn save(&self, paths: &Paths) -> save::Saved {
        let DoorNode { settings, is_found_shut, opener, .. } = &*self.get();
        let opener = opener.and_then(|opener| paths.path_of(opener));
        let swing_left = self.swing_left().map(save::Number::from);
        let found_shut = *is_found_shut;
        let door = save::Door {
            open: settings.open,
            locked: settings.locked,
            found_shut,
            swing_left,
            opener,
        };
        save::Saved { door: Some(door), ..save::Saved::default() }
    }

    fn load(&self, saved: &save::Saved, paths: &Paths) -> bool {
        let Some(saved) = &saved.door else { return false };
        let mut door = self.get_mut();
        door.settings.open = saved.open;
        door.settings.locked = saved.locked;
        door.is_found_shut = saved.found_shut;
        door.opener = saved.opener.as_ref().and_then(|path| paths.node_at(path));
        door.parked_swing = saved.swing_left.map(|left| left.0.min(door.settings.open_time) as f32);
        drop(door);
        update_core(self);
        self.resume();
        true
    }

    fn catch_up(&self) {
        self.announce();
    }
}

macro_rules! members {
    ($class:ident, $agent:ident, $vector:ident) => {
        #[godot_api]
        impl $class {
            /// `open` has become true.
            #[signal]
            fn opened();

            /// `open` has become false.
            #[signal]
            fn closed();

            /// With `auto_open` off: an agent that may pass stands at the door, and waits for you to set `open`.
            #[signal]
            fn open_requested(agent: Gd<$agent>);
        }

        properties! { $class;
            "" {
                /// Of the doorway. Its width is along X.
                size: $vector = Size;
                /// Setting it emits `opened` or `closed`.
                open: bool = Any;
                /// Scales the radius of a noise that passes while it is shut.
                sound_damping: f64 = Within::new(0.0, 1.0, "");
            }
            "Lock" {
                /// While it is shut and locked, only a profile with `key` in its `keys` passes.
                locked: bool = Any;
                /// The name of what unlocks it.
                key: StringName = Any;
            }
            "Agents" {
                /// An agent that may pass sets `open`. If off, it emits `open_requested` and waits for you.
                auto_open: bool = Any;
                /// How long an agent waits after it opens. It counts as cost.
                open_time: f64 = Within::positive(5.0, "s");
                /// The last agent through shuts it, if it was found shut.
                close_behind: bool = Any;
                /// A `ProwlGuard` that sees it left open by someone outside its team remarks on that and shuts it.
                should_be_shut: bool = Any;
            }
        }
    };
}

members!(PursuitDoor, PursuitAgent, Vector3);
node_class!(PursuitDoor<DoorNode<ThreeD>>: Node3D, Node3DNotification);
members!(PursuitDoor2D, PursuitAgent2D, Vector2);
node_class!(PursuitDoor2D<DoorNode<TwoD>>: Node2D, CanvasItemNotification);
