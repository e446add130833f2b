//! Carries a noise to the listeners of its space.

use super::appearance::team_among;
use super::root::{PerDimension, WorldDimension, world};
use super::space::Space;
use crate::class::{Instance, Warnings, ancestors, id_of, node_from};
use crate::ffi::cached_name;
use crate::scene::own_body;
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::glam::Vec3;
use prowl_core::perception::{Acoustics, Noise, Relation};
use std::cell::{Cell, RefCell};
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
pub struct ListenerNode<D: WorldDimension> {
    pub settings: ListenerSettings,
    pub space: Option<Rc<Space<D>>>,
    pub carrier: Option<NodeId>,
    /// The alert systems that have listed it. Some may no longer do so.
    pub alerts: Vec<NodeId>,
}

struct Sounded {
    noise: Noise,
    source: Option<NodeId>,
    tag: StringName,
}

#[derive(Default)]
pub struct NoiseQueue {
    /// Made when the engine could not be asked.
    waiting: RefCell<Vec<Sounded>>,
    /// Made by a handler of another noise, for the next tick.
    relayed: RefCell<Vec<Sounded>>,
    is_delivering: Cell<bool>,
    has_overflowed: Cell<bool>,
}

impl NoiseQueue {
    pub(super) fn begin_tick(&self) {
        self.waiting.borrow_mut().append(&mut self.relayed.borrow_mut());
    }

    fn push(&self, sounded: Sounded, maker: InstanceId) {
        if !self.is_delivering.get() {
            self.waiting.borrow_mut().push(sounded);
        } else if self.relayed.borrow().len() < MAX_RELAYED {
            self.relayed.borrow_mut().push(sounded);
        } else if !self.has_overflowed.replace(true) {
            Warnings::new(maker).once("its noise", "relayed", || {
                format!("was dropped, because handlers of noise_heard made more than {MAX_RELAYED} in one tick. Check the tag, so that noises do not answer each other.")
            });
        }
    }
}

impl<D: WorldDimension> Acoustics for PerDimension<D> {
    fn ear_of(&self, listener: NodeId) -> Option<Vec3> {
        Some(D::position(&self.listeners.find(listener)?.node))
    }

    fn is_wall(&self, collider: NodeId) -> bool {
        let is_character = |node: Gd<Node>| {
            let classes =
                ["CharacterBody3D", "CharacterBody2D", "PhysicalBone3D", "PhysicalBone2D"];
            classes.iter().any(|&class| node.is_class(class))
        };
        !node_from(collider).is_some_and(is_character)
            && self.agents.newest_child_of(collider).is_none()
            && self.flankers.newest_child_of(collider).is_none()
    }

    fn are_allies(&self, team: u32, other: u32) -> bool {
        world().teams.borrow().relation(team, other) == Relation::Ally
    }
}

/// `node` is in the tree. Without a position, the noise is the node's own.
pub fn make_noise<D: WorldDimension>(
    node: &Gd<D::Spatial>,
    position: Option<Vec3>,
    radius: f32,
    tag: StringName,
) {
    let Some(space) = D::world().find_space(D::space_of(node)) else { return };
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
    space.noises.push(Sounded { noise, source, tag }, node.instance_id());
    space.deliver_noises();
}

impl<D: WorldDimension> Space<D> {
    pub(super) fn deliver_noises(&self) {
        let (NoiseQueue { waiting, is_delivering, .. }, listeners) =
            (&self.noises, &D::world().listeners);
        if waiting.borrow().is_empty()
            || !self.physics.borrow_mut().open()
            || is_delivering.replace(true)
        {
            return;
        }
        for sounded in waiting.take() {
            let heard = self.with_passages(|passages| {
                let physics = &mut *self.physics.borrow_mut();
                self.hearing.borrow().hear(&sounded.noise, D::world(), physics, passages)
            });
            for (node, loudness) in heard {
                // A handler may have removed it, or switched it off.
                let listener = listeners.find(node).filter(|listener| listener.is_listening());
                listener.inspect(|listener| listener.hear(&sounded, loudness.into()));
            }
        }
        is_delivering.set(false);
    }
}

impl<D: WorldDimension> Instance<ListenerNode<D>> {
    pub fn is_listening(&self) -> bool {
        self.is_running() && self.get().settings.enabled && !world().is_dormant(self.id())
    }

    fn hear(&self, Sounded { noise, source, tag }: &Sounded, loudness: f64) {
        let alerts = self.get().alerts.clone();
        for alert in alerts.into_iter().filter_map(|alert| world().alerts.find(alert)) {
            alert.hear(self.id(), noise, tag, loudness);
        }
        let source = source.and_then(node_from::<Node>);
        self.emit(
            cached_name!(c"noise_heard"),
            vslice![D::to_engine(noise.position), loudness, source, *tag],
        );
    }
}
