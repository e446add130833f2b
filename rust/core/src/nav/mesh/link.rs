//! Off-mesh links: the jumps, drops, climbs, ladders and rides between two points of a mesh, and their
//! courses.

use super::tile_key::TileKey;
use crate::base::{NodeId, flat_distance};
use glam::Vec3;
use smallvec::{SmallVec, smallvec};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkKind {
    Walk,
    Jump,
    Drop,
    Climb,
    Ladder,
    Bridge,
    /// A ride on a platform, from one landing to another.
    Platform,
}

bitflags::bitflags! {
    /// What a traveller has to be allowed in order to take a link. They can change at any time.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct LinkFlags: u16 {
        /// One bit for each kind but walking.
        const KINDS = (1 << (LinkKind::ALL.len() - 1)) - 1;
        /// The kinds that a profile can forbid.
        const OPTIONAL = Self::KINDS.bits() & !LinkKind::Platform.flag().bits();
        /// The link is switched off. No traveller is ever allowed this flag.
        const CLOSED = 1 << 15;
    }
}

impl LinkKind {
    pub const ALL: [Self; 7] = [
        Self::Walk,
        Self::Jump,
        Self::Drop,
        Self::Climb,
        Self::Ladder,
        Self::Bridge,
        Self::Platform,
    ];

    pub const fn flag(self) -> LinkFlags {
        LinkFlags::from_bits_retain(1 << self as u16 >> 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LinkSource {
    Tile(TileKey),
    Node(NodeId),
}

/// A link, which leads one way only.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    pub kind: LinkKind,
    pub flags: LinkFlags,
    pub from: Vec3,
    pub to: Vec3,
    /// Where a ladder is got on and off.
    pub via: Option<[Vec3; 2]>,
    /// Metres that are added to the link's length to give its cost.
    pub extra_cost: f32,
}

impl Link {
    pub fn new(kind: LinkKind, from: Vec3, to: Vec3) -> Self {
        Self { kind, flags: kind.flag(), from, to, via: None, extra_cost: 0.0 }
    }

    /// Returns a copy that is crossed in a straight line, whatever its kind.
    pub fn level(self) -> Self {
        Self { via: Some([1.0, 2.0].map(|third| self.from.lerp(self.to, third / 3.0))), ..self }
    }

    pub fn shifted(self, by: Vec3) -> Self {
        let via = self.via.map(|ends| ends.map(|end| end + by));
        Self { from: self.from + by, to: self.to + by, via, ..self }
    }

    pub fn is_open(&self) -> bool {
        !self.flags.contains(LinkFlags::CLOSED)
    }

    /// Returns the line that the feet follow, from the link's start to its end.
    pub fn course(&self) -> SmallVec<[Vec3; 7]> {
        let Self { from, to, .. } = *self;
        match (self.via, self.kind) {
            (Some([on, off]), _) => smallvec![from, on, off, to],
            (_, LinkKind::Jump) => {
                let arch = 0.25 + 0.06 * flat_distance(from, to);
                let fall = (from.y - to.y).abs() / 4.0;
                (0..7)
                    .map(|step| step as f32 / 6.0)
                    .map(|t| from.lerp(to, t) + Vec3::Y * 4.0 * t * (1.0 - t) * (arch + fall))
                    .collect()
            }
            (_, LinkKind::Drop | LinkKind::Climb) => smallvec![
                from,
                if from.y > to.y { to.with_y(from.y) } else { from.with_y(to.y) },
                to
            ],
            _ => smallvec![from, to],
        }
    }

    /// Where the feet are after `distance` along the course, or `None` beyond its end.
    pub fn point_at(&self, mut distance: f32) -> Option<Vec3> {
        self.course().windows(2).find_map(|leg| {
            let length = leg[0].distance(leg[1]);
            distance -= length;
            (distance < 0.0).then(|| leg[1].lerp(leg[0], -distance / length))
        })
    }

    pub fn cost(&self) -> f32 {
        self.course().windows(2).map(|leg| leg[0].distance(leg[1])).sum::<f32>() + self.extra_cost
    }
}

slotmap::new_key_type! {
    /// Names a link for as long as its source has it, through rebakes and changes of its flags.
    pub struct LinkId;
}

/// A link that is part of a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlacedLink {
    pub id: LinkId,
    pub source: LinkSource,
    /// The link, with its ends snapped to the mesh.
    pub link: Link,
}
