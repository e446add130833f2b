//! The ways that sound takes through a world, on whichever kind of map that has.

use crate::collision::CollisionCache;
use crate::nav::query::{DoorSkill, Path};
use crate::nav::side::{METRE, QueryFilter, SideMap, Spot, to_metres};
use crate::nav::world::NavWorld;
use glam::{Vec3, Vec3Swizzles};

/// Pixels under a noise or an ear within which its floor is looked for.
const DEPTH: f32 = 128.0;

/// Unlike the rest of this module, it works in the scene's units, as hearing does.
pub struct Passages<'a> {
    pub nav: &'a mut NavWorld,
    /// The world's side-view map and its colliders, if it has one that is ready.
    pub side: Option<(&'a SideMap, &'a CollisionCache)>,
}

impl<'a> From<&'a mut NavWorld> for Passages<'a> {
    fn from(nav: &'a mut NavWorld) -> Self {
        Self { nav, side: None }
    }
}

fn query_filter_of_sound(passes_doors: bool) -> QueryFilter {
    let doors = DoorSkill { opens_doors: passes_doors, speed: 0.0, ..DoorSkill::default() };
    QueryFilter { doors, ..QueryFilter::default() }
}

impl Passages<'_> {
    /// The way to each ear within `radius`.
    pub fn ways_of_sound(
        &mut self,
        (from, radius): (Vec3, f32),
        ears: impl Iterator<Item = Vec3>,
        passes_doors: bool,
    ) -> Vec<Option<Path>> {
        let Some((map, walls)) = self.side else {
            return self.nav.ways_of_sound((from, radius), ears, passes_doors);
        };
        let Some(source) = map.ground_of(from.xz(), DEPTH, walls) else { return Vec::new() };
        let query_filter = query_filter_of_sound(passes_doors);
        // A jump costs more than its length.
        let flood_from = |start: Spot| map.flood(start, 2.0 * radius, &query_filter);
        let ears = Vec::from_iter(ears.map(|ear| map.ground_of(ear.xz(), DEPTH, walls)));
        let flood = flood_from(source);
        let outward = Vec::from_iter(
            ears.iter().map(|&ear| flood.cost_to(ear?).and(ear).map(|ear| flood.path_to(ear))),
        );
        drop(flood);
        // Sound also goes up where a body can only come down.
        let inward = |ear: Spot| {
            let flood = flood_from(ear);
            flood.cost_to(source).map(|_| flood.path_to(source))
        };
        let lift = to_metres(glam::Vec2::NEG_Y * map.parameters.size.y / 2.0);
        let lifted = |mut path: Path| {
            path.points.iter_mut().for_each(|point| *point += lift);
            path.scaled(METRE)
        };
        outward
            .into_iter()
            .zip(ears)
            .map(|(way, ear)| way.or_else(|| inward(ear?)).map(lifted))
            .collect()
    }
}
