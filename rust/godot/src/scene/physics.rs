//! Rays and overlaps in the engine's own physics space.

use super::geometry::{Geometry, ThreeD, TwoD};
use super::monitors;
use super::monitors::Count;
use super::one_way::{OneWay, ShapeHit, one_way_extent};
use super::queries::Queries;
use super::tree_revision::tree_revision;
use crate::class::{Warnings, id_of, node_from};
use crate::ffi::direct;
use godot::classes::PhysicsShapeQueryParameters3D;
use godot::classes::*;
use godot::obj::NewGd;
use godot::prelude::*;
use prowl_core::base::{Filter, NodeId, Occluders, RayCaster, RayHit};
use prowl_core::glam::{Affine3A, Vec3};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Results asked for at a time.
const OVERLAP_PAGE: usize = 128;

#[derive(Clone, Copy, PartialEq)]
pub struct Overlap {
    pub rid: Rid,
    pub collider: NodeId,
    /// Its number in its body.
    pub shape: i32,
}

/// Dictionary keys, made once.
struct Keys {
    position: Variant,
    normal: Variant,
    collider_id: Variant,
    rid: Variant,
    shape: Variant,
}

/// One world's physics space, with query objects that are reused.
pub struct Physics<D: Queries> {
    pub rid: Rid,
    threaded: bool,
    state: Option<Gd<D::State>>,
    ray_query: Gd<D::RayQuery>,
    shape_query: Gd<D::ShapeQuery>,
    keys: Keys,
    /// The next two hold while the tree is at this revision.
    tree_revision: u64,
    parents: FxHashMap<NodeId, Option<NodeId>>,
    rids: FxHashMap<NodeId, Option<(Rid, u32)>>,
    /// What `ray_query` leaves out.
    excluded: SmallVec<[Rid; 4]>,
    /// Scratch space for `overlaps_any`.
    overlap: Array<VarDictionary>,
}

impl<D: Queries> Physics<D> {
    pub fn new(rid: Rid) -> Self {
        let setting = format!("physics/{}/run_on_separate_thread", D::SUFFIX.to_lowercase());
        let [position, normal, collider_id, rid_key, shape] =
            ["position", "normal", "collider_id", "rid", "shape"].map(|key| key.to_variant());
        Self {
            rid,
            threaded: ProjectSettings::singleton().get_setting_with_override(&setting).booleanize(),
            state: None,
            ray_query: NewGd::new_gd(),
            shape_query: NewGd::new_gd(),
            keys: Keys { position, normal, collider_id, rid: rid_key, shape },
            tree_revision: 0,
            parents: FxHashMap::default(),
            rids: FxHashMap::default(),
            excluded: SmallVec::new(),
            overlap: Array::new(),
        }
    }

    /// Physics on its own thread allows them only during a tick.
    pub fn allows_queries(&self) -> bool {
        !self.threaded || Engine::singleton().is_in_physics_frame()
    }

    /// Readies the space for queries. False when the engine allows none just now.
    pub fn open(&mut self) -> bool {
        let allowed = self.allows_queries();
        let kept = self.state.take().filter(|state| state.is_instance_valid());
        self.state = if allowed { kept.or_else(|| D::state_of(self.rid)) } else { None };
        self.state.is_some()
    }

    /// As [`Self::open`], for a method that the game called.
    pub fn open_for(&mut self, method: &'static str, warnings: &Warnings) -> bool {
        warnings.check(
            method,
            self.open(),
            "to be called during a physics tick while physics runs on its own thread",
        )
    }

    /// `None` unless the space is open.
    pub(super) fn state(&mut self) -> Option<&mut Gd<D::State>> {
        self.state.as_mut()
    }

    pub(super) fn read_hit(&self, result: &mut VarDictionary) -> Option<RayHit> {
        (!result.is_empty()).then(|| self.hit_on(self.keys.collider_in(result), result))
    }

    fn hit_on(&self, collider: NodeId, result: &mut VarDictionary) -> RayHit {
        let position = D::to_core(direct::field(result, &self.keys.position));
        RayHit {
            position,
            normal: D::normal_to_core(direct::field(result, &self.keys.normal)),
            collider,
        }
    }

    /// Appends each collider that overlaps a shape, however many there are.
    pub fn overlaps(
        &mut self,
        shape: Rid,
        transform: &Affine3A,
        mask: u32,
        areas: bool,
        found: &mut Vec<NodeId>,
    ) {
        D::place(&mut self.shape_query, shape, transform, mask, areas);
        self.page_through(shape, &[], OVERLAP_PAGE, |overlap| found.push(overlap.collider));
    }

    /// `None` unless the space is open.
    pub fn is_godot_physics(&self) -> Option<bool>
    where
        D::State: Inherits<Object>,
    {
        let class = self.state.as_ref()?.upcast_ref::<Object>().get_class();
        Some(class.begins_with("GodotPhysics"))
    }

    /// The shapes that overlap an unrotated one, but for those of the `skipped` bodies. Of a body
    /// that does not fit in a page, some are left out.
    pub fn shapes_in(
        &mut self,
        shape: Rid,
        center: Vec3,
        mask: u32,
        skipped: &[Rid],
        page_size: usize,
    ) -> Vec<Overlap> {
        D::place(&mut self.shape_query, shape, &Affine3A::from_translation(center), mask, false);
        let mut found = Vec::new();
        self.page_through(shape, skipped, page_size, |overlap| found.push(overlap));
        found
    }

    /// A full page is followed by another that leaves its bodies out.
    fn page_through(
        &mut self,
        shape: Rid,
        skipped: &[Rid],
        page_size: usize,
        mut visit: impl FnMut(Overlap),
    ) {
        let Some(state) = &mut self.state else { return };
        if self.threaded {
            D::await_shape(shape);
        }
        let mut excluded = Array::from(skipped);
        loop {
            let page = D::intersect_shape(state, &mut self.shape_query, &excluded, page_size);
            let is_full = page.len() >= page_size;
            for mut hit in page.iter_shared() {
                let overlap = Overlap {
                    rid: hit.at(&self.keys.rid).to(),
                    collider: self.keys.collider_in(&mut hit),
                    shape: direct::field::<i64>(&mut hit, &self.keys.shape) as i32,
                };
                visit(overlap);
                if is_full {
                    excluded.push(overlap.rid);
                }
            }
            if !is_full {
                return;
            }
        }
    }

    /// The ignored nodes' own colliders are left out from the start. Their descendants are rare, and
    /// are left out as they are met.
    fn first_hit(
        &mut self,
        mut from: Vec3,
        to: Vec3,
        filter: Filter,
    ) -> Option<(NodeId, VarDictionary)> {
        let state = self.state.as_mut().filter(|_| from != to)?;
        if std::mem::replace(&mut self.tree_revision, tree_revision()) != self.tree_revision {
            self.rids.clear();
            self.parents.clear();
        }
        // Layers are only a hint: a collider that is missed here is still left out when it is hit.
        let known = filter.ignored.iter().filter_map(|&id| {
            *self.rids.entry(id).or_insert_with(|| {
                node_from(id).map(|node| (D::rid_of(&node), D::layers_of(&node)))
            })
        });
        let mut excluded: SmallVec<[Rid; 4]> =
            known.filter(|(_, layers)| layers & filter.mask != 0).map(|(rid, _)| rid).collect();
        D::aim(&mut self.ray_query, from, to, filter.mask);
        loop {
            if excluded != self.excluded {
                D::set_excluded(&mut self.ray_query, &Array::from(&excluded[..]));
                self.excluded.clone_from(&excluded);
            }
            monitors::count(Count::EngineRays, 1);
            let mut hit = D::intersect_ray(state, &self.ray_query);
            if hit.is_empty() {
                return None;
            }
            let collider = self.keys.collider_in(&mut hit);
            let parent_of = |&id: &NodeId| {
                *self
                    .parents
                    .entry(id)
                    .or_insert_with(|| Some(id_of(&node_from::<Node>(id)?.get_parent()?)))
            };
            let is_ignored = std::iter::successors(Some(collider), parent_of)
                .any(|node| filter.ignored.contains(&node) || filter.is_teammate(node));
            if !is_ignored {
                if !filter.passes_one_way {
                    return Some((collider, hit));
                }
                let place = D::to_core(direct::field(&mut hit, &self.keys.position));
                let inward = -D::normal_to_core(direct::field(&mut hit, &self.keys.normal));
                let shape_hit = ShapeHit {
                    collider,
                    body: hit.at(&self.keys.rid).to(),
                    shape: direct::field::<i64>(&mut hit, &self.keys.shape) as i32,
                    inside: TwoD::to_engine(place + inward * 0.25),
                };
                match one_way_extent(&shape_hit, filter.mask) {
                    None => return Some((collider, hit)),
                    Some(OneWay::Body) => {}
                    // A ray does not hit the shape that it starts in.
                    Some(OneWay::Shape) => {
                        from = Some(place.move_towards(to, 0.1))
                            .filter(|&next| next != to && next != from)?;
                        D::aim(&mut self.ray_query, from, to, filter.mask);
                        continue;
                    }
                }
            }
            excluded.push(hit.at(&self.keys.rid).to::<Rid>());
        }
    }
}

impl Physics<ThreeD> {
    /// Whether a query's shape overlaps anything at a transform. True too unless the space is open.
    pub(super) fn overlaps_any(
        &mut self,
        query: &Gd<PhysicsShapeQueryParameters3D>,
        transform: &Affine3A,
    ) -> bool {
        let transform = ThreeD::transform_to_engine(transform);
        self.state
            .as_ref()
            .is_none_or(|state| direct::overlaps_any(state, query, transform, &mut self.overlap))
    }
}

impl Keys {
    fn collider_in(&self, hit: &mut VarDictionary) -> NodeId {
        NodeId(direct::field::<i64>(hit, &self.collider_id) as u64)
    }
}

impl<D: Queries> Occluders for Physics<D> {
    fn blocker(&mut self, from: Vec3, to: Vec3, filter: Filter) -> Option<NodeId> {
        self.first_hit(from, to, filter).map(|(collider, _)| collider)
    }
}

impl<D: Queries> RayCaster for Physics<D> {
    fn cast(&mut self, from: Vec3, to: Vec3, filter: Filter) -> Option<RayHit> {
        let (collider, mut result) = self.first_hit(from, to, filter)?;
        Some(self.hit_on(collider, &mut result))
    }
}
