//! Digests values with XXH3. The hash is the same on every platform and in every release, so it can be saved.

use glam::Vec3;
use smallvec::SmallVec;
use twox_hash::XxHash3_64;

pub fn checksum(bytes: &[u8]) -> u64 {
    XxHash3_64::oneshot(bytes)
}

/// Collects values as little-endian bytes, which `finish` hashes.
#[derive(Default)]
pub struct Digest(SmallVec<[u8; 128]>);

impl Digest {
    #[inline]
    pub fn number(&mut self, number: u64) -> &mut Self {
        self.0.extend_from_slice(&number.to_le_bytes());
        self
    }

    #[inline]
    pub fn exactly(&mut self, values: &[f32]) -> &mut Self {
        values.iter().for_each(|value| self.0.extend_from_slice(&value.to_le_bytes()));
        self
    }

    /// Adds points rounded to the nearest `grain`, because the editor and each physics engine round in their
    /// own ways.
    #[inline]
    pub fn roughly(&mut self, points: &[Vec3], grain: f32) -> &mut Self {
        for point in points {
            let grains = point.to_array().map(|part| (part / grain + 0.5f32.copysign(part)) as i64);
            self.0.extend_from_slice(grains.map(|part| (part as i32).to_le_bytes()).as_flattened());
        }
        self
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.number(checksum(text.as_bytes()))
    }

    /// Adds other digests in such a way that their order does not matter.
    pub fn all(&mut self, digests: impl Iterator<Item = u64>) -> &mut Self {
        self.number(digests.fold(0, u64::wrapping_add))
    }

    #[inline]
    pub fn finish(&self) -> u64 {
        checksum(&self.0)
    }
}
