//! Hiding spots, and who is in each.

use super::guards::tell_of_hiding;
use super::root::{World, WorldDimension, world};
use super::space::Space;
use crate::class::{Instance, id_of, node_from};
use crate::ffi::cached_name;
use godot::prelude::*;
use prowl_core::base::NodeId;
use std::rc::Rc;

#[derive(Default)]
pub struct HidingSpotNode<D: WorldDimension> {
    pub space: Option<Rc<Space<D>>>,
    occupant: Option<NodeId>,
}

impl World {
    /// Whether any of a node and its ancestors is in a hiding spot.
    pub fn is_hidden(&self, lineage: &[NodeId]) -> bool {
        let hidden = self.hidden.borrow();
        !hidden.is_empty() && lineage.iter().any(|node| hidden.contains_key(node))
    }
}

impl<D: WorldDimension> Instance<HidingSpotNode<D>> {
    /// `None` too for one that has been freed, or has gone into another spot.
    pub fn occupant(&self) -> Option<Gd<D::Spatial>> {
        let is_here = |node: &NodeId| world().hidden.borrow().get(node) == Some(&self.id());
        node_from(self.get().occupant.filter(is_here)?)
    }

    pub fn set_occupant(&self, occupant: Option<NodeId>) {
        let (old, hidden) = (
            std::mem::replace(&mut self.get_mut().occupant, occupant),
            &mut *world().hidden.borrow_mut(),
        );
        if let Some(old) = old.filter(|old| hidden.get(old) == Some(&self.id())) {
            hidden.swap_remove(&old);
        }
        hidden.extend(occupant.map(|node| (node, self.id())));
    }

    /// Returns whether the target is in it now.
    pub fn enter(&self, target: Option<Gd<D::Spatial>>) -> bool {
        let target =
            target.filter(|node| node.upcast_ref::<Node>().is_inside_tree() && self.is_in_tree());
        self.warnings.check("enter", target.is_some(), "the spot and a target to be in the tree");
        let Some(target) = target else { return false };
        if let Some(occupant) = self.occupant() {
            return occupant == target;
        }
        self.set_occupant(Some(id_of(&target)));
        tell_of_hiding::<D>(id_of(&target), self.id(), D::position(&self.node));
        true
    }

    /// Lets any occupant out, and returns it.
    pub(super) fn open(&self) -> Option<Gd<D::Spatial>> {
        let occupant = self.occupant();
        self.set_occupant(None);
        occupant
    }

    pub(super) fn announce_discovery(&self, target: NodeId, guard: NodeId) {
        if let Some((target, guard)) = node_from::<Node>(target).zip(node_from::<Node>(guard)) {
            self.emit(cached_name!(c"discovered"), vslice![target, guard]);
        }
    }
}
