//! Takes a climber who hangs on a wall round a square corner: on an arc about an outer edge, or by turning on
//! the spot at an inner one.

use crate::base::{RayHit, on_plane};
use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};

/// The least cosine between a wall's normal and the way along the last wall, for a corner to be square.
const SQUARE_COSINE: f32 = 0.8;
/// Metres past an outer corner, and behind the wall's face, at which a ray looks for the next wall.
const PROBE_DISTANCE: f32 = 0.15;
/// The metres of input that the turn at an inner corner takes.
const INNER_LENGTH: f32 = 0.5;

/// Where a climber is, and the level way that it faces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stance {
    pub position: Vec3,
    pub inward: Vec2,
}

/// How a climber hangs.
#[derive(Clone, Copy)]
pub struct Hang {
    pub stance: Stance,
    /// The distance from the climber to the wall.
    pub gap: f32,
    /// The distance from the climber's middle to a hand.
    pub half_width: f32,
    /// The height above the climber's position at which rays look for walls.
    pub height: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct CornerTurn {
    start: Stance,
    pub end: Stance,
    /// The edge of an outer corner.
    pub pivot: Option<Vec3>,
    /// The side that the corner is on: 1 is the right, and -1 the left.
    side: f32,
    travelled: f32,
}

impl Hang {
    /// Returns the turn onto a wall at the climber's side, if that is about as near as the wall in front.
    pub fn inner_corner(
        &self,
        side: f32,
        cast: impl FnOnce(Vec3, Vec3) -> Option<RayHit>,
    ) -> Option<CornerTurn> {
        let start = self.stance;
        let along = self.stance.inward.perp() * side;
        let chest = start.position + Vec3::Y * self.height;
        let hit = cast(
            chest,
            chest + on_plane(along * self.gap.max(self.half_width + 2.0 * PROBE_DISTANCE + 0.05)),
        )?;
        let inward =
            Some(-hit.normal.xz()).filter(|inward| inward.dot(along) > SQUARE_COSINE)?.normalize();
        let excess = (hit.position - chest).xz().dot(inward) - self.gap;
        let end = Stance { position: start.position + on_plane(inward * excess), inward };
        Some(CornerTurn { start, end, pivot: None, side, travelled: 0.0 })
    }

    /// Returns the turn round the wall's end, if that is just beyond a hand.
    pub fn outer_corner(
        &self,
        side: f32,
        cast: impl FnOnce(Vec3, Vec3) -> Option<RayHit>,
    ) -> Option<CornerTurn> {
        let start = self.stance;
        let along = self.stance.inward.perp() * side;
        let inside = start.position
            + Vec3::Y * self.height
            + on_plane(start.inward * (self.gap + PROBE_DISTANCE));
        let hit = cast(
            inside + on_plane(along * (self.half_width + 2.0 * PROBE_DISTANCE)),
            inside - on_plane(along * PROBE_DISTANCE),
        )?;
        let outward =
            Some(hit.normal.xz()).filter(|outward| outward.dot(along) > SQUARE_COSINE)?.normalize();
        let onward = -outward.perp() * side;
        let pivot = (hit.position - on_plane(onward * PROBE_DISTANCE / onward.dot(start.inward)))
            .with_y(start.position.y);
        let position = pivot
            + on_plane(outward * self.gap + onward * (self.half_width + PROBE_DISTANCE / 3.0));
        Some(CornerTurn {
            start,
            end: Stance { position, inward: -outward },
            pivot: Some(pivot),
            side,
            travelled: 0.0,
        })
    }
}

impl CornerTurn {
    /// Moves the turn with its wall.
    pub fn carry(&mut self, motion: &Affine3A) {
        for Stance { position, inward } in [&mut self.start, &mut self.end] {
            *position = motion.transform_point3(*position);
            *inward = motion.transform_vector3(on_plane(*inward)).xz().normalize_or(*inward);
        }
        self.pivot = self.pivot.map(|pivot| motion.transform_point3(pivot));
    }

    /// Goes `length` to the right, or to the left if that is negative. Returns the stance there, and
    /// whether that is on one of the two walls.
    pub fn advance(&mut self, length: f32) -> (Stance, bool) {
        let Self { start, end, .. } = *self;
        let angle = start.inward.angle_to(end.inward);
        let turned = |share: f32| Vec2::from_angle(angle * share).rotate(start.inward);
        let round = |pivot: Vec3, share: f32| {
            pivot - on_plane(turned(share) * (pivot - start.position).xz().dot(start.inward))
        };
        // The turn has three legs: along the wall, round the corner, and along the next wall.
        let legs = self.pivot.map_or([0.0, INNER_LENGTH, 0.0], |pivot| {
            let [on, off] = [0.0, 1.0].map(|share| round(pivot, share));
            [
                start.position.distance(on),
                angle.abs() * on.distance(pivot),
                end.position.distance(off),
            ]
        });
        let total: f32 = legs.iter().sum();
        self.travelled = (self.travelled + length * self.side).clamp(0.0, total);
        let share = ((self.travelled - legs[0]) / legs[1].max(1e-4)).clamp(0.0, 1.0);
        let position = match self.pivot {
            None => start.position.lerp(end.position, share),
            Some(pivot) if share == 0.0 => {
                start.position.move_towards(round(pivot, 0.0), self.travelled)
            }
            Some(pivot) if share < 1.0 => round(pivot, share),
            Some(pivot) => end.position.move_towards(round(pivot, 1.0), total - self.travelled),
        };
        (
            Stance { position, inward: turned(share) },
            self.travelled == 0.0 || self.travelled == total,
        )
    }
}

#[cfg(test)]
#[path = "corner_tests.rs"]
mod corner_tests;
