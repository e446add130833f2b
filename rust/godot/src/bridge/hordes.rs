//! A horde's state and its tick.

use super::fixtures::DoorNode;
use super::profile::HeldProfile;
use super::simulation::simulation;
use super::space::Space;
use crate::bridge::maps::{MapNode, missing_map_advice};
use crate::class::rules::exact;
use crate::class::{Instance, Row, Shared, WatchedList, id_of, node_from, table};
use crate::ffi::cached_name;
use crate::scene::{Dimension, HordeInstances, InstanceLayout, node_in_tree};
use godot::classes::{MultiMesh, ProjectSettings};
use godot::prelude::*;
use prowl_core::agent::locomotion::{MapKind, MeshLease, SpaceKey};
use prowl_core::agent::movement::TurnMode;
use prowl_core::base::{NodeId, OrderedMap};
use prowl_core::glam::Vec3;
use prowl_core::horde::{
    Horde, HordeEvents, HordeScene, HordeSettings, HordeTick, MAX_TARGETS, tick_hordes,
};
use prowl_core::nav::graph::costs_for;
use prowl_core::nav::mesh::AgentSize;
use prowl_core::nav::world::MapKey;
use std::rc::Rc;

pub struct HordeProperties<D: Dimension> {
    pub targets: WatchedList<D::Spatial>,
    pub move_speed: f64,
    pub speed_variation: f64,
    pub radius: f64,
    pub stop_distance: f64,
    pub max_health: f64,
    pub multimesh: Option<Gd<MultiMesh>>,
    pub turn_mode: TurnMode,
    pub y_sort: bool,
    pub auto_rotate: bool,
    pub use_model_front: bool,
    pub max_threads: i64,
}

impl<D: Dimension> Default for HordeProperties<D> {
    fn default() -> Self {
        let core = HordeSettings::default();
        let pick = |in_3d: f32, in_2d: f64| if D::IS_3D { exact(in_3d) } else { in_2d };
        Self {
            targets: WatchedList::default(),
            move_speed: pick(core.speed, 100.0),
            speed_variation: exact(core.speed_variation),
            radius: pick(core.radius, 8.0),
            stop_distance: pick(core.stop_distance, 24.0),
            max_health: exact(core.max_health),
            multimesh: None,
            turn_mode: TurnMode::Rotate,
            y_sort: false,
            auto_rotate: true,
            use_model_front: false,
            max_threads: 0,
        }
    }
}

#[derive(Default)]
pub struct HordeNode<D: Dimension> {
    pub settings: HordeProperties<D>,
    pub horde: Horde,
    pub instances: HordeInstances,
    pub space: Option<Rc<Space<D>>>,
    pub chosen_map: Option<NodeId>,
    pub profile: Option<HeldProfile>,
    /// The map that its members' polygons are of.
    last_map: Option<(SpaceKey, MapKey)>,
    pub lease: Option<MeshLease>,
    is_in_bubble: bool,
    /// The targets and their places in the last tick, in metres.
    targets: Vec<Option<(NodeId, Vec3)>>,
}

table!(HordeNode<D: Dimension>);

impl<D: Dimension> HordeNode<D> {
    /// Brings core's settings up to date.
    pub fn read_settings(&mut self) {
        let settings = &self.settings;
        let [speed, radius, stop_distance] =
            [settings.move_speed, settings.radius, settings.stop_distance]
                .map(D::setting_in_metres);
        self.horde.settings = HordeSettings {
            speed,
            radius,
            stop_distance,
            speed_variation: settings.speed_variation as f32,
            max_health: settings.max_health as f32,
            max_threads: settings.max_threads as usize,
            gravity: self.horde.settings.gravity.filter(|_| D::IS_3D),
            ..self.horde.settings
        };
    }

    /// As `read_settings`, and returns the map's space and the key of its mesh for the members' size. `None` without a map.
    pub fn prepare(&mut self, node: &Node) -> Option<(Rc<Space<D>>, MapKey)> {
        self.read_settings();
        let radius = self.horde.settings.radius;
        let map = MapNode::<D>::find(self.chosen_map, self.space.as_ref()?.rid, node)?;
        let state = map.get();
        let space = &state.handle.as_ref()?.space;
        let (mesh, lease) = space.core().lease_mesh(map.id(), AgentSize::new(radius, 0.0))?;
        let key = mesh.mesh_key()?;
        self.lease = Some(lease);
        if self.last_map.replace((space.key, key)) != self.last_map {
            self.horde.leave_map();
        }
        self.is_in_bubble = state.settings.bubble_radius > 0.0;
        self.horde.settings.height = state.settings.agent_height as f32;
        Some((space.clone(), key))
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
            Some((id?, D::position_in_metres(&node_in_tree::<D>(id?)?)))
                .filter(|(_, at)| at.length_squared().is_finite())
        };
        self.targets = entries.take(MAX_TARGETS).map(place).collect();
    }

    /// Reads what a tick needs from the scene. Returns the map's space and the horde's mesh, if it has a map.
    fn begin_tick(&mut self, node: &Instance<Self>) -> Option<(Rc<Space<D>>, MapKey)> {
        self.read_targets(node);
        let Some((space, key)) = self.prepare(node.as_node()) else {
            if self.horde.count() > 0 {
                node.warnings.once("map", "missing", || {
                    format!(
                        "is missing, so the horde stands still. {}",
                        missing_map_advice::<D>(MapKind::Mesh)
                    )
                });
            }
            return None;
        };
        let mut core = space.core();
        let map = core.nav.map_mut(key)?;
        self.horde.extend_floor(map, &self.targets);
        Some((space.clone(), key))
    }
}

/// Moves the members of each horde whose level has been shifted in this tick, whether or not the horde is paused.
pub(super) fn shift_hordes<D: Dimension>() {
    for Row { state, node, .. } in HordeNode::<D>::all().rows_mut().values_mut() {
        let Some((space, key)) = state.prepare(node.as_node()) else { continue };
        let shift = space.core().nav.map(key).map_or(Vec3::ZERO, |map| map.shift());
        if shift != Vec3::ZERO {
            let takes_shift = simulation().takes_shift(node.id());
            state.horde.shift(if takes_shift { shift } else { Vec3::ZERO });
            state.instances.forget_motion();
        }
    }
}

/// Steps the hordes of one space together, and returns what has happened to each.
fn step_together<D: Dimension>(
    space: &Space<D>,
    nodes: &[(Shared<HordeNode<D>>, MapKey)],
    delta: f32,
) -> Vec<HordeEvents> {
    // The hordes are taken out, because their nodes share one table. No script runs meanwhile.
    let mut hordes =
        Vec::from_iter(nodes.iter().map(|(node, _)| std::mem::take(&mut node.get_mut().horde)));
    let states = Vec::from_iter(nodes.iter().map(|(node, _)| node.get()));
    let space = &mut *space.core();
    let colliders = space.colliders();
    let cache = colliders.as_ref().map(|colliders| colliders.cache());
    let mut ticks = Vec::new();
    for ((horde, state), &(_, key)) in hordes.iter_mut().zip(&states).zip(nodes) {
        let Some(map) = space.nav.map(key) else { continue };
        let profile = state.profile.as_ref();
        let costs = costs_for(profile.map(|own| &*own.in_metres), map.mesh(), horde.settings.speed);
        let scene = HordeScene {
            nav: &space.nav,
            doors: &space.traffic.doors,
            mesh: map.mesh(),
            colliders: cache.as_deref(),
            targets: &state.targets,
            is_in_bubble: state.is_in_bubble && map.is_ready(),
            profile: profile.map_or(0, |own| id_of(&own.resource).0),
        };
        ticks.push(HordeTick::new(horde, scene, costs));
    }
    tick_hordes(&mut ticks, &Vec::from_iter(space.crowd.round_obstacles()), delta);
    let events = Vec::from_iter(ticks.into_iter().map(|tick| tick.events));
    drop(states);
    for (horde, (node, _)) in hordes.into_iter().zip(nodes) {
        space.traffic.doors.hold_open(&space.nav, |door| horde.is_at_door(door));
        node.get_mut().horde = horde;
    }
    events
}

/// The places round which a mesh has to bake its bubble for hordes.
pub(super) fn horde_targets_on<D: Dimension>(mesh: (SpaceKey, MapKey)) -> Vec<Vec3> {
    let rows = HordeNode::<D>::all().rows();
    let own = rows.values().filter(|row| row.state.last_map == Some(mesh));
    own.flat_map(|row| row.state.targets.iter().flatten().map(|target| target.1)).collect()
}

/// Has each horde's map add a mesh for its size, without waiting for the horde's first tick.
pub fn reserve_horde_meshes<D: Dimension>() {
    for horde in HordeNode::<D>::all().nodes() {
        horde.get_mut().prepare(horde.as_node());
    }
}

pub(super) fn step_hordes<D: Dimension>(delta: f32) {
    if delta <= 0.0 {
        return;
    }
    let table = HordeNode::<D>::all();
    let running =
        Vec::from_iter(table.running_keys().into_iter().filter_map(|key| table.node(key)));
    let mut by_space = OrderedMap::<_, (Rc<Space<D>>, Vec<_>)>::default();
    for node in &running {
        let map = node.get_mut().begin_tick(node);
        if let Some((space, key)) = map {
            by_space.entry(space.key).or_insert((space, Vec::new())).1.push((node.clone(), key));
        }
    }
    let mut reports = Vec::new();
    for (space, nodes) in by_space.into_values() {
        let events = step_together(&space, &nodes, delta);
        for ((node, _), events) in nodes.into_iter().zip(events) {
            let targets = node.get().targets.clone();
            reports.push((node.id(), targets, events));
        }
    }
    // From here on scripts run, and may free any horde.
    for id in Vec::from_iter(running.into_iter().map(|node| node.id())) {
        table.find(id).inspect(|node| node.show());
        table.find(id).inspect(|node| node.tell_deaths());
    }
    for (id, targets, events) in reports {
        table.find(id).inspect(|node| node.tell(events, &targets));
    }
}

impl<D: Dimension> Instance<HordeNode<D>> {
    fn tell_deaths(&self) {
        let deaths = self.get_mut().horde.take_deaths();
        if !deaths.is_empty() {
            let ids = PackedInt64Array::from_iter(deaths.iter().map(|(id, _)| id.0 as i64));
            let places =
                PackedArray::from_iter(deaths.iter().map(|&(_, place)| D::from_metres(place)));
            self.emit(cached_name!(c"members_died"), vslice![ids, places]);
        }
    }

    /// Opens the doors that members have come to, and tells of arrivals.
    fn tell(&self, events: HordeEvents, targets: &[Option<(NodeId, Vec3)>]) {
        for door in events.doors.into_iter().filter_map(|door| DoorNode::<D>::all().find(door)) {
            let opens = door.get().settings.auto_open && !door.get().settings.open;
            if opens {
                door.swing(true);
            }
        }
        for (target, mut ids) in events.arrivals {
            // Earlier handlers may have freed the target or despawned the members.
            ids.retain(|&id| self.get().horde.position_of(id).is_some());
            let target = targets[target].and_then(|(id, _)| node_from::<D::Spatial>(id));
            if let Some(target) = target.filter(|_| !ids.is_empty()) {
                let ids = PackedInt64Array::from_iter(ids.iter().map(|id| id.0 as i64));
                self.emit(cached_name!(c"members_arrived"), vslice![target, ids]);
            }
        }
    }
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
        let layout = InstanceLayout {
            to_local,
            turn_mode: if settings.auto_rotate { settings.turn_mode } else { TurnMode::None },
            sorts_by_y: settings.y_sort,
            is_interpolated: self.as_node().is_physics_interpolated_and_enabled(),
            front: if settings.use_model_front { -1.0 } else { 1.0 },
        };
        let bounds = instances.fill::<D>(&mut multimesh, horde, layout);
        drop(state);
        // This emits the resource's `changed`.
        if let Some(bounds) = bounds {
            multimesh.set_custom_aabb(bounds);
        }
    }
}
