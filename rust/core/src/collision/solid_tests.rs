//! Compares rays and capsules among convex solids with the solids' signed distance functions.

use super::{Collider, CollisionCache, Hull, Mesh, Shape};
use crate::base::random_testing::{Scatter, assert_near, for_seeds, points_along};
use crate::base::{Capsule, Clearance, Filter, Random};
use crate::testing::{block, placed};
use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};

const HALF_SIZE: Vec3 = Vec3::new(1.5, 0.5, 1.0);

#[derive(Clone, Copy, Debug)]
enum Kind {
    Box,
    Hull,
    Sphere,
    Capsule,
    Cylinder,
}

struct Solid {
    kind: Kind,
    placement: Affine3A,
    collider: Collider,
}

impl Solid {
    fn new(random: &mut Random, scale: Vec3) -> Self {
        let kind = [Kind::Box, Kind::Hull, Kind::Sphere, Kind::Capsule, Kind::Cylinder]
            [random.usize(0..5)];
        let corner = |bits: u8| {
            HALF_SIZE * Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }))
        };
        let shape = match kind {
            Kind::Box => Shape::Box { half_size: HALF_SIZE },
            Kind::Hull => Shape::Hull(Hull::new(&Vec::from_iter((0..8).map(corner))).unwrap()),
            Kind::Sphere => Shape::Sphere { radius: 1.0 },
            Kind::Capsule => Shape::Capsule { radius: 0.5, height: 3.0 },
            Kind::Cylinder => Shape::Cylinder { radius: 1.0, height: 2.0 },
        };
        let placement =
            Affine3A::from_scale_rotation_translation(scale, random.rotation(), random.point(1.0));
        Self { kind, placement, collider: placed(shape, placement) }
    }

    /// The distance to the surface in the shape's own units, which is negative inside.
    fn distance(&self, point: Vec3) -> f32 {
        let at = self.placement.inverse().transform_point3(point);
        match self.kind {
            Kind::Box | Kind::Hull => {
                let beyond = at.abs() - HALF_SIZE;
                beyond.max(Vec3::ZERO).length() + beyond.max_element().min(0.0)
            }
            Kind::Sphere => at.length() - 1.0,
            Kind::Capsule => at.distance(Vec3::Y * at.y.clamp(-1.0, 1.0)) - 0.5,
            Kind::Cylinder => {
                let beyond = Vec2::new(at.xz().length(), at.y.abs()) - 1.0;
                beyond.max(Vec2::ZERO).length() + beyond.max_element().min(0.0)
            }
        }
    }

    fn least_distance(&self, from: Vec3, to: Vec3) -> f32 {
        points_along(from, to, 200).map(|point| self.distance(point)).fold(f32::MAX, f32::min)
    }

    fn gap_to(&self, capsule: Capsule) -> f32 {
        let [low, high] = capsule.spine();
        self.least_distance(low, high) - capsule.radius
    }
}

fn random_capsule(random: &mut Random, feet: Vec3) -> Capsule {
    Capsule { feet, radius: random.between(0.1, 0.6), height: random.between(0.0, 2.0) }
}

#[test]
fn a_ray_stops_where_it_first_enters_a_solid_of_any_scale() {
    for_seeds(400, |random| {
        let scale = random.point(1.5).abs() + 0.5;
        let solid = Solid::new(random, scale);
        let (from, to) = (random.direction() * 9.0, random.point(2.5));
        let hit = solid.collider.cast(from, to);
        let end = hit.map_or(to, |hit| hit.position);
        assert!(solid.least_distance(from, end) > -0.01, "it enters the {:?}", solid.kind);
        if let Some(hit) = hit {
            assert_near(solid.distance(hit.position), 0.0, 0.01);
            assert!(solid.distance(hit.position + hit.normal * 0.1) > 0.02, "{:?}", solid.kind);
        }
    });
}

#[test]
fn the_span_inside_a_solid_is_as_long_as_the_samples_inside_it() {
    for_seeds(300, |random| {
        let solid = Solid::new(random, Vec3::ONE);
        let (from, to) = (random.point(3.0), random.point(3.0));
        let inside = points_along(from, to, 1000).filter(|&at| solid.distance(at) < 0.0).count();
        let span = solid.collider.span_inside(from, to).map_or(0.0, |(start, end)| end - start);
        assert_near(span, from.distance(to) * inside as f32 / 1000.0, 0.05);
    });
}

#[test]
fn a_capsule_fits_where_it_is_clear_of_a_solid() {
    for_seeds(600, |random| {
        let solid = Solid::new(random, Vec3::ONE);
        let feet = random.point(2.5) - Vec3::Y;
        let capsule = random_capsule(random, feet);
        let gap = solid.gap_to(capsule);
        let fits = (&CollisionCache::from_iter([solid.collider])).fits(capsule, Filter::ALL);
        assert!(gap.abs() < 0.02 || fits == (gap > 0.0), "{:?} with a gap of {gap}", solid.kind);
    });
}

#[test]
fn a_swept_capsule_stops_just_before_it_touches() {
    for_seeds(150, |random| {
        let solid = Solid::new(random, Vec3::ONE);
        let feet = random.direction() * 7.0;
        let capsule = random_capsule(random, feet);
        let motion = random.point(2.0) - feet;
        let cache = CollisionCache::from_iter([solid.collider.clone()]);
        let share = (&cache).sweep(capsule, motion, Filter::ALL);
        let end = feet + motion * share.unwrap_or(1.0);
        for feet in points_along(feet, end, 30) {
            assert!(solid.gap_to(Capsule { feet, ..capsule }) > -0.02, "{:?}", solid.kind);
        }
        if share.is_some() {
            assert!(solid.gap_to(Capsule { feet: end, ..capsule }) < 0.07, "{:?}", solid.kind);
        }
    });
}

#[test]
fn a_capsule_fits_as_exactly_ten_kilometres_from_the_origin() {
    let cache = CollisionCache::from_iter([block([1e4, 0.0, -1.0], [1e4 + 1.0, 2.0, 1.0])]);
    let fits = |gap: f32| {
        let capsule = Capsule { feet: Vec3::X * (1e4 - 0.4 - gap), radius: 0.4, height: 1.8 };
        (&cache).fits(capsule, Filter::ALL)
    };
    assert_eq!([0.01, -0.01].map(fits), [true, false]);
}

fn triangles_of(collider: &Collider) -> Vec<[Vec3; 3]> {
    let mut triangles = Vec::new();
    collider.for_each_triangle(&collider.bounds().unwrap(), |triangle| triangles.push(triangle));
    triangles
}

#[test]
fn the_triangles_of_a_solid_lie_on_it_and_face_out_even_when_it_is_mirrored() {
    for_seeds(40, |random| {
        let scale = Vec3::ONE.with_x(if random.bool() { -1.0 } else { 1.0 });
        let solid = Solid::new(random, scale);
        for [a, b, c] in triangles_of(&solid.collider) {
            assert_near(solid.distance(a), 0.0, 1e-3);
            let outward = a - Vec3::from(solid.placement.translation);
            assert!((b - a).cross(c - a).dot(outward) > -1e-5, "{:?}", solid.kind);
        }
    });
}

#[test]
fn a_closed_mesh_encloses_what_its_solid_does_and_an_open_one_nothing() {
    for_seeds(20, |random| {
        let solid = Solid::new(random, Vec3::ONE);
        let triangles = triangles_of(&solid.collider);
        let as_mesh = |triangles: &[[Vec3; 3]]| {
            placed(Shape::Mesh(Mesh::new(triangles.to_vec(), false).unwrap()), Affine3A::IDENTITY)
        };
        let (closed, open) = (as_mesh(&triangles), as_mesh(&triangles[triangles.len() / 4..]));
        for point in (0..200).map(|_| random.point(2.0)) {
            let distance = solid.distance(point);
            assert!(distance.abs() < 0.05 || closed.encloses(point) == (distance < 0.0));
            assert!(!open.encloses(point));
        }
    });
}
