//! Kinds of ground, and those that a mesh has.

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
pub(in crate::nav) struct Terrains(Vec<(Terrain, u32)>);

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

    /// Each by its number, and whether any tile has it.
    pub fn iter(&self) -> impl Iterator<Item = (&Terrain, bool)> {
        self.0.iter().map(|(terrain, users)| (terrain, *users > 0))
    }
}
