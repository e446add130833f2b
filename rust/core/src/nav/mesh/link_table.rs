//! Keeps a mesh's off-mesh links. It snaps their ends to polygons and gives them portals, and does so again
//! as tiles come and go.

use super::link::{Link, LinkFlags, LinkId, LinkSource, PlacedLink};
use super::navmesh::NavMesh;
use super::polygon::{Exit, Location, NONE, Portal};
use super::regions::{RegionLink, RegionRef};
use super::tile_key::TileKey;
use glam::Vec3;
use rustc_hash::FxHashMap;
use slotmap::SlotMap;
use smallvec::SmallVec;

struct LinkEntry {
    link: Link,
    source: LinkSource,
    /// The link's portal and the two regions that it joins, while both its ends are on the mesh.
    anchored: Option<(u32, RegionRef, RegionRef)>,
}

#[derive(Default)]
pub(super) struct LinkTable {
    entries: SlotMap<LinkId, LinkEntry>,
    by_source: FxHashMap<LinkSource, Vec<LinkId>>,
    /// Each link is listed under every tile that one of its ends could snap to.
    by_tile: FxHashMap<TileKey, Vec<LinkId>>,
}

impl NavMesh {
    /// Returns a link, or `None` if it has gone or one of its ends is off the mesh.
    pub fn link(&self, id: LinkId) -> Option<PlacedLink> {
        let LinkEntry { link, source, anchored } = *self.links.entries.get(id)?;
        let portal = self.portal(anchored?.0);
        Some(PlacedLink {
            id,
            source,
            link: Link { from: portal.left, to: portal.arrival, ..link },
        })
    }

    pub fn has_links(&self) -> bool {
        !self.links.entries.is_empty()
    }

    pub fn links(&self) -> impl Iterator<Item = PlacedLink> {
        self.links.entries.keys().filter_map(|id| self.link(id))
    }

    /// The links that start in a tile.
    pub fn links_from(&self, key: TileKey) -> impl Iterator<Item = PlacedLink> {
        let starts_here = move |id: &&LinkId| {
            self.links.entries[**id].anchored.is_some_and(|(_, from, _)| from.tile == key)
        };
        self.links
            .by_tile
            .get(&key)
            .into_iter()
            .flatten()
            .filter(starts_here)
            .filter_map(|&id| self.link(id))
    }

    /// Returns a source's links as they were given, before their ends were snapped.
    pub(super) fn links_of(&self, source: LinkSource) -> Vec<Link> {
        let ids = self.links.by_source.get(&source).into_iter().flatten();
        ids.map(|&id| self.links.entries[id].link).collect()
    }

    /// Makes these the links of a source. Returns whether anything differs.
    pub fn set_links(&mut self, source: LinkSource, links: Vec<Link>) -> bool {
        let revision = self.revision;
        self.replace_links(source, links).into_iter().for_each(|id| self.anchor(id));
        self.revision != revision
    }

    /// Changes a link's flags. The next search heeds them, and no tile is touched.
    pub fn set_link_flags(&mut self, id: LinkId, flags: LinkFlags) {
        if self.links.entries.get(id).is_some_and(|entry| entry.link.flags != flags) {
            self.release(id, true);
            self.links.entries[id].link.flags = flags;
            self.anchor(id);
            self.revision = self.revision.wrapping_add(1);
        }
    }

    /// Replaces a source's links. One that the source already has keeps its id, whatever its flags. Returns
    /// the new ones, which are not yet anchored.
    pub(super) fn replace_links(&mut self, source: LinkSource, links: Vec<Link>) -> Vec<LinkId> {
        let mut old = self.links.by_source.remove(&source).unwrap_or_default();
        let mut ids = Vec::with_capacity(links.len());
        let mut added = Vec::new();
        for link in links {
            let is_same =
                |&id: &LinkId| link == Link { flags: link.flags, ..self.links.entries[id].link };
            let id = match old.iter().position(is_same) {
                Some(index) => old.remove(index),
                None => {
                    added.push(self.add_link(source, link));
                    added[added.len() - 1]
                }
            };
            self.set_link_flags(id, link.flags);
            ids.push(id);
        }
        if !(old.is_empty() && added.is_empty()) {
            self.revision = self.revision.wrapping_add(1);
        }
        old.into_iter().for_each(|id| self.remove_link(id));
        if !ids.is_empty() {
            self.links.by_source.insert(source, ids);
        }
        added
    }

    fn add_link(&mut self, source: LinkSource, link: Link) -> LinkId {
        self.note_new_ground();
        let id = self.links.entries.insert(LinkEntry { link, source, anchored: None });
        for key in self.tiles_of(id) {
            self.links.by_tile.entry(key).or_default().push(id);
        }
        id
    }

    fn remove_link(&mut self, id: LinkId) {
        self.release(id, true);
        for key in self.tiles_of(id) {
            let listed = self.links.by_tile.entry(key).or_default();
            listed.retain(|&other| other != id);
            if listed.is_empty() {
                self.links.by_tile.remove(&key);
            }
        }
        self.links.entries.remove(id);
    }

    /// How far sideways, and how far up or down, a link's end may be from the mesh.
    fn snap_reach(&self, source: LinkSource) -> (f32, f32) {
        match source {
            LinkSource::Tile(_) => (2.0 * self.settings.cell_size, self.settings.max_step + 0.2),
            LinkSource::Node(_) => {
                (self.settings.setback() + 0.75, self.settings.seam_height() + 0.2)
            }
        }
    }

    fn tiles_of(&self, id: LinkId) -> SmallVec<[TileKey; 8]> {
        let entry = &self.links.entries[id];
        let around =
            |end: Vec3| self.settings.tiles_around(end, self.snap_reach(entry.source).0).keys();
        let mut keys: SmallVec<_> = around(entry.link.from).chain(around(entry.link.to)).collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// Unties the links of a tile that is going. Their region links stay in its summary, unless it is being
    /// forgotten.
    pub(super) fn release_links_in(&mut self, key: TileKey, forgetting: bool) {
        for id in self.links.by_tile.get(&key).cloned().unwrap_or_default() {
            self.release(id, forgetting);
        }
    }

    /// Ties the links round a tile that has just been put in.
    pub(super) fn anchor_links_in(&mut self, key: TileKey) {
        for id in self.links.by_tile.get(&key).cloned().unwrap_or_default() {
            // An end that had snapped to a neighbouring tile may belong in this one.
            self.release(id, true);
            self.anchor(id);
        }
    }

    fn anchor(&mut self, id: LinkId) {
        let LinkEntry { link, source, anchored: None } = self.links.entries[id] else {
            return;
        };
        let (sideways, upward) = self.snap_reach(source);
        let snap = |end: Vec3| {
            let location = self.locate(end, sideways, upward, upward)?;
            // A generated end was measured on the ground itself, which the mesh smooths over at steps.
            let is_measured = matches!(source, LinkSource::Tile(_));
            Some(if is_measured {
                Location { point: location.point.with_y(end.y), ..location }
            } else {
                location
            })
        };
        let Some((from, to)) = snap(link.from)
            .and_then(|from| Some((from, snap(link.to)?)))
            .filter(|(from, to)| from.polygon != to.polygon)
        else {
            return;
        };
        let toll = Link { from: from.point, to: to.point, ..link }.cost();
        let portal = self.portals.insert(Portal {
            from: from.polygon.index,
            to: to.polygon.index,
            arrival: to.point,
            left: from.point,
            right: from.point,
            toll,
            link: Some(id),
        }) as u32;
        self.note_new_portal(portal);
        let terrain = self.polygon(to.polygon.index).terrain;
        self.exits[from.polygon.index as usize].0.push(Exit {
            to: to.polygon.index,
            point: from.point,
            portal,
            twin: NONE,
            terrain,
            flags: link.flags,
        });
        self.polygons[to.polygon.index as usize].arriving_links.push(portal);
        let [start, end] =
            [from, to].map(|location: Location| self.region_of(location.polygon.index));
        self.links.entries[id].anchored = Some((portal, start, end));
        self.count_region_link(start, end, link.flags, Some((from.point, to.point, toll)));
    }

    fn release(&mut self, id: LinkId, forgetting: bool) {
        let entry = &mut self.links.entries[id];
        let Some((portal_id, start, end)) = entry.anchored.take() else { return };
        let flags = entry.link.flags;
        let portal = self.portals.remove(portal_id as usize);
        self.exits[portal.from as usize].0.retain(|exit| exit.portal != portal_id);
        self.polygons[portal.to as usize].arriving_links.retain(|&other| other != portal_id);
        self.count_region_link(start, end, flags, None);
        for tile in [start.tile, end.tile].into_iter().filter(|_| forgetting) {
            if let Some(summary) = self.summaries.get_mut(&tile) {
                summary.links.retain(|link| {
                    link.count > 0 || (link.start, link.end, link.flags) != (start, end, flags)
                });
            }
        }
    }

    /// Counts a link in or out of the region link that stands for all with the same flags between two
    /// regions. `added` has a new link's ends and cost, and `None` takes a link away.
    fn count_region_link(
        &mut self,
        start: RegionRef,
        end: RegionRef,
        flags: LinkFlags,
        added: Option<(Vec3, Vec3, f32)>,
    ) {
        if start == end {
            return;
        }
        let tile_count = if start.tile == end.tile { 1 } else { 2 };
        for tile in [start.tile, end.tile].into_iter().take(tile_count) {
            let Some(summary) = self.summaries.get_mut(&tile) else { continue };
            let known = summary
                .links
                .iter_mut()
                .find(|link| (link.start, link.end, link.flags) == (start, end, flags));
            match (known, added) {
                (Some(link), Some(_)) => link.count += 1,
                (Some(link), None) => link.count = link.count.saturating_sub(1),
                (None, Some((from, to, cost))) => {
                    summary.links.push(RegionLink { start, end, flags, from, to, cost, count: 1 })
                }
                (None, None) => {}
            }
        }
    }
}
