//! Zones: convex prisms with which doors, obstacles, props and platforms mark the mesh, without a bake.

use crate::base::{NodeId, flat_distance};
use crate::collision::Aabb;
use glam::{Vec2, Vec3, Vec3Swizzles};
use smallvec::SmallVec;
use std::sync::Arc;

/// What a zone is for. Where zones overlap, the role that is listed first has the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ZoneRole {
    /// The ground where a platform stops, which nobody may enter.
    Shaft,
    /// One half of a doorway. The edge between the two is its threshold.
    Doorway { is_front: bool },
    /// The ground round a still obstacle. Only a traveller whose goal is the obstacle itself may enter.
    Obstacle,
    /// The ground round a body at rest that is not baked, such as a crate. It matters only to a traveller that
    /// collides with its layers, and a loose one can be pushed aside.
    Prop { is_loose: bool, layers: u32 },
    /// Where a door's leaf stands while it is open. It is walked round if it can be.
    Leaf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ZoneId {
    pub node: NodeId,
    pub role: ZoneRole,
}

/// What it takes to cross a threshold.
#[derive(Clone, Debug, PartialEq)]
pub struct DoorAccess {
    pub is_open: bool,
    /// The key that the door needs, if it is locked.
    pub lock: Option<Arc<str>>,
    /// The seconds that the door takes to open.
    pub open_time: f32,
}

/// An upright, convex prism.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::nav) struct Zone {
    pub role: ZoneRole,
    center: Vec3,
    /// Each side's outward direction, and how far it is from the centre.
    sides: SmallVec<[(Vec2, f32); 8]>,
    /// The box round the zone. Its heights are those of the floors that the zone marks.
    pub bounds: Aabb,
    /// The radius of the obstacle itself, without the room that agents keep from it.
    pub core_radius: f32,
}

impl Zone {
    /// Makes a zone round some points and `margin` beyond them. It has `sides` sides, of which one faces
    /// along `axis`.
    pub fn around(
        role: ZoneRole,
        points: &[Vec3],
        (axis, sides): (Vec2, u8),
        margin: f32,
        [low, high]: [f32; 2],
    ) -> Self {
        let center = points.iter().sum::<Vec3>() / points.len() as f32;
        let angle = std::f32::consts::TAU / f32::from(sides);
        let side = |index: u8| {
            let outward = Vec2::from_angle(f32::from(index) * angle).rotate(axis);
            let reach = points.iter().map(|&point| (point - center).xz().dot(outward));
            (outward, reach.fold(f32::MIN, f32::max) + margin)
        };
        let sides: SmallVec<[_; 8]> = (0..sides).map(side).collect();
        let reach = sides.iter().map(|side| side.1).fold(0.0, f32::max) / (angle / 2.0).cos();
        let bounds = Aabb::new((center - reach).with_y(low), (center + reach).with_y(high));
        Self { role, center, sides, bounds, core_radius: 0.0 }
    }

    pub fn with_core(self, core_radius: f32) -> Self {
        Self { core_radius, ..self }
    }

    /// Returns a function for each side, which tells how far inside that side a point is.
    pub fn depths(&self) -> impl Iterator<Item = impl Fn(Vec3) -> f32 + Copy> {
        self.sides.iter().map(|&(outward, offset)| {
            let center = self.center;
            move |point: Vec3| offset - (point - center).xz().dot(outward)
        })
    }

    /// Whether a point is inside the obstacle itself. `headroom` is how far above the zone's floors the point
    /// may be.
    pub fn has_in_core(&self, point: Vec3, headroom: f32) -> bool {
        flat_distance(point, self.center) < self.core_radius
            && (self.bounds.mins.y..self.bounds.maxs.y + headroom).contains(&point.y)
    }
}
