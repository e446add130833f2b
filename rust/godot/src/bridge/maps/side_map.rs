//! A side view's map: its state, its tick and its signals.

use super::air::{AirGround, has_air};
use super::baked_data::BakedData;
use super::ground::{ExtraGrounds, SceneGround};
use super::lookup::find_map;
use super::side_properties::SideMapProperties;
use super::warnings::{
    warn_of_bake, warn_of_side_event, warn_of_too_many_sizes, warn_of_unknown_cost_layer,
};
use crate::bridge::simulation::simulation;
use crate::bridge::space::{Space, SpaceHandle};
use crate::class::{Instance, Row, Shared, ancestor_ids, in_editor, table};
use crate::ffi::cached_name;
use crate::scene::colliders::Colliders;
use crate::scene::drawing::SideDrawing;
use crate::scene::outlines::FlatScene;
use crate::scene::{TwoD, Units};
use godot::prelude::*;
use prowl_core::agent::locomotion::{Asker, MapId, MapKind, SideMapKey};
use prowl_core::base::{NodeId, Random};
use prowl_core::glam::Vec3;
use prowl_core::nav::air::{AirInput, AirWorld};
use prowl_core::nav::mesh::BakeFault;
use prowl_core::nav::query::Path;
use prowl_core::nav::side::{SideEvent, SideMapInput, SideWorld};
use prowl_core::nav::world::{BakeTiming, Ground, NavMap};
use std::cell::RefMut;
use std::rc::Rc;

pub struct SideMapNode {
    pub settings: SideMapProperties,
    pub baked_data: BakedData,
    /// The editor's Bake button is waiting for the map.
    pub is_recording: bool,
    pub random: Random,
    /// A route's preview has asked for the floors since the last tick.
    pub is_wanted: bool,
    handle: Option<SpaceHandle<Space<TwoD>, SideMapKey>>,
    /// `Some` while the map bakes, which in the editor is only while it is drawn or wanted.
    ground: Option<SceneGround<TwoD>>,
    extra_grounds: ExtraGrounds<TwoD>,
    air_ground: AirGround<TwoD>,
    /// The floors for each size that the map had then have been baked once since the map entered the tree.
    is_ready: bool,
    drawing: SideDrawing,
}

table!(SideMapNode);

impl Default for SideMapNode {
    fn default() -> Self {
        Self {
            settings: SideMapProperties::default(),
            random: Random::with_seed(0),
            is_wanted: false,
            baked_data: BakedData::default(),
            is_recording: false,
            handle: None,
            ground: None,
            extra_grounds: ExtraGrounds::default(),
            air_ground: AirGround::default(),
            is_ready: false,
            drawing: SideDrawing::default(),
        }
    }
}

impl SideMapNode {
    /// The side view's map that has been `chosen`, or else the one in a world that is nearest to `user` in the tree.
    pub fn find(chosen: Option<NodeId>, world: Rid, user: &Node) -> Option<Shared<Self>> {
        Self::all().find(find_map::<TwoD>(MapKind::Side, chosen, world, user)?)
    }

    /// Starts afresh in a space. `None` takes the map out of any.
    pub fn move_to(&mut self, node: &Instance<Self>, space: Option<Rc<Space<TwoD>>>) {
        self.ground = None;
        self.extra_grounds = ExtraGrounds::default();
        self.air_ground = AirGround::default();
        self.is_ready = false;
        self.drawing = SideDrawing::default();
        if let Some(SpaceHandle { space, key }) = self.handle.take() {
            space.core().remove_side_map(key);
        }
        if let Some(space) = space {
            let key = space.core().add_side_map(node.id());
            if let Some(listing) = space.core().listing_mut(node.id()) {
                listing.ancestors = ancestor_ids(node.as_node());
            }
            self.handle = Some(SpaceHandle { space, key });
            self.random.seed(simulation().repeatability.seed);
            self.update_listing(node.id());
        }
    }

    /// Tells the map's space what size its own floors are for, and what they are made from.
    pub fn update_listing(&self, node: NodeId) {
        if let Some(SpaceHandle { space, .. }) = &self.handle {
            let space = &mut *space.core();
            space.set_usual_size(node, self.settings.usual_size());
            if let Some(listing) = space.listing_mut(node) {
                listing.mask = self.settings.collision_mask;
            }
        }
    }

    /// The map's space, and its own floors in that.
    pub fn own_floors(&self) -> Option<(Rc<Space<TwoD>>, MapId)> {
        let SpaceHandle { space, key } = self.handle.as_ref().filter(|_| self.ground.is_some())?;
        Some((space.clone(), MapId::Side(*key)))
    }

    /// The best path for an agent of the map's own size. It is in metres.
    pub fn find_path(&self, asker: &Asker, ends: [Vec3; 2]) -> Option<Path> {
        let (space, floors) = self.own_floors()?;
        space.core().find_path(floors, asker, ends)
    }

    /// Core's map. `None` until it has begun to bake. This borrows the whole simulation.
    pub fn world(&self) -> Option<RefMut<'static, SideWorld>> {
        let SpaceHandle { space, key } = self.handle.as_ref().filter(|_| self.ground.is_some())?;
        Some(RefMut::map(space.core(), |space| &mut space.side_maps[*key]))
    }

    /// For how many sizes of body the map has floors.
    pub fn size_count(&self, node: NodeId) -> usize {
        let Some(SpaceHandle { space, .. }) = &self.handle else { return 0 };
        space.core().listing(node).map_or(0, |listing| listing.sizes.keys().count())
    }

    /// The bytes of a saved bake of the floors for all sizes, and of the air.
    pub fn save_bake(&self, node: NodeId) -> Option<Vec<u8>> {
        let space = self.handle.as_ref()?.space.core();
        let floors = space.listing(node)?.sizes.keys().filter_map(|size| match size {
            MapId::Side(key) => Some(space.side_maps[key].map.saved_entries()),
            _ => None,
        });
        let air = space.air_maps.of(node).flat_map(AirWorld::saved_entries);
        Some(NavMap::save_bake([], floors.flatten().chain(air).collect()))
    }

    /// How many floors of the map's own size, and tiles of its air, have been taken from `baked_data`.
    pub fn tiles_loaded(&self, node: NodeId) -> i64 {
        let Some(SpaceHandle { space, key }) = &self.handle else { return 0 };
        let space = space.core();
        let air: usize = space.air_maps.of(node).map(AirWorld::tiles_loaded).sum();
        space.side_maps[*key].map.floors_loaded() as i64 + air as i64
    }

    pub fn colliders(&self) -> Option<&FlatScene> {
        Some(&self.ground.as_ref()?.colliders)
    }

    pub fn is_ready(&self) -> bool {
        self.is_ready
    }

    /// Whether the map has yet to catch up with its level or its properties.
    pub fn is_baking(&self, node: NodeId) -> bool {
        let Some((SpaceHandle { space, key }, ground)) =
            self.handle.as_ref().zip(self.ground.as_ref())
        else {
            return self.handle.is_some();
        };
        if self.air_ground.is_busy(space, node) {
            return true;
        }
        let space = space.core();
        let world = &space.side_maps[*key];
        let is_at_work = |size: MapId| matches!(size, MapId::Side(key) if space.side_maps[key].map.is_baking() || !space.is_ready(size));
        space.listing(node).is_some_and(|listing| listing.sizes.keys().any(is_at_work))
            || *world.map.parameters() != self.settings.parameters()
            || ground.has_changes_on(|layers| {
                layers & (self.settings.collision_mask | self.settings.hazard_mask) != 0
            })
    }

    fn step(&mut self, node: &Instance<Self>, delta: f64) {
        let Some(SpaceHandle { space, key }) = &self.handle else { return };
        let is_drawn = node.is_shown(self.settings.show_debug);
        if !is_drawn {
            self.drawing = SideDrawing::default();
            if in_editor() && !std::mem::take(&mut self.is_wanted) && !self.is_recording {
                if self.ground.take().is_some() {
                    space.core().side_maps[*key] = SideWorld::default();
                    self.is_ready = false;
                }
                return;
            }
        }
        let Some(ground) = &mut self.ground else {
            // The copy of the colliders fills before the next tick's maps.
            let ground = self.ground.insert(SceneGround::new(space));
            ground.watch(self.settings.collision_mask);
            self.settings.ask_for_colliders(&ground.colliders);
            return;
        };
        self.settings.ask_for_colliders(&ground.colliders);
        let paint = &self.settings.cost_layer;
        if !self.is_ready && !paint.is_empty() && ground.colliders.lacks_paint(paint) {
            warn_of_unknown_cost_layer(paint, &node.warnings);
        }
        let saved = self
            .baked_data
            .read()
            .and_then(|read| read.inspect_err(|&fault| warn_of_bake(fault, &node.warnings)).ok());
        let input = SideMapInput {
            saved,
            parameters: self.settings.parameters(),
            origin: TwoD::position_in_metres(&node.node),
            delta: delta as f32,
        };
        let extras =
            self.extra_grounds.review(space, node.id(), self.settings.collision_mask, input.delta);
        let shared = space;
        let mut core = space.core();
        let space = &mut *core;
        let mut are_extras_ready = true;
        for (floors, size, ground) in extras {
            let MapId::Side(key) = floors else { continue };
            let input = SideMapInput { parameters: self.settings.parameters_for(size), ..input };
            space.side_maps[key].step(&input, &space.nav, ground);
            are_extras_ready &= space.is_ready(floors);
        }
        warn_of_too_many_sizes(space.listing(node.id()), &node.warnings);
        let mut events = space.side_maps[*key].step(&input, &space.nav, ground);
        drop(core);
        // A side view's tiles are quick, and its floors too are ready in the tick after an edit.
        let air = AirInput {
            delta: input.delta,
            timing: BakeTiming::Prompt,
            saved,
            ..AirInput::default()
        };
        are_extras_ready &= self.air_ground.step(
            shared,
            (node.id(), self.settings.collision_mask),
            &air,
            input.delta,
        );
        events.retain(|event| !matches!(event, SideEvent::Empty) || !has_air(shared, node.id()));
        let space = &*shared.core();
        let world = &space.side_maps[*key];
        let is_outdated = world.map.floors_loaded() == 0 && world.map.floors().next().is_some();
        if saved.is_some() && events.contains(&SideEvent::Baked) && is_outdated {
            warn_of_bake(BakeFault::Outdated, &node.warnings);
        }
        self.is_ready |= world.map.is_ready() && are_extras_ready;
        for &event in events.iter().filter(|_| !in_editor()) {
            warn_of_side_event(event, &world.map, &space.nav, &node.warnings);
        }
        if is_drawn {
            self.drawing.update(&node.node, &world.map);
        }
    }
}

/// Maps bake behind a paused loading screen too.
pub fn step_side_maps(delta: f64) {
    let is_repeatable = simulation().repeatability.is_deterministic && !in_editor();
    let mut baked = Vec::new();
    for Row { state, node, is_running, .. } in SideMapNode::all().rows_mut().values_mut() {
        if !*is_running && is_repeatable && state.is_ready() {
            continue;
        }
        let was_ready = state.is_ready;
        state.step(node, if *is_running { delta } else { 0.0 });
        if state.is_ready && !was_ready {
            baked.push(node.clone());
        }
    }
    // A handler may take a later map out of the tree.
    for node in baked.into_iter().filter(|node| node.is_ready()) {
        node.emit(cached_name!(c"baked"), &[]);
    }
}

impl Instance<SideMapNode> {
    pub fn is_ready(&self) -> bool {
        self.get().is_ready()
    }

    pub fn is_baking(&self) -> bool {
        self.get().is_baking(self.id())
    }
}
