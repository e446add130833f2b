//! Has a guard that has stood too long, in a jam or a corner, step away and try again.

use super::shared::SharedState;
use super::tick::{GuardScene, GuardTick};
use super::tuning::STALL;
use crate::tactics::PositionQuery;
use glam::Vec3;

#[derive(Clone, Debug, Default)]
pub(crate) struct StallRecovery {
    /// Where the guard was when it last counted as moving.
    pub stood_at: Vec3,
    /// Seconds since then, less those that it spent waiting for a door, a link or a platform.
    pub stood_for: f32,
    /// The place that the guard is stepping away to.
    pub way_out: Option<Vec3>,
}

impl StallRecovery {
    /// Returns whether the guard is stepping away, in which case its mode does not get this tick.
    pub fn update(
        &mut self,
        is_meant_to_stand: bool,
        shared: &mut SharedState,
        tick: &GuardTick<impl GuardScene>,
    ) -> bool {
        let feet = tick.senses.feet;
        if is_meant_to_stand || self.stood_at.distance(feet) > STALL.radius * tick.senses.scale {
            *self = Self { stood_at: feet, ..Self::default() };
            return false;
        }
        if !tick.senses.is_waiting {
            self.stood_for += tick.delta;
        }
        if self.stood_for > STALL.time && self.way_out.take().is_some() {
            // The mode has its turn between two tries, or a guard with no room to step away would try for ever.
            self.stood_for = 0.0;
        }
        if self.stood_for > STALL.time && tick.scene.take_query_budget() {
            let draw = shared.random.draw();
            self.stood_at = feet;
            self.stood_for = STALL.time - STALL.try_time;
            let facing = tick.scene.facing();
            self.way_out =
                tick.scene.position_query(|query| place_near(feet, facing, draw, query)).flatten();
        }
        let Some(place) = self.way_out else { return false };
        shared.commands.go_to(
            &tick.senses,
            place,
            tick.settings.walk_speed,
            tick.senses.close_reach(),
        );
        true
    }

    pub fn shift(&mut self, by: Vec3) {
        self.stood_at += by;
        self.way_out = self.way_out.map(|place| place + by);
    }
}

/// A place that is a step away. `draw`, from 0 to 1, picks among them. A guard faces whatever has stopped it, so it
/// steps back if there is room.
fn place_near(feet: Vec3, facing: Vec3, draw: f32, query: &mut PositionQuery) -> Option<Vec3> {
    let scale = query.context.graph.thinking_scale();
    let [shortest, longest] = STALL.step.map(|length| length * scale);
    let mut places = query.reachable_points(feet, longest, 0.5 * scale)?;
    places.retain(|place| place.distance(feet) > shortest);
    let is_behind = |place: &Vec3| (*place - feet).dot(facing) < 0.0;
    if places.iter().any(is_behind) {
        places.retain(is_behind);
    }
    places.get((draw * places.len() as f32) as usize).copied()
}
