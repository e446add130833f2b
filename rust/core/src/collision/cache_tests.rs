//! Which colliders each of the collision cache's queries meets.

use super::{
    Aabb, BoundingVolume, Collider, CollisionCache, GroundChange, Occlusion, Owner, Shape,
};
use crate::base::random_testing::{Scatter, for_seeds};
use crate::base::{Filter, NodeId, Occluders, Random, RayCaster};
use crate::testing::{block, placed};
use glam::{Affine3A, Vec3};

/// A wall across the X axis.
fn wall_at(x: f32, owner: Owner) -> Collider {
    let mut wall = block([x, -1.0, -1.0], [x + 0.5, 1.0, 1.0]);
    wall.owner = owner;
    wall
}

/// A box or a ball on one of three layers, under one of four parents.
fn random_collider(random: &mut Random, node: u64) -> Collider {
    let shape = if random.bool() {
        Shape::Box { half_size: random.point(2.0).abs() + 0.2 }
    } else {
        Shape::Sphere { radius: random.between(0.3, 2.0) }
    };
    let placement = Affine3A::from_rotation_translation(random.rotation(), random.point(10.0));
    let mut collider = placed(shape, placement);
    collider.owner = Owner {
        area_layers: 0,
        lineage: [NodeId(node), NodeId(random.u64(1..5))].into(),
        ..Owner::ground(NodeId(node), 1 << random.u32(0..3))
    };
    collider
}

#[test]
fn a_filtered_ray_hits_what_testing_every_collider_hits() {
    let mut hits = 0;
    for_seeds(20, |random| {
        let colliders = Vec::from_iter((10..90).map(|node| random_collider(random, node)));
        let cache = CollisionCache::from_iter(colliders.clone());
        for _ in 0..100 {
            let (from, to) = (random.point(12.0), random.point(12.0));
            let (mask, parent) = (random.u32(0..8), NodeId(random.u64(1..6)));
            let counts =
                |one: &&Collider| one.owner.layers & mask != 0 && one.owner.lineage[1] != parent;
            let all = colliders.iter().filter(counts).filter_map(|one| one.cast(from, to));
            let first = all.min_by_key(|hit| hit.position.distance(from).to_bits());
            let ignored = [parent];
            let filter = Filter::new(mask, &ignored);
            assert_eq!((&cache).cast(from, to, filter), first);
            assert_eq!(cache.cast_at_level(from, to, filter), first);
            assert_eq!(cache.ground().blocker(from, to, filter).is_some(), first.is_some());
            assert_eq!(cache.occlusion(from, to, filter) == Occlusion::Clear, first.is_none());
            hits += usize::from(first.is_some());
        }
    });
    assert!(hits > 200, "{hits}");
}

#[test]
fn a_region_holds_what_a_scan_of_boxes_finds_while_colliders_drift() {
    for_seeds(10, |random| {
        let mut cache = CollisionCache::default();
        let cube = |node: u64, at: Vec3| {
            let mut cube = block((at - 1.0).into(), (at + 1.0).into());
            cube.owner = Owner::ground(NodeId(node), 1);
            cube
        };
        let mut places = Vec::from_iter((0..60).map(|_| random.point(10.0)));
        let mut keys =
            Vec::from_iter(places.iter().zip(0..).map(|(&at, node)| cache.insert(cube(node, at))));
        for _ in 0..40 {
            for (node, place) in places.iter_mut().enumerate() {
                *place += random.point(0.4);
                keys[node] = cache.replace(keys[node], cube(node as u64, *place));
            }
            cache.tidy();
            let region = Aabb::from_half_extents(random.point(10.0), random.point(6.0).abs());
            let mut found = Vec::from_iter(cache.within(&region).map(|one| one.owner.id().0));
            found.sort_unstable();
            let meets = |&node: &u64| {
                cube(node, places[node as usize]).bounds().unwrap().intersects(&region)
            };
            assert_eq!(found, Vec::from_iter((0..60).filter(meets)));
        }
    });
}

#[test]
fn characters_block_only_plain_rays_and_fixtures_do_not_block_the_level() {
    let character = Owner { is_ground: false, ..Owner::ground(NodeId(1), 1) };
    let fixture = Owner { fixture: Some(NodeId(9)), ..Owner::ground(NodeId(2), 1) };
    let level = Owner::ground(NodeId(3), 1);
    let cache = CollisionCache::from_iter([
        wall_at(1.0, character),
        wall_at(2.0, fixture),
        wall_at(3.0, level),
    ]);
    let blockers = |length: f32| {
        let (from, to) = (Vec3::ZERO, Vec3::X * length);
        [
            (&cache).cast(from, to, Filter::ALL).map(|hit| hit.collider),
            cache.ground_and_fixtures().blocker(from, to, Filter::ALL),
            cache.ground().blocker(from, to, Filter::ALL),
        ]
    };
    assert_eq!(blockers(1.8), [Some(NodeId(1)), None, None]);
    assert_eq!(blockers(2.8), [Some(NodeId(1)), Some(NodeId(2)), None]);
    assert_eq!(blockers(3.8)[2], Some(NodeId(3)));
}

#[test]
fn an_endless_floor_is_met_anywhere_until_it_is_removed() {
    let mut cache = CollisionCache::default();
    let key = cache
        .insert(placed(Shape::Boundary { normal: Vec3::Y, distance: 2.0 }, Affine3A::IDENTITY));
    let far = Vec3::new(1e5, 0.0, -3e4);
    let height = |mut cache: &CollisionCache| {
        cache.cast(far.with_y(4.0), far, Filter::ALL).map(|hit| hit.position.y)
    };
    assert_eq!(height(&cache), Some(2.0));
    assert_eq!(cache.within(&Aabb::new(far, far)).count(), 1);
    cache.remove(key);
    assert_eq!(height(&cache), None);
}

#[test]
fn on_an_incomplete_layer_only_a_blocked_line_is_certain() {
    let mut cache = CollisionCache::from_iter([wall_at(2.0, Owner::ground(NodeId(4), 1))]);
    cache.incomplete_layers = 2;
    let verdict = |x: f32, mask| cache.occlusion(Vec3::ZERO, Vec3::X * x, Filter::new(mask, &[]));
    assert_eq!(verdict(1.0, 1), Occlusion::Clear);
    assert_eq!(verdict(1.0, 3), Occlusion::AskTheEngine);
    assert_eq!(verdict(5.0, 3), Occlusion::Blocked(NodeId(4)));
}

#[test]
fn collapsed_and_non_finite_bodies_have_no_colliders() {
    let count = |placement: Affine3A| {
        let shapes = [(Shape::Box { half_size: Vec3::ONE }.into(), Affine3A::IDENTITY)];
        Collider::of_body(&Owner::ground(NodeId(1), 1), placement, &shapes).count()
    };
    assert_eq!(count(Affine3A::from_scale(Vec3::new(-2.0, 1.0, 0.01))), 1);
    assert_eq!(count(Affine3A::from_scale(Vec3::new(1.0, 0.0, 1.0))), 0);
    assert_eq!(count(Affine3A::from_translation(Vec3::NAN)), 0);
    assert_eq!(count(Affine3A::from_translation(Vec3::X * f32::INFINITY)), 0);
}

#[test]
fn changes_show_a_move_only_by_the_offset_that_the_ground_took() {
    let change = |x: f32| GroundChange::of(&wall_at(x, Owner::ground(NodeId(1), 1)), false);
    let changes = [change(0.0).unwrap(), change(100.0).unwrap()];
    let shows = |offset| GroundChange::shows_move(&changes, offset);
    assert!(shows(Vec3::X * 100.0));
    assert!(!shows(Vec3::X * 90.0) && !shows(Vec3::X * -100.0) && !shows(Vec3::Z * 100.0));
}
