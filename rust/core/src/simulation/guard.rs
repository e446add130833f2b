//! One guard: its mind, its hold on its character, and what the game has been told of it.

use super::companions::LeaderTracker;
use super::guard_control::GuardControl;
use super::guard_view::EyeOrders;
use crate::agent::Agents;
use crate::agent::locomotion::Spaces;
use crate::base::{EntryKey, NodeId, Registry};
use crate::behaviour::guard::{GuardSettings, Mind, Mode};
use crate::behaviour::{Alert, Blackboard};
use crate::tactics::Danger;
use glam::Vec3;

/// All that a guard works with between ticks.
pub struct GuardParts<'a> {
    pub agents: &'a mut Agents,
    pub spaces: &'a mut Spaces,
    pub alerts: &'a mut Registry<Alert>,
}

/// One step from what the game was last told toward what is true.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GuardChange {
    AttackEnded,
    ModeChanged { from: Mode, to: Mode },
    AttackStarted(NodeId),
}

pub struct Guard {
    pub settings: GuardSettings,
    pub is_enabled: bool,
    /// The waypoint that the guard starts its route with.
    pub first_waypoint: usize,
    /// The squad that the game has named. It comes first among those that list the character.
    pub chosen_squad: Option<NodeId>,
    pub leader: LeaderTracker,
    pub mind: Mind,
    /// The guard's own blackboard. It uses its squad's instead while it has one.
    pub blackboard: Blackboard,
    pub(super) node: NodeId,
    /// The parent that the guard last had in the tree.
    pub(super) character: Option<NodeId>,
    pub(super) route: Option<NodeId>,
    /// The squad that lists the character in this tick.
    pub(super) squad: Option<EntryKey>,
    pub(super) eye_orders: EyeOrders,
    pub(super) control: GuardControl,
    /// The guard has had its first tick, in which its mind was seeded.
    pub(crate) has_begun: bool,
    /// A state has been loaded, and the guard has yet to take over its agent's goal.
    pub(crate) is_loaded: bool,
    /// The guard has yet to look up the relations of its team.
    pub(super) needs_briefing: bool,
    /// The guard has left the tree, and has not had its target in sight since. It may be back somewhere else.
    pub(super) has_lost_touch: bool,
    /// The guard has stood down, and has not had a tick since.
    pub(super) is_off_duty: bool,
    /// What the guard was pressing on in its last tick.
    pub(super) touching: Option<NodeId>,
    /// The dangers near the guard that it knows of, as they were at its last think.
    pub(super) known_dangers: Vec<Danger>,
    /// The guard's target, and the offset from that one's origin to its feet as it was at the last think.
    pub(super) target_to_feet: Option<(Option<NodeId>, Vec3)>,
    told_mode: Mode,
    told_victim: Option<NodeId>,
}

impl Guard {
    pub fn new(settings: GuardSettings) -> Self {
        Self {
            settings,
            is_enabled: true,
            first_waypoint: 0,
            chosen_squad: None,
            leader: LeaderTracker::default(),
            mind: Mind::default(),
            blackboard: Blackboard::default(),
            node: NodeId(0),
            character: None,
            route: None,
            squad: None,
            eye_orders: EyeOrders::default(),
            control: GuardControl::default(),
            has_begun: false,
            is_loaded: false,
            needs_briefing: true,
            has_lost_touch: false,
            is_off_duty: false,
            touching: None,
            known_dangers: Vec::new(),
            target_to_feet: None,
            told_mode: Mode::default(),
            told_victim: None,
        }
    }

    pub fn character(&self) -> Option<NodeId> {
        self.character
    }

    /// Whether the guard has had a tick.
    pub fn has_begun(&self) -> bool {
        self.has_begun
    }

    /// Gives the guard its node and its character, as it enters the tree.
    pub fn enter(&mut self, node: NodeId, character: Option<NodeId>) {
        self.node = node;
        self.character = character;
        self.needs_briefing = true;
    }

    /// Keeps the mind and the agent's goal as they are, so that the guard carries on if it comes back.
    pub fn leave_tree(&mut self, parts: GuardParts) {
        self.control.set_claim(self.node, None, parts.spaces);
        self.has_lost_touch = true;
    }

    /// Forgets a character from which the guard's node has been taken.
    pub fn leave_character(&mut self) {
        self.character = None;
    }

    /// Takes over the goal that the agent has been loaded with, after a load or a return to the tree.
    pub fn resume(&mut self, parts: GuardParts) {
        let needs_agent = std::mem::take(&mut self.is_loaded) || self.mind.mode() == Mode::Down;
        if let Some(character) = self.character.filter(|_| needs_agent && self.is_enabled) {
            self.control.adopt(character, self.mind.mode(), parts.agents);
        }
    }

    pub fn route(&self) -> Option<NodeId> {
        self.route
    }

    pub fn set_route(&mut self, route: Option<NodeId>) {
        // A state may have been loaded before the guard had any route.
        if self.route.is_some() && self.route != route {
            self.mind.start_route(self.first_waypoint);
        }
        self.route = route;
    }

    /// Has the guard look up its team's enemies again in its next tick.
    pub fn request_briefing(&mut self) {
        self.needs_briefing = true;
    }

    /// Whether the guard is new, has been changed, or has just come back to work.
    pub fn needs_briefing(&self) -> bool {
        self.needs_briefing || self.is_off_duty
    }

    /// Changes the mode because the game says so. `place` is where the character stands.
    pub fn change_mode(&mut self, mode: Mode, place: Vec3, parts: GuardParts) {
        if mode != self.mind.mode() {
            self.mind.change_mode(
                mode,
                place,
                self.settings.search_time,
                self.settings.caution_time,
            );
            self.let_go(parts);
        }
    }

    /// Sends the guard to search a place, with no alarm.
    pub fn investigate(&mut self, place: Vec3, search_time: Option<f32>, parts: GuardParts) {
        self.mind.investigate(place, search_time);
        self.let_go(parts);
    }

    /// The dangers near the guard that it knows of.
    pub fn known_dangers(&self) -> &[Danger] {
        &self.known_dangers
    }

    /// Stops whatever the guard has set its body to do.
    pub fn let_go(&mut self, parts: GuardParts) {
        let mode = Some(self.mind.mode()).filter(|&mode| mode == Mode::Down || !self.is_off_duty);
        if let Some(character) = self.character {
            self.control.let_go((self.node, character), mode, parts.agents, parts.spaces);
        }
    }

    /// Leaves the character to the game. Returns whether the guard was at work.
    pub fn stand_down(&mut self, parts: GuardParts) -> bool {
        if std::mem::replace(&mut self.is_off_duty, true) || !self.has_begun {
            return false;
        }
        let alert = self
            .character
            .and_then(|character| parts.alerts.children_of(character).first().copied());
        if let Some(alert) = alert {
            let alert = &mut parts.alerts[alert];
            alert.is_cautious = false;
            alert.threats.is_fighting = false;
            alert.friends.clear();
        }
        self.eye_orders = EyeOrders::default();
        self.let_go(parts);
        true
    }

    /// Whether the guard has only gone between a chase and an attack, in which case its body goes on as it was.
    pub fn is_still_fighting(&self) -> bool {
        [self.told_mode, self.mind.mode()]
            .iter()
            .all(|mode| matches!(mode, Mode::Chase | Mode::Attack))
    }

    fn victim(&self) -> Option<NodeId> {
        self.mind.target().filter(|_| self.mind.mode() == Mode::Attack && !self.has_lost_touch)
    }

    /// Whether `next_change` may have something to tell.
    pub fn has_news(&self) -> bool {
        self.told_mode != self.mind.mode() || self.told_victim != self.victim()
    }

    /// The next thing that the game has to be told. An attack is told of only if `can_attack` its victim.
    pub fn next_change(&mut self, can_attack: impl Fn(NodeId) -> bool) -> Option<GuardChange> {
        let mode = self.mind.mode();
        let victim = self.victim();
        if self.told_victim.is_some() && self.told_victim != victim {
            self.told_victim = None;
            Some(GuardChange::AttackEnded)
        } else if self.told_mode != mode {
            Some(GuardChange::ModeChanged {
                from: std::mem::replace(&mut self.told_mode, mode),
                to: mode,
            })
        } else if self.told_victim.is_none() {
            self.told_victim = victim.filter(|&victim| can_attack(victim));
            self.told_victim.map(GuardChange::AttackStarted)
        } else {
            None
        }
    }
}
