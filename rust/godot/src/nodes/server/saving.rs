//! Gathers the state of the Prowl nodes under a root, and puts it back.

use crate::class::{Instance, id_of};
use crate::nodes::alert::{AlertSquad, AlertSystem};
use crate::nodes::flank::{FlankTactic, FlankTactic2D};
use crate::nodes::guard::{ProwlGuard, ProwlHidingSpot, ProwlHidingSpot2D};
use crate::nodes::pursuit::{
    PlatformerAgent2D, PursuitAgent, PursuitAgent2D, PursuitDoor, PursuitDoor2D, PursuitHorde,
    PursuitHorde2D,
};
use crate::nodes::sight::{FovDetector, FovDetector2D};
use crate::nodes::{NodeClass, Paths, Persists};
use godot::prelude::*;
use prowl_core::base::{NodeId, NodePaths, saved_state};
use std::rc::Rc;

fn persistent(node: NodeId) -> Option<Rc<dyn Persists>> {
    fn of_class<C: NodeClass>(node: NodeId) -> Option<Rc<dyn Persists>>
    where
        Instance<C::State>: Persists,
    {
        Some(C::state_of(node)?)
    }
    let classes = [
        of_class::<FovDetector>,
        of_class::<FovDetector2D>,
        of_class::<AlertSystem>,
        of_class::<AlertSquad>,
        of_class::<FlankTactic>,
        of_class::<FlankTactic2D>,
        of_class::<PursuitAgent>,
        of_class::<PursuitDoor>,
        of_class::<PursuitAgent2D>,
        of_class::<PursuitDoor2D>,
        of_class::<PlatformerAgent2D>,
        of_class::<PursuitHorde>,
        of_class::<PursuitHorde2D>,
        of_class::<ProwlGuard>,
        of_class::<ProwlHidingSpot>,
        of_class::<ProwlHidingSpot2D>,
    ];
    classes.into_iter().find_map(|find| find(node))
}

fn paths_from(root: &Gd<Node>) -> Paths<'_> {
    Paths::new(root, |node| persistent(node).is_some())
}

pub(super) fn collect_state(root: &Gd<Node>) -> saved_state::Save {
    let (paths, below) = (paths_from(root), root.find_children_ex("*").owned(false).done());
    let nodes = below.iter_shared().map(|node| id_of(&node)).chain([id_of(root)]);
    saved_state::Save::new(
        nodes
            .filter_map(|id| {
                persistent(id).and_then(|state| Some((paths.path_of(id)?, state.save(&paths))))
            })
            .collect(),
    )
}

pub(super) fn restore_state(root: &Gd<Node>, saved: &saved_state::Save) {
    let (paths, mut loaded) = (paths_from(root), Vec::new());
    for (path, saved) in &saved.nodes {
        let Some(node) = paths.node_at(path) else { continue };
        match persistent(node).filter(|state| state.load(saved, &paths).is_some()) {
            Some(state) => loaded.push((saved.detector.is_none(), state)),
            None => paths.skip(path, "is now of another class"),
        }
    }
    // In the order of a tick, with sight first.
    loaded.sort_by_key(|&(is_later, _)| is_later);
    loaded.iter().for_each(|(_, state)| state.catch_up());
}
