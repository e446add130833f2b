//! What the nodes that are placed for maps to read have in common.

use crate::bridge::Space;
use crate::class::{Behaviour, Instance, Lifecycle, Shared, Warnings};
use crate::ffi::Subscription;
use crate::nodes::setup;
use crate::scene::{Dimension, Geometry, ResourceWatch};
use godot::prelude::*;
use prowl_core::agent::locomotion::MapKind;
use prowl_core::nav::world::Feature;
use std::rc::Rc;

/// The properties of a node that is placed in the world for maps to read.
pub trait Describes: Default + 'static {
    type Dimension: Dimension;
    /// The kinds of map that read the node.
    const MAP_KINDS: &[MapKind] = &[MapKind::Mesh];
    /// A signal of the node's, besides moving, after which it has to be read again.
    const CHANGE_SIGNAL: Option<&'static str> = None;

    /// A resource of the node's, after a change of which it has to be read again.
    fn source(_node: &Gd<<Self::Dimension as Geometry>::Spatial>) -> Option<Gd<Resource>> {
        None
    }

    /// `None` if it has no effect. The node is in the tree, at a finite place.
    fn describe(
        &self,
        node: &Gd<<Self::Dimension as Geometry>::Spatial>,
        warnings: &Warnings,
    ) -> Option<Feature>;

    fn fault(&self, node: &Gd<<Self::Dimension as Geometry>::Spatial>) -> Option<&'static str>;
}

#[derive(Default)]
pub struct Placed<S: Describes> {
    pub settings: S,
    space: Option<Rc<Space<S::Dimension>>>,
    subscription: Option<Subscription>,
    source_watch: Option<ResourceWatch>,
}

impl<S: Describes> Behaviour for Placed<S> {
    type Node = <S::Dimension as Geometry>::Spatial;

    fn on_lifecycle(this: &Shared<Self>, event: Lifecycle) {
        if matches!(event, Lifecycle::Entered | Lifecycle::Left) {
            S::Dimension::notify_of_moves(&this.node, true);
            let mut placed = this.get_mut();
            let space = this.is_in_tree().then(|| Space::<S::Dimension>::of(&this.node));
            if let Some(old) = std::mem::replace(&mut placed.space, space) {
                old.core().nav.set_feature(this.id(), None);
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
        let source = S::source(&this.node).filter(|_| this.is_in_tree());
        let weak = Rc::downgrade(this);
        let on_change = move || weak.upgrade().iter().for_each(Self::on_settings_changed);
        ResourceWatch::follow(&mut this.get_mut().source_watch, source, on_change);
        let placed = this.get();
        if let Some(space) = &placed.space {
            let is_finite = S::Dimension::global_transform(&this.node).is_finite();
            let feature =
                is_finite.then(|| placed.settings.describe(&this.node, &this.warnings)).flatten();
            space.core().nav.set_feature(this.id(), feature);
        }
    }

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        this.get()
            .settings
            .fault(&this.node)
            .map(str::to_owned)
            .into_iter()
            .chain(setup::missing_map_warning::<S::Dimension>(this.as_node(), S::MAP_KINDS))
            .collect()
    }
}
