//! A body's size and jump parameters, and the ballistic arcs that follow from them.

use super::span::Rect;
use crate::base::tuning;
use crate::nav::mesh::TerrainRules;
use glam::Vec2;

tuning! {
    /// The room that the map leaves for the difference between its box and a real body.
    JUMP_MARGINS: JumpMarginSettings {
        /// Pixels by which the box is larger at its sides and top. At 0 the map would have gaps that the
        /// engine does not let a body through.
        skin: f32 = 0.125,
        /// A step down of the body's height divided by this is walked. More turns stairs into a chain of
        /// drops.
        step_down_divisor: f32 = 8.0,
        /// The share of its width that the box keeps from a brink. Less lets a rounded body slide off.
        footing_share: f32 = 0.7,
        /// The share of one tick's run that a flight keeps as a margin. Under a half, a body could step
        /// right over its take-off.
        tick_share: f32 = 0.6,
        /// Pixels by which a hazard is grown. It is no round number, so that a hazard's top is level with no floor.
        hazard: f32 = 2.19,
        /// The share of its acceleration that a plan counts on. At 1 nothing would be left to correct an error with.
        acceleration_share: f32 = 0.9,
        /// The share of its acceleration that an agent brakes with. At 1 it would overshoot by a tick.
        braking_share: f32 = 0.75,
        /// The share of a tick's fall by which a body has to overlap a one-way platform to land on it. It is the engine's
        /// `contact_max_allowed_penetration`. With less the engine takes the contact to be from the side, and ignores it.
        one_way_overlap: f32 = 0.3,
        /// Pixels under a one-way platform from which the engine lifts a body onto it.
        one_way_lift: f32 = 1.1,
        /// Pixels that a floor may fall away in a tick without a walking body leaving it. The engine's default is 1.
        floor_snap: f32 = 0.9,
        /// The most pixels for which a body is taken to need to stop.
        max_stopping_distance: f32 = 512.0,
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JumpParameters {
    pub size: Vec2,
    pub run_speed: f32,
    pub jump_velocity: f32,
    pub gravity: f32,
    /// The factor on gravity on the way down.
    pub fall_gravity_scale: f32,
    /// Pixels a second squared along X. 0 is at once.
    pub ground_acceleration: f32,
    pub air_acceleration: f32,
    /// How often the body can jump again in the air.
    pub air_jumps: u8,
    /// The highest step that the body walks up.
    pub max_step: f32,
    /// The layers of what must never be touched.
    pub hazard_mask: u32,
    /// The `Paint::source` of the tiles' data layer that has their costs.
    pub paint: Option<u32>,
    pub terrain_rules: TerrainRules,
    pub max_fall_speed: f32,
    /// The steepest slope that the body walks on, in degrees.
    pub max_slope: f32,
    /// The most pixels under its take-off that a flight may land. 0 is any number.
    pub max_fall_height: f32,
    pub drops_through: bool,
    pub mask: u32,
    /// Seconds in a physics tick.
    pub tick: f32,
}

impl Default for JumpParameters {
    fn default() -> Self {
        Self {
            size: Vec2::new(24.0, 48.0),
            run_speed: 200.0,
            jump_velocity: 450.0,
            gravity: 980.0,
            fall_gravity_scale: 1.0,
            ground_acceleration: 0.0,
            air_acceleration: 0.0,
            air_jumps: 0,
            max_step: 4.0,
            hazard_mask: 0,
            paint: None,
            terrain_rules: TerrainRules::default(),
            max_fall_speed: 1000.0,
            max_slope: 45.0,
            max_fall_height: 0.0,
            drops_through: true,
            mask: u32::MAX,
            tick: 1.0 / 60.0,
        }
    }
}

impl JumpParameters {
    /// The furthest that a jump rises or a fall is followed.
    pub const MAX_HEIGHT: f32 = 8192.0;

    /// The speed at which a true parabola matches a full jump. It is above `jump_velocity`, because the
    /// engine's stock script spends a jump's first tick without gravity.
    pub fn launch_speed(&self) -> f32 {
        let speed = self.jump_velocity + self.gravity * self.tick / 2.0;
        if self.jump_velocity > 0.0 { speed.min(self.speed_for(Self::MAX_HEIGHT)) } else { 0.0 }
    }

    pub fn jump_height(&self) -> f32 {
        self.height_of(self.launch_speed())
    }

    /// The length of a full jump on level ground.
    pub(crate) fn jump_length(&self) -> f32 {
        self.run_speed * self.launch_speed() / self.gravity
            * (1.0 + self.fall_gravity_scale.sqrt().recip())
    }

    /// The gravity on a body with this speed downward.
    pub(crate) fn gravity_at(&self, speed: f32) -> f32 {
        if speed > 0.0 { self.gravity * self.fall_gravity_scale } else { self.gravity }
    }

    /// The layers that the map is made from.
    pub fn heeded_layers(&self) -> u32 {
        self.mask | self.hazard_mask
    }

    /// Whether the body needs time to change its speed along X.
    pub(crate) fn has_inertia(&self) -> bool {
        self.ground_acceleration > 0.0 || self.air_acceleration > 0.0
    }

    /// The acceleration along X. It is at most what turns the body round in a tick, which is as good as at once.
    pub(crate) fn acceleration(&self, is_on_floor: bool) -> f32 {
        let own = if is_on_floor { self.ground_acceleration } else { self.air_acceleration };
        let at_once = 2.0 * self.run_speed / self.tick;
        if own > 0.0 { own.min(at_once) } else { at_once }
    }

    pub(crate) fn planned_acceleration(&self, is_on_floor: bool) -> f32 {
        JUMP_MARGINS.acceleration_share * self.acceleration(is_on_floor)
    }

    /// The deceleration with which an agent plans to stop. It is 0 if the body stops at once.
    pub(crate) fn braking(&self, is_on_floor: bool) -> f32 {
        JUMP_MARGINS.braking_share
            * if is_on_floor { self.ground_acceleration } else { self.air_acceleration }
    }

    /// The pixels in which the body gets up to its running speed on a floor, or stops from that.
    pub(crate) fn stopping_distance(&self) -> f32 {
        if self.ground_acceleration <= 0.0 {
            return 0.0;
        }
        (self.run_speed.powi(2) / (2.0 * self.planned_acceleration(true)))
            .min(JUMP_MARGINS.max_stopping_distance)
    }

    /// How far beyond its ends a floor knows of brinks.
    pub(crate) fn brink_reach(&self) -> f32 {
        self.footing() + self.stopping_distance() + 1.0
    }

    /// The places where the box would come too near a hazard at the origin.
    pub(crate) fn hazard_shadow(&self) -> Rect {
        self.shadow().grown(Vec2::splat(JUMP_MARGINS.hazard))
    }

    pub(crate) fn height_of(&self, speed: f32) -> f32 {
        speed * speed / (2.0 * self.gravity)
    }

    pub(crate) fn speed_for(&self, height: f32) -> f32 {
        (2.0 * self.gravity * height).sqrt()
    }

    /// Seconds that a rise by `height` takes. For a height that is not reached, it is the time to the
    /// apex.
    pub(crate) fn rise_time(&self, speed: f32, height: f32) -> f32 {
        (speed - (speed * speed - 2.0 * self.gravity * height).max(0.0).sqrt()) / self.gravity
    }

    pub(crate) fn fall_time(&self, speed: f32, depth: f32) -> f32 {
        let top_speed = self.max_fall_speed;
        let depth = depth.max(0.0);
        let speed = speed.min(top_speed);
        let gravity = self.gravity_at(1.0);
        let gathering = depth.min((top_speed * top_speed - speed * speed) / (2.0 * gravity));
        let reached = (speed * speed + 2.0 * gravity * gathering).sqrt();
        (reached - speed) / gravity + (depth - gathering) / top_speed
    }

    /// The pixels that a body falls in the tick in which it has fallen `depth` from rest.
    pub(crate) fn fall_per_tick(&self, depth: f32) -> f32 {
        let gravity = self.gravity_at(1.0);
        let speed = (2.0 * gravity * depth.max(0.0)).sqrt() + gravity * self.tick / 2.0;
        speed.min(self.max_fall_speed) * self.tick
    }

    /// The greatest speed along X at which a game's own controller stays on a floor that falls by `slope` a pixel.
    pub(crate) fn clinging_speed(&self, slope: f32) -> f32 {
        JUMP_MARGINS.floor_snap / (slope * self.tick)
    }

    pub(crate) fn deepest_fall(&self) -> f32 {
        let own = if self.max_fall_height > 0.0 { self.max_fall_height + 0.1 } else { f32::MAX };
        own.min(Self::MAX_HEIGHT)
    }

    /// The places where the box would cover the origin.
    pub(crate) fn shadow(&self) -> Rect {
        let half = self.size.x / 2.0 + JUMP_MARGINS.skin;
        Rect { min: Vec2::new(-half, 0.0), max: Vec2::new(half, self.size.y + JUMP_MARGINS.skin) }
    }

    /// The places where the box would meet a rectangle.
    pub(crate) fn shadow_of(&self, rect: Rect) -> Rect {
        Rect { min: rect.min + self.shadow().min, max: rect.max + self.shadow().max }
    }

    /// The highest step that the body walks down without taking it for a drop.
    pub(crate) fn step_down(&self) -> f32 {
        (self.size.y / JUMP_MARGINS.step_down_divisor).max(self.max_step).min(self.deepest_fall())
    }

    /// How far from a brink the box stands, so that a rounded or narrower body stands there too.
    pub(crate) fn footing(&self) -> f32 {
        JUMP_MARGINS.footing_share * self.size.x
    }

    /// The least margin that survives the rounding of a jump to whole ticks.
    pub fn tick_margin(&self) -> f32 {
        JUMP_MARGINS.tick_share * self.run_speed * self.tick + 0.5
    }
}
