//! What the nodes of one `World2D` or `World3D` share.

use super::hearing::NoiseQueue;
use super::root::WorldDimension;
use crate::class::RowKey;
use crate::scene::colliders::{Colliders, Fixtures};
use crate::scene::{Lights, Physics, Probes, ThreeD, Views};
use crate::world::movers::CrowdTick;
use crate::world::sight::{Acceleration, Lookout, SightScene};
use godot::prelude::*;
use prowl_core::base::{NodeId, OrderedMap, OrderedSet};
use prowl_core::crowd::Crowd;
use prowl_core::glam::Vec3;
use prowl_core::nav::world::NavWorld;
use prowl_core::perception::Hearing;
use prowl_core::perception::sight::Sight;
use std::cell::{OnceCell, RefCell};
use std::rc::{Rc, Weak};

/// A node's place in one of core's tables. It keeps the space alive.
pub struct Handle<D: WorldDimension, K> {
    pub space: Rc<Space<D>>,
    pub key: K,
}

pub struct Space<D: WorldDimension> {
    pub rid: Rid,
    pub nav: RefCell<NavWorld>,
    pub crowd: RefCell<Crowd>,
    pub sight: RefCell<Sight>,
    pub hearing: RefCell<Hearing>,

    /// For all queries but sight's, which can be made in the middle of those.
    pub physics: RefCell<Physics<D>>,
    pub sight_scene: RefCell<SightScene<D>>,
    pub noises: NoiseQueue,
    pub crowd_tick: RefCell<CrowdTick>,
    pub fixtures: Rc<Fixtures>,
    /// The doors whose agents have yet to be told whether to shut them.
    pub resumed_doors: RefCell<OrderedSet<NodeId>>,
    /// The rows of its concealment volumes.
    pub concealments: RefCell<Vec<RowKey>>,
    /// The places, in metres, that guards have taken.
    pub claims: RefCell<OrderedMap<NodeId, Vec3>>,
    /// Each of these three lasts while a node that needs it holds it.
    pub acceleration: RefCell<Weak<Acceleration<D>>>,
    lookout: RefCell<Weak<Lookout<D>>>,
    colliders: RefCell<Weak<D::Colliders>>,
    lights: OnceCell<RefCell<(D::Lights, Physics<D>)>>,
    probes: OnceCell<RefCell<Probes>>,
    tree: Gd<SceneTree>,
}

impl<D: WorldDimension> Space<D> {
    pub(super) fn new(rid: Rid, tree: Gd<SceneTree>) -> Rc<Self> {
        Rc::new_cyclic(|this| Self {
            rid,
            nav: RefCell::new(NavWorld::new(D::METRE)),
            crowd: RefCell::default(),
            sight: RefCell::default(),
            hearing: RefCell::new(Hearing::new(D::METRE, D::RAY_MARGIN)),
            physics: RefCell::new(Physics::new(rid)),
            sight_scene: RefCell::new(SightScene::new(this.clone(), rid, tree.clone())),
            noises: NoiseQueue::default(),
            crowd_tick: RefCell::default(),
            fixtures: Rc::default(),
            resumed_doors: RefCell::default(),
            concealments: RefCell::default(),
            claims: RefCell::default(),
            acceleration: RefCell::default(),
            lookout: RefCell::default(),
            colliders: RefCell::default(),
            lights: OnceCell::new(),
            probes: OnceCell::new(),
            tree,
        })
    }

    /// With queries of their own, since sight asks in the middle of its pass.
    pub fn lights(&self) -> &RefCell<(D::Lights, Physics<D>)> {
        self.lights
            .get_or_init(|| RefCell::new((D::Lights::new(&self.tree), Physics::new(self.rid))))
    }

    pub fn lookout(&self) -> Rc<Lookout<D>> {
        held_or_new(&self.lookout, || {
            Lookout::new(self.colliders(), Views::new(self.rid, &self.tree))
        })
    }

    /// The places that guards other than `asker` have taken.
    pub(super) fn claims_but(&self, asker: Option<NodeId>) -> Vec<Vec3> {
        let claims = self.claims.borrow();
        claims.iter().filter(|&(&guard, _)| Some(guard) != asker).map(|(_, &place)| place).collect()
    }

    pub(super) fn is_paused(&self) -> bool {
        self.tree.is_paused()
    }

    pub(super) fn sense(&self, delta: f64) {
        self.step_sight(delta);
        self.noises.begin_tick();
        self.deliver_noises();
    }

    /// A new collision cache fills on the next tick.
    pub fn colliders(&self) -> Rc<D::Colliders> {
        held_or_new(&self.colliders, || {
            D::Colliders::new(self.rid, &self.tree, self.fixtures.clone())
        })
    }

    /// `None` unless some node holds the collision cache.
    pub fn kept_colliders(&self) -> Option<Rc<D::Colliders>> {
        self.colliders.borrow().upgrade()
    }

    pub(super) fn keep_up_colliders(&self, delta: f64) {
        self.kept_colliders().inspect(|colliders| colliders.tick(delta));
    }
}

impl Space<ThreeD> {
    pub fn probes(&self) -> &RefCell<Probes> {
        self.probes.get_or_init(|| RefCell::new(Probes::new(self.rid)))
    }
}

pub fn held_or_new<T>(slot: &RefCell<Weak<T>>, make: impl FnOnce() -> T) -> Rc<T> {
    let held = slot.borrow().upgrade();
    held.unwrap_or_else(|| {
        let made = Rc::new(make());
        slot.replace(Rc::downgrade(&made));
        made
    })
}
