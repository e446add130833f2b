//! What the nodes of one `World2D` or `World3D` share.

use super::simulation::simulation;
use crate::class::global;
use crate::scene::colliders::{Colliders, Unbaked};
use crate::scene::{ConeCulling, Dimension, Lights, Physics, Probes, PropBodies, ThreeD, Views};
use godot::prelude::*;
use prowl_core::agent::locomotion::{self, SpaceKey};
use prowl_core::base::NodeId;
use std::any::Any;
use std::cell::{OnceCell, RefCell, RefMut};
use std::rc::{Rc, Weak};

/// A node's place in one of core's tables. It keeps the space alive.
pub struct SpaceHandle<S, K> {
    pub space: Rc<S>,
    pub key: K,
}

global! {
    /// The spaces of both dimensions. Each lasts while some node holds it.
    fn spaces() -> RefCell<Vec<(SpaceKey, Weak<dyn Any>)>>
}

/// Takes out of the simulation the spaces that no node holds any more. A space cannot do that as it is
/// dropped, because the simulation may be borrowed then.
pub(super) fn remove_unused_spaces() {
    for (key, _) in spaces().borrow_mut().extract_if(.., |(_, space)| space.strong_count() == 0) {
        simulation().spaces.remove(key);
    }
}

pub struct Space<D: Dimension> {
    pub rid: Rid,
    /// Names core's half of the space, which has the maps, the traffic and the crowd.
    pub key: SpaceKey,
    pub tree: Gd<SceneTree>,
    /// It serves all queries but sight's, which can be made in the middle of those.
    pub physics: Rc<RefCell<Physics<D>>>,
    pub unbaked: Rc<Unbaked>,
    /// At most one part of each type. See `share`.
    parts: RefCell<Vec<Weak<dyn Any>>>,
    /// The props, from when the first agent with a body comes.
    pub props: OnceCell<PropBodies<D>>,
    lights: OnceCell<RefCell<(D::Lights, Physics<D>)>>,
    probes: OnceCell<RefCell<Probes>>,
}

impl<D: Dimension> Space<D> {
    pub fn all() -> Vec<Rc<Self>> {
        spaces().borrow().iter().filter_map(|(_, space)| space.upgrade()?.downcast().ok()).collect()
    }

    fn find_by(is_wanted: impl Fn(&Self) -> bool) -> Option<Rc<Self>> {
        let spaces = spaces().borrow();
        let mut own = spaces.iter().filter_map(|(_, space)| space.upgrade()?.downcast().ok());
        own.find(|space: &Rc<Self>| is_wanted(space))
    }

    /// `None` unless some Prowl node is in that world.
    pub fn find(rid: Rid) -> Option<Rc<Self>> {
        Self::find_by(|space| space.rid == rid)
    }

    pub fn with_key(key: SpaceKey) -> Option<Rc<Self>> {
        Self::find_by(|space| space.key == key)
    }

    /// The space of a node that is in the tree.
    pub fn of(node: &Gd<D::Spatial>) -> Rc<Self> {
        Self::find_or_add(D::space_of(node), node.upcast_ref())
    }

    /// The space of a node that has no position of its own.
    pub fn around(node: &Node) -> Rc<Self> {
        Self::find_or_add(D::space_around(node), node)
    }

    fn find_or_add(rid: Rid, node: &Node) -> Rc<Self> {
        Self::find(rid).unwrap_or_else(|| {
            let key = simulation().spaces.insert(locomotion::Space::new(D::in_units(1.0)));
            let space = Rc::new(Self {
                rid,
                key,
                tree: node.get_tree(),
                physics: Rc::new(RefCell::new(Physics::new(rid))),
                unbaked: Rc::default(),
                parts: RefCell::default(),
                props: OnceCell::new(),
                lights: OnceCell::new(),
                probes: OnceCell::new(),
            });
            spaces().borrow_mut().push((key, Rc::downgrade(&space) as Weak<dyn Any>));
            space
        })
    }

    /// Core's half of the space. This borrows the whole simulation.
    pub fn core(&self) -> RefMut<'static, locomotion::Space> {
        RefMut::map(simulation(), |simulation| &mut simulation.spaces[self.key])
    }

    /// The space's one part of a type, such as a sense's state. It is made if need be, and lasts while
    /// some node holds it.
    pub fn share<T: 'static>(&self, make: impl FnOnce() -> Rc<T>) -> Rc<T> {
        self.part().unwrap_or_else(|| {
            let part = make();
            let parts = &mut *self.parts.borrow_mut();
            parts.retain(|other| other.strong_count() > 0);
            parts.push(Rc::downgrade(&part) as Weak<dyn Any>);
            part
        })
    }

    /// A part that has been shared. `None` unless some node holds it.
    pub fn part<T: 'static>(&self) -> Option<Rc<T>> {
        self.parts.borrow().iter().find_map(|part| part.upgrade()?.downcast().ok())
    }

    /// The copy of the world's colliders. A new one fills on the next tick.
    pub fn colliders(&self) -> Rc<D::Colliders> {
        self.share(|| Rc::new(D::Colliders::new(self.rid, &self.tree, self.unbaked.clone())))
    }

    /// Has core look again at whether a body is a prop, because an agent or an obstacle has joined it or left it.
    pub fn review_prop(&self, body: NodeId) {
        if self.props.get().is_some() {
            self.core().crowd.props.note_change(body);
        }
    }

    pub fn cone_culling(&self) -> Rc<ConeCulling<D>> {
        self.share(|| Rc::new(ConeCulling::new(self.colliders(), Views::new(self.rid, &self.tree))))
    }

    /// The lights come with queries of their own, since sight asks about them in the middle of its pass.
    pub fn lights(&self) -> &RefCell<(D::Lights, Physics<D>)> {
        self.lights
            .get_or_init(|| RefCell::new((D::Lights::new(&self.tree), Physics::new(self.rid))))
    }
}

impl Space<ThreeD> {
    pub fn probes(&self) -> &RefCell<Probes> {
        self.probes.get_or_init(|| RefCell::new(Probes::new(self.rid)))
    }
}
