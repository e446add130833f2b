//! Reads a fuzzer's bytes as the choices that someone makes in an editor.

use glam::Vec2;

/// A stream of choices. Once the bytes have run out, every choice is its first option.
pub struct Choices<'a> {
    bytes: &'a [u8],
    /// The place that was chosen last.
    place: Vec2,
    /// Shapes are turned copies of each other on a coarse grid, so that many outlines cross at one point.
    is_regular: bool,
}

impl<'a> Choices<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let mut choices = Self { bytes, place: Vec2::ZERO, is_regular: false };
        choices.is_regular = choices.below(2) == 1;
        choices
    }

    pub fn has_more(&self) -> bool {
        !self.bytes.is_empty()
    }

    pub fn below(&mut self, count: usize) -> usize {
        usize::from(self.bytes.split_off_first().copied().unwrap_or(0)) % count
    }

    pub fn one_of<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    fn share(&mut self) -> f32 {
        (self.below(256) * 256 + self.below(256)) as f32 / 65_535.0
    }

    /// Chooses a length in metres from `low` to `high`. Most are snapped to a grid, so that shapes touch and
    /// line up.
    pub fn length(&mut self, low: f32, high: f32) -> f32 {
        let length = low + (high - low) * self.share();
        let grid = self.one_of(&[Some(1.0), Some(0.5), Some(1.0 / 32.0), None]);
        grid.map_or(length, |grid| ((length / grid).round() * grid).max(low))
    }

    pub fn size(&mut self, low: f32, high: f32) -> Vec2 {
        let mut side = || {
            if self.is_regular {
                self.one_of(&[1.0f32, 2.0, 4.0]).clamp(low, high)
            } else {
                self.length(low, high)
            }
        };
        Vec2::new(side(), side())
    }

    /// Chooses an angle in radians: none, a multiple of 15°, a very small one, or any.
    pub fn angle(&mut self) -> f32 {
        match self.below(6) {
            _ if self.is_regular => (30.0 * self.below(12) as f32).to_radians(),
            0 | 1 => 0.0,
            2 | 3 => (15.0 * self.below(24) as f32).to_radians(),
            4 => self.share() * 0.002,
            _ => self.share() * std::f32::consts::TAU,
        }
    }

    /// Chooses a place within `extent` of the origin along each axis. It is often the last one again, as for
    /// a copied node.
    pub fn place(&mut self, extent: f32) -> Vec2 {
        if self.below(12) >= if self.is_regular { 11 } else { 4 } {
            self.place = Vec2::new(self.length(-extent, extent), self.length(-extent, extent));
        }
        self.place
    }
}
