//! The maps and features of one world.

use super::door::Door;
use super::features::{Feature, Features, Furnishings};
use super::ground::Ground;
use super::nav_map::{MapEvent, MapInput, NavMap};
use super::platform_mesh::Platform;
use super::prop::Prop;
use crate::base::{NodeId, OrderedMap};
use crate::nav::query::{Costs, MeshQuery, Path, PathStatus, Planner};
use glam::Vec3;
use slotmap::SlotMap;
use std::sync::Arc;

slotmap::new_key_type! {
    pub struct MapKey;
}

/// What a walk between two points comes to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WalkResult {
    /// The world has no map that is ready.
    Unknown,
    Impossible,
    /// The ground that it ends on, and its length.
    Possible(Vec3, f32),
}

/// The navmeshes of one world, with the doors, platforms and props on them. Lengths are metres.
pub struct NavWorld {
    /// The units of the senses in a metre.
    metre: f32,
    maps: SlotMap<MapKey, NavMap>,
    /// In the order that they were added.
    order: Vec<MapKey>,
    furnishings: Furnishings,
    /// These count the changes to the features and to the props.
    features_revision: u32,
    props_revision: u32,
    /// The kinds of all the terrains that there have been, up to as many as `TerrainRules` has bits for.
    terrain_kinds: Vec<Arc<str>>,
}

impl Default for NavWorld {
    fn default() -> Self {
        Self::new(1.0)
    }
}

impl NavWorld {
    pub fn new(metre: f32) -> Self {
        Self {
            metre,
            maps: SlotMap::default(),
            order: Vec::new(),
            furnishings: Furnishings::default(),
            features_revision: 0,
            props_revision: 0,
            terrain_kinds: Vec::new(),
        }
    }

    /// The shut doors within `reach` of a point, all in the units of the senses.
    pub fn shut_doors_near(&self, point: Vec3, reach: f32) -> Vec<(NodeId, Door)> {
        let is_near = |(_, door): &(NodeId, &Door)| {
            let gap = door.foot.distance(point / self.metre) - door.size.length();
            !door.access.is_open && gap * self.metre < reach
        };
        self.doors().filter(is_near).map(|(node, door)| (node, door.scaled(self.metre))).collect()
    }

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

    #[cfg(test)]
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
        &self.furnishings.features
    }

    pub(crate) fn features_revision(&self) -> u32 {
        self.features_revision
    }

    pub(in crate::nav) fn props(&self) -> &OrderedMap<NodeId, Prop> {
        &self.furnishings.props
    }

    pub(in crate::nav) fn props_revision(&self) -> u32 {
        self.props_revision
    }

    /// Adds, changes or removes what a node has placed.
    pub fn set_feature(&mut self, node: NodeId, feature: Option<Feature>) {
        if self.furnishings.features.get(&node) != feature.as_ref() {
            if let Some(Feature::Terrain(volume)) = &feature
                && !self.terrain_kinds.contains(&volume.terrain.kind)
                && self.terrain_kinds.len() < u64::BITS as usize
            {
                self.terrain_kinds.push(volume.terrain.kind.clone());
            }
            let old = match feature {
                Some(feature) => self.furnishings.features.insert(node, feature),
                None => self.furnishings.features.remove(&node),
            };
            self.features_revision = self.features_revision.wrapping_add(1);
            self.maps.values_mut().for_each(|map| map.note_feature_change(node, &old));
        }
    }

    pub fn terrain_kinds(&self) -> &[Arc<str>] {
        &self.terrain_kinds
    }

    /// Puts a prop to rest, or with `None` takes it out of the meshes.
    pub fn set_prop(&mut self, node: NodeId, prop: Option<Prop>) {
        let props = &mut self.furnishings.props;
        if props.get(&node) != prop.as_ref() {
            props.swap_remove(&node);
            props.extend(prop.map(|prop| (node, prop)));
            self.props_revision = self.props_revision.wrapping_add(1);
            self.maps.values_mut().for_each(|map| map.note_prop_change(node));
        }
    }

    /// Adds, moves or removes a platform.
    pub fn set_platform(&mut self, node: NodeId, platform: Option<Platform>) {
        self.furnishings.platforms.remove(&node);
        self.furnishings.platforms.extend(platform.map(|platform| (node, platform)));
    }

    pub fn platforms(&self) -> impl Iterator<Item = (NodeId, &Platform)> {
        self.furnishings.platforms.iter().map(|(&node, platform)| (node, platform))
    }

    pub fn door(&self, node: NodeId) -> Option<&Door> {
        self.furnishings.features.get(&node)?.as_door()
    }

    pub fn doors(&self) -> impl Iterator<Item = (NodeId, &Door)> {
        self.furnishings
            .features
            .iter()
            .filter_map(|(&node, feature)| Some((node, feature.as_door()?)))
    }

    /// One tick of one map.
    pub fn step(
        &mut self,
        key: MapKey,
        input: &MapInput,
        ground: &mut impl Ground,
    ) -> Vec<MapEvent> {
        self.maps
            .get_mut(key)
            .map_or_else(Vec::new, |map| map.step(input, &self.furnishings, ground))
    }

    /// On the first map that is ready, over any terrain alike, through any door and without links.
    pub fn walk(&mut self, from: Vec3, to: Vec3) -> WalkResult {
        let metre = self.metre;
        let Some((mesh, planner)) = self.ready_planner() else { return WalkResult::Unknown };
        let path = planner.find_path(mesh, &Costs::of_sound(mesh, true), from / metre, to / metre);
        let end = path.points.last().filter(|_| path.status == PathStatus::Complete);
        end.map_or(WalkResult::Impossible, |&end| {
            WalkResult::Possible(end * metre, path.length * metre)
        })
    }

    /// The way to each ear within `radius`, in the units of the senses. Empty if no map is ready.
    pub fn ways_of_sound(
        &mut self,
        (from, radius): (Vec3, f32),
        ears: impl Iterator<Item = Vec3>,
        passes_doors: bool,
    ) -> Vec<Option<Path>> {
        let metre = self.metre;
        let Some((mesh, planner)) = self.ready_planner() else { return Vec::new() };
        let costs = Costs::of_sound(mesh, passes_doors);
        let ears = ears.map(|ear| ear / metre);
        let ways = planner.paths_within((mesh, &costs), from / metre, radius / metre, ears);
        ways.into_iter().map(|way| way.map(|path| path.scaled(metre))).collect()
    }

    fn ready_planner(&mut self) -> Option<(MeshQuery<'_>, &mut Planner)> {
        let key = *self.order.iter().find(|&&key| self.maps[key].is_ready())?;
        Some(self.maps[key].planner())
    }
}
