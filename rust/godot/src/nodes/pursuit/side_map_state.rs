//! The lifecycle of a side view's map, and the checks on what a game asks it.

use super::map_positions::PositionQuestions;
use super::pursuit_bake::PursuitBake;
use super::pursuit_profile::PursuitProfile;
use crate::bridge::maps::{SideMapNode, SideMapProperties};
use crate::bridge::{Space, simulation};
use crate::class::{Behaviour, Instance, Lifecycle, Shared, Table};
use crate::nodes::setup;
use crate::scene::colliders::{Colliders, region_from};
use crate::scene::{Geometry, TwoD};
use godot::prelude::*;
use prowl_core::agent::locomotion::Asker;
use prowl_core::base::{Random, on_plane};
use prowl_core::collision::CollisionCache;
use prowl_core::glam::{Vec2, Vec3};
use prowl_core::nav::graph::query_filter_for;
use prowl_core::nav::query::Path;
use prowl_core::nav::side::SideMap;

impl Behaviour for SideMapNode {
    type Node = Node2D;

    fn table() -> Option<&'static Table<Self>> {
        Some(Self::all())
    }

    fn on_lifecycle(this: &Shared<Self>, event: Lifecycle) {
        if matches!(event, Lifecycle::Entered | Lifecycle::Left) {
            this.get_mut().move_to(this, this.is_in_tree().then(|| Space::<TwoD>::of(&this.node)));
        }
    }

    fn on_settings_changed(this: &Shared<Self>) {
        let [least, most] = SideMapProperties::SIZES;
        let size = this.get().settings.agent_size;
        let allowed = size.clamp(Vector2::splat(least), Vector2::splat(most));
        if allowed != size {
            this.get_mut().settings.agent_size = allowed;
            this.warnings.once("agent_size", "range", || {
                format!("must be from {least} to {most} px along each side, and was clamped.")
            });
        }
        this.get().update_listing(this.id());
    }

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        let squashed = (TwoD::ground_scale() != Vector2::ONE).then(|| {
            "ProwlServer.ground_scale is for ground that is seen from above. Set it to (1, 1)."
                .to_owned()
        });
        let unreadable = this.get_mut().baked_data.setup_warning();
        squashed
            .into_iter()
            .chain(unreadable)
            .chain(setup::empty_mask(this.get().settings.collision_mask))
            .collect()
    }
}

impl Instance<SideMapNode> {
    /// `None` for points that are not usable, with a warning, and before it has begun to bake.
    fn ask_floors<T, const N: usize>(
        &self,
        method: &'static str,
        points: [Vector2; N],
        question: impl FnOnce(&SideMap, &CollisionCache, [Vec2; N]) -> Option<T>,
    ) -> Option<T> {
        if !self.accepts(method, &points.map(TwoD::to_metres)) {
            return None;
        }
        let state = self.get();
        question(
            &state.world()?.map,
            &state.colliders()?.cache(),
            points.map(|point| point.to_array().into()),
        )
    }

    /// The path is in metres.
    pub fn find_path(
        &self,
        ends: [Vector2; 2],
        profile: Option<Gd<PursuitProfile>>,
    ) -> Option<Path> {
        let profile = profile.map(PursuitProfile::hold::<TwoD>);
        if !self.accepts("find_path", &ends.map(TwoD::to_metres)) {
            return None;
        }
        let asker = Asker::anyone(profile.as_ref().map(|profile| &*profile.in_metres), 0.0);
        self.get().find_path(&asker, ends.map(TwoD::to_metres))
    }

    pub fn closest_point(&self, point: Vector2) -> Option<Vec3> {
        self.ask_floors("get_closest_point", [point], |map, _, [point]| {
            Some(on_plane(map.closest(point)?.point))
        })
    }

    pub fn terrain_at(&self, point: Vector2) -> Option<StringName> {
        self.ask_floors("get_terrain_at", [point], |map, walls, [point]| {
            Some(StringName::from(&*map.terrain_at(point, walls)?.kind))
        })
    }

    pub fn is_line_walkable(
        &self,
        ends: [Vector2; 2],
        profile: Option<Gd<PursuitProfile>>,
    ) -> Option<bool> {
        let profile = profile.map(PursuitProfile::hold::<TwoD>);
        self.ask_floors("is_line_walkable", ends, |map, walls, ends| {
            let query_filter =
                query_filter_for(profile.as_ref().map(|profile| &*profile.in_metres), map);
            Some(map.is_line_walkable(ends, &query_filter, walls))
        })
    }

    pub fn random_point(&self, center: Vector2, radius: f64) -> Option<Vec3> {
        let mut random = if simulation().repeatability.is_seeded() {
            self.get_mut().random.fork()
        } else {
            Random::with_seed(godot::global::randi() as u64)
        };
        let points = [center, Vector2::splat(radius.clamp(-1.0, 1e6) as f32)];
        self.ask_floors("get_random_point", points, |map, _, [center, radius]| {
            map.random_point(center, radius.x, &mut random).map(on_plane)
        })
    }

    pub fn baked_data(&self) -> Option<Gd<PursuitBake>> {
        self.get().baked_data.resource.clone().map(Gd::cast)
    }

    pub fn set_baked_data(&self, bake: Option<Gd<PursuitBake>>) {
        // Freeing the old one can run its script.
        let _old = std::mem::replace(&mut self.get_mut().baked_data.resource, bake.map(Gd::upcast));
    }

    pub fn bake(&self) -> Option<Gd<PursuitBake>> {
        if !self.is_ready() || self.is_baking() {
            self.warnings.once("get_bake", "partial", || "was called while the map was baking, and gives null. Wait until is_baking() is false.".to_owned());
            return None;
        }
        Some(PursuitBake::of(&self.get().save_bake(self.id())?))
    }

    pub fn statistics(&self) -> Option<[i64; 4]> {
        self.ask_floors("get_statistics", [], |map, _, _| {
            let links = map.floors().map(|floor| floor.links.len()).sum::<usize>();
            let (chunks, linked) = map.work_done();
            Some([map.floors().count() as i64, links as i64, chunks as i64, linked as i64])
        })
    }

    pub fn invalidate(&self, rect: Rect2) {
        let region = region_from::<TwoD>(rect);
        self.warnings.check("invalidate", region.is_some(), "a finite box");
        if let Some((region, colliders)) = region.zip(self.get().colliders()) {
            colliders.invalidate(region);
        }
    }
}
