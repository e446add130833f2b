//! Holds a ledge detector's state, runs its probes and emits its signals, in 2D and in 3D.

use super::hold::Hold;
use super::ledge_hit::LedgeHit;
use super::prober::{ProbeSession, Prober};
use crate::bridge::{Phase, Task, TaskHandle};
use crate::class::rules::exact;
use crate::class::{Behaviour, Instance, Lifecycle, Shared, in_editor};
use crate::ffi::cached_name;
use crate::nodes::setup;
use crate::scene::drawing::palette;
use crate::scene::{Dimension, Geometry, ThreeD};
use godot::prelude::*;
use prowl_core::base::{Filter, on_plane};
use prowl_core::collision::{Ledge, LedgeRules, Rejection};
use prowl_core::glam::Vec3;
use prowl_core::tactics::Stance;
use std::rc::Rc;

/// The parts of a ledge detector that differ between 2D and 3D.
pub trait LedgeDimension: Dimension {
    type Prober: Default;

    /// Connects the prober to the node's world, or disconnects it when the node has left the tree.
    fn attach(prober: &mut Self::Prober, node: &Gd<Self::Spatial>, in_tree: bool);
    /// Hides the prober's debug drawing.
    fn hide(prober: &mut Self::Prober);
    /// Probes from where the detector is. The ledge is in metres, with Y up.
    fn probe(finder: &Instance<LedgeFinder<Self>>) -> Option<Ledge>;
    /// Wraps a ledge in the object that scripts get.
    fn hit(ledge: &Ledge) -> Variant;
}

impl LedgeDimension for ThreeD {
    type Prober = Prober;

    fn attach(prober: &mut Prober, node: &Gd<Node3D>, in_tree: bool) {
        prober.attach(node, in_tree);
    }

    fn hide(prober: &mut Prober) {
        prober.hide();
    }

    fn probe(finder: &Instance<LedgeFinder>) -> Option<Ledge> {
        finder.probe_from(None)
    }

    fn hit(ledge: &Ledge) -> Variant {
        LedgeHit::from_ledge(ledge).to_variant()
    }
}

/// A ledge detector's properties. Lengths are in the world's units, and angles in degrees.
pub struct Settings<D> {
    dimension: std::marker::PhantomData<D>,
    pub monitoring: bool,
    pub collision_mask: u32,
    pub min_height: f64,
    pub max_height: f64,
    pub reach: f64,
    pub max_wall_tilt: f64,
    pub max_top_slope: f64,
    pub allow_vault: bool,
    pub probe_step: f64,
    pub max_probe_depth: f64,
    pub clearance_radius: f64,
    pub clearance_height: f64,
    pub shimmy_speed: f64,
    pub show_debug: bool,
}

impl<D: Dimension> Default for Settings<D> {
    fn default() -> Self {
        let rules = LedgeRules::default();
        let length = D::default_from_metres;
        Self {
            dimension: std::marker::PhantomData,
            monitoring: false,
            collision_mask: u32::MAX,
            min_height: length(rules.min_height),
            max_height: length(rules.max_height),
            reach: length(rules.reach),
            max_wall_tilt: exact(rules.max_wall_tilt),
            max_top_slope: exact(rules.max_top_slope),
            allow_vault: rules.allow_vault,
            probe_step: length(rules.probe_step),
            max_probe_depth: length(rules.max_probe_depth),
            clearance_radius: length(rules.clearance_radius),
            clearance_height: length(rules.clearance_height),
            shimmy_speed: 1.0,
            show_debug: false,
        }
    }
}

impl<D: Dimension> Settings<D> {
    /// Converts the settings to core's rules, which are in metres.
    pub fn rules(&self) -> LedgeRules {
        let metres = |length: f64| D::in_metres(length as f32);
        LedgeRules {
            min_height: metres(self.min_height),
            max_height: metres(self.max_height),
            reach: metres(self.reach),
            max_wall_tilt: self.max_wall_tilt as f32,
            max_top_slope: self.max_top_slope as f32,
            probe_step: metres(self.probe_step),
            max_probe_depth: metres(self.max_probe_depth),
            clearance_radius: metres(self.clearance_radius),
            clearance_height: metres(self.clearance_height),
            allow_vault: self.allow_vault,
        }
    }
}

#[derive(Default)]
pub struct LedgeFinder<D: LedgeDimension = ThreeD> {
    pub settings: Settings<D>,
    pub rejection: Option<Rejection>,
    pub hold: Option<Hold>,
    pub prober: D::Prober,
    /// Whether the last signal was `ledge_found`, so that the two signals alternate.
    announced: bool,
    task: Option<TaskHandle>,
}

impl<D: LedgeDimension> Behaviour for LedgeFinder<D> {
    type Node = D::Spatial;

    fn on_lifecycle(this: &Shared<Self>, event: Lifecycle) {
        if matches!(event, Lifecycle::Entered | Lifecycle::Left) {
            D::attach(&mut this.get_mut().prober, &this.node, this.is_in_tree());
        }
        Self::on_settings_changed(this);
    }

    fn on_settings_changed(this: &Shared<Self>) {
        let mut finder = this.get_mut();
        let Settings { monitoring, show_debug, .. } = finder.settings;
        let previewed = in_editor() && this.is_in_tree();
        TaskHandle::keep(
            &mut finder.task,
            monitoring && this.is_running() || previewed,
            Phase::Probes,
            this,
        );
        if !this.is_shown(show_debug) {
            D::hide(&mut finder.prober);
        }
        drop(finder);
        if !(monitoring && this.is_in_tree()) {
            this.announce_loss();
        }
    }

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        let settings = &this.get().settings;
        let inverted = settings.min_height > settings.max_height;
        let heights = inverted
            .then(|| "min_height is above max_height, so no ledge fits. Lower it.".to_owned());
        heights
            .into_iter()
            .chain(setup::left_behind::<D>(this.as_node()))
            .chain(setup::empty_mask(settings.collision_mask))
            .collect()
    }
}

impl Instance<LedgeFinder> {
    /// Runs ray queries for `shimmy`, without drawing them.
    pub fn with_rays<T>(
        &self,
        cast: impl FnOnce(&mut ProbeSession, Filter) -> Option<T>,
    ) -> Option<T> {
        let LedgeFinder { settings, prober, .. } = &mut *self.get_mut();
        prober.run(("shimmy", &self.warnings), settings.collision_mask, None, cast)?
    }

    /// Probes for a ledge from a stance, or for `None` from where the detector is.
    pub fn probe_from(&self, stance: Option<Stance>) -> Option<Ledge> {
        let drawn_on = self.is_drawn().then(|| self.as_node());
        let LedgeFinder { settings, prober, rejection, .. } = &mut *self.get_mut();
        let outcome = prober.run(
            ("find_ledge", &self.warnings),
            settings.collision_mask,
            drawn_on,
            |session, filter| {
                let transform = ThreeD::global_transform(&self.node);
                let forward = transform
                    .transform_vector3(Vec3::NEG_Z)
                    .with_y(0.0)
                    .try_normalize()
                    .filter(|_| transform.is_finite());
                let ledge = settings.rules().find(
                    stance.map_or(transform.translation.into(), |stance| stance.position),
                    stance
                        .map(|stance| on_plane(stance.inward))
                        .or(forward)
                        .ok_or(Rejection::NoWall)?,
                    filter,
                    session,
                )?;
                let along = ledge.inward.cross(Vec3::Y) * 0.4;
                session.draw(|sketch| {
                    sketch.line(
                        ledge.edge_position - along,
                        ledge.edge_position + along,
                        palette::GOOD,
                    )
                });
                Ok(ledge)
            },
        );
        let outcome = outcome.unwrap_or(Err(Rejection::NoWall));
        *rejection = outcome.err();
        outcome.ok()
    }
}

impl<D: LedgeDimension> Instance<LedgeFinder<D>> {
    pub fn probe(&self) -> Option<Ledge> {
        D::probe(self)
    }

    pub(super) fn is_drawn(&self) -> bool {
        self.is_shown(self.get().settings.show_debug)
    }

    fn announce_loss(&self) {
        if self.get().announced {
            self.when_tree_is_unlocked(|this| this.announce_ledge(None));
        }
    }

    fn announce_ledge(&self, ledge: Option<Ledge>) {
        let announced = std::mem::replace(&mut self.get_mut().announced, ledge.is_some());
        match ledge {
            Some(ledge) if !announced => self.emit(cached_name!(c"ledge_found"), &[D::hit(&ledge)]),
            None if announced => self.emit(cached_name!(c"ledge_lost"), &[]),
            _ => {}
        }
    }
}

impl<D: LedgeDimension> Task for Instance<LedgeFinder<D>> {
    fn tick(self: Rc<Self>, _delta: f64) {
        if self.is_running() {
            self.announce_ledge(self.probe());
        } else if self.is_drawn() {
            self.probe();
        } else {
            D::hide(&mut self.get_mut().prober);
        }
    }
}
