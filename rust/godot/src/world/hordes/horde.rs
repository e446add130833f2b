//! A horde's state and its tick.

use super::instances::{Instances, Look};
use crate::class::rules::exact;
use crate::class::{Instance, Shared, WatchedList, node_from};
use crate::ffi::cached_name;
use crate::scene::colliders::Colliders;
use crate::world::maps::MapNode;
use crate::world::movers::no_map;
use crate::world::{Handle, PerDimension, Profile, Space, WorldDimension, costs_for, world};
use godot::classes::{MultiMesh, ProjectSettings};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::glam::Vec3;
use prowl_core::horde::{Horde, HordeEvents, HordeScene, HordeSettings, MAX_TARGETS};
use prowl_core::nav::world::MapKey;
use std::rc::Rc;
use std::sync::Arc;

pub struct HordeProperties<D: WorldDimension> {
    pub targets: WatchedList<D::Spatial>,
    pub move_speed: f64,
    pub speed_variation: f64,
    pub radius: f64,
    pub stop_distance: f64,
    pub multimesh: Option<Gd<MultiMesh>>,
    pub auto_rotate: bool,
    pub use_model_front: bool,
    pub max_threads: i64,
}

impl<D: WorldDimension> Default for HordeProperties<D> {
    fn default() -> Self {
        let core = HordeSettings::default();
        let pick = |in_3d: f32, in_2d: f64| if D::IS_3D { exact(in_3d) } else { in_2d };
        Self {
            targets: WatchedList::default(),
            move_speed: pick(core.speed, 100.0),
            speed_variation: exact(core.speed_variation),
            radius: pick(core.radius, 8.0),
            stop_distance: pick(core.stop_distance, 24.0),
            multimesh: None,
            auto_rotate: true,
            use_model_front: false,
            max_threads: 0,
        }
    }
}

#[derive(Default)]
pub struct HordeNode<D: WorldDimension> {
    pub settings: HordeProperties<D>,
    pub horde: Box<Horde>,
    pub instances: Instances,
    pub space: Option<Rc<Space<D>>>,
    pub chosen_map: Option<NodeId>,
    pub profile: Option<(Gd<Resource>, Arc<Profile>)>,
    /// The map that its members' polygons are of.
    last_map: Option<(NodeId, MapKey)>,
    /// As of the last tick, in metres.
    targets: Vec<Option<(NodeId, Vec3)>>,
}

impl<D: WorldDimension> HordeNode<D> {
    pub fn find_map(&self) -> Option<Shared<MapNode<D>>> {
        D::world().map_for(self.chosen_map, Some(self.space.as_ref()?))
    }

    /// Its map's space and key, with core's settings brought up to date. `None` out of the tree, on any thread.
    pub fn prepare(&mut self) -> Option<(Rc<Space<D>>, MapKey)> {
        let settings = &self.settings;
        let [speed, radius, stop_distance] =
            [settings.move_speed, settings.radius, settings.stop_distance]
                .map(|length| length as f32 / D::METRE);
        self.horde.settings = HordeSettings {
            speed,
            radius,
            stop_distance,
            speed_variation: settings.speed_variation as f32,
            max_threads: settings.max_threads as usize,
            gravity: self.horde.settings.gravity.filter(|_| D::IS_3D),
            ..self.horde.settings
        };
        self.space.as_ref()?;
        let map = self.find_map()?;
        let (state, id) = (map.get(), map.id());
        let Handle { space, key } = state.handle.as_ref()?;
        if self.last_map.replace((id, *key)) != self.last_map {
            self.horde.leave_map();
        }
        self.horde.settings.height = state.settings.agent_height as f32;
        Some((space.clone(), *key))
    }

    pub fn read_gravity(&mut self) {
        let gravity = ProjectSettings::singleton().get_setting("physics/3d/default_gravity");
        self.horde.settings.gravity = gravity.try_to_relaxed().ok().filter(|_| D::IS_3D);
    }

    fn read_targets(&mut self, node: &Instance<Self>) {
        let entries = self.settings.targets.entries();
        if entries.len() > MAX_TARGETS {
            node.warnings.once("targets", "size", || {
                format!("has more than {MAX_TARGETS} entries, and the rest are ignored.")
            });
        }
        let place = |id: Option<NodeId>| {
            let target = node_from::<D::Spatial>(id?)
                .filter(|target| target.upcast_ref::<Node>().is_inside_tree())?;
            Some((id?, D::position(&target) / D::METRE))
                .filter(|(_, at)| at.length_squared().is_finite())
        };
        self.targets = entries.take(MAX_TARGETS).map(place).collect();
    }

    fn step(&mut self, node: &Instance<Self>, delta: f32) -> Option<HordeEvents> {
        self.read_targets(node);
        let Some((space, key)) = self.prepare() else {
            if self.horde.count() > 0 {
                node.warnings.once("map", "missing", || {
                    format!("is missing, so the horde stands still. {}", no_map::<D>())
                });
            }
            return None;
        };
        let (nav, colliders) = (&*space.nav.borrow(), space.kept_colliders());
        let (map, cache) = (nav.map(key)?, colliders.as_ref().map(|colliders| colliders.cache()));
        if map.shift() != Vec3::ZERO {
            self.horde.shift(if world().takes_shift(node.id()) { map.shift() } else { Vec3::ZERO });
            self.instances.forget_motion();
        }
        let (mesh, obstacles) =
            (map.mesh(), &Vec::from_iter(space.crowd.borrow().round_obstacles()));
        let costs = costs_for::<D>(
            self.profile.as_ref().map(|(_, profile)| &**profile),
            mesh,
            self.settings.move_speed as f32,
        );
        let scene = HordeScene {
            nav,
            mesh,
            colliders: cache.as_deref(),
            targets: &self.targets,
            obstacles,
        };
        Some(self.horde.tick(&scene, costs, delta))
    }
}

impl<D: WorldDimension> PerDimension<D> {
    /// The places round which a bubble has to be baked for hordes.
    pub(in crate::world) fn horde_targets_on(&self, map: NodeId) -> Vec<Vec3> {
        let rows = self.hordes.rows();
        let own = rows.values().filter(|row| row.state.last_map.is_some_and(|last| last.0 == map));
        own.flat_map(|row| row.state.targets.iter().flatten().map(|target| target.1)).collect()
    }

    pub(in crate::world) fn step_hordes(&self, delta: f32) {
        for key in self.hordes.running_keys().into_iter().filter(|_| delta > 0.0) {
            let Some(node) = self.hordes.node(key) else { continue };
            let events = node.get_mut().step(&node, delta).unwrap_or_default();
            let targets = node.get().targets.clone();
            node.show();
            for door in events.doors.into_iter().filter_map(|door| self.doors.find(door)) {
                let opens = door.get().settings.auto_open && !door.get().settings.open;
                opens.then(|| door.swing(true));
            }
            for (target, mut ids) in events.arrivals {
                // Earlier handlers may have freed either.
                ids.retain(|&id| node.get().horde.position_of(id).is_some());
                let target = targets[target].and_then(|(id, _)| node_from::<D::Spatial>(id));
                if let Some(target) = target.filter(|_| !ids.is_empty()) {
                    let ids = PackedInt64Array::from_iter(ids.iter().map(|id| id.0 as i64));
                    node.emit(cached_name!(c"members_arrived"), vslice![target, ids]);
                }
            }
        }
    }
}

impl<D: WorldDimension> Instance<HordeNode<D>> {
    fn show(&self) {
        let mut state = self.get_mut();
        let HordeNode { settings, horde, instances, .. } = &mut *state;
        let Some(mut multimesh) = settings.multimesh.clone() else { return };
        let to_local = D::global_transform(&self.node).inverse();
        if !to_local.is_finite() {
            return self
                .warnings
                .once("scale", "zero", || "is zero, so the multimesh is not filled.".to_owned());
        }
        let look = Look {
            to_local,
            turns: settings.auto_rotate,
            front: if settings.use_model_front { -1.0 } else { 1.0 },
        };
        let bounds = instances.fill::<D>(&mut multimesh, horde, look);
        drop(state);
        // This emits the resource's `changed`.
        bounds.into_iter().for_each(|bounds| multimesh.set_custom_aabb(bounds));
    }
}
