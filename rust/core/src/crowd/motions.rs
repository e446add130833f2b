//! The pass that turns each agent's velocity into its motion.

use super::agent::AgentState;
use super::agents::Crowd;
use super::corridor::CORNER_REACH;
use super::passes::{CostsOf, Tick};
use super::request::{AgentInput, AgentMotion, Walk};
use crate::base::on_plane;
use glam::{Vec2, Vec3, Vec3Swizzles};

impl<F: CostsOf> Tick<'_, F> {
    /// Holds each velocity to the agent's gait and to the mesh.
    pub(super) fn commit_motions(&mut self) {
        let Crowd { agents, bodies, walkers, avoidance, .. } = self.crowd;
        for walker in walkers.iter() {
            let (agent, body, delta) =
                (&mut agents[walker.key], &mut bodies[walker.key], self.delta);
            let AgentInput { facing, shove, settings, .. } = self.inputs[walker.index];
            let is_boarding = matches!(agent.state, AgentState::Boarding(_));
            let mesh = walker.mesh(self.nav).filter(|_| !is_boarding);
            let ground = std::cell::LazyCell::new(|| walker.ground(mesh?));
            let is_on_course = walker.is_on_course && !body.is_pinned;
            let on_mesh = |velocity: Vec2, slack: f32| {
                let is_safe = velocity == Vec2::ZERO || is_on_course && velocity == walker.wanted;
                let Some((mesh, from)) =
                    mesh.filter(|_| !is_safe).and_then(|mesh| Some((mesh, (*ground)?)))
                else {
                    return velocity;
                };
                let target = walker.to_mesh(walker.feet + on_plane(velocity * delta));
                let end = mesh.slide(from, target).point;
                let end = end.move_towards(target.with_y(end.y), slack * mesh.settings.scale());
                if end.xz() == target.xz() {
                    velocity
                } else {
                    (walker.gap_to(end) / delta).clamp_length_max(velocity.length())
                }
            };
            let mut free = on_mesh(walker.velocity, 0.0);
            if is_boarding || free.distance(walker.velocity) > 0.01 * walker.speed {
                free = avoidance.stop_short(body, &walker.near, free, delta);
            }
            let is_stalled = !walker.near.is_empty()
                && (body.is_pinned
                    || free.dot(walker.wanted) < 0.3 * walker.wanted.length_squared());
            agent.way.note_stall(is_stalled && !agent.way.is_giving_way(), delta);

            // Whoever makes room for a moment does not turn away for that.
            let is_stepping_aside =
                walker.wanted == Vec2::ZERO || walker.path_request.is_none() && !is_boarding;
            let (limited, heading) = settings.gait.limit(
                body.velocity,
                free,
                facing.filter(|_| !is_stepping_aside),
                delta,
            );
            body.velocity = if limited == free { free } else { on_mesh(limited, CORNER_REACH) };
            let velocity = if shove.is_over() {
                body.velocity
            } else {
                on_mesh(shove.joined_by(body.velocity), 0.0)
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
            let (carriage, spin) =
                walker.platform_mesh.as_ref().map_or((Vec3::ZERO, 0.0), |platform_mesh| {
                    (platform_mesh.carriage, platform_mesh.spin)
                });
            let awaits_mesh =
                || self.nav.map(walker.map).is_some_and(|map| !map.can_plan_from(walker.feet));
            self.output.motions[walker.index] = AgentMotion::Walk(Walk {
                velocity: on_plane(velocity).with_y(rise / delta),
                heading: if is_stepping_aside { Vec2::ZERO } else { heading },
                end: walker.end,
                carriage,
                spin,
                is_aboard: is_boarding
                    || walker.platform_mesh.is_some()
                    || velocity == Vec2::ZERO && awaits_mesh(),
            });
        }
    }
}
