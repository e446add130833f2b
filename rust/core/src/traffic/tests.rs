//! The traffic's own bookkeeping: door timing, lift dispatch, and the count of who is on a link.

use super::{LiftState, Need, RoundObstacle, Traffic, TrafficEvent};
use crate::base::NodeId;
use crate::nav::mesh::DoorAccess;
use crate::nav::world::{Door, Feature, NavWorld};
use crate::testing::seeded;
use glam::{Vec2, Vec3};
use proptest::prelude::*;

const DELTA: f32 = 0.1;
const DOOR: NodeId = NodeId(1);
const LIFT: NodeId = NodeId(2);
const MOVING: LiftState = LiftState { stop: None, still_for: 0.0 };

/// An open door at the origin, whose front is +Z.
fn open_door(closes_behind: bool) -> Door {
    Door {
        foot: Vec3::ZERO,
        front: Vec2::Y,
        size: Vec3::new(1.4, 2.2, 0.3),
        access: DoorAccess { is_open: true, lock: None, open_time: 0.5 },
        closes_behind,
        sound_damping: 0.3,
    }
}

#[derive(Default)]
struct Junction {
    traffic: Traffic,
    nav: NavWorld,
    bystanders: Vec<RoundObstacle>,
}

impl Junction {
    /// An agent has just been through a door. `swept` tells whether the leaf swings out at the back, and at the front.
    fn after_passing(door: Door, is_found_shut: bool, swept: [bool; 2]) -> Self {
        let mut junction = Self::default();
        junction.nav.set_feature(DOOR, Some(Feature::Door(door)));
        let events = junction.tick(|traffic| {
            traffic.doors.note_use(DOOR, swept);
            if is_found_shut {
                traffic.doors.note_found_shut(DOOR);
            }
        });
        assert_eq!(events, [], "a door that is in use stays open");
        junction
    }

    fn tick(&mut self, agents: impl FnOnce(&mut Traffic)) -> Vec<TrafficEvent> {
        self.traffic.begin_tick(DELTA);
        agents(&mut self.traffic);
        self.traffic.finish_tick(&self.nav, self.bystanders.iter().copied())
    }

    fn shuts_door(&mut self) -> bool {
        self.tick(|_| {}) == [TrafficEvent::DoorLeft(DOOR)]
    }

    /// The stop that the lift is asked for in a tick with these calls.
    fn dispatch(&mut self, state: LiftState, calls: &[(usize, Need)]) -> Option<usize> {
        let events = self.tick(|traffic| {
            calls.iter().for_each(|&(stop, need)| traffic.lifts.call(LIFT, state, stop, need));
        });
        match events[..] {
            [] => None,
            [TrafficEvent::StopRequested(LIFT, stop)] => Some(stop),
            _ => panic!("{events:?}"),
        }
    }
}

fn standing_at(stop: usize) -> LiftState {
    LiftState { stop: Some(stop), still_for: 60.0 }
}

#[test]
fn an_opened_door_is_passable_after_exactly_its_open_time_at_any_tick_rate() {
    for rate in [10, 30, 60, 144] {
        let door = open_door(false);
        let mut traffic = Traffic::default();
        traffic.doors.note_opened(DOOR, &door);
        let ticks = (1..1000).find(|_| {
            traffic.begin_tick(1.0 / rate as f32);
            traffic.doors.is_passable(DOOR, &door)
        });
        assert_eq!(ticks, Some(rate / 2));
    }
}

#[test]
fn a_door_is_shut_once_and_only_if_it_closes_behind_and_was_found_shut() {
    for (closes_behind, is_found_shut) in [(true, true), (true, false), (false, true)] {
        let mut junction =
            Junction::after_passing(open_door(closes_behind), is_found_shut, [false; 2]);
        assert_eq!(junction.shuts_door(), closes_behind && is_found_shut);
        assert!(!junction.shuts_door());
    }
}

#[test]
fn a_door_that_has_been_removed_is_forgotten() {
    let mut junction = Junction::after_passing(open_door(true), true, [false; 2]);
    junction.nav.set_feature(DOOR, None);
    assert!(!junction.shuts_door());
    junction.nav.set_feature(DOOR, Some(Feature::Door(open_door(true))));
    assert!(!junction.shuts_door());
}

#[test]
fn a_bystander_holds_a_door_open_only_on_the_side_that_its_leaf_sweeps() {
    for (z, is_held) in [(1.5, true), (-1.5, false), (2.5, false)] {
        let mut junction = Junction::after_passing(open_door(true), true, [false, true]);
        junction.bystanders.push(RoundObstacle { feet: Vec3::Z * z, radius: 0.4 });
        assert_eq!(junction.shuts_door(), !is_held, "{z}");
        junction.bystanders.clear();
        assert_eq!(junction.shuts_door(), is_held, "{z}");
    }
}

#[test]
fn a_loaded_door_stays_open_for_a_second_that_counts_only_while_there_is_a_map() {
    let mut junction = Junction::default();
    junction.nav.set_feature(DOOR, Some(Feature::Door(open_door(true))));
    junction.traffic.doors.resume(DOOR, true);
    assert!((0..50).all(|_| !junction.shuts_door()));
    junction.traffic.doors.spend_grace(0.9);
    assert!(!junction.shuts_door());
    junction.traffic.doors.spend_grace(0.2);
    assert!(junction.shuts_door());
}

#[test]
fn a_lift_is_called_by_one_who_waits_and_not_by_one_who_approaches() {
    let mut junction = Junction::default();
    assert_eq!(junction.dispatch(standing_at(0), &[(1, Need::Approaching)]), None);
    assert_eq!(junction.dispatch(standing_at(0), &[(1, Need::Waiting)]), Some(1));
}

#[test]
fn riders_come_before_those_who_wait_and_of_equals_the_first() {
    let calls = [(1, Need::Waiting), (3, Need::Riding), (2, Need::Riding)];
    assert_eq!(Junction::default().dispatch(standing_at(0), &calls), Some(3));
}

#[test]
fn a_lift_finishes_its_trip_for_as_long_as_someone_wants_that() {
    let mut junction = Junction::default();
    assert_eq!(junction.dispatch(standing_at(0), &[(2, Need::Waiting)]), Some(2));
    for _ in 0..100 {
        assert_eq!(junction.dispatch(MOVING, &[(1, Need::Riding), (2, Need::Approaching)]), None);
    }
    assert_eq!(junction.dispatch(MOVING, &[(1, Need::Riding)]), Some(1));
}

#[test]
fn a_lift_that_stands_still_elsewhere_is_asked_again_every_three_seconds() {
    let mut junction = Junction::default();
    let is_asked = |_: &u32| junction.dispatch(standing_at(0), &[(1, Need::Waiting)]).is_some();
    let ticks = Vec::from_iter((0..100).filter(is_asked));
    assert_eq!(ticks.len(), 4);
    assert!(ticks.windows(2).all(|pair| (30..=31).contains(&(pair[1] - pair[0]))), "{ticks:?}");
}

#[test]
fn a_lift_is_asked_for_no_other_stop_until_just_after_someone_has_stepped_on() {
    let mut junction = Junction::default();
    let state = standing_at(0);
    for _ in 0..50 {
        let events = junction.tick(|traffic| {
            traffic.lifts.hold(LIFT, state, Some(0));
            traffic.lifts.call(LIFT, state, 1, Need::Riding);
        });
        assert!(!events.contains(&TrafficEvent::StopRequested(LIFT, 1)));
    }
    let wait = (1..20).find(|_| junction.dispatch(state, &[(1, Need::Riding)]) == Some(1));
    assert!(matches!(wait, Some(3..=4)), "{wait:?}");
}

#[test]
fn a_lift_is_about_to_leave_from_its_call_until_it_moves_or_has_ignored_that() {
    let mut junction = Junction::default();
    let state = standing_at(0);
    assert!(!junction.traffic.lifts.is_about_to_leave(LIFT, state));
    for tick in 0..60 {
        junction.dispatch(state, &[(1, Need::Waiting)]);
        let lifts = &junction.traffic.lifts;
        assert!(tick == 30 || lifts.is_about_to_leave(LIFT, state) == (tick < 30), "{tick}");
        assert!(tick == 0 || !lifts.is_about_to_leave(LIFT, MOVING));
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_sliding_door_never_shuts_on_a_bystander_and_always_when_all_are_well_clear(
        angle in 0.0..std::f32::consts::TAU,
        places in prop::collection::vec((-3.0..3.0f32, -3.0..3.0f32), 0..4),
    ) {
        let front = Vec2::from_angle(angle);
        let mut junction = Junction::after_passing(Door { front, ..open_door(true) }, true, [false; 2]);
        let mut nearest = f32::MAX;
        for (across, ahead) in places {
            let place = front.perp() * across + front * ahead;
            let feet = Vec3::new(place.x, 0.0, place.y);
            junction.bystanders.push(RoundObstacle { feet, radius: 0.4 });
            nearest = nearest.min((across.abs() - 0.7).max(0.0).hypot((ahead.abs() - 0.15).max(0.0)));
        }
        let is_shut = junction.shuts_door();
        prop_assert!(if is_shut { nearest > 0.4 } else { nearest < 0.75 }, "{nearest}");
    }

    #[test]
    fn a_lift_that_goes_where_it_is_told_delivers_everyone_and_never_turns_round_between_floors(
        trips in prop::collection::vec((0..4usize, 1..4usize, 0..100u32), 1..8),
    ) {
        const TICKS_PER_FLOOR: usize = 10;
        let mut junction = Junction::default();
        // Each passenger's first tick, its next stop, and the stop after that while it has yet to board.
        let passenger = |&(from, by, start): &(usize, usize, u32)| (start, from, Some((from + by) % 4));
        let mut passengers = Vec::from_iter(trips.iter().map(passenger));
        let [mut height, mut bound_for] = [0; 2];
        let mut still_for = 1.0;
        for tick in 0..1500 {
            let step = (bound_for * TICKS_PER_FLOOR).cmp(&height) as isize;
            height = height.wrapping_add_signed(step);
            still_for = if step == 0 { still_for + DELTA } else { 0.0 };
            let state = LiftState { stop: (step == 0).then_some(bound_for), still_for };
            passengers.retain_mut(|(start, stop, next)| {
                if *start > tick || state.stop != Some(*stop) {
                    return true;
                }
                next.take().inspect(|&exit| *stop = exit).is_some()
            });
            let present = passengers.iter().filter(|passenger| passenger.0 <= tick);
            let calls = present.map(|&(_, stop, next)| {
                (stop, if next.is_some() { Need::Waiting } else { Need::Riding })
            });
            if let Some(stop) = junction.dispatch(state, &Vec::from_iter(calls)) {
                prop_assert!(state.stop.is_some(), "it is sent to {stop} on its way to {bound_for}");
                bound_for = stop;
            }
        }
        prop_assert_eq!(passengers, []);
    }

    #[test]
    fn a_link_admits_up_to_its_capacity_and_frees_a_place_the_tick_after_it_was_left(
        capacity in 0..4usize,
        ticks in prop::collection::vec((0..3usize, 0..3usize), 1..30),
    ) {
        let mut traffic = Traffic::default();
        let mut users = 0;
        for (leaving, coming) in ticks {
            traffic.begin_tick(DELTA);
            let room = if capacity == 0 { coming } else { capacity - users };
            users -= leaving.min(users);
            (0..users).for_each(|_| traffic.occupancy.occupy(LIFT));
            let admitted = (0..coming).filter(|_| traffic.occupancy.try_enter(LIFT, capacity)).count();
            prop_assert_eq!(admitted, coming.min(room));
            users += admitted;
        }
    }
}
