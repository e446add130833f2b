//! Carries a noise to the listeners of its space.

use super::alerts::AlertNode;
use super::sight::team_roster;
use super::simulation::simulation;
use super::space::Space;
use super::walls::is_wall;
use crate::bridge::sight::team_among;
use crate::class::{Instance, Warnings, ancestors, id_of, node_from, table};
use crate::ffi::cached_name;
use crate::scene::{Dimension, own_body};
use godot::prelude::*;
use prowl_core::base::{NodeId, OrderedMap, TEAMLESS_GUARDS};
use prowl_core::glam::Vec3;
use prowl_core::perception::{Acoustics, Hearing, Noise, Relation, Teams};
use prowl_core::simulation::Simulation;
use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::rc::Rc;

/// Noises that cause noises would multiply without end.
const MAX_RELAYED: usize = 256;

pub struct ListenerSettings {
    pub enabled: bool,
    pub team: StringName,
    pub sensitivity: f64,
    pub occlusion_mask: u32,
    pub wall_damping: f64,
}

impl Default for ListenerSettings {
    fn default() -> Self {
        Self {
            enabled: true,
            team: StringName::default(),
            sensitivity: 1.0,
            occlusion_mask: u32::MAX,
            wall_damping: 0.5,
        }
    }
}

#[derive(Default)]
pub struct ListenerNode<D: Dimension> {
    pub settings: ListenerSettings,
    pub space: Option<Rc<HearingSpace<D>>>,
    pub carrier: Option<NodeId>,
    /// The alert systems that have listed it. Some may no longer do so.
    pub alerts: Vec<NodeId>,
}

table!(ListenerNode<D: Dimension>);

/// A noise, with what the game is told about it.
struct QueuedNoise {
    noise: Noise,
    source: Option<NodeId>,
    tag: StringName,
}

/// The hearing of one space. It lasts while a listener is in that.
pub struct HearingSpace<D: Dimension> {
    shared: Rc<Space<D>>,
    pub hearing: RefCell<Hearing>,
    /// The noises that were made when the engine could not be asked.
    waiting: RefCell<Vec<QueuedNoise>>,
    /// The noises that were made by a handler of another. They are heard in the next tick.
    relayed: RefCell<Vec<QueuedNoise>>,
    /// The listeners that are on the move, each with its last known place. They get no transform notifications,
    /// which cost more than reading them in a tick that has a noise.
    moving: RefCell<OrderedMap<NodeId, Vec3>>,
    /// The moving listeners' positions have been read in this tick.
    are_places_current: Cell<bool>,
    is_delivering: Cell<bool>,
    has_overflowed: Cell<bool>,
}

struct EngineAcoustics<'a, D>(&'a Teams, PhantomData<D>);

impl<D: Dimension> Acoustics for EngineAcoustics<'_, D> {
    fn ear_of(&self, listener: NodeId) -> Option<Vec3> {
        Some(D::position(&ListenerNode::<D>::all().find(listener)?.node))
    }

    fn is_wall(&self, collider: NodeId) -> bool {
        is_wall::<D>(collider)
    }

    fn are_allies(&self, team: u32, other: u32) -> bool {
        self.0.relation(team, other) == Relation::Ally
    }
}

/// `node` is in the tree. Without a position, the noise is the node's own.
pub fn make_noise<D: Dimension>(
    node: &Gd<D::Spatial>,
    position: Option<Vec3>,
    radius: f32,
    tag: StringName,
) {
    let space = Space::<D>::find(D::space_of(node));
    let Some(space) = space.and_then(|space| space.part::<HearingSpace<D>>()) else { return };
    let source = position.is_none().then(|| id_of(node));
    let above = ancestors(node.upcast_ref()).map(|above| id_of(&above));
    let lineage = Vec::from_iter(
        [own_body::<D>(node), id_of(node)].into_iter().chain(above).filter(|_| source.is_some()),
    );
    let noise = Noise {
        position: position.unwrap_or(D::position(node)),
        radius,
        team: team_among(&lineage),
        lineage,
    };
    space.push(QueuedNoise { noise, source, tag }, node.instance_id());
    space.deliver_noises();
}

impl<D: Dimension> HearingSpace<D> {
    pub fn of(space: &Rc<Space<D>>) -> Rc<Self> {
        space.share(|| {
            Rc::new(Self {
                shared: space.clone(),
                hearing: RefCell::new(Hearing::new(D::in_units(1.0), D::RAY_MARGIN)),
                waiting: RefCell::default(),
                relayed: RefCell::default(),
                moving: RefCell::default(),
                are_places_current: Cell::new(false),
                is_delivering: Cell::new(false),
                has_overflowed: Cell::new(false),
            })
        })
    }

    /// Delivers the noises that have had to wait for this tick.
    pub(super) fn step(&self) {
        self.are_places_current.set(false);
        self.waiting.borrow_mut().append(&mut self.relayed.borrow_mut());
        self.deliver_noises();
    }

    /// Call it when a listener is notified of a move.
    pub fn note_move(&self, ear: &Gd<D::Spatial>) {
        D::notify_of_moves(ear, false);
        self.moving.borrow_mut().insert(id_of(ear), Vec3::NAN);
        self.are_places_current.set(false);
    }

    /// Brings the moving listeners' places up to date. One that has stopped is notified of its moves again.
    fn place_listeners(&self) {
        if self.are_places_current.replace(true) {
            return;
        }
        let hearing = &mut *self.hearing.borrow_mut();
        self.moving.borrow_mut().retain(|&node, last| {
            let Some(ear) = ListenerNode::<D>::all().find(node) else { return false };
            let position = D::position(&ear.node);
            hearing.place(node, position);
            let has_stopped = std::mem::replace(last, position) == position;
            if has_stopped {
                D::notify_of_moves(&ear.node, true);
            }
            !has_stopped
        });
    }

    /// Call it when a listener leaves the space.
    pub fn remove(&self, ear: NodeId) {
        self.hearing.borrow_mut().remove(ear);
        self.moving.borrow_mut().swap_remove(&ear);
    }

    fn push(&self, queued: QueuedNoise, maker: InstanceId) {
        if !self.is_delivering.get() {
            self.waiting.borrow_mut().push(queued);
        } else if self.relayed.borrow().len() < MAX_RELAYED {
            self.relayed.borrow_mut().push(queued);
        } else if !self.has_overflowed.replace(true) {
            Warnings::new(maker).once("its noise", "relayed", || {
                format!("was dropped, because handlers of noise_heard made more than {MAX_RELAYED} in one tick. Check the tag, so that noises do not answer each other.")
            });
        }
    }

    fn deliver_noises(&self) {
        let has_work = !self.waiting.borrow().is_empty() && !self.is_delivering.get();
        if !has_work || !self.shared.physics.borrow_mut().open() {
            return;
        }
        self.is_delivering.set(true);
        self.place_listeners();
        for queued in self.waiting.take() {
            let heard = {
                let Simulation { spaces, teams, .. } = &mut *simulation();
                let acoustics = &EngineAcoustics::<D>(teams, PhantomData);
                let physics = &mut *self.shared.physics.borrow_mut();
                spaces[self.shared.key].with_passages(|passages| {
                    self.hearing.borrow().hear(&queued.noise, acoustics, physics, passages)
                })
            };
            let roster = team_roster();
            let is_teamless_guard = |&body: &NodeId| roster.is_on(body, TEAMLESS_GUARDS);
            let is_from_guard = queued.noise.lineage.iter().any(is_teamless_guard);
            for (node, loudness) in heard {
                // A handler may have removed the listener, or switched it off.
                let listener = ListenerNode::<D>::all().find(node);
                let listener = listener.filter(|ear| {
                    !(is_from_guard && ear.get().carrier.as_ref().is_some_and(is_teamless_guard))
                });
                if let Some(listener) = listener.filter(|listener| listener.is_listening()) {
                    listener.hear(&queued, loudness.into());
                }
            }
        }
        self.is_delivering.set(false);
    }
}

impl<D: Dimension> Instance<ListenerNode<D>> {
    pub fn is_listening(&self) -> bool {
        self.is_running() && self.get().settings.enabled && !simulation().is_dormant(self.id())
    }

    fn hear(&self, QueuedNoise { noise, source, tag }: &QueuedNoise, loudness: f64) {
        let alerts = self.get().alerts.clone();
        for alert in alerts.into_iter().filter_map(|alert| AlertNode::all().find(alert)) {
            alert.hear(self.id(), noise, tag, loudness);
        }
        let source = source.and_then(node_from::<Node>);
        self.emit(
            cached_name!(c"noise_heard"),
            vslice![D::to_engine(noise.position), loudness, source, *tag],
        );
    }
}
