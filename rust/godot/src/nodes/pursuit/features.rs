//! What the nodes that are placed for maps to read have in common.

use crate::class::{Behaviour, Instance, Lifecycle, Shared, Warnings, in_editor};
use crate::ffi::Subscription;
use crate::scene::{ThreeD, space_3d_of};
use crate::world::movers::NO_MAP;
use crate::world::{Space, WorldDimension};
use godot::prelude::*;
use prowl_core::nav::world::Feature;
use std::rc::Rc;

/// A level scene holds its map, and a prop's own scene need not, so only a running game is sure.
pub fn missing_map_warning(node: &Node) -> Option<String> {
    let is_prop = in_editor()
        && node.get_tree().get_edited_scene_root().is_some_and(|root| {
            root.is_class("CollisionObject3D") || root.get_path() == node.get_path()
        });
    let space = ThreeD::world().find_space(space_3d_of(node));
    (!is_prop && space.is_none_or(|space| space.nav.borrow().first_map().is_none()))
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
    space: Option<Rc<Space<ThreeD>>>,
    subscription: Option<Subscription>,
}

impl<S: Describes> Behaviour for Placed<S> {
    type Node = Node3D;

    fn on_lifecycle(this: &Shared<Self>, event: Lifecycle) {
        if matches!(event, Lifecycle::Entered | Lifecycle::Left) {
            this.node.clone().set_notify_transform(true);
            let mut placed = this.get_mut();
            let space = this.is_in_tree().then(|| ThreeD::world().space_of(&this.node));
            if let Some(old) = std::mem::replace(&mut placed.space, space) {
                old.nav.borrow_mut().set_feature(this.id(), None);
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
        if let Some(space) = &placed.space {
            let is_finite = this.node.get_global_transform().is_finite();
            let feature =
                is_finite.then(|| placed.settings.describe(&this.node, &this.warnings)).flatten();
            space.nav.borrow_mut().set_feature(this.id(), feature);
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
