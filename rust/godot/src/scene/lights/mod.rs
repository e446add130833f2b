//! The lights of a world, and their sum at a point.

mod canvas;
mod occluders;
mod spatial;
mod survey;

pub use canvas::CanvasLights;
pub use spatial::SpatialLights;

use super::Dimension;
use super::carrier::carrier_of;
use super::physics::Physics;
use crate::class::id_of;
use godot::prelude::*;
use prowl_core::base::{Filter, NodeId, Occluders, trim};
use prowl_core::glam::Vec3;

/// A light that adds less than this is not worth a ray.
const FAINTEST: f32 = 1e-3;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum ShadowSource {
    #[default]
    Colliders,
    Rendered,
}

/// What is lit, and how.
pub struct Subject<'a, D: Dimension> {
    pub node: &'a Gd<D::Spatial>,
    pub point: Vec3,
    /// It casts no shadow on the point.
    pub body: NodeId,
    pub ambient: f32,
    pub shadow_source: ShadowSource,
    pub shadow_mask: u32,
}

pub trait Lights<D: Dimension> {
    fn new(tree: &Gd<SceneTree>) -> Self;

    /// The colour of the light. The space is open.
    fn light_on(&mut self, subject: &Subject<D>, physics: &mut Physics<D>) -> Vec3;
}

impl<D: Dimension> Subject<'_, D> {
    /// Whether a collider is in the way, other than the light's own carrier.
    fn is_screened_from(&self, light: &Node, source: Vec3, physics: &mut Physics<D>) -> bool {
        let ignored =
            [self.body, carrier_of::<D>(light).map_or(self.body, |carrier| id_of(&carrier))];
        let filter = Filter::new(self.shadow_mask, &ignored);
        trim(source, self.point, D::RAY_MARGIN)
            .is_some_and(|(from, to)| physics.blocker(from, to, filter).is_some())
    }
}

/// The first of a node and its descendants, nearest first, that `pick` takes.
fn first_below<T>(node: Gd<Node>, pick: impl Fn(&Gd<Node>) -> Option<T>) -> Option<T> {
    const MAX_NODES: usize = 64;
    let mut nodes = vec![node];
    (0..MAX_NODES).find_map(|at| {
        let node = nodes.get(at)?.clone();
        pick(&node).or_else(|| {
            nodes.extend(node.get_children().iter_shared().take(MAX_NODES));
            None
        })
    })
}
