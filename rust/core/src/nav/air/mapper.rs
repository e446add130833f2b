//! The queue of an air map's tiles that are out of date, and the threads that map them.

use super::tile::{AirBox, AirTile};
use super::tile_job::AirTileJob;
use crate::base::{OrderedMap, UniqueQueue};
use crate::nav::mesh::{SavedBake, TileKey};
use crate::nav::world::{BakeJob, BakePool, BakeTiming};
use std::sync::{Arc, Weak};

/// The most tiles that are looked at in one tick.
const TILES_PER_TICK: usize = 512;
/// The tiles that a thread is handed at a time.
const BATCH: usize = 8;

struct Batch(Vec<AirTileJob>);

impl BakeJob for Batch {
    /// Each tile, with its recipe.
    type Output = Vec<(TileKey, AirTile, u64)>;

    fn key(&self) -> TileKey {
        self.0[0].key
    }

    fn bake(self) -> Self::Output {
        self.0.iter().map(|job| (job.key, job.run(), job.recipe())).collect()
    }

    fn failed(_: TileKey) -> Self::Output {
        Vec::new()
    }
}

pub(super) struct MappedTile {
    pub key: TileKey,
    pub tile: Arc<AirTile>,
    /// The digest that a saved bake lists the tile under. A plain tile has none, since it is not saved.
    pub recipe: Option<u64>,
}

#[derive(Default)]
pub(super) struct Mapper {
    /// First come, first served, so that something which never stops moving starves no other tile.
    stale: UniqueQueue<TileKey>,
    /// The tiles that are with a thread, each with the key of its batch.
    running: OrderedMap<TileKey, TileKey>,
    pool: BakePool<Batch>,
    plain_tiles: OrderedMap<Box<[AirBox]>, Weak<AirTile>>,
    /// How many tiles have been taken from a saved bake.
    pub tiles_loaded: usize,
}

impl Mapper {
    pub fn outdate(&mut self, keys: impl IntoIterator<Item = TileKey>) {
        keys.into_iter().for_each(|key| self.stale.push(key));
    }

    pub fn pending_count(&self) -> usize {
        self.stale.len() + self.running.len()
    }

    /// The tiles that wait, and those that are being mapped.
    pub fn pending(&self) -> impl Iterator<Item = TileKey> {
        self.stale.iter().chain(self.running())
    }

    pub fn running(&self) -> impl Iterator<Item = TileKey> {
        self.running.keys().copied()
    }

    pub fn is_running(&self, key: TileKey) -> bool {
        self.running.contains_key(&key)
    }

    /// Does one tick's work, and returns the tiles that are ready.
    pub fn step(
        &mut self,
        (timing, is_urgent): (BakeTiming, bool),
        saved: Option<&SavedBake>,
        mut job_for: impl FnMut(TileKey) -> AirTileJob,
    ) -> Vec<MappedTile> {
        let mut ready = Vec::new();
        self.pool.begin_tick(timing, is_urgent);
        while let Some((batch, tiles, _)) = self.pool.take_finished() {
            self.running.retain(|_, own| *own != batch);
            for (key, tile, recipe) in tiles {
                ready.push(MappedTile { key, tile: tile.into(), recipe: Some(recipe) });
            }
        }
        if self.stale.is_empty() {
            return ready;
        }
        self.pool.set_pace(is_urgent);
        let (mut batch, mut postponed) = (Vec::new(), Vec::new());
        for _ in 0..TILES_PER_TICK {
            if !self.pool.has_room() {
                break;
            }
            let Some(key) = self.stale.pop() else { break };
            if self.is_running(key) {
                postponed.push(key);
                continue;
            }
            let job = job_for(key);
            if job.is_plain() {
                ready.push(MappedTile { key, tile: self.shared(job.run()), recipe: None });
            } else if let Some((tile, recipe)) = saved.and_then(|saved| job.load(saved)) {
                self.tiles_loaded += 1;
                ready.push(MappedTile { key, tile: tile.into(), recipe: Some(recipe) });
            } else {
                batch.push(job);
            }
            if batch.len() == BATCH {
                self.start(std::mem::take(&mut batch));
            }
        }
        self.start(batch);
        self.outdate(postponed);
        ready
    }

    fn start(&mut self, jobs: Vec<AirTileJob>) {
        if let Some(first) = jobs.first().map(|job| job.key) {
            self.running.extend(jobs.iter().map(|job| (job.key, first)));
            self.pool.start(Batch(jobs));
        }
    }

    /// A tile without zones, or an earlier one with the same boxes.
    pub fn shared(&mut self, tile: AirTile) -> Arc<AirTile> {
        self.plain_tiles.get(&tile.boxes).and_then(Weak::upgrade).unwrap_or_else(|| {
            let tile = Arc::new(tile);
            self.plain_tiles.insert(tile.boxes.clone(), Arc::downgrade(&tile));
            tile
        })
    }

    pub fn forget_unused_tiles(&mut self) {
        self.plain_tiles.retain(|_, tile| tile.strong_count() > 0);
    }
}
