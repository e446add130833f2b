//! `MeshQuery`, the read-only view through which everything outside `nav` reads a mesh.

use super::costs::Costs;
use crate::base::NodeId;
use crate::collision::CollisionCache;
use crate::nav::mesh::{
    BakeSettings, DoorAccess, LinkId, Location, NavMesh, Outline, PlacedLink, Polygon, PolygonRef,
    Portal, RegionRef, Terrain, TileKey, ZoneRole,
};
use glam::Vec3;

/// A mesh while it does not change. What is kept from one view to the next is a `PolygonRef` or a
/// `LinkId`, and every method that takes one gives nothing for one that has gone.
#[derive(Clone, Copy)]
pub struct MeshQuery<'a> {
    pub settings: &'a BakeSettings,
    pub(in crate::nav) graph: &'a NavMesh,
    /// The colliders that the mesh was baked from, and the target, whose own colliders do not count as walls.
    pub(super) walls: Option<(&'a CollisionCache, NodeId)>,
    /// The layers of the props that are in the traveller's way.
    pub(super) prop_mask: u32,
}

impl<'a> MeshQuery<'a> {
    pub(in crate::nav) fn new(graph: &'a NavMesh) -> Self {
        Self { settings: &graph.settings, graph, walls: None, prop_mask: 0 }
    }

    /// Gives the view colliders, so that no goal is put on ground that is behind a wall from it. Those of
    /// `target` are no walls.
    pub fn among(self, colliders: Option<&'a CollisionCache>, target: Option<NodeId>) -> Self {
        let colliders = self.walls.map(|(own, _)| own).or(colliders);
        Self { walls: colliders.map(|cache| (cache, target.unwrap_or(NodeId(0)))), ..self }
    }

    /// The mesh as a body sees it that collides with these layers. Costs that are made for the view keep off the props on them.
    pub fn colliding_with(self, prop_mask: u32) -> Self {
        Self { prop_mask, ..self }
    }

    /// Whether two views are of one mesh.
    pub fn is_same_as(self, other: Self) -> bool {
        std::ptr::eq(self.graph, other.graph)
    }

    pub fn has_links(self) -> bool {
        self.graph.has_links()
    }

    pub fn has_doors(self) -> bool {
        self.graph.terrains().zones().has_doors()
    }

    /// The door between two polygons, and whether the first is on its front.
    pub fn threshold(
        self,
        from: PolygonRef,
        to: PolygonRef,
    ) -> Option<(NodeId, bool, &'a DoorAccess)> {
        let from = self.graph.resolve(from)?;
        let to = self.graph.resolve(to)?;
        self.graph.terrains().zones().threshold(from.terrain, to.terrain)
    }

    /// The door in whose doorway a polygon lies.
    pub fn doorway_at(self, polygon: PolygonRef) -> Option<NodeId> {
        let zone = self.graph.terrains().zones().zone(self.graph.resolve(polygon)?.terrain)?;
        matches!(zone.role, ZoneRole::Doorway { .. }).then_some(zone.node)
    }

    /// The polygons of a tile that a zone has marked.
    pub fn zones_in(self, key: TileKey) -> impl Iterator<Item = (&'a Outline, ZoneRole)> {
        let polygons = self.graph.tile(key).into_iter().flat_map(|tile| &tile.polygons);
        polygons.filter_map(move |&(_, index)| {
            Some((&self.polygon(index).outline, self.graph.zone_of(index)?.role))
        })
    }

    /// Returns a number that changes whenever the graph does.
    pub fn revision(self) -> u32 {
        self.graph.revision()
    }

    /// The ground that someone at `point` stands on or will land on, within these distances.
    pub fn locate(self, point: Vec3, sideways: f32, below: f32, above: f32) -> Option<Location> {
        self.graph.locate(point, sideways, below, above)
    }

    pub fn outline(self, polygon: PolygonRef) -> Option<&'a Outline> {
        Some(&self.graph.resolve(polygon)?.outline)
    }

    pub fn terrain(self, polygon: PolygonRef) -> Option<&'a Terrain> {
        Some(self.graph.terrains().get(self.graph.resolve(polygon)?.terrain))
    }

    /// What a metre in a polygon costs.
    pub fn travel_cost(self, polygon: PolygonRef, costs: &Costs) -> Option<f32> {
        Some(costs.travel(self.graph.resolve(polygon)?.terrain))
    }

    pub fn link(self, id: LinkId) -> Option<PlacedLink> {
        self.graph.link(id)
    }

    /// The open links that start in a tile.
    pub fn links_from(self, key: TileKey) -> impl Iterator<Item = PlacedLink> {
        self.graph.links_from(key).filter(|placed| placed.link.is_open())
    }

    /// Counts the open links with both ends on the mesh. A two-way link counts twice.
    pub fn link_count(self) -> usize {
        self.graph.links().filter(|placed| placed.link.is_open()).count()
    }

    pub fn is_baked(self, key: TileKey) -> bool {
        self.graph.is_baked(key)
    }

    pub fn baked_tiles(self) -> impl Iterator<Item = TileKey> {
        self.graph.baked_tiles()
    }

    /// Counts the baked tiles that have ground.
    pub fn tile_count(self) -> usize {
        self.baked_tiles().filter(|&key| self.polygons_in(key).next().is_some()).count()
    }

    pub fn polygon_count(self) -> usize {
        self.graph.polygon_count()
    }

    /// The bytes kept for each dropped tile.
    pub fn dropped_tile_sizes(self) -> impl Iterator<Item = usize> {
        let dropped = self.graph.known_tiles().filter(move |&key| !self.is_baked(key));
        dropped.filter_map(move |key| Some(self.graph.summary(key)?.size()))
    }

    pub fn polygons_in(self, key: TileKey) -> impl Iterator<Item = (&'a Outline, &'a Terrain)> {
        self.graph.tile(key).into_iter().flat_map(|tile| &tile.polygons).map(move |&(_, index)| {
            let polygon = self.polygon(index);
            (&polygon.outline, self.graph.terrains().get(polygon.terrain))
        })
    }

    /// Whether the ground round a point has yet to be baked.
    pub fn awaits_ground(self, point: Vec3) -> bool {
        let mut around = self.settings.tiles_around(point, self.settings.setback()).keys();
        let coverage = &self.graph.coverage;
        around.any(|key| {
            !self.is_baked(key) && (coverage.is_endless || coverage.may_have_ground(key))
        })
    }

    /// Whether it is too early to call a goal unreachable.
    pub fn may_yet_lead_to(self, goal: Vec3, snap_distance: f32) -> bool {
        self.graph.coverage.may_yet_lead_to(self.settings, goal, snap_distance)
    }

    pub fn has_tiles_to_come(self) -> bool {
        self.graph.coverage.has_tiles_to_come()
    }

    pub(super) fn polygon(self, index: u32) -> &'a Polygon {
        self.graph.polygon(index)
    }

    pub(super) fn portal(self, index: u32) -> &'a Portal {
        self.graph.portal(index)
    }

    pub(super) fn region_at(self, location: Location) -> RegionRef {
        self.graph.region_of(location.polygon.index)
    }
}
