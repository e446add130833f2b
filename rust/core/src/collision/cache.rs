//! The collision cache: a copy of a world's colliders, in parry's bounding-volume tree.
//!
//! Rays are cast in each shape's own space, so any scale works. Shapes are shared, so a bake job takes a
//! cheap copy and needs no lock. Meshes and height maps stay in the engine's own copy-on-write arrays, which
//! also makes it free to see that one has not changed.

use super::collider::{Collider, RayCrossing};
use super::{Aabb, BoundingVolume};
use crate::base::{Filter, NodeId, Occluders, OrderedSet, RayCaster, RayHit};
use glam::{Vec3, Vec3A};
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};
use rustc_hash::FxHashMap;
use slab::Slab;
use std::sync::atomic::{AtomicBool, Ordering};

/// Metres by which the box of a collider that has moved is grown, so that most of its steps leave the tree as
/// it is.
const MOVING_MARGIN: f32 = 0.5;

/// Beyond this many colliders, rebuilding the tree would take much of a frame. Insertions keep it balanced.
const MAX_REBUILT: usize = 16_384;

/// A large shape's data, which can stay in the engine's own memory.
pub type Buffer<T> = Box<dyn AsRef<[T]> + Send + Sync>;

/// How many items two lists have in common at their start, and how many more at their end.
pub fn common_ends<A, B>(a: &[A], b: &[B], same: impl Fn(&A, &B) -> bool) -> (usize, usize) {
    let head = a.iter().zip(b).take_while(|(a, b)| same(a, b)).count();
    let ends = a[head..].iter().rev().zip(b[head..].iter().rev());
    (head, ends.take_while(|(a, b)| same(a, b)).count())
}

/// Where static or animatable ground has come, gone or changed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GroundChange {
    /// The box round the change, or `None` for an endless shape.
    pub bounds: Option<Aabb>,
    pub layers: u32,
    /// The ground has been added or has come from afar, and has not been nudged, changed or removed.
    pub is_new: bool,
}

impl GroundChange {
    pub fn of(collider: &Collider, is_new: bool) -> Option<Self> {
        let layers = collider.owner.layers | collider.owner.area_layers;
        collider.owner.is_level().then(|| Self { bounds: collider.bounds(), layers, is_new })
    }

    /// Whether some ground has gone from one place and come to another that is `offset` from it.
    pub fn shows_move(changes: &[Self], offset: Vec3) -> bool {
        changes.windows(2).any(|pair| match (pair[0].bounds, pair[1].bounds) {
            (Some(old), Some(new)) => {
                (new.center() - old.center()).distance(offset) < offset.length() / 100.0
            }
            (old, new) => old == new,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColliderKey(u32);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Occlusion {
    Clear,
    Blocked(NodeId),
    /// The segment passes a collider that the physics engines treat in their own ways, or may pass one that is left out.
    AskTheEngine,
}

#[derive(Default)]
pub struct CollisionCache {
    /// Some bodies on these layers are left out.
    pub incomplete_layers: u32,
    /// Each combination of layers that one of the level's colliders has had.
    level_layers: OrderedSet<u32>,
    colliders: Slab<Collider>,
    tree: Bvh,
    /// Colliders without bounds, which every query meets.
    endless: Vec<u32>,
    by_fixture: FxHashMap<NodeId, Vec<u32>>,
    workspace: BvhWorkspace,
    insertions: usize,
    /// Some mesh may still lack its own tree.
    has_unindexed: AtomicBool,
}

impl FromIterator<Collider> for CollisionCache {
    fn from_iter<I: IntoIterator<Item = Collider>>(colliders: I) -> Self {
        let mut cache = Self::default();
        for collider in colliders {
            cache.insert(collider);
        }
        cache.tidy();
        cache
    }
}

impl CollisionCache {
    pub fn insert(&mut self, collider: Collider) -> ColliderKey {
        *self.has_unindexed.get_mut() |= collider.unindexed_mesh().is_some();
        let bounds = collider.bounds();
        // Painted floors and terrains are on every layer, and no body stands on them.
        if collider.owner.is_level() && collider.owner.layers != u32::MAX {
            self.level_layers.insert(collider.owner.layers);
        }
        let fixture = collider.owner.fixture;
        let index = self.colliders.insert(collider) as u32;
        if let Some(node) = fixture {
            self.by_fixture.entry(node).or_default().push(index);
        }
        match bounds {
            Some(bounds) => self.tree.insert(bounds, index),
            None => self.endless.push(index),
        }
        self.insertions += 1;
        ColliderKey(index)
    }

    pub fn remove(&mut self, ColliderKey(index): ColliderKey) {
        let collider = self.colliders.remove(index as usize);
        if let Some(fixture) = collider.owner.fixture {
            let parts = self.by_fixture.entry(fixture).or_default();
            parts.retain(|&other| other != index);
            if parts.is_empty() {
                self.by_fixture.remove(&fixture);
            }
        }
        match collider.bounds() {
            Some(_) => self.tree.remove(index),
            None => self.endless.retain(|&other| other != index),
        }
    }

    /// Updates a collider that has moved or changed. That is cheaper than removing and inserting it.
    pub fn replace(&mut self, key: ColliderKey, collider: Collider) -> ColliderKey {
        let old = Some(self.get(key)).filter(|old| old.owner.fixture == collider.owner.fixture);
        let (Some(_), Some(bounds)) = (old.and_then(Collider::bounds), collider.bounds()) else {
            self.remove(key);
            return self.insert(collider);
        };
        *self.has_unindexed.get_mut() |= collider.unindexed_mesh().is_some();
        self.colliders[key.0 as usize] = collider;
        if !self.tree.leaf_node(key.0).is_some_and(|leaf| leaf.contains_aabb(&bounds)) {
            self.tree.remove(key.0);
            self.tree.insert(bounds.loosened(MOVING_MARGIN), key.0);
            self.insertions += 1;
        }
        key
    }

    /// The layers of those of the level's colliders that a mask misses. 0 if it misses them all.
    pub fn layers_missed_by(&self, mask: u32) -> u32 {
        let all = || self.level_layers.iter().copied();
        let meets_any = all().any(|layers| layers & mask != 0);
        all()
            .filter(|layers| meets_any && layers & mask == 0)
            .fold(0, |missed, layers| missed | layers)
    }

    pub fn get(&self, key: ColliderKey) -> &Collider {
        &self.colliders[key.0 as usize]
    }

    /// Rebuilds the tree once insertions have worn it down. Call it after a round of changes.
    pub fn tidy(&mut self) {
        if self.insertions > self.colliders.len() / 2
            && (9..=MAX_REBUILT).contains(&(self.tree.leaf_count() as usize))
        {
            self.tree.rebuild(&mut self.workspace, BvhBuildStrategy::Binned);
            self.tree.refit(&mut self.workspace);
            self.insertions = 0;
        }
    }

    /// Waits for the tree of every large mesh, so that no answer depends on how far a worker has got.
    pub fn finish_indexing(&self) {
        if self.has_unindexed.swap(false, Ordering::Relaxed) {
            self.colliders().filter_map(Collider::unindexed_mesh).for_each(|mesh| _ = mesh.tree());
        }
    }

    pub fn colliders(&self) -> impl Iterator<Item = &Collider> {
        self.colliders.iter().map(|(_, collider)| collider)
    }

    /// The colliders that have no bounds.
    pub fn endless(&self) -> impl Iterator<Item = &Collider> {
        self.endless.iter().map(|&index| &self.colliders[index as usize])
    }

    /// The colliders whose bounds meet `region`, the endless ones among them.
    pub fn within<'a>(&'a self, region: &'a Aabb) -> impl Iterator<Item = &'a Collider> {
        let indices = self.tree.intersect_aabb(region).chain(self.endless.iter().copied());
        let colliders = indices.map(|index| &self.colliders[index as usize]);
        colliders.filter(|collider| collider.touches(region))
    }

    /// Returns the colliders of a door's leaf or a platform's body that are on the layers of `mask`.
    pub fn parts_of(&self, fixture: NodeId, mask: u32) -> impl Iterator<Item = &Collider> {
        let parts = self.by_fixture.get(&fixture).into_iter().flatten();
        let parts = parts.map(|&index| &self.colliders[index as usize]);
        parts.filter(move |part| part.owner.is_ground && part.owner.layers & mask != 0)
    }

    /// Returns occluders of just the colliders that the level is baked from.
    pub fn ground(&self) -> GroundOccluders<'_> {
        GroundOccluders { cache: self, has_fixtures: false }
    }

    /// Returns occluders of the level's colliders, and of doors and platforms where they are now.
    pub fn ground_and_fixtures(&self) -> GroundOccluders<'_> {
        GroundOccluders { cache: self, has_fixtures: true }
    }

    /// Returns a ray caster that meets only the ground of which an exact answer can be had at once.
    pub fn known_ground(&self) -> KnownGround<'_> {
        KnownGround(self)
    }

    /// The first hit on what the level is baked from.
    pub fn cast_at_level(&self, from: Vec3, to: Vec3, filter: Filter) -> Option<RayHit> {
        let level = self.along(from, to, filter).filter(|collider| collider.owner.is_level());
        let hits = level.filter_map(|collider| collider.cast(from, to));
        hits.min_by_key(|hit| hit.position.distance_squared(from).to_bits())
    }

    pub fn occlusion(&self, from: Vec3, to: Vec3, filter: Filter) -> Occlusion {
        let is_complete = filter.mask & self.incomplete_layers == 0;
        let mut verdict = if is_complete { Occlusion::Clear } else { Occlusion::AskTheEngine };
        for collider in self.along(from, to, Filter { passes_one_way: false, ..filter }) {
            match collider.crossing(from, to) {
                RayCrossing::Hit if filter.passes_one_way && collider.is_one_way() => {}
                // The engine's ray passes a one-way shape whichever way it faces.
                RayCrossing::Hit if filter.passes_one_way && collider.has_one_way_shape() => {
                    verdict = Occlusion::AskTheEngine
                }
                // The engine joins tiles into larger shapes, and a ray does not hit the one that it starts in.
                RayCrossing::Hit
                    if collider.is_flat() && self.starts_in_same_body(from, collider) =>
                {
                    verdict = Occlusion::AskTheEngine
                }
                RayCrossing::Hit => return Occlusion::Blocked(collider.owner.id()),
                RayCrossing::Unsure => verdict = Occlusion::AskTheEngine,
                RayCrossing::Miss => {}
            }
        }
        verdict
    }

    fn starts_in_same_body(&self, from: Vec3, hit: &Collider) -> bool {
        let is_tiles = hit.owner.handle == 0;
        is_tiles
            && self
                .within(&Aabb::new(from, from))
                .any(|other| other.owner.id() == hit.owner.id() && other.has_wall_at(from))
    }

    fn along<'a>(
        &'a self,
        from: Vec3,
        to: Vec3,
        filter: Filter<'a>,
    ) -> impl Iterator<Item = &'a Collider> {
        let indices = leaves_along(&self.tree, from, to).chain(self.endless.iter().copied());
        indices
            .map(|index| &self.colliders[index as usize])
            .filter(move |collider| collider.owner.meets(filter))
            .filter(move |collider| !(filter.passes_one_way && collider.is_one_way()))
    }
}

/// Returns the leaves whose boxes a segment touches, by the slab test.
pub(super) fn leaves_along(tree: &Bvh, from: Vec3, to: Vec3) -> impl Iterator<Item = u32> {
    let origin = Vec3A::from(from);
    // A finite stand-in for infinity keeps 0 × ∞ out of the products.
    let inverse = (Vec3A::from(to) - origin).recip().clamp(Vec3A::splat(-1e30), Vec3A::splat(1e30));
    tree.leaves(move |node| {
        let low = (Vec3A::from(node.mins()) - origin) * inverse;
        let high = (Vec3A::from(node.maxs()) - origin) * inverse;
        low.min(high).max_element().max(0.0) <= low.max(high).min_element().min(1.0)
    })
}

impl RayCaster for &CollisionCache {
    fn cast(&mut self, from: Vec3, to: Vec3, filter: Filter) -> Option<RayHit> {
        let hits = self.along(from, to, filter).filter_map(|collider| collider.cast(from, to));
        hits.min_by(|a, b| {
            a.position.distance_squared(from).total_cmp(&b.position.distance_squared(from))
        })
    }
}

pub struct KnownGround<'a>(&'a CollisionCache);

impl RayCaster for KnownGround<'_> {
    fn cast(&mut self, from: Vec3, to: Vec3, filter: Filter) -> Option<RayHit> {
        let known = self
            .0
            .along(from, to, filter)
            .filter(|collider| collider.owner.is_ground && collider.is_ready());
        let hits = known.filter_map(|collider| collider.cast(from, to));
        hits.min_by_key(|hit| hit.position.distance_squared(from).to_bits())
    }
}

pub struct GroundOccluders<'a> {
    cache: &'a CollisionCache,
    has_fixtures: bool,
}

impl Occluders for GroundOccluders<'_> {
    fn blocker(&mut self, from: Vec3, to: Vec3, filter: Filter) -> Option<NodeId> {
        self.cache
            .along(from, to, filter)
            .filter(|Collider { owner, .. }| {
                owner.is_level() || self.has_fixtures && owner.is_ground
            })
            .find_map(|collider| collider.cast(from, to))
            .map(|hit| hit.collider)
    }
}
