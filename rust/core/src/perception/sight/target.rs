//! A target, and the points on it that a detector looks for.

use crate::base::NodeId;
use glam::{Affine3A, Vec3};
use smallvec::SmallVec;

/// Chest, head and feet as shares of the height: 1.0, 1.7 and 0.1 m of 1.8 m.
const SAMPLE_HEIGHTS: [f32; 3] = [10.0 / 18.0, 17.0 / 18.0, 1.0 / 18.0];

/// The share of the way from a shape's centre to its edge at which the edge is sampled. It is under 1, so
/// that a target which is pressed on a thin wall stays behind it.
const EDGE_REACH: f32 = 0.98;

/// A collision shape, as far as sampling needs it: the hull of `corners`, grown by `radius`.
#[derive(Clone, Debug, PartialEq)]
pub struct ShapeOutline {
    corners: SmallVec<[Vec3; 2]>,
    center: Vec3,
    radius: f32,
    /// The distance from the centre to the furthest point.
    extent: f32,
}

impl ShapeOutline {
    /// Makes an outline, or returns `None` without a finite point. Of many points, only the outermost in 26
    /// directions are kept.
    pub fn new(points: &[Vec3], radius: f32) -> Option<Self> {
        let finite = || points.iter().copied().filter(|point| point.is_finite());
        let mut corners = SmallVec::<[Vec3; 2]>::new();
        if points.len() <= 26 {
            corners.extend(finite());
        } else {
            for index in (0..27).filter(|&index| index != 13) {
                let direction =
                    Vec3::from([index % 3, index / 3 % 3, index / 9].map(|i| i as f32)) - 1.0;
                let outermost =
                    finite().max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)))?;
                if !corners.contains(&outermost) {
                    corners.push(outermost);
                }
            }
        }
        let center = corners.iter().sum::<Vec3>() / corners.len() as f32;
        let extent =
            corners.iter().map(|corner| corner.distance(center)).reduce(f32::max)? + radius;
        Some(Self { corners, center, radius, extent })
    }

    pub fn cuboid(half_size: Vec3) -> Option<Self> {
        let sign = |index: u32, bit: u32| if index & bit == 0 { -1.0 } else { 1.0 };
        let corner = |index| half_size * Vec3::new(sign(index, 1), sign(index, 2), sign(index, 4));
        Self::new(&[0, 1, 2, 3, 4, 5, 6, 7].map(corner), 0.0)
    }

    /// Returns the furthest point along a unit direction. If a face is square to that, it is the middle of
    /// the face.
    fn support(&self, direction: Vec3) -> Vec3 {
        let furthest = self.corners.iter().map(|c| c.dot(direction)).fold(f32::MIN, f32::max);
        let cutoff = furthest - 1e-3 * self.extent;
        let tied = self.corners.iter().filter(|corner| corner.dot(direction) >= cutoff);
        let (sum, count) =
            tied.fold((Vec3::ZERO, 0.0f32), |(sum, count), &c| (sum + c, count + 1.0));
        sum / count.max(1.0) + direction * self.radius
    }
}

/// One shape, placed in the world.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub outline: &'a ShapeOutline,
    pub transform: Affine3A,
}

impl Part<'_> {
    pub fn center(&self) -> Vec3 {
        self.transform.transform_point3(self.outline.center)
    }

    pub fn support(&self, direction: Vec3) -> Vec3 {
        let local = (self.transform.matrix3.transpose() * direction).normalize_or_zero();
        self.transform.transform_point3(self.outline.support(local))
    }
}

/// How the automatic sample points are chosen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sampling {
    /// The points are the chest, the head and the feet.
    Upright,
    /// The points are the centre and the two edges as seen from the eye.
    FromAbove,
}

#[derive(Clone, Debug)]
enum Silhouette {
    Origin,
    Given(Vec<Vec3>),
    Upright([Vec3; 3]),
    FromAbove(Vec<(ShapeOutline, Affine3A)>),
}

#[derive(Clone, Debug)]
pub struct Target {
    /// The target, then its ancestors.
    pub lineage: Vec<NodeId>,
    /// The node whose colliders, with its descendants', are the target's own.
    pub body: NodeId,
    pub transform: Affine3A,
    /// The target's own factor on how well it is seen, from 0 to 1.
    pub visibility: f32,
    /// How well the target is lit, from 0 to 1.
    pub light: f32,
    /// The target's team. 0 is none.
    pub team: u32,
    /// The target is in a hiding spot.
    pub is_hidden: bool,
    silhouette: Silhouette,
    radius: f32,
}

impl Target {
    /// Makes a target without shapes. `lineage` starts with the target itself.
    pub fn new(lineage: Vec<NodeId>, body: NodeId) -> Self {
        let transform = Affine3A::IDENTITY;
        Self {
            lineage,
            body,
            transform,
            visibility: 1.0,
            light: 1.0,
            team: 0,
            is_hidden: false,
            silhouette: Silhouette::Origin,
            radius: 0.0,
        }
    }

    pub fn id(&self) -> NodeId {
        self.lineage[0]
    }

    pub fn position(&self) -> Vec3 {
        self.transform.translation.into()
    }

    /// No automatic sample point is further than this from the origin.
    pub fn radius(&self) -> f32 {
        self.radius
    }

    /// Takes the enabled shapes, as placed by the current `transform`.
    pub fn set_parts(&mut self, parts: &[Part], sampling: Sampling) {
        let origin = self.position();
        let reach = |part: &Part| {
            part.center().distance(origin)
                + part.outline.extent * Self::largest_scale(&part.transform)
        };
        self.radius = parts.iter().map(reach).fold(0.0, f32::max);
        if parts.is_empty() {
            self.silhouette = Silhouette::Origin;
        } else if sampling == Sampling::Upright {
            self.silhouette = Silhouette::Upright(upright_points(parts));
        } else {
            let mut kept = match std::mem::replace(&mut self.silhouette, Silhouette::Origin) {
                Silhouette::FromAbove(kept) => kept,
                _ => Vec::new(),
            };
            if kept.iter().map(|(outline, _)| outline).ne(parts.iter().map(|part| part.outline)) {
                kept = parts.iter().map(|part| (part.outline.clone(), part.transform)).collect();
            }
            kept.iter_mut().zip(parts).for_each(|(kept, part)| kept.1 = part.transform);
            self.silhouette = Silhouette::FromAbove(kept);
        }
    }

    /// Takes global sample points in place of the shapes'.
    pub fn set_points(&mut self, points: Vec<Vec3>) {
        self.radius =
            points.iter().map(|point| point.distance(self.position())).fold(0.0, f32::max);
        self.silhouette = Silhouette::Given(points);
    }

    pub fn largest_scale(transform: &Affine3A) -> f32 {
        let axes = transform.matrix3;
        let squares = [axes.x_axis, axes.y_axis, axes.z_axis].map(|axis| axis.length_squared());
        squares[0].max(squares[1]).max(squares[2]).sqrt()
    }

    /// Calls `visit` with each sample point, always in the same order.
    pub fn for_each_point(&self, eye: Vec3, offsets: &[Vec3], mut visit: impl FnMut(Vec3)) {
        if !offsets.is_empty() {
            return offsets
                .iter()
                .for_each(|&offset| visit(self.transform.transform_point3(offset)));
        }
        match &self.silhouette {
            Silhouette::Given(points) => points.iter().copied().for_each(visit),
            Silhouette::Origin => visit(self.position()),
            Silhouette::Upright(points) => points.iter().copied().for_each(visit),
            Silhouette::FromAbove(parts) => edge_points(parts, eye).into_iter().for_each(visit),
        }
    }
}

/// Returns the chest, the head and the feet. Each lies on the line from some shape's bottom to its top, and
/// so inside that shape.
fn upright_points(parts: &[Part]) -> [Vec3; 3] {
    let spine = |part: &Part| (part.support(Vec3::NEG_Y), part.support(Vec3::Y));
    let spines: SmallVec<[(Vec3, Vec3); 8]> = parts.iter().map(spine).collect();
    let bottom = spines.iter().map(|(low, _)| low.y).fold(f32::MAX, f32::min);
    let top = spines.iter().map(|(_, high)| high.y).fold(f32::MIN, f32::max);
    SAMPLE_HEIGHTS.map(|share| {
        let height = bottom + share * (top - bottom);
        let nearest_on = |&(low, high): &(Vec3, Vec3)| {
            low.lerp(high, ((height - low.y) / (high.y - low.y).max(1e-6)).clamp(0.0, 1.0))
        };
        let miss = |point: &Vec3| (point.y - height).abs();
        let better =
            |best: Vec3, next: Vec3| if miss(&next) < miss(&best) - 1e-3 { next } else { best };
        spines.iter().map(nearest_on).reduce(better).unwrap_or_default()
    })
}

fn edge_points(placed: &[(ShapeOutline, Affine3A)], eye: Vec3) -> [Vec3; 3] {
    let parts =
        || placed.iter().map(|(outline, transform)| Part { outline, transform: *transform });
    let middle = parts().map(|part| part.center()).sum::<Vec3>() / placed.len() as f32;
    let centers = parts().map(|part| part.center());
    let center =
        centers.min_by(|a, b| a.distance_squared(middle).total_cmp(&b.distance_squared(middle)));
    let across = (middle - eye).cross(Vec3::Y).normalize_or(Vec3::X);
    let edge = |side: Vec3| {
        let edges = parts().map(|part| part.center().lerp(part.support(side), EDGE_REACH));
        edges.max_by(|a, b| a.dot(side).total_cmp(&b.dot(side)))
    };
    [center, edge(across), edge(-across)].map(|point| point.unwrap_or(middle))
}
