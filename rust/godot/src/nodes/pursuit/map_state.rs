//! A map's lifecycle, and the checks on what a game asks it.

use super::pursuit_map::SearchMode;
use crate::class::{Behaviour, EnumValue, Instance, Lifecycle, Shared, Table};
use crate::nodes::setup;
use crate::scene::ThreeD;
use crate::scene::colliders::region_from;
use crate::world::maps::MapNode;
use crate::world::{Repeatability, WorldDimension, world};
use godot::prelude::*;
use prowl_core::glam::Vec3;
use prowl_core::nav::query::{MeshQuery, SearchMode as Mode};

impl Behaviour for MapNode {
    type Node = Node3D;

    fn table() -> Option<&'static Table<Self>> {
        Some(&world().maps)
    }

    fn on_lifecycle(this: &Shared<Self>, event: Lifecycle) {
        if matches!(event, Lifecycle::Entered | Lifecycle::Left) {
            this.get_mut().move_to(this.is_in_tree().then(|| ThreeD::world().space_of(&this.node)));
        }
    }

    fn on_settings_changed(this: &Shared<Self>) {
        let mode = this.get().settings.search_mode;
        this.get_mut().with_map(|map| map.set_search_mode(mode));
    }

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        let settings = &this.get().settings;
        let flaws = settings.flaws().into_iter().map(|(name, cause)| format!("{name} {cause}"));
        flaws.chain(setup::empty_mask(settings.collision_mask)).collect()
    }
}

impl Instance<MapNode> {
    pub fn search_mode(&self) -> EnumValue<SearchMode> {
        EnumValue::new(self.get().settings.search_mode as i64)
    }

    pub fn set_search_mode(&self, mode: EnumValue<SearchMode>) {
        self.get_mut().settings.search_mode =
            if mode.0 == Mode::Forward as i64 { Mode::Forward } else { Mode::Bidirectional };
    }

    pub fn query<T>(&self, question: impl FnOnce(MeshQuery) -> T) -> T {
        self.get_mut().with_map(|map| question(map.mesh()))
    }

    /// Whether a query's points are usable; warns if not.
    pub fn accepts(&self, method: &'static str, points: &[Vector3]) -> bool {
        self.warnings.check(
            method,
            points.iter().all(|point| point.length_squared().is_finite()),
            "finite arguments",
        )
    }

    pub fn random_point(&self, center: Vec3, radius: f32) -> Option<Vec3> {
        let Repeatability { is_deterministic, seed } = world().repeatability.get();
        if !is_deterministic && seed == 0 {
            return self
                .query(|mesh| mesh.random_point(center, radius, || godot::global::randf() as f32));
        }
        let mut random = self.get_mut().random.fork();
        self.query(|mesh| mesh.random_point(center, radius, || random.f32()))
    }

    pub fn invalidate(&self, aabb: Aabb) {
        let region = region_from(aabb);
        self.warnings.check("invalidate", region.is_some(), "a finite box");
        if let Some((region, colliders)) = region.zip(self.get().colliders()) {
            colliders.invalidate(region);
        }
    }
}
