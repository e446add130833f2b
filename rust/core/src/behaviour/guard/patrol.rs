//! Walking a route, keeping a post, and going back to either.

use super::mind::{GuardEvent, Mind, Turn};
use super::scene::{GuardScene, Progress, RouteOrder, Waypoint};
use crate::base::saved_state::{Mode, Stage};
use glam::{Quat, Vec3};
use std::f32::consts::TAU;

/// How near it comes to a place where it is to stand.
pub(super) const ON_THE_SPOT: f32 = 0.25;
/// Seconds that it takes to turn to its post, and that it stands after a leg that it could not walk.
const TURN_TIME: f32 = 3.0;
const BALK_TIME: f32 = 0.5;
/// Radians per second at which it looks around, at most.
const SWEEP_SPEED: f32 = 1.2;

impl Mind {
    pub fn start_route(&mut self, first: usize) {
        (self.waypoint, self.is_backward) = (first, false);
        if self.mode == Mode::Patrol {
            self.begin(Stage::Approach);
        }
    }

    fn next_waypoint(&self, scene: &impl GuardScene) -> Option<(usize, Waypoint)> {
        let index = self.waypoint.checked_rem(scene.route().1)?;
        Some((index, scene.waypoint(index)?))
    }

    pub(super) fn face(&mut self, feet: Vec3, direction: Vec3) {
        self.look = (direction != Vec3::ZERO).then(|| feet + direction * 10.0);
    }

    pub(super) fn patrol(&mut self, turn: &mut Turn<impl GuardScene>) {
        let feet = turn.senses.feet;
        let Some((index, waypoint)) = self.next_waypoint(turn.scene) else {
            self.stand();
            self.begin(Stage::Approach);
            let facing = self.post_facing.filter(|_| self.mode_time < TURN_TIME);
            return self.face(feet, facing.unwrap_or_default());
        };
        match self.stage {
            Stage::Linger => {
                self.stand();
                self.face(
                    feet,
                    Quat::from_rotation_y(sweep(&waypoint, self.stage_time)) * waypoint.facing,
                );
                let is_post = turn.scene.route().1 == 1 && feet.distance(waypoint.place) < 3.0;
                if self.stage_time >= waypoint.wait_time && !is_post {
                    self.set_out(turn.scene);
                }
            }
            Stage::Balk if self.stage_time < BALK_TIME => self.stand(),
            Stage::Balk => self.set_out(turn.scene),
            _ => {
                self.look = None;
                let stops = waypoint.wait_time > 0.0 || turn.scene.route().1 == 1;
                let within = if stops { ON_THE_SPOT } else { f32::MAX };
                match self.go(&turn.senses, waypoint.place, turn.temper.walk_speed, within) {
                    Progress::Underway => {}
                    Progress::Failed => self.begin(Stage::Balk),
                    Progress::Arrived => {
                        turn.events.push(GuardEvent::WaypointReached(index));
                        self.begin(Stage::Linger);
                        if !stops {
                            self.set_out(turn.scene);
                            self.walk_on(turn);
                        }
                    }
                }
            }
        }
    }

    /// So that it does not stand for a tick at a waypoint that it only passes.
    fn walk_on(&mut self, turn: &Turn<impl GuardScene>) {
        if let Some((_, next)) = self.next_waypoint(turn.scene) {
            let within = if next.wait_time > 0.0 { ON_THE_SPOT } else { f32::MAX };
            self.go(&turn.senses, next.place, turn.temper.walk_speed, within);
        }
    }

    fn set_out(&mut self, scene: &impl GuardScene) {
        let (order, count) = scene.route();
        let (index, last) = (self.waypoint % count, count - 1);
        self.is_backward = index > 0 && (self.is_backward || index == last);
        self.waypoint = match order {
            RouteOrder::Loop => index + 1,
            RouteOrder::PingPong if self.is_backward => index - 1,
            RouteOrder::PingPong => index + 1,
            RouteOrder::Random => index + 1 + (self.roll() * last as f32) as usize % last.max(1),
        } % count;
        self.begin(Stage::Approach);
    }

    pub(super) fn go_home(&mut self, turn: &mut Turn<impl GuardScene>) {
        let stop = self.next_waypoint(turn.scene).map(|(_, waypoint)| (waypoint.place, f32::MAX));
        let home = stop.or_else(|| Some((turn.scene.post()?, ON_THE_SPOT)));
        let walk = |(place, within)| self.go(&turn.senses, place, turn.temper.walk_speed, within);
        if home.map(walk) != Some(Progress::Underway) {
            self.move_on(Mode::Patrol);
        }
    }
}

/// The angle of one who looks to both sides in turn, and ends as it began.
fn sweep(waypoint: &Waypoint, time: f32) -> f32 {
    let (half, wait) = (waypoint.look_around / 2.0, waypoint.wait_time);
    let natural = (TAU * half / SWEEP_SPEED).max(4.0);
    let period = if wait > 0.0 { wait / (wait / natural).floor().max(1.0) } else { natural };
    half * (TAU * time / period).sin()
}
