use super::vine::{Climber, Grip, Resolved, VineEnd, Vines};
use crate::base::{NodeId, OFF_GRID, RayHit};
use crate::testing::seeded;
use glam::{Vec2, Vec3, Vec3Swizzles};
use proptest::prelude::*;

const STEP: f32 = 0.025;

/// A wall at z = -0.5, with vines on a rectangle of it. It counts its rays.
struct Patch {
    low: Vec2,
    high: Vec2,
    gripped_from: Vec<Vec2>,
    obstacle_rays: usize,
}

impl Patch {
    /// `margins` is the room beyond the limbs: left, below, right, above.
    fn around_climber([left, below, right, above]: [f32; 4]) -> Self {
        let (low, high) =
            (Vec2::new(-0.3 - left, 0.2 - below), Vec2::new(0.3 + right, 1.6 + above));
        Self { low, high, gripped_from: Vec::new(), obstacle_rays: 0 }
    }

    fn holds(&self, point: Vec2) -> bool {
        point.cmpge(self.low).all() && point.cmple(self.high).all()
    }
}

impl Vines for Patch {
    fn grip(&mut self, from: Vec3, _: Vec3) -> Option<Grip> {
        self.gripped_from.push(from.xy());
        let hit = RayHit { position: from.with_z(-0.5), normal: Vec3::Z, collider: NodeId(1) };
        Some(Grip { hit, is_climbable: self.holds(from.xy()) })
    }

    fn obstacle(&mut self, _: Vec3, _: Vec3) -> Option<RayHit> {
        self.obstacle_rays += 1;
        None
    }
}

fn climber() -> Climber {
    let limbs =
        [(-0.3, 1.6), (0.3, 1.6), (-0.2, 0.2), (0.2, 0.2)].map(|(x, y)| Vec3::new(x, y, 0.0));
    Climber { limbs, right: Vec3::X, up: Vec3::Y, forward: Vec3::NEG_Z, reach: 0.9 }
}

#[test]
fn trailing_limbs_are_skipped() {
    let mut patch = Patch::around_climber([1.0; 4]);
    climber().resolve(Vec2::Y, STEP, &mut patch);
    assert!(patch.gripped_from.iter().all(|from| from.y > 1.0));
    assert_eq!((patch.gripped_from.len(), patch.obstacle_rays), (2, 2));

    let mut patch = Patch::around_climber([1.0; 4]);
    climber().resolve(Vec2::new(-1.0, 1.0), STEP, &mut patch);
    assert!(!patch.gripped_from.iter().any(|from| from.x > 0.0 && from.y < 1.0));
    assert_eq!((patch.gripped_from.len(), patch.obstacle_rays), (3, 3));
}

#[test]
fn in_a_corner_each_attempt_stops_at_its_first_ray() {
    let mut patch = Patch::around_climber([0.001, 1.0, 1.0, 0.001]);
    let resolved = climber().resolve(Vec2::new(-1.0, 1.0), STEP, &mut patch);
    assert_eq!(resolved, Resolved { displacement: Vec3::ZERO, end: Some(VineEnd::Top) });
    // Whole, vertical and horizontal, and one to tell the end of the vine from an obstacle.
    assert_eq!((patch.gripped_from.len(), patch.obstacle_rays), (4, 0));
}

#[test]
fn sliding_keeps_full_speed_unless_the_stick_is_nearly_straight() {
    let mut under_the_top = Patch::around_climber([1.0, 1.0, 1.0, 0.001]);
    let mut slide = |input| climber().resolve(input, STEP, &mut under_the_top).displacement;
    assert_eq!(slide(Vec2::new(-1.0, 1.0)), Vec3::NEG_X * STEP);
    assert_eq!(slide(Vec2::new(-0.2, 1.0)), Vec3::ZERO);
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn the_limbs_never_leave_the_patch_and_the_speed_is_never_exceeded(
        margins in [0.001f32..1.0, 0.001f32..1.0, 0.001f32..1.0, 0.001f32..1.0],
        input in [-2.0f32..2.0, -2.0f32..2.0],
        length in 0.0f32..5.0,
    ) {
        let (mut patch, input) = (Patch::around_climber(margins), Vec2::from(input));
        let moved = climber().resolve(input, length, &mut patch).displacement;
        prop_assert!(moved.length() <= length * input.length().min(1.0) + 1e-4);
        prop_assert!(climber().limbs.iter().all(|&limb| patch.holds((limb + moved).xy() + Vec2::new(1.0, 0.6) * OFF_GRID)));
    }
}
