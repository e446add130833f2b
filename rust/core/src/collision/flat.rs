//! The shapes of a 2D level: polygons in the XZ plane, with ray casts and clipping against their edges.

use super::Aabb;
use super::collider::Collider;
use super::shape::{LocalHit, Shape};
use crate::base::{cut, on_plane};
use glam::{Vec2, Vec3, Vec3Swizzles};
use parry3d::bounding_volume::BoundingVolume;
use std::f32::consts::{PI, TAU};
use std::sync::Arc;

/// The heights between which a wall stands, in the shape's own space. They take in every ray that is cast
/// over the ground.
const HEIGHTS: [f32; 2] = [-1.0, 16.0];
/// How far the polygon round a circle may stand out from it, in the shape's own units, which are pixels.
const ROUNDING: f32 = 0.25;

/// What an outline is to those who walk.
#[derive(Clone, Debug, PartialEq)]
pub enum Cover {
    Wall,
    /// The floor reaches `growth` beyond its outline.
    Floor {
        growth: f32,
    },
    Paint(Paint),
    /// The outline only shows how far the level reaches.
    Extent,
}

/// The terrain of some tiles.
#[derive(Clone, Debug, PartialEq)]
pub struct Paint {
    /// A hash of the name of the data layer that the paint comes from.
    pub source: u32,
    /// Paint of a higher rank lies on top.
    pub rank: u32,
    pub kind: Arc<str>,
    pub travel: f32,
}

pub struct Flat {
    pub cover: Cover,
    /// A one-way shape stops only what moves in this direction, which is in its own space.
    one_way_direction: Option<Vec2>,
    /// Each ring has its inside to the right. A ring of two points is a line.
    rings: Vec<Box<[Vec2]>>,
    pub(super) bounds: Aabb,
}

/// Returns twice a ring's area by the shoelace formula. It is positive if the inside is to the right of each edge.
fn signed_area(ring: &[Vec2]) -> f32 {
    ring.windows(2).map(|pair| (pair[0] - ring[0]).perp_dot(pair[1] - ring[0])).sum()
}

fn edges_of(ring: &[Vec2]) -> impl Iterator<Item = (Vec2, Vec2)> {
    ring.iter().copied().zip(ring.iter().copied().cycle().skip(1))
}

impl Flat {
    /// Rings may run either way round. Returns `None` if none is finite and has two points.
    pub fn new(cover: Cover, rings: impl IntoIterator<Item = Vec<Vec2>>) -> Option<Self> {
        let tidy = |mut ring: Vec<Vec2>| {
            ring.dedup();
            if ring.len() < 2 || !ring.iter().all(|point| point.is_finite()) {
                return None;
            }
            if signed_area(&ring) < 0.0 {
                ring.reverse();
            }
            Some(ring.into_boxed_slice())
        };
        let rings = Vec::from_iter(rings.into_iter().filter_map(tidy));
        if rings.is_empty() {
            return None;
        }
        let growth = if let Cover::Floor { growth } = cover { growth } else { 0.0 };
        let Aabb { mins, maxs } = Aabb::from_points(rings.iter().flatten().copied().map(on_plane));
        let bounds =
            Aabb::new((mins - growth).with_y(HEIGHTS[0]), (maxs + growth).with_y(HEIGHTS[1]));
        Some(Self { cover, one_way_direction: None, rings, bounds })
    }

    /// A one-way shape of the usual kind stops what moves down its own Y axis.
    pub fn one_way(self, is_one_way: bool) -> Self {
        self.one_way_toward(is_one_way.then_some(Vec2::Y))
    }

    pub fn one_way_toward(self, one_way_direction: Option<Vec2>) -> Self {
        Self { one_way_direction, ..self }
    }

    /// The ring round a capsule that lies along Y, or with a `half_length` of 0 round a circle.
    pub fn rounded(radius: f32, half_length: f32) -> Vec<Vec2> {
        let quarter = (PI / (radius / (radius + ROUNDING)).acos() / 4.0).ceil().clamp(3.0, 32.0);
        let step = TAU / quarter / 4.0;
        let corner = |index: u32| {
            let point = Vec2::from_angle((index as f32 + 0.5) * step) * radius / (step / 2.0).cos();
            point + Vec2::Y * half_length.copysign(point.y)
        };
        (0..4 * quarter as u32).map(corner).collect()
    }

    pub fn points(&self) -> impl Iterator<Item = Vec3> {
        self.rings.iter().flatten().copied().map(on_plane)
    }

    pub(super) fn rings(&self) -> impl Iterator<Item = Vec<Vec3>> {
        self.rings.iter().map(|ring| ring.iter().copied().map(on_plane).collect())
    }

    pub(super) fn edges(&self) -> impl Iterator<Item = [Vec3; 2]> {
        self.rings.iter().flat_map(|ring| edges_of(ring)).map(|(a, b)| [a, b].map(on_plane))
    }

    pub fn contains(&self, point: Vec3) -> bool {
        let point = point.xz();
        let is_crossed = |&(a, b): &(Vec2, Vec2)| {
            (a.y > point.y) != (b.y > point.y) && ((b - a).perp_dot(point - a) > 0.0) == (b.y > a.y)
        };
        self.rings.iter().any(|ring| edges_of(ring).filter(is_crossed).count() % 2 == 1)
    }

    /// Casts a segment at the shape. Only a wall is hit, and only from outside.
    pub(super) fn cast(&self, from: Vec3, to: Vec3) -> Option<LocalHit> {
        if self.cover != Cover::Wall {
            return None;
        }
        let (from, travel) = (from.xz(), (to - from).xz());
        let hit = |(a, b): (Vec2, Vec2)| {
            let facing = (b - a).perp_dot(travel);
            let [share, along] = [b - a, travel].map(|way| way.perp_dot(a - from) / facing);
            (facing > 0.0 && (0.0..=1.0).contains(&share) && (0.0..=1.0).contains(&along))
                .then(|| LocalHit { share, normal: on_plane(-(b - a).perp()) })
        };
        let hits = self.rings.iter().flat_map(|ring| edges_of(ring)).filter_map(hit);
        hits.min_by(|a, b| a.share.total_cmp(&b.share))
    }

    pub(super) fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        let fans = self
            .rings
            .iter()
            .flat_map(|ring| ring.windows(2).map(|pair| [ring[0], pair[1], pair[0]]));
        fans.map(|triangle| triangle.map(on_plane))
    }
}

impl Collider {
    /// Returns what the collider is to those who walk, or `None` for a 3D shape.
    /// A floor's growth is in the world's units.
    pub fn cover(&self) -> Option<Cover> {
        match &*self.shape {
            Shape::Flat(Flat { cover: Cover::Floor { growth }, .. }) => {
                Some(Cover::Floor { growth: growth * self.to_world.matrix3.x_axis.length() })
            }
            Shape::Flat(flat) => Some(flat.cover.clone()),
            Shape::Boundary { .. } => Some(Cover::Wall),
            _ => None,
        }
    }

    /// Whether the collider is a one-way platform that faces up the screen.
    pub fn is_one_way(&self) -> bool {
        let Shape::Flat(Flat { one_way_direction: Some(direction), .. }) = *self.shape else {
            return false;
        };
        self.to_world.transform_vector3(on_plane(direction)).normalize_or_zero().z > 0.7
    }

    pub(super) fn is_flat(&self) -> bool {
        matches!(*self.shape, Shape::Flat(_))
    }

    pub(super) fn has_wall_at(&self, point: Vec3) -> bool {
        matches!(&*self.shape, Shape::Flat(flat) if flat.cover == Cover::Wall && flat.contains(self.to_local.transform_point3(point)))
    }

    pub(super) fn has_one_way_shape(&self) -> bool {
        matches!(&*self.shape, Shape::Flat(flat) if flat.one_way_direction.is_some())
    }

    /// Visits the part of each ring that is in a region, in the world and with its inside to the right.
    pub fn for_each_ring(&self, region: &Aabb, mut visit: impl FnMut(&[Vec3])) {
        let Aabb { mins, maxs } = *region;
        let flat = match *self.shape {
            Shape::Flat(ref flat) => flat,
            Shape::Boundary { normal, distance } => {
                let square = [mins, mins.with_x(maxs.x), maxs, maxs.with_x(mins.x)];
                let depth = |at| distance - normal.dot(self.to_local.transform_point3(at));
                return visit(&cut(&square.map(|corner| corner.with_y(0.0)), depth));
            }
            _ => return,
        };
        let is_mirrored = self.to_world.matrix3.determinant() < 0.0;
        let mut placed = Vec::new();
        for ring in &flat.rings {
            placed.clear();
            placed.extend(ring.iter().map(|&at| self.to_world.transform_point3(on_plane(at))));
            if is_mirrored {
                placed.reverse();
            }
            let bounds = Aabb::from_points(placed.iter().copied());
            if region.contains(&bounds) {
                visit(&placed);
            } else if region.intersects(&bounds) {
                let kept = cut(&cut(&placed, |at| at.x - mins.x), |at| maxs.x - at.x);
                visit(&cut(&cut(&kept, |at| at.z - mins.z), |at| maxs.z - at.z));
            }
        }
    }
}
