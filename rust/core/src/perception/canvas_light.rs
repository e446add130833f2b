//! Works out a 2D light as Godot draws it: its texture, its blend mode and the shadows of its occluders.

use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Blend {
    Add,
    Subtract,
    Mix,
}

impl Blend {
    /// Blends a light into the colour under it. The light's energy is in its alpha.
    pub fn apply(self, under: Vec3, light: Vec4) -> Vec3 {
        match self {
            Self::Add => under + light.xyz() * light.w,
            Self::Subtract => under - light.xyz() * light.w,
            Self::Mix => under.lerp(light.xyz(), light.w),
        }
    }
}

pub struct LightTexture {
    width: usize,
    pixels: Vec<[u8; 4]>,
}

impl LightTexture {
    /// Makes a texture from rows of RGBA bytes. Returns `None` unless they fill a rectangle.
    pub fn new(width: usize, bytes: &[u8]) -> Option<Self> {
        let pixels = bytes.as_chunks().0.to_vec();
        (!pixels.is_empty() && pixels.len().is_multiple_of(width)).then_some(Self { width, pixels })
    }

    /// Samples the texture with bilinear filtering. `uv` runs from 0 to 1 each way.
    pub fn sample(&self, uv: Vec2) -> Vec4 {
        let size = Vec2::new(self.width as f32, (self.pixels.len() / self.width) as f32);
        let at = (uv * size - 0.5).clamp(Vec2::ZERO, size - 1.0);
        let pixel = |x: f32, y: f32| {
            Vec4::from(self.pixels[y as usize * self.width + x as usize].map(f32::from)) / 255.0
        };
        let row = |y: f32| pixel(at.x.floor(), y).lerp(pixel(at.x.ceil(), y), at.x.fract());
        row(at.y.floor()).lerp(row(at.y.ceil()), at.y.fract())
    }

    /// Stands in for a texture that cannot be read: it fades evenly to its rim.
    pub fn sample_disc(uv: Vec2) -> Vec4 {
        Vec4::ONE.with_w((1.0 - 2.0 * uv.distance(Vec2::splat(0.5))).max(0.0))
    }
}

pub struct Occluder {
    pub points: Vec<Vec2>,
    pub is_closed: bool,
    /// An edge casts no shadow if light crosses it toward this side: 1 is its right, and -1 its left.
    pub culled_side: f32,
}

impl Occluder {
    pub fn shades(&self, light: Vec2, point: Vec2) -> bool {
        let travel = point - light;
        let count = self.points.len().saturating_sub(usize::from(!self.is_closed));
        self.points.iter().zip(self.points.iter().cycle().skip(1)).take(count).any(|(&a, &b)| {
            let facing = (b - a).perp_dot(travel);
            let shares = [b - a, travel].map(|way| way.perp_dot(a - light) / facing);
            facing * self.culled_side <= 0.0
                && shares.iter().all(|share| (0.0..=1.0).contains(share))
        })
    }
}

#[cfg(test)]
#[path = "canvas_light_tests.rs"]
mod canvas_light_tests;
