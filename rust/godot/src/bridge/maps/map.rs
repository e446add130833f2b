//! A map's state, its tick and its signals.

use super::air::{AirGround, has_air};
use super::baked_data::BakedData;
use super::ground::{ExtraGrounds, SceneGround};
use super::lookup::find_map;
use super::properties::MapProperties;
use super::warnings::{
    warn_of_bake, warn_of_mesh_event, warn_of_sideways_doors, warn_of_too_many_sizes,
    warn_of_unknown_cost_layer,
};
use crate::bridge::simulation::simulation;
use crate::bridge::space::{Space, SpaceHandle};
use crate::class::{Instance, Row, Shared, ancestor_ids, in_editor, table};
use crate::ffi::cached_name;
use crate::scene::Dimension;
use crate::scene::colliders::Colliders;
use crate::scene::drawing::MapDrawing;
use godot::prelude::*;
use prowl_core::agent::locomotion::{MapKind, SpaceKey};
use prowl_core::base::{NodeId, Random};
use prowl_core::glam::Vec3;
use prowl_core::nav::air::{AirInput, AirWorld};
use prowl_core::nav::mesh::FloorSource;
use prowl_core::nav::mesh::SavedEntry;
use prowl_core::nav::world::{BakeTiming, MapEvent, MapInput, MapKey, MapSettings, NavMap};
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
    extra_grounds: ExtraGrounds<D>,
    air_ground: AirGround<D>,
    /// Each mesh that the map had then has been baked once since the map entered the tree.
    is_ready: bool,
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
            extra_grounds: ExtraGrounds::default(),
            air_ground: AirGround::default(),
            is_ready: false,
            last_bounds: D::Bounds::default(),
            drawing: MapDrawing::default(),
        }
    }
}

table!(MapNode<D: Dimension>);

impl<D: Dimension> MapNode<D> {
    /// The navmesh that has been `chosen`, or else the one in a world that is nearest to `user` in the tree.
    pub fn find(chosen: Option<NodeId>, world: Rid, user: &Node) -> Option<Shared<Self>> {
        Self::all().find(find_map::<D>(MapKind::Mesh, chosen, world, user)?)
    }

    /// Puts the map in a space. `None` takes it out of any.
    pub fn move_to(&mut self, node: &Instance<Self>, space: Option<Rc<Space<D>>>) {
        if space.as_ref().map(|space| space.rid)
            == self.handle.as_ref().map(|handle| handle.space.rid)
        {
            return;
        }
        self.ground = None;
        self.extra_grounds = ExtraGrounds::default();
        self.air_ground = AirGround::default();
        self.is_ready = false;
        self.drawing = MapDrawing::default();
        if let Some(SpaceHandle { space, key }) = self.handle.take() {
            *self.parked = space.core().remove_map(key).unwrap_or_default();
        }
        if let Some(space) = space {
            let key = space.core().add_map(node.id(), std::mem::take(&mut self.parked));
            if let Some(listing) = space.core().listing_mut(node.id()) {
                listing.ancestors = ancestor_ids(node.as_node());
            }
            self.handle = Some(SpaceHandle { space, key });
            self.random.seed(simulation().repeatability.seed);
            self.update_listing(node);
        }
    }

    /// Tells the map's space what the map covers, and what size its own mesh is for.
    pub fn update_listing(&self, node: &Instance<Self>) {
        let Some(SpaceHandle { space, .. }) = &self.handle else { return };
        let space = &mut *space.core();
        space.set_usual_size(node.id(), self.settings.usual_size());
        if let Some(listing) = space.listing_mut(node.id()) {
            listing.mask = self.settings.collision_mask;
            listing.bounds = self.settings.bounds(D::placement(&node.node));
        }
    }

    /// Runs `work` on each of the map's meshes with its settings. The map's own comes first.
    pub fn with_meshes<T>(
        &self,
        node: NodeId,
        work: impl FnOnce(&[(&NavMap, MapSettings)]) -> T,
    ) -> T {
        let settings = self.settings.for_core();
        let Some(SpaceHandle { space, key }) = &self.handle else {
            return work(&[(&self.parked, settings)]);
        };
        let space = &*space.core();
        let extras = space.listing(node).into_iter().flat_map(|listing| listing.sizes.extras());
        let extras =
            extras.filter_map(|(mesh, size)| Some((mesh.mesh_key()?, settings.for_size(size))));
        let all = [(*key, settings)].into_iter().chain(extras);
        work(&Vec::from_iter(
            all.filter_map(|(key, settings)| Some((space.nav.map(key)?, settings))),
        ))
    }

    /// Runs `work` on core's map, with the whole simulation borrowed.
    pub fn with_map<T>(&mut self, work: impl FnOnce(&mut NavMap) -> T) -> T {
        let mut held = self.handle.as_ref().map(|handle| (handle.space.core(), handle.key));
        let map = held.as_mut().and_then(|(space, key)| space.nav.map_mut(*key));
        work(map.unwrap_or(&mut self.parked))
    }

    /// The tiles of the map's air maps, for a saved bake.
    pub fn air_tiles(&self, node: NodeId) -> Vec<SavedEntry> {
        let Some(SpaceHandle { space, .. }) = &self.handle else { return Vec::new() };
        space.core().air_maps.of(node).flat_map(AirWorld::saved_entries).collect()
    }

    /// The sum of some count over the map's air maps.
    pub fn count_in_air(&self, node: NodeId, count: impl Fn(&AirWorld) -> usize) -> i64 {
        self.handle.as_ref().map_or(0, |handle| {
            handle.space.core().air_maps.of(node).map(count).sum::<usize>() as i64
        })
    }

    fn is_mapping_air(&self, node: NodeId) -> bool {
        self.handle.as_ref().is_some_and(|handle| self.air_ground.is_busy(&handle.space, node))
    }

    pub fn colliders(&self) -> Option<&D::Colliders> {
        Some(&self.ground.as_ref()?.colliders)
    }

    fn step(
        &mut self,
        node: &Instance<Self>,
        horde_targets: &impl Fn((SpaceKey, MapKey)) -> Vec<Vec3>,
        delta: f64,
    ) -> Vec<MapEvent> {
        self.update_listing(node);
        let is_drawn = node.is_shown(self.settings.show_debug);
        if !is_drawn {
            self.drawing = MapDrawing::default();
            if in_editor() && !std::mem::take(&mut self.is_wanted) && !self.settings.is_recording {
                self.ground = None;
                self.extra_grounds = ExtraGrounds::default();
                self.air_ground = AirGround::default();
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
        // Only the Bake button needs the extra meshes in the editor.
        let idle_time =
            if in_editor() && !self.settings.is_recording { f32::MAX } else { delta as f32 };
        let extras =
            self.extra_grounds.review(space, node.id(), self.settings.collision_mask, idle_time);
        let (shared, space_key) = (space, space.key);
        let mut core = space.core();
        let space = &mut *core;
        let placement = D::placement(&node.node);
        let origin = Vec3::from(placement.translation);
        let input = MapInput {
            saved: saved.and_then(Result::ok),
            settings: self.settings.for_core(),
            bounds: self.settings.bounds(placement),
            origin,
            agents: &[],
            delta,
            timing: if is_deterministic { BakeTiming::Fixed } else { BakeTiming::Free },
        };
        let mut centers = Vec::from_iter(in_editor().then_some(origin));
        let mut are_extras_ready = true;
        for (mesh, size, ground) in extras {
            let Some(key) = mesh.mesh_key() else { continue };
            let agents = &Vec::from_iter(
                space.crowd.positions_on(key).chain(horde_targets((space_key, key))),
            );
            // An extra mesh has the level's faults too, but the map's own tells of those.
            space.nav.step(
                key,
                &MapInput { settings: input.settings.for_size(size), agents, ..input },
                ground,
            );
            centers.extend(agents);
            if let Some(map) = space.nav.map_mut(key) {
                map.cover = self.settings.cover();
                map.set_search_mode(self.settings.search_mode);
                are_extras_ready &= map.is_ready();
            }
        }
        centers.extend(space.crowd.positions_on(*key).chain(horde_targets((space_key, *key))));
        let input = MapInput { agents: &centers, ..input };
        let mut events = space.nav.step(*key, &input, ground);
        drop(core);
        let air = AirInput {
            bounds: input.bounds,
            bubble_radius: input.settings.bubble_radius,
            delta: delta as f32,
            timing: input.timing,
            saved: input.saved,
        };
        are_extras_ready &= self.air_ground.step(
            shared,
            (node.id(), self.settings.collision_mask),
            &air,
            idle_time,
        );
        events.retain(|event| {
            !matches!(event, MapEvent::Empty { .. }) || !has_air(shared, node.id())
        });
        let space = &*shared.core();
        warn_of_too_many_sizes(space.listing(node.id()), &node.warnings);
        let Some(map) = space.nav.map(*key) else { return events };
        events.retain(|event| *event != MapEvent::Baked);
        if !self.is_ready && map.is_ready() && are_extras_ready {
            self.is_ready = true;
            events.push(MapEvent::Baked);
            warn_of_sideways_doors::<D>(&space.nav, map);
            if !paint.is_empty() && ground.colliders.lacks_paint(paint) {
                warn_of_unknown_cost_layer(paint, &node.warnings);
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

/// Maps bake behind a paused loading screen too. `horde_targets` gives the places besides its agents'
/// round which a mesh has to bake its bubble.
pub fn step_maps<D: Dimension>(
    delta: f64,
    horde_targets: impl Fn((SpaceKey, MapKey)) -> Vec<Vec3>,
) {
    let mut stepped = Vec::new();
    for Row { state, node, .. } in MapNode::<D>::all().rows_mut().values_mut() {
        let was_ready = state.is_ready;
        stepped.push((node.clone(), was_ready, state.step(node, &horde_targets, delta)));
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
        self.get().is_ready
    }

    /// Whether it has work in hand, or has been given some that its next tick will start.
    pub fn is_baking(&self) -> bool {
        if self.get().handle.is_none() {
            return false;
        }
        let is_busy = self.any_mesh(NavMap::is_busy);
        is_busy || self.has_new_bounds() || self.has_outdated_tiles()
    }

    /// Whether some of the tiles that its settings call for are missing.
    pub fn lacks_tiles(&self) -> bool {
        self.any_mesh(NavMap::lacks_tiles) || self.has_new_bounds()
    }

    fn any_mesh(&self, is_so: impl Fn(&NavMap, MapSettings) -> bool) -> bool {
        self.get().with_meshes(self.id(), |meshes| {
            meshes.iter().any(|&(map, settings)| is_so(map, settings))
        })
    }

    /// Whether some tile is known to be behind the level, or may be.
    pub fn has_outdated_tiles(&self) -> bool {
        let state = self.get();
        let settings = state.settings.for_baking();
        self.any_mesh(|map, _| map.has_pending_tiles())
            || state.is_mapping_air(self.id())
            || state
                .ground
                .as_ref()
                .is_some_and(|ground| ground.has_changes_on(|layers| settings.heeds(layers)))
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
