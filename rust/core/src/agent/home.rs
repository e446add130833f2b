//! Keeps an agent's home on its floor: when it spawns in mid-air, when the floor is a platform, and when
//! the whole level is shifted.

use super::goal::{Destination, Goal};
use crate::agent::locomotion::Space;
use crate::agent::movement::{Body, Scene};
use crate::base::{NodeId, View, tuning};
use glam::{Affine3A, Vec3};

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
    /// The way down to the floor from a home that the game has set in mid-air. The game's own value is kept.
    pub drop: Vec3,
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
    /// A flier's middle in its own space. Its home stays in the air.
    pub middle: Option<Vec3>,
    pub space: &'a Space,
    /// How far the level and the body have just been moved together.
    pub shift: Vec3,
}

impl Home {
    /// Where the agent goes to be at home.
    pub fn place(&self) -> Option<Vec3> {
        Some(self.position? + self.drop)
    }

    /// Makes the place where the body stands the home, unless there is one.
    pub fn settle(&mut self, scene: &dyn Scene, body: &dyn Body, view: View, middle: Option<Vec3>) {
        if self.position.is_none() {
            let feet = middle.or_else(|| view.is_2d().then(|| scene.feet_of(body.node(), view))?);
            self.position = Some(body.pose().transform_point3(feet.unwrap_or_default()))
                .filter(|at| at.is_finite());
            self.is_automatic = true;
        }
    }

    /// Moves the home and the agent's fixed goal with their level. What the game has assigned since the
    /// last tick is taken to allow for the shift already.
    pub fn keep_up(&mut self, goal: &mut Goal, site: &HomeSite) {
        self.settle(site.scene, site.body, site.view, site.middle);
        let Some(mut home) = self.position else { return };
        let is_kept = self.known == Some(home);
        let fixed_goal = goal.position();
        if is_kept && site.shift == Vec3::ZERO && self.anchor.is_none() && self.looks_left == 0 {
            self.known_goal = fixed_goal;
            return;
        }
        if !is_kept {
            self.drop = Vec3::ZERO;
        }
        let is_homing = self.goal_serial == Some(goal.serial) && fixed_goal == self.place();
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
            if self.anchor.is_none() && !self.is_automatic {
                self.drop = site.drop_under(home).unwrap_or_default();
            }
            self.anchor = self.anchor.or_else(|| {
                site.anchor_of(home + self.drop)
                    .map(|(body, pose)| (body, pose.inverse().transform_point3(home)))
            });
        }
        if is_homing {
            goal.destination = Some(Destination::Position(home + self.drop));
        } else if let Some(place) = fixed_goal.filter(|_| fixed_goal == self.known_goal) {
            goal.destination = Some(Destination::Position(place + site.shift));
        }
        self.position = Some(home);
        self.known = Some(home);
        self.known_goal = goal.position();
    }
}

impl HomeSite<'_> {
    /// The body's height, and how far its origin is above its feet.
    fn heights(&self) -> (f32, f32) {
        let size = self.body.measure(self.view).unwrap_or_default();
        let height = if size.radius > 0.0 { size.height.max(2.0 * size.radius) } else { 1.0 };
        (height, size.origin_height)
    }

    /// How far the floor is under a point. `None` if there is none, and in a view from above.
    fn depth_under(&self, point: Vec3, height: f32) -> Option<f32> {
        if self.view == View::TopDown || self.middle.is_some() {
            return None;
        }
        let down = -self.view.up();
        let from = point - down * height / 2.0;
        let floor = self.body.cast_for_floor(from, point + down * height * HOME.max_fall)?;
        Some((floor - point).dot(down))
    }

    /// Where the body's origin would be after a fall from `origin`. `None` if it stands there already.
    fn landing_under(&self, origin: Vec3) -> Option<Vec3> {
        let (height, origin_height) = self.heights();
        let up = self.view.up();
        let fall = self.depth_under(origin - up * origin_height, height)?;
        (fall > height / 2.0).then(|| origin - up * fall)
    }

    /// The way down to the floor from a point that is over the head of a body which stands there.
    fn drop_under(&self, point: Vec3) -> Option<Vec3> {
        let (height, _) = self.heights();
        let depth = self.depth_under(point, height)?;
        (depth > height).then(|| -self.view.up() * depth)
    }

    /// The platform's body that a point is on, and that body's pose.
    fn anchor_of(&self, point: Vec3) -> Option<(NodeId, Affine3A)> {
        let platforms =
            Vec::from_iter(self.space.nav.platforms().map(|(_, platform)| platform.body));
        if platforms.is_empty() || self.middle.is_some() {
            return None;
        }
        let body = self.body.platform_under(point, self.view, &platforms)?;
        Some((body, self.scene.pose_of(body)?))
    }
}
