//! The maps and features of one world.

use super::features::{Feature, Features};
use super::ground::Ground;
use super::nav_map::{MapEvent, MapInput, NavMap};
use crate::base::NodeId;
use crate::nav::mesh::LinkFlags;
use crate::nav::query::{Costs, PathStatus};
use glam::Vec3;
use slotmap::SlotMap;

slotmap::new_key_type! {
    pub struct MapKey;
}

/// What a walk between two points comes to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Walk {
    /// The world has no map that is ready.
    Unknown,
    Impossible,
    /// The ground that it ends on, and its length.
    Possible(Vec3, f32),
}

#[derive(Default)]
pub struct NavWorld {
    maps: SlotMap<MapKey, NavMap>,
    /// In the order that they were added.
    order: Vec<MapKey>,
    features: Features,
}

impl NavWorld {
    pub fn add_map(&mut self, map: NavMap) -> MapKey {
        let key = self.maps.insert(map);
        self.order.push(key);
        key
    }

    /// The map keeps its mesh, and bakes it afresh when it is next stepped.
    pub fn remove_map(&mut self, key: MapKey) -> Option<NavMap> {
        self.order.retain(|&other| other != key);
        let mut map = self.maps.remove(key)?;
        map.stop_baking();
        map.is_ready = false;
        Some(map)
    }

    pub fn first_map(&self) -> Option<MapKey> {
        self.order.first().copied()
    }

    pub fn map(&self, key: MapKey) -> Option<&NavMap> {
        self.maps.get(key)
    }

    pub fn map_mut(&mut self, key: MapKey) -> Option<&mut NavMap> {
        self.maps.get_mut(key)
    }

    pub fn features(&self) -> &Features {
        &self.features
    }

    /// Adds, changes or removes what a node has placed.
    pub fn set_feature(&mut self, node: NodeId, feature: Option<Feature>) {
        if self.features.get(&node) != feature.as_ref() {
            let old = match feature {
                Some(feature) => self.features.insert(node, feature),
                None => self.features.remove(&node),
            };
            self.maps.values_mut().for_each(|map| map.note_feature_change(node, &old));
        }
    }

    /// One tick of one map.
    pub fn step(
        &mut self,
        key: MapKey,
        input: &MapInput,
        ground: &mut impl Ground,
    ) -> Vec<MapEvent> {
        self.maps.get_mut(key).map_or_else(Vec::new, |map| map.step(input, &self.features, ground))
    }

    /// On the first map that is ready, over any terrain alike and without links.
    pub fn walk(&mut self, from: Vec3, to: Vec3) -> Walk {
        let Some(&key) = self.order.iter().find(|&&key| self.maps[key].is_ready()) else {
            return Walk::Unknown;
        };
        let (mesh, planner) = self.maps[key].planner();
        let costs = Costs::new(mesh, LinkFlags::empty(), |_| (1.0, 0.0));
        let path = planner.find_path(mesh, &costs, from, to);
        let end = path.points.last().filter(|_| path.status == PathStatus::Complete);
        end.map_or(Walk::Impossible, |&end| Walk::Possible(end, path.length))
    }
}
