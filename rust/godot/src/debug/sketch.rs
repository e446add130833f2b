//! Coloured lines and triangles in world space.

use godot::builtin::Color;
use prowl_core::glam::Vec3;

pub mod palette {
    use godot::builtin::Color;

    pub const CALM: Color = Color::from_rgb(0.35, 0.8, 1.0);
    pub const ALARM: Color = Color::from_rgb(1.0, 0.3, 0.25);
    pub const GOOD: Color = Color::from_rgb(0.3, 1.0, 0.45);
    pub const NOTE: Color = Color::from_rgb(1.0, 0.8, 0.2);
    pub const FAINT: Color = Color::from_rgba(0.8, 0.8, 0.85, 0.6);
}

/// Vertices, and a colour for each.
#[derive(Default, PartialEq)]
pub struct Strokes {
    pub points: Vec<Vec3>,
    pub colors: Vec<Color>,
}

impl Strokes {
    fn push<const N: usize>(&mut self, points: [Vec3; N], color: Color) {
        if points.iter().all(|point| point.is_finite()) {
            self.points.extend(points);
            self.colors.extend([color; N]);
        }
    }
}

#[derive(Default, PartialEq)]
pub struct Sketch {
    pub lines: Strokes,
    pub triangles: Strokes,
}

impl Sketch {
    pub fn is_empty(&self) -> bool {
        self.lines.points.is_empty() && self.triangles.points.is_empty()
    }

    pub fn line(&mut self, from: Vec3, to: Vec3, color: Color) {
        self.lines.push([from, to], color);
    }

    pub fn polyline(&mut self, points: &[Vec3], color: Color) {
        points.windows(2).for_each(|pair| self.line(pair[0], pair[1], color));
    }

    pub fn arrow(&mut self, from: Vec3, to: Vec3, color: Color) {
        let back = (from - to) * 0.15;
        let across = back.cross(Vec3::Y).normalize_or(Vec3::X) * back.length() / 2.0;
        self.polyline(&[from, to, to + back + across], color);
        self.line(to, to + back - across, color);
    }

    /// Fills the triangles between `hub` and each pair of neighbours in `rim`.
    pub fn fan(&mut self, hub: Vec3, rim: &[Vec3], color: Color) {
        rim.windows(2).for_each(|pair| self.triangles.push([hub, pair[0], pair[1]], color));
    }
}
