//! Moves a hanging character along its ledge.

use super::hold::{Hanger, Hold};
use super::ledge_finder::LedgeFinder;
use crate::class::Instance;
use prowl_core::base::{RayCaster, on_plane};
use prowl_core::collision::Ledge;
use prowl_core::glam::{Vec3, Vec3Swizzles};
use prowl_core::tactics::{CornerTurn, Hang, Stance};

/// Metres: the longest piece of a move, and how many there are at most.
const MAX_STEP: f32 = 0.05;
const MAX_STEPS: f32 = 64.0;
/// Metres from the middle to a hand, and by which the ledge under that may be higher or lower.
const HALF_WIDTH: f32 = 0.25;
const MAX_RISE: f32 = 0.2;
/// Metres under the top at which a corner is felt for.
const UNDER_TOP: f32 = 0.05;

impl Instance<LedgeFinder> {
    /// `length` is to the right.
    pub fn shimmy(&self, length: f32) -> Option<Ledge> {
        let hanger = Hanger::of(&self.node);
        self.warnings.check("shimmy", hanger.is_some(), "a Node3D parent in the tree");
        let (mut hanger, last) = (hanger?, self.get_mut().hold.take());
        let hold: Option<Hold> = hanger.follow(last);
        let mut corner = hold.and_then(|hold| hold.corner);
        let count = (length.abs() / MAX_STEP).ceil().min(MAX_STEPS);
        let piece = (length / count).clamp(-MAX_STEP, MAX_STEP);
        for _ in 0..count as u32 {
            corner = match corner {
                Some(turn) => hanger.round(turn, piece),
                None => self.step_along(&mut hanger, piece)?,
            };
        }
        let beyond = || self.probe_from(Some(corner?.end));
        let ledge = self.probe_from(None).or_else(beyond)?;
        self.get_mut().hold = hanger.hold(ledge.collider, corner);
        Some(ledge)
    }

    /// `None` without a ledge. Otherwise the corner that it has come to, if any.
    fn step_along(&self, hanger: &mut Hanger, length: f32) -> Option<Option<CornerTurn>> {
        let (ledge, position) = (self.probe_from(None)?, hanger.stance().position);
        let (inward, side) = (ledge.inward.xz(), length.signum());
        let gap = (ledge.wall_position - position).dot(ledge.inward);
        let ledge_from = |stance: Stance| {
            self.probe_from(Some(stance))
                .filter(|next| (next.height - ledge.height).abs() <= MAX_RISE)
        };
        let along = |by: f32| Stance { position: position + on_plane(inward.perp() * by), inward };
        let hang = Hang {
            stance: along(0.0),
            gap,
            half_width: HALF_WIDTH,
            height: ledge.height - UNDER_TOP,
        };
        let cast =
            |from: Vec3, to: Vec3| self.with_rays(|rays, filter| rays.cast(from, to, filter));
        let inner = hang.inner_corner(side, cast).filter(|corner| ledge_from(corner.end).is_some());
        if inner.is_some() {
            return Some(inner);
        }
        let next =
            ledge_from(along(length + side * HALF_WIDTH)).and_then(|_| ledge_from(along(length)));
        let Some(next) = next.filter(|next| next.inward.dot(ledge.inward) > 0.9) else {
            return Some(
                hang.outer_corner(side, cast).filter(|corner| ledge_from(corner.end).is_some()),
            );
        };
        // It hangs as far from the wall and under the top as it did.
        let position = along(length).position;
        let excess = (next.wall_position - position).dot(next.inward) - gap;
        let position = position + next.inward * excess + Vec3::Y * (next.height - ledge.height);
        hanger.take(Stance { position, inward: next.inward.xz() });
        Some(None)
    }
}
