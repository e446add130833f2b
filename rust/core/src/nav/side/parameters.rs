//! A body's size and jump parameters, and the ballistic arcs that follow from them.

use super::span::Rect;
use crate::base::tuning;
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
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JumpParameters {
    pub size: Vec2,
    pub run_speed: f32,
    pub jump_velocity: f32,
    pub gravity: f32,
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
        2.0 * self.run_speed * self.launch_speed() / self.gravity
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
        let gathering = depth.min(self.height_of(top_speed) - self.height_of(speed));
        let reached = (speed * speed + 2.0 * self.gravity * gathering).sqrt();
        (reached - speed) / self.gravity + (depth - gathering) / top_speed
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
        (self.size.y / JUMP_MARGINS.step_down_divisor).min(self.deepest_fall())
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
