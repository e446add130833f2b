//! Hands out places to look, for a game that moves a squad's members itself.
//!
//! The places are cells of the same occupancy map that the squad's guards search by, so neither goes
//! where the other has looked. Positions here are in the scene's units, as an alert's memory is.

use super::blackboard::Blackboard;
use super::occupancy_map::OccupancyMap;
use super::squad::{Member, SquadScene};
use crate::base::{Filter, NodeId, Occluders, View, tuning};
use crate::perception::Memory;
use crate::tactics::PositionQuery;
use glam::Vec3;

tuning! {
    /// Which places a squad's members are given.
    HANDING_OUT: HandingOutTuning {
        /// Metres between a new place and any that a member has been given.
        separation: f32 = 1.5,
        /// Seconds of running that the target is taken to have had at least.
        head_start: f32 = 1.5,
        /// Metres that the memory has to move for the search to begin afresh.
        restart_distance: f32 = 1.0,
        /// Metres over the floor at which a place is looked at.
        look_height: f32 = 1.0,
        /// Metres under that height within which a place needs a floor, in a 3D level without a map.
        floor_depth: f32 = 4.0,
        /// The most places that one request tests for cover, each with a ray for each member.
        max_tested: usize = 180,
        /// The places that are checked for being in sight in one tick.
        checks_per_tick: usize = 6,
    }
}

/// How a squad's scene is laid out.
#[derive(Clone, Copy)]
pub struct SearchGround {
    pub units_per_metre: f32,
    pub view: View,
    /// The height of the bodies on the map, in metres.
    pub agent_height: f32,
}

impl SearchGround {
    /// The point in the scene that is looked at, for a place on the floor in metres.
    fn over(self, place: Vec3) -> Vec3 {
        let height = HANDING_OUT.look_height.min(self.agent_height * 0.6);
        (place + self.view.up() * height) * self.units_per_metre
    }

    fn in_metres(self, memory: Memory) -> Memory {
        let scale = self.units_per_metre.recip();
        Memory { position: memory.position * scale, velocity: memory.velocity * scale, ..memory }
    }
}

#[derive(Default)]
pub struct SquadSearch {
    /// The remembered position that the places are handed out round.
    pub(crate) center: Option<Vec3>,
    /// The places that members were given before their present ones.
    pub(crate) searched: Vec<Vec3>,
    pub(crate) claims: Vec<(NodeId, Vec3)>,
    /// The id of the occupancy map on the blackboard, once a place has been asked for.
    map: Option<(u32, SearchGround)>,
    next_check: usize,
}

fn newest_memory(members: &[Member]) -> Option<Memory> {
    members.iter().filter_map(|(_, alert)| alert.memory()).min_by(|a, b| a.age.total_cmp(&b.age))
}

impl SquadSearch {
    /// A search that has been loaded. It finds its occupancy map again when it is next asked for a place.
    pub(crate) fn resumed(
        center: Option<Vec3>,
        searched: Vec<Vec3>,
        claims: Vec<(NodeId, Vec3)>,
    ) -> Self {
        Self { center, searched, claims, ..Self::default() }
    }

    pub(super) fn shift(&mut self, by: Vec3) {
        let claimed = self.claims.iter_mut().map(|(_, place)| place);
        for place in self.center.iter_mut().chain(&mut self.searched).chain(claimed) {
            *place += by;
        }
    }

    /// Finds or makes the occupancy map for the squad's newest memory. Returns false if it remembers nothing.
    ///
    /// `query` is `None` in a level without a map, where `walls` tell which straight walks are possible.
    pub fn prepare(
        &mut self,
        blackboard: &mut Blackboard,
        members: &[Member],
        ground: SearchGround,
        query: Option<&mut PositionQuery>,
        walls: &mut impl Occluders,
    ) -> bool {
        let Some(remembered) = newest_memory(members) else { return false };
        let restart_distance = HANDING_OUT.restart_distance * ground.units_per_metre;
        if self.center.is_none_or(|center| center.distance(remembered.position) > restart_distance)
        {
            *self = Self { center: Some(remembered.position), ..Self::default() };
        }
        let memory = ground.in_metres(remembered);
        let is_for_memory = |&id: &u32| {
            let map = blackboard.search(id).filter(|map| !map.cells.is_empty());
            map.is_some_and(|map| {
                map.origin.distance(memory.position) <= HANDING_OUT.restart_distance
            })
        };
        let known =
            self.map.map(|(id, _)| id).or(blackboard.search_from(&memory)).filter(is_for_memory);
        let id = known.unwrap_or_else(|| {
            let map = match query {
                Some(query) => OccupancyMap::spread(&memory, memory.position, &[], query),
                None => {
                    let ignored = characters(members, &memory);
                    let filter = Filter::new(u32::MAX, &ignored);
                    let from = ground.over(memory.position);
                    let down = Vec3::NEG_Y * HANDING_OUT.floor_depth;
                    // A game whose floors have no colliders is searched everywhere.
                    let needs_floor = ground.view == View::Spatial
                        && walls.blocker(from, from + down, filter).is_some();
                    OccupancyMap::spread_in_straight_lines(&memory, |to| {
                        let to = ground.over(to);
                        walls.blocker(from, to, filter).is_none()
                            && (!needs_floor || walls.blocker(to, to + down, filter).is_some())
                    })
                }
            };
            blackboard.begin_search(map)
        });
        self.map = Some((id, ground));
        true
    }

    /// The next place for `member` to look, which is then its own. Call `prepare` first.
    pub fn claim_place(
        &mut self,
        member: NodeId,
        blackboard: &mut Blackboard,
        members: &[Member],
        scene: &impl SquadScene,
        walls: &mut impl Occluders,
    ) -> Option<Vec3> {
        let (id, ground) = self.map?;
        let memory = newest_memory(members)?;
        let given_up = self.claims.extract_if(.., |&mut (other, _)| other == member);
        self.searched.extend(given_up.map(|(_, place)| place));

        let separation = HANDING_OUT.separation * ground.units_per_metre;
        let is_new = |&place: &Vec3| {
            let mut given = self.searched.iter().chain(self.claims.iter().map(|(_, claim)| claim));
            given.all(|other| other.distance(place * ground.units_per_metre) > separation)
        };
        let ignored = characters(members, &memory);
        let filter = Filter::new(u32::MAX, &ignored);
        let stands =
            Vec::from_iter(members.iter().filter_map(|&(node, _)| scene.position_of(node)));
        let places = blackboard
            .use_search(id)?
            .unseen_places((memory.age as f32).max(HANDING_OUT.head_start));
        let mut chosen = None;
        for place in places.into_iter().filter(is_new).take(HANDING_OUT.max_tested) {
            if scene.is_watched(ground.over(place)) {
                continue;
            }
            let is_hidden_from = |&stand: &Vec3| {
                walls
                    .blocker(
                        ground.over(stand / ground.units_per_metre),
                        ground.over(place),
                        filter,
                    )
                    .is_some()
            };
            if stands.iter().all(is_hidden_from) {
                chosen = Some(place);
                break;
            }
            // On open ground nothing is behind cover, and what is behind the squad's backs has to do.
            chosen.get_or_insert(place);
        }
        let place = chosen? * ground.units_per_metre;
        self.claims.push((member, place));
        Some(place)
    }

    /// Checks a few places in each tick for being in somebody's sight.
    pub(super) fn cross_off_seen_places(
        &mut self,
        blackboard: &mut Blackboard,
        members: &[Member],
        scene: &impl SquadScene,
    ) {
        if self.center.is_some() && newest_memory(members).is_none() {
            *self = Self::default();
        }
        let Some((id, ground)) = self.map else { return };
        let Some(map) = blackboard.use_search(id) else { return };
        let is_seen = |place: Vec3| scene.is_watched(ground.over(place));
        self.next_check = map.clear_some(self.next_check, HANDING_OUT.checks_per_tick, is_seen);
    }
}

/// The members and their target, whose own bodies hide nothing.
fn characters(members: &[Member], memory: &Memory) -> Vec<NodeId> {
    members.iter().map(|&(node, _)| node).chain(memory.target).collect()
}
