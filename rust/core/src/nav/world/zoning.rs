//! Gives a mesh the zones of its world's doors, obstacles and props.

use super::door::Door;
use super::features::{Feature, Features};
use super::prop::Prop;
use crate::base::{NodeId, OrderedMap, OrderedSet};
use crate::collision::{Collider, CollisionCache};
use crate::nav::mesh::{NavMesh, Zone, ZoneRole};
use glam::Vec2;
use rustc_hash::FxHashMap;

/// Seconds for which a leaf has to be still before it counts as standing open.
const LEAF_REST: f32 = 0.1;
/// Seconds for which an open door's leaf is watched for a move, beyond the door's own opening time.
const LEAF_WAIT_TIME: f32 = 3.0;
/// The most colliders of one leaf that get zones.
const MAX_LEAF_PARTS: usize = 8;

/// An open door's leaf, as it was in the last tick.
#[derive(Default)]
struct OpenLeaf {
    parts: Vec<Collider>,
    still_for: f32,
    has_moved: bool,
}

#[derive(Default)]
pub(super) struct Zoning {
    pub stale: OrderedSet<NodeId>,
    open_leaves: OrderedMap<NodeId, OpenLeaf>,
    /// Where each leaf last stood open, and where its door was. It is kept while the door is shut,
    /// since paths are planned before it opens.
    leaves: FxHashMap<NodeId, ([Zone; 2], Vec<Zone>)>,
}

impl Zoning {
    /// Starts with these nodes stale.
    pub fn of(stale: impl Iterator<Item = NodeId>) -> Self {
        Self { stale: stale.collect(), ..Self::default() }
    }

    pub fn step(
        &mut self,
        mesh: &mut NavMesh,
        (features, props): (&Features, &OrderedMap<NodeId, Prop>),
        cache: &CollisionCache,
        delta: f32,
    ) {
        for &node in &self.stale {
            let door = features.get(&node).and_then(Feature::as_door);
            mesh.set_door_access(node, door.map(|door| door.access.clone()));
            if door.is_some_and(|door| door.access.is_open) {
                self.open_leaves.insert(node, OpenLeaf::default());
            } else {
                self.open_leaves.shift_remove(&node);
            }
        }
        self.follow_leaves(mesh, features, cache, delta);
        for node in self.stale.drain(..) {
            let settings = mesh.settings;
            let leaf = self.leaves.remove(&node);
            let zones = match features.get(&node) {
                Some(Feature::Door(door)) => {
                    let halves = door.halves(&settings);
                    let leaf = leaf.filter(|(then, _)| *then == halves);
                    let parts = leaf.iter().flat_map(|(_, parts)| parts.clone());
                    let zones = halves.into_iter().chain(parts).collect();
                    self.leaves.extend(leaf.map(|leaf| (node, leaf)));
                    zones
                }
                Some(&Feature::Obstacle { center, radius }) => {
                    // The obstacle's origin may be at its feet or at its middle, so the floor is looked for
                    // well below it.
                    let floors = [-0.9, 0.25].map(|share| center.y + share * settings.agent_height);
                    let margin = radius + settings.agent_radius;
                    let zone =
                        Zone::around(ZoneRole::Obstacle, &[center], (Vec2::X, 8), margin, floors);
                    vec![zone.with_core(radius)]
                }
                _ => props.get(&node).map(|prop| prop.zones(&settings)).unwrap_or_default(),
            };
            mesh.set_zones(node, zones);
        }
    }

    /// Whether a door's leaf may swing out on one side. It may until it has been seen to open.
    pub fn may_sweep(&self, node: NodeId, door: &Door, is_front: bool) -> bool {
        let is_on_side = |zone: &Zone| (door.offset_of(zone.bounds.center()).z > 0.0) == is_front;
        self.leaves.get(&node).is_none_or(|(_, zones)| zones.iter().any(is_on_side))
    }

    fn follow_leaves(
        &mut self,
        mesh: &NavMesh,
        features: &Features,
        cache: &CollisionCache,
        delta: f32,
    ) {
        let settings = &mesh.settings;
        self.open_leaves.retain(|&node, open_leaf| {
            let Some(door) = features.get(&node).and_then(Feature::as_door) else { return false };
            let parts = || cache.parts_of(node, settings.mask).take(MAX_LEAF_PARTS);
            if !parts().eq(&open_leaf.parts) {
                *open_leaf = OpenLeaf {
                    parts: parts().cloned().collect(),
                    still_for: 0.0,
                    has_moved: !open_leaf.parts.is_empty(),
                };
            }
            let was_at_rest = open_leaf.still_for >= LEAF_REST;
            open_leaf.still_for += delta;
            if open_leaf.still_for >= LEAF_REST && !was_at_rest {
                let zones =
                    Vec::from_iter(parts().filter_map(|part| door.leaf_zone(part, settings)));
                if open_leaf.has_moved || !zones.is_empty() {
                    self.leaves.insert(node, (door.halves(settings), zones));
                    self.stale.insert(node);
                }
            }
            open_leaf.still_for < LEAF_WAIT_TIME + door.access.open_time
        });
    }
}
