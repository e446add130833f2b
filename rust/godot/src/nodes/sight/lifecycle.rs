//! Takes a detector into its space and out again, and hands core its settings.

use super::drawing::ConeDrawing;
use super::warnings::detector_warnings;
use crate::bridge::sight::{DetectorNode, DetectorSettings, HeldNode, SightSpace, team_number};
use crate::bridge::{Space, SpaceHandle, Task, simulation};
use crate::class::{
    Behaviour, Instance, Lifecycle, Shared, Table, ancestors, id_of, in_editor, instance_id,
};
use crate::scene::{DetectorChildren, Dimension, ResourceWatch, carrier_of};
use godot::prelude::*;
use prowl_core::glam::Vec3;
use prowl_core::perception::Relation;
use prowl_core::perception::sight::{
    Acuity, Cone, Detector, Falloff, MinimumTimes, Optics, Tracker,
};
use std::rc::Rc;

impl<D: Dimension> Behaviour for DetectorNode<D> {
    type Node = D::Spatial;

    fn table() -> Option<&'static Table<Self>> {
        Some(Self::all())
    }

    fn on_lifecycle(this: &Shared<Self>, event: Lifecycle) {
        match event {
            Lifecycle::Entered if this.is_in_tree() => this.join_space(),
            Lifecycle::Entered | Lifecycle::Left => this.leave_space(),
            Lifecycle::Moved
            | Lifecycle::Saving
            | Lifecycle::Unparented
            | Lifecycle::Freed
            | Lifecycle::VisibilityChanged => {}
            Lifecycle::PauseChanged => Self::on_settings_changed(this),
            Lifecycle::ChildrenChanged => {
                this.get_mut().children = DetectorChildren::find(this.as_node());
                if in_editor() && this.is_in_tree() {
                    this.node.clone().upcast_mut::<Object>().notify_property_list_changed();
                }
            }
        }
    }

    fn on_settings_changed(this: &Shared<Self>) {
        let serial = this.serial();
        let mut guard = this.get_mut();
        let detector = &mut *guard;
        detector.settings.targets.stagger(serial);
        let (settings, Some(SpaceHandle { space, key })) = (&detector.settings, &detector.handle)
        else {
            return;
        };
        let mut sight = space.sight.borrow_mut();
        configure(&mut sight[*key], settings);
        let schedule = sight.schedule(*key);
        schedule.timer.set_interval(settings.update_interval);
        schedule.is_running = this.is_running();
        drop(sight);

        let watch = |curve| {
            let weak = Rc::downgrade(this);
            ResourceWatch::new(curve, move || {
                weak.upgrade().iter().for_each(Self::on_settings_changed)
            })
        };
        let curves = [&settings.distance_falloff, &settings.angle_falloff];
        detector.curve_watches = curves.into_iter().flatten().map(watch).collect();
        detector.is_area_checked.set(false);
        let is_drawn = this.is_in_tree() && in_editor() || this.is_shown(settings.show_debug);
        if is_drawn != detector.drawing.is_some() {
            detector.drawing = is_drawn.then(|| ConeDrawing::start(this) as Rc<dyn Task>);
        }
        detector.is_dormant = simulation().is_dormant(this.id());
        detector.follow_orders(this.id());
        if !detector.is_on() {
            detector.tracker_mut(Tracker::lose_all);
            drop(guard);
            this.announce();
        }
    }

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        detector_warnings(this)
    }

    fn is_overridden(this: &Instance<Self>, property: &StringName) -> bool {
        *property == "occlusion_mask" && this.get().children.ray_mask().is_some()
    }
}

fn configure<D: Dimension>(
    Detector { optics, minimum_times, .. }: &mut Detector,
    settings: &DetectorSettings<D>,
) {
    optics.cone = Cone::new(
        settings.fov_angle as f32,
        settings.vertical_fov_angle as f32,
        settings.detection_range as f32,
    )
    .with_ranges(settings.near_range as f32, settings.lose_range as f32);
    let [by_distance, by_angle] = [&settings.distance_falloff, &settings.angle_falloff]
        .map(|curve| curve.as_ref().map(|curve| Falloff::of(|share| curve.sample(share))));
    let min_visibility = settings.min_visibility as f32;
    let team = team_number(&settings.team);
    let allies = simulation().teams.related(team, Relation::Ally);
    optics.acuity =
        Acuity { by_distance, by_angle, min_visibility, team, unblocking_team: team, allies };
    optics.offsets.clear();
    optics
        .offsets
        .extend(settings.sample_offsets.as_slice().iter().map(|&offset| D::to_core(offset)));
    *minimum_times =
        MinimumTimes { visible: settings.min_visible_time, lost: settings.min_lost_time };
}

impl<D: Dimension> Instance<DetectorNode<D>> {
    fn join_space(self: &Rc<Self>) {
        let space = SightSpace::of(&Space::<D>::of(&self.node));
        if self.get().handle.as_ref().is_some_and(|handle| Rc::ptr_eq(&handle.space, &space)) {
            return;
        }
        self.leave_space();
        let Some(row) = self.key() else { return };
        {
            let mut detector = self.get_mut();
            let ancestors = ancestors(self.as_node()).map(|node| id_of(&node)).collect();
            let optics = Optics { ancestors, margin: D::RAY_MARGIN, ..Optics::default() };
            let tracker = std::mem::take(&mut detector.parked);
            let timer = detector.parked_timer.take().map(|timer| *timer);
            let added = Detector { optics, tracker, ..Detector::default() };
            let key = space.sight.borrow_mut().add(added, timer);
            space.scene.borrow_mut().rows.insert(key, row);
            detector.handle = Some(SpaceHandle { space, key });
            detector.spatial = Some(HeldNode::new(&self.node));
        }
        self.list_ignored();
        DetectorNode::on_settings_changed(self);
    }

    fn leave_space(&self) {
        let mut detector = self.get_mut();
        let Some(SpaceHandle { space, key }) = detector.handle.take() else { return };
        detector.spatial = None;
        detector.follow_orders(self.id());
        detector.drawing = None;
        detector.curve_watches = Vec::new();
        space.scene.borrow_mut().rows.remove(key);
        if let Some((Detector { tracker, .. }, timer)) = space.sight.borrow_mut().remove(key) {
            detector.parked = tracker;
            detector.parked_timer = Some(Box::new(timer));
        }
        detector.parked.suspend_all();
        drop(detector);
        // The losses cannot wait for a running handler to return: the node may be gone by then.
        self.when_tree_is_unlocked(move |this| this.emit_announcements(Some(&space)));
    }

    fn list_ignored(&self) {
        let DetectorNode { exceptions, handle, carrier, .. } = &mut *self.get_mut();
        exceptions.retain(|&id| instance_id(id).lookup_validity());
        if let Some(SpaceHandle { space, key }) = handle {
            *carrier = carrier_of::<D>(self.as_node()).map(|carrier| id_of(&carrier));
            space.sight.borrow_mut()[*key].optics.ignored =
                carrier.iter().chain(&*exceptions).copied().collect();
        }
    }

    pub fn set_exception(&self, method: &'static str, node: Option<Gd<Node>>, excepted: bool) {
        if self.warnings.check(method, node.is_some(), "a node, not null") {
            let id = node.map(|node| id_of(&node));
            self.get_mut().exceptions.retain(|&other| Some(other) != id);
            self.get_mut().exceptions.extend(id.filter(|_| excepted));
            self.list_ignored();
        }
    }

    pub fn force_update(&self) {
        let handle = self.get().handle.as_ref().map(|handle| (handle.space.clone(), handle.key));
        if let Some((space, key)) = handle.filter(|_| self.is_in_tree() && !in_editor()) {
            space.update_now(key);
        }
    }

    pub fn can_see_point(&self, point: Vec3) -> bool {
        self.warnings.check("can_see_point", !point.is_nan(), "a point that is not NaN")
            && self.sees_point(Some("can_see_point"), point)
    }
}
