//! A traveller's query filter: what a mesh's terrains, zones and links cost it, and the heuristic that
//! follows from that.

use super::view::MeshQuery;
use crate::base::NodeId;
use crate::nav::mesh::{DoorAccess, LinkFlags, Patches, Terrain, ZoneRole, ZoneTerrains};
use glam::Vec3;
use smallvec::SmallVec;
use std::sync::Arc;

/// The most metres that a traveller walks out of its way to keep clear of an open door's leaf.
const LEAF_COST: f32 = 40.0;

/// The most metres that a traveller walks out of its way rather than push a loose prop.
const PUSH_COST: f32 = 500.0;
/// What lenient costs charge for a step that is forbidden. A way with one such step beats any with two.
const TRESPASS_COST: f32 = 5000.0;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Rate {
    kind: u16,
    travel: f32,
    entry: f32,
}

/// What a traveller can do about a shut door.
#[derive(Clone, Debug, PartialEq)]
pub struct DoorSkill {
    pub opens_doors: bool,
    pub keys: Vec<String>,
    /// The traveller's speed in metres a second, which turns the wait at a door into a cost.
    pub speed: f32,
}

impl Default for DoorSkill {
    fn default() -> Self {
        Self { opens_doors: true, keys: Vec::new(), speed: 3.5 }
    }
}

impl DoorSkill {
    /// Returns the cost of a door in metres, or infinity if the traveller cannot pass.
    pub fn cost_of(&self, access: &DoorAccess) -> f32 {
        let has_key = |key: &Arc<str>| self.keys.iter().any(|own| **own == **key);
        if access.is_open {
            0.0
        } else if self.opens_doors && access.lock.as_ref().is_none_or(has_key) {
            access.open_time * self.speed
        } else {
            f32::INFINITY
        }
    }
}

/// One traveller's costs on one mesh. They have to be made again when the mesh changes.
#[derive(Clone)]
pub struct Costs {
    rates: SmallVec<[Rate; 8]>,
    allowed_links: LinkFlags,
    zones: Arc<ZoneTerrains>,
    /// What the traveller can do about doors. With `None` it passes any door for nothing.
    doors: Option<DoorSkill>,
    /// The obstacles that the traveller may walk into. With `None` it may walk into all of them.
    enterable_obstacles: Option<SmallVec<[NodeId; 2]>>,
    /// The layers of the props that the traveller collides with.
    prop_mask: u32,
    /// The most that a step into a terrain or a zone costs.
    max_entry: f32,
    /// The least that a metre costs anywhere.
    cheapest: f32,
    /// The least that a metre costs outside `cheap_ground`.
    usual: f32,
    cheap_ground: Patches,
}

impl Costs {
    /// Makes a traveller's costs. `adjust` gives its own travel and entry costs for a terrain.
    pub fn new(
        mesh: MeshQuery,
        allowed_links: LinkFlags,
        adjust: impl Fn(&Terrain) -> (f32, f32),
    ) -> Self {
        let terrains = || mesh.graph.terrains().iter();
        let rate = |(terrain, _): (&Terrain, bool)| {
            let (travel, entry) = adjust(terrain);
            let kind =
                terrains().position(|(other, _)| other.kind == terrain.kind).unwrap_or(0) as u16;
            // Whoever starts on forbidden ground may still walk off it.
            if travel.is_finite() {
                Rate { kind, travel, entry }
            } else {
                Rate { kind, travel: 1e3, entry: f32::INFINITY }
            }
        };
        let rates: SmallVec<[Rate; 8]> = terrains().map(rate).collect();
        // This is at most 1, because a metre of a link costs 1 wherever it is.
        let usual = rates[0].travel.min(1.0);
        let mut cheapest = usual;
        let mut cheap_ground = Patches::default();
        for (index, (rate, (_, is_used))) in rates.iter().zip(terrains()).enumerate() {
            if is_used && rate.travel < usual {
                cheapest = cheapest.min(rate.travel);
                cheap_ground = cheap_ground.join(mesh.graph.terrains().patches(index));
            }
        }
        Self {
            cheapest,
            usual,
            cheap_ground,
            rates,
            allowed_links: allowed_links - LinkFlags::CLOSED,
            zones: mesh.graph.terrains().zones().clone(),
            doors: Some(DoorSkill::default()),
            enterable_obstacles: Some(SmallVec::new()),
            prop_mask: mesh.prop_mask,
            max_entry: f32::INFINITY,
        }
    }

    /// Makes costs that take each terrain as it is, and allow every open link and every door that is not
    /// locked.
    pub fn plain(mesh: MeshQuery) -> Self {
        Self::new(mesh, LinkFlags::KINDS, |terrain| (terrain.travel, terrain.entry))
    }

    /// Makes the costs of a sound, which crosses all terrains alike, passes obstacles and takes no links.
    /// `passes_doors` tells whether it passes shut doors.
    pub fn of_sound(mesh: MeshQuery, passes_doors: bool) -> Self {
        let doors =
            (!passes_doors).then(|| DoorSkill { opens_doors: false, ..DoorSkill::default() });
        Self {
            doors,
            enterable_obstacles: None,
            ..Self::new(mesh, LinkFlags::empty(), |_| (1.0, 0.0))
        }
    }

    /// Makes everything passable that only a rule forbids, at a high cost. A path then shows which rule is in the way.
    pub fn lenient(self) -> Self {
        Self { max_entry: TRESPASS_COST, allowed_links: LinkFlags::all(), ..self }
    }

    /// Sets what the traveller can do about doors. `skill` is called only if the mesh has any.
    pub fn with_doors(mut self, skill: impl FnOnce() -> DoorSkill) -> Self {
        if self.zones.has_doors() {
            self.doors = Some(skill());
        }
        self
    }

    /// Lets the traveller into the obstacles that its goal is in.
    pub fn bound_for(mut self, mesh: MeshQuery, goal: Vec3) -> Self {
        if let Some(enterable_obstacles) =
            self.enterable_obstacles.as_mut().filter(|_| mesh.graph.has_zones())
        {
            *enterable_obstacles = mesh.graph.obstacles_at(goal).collect();
        }
        self
    }

    /// Lets the traveller into the obstacles that any of its goals is in.
    pub fn bound_for_all(mut self, mesh: MeshQuery, goals: impl Iterator<Item = Vec3>) -> Self {
        if let Some(enterable_obstacles) =
            self.enterable_obstacles.as_mut().filter(|_| mesh.graph.has_zones())
        {
            *enterable_obstacles = goals.flat_map(|goal| mesh.graph.obstacles_at(goal)).collect();
        }
        self
    }

    #[inline]
    fn rate(&self, terrain: u16) -> &Rate {
        let plain = self.rates.get(terrain as usize);
        plain.unwrap_or_else(|| &self.rates[self.zones.ground(terrain) as usize])
    }

    #[inline]
    pub(super) fn travel(&self, terrain: u16) -> f32 {
        self.rate(terrain).travel
    }

    /// The least that a metre costs anywhere.
    pub(super) fn cheapest(&self) -> f32 {
        self.cheapest
    }

    /// The admissible heuristic: no way between two points costs less. Cheap ground counts only for the
    /// distance that is left after getting to it and away from it.
    #[inline]
    pub(super) fn least_between(&self, from: Vec3, to: Vec3) -> f32 {
        let distance = from.distance(to);
        if self.cheapest == self.usual {
            return distance * self.usual;
        }
        let access = self.cheap_ground.distance_to(from) + self.cheap_ground.distance_to(to);
        distance * self.cheapest + distance.min(access) * (self.usual - self.cheapest)
    }

    /// Returns the cost of a step from one terrain into another, or infinity if that is forbidden.
    #[inline]
    pub(super) fn entry(&self, from: u16, to: u16) -> f32 {
        if from == to { 0.0 } else { self.entry_of_another(from, to).min(self.max_entry) }
    }

    /// Whether the traveller may not step onto this terrain from another kind. Zones have no say in it.
    pub(super) fn forbids(&self, terrain: u16) -> bool {
        self.rate(terrain).entry == f32::INFINITY
    }

    /// Whether a step between two terrains leads into a forbidden one.
    pub(super) fn forbids_step(&self, from: u16, to: u16) -> bool {
        self.forbids(to) && self.rate(from).kind != self.rate(to).kind
    }

    /// Whether a step between two terrains leads up to a prop that the traveller collides with.
    pub(super) fn enters_prop(&self, from: u16, to: u16) -> bool {
        let entered = self.zones.zone(to).filter(|&zone| Some(zone) != self.zones.zone(from));
        entered.is_some_and(|zone| matches!(zone.role, ZoneRole::Prop { layers, .. } if layers & self.prop_mask != 0))
    }

    fn entry_of_another(&self, from: u16, to: u16) -> f32 {
        let is_same = self.rate(from).kind == self.rate(to).kind;
        let ground = if is_same { 0.0 } else { self.rate(to).entry };
        let entered = self.zones.zone(to).filter(|&zone| Some(zone) != self.zones.zone(from));
        let (Some(zone), Some(enterable_obstacles)) = (entered, &self.enterable_obstacles) else {
            return ground + self.threshold_cost(from, to);
        };
        ground
            + match zone.role {
                ZoneRole::Doorway { .. } => self.threshold_cost(from, to),
                ZoneRole::Leaf => LEAF_COST,
                ZoneRole::Prop { layers, .. } if layers & self.prop_mask == 0 => 0.0,
                ZoneRole::Obstacle | ZoneRole::Prop { .. }
                    if enterable_obstacles.contains(&zone.node) =>
                {
                    0.0
                }
                ZoneRole::Prop { is_loose: true, .. } => PUSH_COST,
                ZoneRole::Obstacle | ZoneRole::Prop { .. } | ZoneRole::Shaft => f32::INFINITY,
            }
    }

    fn threshold_cost(&self, from: u16, to: u16) -> f32 {
        self.zones.threshold(from, to).map_or(0.0, |(.., access)| self.door_cost(access))
    }

    /// Returns what a door costs this traveller, or infinity if it cannot pass.
    pub fn door_cost(&self, access: &DoorAccess) -> f32 {
        self.doors.as_ref().map_or(0.0, |skill| skill.cost_of(access))
    }

    pub(super) fn allows(&self, flags: LinkFlags) -> bool {
        self.allowed_links.contains(flags)
    }
}
