//! What a mesh's terrains and links cost one traveller.

use super::view::MeshQuery;
use crate::nav::mesh::{LinkFlags, Terrain};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Rate {
    kind: u16,
    travel: f32,
    entry: f32,
}

/// Holds until the mesh changes.
#[derive(Clone, Debug, PartialEq)]
pub struct Costs {
    rates: SmallVec<[Rate; 8]>,
    allowed_links: LinkFlags,
    /// No metre costs less than this.
    pub(super) cheapest: f32,
}

impl Costs {
    /// `adjust` gives a terrain's travel and entry costs for this traveller.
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
        let in_use = rates.iter().zip(terrains()).filter(|(_, (_, is_used))| *is_used);
        Self {
            cheapest: in_use.map(|(rate, _)| rate.travel).fold(1.0, f32::min),
            rates,
            allowed_links: allowed_links - LinkFlags::CLOSED,
        }
    }

    /// The terrains' own costs, and every link that is open.
    pub fn plain(mesh: MeshQuery) -> Self {
        Self::new(mesh, LinkFlags::KINDS, |terrain| (terrain.travel, terrain.entry))
    }

    pub(super) fn travel(&self, terrain: u16) -> f32 {
        self.rates[terrain as usize].travel
    }

    /// Infinite if the step is forbidden.
    pub(super) fn entry(&self, from: u16, to: u16) -> f32 {
        let is_same = from == to || self.rates[from as usize].kind == self.rates[to as usize].kind;
        if is_same { 0.0 } else { self.rates[to as usize].entry }
    }

    pub(super) fn allows(&self, flags: LinkFlags) -> bool {
        self.allowed_links.contains(flags)
    }
}
