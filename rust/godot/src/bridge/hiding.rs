//! Hiding spots, and who is in each.

use super::simulation::simulation;
use super::space::Space;
use crate::bridge::sight::{DetectorNode, hidden_targets};
use crate::class::{Instance, id_of, node_from, table};
use crate::ffi::cached_name;
use crate::scene::Dimension;
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::perception::sight::Tracker;
use std::rc::Rc;

pub struct HidingSpotProperties {
    pub check_chance: f64,
}

impl Default for HidingSpotProperties {
    fn default() -> Self {
        Self { check_chance: 1.0 }
    }
}

#[derive(Default)]
pub struct HidingSpotNode<D: Dimension> {
    pub settings: HidingSpotProperties,
    pub space: Option<Rc<Space<D>>>,
    occupant: Option<NodeId>,
}

table!(HidingSpotNode<D: Dimension>);

impl<D: Dimension> Instance<HidingSpotNode<D>> {
    /// Who is in the spot. It is `None` for one that has been freed, or has gone into another spot.
    pub fn occupant(&self) -> Option<Gd<D::Spatial>> {
        let is_here = |node: &NodeId| {
            !self.is_in_tree() || hidden_targets().borrow().get(node) == Some(&self.id())
        };
        node_from(self.get().occupant.filter(is_here)?)
    }

    pub fn set_occupant(&self, occupant: Option<NodeId>) {
        self.expose_occupant();
        self.get_mut().occupant = occupant;
        if let Some(occupant) = occupant.filter(|_| self.is_in_tree()) {
            hidden_targets().borrow_mut().insert(occupant, self.id());
        }
    }

    /// A spot hides nobody while it is out of the tree, but it keeps its occupant for its return.
    pub fn move_to(&self, space: Option<Rc<Space<D>>>) {
        let occupant = self.get().occupant;
        let was_placed = self.get().space.is_some();
        match (occupant, &space) {
            (Some(_), None) if was_placed => {
                let was_here = self.expose_occupant();
                self.get_mut().occupant = occupant.filter(|_| was_here);
            }
            (Some(occupant), Some(_)) if !was_placed => {
                hidden_targets().borrow_mut().entry(occupant).or_insert(self.id());
            }
            _ => {}
        }
        self.get_mut().space = space;
    }

    /// Returns whether the occupant was hidden here.
    fn expose_occupant(&self) -> bool {
        let Some(occupant) = self.get().occupant else { return false };
        let hidden = &mut *hidden_targets().borrow_mut();
        hidden.get(&occupant) == Some(&self.id()) && hidden.swap_remove(&occupant).is_some()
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
        let target = id_of(&target);
        let sees = |eye: NodeId| {
            let has_in_sight =
                |tracker: &Tracker| tracker.in_sight().any(|seen| seen.target == Some(target));
            DetectorNode::<D>::all().find(eye).is_some_and(|eye| eye.get().tracker(has_in_sight))
        };
        simulation().tell_of_hiding(target, self.id(), D::position_in_metres(&self.node), sees);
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
