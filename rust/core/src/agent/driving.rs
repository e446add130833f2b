//! Turns a locomotor's motion into the command for a body, with the agent's turning, gravity and shoves.

use super::facing::Turning;
use super::state::Agent;
use crate::agent::locomotion::{MapId, MapRef, Spaces};
use crate::agent::movement::{
    Body, BodyCommand, BodyKind, BodyMovement, BodyShape, BodySize, Motion, Placement, StairClimb,
    Turn, Walk, is_short_stride,
};
use crate::base::{Filter, View, flat_distance, on_plane};
use crate::nav::mesh::BakeSettings;
use glam::{Affine3A, Vec2, Vec3, Vec3A, Vec3Swizzles};
use std::rc::Rc;

/// Metres a second at which a weightless body rises or sinks, for each metre that it is off its height.
const HOVER_GAIN: f32 = 10.0;
/// Metres over the mesh under which a weightless body is meant to walk, and not to hover.
const WALKER_HEIGHT: f32 = 0.3;
/// The share of its speed under which a flier's level motion is only a drift, which it does not turn to.
const LEAST_HEADING: f32 = 0.1;

/// The upward speed of a weightless body. Nothing else would bring it down a ramp, so it keeps its first height
/// over the mesh. `over_mesh` is 0 where no mesh is known under it.
fn hover_speed(height: &mut Option<f32>, over_mesh: f32) -> f32 {
    if over_mesh != 0.0 {
        return (*height.get_or_insert(over_mesh.max(0.0)) - over_mesh) * HOVER_GAIN;
    }
    // A walker that has been knocked into the air comes down, and a hovering body keeps its height. That
    // takes a tiny speed, because a body that is given exactly 0 keeps the vertical speed that it has.
    if height.is_some_and(|height| height < WALKER_HEIGHT) {
        -HOVER_GAIN * WALKER_HEIGHT
    } else {
        -f32::EPSILON
    }
}

/// The settings of an agent's mesh. Without one, the body takes the default map's steps.
pub(super) fn bake_settings_of(map: Option<MapRef>, spaces: &Spaces) -> BakeSettings {
    let Some(MapRef { space, map: MapId::Mesh(key), .. }) = map else {
        return BakeSettings::default();
    };
    let map = spaces.get(space).and_then(|space| space.nav.map(key));
    map.map(|map| *map.mesh().settings).unwrap_or_default()
}

/// The highest step that a body has to take. A bake rounds heights to `cell_height`, so a mesh can lead over
/// a step that is that much higher than `max_step`.
pub(super) fn highest_step(baked: &BakeSettings) -> f32 {
    baked.max_step + baked.cell_height
}

impl Agent {
    /// What is to be done to the body for this tick's motion. `None` leaves the body alone.
    ///
    /// `pose` has to be read just before the move, since the body may ride on one that has been moved.
    pub(super) fn command(
        &mut self,
        body: &dyn Body,
        mut pose: Affine3A,
        spaces: &Spaces,
        delta: f32,
    ) -> Option<BodyCommand> {
        let origin = Vec3::from(pose.translation);
        let mut turning = self.current.turning;
        let (movement, velocity, heading, spin) = match self.current.motion {
            Motion::Hold | Motion::Rest => return None,
            Motion::Glide { velocity, heading } => {
                let movement = BodyMovement::Slide {
                    velocity,
                    carriage: Vec3::ZERO,
                    stairs: None,
                    rounds_corners: false,
                };
                (movement, velocity, heading, 0.0)
            }
            Motion::Walk(walk) => {
                let (movement, velocity) = self.walk(body, walk, origin, spaces, delta);
                (movement, velocity, walk.heading, walk.spin)
            }
            Motion::Run(run) => {
                let heading;
                (turning, heading) = turning.sideways(origin, run.heading);
                (BodyMovement::Run(run), run.velocity, heading, 0.0)
            }
            Motion::Fly { velocity } => {
                let mut heading = velocity.xz();
                if self.view == View::Side {
                    (turning, heading) = turning.sideways(origin, velocity.x);
                } else if heading.length() < LEAST_HEADING * self.current.speed {
                    heading = Vec2::ZERO;
                }
                let radius = self.body_state.size.unwrap_or_default().radius;
                let may_place = !self.settings.always_slides
                    && is_short_stride(velocity.length() * delta, radius);
                (BodyMovement::Fly { velocity, may_place }, velocity, heading, 0.0)
            }
            Motion::Carry { feet, heading } => return Some(self.carry(pose, feet, heading, delta)),
        };
        let is_flying = self.is_flying();
        self.body_state.desired_velocity = if is_flying { velocity } else { velocity.with_y(0.0) };

        self.body_state.is_driven |= self.settings.moves_body;
        // A 2D sprite follows the agent's way even while the game moves the body.
        if !self.settings.moves_body && !self.view.is_2d() {
            return None;
        }
        let mut turn = self.turn(&pose, &turning, heading, delta);
        turn.angle += spin;
        if is_flying && self.view == View::Spatial && self.settings.max_bank > 0.0 {
            turn.rolled = self.turner().bank(&pose, &turn, velocity.xz().length(), delta);
        }

        if self.view == View::TopDown
            && body.kind() != BodyKind::Rigid
            && matches!(self.current.motion, Motion::Walk(_))
        {
            // A body turns about its feet. About its origin, each turn would swing the feet off their path.
            let offset = self.offset_to_feet(&pose).xz();
            pose.translation +=
                Vec3A::from(on_plane(offset - Vec2::from_angle(turn.angle).rotate(offset)));
        }
        let command =
            BodyCommand { pose, movement, turn, has_gravity: self.settings.has_gravity, delta };
        self.settings.moves_body.then_some(command)
    }

    fn turn(&mut self, pose: &Affine3A, turning: &Turning, heading: Vec2, delta: f32) -> Turn {
        let mut sprite = std::mem::take(&mut self.sprite);
        let turn = self.turner().turn(&mut sprite, pose, turning, heading, delta);
        self.sprite = sprite;
        turn
    }

    fn carry(&mut self, pose: Affine3A, feet: Vec3, heading: Vec3, delta: f32) -> BodyCommand {
        let origin = feet - self.offset_to_feet(&pose);
        let velocity = (origin - Vec3::from(pose.translation)) / delta;
        self.body_state.desired_velocity = velocity;
        let turning = Turning { focus: None, ..self.current.turning };
        let turn = self.turn(&pose, &turning, heading.xz(), delta);
        // A 3D character is left with no velocity, because its gravity would add to that.
        let velocity = if self.view.is_2d() { velocity } else { Vec3::ZERO };
        BodyCommand {
            pose,
            movement: BodyMovement::Place { origin, velocity },
            turn,
            has_gravity: false,
            delta,
        }
    }

    /// The movement for a step over a navmesh, and the velocity that the agent itself wants.
    fn walk(
        &mut self,
        body: &dyn Body,
        walk: Walk,
        origin: Vec3,
        spaces: &Spaces,
        delta: f32,
    ) -> (BodyMovement, Vec3) {
        let state = &mut self.body_state;
        state.last_walk = walk;
        state.is_aboard = walk.is_aboard;
        state.is_falling &= self.settings.moves_body;
        let kind = body.kind();
        let wanted = match kind {
            BodyKind::Character if state.is_falling && self.settings.has_gravity => Vec3::ZERO,
            BodyKind::Rigid if self.settings.has_gravity && body.is_weightless() => {
                let rise = hover_speed(&mut state.hover_height, -walk.velocity.y * delta);
                walk.velocity.with_y(rise.max(-self.current.speed).min(self.current.speed))
            }
            // Physics finds a body's height, and any other node is kept on the mesh.
            BodyKind::Character | BodyKind::Rigid => walk.velocity.with_y(0.0),
            BodyKind::Plain => walk.velocity,
        };
        let is_shoved = kind != BodyKind::Plain && !state.shove.is_over();
        let allowed = self.posture.allowed_part_of(wanted);
        let velocity =
            if is_shoved { on_plane(state.shove.joined_by(allowed.xz())) } else { allowed };
        let stop_distance = self.approach().stop_distance.max(0.0);
        let room = walk.end.map_or(f32::MAX, |end| flat_distance(end, origin) - stop_distance);
        (self.step_by(body, Walk { velocity, ..walk }, origin, room, spaces, delta), wanted)
    }

    /// How a body takes a step at the walk's velocity. `room` is how far it is to go on.
    fn step_by(
        &mut self,
        body: &dyn Body,
        walk: Walk,
        origin: Vec3,
        room: f32,
        spaces: &Spaces,
        delta: f32,
    ) -> BodyMovement {
        let Walk { velocity, carriage, .. } = walk;
        // In 2D, whatever a platform floats on is a wall, so a rider is moved without collision.
        if self.view.is_2d() && walk.is_aboard {
            return BodyMovement::Place { origin: origin + velocity * delta + carriage, velocity };
        }
        let climbs = !self.view.is_2d() && body.kind() == BodyKind::Character;
        let stairs = climbs.then(|| {
            let climb = self.stair_climb(body, room, spaces);
            StairClimb { placement: self.placement(&climb, &walk, origin, spaces, delta), ..climb }
        });
        let radius = self.body_state.size.unwrap_or_default().radius;
        // Near its goal a body that slid on along a wall would slide past.
        let rounds_corners = self.view == View::TopDown && room > radius;
        BodyMovement::Slide { velocity, carriage, stairs, rounds_corners }
    }

    fn stair_climb(&mut self, body: &dyn Body, room: f32, spaces: &Spaces) -> StairClimb {
        if self.body_state.size.is_none() {
            self.body_state.size = body.measure(self.view);
        }
        let BodySize { radius, shoulder, origin_height, .. } =
            self.body_state.size.unwrap_or_default();
        let baked = bake_settings_of(self.map, spaces);
        let radius = if radius > 0.0 { radius } else { baked.agent_radius.max(baked.cell_size) };
        let max_step = highest_step(&baked);
        let flatness = (baked.max_slope + 1.0).to_radians().cos();
        let shape = BodyShape { radius, shoulder, max_step, flatness };
        StairClimb {
            shape,
            origin_height,
            room,
            has_shifted: self.body_state.shift_echo > 0,
            placement: None,
        }
    }

    /// Where a step leaves a 3D character that walks on the level's own ground.
    fn placement(
        &mut self,
        climb: &StairClimb,
        walk: &Walk,
        origin: Vec3,
        spaces: &Spaces,
        delta: f32,
    ) -> Option<Placement> {
        if self.settings.always_slides || walk.is_aboard || climb.has_shifted {
            return None;
        }
        let colliders = spaces.get(self.map?.space)?.colliders()?;
        let filter = Filter::new(self.body_state.size?.mask, &[]);
        let step = (origin - Vec3::Y * climb.origin_height, walk.velocity.xz() * delta, climb.room);
        let cache = colliders.cache();
        self.body_state.floor_follower.step(step, &climb.shape, filter, &mut cache.known_ground())
    }

    /// The command that moves the body by the game's own level velocity, such as root motion, for `delta`
    /// seconds. The engine slides a character for `frame_time` seconds, whatever `delta` is.
    pub fn command_for_velocity(
        &mut self,
        velocity: Vec3,
        delta: f32,
        frame_time: f32,
        spaces: &Spaces,
    ) -> Option<(Rc<dyn Body>, BodyCommand)> {
        let body = self.body.clone()?;
        let pose = body.pose();
        if self.is_flying() {
            let movement =
                BodyMovement::Fly { velocity: velocity * delta / frame_time, may_place: false };
            return Some((
                body,
                BodyCommand {
                    pose,
                    movement,
                    turn: Turn::default(),
                    has_gravity: false,
                    delta: frame_time,
                },
            ));
        }
        let velocity = on_plane(self.body_state.shove.joined_by(velocity.xz()));
        let last = std::mem::take(&mut self.body_state.last_walk);
        let is_slid = body.kind() == BodyKind::Character && !(self.view.is_2d() && last.is_aboard);
        let (walk, delta) = if is_slid {
            (Walk { velocity: velocity * delta / frame_time, ..Walk::default() }, frame_time)
        } else {
            let rise = if body.kind() == BodyKind::Plain { last.velocity.y } else { 0.0 };
            (Walk { velocity: velocity.with_y(rise), ..last }, delta)
        };
        let movement = self.step_by(&*body, walk, pose.translation.into(), f32::MAX, spaces, delta);
        let has_gravity = is_slid && self.settings.has_gravity;
        Some((body, BodyCommand { pose, movement, turn: Turn::default(), has_gravity, delta }))
    }

    /// Whether a shoved body has to be moved on, though the agent has nowhere to go.
    pub(super) fn is_still_reeling(&mut self) -> bool {
        if self.body_state.is_reeling {
            let falls = self.settings.has_gravity && self.settings.moves_body;
            let is_aloft =
                |body: &dyn Body| body.kind() == BodyKind::Character && !body.is_on_floor();
            let is_unsteady =
                !self.body_state.shove.is_over() || falls && self.body().is_some_and(is_aloft);
            self.body_state.is_reeling = self.settings.is_enabled && is_unsteady;
        }
        self.body_state.is_reeling
    }
}
