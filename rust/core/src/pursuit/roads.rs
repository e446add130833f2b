//! Roads: where tiles that have never been baked are known to lead on to each other.

use super::settings::{BakeSettings, TileKey};
use crate::grid::PointGrid;
use glam::Vec3;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Metres between the points at which roads are compared.
const SAMPLE_SPACING: f32 = 1.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Road {
    pub points: Vec<Vec3>,
    pub join_distance: f32,
}

impl Road {
    /// Metres.
    pub const MAX_LENGTH: f32 = 100_000.0;

    fn samples(&self) -> impl Iterator<Item = Vec3> {
        let pieces = self.points.windows(2).flat_map(|pair| {
            let count = (pair[0].distance(pair[1]) / SAMPLE_SPACING).ceil();
            (0..count as u32).map(move |index| pair[0].lerp(pair[1], index as f32 / count))
        });
        pieces.chain(self.points.last().copied())
    }
}

#[derive(Clone, Copy)]
struct Crossing {
    side: u8,
    network: u32,
    point: Vec3,
}

#[derive(Default)]
pub struct Roads {
    crossings: FxHashMap<TileKey, SmallVec<[Crossing; 2]>>,
}

impl Roads {
    pub fn new<'a>(roads: impl Iterator<Item = &'a Road>, settings: &BakeSettings) -> Self {
        let roads: Vec<_> = roads.collect();
        let samples: Vec<(Vec3, usize)> = roads
            .iter()
            .enumerate()
            .flat_map(|(index, road)| road.samples().map(move |point| (point, index)))
            .collect();
        let mut grid = PointGrid::default();
        grid.rebuild(&samples.iter().map(|&(point, _)| point).zip(0..).collect::<Vec<_>>(), 4.0);
        let mut networks: Vec<u32> = (0..roads.len() as u32).collect();
        let mut joins = Vec::new();
        for &(point, road) in &samples {
            // Half a spacing more, so that roads which cross always join.
            grid.for_each_within(
                point,
                roads[road].join_distance.max(SAMPLE_SPACING * 0.75),
                |other| {
                    let (other_point, other_road) = samples[other as usize];
                    let (kept, merged) = (networks[road], networks[other_road]);
                    if kept != merged {
                        networks
                            .iter_mut()
                            .filter(|network| **network == merged)
                            .for_each(|network| *network = kept);
                        joins.push((point, other_point, road));
                    }
                },
            );
        }
        let stretches = samples
            .windows(2)
            .filter(|pair| pair[0].1 == pair[1].1)
            .map(|pair| (pair[0].0, pair[1].0, pair[0].1));
        let mut built = Self::default();
        for (from, to, road) in stretches.chain(joins) {
            built.add_stretch(from, to, networks[road], settings);
        }
        built
    }

    fn add_stretch(&mut self, from: Vec3, to: Vec3, network: u32, settings: &BakeSettings) {
        let (mut tile, last) = (settings.tile_at(from), settings.tile_at(to));
        while tile != last {
            let side = if tile.x != last.x {
                2 * u8::from(last.x > tile.x)
            } else if last.z > tile.z {
                1
            } else {
                3
            };
            for (tile, side) in [(tile, side), (tile.beside(side), side ^ 2)] {
                self.crossings.entry(tile).or_default().push(Crossing {
                    side,
                    network,
                    point: from.midpoint(to),
                });
            }
            tile = tile.beside(side);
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
            .map(|crossing| (crossing.network, crossing.point))
    }

    pub(super) fn distance_to(&self, point: Vec3) -> f32 {
        self.crossings
            .values()
            .flatten()
            .map(|crossing| super::flat_distance(crossing.point, point))
            .fold(f32::INFINITY, f32::min)
    }
}
