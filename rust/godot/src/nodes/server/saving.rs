//! Gathers the state of the Prowl nodes under a root, and puts it back.

use crate::bridge::{note_loaded, simulation};
use crate::class::{Instance, describe, id_of, node_from, tree_lock};
use crate::nodes::alert::{AlertSquad, AlertSystem};
use crate::nodes::flank::{FlankTactic, FlankTactic2D};
use crate::nodes::guard::{ProwlGuard, ProwlHidingSpot, ProwlHidingSpot2D};
use crate::nodes::known_nodes;
use crate::nodes::pursuit::{
    PlatformerAgent2D, PursuitAgent, PursuitAgent2D, PursuitDoor, PursuitDoor2D, PursuitHorde,
    PursuitHorde2D,
};
use crate::nodes::sight::{FovDetector, FovDetector2D};
use crate::nodes::stealth::PerceptionTarget;
use crate::nodes::{NodeClass, Parts, Paths, Persists, descendants};
use godot::global::Error;
use godot::prelude::*;
use prowl_core::agent::locomotion::SpaceKey;
use prowl_core::base::NodeId;
use prowl_core::save::{self, NodePaths};
use std::rc::Rc;

/// `None` for a node of a class that has no state to save.
fn state_of(node: &Gd<Node>) -> Option<Rc<dyn Persists>> {
    fn of_class<C: NodeClass>(node: NodeId) -> Option<Rc<dyn Persists>>
    where
        Instance<C::State>: Persists,
    {
        Some(C::state_of(node)?)
    }
    macro_rules! by_class {
        ($($class:ident)*) => {
            match node.get_class().to_string().as_str() {
                $(stringify!($class) => of_class::<$class>(id_of(node)),)*
                _ => None,
            }
        };
    }
    by_class!(
        FovDetector FovDetector2D PerceptionTarget AlertSystem AlertSquad FlankTactic FlankTactic2D
        PursuitAgent PursuitAgent2D PlatformerAgent2D PursuitDoor PursuitDoor2D PursuitHorde
        PursuitHorde2D ProwlGuard ProwlHidingSpot ProwlHidingSpot2D
    )
}

/// Whether the root and all below it have entered the tree, and their scripts are ready.
fn is_running(root: &Gd<Node>) -> bool {
    root.is_inside_tree() && root.is_node_ready()
}

/// The Prowl nodes under the root, among others. The list of known nodes spares a walk over a large
/// level, but it lacks those that have never been in the tree.
fn prowl_nodes(root: &Gd<Node>) -> Parts {
    let listed = known_nodes().borrow();
    let mut nodes = Parts::from_iter(listed.iter().filter_map(|&id| Some((id, node_from(id)?))));
    if !is_running(root) {
        let below = descendants(root);
        let all = below.iter_shared().chain([root.clone()]);
        nodes.extend(all.filter(|node| state_of(node).is_some()).map(|node| (id_of(&node), node)));
    }
    nodes
}

/// The characters of the guards among some nodes, each with its space. Their worlds' dangers are saved with them.
fn witnesses<'a>(nodes: impl Iterator<Item = &'a Gd<Node>>) -> Vec<(NodeId, Option<SpaceKey>)> {
    nodes.filter_map(|node| ProwlGuard::state_of(id_of(node))?.whereabouts()).collect()
}

pub(super) fn collect_state(root: &Gd<Node>) -> save::Save {
    let nodes = prowl_nodes(root);
    let paths = Paths::new(root, &nodes, None);
    let entry = |node: &Gd<Node>| {
        let saved = state_of(node)?.save(&paths);
        if saved.is_optional() && !paths.is_named(node) {
            return None;
        }
        Some((paths.path_to(node)?, saved))
    };
    let below = nodes.values().filter(|node| *node == root || root.is_ancestor_of(*node));
    let save = save::Save::new(below.clone().filter_map(entry).collect());
    let has_dangers = !simulation().dangers.is_empty();
    let witnesses = witnesses(below.filter(|_| has_dangers));
    let dangers = simulation().save_dangers(&witnesses, &paths);
    save::Save { root: paths.root_path(), dangers, ..save }
}

/// What came of a load.
pub(super) struct Restored {
    /// How many nodes took their state.
    count: usize,
    /// What could not be restored.
    losses: Vec<String>,
}

impl Restored {
    /// The code for a script, and the text of `get_load_error`.
    pub fn outcome(&self) -> (Error, String) {
        const LISTED: usize = 10;
        let mut text = self.losses[..self.losses.len().min(LISTED)].join("; ");
        if self.losses.len() > LISTED {
            text += &format!("; and {} more", self.losses.len() - LISTED);
        }
        match self.count {
            _ if self.losses.is_empty() => (Error::OK, text),
            0 => (Error::ERR_DOES_NOT_EXIST, format!("no saved node is under this root: {text}")),
            _ => (Error::ERR_SKIP, text),
        }
    }
}

pub(super) fn restore_state(root: &Gd<Node>, saved: &save::Save) -> Restored {
    let nodes = prowl_nodes(root);
    let mut loaded = Vec::new();
    let paths = Paths::new(root, &nodes, saved.root.as_deref());
    // No script may run until every node has its state.
    tree_lock::hold(|| {
        for (path, saved) in &saved.nodes {
            if saved.is_optional() && paths.find(path).is_none() {
                continue;
            }
            let Some(node) = paths.node_at(path).and_then(node_from::<Node>) else { continue };
            match state_of(&node).filter(|state| state.load(saved, &paths)) {
                Some(state) => loaded.push((saved.detector.is_none(), node, state)),
                None => paths.note_loss(path, "is now of another class, and was skipped"),
            }
        }
    });
    let witnesses = witnesses(loaded.iter().map(|(_, node, _)| node));
    simulation().load_dangers(&saved.dangers, &witnesses, &paths);
    simulation().brief_alerts_of_leaders();
    // The signals come in the order of a tick, with sight first.
    loaded.sort_by_key(|&(is_later, ..)| is_later);
    known_nodes().borrow_mut().extend(loaded.iter().map(|(_, node, _)| id_of(node)));
    note_loaded(loaded.iter().map(|(_, node, _)| id_of(node)));
    let restored = Restored { count: loaded.len(), losses: paths.take_losses() };
    if !restored.losses.is_empty() {
        let warning = format!("{}: {}.", describe(root.instance_id()), restored.outcome().1);
        godot::global::push_warning(vslice![warning]);
    }
    // A node that is out of the tree catches up when it enters.
    let catch_up = || {
        for (_, node, state) in &loaded {
            if node.is_instance_valid() && node.is_inside_tree() {
                state.catch_up();
            }
        }
    };
    if is_running(root) {
        catch_up();
    } else {
        // Scripts connect their signals in `_ready`, so the signals wait for the first tick.
        tree_lock::hold(catch_up);
    }
    restored
}
