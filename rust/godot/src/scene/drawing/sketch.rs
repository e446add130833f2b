//! Collects coloured lines and triangles in world space, for an overlay or a gizmo to show.

use godot::builtin::Color;
use prowl_core::base::Capsule;
use prowl_core::glam::Vec3;

/// A list of vertices, with a colour for each.
#[derive(Default, PartialEq)]
pub struct Vertices {
    pub points: Vec<Vec3>,
    pub colors: Vec<Color>,
}

impl Vertices {
    /// Splits the points into runs that share a colour.
    pub fn runs(&self) -> impl Iterator<Item = (Color, &[Vec3])> {
        let mut rest = &self.points[..];
        self.colors
            .chunk_by(|a, b| a == b)
            .filter_map(move |run| Some((run[0], rest.split_off(..run.len())?)))
    }

    fn push<const N: usize>(&mut self, points: [Vec3; N], color: Color) {
        if points.iter().all(|point| point.is_finite()) {
            self.points.extend(points);
            self.colors.extend([color; N]);
        }
    }
}

#[derive(Default, PartialEq)]
pub struct Sketch {
    pub lines: Vertices,
    pub triangles: Vertices,
}

impl Sketch {
    pub fn is_empty(&self) -> bool {
        self.lines.points.is_empty() && self.triangles.points.is_empty()
    }

    /// Multiplies every point by `factor`, to convert the sketch to other units.
    pub fn scaled(mut self, factor: f32) -> Self {
        self.lines
            .points
            .iter_mut()
            .chain(&mut self.triangles.points)
            .for_each(|point| *point *= factor);
        self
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

    /// Draws a line as a horizontal strip that has a width.
    pub fn ribbon(&mut self, from: Vec3, to: Vec3, half_width: f32, color: Color) {
        let across = (to - from).cross(Vec3::Y).normalize_or(Vec3::X) * half_width;
        self.fan(from - across, &[from + across, to + across, to - across], color);
    }

    pub fn cross(&mut self, center: Vec3, size: f32, color: Color) {
        Vec3::AXES
            .into_iter()
            .for_each(|axis| self.line(center - axis * size, center + axis * size, color));
    }

    /// Draws the ellipse whose half axes are `a` and `b`.
    pub fn ring(&mut self, center: Vec3, a: Vec3, b: Vec3, color: Color) {
        let point = |step: usize| {
            let (sine, cosine) = (step as f32 * std::f32::consts::TAU / 32.0).sin_cos();
            center + a * cosine + b * sine
        };
        self.polyline(&std::array::from_fn::<_, 33, _>(point), color);
    }

    pub fn capsule(&mut self, capsule: Capsule, color: Color) {
        let [low, high] = capsule.spine();
        let [x, y, z] = Vec3::AXES.map(|axis| axis * capsule.radius);
        for (a, b) in [(x, z), (x, y), (z, y)] {
            self.ring(low, a, b, color);
            self.ring(high, a, b, color);
        }
        [x, -x, z, -z].into_iter().for_each(|side| self.line(low + side, high + side, color));
    }

    /// Fills the triangles between `hub` and each pair of neighbours in `rim`.
    pub fn fan(&mut self, hub: Vec3, rim: &[Vec3], color: Color) {
        rim.windows(2).for_each(|pair| self.triangles.push([hub, pair[0], pair[1]], color));
    }
}
