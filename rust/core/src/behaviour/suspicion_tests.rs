use super::suspicion::{AlertChange, AlertRates, AlertState, Suspicion};
use crate::testing::seeded;
use proptest::prelude::*;

fn ticks_until(suspicion: &mut Suspicion, visible: bool, rate: u32, state: AlertState) -> u32 {
    let arrived = |_: &u32| {
        suspicion.update(visible.then_some(1.0), 1.0 / f64::from(rate));
        suspicion.state() == state
    };
    (1..100_000).find(arrived).expect("the state is reached")
}

fn holding_for(hold_time: f64) -> Suspicion {
    let mut suspicion = Suspicion::default();
    suspicion.set_rates(AlertRates { hold_time, ..AlertRates::default() });
    suspicion.add(f64::INFINITY);
    suspicion
}

#[test]
fn the_defaults_alert_in_ten_thirds_of_a_second_and_calm_in_twice_that() {
    for rate in [30, 60, 120] {
        let mut suspicion = Suspicion::default();
        assert_eq!(ticks_until(&mut suspicion, true, rate, AlertState::Alert), rate * 10 / 3);
        assert_eq!(ticks_until(&mut suspicion, false, rate, AlertState::Unaware), rate * 20 / 3);
    }
}

#[test]
fn any_stimulus_starts_the_hold_again() {
    let mut suspicion = holding_for(5.0);
    suspicion.update(None, 4.0);
    suspicion.add(1.0);
    assert_eq!(ticks_until(&mut suspicion, false, 60, AlertState::Suspicious), 301);
}

#[test]
fn each_change_is_told_once() {
    let mut suspicion = holding_for(0.0);
    assert_eq!(suspicion.next_change(), Some(AlertChange::Level(100.0)));
    assert_eq!(suspicion.next_change(), Some(AlertChange::State(AlertState::Alert)));
    suspicion.update(Some(1.0), 1.0);
    assert_eq!(suspicion.next_change(), None);
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn fading_does_not_depend_on_the_steps(hold in 0.0..5.0, steps in prop::collection::vec(0.0..0.5f64, 0..60)) {
        let mut suspicion = holding_for(hold);
        steps.iter().for_each(|&delta| suspicion.update(None, delta));
        let expected = 100.0 - 15.0 * (steps.iter().sum::<f64>() - hold).max(0.0);
        prop_assert!((suspicion.level() - expected.max(0.0)).abs() < 1e-3);
    }
}
