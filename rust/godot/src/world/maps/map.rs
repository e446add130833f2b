//! A map's state, its tick and its signals.

use super::baked_data::BakedData;
use super::drawing::MapDrawing;
use super::ground::SceneGround;
use super::properties::MapProperties;
use crate::class::{Instance, Row, Shared, Warnings, in_editor, instance_id};
use crate::ffi::cached_name;
use crate::scene::colliders::Colliders;
use crate::world::WorldDimension;
use crate::world::{Handle, PerDimension, Space, world};
use godot::prelude::*;
use prowl_core::base::{NodeId, Random};
use prowl_core::glam::Vec3;
use prowl_core::nav::mesh::{BakeFault, FloorSource};
use prowl_core::nav::world::{
    BakeTiming, MAX_PLATFORM_TILES, MAX_TILES, MapEvent, MapInput, MapKey, NavMap,
};
use std::rc::Rc;

pub struct MapNode<D: WorldDimension> {
    pub settings: MapProperties<D>,
    pub baked_data: BakedData,
    pub handle: Option<Handle<D, MapKey>>,
    pub random: Random,
    /// A route's preview has asked for its mesh since the last tick.
    pub is_wanted: bool,
    /// The map while it has no handle.
    parked: Box<NavMap>,
    /// While it bakes, which in the editor is only while it is drawn or wanted.
    ground: Option<SceneGround<D>>,
    /// As the property was in the last tick.
    last_bounds: D::Bounds,
    drawing: MapDrawing,
}

impl<D: WorldDimension> Default for MapNode<D> {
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

impl<D: WorldDimension> MapNode<D> {
    /// `None` takes it out of any space.
    pub fn move_to(&mut self, space: Option<Rc<Space<D>>>) {
        if space.as_ref().map(|space| space.rid)
            == self.handle.as_ref().map(|handle| handle.space.rid)
        {
            return;
        }
        (self.ground, self.drawing) = (None, MapDrawing::default());
        if let Some(Handle { space, key }) = self.handle.take() {
            *self.parked = space.nav.borrow_mut().remove_map(key).unwrap_or_default();
        }
        if let Some(space) = space {
            let key = space.nav.borrow_mut().add_map(std::mem::take(&mut self.parked));
            self.handle = Some(Handle { space, key });
            self.random.seed(world().repeatability.get().seed);
        }
    }

    pub fn with_map<T>(&mut self, work: impl FnOnce(&mut NavMap) -> T) -> T {
        let mut nav =
            self.handle.as_ref().map(|handle| (handle.space.nav.borrow_mut(), handle.key));
        work(nav.as_mut().and_then(|(nav, key)| nav.map_mut(*key)).unwrap_or(&mut self.parked))
    }

    pub fn colliders(&self) -> Option<&D::Colliders> {
        Some(&self.ground.as_ref()?.colliders)
    }

    fn step(&mut self, node: &Instance<Self>, delta: f64) -> Vec<MapEvent> {
        let Some(Handle { space, key }) = &self.handle else { return Vec::new() };
        let (nav, is_drawn) =
            (&mut *space.nav.borrow_mut(), node.is_shown(self.settings.show_debug));
        if !is_drawn {
            self.drawing = MapDrawing::default();
            if in_editor() && !std::mem::take(&mut self.is_wanted) && !self.settings.is_recording {
                self.ground = None;
                nav.map_mut(*key).into_iter().for_each(NavMap::stop_baking);
                return Vec::new();
            }
        }
        let placement = D::placement(&node.node);
        let origin = Vec3::from(placement.translation);
        let is_deterministic = world().repeatability.get().is_deterministic && !in_editor();
        let saved = self.baked_data.read();
        saved.and_then(Result::err).inspect(|&fault| warn_of_bake(fault, &node.warnings));
        let input = MapInput {
            saved: saved.and_then(Result::ok),
            settings: self.settings.for_core(),
            bounds: self.settings.bounds(placement),
            origin,
            agents: &Vec::from_iter(
                space
                    .crowd
                    .borrow()
                    .positions_on(*key)
                    .chain(D::world().horde_targets_on(node.id()))
                    .chain(in_editor().then_some(origin)),
            ),
            delta,
            timing: if is_deterministic { BakeTiming::Fixed } else { BakeTiming::Free },
        };
        let ground = self.ground.get_or_insert_with(|| SceneGround::new(space.colliders()));
        let has_floors = self.settings.floor_source == FloorSource::Navigation;
        ground.colliders.want_markings(has_floors, &self.settings.cost_layer);
        let events = nav.step(*key, &input, ground);
        if let Some(map) = nav.map(*key).filter(|_| events.contains(&MapEvent::Baked)) {
            let sideways = nav.doors().filter(|(_, door)| door.is_sideways(map.mesh()));
            for door in sideways.filter_map(|(node, _)| D::world().doors.find(node)) {
                door.warnings.once("rotation", "sideways", || {
                    "leaves it along the passage, so paths lead past it. Turn it by 90°.".to_owned()
                });
            }
        }
        let paint = &self.settings.cost_layer;
        if events.contains(&MapEvent::Baked)
            && !paint.is_empty()
            && ground.colliders.lacks_paint(paint)
        {
            node.warnings.once("cost_layer", "unknown", || {
                format!("is \"{paint}\", but no TileSet in the level has a custom data layer of that name.")
            });
        }
        let has_new_bounds =
            std::mem::replace(&mut self.last_bounds, self.settings.bake_bounds) != self.last_bounds;
        if has_new_bounds || events.contains(&MapEvent::Restarted) {
            self.settings
                .flaws()
                .into_iter()
                .for_each(|(name, cause)| node.warnings.once(name, "flaw", || cause));
        }
        events.iter().for_each(|event| warn_of::<D>(event, &input, &node.warnings));
        if let Some(map) = nav.map(*key).filter(|_| is_drawn) {
            self.drawing.update::<D>(node.as_node(), map, nav.features(), &input, &events);
        }
        events
    }
}

/// In the editor a bake is outdated by any edit, and a node's own warnings tell of the other faults.
fn warn_of_bake(fault: BakeFault, warnings: &Warnings) {
    if !in_editor() {
        warnings.once("baked_data", "fault", || {
            format!("{fault}, so the level is baked afresh. Select the map in the editor and press Bake, or clear it.")
        });
    }
}

fn warn_of<D: WorldDimension>(event: &MapEvent, input: &MapInput, warnings: &Warnings) {
    match *event {
        MapEvent::TileProblem(key, problem) => {
            let (center, problem) = (input.settings.bake.tile_bounds(key).center() * D::METRE, problem.description());
            let axis = if D::IS_3D { "z" } else { "y" };
            warnings.once("the tile", problem, || format!("at x = {:.0}, {axis} = {:.0} {problem}.", center.x, center.z));
        }
        MapEvent::PlatformTooLarge(node) => {
            D::world().platforms.find(node).inspect(|platform| platform.warnings.once("its body", "size", || {
                let bake = &input.settings.bake;
                let tile = bake.plane.map_or(48.0 * bake.cell_size, |_| bake.tile_size);
                let side = format!("{:.0} {}", (MAX_PLATFORM_TILES as f32).sqrt() * tile * D::METRE, D::UNIT);
                format!("covers more than about {side} by {side}, and has no mesh. Split it into several platforms.")
            }));
        }
        MapEvent::SavedBakeFault(fault) => warn_of_bake(fault, warnings),
        MapEvent::Overfull => warnings.once("bubble_radius", "size", || {
            format!("is 0, but the level has more than {MAX_TILES} tiles, and some ground was left out. Set it above 0, or set bake_bounds.")
        }),
        MapEvent::Empty { has_colliders } if !in_editor() => {
            let place = if input.bounds.is_some() { " in bake_bounds" } else { "" };
            warnings.once("the mesh", "empty", || if input.settings.bake.has_endless_floor() {
                format!("is empty, because the colliders on the layers of collision_mask cover everything{place}. Take the floor's layer out of the mask.")
            } else if !D::IS_3D {
                format!("is empty, because floor_source is NAVIGATION and no painted tile or NavigationRegion2D{place} is wider than twice agent_radius. Paint some, or choose EVERYWHERE.")
            } else if has_colliders {
                format!("is empty, because no collider{place} has room to stand on. Check that floors face up and are wider than twice agent_radius.")
            } else {
                format!("is empty, because there are no colliders{place} on the layers of collision_mask. A visible mesh is not enough: give the level static bodies, or switch on use_collision for CSG shapes.")
            });
        }
        _ => {}
    }
}

impl<D: WorldDimension> PerDimension<D> {
    /// The one that a node has chosen, or else the first in its space.
    pub fn map_for(
        &self,
        chosen: Option<NodeId>,
        space: Option<&Rc<Space<D>>>,
    ) -> Option<Shared<MapNode<D>>> {
        if let Some(chosen) = chosen.filter(|&id| instance_id(id).lookup_validity()) {
            return self.maps.find(chosen);
        }
        let (space, first) = (space?, space?.nav.borrow().first_map()?);
        let is_first =
            |handle: &Handle<D, MapKey>| handle.key == first && Rc::ptr_eq(&handle.space, space);
        let rows = self.maps.rows();
        rows.values()
            .find(|row| row.state.handle.as_ref().is_some_and(is_first))
            .map(|row| row.node.clone())
    }

    /// Maps bake behind a paused loading screen too.
    pub fn step_maps(&self, delta: f64) {
        let step = |Row { state, node, .. }: &mut Row<MapNode<D>>| {
            (node.clone(), state.with_map(|map| map.is_ready()), state.step(node, delta))
        };
        let stepped = Vec::from_iter(self.maps.rows_mut().values_mut().map(step));
        for (node, was_ready, events) in stepped {
            events.into_iter().for_each(|event| node.announce_event(event, was_ready));
        }
    }
}

impl<D: WorldDimension> Instance<MapNode<D>> {
    fn announce_event(&self, event: MapEvent, was_ready: bool) {
        match event {
            MapEvent::Progressed { done, total } => {
                self.emit(cached_name!(c"bake_progressed"), vslice![done as i64, total as i64])
            }
            // A handler may have taken the map out of the tree.
            MapEvent::Baked if self.is_ready() => self.emit(cached_name!(c"baked"), &[]),
            MapEvent::TileChanged(_, bounds) if was_ready => {
                let bounds =
                    D::bounds_to_engine(bounds.mins * D::METRE, bounds.extents() * D::METRE);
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
            || state.ground.as_ref().is_some_and(|ground| ground.has_changes_on(&settings))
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
