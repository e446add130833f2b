//! The doors and terrains that an air map has been made with.

use super::grid::is_water;
use crate::base::{NodeId, OrderedMap};
use crate::collision::{Aabb, BoundingVolume};
use crate::nav::mesh::Terrain;
use crate::nav::world::{Feature, NavWorld};
use glam::Vec3;

type Terrains = Vec<(Terrain, Aabb)>;

#[derive(Default)]
pub(super) struct MappedFeatures {
    /// Each door and terrain, with its bounds.
    shapes: OrderedMap<NodeId, (Feature, Aabb)>,
    revision: Option<u32>,
}

/// A door or a terrain as far as it matters to the tiles, and the box that it lies in.
fn shape_of(feature: &Feature) -> Option<(Feature, Aabb)> {
    match feature {
        Feature::Terrain(volume) => Some((feature.clone(), volume.bounds())),
        Feature::Door(door) => {
            let reach = Vec3::splat(door.size.length());
            Some((Feature::Door(door.shut()), Aabb::from_half_extents(door.foot, reach)))
        }
        _ => None,
    }
}

impl MappedFeatures {
    pub fn is_up_to_date(&self, nav: &NavWorld) -> bool {
        self.revision == Some(nav.features_revision())
    }

    /// Catches up with the level, and returns the bounds of what has come, gone or changed.
    pub fn follow(&mut self, nav: &NavWorld) -> Vec<Aabb> {
        self.revision = Some(nav.features_revision());
        let now =
            nav.features().iter().filter_map(|(&node, feature)| Some((node, shape_of(feature)?)));
        let before = std::mem::replace(&mut self.shapes, now.collect());
        let mut changed = Vec::new();
        for (these, others) in [(&before, &self.shapes), (&self.shapes, &before)] {
            let differing = these.iter().filter(|&(node, shape)| others.get(node) != Some(shape));
            changed.extend(differing.map(|(_, (_, bounds))| *bounds));
        }
        changed
    }

    pub fn within(&self, region: Aabb) -> impl Iterator<Item = (NodeId, &Feature)> {
        let near = self.shapes.iter().filter(move |(_, (_, bounds))| bounds.intersects(&region));
        near.map(|(&node, (feature, _))| (node, feature))
    }

    /// The terrains that are water and those that are not, each with its bounds.
    pub fn terrains(&self) -> (Terrains, Terrains) {
        let terrains = self.shapes.values().filter_map(|(feature, bounds)| match feature {
            Feature::Terrain(volume) => Some((volume.terrain.clone(), *bounds)),
            _ => None,
        });
        terrains.partition(|(terrain, _)| is_water(terrain))
    }
}
