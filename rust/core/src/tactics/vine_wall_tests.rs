//! A climber on vines among real colliders: their ends, obstacles, trunks and corners.

use crate::base::random_testing::{Scatter, assert_near, for_seeds};
use crate::base::{Filter, NodeId, RayCaster, RayHit};
use crate::collision::{Collider, CollisionCache, Owner, Shape};
use crate::tactics::{Climber, Grip, Limb, Resolved, VineEnd, Vines};
use crate::testing::{block, placed};
use glam::{Affine3A, Vec2, Vec3};

const VINES: NodeId = NodeId(2);

struct Garden(CollisionCache);

impl Garden {
    fn new(vines: impl IntoIterator<Item = Collider>, others: &[Collider]) -> Self {
        let vines = vines.into_iter().map(|mut vine| {
            vine.owner = Owner::ground(VINES, 1);
            vine
        });
        Self(vines.chain(others.iter().cloned()).collect())
    }

    /// Vines from -2 to 2 across and from -2 to 4 up, half a metre in front of the climber.
    fn wall_with(others: &[Collider]) -> Self {
        Self::new([block([-2.0, -2.0, -3.0], [2.0, 4.0, -0.5])], others)
    }
}

impl Vines for Garden {
    fn grip(&mut self, from: Vec3, to: Vec3) -> Option<Grip> {
        self.obstacle(from, to).map(|hit| Grip { hit, is_climbable: hit.collider == VINES })
    }

    fn obstacle(&mut self, from: Vec3, to: Vec3) -> Option<RayHit> {
        (&self.0).cast(from, to, Filter::ALL)
    }
}

/// It has the default limbs, and faces -Z.
fn climber_at(origin: Vec3) -> Climber {
    let limbs = [(-0.3, 1.6), (0.3, 1.6), (-0.2, 0.2), (0.2, 0.2)]
        .map(|(x, y)| origin + Vec3::new(x, y, 0.0));
    Climber { limbs, right: Vec3::X, up: Vec3::Y, forward: Vec3::NEG_Z, reach: 0.9 }
}

fn climb(garden: &mut Garden, input: Vec2) -> Resolved {
    climber_at(Vec3::ZERO).resolve(input, 10.0, garden)
}

#[test]
fn a_climb_stops_at_each_end_of_the_vines_and_names_the_top_and_the_bottom() {
    let ends = [
        (Vec2::Y, 2.4, Some(VineEnd::Top)),
        (Vec2::NEG_Y, 2.2, Some(VineEnd::Bottom)),
        (Vec2::X, 1.7, None),
    ];
    for (input, room, end) in ends {
        let resolved = climb(&mut Garden::wall_with(&[]), input);
        assert_near(resolved.displacement.length(), room - 0.015, 0.016);
        assert_eq!(resolved.end, end);
    }
}

#[test]
fn a_bare_wall_above_the_vines_is_their_top_and_a_pipe_across_them_is_not() {
    let bare_wall = block([-9.0, -9.0, -3.0], [9.0, 9.0, -0.51]);
    assert_eq!(climb(&mut Garden::wall_with(&[bare_wall]), Vec2::Y).end, Some(VineEnd::Top));
    let pipe = block([-9.0, 3.0, -0.5], [9.0, 3.2, -0.3]);
    let resolved = climb(&mut Garden::wall_with(&[pipe]), Vec2::Y);
    assert_near(resolved.displacement.y, 1.385, 0.016);
    assert_eq!(resolved.end, None);
}

#[test]
fn coming_down_on_a_floor_counts_as_the_bottom() {
    let floor = block([-9.0, -2.0, -0.5], [9.0, -1.0, 9.0]);
    let resolved = climb(&mut Garden::wall_with(&[floor]), Vec2::NEG_Y);
    assert_near(resolved.displacement.y, -1.185, 0.016);
    assert_eq!(resolved.end, Some(VineEnd::Bottom));
}

#[test]
fn a_post_between_the_hands_stops_the_climb() {
    let post = block([-0.05, 2.5, -0.5], [0.05, 2.7, 0.5]);
    assert_near(climb(&mut Garden::wall_with(&[post]), Vec2::Y).displacement.y, 0.885, 0.016);
}

#[test]
fn one_long_move_stops_where_many_short_ones_do() {
    for_seeds(60, |random| {
        let places = (0..3).map(|_| random.point(3.0).with_z(-0.5) + Vec3::Y);
        let stones = Vec::from_iter(places.map(|at| block((at - 0.15).into(), (at + 0.15).into())));
        let (garden, input) =
            (&mut Garden::wall_with(&stones), Vec2::from_angle(random.between(0.0, 6.3)));
        let mut slow = Vec3::ZERO;
        for _ in 0..100 {
            slow += climber_at(slow).resolve(input, 0.0299, garden).displacement;
        }
        let fast = climber_at(Vec3::ZERO).resolve(input, 2.99, garden).displacement;
        assert!(fast.distance(slow) < 0.05, "{fast} and {slow}");
    });
}

#[test]
fn half_the_input_goes_half_as_far_and_more_than_full_input_no_further() {
    let distance = |tilt: f32| {
        climber_at(Vec3::ZERO)
            .resolve(Vec2::new(0.6, 0.8) * tilt, 1.0, &mut Garden::wall_with(&[]))
            .displacement
            .length()
    };
    for (tilt, expected) in [(0.0, 0.0), (0.5, 0.5), (1.0, 1.0), (3.0, 1.0)] {
        assert_near(distance(tilt), expected, 1e-4);
    }
}

#[test]
fn a_climber_is_on_the_vines_while_two_limbs_hold() {
    let garden = &mut Garden::wall_with(&[]);
    let places = [Vec3::ZERO, Vec3::Y * 3.0, Vec3::new(2.0, 3.0, 0.0), Vec3::Z];
    let holds = places.map(|origin| {
        let climber = climber_at(origin);
        let count = Limb::ALL.into_iter().filter_map(|limb| climber.hold(limb, garden)).count();
        assert_eq!(climber.surface(origin, garden).is_some(), climber.is_on_vine(garden));
        (count, climber.is_on_vine(garden))
    });
    assert_eq!(holds, [(4, true), (2, true), (1, false), (0, false)]);
}

#[test]
fn on_a_trunk_the_surface_faces_the_climber_and_is_as_near_as_at_its_chest() {
    let trunk = placed(
        Shape::Cylinder { radius: 0.6, height: 10.0 },
        Affine3A::from_translation(Vec3::Z * -1.1),
    );
    let (normal, gap) =
        climber_at(Vec3::ZERO).surface(Vec3::ZERO, &mut Garden::new([trunk], &[])).unwrap();
    assert!(normal.distance(Vec3::Z) < 0.02, "{normal}");
    assert_near(gap, 0.5, 0.01);
}

#[test]
fn sideways_input_at_the_edge_leads_round_a_corner_only_if_there_are_vines_beyond_it() {
    let corner = |garden: &mut Garden, x: f32, input: Vec2| {
        let (origin, climber) = (Vec3::X * x, climber_at(Vec3::X * x));
        let step = climber.resolve(input, 0.025, garden);
        climber.corner(origin, 0.5, input, &step, garden).map(|turn| turn.end.inward)
    };
    let tower = &mut Garden::wall_with(&[]);
    assert_eq!(corner(tower, 1.69, Vec2::X), Some(Vec2::NEG_X));
    assert_eq!(corner(tower, -1.69, Vec2::NEG_X), Some(Vec2::X));
    assert_eq!(corner(tower, 1.6, Vec2::X), None, "it has yet to reach the edge");
    assert_eq!(corner(tower, 1.69, Vec2::new(0.5, 0.8)), None, "the input is mostly upward");
    let bare_side = block([2.0, -2.0, -3.0], [2.01, 4.0, -0.55]);
    assert_eq!(corner(&mut Garden::wall_with(&[bare_side]), 1.69, Vec2::X), None);
}
