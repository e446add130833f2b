//! One pass for each world and tick, over the detectors that are due.

use super::acceleration::Acceleration;
use super::candidates::CandidateFinder;
use super::detector::Detector;
use super::targets::TargetPool;
use crate::class::{Instance, Shared};
use crate::engine::ticker::{Enrolment, Phase, Ticked};
use crate::engine::{Dimension, Space, existing, per_world, prefetch, prefetch_node};
use crate::monitors::{self, Count};
use godot::prelude::*;
use prowl_core::NodeId;
use prowl_core::sight::{Announcement, SightBatch, UpdateTimer};
use slab::Slab;
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::{Rc, Weak};

/// Seconds. Reading every near target's shapes on every tick would be a third of a pass.
const MAX_SHAPE_AGE: f64 = 0.045;

struct Member<D: Dimension> {
    detector: Weak<Instance<Detector<D>>>,
    timer: UpdateTimer,
    running: bool,
    area_checked: bool,
}

/// A detector that is being updated, and its lines in the batch.
struct Due<D: Dimension> {
    slot: usize,
    detector: Shared<Detector<D>>,
    lines: Range<usize>,
}

/// What looking needs. Never borrowed while a signal fires.
pub struct Scene<D: Dimension> {
    pub space: Space<D>,
    pub finder: CandidateFinder<D>,
    batch: SightBatch,
    candidates: Vec<usize>,
}

pub struct SightWorld<D: Dimension> {
    pub space: Rid,
    pub scene: RefCell<Scene<D>>,
    members: RefCell<Slab<Member<D>>>,
    spare_list: Cell<Vec<Due<D>>>,
    _enrolment: Enrolment,
}

/// A detector's place in its world, until it is dropped.
pub struct Seat<D: Dimension> {
    pub world: Rc<SightWorld<D>>,
    pub slot: usize,
}

impl<D: Dimension> Seat<D> {
    pub fn take(detector: &Shared<Detector<D>>, space: Rid) -> Self {
        let world =
            per_world(space, |world| SightWorld::new(world, space, detector.as_node().get_tree()));
        let mut members = world.members.borrow_mut();
        let timer = UpdateTimer::new(members.vacant_key() as u32, 0.0);
        let slot = members.insert(Member {
            detector: Rc::downgrade(detector),
            timer,
            running: false,
            area_checked: false,
        });
        drop(members);
        Self { world, slot }
    }

    pub fn configure(&self, interval: f64, running: bool) {
        let member = &mut self.world.members.borrow_mut()[self.slot];
        member.timer.set_interval(interval);
        member.running = running;
        member.area_checked = false;
    }

    pub fn timer(&self) -> std::cell::RefMut<'_, UpdateTimer> {
        std::cell::RefMut::map(self.world.members.borrow_mut(), |members| {
            &mut members[self.slot].timer
        })
    }

    /// Notes who watches whom. False if the target has gone since it was sighted.
    pub fn record(&self, announcement: Announcement) -> bool {
        let (Announcement::Detected(target) | Announcement::Lost(target)) = announcement;
        let mut scene = self.world.scene.borrow_mut();
        let Some(entry) = scene.finder.pool.entry(target) else { return false };
        match announcement {
            Announcement::Detected(_) if entry.leaving => return false,
            Announcement::Detected(_) => entry.watchers.push(self.slot),
            Announcement::Lost(_) => entry.watchers.retain(|&watcher| watcher != self.slot),
        }
        true
    }
}

impl<D: Dimension> Drop for Seat<D> {
    fn drop(&mut self) {
        self.world.members.borrow_mut().remove(self.slot);
    }
}

impl<D: Dimension> SightWorld<D> {
    fn new(this: &Weak<Self>, space: Rid, tree: Gd<SceneTree>) -> Self {
        let world = this.clone();
        let on_departure = Rc::new(move |target, gone| {
            if let Some(world) = world.upgrade() {
                world.on_departure(target, gone);
            }
        });
        let finder = CandidateFinder::new(TargetPool::new(space, on_departure), tree);
        let scene = Scene {
            space: Space::new(space),
            finder,
            batch: SightBatch::default(),
            candidates: Vec::new(),
        };
        Self {
            space,
            scene: RefCell::new(scene),
            members: RefCell::default(),
            spare_list: Cell::default(),
            _enrolment: Enrolment::new(Phase::Sight, this.clone()),
        }
    }

    fn on_departure(&self, target: NodeId, gone: bool) {
        let watchers = self.scene.borrow_mut().finder.pool.entry(target).map(|entry| {
            entry.leaving = true;
            std::mem::take(&mut entry.watchers)
        });
        for slot in watchers.unwrap_or_default() {
            let watcher =
                self.members.borrow().get(slot).and_then(|member| member.detector.upgrade());
            if let Some(watcher) = watcher {
                watcher.lose_at_once(target);
            }
        }
        if gone {
            self.scene.borrow_mut().finder.pool.remove(target);
        }
    }

    /// Updates one detector now if the engine allows, and otherwise on the next tick.
    pub fn update_now(&self, slot: usize) {
        let mut members = self.members.borrow_mut();
        let member = &mut members[slot];
        if !self.scene.borrow_mut().space.open() {
            return member.timer.wake_at(0.0);
        }
        let mut due = Vec::from_iter(member.detector.upgrade().map(|detector| Due {
            slot,
            detector,
            lines: 0..0,
        }));
        drop(members);
        self.update(&mut due, true);
    }

    fn update(&self, due: &mut Vec<Due<D>>, forced: bool) {
        monitors::count(Count::Detectors, due.len());
        self.look(due, forced);
        for Due { detector, .. } in due.drain(..) {
            detector.announce();
        }
    }

    /// Leaves in `due` the detectors that have something to announce.
    fn look(&self, due: &mut Vec<Due<D>>, forced: bool) {
        let Scene { space, finder, batch, candidates } = &mut *self.scene.borrow_mut();
        let members = &mut *self.members.borrow_mut();
        let total_range: f32 = due.iter().map(|due| due.detector.get().cone.range).sum();
        finder.begin_pass(total_range / due.len() as f32);
        batch.clear();
        let veils = self.veils();
        for index in 0..due.len() {
            due.get(index + 3).inspect(|ahead| prefetch_node(&ahead.detector.node));
            let Due { slot, detector: instance, lines } = &mut due[index];
            let first_line = batch.line_count();
            let detector = instance.get();
            if let Some(viewer) =
                detector.settings.enabled.then(|| detector.viewer(&instance.node, &veils)).flatten()
            {
                if !std::mem::replace(&mut members[*slot].area_checked, true)
                    && let Some(cause) =
                        detector.helpers.small_area_warning(viewer.eye.position, viewer.cone.range)
                {
                    instance.warnings.once("detection_range", "small area", || cause);
                }
                let max_age = if forced {
                    0.0
                } else {
                    (detector.settings.update_interval / 2.0).clamp(0.0, MAX_SHAPE_AGE)
                };
                finder.find(&detector, &viewer, space, candidates);
                for &candidate in candidates.iter() {
                    if let Some(target) = finder.pool.shaped_within(candidate, max_age) {
                        batch.add(&viewer, &detector.tracker, target);
                    }
                }
            }
            *lines = first_line..batch.line_count();
        }
        // Between ticks the mirror can be behind the engine.
        if let Some(acceleration) = existing::<Acceleration>(self.space).filter(|_| !forced) {
            monitors::count(Count::MirrorRays, acceleration.cast(batch));
        }
        batch.cast(space);
        due.retain(|Due { slot, detector, lines }| {
            let (mut detector, timer) = (detector.get_mut(), &mut members[*slot].timer);
            let times = detector.minimum_times();
            if let Some(deadline) =
                detector.tracker.update(timer.now(), times, batch.sightings(lines.clone()))
            {
                timer.wake_at(deadline);
            }
            detector.tracker.has_announcements()
        });
    }
}

impl<D: Dimension> Ticked for SightWorld<D> {
    fn tick(self: Rc<Self>, delta: f64) {
        let mut due = self.spare_list.take();
        self.scene.borrow_mut().finder.pool.now += delta;
        for (slot, member) in self.members.borrow_mut().iter_mut() {
            if member.running && member.timer.advance(delta) {
                prefetch(member.detector.as_ptr(), size_of::<Instance<Detector<D>>>());
                due.extend(member.detector.upgrade().map(|detector| Due {
                    slot,
                    detector,
                    lines: 0..0,
                }));
            }
        }
        if !due.is_empty() && self.scene.borrow_mut().space.open() {
            self.update(&mut due, false);
        }
        due.clear();
        self.spare_list.set(due);
    }
}

/// The detectors that have announced a target.
pub fn observers_of<D: Dimension>(target: NodeId) -> Vec<NodeId> {
    let world = crate::engine::node_from(target)
        .and_then(|node| existing::<SightWorld<D>>(D::space_of(&node)));
    let Some(world) = world else { return Vec::new() };
    let (members, mut scene) = (world.members.borrow(), world.scene.borrow_mut());
    let watchers = scene.finder.pool.entry(target).into_iter().flat_map(|entry| &entry.watchers);
    watchers.filter_map(|&slot| Some(members.get(slot)?.detector.upgrade()?.id())).collect()
}

impl<D: Dimension> SightWorld<D> {
    /// Empty, and without allocating, in a world that has none.
    pub fn veils(&self) -> Vec<prowl_core::sight::Veil> {
        existing::<crate::stealth::Veils<D>>(self.space)
            .map_or_else(Vec::new, |veils| veils.read().collect())
    }
}
