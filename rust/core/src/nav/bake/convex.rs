//! Partitions outlines into convex polygons: a constrained Delaunay triangulation, and then the
//! Hertel-Mehlhorn algorithm on its half-edges.

use super::offset::{Ring, edges_of, vector};
use crate::base::OrderedSet;
use glam::DVec2;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::string::clip::ClipRule;
use i_overlay::string::overlay::StringOverlay;
use smallvec::SmallVec;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

/// The most corners that merging gives a polygon.
const MAX_CORNERS: usize = 12;
/// The most polygons of one tile. It is half of what 16 bits can number, which leaves the rest for the pieces
/// that zones cut.
const MAX_PIECES: usize = 32_768;

type DelaunayMesh = ConstrainedDelaunayTriangulation<Point2<f64>>;

pub(super) struct ConvexPiece {
    /// Each corner, with the number of the piece across the edge that starts there.
    pub corners: SmallVec<[(DVec2, Option<u16>); 8]>,
    pub terrain: u16,
}

/// One side of an edge. The number of its twin differs in the last bit.
#[derive(Clone, Copy)]
struct HalfEdge {
    from: DVec2,
    previous: usize,
    next: usize,
    is_fixed: bool,
    /// The terrain of the half-edge's face, or `None` where there is no ground.
    terrain: Option<u16>,
}

/// Splits the rings' edges wherever they meet, by snap rounding on the grid, so that no two of the resulting
/// edges cross.
fn split_at_crossings<'a>(rings: impl Iterator<Item = &'a Ring>) -> Vec<[DVec2; 2]> {
    let mut overlay = StringOverlay::new(0);
    rings.for_each(|ring| overlay.add_string_contour(ring));
    // There is no shape to clip by, so all that lies outside it is everything.
    let everything = ClipRule { invert: true, boundary_included: true };
    let paths = overlay.clip_string_lines(FillRule::NonZero, everything);
    let edges = paths.iter().flat_map(|path| path.windows(2));
    edges.map(|ends| [vector(ends[0]), vector(ends[1])]).collect()
}

/// Makes the constrained triangulation. Spade is given only constraints that do not cross, because it splits
/// crossing ones in floating point, and panics where three meet near one point.
fn triangulate(ground: &[Ring], marks: &[Ring]) -> Option<DelaunayMesh> {
    let edges = if marks.is_empty() {
        ground.iter().flat_map(|ring| edges_of(ring)).collect()
    } else {
        split_at_crossings(ground.iter().chain(marks))
    };
    let mut corners = OrderedSet::default();
    let mut number = |at: DVec2| corners.insert_full(at.as_ivec2()).0;
    let constraints = edges.into_iter().map(|ends| ends.map(&mut number)).collect();
    let corners = corners.iter().map(|at| Point2::new(at.x.into(), at.y.into())).collect();
    let mut has_crossing = false;
    let mesh =
        DelaunayMesh::try_bulk_load_cdt(corners, constraints, |_| has_crossing = true).ok()?;
    (!has_crossing).then_some(mesh)
}

/// Flood-fills the triangles between outlines, and gives each such area the terrain at the middle of its
/// largest triangle.
fn mark_terrains(
    sides: &mut [HalfEdge],
    mut is_seen: Vec<bool>,
    mut terrain_at: impl FnMut(DVec2) -> Option<u16>,
) {
    let mut members = Vec::new();
    for first in 0..sides.len() {
        let (mut pending, mut largest) =
            (SmallVec::<[usize; 16]>::from_elem(first, 1), (0.0, None));
        while let Some(side) = pending.pop() {
            if !is_seen[side] {
                let triangle = [side, sides[side].next, sides[side].previous];
                let [a, b, c] = triangle.map(|side| sides[side].from);
                if (b - a).perp_dot(c - a) > largest.0 {
                    largest = ((b - a).perp_dot(c - a), Some((a + b + c) / 3.0));
                }
                for side in triangle {
                    is_seen[side] = true;
                    members.push(side);
                    pending.extend((!sides[side].is_fixed).then_some(side ^ 1));
                }
            }
        }
        let terrain = largest.1.and_then(&mut terrain_at);
        members.drain(..).for_each(|side| sides[side].terrain = terrain);
    }
}

fn ring_from(sides: &[HalfEdge], first: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(first), move |&side| {
        Some(sides[side].next).filter(|&next| next != first)
    })
}

/// Removes each edge whose two faces together are convex, longest edge first.
fn merge(sides: &mut [HalfEdge]) {
    let is_inner = |&side: &usize| {
        sides[side].terrain.is_some() && sides[side].terrain == sides[side ^ 1].terrain
    };
    let mut inner = Vec::from_iter((0..sides.len()).step_by(2).filter(is_inner));
    inner.sort_by_cached_key(|&side| {
        !sides[side].from.distance_squared(sides[side ^ 1].from).to_bits()
    });
    for edge in inner {
        let joins = [edge, edge ^ 1].map(|side| (sides[side].previous, sides[side ^ 1].next));
        let is_convex = |&(before, after): &(usize, usize)| {
            let [a, b, c] = [before, after, after ^ 1].map(|side| sides[side].from);
            let turn = (b - a).perp_dot(c - b);
            let ahead = (b - a).dot(c - b);
            // Edges along another terrain stay in separate pieces, so that a path can leave by one and come
            // back by the next.
            let is_beside_other = |side: usize| {
                sides[side ^ 1].terrain.is_some_and(|other| Some(other) != sides[side].terrain)
            };
            let is_border = is_beside_other(before) && is_beside_other(after);
            let least_turn = if is_border { 0.01 } else { -1e-9 };
            turn > least_turn * ahead.abs() && (turn > 0.0 || ahead > 0.0) && before != after ^ 1
        };
        let corners = || ring_from(sides, edge).count() + ring_from(sides, edge ^ 1).count() - 2;
        if joins.iter().all(is_convex) && corners() <= MAX_CORNERS {
            for (before, after) in joins {
                sides[before].next = after;
                sides[after].previous = before;
            }
            sides[edge].terrain = None;
            sides[edge ^ 1].terrain = None;
        }
    }
}

/// Returns convex pieces, of which none lies across an edge of `ground` or of `marks`. Returns `None` if they
/// are too many.
pub(super) fn partition(
    ground: &[Ring],
    marks: &[Ring],
    terrain_at: impl FnMut(DVec2) -> Option<u16>,
) -> Option<Vec<ConvexPiece>> {
    if ground.is_empty() {
        return Some(Vec::new());
    }
    let mesh = triangulate(ground, marks)?;
    let mut sides = Vec::from_iter(mesh.directed_edges().map(|edge| HalfEdge {
        from: DVec2::new(edge.from().position().x, edge.from().position().y),
        previous: edge.prev().index(),
        next: edge.next().index(),
        is_fixed: edge.is_constraint_edge(),
        terrain: None,
    }));
    let is_outer = mesh.directed_edges().map(|edge| edge.is_outer_edge()).collect();
    mark_terrains(&mut sides, is_outer, terrain_at);
    merge(&mut sides);
    let (mut piece_of, mut firsts) = (vec![None; sides.len()], Vec::new());
    for (first, side) in sides.iter().enumerate() {
        if let Some(terrain) = side.terrain.filter(|_| piece_of[first].is_none()) {
            if firsts.len() >= MAX_PIECES {
                return None;
            }
            ring_from(&sides, first).for_each(|side| piece_of[side] = Some(firsts.len() as u16));
            firsts.push((first, terrain));
        }
    }
    let piece = |(first, terrain)| ConvexPiece {
        corners: ring_from(&sides, first)
            .map(|side| (sides[side].from, piece_of[side ^ 1]))
            .collect(),
        terrain,
    };
    Some(firsts.into_iter().map(piece).collect())
}
