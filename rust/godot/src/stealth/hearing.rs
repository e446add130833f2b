//! Carries a noise to the listeners of its world.

use super::perception_target::{team_among, team_number};
use crate::alert::{Alert, Senses};
use crate::class::{Behaviour, Instance, Lifecycle, Shared, setup};
use crate::engine::ticker::{Enrolment, Phase, Ticked};
use crate::engine::{
    Dimension, Space, ancestors, cached_name, carrier_of, existing, id_of, node_from, own_body,
    per_world,
};
use crate::pursuit::walking_distance;
use godot::prelude::*;
use prowl_core::NodeId;
use prowl_core::glam::Vec3;
use prowl_core::rays::Filter;
use prowl_core::stealth::hearing::{ListenerGrid, loudness, walls_between};
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

pub struct Settings {
    pub enabled: bool,
    pub team: StringName,
    pub sensitivity: f64,
    pub occlusion_mask: u32,
    pub wall_damping: f64,
}

impl Default for Settings {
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
pub struct Listener<D: Dimension> {
    pub settings: Settings,
    world: Option<Rc<Acoustics<D>>>,
    alerts: Vec<Weak<Instance<Alert>>>,
}

struct Noise {
    position: Vec3,
    radius: f32,
    tag: StringName,
    source: Option<NodeId>,
    /// The source's own body, then the source and its ancestors.
    lineage: Vec<NodeId>,
}

struct Acoustics<D: Dimension> {
    space: RefCell<Space<D>>,
    grid: RefCell<ListenerGrid>,
    listeners: RefCell<FxHashMap<NodeId, Weak<Instance<Listener<D>>>>>,
    keenest: Cell<f32>,
    /// Noises made when the engine could not be asked, or by a handler of another noise.
    waiting: RefCell<Vec<Noise>>,
    is_delivering: Cell<bool>,
    _enrolment: Enrolment,
}

/// `node` is in the tree. Without a position, the noise is the node's own.
pub fn make_noise<D: Dimension>(
    node: &Gd<D::Spatial>,
    position: Option<Vec3>,
    radius: f32,
    tag: StringName,
) {
    let Some(world) = existing::<Acoustics<D>>(D::space_of(node)) else { return };
    let source = position.is_none().then(|| id_of(node));
    let lineage = [own_body::<D>(node), id_of(node)]
        .into_iter()
        .chain(ancestors(node.upcast_ref()).map(|above| id_of(&above)));
    let lineage = lineage.filter(|_| source.is_some()).collect();
    world.waiting.borrow_mut().push(Noise {
        position: position.unwrap_or(D::position(node)),
        radius,
        tag,
        source,
        lineage,
    });
    world.deliver();
}

impl<D: Dimension> Acoustics<D> {
    fn deliver(&self) {
        if self.waiting.borrow().is_empty()
            || !self.space.borrow_mut().open()
            || self.is_delivering.replace(true)
        {
            return;
        }
        for noise in self.waiting.take() {
            let near = self.grid.borrow().near(noise.position, noise.radius * self.keenest.get());
            for id in near {
                let listener = self.listeners.borrow().get(&id).and_then(Weak::upgrade);
                if let Some((loudness, listener)) = listener
                    .and_then(|listener| Some((self.loudness_for(&listener, &noise)?, listener)))
                {
                    listener.hear(&noise, loudness.into());
                }
            }
        }
        self.is_delivering.set(false);
    }

    fn loudness_for(&self, listener: &Instance<Listener<D>>, noise: &Noise) -> Option<f32> {
        let (settings, ear) = (&listener.get().settings, D::position(&listener.node));
        let (radius, distance) =
            (noise.radius * settings.sensitivity as f32, ear.distance(noise.position));
        (settings.enabled && listener.is_running() && distance < radius).then_some(())?;
        let (carrier, team) = (
            carrier_of::<D>(listener.as_node()).map(|carrier| id_of(&carrier)),
            team_number(&settings.team),
        );
        if carrier.is_some_and(|carrier| noise.lineage.contains(&carrier))
            || team != 0 && team == team_among(noise.lineage.iter().copied())
        {
            return None;
        }
        let ignored: Vec<_> = carrier.into_iter().chain(noise.lineage.first().copied()).collect();
        let space = &mut *self.space.borrow_mut();
        let walls = walls_between(
            ear,
            noise.position,
            D::RAY_MARGIN,
            Filter { mask: settings.occlusion_mask, ignored: &ignored },
            space,
        );
        let through = loudness(distance, radius * (settings.wall_damping as f32).powi(walls));
        let around =
            (walls > 0).then(|| walking_distance(space.rid, noise.position, ear)).flatten();
        Some(through.max(around.map_or(0.0, |way| loudness(way.max(distance), radius))))
            .filter(|&loudness| loudness > 0.0)
    }
}

impl<D: Dimension> Ticked for Acoustics<D> {
    fn tick(self: Rc<Self>, _delta: f64) {
        self.deliver();
    }
}

impl<D: Dimension> Instance<Listener<D>> {
    fn hear(&self, noise: &Noise, loudness: f64) {
        let alerts: Vec<_> = self.get().alerts.iter().filter_map(Weak::upgrade).collect();
        alerts.iter().for_each(|alert| alert.hear(self.id(), noise.position, loudness));
        let source = noise.source.and_then(node_from::<Node>);
        self.emit(
            cached_name!(c"noise_heard"),
            vslice![D::to_engine(noise.position), loudness, source, noise.tag],
        );
    }
}

impl<D: Dimension> Senses for Instance<Listener<D>> {
    fn report_to(&self, alert: Weak<Instance<Alert>>) {
        let alerts = &mut self.get_mut().alerts;
        alerts.retain(|other| other.strong_count() > 0 && !other.ptr_eq(&alert));
        alerts.push(alert);
    }
}

impl<D: Dimension> Behaviour for Listener<D> {
    type Node = D::Spatial;

    fn on_lifecycle(this: &Shared<Self>, event: Lifecycle) {
        if matches!(event, Lifecycle::Entered | Lifecycle::Left) {
            this.node.clone().upcast_mut::<Object>().call("set_notify_transform", vslice![true]);
            let world = this.is_in_tree().then(|| {
                let space = D::space_of(&this.node);
                per_world(space, |world| Acoustics {
                    space: RefCell::new(Space::new(space)),
                    grid: RefCell::new(ListenerGrid::new(12.0 * D::METRE)),
                    listeners: RefCell::default(),
                    keenest: Cell::new(0.0),
                    waiting: RefCell::default(),
                    is_delivering: Cell::new(false),
                    _enrolment: Enrolment::new::<Acoustics<D>>(Phase::Sight, world.clone()),
                })
            });
            if let Some(old) = std::mem::replace(&mut this.get_mut().world, world.clone()) {
                old.grid.borrow_mut().place(this.id(), None);
                old.listeners.borrow_mut().remove(&this.id());
            }
            world.map(|world| world.listeners.borrow_mut().insert(this.id(), Rc::downgrade(this)));
        }
        Self::on_settings_changed(this);
    }

    fn on_settings_changed(this: &Shared<Self>) {
        let listener = this.get();
        if let Some(world) = &listener.world {
            world.grid.borrow_mut().place(this.id(), Some(D::position(&this.node)));
            world.keenest.set(world.keenest.get().max(listener.settings.sensitivity as f32));
        }
    }

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        let is_deaf = this.get().settings.sensitivity == 0.0;
        let deaf = is_deaf.then(|| "sensitivity is 0, so it hears nothing. Raise it.".to_owned());
        deaf.into_iter().chain(setup::left_behind::<D>(this.as_node())).collect()
    }
}
