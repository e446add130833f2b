//! The edges of a level, by the square chunk that they lie in.

use super::edge::Edge;
use glam::IVec2;
use std::collections::BTreeMap;

/// Only chunks with edges are stored, in sorted rows. A query then costs what it finds, however large
/// or far away its rectangle is.
#[derive(Default)]
pub(crate) struct Chunks {
    rows: BTreeMap<i32, BTreeMap<i32, Vec<Edge>>>,
}

impl Chunks {
    pub fn insert(&mut self, key: IVec2, edges: Vec<Edge>) {
        if !edges.is_empty() {
            self.rows.entry(key.y).or_default().insert(key.x, edges);
        }
    }

    /// Removes a chunk's edges, and returns them.
    pub fn take(&mut self, key: IVec2) -> Vec<Edge> {
        let Some(row) = self.rows.get_mut(&key.y) else { return Vec::new() };
        let edges = row.remove(&key.x).unwrap_or_default();
        if row.is_empty() {
            self.rows.remove(&key.y);
        }
        edges
    }

    pub fn keys(&self) -> impl Iterator<Item = IVec2> {
        self.rows.iter().flat_map(|(&y, row)| row.keys().map(move |&x| IVec2::new(x, y)))
    }

    /// The edges of the chunks from `first` to `last`, both included, row by row.
    pub fn edges_between(&self, [first, last]: [IVec2; 2]) -> impl Iterator<Item = &Edge> {
        let rows = self.rows.range(first.y..).take_while(move |(y, _)| **y <= last.y);
        let chunks = rows
            .flat_map(move |(_, row)| row.range(first.x..).take_while(move |(x, _)| **x <= last.x));
        chunks.flat_map(|(_, edges)| edges)
    }
}
