//! The result of a Dijkstra flood over any kind of map.

use super::ground::{location_of, spot_of};
use crate::nav::air::AirFlood;
use crate::nav::mesh::Location;
use crate::nav::query::{DijkstraFlood, Reached};
use crate::nav::side::{METRE, SideFlood, Spot};
use glam::Vec3;

/// Metres of ground that a metre of a side view's floor counts as being wide.
const BREADTH: f32 = 1.5;

/// Everywhere that can be got to within a cost. The methods are those of a [`DijkstraFlood`].
pub enum Flood<'a> {
    Mesh(DijkstraFlood<'a>),
    Side(SideFlood<'a>),
    Air(AirFlood<'a>),
}

fn reached((spot, cost): (Spot, f32)) -> Reached {
    Reached { at: location_of(spot), cost: cost / METRE }
}

impl Flood<'_> {
    pub fn cost_to(&self, at: Location) -> Option<f32> {
        match self {
            Self::Mesh(flood) => flood.cost_to(at),
            Self::Side(flood) => Some(flood.cost_to(spot_of(at))? / METRE),
            Self::Air(flood) => flood.cost_to(at.point),
        }
    }

    pub fn way_to(&self, at: Location) -> Vec<Vec3> {
        match self {
            Self::Mesh(flood) => flood.way_to(at),
            Self::Side(flood) => flood.path_to(spot_of(at)).points,
            Self::Air(flood) => flood.way_to(at.point),
        }
    }

    pub fn area(&self) -> f32 {
        match self {
            Self::Mesh(flood) => flood.area(),
            Self::Side(flood) => flood.length() / METRE * BREADTH,
            Self::Air(flood) => flood.area(),
        }
    }

    pub fn lattice(&self, spacing: f32) -> Option<Vec<Reached>> {
        match self {
            Self::Mesh(flood) => flood.lattice(spacing),
            Self::Side(flood) => Some(flood.spots(spacing * METRE).map(reached).collect()),
            Self::Air(flood) => flood.lattice(spacing),
        }
    }

    pub fn rim(&self, spacing: f32, faces: impl Fn(Vec3, Vec3) -> bool) -> Vec<(Reached, Vec3)> {
        match self {
            Self::Mesh(flood) => flood.rim(spacing, faces),
            Self::Air(flood) => flood.rim(spacing, faces),
            Self::Side(flood) => {
                flood.ends().map(|(end, way)| (reached(end), Vec3::X * way)).collect()
            }
        }
    }
}
