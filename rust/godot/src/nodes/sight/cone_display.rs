//! Keeps a display's cone up to date, for as long as someone can see it.

use crate::bridge::sight::DetectorNode;
use crate::bridge::{Phase, Space, Task, TaskHandle};
use crate::class::{Behaviour, Instance, Lifecycle, Shared, Table, id_of, in_editor, table};
use crate::scene::{ConeCulling, Dimension, ThreeD, TwoD};
use godot::classes::DisplayServer;
use godot::prelude::*;
use prowl_core::base::{NodeId, RayCaster};
use prowl_core::glam::{Affine3A, Vec3};
use prowl_core::perception::sight::{Eye, outline};
use std::cell::Cell;
use std::rc::Rc;

/// Metres above the ground that the cone lies, and how far below the eye the ground is looked for.
const LIFT: f32 = 0.04;
const MAX_EYE_HEIGHT: f32 = 20.0;
/// The editor's colliders are not followed, so there a cone is cast again after this many ticks.
const EDITOR_TICKS: u32 = 30;

/// The share of its range by which a cone's corner has to move to be drawn anew. Less redraws for rounding.
const LEAST_CHANGE: f32 = 1e-4;

thread_local! {
    static HEADLESS_CONES: Cell<bool> = const { Cell::new(false) };
}

pub fn has_headless_cones() -> bool {
    HEADLESS_CONES.get()
}

/// Has cones built, or not, in a game that has no window.
pub fn set_headless_cones(is_on: bool) {
    if HEADLESS_CONES.replace(is_on) != is_on {
        Display::<ThreeD>::all().nodes().iter().for_each(Display::on_visibility_changed);
        Display::<TwoD>::all().nodes().iter().for_each(Display::on_visibility_changed);
    }
}

pub trait Displays: Dimension {
    /// What the node is drawn with, which is kept from one shape of the cone to the next.
    type Buffers: Default;

    /// `fan` is local: the eye, then the rim. It is empty to show nothing.
    fn show(node: &Gd<Self::Spatial>, buffers: &mut Self::Buffers, fan: &[Vec3], range: f32);

    fn is_visible(node: &Gd<Self::Spatial>) -> bool;

    /// Makes it translucent, unless it has a look of its own.
    fn dress(node: &Gd<Self::Spatial>);

    /// Where it is on screen then does not follow from where it is in the world.
    fn is_on_own_canvas(_node: &Gd<Self::Spatial>) -> bool {
        false
    }

    fn uv_size(_node: &Gd<Self::Spatial>) -> Vector2 {
        Vector2::RIGHT
    }
}

/// All that a cone depends on, besides the colliders.
#[derive(Clone, Copy, PartialEq)]
struct Pose {
    eye: [Vec3; 2],
    placement: Affine3A,
    /// The angle, the range and the near range.
    shape: [f64; 3],
    mask: u32,
    passes_one_way: bool,
    exceptions: (usize, Option<NodeId>),
    uv_size: Vector2,
}

#[derive(Default)]
pub struct Display<D: Displays> {
    buffers: D::Buffers,
    detector: Option<NodeId>,
    shown: (Vec<Vec3>, Vector2),
    /// As of the last cast, unless something may have been missed since.
    pose: Option<Pose>,
    age: u32,
    is_dressed: bool,
    culling: Option<Rc<ConeCulling<D>>>,
    task: Option<TaskHandle>,
}

table!(Display<D: Displays>);

impl<D: Displays> Behaviour for Display<D> {
    type Node = D::Spatial;

    fn table() -> Option<&'static Table<Self>> {
        Some(Self::all())
    }

    fn on_visibility_changed(this: &Shared<Self>) {
        let has_screen =
            || has_headless_cones() || DisplayServer::singleton().get_name() != "headless";
        let is_at_work = this.is_in_tree()
            && (in_editor() || this.is_running() && D::is_visible(&this.node) && has_screen());
        let display = &mut *this.get_mut();
        TaskHandle::keep(&mut display.task, is_at_work, Phase::Drawing, this);
        display.pose = None;
        display.culling.take_if(|_| !is_at_work);
    }

    fn on_lifecycle(this: &Shared<Self>, event: Lifecycle) {
        Self::on_visibility_changed(this);
        let parent = this.as_node().get_parent().map(|parent| id_of(&parent));
        let mut display = this.get_mut();
        display.detector =
            parent.filter(|&parent| DetectorNode::<D>::all().key_of(parent).is_some());
        display.culling.take_if(|_| event == Lifecycle::Entered);
        let is_new =
            display.detector.is_some() && !std::mem::replace(&mut display.is_dressed, true);
        drop(display);
        // One that comes with a scene has an owner by now, and keeps the look that it was saved with.
        if is_new && this.as_node().get_owner().is_none() {
            D::dress(&this.node);
        }
        if event == Lifecycle::Saving {
            this.show(Vec::new(), 1.0);
        }
    }

    fn on_settings_changed(_this: &Shared<Self>) {}

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        Vec::from_iter(this.get().detector.is_none().then(|| {
            "Its parent is not a detector, so it shows nothing. Make it a child of one.".to_owned()
        }))
    }
}

impl<D: Displays> Instance<Display<D>> {
    fn show(&self, fan: Vec<Vec3>, range: f32) {
        let uv_scale = D::uv_size(&self.node) / range;
        let is_same = |(known, known_scale): &(Vec<Vec3>, Vector2)| {
            *known_scale == uv_scale
                && known.len() == fan.len()
                && known.iter().zip(&fan).all(|(a, b)| a.abs_diff_eq(*b, LEAST_CHANGE * range))
        };
        if !is_same(&self.get().shown) {
            // The buffers are taken out, because a new shape can run a script.
            let mut buffers = std::mem::take(&mut self.get_mut().buffers);
            D::show(&self.node, &mut buffers, &fan, range);
            let display = &mut *self.get_mut();
            display.buffers = buffers;
            display.shown = (fan, uv_scale);
        }
    }

    /// `None` if the detector is off.
    fn pose_of(&self, detector: &DetectorNode<D>) -> Option<Pose> {
        let gaze = detector.gaze()?;
        let settings = &detector.settings;
        Some(Pose {
            eye: [gaze.eye.position, gaze.eye.forward],
            placement: D::global_transform(&self.node),
            shape: [settings.fov_angle, settings.detection_range, settings.near_range],
            mask: gaze.mask,
            passes_one_way: gaze.passes_one_way,
            exceptions: (detector.exceptions.len(), detector.exceptions.last().copied()),
            uv_size: D::uv_size(&self.node),
        })
    }

    fn is_due(&self, pose: Pose) -> bool {
        let display = &mut *self.get_mut();
        let eye = pose.eye[0];
        let range = pose.shape[1].max(pose.shape[2]) as f32;
        let Some(culling) = &display.culling else {
            display.age = (display.age + 1) % EDITOR_TICKS;
            return display.pose.replace(pose) != Some(pose) || display.age == 0;
        };
        if !(culling.is_on_screen(eye, range) || D::is_on_own_canvas(&self.node)) {
            display.pose = None;
            return false;
        }
        display.pose.replace(pose) != Some(pose) || culling.has_changed_near(eye, range, pose.mask)
    }

    fn cast(&self, detector: &Instance<DetectorNode<D>>, to_local: Affine3A) -> Option<Vec<Vec3>> {
        let culling = self.get().culling.clone();
        let fan = detector.look(None, |_, viewer, scene| {
            let eye = Eye::new(viewer.eye.position, viewer.eye.forward.with_y(0.0), Vec3::Y)
                .ok_or("it looks straight down")?;
            let filter = viewer.filter();
            let cache = culling.as_ref().and_then(|culling| {
                culling.cache_for(outline::extent_of(viewer, eye), filter.mask)
            });
            let below = eye.position - Vec3::Y * MAX_EYE_HEIGHT;
            let mut find_ground = || {
                let known = cache
                    .as_ref()
                    .and_then(|cache| cache.known_ground().cast(eye.position, below, filter));
                known.or_else(|| scene.physics.cast(eye.position, below, filter))
            };
            let height = D::IS_3D
                .then(&mut find_ground)
                .flatten()
                .map_or(eye.position.y, |hit| hit.position.y + LIFT);
            let exact =
                cache.and_then(|cache| outline::exact_rim(viewer, eye, &cache, D::in_units(1.0)));
            let rim = exact.unwrap_or_else(|| outline::whole_rim(viewer, eye, &mut scene.physics));
            let points = [eye.position].into_iter().chain(rim);
            Ok(Vec::from_iter(points.map(|point| to_local.transform_point3(point.with_y(height)))))
        });
        fan.ok().filter(|fan| fan.iter().all(|point| point.is_finite()))
    }
}

impl<D: Displays> Task for Instance<Display<D>> {
    fn tick(self: Rc<Self>, _delta: f64) {
        let Some(detector) = self.get().detector.and_then(|id| DetectorNode::<D>::all().find(id))
        else {
            return;
        };
        if !in_editor() {
            let culling = &mut self.get_mut().culling;
            culling.get_or_insert_with(|| Space::<D>::of(&self.node).cone_culling()).refresh();
        }
        let pose = self.pose_of(&detector.get());
        match pose {
            Some(pose) if self.is_due(pose) => {
                let fan = self.cast(&detector, pose.placement.inverse());
                self.show(fan.unwrap_or_default(), (pose.shape[1] as f32).max(1e-6));
            }
            Some(_) => {}
            None => {
                self.get_mut().pose = None;
                self.show(Vec::new(), 1.0);
            }
        }
    }
}
