use super::cache::CollisionCache;
use super::collider::Collider;
use super::hull::Hull;
use super::ledge::{Ledge, LedgeRules, Rejection};
use super::shape::Shape;
use crate::base::Filter;
use crate::testing::{block, placed, seeded};
use glam::{Affine3A, Quat, Vec3};
use proptest::prelude::*;

/// The wall is at z = -0.5 unless a test says otherwise.
fn find_with(
    rules: LedgeRules,
    forward: Vec3,
    colliders: Vec<Collider>,
) -> Result<Ledge, Rejection> {
    let cache = CollisionCache::from_iter(
        colliders.into_iter().chain([block([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0])]),
    );
    rules.find(Vec3::ZERO, forward, Filter::ALL, &mut &cache)
}

fn height_of(colliders: Vec<Collider>) -> Result<f32, Rejection> {
    find_with(LedgeRules::default(), Vec3::NEG_Z, colliders)
        .map(|ledge| (ledge.height * 100.0).round() / 100.0)
}

fn slab(bottom: f32, top: f32, depth: f32) -> Collider {
    block([-3.0, bottom, -0.5 - depth], [3.0, top, -0.5])
}

/// The hull of a side view, given as (depth, height).
fn prism(profile: &[(f32, f32)]) -> Collider {
    let points =
        profile.iter().flat_map(|&(depth, y)| [-3.0, 3.0].map(|x| Vec3::new(x, y, -0.5 - depth)));
    placed(Shape::Hull(Hull::new(&points.collect::<Vec<_>>()).unwrap()), Affine3A::IDENTITY)
}

#[test]
fn each_refusal_has_its_reason() {
    assert_eq!(height_of(vec![]), Err(Rejection::NoWall));
    assert_eq!(
        height_of(vec![prism(&[(-0.3, 0.0), (3.0, 3.3), (3.0, 0.0)])]),
        Err(Rejection::WallTilted)
    );
    assert_eq!(height_of(vec![slab(0.0, 0.3, 2.0)]), Err(Rejection::TooLow));
    for top in [2.21, 2.6, 30.0] {
        assert_eq!(height_of(vec![slab(0.0, top, 2.0)]), Err(Rejection::TooHigh));
    }
    assert_eq!(
        height_of(vec![prism(&[(0.0, 0.0), (0.0, 1.0), (2.0, 2.6), (2.0, 0.0)])]),
        Err(Rejection::TopTooSteep)
    );
    assert_eq!(height_of(vec![slab(0.0, 1.0, 2.0), slab(2.6, 2.7, 2.0)]), Err(Rejection::NoRoom));
    assert_eq!(
        height_of(vec![slab(0.0, 1.0, 2.0), block([-3.0, 0.0, -2.0], [3.0, 5.0, -0.9])]),
        Err(Rejection::NoRoom)
    );
    let over_the_character = block([-3.0, 2.3, -0.3], [3.0, 2.4, 2.0]);
    assert_eq!(height_of(vec![slab(0.0, 1.0, 2.0), over_the_character]), Err(Rejection::NoRoom));
}

#[test]
fn awkward_ledges_are_found() {
    assert_eq!(height_of(vec![slab(0.0, 0.5, 2.0)]), Ok(0.5));
    assert_eq!(height_of(vec![slab(0.0, 2.2, 2.0)]), Ok(2.2));
    assert_eq!(height_of(vec![slab(1.67, 1.7, 2.0)]), Ok(1.7), "a thin floating platform");
    assert_eq!(
        height_of(vec![slab(0.0, 0.6, 2.0), slab(2.45, 6.0, 2.0)]),
        Ok(0.6),
        "a sill under a lintel"
    );
    assert_eq!(
        height_of(vec![slab(0.0, 0.6, 2.0), block([-3.0, 2.45, -3.0], [3.0, 2.5, 3.0])]),
        Ok(0.6),
        "under a ceiling"
    );
    assert_eq!(
        height_of(vec![prism(&[(0.0, 0.0), (1.0, 2.0), (3.0, 2.0), (3.0, 0.0)])]),
        Ok(2.0),
        "a leaning wall"
    );
}

#[test]
fn a_railing_needs_allow_vault() {
    assert_eq!(height_of(vec![slab(0.0, 1.0, 0.05)]), Err(Rejection::NoRoom));
    let rules = LedgeRules { allow_vault: true, ..LedgeRules::default() };
    assert!(!find_with(rules, Vec3::NEG_Z, vec![slab(0.0, 1.0, 0.05)]).unwrap().can_stand);
    assert!(find_with(rules, Vec3::NEG_Z, vec![slab(0.0, 1.0, 0.4)]).unwrap().can_stand);
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_bevelled_ledge_is_judged_by_its_top(
        height in 0.52f32..3.0,
        width in 0.01f32..0.4,
        angle in 20.0f32..70.0,
        approach in -0.7f32..0.7,
    ) {
        let shoulder = (height - width * angle.to_radians().tan()).max(0.1);
        let ledge = prism(&[(0.0, 0.0), (0.0, shoulder), (width, height), (2.0, height), (2.0, 0.0)]);
        let found = find_with(LedgeRules::default(), Quat::from_rotation_y(approach) * Vec3::NEG_Z, vec![ledge]);
        if height > 2.202 {
            prop_assert_eq!(found, Err(Rejection::TooHigh));
        } else if height < 2.2 {
            prop_assert!(found.is_ok_and(|ledge| (ledge.height - height).abs() < 1e-3 && ledge.inward.z < -0.999), "{:?}", found);
        }
    }
}
