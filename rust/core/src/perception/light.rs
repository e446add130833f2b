//! How much of a 3D light falls on a point. The attenuation formulas are the ones that Godot renders with.

use glam::Vec3;
use std::f32::consts::PI;

/// Metres within which a roof shades the sun.
const SUN_DISTANCE: f32 = 1000.0;

#[derive(Clone, Copy, Debug)]
pub enum Beam {
    Sun,
    Omni {
        range: f32,
        decay: f32,
    },
    /// A rectangle that shines to one side. `half_sides` lead from its middle to two of its edges.
    Area {
        range: f32,
        decay: f32,
        half_sides: [Vec3; 2],
    },
    /// `angle` is from the axis to the rim, in degrees.
    Spot {
        range: f32,
        decay: f32,
        angle: f32,
        angle_decay: f32,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Light {
    pub position: Vec3,
    /// The unit direction in which the light shines.
    pub direction: Vec3,
    pub energy: f32,
    pub beam: Beam,
}

impl Light {
    /// The light's level at a point, with nothing in the way.
    pub fn level_at(&self, point: Vec3) -> f32 {
        let (heading, distance) = (point - self.nearest_to(point)).normalize_and_length();
        let fading = |range: f32, decay: f32| {
            (1.0 - (distance / range).powi(4)).max(0.0).powi(2) * distance.max(1e-4).powf(-decay)
        };
        self.energy
            * match self.beam {
                Beam::Sun => 1.0,
                Beam::Omni { range, decay } => fading(range, decay),
                Beam::Area { range, decay, .. } => {
                    fading(range, decay) * heading.dot(self.direction).max(0.0)
                }
                Beam::Spot { range, decay, angle, angle_decay } => {
                    let rim = ((1.0 - heading.dot(self.direction))
                        / (1.0 - angle.to_radians().cos()))
                    .clamp(0.0, 1.0);
                    fading(range, decay) * (1.0 - rim.powf(1.0 / angle_decay))
                }
            }
    }

    /// The point of the light that is nearest to another.
    fn nearest_to(&self, point: Vec3) -> Vec3 {
        let Beam::Area { half_sides, .. } = self.beam else { return self.position };
        let along = |side: Vec3| {
            side * ((point - self.position).dot(side) / side.length_squared().max(1e-9))
                .clamp(-1.0, 1.0)
        };
        self.position + along(half_sides[0]) + along(half_sides[1])
    }

    /// Where a shadow ray to `point` starts.
    pub fn source_for(&self, point: Vec3) -> Vec3 {
        if matches!(self.beam, Beam::Sun) {
            point - self.direction * SUN_DISTANCE
        } else {
            self.position
        }
    }
}

impl Beam {
    /// The energy that one lumen gives, or for the sun one lux, in a project with physical light units.
    pub fn energy_per_unit(&self) -> f32 {
        let spread = match self {
            Self::Sun => 1.0,
            Self::Omni { .. } => 4.0 * PI,
            Self::Area { .. } => 2.0 * PI,
            Self::Spot { .. } => PI,
        };
        1.0 / (spread * PI)
    }
}

/// The upper or the lower half of a procedural sky. Its colours are linear.
#[derive(Clone, Copy, Debug)]
pub struct SkyGradient {
    pub horizon: Vec3,
    /// The colour straight up, or straight down.
    pub pole: Vec3,
    /// Godot's `sky_curve` or `ground_curve`. The lower it is, the sooner the horizon's colour fades.
    pub curve: f32,
}

impl SkyGradient {
    /// The mean colour over the hemisphere.
    pub fn mean(&self) -> Vec3 {
        // Godot gives the horizon's colour the share `(1 - height) ^ (0.6 / curve)`. This is its integral.
        let curve = self.curve.max(0.0);
        self.pole.lerp(self.horizon, curve / (curve + 0.6))
    }
}

/// How bright a white surface looks in light of this colour, from 0 to 1.
pub fn brightness(light: Vec3) -> f32 {
    let [red, green, blue] = light.clamp(Vec3::ZERO, Vec3::ONE).to_array();
    // Rec. 709's weights, arranged so that a grey comes out exactly.
    let level = green + 0.2126 * (red - green) + 0.0722 * (blue - green);
    if level.is_nan() { 0.0 } else { level }
}

#[cfg(test)]
#[path = "light_tests.rs"]
mod light_tests;
