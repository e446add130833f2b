//! Moves a hanging character along its ledge.

use super::hold::HangingBody;
use super::ledge_finder::LedgeFinder;
use crate::class::Instance;
use prowl_core::base::{RayCaster, on_plane};
use prowl_core::collision::Ledge;
use prowl_core::glam::{Vec3, Vec3Swizzles};
use prowl_core::tactics::{CornerTurn, Hang, Stance};

/// The longest step of a move, in metres. The ledge is probed again at each step.
const MAX_STEP: f32 = 0.05;
/// The most steps in one move, which limits the cost of a huge `delta`.
const MAX_STEPS: f32 = 64.0;
/// The metres from the character's middle to each hand.
const HALF_WIDTH: f32 = 0.25;
/// The metres by which the ledge at a hand may be higher or lower, and still count as the same ledge.
const MAX_RISE: f32 = 0.2;
/// The metres below the ledge's top at which rays look for a corner.
const UNDER_TOP: f32 = 0.05;

/// The result of one step along a ledge.
enum ShimmyStep {
    /// There is no ledge where the character is.
    LedgeLost,
    /// The character has moved along the ledge, or has stopped at its end.
    OnLedge,
    /// The character has come to a corner that it can round.
    AtCorner(CornerTurn),
}

impl Instance<LedgeFinder> {
    /// Moves the character `length` metres to the right, and returns the ledge that it holds
    /// afterwards.
    pub fn shimmy(&self, length: f32) -> Option<Ledge> {
        let character = HangingBody::of(&self.node);
        self.warnings.check("shimmy", character.is_some(), "a Node3D parent in the tree");
        let mut character = character?;
        let last = self.get_mut().hold.take();
        let hold = character.follow(last);
        let mut corner = hold.and_then(|hold| hold.corner);
        let count = (length.abs() / MAX_STEP).ceil().min(MAX_STEPS);
        let piece = (length / count).clamp(-MAX_STEP, MAX_STEP);
        for _ in 0..count as u32 {
            corner = match corner {
                Some(turn) => character.round_corner(turn, piece),
                None => match self.step_along(&mut character, piece) {
                    ShimmyStep::LedgeLost => return None,
                    ShimmyStep::OnLedge => None,
                    ShimmyStep::AtCorner(turn) => Some(turn),
                },
            };
        }
        let beyond = || self.probe_from(Some(corner?.end));
        let ledge = self.probe_from(None).or_else(beyond)?;
        self.get_mut().hold = Some(character.hold(ledge.collider, corner));
        Some(ledge)
    }

    /// Takes one step of `length` metres to the right, unless a corner or the ledge's end is there.
    fn step_along(&self, character: &mut HangingBody, length: f32) -> ShimmyStep {
        let Some(ledge) = self.probe_from(None) else { return ShimmyStep::LedgeLost };
        let position = character.stance().position;
        let inward = ledge.inward.xz();
        let side = length.signum();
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
        if let Some(corner) = inner {
            return ShimmyStep::AtCorner(corner);
        }
        let next =
            ledge_from(along(length + side * HALF_WIDTH)).and_then(|_| ledge_from(along(length)));
        let Some(next) = next.filter(|next| next.inward.dot(ledge.inward) > 0.9) else {
            let outer =
                hang.outer_corner(side, cast).filter(|corner| ledge_from(corner.end).is_some());
            return outer.map_or(ShimmyStep::OnLedge, ShimmyStep::AtCorner);
        };
        // The character keeps its distance from the wall, and its depth below the top.
        let position = along(length).position;
        let excess = (next.wall_position - position).dot(next.inward) - gap;
        let position = position + next.inward * excess + Vec3::Y * (next.height - ledge.height);
        character.move_to(Stance { position, inward: next.inward.xz() });
        ShimmyStep::OnLedge
    }
}
