//! Hands out the places where a squad looks for a target that it has lost.

use super::squad::{Member, SquadScene};
use crate::base::{Filter, NodeId, Occluders, on_plane};
use crate::nav::world::Walk;
use crate::platformer::Passages;
use glam::{Vec2, Vec3};

/// Metres between places, and how many there are: enough for 24 m round.
const SPACING: f32 = 3.0;
const PLACES: usize = 180;
/// The target is taken to move at least this fast, in metres per second, and to have had this long.
const SLOWEST_TARGET: f32 = 3.0;
const HEAD_START: f64 = 1.5;

#[derive(Clone, Copy)]
pub struct SearchScale {
    /// A metre's length in world units.
    pub metre: f32,
    /// The offset from a place to the point above it that is looked at.
    pub lift: Vec3,
}

#[derive(Default)]
pub struct SquadSearch {
    pub(crate) center: Option<Vec3>,
    pub(crate) searched: Vec<Vec3>,
    pub(crate) claims: Vec<(NodeId, Vec3)>,
    /// The scene's units, which the first request for a place sets.
    pub(crate) scale: Option<SearchScale>,
    pub(crate) next_check: usize,
}

impl SquadSearch {
    fn is_open(&self, place: Vec3, metre: f32) -> bool {
        self.searched
            .iter()
            .chain(self.claims.iter().map(|(_, claim)| claim))
            .all(|other| other.distance(place) > SPACING * metre / 2.0)
    }

    pub(super) fn shift(&mut self, by: Vec3) {
        let claimed = self.claims.iter_mut().map(|(_, place)| place);
        for place in self.center.iter_mut().chain(&mut self.searched).chain(claimed) {
            *place += by;
        }
    }

    /// The next place for `member` to look, which is then its own.
    pub fn claim_place(
        &mut self,
        member: NodeId,
        members: &[Member],
        scale: SearchScale,
        scene: &impl SquadScene,
        occluders: &mut impl Occluders,
        mut passages: Passages,
    ) -> Option<Vec3> {
        let memories = members.iter().filter_map(|(_, alert)| alert.memory());
        let (memory, SearchScale { metre, lift }) =
            (memories.min_by(|a, b| a.age.total_cmp(&b.age))?, scale);
        if self.center.is_none_or(|center| center.distance(memory.position) > metre) {
            *self = Self { center: Some(memory.position), ..Self::default() };
        }
        self.scale = Some(scale);
        self.searched.extend(
            self.claims.extract_if(.., |&mut (other, _)| other == member).map(|(_, place)| place),
        );

        let reach = memory.velocity.length().max(SLOWEST_TARGET * metre)
            * memory.age.max(HEAD_START) as f32;
        let ignored: Vec<_> = members.iter().map(|&(node, _)| node).chain(memory.target).collect();
        let filter = Filter::new(u32::MAX, &ignored);
        let mut is_clear =
            |from: Vec3, to: Vec3| occluders.blocker(from + lift, to + lift, filter).is_none();
        let mut unwatched = None;
        let pattern = search_pattern(self.center?, SPACING * metre).take(PLACES);
        let hidden = pattern.take_while(|place| place.distance(memory.position) <= reach).find_map(
            |place| {
                let place = match passages.walk(memory.position, place) {
                    Walk::Possible(ground, length) if length <= reach => ground,
                    // Without a map, only a straight walk is known to be possible.
                    Walk::Unknown if is_clear(memory.position, place) => place,
                    _ => return None,
                };
                if !self.is_open(place, metre) || scene.is_watched(place + lift) {
                    return None;
                }
                unwatched.get_or_insert(place);
                let mut stands = members.iter().filter_map(|&(other, _)| scene.position_of(other));
                stands.all(|stand| !is_clear(stand, place)).then_some(place)
            },
        );
        // On open ground nothing is behind cover, and what is behind the squad's backs has to do.
        hidden.or(unwatched).inspect(|&place| self.claims.push((member, place)))
    }

    /// Checks a few places each tick for being in somebody's sight.
    pub(super) fn cross_off_seen_places(&mut self, members: &[Member], scene: &impl SquadScene) {
        const PER_TICK: usize = 6;
        self.center.take_if(|_| members.iter().all(|(_, alert)| alert.memory().is_none()));
        let Some((center, SearchScale { metre, lift })) = self.center.zip(self.scale) else {
            return;
        };
        self.next_check = (self.next_check + PER_TICK) % PLACES;
        for place in search_pattern(center, SPACING * metre).skip(self.next_check).take(PER_TICK) {
            if self.is_open(place, metre) && scene.is_watched(place + lift) {
                self.searched.push(place);
            }
        }
    }
}

/// Places evenly over the ground round `center`, nearest first and about `spacing` apart.
fn search_pattern(center: Vec3, spacing: f32) -> impl Iterator<Item = Vec3> {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    (1..).map(move |index| {
        center
            + on_plane(Vec2::from_angle(index as f32 * GOLDEN_ANGLE))
                * spacing
                * 0.6
                * (index as f32).sqrt()
    })
}
