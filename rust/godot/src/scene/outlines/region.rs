//! Reads a `NavigationRegion2D` into the collision cache, as floor. The bindings leave out the engine's navigation
//! classes as experimental, so they are called by name.

use super::flat_shapes::{FlatStore, Rings, placement_of, ring_of};
use crate::class::id_of;
use crate::scene::colliders::{CachedBody, owner_for};
use crate::scene::{Geometry, Queries, TwoD};
use godot::prelude::*;
use prowl_core::collision::{Cover, Flat, Shape};
use std::sync::Arc;

/// Reads one of a `NavigationPolygon`'s lists, through its methods `get_<item>_count` and
/// `get_<item>`.
fn list_of<T: FromGodot>(polygon: &Gd<Resource>, item: &str) -> Vec<T> {
    let mut polygon = polygon.clone();
    let getter = StringName::from(&format!("get_{item}"));
    let count = polygon.call(&format!("get_{item}_count"), &[]).try_to::<i64>().unwrap_or(0);
    (0..count).filter_map(|index| polygon.call(&getter, vslice![index]).try_to().ok()).collect()
}

fn vertices_of(polygon: &Gd<Resource>) -> PackedVector2Array {
    polygon.get("vertices").try_to().unwrap_or_default()
}

/// Returns the floor of a `NavigationPolygon`, and how far to grow it to undo the engine's bake,
/// which shrinks it by the agent's radius. A polygon that was never baked gives its outlines.
pub(super) fn floor_of(source: &Gd<Resource>) -> (Cover, Rings) {
    let vertices = ring_of(vertices_of(source).as_slice());
    let ring = |corners: &PackedInt32Array| {
        corners
            .as_slice()
            .iter()
            .filter_map(|&corner| vertices.get(corner as usize).copied())
            .collect()
    };
    let polygons = Rings::from_iter(list_of(source, "polygon").iter().map(ring));
    let outlines = list_of::<PackedVector2Array>(source, "outline");
    let outlines = Rings::from_iter(outlines.iter().map(|outline| ring_of(outline.as_slice())));
    let is_shrunk = outlines.first().filter(|_| !polygons.is_empty()).is_some_and(|outline| {
        !outline.iter().any(|corner| vertices.iter().any(|vertex| vertex.distance(*corner) < 0.01))
    });
    let radius =
        source.get("agent_radius").try_to::<f32>().ok().filter(|&radius| is_shrunk && radius < 1e3);
    (
        Cover::Floor { growth: radius.unwrap_or(0.0).max(0.0) },
        if polygons.is_empty() { outlines } else { polygons },
    )
}

pub(super) struct NavigationRegion {
    node: Gd<Node2D>,
    cached: CachedBody,
    /// The vertices and outlines that the region was last read from.
    source: Vec<PackedVector2Array>,
}

impl NavigationRegion {
    /// The engine's name for the node's class.
    pub const CLASS: &str = "NavigationRegion2D";

    pub fn new(node: Gd<Node2D>) -> Self {
        let mut cached = CachedBody::of(owner_for(id_of(&node), Rid::Invalid, true));
        cached.owner.layers = u32::MAX;
        Self { node, cached, source: Vec::new() }
    }

    pub fn read(&mut self, space: Rid, store: &mut FlatStore) {
        let is_in_use =
            self.node.get("enabled").booleanize() && TwoD::space_of(&self.node) == space;
        let polygon =
            self.node.get("navigation_polygon").try_to::<Gd<Resource>>().ok().filter(|_| is_in_use);
        let points =
            |polygon| list_of(polygon, "outline").into_iter().chain([vertices_of(polygon)]);
        let source = Vec::from_iter(polygon.iter().flat_map(points));
        if source != self.source {
            let flat =
                polygon.as_ref().map(floor_of).and_then(|(cover, rings)| Flat::new(cover, rings));
            self.cached.shapes = flat
                .into_iter()
                .map(|flat| (Arc::new(Shape::Flat(flat)), TwoD::unsquash()))
                .collect();
            self.source = source;
        }
        self.cached.placement = placement_of(&self.node);
        store.write(&mut self.cached);
    }

    pub fn erase(mut self, store: &mut FlatStore) {
        store.erase(&mut self.cached);
    }
}
