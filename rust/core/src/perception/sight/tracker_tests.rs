//! How sightings become detections and losses, and what is remembered of them.

use super::{Announcement, MinimumTimes, Sighting, Tracker};
use crate::base::NodeId;
use crate::base::random_testing::for_seeds;
use glam::Vec3;

const PLAYER: NodeId = NodeId(7);

/// Tells the tracker where the player is seen, if at all, and takes its announcements.
fn look(
    tracker: &mut Tracker,
    now: f64,
    times: MinimumTimes,
    seen: Option<Vec3>,
) -> Vec<Announcement> {
    let sighting = seen.map(|position| Sighting { target: PLAYER, position, point: 0 });
    tracker.update(now, times, sighting.into_iter());
    std::iter::from_fn(|| tracker.next_announcement()).collect()
}

#[test]
fn a_detection_follows_the_last_unbroken_run_of_looks_that_was_long_enough() {
    for_seeds(100, |random| {
        let (to_detect, to_lose) = (random.usize(0..5), random.usize(0..5));
        let times = MinimumTimes { visible: to_detect as f64 * 0.1, lost: to_lose as f64 * 0.1 };
        let (mut tracker, mut looks, mut is_seen) = (Tracker::default(), Vec::new(), false);
        for tick in 0..200 {
            is_seen ^= random.u8(0..4) == 0;
            looks.push(is_seen);
            look(&mut tracker, f64::from(tick) * 0.1, times, is_seen.then_some(Vec3::ZERO));
            let is_long = |run: &&[bool]| run.len() > if run[0] { to_detect } else { to_lose };
            let last_long = looks.chunk_by(|a, b| a == b).rfind(is_long);
            assert_eq!(
                tracker.is_detected(PLAYER),
                last_long.is_some_and(|run| run[0]),
                "{looks:?}"
            );
        }
    });
}

#[test]
fn in_one_look_losses_come_before_detections() {
    for (old, new) in [(1, 2), (2, 1)] {
        let mut tracker = Tracker::default();
        let news = [old, new].map(|node| {
            let sighting = Sighting { target: NodeId(node), position: Vec3::ZERO, point: 0 };
            tracker.update(0.0, MinimumTimes::default(), [sighting].into_iter());
            Vec::from_iter(std::iter::from_fn(|| tracker.next_announcement()))
        });
        assert_eq!(news[1], [Announcement::Lost(NodeId(old)), Announcement::Detected(NodeId(new))]);
    }
}

#[test]
fn a_target_out_of_sight_stays_detected_for_a_while_but_its_place_is_not_followed() {
    let (mut tracker, times) = (Tracker::default(), MinimumTimes { visible: 0.0, lost: 1.0 });
    look(&mut tracker, 0.0, times, Some(Vec3::X));
    look(&mut tracker, 0.5, times, None);
    assert!(tracker.is_detected(PLAYER) && tracker.in_sight().next().is_none());
    assert_eq!(look(&mut tracker, 1.5, times, None), [Announcement::Lost(PLAYER)]);
    assert_eq!(tracker.last_seen_position(PLAYER), Some(Vec3::X));
}

#[test]
fn velocity_comes_from_two_sightings_in_a_row_and_not_from_two_with_a_gap() {
    let (mut tracker, times) = (Tracker::default(), MinimumTimes { visible: 0.0, lost: 9.0 });
    let mut speed_after = |now, x: Option<f32>| {
        look(&mut tracker, now, times, x.map(|x| Vec3::X * x));
        tracker.in_sight().next().map(|memory| memory.velocity.x)
    };
    assert_eq!(speed_after(0.0, Some(1.0)), Some(0.0));
    assert_eq!(speed_after(0.5, Some(3.0)), Some(4.0));
    assert_eq!(speed_after(0.5, Some(3.0)), Some(4.0), "a second look in one tick keeps it");
    assert_eq!(speed_after(1.0, None), None);
    assert_eq!(speed_after(1.5, Some(50.0)), Some(0.0));
}

#[test]
fn a_lost_target_is_taken_to_have_kept_going_for_two_seconds() {
    let mut tracker = Tracker::default();
    for now in [0.0, 1.0] {
        look(&mut tracker, now, MinimumTimes::default(), Some(Vec3::X * 3.0 * now as f32));
    }
    let memory = tracker.in_sight().next().unwrap();
    let predicted = |age| crate::perception::Memory { age, ..memory }.predicted().x;
    assert_eq!([0.0, 1.0, 2.0, 60.0].map(predicted), [3.0, 6.0, 9.0, 9.0]);
}

#[test]
fn an_origin_shift_moves_what_is_remembered_and_gives_no_target_a_velocity() {
    let (mut tracker, times, shift) =
        (Tracker::default(), MinimumTimes::default(), Vec3::Z * 1000.0);
    look(&mut tracker, 0.0, times, Some(Vec3::X));
    tracker.shift(shift);
    look(&mut tracker, 0.1, times, Some(Vec3::X + shift));
    assert_eq!(tracker.in_sight().next().unwrap().velocity, Vec3::ZERO);
    look(&mut tracker, 0.2, times, None);
    tracker.shift(shift);
    assert_eq!(tracker.last_seen_position(PLAYER), Some(Vec3::X + 2.0 * shift));
}

#[test]
fn a_tracker_that_is_given_the_histories_of_another_goes_on_as_that_one_does() {
    for_seeds(100, |random| {
        let times = MinimumTimes { visible: 0.3, lost: 0.4 };
        let (mut original, mut copy, mut is_seen) = (Tracker::default(), Tracker::default(), false);
        for tick in 0..60 {
            is_seen ^= random.u8(0..5) == 0;
            let (now, seen) = (f64::from(tick) * 0.1, is_seen.then(|| Vec3::X * random.f32()));
            let news = look(&mut original, now, times, seen);
            // The copy's clock is 100 s ahead, as that of a new run would differ.
            if tick == 30 {
                copy.set_histories(now + 100.0, original.histories(now));
                while copy.next_announcement().is_some() {}
            } else if tick > 30 {
                assert_eq!(look(&mut copy, now + 100.0, times, seen), news);
                assert_eq!(copy.last_seen_position(PLAYER), original.last_seen_position(PLAYER));
            }
        }
    });
}
