//! The progress monitor, which is the one judge of whether an agent is getting anywhere. It samples the
//! length of the path that is left, and says when a goal is unreachable or others have blocked the way
//! for too long. Its `Recovery` tries to free an agent that is stuck.

use super::corridor::PathRequest;
use super::recovery::Recovery;
use crate::base::tuning;
use glam::Vec3;

tuning! {
    /// Metres are those of the default agent, and grow with an agent's size.
    MONITOR: MonitorSettings {
        /// Seconds between two looks at how far an agent has to go.
        sample_interval: f32 = 0.25,
        /// Metres by which its path has to shrink to count as progress, at a normal speed.
        min_progress: f32 = 0.3,
        /// How many times `stuck_time` it tries, or waits in a queue where nothing moves.
        tries: f32 = 3.0,
        /// How many times `stuck_time` it may be delayed, by queues, giving way, pushing or boarding, without progress.
        delay_tries: f32 = 30.0,
        /// Metres that count as progress while it is delayed. Giving way sends it to and fro by less.
        delay_progress: f32 = 2.0,
        /// Metres that it has to walk past the place of a delay for that to be forgotten.
        delay_range: f32 = 5.0,
        /// How many times running it may fail to board a platform.
        max_failed_boardings: u8 = 2,
        /// Seconds at the end of its path, under a goal that stays too high, before it gives up.
        reach_time: f32 = 0.75,
        /// Metres by which a goal has to move for the count of tries to start again.
        goal_movement: f32 = 0.5,
        /// Metres within which an agent without a stop distance is on its goal.
        spot_radius: f32 = 0.05,
    }
}

#[derive(Default)]
pub(super) struct ProgressMonitor {
    pub recovery: Recovery,
    /// The game has been told that the goal is unreachable.
    pub is_unreachable: bool,
    /// The game has been told that the agent is blocked.
    pub is_blocked: bool,
    /// The agent is on its goal, but has no stop distance and so never counts as arrived.
    pub is_on_the_spot: bool,
    /// Someone stands in the agent's way, and it has given up trying for now.
    pub has_given_up: bool,
    /// The shortest that the rest of the path has been, in metres.
    best: Option<f32>,
    /// Seconds since `best` last fell.
    wasted: f32,
    since_sample: f32,
    /// Seconds for which the agent has stood at the end of its path without arriving.
    short_for: f32,
    /// The shortest that the rest of the path has been during a delay, and the seconds of delay since.
    record: Option<f32>,
    delay: f32,
    /// How many times running the agent has had to turn back on a boarding link.
    failed_boardings: u8,
    /// What the agent heads for on its own mesh, and what it is after in the end.
    goal: Vec3,
    final_goal: Vec3,
}

impl ProgressMonitor {
    /// Starts on a new goal. Whatever holds the agent up is still there, so its recovery goes on.
    pub fn start_goal(&mut self) {
        *self = Self { recovery: std::mem::take(&mut self.recovery), ..Self::default() };
    }

    /// Whether other agents have kept this one from walking for a while.
    pub fn is_held_up(&self) -> bool {
        self.recovery.is_held_up()
    }

    pub fn is_out_of_tries(&self, stuck_time: f32) -> bool {
        self.wasted >= MONITOR.tries * stuck_time
    }

    pub fn note_boarding(&mut self, is_across: bool) {
        self.failed_boardings = if is_across { 0 } else { self.failed_boardings.saturating_add(1) };
    }

    pub fn has_failed_to_board(&self) -> bool {
        self.failed_boardings > 0
    }

    /// Counts a tick in which the agent queues, gives way, pushes a prop or makes for a platform.
    pub fn note_delay(&mut self, remaining: f32, scale: f32, delta: f32) {
        self.delay += delta;
        if self.record.is_none_or(|record| remaining < record - MONITOR.delay_progress * scale) {
            self.record = Some(remaining);
            self.delay = 0.0;
        }
    }

    pub fn is_delayed_too_long(&self, stuck_time: f32) -> bool {
        self.delay >= MONITOR.delay_tries * stuck_time
            || self.failed_boardings >= MONITOR.max_failed_boardings
    }

    /// Whether the agent has stood at the end of its path for a while without arriving.
    pub fn falls_short(&self) -> bool {
        self.short_for >= MONITOR.reach_time
    }

    /// Forgets the path's last length, because the next cannot be compared with it.
    pub fn lose_track(&mut self) {
        self.best = None;
    }

    pub fn is_tracking(&self) -> bool {
        self.best.is_some()
    }

    /// Whether the agent is well past the place where it was last delayed.
    pub fn has_passed_delay(&self, scale: f32, remaining: impl FnOnce() -> f32) -> bool {
        let record = self.record.filter(|_| self.since_sample == 0.0);
        record.is_some_and(|record| remaining() < record - MONITOR.delay_range * scale)
    }

    /// In a chase the way need never get shorter, so delays count only while the goal keeps still.
    pub fn follow_goal(&mut self, goal: Vec3, scale: f32) {
        if self.final_goal.distance(goal) > MONITOR.delay_range * scale {
            self.final_goal = goal;
            self.record = None;
            self.delay = 0.0;
            self.failed_boardings = self.failed_boardings.min(1);
        }
    }

    pub fn forget_delay(&mut self) {
        self.record = None;
        self.delay = 0.0;
        self.failed_boardings = 0;
    }

    /// Allows for a new path that is `growth` metres longer, so that the change counts neither as
    /// progress nor against it.
    pub fn note_new_path(&mut self, growth: f32) {
        self.best = self.best.map(|best| best + growth);
    }

    /// Samples the agent's progress. `is_trying` says that it is on its way, and `is_short` that it can
    /// get no nearer.
    pub fn watch(
        &mut self,
        path_request: &PathRequest,
        is_trying: bool,
        is_short: bool,
        scale: f32,
        delta: f32,
        remaining: impl FnOnce() -> f32,
    ) {
        self.short_for = if is_short { self.short_for + delta } else { 0.0 };
        let has_moved = self.goal.distance(path_request.goal) > MONITOR.goal_movement * scale;
        if has_moved {
            // A target that jumps over the agent is not out of reach, but one that has long hovered
            // there stays so.
            self.short_for = if self.falls_short() { self.short_for } else { 0.0 };
            self.goal = path_request.goal;
            self.has_given_up = false;
        }
        if has_moved || !is_trying && !self.has_given_up {
            self.best = None;
            self.wasted = 0.0;
            return;
        }
        self.wasted += delta;
        self.since_sample += delta;
        if self.since_sample >= MONITOR.sample_interval.min(path_request.stuck_time / 2.0) {
            self.since_sample = 0.0;
            let remaining = remaining();
            let needed = (MONITOR.min_progress * scale)
                .min(path_request.speed * path_request.stuck_time / 4.0);
            if remaining <= *self.best.get_or_insert(remaining) - needed {
                self.best = Some(remaining);
                self.wasted = if self.has_given_up { self.wasted } else { 0.0 };
            }
        }
    }
}
