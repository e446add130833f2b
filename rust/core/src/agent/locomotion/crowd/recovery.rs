//! The progress monitor's short-term half: it notices that an agent is stuck, and holds the remedies.
//!
//! | The agent | Remedy |
//! |---|---|
//! | Is held up by other agents | It asks for right of way, and looks for a detour round those who stand |
//! | Is pinned beside its corridor | It plans again from where it is |
//! | Has stood still for `stuck_time` | It plans again, and sidesteps unless agents are the cause |

use super::corridor::{CORRIDOR, PathRequest};
use crate::base::{flat_distance, tuning};
use glam::{Vec2, Vec3};

tuning! {
    /// Metres are those of the default agent, and grow with an agent's size.
    SETTINGS: RecoverySettings {
        /// Seconds for which others stall an agent before it counts as held up. Less makes crowds fussy.
        hold_up_time: f32 = 0.4,
        /// Seconds for which a body is pinned before it counts as snagged on something.
        snag_time: f32 = 0.2,
        /// Metres that an agent has to move in `stuck_time`, at a normal speed.
        min_movement: f32 = 0.5,
        /// Seconds that the first sidestep lasts, and that each further one in the same trap adds.
        sidestep_time: f32 = 0.8,
        /// How many times as long as the first a sidestep can get.
        max_sidesteps: u32 = 4,
        /// Radians off its way at which an agent sidesteps: a little backward.
        aside_angle: f32 = 1.8,
        /// Radians off its way at which it backs out of a trap: nearly straight back.
        back_angle: f32 = 2.9,
        /// The share of a repeated sidestep that is spent backing out.
        back_share: f32 = 0.4,
        /// Metres within which being stuck again counts as the same trap.
        trap_radius: f32 = 2.5,
    }
}

#[derive(Default)]
pub(super) struct Recovery {
    pub detour: Detour,
    sidestep: Sidestep,
    /// Seconds for which others have stalled the agent. Walking freely counts them down again.
    stalled_for: f32,
    /// The agent has been held up, and has not walked freely for long enough to forget that.
    was_held_up: bool,
    /// Seconds for which the game's body has not moved at the velocities that it was given.
    pinned_for: f32,
    /// Where the agent last made headway, and the seconds since.
    still_at: Vec3,
    still_for: f32,
}

impl Recovery {
    pub fn is_stalled(&self) -> bool {
        self.stalled_for > 0.0
    }

    pub fn is_held_up(&self) -> bool {
        self.stalled_for >= SETTINGS.hold_up_time
    }

    /// Whether the agent walks into loose props. That has to outlast being held up, which ends at its first step.
    pub fn is_shoving(&self) -> bool {
        self.was_held_up
    }

    pub fn note_stall(&mut self, is_stalled: bool, delta: f32) {
        let change = if is_stalled { delta } else { -delta };
        self.stalled_for = (self.stalled_for + change).clamp(0.0, 2.0 * SETTINGS.hold_up_time);
        self.was_held_up = self.is_held_up() || self.was_held_up && self.is_stalled();
    }

    /// Forgets any stall and detour, because an agent that gives way is not trying to get anywhere.
    pub fn note_giving_way(&mut self) {
        self.stalled_for = 0.0;
        self.detour.corners.clear();
    }

    /// Returns true in the one tick in which the body has been pinned for long enough to count as snagged.
    pub fn note_pinned(&mut self, is_pinned: bool, delta: f32) -> bool {
        let was_snagged = self.pinned_for >= SETTINGS.snag_time;
        self.pinned_for = if is_pinned { self.pinned_for + delta } else { 0.0 };
        let is_snagged = self.pinned_for >= SETTINGS.snag_time && !was_snagged;
        if is_snagged {
            // A detour's corner may lie nearer to a wall than the body can get.
            self.detour.corners.clear();
        }
        is_snagged
    }

    /// Starts the count toward `stuck_time` afresh.
    pub fn note_headway(&mut self, feet: Vec3) {
        self.still_at = feet;
        self.still_for = 0.0;
    }

    /// Call it in each tick in which the agent means to move. Returns whether it is stuck.
    pub fn note_attempt(&mut self, request: &PathRequest, scale: f32, delta: f32) -> bool {
        let needed = (SETTINGS.min_movement * scale).min(request.speed * request.stuck_time / 4.0);
        if request.feet.distance(self.still_at) >= needed {
            self.note_headway(request.feet);
            return false;
        }
        self.still_for += delta;
        self.still_for >= request.stuck_time
    }

    /// Starts a sidestep, which is for what neither the mesh nor avoidance knows of, such as a loose crate.
    /// Among agents it would only stir up a crowd that is sorting itself out.
    pub fn start_sidestep(&mut self, feet: Vec3, scale: f32) {
        let is_kept_by_agents = self.is_held_up() && self.pinned_for == 0.0;
        if is_kept_by_agents || self.detour.is_active() {
            return;
        }
        // Each try in one trap takes the other side and goes further.
        let sidestep = &mut self.sidestep;
        let last_trap = sidestep.trap.replace(feet);
        let is_same =
            last_trap.is_some_and(|trap| trap.distance(feet) < SETTINGS.trap_radius * scale);
        sidestep.tries = if is_same { (sidestep.tries + 1).min(SETTINGS.max_sidesteps) } else { 1 };
        sidestep.to_the_left = !sidestep.to_the_left;
        sidestep.time_left = SETTINGS.sidestep_time * sidestep.tries as f32;
    }

    pub fn forget_sidesteps(&mut self) {
        self.sidestep = Sidestep::default();
    }

    /// The velocity to take for `delta` seconds, which is `wanted` unless a sidestep is under way. A
    /// repeated one first backs out, since the trap may be a pocket.
    pub fn sidestep(&mut self, wanted: Vec2, delta: f32) -> Vec2 {
        let Sidestep { tries, to_the_left, time_left, .. } = self.sidestep;
        if time_left <= 0.0 {
            return wanted;
        }
        self.sidestep.time_left -= delta;
        let share_done = 1.0 - time_left / (SETTINGS.sidestep_time * tries as f32);
        let is_backing = tries > 1 && share_done < SETTINGS.back_share;
        let angle = if is_backing { SETTINGS.back_angle } else { SETTINGS.aside_angle };
        Vec2::from_angle(if to_the_left { -angle } else { angle }).rotate(wanted)
    }
}

#[derive(Default)]
struct Sidestep {
    /// Where the agent was last stuck, and how many times running it has been stuck there.
    trap: Option<Vec3>,
    tries: u32,
    to_the_left: bool,
    time_left: f32,
}

/// A way round agents that stand still.
#[derive(Default)]
pub(super) struct Detour {
    /// The detour's corners, last first, in the space of the agent's mesh.
    pub corners: Vec<Vec3>,
    /// The agent's goal when the detour was found.
    pub goal: Vec3,
    /// Seconds until the agent may look for another.
    pub wait: f32,
    /// The sum of everyone's positions when it last looked, which tells whether anyone has moved.
    pub surroundings: Vec3,
}

impl Detour {
    pub fn is_active(&self) -> bool {
        !self.corners.is_empty()
    }

    /// The next corner, unless the detour is over or the goal has moved off.
    pub fn steer(&mut self, feet: Vec3, goal: Vec3, scale: f32) -> Option<Vec3> {
        if goal.distance(self.goal) >= scale {
            self.corners.clear();
        }
        self.corners
            .pop_if(|corner| flat_distance(*corner, feet) < CORRIDOR.corner_reach * scale / 2.0);
        self.corners.last().copied()
    }
}
