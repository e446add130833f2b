//! What one kind of traveller may use, and what the ground costs it.

use crate::nav::air::AirCosts;
use crate::nav::bake::Volume;
use crate::nav::mesh::TerrainRules;
use crate::nav::mesh::{LinkFlags, Terrain};
use crate::nav::query::{Costs, DoorSkill, MeshQuery};
use crate::nav::side::{METRE, QueryFilter, SideMap};
use crate::nav::world::Feature;
use crate::nav::world::NavWorld;

/// The costs that a profile gives a kind of terrain in place of the terrain's own.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TerrainCosts {
    /// The factor on each metre walked.
    pub travel: Option<f32>,
    /// Metres that it costs to enter.
    pub entry: Option<f32>,
}

/// A trait and not plain data, because a game edits a profile in place and gives no notice.
pub trait Profile {
    fn links(&self) -> LinkFlags;
    /// `speed` is the traveller's, in metres a second. It turns a door's opening time into a cost.
    fn door_skill(&self, speed: f32) -> DoorSkill;
    fn terrain_costs(&self, kind: &str) -> TerrainCosts;
}

fn door_skill_for(profile: Option<&dyn Profile>, speed: f32) -> DoorSkill {
    profile.map_or(DoorSkill { speed, ..DoorSkill::default() }, |profile| profile.door_skill(speed))
}

/// What a navmesh costs a traveller with this profile, or with none.
pub fn costs_for(profile: Option<&dyn Profile>, mesh: MeshQuery, speed: f32) -> Costs {
    let costs = match profile {
        None => Costs::plain(mesh),
        Some(own) => Costs::new(mesh, own.links(), |terrain| rates_for(profile, terrain)),
    };
    costs.with_doors(|| door_skill_for(profile, speed))
}

/// What a traveller with this profile, or with none, may do on a side view's map.
pub fn query_filter_for(profile: Option<&dyn Profile>, map: &SideMap) -> QueryFilter {
    QueryFilter {
        links: profile.map_or(LinkFlags::KINDS, Profile::links),
        doors: door_skill_for(profile, map.parameters().run_speed / METRE),
        terrains: map.terrains().iter().map(|terrain| rates_for(profile, terrain)).collect(),
        ..QueryFilter::default()
    }
}

/// How a profile differs from a world's terrains in what it forbids.
pub fn terrain_rules_for(profile: Option<&dyn Profile>, nav: &NavWorld) -> TerrainRules {
    let mut rules = TerrainRules::default();
    for feature in nav.features().values().filter(|_| profile.is_some()) {
        let Feature::Terrain(Volume { terrain, .. }) = feature else { continue };
        let bit = nav
            .terrain_kinds()
            .iter()
            .position(|kind| *kind == terrain.kind)
            .map_or(0, |index| 1 << index);
        match [terrain.travel, rates_for(profile, terrain).0].map(f32::is_finite) {
            [true, false] => rules.forbidden |= bit,
            [false, true] => rules.allowed |= bit,
            _ => {}
        }
    }
    rules
}

/// Runs `work` with what the air costs a traveller with this profile, or with none.
pub fn with_air_costs<T>(
    profile: Option<&dyn Profile>,
    speed: f32,
    nav: &NavWorld,
    work: impl FnOnce(AirCosts) -> T,
) -> T {
    let door = |node| {
        nav.door(node).map_or(0.0, |door| door_skill_for(profile, speed).cost_of(&door.access))
    };
    work(AirCosts { terrain: &|terrain| rates_for(profile, terrain), door: &door })
}

/// The cost of a metre of a terrain, and of entering it.
fn rates_for(profile: Option<&dyn Profile>, terrain: &Terrain) -> (f32, f32) {
    let own = profile.map(|profile| profile.terrain_costs(&terrain.kind)).unwrap_or_default();
    (own.travel.unwrap_or(terrain.travel), own.entry.unwrap_or(terrain.entry))
}
