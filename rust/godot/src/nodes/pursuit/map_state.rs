//! A map's lifecycle, and the checks on what a game asks it. The answers are in metres.

use super::map_positions::{PositionQuestions, usual_speed};
use super::pursuit_bake::PursuitBake;
use super::pursuit_profile::PursuitProfile;
use crate::bridge::maps::MapNode;
use crate::bridge::{Space, simulation};
use crate::class::{Behaviour, EnumValue, Instance, Lifecycle, Shared, Table};
use crate::nodes::setup;
use crate::scene::Dimension;
use crate::scene::colliders::{Colliders, region_from};
use godot::prelude::*;
use prowl_core::base::Random;
use prowl_core::glam::Vec3;
use prowl_core::nav::graph::costs_for;
use prowl_core::nav::mesh::FloorSource;
use prowl_core::nav::query::{MeshQuery, Path, Planner, SearchMode as Mode};
use prowl_core::nav::world::NavMap;

impl<D: Dimension> Behaviour for MapNode<D> {
    type Node = D::Spatial;

    fn table() -> Option<&'static Table<Self>> {
        Some(Self::all())
    }

    fn on_lifecycle(this: &Shared<Self>, event: Lifecycle) {
        if matches!(event, Lifecycle::Entered | Lifecycle::Left) {
            this.get_mut().move_to(this, this.is_in_tree().then(|| Space::<D>::of(&this.node)));
        }
    }

    fn on_settings_changed(this: &Shared<Self>) {
        let mode = this.get().settings.search_mode;
        let cover = this.get().settings.cover();
        this.get_mut().with_map(|map| {
            map.set_search_mode(mode);
            map.cover = cover;
        });
        this.get().update_listing(this);
    }

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        let unreadable = this.get_mut().baked_data.setup_warning();
        let settings = &this.get().settings;
        let flaws = settings.flaws().into_iter().map(|(name, cause)| format!("{name} {cause}"));
        let needs_colliders = settings.floor_source == FloorSource::Everywhere;
        flaws
            .chain(unreadable)
            .chain(setup::empty_mask(settings.collision_mask).filter(|_| needs_colliders))
            .collect()
    }
}

impl<D: Dimension> Instance<MapNode<D>> {
    pub fn search_mode<E>(&self) -> EnumValue<E> {
        EnumValue::new(self.get().settings.search_mode as i64)
    }

    pub fn set_search_mode<E>(&self, mode: EnumValue<E>) {
        self.get_mut().settings.search_mode =
            if mode.0 == Mode::Forward as i64 { Mode::Forward } else { Mode::Bidirectional };
    }

    pub fn floor_source<E>(&self) -> EnumValue<E> {
        EnumValue::new(self.get().settings.floor_source as i64)
    }

    pub fn set_floor_source<E>(&self, source: EnumValue<E>) {
        self.get_mut().settings.floor_source =
            [FloorSource::Everywhere, FloorSource::Navigation][source.0 as usize];
    }

    pub fn baked_data(&self) -> Option<Gd<PursuitBake>> {
        self.get().baked_data.resource.clone().map(Gd::cast)
    }

    pub fn set_baked_data(&self, bake: Option<Gd<PursuitBake>>) {
        // Freeing the old one can run its script.
        let _old = std::mem::replace(&mut self.get_mut().baked_data.resource, bake.map(Gd::upcast));
    }

    pub fn bake(&self) -> Option<Gd<PursuitBake>> {
        if !self.is_ready() {
            self.warnings.once("get_bake", "early", || "was called before the map was ready, and gives null. Wait for the baked signal.".to_owned());
            return None;
        }
        if self.lacks_tiles() {
            self.warnings.once("get_bake", "partial", || "was called while tiles were missing, and gives null. Wait until is_baking() is false.".to_owned());
            return None;
        }
        if self.has_outdated_tiles() {
            self.warnings.once("get_bake", "outdated", || "was called while tiles were being baked, and lacks their latest changes. Wait until is_baking() is false.".to_owned());
        }
        let air = self.get().air_tiles(self.id());
        let bytes = self.get().with_meshes(self.id(), |meshes| {
            NavMap::save_bake(meshes.iter().map(|&(map, _)| map), air)
        });
        Some(PursuitBake::of(&bytes))
    }

    pub fn statistics(&self) -> VarDictionary {
        let air_boxes = self.get().count_in_air(self.id(), |air| air.map.box_count());
        let air_loaded = self.get().count_in_air(self.id(), |air| air.tiles_loaded());
        self.get().with_meshes(self.id(), |meshes| {
            let maps = || meshes.iter().map(|&(map, _)| map);
            let dropped = || maps().flat_map(|map| map.mesh().dropped_tile_sizes());
            vdict! {
                "meshes" => meshes.len() as i64,
                "polygons" => maps().map(|map| map.mesh().polygon_count() as i64).sum::<i64>(),
                "air_boxes" => air_boxes, "dropped_tiles" => dropped().count() as i64,
                "largest_dropped_bytes" => dropped().max().unwrap_or(0) as i64,
                "tiles_loaded" => maps().map(NavMap::tiles_loaded).sum::<i64>() + air_loaded,
                "tiles_baked" => maps().map(|map| map.work_done().0).sum::<i64>(),
                "bake_seconds" => maps().map(|map| map.work_done().1).sum::<f64>(),
            }
        })
    }

    pub fn find_path(
        &self,
        ends: [D::Vector; 2],
        profile: Option<Gd<PursuitProfile>>,
    ) -> Option<Path> {
        let ends = ends.map(D::to_metres);
        let profile = profile.map(PursuitProfile::hold::<D>);
        if !self.accepts("find_path", &ends) {
            return None;
        }
        let state = &mut *self.get_mut();
        let colliders =
            state.handle.as_ref().and_then(|handle| handle.space.part::<D::Colliders>());
        let walls = colliders.as_ref().map(|colliders| colliders.cache());
        let profile = profile.as_ref().map(|profile| &*profile.in_metres);
        let costs_on = |mesh: MeshQuery| costs_for(profile, mesh, usual_speed::<D>());
        Some(state.with_map(|map| map.find_path(ends, walls.as_deref(), 0, costs_on)))
    }

    pub fn closest_point(&self, point: D::Vector) -> Option<Vec3> {
        if !self.accepts("get_closest_point", &[D::to_metres(point)]) {
            return None;
        }
        self.get_mut().with_map(|map| map.closest(D::to_metres(point)))
    }

    pub fn terrain_at(&self, point: D::Vector) -> Option<StringName> {
        let point =
            Some(D::to_metres(point)).filter(|&point| self.accepts("get_terrain_at", &[point]))?;
        self.query(|mesh| {
            let location =
                mesh.locate(point, mesh.settings.agent_radius, Planner::SNAP_DISTANCE, 1.0)?;
            Some(StringName::from(&*mesh.terrain(location.polygon)?.kind))
        })
    }

    pub fn would_block(&self, obstacle: D::Bounds, ends: [D::Vector; 2]) -> bool {
        let ends = ends.map(D::to_metres);
        let obstacle = region_from::<D>(obstacle);
        self.warnings.check("would_block", obstacle.is_some(), "a finite box");
        let Some(obstacle) = obstacle.filter(|_| self.accepts("would_block", &ends)) else {
            return true;
        };
        self.get_mut().with_map(|map| {
            map.extend_floor(ends[0], ends[1]);
            let mesh = map.mesh();
            mesh.would_block(&obstacle, ends, &costs_for(None, mesh, usual_speed::<D>()))
        })
    }

    pub fn query<T>(&self, question: impl FnOnce(MeshQuery) -> T) -> T {
        self.get_mut().with_map(|map| question(map.mesh()))
    }

    pub fn random_point(&self, center: D::Vector, radius: f64) -> Option<Vec3> {
        let center = D::to_metres(center);
        let radius = D::setting_in_metres(radius.clamp(-1.0, 1e6));
        if !self.accepts("get_random_point", &[center, Vec3::splat(radius)]) {
            return None;
        }
        let mut seeded =
            simulation().repeatability.is_seeded().then(|| self.get_mut().random.fork());
        let random = || seeded.as_mut().map_or_else(|| godot::global::randf() as f32, Random::f32);
        self.get_mut().with_map(|map| {
            map.extend_floor(center, center);
            let (mesh, planner) = map.planner();
            planner.random_point(mesh, center, radius, random)
        })
    }

    pub fn invalidate(&self, bounds: D::Bounds) {
        let region = region_from::<D>(bounds);
        self.warnings.check("invalidate", region.is_some(), "a finite box");
        if let Some((region, colliders)) = region.zip(self.get().colliders()) {
            colliders.invalidate(region);
        }
    }
}
