//! One detector's state and signals, for both dimensions.

use super::drawing::ConeDrawing;
use super::helpers::{Helpers, setup_warnings};
use super::world::{Seat, SightWorld};
use crate::alert::Senses;
use crate::class::{Behaviour, Instance, Lifecycle, Shared, describe};
use crate::debug::is_shown;
use crate::engine::{
    Dimension, Subscription, WatchedList, ancestors, cached_name, carrier_of, id_of, in_editor,
    instance_id, node_from,
};
use godot::classes::Curve;
use godot::prelude::*;
use prowl_core::NodeId;
use prowl_core::alert::Memory;
use prowl_core::glam::Vec3;
use prowl_core::sight::{Acuity, PointVerdict, Table, Veil, inspect_point};
use prowl_core::sight::{Announcement, Cone, Eye, MinimumTimes, Tracker, Viewer};
use std::rc::Rc;

/// Handlers that keep undoing each other get this many signals in a row; the rest wait an update.
const MAX_SIGNALS_IN_A_ROW: usize = 4096;

pub struct Settings<D: Dimension> {
    pub enabled: bool,
    pub fov_angle: f64,
    pub vertical_fov_angle: f64,
    pub detection_range: f64,
    pub lose_range: f64,
    pub near_range: f64,
    pub target_group: StringName,
    pub targets: WatchedList<D::Spatial>,
    pub target_mask: u32,
    pub sample_offsets: PackedArray<D::Vector>,
    pub occlusion_enabled: bool,
    pub occlusion_mask: u32,
    pub update_interval: f64,
    pub min_visible_time: f64,
    pub min_lost_time: f64,
    pub team: StringName,
    pub distance_falloff: Option<Gd<Curve>>,
    pub angle_falloff: Option<Gd<Curve>>,
    pub min_visibility: f64,
    pub show_debug: bool,
    pub log_debug: bool,
}

impl<D: Dimension> Default for Settings<D> {
    fn default() -> Self {
        let (fov_angle, detection_range, min_time) =
            if D::IS_3D { (120.0, 15.0, 0.0) } else { (90.0, 300.0, 0.2) };
        Self {
            enabled: true,
            fov_angle,
            vertical_fov_angle: 0.0,
            detection_range,
            lose_range: 0.0,
            near_range: 0.0,
            target_group: "player".into(),
            targets: WatchedList::default(),
            target_mask: 0,
            sample_offsets: PackedArray::new(),
            occlusion_enabled: true,
            occlusion_mask: u32::MAX,
            update_interval: 0.1,
            min_visible_time: min_time,
            min_lost_time: min_time,
            team: StringName::default(),
            distance_falloff: None,
            angle_falloff: None,
            min_visibility: 0.05,
            show_debug: false,
            log_debug: false,
        }
    }
}

#[derive(Default)]
pub struct Detector<D: Dimension> {
    pub settings: Settings<D>,
    pub tracker: Tracker,
    pub seat: Option<Seat<D>>,
    pub helpers: Helpers<D>,
    pub cone: Cone,
    pub offsets: Vec<Vec3>,
    acuity: Acuity,
    curve_subscriptions: Vec<Subscription>,
    exceptions: Vec<NodeId>,
    /// The carrier, if any, and the exceptions.
    ignored: Vec<NodeId>,
    ancestors: Vec<NodeId>,
    announcing: bool,
    drawing: Option<Rc<ConeDrawing<D>>>,
}

impl<D: Dimension> Detector<D> {
    /// `None` if the node's transform has collapsed.
    pub fn viewer<'a>(&'a self, node: &Gd<D::Spatial>, veils: &'a [Veil]) -> Option<Viewer<'a>> {
        let transform = D::global_transform(node);
        let forward = transform.transform_vector3(D::FORWARD);
        let mask = self.helpers.ray_mask().unwrap_or(self.settings.occlusion_mask);
        Some(Viewer {
            eye: Eye::new(transform.translation.into(), forward, transform.y_axis.into())?,
            cone: &self.cone,
            acuity: &self.acuity,
            veils,
            offsets: &self.offsets,
            mask: if self.settings.occlusion_enabled { mask } else { 0 },
            ignored: &self.ignored,
            ancestors: &self.ancestors,
            margin: D::RAY_MARGIN,
        })
    }

    pub fn minimum_times(&self) -> MinimumTimes {
        MinimumTimes { visible: self.settings.min_visible_time, lost: self.settings.min_lost_time }
    }

    pub fn world(&self) -> Option<Rc<SightWorld<D>>> {
        self.seat.as_ref().map(|seat| seat.world.clone())
    }

    fn list_ignored(&mut self, node: &Node) {
        self.exceptions.retain(|&id| instance_id(id).lookup_validity());
        let carrier = carrier_of::<D>(node).map(|carrier| id_of(&carrier));
        self.ignored = carrier.into_iter().chain(self.exceptions.iter().copied()).collect();
    }
}

impl<D: Dimension> Behaviour for Detector<D> {
    type Node = D::Spatial;

    fn on_lifecycle(this: &Shared<Self>, event: Lifecycle) {
        match event {
            Lifecycle::Entered if this.is_in_tree() => this.join_world(),
            Lifecycle::Entered | Lifecycle::Left => this.leave_world(),
            Lifecycle::Moved => {}
            Lifecycle::PauseChanged => Self::on_settings_changed(this),
            Lifecycle::ChildrenChanged => {
                this.get_mut().helpers = Helpers::find(this.as_node());
                if in_editor() && this.is_in_tree() {
                    this.node.clone().upcast_mut::<Object>().notify_property_list_changed();
                }
            }
        }
    }

    fn on_settings_changed(this: &Shared<Self>) {
        let mut guard = this.get_mut();
        let detector = &mut *guard;
        let settings = &detector.settings;
        detector.cone = Cone::new(
            settings.fov_angle as f32,
            settings.vertical_fov_angle as f32,
            settings.detection_range as f32,
        )
        .with_ranges(settings.near_range as f32, settings.lose_range as f32);
        let curves = [&settings.distance_falloff, &settings.angle_falloff];
        let [by_distance, by_angle] =
            curves.map(|curve| curve.as_ref().map(|curve| Table::of(|share| curve.sample(share))));
        detector.acuity = Acuity {
            by_distance,
            by_angle,
            min_visibility: settings.min_visibility as f32,
            team: crate::stealth::team_number(&settings.team),
        };
        let watch = |curve| {
            let weak = Rc::downgrade(this);
            Subscription::new(curve, "changed", move |_| {
                weak.upgrade().iter().for_each(Self::on_settings_changed)
            })
        };
        detector.curve_subscriptions = curves.into_iter().flatten().map(watch).collect();
        detector.offsets.clear();
        detector
            .offsets
            .extend(settings.sample_offsets.as_slice().iter().map(|&offset| D::to_core(offset)));
        if let Some(seat) = &detector.seat {
            seat.configure(settings.update_interval, this.is_running());
        }
        let drawn =
            detector.seat.is_some() && (in_editor() || is_shown(settings.show_debug, this.id()));
        if drawn != detector.drawing.is_some() {
            detector.drawing = drawn.then(|| ConeDrawing::start(this));
        }
        if !settings.enabled {
            detector.tracker.lose_all();
            drop(guard);
            this.announce();
        }
    }

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        setup_warnings(this)
    }

    fn is_overridden(this: &Instance<Self>, property: &StringName) -> bool {
        *property == "occlusion_mask" && this.get().helpers.ray_mask().is_some()
    }
}

impl<D: Dimension> Instance<Detector<D>> {
    fn join_world(self: &Rc<Self>) {
        let space = D::space_of(&self.node);
        if self.get().seat.as_ref().is_some_and(|seat| seat.world.space == space) {
            return;
        }
        self.leave_world();
        {
            let mut detector = self.get_mut();
            detector.seat = Some(Seat::take(self, space));
            detector.ancestors = ancestors(self.as_node()).map(|node| id_of(&node)).collect();
            detector.list_ignored(self.as_node());
        }
        Detector::on_settings_changed(self);
    }

    /// The losses cannot wait for a running handler to return: the node may be gone by then.
    fn leave_world(&self) {
        let mut detector = self.get_mut();
        detector.tracker.lose_all();
        detector.drawing = None;
        let Some(seat) = &detector.seat else { return };
        seat.configure(0.0, false);
        drop(detector);
        self.emit_announcements();
        let seat = self.get_mut().seat.take();
        drop(seat);
    }

    pub fn set_exception(&self, method: &'static str, node: Option<Gd<Node>>, excepted: bool) {
        if self.warnings.check(method, node.is_some(), "a node, not null") {
            let id = node.map(|node| id_of(&node));
            let mut detector = self.get_mut();
            detector.exceptions.retain(|&other| Some(other) != id);
            detector.exceptions.extend(id.filter(|_| excepted));
            detector.list_ignored(self.as_node());
        }
    }

    pub fn force_update(self: &Rc<Self>) {
        let seat = self.get().seat.as_ref().map(|seat| (seat.world.clone(), seat.slot));
        if let Some((world, slot)) = seat.filter(|_| self.is_in_tree() && !in_editor()) {
            world.update_now(slot);
        }
    }

    /// Emits what has changed. Called from one of its own handlers, it leaves that to the outer call,
    /// so that every handler hears the same order.
    pub fn announce(&self) {
        if !std::mem::replace(&mut self.get_mut().announcing, true) {
            self.emit_announcements();
            self.get_mut().announcing = false;
        }
    }

    fn emit_announcements(&self) {
        for _ in 0..MAX_SIGNALS_IN_A_ROW {
            let Some(announcement) = self.get_mut().tracker.next_announcement() else { return };
            let accepted = self.get().seat.as_ref().is_some_and(|seat| seat.record(announcement));
            match announcement {
                Announcement::Detected(target) if accepted => {
                    self.emit_about(cached_name!(c"target_detected"), target, None)
                }
                Announcement::Detected(target) => {
                    self.get_mut().tracker.drop_target(target);
                }
                Announcement::Lost(target) => {
                    self.emit_about(cached_name!(c"target_lost"), target, None)
                }
            }
        }
    }

    /// Loses a target that is leaving the tree, while it is still a valid node.
    pub fn lose_at_once(&self, target: NodeId) {
        if self.get_mut().tracker.drop_target(target) {
            self.emit_about(cached_name!(c"target_lost"), target, Some("it left the tree"));
        }
    }

    fn emit_about(&self, signal: &'static StringName, target: NodeId, reason: Option<&str>) {
        let node = node_from::<D::Spatial>(target);
        if self.get().settings.log_debug {
            let reason = reason.map_or_else(|| self.explain_quietly(node.clone()), str::to_owned);
            godot_print!(
                "{}: {signal} {}: {reason}",
                describe(instance_id(self.id())),
                describe(instance_id(target))
            );
        }
        self.emit(signal, &[node.to_variant()]);
    }
}

impl<D: Dimension> Senses for Instance<Detector<D>> {
    fn sees_anything(&self) -> bool {
        self.get().tracker.detected().next().is_some()
    }

    fn sighting(&self, preferred: Option<NodeId>) -> Option<Memory> {
        self.get().tracker.in_sight().min_by_key(|memory| memory.target != preferred)
    }

    fn exposure(&self) -> f64 {
        self.visible_targets()
            .into_iter()
            .map(|target| self.visibility(Some(target)))
            .fold(0.0, f64::max)
    }

    fn can_see(&self, point: Vec3) -> bool {
        self.look(None, |_, viewer, scene| {
            Ok(inspect_point(viewer, point, false, &mut scene.space))
        }) == Ok(PointVerdict::InSight)
    }
}
