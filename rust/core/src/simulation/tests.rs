//! One errand that takes every phase of the tick, on each kind of map.

use super::testing::{Game, SETTINGS};
use crate::agent::testing::{Play, Playground, Signal, assert_near};
use crate::base::View;
use crate::behaviour::guard::{GuardEvent, Mode, Remark};
use glam::Vec3;

fn play_the_errand(view: View) {
    let (world, lift) = Playground::yard_with_lift(view);
    let door = world.doorway(-5.0);
    world.edit_door(door, |door| door.closes_behind = true);
    let mut game = Game::new(world);
    let guard = game.add_guard(-11.0, 3.0);
    let post = game.feet(guard);
    let noise = game.beyond_lift(-2.0);
    game.turn_round(guard);
    game.run(1.0);
    assert_eq!(game.mode(guard), Mode::Patrol);

    // It hears the noise, and turns to it from where it stands.
    assert_eq!(game.make_noise(noise, 200.0), [guard]);
    game.run_to_mode(guard, Mode::Look, 0.1);
    let looked_for = game.run_to_mode(guard, Mode::Investigate, 2.0);
    assert!((looked_for - SETTINGS.look_time).abs() < 0.1, "{looked_for}");
    assert!(game.agent(guard).facing().x > 0.9);
    assert_near(game.feet(guard), post, 0.3);

    // It opens the door from close by, and shuts it from the other side.
    game.run_until(8.0, |game| game.is_open(door));
    assert!((-8.0..-5.0).contains(&game.feet(guard).x));
    game.run_until(6.0, |game| !game.is_open(door));
    assert!(game.feet(guard).x > -4.5);

    // It rides to the far side, and walks up to the noise.
    game.run_until(15.0, |game| game.is_riding(guard, lift));
    assert_eq!(game.signals(lift).last(), Some(&Signal::StopRequested(1)));
    game.run_to_mode(guard, Mode::Search, 15.0);
    assert_near(game.feet(guard), noise, 1.2);

    // After a mere noise it searches for a quarter of its time, and then calms down.
    let mut furthest: f32 = 0.0;
    let search_start = game.feet(guard);
    let searched_for = game.run_until(SETTINGS.search_time, |game| {
        furthest = furthest.max(game.feet(guard).distance(search_start));
        game.mode(guard) == Mode::GoHome
    });
    assert!((searched_for - SETTINGS.search_time / 4.0).abs() < 0.2, "{searched_for}");
    assert!(furthest > 1.0, "it has searched only {furthest} m");
    assert_eq!(game.remembered_place(guard), None);

    // It goes back the way it came, and faces as it first did.
    game.run_until(25.0, |game| game.is_riding(guard, lift));
    assert_eq!(game.signals(lift).last(), Some(&Signal::StopRequested(0)));
    game.run_to_mode(guard, Mode::Patrol, 30.0);
    game.run(3.0);
    assert_near(game.feet(guard), post, 0.3);
    assert_near(game.agent(guard).facing(), Vec3::NEG_X, 0.05);

    let modes = [Mode::Look, Mode::Investigate, Mode::Search, Mode::GoHome, Mode::Patrol];
    assert_eq!(game.modes(guard), modes);
    let [heard, gave_up] = [Remark::Heard, Remark::GaveUp].map(GuardEvent::Remarked);
    assert_eq!(game.events(guard), [heard, gave_up, GuardEvent::CalmedDown]);
    assert_eq!(game.signals(door), [Signal::DoorOpened, Signal::DoorShut].repeat(2));
}

#[test]
fn in_3d_a_guard_hears_a_noise_opens_a_door_rides_a_lift_searches_and_goes_home() {
    play_the_errand(View::Spatial);
}

#[test]
fn from_above_a_guard_hears_a_noise_opens_a_door_rides_a_ferry_searches_and_goes_home() {
    play_the_errand(View::TopDown);
}

#[test]
fn in_a_side_view_a_guard_hears_a_noise_opens_a_door_rides_a_lift_searches_and_goes_home() {
    play_the_errand(View::Side);
}
