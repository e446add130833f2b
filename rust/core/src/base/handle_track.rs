//! Where an editor handle can go, and the value that the pointer picks there, by casting the pointer's ray at
//! a line or a plane.

use glam::Vec3;

/// The sine of the least angle at which a plane or a line can be picked on. Below about 3° the answer jumps
/// about.
const MIN_SINE: f32 = 0.05;

/// The line of sight under the pointer. `direction` is of unit length.
#[derive(Clone, Copy, Debug)]
pub struct Pointer {
    pub origin: Vec3,
    pub direction: Vec3,
}

impl Pointer {
    /// Returns where the line meets a plane, or `None` if the plane is edge-on or behind the pointer.
    pub fn on_plane(&self, point: Vec3, normal: Vec3) -> Option<Vec3> {
        let normal = normal.try_normalize()?;
        let approach = self.direction.dot(normal);
        let distance = (point - self.origin).dot(normal) / approach;
        (approach.abs() > MIN_SINE && distance >= 0.0)
            .then(|| self.origin + self.direction * distance)
    }
}

/// A straight track, on which the value grows by 1 with each `step` from `origin`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rail {
    pub origin: Vec3,
    pub step: Vec3,
}

impl Rail {
    pub fn at(&self, value: f32) -> Vec3 {
        self.origin + self.step * value
    }

    /// The value that comes nearest to the pointer's line.
    pub fn pick(&self, pointer: Pointer) -> Option<f32> {
        let across = self.step.reject_from_normalized(pointer.direction);
        (across.length() > MIN_SINE * self.step.length())
            .then(|| (pointer.origin - self.origin).dot(across) / across.length_squared())
    }
}

/// A circular track whose value is the full angle of a cone, in degrees. The handle is on the cone's edge
/// toward `side`. `forward` and `side` are perpendicular and of unit length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Swing {
    pub pivot: Vec3,
    pub forward: Vec3,
    pub side: Vec3,
    pub radius: f32,
}

impl Swing {
    pub fn at(&self, angle: f32) -> Vec3 {
        let (aside, ahead) = (angle / 2.0).to_radians().sin_cos();
        self.pivot + (self.forward * ahead + self.side * aside) * self.radius
    }

    /// Returns an angle from 0 to 360. A handle that is dragged across the axis holds the cone's other edge.
    pub fn pick(&self, pointer: Pointer) -> Option<f32> {
        let offset = pointer.on_plane(self.pivot, self.forward.cross(self.side))? - self.pivot;
        Some(offset.dot(self.side).atan2(offset.dot(self.forward)).abs().to_degrees() * 2.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{point, seeded};
    use proptest::prelude::*;

    fn pointing(from: Vec3, at: Vec3) -> Pointer {
        Pointer { origin: from, direction: (at - from).normalize() }
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn no_point_of_a_rail_is_nearer_the_pointer_than_the_one_picked(
            origin in point(5.0), step in point(2.0), camera in point(30.0), aim in point(5.0),
        ) {
            let (rail, pointer) = (Rail { origin, step }, pointing(camera, aim));
            let miss = |value| (rail.at(value) - camera).cross(pointer.direction).length();
            if let Some(picked) = rail.pick(pointer) {
                let best = (-2000..2000).map(|tenths| miss(tenths as f32 / 10.0)).fold(f32::MAX, f32::min);
                prop_assert!(miss(picked) <= best + 1e-3);
            } else {
                prop_assert!(step.normalize().dot(pointer.direction).abs() > 0.99);
            }
        }

        #[test]
        fn pointing_at_either_edge_of_a_cone_picks_its_angle(
            pivot in point(5.0), away in point(10.0), angle in -359.0f32..359.0,
        ) {
            let swing = Swing { pivot, forward: Vec3::NEG_Z, side: Vec3::X, radius: 6.0 };
            let picked = swing.pick(pointing(pivot + away + Vec3::Y * 15.0, swing.at(angle)));
            prop_assert!((picked.unwrap() - angle.abs()).abs() < 0.01);
        }
    }

    #[test]
    fn nothing_is_picked_end_on_edge_on_or_behind_the_camera() {
        let along_x = pointing(Vec3::new(-9.0, 1.0, 0.0), Vec3::Y);
        assert_eq!(Rail { origin: Vec3::ZERO, step: Vec3::X }.pick(along_x), None);
        assert_eq!(Rail { origin: Vec3::ZERO, step: Vec3::ZERO }.pick(along_x), None);
        assert_eq!(along_x.on_plane(Vec3::ZERO, Vec3::Y), None);
        assert_eq!(along_x.on_plane(Vec3::X * -10.0, Vec3::X), None);
        assert_eq!(along_x.on_plane(Vec3::ZERO, Vec3::X), Some(Vec3::Y));
    }
}
