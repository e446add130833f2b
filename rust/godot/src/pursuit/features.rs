//! The terrain boxes, roads, ladders and links of a world, which all its maps read.

use super::map::MapState;
use crate::class::{Behaviour, Instance, Lifecycle, Shared, Warnings};
use crate::engine::{Feed, Queries, Reader, Subscription, ThreeD, per_world};
use godot::prelude::*;
use prowl_core::NodeId;
use prowl_core::pursuit::{Ladder, Link, Road, Volume};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

pub const NO_MAP: &str = "There is no PursuitMap in its world. Add one to the level.";

#[derive(Clone, PartialEq)]
pub enum Feature {
    Terrain(Volume),
    Road(Road),
    Ladder(Ladder),
    Links(Vec<Link>),
}

/// A node whose feature has changed, and what it was before.
pub type Change = (NodeId, Option<Feature>);

#[derive(Default)]
pub struct Features {
    pub items: RefCell<BTreeMap<NodeId, Feature>>,
    maps: RefCell<Vec<Weak<Instance<MapState>>>>,
    changes: Feed<Change>,
}

impl Features {
    pub fn of(space: Rid) -> Rc<Self> {
        per_world(space, |_| Self::default())
    }

    pub fn add_map(&self, map: &Shared<MapState>) -> Reader<Change> {
        let mut maps = self.maps.borrow_mut();
        maps.retain(|other| other.strong_count() > 0 && other.as_ptr() != Rc::as_ptr(map));
        maps.push(Rc::downgrade(map));
        self.changes.reader()
    }

    /// In the order that they entered the world.
    pub fn maps(self: &Rc<Self>) -> Vec<Shared<MapState>> {
        let maps = self.maps.borrow();
        maps.iter().filter_map(Weak::upgrade).filter(|map| map.get().is_in(self)).collect()
    }

    fn set(&self, node: NodeId, feature: Option<Feature>) {
        let mut items = self.items.borrow_mut();
        if items.get(&node) != feature.as_ref() {
            let old = match feature {
                Some(feature) => items.insert(node, feature),
                None => items.remove(&node),
            };
            self.changes.publish((node, old));
        }
    }
}

/// A level scene holds its map, and a prop's own scene need not, so only a running game is sure.
pub fn missing_map_warning(node: &Node) -> Option<String> {
    let is_prop = crate::engine::in_editor()
        && node.get_tree().get_edited_scene_root().is_some_and(|root| {
            root.is_class("CollisionObject3D") || root.get_path() == node.get_path()
        });
    (!is_prop && Features::of(crate::engine::space_3d_of(node)).maps().is_empty())
        .then(|| NO_MAP.to_owned())
}

/// The properties of a node that is placed in the world for maps to read.
pub trait Describes: Default + 'static {
    /// A signal of the node's, besides moving, after which it has to be read again.
    const CHANGE_SIGNAL: Option<&'static str> = None;

    /// `None` if it has no effect. The node is in the tree, at a finite place.
    fn describe(&self, node: &Gd<Node3D>, warnings: &Warnings) -> Option<Feature>;

    fn fault(&self, node: &Gd<Node3D>) -> Option<&'static str>;
}

#[derive(Default)]
pub struct Placed<S> {
    pub settings: S,
    world: Option<Rc<Features>>,
    subscription: Option<Subscription>,
}

impl<S: Describes> Behaviour for Placed<S> {
    type Node = Node3D;

    fn on_lifecycle(this: &Shared<Self>, event: Lifecycle) {
        if matches!(event, Lifecycle::Entered | Lifecycle::Left) {
            this.node.clone().set_notify_transform(true);
            let mut placed = this.get_mut();
            let world = this.is_in_tree().then(|| Features::of(ThreeD::space_of(&this.node)));
            if let Some(old) = std::mem::replace(&mut placed.world, world) {
                old.set(this.id(), None);
            }
            let weak = Rc::downgrade(this);
            let on_change =
                move |_: &[&Variant]| weak.upgrade().iter().for_each(Self::on_settings_changed);
            placed.subscription = S::CHANGE_SIGNAL
                .filter(|_| this.is_in_tree())
                .map(|signal| Subscription::new(&this.node, signal, on_change));
        }
        Self::on_settings_changed(this);
    }

    fn on_settings_changed(this: &Shared<Self>) {
        let placed = this.get();
        if let Some(world) = &placed.world {
            let is_finite = this.node.get_global_transform().is_finite();
            world.set(
                this.id(),
                is_finite.then(|| placed.settings.describe(&this.node, &this.warnings)).flatten(),
            );
        }
    }

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        this.get()
            .settings
            .fault(&this.node)
            .map(str::to_owned)
            .into_iter()
            .chain(missing_map_warning(this.as_node()))
            .collect()
    }
}
