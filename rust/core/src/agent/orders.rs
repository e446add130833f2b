//! How a game or a guard gives an agent its goal and its home.

use super::goal::Destination;
use super::state::Agent;
use crate::agent::movement::Spiral;
use crate::base::NodeId;
use glam::Vec3;

impl Agent {
    /// The target, unless it has been freed.
    pub fn target(&self) -> Option<NodeId> {
        self.goal.target().filter(|&target| self.scene.exists(target))
    }

    pub fn target_position(&self) -> Option<Vec3> {
        self.goal.position()
    }

    pub fn has_goal(&self) -> bool {
        self.target().is_some() || self.target_position().is_some()
    }

    pub fn has_arrived(&self) -> bool {
        self.has_goal() && self.goal.arrival.is_reached()
    }

    /// The same target again changes nothing, and `None` clears only a target.
    pub fn set_target(&mut self, target: Option<NodeId>) {
        if target != self.target() {
            self.goal.set(target.map(Destination::Target));
        }
    }

    /// The same position again changes nothing, and `None` clears only a position. One that follows closely
    /// on the last moves the goal, and any other replaces it.
    pub fn set_target_position(&mut self, position: Option<Vec3>) {
        if position == self.target_position() {
            return;
        }
        let Some(position) = position else { return self.stop() };
        let local_feet = self.body_state.size.unwrap_or_default().feet;
        let feet = || Some(self.body.as_ref()?.pose().transform_point3(local_feet));
        self.goal.move_to(position, &self.settings, feet);
    }

    /// Puts the fixed goal and the home elsewhere without making them new, because the scene's axes have changed.
    pub fn remap_places(&mut self, remap: impl Fn(Vec3) -> Vec3) {
        if let Some(Destination::Position(place)) = &mut self.goal.destination {
            *place = remap(*place);
        }
        self.home.position = self.home.position.map(remap);
    }

    pub fn stop(&mut self) {
        self.goal.set(None);
    }

    /// Whether the goal is one that a guard has given, and so none of the game's own.
    pub fn has_guards_goal(&self) -> bool {
        self.goal.orders.is_some()
    }

    pub fn goal_serial(&self) -> u32 {
        self.goal.serial
    }

    pub fn speed(&self) -> f32 {
        self.goal.speed(&self.settings)
    }

    /// The curve along which the agent closes in, and where it stops.
    pub fn approach(&self) -> Spiral {
        Spiral {
            lean: self.goal.squad_lean.unwrap_or(self.settings.lean),
            stop_distance: self.goal.stop_distance(&self.settings),
        }
    }

    /// Call it before and after telling the game of a move result. Whatever a handler assigns in between
    /// is the next goal, however near it is.
    pub fn set_telling_result(&mut self, is_telling: bool) {
        if is_telling {
            self.goal.clock.note_result();
        }
        self.goal.clock.is_answering = is_telling;
    }

    pub fn home(&self) -> Option<Vec3> {
        self.home.position
    }

    /// Where the agent goes to be at home, which for a home in mid-air is the floor under that.
    pub(crate) fn home_place(&self) -> Option<Vec3> {
        self.home.place()
    }

    /// An agent that is on its way home goes to the new one. With `None`, the home becomes wherever the body stands in the next tick.
    pub fn set_home(&mut self, home: Option<Vec3>) {
        if home != self.home.position {
            self.home.is_automatic = false;
            self.home.drop = Vec3::ZERO;
            self.home.position = home;
            if home.is_some() && self.is_going_home() {
                self.return_home();
            }
        }
    }

    /// Whether the home is where the agent first stood, and none that the game has set.
    pub fn is_home_automatic(&self) -> bool {
        self.home.is_automatic && self.home.position.is_some()
    }

    pub(crate) fn settle_home(&mut self) {
        if let Some(body) = self.body.as_ref().filter(|_| self.home.position.is_none()) {
            self.home.settle(&*self.scene, &**body, self.view, self.middle_if_flying());
        }
    }

    pub(crate) fn is_going_home(&self) -> bool {
        self.home.goal_serial == Some(self.goal.serial)
    }

    /// Makes the home the goal. Returns false if there is none.
    pub fn return_home(&mut self) -> bool {
        self.settle_home();
        let Some(home) = self.home.place() else { return false };
        if !(self.is_going_home() && self.target_position() == Some(home)) {
            self.goal.set(Some(Destination::Position(home)));
            self.home.goal_serial = Some(self.goal.serial);
        }
        true
    }
}
