//! How much light falls on a point. The 3D falloffs are the ones that Godot renders with.

use glam::Vec3;

/// Metres within which a roof shades the sun.
const SUN_DISTANCE: f32 = 1000.0;

#[derive(Clone, Copy, Debug)]
pub enum Beam {
    Sun,
    Omni {
        range: f32,
        decay: f32,
    },
    /// `angle` is from the axis to the rim, in degrees.
    Spot {
        range: f32,
        decay: f32,
        angle: f32,
        angle_decay: f32,
    },
    /// A 2D light, which fades evenly to its radius.
    Disc {
        radius: f32,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Light {
    pub position: Vec3,
    /// Of unit length.
    pub direction: Vec3,
    pub energy: f32,
    pub beam: Beam,
}

impl Light {
    /// With nothing in the way.
    pub fn level_at(&self, point: Vec3) -> f32 {
        let (heading, distance) = (point - self.position).normalize_and_length();
        let fading = |range: f32, decay: f32| {
            (1.0 - (distance / range).powi(4)).max(0.0).powi(2) * distance.max(1e-4).powf(-decay)
        };
        self.energy
            * match self.beam {
                Beam::Sun => 1.0,
                Beam::Omni { range, decay } => fading(range, decay),
                Beam::Spot { range, decay, angle, angle_decay } => {
                    let rim = ((1.0 - heading.dot(self.direction))
                        / (1.0 - angle.to_radians().cos()))
                    .clamp(0.0, 1.0);
                    fading(range, decay) * (1.0 - rim.powf(1.0 / angle_decay))
                }
                Beam::Disc { radius } => (1.0 - distance / radius).max(0.0),
            }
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
