//! The pass that turns each agent's velocity into its motion. ORCA keeps to the mesh by itself, but
//! sidesteps, making room, momentum and shoves do not, so each step is slid along the mesh's edges here.

use super::agent::AgentState;
use super::agents::Crowd;
use super::corridor::CORRIDOR;
use super::passes::{CostsOf, Tick};
use super::request::CrowdInput;
use super::walker::Walker;
use crate::agent::movement::{Motion, Walk};
use crate::base::{on_plane, tuning};
use crate::nav::query::FilteredMesh;
use glam::{Vec2, Vec3, Vec3Swizzles};

tuning! {
    /// How a step is judged once avoidance and the mesh have changed it.
    MOTION: MotionSettings {
        /// The share of its wanted speed under which an agent among others counts as stalled. More makes
        /// a slow file ask for room.
        stall_share: f32 = 0.3,
        /// The share of its speed by which a wall has to change a velocity for that to be checked
        /// against neighbours again. At 0 rounding would trigger it.
        turned_share: f32 = 0.01,
    }
}

/// Why an agent takes a step, which decides what stops it.
#[derive(Clone, Copy, PartialEq)]
enum StepCause {
    /// A step that the agent has chosen keeps to the mesh, and out of forbidden terrain.
    Choice,
    /// Momentum may swing the agent a little wide of the mesh, though not into forbidden terrain.
    Momentum,
    /// A shove keeps to the mesh, whatever the terrain.
    Shove,
}

/// What is left of a velocity whose step slides along the walls.
fn slide(
    walker: &Walker,
    mesh: &FilteredMesh,
    velocity: Vec2,
    cause: StepCause,
    delta: f32,
) -> Vec2 {
    let Some(from) = walker.ground(mesh) else { return velocity };
    let target = walker.to_mesh(walker.feet + on_plane(velocity * delta));
    let on_any_terrain = || mesh.query.slide(from, target).point;
    let mut end =
        if cause == StepCause::Shove { on_any_terrain() } else { mesh.slide(from, target).point };
    if cause == StepCause::Momentum && end.xz() != target.xz() && end == on_any_terrain() {
        end = end.move_towards(
            target.with_y(end.y),
            CORRIDOR.corner_reach * mesh.query.settings.scale(),
        );
    }
    if end.xz() == target.xz() {
        return velocity;
    }
    walker.gap_to(end).clamp_length_max(velocity.length() * delta) / delta
}

impl<F: CostsOf> Tick<'_, F> {
    /// Holds each velocity to the agent's gait and to the mesh.
    pub(super) fn commit_motions(&mut self) {
        let Crowd { agents, bodies, walkers, avoidance, .. } = self.crowd;
        for walker in walkers.iter() {
            let agent = &mut agents[walker.key];
            let body = &mut bodies[walker.key];
            let delta = self.delta;
            let CrowdInput { facing, shove, settings, .. } = self.inputs[walker.index];
            let is_boarding = matches!(agent.state, AgentState::Boarding(_));
            let mesh = walker.mesh(self.nav).filter(|_| !is_boarding);
            let is_on_course = walker.is_on_course && !body.is_pinned;
            let on_mesh = |velocity: Vec2, cause: StepCause| {
                let is_safe = velocity == Vec2::ZERO || is_on_course && velocity == walker.wanted;
                let Some(mesh) = mesh.filter(|_| !is_safe) else { return velocity };
                let costs = || (self.costs_of)(walker.index, mesh);
                slide(walker, &FilteredMesh::new(mesh, &costs), velocity, cause, delta)
            };
            let mut free = on_mesh(walker.velocity, StepCause::Choice);
            // A step that a wall has turned may now lead into someone.
            if is_boarding || free.distance(walker.velocity) > MOTION.turned_share * walker.speed {
                free = avoidance.stop_short(body, &walker.near, free, delta);
            }
            let is_stalled = !walker.near.is_empty()
                && (body.is_pinned
                    || free.dot(walker.wanted)
                        < MOTION.stall_share * walker.wanted.length_squared());
            agent
                .monitor
                .recovery
                .note_stall(is_stalled && !agent.right_of_way.is_giving_way(), delta);

            // Whoever makes room for a moment does not turn away for that.
            let is_stepping_aside =
                walker.wanted == Vec2::ZERO || walker.path_request.is_none() && !is_boarding;
            let (limited, heading) = settings.gait.limit(
                body.velocity,
                free,
                facing.filter(|_| !is_stepping_aside),
                delta,
            );
            body.velocity =
                if limited == free { free } else { on_mesh(limited, StepCause::Momentum) };
            let velocity = if shove.is_over() {
                body.velocity
            } else {
                on_mesh(shove.joined_by(body.velocity), StepCause::Shove)
            };
            let floor =
                match agent.next_position {
                    Some(target) if is_boarding => Some(walker.feet.lerp(
                        target,
                        (walker.speed * delta / walker.feet.distance(target)).min(1.0),
                    )),
                    _ => walker.location.map(|location| walker.to_world(location.point)),
                };
            let rise = floor.map_or(0.0, |floor| floor.y - walker.feet.y);
            let (carriage, spin) = walker
                .footing
                .as_ref()
                .map_or((Vec3::ZERO, 0.0), |footing| (footing.carriage, footing.spin));
            let awaits_mesh =
                || self.nav.map(walker.map).is_some_and(|map| !map.can_plan_from(walker.feet));
            self.output.motions[walker.index] = Motion::Walk(Walk {
                velocity: on_plane(velocity).with_y(rise / delta),
                heading: if is_stepping_aside { Vec2::ZERO } else { heading },
                end: walker.end,
                carriage,
                spin,
                is_aboard: is_boarding
                    || walker.footing.is_some()
                    || velocity == Vec2::ZERO && awaits_mesh(),
            });
        }
    }
}
