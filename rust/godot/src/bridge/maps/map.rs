//! A map's state, its tick and its signals.

use super::baked_data::BakedData;
use super::ground::SceneGround;
use super::lookup::find_map;
use super::properties::MapProperties;
use super::warnings::{warn_of_bake, warn_of_mesh_event, warn_of_sideways_doors};
use crate::bridge::simulation::simulation;
use crate::bridge::space::{Space, SpaceHandle};
use crate::class::{Instance, Row, Shared, in_editor, table};
use crate::ffi::cached_name;
use crate::scene::Dimension;
use crate::scene::colliders::Colliders;
use crate::scene::drawing::MapDrawing;
use godot::prelude::*;
use prowl_core::agent::locomotion::MapKind;
use prowl_core::base::{NodeId, Random};
use prowl_core::glam::{Affine3A, Vec3};
use prowl_core::nav::mesh::FloorSource;
use prowl_core::nav::world::{BakeTiming, MapEvent, MapInput, MapKey, NavMap};
use std::rc::Rc;

pub struct MapNode<D: Dimension> {
    pub settings: MapProperties<D>,
    pub baked_data: BakedData,
    pub handle: Option<SpaceHandle<Space<D>, MapKey>>,
    pub random: Random,
    /// A route's preview has asked for its mesh since the last tick.
    pub is_wanted: bool,
    /// The map while it has no handle.
    parked: Box<NavMap>,
    /// `Some` while the map bakes, which in the editor is only while it is drawn or wanted.
    ground: Option<SceneGround<D>>,
    /// `bake_bounds` as it was in the last tick.
    last_bounds: D::Bounds,
    drawing: MapDrawing,
}

impl<D: Dimension> Default for MapNode<D> {
    fn default() -> Self {
        Self {
            settings: MapProperties::default(),
            baked_data: BakedData::default(),
            handle: None,
            random: Random::with_seed(0),
            is_wanted: false,
            parked: Box::default(),
            ground: None,
            last_bounds: D::Bounds::default(),
            drawing: MapDrawing::default(),
        }
    }
}

table!(MapNode<D: Dimension>);

impl<D: Dimension> MapNode<D> {
    /// The navmesh that has been `chosen`, or else the first in a world.
    pub fn find(chosen: Option<NodeId>, world: Rid) -> Option<Shared<Self>> {
        Self::all().find(find_map::<D>(MapKind::Mesh, chosen, world)?)
    }

    /// Puts the map in a space. `None` takes it out of any.
    pub fn move_to(&mut self, node: NodeId, space: Option<Rc<Space<D>>>) {
        if space.as_ref().map(|space| space.rid)
            == self.handle.as_ref().map(|handle| handle.space.rid)
        {
            return;
        }
        self.ground = None;
        self.drawing = MapDrawing::default();
        if let Some(SpaceHandle { space, key }) = self.handle.take() {
            *self.parked = space.core().remove_map(key).unwrap_or_default();
        }
        if let Some(space) = space {
            let key = space.core().add_map(node, std::mem::take(&mut self.parked));
            self.handle = Some(SpaceHandle { space, key });
            self.random.seed(simulation().repeatability.seed);
        }
    }

    /// Runs `work` on core's map, with the whole simulation borrowed.
    pub fn with_map<T>(&mut self, work: impl FnOnce(&mut NavMap) -> T) -> T {
        let mut held = self.handle.as_ref().map(|handle| (handle.space.core(), handle.key));
        let map = held.as_mut().and_then(|(space, key)| space.nav.map_mut(*key));
        work(map.unwrap_or(&mut self.parked))
    }

    pub fn colliders(&self) -> Option<&D::Colliders> {
        Some(&self.ground.as_ref()?.colliders)
    }

    fn step(
        &mut self,
        node: &Instance<Self>,
        extra_centers: Vec<Vec3>,
        delta: f64,
    ) -> Vec<MapEvent> {
        let is_drawn = node.is_shown(self.settings.show_debug);
        if !is_drawn {
            self.drawing = MapDrawing::default();
            if in_editor() && !std::mem::take(&mut self.is_wanted) && !self.settings.is_recording {
                self.ground = None;
                self.with_map(NavMap::stop_baking);
                return Vec::new();
            }
        }
        let Some(SpaceHandle { space, key }) = &self.handle else { return Vec::new() };
        let ground = self.ground.get_or_insert_with(|| SceneGround::new(space));
        let paint = &self.settings.cost_layer;
        ground
            .colliders
            .want_markings(self.settings.floor_source == FloorSource::Navigation, paint);
        let saved = self.baked_data.read();
        if let Some(Err(fault)) = saved {
            warn_of_bake(fault, &node.warnings);
        }
        let is_deterministic = simulation().repeatability.is_deterministic && !in_editor();
        let space = &mut *space.core();
        let placement = D::placement(&node.node);
        let origin = Vec3::from(placement.translation);
        let centers = space.crowd.positions_on(*key).chain(extra_centers);
        let input = MapInput {
            saved: saved.and_then(Result::ok),
            settings: self.settings.for_core(),
            bounds: self.settings.bounds(placement),
            origin,
            agents: &Vec::from_iter(centers.chain(in_editor().then_some(origin))),
            delta,
            timing: if is_deterministic { BakeTiming::Fixed } else { BakeTiming::Free },
        };
        let events = space.nav.step(*key, &input, ground);
        let Some(map) = space.nav.map(*key) else { return events };

        if events.contains(&MapEvent::Baked) {
            warn_of_sideways_doors::<D>(&space.nav, map);
            if !paint.is_empty() && ground.colliders.lacks_paint(paint) {
                node.warnings.once("cost_layer", "unknown", || {
                    format!("is \"{paint}\", but no TileSet in the level has a custom data layer of that name.")
                });
            }
        }
        let has_new_bounds =
            std::mem::replace(&mut self.last_bounds, self.settings.bake_bounds) != self.last_bounds;
        if has_new_bounds || events.contains(&MapEvent::Restarted) {
            for (name, cause) in self.settings.flaws() {
                node.warnings.once(name, "flaw", || cause);
            }
        }
        events.iter().for_each(|event| warn_of_mesh_event::<D>(event, &input, &node.warnings));
        if is_drawn {
            self.drawing.update::<D>(node.as_node(), map, space.nav.features(), &input, &events);
        }
        events
    }
}

/// Maps bake behind a paused loading screen too. `extra_centers` gives the places besides its agents'
/// round which a map has to bake its bubble.
pub fn step_maps<D: Dimension>(delta: f64, extra_centers: impl Fn(NodeId) -> Vec<Vec3>) {
    let mut stepped = Vec::new();
    for Row { state, node, .. } in MapNode::<D>::all().rows_mut().values_mut() {
        let was_ready = state.with_map(|map| map.is_ready());
        stepped.push((node.clone(), was_ready, state.step(node, extra_centers(node.id()), delta)));
    }
    for (node, was_ready, events) in stepped {
        events.into_iter().for_each(|event| node.announce_event(event, was_ready));
    }
}

impl<D: Dimension> Instance<MapNode<D>> {
    fn announce_event(&self, event: MapEvent, was_ready: bool) {
        match event {
            MapEvent::Progressed { done, total } => {
                self.emit(cached_name!(c"bake_progressed"), vslice![done as i64, total as i64])
            }
            // A handler may have taken the map out of the tree.
            MapEvent::Baked if self.is_ready() => self.emit(cached_name!(c"baked"), &[]),
            MapEvent::TileChanged(_, bounds) if was_ready => {
                let bounds =
                    D::bounds_to_engine(D::in_units(bounds.mins), D::in_units(bounds.extents()));
                self.emit(cached_name!(c"tiles_changed"), vslice![bounds]);
            }
            _ => {}
        }
    }

    pub fn is_ready(&self) -> bool {
        self.get_mut().with_map(|map| map.is_ready())
    }

    /// Whether it has work in hand, or has been given some that its next tick will start.
    pub fn is_baking(&self) -> bool {
        if self.get().handle.is_none() {
            return false;
        }
        let settings = self.get().settings.for_core();
        let is_busy = self.get_mut().with_map(|map| map.is_busy(settings));
        is_busy || self.has_new_bounds() || self.has_outdated_tiles()
    }

    /// Whether some of the tiles that its settings call for are missing.
    pub fn lacks_tiles(&self) -> bool {
        let settings = self.get().settings.for_core();
        let lacks_tiles = self.get_mut().with_map(|map| map.lacks_tiles(settings));
        lacks_tiles || self.has_new_bounds()
    }

    /// Whether some tile is known to be behind the level, or may be.
    pub fn has_outdated_tiles(&self) -> bool {
        let state = &mut *self.get_mut();
        let settings = state.settings.for_baking();
        state.with_map(|map| map.has_pending_tiles())
            || state
                .ground
                .as_ref()
                .is_some_and(|ground| ground.has_changes_on(|layers| settings.heeds(layers)))
    }

    /// A 2D floor seems endless, so a goal beyond its end would be a riddle. `goal` is in metres.
    pub fn warn_if_beyond_the_mesh(&self, goal: Vec3) {
        let map = &mut *self.get_mut();
        let is_limited =
            map.settings.bounds(Affine3A::IDENTITY).is_some() || map.settings.bubble_radius > 0.0;
        let is_beyond = |map: &mut NavMap| {
            let mesh = map.mesh();
            mesh.settings.has_endless_floor() && !mesh.is_baked(mesh.settings.tile_at(goal))
        };
        if !is_limited && map.with_map(is_beyond) {
            self.warnings.once("bake_bounds", "beyond", || {
                format!("is empty, so the mesh ends a little beyond the colliders and tiles, and an agent's goal at {} is outside it. Set bake_bounds to take in the whole level.", D::from_metres(goal).to_variant())
            });
        }
    }

    /// `bake_bounds` moves with the node.
    fn has_new_bounds(&self) -> bool {
        if !self.is_in_tree() {
            return false;
        }
        let bounds = self.get().settings.bounds(D::placement(&self.node));
        self.get_mut().with_map(|map| map.has_other_bounds(bounds))
    }
}
