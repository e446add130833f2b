//! Ways across that are not walked.

use super::settings::TileKey;
use crate::NodeId;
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
}

pub const ALL_LINKS: u32 = 31;

impl LinkKind {
    pub const ALL: [Self; 6] =
        [Self::Walk, Self::Jump, Self::Drop, Self::Climb, Self::Ladder, Self::Bridge];

    pub const fn flag(self) -> u32 {
        1 << self as u32 >> 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LinkSource {
    Tile(TileKey),
    Node(NodeId),
}

/// One way only.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    pub kind: LinkKind,
    pub from: Vec3,
    pub to: Vec3,
    /// Where a ladder is got on and off.
    pub via: Option<[Vec3; 2]>,
    /// Metres added to its length.
    pub extra_cost: f32,
}

impl Link {
    pub fn new(kind: LinkKind, from: Vec3, to: Vec3) -> Self {
        Self { kind, from, to, via: None, extra_cost: 0.0 }
    }

    /// The way that the feet take.
    pub fn course(&self) -> SmallVec<[Vec3; 7]> {
        let Self { from, to, .. } = *self;
        match (self.via, self.kind) {
            (Some([on, off]), _) => smallvec![from, on, off, to],
            (_, LinkKind::Jump) => {
                let arch = 0.25 + 0.06 * super::flat_distance(from, to);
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

    pub(super) fn cost(&self) -> f32 {
        self.course().windows(2).map(|leg| leg[0].distance(leg[1])).sum::<f32>() + self.extra_cost
    }
}
