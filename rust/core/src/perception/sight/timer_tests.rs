//! When a detector's timer falls due.

use super::UpdateTimer;
use crate::base::random_testing::for_seeds;

const TICK: f64 = 1.0 / 60.0;

fn due_ticks(timer: &mut UpdateTimer, ticks: u32) -> Vec<u32> {
    (0..ticks).filter(|_| timer.advance(TICK)).collect()
}

#[test]
fn a_new_timer_is_due_within_one_interval_and_then_keeps_its_rate_without_drift() {
    for_seeds(100, |random| {
        let interval = TICK + random.f64();
        let due = due_ticks(&mut UpdateTimer::new(random.u32(..), interval), 6000);
        assert!(f64::from(due[0]) * TICK <= interval);
        assert!((due.len() as f64 - 100.0 / interval).abs() <= 1.5, "{} at {interval}", due.len());
    });
}

#[test]
fn an_interval_of_a_tick_or_less_is_every_tick() {
    for interval in [TICK, 0.001, 0.0, -1.0, f64::NAN] {
        assert_eq!(due_ticks(&mut UpdateTimer::new(5, interval), 100).len(), 100, "{interval}");
    }
}

#[test]
fn a_long_hitch_is_not_made_up_for_with_a_burst_of_looks() {
    let mut timer = UpdateTimer::new(3, 0.5);
    assert!(timer.advance(20.0));
    assert!(due_ticks(&mut timer, 25).len() <= 1);
}

#[test]
fn a_shorter_interval_takes_effect_at_once_and_the_same_one_changes_nothing() {
    let mut timer = UpdateTimer::new(1, 100.0);
    timer.set_interval(0.1);
    assert_eq!(due_ticks(&mut timer, 60).len(), 10);
    let mut reminded = timer;
    let due = (0..60).filter(|_| {
        reminded.set_interval(0.1);
        reminded.advance(TICK)
    });
    assert_eq!(Vec::from_iter(due), due_ticks(&mut timer, 60));
}

#[test]
fn an_extra_look_happens_once_and_leaves_the_regular_ones_where_they_were() {
    let (mut plain, mut woken) = (UpdateTimer::new(0, 1.0), UpdateTimer::new(0, 1.0));
    assert_eq!([plain.advance(TICK), woken.advance(TICK)], [true; 2]);
    woken.wake_at(0.75);
    woken.wake_at(0.5);
    assert_eq!(due_ticks(&mut plain, 150), [58, 118]);
    assert_eq!(due_ticks(&mut woken, 150), [28, 58, 118]);
}

#[test]
fn a_timer_that_is_given_the_waits_of_another_falls_due_with_it() {
    for_seeds(50, |random| {
        let [mut original, mut copy] = [(); 2].map(|()| UpdateTimer::new(random.u32(..), 0.7));
        due_ticks(&mut original, random.u32(0..200));
        if random.bool() {
            original.wake_at(original.now() + random.f64());
        }
        let (regular, extra) = original.waits();
        copy.set_waits(regular, extra);
        assert_eq!(due_ticks(&mut copy, 300), due_ticks(&mut original, 300));
    });
}
