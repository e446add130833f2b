//! The nodes that a world's detectors look for, each read at most once in a pass.

use super::appearance::apply_appearance;
use super::detector::DetectorNode;
use crate::class::{Instance, ancestors, id_of, node_from};
use crate::ffi::Subscription;
use crate::scene::{Dimension, ResourceWatch, own_body};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::glam::Affine3A;
use prowl_core::perception::sight::{Part, ShapeOutline, Target};
use rustc_hash::FxHashMap;
use slab::Slab;
use smallvec::SmallVec;
use std::cell::Cell;
use std::rc::{Rc, Weak};

/// A shape's outline, worked out again when the shape changes.
struct WatchedShape {
    id: NodeId,
    outline: Option<ShapeOutline>,
    local: Affine3A,
    changed: Rc<Cell<bool>>,
    _watch: ResourceWatch,
}

impl WatchedShape {
    fn new<D: Dimension>(shape: &Gd<Resource>) -> Self {
        let changed = Rc::new(Cell::new(false));
        let flag = changed.clone();
        let _watch = ResourceWatch::new(shape, move || flag.set(true));
        Self {
            id: id_of(shape),
            outline: D::outline(shape),
            local: Affine3A::IDENTITY,
            changed,
            _watch,
        }
    }
}

pub struct SceneTarget<D: Dimension> {
    pub target: Target,
    /// The detectors that have announced it.
    pub watchers: Vec<Weak<Instance<DetectorNode<D>>>>,
    /// It has begun to leave the tree, where the engine still lists it in its groups.
    pub leaving: bool,
    node: Gd<D::Spatial>,
    collider: Option<Gd<D::Collider>>,
    shapes: Vec<WatchedShape>,
    placed_in_pass: u64,
    shaped_in_pass: u64,
    /// On the pool's clock.
    shapes_read_at: f64,
    _subscriptions: [Subscription; 2],
}

impl<D: Dimension> SceneTarget<D> {
    /// False if the node went without a signal, which `set_block_signals` allows.
    fn place(&mut self, pass: u64) -> bool {
        if self.placed_in_pass != pass {
            if !self.node.is_instance_valid() || !self.node.upcast_ref::<Node>().is_inside_tree() {
                return false;
            }
            self.placed_in_pass = pass;
            self.target.transform = D::global_transform(&self.node);
        }
        !self.leaving
    }

    /// A resized shape says so. For the other edits, the shapes are read again if that was last done
    /// before `oldest`.
    fn shape(&mut self, pass: u64, now: f64, oldest: f64) {
        let first_in_pass = std::mem::replace(&mut self.shaped_in_pass, pass) != pass;
        let too_old = self.shapes_read_at < oldest || first_in_pass && oldest >= now;
        if too_old || first_in_pass && self.shapes.iter().any(|shape| shape.changed.get()) {
            self.shapes_read_at = now;
            let mut count = 0;
            let mut note = |shape: Gd<Resource>, local| {
                match self.shapes.get_mut(count) {
                    Some(known) if known.id == id_of(&shape) && !known.changed.get() => {}
                    Some(stale) => *stale = WatchedShape::new::<D>(&shape),
                    None => self.shapes.push(WatchedShape::new::<D>(&shape)),
                }
                self.shapes[count].local = local;
                count += 1;
            };
            self.collider.iter().for_each(|collider| D::for_each_shape(collider, &mut note));
            self.shapes.truncate(count);
        } else if !first_in_pass {
            return;
        }
        let placement = self.target.transform;
        let parts = self.shapes.iter().filter_map(|shape| {
            Some(Part { outline: shape.outline.as_ref()?, transform: placement * shape.local })
        });
        self.target.set_parts(&parts.collect::<SmallVec<[Part; 4]>>(), D::SAMPLING);
        apply_appearance::<D>(&mut self.target);
    }
}

/// Told of a target that is leaving the tree, and with `true` once it has left.
pub type DepartureHandler = Rc<dyn Fn(NodeId, bool)>;

pub struct TargetPool<D: Dimension> {
    space: Rid,
    entries: Slab<SceneTarget<D>>,
    slots: FxHashMap<NodeId, usize>,
    on_departure: DepartureHandler,
    pass: u64,
    /// Game time, in seconds.
    pub now: f64,
    /// Counts removals, after which a kept slot may mean another target.
    pub removals: u64,
}

impl<D: Dimension> TargetPool<D> {
    pub fn new(space: Rid, on_departure: DepartureHandler) -> Self {
        Self {
            space,
            entries: Slab::new(),
            slots: FxHashMap::default(),
            on_departure,
            pass: 1,
            now: 0.0,
            removals: 0,
        }
    }

    /// From here on, targets are read afresh.
    pub fn begin_pass(&mut self) {
        self.pass += 1;
    }

    pub fn pass(&self) -> u64 {
        self.pass
    }

    /// Takes the node in if need be. `None` unless it is of this dimension and in this world.
    pub fn slot_of(&mut self, id: NodeId) -> Option<usize> {
        if let Some(&slot) = self.slots.get(&id) {
            return Some(slot);
        }
        let node = node_from::<D::Spatial>(id).filter(|node| self.is_here(node))?;
        let lineage = std::iter::once(id)
            .chain(ancestors(node.upcast_ref()).map(|node| id_of(&node)))
            .collect();
        let _subscriptions =
            [("tree_exiting", false), ("tree_exited", true)].map(|(signal, gone)| {
                let handler = self.on_departure.clone();
                Subscription::new(&node, signal, move |_| handler(id, gone))
            });
        let slot = self.entries.insert(SceneTarget {
            target: Target::new(lineage, own_body::<D>(&node)),
            watchers: Vec::new(),
            leaving: false,
            collider: node_from(id),
            node,
            shapes: Vec::new(),
            placed_in_pass: 0,
            shaped_in_pass: 0,
            shapes_read_at: f64::MIN,
            _subscriptions,
        });
        self.slots.insert(id, slot);
        self.shaped(slot);
        Some(slot)
    }

    pub fn is_here(&self, node: &Gd<D::Spatial>) -> bool {
        node.upcast_ref::<Node>().is_inside_tree() && D::space_of(node) == self.space
    }

    /// Whether some detector has taken a body, or a marker on it, for a target.
    pub fn has_body(&self, body: NodeId) -> bool {
        self.slots.contains_key(&body)
            || self.entries.iter().any(|(_, entry)| entry.target.body == body)
    }

    pub fn entry(&mut self, id: NodeId) -> Option<&mut SceneTarget<D>> {
        self.entries.get_mut(*self.slots.get(&id)?)
    }

    pub fn remove(&mut self, id: NodeId) {
        if let Some(slot) = self.slots.remove(&id) {
            self.entries.remove(slot);
            self.removals += 1;
        }
    }

    /// The target where it is now, with the shapes it had when last [`Self::shaped`].
    pub fn placed(&mut self, slot: usize) -> Option<&Target> {
        let entry = self.entries.get_mut(slot)?;
        entry.place(self.pass).then_some(&entry.target)
    }

    /// The target exactly as it is now.
    pub fn shaped(&mut self, slot: usize) -> Option<&Target> {
        self.shaped_within(slot, 0.0)
    }

    /// As [`Self::shaped`], but a shape that was switched, swapped or moved may lag by `max_age` seconds.
    pub fn shaped_within(&mut self, slot: usize, max_age: f64) -> Option<&Target> {
        let entry = self.entries.get_mut(slot)?;
        entry.place(self.pass).then(|| entry.shape(self.pass, self.now, self.now - max_age))?;
        Some(&entry.target)
    }
}
