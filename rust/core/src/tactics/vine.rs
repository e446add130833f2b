//! Free climbing on vines. A ray from each leading limb tests a move for holds, and a move that fails slides
//! along one axis.

use super::corner::{CornerTurn, Hang, Stance};
use crate::base::{OFF_GRID, RayHit};
use glam::{Quat, Vec2, Vec3, Vec3Swizzles};

/// The longest step, in metres. A longer move is made in steps, so that it meets whatever a slow one would.
const MAX_STEP: f32 = 0.03;
/// The most steps of one move. The rest of a longer move is dropped.
const MAX_STEPS: f32 = 512.0;
/// A part of the input under this share of its length counts as zero.
const DEAD_ZONE: f32 = 0.25;
/// Something that stands out from the vines by more than this many metres is an obstacle, and not their end.
const OBSTACLE_DEPTH: f32 = 0.03;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limb {
    LeftHand,
    RightHand,
    LeftFoot,
    RightFoot,
}

impl Limb {
    /// All limbs, in the order that breaks a tie for the lead.
    pub const ALL: [Self; 4] = [Self::LeftHand, Self::RightHand, Self::LeftFoot, Self::RightFoot];

    fn side(self) -> Vec2 {
        [Vec2::new(-1.0, 1.0), Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0)][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grip {
    pub hit: RayHit,
    pub is_climbable: bool,
}

pub trait Vines {
    /// The first solid or climbable thing on a segment.
    fn grip(&mut self, from: Vec3, to: Vec3) -> Option<Grip>;

    /// The first solid thing on a segment.
    fn obstacle(&mut self, from: Vec3, to: Vec3) -> Option<RayHit>;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum VineEnd {
    Top,
    Bottom,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Resolved {
    pub displacement: Vec3,
    /// The end of the vine, or the floor, that stopped the vertical part.
    pub end: Option<VineEnd>,
}

enum Refusal {
    NoHold(Limb, Option<Grip>),
    Obstacle(RayHit),
}

/// A climber in world space. The directions are of unit length.
#[derive(Clone, Copy, Debug)]
pub struct Climber {
    pub limbs: [Vec3; 4],
    pub right: Vec3,
    pub up: Vec3,
    pub forward: Vec3,
    pub reach: f32,
}

impl Climber {
    /// How many pieces a move is made in, and the length of each.
    pub fn pieces(length: f32) -> (usize, f32) {
        let count = (length / MAX_STEP).ceil();
        (
            count.min(MAX_STEPS) as usize,
            if count > 0.0 { (length / count).min(MAX_STEP) } else { 0.0 },
        )
    }

    /// Returns how far the climber can move with some input. `length` is how far full input would go.
    pub fn resolve(&self, input: Vec2, length: f32, vines: &mut impl Vines) -> Resolved {
        let (count, piece) = Self::pieces(input.length().min(1.0) * length);
        let mut moved = *self;
        let mut total = Resolved::default();
        for _ in 0..count {
            let step = moved.step(input.normalize_or_zero(), piece, vines);
            total =
                Resolved { displacement: total.displacement + step.displacement, end: step.end };
            if step.displacement == Vec3::ZERO {
                break;
            }
            moved.limbs = self.limbs.map(|limb| limb + total.displacement);
        }
        total
    }

    /// Makes one step in the input's direction. If that is refused, it tries the larger part and then the
    /// smaller, each at full length.
    fn step(&self, direction: Vec2, length: f32, vines: &mut impl Vines) -> Resolved {
        let signs_above = |least: f32| {
            Vec2::select(direction.abs().cmpge(Vec2::splat(least)), direction.signum(), Vec2::ZERO)
        };
        let signs = signs_above(DEAD_ZONE);
        let vertical = signs.with_x(0.0);
        let horizontal = signs.with_y(0.0);
        let parts = if direction.y.abs() >= direction.x.abs() {
            [vertical, horizontal]
        } else {
            [horizontal, vertical]
        };
        let parts = parts
            .into_iter()
            .filter(|&part| part != Vec2::ZERO && part != direction)
            .map(|part| (part, part));
        let mut end = None;
        for (heading, sides) in [(direction, signs_above(1e-5))].into_iter().chain(parts) {
            let displacement = (self.right * heading.x + self.up * heading.y) * length;
            match self.refusal(displacement, sides, vines) {
                None => return Resolved { displacement, end },
                Some(refusal) if heading.x == 0.0 => {
                    end = self.end_behind(&refusal, heading.y, vines)
                }
                Some(_) => {}
            }
        }
        Resolved { displacement: Vec3::ZERO, end }
    }

    /// Returns why a step is not possible, or `None` if it is. It stops at the first ray that rules the step
    /// out.
    fn refusal(&self, displacement: Vec3, sides: Vec2, vines: &mut impl Vines) -> Option<Refusal> {
        let checked = || Limb::ALL.into_iter().filter(move |limb| limb.side().dot(sides) >= 0.0);
        let destination = |limb: Limb| self.limbs[limb as usize] + displacement;
        let heading = displacement.normalize_or_zero();
        let lead = checked().reduce(|lead, limb| {
            if (destination(limb) - destination(lead)).dot(heading) > 1e-3 { limb } else { lead }
        })?;
        let others = || checked().filter(move |&limb| limb != lead);
        for limb in [lead].into_iter().chain(others()) {
            let grip = self.grip_from(destination(limb), vines);
            if !grip.is_some_and(|grip| grip.is_climbable) {
                return Some(Refusal::NoHold(limb, grip));
            }
        }
        let travel = (self.limbs[lead as usize], destination(lead));
        let mut segments =
            [travel].into_iter().chain(others().map(|limb| (destination(lead), destination(limb))));
        segments.find_map(|(from, to)| vines.obstacle(from, to)).map(Refusal::Obstacle)
    }

    fn end_behind(&self, refusal: &Refusal, rise: f32, vines: &mut impl Vines) -> Option<VineEnd> {
        match *refusal {
            Refusal::Obstacle(hit) => (rise < 0.0 && hit.normal.y > 0.7).then_some(VineEnd::Bottom),
            Refusal::NoHold(limb, found) => {
                let held = self.hold(limb, vines)?;
                let is_obstacle = found.is_some_and(|found| {
                    (held.position - found.hit.position).dot(self.forward) > OBSTACLE_DEPTH
                });
                (!is_obstacle).then_some(if rise > 0.0 { VineEnd::Top } else { VineEnd::Bottom })
            }
        }
    }

    fn grip_from(&self, from: Vec3, vines: &mut impl Vines) -> Option<Grip> {
        let from = from + (self.right + self.up * 0.6) * OFF_GRID;
        vines.grip(from, from + self.forward * self.reach)
    }

    /// Where a limb holds on, if it does.
    pub fn hold(&self, limb: Limb, vines: &mut impl Vines) -> Option<RayHit> {
        self.grip_from(self.limbs[limb as usize], vines)
            .filter(|grip| grip.is_climbable)
            .map(|grip| grip.hit)
    }

    /// Where a limb that reaches past an outer corner takes hold instead.
    pub fn hold_near(&self, limb: Limb, edge: Vec3, vines: &mut impl Vines) -> Option<RayHit> {
        let from = self.limbs[limb as usize];
        let to = edge.with_y(from.y) + self.forward * 2.0 * OBSTACLE_DEPTH;
        vines.grip(from, to).filter(|grip| grip.is_climbable).map(|grip| grip.hit)
    }

    /// Returns the corner that sideways input leads round, if all limbs have holds beyond it. `step` is the
    /// move that the input gives on this wall, and `gap` is the climber's distance from the wall.
    pub fn corner(
        &self,
        origin: Vec3,
        gap: f32,
        input: Vec2,
        step: &Resolved,
        vines: &mut impl Vines,
    ) -> Option<CornerTurn> {
        let is_sideways = input.x.abs() > input.y.abs();
        if !is_sideways {
            return None;
        }
        let side = input.x.signum();
        let offsets = self.limbs.map(|limb| limb - origin);
        let hang = Hang {
            stance: Stance { position: origin, inward: self.forward.xz().try_normalize()? },
            gap,
            half_width: offsets
                .iter()
                .map(|offset| offset.dot(self.right).abs())
                .fold(0.0, f32::max),
            height: offsets.iter().map(|offset| offset.y).sum::<f32>() / 4.0,
        };
        let mut cast =
            |from, to| vines.grip(from, to).filter(|grip| grip.is_climbable).map(|grip| grip.hit);
        let is_at_edge = step.displacement.dot(self.right).abs() < 1e-5;
        let corner = hang
            .inner_corner(side, &mut cast)
            .or_else(|| is_at_edge.then(|| hang.outer_corner(side, cast))?)?;
        let turn = Quat::from_rotation_y(-hang.stance.inward.angle_to(corner.end.inward));
        let limbs = offsets.map(|offset| corner.end.position + turn * offset);
        let beyond =
            Self { limbs, right: turn * self.right, forward: turn * self.forward, ..*self };
        Limb::ALL.into_iter().all(|limb| beyond.hold(limb, vines).is_some()).then_some(corner)
    }

    pub fn is_on_vine(&self, vines: &mut impl Vines) -> bool {
        Limb::ALL.into_iter().filter_map(|limb| self.hold(limb, vines)).nth(1).is_some()
    }

    /// Returns the mean normal under the limbs, and the gap from `origin` to the surface. Returns `None` with
    /// fewer than two holds.
    pub fn surface(&self, origin: Vec3, vines: &mut impl Vines) -> Option<(Vec3, f32)> {
        let holds = Limb::ALL.map(|limb| self.hold(limb, vines));
        let count = holds.iter().flatten().count();
        let normal = holds
            .iter()
            .flatten()
            .map(|hit| hit.normal)
            .sum::<Vec3>()
            .try_normalize()
            .filter(|_| count >= 2)?;
        let gap_to = |point: Vec3| (point - origin).dot(self.forward);
        // The gap is measured at the chest if it can be, because a trunk is nearer there than at the hands.
        let middle = self.limbs.iter().sum::<Vec3>() / 4.0;
        let chest = self
            .grip_from(middle, vines)
            .filter(|grip| grip.is_climbable)
            .map(|grip| gap_to(grip.hit.position));
        Some((
            normal,
            chest.unwrap_or(
                holds.iter().flatten().map(|hit| gap_to(hit.position)).sum::<f32>() / count as f32,
            ),
        ))
    }
}

#[cfg(test)]
#[path = "vine_wall_tests.rs"]
mod vine_wall_tests;
