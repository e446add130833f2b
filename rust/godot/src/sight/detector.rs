//! One detector's state and its place in a world, for both dimensions.

use super::drawing::ConeDrawing;
use super::helpers::{Helpers, setup_warnings};
use super::settings::Settings;
use super::world::{Seat, SightWorld};
use crate::alert::Senses;
use crate::class::{Behaviour, Instance, Lifecycle, Shared};
use crate::debug::is_shown;
use crate::engine::{
    Dimension, Subscription, ancestors, carrier_of, id_of, in_editor, instance_id,
};
use godot::prelude::*;
use prowl_core::NodeId;
use prowl_core::alert::Memory;
use prowl_core::glam::Vec3;
use prowl_core::sight::{Acuity, PointVerdict, Table, Veil, inspect_point};
use prowl_core::sight::{Cone, Eye, MinimumTimes, Tracker, Viewer};
use std::rc::Rc;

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
    pub announcing: bool,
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
