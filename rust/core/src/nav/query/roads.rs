//! Roads, which tell where tiles that have never been baked lead on to each other. Roads that meet are
//! numbered as one connected network.

use crate::base::{NodeId, OrderedMap, flat_distance};
use crate::collision::{Aabb, BoundingVolume};
use crate::nav::mesh::{BakeSettings, TileKey};
use glam::Vec3;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use smallvec::SmallVec;
use std::collections::BTreeMap;

/// Metres between the points at which roads are compared.
const SAMPLE_SPACING: f32 = 1.0;
/// The number of samples in one leaf of a road's bounding-volume tree.
const RUN: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub struct Road {
    pub points: Vec<Vec3>,
    pub join_distance: f32,
}

impl Road {
    /// The longest road, in metres.
    pub const MAX_LENGTH: f32 = 100_000.0;

    pub fn length(&self) -> f32 {
        self.points.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
    }

    fn samples(&self) -> impl Iterator<Item = Vec3> {
        let pieces = self.points.windows(2).flat_map(|pair| {
            let count = (pair[0].distance(pair[1]) / SAMPLE_SPACING).ceil();
            (0..count as u32).map(move |index| pair[0].lerp(pair[1], index as f32 / count))
        });
        pieces.chain(self.points.last().copied())
    }
}

struct SampledRoad {
    samples: Vec<Vec3>,
    runs: Bvh,
    reach: f32,
    joined: Vec<NodeId>,
    network: u32,
    /// The tiles in which the road, or one of its joins, crosses a side.
    tiles: Vec<TileKey>,
}

impl SampledRoad {
    fn new(road: &Road) -> Self {
        let samples: Vec<_> = road.samples().collect();
        let boxes = samples.chunks(RUN).map(|run| Aabb::from_points(run.iter().copied()));
        Self {
            runs: Bvh::from_iter(BvhBuildStrategy::Binned, boxes.enumerate()),
            samples,
            // The reach is more than half a spacing, so that roads which cross always join.
            reach: road.join_distance.max(SAMPLE_SPACING * 0.75),
            joined: Vec::new(),
            network: 0,
            tiles: Vec::new(),
        }
    }

    fn run(&self, index: u32) -> impl Iterator<Item = Vec3> {
        self.samples[index as usize * RUN..].iter().copied().take(RUN)
    }

    /// Returns a point of each road, if there are two that are within the reach of either road.
    fn meeting(&self, other: &Self) -> Option<(Vec3, Vec3)> {
        let reach = self.reach.max(other.reach);
        let surroundings = other.runs.root_aabb().loosened(reach);
        self.runs.intersect_aabb(&surroundings).find_map(|ours| {
            let near = self.runs.leaf_node(ours)?.aabb().loosened(reach);
            let theirs = other.runs.intersect_aabb(&near).flat_map(|theirs| other.run(theirs));
            let mut pairs = theirs.flat_map(|b| self.run(ours).map(move |a| (a, b)));
            pairs.find(|(a, b)| a.distance_squared(*b) <= reach * reach)
        })
    }
}

#[derive(Clone, Copy)]
struct TileSideCrossing {
    side: u8,
    /// The road that crosses here, twice, or the two roads whose join crosses here.
    roads: [NodeId; 2],
    point: Vec3,
}

#[derive(Default)]
pub struct Roads {
    roads: BTreeMap<NodeId, SampledRoad>,
    crossings: OrderedMap<TileKey, SmallVec<[TileSideCrossing; 2]>>,
}

impl Roads {
    /// Adds, replaces or removes roads. Only those are sampled anew.
    pub fn update<'a>(
        &mut self,
        changes: impl IntoIterator<Item = (NodeId, Option<&'a Road>)>,
        settings: &BakeSettings,
    ) {
        for (id, road) in changes {
            self.remove(id);
            if let Some(road) = road {
                self.add(id, road, settings);
            }
        }
        self.number_networks();
    }

    fn remove(&mut self, id: NodeId) {
        let Some(road) = self.roads.remove(&id) else { return };
        for tile in road.tiles {
            let crossings = self.crossings.entry(tile).or_default();
            crossings.retain(|crossing| !crossing.roads.contains(&id));
            if crossings.is_empty() {
                self.crossings.swap_remove(&tile);
            }
        }
        for other in road.joined {
            self.roads.entry(other).and_modify(|other| other.joined.retain(|&road| road != id));
        }
    }

    fn add(&mut self, id: NodeId, road: &Road, settings: &BakeSettings) {
        let mut road = SampledRoad::new(road);
        for pair in road.samples.windows(2) {
            road.tiles.extend(cross(&mut self.crossings, (pair[0], pair[1]), [id; 2], settings));
        }
        for (&other_id, other) in &mut self.roads {
            let Some(join) = road.meeting(other) else { continue };
            let tiles = cross(&mut self.crossings, join, [id, other_id], settings);
            for (one, joined) in [(&mut road, other_id), (other, id)] {
                one.joined.push(joined);
                one.tiles.extend(&tiles);
                if !tiles.is_empty() {
                    one.tiles.sort_unstable();
                    one.tiles.dedup();
                }
            }
        }
        self.roads.insert(id, road);
    }

    fn number_networks(&mut self) {
        /// The network of a road that the flood has yet to reach.
        const UNNUMBERED: u32 = u32::MAX;
        self.roads.values_mut().for_each(|road| road.network = UNNUMBERED);
        for (first, network) in Vec::from_iter(self.roads.keys().copied()).into_iter().zip(0..) {
            let mut pending = vec![first];
            while let Some(id) = pending.pop() {
                if let Some(road) =
                    self.roads.get_mut(&id).filter(|road| road.network == UNNUMBERED)
                {
                    road.network = network;
                    pending.extend(&road.joined);
                }
            }
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.crossings.is_empty()
    }

    /// The networks that leave a tile by a side, and where.
    pub(super) fn leaving(&self, tile: TileKey, side: u8) -> impl Iterator<Item = (u32, Vec3)> {
        self.crossings
            .get(&tile)
            .into_iter()
            .flatten()
            .filter(move |crossing| crossing.side == side)
            .map(|crossing| (self.roads[&crossing.roads[0]].network, crossing.point))
    }

    pub(super) fn distance_to(&self, point: Vec3) -> f32 {
        self.crossings
            .values()
            .flatten()
            .map(|crossing| flat_distance(crossing.point, point))
            .fold(f32::INFINITY, f32::min)
    }
}

/// Notes where a stretch passes from tile to tile, and returns those tiles.
fn cross(
    crossings: &mut OrderedMap<TileKey, SmallVec<[TileSideCrossing; 2]>>,
    (from, to): (Vec3, Vec3),
    roads: [NodeId; 2],
    settings: &BakeSettings,
) -> Vec<TileKey> {
    let mut tile = settings.tile_at(from);
    let last = settings.tile_at(to);
    let mut tiles = Vec::new();
    while tile != last {
        let side = if tile.x != last.x {
            2 * u8::from(last.x > tile.x)
        } else if last.z > tile.z {
            1
        } else {
            3
        };
        for (tile, side) in [(tile, side), (tile.beside(side), side ^ 2)] {
            let crossing = TileSideCrossing { side, roads, point: from.midpoint(to) };
            crossings.entry(tile).or_default().push(crossing);
            tiles.push(tile);
        }
        tile = tile.beside(side);
    }
    tiles
}
