//! Where an agent's home is, and how it keeps to its floor.

use super::testing::{GRAVITY_VIEWS, Part, Play, Playground, Signal, VIEWS, assert_near, in_views};
use glam::Vec3;

#[test]
fn an_agent_returns_to_where_it_first_stood_and_reports_that_as_home() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        let start = world.at(-4.0, 2.0);
        let walker = world.spawn_bound_for(start, world.at(5.0, 0.0));
        world.run_until(5.0, |world| world.has_arrived(walker));
        assert!(world.agent(walker).is_home_automatic());

        world.run_checking(5.0, |world| assert!(world.agent(walker).return_home()));
        assert_near(world.feet(walker), start, 1.05);
        assert_eq!(world.count(walker, Signal::HomeReached), 1);
        assert_eq!(world.count(walker, Signal::Reached), 1);
    });
}

#[test]
fn a_home_that_the_game_sets_replaces_the_first_and_none_is_wherever_the_body_stands() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        let walker = world.spawn(world.at(0.0, 0.0));
        world.run(0.5);
        let home = world.at(6.0, -3.0);
        world.agent(walker).set_home(Some(home));
        assert!(!world.agent(walker).is_home_automatic());
        world.agent(walker).return_home();
        world.run_until(4.0, |world| world.has_arrived(walker));
        assert_near(world.feet(walker), home, 1.05);

        world.agent(walker).set_home(None);
        world.run(0.5);
        assert_near(world.agent(walker).home().unwrap(), world.feet(walker), 0.1);
    });
}

#[test]
fn the_home_of_an_agent_that_spawns_in_mid_air_is_the_floor_under_it() {
    in_views(GRAVITY_VIEWS, |view| {
        let mut world = Playground::yard(view);
        world.bake();
        let walker = world.spawn_bound_for(world.point([-4.0, 6.0, 0.0]), world.at(5.0, 0.0));
        world.run_until(8.0, |world| world.has_arrived(walker));
        assert_near(world.agent(walker).home().unwrap(), world.at(-4.0, 0.0), 0.01);
        world.agent(walker).return_home();
        world.run_until(5.0, |world| world.count(walker, Signal::HomeReached) == 1);
    });
}

#[test]
fn an_agent_that_is_sent_home_while_it_still_falls_gets_there() {
    in_views(GRAVITY_VIEWS, |view| {
        let mut world = Playground::yard(view);
        world.bake();
        let walker = world.spawn(world.point([-4.0, 6.0, 0.0]));
        world.agent(walker).return_home();
        world.run(5.0);
        assert_eq!(world.count(walker, Signal::HomeReached), 1);
        assert_near(world.feet(walker), world.at(-4.0, 0.0), 1.05);
    });
}

#[test]
fn a_home_that_the_game_puts_in_mid_air_stays_there() {
    in_views(GRAVITY_VIEWS, |view| {
        let mut world = Playground::yard(view);
        let walker = world.spawn(world.at(0.0, 0.0));
        let perch = world.point([3.0, 6.0, 0.0]);
        world.agent(walker).set_home(Some(perch));
        world.run(1.0);
        assert_eq!(world.agent(walker).home(), Some(perch));
    });
}

#[test]
fn a_home_on_a_lift_moves_with_it_and_one_beside_it_does_not() {
    in_views(VIEWS, |view| {
        let (mut world, lift) = Playground::yard_with_lift(view);
        world.bake();
        let [aboard, ashore] = [world.at(4.5, 0.0), world.at(0.0, 0.0)];
        let [rider, watcher] = [aboard, ashore].map(|feet| world.spawn(feet));
        world.configure(rider, |settings| settings.has_idle_physics = true);
        world.run(0.5);
        world.lifts.get_mut(&lift).unwrap().bound_for = 1;
        world.run(3.0);

        let [first_stop, second_stop] = world.lifts[&lift].stops;
        let carried = aboard + second_stop - first_stop;
        assert_near(world.feet(rider), carried, 0.1);
        assert_near(world.agent(rider).home().unwrap(), carried, 0.01);
        assert_eq!(world.agent(watcher).home(), Some(ashore));
    });
}

#[test]
fn an_origin_shift_takes_the_home_and_a_fixed_goal_along() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        world.bake();
        let [start, goal] = [world.at(-8.0, 0.0), world.at(8.0, 0.0)];
        let walker = world.spawn_bound_for(start, goal);
        world.run(1.0);
        let by = Vec3::new(100.0, 0.0, -60.0);
        world.shift(by);
        world.run_until(8.0, |world| world.has_arrived(walker));
        assert_near(world.feet(walker), goal + by, 1.05);
        assert_near(world.agent(walker).home().unwrap(), start + by, 0.01);
        assert_eq!(world.count(walker, Signal::Unreachable), 0);
    });
}

#[test]
fn a_goal_that_the_game_assigns_after_a_shift_is_not_shifted_again() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        world.bake();
        let walker = world.spawn_bound_for(world.at(-8.0, 0.0), world.at(8.0, 0.0));
        world.run(1.0);
        let by = Vec3::new(100.0, 0.0, -60.0);
        world.shift(by);
        let goal = world.at(2.0, 0.0) + by;
        world.send(walker, goal);
        world.run_until(8.0, |world| world.has_arrived(walker));
        assert_eq!(world.agent(walker).target_position(), Some(goal));
    });
}

#[test]
fn a_teleported_body_leaves_its_home_and_goal_where_they_are() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        world.bake();
        let [start, goal] = [world.at(-8.0, 0.0), world.at(2.0, 0.0)];
        let walker = world.spawn_bound_for(start, goal);
        world.run(1.0);
        world.teleport(walker, world.at(12.0, 4.0));
        world.run_until(5.0, |world| world.has_arrived(walker));
        assert_near(world.feet(walker), goal, 1.05);
        assert_eq!(world.agent(walker).home(), Some(start));
    });
}

#[test]
fn the_home_and_the_goal_of_an_agent_that_is_loaded_after_a_shift_stay_as_they_were_loaded() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        world.bake();
        let [start, goal] = [world.at(-4.0, 0.0), world.at(8.0, 0.0)];
        let [loaded, other] = [(); 2].map(|()| world.spawn_bound_for(start, goal));
        world.run(0.5);
        let by = Vec3::X * 5.0;
        world.shift(by);
        world.simulation.borrow_mut().note_loaded_after_shift([Part::Agent.of(loaded)].into_iter());
        world.tick();
        let places = |walker| {
            let agent = world.agent(walker);
            [agent.home(), agent.target_position()]
        };
        assert_eq!(places(loaded), [start, goal].map(Some));
        assert_eq!(places(other), [start + by, goal + by].map(Some));
    });
}
