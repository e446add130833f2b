//! Runs the physics queries of `LedgeDetector2D`. The queries ignore the body that carries the
//! node, and their rays can be drawn for debugging.

use super::ledge_finder::{LedgeDimension, LedgeFinder};
use super::ledge_hit_2d::LedgeHit2D;
use crate::bridge::Space;
use crate::class::{Instance, id_of};
use crate::scene::drawing::{Overlay, Sketch, palette};
use crate::scene::side_probes::{CapsuleQuery, SideProbes, from_upright, to_upright};
use crate::scene::{Geometry, TwoD, Units, carrier_of};
use godot::prelude::*;
use prowl_core::base::{Filter, NodeId};
use prowl_core::collision::{Ledge, Rejection};
use prowl_core::glam::Vec3;
use std::rc::Rc;

/// The length in metres of each arm of the debug cross that marks a ledge's edge.
const EDGE_MARK_SIZE: f32 = 0.15625;

#[derive(Default)]
pub struct SideProber {
    /// The node's world and its reusable capsule query, while the node is in the tree.
    world: Option<(Rc<Space<TwoD>>, CapsuleQuery)>,
    carrier: Option<NodeId>,
    overlay: Overlay,
}

impl LedgeDimension for TwoD {
    type Prober = SideProber;

    fn attach(prober: &mut SideProber, node: &Gd<Node2D>, in_tree: bool) {
        let world = in_tree.then(|| (Space::<Self>::of(node), CapsuleQuery::default()));
        let carrier = carrier_of::<Self>(node).map(|carrier| id_of(&carrier));
        *prober = SideProber { world, carrier, overlay: Overlay::default() };
    }

    fn hide(prober: &mut SideProber) {
        prober.overlay.hide();
    }

    fn probe(finder: &Instance<LedgeFinder<Self>>) -> Option<Ledge> {
        let is_drawn = finder.is_drawn();
        let LedgeFinder { settings, prober, rejection, .. } = &mut *finder.get_mut();
        *rejection = Some(Rejection::NoWall);
        finder.warnings.check("find_ledge", prober.world.is_some(), "the node to be in the tree");
        let (space, query) = prober.world.as_mut()?;
        let physics = &mut *space.physics.borrow_mut();
        let transform = Self::global_transform(&finder.node);
        if !physics.open_for("find_ledge", &finder.warnings) || !transform.is_finite() {
            return None;
        }
        let feet = to_upright(transform.translation.into());
        let forward = Vec3::X * transform.x_axis.x.signum();
        let probes = &mut SideProbes { physics, query, rays: Vec::new() };
        let filter = Filter::new(settings.collision_mask, prober.carrier.as_slice());
        let outcome = settings.rules().find(feet, forward, filter, probes);
        *rejection = outcome.err();
        if is_drawn {
            let mut sketch = Sketch::default();
            for &([from, to], has_hit) in &probes.rays {
                sketch.line(from, to, if has_hit { palette::NOTE } else { palette::FAINT });
            }
            if let Ok(ledge) = &outcome {
                let size = Self::in_units(EDGE_MARK_SIZE);
                sketch.cross(from_upright(ledge.edge_position), size, palette::GOOD);
            }
            prober.overlay.show::<Self>(finder.as_node(), sketch);
        }
        outcome.ok()
    }

    fn hit(ledge: &Ledge) -> Variant {
        LedgeHit2D::from_ledge(ledge).to_variant()
    }
}
