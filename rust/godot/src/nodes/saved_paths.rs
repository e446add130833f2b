//! Names nodes in a saved state so that none is ever taken for another.
//!
//! Nothing here needs a node to be in the tree, so a level can be saved and loaded at any point of its life.

use crate::class::{Warnings, ancestors, id_of, node_from};
use crate::ffi::cached_name;
use godot::classes::Engine;
use godot::prelude::*;
use prowl_core::base::{NodeId, OrderedMap, OrderedSet};
use prowl_core::save::NodePaths;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{Cell, OnceCell, RefCell};
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

/// How a path starts at a node that has the metadata `prowl_id`, which names it wherever it is.
const ID_PREFIX: &str = "id:";
/// The path of the scene tree's root. A path starts there if the saved root is out of the tree.
const TREE_ROOT: &str = "/root";

/// Ends each automatic name, since the engine gives the same ones to other nodes in another run.
static RUN: LazyLock<String> =
    LazyLock::new(|| format!("@{:016x}", RandomState::new().hash_one(0)));

pub type Parts = OrderedMap<NodeId, Gd<Node>>;

/// Nodes by their ids. `None` stands for an id that several have.
type IdIndex = FxHashMap<String, Option<Gd<Node>>>;

/// Turns nodes into paths, and back.
pub struct Paths<'a> {
    root: &'a Gd<Node>,
    /// The Prowl nodes, under the root or not.
    parts: &'a Parts,
    /// The root and its ancestors.
    root_lineage: Vec<NodeId>,
    /// Where the root was in the tree when the state was saved.
    saved_root: Option<&'a str>,
    /// The ids of the parts' ancestors, and those of all nodes. Most states need only the first.
    part_ids: OnceCell<IdIndex>,
    all_ids: OnceCell<IdIndex>,
    known: RefCell<FxHashMap<NodeId, Option<String>>>,
    /// Some path leads up out of the root.
    leaves_root: Cell<bool>,
    /// One node speaks for all that have the same fault.
    warned_of: RefCell<Vec<&'static str>>,
    losses: RefCell<OrderedSet<String>>,
}

fn id_on(node: &Gd<Node>) -> Option<String> {
    let key = cached_name!(c"prowl_id");
    node.has_meta(key).then(|| node.get_meta(key).stringify().uri_encode().to_string())
}

/// A game that keeps its ids in JSON gets 17 back as 17.0, and a very large one rounded. So an id that is
/// a number also goes by this key, which is the same for all three. No id has a space in it.
fn numeric_key(id: &str) -> Option<String> {
    let number: f64 = GString::from(id).uri_decode().to_string().parse().ok()?;
    Some(format!("number {number}"))
}

fn has_automatic_name(node: &Gd<Node>) -> bool {
    node.get_name().to_string().starts_with('@')
}

/// The only child with an automatic name that is of this class.
fn only_unnamed(parent: &Gd<Node>, class: &str) -> Option<Gd<Node>> {
    let children = parent.get_children();
    let mut found = children
        .iter_shared()
        .filter(|child| child.get_class() == class && has_automatic_name(child));
    found.next().filter(|_| found.next().is_none())
}

fn tree_root() -> Option<Gd<Node>> {
    let tree = Engine::singleton().get_main_loop()?.try_cast::<SceneTree>().ok()?;
    Some(tree.get_root()?.upcast())
}

pub fn descendants(node: &Gd<Node>) -> Array<Gd<Node>> {
    node.find_children_ex("*").owned(false).done()
}

impl<'a> Paths<'a> {
    pub fn new(root: &'a Gd<Node>, parts: &'a Parts, saved_root: Option<&'a str>) -> Self {
        let (part_ids, all_ids, known, leaves_root, warned_of, losses) = Default::default();
        let lineage = [root.clone()].into_iter().chain(ancestors(root));
        let root_lineage = lineage.map(|node| id_of(&node)).collect();
        Self {
            root,
            parts,
            root_lineage,
            saved_root,
            part_ids,
            all_ids,
            known,
            leaves_root,
            warned_of,
            losses,
        }
    }

    /// The root's place in the tree, if a path that has been given out depends on it.
    pub fn root_path(&self) -> Option<String> {
        (self.leaves_root.get() && self.root.is_inside_tree())
            .then(|| self.root.get_path().to_string())
    }

    /// Records that some of a saved node's state could not be restored.
    pub fn note_loss(&self, path: &str, cause: &str) {
        self.losses.borrow_mut().insert(format!("the saved node {path:?} {cause}"));
    }

    pub fn take_losses(&self) -> Vec<String> {
        self.losses.take().into_iter().collect()
    }

    /// Whether a node's path would find it in another run of the game too.
    pub fn is_named(&self, node: &Gd<Node>) -> bool {
        let mut below_root = ancestors(node).take_while(|above| above != self.root);
        let first = below_root.find(|above| id_on(above).is_some() || has_automatic_name(above));
        first.is_none_or(|above| id_on(&above).is_some())
            && (!has_automatic_name(node) || self.class_as_name(node).is_some())
    }

    /// One under the root comes before any other, so that two copies of a level can share a tree.
    fn index_ids(&self, nodes: impl Iterator<Item = Gd<Node>>) -> IdIndex {
        let mut inside = IdIndex::default();
        let mut outside = IdIndex::default();
        for node in nodes {
            let Some(id) = id_on(&node).filter(|_| !node.is_queued_for_deletion()) else {
                continue;
            };
            let index = if self.root.is_ancestor_of(&node) {
                &mut inside
            } else if node.is_inside_tree()
                || ancestors(&node).any(|above| self.root_lineage.contains(&id_of(&above)))
            {
                &mut outside
            } else {
                continue;
            };
            for key in numeric_key(&id).into_iter().chain([id]) {
                index.entry(key).and_modify(|first| *first = None).or_insert(Some(node.clone()));
            }
        }
        outside.extend(inside);
        outside
    }

    fn parts_and_their_ancestors(&self) -> impl Iterator<Item = Gd<Node>> {
        let mut seen = FxHashSet::default();
        let mut found = Vec::new();
        for part in self.parts.values() {
            let mut next = Some(part.clone());
            while let Some(node) = next.filter(|node| seen.insert(id_of(node))) {
                next = node.get_parent();
                found.push(node);
            }
        }
        found.into_iter()
    }

    fn all_nodes(&self) -> impl Iterator<Item = Gd<Node>> {
        let own_top = ancestors(self.root).last().unwrap_or_else(|| self.root.clone());
        let other_top = tree_root().filter(|top| *top != own_top);
        let tops = [own_top].into_iter().chain(other_top);
        tops.flat_map(|top| Vec::from_iter(descendants(&top).iter_shared()))
    }

    /// `None` if no node has the id, and `Some(None)` if several have.
    fn holder_of(&self, id: &str) -> Option<Option<&Gd<Node>>> {
        fn look_up<'i>(index: &'i IdIndex, id: &str) -> Option<&'i Option<Gd<Node>>> {
            index.get(id).or_else(|| index.get(&numeric_key(id)?))
        }
        let of_parts =
            self.part_ids.get_or_init(|| self.index_ids(self.parts_and_their_ancestors()));
        let of_all = || self.all_ids.get_or_init(|| self.index_ids(self.all_nodes()));
        look_up(of_parts, id).or_else(|| look_up(of_all(), id)).map(Option::as_ref)
    }

    fn warn(&self, node: &Gd<Node>, subject: &'static str, cause: &str) {
        if !self.warned_of.borrow().contains(&subject) {
            self.warned_of.borrow_mut().push(subject);
            Warnings::new(node.instance_id()).once(subject, "save", || cause.to_owned());
        }
    }

    /// A Prowl node needs no name if it is its parent's only unnamed one of its class.
    fn class_as_name(&self, node: &Gd<Node>) -> Option<String> {
        let class = node.get_class().to_string();
        let is_only = self.parts.contains_key(&id_of(node))
            && only_unnamed(&node.get_parent()?, &class).is_some();
        is_only.then(|| format!("@{class}"))
    }

    /// `None` for a node that is neither in the scene tree nor in the root's own.
    pub fn path_to(&self, node: &Gd<Node>) -> Option<String> {
        if let Some(known) = self.known.borrow().get(&id_of(node)) {
            return known.clone();
        }
        let path = self.name(node);
        self.known.borrow_mut().insert(id_of(node), path.clone());
        path
    }

    fn name(&self, node: &Gd<Node>) -> Option<String> {
        if self.root_lineage.contains(&id_of(node)) {
            self.leaves_root.set(self.leaves_root.get() || node != self.root);
            return Some(self.root.get_path_to(node).to_string());
        }
        if let Some(id) = id_on(node) {
            // A node that is queued for deletion has its id until another takes it.
            let holder = self.holder_of(&id);
            if holder.map_or(node.is_queued_for_deletion(), |holder| holder == Some(node)) {
                return Some(format!("{ID_PREFIX}{id}"));
            }
            if holder.is_some() && !node.is_queued_for_deletion() {
                let cause = "is another node's too, so it is saved by its path. Give each its own.";
                self.warn(node, "prowl_id", cause);
            }
        }
        let Some(parent) = node.get_parent() else {
            return node.is_inside_tree().then(|| TREE_ROOT.to_owned());
        };
        let above = self.path_to(&parent)?;
        let mut name = node.get_name().to_string();
        if name.starts_with('@') {
            name = self.class_as_name(node).unwrap_or_else(|| {
                self.warn(node, "its name", "is automatic, so its saved state fits no node but this very one. Name it, or call set_meta(\"prowl_id\", id) on it, and do the same for any others.");
                name + RUN.as_str()
            });
        }
        Some(if above == "." { name } else { format!("{above}/{name}") })
    }

    /// A root that is not in the tree yet has nothing above it, so a path that leads up is taken from
    /// where the root was saved.
    fn anchored(&self, path: &str) -> Option<String> {
        let mut top = self.saved_root.filter(|_| !self.root.is_inside_tree())?;
        let mut steps = path.split('/').peekable();
        steps.peek().filter(|&&step| step == "..")?;
        while steps.next_if_eq(&"..").is_some() {
            top = top.rsplit_once('/')?.0;
        }
        Some(Vec::from_iter([top].into_iter().chain(steps)).join("/"))
    }

    /// As `node_at`, but a missing node is no loss.
    pub fn find(&self, path: &str) -> Option<Gd<Node>> {
        self.follow(path).or_else(|| self.follow(&self.anchored(path)?))
    }

    fn follow(&self, path: &str) -> Option<Gd<Node>> {
        let (start, rest) = match path.strip_prefix(TREE_ROOT) {
            Some("") => return tree_root(),
            Some(rest) => (tree_root()?, rest.strip_prefix('/')?),
            None => (self.root.clone(), path),
        };
        let step = |node: Gd<Node>, name: &str| {
            if let Some(id) = name.strip_prefix(ID_PREFIX) {
                return self.holder_of(id)?.cloned();
            }
            match name.strip_prefix('@') {
                Some(class) if !class.contains('@') => only_unnamed(&node, class),
                _ if name.is_empty() || name.contains([':', '\0']) => None,
                _ => node.get_node_or_null(name.strip_suffix(&**RUN).unwrap_or(name)),
            }
        };
        rest.split('/').try_fold(start, step)
    }
}

impl NodePaths for Paths<'_> {
    fn path_of(&self, id: NodeId) -> Option<String> {
        self.path_to(&node_from(id)?)
    }

    /// A path that leads to no node is noted as a loss.
    fn node_at(&self, path: &str) -> Option<NodeId> {
        let node = self.find(path);
        if node.is_none() {
            let cause = if path.is_empty() { "has no path" } else { "no longer exists" };
            self.note_loss(path, &format!("{cause}, and was skipped"));
        }
        node.map(|node| id_of(&node))
    }
}
