use super::gait::Gait;
use super::stairs::{BodyShape, Stairs};
use crate::base::Filter;
use crate::collision::CollisionCache;
use crate::testing::{block, seeded};
use glam::{Vec2, Vec3};
use proptest::prelude::*;

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn braking_ends_on_the_mark_at_rest_within_the_limit(
        acceleration in 0.5f32..50.0, top_speed in 1.0f32..20.0, distance in 0.1f32..30.0, rate in 20.0f32..240.0,
    ) {
        let (gait, delta) = (Gait { acceleration, max_turn_speed: 0.0 }, 1.0 / rate);
        let (mut left, mut velocity, mut time) = (distance, Vec2::ZERO, 0.0);
        while left > 1e-3 {
            let wanted = top_speed.min(gait.braking_speed(left, 0.0, delta)).min(left / delta);
            let next = gait.limit(velocity, Vec2::X * wanted, None, delta).0;
            prop_assert!(next.distance(velocity) <= acceleration * delta * 1.01);
            (left, velocity, time) = (left - next.x * delta, next, time + delta);
        }
        let peak = top_speed.min((acceleration * distance).sqrt());
        prop_assert!(left > -0.01 - acceleration * delta * delta, "{} over", -left);
        prop_assert!(velocity.x < 2.0 * acceleration * delta + (2e-3 * acceleration).sqrt(), "at {}", velocity.x);
        prop_assert!(time < distance / peak + peak / acceleration + 3.0 * delta);
    }

    #[test]
    fn a_glide_clears_every_nose_and_never_jumps(
        riser in 0.08f32..0.35, tread in 0.28f32..1.0, stride in 0.01f32..0.12, size in prop_oneof![Just(0.1f32), Just(1.0), Just(10.0)], is_up: bool,
    ) {
        let (riser, tread, stride) = (riser * size, tread * size, stride * size);
        let steps = (0..=8).map(|step| block([(step - 1) as f32 * tread - if step == 0 { 9.0 * size } else { 0.0 }, -size, -size], [20.0 * size, step as f32 * riser, size]));
        let (cache, mut stairs) = (CollisionCache::from_iter(steps), Stairs::default());
        let build = BodyShape { radius: 0.4 * size, shoulder: 0.2 * size, max_step: 0.4 * size, flatness: 0.7 };
        let tread_at = |x: f32| ((x / tread).floor() + 1.0).clamp(0.0, 8.0) * riser;
        let (ends, step) = ([-3.0 * size, 7.0 * tread + 3.0 * size], Vec2::X * if is_up { stride } else { -stride });
        let start = ends[usize::from(!is_up)];
        let mut feet = Vec3::new(start, tread_at(start), 0.0);
        while (ends[0]..=ends[1]).contains(&feet.x) {
            stairs.look((feet, step, f32::MAX), &build, Filter::ALL, &mut &cache);
            let height = stairs.height_after(feet, step, &build, 1.0 / 60.0);
            let next = Vec3::new(feet.x + step.x, height.max(tread_at(feet.x + step.x)), 0.0);
            prop_assert!((next.y - feet.y).abs() <= stride * 1.3 * (riser / tread).max(0.5) + build.slack() / 4.0, "{} to {}", feet, next);
            prop_assert!(next.y >= tread_at(next.x + 0.9 * build.shoulder - stride) - 1e-3 * size, "{} is in a step", next);
            feet = next;
        }
        prop_assert!((feet.y - tread_at(feet.x)).abs() < 1e-3 * size);
    }
}
