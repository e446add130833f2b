//! Takes a hanging climber round the corners of real walls.

use crate::base::random_testing::{Scatter, assert_near, for_seeds};
use crate::base::{Filter, Random, RayCaster, on_plane};
use crate::collision::{Collider, CollisionCache, Shape};
use crate::tactics::{CornerTurn, Hang, Stance};
use crate::testing::placed;
use glam::{Affine3A, Quat, Vec3, Vec3Swizzles};

/// Metres from the climber to its wall.
const GAP: f32 = 0.55;

/// A wall whose face is the plane z = 0 of `frame`, and which ends or meets another at x = 0.
struct Site {
    frame: Affine3A,
    /// 1 if the corner is to the climber's right, and -1 if it is to the left.
    side: f32,
}

impl Site {
    fn new(random: &mut Random) -> Self {
        let rotation = Quat::from_rotation_y(random.between(0.0, 6.3));
        let frame = Affine3A::from_rotation_translation(rotation, random.point(20.0));
        Self { frame, side: if random.bool() { 1.0 } else { -1.0 } }
    }

    /// A cube of 4 m, given by its centre. X runs toward the corner.
    fn cube(&self, x: f32, z: f32) -> Collider {
        let center = Affine3A::from_translation(Vec3::new(x * self.side, 0.0, z));
        placed(Shape::Box { half_size: Vec3::splat(2.0) }, self.frame * center)
    }

    fn hang(&self, from_corner: f32) -> Hang {
        let position = self.frame.transform_point3(Vec3::new(-from_corner * self.side, 0.0, GAP));
        let inward = self.frame.transform_vector3(Vec3::NEG_Z).xz();
        Hang { stance: Stance { position, inward }, gap: GAP, half_width: 0.3, height: 1.0 }
    }

    fn outer_turn(&self, mut walls: &CollisionCache, from_corner: f32) -> Option<CornerTurn> {
        self.hang(from_corner).outer_corner(self.side, |from, to| walls.cast(from, to, Filter::ALL))
    }

    fn inner_turn(&self, mut walls: &CollisionCache, from_corner: f32) -> Option<CornerTurn> {
        self.hang(from_corner).inner_corner(self.side, |from, to| walls.cast(from, to, Filter::ALL))
    }
}

/// Each stance of a turn that is made in steps of `step`, which is negative to the left.
fn stances(mut turn: CornerTurn, step: f32) -> Vec<Stance> {
    let mut stances = Vec::new();
    while stances.len() < 1000 {
        let (stance, is_over) = turn.advance(step);
        stances.push(stance);
        if is_over {
            return stances;
        }
    }
    panic!("the turn never ends");
}

/// Checks that a climber hangs square to a wall at its usual gap, with the wall under both hands.
#[track_caller]
fn assert_hangs(mut walls: &CollisionCache, stance: Stance) {
    for hand in [-0.3, 0.3] {
        let from = stance.position + on_plane(stance.inward.perp() * hand);
        let hit = walls.cast(from, from + on_plane(stance.inward), Filter::ALL).expect("a hold");
        assert_near(hit.position.distance(from), GAP, 1e-3);
    }
}

#[test]
fn an_outer_corner_is_rounded_smoothly_at_the_same_gap_onto_the_next_wall() {
    for_seeds(40, |random| {
        let site = Site::new(random);
        let walls = CollisionCache::from_iter([site.cube(-2.0, -2.0)]);
        let turn = site.outer_turn(&walls, random.between(0.3, 0.4)).unwrap();
        assert!(turn.pivot.unwrap().distance(site.frame.translation.into()) < 1e-3);
        let stances = stances(turn, 0.02 * site.side);
        for pair in stances.windows(2) {
            assert!(pair[0].position.distance(pair[1].position) < 0.021);
            assert!(pair[0].inward.angle_to(pair[1].inward).abs() < 0.04);
            let local = site.frame.inverse().transform_point3(pair[1].position);
            assert_near((local.x * site.side).max(0.0).hypot(local.z.max(0.0)), GAP, 1e-3);
        }
        let end = stances[stances.len() - 1];
        assert_hangs(&walls, end);
        assert_near(end.inward.dot(site.hang(0.0).stance.inward), 0.0, 1e-3);
    });
}

#[test]
fn an_inner_corner_turns_the_climber_to_face_the_wall_at_its_side() {
    for_seeds(40, |random| {
        let site = Site::new(random);
        let walls = CollisionCache::from_iter([site.cube(-2.0, -2.0), site.cube(2.0, 2.0)]);
        let turn = site.inner_turn(&walls, random.between(0.4, 0.6)).unwrap();
        let end = stances(turn, 0.02 * site.side).pop().unwrap();
        assert_hangs(&walls, end);
        assert_near(end.inward.dot(site.hang(0.0).stance.inward.perp()), site.side, 1e-3);
    });
}

#[test]
fn no_corner_is_found_from_the_middle_of_a_wall_or_where_the_wall_goes_on() {
    for_seeds(10, |random| {
        let site = Site::new(random);
        let room = CollisionCache::from_iter([site.cube(-2.0, -2.0), site.cube(2.0, 2.0)]);
        assert!(site.inner_turn(&room, 1.0).is_none() && site.outer_turn(&room, 1.0).is_none());
        let long_wall = site.cube(0.0, -2.0);
        assert!(site.outer_turn(&CollisionCache::from_iter([long_wall]), 0.3).is_none());
    });
}

#[test]
fn the_opposite_input_takes_a_climber_back_to_where_it_began() {
    for_seeds(20, |random| {
        let site = Site::new(random);
        let mut turn =
            site.outer_turn(&CollisionCache::from_iter([site.cube(-2.0, -2.0)]), 0.3).unwrap();
        assert!(!turn.advance(random.between(0.1, 1.4) * site.side).1);
        let (back, start) =
            (stances(turn, -0.05 * site.side).pop().unwrap(), site.hang(0.3).stance);
        assert!(
            back.position.distance(start.position) < 1e-4
                && back.inward.distance(start.inward) < 1e-4
        );
    });
}

#[test]
fn a_turn_that_is_carried_by_its_wall_is_the_turn_on_the_wall_in_its_new_place() {
    for_seeds(20, |random| {
        let (site, motion) = (Site::new(random), Site::new(random).frame);
        let moved = Site { frame: motion * site.frame, ..site };
        let [mut carried, mut fresh] = [&site, &moved].map(|site| {
            site.outer_turn(&CollisionCache::from_iter([site.cube(-2.0, -2.0)]), 0.3).unwrap()
        });
        carried.advance(0.4 * site.side);
        carried.carry(&motion);
        let [(a, _), (b, _)] = [carried.advance(0.4 * site.side), fresh.advance(0.8 * site.side)];
        assert!(a.position.distance(b.position) < 1e-3 && a.inward.distance(b.inward) < 1e-3);
    });
}
