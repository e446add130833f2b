//! Moves straight to the goal, or along a flanker's spiral, with no map and whatever is in the way.

use super::locomotor::{Locomotor, LocomotorInput};
use super::space::Space;
use crate::agent::movement::{AgentEvent, Motion};
use crate::base::on_plane;
use glam::Vec3Swizzles;

/// The locomotor of a flank tactic that has no agent beside it.
pub struct DirectLocomotor;

impl Locomotor for DirectLocomotor {
    fn step(&mut self, input: &LocomotorInput, _: &mut Space, _: &mut Vec<AgentEvent>) -> Motion {
        let Some(request) = input.request else { return Motion::Rest };
        let spiral = request.approach;
        let gap = (request.goal - input.feet).xz();
        let way_left = (gap.length() - spiral.stop_distance.max(0.0)) * spiral.braking_share();
        let speed = input.speed.min(input.gait.braking_speed(
            way_left,
            request.final_speed(input.feet),
            input.delta,
        ));
        let length = if request.has_arrived { 0.0 } else { speed * input.delta };
        let wanted = spiral.step(gap, length) / input.delta;
        let (velocity, heading) =
            input.gait.limit(input.last_velocity.xz(), wanted, input.facing, input.delta);
        Motion::Glide { velocity: on_plane(velocity), heading }
    }
}
