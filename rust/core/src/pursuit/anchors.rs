//! Ties links to the mesh as its tiles come and go.

use super::links::{Link, LinkKind, LinkSource};
use super::locate::Spot;
use super::navmesh::{Exit, Gate, NONE, NavMesh};
use super::patches::{PatchLink, PatchRef};
use super::settings::TileKey;
use glam::Vec3;
use rustc_hash::FxHashMap;
use slab::Slab;
use smallvec::SmallVec;

struct Entry {
    link: Link,
    source: LinkSource,
    /// While both ends are on the mesh: its gate, and the patches that it joins.
    anchored: Option<(u32, PatchRef, PatchRef)>,
}

#[derive(Default)]
pub(super) struct Links {
    entries: Slab<Entry>,
    by_source: FxHashMap<LinkSource, Vec<u32>>,
    /// Under each tile that one of its ends could snap to.
    by_tile: FxHashMap<TileKey, Vec<u32>>,
}

impl NavMesh {
    /// Those with both ends on the mesh. A two-way link counts twice.
    pub fn link_count(&self) -> usize {
        self.links.entries.iter().filter(|(_, entry)| entry.anchored.is_some()).count()
    }

    /// The links that start in a tile, with their ends on the mesh.
    pub fn links_from(&self, key: TileKey) -> impl Iterator<Item = Link> {
        let entries = self
            .links
            .by_tile
            .get(&key)
            .into_iter()
            .flatten()
            .map(|&id| &self.links.entries[id as usize]);
        entries
            .filter_map(move |entry| entry.anchored.filter(|(_, from, _)| from.tile == key))
            .map(|(gate, ..)| self.link_through(self.gate(gate)).0)
    }

    pub(super) fn link_through(&self, gate: &Gate) -> (Link, LinkSource) {
        let entry = &self.links.entries[gate.link as usize];
        (Link { from: gate.left, to: gate.arrival, ..entry.link }, entry.source)
    }

    /// Replaces all the links from one source. Returns whether they differ.
    pub fn set_links(&mut self, source: LinkSource, links: Vec<Link>) -> bool {
        let held = self.links.by_source.get(&source).into_iter().flatten();
        if held.map(|&id| &self.links.entries[id as usize].link).eq(&links) {
            return false;
        }
        self.remove_links(source, true);
        self.revision = self.revision.wrapping_add(1);
        for link in links {
            let id = self.links.entries.insert(Entry { link, source, anchored: None }) as u32;
            self.links.by_source.entry(source).or_default().push(id);
            for key in self.tiles_of(id) {
                self.links.by_tile.entry(key).or_default().push(id);
            }
            self.anchor(id);
        }
        true
    }

    /// How far sideways, and how far up or down, a link's end may be from the mesh.
    fn snap_reach(&self, source: LinkSource) -> (f32, f32) {
        match source {
            LinkSource::Tile(_) => (2.0 * self.settings.cell_size, self.settings.max_step + 0.2),
            LinkSource::Node(_) => (self.settings.setback() + 0.75, self.seam_height() + 0.2),
        }
    }

    fn tiles_of(&self, id: u32) -> SmallVec<[TileKey; 8]> {
        let entry = &self.links.entries[id as usize];
        let around =
            |end: Vec3| self.settings.tiles_around(end, self.snap_reach(entry.source).0).keys();
        let mut keys: SmallVec<_> = around(entry.link.from).chain(around(entry.link.to)).collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    fn remove_links(&mut self, source: LinkSource, forgetting: bool) {
        for id in self.links.by_source.remove(&source).unwrap_or_default() {
            self.release(id, forgetting);
            for key in self.tiles_of(id) {
                let listed = self.links.by_tile.entry(key).or_default();
                listed.retain(|&other| other != id);
                if listed.is_empty() {
                    self.links.by_tile.remove(&key);
                }
            }
            self.links.entries.remove(id as usize);
        }
    }

    /// For a tile that is going. Its patches' links stay with its summary unless it is being forgotten.
    pub(super) fn release_links_in(&mut self, key: TileKey, forgetting: bool) {
        self.remove_links(LinkSource::Tile(key), forgetting);
        for id in self.links.by_tile.get(&key).cloned().unwrap_or_default() {
            self.release(id, forgetting);
        }
    }

    /// For a tile that has come.
    pub(super) fn anchor_links_in(&mut self, key: TileKey) {
        for id in self.links.by_tile.get(&key).cloned().unwrap_or_default() {
            // An end that had snapped to a neighbouring tile may belong in this one.
            self.release(id, true);
            self.anchor(id);
        }
    }

    fn anchor(&mut self, id: u32) {
        let Entry { link, source, anchored: None } = self.links.entries[id as usize] else {
            return;
        };
        let (sideways, upward) = self.snap_reach(source);
        let snap = |end: Vec3| {
            let spot = self.locate(end, sideways, upward, upward)?;
            // A generated end was measured on the ground itself, which the mesh smooths over at steps.
            let is_measured = matches!(source, LinkSource::Tile(_));
            Some(if is_measured { Spot { point: spot.point.with_y(end.y), ..spot } } else { spot })
        };
        let Some((from, to)) = snap(link.from)
            .and_then(|from| Some((from, snap(link.to)?)))
            .filter(|(from, to)| from.polygon != to.polygon)
        else {
            return;
        };
        let toll = Link { from: from.point, to: to.point, ..link }.cost();
        let gate = self.gates.insert(Gate {
            from: from.polygon,
            to: to.polygon,
            arrival: to.point,
            left: from.point,
            right: from.point,
            toll,
            link: id,
        }) as u32;
        let terrain = self.polygon(to.polygon).terrain;
        self.polygons[from.polygon as usize].exits.push(Exit {
            to: to.polygon,
            point: from.point,
            gate,
            twin: NONE,
            terrain,
            kind: link.kind,
        });
        self.polygons[to.polygon as usize].arriving_links.push(gate);
        let [start, end] = [from, to].map(|spot: Spot| self.patch_of(spot.polygon));
        self.links.entries[id as usize].anchored = Some((gate, start, end));
        self.count_patch_link(start, end, link.kind, Some((from.point, to.point, toll)));
    }

    fn release(&mut self, id: u32, forgetting: bool) {
        let entry = &mut self.links.entries[id as usize];
        let Some((gate_id, start, end)) = entry.anchored.take() else { return };
        let (kind, gate) = (entry.link.kind, self.gates.remove(gate_id as usize));
        self.polygons[gate.from as usize].exits.retain(|exit| exit.gate != gate_id);
        self.polygons[gate.to as usize].arriving_links.retain(|&other| other != gate_id);
        self.count_patch_link(start, end, kind, None);
        for tile in [start.tile, end.tile].into_iter().filter(|_| forgetting) {
            if let Some(summary) = self.summaries.get_mut(&tile) {
                summary.links.retain(|link| {
                    link.count > 0 || (link.start, link.end, link.kind) != (start, end, kind)
                });
            }
        }
    }

    /// One patch link stands for all the links of a kind between two patches. `added` is a new one's
    /// ends and cost, and `None` takes one away.
    fn count_patch_link(
        &mut self,
        start: PatchRef,
        end: PatchRef,
        kind: LinkKind,
        added: Option<(Vec3, Vec3, f32)>,
    ) {
        for tile in [start.tile, end.tile].into_iter().take(if start == end {
            0
        } else if start.tile == end.tile {
            1
        } else {
            2
        }) {
            let Some(summary) = self.summaries.get_mut(&tile) else { continue };
            let known = summary
                .links
                .iter_mut()
                .find(|link| (link.start, link.end, link.kind) == (start, end, kind));
            match (known, added) {
                (Some(link), Some(_)) => link.count += 1,
                (Some(link), None) => link.count = link.count.saturating_sub(1),
                (None, Some((from, to, cost))) => {
                    summary.links.push(PatchLink { start, end, kind, from, to, cost, count: 1 })
                }
                (None, None) => {}
            }
        }
    }
}
