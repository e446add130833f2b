use super::batch::SightBatch;
use super::clarity::Acuity;
use super::cone::{Cone, Eye};
use super::inspect::inspect;
use super::target::{Part, Sampling, ShapeOutline, Target};
use super::timer::UpdateTimer;
use super::tracker::{Announcement, MinimumTimes, Sighting, Tracker};
use super::viewer::Viewer;
use crate::base::{Filter, NodeId, Occluders, PointGrid};
use crate::collision::CollisionCache;
use crate::testing::{block, point, seeded};
use glam::{Affine3A, Quat, Vec3};
use proptest::prelude::*;

const PLAYER: NodeId = NodeId(7);

/// Balls of radius 1.5.
struct Balls(Vec<Vec3>);

impl Occluders for Balls {
    fn blocker(&mut self, from: Vec3, to: Vec3, _: Filter) -> Option<NodeId> {
        let along =
            |ball: Vec3| ((ball - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
        let index = self.0.iter().position(|&ball| from.lerp(to, along(ball)).distance(ball) < 1.5);
        index.map(|index| NodeId(1000 + index as u64))
    }
}

fn viewer(cone: &Cone) -> Viewer<'_> {
    let eye = Eye::new(Vec3::ZERO, Vec3::NEG_Z, Vec3::Y).unwrap();
    static ACUITY: Acuity = Acuity {
        unblocking_team: 0,
        by_distance: None,
        by_angle: None,
        min_visibility: 0.05,
        team: 0,
        allies: Vec::new(),
    };
    Viewer {
        eye,
        cone,
        acuity: &ACUITY,
        concealments: &[],
        passes_one_way: false,
        offsets: &[],
        mask: 1,
        ignored: &[],
        ancestors: &[],
        roster: None,
        margin: 0.005,
    }
}

fn capsule(id: NodeId, placement: Affine3A) -> Target {
    let outline = ShapeOutline::new(&[Vec3::Y * 0.5, Vec3::Y * -0.5], 0.4).unwrap();
    let mut target = Target::new(vec![id], id);
    target.transform = placement;
    target.set_parts(&[Part { outline: &outline, transform: placement }], Sampling::Upright);
    target
}

fn points_of(target: &Target, eye: Vec3) -> Vec<Vec3> {
    let mut points = Vec::new();
    target.for_each_point(eye, &[], |point| points.push(point));
    points
}

fn sighting(target: NodeId) -> Sighting {
    Sighting { target, position: Vec3::splat(target.0 as f32), point: 0 }
}

#[test]
fn a_capsule_is_sampled_at_chest_head_and_feet() {
    let target = capsule(PLAYER, Affine3A::from_translation(Vec3::Y * 0.9));
    let points = points_of(&target, Vec3::ZERO);
    for (point, height) in points.iter().zip([1.0, 1.7, 0.1]) {
        assert!(point.abs_diff_eq(Vec3::Y * height, 1e-5), "{points:?}");
    }
}

#[test]
fn a_disc_is_sampled_at_its_centre_and_both_edges() {
    let outline = ShapeOutline::new(&[Vec3::ZERO], 10.0).unwrap();
    let mut target = Target::new(vec![PLAYER], PLAYER);
    target.set_parts(
        &[Part { outline: &outline, transform: Affine3A::IDENTITY }],
        Sampling::FromAbove,
    );
    let points = points_of(&target, Vec3::X * -100.0);
    for (point, across) in points.iter().zip([0.0, 9.8, -9.8]) {
        assert!(point.abs_diff_eq(Vec3::Z * across, 1e-4), "{points:?}");
    }
}

#[test]
fn the_last_visible_point_is_tried_first() {
    let cone = Cone::new(120.0, 0.0, 15.0);
    let target = capsule(PLAYER, Affine3A::from_translation(Vec3::Z * -10.0));
    let mut cover = Balls(vec![Vec3::new(0.0, -1.1, -8.0)]);
    let (mut tracker, mut batch) = (Tracker::default(), SightBatch::default());
    let rays = [0.0, 0.1].map(|now| {
        batch.clear();
        batch.add(&viewer(&cone), &tracker, &target);
        let rays = batch.cast(&mut cover);
        tracker.update(now, MinimumTimes::default(), batch.sightings(0..1));
        rays
    });
    assert_eq!(rays, [2, 1]);
}

#[test]
fn the_reason_names_the_failed_test() {
    let cone = Cone::new(120.0, 40.0, 15.0);
    let explain = |at: Vec3| {
        let mut target = Target::new(vec![PLAYER], PLAYER);
        target.transform = Affine3A::from_translation(at);
        let mut balls = Balls(vec![Vec3::Z * -5.0]);
        inspect(&viewer(&cone), &target, false, &mut balls).explain("m", |id| format!("#{}", id.0))
    };
    assert_eq!(explain(Vec3::Z * -20.0), "20.0 m away, range 15 m");
    assert_eq!(explain(Vec3::X * 5.0), "90° off axis, limit 60°");
    assert_eq!(explain(Vec3::new(0.0, 5.0, -5.0)), "45° above or below the axis, limit 20°");
    assert_eq!(explain(Vec3::Z * -10.0), "blocked by #1000");
    assert_eq!(explain(Vec3::Z * -2.0), "in sight, 1 of 1 points");
}

#[test]
fn timers_spread_evenly_and_keep_their_interval() {
    let mut timers: Vec<_> = (0..1000).map(|serial| UpdateTimer::new(serial, 0.1)).collect();
    let mut total = 0;
    for _ in 0..600 {
        let due: usize =
            timers.iter_mut().map(|timer| usize::from(timer.advance(1.0 / 60.0))).sum();
        assert!((160..=173).contains(&due), "{due} fell due in one tick");
        total += due;
    }
    assert!((100_000..=100_002).contains(&total), "{total}");
}

#[test]
fn only_the_latest_lost_targets_are_remembered() {
    let mut tracker = Tracker::default();
    for id in 0..=40 {
        let seen = (id < 40).then(|| sighting(NodeId(id)));
        tracker.update(id as f64, MinimumTimes::default(), seen.into_iter());
    }
    assert_eq!(tracker.last_seen_position(NodeId(7)), None);
    assert_eq!(tracker.last_seen_position(NodeId(8)), Some(Vec3::splat(8.0)));
}

#[test]
fn a_steady_tick_allocates_nothing() {
    let spot = |index: usize, time: f32| {
        let (center, phase) =
            (Vec3::new((index * 7 % 40) as f32, 1.0, (index * 13 % 37) as f32), index as f32);
        center + Quat::from_rotation_y(time + phase) * Vec3::X * 5.0
    };
    let walls =
        (0..60).map(|index| spot(index, 9.0)).map(|at| block((at - 1.0).into(), (at + 1.0).into()));
    let cache = CollisionCache::from_iter(walls);
    let outline = ShapeOutline::new(&[Vec3::Y * 0.5, Vec3::Y * -0.5], 0.4).unwrap();
    let mut targets: Vec<_> =
        (100..150).map(|id| capsule(NodeId(id), Affine3A::IDENTITY)).collect();
    let mut trackers: Vec<_> = (0..40).map(|_| Tracker::default()).collect();
    let (mut grid, mut batch, mut points) =
        (PointGrid::default(), SightBatch::default(), Vec::new());
    let (cone, mut announcements) = (Cone::new(120.0, 0.0, 15.0), 0);
    let mut lap = || {
        for tick in 0..100 {
            let time = tick as f32 * std::f32::consts::TAU / 100.0;
            points.clear();
            for (index, target) in targets.iter_mut().enumerate() {
                target.transform = Affine3A::from_translation(spot(index, time));
                target.set_parts(
                    &[Part { outline: &outline, transform: target.transform }],
                    Sampling::Upright,
                );
                points.push((target.position(), index as u32));
            }
            grid.rebuild(&points, 15.0);
            for (index, tracker) in trackers.iter_mut().enumerate() {
                let mut viewer = viewer(&cone);
                viewer.eye.position = spot(index, -time);
                batch.clear();
                grid.for_each_within(viewer.eye.position, 17.0, |target| {
                    batch.add(&viewer, tracker, &targets[target as usize]);
                });
                batch.cast_in_cache((&cache, 1.0), 0);
                tracker.update(
                    0.0,
                    MinimumTimes::default(),
                    batch.sightings(0..batch.line_count()),
                );
                announcements += std::iter::from_fn(|| tracker.next_announcement()).count();
            }
        }
    };
    let at_first = allocation_counter::measure(|| (0..2).for_each(|_| lap()));
    assert!(at_first.count_total > 0, "the buffers grow at first");
    assert_eq!(allocation_counter::measure(lap).count_total, 0);
    assert!(announcements > 1000, "{announcements}");
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn the_cone_agrees_with_trigonometry(
        angle in 0.0f32..=360.0,
        vertical in prop_oneof![Just(0.0f32), 1.0f32..180.0],
        turn in point(3.0),
        local in point(12.0),
    ) {
        let turn = Quat::from_scaled_axis(turn);
        let eye = Eye::new(Vec3::ONE, turn * Vec3::NEG_Z * 3.0, turn * Vec3::Y * 0.5).unwrap();
        let spare = if vertical > 0.0 {
            let yaw = local.x.atan2(-local.z).abs().to_degrees();
            let pitch = local.y.atan2(local.x.hypot(local.z)).abs().to_degrees();
            (angle / 2.0 - yaw).min(vertical / 2.0 - pitch)
        } else {
            angle / 2.0 - local.angle_between(Vec3::NEG_Z).to_degrees()
        };
        let distance = local.length();
        let offset = turn * local;
        let beyond_near = offset.x.hypot(offset.z).max(offset.y.abs()) - 6.0;
        if spare.abs() > 0.1 && (distance - 15.0).abs() > 1e-3 && beyond_near.abs() > 1e-3 {
            let cone = Cone::new(angle, vertical, 15.0).with_ranges(6.0, 0.0);
            let expected = distance < 15.0 && (spare > 0.0 || beyond_near < 0.0);
            prop_assert_eq!(cone.contains(&eye, Vec3::ONE + turn * local, false), expected);
        }
    }

    #[test]
    fn sample_points_stay_inside_a_tilted_capsule(turn in point(3.0), at in point(50.0)) {
        let placement = Affine3A::from_rotation_translation(Quat::from_scaled_axis(turn), at);
        let target = capsule(PLAYER, placement);
        for point in points_of(&target, Vec3::ZERO) {
            let local = placement.inverse().transform_point3(point);
            prop_assert!(local.distance(Vec3::Y * local.y.clamp(-0.5, 0.5)) < 0.401);
            prop_assert!(point.distance(at) <= target.radius());
        }
    }

    #[test]
    fn a_batch_sees_what_testing_every_point_sees(
        places in prop::collection::vec(point(12.0), 1..20),
        balls in prop::collection::vec(point(8.0), 0..30),
    ) {
        let cone = Cone::new(200.0, 0.0, 15.0);
        let (mut batch, mut balls, mut expected) = (SightBatch::default(), Balls(balls), Vec::new());
        for (place, id) in places.into_iter().zip(0..) {
            let target = capsule(NodeId(id), Affine3A::from_translation(place));
            batch.add(&viewer(&cone), &Tracker::default(), &target);
            if inspect(&viewer(&cone), &target, false, &mut balls).visibility() > 0.0 {
                expected.push(NodeId(id));
            }
        }
        batch.cast(&mut balls);
        let seen: Vec<_> = batch.sightings(0..batch.line_count()).map(|s| s.target).collect();
        prop_assert_eq!(seen, expected);
    }

    #[test]
    fn a_minimum_time_ends_on_the_first_tick_after_it(
        rate in prop::sample::select(vec![30.0, 60.0, 120.0]),
        interval in 0.0..0.5,
        visible in 0.0..1.0,
        serial: u32,
    ) {
        let (mut timer, mut tracker) = (UpdateTimer::new(serial, interval), Tracker::default());
        let mut first_seen = None;
        while tracker.next_announcement().is_none() {
            if timer.advance(1.0 / rate) {
                first_seen.get_or_insert(timer.now());
                let times = MinimumTimes { visible, lost: 0.0 };
                if let Some(deadline) = tracker.update(timer.now(), times, [sighting(PLAYER)].into_iter()) {
                    timer.wake_at(deadline);
                }
            }
        }
        let late = timer.now() - first_seen.unwrap() - visible;
        prop_assert!((-1e-5..1.0 / rate).contains(&late), "{} s late", late);
    }

    #[test]
    fn announcements_alternate_whatever_comes_between(steps in prop::collection::vec((0..6u8, 0..8u8), 0..200)) {
        let (mut tracker, mut told) = (Tracker::default(), [false; 3]);
        for (tick, (action, bits)) in steps.into_iter().enumerate() {
            let target = NodeId(u64::from(bits % 3));
            let announcement = match action {
                0 => {
                    tracker.suspend(target);
                    tracker.take_loss(target).then_some(Announcement::Lost(target))
                }
                1 | 2 => tracker.next_announcement(),
                3 => { tracker.lose_all(); None }
                _ => {
                    let seen = (0..3).filter(|id| bits >> id & 1 == 1).map(|id| sighting(NodeId(id)));
                    tracker.update(tick as f64, MinimumTimes { visible: 1.0, lost: 2.0 }, seen);
                    None
                }
            };
            match announcement {
                Some(Announcement::Detected(id)) => prop_assert!(!std::mem::replace(&mut told[id.0 as usize], true)),
                Some(Announcement::Lost(id)) => prop_assert!(std::mem::take(&mut told[id.0 as usize])),
                None => {}
            }
            prop_assert!(tracker.detected().all(|id| told[id.0 as usize]));
        }
    }
}

#[test]
fn a_suspended_detection_resumes_at_once_or_ends_at_once() {
    let times = MinimumTimes { visible: 1.0, lost: 5.0 };
    for is_still_there in [true, false] {
        let mut tracker = Tracker::default();
        for now in [0.0, 1.0] {
            tracker.update(now, times, [sighting(PLAYER)].into_iter());
        }
        assert_eq!(tracker.next_announcement(), Some(Announcement::Detected(PLAYER)));
        tracker.suspend_all();
        assert_eq!(tracker.next_announcement(), Some(Announcement::Lost(PLAYER)));
        assert!(tracker.save(1.0, |_| Some(String::new()))[0].detected);
        tracker.update(1.1, times, is_still_there.then(|| sighting(PLAYER)).into_iter());
        let expected = is_still_there.then_some(Announcement::Detected(PLAYER));
        assert_eq!(tracker.next_announcement(), expected);
    }
}
