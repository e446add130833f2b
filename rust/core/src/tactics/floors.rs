//! A mesh, or the floors of a side view, behind the few questions that the searches for positions ask.

use crate::nav::mesh::{Location, PolygonRef};
use crate::nav::query::{DijkstraFlood, MeshQuery, Reached};
use crate::platformer::{FloorId, METRE, SideFlood, SideMap, Spot, to_metres, to_pixels};
use glam::Vec3;

/// Metres of ground that a metre of a side view's floor counts as being wide.
const BREADTH: f32 = 1.5;

#[derive(Clone, Copy)]
pub enum Floors<'a> {
    Mesh(MeshQuery<'a>),
    Side(&'a SideMap),
}

pub(super) fn location_of(Spot { floor: FloorId { index, salt }, point }: Spot) -> Location {
    Location { polygon: PolygonRef { index, salt }, point: to_metres(point) }
}

pub(super) fn spot_of(Location { polygon: PolygonRef { index, salt }, point }: Location) -> Spot {
    Spot { floor: FloorId { index, salt }, point: to_pixels(point) }
}

impl Floors<'_> {
    pub(super) fn agent_radius(self) -> f32 {
        match self {
            Self::Mesh(mesh) => mesh.settings.agent_radius,
            Self::Side(map) => map.parameters().size.x / 2.0 / METRE,
        }
    }

    pub(super) fn agent_height(self) -> f32 {
        match self {
            Self::Mesh(mesh) => mesh.settings.agent_height,
            Self::Side(map) => map.parameters().size.y / METRE,
        }
    }

    /// From a wall to the nearest place to stand.
    pub(super) fn setback(self) -> f32 {
        if let Self::Mesh(mesh) = self { mesh.settings.setback() } else { self.agent_radius() }
    }

    /// From an agent's feet toward its head. Zero when it is seen from above.
    pub(super) fn up(self) -> Vec3 {
        match self {
            Self::Mesh(mesh) if mesh.settings.plane.is_some() => Vec3::ZERO,
            Self::Mesh(_) => Vec3::Y,
            Self::Side(_) => Vec3::NEG_Z,
        }
    }

    /// Whether a location has outlasted the rebakes since it was found.
    pub fn still_has(self, at: Location) -> bool {
        match self {
            Self::Mesh(mesh) => mesh.outline(at.polygon).is_some(),
            Self::Side(map) => map.floor(spot_of(at).floor).is_some(),
        }
    }

    /// Where a straight step on a mesh ends. A side view has no way aside.
    pub(super) fn step_aside(self, from: Location, step: Vec3) -> Option<Location> {
        let Self::Mesh(mesh) = self else { return None };
        let out = mesh.walk_straight(from, from.point + step)?;
        Some(Location { point: mesh.outline(out.polygon)?.grounded(out.point), ..out })
    }
}

/// Everywhere that can be got to within a cost. The methods are those of a [`DijkstraFlood`].
pub enum Reach<'a> {
    Mesh(DijkstraFlood<'a>),
    Side(SideFlood<'a>),
}

fn reached((spot, cost): (Spot, f32)) -> Reached {
    Reached { at: location_of(spot), cost: cost / METRE }
}

impl Reach<'_> {
    pub fn cost_to(&self, at: Location) -> Option<f32> {
        match self {
            Self::Mesh(flood) => flood.cost_to(at),
            Self::Side(flood) => Some(flood.cost_to(spot_of(at))? / METRE),
        }
    }

    pub fn way_to(&self, at: Location) -> Vec<Vec3> {
        match self {
            Self::Mesh(flood) => flood.way_to(at),
            Self::Side(flood) => flood.path_to(spot_of(at)).points,
        }
    }

    pub fn area(&self) -> f32 {
        match self {
            Self::Mesh(flood) => flood.area(),
            Self::Side(flood) => flood.length() / METRE * BREADTH,
        }
    }

    pub fn lattice(&self, spacing: f32) -> Option<Vec<Reached>> {
        match self {
            Self::Mesh(flood) => flood.lattice(spacing),
            Self::Side(flood) => Some(flood.spots(spacing * METRE).map(reached).collect()),
        }
    }

    pub fn rim(&self, spacing: f32, faces: impl Fn(Vec3, Vec3) -> bool) -> Vec<(Reached, Vec3)> {
        match self {
            Self::Mesh(flood) => flood.rim(spacing, faces),
            Self::Side(flood) => {
                flood.ends().map(|(end, way)| (reached(end), Vec3::X * way)).collect()
            }
        }
    }
}
