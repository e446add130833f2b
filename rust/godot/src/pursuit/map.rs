//! A map's state, its tick and its signals.

use super::features::Features;
use super::map_baking::{Baking, Scene};
use super::map_drawing::MapDrawing;
use super::pursuit_map::SearchMode;
use crate::class::rules::exact;
use crate::class::{Behaviour, EnumValue, Instance, Lifecycle, Shared, setup};
use crate::debug::is_shown;
use crate::engine::ticker::{Enrolment, Phase, Ticked};
use crate::engine::{Geometry, Queries, ThreeD, cached_name, in_editor};
use crate::mirror::region_from;
use godot::prelude::*;
use prowl_core::glam::{Affine3A, Vec3};
use prowl_core::pursuit::{self, BakeSettings, Crowd, Cuboid, NavMesh, Planner};
use std::rc::Rc;

/// The nodes that a map's agents may expand in one tick between them: about a millisecond's work.
const SEARCH_BUDGET: usize = 6000;
/// What a plan counts for besides its nodes.
const PLAN_OVERHEAD: usize = 60;

pub struct Settings {
    pub collision_mask: u32,
    pub bubble_radius: f64,
    pub bake_bounds: Aabb,
    pub search_mode: EnumValue<SearchMode>,
    pub agent_radius: f64,
    pub agent_height: f64,
    pub max_step: f64,
    pub max_slope: f64,
    pub max_jump_distance: f64,
    pub max_drop_height: f64,
    pub max_climb_height: f64,
    pub cell_size: f64,
    pub cell_height: f64,
    pub tile_size: f64,
    pub show_debug: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let bake = BakeSettings::default();
        Self {
            collision_mask: bake.mask,
            bubble_radius: 0.0,
            bake_bounds: Aabb::default(),
            search_mode: EnumValue::new(pursuit::SearchMode::default() as i64),
            agent_radius: exact(bake.agent_radius),
            agent_height: exact(bake.agent_height),
            max_step: exact(bake.max_step),
            max_slope: exact(bake.max_slope),
            max_jump_distance: exact(bake.max_jump_distance),
            max_drop_height: exact(bake.max_drop_height),
            max_climb_height: exact(bake.max_climb_height),
            cell_size: exact(bake.cell_size),
            cell_height: exact(bake.cell_height),
            tile_size: exact(bake.tile_size),
            show_debug: false,
        }
    }
}

impl Settings {
    /// The box that is baked, for a map with this transform. `None` is everything.
    pub fn bounds(&self, placement: Affine3A) -> Option<Cuboid> {
        let [center, size] =
            [self.bake_bounds.center(), self.bake_bounds.size].map(ThreeD::to_core);
        Cuboid::new(
            placement * Affine3A::from_translation(center) * Affine3A::from_scale(size / 2.0),
        )
    }

    /// A property, and how it will disappoint.
    pub fn flaws(&self) -> Vec<(&'static str, String)> {
        let (bake, size) = (self.for_baking(), self.bake_bounds.size);
        let is_flat = size != Vector3::ZERO && size.x.min(size.y).min(size.z) == 0.0;
        let flat = is_flat.then(|| {
            (
                "bake_bounds",
                "has no volume, so everything is baked. Give it a size along all three axes."
                    .to_owned(),
            )
        });
        let fault = bake.fault().map(|(name, cause)| (name, cause + " Nothing is baked."));
        fault
            .map_or_else(|| bake.coarseness(), |fault| vec![fault])
            .into_iter()
            .chain(flat)
            .collect()
    }

    pub fn for_baking(&self) -> BakeSettings {
        BakeSettings {
            agent_radius: self.agent_radius as f32,
            agent_height: self.agent_height as f32,
            max_step: self.max_step as f32,
            max_slope: self.max_slope as f32,
            cell_size: self.cell_size as f32,
            cell_height: self.cell_height as f32,
            tile_size: self.tile_size as f32,
            mask: self.collision_mask,
            max_jump_distance: self.max_jump_distance as f32,
            max_drop_height: self.max_drop_height as f32,
            max_climb_height: self.max_climb_height as f32,
        }
    }
}

#[derive(Default)]
pub struct MapState {
    pub settings: Settings,
    pub mesh: NavMesh,
    pub planner: Planner,
    pub crowd: Crowd,
    /// Where agents want to go, while tiles are still to come.
    pub goals: Vec<Vec3>,
    pub is_ready: bool,
    /// While it is in the tree; in the editor, only while it is drawn.
    pub baking: Option<Baking>,
    features: Option<Rc<Features>>,
    /// The longest that any agent had waited to plan, in the last tick and in this one.
    longest_waits: [u32; 2],
    drawing: MapDrawing,
    enrolment: Option<Enrolment>,
}

impl MapState {
    pub fn is_in(&self, world: &Rc<Features>) -> bool {
        self.features.as_ref().is_some_and(|own| Rc::ptr_eq(own, world))
    }

    pub fn is_baking(&self) -> bool {
        self.features.is_some()
            && self.baking.as_ref().is_none_or(|baking| baking.is_busy(&self.settings))
    }

    /// Tiles baked, and the seconds that threads spent on them.
    pub fn work_done(&self) -> (i64, f64) {
        self.baking
            .as_ref()
            .map_or((0, 0.0), |baking| (baking.streamer.tiles_baked, baking.streamer.bake_seconds))
    }

    /// Whether an agent that has waited this many ticks may plan now. Those who waited longest go first.
    pub fn grants_plan(&mut self, waited: u32) -> bool {
        let granted = self.planner.work < SEARCH_BUDGET && waited >= self.longest_waits[0] / 2;
        if granted {
            self.planner.work += PLAN_OVERHEAD;
        } else {
            self.longest_waits[1] = self.longest_waits[1].max(waited + 1);
        }
        granted
    }
}

impl Drop for MapState {
    fn drop(&mut self) {
        self.mesh.reset(BakeSettings::default());
    }
}

impl Behaviour for MapState {
    type Node = Node3D;

    fn on_lifecycle(this: &Shared<Self>, event: Lifecycle) {
        let world = this.is_in_tree().then(|| Features::of(ThreeD::space_of(&this.node)));
        let mut map = this.get_mut();
        if matches!(event, Lifecycle::Entered | Lifecycle::Left)
            && !world.as_ref().is_some_and(|world| map.is_in(world))
        {
            world.iter().for_each(|world| drop(world.add_map(this)));
            (map.features, map.baking, map.drawing) = (world, None, MapDrawing::default());
            map.is_ready = false;
        }
        // It bakes behind a paused loading screen too.
        Enrolment::keep(&mut map.enrolment, this.is_in_tree(), Phase::Maps, this);
    }

    fn on_settings_changed(this: &Shared<Self>) {
        let mut map = this.get_mut();
        let is_forward = map.settings.search_mode.0 == pursuit::SearchMode::Forward as i64;
        map.planner.mode = if is_forward {
            pursuit::SearchMode::Forward
        } else {
            pursuit::SearchMode::Bidirectional
        };
    }

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        let settings = &this.get().settings;
        settings
            .flaws()
            .into_iter()
            .map(|(name, cause)| format!("{name} {cause}"))
            .chain(setup::empty_mask(settings.collision_mask))
            .collect()
    }
}

impl Instance<MapState> {
    /// Whether a query's points are usable; warns if not.
    pub fn accepts(&self, method: &'static str, points: &[Vector3]) -> bool {
        self.warnings.check(
            method,
            points.iter().all(|point| point.length_squared().is_finite()),
            "finite arguments",
        )
    }

    pub fn invalidate(&self, aabb: Aabb) {
        let region = region_from(aabb);
        self.warnings.check("invalidate", region.is_some(), "a finite box");
        if let Some((region, baking)) = region.zip(self.get_mut().baking.as_mut()) {
            baking.invalidate(region);
        }
    }
}

impl Ticked for Instance<MapState> {
    fn tick(self: Rc<Self>, delta: f64) {
        let mut guard = self.get_mut();
        let map = &mut *guard;
        let Some(features) = map.features.clone() else { return };
        let is_drawn = is_shown(map.settings.show_debug, self.id());
        if !is_drawn {
            map.drawing = MapDrawing::default();
            if in_editor() {
                return map.baking = None;
            }
        }
        if map.baking.as_ref().is_none_or(|baking| !baking.suits(&map.settings)) {
            map.baking = Some(Baking::start(&self, &features, &map.settings, &mut map.mesh));
            map.planner.roads = Default::default();
            map.drawing = MapDrawing::default();
        }
        let Some(baking) = &mut map.baking else { return };
        let placement = ThreeD::global_transform(&self.node);
        let origin = Vec3::from(placement.translation);
        let feet = map.crowd.walkers.iter().map(|(_, walker)| walker.feet);
        let scene = Scene {
            agents: &Vec::from_iter(feet.chain(in_editor().then_some(origin))),
            goals: &std::mem::take(&mut map.goals),
            origin,
            bounds: map.settings.bounds(placement),
            delta,
        };
        let report =
            baking.tick(&mut map.mesh, &mut map.planner, &map.settings, scene, &self.warnings);
        map.crowd.index();
        (map.planner.work, map.longest_waits) = (0, [map.longest_waits[1], 0]);
        if is_drawn {
            map.drawing.update(self.as_node(), &map.mesh, baking, &map.crowd, &report.changed);
        }
        let (was_ready, [done, awaited]) = (map.is_ready, map.mesh.first_bakes());
        let progress = [done, done + awaited].map(|count| count as i64);
        map.is_ready |= baking.has_baked_all();
        let is_ready = map.is_ready;
        drop(guard);

        if !was_ready && !report.finished.is_empty() {
            self.emit(cached_name!(c"bake_progressed"), &progress.map(|count| count.to_variant()));
        }
        // A handler may have taken the map out of the tree.
        if is_ready && !was_ready && self.get().is_ready {
            self.emit(cached_name!(c"baked"), &[]);
        }
        for (_, bounds) in report.changed.iter().filter(|_| was_ready) {
            let size: Vec3 = bounds.extents();
            self.emit(
                cached_name!(c"tiles_changed"),
                &[Aabb::new(ThreeD::to_engine(bounds.mins), ThreeD::to_engine(size)).to_variant()],
            );
        }
    }
}
