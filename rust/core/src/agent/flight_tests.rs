//! Agents that fly, in each view.

use super::movement::{AgentStatus, Gait, Locomotion};
use super::testing::{
    DELTA, GRAVITY_VIEWS, Play, Playground, Signal, VIEWS, assert_near, in_views,
};
use crate::agent::locomotion::ColliderSource;
use crate::base::{Capsule, Filter, NodeId, View, cells_between};
use glam::{IVec3, Vec3};

const RADIUS: f32 = 0.25;

impl Playground {
    fn spawn_flier(&self, place: [f32; 3], goal: [f32; 3]) -> NodeId {
        let flier = self.spawn_bound_for(self.point(place), self.point(goal));
        self.level.node_mut(flier).radius = RADIUS;
        self.configure(flier, |settings| settings.locomotion = Locomotion::Fly);
        flier
    }

    /// A wall across the yard and far over it, with a square window round a height of 4.
    fn wall_with_window(&self, width: f32) {
        let half = width / 2.0;
        if self.view != View::TopDown {
            self.block([-0.15, -60.0, -60.0], [0.15, 4.0 - half, 60.0]);
            self.block([-0.15, 4.0 + half, -60.0], [0.15, 60.0, 60.0]);
        }
        if self.view != View::Side {
            self.block([-0.15, 0.0, -60.0], [0.15, 9.0, -half]);
            self.block([-0.15, 0.0, half], [0.15, 9.0, 60.0]);
        }
    }

    #[track_caller]
    fn assert_clear(&self, flier: NodeId) {
        let ball =
            Capsule { feet: self.feet(flier) - Vec3::Y * RADIUS, radius: RADIUS, height: 0.0 };
        assert!(
            self.level.cache().is_clear(ball, Vec3::ZERO, Filter::ALL),
            "it touches at {}",
            self.feet(flier)
        );
    }
}

#[test]
fn a_flier_passes_a_window_without_touching_it_whatever_its_gait() {
    let gaits = [[0.0, 0.0], [4.0, 0.0], [0.0, 2.0], [3.0, 1.5]];
    in_views(VIEWS, |view| {
        for [acceleration, max_turn_speed] in gaits {
            let mut world = Playground::yard(view);
            world.wall_with_window(4.0 * RADIUS);
            let flier = world.spawn_flier([-3.0, 1.0, 6.0], [2.0, 8.0, 7.0]);
            world
                .configure(flier, |settings| settings.gait = Gait { acceleration, max_turn_speed });
            world.run_until(15.0, |world| {
                world.assert_clear(flier);
                world.has_arrived(flier)
            });
            assert_eq!(world.count(flier, Signal::Reached), 1);
            assert_eq!(world.count(flier, Signal::Blocked), 0);
        }
    });
}

#[test]
fn a_flier_speeds_up_and_turns_no_faster_than_its_gait_allows() {
    let mut world = Playground::yard(View::Spatial);
    let flier = world.spawn_flier([-12.0, 5.0, 0.0], [12.0, 5.0, 0.0]);
    world.configure(flier, |settings| {
        settings.gait = Gait { acceleration: 4.0, max_turn_speed: 1.5 }
    });
    let mut last = Vec3::ZERO;
    world.run_until(25.0, |world| {
        if world.feet(flier).x > 0.0 {
            world.send(flier, Vec3::new(-8.0, 9.0, 4.0));
        }
        let velocity = world.level.node(flier).velocity;
        assert!(
            velocity.distance(last) <= 4.01 * DELTA || world.has_arrived(flier),
            "{last} to {velocity}"
        );
        // A flier that creeps may do so in any direction.
        assert!(
            last.length() < 1.5
                || velocity.angle_between(last) <= 1.6 * DELTA
                || world.has_arrived(flier)
        );
        last = velocity;
        world.has_arrived(flier)
    });
    assert_near(world.feet(flier), Vec3::new(-8.0, 9.0, 4.0), 1.05);
}

#[test]
fn a_flier_turns_back_from_a_new_wall_and_goes_on_when_that_has_gone() {
    in_views([View::TopDown], |view| {
        let mut world = Playground::yard(view);
        let flier = world.spawn_flier([-8.0, 2.0, 0.0], [8.0, 2.0, 0.0]);
        world.run_until(5.0, |world| world.feet(flier).x > -0.6);
        let wall = world.fence(0.0);
        world.run_checking(3.0, |world| world.assert_clear(flier));
        assert_eq!(world.status(flier), AgentStatus::Unreachable);
        assert_eq!(world.count(flier, Signal::Unreachable), 1);
        world.level.remove_solid(wall);
        world.run_until(6.0, |world| world.has_arrived(flier));
    });
}

#[test]
fn a_flier_opens_a_door_which_shuts_behind_it() {
    in_views(VIEWS, |view| {
        let mut world = Playground::yard(view);
        let door = world.doorway(0.0);
        world.edit_door(door, |door| door.closes_behind = true);
        if view != View::TopDown {
            world.block([-0.15, 2.2, -60.0], [0.15, 60.0, 60.0]);
        }
        let flier = world.spawn_flier([-6.0, 3.0, 2.0], [7.0, 1.0, -2.0]);
        world.run_until(10.0, |world| {
            world.assert_clear(flier);
            world.has_arrived(flier)
        });
        assert_eq!(world.signals(door), [Signal::DoorOpened, Signal::DoorShut]);
    });
}

#[test]
fn a_flier_lands_when_it_is_to_walk_and_takes_off_again() {
    in_views(GRAVITY_VIEWS, |view| {
        let mut world = Playground::yard(view);
        let flier = world.spawn_flier([-8.0, 5.0, 0.0], [-4.0, 5.0, 0.0]);
        world.run_until(5.0, |world| world.has_arrived(flier));
        world.configure(flier, |settings| settings.locomotion = Locomotion::Walk);
        world.send(flier, world.at(4.0, 0.0));
        world.run_until(10.0, |world| {
            assert!(world.level.node(flier).velocity.dot(view.up()) > -6.0, "it falls");
            world.has_arrived(flier)
        });
        assert_near(world.feet(flier), world.at(4.0, 0.0), 1.1);
        world.configure(flier, |settings| settings.locomotion = Locomotion::Fly);
        world.send(flier, world.point([4.0, 7.0, 0.0]));
        world.run_until(5.0, |world| world.has_arrived(flier));
        assert_near(world.feet(flier), world.point([4.0, 7.0, 0.0]), 1.05);
    });
}

#[test]
fn two_swarms_pass_each_other_through_one_window() {
    in_views(VIEWS, |view| {
        for width in [6.0 * RADIUS, 4.0 * RADIUS] {
            let mut world = Playground::yard(view);
            world.wall_with_window(width);
            let last =
                if view == View::Spatial { IVec3::new(1, 4, 4) } else { IVec3::new(3, 4, 0) };
            let mut fliers = Vec::new();
            for (cell, side) in
                cells_between(IVec3::ZERO, last).flat_map(|cell| [(cell, -1.0), (cell, 1.0)])
            {
                let [x, y, z] = (cell.as_vec3() * 1.2).to_array();
                let z = if view == View::TopDown { y } else { z };
                fliers.push(world.spawn_flier(
                    [side * (4.0 + x), y + 1.5, z - 2.4],
                    [-side * (12.0 - x), y + 1.5, z - 2.4],
                ));
            }
            let mut nearest = f32::MAX;
            world.run_until(120.0, |world| {
                let places = Vec::from_iter(fliers.iter().map(|&flier| world.feet(flier)));
                for (index, place) in places.iter().enumerate() {
                    nearest = places[..index]
                        .iter()
                        .map(|other| other.distance(*place))
                        .fold(nearest, f32::min);
                }
                fliers.iter().for_each(|&flier| world.assert_clear(flier));
                fliers.iter().all(|&flier| world.count(flier, Signal::Reached) > 0)
            });

            assert!(nearest > 1.6 * RADIUS, "{nearest}");
        }
    });
}
