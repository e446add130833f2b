//! Defines the subject whose light is measured, and the trait that measures it in 2D or in 3D.

use crate::class::{ancestors, id_of};
use crate::scene::{Physics, Queries, carrier_of};
use godot::prelude::*;
use prowl_core::base::{Filter, NodeId, Occluders, trim};
use prowl_core::glam::Vec3;

/// The least light level that counts. A fainter light is not worth a shadow ray.
pub(super) const MIN_LIGHT_LEVEL: f32 = 1e-3;

/// What casts the shadows that a light level takes into account.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum ShadowSource {
    #[default]
    Colliders,
    Rendered,
}

/// The node whose light level is measured, and the settings of the measurement.
pub struct Subject<'a, D: Queries> {
    pub node: &'a Gd<D::Spatial>,
    /// The global point at which the light is measured.
    pub point: Vec3,
    /// The subject's own body, which casts no shadow on the point.
    pub body: NodeId,
    pub ambient: f32,
    pub shadow_source: ShadowSource,
    pub shadow_mask: u32,
}

/// The lights of one 2D or 3D world.
pub trait Lights<D: Queries> {
    fn new(tree: &Gd<SceneTree>) -> Self;

    /// Returns the colour of all the light on a subject. `physics` must be open for queries.
    fn light_on(&mut self, subject: &Subject<D>, physics: &mut Physics<D>) -> Vec3;
}

impl<D: Queries> Subject<'_, D> {
    /// Whether a light is the subject's own torch, which gives it away wherever that shines.
    pub(super) fn carries(&self, light: &Node) -> bool {
        ancestors(light).any(|above| id_of(&above) == self.body)
    }

    /// Whether a collider is between a light and the subject. The body that carries the light does
    /// not count.
    pub(super) fn is_screened_from(
        &self,
        light: &Node,
        source: Vec3,
        physics: &mut Physics<D>,
    ) -> bool {
        let ignored =
            [self.body, carrier_of::<D>(light).map_or(self.body, |carrier| id_of(&carrier))];
        let filter = Filter::new(self.shadow_mask, &ignored);
        trim(source, self.point, D::RAY_MARGIN)
            .is_some_and(|(from, to)| physics.blocker(from, to, filter).is_some())
    }
}

/// Searches a node and its descendants breadth first, and returns the first result of `pick`.
pub(super) fn first_below<T>(node: Gd<Node>, pick: impl Fn(&Gd<Node>) -> Option<T>) -> Option<T> {
    /// The most nodes that are visited, which limits the cost of a large subtree.
    const MAX_NODES: usize = 64;
    let mut nodes = vec![node];
    for index in 0..MAX_NODES {
        let node = nodes.get(index)?.clone();
        if let Some(picked) = pick(&node) {
            return Some(picked);
        }
        nodes.extend(node.get_children().iter_shared().take(MAX_NODES));
    }
    None
}
