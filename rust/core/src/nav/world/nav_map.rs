//! A map for one size of agent: a mesh, its baking and its searches.

use super::bake_pool::BakeTiming;
use super::baking::{BakeSite, Baking};
use super::door::Door;
use super::features::{Feature, Furnishings};
use super::gap_search::ProbeMesh;
use super::ground::Ground;
use super::landmark_upkeep::LandmarkUpkeep;
use super::search_budget::SearchBudget;
use super::transit::Transit;
use crate::base::NodeId;
use crate::collision::Aabb;
use crate::nav::bake::Cuboid;
use crate::nav::mesh::{
    AgentSize, BakeFault, BakeProblem, BakeSettings, NavMesh, SavedBake, SavedEntry, TileKey,
    save_meshes,
};
use crate::nav::query::{MeshQuery, Planner, Roads, SearchMode};
use glam::Vec3;

/// Metres. A map that moves less in one tick is not taken to have been shifted.
const MIN_SHIFT: f32 = 2.0;

/// How far a map's node has jumped since the `last` tick, if its level has moved with it.
pub fn origin_shift(
    last: Option<Vec3>,
    now: Vec3,
    has_level_moved: impl FnOnce(Vec3) -> bool,
) -> Vec3 {
    let jump = last.map_or(Vec3::ZERO, |last| now - last);
    let is_shift = jump.is_finite() && jump.length() >= MIN_SHIFT && has_level_moved(jump);
    if is_shift { jump } else { Vec3::ZERO }
}

/// A change to any of these starts the bake again.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MapSettings {
    pub bake: BakeSettings,
    /// 0 bakes the whole level.
    pub bubble_radius: f32,
    /// For a mesh of an extra size, the map's own size. The game has placed its links for that.
    pub usual_size: Option<AgentSize>,
}

impl MapSettings {
    /// The settings of the same map's mesh for another size.
    pub fn for_size(self, size: AgentSize) -> Self {
        Self { bake: self.bake.for_size(size), usual_size: Some(self.bake.agent_size()), ..self }
    }
}

/// What a map is told in each tick.
#[derive(Clone, Copy, Default)]
pub struct MapInput<'a> {
    pub settings: MapSettings,
    /// The box that is baked. `None` is everything.
    pub bounds: Option<Cuboid>,
    /// The map's own place.
    pub origin: Vec3,
    pub agents: &'a [Vec3],
    pub delta: f64,
    pub timing: BakeTiming,

    /// A saved bake, whose tiles are used where they still match the level.
    pub saved: Option<&'a SavedBake>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MapEvent {
    /// It has thrown its mesh away and begun to bake with the input's settings.
    Restarted,
    /// During the first bake.
    Progressed {
        done: usize,
        total: usize,
    },
    /// It has become ready.
    Baked,
    /// A tile differs, within the box of its old and new ground.
    TileChanged(TileKey, Aabb),
    /// A door, an obstacle or a platform has marked a tile anew, without a bake.
    TileStamped(TileKey),
    /// A platform has more than `MAX_PLATFORM_TILES`, and so no mesh.
    PlatformTooLarge(NodeId),
    TileProblem(TileKey, BakeProblem),
    /// A tile of the saved bake is damaged, or none of them matched.
    SavedBakeFault(BakeFault),
    /// Ground is left out, because the level has more than `MAX_TILES`.
    Overfull,
    /// It has long had nothing to do and no mesh.
    Empty {
        has_colliders: bool,
    },
}

/// What counts as cover on a map.
#[derive(Clone, Copy, Debug)]
pub struct CoverSettings {
    /// The layers that can hide an agent.
    pub mask: u32,
    /// How much of an agent cover has to hide, from the ground up. 0 is all of it.
    pub height: f32,
}

impl Default for CoverSettings {
    fn default() -> Self {
        Self { mask: u32::MAX, height: 0.0 }
    }
}

#[derive(Default)]
pub struct NavMap {
    pub cover: CoverSettings,
    pub(super) mesh: NavMesh,
    planner: Planner,
    landmarks: LandmarkUpkeep,
    pub(super) transit: Transit,
    platform_mesh_planner: Planner,
    budget: SearchBudget,
    pub(super) baking: Option<Baking>,
    /// Where agents want to go, while tiles are still to come.
    goals: Vec<Vec3>,
    /// The mesh that the last diagnosis has baked.
    pub(super) probe: Option<Box<ProbeMesh>>,
    pub(super) is_ready: bool,
    origin: Option<Vec3>,
    shift: Vec3,
}

impl NavMap {
    pub fn mesh(&self) -> MeshQuery<'_> {
        MeshQuery::new(&self.mesh)
    }

    pub fn planner(&mut self) -> (MeshQuery<'_>, &mut Planner) {
        (MeshQuery::new(&self.mesh), &mut self.planner)
    }

    /// Of a platform's platform navmesh, or without one of the ground.
    pub fn mesh_of(&self, platform: Option<NodeId>) -> Option<MeshQuery<'_>> {
        platform.map_or(Some(self.mesh()), |node| Some(self.transit.platform_mesh(node)?.mesh()))
    }

    pub fn planner_on(
        &mut self,
        platform: Option<NodeId>,
    ) -> Option<(MeshQuery<'_>, &mut Planner)> {
        match platform {
            Some(node) => {
                Some((self.transit.platform_mesh(node)?.mesh(), &mut self.platform_mesh_planner))
            }
            None => Some(self.planner()),
        }
    }

    /// Whether a door's leaf may swing out on one side, if it has one.
    pub fn leaf_may_sweep(&self, node: NodeId, door: &Door, is_front: bool) -> bool {
        self.baking.as_ref().is_none_or(|baking| baking.zoning.may_sweep(node, door, is_front))
    }

    pub fn transit(&self) -> &Transit {
        &self.transit
    }

    /// Where its node was in the last tick.
    pub fn origin(&self) -> Option<Vec3> {
        self.origin
    }

    /// How far it and its level were moved together in this tick, as by an origin shift.
    pub fn shift(&self) -> Vec3 {
        self.shift
    }

    pub fn set_search_mode(&mut self, mode: SearchMode) {
        self.planner.mode = mode;
    }

    /// Whether each tile has been baked once since it joined its world.
    pub fn is_ready(&self) -> bool {
        self.is_ready
    }

    /// Whether the landmarks that speed up long searches are being measured.
    pub fn is_measuring_landmarks(&self) -> bool {
        self.landmarks.is_measuring()
    }

    /// Takes landmarks that another thread has finished since the last tick.
    pub(super) fn collect_landmarks(&mut self) {
        self.landmarks.collect(&mut self.mesh);
    }

    /// Whether it has work in hand, or would have with these settings.
    pub fn is_busy(&self, settings: MapSettings) -> bool {
        self.baking.as_ref().is_none_or(|baking| baking.settings != settings || baking.is_busy())
            || self.transit.is_pending()
            || self.mesh.has_stale_zones()
    }

    /// Whether it bakes some other box than this one, and so would have work with it.
    pub fn has_other_bounds(&self, bounds: Option<Cuboid>) -> bool {
        self.baking.as_ref().is_some_and(|baking| baking.has_other_bounds(bounds))
    }

    /// Whether some tile that these settings call for has yet to be baked once. A bubble always lacks those beyond it,
    /// which do not count.
    pub fn lacks_tiles(&self, settings: MapSettings) -> bool {
        let awaits_tiles = settings.bubble_radius <= 0.0 && !self.mesh.coverage.awaited.is_empty();
        let has_baked_all = |baking: &Baking| baking.settings == settings && baking.has_baked_all();
        awaits_tiles || !self.baking.as_ref().is_some_and(has_baked_all)
    }

    /// Whether every tile has been baked since the last fresh start, as after an origin shift.
    pub fn has_baked_all(&self) -> bool {
        self.baking.as_ref().is_some_and(Baking::has_baked_all)
    }

    /// Whether some tile is waiting or being baked.
    pub fn has_pending_tiles(&self) -> bool {
        self.baking.as_ref().is_some_and(Baking::has_pending_tiles)
    }

    /// Tiles baked, and the seconds that threads spent on them.
    pub fn work_done(&self) -> (i64, f64) {
        self.baking
            .as_ref()
            .map_or((0, 0.0), |baking| (baking.streamer.tiles_baked, baking.streamer.bake_seconds))
    }

    pub fn tiles_loaded(&self) -> i64 {
        self.baking.as_ref().map_or(0, |baking| baking.streamer.tiles_loaded)
    }

    /// The share of its tiles that have been baked once.
    pub fn progress(&self) -> f64 {
        let [done, awaited] = self.mesh.first_bakes();
        done as f64 / (done + awaited).max(1) as f64
    }

    /// The tiles of a map's meshes as they are now, and those of its `air`, for `SavedBake::read`.
    pub fn save_bake<'a>(
        sizes: impl IntoIterator<Item = &'a Self>,
        air: Vec<SavedEntry>,
    ) -> Vec<u8> {
        save_meshes(sizes.into_iter().map(|map| &map.mesh), air)
    }

    /// Makes sure that an endless floor reaches from one point to another.
    pub fn extend_floor(&mut self, from: Vec3, to: Vec3) {
        if let Some(baking) = self.baking.as_mut().filter(|_| self.mesh.coverage.is_endless) {
            let is_level_known = baking.has_baked_all();
            baking.endless_floor.extend(
                &mut self.mesh,
                &mut baking.streamer,
                [from, to],
                is_level_known,
            );
        }
    }

    /// The next step starts afresh.
    pub fn stop_baking(&mut self) {
        self.baking = None;
    }

    /// Has the tiles round a goal baked ahead of others.
    pub fn note_goal(&mut self, goal: Vec3) {
        self.goals.extend(self.mesh.coverage.has_tiles_to_come().then_some(goal));
    }

    /// Whether there is ground to plan from at a point, or never will be.
    pub fn can_plan_from(&self, point: Vec3) -> bool {
        self.baking.is_some()
            && !self.mesh().awaits_ground(point)
            && !self.transit.awaits_platform_mesh(point)
    }

    /// Whether an agent that has waited this many ticks may plan now.
    pub fn grants_plan(&mut self, ticks_waited: u32) -> bool {
        self.budget.grants(self.planner.work + self.platform_mesh_planner.work, ticks_waited)
    }

    pub(super) fn note_feature_change(&mut self, node: NodeId, old: &Option<Feature>) {
        self.baking.iter_mut().for_each(|baking| baking.feature_changes.push((node, old.clone())));
    }

    pub(super) fn note_prop_change(&mut self, node: NodeId) {
        if let Some(baking) = &mut self.baking {
            baking.zoning.stale.insert(node);
        }
    }

    pub(super) fn step(
        &mut self,
        input: &MapInput,
        furnishings: &Furnishings,
        ground: &mut impl Ground,
    ) -> Vec<MapEvent> {
        let mut events = Vec::new();
        let last = self.origin.replace(input.origin);
        self.shift = origin_shift(last, input.origin, |jump| ground.has_moved_by(jump));
        let is_shifted = self.shift != Vec3::ZERO;
        self.baking.take_if(|baking| is_shifted || baking.settings != input.settings);
        let baking = self.baking.get_or_insert_with(|| {
            events.push(MapEvent::Restarted);
            self.probe = None;
            self.landmarks = LandmarkUpkeep::default();
            self.planner.roads = Roads::default();
            self.transit = Transit::default();
            Baking::start(input, furnishings, ground, &mut self.mesh)
        });
        let site = &mut BakeSite {
            mesh: &mut self.mesh,
            roads: &mut self.planner.roads,
            transit: &mut self.transit,
            features: &furnishings.features,
            platforms: &furnishings.platforms,
            props: &furnishings.props,
            ground,
        };
        let progress = baking.step(site, input, &self.goals);
        let has_mesh = self.mesh.polygon_count() > 0
            || self
                .transit
                .platform_meshes()
                .any(|(_, platform_mesh)| platform_mesh.mesh().polygon_count() > 0);
        self.probe.take_if(|_| !progress.finished.is_empty());
        events.extend(progress.stamped.iter().map(|&key| MapEvent::TileStamped(key)));
        baking.report_faults(has_mesh, input, &progress, &mut events);
        if !self.is_ready && !progress.finished.is_empty() {
            let [done, awaited] = self.mesh.first_bakes();
            events.push(MapEvent::Progressed { done, total: done + awaited });
        }
        events.extend(
            progress.changed.iter().map(|&(key, bounds)| MapEvent::TileChanged(key, bounds)),
        );
        if !self.is_ready && baking.has_baked_all() {
            self.is_ready = true;
            events.push(MapEvent::Baked);
        }
        let is_baked = baking.has_baked_all()
            && !baking.has_pending_tiles()
            && !events.contains(&MapEvent::Baked);
        self.landmarks.step(
            &mut self.mesh,
            self.planner.work,
            is_baked,
            input.timing == BakeTiming::Fixed,
        );
        self.goals.clear();
        self.planner.work = 0;
        self.platform_mesh_planner.work = 0;
        self.budget.begin_tick();
        events
    }
}

impl Drop for NavMap {
    fn drop(&mut self) {
        self.mesh.reset(BakeSettings::default());
    }
}
