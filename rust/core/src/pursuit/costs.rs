//! Terrain, and what it costs one traveller.

use super::links::{ALL_LINKS, LinkKind};
use smallvec::SmallVec;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub struct Terrain {
    /// Empty for plain ground.
    pub kind: Arc<str>,
    /// Multiplies distance.
    pub travel: f32,
    /// Metres, paid on stepping in from another kind.
    pub entry: f32,
}

impl Default for Terrain {
    fn default() -> Self {
        Self { kind: "".into(), travel: 1.0, entry: 0.0 }
    }
}

/// The terrains of a mesh, each with the number of tiles that have it. Plain ground is always first.
pub(super) struct Terrains(Vec<(Terrain, u32)>);

impl Default for Terrains {
    fn default() -> Self {
        Self(vec![(Terrain::default(), 1)])
    }
}

impl Terrains {
    pub fn acquire(&mut self, terrain: &Terrain) -> u16 {
        let known = self.0.iter().position(|(other, _)| other == terrain);
        let index = known
            .or_else(|| self.0.iter().position(|&(_, users)| users == 0))
            .unwrap_or_else(|| {
                self.0.push((terrain.clone(), 0));
                self.0.len() - 1
            });
        self.0[index] = (terrain.clone(), self.0[index].1 + 1);
        index as u16
    }

    pub fn release(&mut self, index: u16) {
        self.0[index as usize].1 -= 1;
    }

    pub fn get(&self, index: u16) -> &Terrain {
        &self.0[index as usize].0
    }

    /// `adjust` gives a terrain's travel and entry costs for this traveller.
    pub fn costs(&self, allowed_links: u32, adjust: impl Fn(&Terrain) -> (f32, f32)) -> Costs {
        let rate = |(terrain, _): &(Terrain, u32)| {
            let (travel, entry) = adjust(terrain);
            let kind =
                self.0.iter().position(|(other, _)| other.kind == terrain.kind).unwrap_or(0) as u16;
            // Whoever starts on forbidden ground may still walk off it.
            if travel.is_finite() {
                Rate { kind, travel, entry }
            } else {
                Rate { kind, travel: 1e3, entry: f32::INFINITY }
            }
        };
        let rates: SmallVec<[Rate; 8]> = self.0.iter().map(rate).collect();
        let in_use = rates.iter().zip(&self.0).filter(|(_, (_, users))| *users > 0);
        Costs {
            cheapest: in_use.map(|(rate, _)| rate.travel).fold(1.0, f32::min),
            rates,
            allowed_links,
        }
    }
}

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
    allowed_links: u32,
    /// No metre costs less than this.
    pub(super) cheapest: f32,
}

impl Costs {
    pub(super) fn travel(&self, terrain: u16) -> f32 {
        self.rates[terrain as usize].travel
    }

    /// Infinite if the step is forbidden.
    pub(super) fn entry(&self, from: u16, to: u16) -> f32 {
        let is_same = from == to || self.rates[from as usize].kind == self.rates[to as usize].kind;
        if is_same { 0.0 } else { self.rates[to as usize].entry }
    }

    pub(super) fn allows(&self, kind: LinkKind) -> bool {
        kind == LinkKind::Walk || self.allowed_links & ALL_LINKS & kind.flag() != 0
    }
}
