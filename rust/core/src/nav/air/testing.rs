//! An air map in a world of its own, which tests edit and step.

use super::{AirInput, AirPathRequest, AirQuery, AirSettings, AirWorld, Medium};
use crate::base::{Capsule, Filter, NodeId, View};
use crate::collision::Collider;
use crate::nav::bake::Volume;
use crate::nav::graph::with_air_costs;
use crate::nav::mesh::Terrain;
use crate::nav::query::Path;
use crate::nav::world::{BakeTiming, Feature, Ground, ManualGround, NavWorld};
use glam::{Affine3A, Vec3};

pub(crate) struct LiveAir {
    pub world: AirWorld,
    pub nav: NavWorld,
    pub ground: ManualGround,
    pub hover_height: f32,
}

impl LiveAir {
    /// The map has yet to be stepped.
    pub fn new(radius: f32, medium: Medium, colliders: Vec<Collider>) -> Self {
        Self {
            world: AirWorld::new(AirSettings {
                radius,
                medium,
                view: View::Spatial,
                mask: u32::MAX,
            }),
            nav: NavWorld::default(),
            ground: ManualGround::from_iter(colliders),
            hover_height: 0.0,
        }
    }

    pub fn mapped(radius: f32, colliders: Vec<Collider>) -> Self {
        let mut live = Self::new(radius, Medium::Air, colliders);
        live.settle();
        live
    }

    pub fn settle(&mut self) {
        self.settle_with(AirInput::default(), None);
    }

    /// Steps until the map has no work left, with a flier at a place if there is one.
    pub fn settle_with(&mut self, input: AirInput, flier: Option<Vec3>) {
        let input = AirInput { timing: BakeTiming::Prompt, delta: 1.0 / 60.0, ..input };
        for _ in 0..2000 {
            flier.into_iter().for_each(|place| self.world.attend_to(place));
            let changes = self.ground.take_changes();
            self.world.step(&input, &self.nav, &changes, &mut self.ground);
            if !self.world.is_busy(&self.nav) {
                return;
            }
        }
        panic!("the map never comes to rest");
    }

    pub fn add_terrain(&mut self, kind: &str, travel: f32, [low, high]: [[f32; 3]; 2]) {
        let [low, high] = [low, high].map(Vec3::from);
        let transform = Affine3A::from_translation(low.midpoint(high))
            * Affine3A::from_scale((high - low) / 2.0);
        let volume = Volume {
            transform,
            terrain: Terrain { kind: kind.into(), travel, entry: 0.0 },
            priority: 0,
        };
        self.nav.set_feature(
            NodeId(self.nav.features().len() as u64 + 100),
            Some(Feature::Terrain(volume)),
        );
        self.settle();
    }

    pub fn path(&mut self, from: impl Into<Vec3>, to: impl Into<Vec3>) -> Path {
        let request = AirPathRequest {
            from: from.into(),
            to: to.into(),
            snap_distance: 2.0,
            hover_height: self.hover_height,
        };
        let AirWorld { map, planner, .. } = &mut self.world;
        with_air_costs(None, 3.0, &self.nav, |costs| {
            planner.find_path(AirQuery { map, walls: &self.ground.cache(), costs }, request)
        })
    }

    /// Whether a ball can go from one point to another, by an algorithm that the map does not use.
    pub fn is_clear(&self, radius: f32, from: Vec3, to: Vec3) -> bool {
        let ball = Capsule { feet: from - Vec3::Y * radius, radius, height: 0.0 };
        self.ground.cache().is_clear(ball, to - from, Filter::ALL)
    }

    #[track_caller]
    pub fn assert_flyable(&self, path: &Path) {
        let radius = self.world.map.settings.radius;
        for leg in path.points.windows(2) {
            assert!(self.is_clear(radius * 0.995, leg[0], leg[1]), "{leg:?} of {:?}", path.points);
        }
    }
}
