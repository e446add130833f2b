//! The abstract graph of hierarchical pathfinding: regions, unknown tiles, and the ways between them.

use super::costs::Costs;
use super::view::MeshQuery;
use crate::nav::mesh::{
    BorderSpan, MIN_OVERLAP, Region, RegionLink, RegionRef, TileKey, square_of,
};
use glam::Vec3;

/// A node of the coarse graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum RouteNode {
    Region(RegionRef),
    /// A tile that has never been baked, which is taken to be open ground.
    Unknown(TileKey),
}

impl RouteNode {
    pub fn tile(self) -> TileKey {
        match self {
            Self::Region(RegionRef { tile, .. }) | Self::Unknown(tile) => tile,
        }
    }
}

/// How a node is left for its neighbour.
pub(super) enum Connection<'a> {
    /// A side of the tile, and the stretch of it that can be crossed anywhere.
    Seam(u8, [Vec3; 2]),
    Link(&'a RegionLink),
}

impl MeshQuery<'_> {
    /// Returns the regions at the start of a route, as far as they are baked. It takes two, and then more
    /// while all together have at most `polygons` polygons.
    pub(super) fn regions_within(
        &self,
        nodes: impl Iterator<Item = RouteNode>,
        polygons: Option<usize>,
    ) -> Vec<RegionRef> {
        let mut total = 0;
        let take = |(number, node): (usize, RouteNode)| {
            let RouteNode::Region(region) = node else { return None };
            let own = self.graph.tile(region.tile)?.polygons.iter();
            total += own.filter(|(_, id)| self.polygon(*id).region == region.index).count();
            (number < 2 || polygons.is_none_or(|limit| total <= limit)).then_some(region)
        };
        nodes.enumerate().map_while(take).collect()
    }

    pub(super) fn is_unknown(&self, key: TileKey) -> bool {
        self.graph.coverage.may_have_ground(key) && self.graph.summary(key).is_none()
    }

    /// Returns a node's terrain, which for an unknown tile is plain ground. Returns `None` for a region that
    /// is no longer there.
    pub(super) fn terrain_of(&self, node: RouteNode) -> Option<u16> {
        let RouteNode::Region(region) = node else { return Some(0) };
        Some(self.graph.summary(region.tile)?.regions.get(region.index as usize)?.terrain)
    }

    /// Guesses the node of a goal in a tile that is not baked, from the tile's summary. `hint` breaks a tie.
    pub(super) fn guess_node(&self, point: Vec3, hint: Option<RouteNode>) -> Option<RouteNode> {
        let tile = self.settings.tile_at(point);
        let Some(summary) = self.graph.summary(tile) else {
            return self.is_unknown(tile).then_some(RouteNode::Unknown(tile));
        };
        let [x, z] = square_of(point, &self.settings.tile_bounds(tile));
        let node = |index: usize| RouteNode::Region(RegionRef { tile, index: index as u16 });
        let misfit = |&(index, region): &(usize, &Region)| {
            let height =
                (region.heights[0] - point.y).max(point.y - region.heights[1] - 1.0).max(0.0);
            (region.squares >> (z * 8 + x) & 1 == 0, height as u32, Some(node(index)) != hint)
        };
        summary
            .regions
            .iter()
            .enumerate()
            .min_by_key(misfit)
            .filter(|_| !self.is_baked(tile))
            .map(|(index, _)| node(index))
    }

    /// Visits each node that a traveller can go to from `node`, or with `backward`, come from.
    pub(super) fn for_each_neighbour(
        &self,
        node: RouteNode,
        costs: &Costs,
        backward: bool,
        mut visit: impl FnMut(RouteNode, Connection),
    ) {
        let Some(terrain) = self.terrain_of(node) else { return };
        let mut offer = |other: RouteNode, way: Connection| {
            let entry = self.terrain_of(other).map(|beyond| {
                if backward { costs.entry(beyond, terrain) } else { costs.entry(terrain, beyond) }
            });
            if entry.is_some_and(f32::is_finite) {
                visit(other, way);
            }
        };
        let tile = node.tile();
        let own = self.graph.summary(node.tile());
        let index = if let RouteNode::Region(region) = node { Some(region.index) } else { None };
        let bounds = self.settings.tile_bounds(tile);
        for side in 0..4 {
            let beside = tile.beside(side);
            let corner = if side == 1 || side == 2 { bounds.maxs } else { bounds.mins };
            let seam = |span: &BorderSpan, along: [f32; 2]| {
                Connection::Seam(
                    side,
                    along.map(|at| {
                        if side & 1 == 0 { corner.with_z(at) } else { corner.with_x(at) }
                            .with_y(span.height_at(at))
                    }),
                )
            };
            let mut ours = own
                .into_iter()
                .flat_map(|summary| summary.spans_on(side))
                .filter(|span| Some(span.region) == index)
                .peekable();
            if index.is_some() && ours.peek().is_none() {
                continue;
            }
            let region = |span: &BorderSpan| {
                RouteNode::Region(RegionRef { tile: beside, index: span.region })
            };
            match self.graph.summary(beside).map(|summary| summary.spans_on(side ^ 2)) {
                Some(theirs) if index.is_none() => {
                    theirs.iter().for_each(|span| offer(region(span), seam(span, span.along)))
                }
                Some(theirs) => {
                    for (ours, theirs) in
                        ours.flat_map(|ours| theirs.iter().map(move |theirs| (ours, theirs)))
                    {
                        let shared = [
                            ours.along[0].max(theirs.along[0]),
                            ours.along[1].min(theirs.along[1]),
                        ];
                        let middle = shared[0].midpoint(shared[1]);
                        if shared[1] - shared[0] > MIN_OVERLAP
                            && (ours.height_at(middle) - theirs.height_at(middle)).abs()
                                < self.settings.seam_height()
                        {
                            offer(region(theirs), seam(ours, shared));
                        }
                    }
                }
                None if !self.is_unknown(beside) => {}
                None if index.is_some() => {
                    ours.for_each(|span| offer(RouteNode::Unknown(beside), seam(span, span.along)))
                }
                None => {
                    let along = if side & 1 == 0 {
                        [bounds.mins.z, bounds.maxs.z]
                    } else {
                        [bounds.mins.x, bounds.maxs.x]
                    };
                    offer(
                        RouteNode::Unknown(beside),
                        seam(&BorderSpan { region: 0, side, along, heights: [0.0; 2] }, along),
                    );
                }
            }
        }
        for link in own
            .into_iter()
            .flat_map(|summary| &summary.links)
            .filter(|link| costs.allows(link.flags))
        {
            let (near, far) =
                if backward { (link.end, link.start) } else { (link.start, link.end) };
            if RouteNode::Region(near) == node
                && (link.count > 0 || !self.is_baked(near.tile) || !self.is_baked(far.tile))
            {
                offer(RouteNode::Region(far), Connection::Link(link));
            }
        }
    }
}
