//! Draws a detector's cone, cut by walls, and its rays.

use crate::bridge::sight::{DetectorNode, SightScene};
use crate::bridge::{Phase, Task, TaskHandle};
use crate::class::{Instance, Shared};
use crate::scene::Dimension;
use crate::scene::drawing::{Overlay, Sketch, palette};
use godot::obj::Singleton;
use prowl_core::base::RayCaster;
use prowl_core::glam::Vec3;
use prowl_core::perception::sight::{PointVerdict, Viewer, inspect, outline};
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

pub struct ConeDrawing<D: Dimension> {
    detector: Weak<Instance<DetectorNode<D>>>,
    overlay: RefCell<Overlay>,
    drawn_in_frame: Cell<Option<u64>>,
    _task: TaskHandle,
}

impl<D: Dimension> ConeDrawing<D> {
    pub fn start(detector: &Shared<DetectorNode<D>>) -> Rc<Self> {
        Rc::new_cyclic(|this| Self {
            detector: Rc::downgrade(detector),
            overlay: RefCell::default(),
            drawn_in_frame: Cell::new(None),
            _task: TaskHandle::new::<Self>(Phase::Drawing, this.clone()),
        })
    }
}

impl<D: Dimension> Task for ConeDrawing<D> {
    fn tick(self: Rc<Self>, _delta: f64) {
        // A slow frame has several ticks, and drawing in each would make the next one slower still.
        let frame = Some(godot::classes::Engine::singleton().get_process_frames());
        let is_due = self.drawn_in_frame.replace(frame) != frame;
        let Some(detector) = self.detector.upgrade().filter(|_| is_due) else { return };
        let shown = detector.is_shown(detector.get().settings.show_debug);
        let sketch = shown.then(|| {
            detector.look(None, |detector, viewer, scene| Ok(sketch(detector, viewer, scene))).ok()
        });
        self.overlay
            .borrow_mut()
            .show::<D>(detector.as_node(), sketch.flatten().unwrap_or_default());
    }
}

fn sketch<D: Dimension>(
    detector: &DetectorNode<D>,
    viewer: &Viewer,
    scene: &mut SightScene<D>,
) -> Sketch {
    let mut sketch = Sketch::default();
    let eye = viewer.eye.position;
    let color = if detector.sees_anything() { palette::ALARM } else { palette::CALM };

    let rim = outline::level_rim(viewer, viewer.eye, &mut scene.physics);
    sketch.fan(eye, &rim, color.with_alpha(0.16));
    sketch.polyline(&rim, color);
    if viewer.cone.angle() < 360.0 {
        sketch.polyline(&[rim[0], eye, rim[rim.len() - 1]], color);
    }
    if D::IS_3D {
        let filter = viewer.filter();
        for direction in outline::upper_and_lower_edges(viewer) {
            let end = eye + direction * viewer.cone.range;
            sketch.line(
                eye,
                scene.physics.cast(eye, end, filter).map_or(end, |hit| hit.position),
                color.with_alpha(0.25),
            );
        }
    }
    if viewer.cone.near_range > 0.0 {
        let around =
            |step: usize| eye + viewer.eye.turned(step as f32 * 15.0, 0.0) * viewer.cone.near_range;
        sketch.polyline(&std::array::from_fn::<Vec3, 25, _>(around), color.with_alpha(0.5));
    }

    let mut candidates = Vec::new();
    scene.finder.find(detector, viewer, &mut scene.physics, &mut candidates);
    for slot in candidates {
        let Some(target) = scene.finder.pool.shaped(slot).filter(|target| viewer.may_see(target))
        else {
            continue;
        };
        for (point, verdict) in
            inspect(viewer, target, detector.is_detected(target.id()), &mut scene.physics).points
        {
            match verdict {
                PointVerdict::InSight => sketch.line(eye, point, palette::GOOD),
                PointVerdict::Blocked(_) | PointVerdict::TooFaint => {
                    sketch.line(eye, point, palette::FAINT)
                }
                PointVerdict::OutOfView(_) => {}
            }
        }
    }
    sketch
}
