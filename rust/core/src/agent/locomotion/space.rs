//! What the agents of one 2D or 3D world share: its maps, its traffic and its crowd.

use super::air_maps::{AirKey, AirMaps};
use super::flight::Flock;
use super::map_listing::{MapId, MapKind, MapListing, SideMapKey};
use super::mesh_sizes::{MeshLease, UsualSize};
use super::platformer::Standers;
use crate::agent::locomotion::crowd::{Crowd, CrowdInput, CrowdOutput, CrowdWorld};
use crate::base::{NodeId, OrderedMap, View};
use crate::collision::CollisionCache;
use crate::nav::air::{AirInput, AirPathRequest, AirPlanner, AirQuery, AirSettings, AirWorld};
use crate::nav::graph::{
    AirGraph, GraphSearch, Passages, Profile, costs_for, query_filter_for, with_air_costs,
};
use crate::nav::mesh::AgentSize;
use crate::nav::query::{Hindrance, MeshQuery, Path, Planner};
use crate::nav::side::{METRE, QueryFilter, SideMap, SideWorld, to_pixels};
use crate::nav::world::{Door, Feature, Ground, MapKey, NavMap, NavWorld};
use crate::tactics::{PositionQuery, QueryContext};
use crate::traffic::{RoundObstacle, Traffic, TrafficEvent};
use glam::Vec3;
use std::cell::Ref;
use std::rc::{Rc, Weak};

/// The copy of a world's colliders, which the engine keeps up to date.
pub trait ColliderSource {
    fn cache(&self) -> Ref<'_, CollisionCache>;
}

/// The crowd's inputs and outputs of one tick. They keep their memory from tick to tick.
#[derive(Default)]
pub(super) struct CrowdBatch {
    pub inputs: Vec<CrowdInput>,
    /// The profile and the speed of each input's agent.
    pub travellers: Vec<(Option<Rc<dyn Profile>>, f32)>,
    pub output: CrowdOutput,
}

pub struct Space {
    /// The navmeshes, and the doors, links and platforms that every kind of map reads.
    pub nav: NavWorld,
    pub side_maps: slotmap::SlotMap<SideMapKey, SideWorld>,
    pub air_maps: AirMaps,
    pub traffic: Traffic,
    pub crowd: Crowd,
    pub(super) flock: Flock,
    /// The place that each guard has taken, which other guards' position queries avoid.
    pub claims: OrderedMap<NodeId, Vec3>,
    /// The game is paused here, so doors swing only if some agent ignores the pause.
    pub is_paused: bool,
    pub(crate) has_running_agents: bool,
    /// The maps, oldest first.
    maps: Vec<MapListing>,
    /// Counts the maps that have come, gone or changed their size, each of which has agents choose again.
    pub(crate) maps_revision: u32,
    colliders: Option<Weak<dyn ColliderSource>>,
    pub(super) batch: CrowdBatch,
    /// The bodies of this tick that are in no crowd. No door is shut on them.
    pub(super) bystanders: Vec<RoundObstacle>,
    pub(super) standers: Standers,
}

impl Space {
    pub fn new(units_per_metre: f32) -> Self {
        Self {
            nav: NavWorld::new(units_per_metre),
            side_maps: slotmap::SlotMap::default(),
            air_maps: AirMaps::default(),
            flock: Flock::default(),
            traffic: Traffic::default(),
            crowd: Crowd::default(),
            claims: OrderedMap::default(),
            is_paused: false,
            has_running_agents: false,
            maps: Vec::new(),
            maps_revision: 0,
            colliders: None,
            batch: CrowdBatch::default(),
            bystanders: Vec::new(),
            standers: Standers::default(),
        }
    }

    pub fn add_map(&mut self, node: NodeId, map: NavMap) -> MapKey {
        let key = self.nav.add_map(map);
        self.list(node, MapKind::Mesh, MapId::Mesh(key));
        key
    }

    pub fn remove_map(&mut self, key: MapKey) -> Option<NavMap> {
        self.unlist(MapId::Mesh(key));
        self.nav.remove_map(key)
    }

    pub fn add_side_map(&mut self, node: NodeId) -> SideMapKey {
        let key = self.side_maps.insert(SideWorld::default());
        self.list(node, MapKind::Side, MapId::Side(key));
        key
    }

    pub fn remove_side_map(&mut self, key: SideMapKey) {
        self.unlist(MapId::Side(key));
        self.side_maps.remove(key);
    }

    fn list(&mut self, node: NodeId, kind: MapKind, own: MapId) {
        self.maps.push(MapListing::new(node, kind, own));
        self.maps_revision = self.maps_revision.wrapping_add(1);
    }

    /// Takes a map off the list, and drops its air maps and the meshes for its extra sizes.
    fn unlist(&mut self, own: MapId) {
        let Some(index) = self.maps.iter().position(|map| map.sizes.own == own) else { return };
        let listing = self.maps.remove(index);
        listing.sizes.extras().for_each(|(extra, _)| self.drop_mesh(extra));
        self.air_maps.retain(|_, air| air.node != listing.node);
    }

    fn drop_mesh(&mut self, mesh: MapId) {
        match mesh {
            MapId::Mesh(key) => drop(self.nav.remove_map(key)),
            MapId::Side(key) => drop(self.side_maps.remove(key)),
            MapId::Air(key) => drop(self.air_maps.remove(key)),
        }
    }

    /// The maps of one kind, oldest first.
    pub fn maps(&self, kind: MapKind) -> impl Iterator<Item = &MapListing> + Clone {
        self.maps.iter().filter(move |map| map.kind == kind)
    }

    pub fn listing(&self, node: NodeId) -> Option<&MapListing> {
        self.maps.iter().find(|map| map.node == node)
    }

    pub fn listing_mut(&mut self, node: NodeId) -> Option<&mut MapListing> {
        self.maps.iter_mut().find(|map| map.node == node)
    }

    pub fn set_usual_size(&mut self, node: NodeId, usual: UsualSize) {
        if let Some(map) = self.listing_mut(node).filter(|map| map.sizes.usual != usual) {
            map.sizes.usual = usual;
            self.maps_revision = self.maps_revision.wrapping_add(1);
        }
    }

    /// A map's mesh for one size of agent. It is added if need be, and bakes once the map is stepped.
    pub fn lease_mesh(&mut self, node: NodeId, size: AgentSize) -> Option<(MapId, MeshLease)> {
        let MapListing { sizes, kind, .. } = self.maps.iter_mut().find(|map| map.node == node)?;
        Some(sizes.lease(size, || match kind {
            MapKind::Mesh => MapId::Mesh(self.nav.add_map(NavMap::default())),
            MapKind::Side => MapId::Side(self.side_maps.insert(SideWorld::default())),
        }))
    }

    /// Lets time pass for a map's extra meshes, drops those that nobody has used for long, and returns the rest.
    pub fn review_extra_meshes(&mut self, node: NodeId, delta: f32) -> Vec<(MapId, AgentSize)> {
        let Some(MapListing { sizes, .. }) = self.listing_mut(node) else { return Vec::new() };
        let unused = sizes.take_unused(delta);
        let kept = sizes.extras().collect();
        unused.into_iter().for_each(|mesh| self.drop_mesh(mesh));
        kept
    }

    pub fn has_map(&self, map: MapId) -> bool {
        match map {
            MapId::Mesh(key) => self.nav.map(key).is_some(),
            MapId::Side(key) => self.side_maps.contains_key(key),
            MapId::Air(key) => self.air_maps.contains_key(key),
        }
    }

    /// Whether a map has finished its first bake.
    pub fn is_ready(&self, map: MapId) -> bool {
        match map {
            MapId::Mesh(key) => self.nav.map(key).is_some_and(NavMap::is_ready),
            MapId::Side(key) => self.side_maps.get(key).is_some_and(|side| side.map.is_ready()),
            MapId::Air(_) => self.air_of(map).is_some_and(AirWorld::is_ready),
        }
    }

    /// The map for whoever has none of its own. A side view's comes before any navmesh.
    pub fn first_ready_map(&self) -> Option<MapId> {
        let maps = self.maps(MapKind::Side).take(1).chain(self.maps(MapKind::Mesh));
        maps.map(|map| map.sizes.own).find(|&map| self.is_ready(map))
    }

    /// How far a map and its level were moved together in this tick.
    pub fn shift_of(&self, map: MapId) -> Vec3 {
        match map {
            MapId::Mesh(key) => self.nav.map(key).map_or(Vec3::ZERO, NavMap::shift),
            MapId::Side(key) => self.side_maps.get(key).map_or(Vec3::ZERO, SideWorld::shift),
            MapId::Air(key) => {
                self.listing_of_air(key).map_or(Vec3::ZERO, |own| self.shift_of(own.sizes.own))
            }
        }
    }

    pub fn has_shift(&self) -> bool {
        self.maps.iter().any(|map| self.shift_of(map.sizes.own) != Vec3::ZERO)
    }

    /// The space reads these colliders for as long as someone else holds them.
    pub fn follow_colliders(&mut self, colliders: Weak<dyn ColliderSource>) {
        self.colliders = Some(colliders);
    }

    /// `None` unless some map is baking.
    pub fn colliders(&self) -> Option<Rc<dyn ColliderSource>> {
        self.colliders.as_ref()?.upgrade()
    }

    /// Adds, changes or removes a door. One that has been opened starts to swing.
    pub fn set_door(&mut self, node: NodeId, door: Option<Door>) {
        let was_shut = self.nav.door(node).is_some_and(|old| !old.access.is_open);
        if let Some(door) = door.as_ref().filter(|door| was_shut && door.access.is_open) {
            self.traffic.doors.note_opened(node, door);
        }
        self.nav.set_feature(node, door.map(Feature::Door));
    }

    /// Runs `work` with the ways that sound takes through this world.
    pub fn with_passages<T>(&mut self, work: impl FnOnce(Passages) -> T) -> T {
        let colliders = self.colliders();
        let walls = colliders.as_ref().map(|colliders| colliders.cache());
        let side_map = match self.first_ready_map() {
            Some(MapId::Side(key)) => Some(&self.side_maps[key].map),
            _ => None,
        };
        work(Passages { nav: &mut self.nav, side: side_map.zip(walls.as_deref()) })
    }

    /// The best path between two points for a traveller, with no node cap. `None` if the map has no floors yet.
    pub fn find_path(&mut self, map: MapId, asker: &Asker, ends: [Vec3; 2]) -> Option<Path> {
        let colliders = self.colliders();
        let walls = colliders.as_ref().map(|colliders| colliders.cache());
        match map {
            MapId::Mesh(key) => {
                let costs_on = |mesh: MeshQuery| costs_for(asker.profile, mesh, asker.speed);
                Some(self.nav.map_mut(key)?.find_path(
                    ends,
                    walls.as_deref(),
                    asker.prop_mask,
                    costs_on,
                ))
            }
            MapId::Side(key) => {
                let map = &self.side_maps.get(key)?.map;
                let walls = walls.as_deref()?;
                let [from, to] = ends.map(to_pixels);
                let ground_of = |point| map.ground_of(point, Planner::SNAP_DISTANCE * METRE, walls);
                let start = ground_of(from).or_else(|| map.closest(from))?;
                Some(map.find_path(start, ground_of(to), to, &asker.filter_on(map)))
            }
            MapId::Air(key) => self.with_air(key, asker, |query, planner, _| {
                planner.find_path(query, asker.flight_between(ends, Planner::SNAP_DISTANCE))
            }),
        }
    }

    /// What keeps a traveller from getting from one point to another. `None` if nothing does, or if the map cannot tell yet.
    pub fn hindrance(
        &mut self,
        map: MapId,
        asker: &Asker,
        ends: [Vec3; 2],
        snap_distance: f32,
    ) -> Option<Hindrance> {
        let colliders = self.colliders()?;
        let walls = &*colliders.cache();
        match map {
            MapId::Mesh(key) => {
                let costs_on = |mesh: MeshQuery| costs_for(asker.profile, mesh, asker.speed);
                self.nav.map_mut(key)?.diagnose(
                    ends,
                    snap_distance,
                    (walls, asker.prop_mask),
                    costs_on,
                )
            }
            MapId::Side(key) => {
                let map = &self.side_maps.get(key)?.map;
                map.diagnose(
                    ends.map(to_pixels),
                    snap_distance * METRE,
                    walls,
                    &asker.filter_on(map),
                )
            }
            MapId::Air(key) => self.with_air(key, asker, |query, planner, nav| {
                planner.diagnose(query, asker.flight_between(ends, snap_distance), nav)
            })?,
        }
    }

    /// Runs a position query on a map. `None` if the map has gone or cannot be searched yet.
    pub fn position_query<T>(
        &mut self,
        map: MapId,
        asker: &Asker,
        work: impl FnOnce(&mut PositionQuery) -> T,
    ) -> Option<T> {
        let colliders = self.colliders()?;
        let walls = &*colliders.cache();
        let others = self.claims.iter().filter(|&(&guard, _)| Some(guard) != asker.node);
        let taken = &Vec::from_iter(others.map(|(_, &place)| place));
        let run = |search: GraphSearch, mask: u32, cover_height: f32| {
            let mask = mask & asker.sight_mask;
            let context = QueryContext {
                graph: search.graph(),
                walls,
                mask,
                cover_height,
                taken,
                dangers: &[],
            };
            let mut search = search;
            work(&mut PositionQuery { context, search: search.reborrow() })
        };
        match map {
            MapId::Mesh(key) => {
                let map = self.nav.map_mut(key)?;
                let cover = map.cover;
                let (mesh, planner) = map.planner();
                let mesh = mesh.colliding_with(asker.prop_mask);
                let costs = &costs_for(asker.profile, mesh, asker.speed);
                let search =
                    GraphSearch::Mesh { mesh: mesh.among(Some(walls), None), costs, planner };
                Some(run(search, cover.mask, cover.height))
            }
            MapId::Side(key) => {
                let map = &self.side_maps.get(key).filter(|side| side.map.is_ready())?.map;
                let filter = &asker.filter_on(map);
                Some(run(GraphSearch::Side { map, walls, filter }, map.parameters().mask, 0.0))
            }
            MapId::Air(key) => {
                let listing = self.listing_of_air(key)?;
                let figure = listing.sizes.usual.size;
                let cover = listing
                    .sizes
                    .own
                    .mesh_key()
                    .and_then(|own| self.nav.map(own))
                    .map(|own| own.cover);
                self.with_air(key, asker, |query, planner, _| {
                    let cruise_height = query.cruise_height(asker.hover_height, asker.home);
                    let graph = AirGraph { query, figure, cruise_height };
                    run(GraphSearch::Air { graph, planner }, cover.unwrap_or_default().mask, 0.0)
                })
            }
        }
    }

    /// Steers the fliers round each other, once all have said how they wish to move.
    pub(crate) fn step_flock(&mut self, delta: f32) {
        let Some(air) = self.air_maps.values().next() else { return };
        let view = air.world.map.settings.view;
        // From above, fliers pass over walkers, and a side view's crowd is empty.
        let others = self.crowd.bodies_for_fliers().take_while(|_| view == View::Spatial);
        self.flock.step(others, view.up(), delta);
    }

    /// Steps the crowd, once all its agents have given their inputs.
    pub(crate) fn step_crowd(&mut self, seed: u64, delta: f32) {
        if self.batch.inputs.is_empty() {
            return;
        }
        let colliders = self.colliders();
        let walls = colliders.as_ref().map(|colliders| colliders.cache());
        let CrowdBatch { inputs, travellers, output } = &mut self.batch;
        let costs_of = |index: usize, mesh: MeshQuery| {
            let (profile, speed) = &travellers[index];
            costs_for(
                profile.as_deref(),
                mesh.colliding_with(inputs[index].settings.props.mask),
                *speed,
            )
        };
        let world =
            CrowdWorld { nav: &mut self.nav, traffic: &mut self.traffic, walls: walls.as_deref() };
        self.crowd.seed = seed;
        self.crowd.step(world, inputs, costs_of, delta, output);
        inputs.clear();
        travellers.clear();
    }

    /// Lets the traffic's time pass, before any agent has its turn.
    pub(crate) fn begin_traffic_tick(&mut self, delta: f32) {
        if self.is_paused && !self.has_running_agents {
            return;
        }
        self.traffic.begin_tick(delta);
        if self.first_ready_map().is_some() {
            self.traffic.doors.spend_grace(delta);
        }
    }

    /// Tells the traffic of bodies near a door, such as the player. No door is shut on them in this tick.
    pub fn add_bystanders(&mut self, bystanders: impl IntoIterator<Item = RoundObstacle>) {
        self.bystanders.extend(bystanders);
    }

    /// What agents want done with doors and platforms, once all have had their turn.
    pub(crate) fn finish_traffic_tick(&mut self) -> Vec<TrafficEvent> {
        if self.is_paused && !self.has_running_agents {
            self.bystanders.clear();
            return Vec::new();
        }
        self.standers.finish_tick();
        let bystanders = self.crowd.bystanders().chain(self.bystanders.iter().copied());
        let events = self.traffic.finish_tick(&self.nav, bystanders);
        self.bystanders.clear();
        events
    }
}

/// The air maps.
impl Space {
    pub fn air_of(&self, map: MapId) -> Option<&AirWorld> {
        let MapId::Air(key) = map else { return None };
        Some(&self.air_maps.get(key)?.world)
    }

    fn listing_of_air(&self, key: AirKey) -> Option<&MapListing> {
        self.listing(self.air_maps.get(key)?.node)
    }

    /// A map's air map for one kind of flier. It is added if need be, and is mapped once `step_air` is called.
    pub fn lease_air(&mut self, node: NodeId, settings: AirSettings) -> (AirKey, MeshLease) {
        self.air_maps.lease(node, settings)
    }

    /// One tick of all of a map's air maps. Call it after the tick of the map itself.
    pub fn step_air(
        &mut self,
        node: NodeId,
        input: &AirInput,
        idle_time: f32,
        ground: &mut impl Ground,
    ) {
        self.air_maps.drop_unused(node, idle_time);
        let changes = ground.take_changes();
        let is_shifted =
            self.listing(node).is_some_and(|own| self.shift_of(own.sizes.own) != Vec3::ZERO);
        for air in self.air_maps.values_mut().filter(|air| air.node == node) {
            if is_shifted {
                air.world.restart();
            }
            air.world.step(input, &self.nav, &changes, ground);
        }
    }

    /// Metres a second at which the walkers of a side view run, which its fliers take if they have no speed.
    pub(super) fn run_speed_for(&self, key: AirKey) -> f32 {
        match self.listing_of_air(key).map(|own| own.sizes.own) {
            Some(MapId::Side(own)) => self.side_maps[own].map.parameters().run_speed / METRE,
            _ => 0.0,
        }
    }

    /// Runs `work` on an air map as a traveller finds it. `None` until the map is ready.
    fn with_air<T>(
        &mut self,
        key: AirKey,
        asker: &Asker,
        work: impl FnOnce(AirQuery, &mut AirPlanner, &NavWorld) -> T,
    ) -> Option<T> {
        let colliders = self.colliders()?;
        let AirWorld { map, planner, .. } =
            &mut self.air_maps.get_mut(key).filter(|air| air.world.is_ready())?.world;
        let nav = &self.nav;
        Some(with_air_costs(asker.profile, asker.speed, nav, |costs| {
            work(AirQuery { map, walls: &colliders.cache(), costs }, planner, nav)
        }))
    }
}

/// Whom a path or a position query is for.
pub struct Asker<'a> {
    /// A guard, whose own claim counts as free.
    pub node: Option<NodeId>,
    /// The layers that block its sight.
    pub sight_mask: u32,
    pub profile: Option<&'a dyn Profile>,
    /// Metres a second.
    pub speed: f32,
    /// The layers of the props that its body collides with.
    pub prop_mask: u32,
    /// What its own body can do in a side view, if that is less than the profile allows.
    pub side_filter: Option<QueryFilter>,
    /// A flier's `hover_height` and its home, from which its height over the ground follows.
    pub hover_height: f32,
    pub home: Option<Vec3>,
}

impl<'a> Asker<'a> {
    /// A traveller that has no body.
    pub fn anyone(profile: Option<&'a dyn Profile>, speed: f32) -> Self {
        Self {
            node: None,
            sight_mask: u32::MAX,
            profile,
            speed,
            prop_mask: 0,
            side_filter: None,
            hover_height: 0.0,
            home: None,
        }
    }

    fn flight_between(&self, [from, to]: [Vec3; 2], snap_distance: f32) -> AirPathRequest {
        AirPathRequest { from, to, snap_distance, hover_height: self.hover_height }
    }

    fn filter_on(&self, map: &SideMap) -> QueryFilter {
        self.side_filter.clone().unwrap_or_else(|| query_filter_for(self.profile, map))
    }
}
