//! One detector's state, and the questions that it answers at any moment.

use super::appearance::AppearanceNode;
use super::concealment::read_concealments;
use super::pass::{SightScene, SightSpace};
use super::settings::DetectorSettings;
use super::teams::{RosterEntry, team_roster};
use crate::bridge::simulation::simulation;
use crate::bridge::space::SpaceHandle;
use crate::bridge::tasks::Task;
use crate::class::{Instance, id_of, node_from, table};
use crate::ffi::{NODE_BYTES, address_of};
use crate::scene::{DetectorChildren, Dimension, ResourceWatch, carrier_of};
use godot::prelude::*;
use prowl_core::base::{NodeId, View, prefetch_bytes};
use prowl_core::behaviour::Detection;
use prowl_core::glam::Vec3;
use prowl_core::perception::Relation;
use prowl_core::perception::sight::{
    DetectorKey, Eye, Gaze, Inspection, PointVerdict, Target, Tracker, UpdateTimer, Viewer,
    has_point_in_sight, inspect, inspect_point,
};
use prowl_core::simulation::EyeOrders;
use std::cell::Cell;
use std::rc::Rc;

/// Why a detector cannot look.
pub type Refusal = &'static str;

/// The node while it has a handle, kept here so that a pass need not leave the table.
pub struct HeldNode<D: Dimension> {
    node: Gd<D::Spatial>,
    carrier: Option<Gd<D::Spatial>>,
    /// Its own and its parent's, both of which the engine reads for a global transform.
    addresses: [*const u8; 2],
}

impl<D: Dimension> HeldNode<D> {
    pub fn new(node: &Gd<D::Spatial>) -> Self {
        let parent = node.upcast_ref::<Node>().get_parent();
        Self {
            node: node.clone(),
            carrier: carrier_of::<D>(node.upcast_ref()).and_then(|body| node_from(id_of(&body))),
            addresses: [address_of(node), parent.as_ref().map_or(std::ptr::null(), address_of)],
        }
    }

    pub fn prefetch(&self) {
        self.addresses.into_iter().for_each(|address| prefetch_bytes(address, NODE_BYTES));
    }
}

#[derive(Default)]
pub struct DetectorNode<D: Dimension> {
    pub handle: Option<SpaceHandle<SightSpace<D>, DetectorKey>>,
    pub spatial: Option<HeldNode<D>>,
    pub children: DetectorChildren<D>,
    pub is_area_checked: Cell<bool>,
    pub settings: DetectorSettings<D>,
    /// What it knows while it has no handle, and its clock if it has had one.
    pub parked: Tracker,
    pub parked_timer: Option<Box<UpdateTimer>>,
    pub exceptions: Vec<NodeId>,
    pub orders: EyeOrders,
    /// The body that carries the detector.
    pub carrier: Option<NodeId>,
    pub roster_entry: RosterEntry,
    pub curve_watches: Vec<ResourceWatch>,
    /// The detector's guard is down.
    pub is_dormant: bool,
    pub drawing: Option<Rc<dyn Task>>,
}

table!(DetectorNode<D: Dimension>);

/// Tells each detector its team's allies again, after a relation has changed.
pub fn update_allies<D: Dimension>() {
    let rows = DetectorNode::<D>::all().rows();
    for SpaceHandle { space, key } in rows.values().filter_map(|row| row.state.handle.as_ref()) {
        let acuity = &mut space.sight.borrow_mut()[*key].optics.acuity;
        acuity.allies = simulation().teams.related(acuity.team, Relation::Ally);
    }
}

impl<D: Dimension> DetectorNode<D> {
    pub fn is_on(&self) -> bool {
        self.settings.enabled && !self.is_dormant
    }

    /// `None` if it is off, or its transform has collapsed.
    pub fn gaze(&self) -> Option<Gaze> {
        let held = self.spatial.as_ref().filter(|_| self.is_on())?;
        let transform = D::global_transform(&held.node);
        let forward = transform.transform_vector3(D::FORWARD);
        let mask = self.children.ray_mask().unwrap_or(self.settings.occlusion_mask);
        let eye = Eye::new(transform.translation.into(), forward, transform.y_axis.into())?;
        let carrier = held.carrier.as_ref().filter(|_| D::IS_3D && self.settings.near_range > 0.0);
        let height =
            carrier.map_or(0.0, |carrier| (eye.position.y - D::position(carrier).y).max(0.0));
        // A guard that is seen from above never looks up or down.
        let up = if D::IS_3D { View::Spatial } else { View::Side }.up();
        Some(Gaze {
            eye: Eye { height, ..eye.pitched(self.orders.pitch, up) },
            mask: if self.settings.occlusion_enabled { mask } else { 0 },
            passes_one_way: !self.settings.one_way_blocks_sight,
        })
    }

    /// Gives core what follows from the detector's team and its guard's orders. `node` is the detector itself.
    pub fn follow_orders(&mut self, node: NodeId) {
        let Some(SpaceHandle { space, key }) = &self.handle else {
            return self.roster_entry.set(node, None, 0);
        };
        let optics = &mut space.sight.borrow_mut()[*key].optics;
        let team = if optics.acuity.team != 0 { optics.acuity.team } else { self.orders.team };
        optics.acuity.unblocking_team = team;
        optics.cone.combat_reach = self.orders.combat_reach.map(D::in_units);
        self.roster_entry.set(node, self.carrier, team);
    }

    pub fn tracker<T>(&self, read: impl FnOnce(&Tracker) -> T) -> T {
        match &self.handle {
            Some(SpaceHandle { space, key }) => read(&space.sight.borrow()[*key].tracker),
            None => read(&self.parked),
        }
    }

    pub fn tracker_mut<T>(&mut self, change: impl FnOnce(&mut Tracker) -> T) -> T {
        match &self.handle {
            Some(SpaceHandle { space, key }) => change(&mut space.sight.borrow_mut()[*key].tracker),
            None => change(&mut self.parked),
        }
    }

    pub fn is_detected(&self, target: NodeId) -> bool {
        self.tracker(|tracker| tracker.is_detected(target))
    }

    /// Adds what the detector has detected to an alert's input, each with the detector's own `node`.
    pub fn list_detections(
        &self,
        node: &Gd<D::Spatial>,
        detections: &mut Vec<(NodeId, Detection)>,
    ) {
        self.tracker(|tracker| {
            for target in tracker.detected() {
                let appearance = AppearanceNode::of(target);
                let appearance = appearance.as_ref().map(|appearance| appearance.get());
                let settings = appearance.as_ref().map(|appearance| &appearance.settings);
                let detection = Detection {
                    target,
                    sighting: tracker.in_sight().find(|seen| seen.target == Some(target)),
                    origin: D::position(node),
                    suspicion_scale: settings.map_or(1.0, |settings| settings.suspicion_scale),
                    priority: settings.map_or(0, |settings| settings.priority),
                };
                detections.push((id_of(node), detection));
            }
        });
    }

    pub fn sees_anything(&self) -> bool {
        self.tracker(|tracker| tracker.detected().next().is_some())
    }

    /// Looks at every sample point of a target. Also gives its slot in the pool.
    pub fn inspect(
        &self,
        target: NodeId,
        viewer: &Viewer,
        scene: &mut SightScene<D>,
    ) -> Result<(Inspection, usize), Refusal> {
        let elsewhere = "the target is not in the detector's world";
        let slot = scene.finder.pool.slot_of(target).ok_or(elsewhere)?;
        let shaped = scene.finder.pool.shaped(slot).ok_or(elsewhere)?;
        if shaped.is_hidden {
            return Err("the target is in a hiding spot");
        }
        if !viewer.may_see(shaped) {
            return Err(
                "the target is an exception, is on its team, is an ally, or carries the detector",
            );
        }
        Ok((inspect(viewer, shaped, self.is_detected(target), &mut scene.physics), slot))
    }
}

impl<D: Dimension> Instance<DetectorNode<D>> {
    /// Runs `question` with the scene as it is now. `method` is the one to name in a warning.
    pub fn look<T>(
        &self,
        method: Option<&'static str>,
        question: impl FnOnce(&DetectorNode<D>, &Viewer, &mut SightScene<D>) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let detector = self.get();
        let SpaceHandle { space, key } = detector
            .handle
            .as_ref()
            .filter(|_| self.is_in_tree())
            .ok_or("the detector is not in the tree")?;
        if !detector.settings.enabled {
            return Err("the detector is disabled");
        }
        if detector.is_dormant {
            return Err("the detector's guard is down");
        }
        let scene = &mut *space.scene.borrow_mut();
        let sight = space.sight.borrow();
        let is_open = match method {
            Some(method) => scene.physics.open_for(method, &self.warnings),
            None => scene.physics.open(),
        };
        if !is_open {
            return Err("physics can only be asked during a physics tick");
        }
        let optics = &sight[*key].optics;
        scene.finder.begin_pass(optics.cone.range);
        let gaze = detector.gaze().ok_or("the detector's transform has no direction")?;
        let concealments = &read_concealments::<D>(space.shared.rid);
        question(
            &detector,
            &Viewer { roster: Some(&team_roster()), ..optics.viewer(gaze, concealments) },
            scene,
        )
    }

    /// The detected targets, nearest first.
    pub fn visible_targets(&self) -> Vec<Gd<D::Spatial>> {
        let in_tree = |node: &Gd<D::Spatial>| node.upcast_ref::<Node>().is_inside_tree();
        let mut targets: Vec<_> = self
            .get()
            .tracker(|tracker| tracker.detected().filter_map(node_from).filter(in_tree).collect());
        if targets.len() > 1 {
            let eye = D::position(&self.node);
            // The bits of non-negative floats sort as the floats do.
            targets
                .sort_by_cached_key(|target| D::position(target).distance_squared(eye).to_bits());
        }
        targets
    }

    pub fn sees_point(&self, method: Option<&'static str>, point: Vec3) -> bool {
        let verdict = self.look(method, |_, viewer, scene| {
            Ok(inspect_point(viewer, point, false, &mut scene.physics))
        });
        verdict == Ok(PointVerdict::InSight)
    }

    /// Where a piece of evidence is, if it is in sight. Its team does not matter.
    pub fn spots(&self, node: NodeId) -> Option<Vec3> {
        let found = self.look(None, |_, viewer, scene| {
            let slot = scene.finder.pool.slot_of(node);
            let target = slot.and_then(|slot| scene.finder.pool.shaped(slot));
            let target = target.filter(|target| !target.is_hidden && !viewer.ignores(target));
            let is_seen = |target: &&Target| has_point_in_sight(viewer, target, &mut scene.physics);
            Ok(target.filter(is_seen).map(Target::position))
        });
        found.ok()?
    }

    /// Whether a body is among the detector's targets, seen or not. A perfect disguise hides it from this too.
    pub fn looks_for(&self, body: NodeId) -> bool {
        let found = self.look(None, |detector, viewer, scene| {
            let mut slots = Vec::new();
            scene.finder.find(detector, viewer, &mut scene.physics, &mut slots);
            let is_suspect = |target: &Target| {
                let appearance = AppearanceNode::of(target.id());
                appearance.is_none_or(|appearance| appearance.get().settings.suspicion_scale > 0.0)
            };
            Ok(slots.into_iter().any(|slot| {
                scene.finder.pool.shaped(slot).is_some_and(|target| {
                    target.body == body && viewer.may_see(target) && is_suspect(target)
                })
            }))
        });
        found == Ok(true)
    }

    pub fn visibility(&self, target: NodeId) -> f64 {
        let found = self.look(Some("get_visibility"), |detector, viewer, scene| {
            detector.inspect(target, viewer, scene)
        });
        found.map_or(0.0, |(inspection, _)| inspection.visibility())
    }
}
