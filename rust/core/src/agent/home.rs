//! Keeps an agent's home on its floor: when it spawns in mid-air, when the floor is a platform, and when
//! the whole level is shifted.

use super::goal::{Destination, Goal};
use crate::agent::locomotion::Space;
use crate::agent::movement::{Body, Scene};
use crate::base::{NodeId, View, tuning};
use glam::Vec3;

tuning! {
    /// How a home finds its floor.
    HOME: HomeTuning {
        /// How far under a home in mid-air its floor is looked for, in heights of the body.
        max_fall: f32 = 500.0,
        /// Ticks in which a new home looks for its floor. Bodies reach the physics engine a tick after the tree.
        looks: u8 = 4,
    }
}

#[derive(Default)]
pub(super) struct Home {
    pub position: Option<Vec3>,
    /// The home is where the agent first stood, and none that the game has set.
    pub is_automatic: bool,
    /// The serial of the goal that leads home.
    pub goal_serial: Option<u32>,
    /// The home and the agent's fixed goal, as the last tick left them.
    known: Option<Vec3>,
    known_goal: Option<Vec3>,
    /// The platform's body that the home is on, and where in that.
    anchor: Option<(NodeId, Vec3)>,
    looks_left: u8,
}

/// What a home's upkeep asks about.
pub(super) struct HomeSite<'a> {
    pub scene: &'a dyn Scene,
    pub body: &'a dyn Body,
    pub view: View,
    pub space: &'a Space,
    /// How far the level and the body have just been moved together.
    pub shift: Vec3,
}

impl Home {
    /// Makes the place where the body stands the home, unless there is one.
    pub fn settle(&mut self, scene: &dyn Scene, body: &dyn Body, view: View) {
        if self.position.is_none() {
            let feet = view.is_2d().then(|| scene.feet_of(body.node(), view)).flatten();
            self.position = Some(body.pose().transform_point3(feet.unwrap_or_default()))
                .filter(|at| at.is_finite());
            self.is_automatic = true;
        }
    }

    /// Moves the home and the agent's fixed goal with their level. What the game has assigned since the
    /// last tick is taken to allow for the shift already.
    pub fn keep_up(&mut self, goal: &mut Goal, site: &HomeSite) {
        self.settle(site.scene, site.body, site.view);
        let Some(mut home) = self.position else { return };
        let is_kept = self.known == Some(home);
        let fixed_goal = goal.position();
        if is_kept && site.shift == Vec3::ZERO && self.anchor.is_none() && self.looks_left == 0 {
            self.known_goal = fixed_goal;
            return;
        }
        if is_kept {
            let anchored = self
                .anchor
                .and_then(|(body, local)| Some(site.scene.pose_of(body)?.transform_point3(local)));
            home = anchored.unwrap_or(home + site.shift);
        } else {
            self.anchor = None;
            self.looks_left = HOME.looks;
        }
        if self.looks_left > 0 {
            self.looks_left -= 1;
            if self.looks_left == 1 && self.anchor.is_none() && self.is_automatic {
                home = site.landing_under(home).unwrap_or(home);
            }
            self.anchor = self.anchor.or_else(|| site.anchor_of(home));
        }
        if is_kept && self.goal_serial == Some(goal.serial) && fixed_goal == self.known {
            goal.destination = Some(Destination::Position(home));
        } else if let Some(place) = fixed_goal.filter(|_| fixed_goal == self.known_goal) {
            goal.destination = Some(Destination::Position(place + site.shift));
        }
        self.position = Some(home);
        self.known = Some(home);
        self.known_goal = goal.position();
    }
}

impl HomeSite<'_> {
    /// Where the body would stand after a fall from `home`. `None` if it stands there already, if there is
    /// no floor, and in a view from above.
    fn landing_under(&self, home: Vec3) -> Option<Vec3> {
        if self.view == View::TopDown {
            return None;
        }
        let size = self.body.measure(self.view).unwrap_or_default();
        let height = if size.radius > 0.0 { size.height.max(2.0 * size.radius) } else { 1.0 };
        let down = -self.view.up();
        let feet = home + down * size.origin_height;
        let floor = self
            .body
            .cast_for_floor(feet - down * height / 2.0, feet + down * height * HOME.max_fall)?;
        let fall = (floor - feet).dot(down);
        (fall > height / 2.0).then(|| home + down * fall)
    }

    /// The platform's body that a home is on, and where in that.
    fn anchor_of(&self, home: Vec3) -> Option<(NodeId, Vec3)> {
        let platforms =
            Vec::from_iter(self.space.nav.platforms().map(|(_, platform)| platform.body));
        if platforms.is_empty() {
            return None;
        }
        let body = self.body.platform_under(home, self.view, &platforms)?;
        Some((body, self.scene.pose_of(body)?.inverse().transform_point3(home)))
    }
}
