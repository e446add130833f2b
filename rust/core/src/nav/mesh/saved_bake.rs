//! The saved format of a mesh's tiles.
//!
//! The header is four letters, the version in 32 bits and the XXH3 of the rest in 64, all little-endian. The
//! rest is a list of `Entry` in postcard's encoding. A tile's own bytes are read only when it is wanted.
//! A map with several sizes of agent has an entry for each, and their recipes tell them apart. So it is with
//! the tiles of its air maps.

use super::baked_tile::BakedTile;
use super::link::LinkSource;
use super::navmesh::NavMesh;
use super::saved_tile::SavedTile;
use super::settings::BakeSettings;
use super::tile_key::TileKey;
use crate::base::{OrderedMap, checksum};
use crate::collision::Buffer;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::ops::Range;

/// The first bytes of every saved bake, which tell it from other data.
const MAGIC: &[u8; 4] = b"PRWB";
/// The version of the format that is written, and the latest that is read.
const VERSION: u32 = 1;

/// Why a saved bake cannot be used. Each message comes after the name of the property that holds the bake.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum BakeFault {
    #[error("is empty")]
    Empty,
    #[error("does not hold a Prowl bake")]
    Foreign,
    #[error("has format version {0}, and this Prowl reads up to {VERSION}")]
    Newer(u32),
    #[error("is damaged")]
    Damaged,
    #[error("was made for another level or with other settings")]
    Outdated,
}

#[derive(Serialize, Deserialize)]
struct Entry<'a> {
    key: [i32; 2],
    recipe: [u8; 8],
    tile: &'a [u8],
}

type TileVersions = SmallVec<[(u64, Range<usize>); 1]>;

pub struct SavedBake {
    bytes: Buffer<u8>,
    /// For each size of each tile, its recipe and where its bytes are.
    tiles: OrderedMap<TileKey, TileVersions>,
}

/// Puts the header before a list of entries.
pub(in crate::nav) fn seal(body: &[u8]) -> Vec<u8> {
    [MAGIC, &VERSION.to_le_bytes()[..], &checksum(body).to_le_bytes(), body].concat()
}

impl SavedBake {
    pub fn read(bytes: Buffer<u8>) -> Result<Self, BakeFault> {
        let all = (*bytes).as_ref();
        if all.is_empty() {
            return Err(BakeFault::Empty);
        }
        let rest = all.strip_prefix(MAGIC).ok_or(BakeFault::Foreign)?;
        let (version, rest) = rest.split_first_chunk().ok_or(BakeFault::Damaged)?;
        let (sum, body) = rest.split_first_chunk().ok_or(BakeFault::Damaged)?;
        let entries: Vec<Entry> = match u32::from_le_bytes(*version) {
            VERSION if checksum(body) == u64::from_le_bytes(*sum) => {
                postcard::from_bytes(body).map_err(|_| BakeFault::Damaged)?
            }
            0 | VERSION => return Err(BakeFault::Damaged),
            newer => return Err(BakeFault::Newer(newer)),
        };
        let mut tiles = OrderedMap::<_, TileVersions>::default();
        for Entry { key: [x, z], recipe, tile } in entries {
            let start = tile.as_ptr().addr() - all.as_ptr().addr();
            tiles
                .entry(TileKey { x, z })
                .or_default()
                .push((u64::from_le_bytes(recipe), start..start + tile.len()));
        }
        Ok(Self { tiles, bytes })
    }

    pub fn tile_count(&self) -> usize {
        self.tiles.values().map(SmallVec::len).sum()
    }

    #[cfg(any(test, feature = "fuzzing"))]
    pub(in crate::nav) fn recipes(&self) -> impl Iterator<Item = (TileKey, u64)> {
        self.tiles
            .iter()
            .flat_map(|(&key, versions)| versions.iter().map(move |&(recipe, _)| (key, recipe)))
    }

    /// A tile's recipe and its bytes, if the bake has that tile with this recipe.
    pub(in crate::nav) fn bytes_of(
        &self,
        key: TileKey,
        recipe: impl FnOnce() -> u64,
    ) -> Option<(u64, &[u8])> {
        let versions = self.tiles.get(&key)?;
        let wanted = recipe();
        let (_, range) = versions.iter().find(|(own, _)| *own == wanted)?;
        Some((wanted, &(*self.bytes).as_ref()[range.clone()]))
    }

    /// Reads one tile. Fails with `Outdated` unless the bake has that tile with this recipe.
    pub(in crate::nav) fn tile(
        &self,
        key: TileKey,
        settings: &BakeSettings,
        recipe: impl FnOnce() -> u64,
    ) -> Result<BakedTile, BakeFault> {
        let (recipe, bytes) = self.bytes_of(key, recipe).ok_or(BakeFault::Outdated)?;
        let saved: Option<SavedTile> = postcard::from_bytes(bytes).ok();
        let tile =
            saved.and_then(|saved| saved.restore(key, settings)).ok_or(BakeFault::Damaged)?;
        Ok(BakedTile { recipe: Some(recipe), ..tile })
    }
}

/// One tile, ready to be saved.
pub struct SavedEntry {
    key: TileKey,
    recipe: u64,
    bytes: Vec<u8>,
}

impl SavedEntry {
    pub(in crate::nav) fn new(key: TileKey, recipe: u64, tile: &impl Serialize) -> Self {
        Self { key, recipe, bytes: encode(tile) }
    }
}

/// Returns the bytes of a saved bake of some meshes and of other tiles. The same tiles give the same bytes, in
/// whatever order they were baked.
pub(in crate::nav) fn save_meshes<'a>(
    meshes: impl IntoIterator<Item = &'a NavMesh>,
    mut tiles: Vec<SavedEntry>,
) -> Vec<u8> {
    for mesh in meshes {
        for (&key, tile) in &mesh.tiles {
            let Some(recipe) = tile.recipe else { continue };
            let links = mesh.links_of(LinkSource::Tile(key));
            tiles.push(SavedEntry::new(key, recipe, &SavedTile::of(mesh.as_baked(key), &links)));
        }
    }
    tiles.sort_unstable_by_key(|tile| (tile.key, tile.recipe));
    tiles.dedup_by_key(|tile| (tile.key, tile.recipe));
    let entries = tiles.iter().map(|SavedEntry { key, recipe, bytes }| Entry {
        key: [key.x, key.z],
        recipe: recipe.to_le_bytes(),
        tile: bytes,
    });
    seal(&encode(&Vec::from_iter(entries)))
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("numbers, strings and lists of known length")
}
