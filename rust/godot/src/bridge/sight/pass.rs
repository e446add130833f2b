//! One pass for each space and tick, over the detectors that are due.

use super::acceleration::{Acceleration, EngineRaysOnly};
use super::candidates::CandidateFinder;
use super::concealment::read_concealments;
use super::detector::DetectorNode;
use super::targets::TargetPool;
use super::teams::team_roster;
use crate::bridge::space::Space;
use crate::class::{Instance, Row, Rows, node_from, tree_lock};
use crate::scene::{Count, Dimension, Physics, monitors};
use godot::prelude::*;
use prowl_core::base::{EntryKey, NodeId, prefetch};
use prowl_core::perception::sight::{
    Announcement, DetectorKey, Look, RaySource, Sight, SightBatch, Surroundings, Target, Viewer,
};
use slotmap::SecondaryMap;
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

/// Seconds by which a target's shapes may lag. Reading every near target's shapes on every tick would be a third of a pass.
const MAX_SHAPE_AGE: f64 = 0.045;

/// What looking needs of the engine. Never borrowed while a signal fires.
pub struct SightScene<D: Dimension> {
    pub physics: Physics<D>,
    pub finder: CandidateFinder<D>,
    pub rows: SecondaryMap<DetectorKey, EntryKey>,
    candidates: Vec<usize>,
    /// The sight lines of this tick so far.
    line_count: usize,
}

impl<D: Dimension> SightScene<D> {
    pub fn new(space: Weak<SightSpace<D>>, rid: Rid, tree: Gd<SceneTree>) -> Self {
        let on_departure = Rc::new(move |target, is_gone| {
            if let Some(space) = space.upgrade() {
                space.on_departure(target, is_gone);
            }
        });
        let finder = CandidateFinder::new(TargetPool::new(rid, on_departure), tree);
        Self {
            physics: Physics::new(rid),
            finder,
            rows: SecondaryMap::new(),
            candidates: Vec::new(),
            line_count: 0,
        }
    }
}

struct Pass<'a, D: Dimension> {
    scene: &'a mut SightScene<D>,
    rows: &'a Rows<DetectorNode<D>>,
    acceleration: Option<Rc<Acceleration<D>>>,
    /// Seconds by which a target's shapes may lag, at most.
    max_shape_age: f64,
}

impl<D: Dimension> Surroundings for Pass<'_, D> {
    fn begin(&mut self, usual_range: f32) {
        self.scene.finder.begin_pass(usual_range);
    }

    fn for_each_target(
        &mut self,
        key: DetectorKey,
        viewer: &Viewer,
        mut visit: impl FnMut(&Target),
    ) {
        let SightScene { physics, finder, rows, candidates, .. } = self.scene;
        let Row { state: detector, node, .. } = &self.rows[rows[key]];
        if !detector.is_area_checked.replace(true)
            && let Some(cause) =
                detector.children.small_area_warning(viewer.eye.position, viewer.cone.range)
        {
            node.warnings.once("detection_range", "small area", || cause);
        }
        let max_age = (detector.settings.update_interval / 2.0).clamp(0.0, self.max_shape_age);
        finder.find(detector, viewer, physics, candidates);
        for &candidate in candidates.iter() {
            finder.pool.shaped_within(candidate, max_age).into_iter().for_each(&mut visit);
        }
    }

    fn cast(&mut self, batch: &mut SightBatch) {
        batch.roster = team_roster();
        self.scene.line_count += batch.line_count();
        if let Some(acceleration) = &self.acceleration {
            monitors::count(Count::CacheRays, acceleration.cast(batch));
        }
        batch.cast(&mut self.scene.physics);
    }
}

/// The detectors that are due lie far apart in memory, so each is fetched a few turns before it is read.
fn read_gazes<'a, D: Dimension>(
    looks: &mut [Look],
    detector: impl Fn(DetectorKey) -> &'a DetectorNode<D>,
) {
    const LEAD: usize = 3;
    for index in 0..looks.len() {
        if let Some(&(key, _)) = looks.get(index + 2 * LEAD) {
            prefetch(detector(key));
        }
        if let Some(node) =
            looks.get(index + LEAD).and_then(|&(key, _)| detector(key).spatial.as_ref())
        {
            node.prefetch();
        }
        looks[index].1 = detector(looks[index].0).gaze();
    }
}

/// The sight of one space. It lasts while a detector is in that.
pub struct SightSpace<D: Dimension> {
    pub shared: Rc<Space<D>>,
    pub sight: RefCell<Sight>,
    pub scene: RefCell<SightScene<D>>,
    ray_source: RefCell<RaySource>,
    /// Keeps the acceleration alive while there are rays enough for it.
    own_acceleration: Cell<Option<Rc<Acceleration<D>>>>,
}

impl<D: Dimension> SightSpace<D> {
    pub fn of(space: &Rc<Space<D>>) -> Rc<Self> {
        space.share(|| {
            Rc::new_cyclic(|this| Self {
                shared: space.clone(),
                sight: RefCell::default(),
                ray_source: RefCell::default(),
                own_acceleration: Cell::new(None),
                scene: RefCell::new(SightScene::new(this.clone(), space.rid, space.tree.clone())),
            })
        })
    }

    pub fn step(&self, delta: f64) {
        self.scene.borrow_mut().finder.pool.now += delta;
        let due: Vec<Look> =
            self.sight.borrow_mut().advance(delta).map(|key| (key, None)).collect();
        if !due.is_empty() && self.scene.borrow_mut().physics.open() {
            let acceleration = self.shared.part::<Acceleration<D>>();
            self.update(due, acceleration, MAX_SHAPE_AGE);
        }
        let lines = std::mem::take(&mut self.scene.borrow_mut().line_count);
        let pays = self.ray_source.borrow_mut().advance(lines, D::IS_3D);
        let is_wanted = pays && self.shared.part::<EngineRaysOnly<D>>().is_none();
        self.own_acceleration.set(is_wanted.then(|| Acceleration::of(&self.shared)));
    }

    /// Updates one detector now if the engine allows, and otherwise on the next tick.
    pub fn update_now(&self, key: DetectorKey) {
        if self.scene.borrow_mut().physics.open() {
            // Between ticks the collision cache can be behind the engine.
            self.update(vec![(key, None)], None, 0.0);
        } else {
            self.sight.borrow_mut().schedule(key).timer.wake_at(0.0);
        }
    }

    fn update(
        &self,
        mut looks: Vec<Look>,
        acceleration: Option<Rc<Acceleration<D>>>,
        max_shape_age: f64,
    ) {
        monitors::count(Count::Detectors, looks.len());
        let with_news: Vec<_> = {
            let rows = &DetectorNode::<D>::all().rows();
            let scene = &mut *self.scene.borrow_mut();
            read_gazes(&mut looks, |key| &rows[scene.rows[key]].state);
            let pass = &mut Pass { scene, rows, acceleration, max_shape_age };
            self.sight.borrow_mut().look(
                &mut looks,
                &read_concealments::<D>(self.shared.rid),
                pass,
            );
            looks.iter().map(|&(key, _)| rows[scene.rows[key]].node.clone()).collect()
        };
        with_news.iter().for_each(|detector| detector.announce());
    }

    fn on_departure(&self, target: NodeId, is_gone: bool) {
        let watchers = self.scene.borrow_mut().finder.pool.entry(target).map(|entry| {
            entry.leaving = true;
            std::mem::take(&mut entry.watchers)
        });
        let watchers = watchers.unwrap_or_default();
        if let Some(node) = node_from(target).filter(|_| !watchers.is_empty() && !is_gone) {
            tree_lock::begin_removal(&node);
        }
        for watcher in watchers.iter().filter_map(Weak::upgrade) {
            watcher.lose_at_once(target);
        }
        if is_gone {
            self.scene.borrow_mut().finder.pool.remove(target);
        }
    }

    /// Notes who watches whom. False if the target has gone since it was sighted.
    pub(super) fn record(
        &self,
        detector: &Instance<DetectorNode<D>>,
        announcement: Announcement,
    ) -> bool {
        let (Announcement::Detected(target) | Announcement::Lost(target)) = announcement;
        let mut scene = self.scene.borrow_mut();
        let Some(entry) = scene.finder.pool.entry(target) else { return false };
        match announcement {
            Announcement::Detected(_) if entry.leaving => return false,
            Announcement::Detected(_) => entry.watchers.push(detector.downgrade()),
            Announcement::Lost(_) => {
                entry.watchers.retain(|watcher| !std::ptr::eq(watcher.as_ptr(), detector))
            }
        }
        true
    }

    /// The detectors that have announced a target.
    pub fn observers_of(&self, target: NodeId) -> Vec<NodeId> {
        let watchers =
            self.scene.borrow_mut().finder.pool.entry(target).map(|entry| entry.watchers.clone());
        let detectors = watchers.into_iter().flatten().filter_map(|watcher| watcher.upgrade());
        detectors
            .filter(|detector| detector.is_in_tree() && !detector.is_disabled())
            .map(|detector| detector.id())
            .collect()
    }
}
