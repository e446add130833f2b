//! One map in a world of its own, which tests edit and step tick by tick.

use super::{
    BakeTiming, Feature, ManualGround, MapEvent, MapInput, MapKey, MapSettings, NavMap, NavWorld,
};
use crate::base::NodeId;
use crate::collision::Collider;
use crate::nav::mesh::{BakeSettings, NavMesh};
use crate::nav::query::{Costs, MeshQuery, Path};
use glam::Vec3;

pub(crate) struct LiveMap {
    pub nav: NavWorld,
    pub ground: ManualGround,
    pub settings: MapSettings,
    pub agents: Vec<Vec3>,
    key: MapKey,
}

impl NavMap {
    /// The mesh by itself. A map would have another thread free it.
    pub(in crate::nav) fn take_mesh(&mut self) -> NavMesh {
        std::mem::take(&mut self.mesh)
    }
}

impl LiveMap {
    /// It has yet to be stepped. A `bubble_radius` of 0 bakes the whole level.
    pub fn new(bake: BakeSettings, bubble_radius: f32, colliders: Vec<Collider>) -> Self {
        let mut nav = NavWorld::default();
        let key = nav.add_map(NavMap::default());
        let settings = MapSettings { bake, bubble_radius, usual_size: None };
        Self { nav, ground: ManualGround::from_iter(colliders), settings, agents: Vec::new(), key }
    }

    /// A whole level in tiles of 8 m, which is baked already.
    pub fn baked(colliders: Vec<Collider>) -> Self {
        let mut live =
            Self::new(BakeSettings { tile_size: 8.0, ..BakeSettings::default() }, 0.0, colliders);
        live.settle();
        live
    }

    pub fn map(&self) -> &NavMap {
        self.nav.map(self.key).unwrap()
    }

    pub fn map_mut(&mut self) -> &mut NavMap {
        self.nav.map_mut(self.key).unwrap()
    }

    pub fn mesh(&self) -> MeshQuery<'_> {
        self.map().mesh()
    }

    pub fn set_feature(&mut self, node: u64, feature: Option<Feature>) {
        self.nav.set_feature(NodeId(node), feature);
    }

    pub fn tick(&mut self) -> Vec<MapEvent> {
        let input = MapInput {
            settings: self.settings,
            agents: &self.agents,
            delta: 1.0 / 60.0,
            timing: BakeTiming::Fixed,
            ..MapInput::default()
        };
        self.nav.step(self.key, &input, &mut self.ground)
    }

    /// Steps until the map has no work left, and returns all its events.
    pub fn settle(&mut self) -> Vec<MapEvent> {
        let mut events = Vec::new();
        for _ in 0..2000 {
            events.extend(self.tick());
            if !self.map().is_busy(self.settings) {
                return events;
            }
        }
        panic!("the map never comes to rest");
    }

    pub fn path(&mut self, from: Vec3, to: Vec3) -> Path {
        let (mesh, planner) = self.map_mut().planner();
        planner.find_path(mesh, &Costs::plain(mesh), from, to)
    }
}
