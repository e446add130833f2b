//! The shapes of a 2D level, and distances to them by brute force.

use super::choices::Choices;
use crate::base::{NodeId, flat_distance, nearest_on_segment, on_plane};
use crate::collision::{Collider, Cover, Flat, Owner, Shape};
use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles};
use std::f32::consts::TAU;

/// A rectangle, circle, capsule, polygon, segment or block of tiles, placed in the world. Its lengths are
/// metres.
pub struct Figure {
    rings: Vec<Vec<Vec2>>,
    placement: Affine3A,
}

fn rectangle(low: Vec2, high: Vec2) -> Vec<Vec2> {
    vec![low, low.with_x(high.x), high, high.with_x(low.x)]
}

/// A polygon that may be concave, but does not cross itself.
fn star(choices: &mut Choices) -> Vec<Vec2> {
    let count = 3 + choices.below(6);
    let corner =
        |index| Vec2::from_angle(TAU * index as f32 / count as f32) * choices.length(0.25, 3.0);
    (0..count).map(corner).collect()
}

/// Four by four cells, each empty, full or a slope.
fn tiles(choices: &mut Choices) -> Vec<Vec<Vec2>> {
    let side = choices.one_of(&[0.5, 1.0]);
    let cell = |index: u8| {
        let low = Vec2::new((index % 4).into(), (index / 4).into()) * side;
        let mut ring = rectangle(low, low + side);
        match choices.below(12) {
            corner @ 0..4 => _ = ring.remove(corner),
            4..8 => return None,
            _ => {}
        }
        Some(ring)
    };
    (0..16).filter_map(cell).collect()
}

impl Figure {
    /// Chooses a figure whose origin is within `extent` of the world's.
    pub fn choose(choices: &mut Choices, extent: f32) -> Self {
        let size = choices.size(1.0 / 32.0, 4.0);
        let in_metres = |ring: Vec<Vec2>| ring.into_iter().map(|pixels| pixels / 32.0).collect();
        let rings = match choices.below(8) {
            0..3 => vec![rectangle(-size / 2.0, size / 2.0)],
            3 => vec![in_metres(Flat::rounded(16.0 * size.x, 0.0))],
            4 => vec![in_metres(Flat::rounded(8.0 * size.x, 16.0 * size.y))],
            5 => vec![star(choices)],
            6 => vec![vec![Vec2::ZERO, Vec2::X * 2.0 * size.x]],
            _ => tiles(choices),
        };
        let scale = Vec3::ONE.with_x(choices.one_of(&[1.0, 1.0, 1.0, -1.0, 2.0]));
        let (turn, origin) = (Quat::from_rotation_y(choices.angle()), choices.place(extent));
        let placement = Affine3A::from_scale_rotation_translation(scale, turn, on_plane(origin));
        Self { rings, placement }
    }

    /// Returns the figure as a collider, or `None` for a block without tiles.
    pub fn collider(&self, cover: Cover, is_one_way: bool) -> Option<Collider> {
        let flat = Flat::new(cover, self.rings.clone())?.one_way(is_one_way);
        let shapes = [(Shape::Flat(flat).into(), Affine3A::IDENTITY)];
        Collider::of_body(&Owner::ground(NodeId(1), u32::MAX), self.placement, &shapes).next()
    }

    fn edges_of(&self, ring: &[Vec2]) -> impl Iterator<Item = [Vec2; 2]> {
        let corners = ring.iter().map(|&at| self.placement.transform_point3(on_plane(at)).xz());
        corners.clone().zip(corners.cycle().skip(1)).map(<[Vec2; 2]>::from)
    }

    pub fn edges(&self) -> impl Iterator<Item = [Vec2; 2]> {
        self.rings.iter().flat_map(|ring| self.edges_of(ring))
    }

    pub fn contains(&self, point: Vec2) -> bool {
        let is_crossed = |[a, b]: &[Vec2; 2]| {
            (a.y > point.y) != (b.y > point.y)
                && a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y) > point.x
        };
        self.rings.iter().any(|ring| self.edges_of(ring).filter(is_crossed).count() % 2 == 1)
    }

    /// Returns the distance to the nearest edge, which is negative inside.
    pub fn signed_distance(&self, point: Vec2) -> f32 {
        let at = on_plane(point);
        let gap =
            |[a, b]: [Vec2; 2]| flat_distance(nearest_on_segment(on_plane(a), on_plane(b), at), at);
        let distance = self.edges().map(gap).fold(f32::MAX, f32::min);
        if self.contains(point) { -distance } else { distance }
    }
}
