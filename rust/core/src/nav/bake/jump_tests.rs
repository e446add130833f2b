//! The jump, drop and climb links that a bake finds by itself.

use crate::base::random_testing::{Scatter, for_seeds};
use crate::collision::{Collider, Shape};
use crate::nav::mesh::{BakeSettings, LinkKind};
use crate::nav::query::PathStatus;
use crate::nav::testing::{bake, path, small_tiles};
use crate::testing::{block, placed};
use glam::{Affine3A, Quat, Vec3};

fn limits(jump: f32, drop: f32, climb: f32) -> BakeSettings {
    BakeSettings {
        max_jump_distance: jump,
        max_drop_height: drop,
        max_climb_height: climb,
        ..small_tiles()
    }
}

/// Two floors that face each other over a gap. The second is `rise` higher.
struct Gap {
    width: f32,
    rise: f32,
    placement: Affine3A,
}

impl Gap {
    fn new(width: f32, rise: f32) -> Self {
        Self { width, rise, placement: Affine3A::IDENTITY }
    }

    /// The kinds of link on the way there and on the way back, or `None` where there is no way.
    fn crossings(&self, settings: BakeSettings, others: &[Collider]) -> [Option<Vec<LinkKind>>; 2] {
        let ends = [Vec3::X * -2.0, Vec3::new(self.width + 2.0, self.rise, 0.0)];
        let floors = ends.map(|end| {
            let placement = self.placement * Affine3A::from_translation(end - Vec3::Y * 4.0);
            placed(Shape::Box { half_size: Vec3::new(2.0, 4.0, 2.0) }, placement)
        });
        let (mesh, _) = bake(settings, [&floors, others].concat(), &[]);
        let [near, far] = ends.map(|end| self.placement.transform_point3(end));
        [(near, far), (far, near)].map(|(from, to)| {
            let mut path = path(&mesh, from.into(), to.into());
            path.link_kinds.retain(|&kind| kind != LinkKind::Walk);
            (path.status == PathStatus::Complete).then_some(path.link_kinds)
        })
    }
}

fn by(kind: LinkKind) -> Option<Vec<LinkKind>> {
    Some(vec![kind])
}

#[test]
fn a_gap_is_jumped_at_any_angle_and_place_if_it_is_within_the_limit_from_rim_to_rim() {
    for_seeds(16, |random| {
        let rotation = Quat::from_rotation_y(random.between(0.0, 6.3));
        let placement = Affine3A::from_rotation_translation(rotation, random.point(4.0));
        let crossings =
            |width| Gap { width, rise: 0.0, placement }.crossings(limits(2.5, 0.0, 0.0), &[]);
        assert_eq!(crossings(random.between(0.5, 2.3)), [by(LinkKind::Jump), by(LinkKind::Jump)]);
        assert_eq!(crossings(random.between(2.6, 4.0)), [None, None]);
    });
}

#[test]
fn with_all_limits_at_zero_no_link_is_made() {
    assert_eq!(Gap::new(0.6, 0.0).crossings(small_tiles(), &[]), [None, None]);
    assert_eq!(Gap::new(0.0, 0.6).crossings(small_tiles(), &[]), [None, None]);
}

#[test]
fn a_jump_lands_at_most_a_step_higher_and_no_lower_than_a_drop_would() {
    let crossings = |rise| Gap::new(2.0, rise).crossings(limits(2.5, 1.5, 0.0), &[]);
    assert_eq!(crossings(0.3), [by(LinkKind::Jump), by(LinkKind::Jump)]);
    assert_eq!(crossings(1.2), [None, by(LinkKind::Jump)]);
    assert_eq!(crossings(1.7), [None, None]);
}

#[test]
fn a_ledge_is_climbed_and_dropped_from_each_within_its_own_limit() {
    for_seeds(6, |random| {
        let placement = Affine3A::from_rotation_y(random.between(0.0, 6.3));
        let crossings =
            |rise| Gap { width: 0.0, rise, placement }.crossings(limits(0.0, 3.0, 1.5), &[]);
        assert_eq!(crossings(random.between(0.6, 1.5)), [by(LinkKind::Climb), by(LinkKind::Drop)]);
        assert_eq!(crossings(random.between(1.6, 3.0)), [None, by(LinkKind::Drop)]);
        assert_eq!(crossings(random.between(3.1, 4.0)), [None, None]);
    });
}

#[test]
fn a_step_is_walked_and_gets_no_link() {
    assert_eq!(
        Gap::new(0.0, 0.3).crossings(limits(2.0, 2.0, 2.0), &[]),
        [Some(vec![]), Some(vec![])]
    );
}

#[test]
fn a_fence_in_the_gap_or_a_low_beam_over_it_stops_the_jump() {
    let fence = block([0.95, -4.0, -9.0], [1.05, 1.5, 9.0]);
    let beam = block([0.8, 1.9, -9.0], [1.2, 2.2, 9.0]);
    for obstacle in [fence, beam] {
        assert_eq!(Gap::new(2.0, 0.0).crossings(limits(2.5, 0.0, 0.0), &[obstacle]), [None, None]);
    }
    let high_beam = block([0.8, 3.0, -9.0], [1.2, 3.3, 9.0]);
    assert_eq!(
        Gap::new(2.0, 0.0).crossings(limits(2.5, 0.0, 0.0), &[high_beam])[0],
        by(LinkKind::Jump)
    );
}

#[test]
fn a_railing_along_a_ledge_stops_the_drop() {
    let railing = block([0.0, 2.0, -2.0], [0.1, 3.0, 2.0]);
    assert_eq!(Gap::new(0.0, 2.0).crossings(limits(0.0, 2.5, 0.0), &[railing]), [None, None]);
}

#[test]
fn a_shelf_with_nothing_under_it_can_be_climbed() {
    let level =
        vec![block([-6.0, -1.0, -6.0], [6.0, 0.0, 6.0]), block([1.0, 1.3, 1.0], [5.0, 1.4, 5.0])];
    let path = path(&bake(limits(0.0, 0.0, 1.5), level, &[]).0, [-3.0, 0.0, 3.0], [3.0, 1.4, 3.0]);
    assert!(
        path.status == PathStatus::Complete && path.link_kinds.contains(&LinkKind::Climb),
        "{path:?}"
    );
}
