//! Names nodes in a saved state so that none is ever taken for another.

use crate::class::{Warnings, ancestors, describe, id_of, node_from};
use godot::prelude::*;
use prowl_core::base::{NodeId, NodePaths};
use rustc_hash::FxHashMap;
use std::cell::{OnceCell, RefCell};
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

/// The metadata that names a node wherever it is, and how a path from such a node starts.
const ID: &str = "prowl_id";
const ID_PREFIX: &str = "id:";

/// Ends each automatic name, since the engine gives the same ones to other nodes in another run.
static RUN: LazyLock<String> =
    LazyLock::new(|| format!("@{:016x}", RandomState::new().hash_one(0)));

/// Turns nodes into paths, and back.
pub struct Paths<'a> {
    root: &'a Gd<Node>,
    /// Whether a node is of a class that has state.
    is_part: fn(NodeId) -> bool,
    /// `None` for an id that several have.
    by_id: OnceCell<FxHashMap<String, Option<Gd<Node>>>>,
    known: RefCell<FxHashMap<NodeId, Option<String>>>,
    /// One node speaks for all that have the same fault.
    warned_of: RefCell<Vec<&'static str>>,
}

fn id_on(node: &Gd<Node>) -> Option<String> {
    node.has_meta(ID).then(|| node.get_meta(ID).stringify().uri_encode().to_string())
}

/// The only child with an automatic name that is of this class.
fn only_unnamed(parent: &Gd<Node>, class: &str) -> Option<Gd<Node>> {
    let children = parent.get_children();
    let mut found = children
        .iter_shared()
        .filter(|child| child.get_class() == class && child.get_name().begins_with("@"));
    found.next().filter(|_| found.next().is_none())
}

impl<'a> Paths<'a> {
    pub fn new(root: &'a Gd<Node>, is_part: fn(NodeId) -> bool) -> Self {
        let (by_id, known, warned_of) = Default::default();
        Self { root, is_part, by_id, known, warned_of }
    }

    pub fn skip(&self, path: &str, cause: &str) {
        godot::global::push_warning(vslice![format!(
            "{}: the saved node {path:?} {cause}, and was skipped.",
            describe(self.root.instance_id())
        )]);
    }

    /// One under the root comes before any other, so that two copies of a level can share a tree.
    fn with_id(&self, id: &str) -> Option<&Gd<Node>> {
        let below = |top: &Gd<Node>| {
            let mut found = FxHashMap::default();
            for node in top.find_children_ex("*").owned(false).done().iter_shared() {
                if let Some(id) = id_on(&node).filter(|_| !node.is_queued_for_deletion()) {
                    found.entry(id).and_modify(|first| *first = None).or_insert(Some(node));
                }
            }
            found
        };
        let everywhere = || {
            let mut found = ancestors(self.root).last().as_ref().map(below).unwrap_or_default();
            found.extend(below(self.root));
            found
        };
        self.by_id.get_or_init(everywhere).get(id)?.as_ref()
    }

    fn warn(&self, node: &Gd<Node>, subject: &'static str, cause: &str) {
        if !self.warned_of.borrow().contains(&subject) {
            self.warned_of.borrow_mut().push(subject);
            Warnings::new(node.instance_id()).once(subject, "save", || cause.to_owned());
        }
    }

    fn name(&self, node: &Gd<Node>) -> Option<String> {
        if node == self.root || node.is_ancestor_of(self.root) {
            return Some(self.root.get_path_to(node).to_string());
        }
        match id_on(node) {
            Some(id) if self.with_id(&id) == Some(node) => return Some(format!("{ID_PREFIX}{id}")),
            Some(_) if !node.is_queued_for_deletion() => self.warn(
                node,
                ID,
                "is another node's too, so it is saved by its path. Give each its own.",
            ),
            _ => {}
        }
        let (parent, mut name) = (node.get_parent()?, node.get_name().to_string());
        if name.starts_with('@') {
            let class = node.get_class().to_string();
            if (self.is_part)(id_of(node)) && only_unnamed(&parent, &class).is_some() {
                name = format!("@{class}");
            } else {
                self.warn(node, "its name", "is automatic, so its saved state fits no node but this very one. Name it, or call set_meta(\"prowl_id\", id) on it, and do the same for any others.");
                name += &RUN;
            }
        }
        let above = self.path_of(id_of(&parent))?;
        Some(if above == "." { name } else { format!("{above}/{name}") })
    }

    fn find(&self, path: &str) -> Option<Gd<Node>> {
        (!path.is_empty()).then_some(())?;
        let step = |node: Gd<Node>, name: &str| {
            if let Some(id) = name.strip_prefix(ID_PREFIX) {
                return self.with_id(id).cloned();
            }
            match name.strip_prefix('@') {
                Some(class) if !class.contains('@') => only_unnamed(&node, class),
                _ if name.is_empty() || name.contains([':', '\0']) => None,
                _ => node.get_node_or_null(name.strip_suffix(&**RUN).unwrap_or(name)),
            }
        };
        path.split('/').try_fold(self.root.clone(), step)
    }
}

impl NodePaths for Paths<'_> {
    fn path_of(&self, id: NodeId) -> Option<String> {
        if let Some(known) = self.known.borrow().get(&id) {
            return known.clone();
        }
        let node = node_from::<Node>(id).filter(|node| node.is_inside_tree());
        let path = node.and_then(|node| self.name(&node));
        self.known.borrow_mut().insert(id, path.clone());
        path
    }

    /// Warns if there is none.
    fn node_at(&self, path: &str) -> Option<NodeId> {
        let node = self.find(path);
        if node.is_none() {
            self.skip(path, if path.is_empty() { "has no path" } else { "no longer exists" });
        }
        node.map(|node| id_of(&node))
    }
}
