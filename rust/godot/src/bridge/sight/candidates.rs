//! Which targets a detector considers: the members nearby of its group and of hostile teams, its list, and what overlaps it.

use super::detector::DetectorNode;
use super::targets::TargetPool;
use super::teams::team_members;
use crate::class::{ancestors, id_of, listed_ids, node_from};
use crate::scene::{Dimension, Physics, QueryBall};
use godot::prelude::*;
use prowl_core::base::{NodeId, PointGrid};
use prowl_core::glam::{Affine3A, Vec3};
use prowl_core::perception::sight::{Target, Viewer};

/// Far targets' shapes are read only in turn, so a shape may have grown by this much unnoticed.
const GROWTH_ALLOWANCE: f32 = 2.0;

#[derive(Clone)]
enum Membership {
    Group(StringName),
    Team(u32),
}

/// The members of a group or a team in one world, by position.
struct Group {
    membership: Membership,
    listed: Array<Gd<Node>>,
    slots: Vec<usize>,
    /// The pool's count of removals when `slots` was made.
    removals: u64,
    points: Vec<(Vec3, u32)>,
    grid: PointGrid,
    largest_radius: f32,
    largest_scale: f32,
    indexed_in_pass: u64,
    audited: usize,
}

impl Group {
    fn new(membership: Membership) -> Self {
        Self {
            membership,
            listed: Array::new(),
            slots: Vec::new(),
            removals: 0,
            points: Vec::new(),
            grid: PointGrid::default(),
            largest_radius: 0.0,
            largest_scale: 0.0,
            indexed_in_pass: 0,
            audited: 0,
        }
    }

    /// No signal tells of joining a group, but the engine compares two lists far faster than we
    /// could read one.
    fn index<D: Dimension>(
        &mut self,
        tree: &Gd<SceneTree>,
        pool: &mut TargetPool<D>,
        cell_size: f32,
    ) {
        self.indexed_in_pass = pool.pass();
        let listed = match &self.membership {
            Membership::Group(name) => tree.get_nodes_in_group(name),
            Membership::Team(team) => team_members().of(*team),
        };
        if listed != self.listed || self.removals != pool.removals || !self.audit(pool) {
            self.slots.clear();
            self.slots.extend(listed_ids(&listed).filter_map(|id| pool.slot_of(id)));
            self.listed = listed;
            self.removals = pool.removals;
        }
        self.points.clear();
        self.largest_radius = 0.0;
        self.largest_scale = 0.0;
        for &slot in &self.slots {
            if let Some(target) = pool.placed(slot) {
                self.points.push((target.position(), slot as u32));
                self.largest_radius = self.largest_radius.max(target.radius());
                self.largest_scale =
                    self.largest_scale.max(Target::largest_scale(&target.transform));
            }
        }
        self.grid.rebuild(&self.points, cell_size);
    }

    /// Looks at one member for the changes that give no notice: its shapes, and its viewport's
    /// world. False if the list of members has to be made again.
    fn audit<D: Dimension>(&mut self, pool: &mut TargetPool<D>) -> bool {
        self.audited = (self.audited + 1) % self.listed.len().max(1);
        let member =
            self.listed.get(self.audited).and_then(|node| node.try_cast::<D::Spatial>().ok());
        let Some(member) = member else { return true };
        let id = id_of(&member);
        let here = pool.is_here(&member);
        let Some(entry) = pool.entry(id) else { return !here };
        if here {
            pool.slot_of(id).and_then(|slot| pool.shaped(slot));
        } else if entry.watchers.is_empty() {
            pool.remove(id);
            return false;
        } else {
            // Its watchers lose it in the usual way first.
            entry.leaving = true;
        }
        true
    }
}

pub struct CandidateFinder<D: Dimension> {
    pub pool: TargetPool<D>,
    tree: Gd<SceneTree>,
    groups: Vec<Group>,
    cell_size: f32,
    ball: QueryBall,
    overlaps: Vec<NodeId>,
}

impl<D: Dimension> CandidateFinder<D> {
    pub fn new(pool: TargetPool<D>, tree: Gd<SceneTree>) -> Self {
        Self {
            pool,
            tree,
            groups: Vec::new(),
            cell_size: 1.0,
            ball: QueryBall::default(),
            overlaps: Vec::new(),
        }
    }

    /// `usual_range` sizes the grids.
    pub fn begin_pass(&mut self, usual_range: f32) {
        const IDLE_PASSES: u64 = 1000;
        self.pool.begin_pass();
        self.cell_size = usual_range;
        self.groups.retain(|group| group.indexed_in_pass + IDLE_PASSES > self.pool.pass());
    }

    /// Replaces `found` with the pool slots of the targets that may be in range, each once.
    pub fn find(
        &mut self,
        detector: &DetectorNode<D>,
        viewer: &Viewer,
        physics: &mut Physics<D>,
        found: &mut Vec<usize>,
    ) {
        found.clear();
        let settings = &detector.settings;
        let eye = viewer.eye.position;
        let range = viewer.cone.range_for(true);
        let offset_reach = viewer.offsets.iter().map(|offset| offset.length()).fold(0.0, f32::max);
        let mut gather = |group: Option<&Group>| {
            let Some(group) = group else { return };
            let reach =
                (group.largest_radius * GROWTH_ALLOWANCE).max(group.largest_scale * offset_reach);
            group.grid.for_each_within(eye, range + reach, |slot| found.push(slot as usize));
        };
        let name = &settings.target_group;
        let is_named = |membership: &Membership| matches!(membership, Membership::Group(own) if own.transient_ord() == name.transient_ord());
        gather(self.group(is_named, || Membership::Group(name.clone())));
        for &team in &detector.orders.hostile_teams {
            gather(self.group(
                |membership| matches!(*membership, Membership::Team(own) if own == team),
                || Membership::Team(team),
            ));
        }
        if settings.target_mask != 0 && range > 0.0 {
            let ball = self.ball.with_radius::<D>(range + offset_reach);
            self.overlaps.clear();
            physics.overlaps(
                ball,
                &Affine3A::from_translation(eye),
                settings.target_mask,
                true,
                &mut self.overlaps,
            );
            let area = detector.children.area().map(id_of);
            found.extend(
                self.overlaps
                    .iter()
                    .filter(|&&id| Some(id) != area)
                    .filter_map(|&id| self.pool.slot_of(id)),
            );
        }
        if !found.is_empty() && detector.children.area().is_some() {
            self.narrow_to_area(detector, physics, found);
        }
        found.extend(settings.targets.ids().iter().filter_map(|&id| self.pool.slot_of(id)));
        if found.len() > 1 {
            found.sort_unstable();
            found.dedup();
        }
    }

    /// Keeps the targets that have a collider in the detector's area.
    pub fn narrow_to_area(
        &mut self,
        detector: &DetectorNode<D>,
        physics: &mut Physics<D>,
        slots: &mut Vec<usize>,
    ) {
        detector.children.area_overlaps(physics, &mut self.overlaps);
        let inside = &self.overlaps;
        let holds = |body: NodeId, collider: NodeId| {
            node_from::<Node>(collider)
                .is_some_and(|node| ancestors(&node).any(|ancestor| id_of(&ancestor) == body))
        };
        let area = detector.children.area().map(id_of);
        slots.retain(|&slot| {
            self.pool.placed(slot).is_some_and(|target| {
                inside.contains(&target.body)
                    || inside
                        .iter()
                        .any(|&collider| Some(collider) != area && holds(target.body, collider))
            })
        });
    }

    fn group(
        &mut self,
        is_it: impl Fn(&Membership) -> bool,
        membership: impl FnOnce() -> Membership,
    ) -> Option<&Group> {
        let index =
            self.groups.iter().position(|group| is_it(&group.membership)).unwrap_or_else(|| {
                self.groups.push(Group::new(membership()));
                self.groups.len() - 1
            });
        let group = &mut self.groups[index];
        if group.indexed_in_pass != self.pool.pass() {
            group.index(&self.tree, &mut self.pool, self.cell_size);
        }
        (!group.points.is_empty()).then_some(group)
    }
}
