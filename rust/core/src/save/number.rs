//! Numbers and points as they are stored.
//!
//! Every number is read as a float, because Godot's `JSON` class writes 1 back as 1.0.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A stored number. It is finite, and small enough to stay so when it is worked with.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Number(pub f64);

pub(super) const LARGEST: f64 = 1e15;

impl Number {
    /// The number as a length of time, which cannot be negative.
    pub fn seconds(self) -> f32 {
        self.0.max(0.0) as f32
    }
}

impl From<f32> for Number {
    fn from(value: f32) -> Self {
        Self(value.into())
    }
}

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
        writer.serialize_f64(if self.0.is_nan() { 0.0 } else { self.0.clamp(-LARGEST, LARGEST) })
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        let value = f64::deserialize(reader)?;
        if value.abs() <= LARGEST {
            Ok(Self(value))
        } else {
            Err(serde::de::Error::custom("a number beyond ±1e15"))
        }
    }
}

/// The 2D point (x, y) is [x, 0, y].
pub type Point = [Number; 3];

pub fn point(vector: glam::Vec3) -> Point {
    vector.to_array().map(|part| Number(part.clamp(-1e14, 1e14).into()))
}

pub fn vector(point: Point) -> glam::Vec3 {
    point.map(|part| part.0 as f32).into()
}
