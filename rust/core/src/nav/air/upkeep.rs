//! Keeps an air map up with its level: finds the tiles that are out of date, and has them mapped.

use super::features::MappedFeatures;
use super::grid::{AirSettings, Medium, TILE};
use super::map::AirMap;
use super::mapper::{MappedTile, Mapper};
use super::obstacles::RestingObstacles;
use super::planner::AirPlanner;
use super::tile_job::AirTileJob;
use crate::base::{OrderedMap, OrderedSet, tuning};
use crate::collision::{Aabb, Collider, CollisionCache, GroundChange};
use crate::nav::bake::Cuboid;
use crate::nav::mesh::{SavedBake, SavedEntry, TileKey, TileRange};
use crate::nav::world::{BakeTiming, Ground, NavWorld, SearchBudget};
use glam::Vec3;
use std::sync::Arc;

tuning! {
    /// How much is mapped, and how fast.
    UPKEEP: AirUpkeepTuning {
        /// The most tiles of a map. A larger level is mapped only round its fliers, as with a bubble.
        max_tiles: usize = 65_536,
        /// Tiles: the radius of that bubble, and the greatest of any.
        max_bubble: i32 = 24,
        /// Ticks before the first tile, in which CSG shapes make their meshes and the engine takes in bodies.
        warm_up: u32 = 4,
    }
}

/// What an air map is told in each tick.
#[derive(Clone, Copy, Default)]
pub struct AirInput<'a> {
    /// The box that is mapped. `None` is everything.
    pub bounds: Option<Cuboid>,
    /// Metres. 0 maps the whole level.
    pub bubble_radius: f32,
    pub delta: f32,
    pub timing: BakeTiming,
    pub saved: Option<&'a SavedBake>,
}

/// An air map, with its upkeep and its searches.
pub struct AirWorld {
    pub map: AirMap,
    pub planner: AirPlanner,
    /// Counts the changes to the level, to the tiles and to the doors, after which fliers look at their paths again.
    pub revision: u32,
    /// The tiles round which a bubble is mapped. Fliers add theirs in each tick.
    attended: OrderedSet<TileKey>,
    bubble_centers: OrderedSet<TileKey>,
    /// The level is too large to be mapped whole.
    is_vast: bool,
    mapper: Mapper,
    recipes: OrderedMap<TileKey, u64>,
    obstacles: RestingObstacles,
    features: MappedFeatures,
    /// The bounds and the bubble's radius that the map was begun with.
    scope: Option<(Option<Cuboid>, f32)>,
    budget: SearchBudget,
    age: u32,
    is_ready: bool,
    /// Until the map is ready, the tiles that have been mapped at least once.
    mapped_once: OrderedSet<TileKey>,
}

impl AirWorld {
    pub fn new(settings: AirSettings) -> Self {
        Self {
            map: AirMap::new(settings),
            planner: AirPlanner::default(),
            revision: 0,
            attended: OrderedSet::default(),
            bubble_centers: OrderedSet::default(),
            is_vast: false,
            mapper: Mapper::default(),
            recipes: OrderedMap::default(),
            obstacles: RestingObstacles::default(),
            features: MappedFeatures::default(),
            scope: None,
            budget: SearchBudget::default(),
            age: 0,
            is_ready: false,
            mapped_once: OrderedSet::default(),
        }
    }

    /// Throws all tiles away, as after an origin shift.
    pub fn restart(&mut self) {
        *self = Self { revision: self.revision.wrapping_add(1), ..Self::new(self.map.settings) };
    }

    /// Whether each tile has been mapped once.
    pub fn is_ready(&self) -> bool {
        self.is_ready
    }

    /// Whether the map has work in hand, or a door or a terrain has changed since its last tick.
    pub fn is_busy(&self, nav: &NavWorld) -> bool {
        !self.is_ready || !self.features.is_up_to_date(nav) || self.mapper.pending_count() > 0
    }

    /// How many tiles have been taken from a saved bake.
    pub fn tiles_loaded(&self) -> usize {
        self.mapper.tiles_loaded
    }

    /// The props, platforms and open doors that stand still.
    pub fn resting_obstacles(&self) -> &CollisionCache {
        &self.obstacles.cache
    }

    /// Has the bubble, if there is one, take in a place.
    #[inline]
    pub fn attend_to(&mut self, place: Vec3) {
        if self.bubble_tiles().is_some() || !self.is_ready {
            self.attended.insert(self.map.settings.tile_at(place));
        }
    }

    /// Whether a flier that has waited this many ticks may plan now.
    pub fn grants_plan(&mut self, ticks_waited: u32) -> bool {
        // A box has several times the neighbours of a polygon.
        self.budget.grants(4 * self.planner.work, ticks_waited)
    }

    /// The bubble's radius in tiles.
    fn bubble_tiles(&self) -> Option<i32> {
        let radius = self.scope.map_or(0.0, |(_, radius)| radius);
        let tiles = (radius / (TILE as f32 * self.map.settings.voxel())).ceil() as i32;
        if tiles > 0 {
            Some(tiles.min(UPKEEP.max_bubble))
        } else {
            self.is_vast.then_some(UPKEEP.max_bubble)
        }
    }

    pub fn step(
        &mut self,
        input: &AirInput,
        nav: &NavWorld,
        changes: &[GroundChange],
        ground: &mut impl Ground,
    ) {
        self.planner.work = 0;
        self.budget.begin_tick();
        let scope = Some((input.bounds, input.bubble_radius));
        if self.scope.is_some() && self.scope != scope {
            self.restart();
        }
        self.age = self.age.saturating_add(1);
        if self.age <= UPKEEP.warm_up {
            return;
        }
        let settings = self.map.settings;
        let is_first = std::mem::replace(&mut self.scope, scope).is_none();
        self.follow_features(nav, input.bounds);
        {
            let walls = &*ground.cache();
            let all = walls
                .colliders()
                .take_while(|_| is_first)
                .filter_map(|one| GroundChange::of(one, false));
            let changes = all
                .chain(changes.iter().copied())
                .filter(|change| change.layers & settings.mask != 0);
            let mut has_new_planes = is_first;
            for change in changes {
                has_new_planes |= change.bounds.is_none();
                change.bounds.iter().for_each(|bounds| self.outdate(bounds));
            }
            if has_new_planes {
                self.follow_planes(walls);
            }
            let moves = self.obstacles.follow(nav, walls, settings.mask, input.delta);
            moves.iter().for_each(|bounds| self.outdate(bounds));
        }
        self.follow_fliers();
        self.map_tiles(input, ground);
        // A level in which something never stops moving always has some tile that is out of date.
        if !self.is_ready
            && self.mapper.pending().all(|key| self.mapped_once.contains(&key))
            && ground.is_settled()
        {
            self.is_ready = true;
            self.mapped_once = OrderedSet::default();
        }
    }

    /// Has the tiles round a box mapped again.
    fn outdate(&mut self, bounds: &Aabb) {
        let range = self.map.settings.tiles_near(bounds);
        self.outdate_tiles(range);
    }

    fn outdate_tiles(&mut self, range: TileRange) {
        self.revision = self.revision.wrapping_add(1);
        let Some(range) = self.map.extent.and_then(|extent| extent.intersection(range)) else {
            return;
        };
        let is_large = range.count() > self.map.tiles.len() as u64;
        self.is_vast |= is_large && range.count() > UPKEEP.max_tiles as u64;
        self.is_vast |= self.map.tiles.len().max(self.mapper.pending_count()) > UPKEEP.max_tiles;
        if self.bubble_tiles().is_none() {
            return self.mapper.outdate(range.keys());
        }
        // In a bubble, every tile that is wanted has been mapped or is about to be.
        let wanted: Vec<_> = if is_large {
            self.known_tiles().filter(|&key| range.contains(key)).collect()
        } else {
            range.keys().filter(|&key| self.is_known(key)).collect()
        };
        self.mapper.outdate(wanted);
    }

    /// The tiles that have been mapped, and those that are being.
    fn known_tiles(&self) -> impl Iterator<Item = TileKey> {
        self.map.tiles.keys().copied().chain(self.mapper.running())
    }

    fn is_known(&self, key: TileKey) -> bool {
        self.map.tiles.contains_key(&key) || self.mapper.is_running(key)
    }

    /// Makes the sky anew after an endless plane has changed. One that is not level differs from tile to tile.
    fn follow_planes(&mut self, walls: &CollisionCache) {
        let settings = self.map.settings;
        let planes = walls
            .endless()
            .filter(|plane| plane.owner.is_level() && plane.owner.layers & settings.mask != 0);
        let is_level =
            |plane: &&Collider| plane.half_space().is_some_and(|(normal, _)| normal.y.abs() == 1.0);
        let (level, others): (Vec<_>, Vec<_>) = planes.partition(is_level);
        self.is_vast |= !others.is_empty();
        let in_air = AirSettings { medium: Medium::Air, ..settings };
        let job = AirTileJob::new(
            TileKey { x: 0, z: 0 },
            in_air,
            level.into_iter(),
            std::iter::empty(),
            None,
        );
        self.map.sky = self.mapper.shared(job.run());
        self.mapper.outdate(Vec::from_iter(self.known_tiles()));
        self.revision = self.revision.wrapping_add(1);
    }

    fn follow_features(&mut self, nav: &NavWorld, bounds: Option<Cuboid>) {
        if self.features.is_up_to_date(nav) {
            return;
        }
        self.revision = self.revision.wrapping_add(1);
        let changed = self.features.follow(nav);
        let (water, terrains) = self.features.terrains();
        self.map.terrains = terrains;
        self.map.water = water.iter().map(|&(_, bounds)| bounds).collect();
        let settings = self.map.settings;
        let allowed = bounds.map_or(TileRange::ALL, |bounds| settings.tiles_near(&bounds.bounds()));
        let wet =
            water.iter().map(|(_, bounds)| settings.tiles_near(bounds)).reduce(TileRange::union);
        let extent = if settings.medium == Medium::Air {
            Some(allowed)
        } else {
            wet.and_then(|wet| wet.intersection(allowed))
        };
        if std::mem::replace(&mut self.map.extent, extent) != extent {
            self.map.tiles.retain(|&key, _| extent.is_some_and(|extent| extent.contains(key)));
            self.bubble_centers.clear();
            // Within limits, a tile that has not been mapped would count as open.
            extent
                .into_iter()
                .filter(|&extent| extent != TileRange::ALL)
                .for_each(|extent| self.outdate_tiles(extent));
        }
        changed.iter().for_each(|bounds| self.outdate(bounds));
    }

    /// Asks for the tiles of the bubble that are missing. Those beyond it are kept while there is room, so that a
    /// flier remembers a dead end.
    fn follow_fliers(&mut self) {
        let centers = std::mem::take(&mut self.attended);
        let Some((radius, extent)) = self.bubble_tiles().zip(self.map.extent) else { return };
        let is_near = |key: &TileKey, center: &TileKey| {
            key.distance_squared(*center) <= (radius as u64 + 1).pow(2)
        };
        if self.map.tiles.len() > UPKEEP.max_tiles {
            self.map.tiles.retain(|key, _| centers.iter().any(|center| is_near(key, center)));
            self.recipes.retain(|key, _| self.map.tiles.contains_key(key));
            self.mapper.forget_unused_tiles();
        }
        for center in centers.difference(&self.bubble_centers) {
            let keys = center
                .around(radius)
                .keys()
                .filter(|key| is_near(key, center) && extent.contains(*key));
            self.mapper.outdate(Vec::from_iter(keys.filter(|&key| !self.is_known(key))));
        }
        self.bubble_centers = centers;
    }

    fn map_tiles(&mut self, input: &AirInput, ground: &mut impl Ground) {
        let settings = self.map.settings;
        let job_for = |key: TileKey| {
            let surroundings = settings.surroundings_of(key);
            ground.complete(&surroundings);
            let walls = &*ground.cache();
            let level = walls.within(&surroundings).filter(|collider| collider.owner.is_level());
            let colliders = level.chain(self.obstacles.cache.within(&surroundings));
            AirTileJob::new(
                key,
                settings,
                colliders,
                self.features.within(surroundings),
                input.bounds,
            )
        };
        for tile in self.mapper.step((input.timing, !self.is_ready), input.saved, job_for) {
            self.install(tile);
        }
    }

    fn install(&mut self, MappedTile { key, tile, recipe }: MappedTile) {
        self.mapped_once.extend((!self.is_ready).then_some(key));
        self.recipes.swap_remove(&key);
        self.recipes.extend(recipe.map(|recipe| (key, recipe)));
        self.revision = self.revision.wrapping_add(1);
        // A bubble keeps even open sky, to know that it has been there.
        let is_implied = Arc::ptr_eq(&tile, &self.map.sky) && self.bubble_tiles().is_none();
        if is_implied || !self.map.extent.is_some_and(|extent| extent.contains(key)) {
            self.map.tiles.swap_remove(&key);
        } else {
            self.map.tiles.insert(key, tile);
        }
    }

    /// The tiles, for a saved bake. Plain ones are quicker to map again.
    pub fn saved_entries(&self) -> impl Iterator<Item = SavedEntry> {
        self.recipes.iter().filter_map(|(&key, &recipe)| {
            Some(SavedEntry::new(key, recipe, &self.map.tiles.get(&key)?.boxes))
        })
    }
}
