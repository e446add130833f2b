//! Runs the physics queries of `LedgeDetector` and `VineClimber`. The queries ignore the body that
//! carries the node, and can be drawn for debugging.

use crate::bridge::Space;
use crate::class::{Warnings, id_of};
use crate::scene::drawing::{Overlay, Sketch, palette};
use crate::scene::{Probes, ThreeD, carrier_of};
use godot::prelude::*;
use prowl_core::base::{Capsule, Clearance, Filter, NodeId, RayCaster, RayHit};
use prowl_core::glam::Vec3;
use std::rc::Rc;

/// A climbing node's access to its world's physics, while the node is in the tree.
#[derive(Default)]
pub struct Prober {
    space: Option<Rc<Space<ThreeD>>>,
    carrier: Option<NodeId>,
    overlay: Overlay,
}

/// One round of queries, and their drawing if that is wanted.
pub struct ProbeSession<'a> {
    pub probes: &'a mut Probes,
    sketch: Option<Sketch>,
}

impl Prober {
    pub fn attach(&mut self, node: &Gd<Node3D>, in_tree: bool) {
        self.space = in_tree.then(|| Space::<ThreeD>::of(node));
        self.carrier = carrier_of::<ThreeD>(node).map(|carrier| id_of(&carrier));
        self.hide();
    }

    pub fn hide(&mut self) {
        self.overlay.hide();
    }

    /// Runs `queries`, and draws them in the world of `drawn_on` if that is given. If the engine
    /// cannot be queried just now, returns `None` and gives one warning that names `method`.
    pub fn run<T>(
        &mut self,
        (method, warnings): (&'static str, &Warnings),
        mask: u32,
        drawn_on: Option<&Node>,
        queries: impl FnOnce(&mut ProbeSession, Filter) -> T,
    ) -> Option<T> {
        warnings.check(method, self.space.is_some(), "the node to be in the tree");
        let probes = &mut *self.space.as_ref()?.probes().borrow_mut();
        if !probes.physics.open_for(method, warnings) {
            return None;
        }
        let mut session = ProbeSession { probes, sketch: drawn_on.map(|_| Sketch::default()) };
        let result = queries(&mut session, Filter::new(mask, self.carrier.as_slice()));
        if let Some((node, sketch)) = drawn_on.zip(session.sketch) {
            self.overlay.show::<ThreeD>(node, sketch);
        }
        Some(result)
    }
}

impl ProbeSession<'_> {
    pub fn draw(&mut self, stroke: impl FnOnce(&mut Sketch)) {
        if let Some(sketch) = &mut self.sketch {
            stroke(sketch);
        }
    }

    /// Draws a ray as far as its hit. A ray that hit nothing is drawn whole, in a faint colour.
    pub fn draw_ray(&mut self, from: Vec3, to: Vec3, hit: Option<RayHit>, color: Color) {
        self.draw(|sketch| match hit {
            Some(hit) => {
                sketch.line(from, hit.position, color);
                sketch.cross(hit.position, 0.025, color);
            }
            None => sketch.line(from, to, palette::FAINT),
        });
    }
}

impl RayCaster for ProbeSession<'_> {
    fn cast(&mut self, from: Vec3, to: Vec3, filter: Filter) -> Option<RayHit> {
        let hit = self.probes.cast(from, to, filter);
        self.draw_ray(from, to, hit, palette::NOTE);
        hit
    }
}

impl Clearance for ProbeSession<'_> {
    fn fits(&mut self, capsule: Capsule, filter: Filter) -> bool {
        let fits = self.probes.fits(capsule, filter);
        self.draw(|sketch| {
            sketch
                .capsule(capsule, if fits { palette::GOOD.with_alpha(0.5) } else { palette::ALARM })
        });
        fits
    }

    fn sweep(&mut self, capsule: Capsule, motion: Vec3, filter: Filter) -> Option<f32> {
        let share = self.probes.sweep(capsule, motion, filter);
        let color = if share.is_some() { palette::NOTE } else { palette::FAINT };
        self.draw(|sketch| {
            capsule
                .spine()
                .into_iter()
                .for_each(|end| sketch.line(end, end + motion * share.unwrap_or(1.0), color))
        });
        share
    }
}
