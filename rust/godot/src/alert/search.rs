//! Hands out the places where a squad looks for a target that it has lost.

use super::squad::{Member, Squad, position_of};
use crate::class::Instance;
use crate::engine::{Dimension, Space, id_of};
use crate::pursuit::walk_to_ground;
use crate::save::Paths;
use godot::prelude::*;
use prowl_core::NodeId;
use prowl_core::glam::Vec3;
use prowl_core::rays::{Filter, Occluders};
use prowl_core::save;
use prowl_core::stealth::squad::search_pattern;

/// Metres between places, and how many there are: enough for 24 m round.
const SPACING: f32 = 3.0;
const PLACES: usize = 180;
/// The target is taken to move at least this fast, in metres per second, and to have had this long.
const SLOWEST_TARGET: f32 = 3.0;
const HEAD_START: f64 = 1.5;

#[derive(Default)]
pub struct Search {
    center: Option<Vec3>,
    searched: Vec<Vec3>,
    claims: Vec<(NodeId, Vec3)>,
    /// A metre, and the height at which a place is looked at. Set by the first request.
    scale: Option<(f32, Vec3)>,
    next_check: usize,
}

impl Search {
    fn is_open(&self, place: Vec3, metre: f32) -> bool {
        self.searched
            .iter()
            .chain(self.claims.iter().map(|(_, claim)| claim))
            .all(|other| other.distance(place) > SPACING * metre / 2.0)
    }

    pub fn save(&self, paths: &Paths) -> save::Squad {
        save::Squad {
            search_center: self.center.map(save::point),
            searched: self.searched.iter().map(|&place| save::point(place)).collect(),
            claims: self
                .claims
                .iter()
                .filter_map(|&(id, place)| Some((paths.of(id)?, save::point(place))))
                .collect(),
            ..Default::default()
        }
    }

    pub fn load(saved: &save::Squad, paths: &Paths) -> Self {
        Self {
            center: saved.search_center.map(save::vector),
            searched: saved.searched.iter().map(|&place| save::vector(place)).collect(),
            claims: saved
                .claims
                .iter()
                .filter_map(|(path, &place)| Some((paths.node(path)?, save::vector(place))))
                .collect(),
            ..Self::default()
        }
    }
}

fn is_watched(members: &[Member], point: Vec3) -> bool {
    members.iter().any(|(_, alert)| alert.can_see(point))
}

impl Instance<Squad> {
    pub fn search_point<D: Dimension>(&self, member: &Gd<D::Spatial>) -> Option<Vec3> {
        let (members, id) = (self.members(), id_of(member));
        self.warnings
            .check(
                "get_search_point",
                members.iter().any(|&(other, _)| other == id),
                "a member of the squad",
            )
            .then_some(())?;
        let memory = members
            .iter()
            .filter_map(|(_, alert)| alert.get().memory)
            .min_by(|a, b| a.age.total_cmp(&b.age))?;
        let mut space = Space::<D>::new(D::space_of(member));
        space.open_for("get_search_point", &self.warnings).then_some(())?;
        let (search, lift) =
            (&mut self.get_mut().search, if D::IS_3D { Vec3::Y } else { Vec3::ZERO });
        if search.center.is_none_or(|center| center.distance(memory.position) > D::METRE) {
            *search = Search { center: Some(memory.position), ..Search::default() };
        }
        search.scale = Some((D::METRE, lift));
        search.searched.extend(
            search.claims.extract_if(.., |&mut (other, _)| other == id).map(|(_, place)| place),
        );

        let reach = memory.velocity.length().max(SLOWEST_TARGET * D::METRE)
            * memory.age.max(HEAD_START) as f32;
        let ignored: Vec<_> = members.iter().map(|&(id, _)| id).chain(memory.target).collect();
        let rid = space.rid;
        let mut is_clear = |from: Vec3, to: Vec3| {
            space
                .blocker(from + lift, to + lift, Filter { mask: u32::MAX, ignored: &ignored })
                .is_none()
        };
        let mut unwatched = None;
        let places = search_pattern(search.center?, SPACING * D::METRE)
            .take(PLACES)
            .take_while(|place| place.distance(memory.position) <= reach);
        let hidden = places
            .filter_map(|place| {
                // Without a map, only a straight walk is known to be possible.
                let walk = walk_to_ground(rid, memory.position, place)
                    .unwrap_or_else(|| is_clear(memory.position, place).then_some((place, 0.0)));
                let (place, _) = walk.filter(|&(place, length)| {
                    length <= reach
                        && search.is_open(place, D::METRE)
                        && !is_watched(&members, place + lift)
                })?;
                unwatched.get_or_insert(place);
                members
                    .iter()
                    .filter_map(|&(other, _)| position_of(other))
                    .all(|stand| !is_clear(stand, place))
                    .then_some(place)
            })
            .next();
        // On open ground nothing is behind cover, and what is behind the squad's backs has to do.
        hidden.or(unwatched).inspect(|&place| search.claims.push((id, place)))
    }

    /// Checks a few places each tick for being in somebody's sight.
    pub fn cross_off_seen_places(&self, members: &[Member]) {
        const PER_TICK: usize = 6;
        let search = &mut self.get_mut().search;
        search.center.take_if(|_| members.iter().all(|(_, alert)| alert.get().memory.is_none()));
        let Some((center, (metre, lift))) = search.center.zip(search.scale) else { return };
        search.next_check = (search.next_check + PER_TICK) % PLACES;
        for place in search_pattern(center, SPACING * metre).skip(search.next_check).take(PER_TICK)
        {
            if search.is_open(place, metre) && is_watched(members, place + lift) {
                search.searched.push(place);
            }
        }
    }
}
