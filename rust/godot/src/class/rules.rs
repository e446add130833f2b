//! What a property accepts, and how the Inspector offers it.

use super::enums::EnumValue;
use super::identity::EngineNode;
use super::node_list::{NodeList, WatchedList};
use super::warnings::Warnings;
use crate::ffi::ClassEnum;
use godot::builtin::AnyArray;
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo};

/// A property's type. Its setter may take a looser one, as the engine's own do.
pub trait Setting: Sized {
    type Input;

    fn convert(input: Self::Input) -> Result<Self, String>;
}

macro_rules! taken_as_given {
    ($(<$($generic:ident: $bound:path)?> $type:ty),*) => { $(
        impl<$($generic: $bound)?> Setting for $type {
            type Input = Self;

            fn convert(input: Self) -> Result<Self, String> {
                Ok(input)
            }
        }
    )* };
}
taken_as_given!(
    <> bool, <> i64, <> f64, <> StringName, <> Vector2, <> Vector3, <> Aabb, <> Rect2, <> PackedVector2Array, <> PackedVector3Array,
    <T: GodotClass> Option<Gd<T>>, <E: ClassEnum> EnumValue<E>
);

/// A layer mask. GDScript's `~bit` is negative.
impl Setting for u32 {
    type Input = i64;

    fn convert(input: i64) -> Result<Self, String> {
        Ok(input as u32)
    }
}

/// A typed dictionary is taken too, as an untyped copy.
impl Setting for VarDictionary {
    type Input = godot::builtin::AnyDictionary;

    fn convert(input: Self::Input) -> Result<Self, String> {
        Ok(input.iter_shared().collect())
    }
}

/// Strings are taken too.
impl Setting for Array<StringName> {
    type Input = AnyArray;

    fn convert(input: AnyArray) -> Result<Self, String> {
        let name = |entry: Variant| {
            entry.try_to_relaxed::<StringName>().map_err(|_| format!("takes names, not {entry}"))
        };
        input.iter_shared().map(name).collect()
    }
}

impl<T: EngineNode> Setting for NodeList<T> {
    type Input = AnyArray;

    fn convert(input: AnyArray) -> Result<Self, String> {
        let element = |entry: Variant| {
            if entry.is_nil() || entry.get_type() == VariantType::OBJECT && !entry.booleanize() {
                return Ok(None);
            }
            entry.try_to().map_err(|_| format!("takes {} nodes, not {entry}", T::class_id()))
        };
        input.iter_shared().map(element).collect()
    }
}

/// A field that holds a property of type `T`.
pub trait Stored<T> {
    fn read(&self) -> T;
}

impl<T: Clone> Stored<T> for T {
    fn read(&self) -> T {
        self.clone()
    }
}

impl<T: EngineNode> Stored<NodeList<T>> for WatchedList<T> {
    fn read(&self) -> NodeList<T> {
        self.into()
    }
}

pub enum Checked<T> {
    Fine(T),
    Corrected(T, String),
    Refused(String),
}

pub trait Rule<T> {
    fn check(&self, value: T) -> Checked<T> {
        Checked::Fine(value)
    }

    /// `None` leaves it to the type.
    fn hint(&self) -> Option<PropertyHintInfo> {
        None
    }
}

/// The value to store, if any. Warns of a correction or a refusal.
pub fn check<T: Setting>(
    rule: &impl Rule<T>,
    input: T::Input,
    name: &'static str,
    warnings: &Warnings,
) -> Option<T> {
    match T::convert(input).map_or_else(Checked::Refused, |value| rule.check(value)) {
        Checked::Fine(value) => Some(value),
        Checked::Corrected(value, cause) => {
            warnings.once(name, "corrected", || format!("{cause}."));
            Some(value)
        }
        Checked::Refused(cause) => {
            warnings.once(name, "refused", || format!("{cause}; the old value is kept."));
            None
        }
    }
}

fn hint(hint: PropertyHint, text: &str) -> Option<PropertyHintInfo> {
    Some(PropertyHintInfo { hint, hint_string: text.into() })
}

/// Any value of the type.
pub struct Any;

impl<T> Rule<T> for Any {}

/// One of the enum's named values.
pub struct Named;

impl<E: ClassEnum> Rule<EnumValue<E>> for Named {
    fn check(&self, value: EnumValue<E>) -> Checked<EnumValue<E>> {
        if E::ENUMERATORS.iter().any(|&(_, named, _)| named == value.0) {
            return Checked::Fine(value);
        }
        Checked::Refused(format!("takes a value of {}.{}, not {}", E::CLASS, E::NAME, value.0))
    }
}

/// One of a few numbers.
pub struct OneOf(pub &'static [i64]);

impl Rule<i64> for OneOf {
    fn check(&self, value: i64) -> Checked<i64> {
        if self.0.contains(&value) {
            return Checked::Fine(value);
        }
        Checked::Refused(format!("takes one of {:?}, not {value}", self.0))
    }

    fn hint(&self) -> Option<PropertyHintInfo> {
        hint(
            PropertyHint::ENUM,
            &Vec::from_iter(self.0.iter().map(|value| format!("{value}:{value}"))).join(","),
        )
    }
}

/// The size of a box.
pub struct Size;

/// One of core's defaults as a script would write it: 2.2, which the nearest `f32` is not.
pub fn exact(value: f32) -> f64 {
    (f64::from(value) * 1e3).round() / 1e3
}

/// The largest distance, speed, time or rate that a property takes.
pub const HUGE: f64 = 1e9;

/// A number between two limits.
#[derive(Clone, Copy)]
pub struct Within {
    limits: (f64, f64),
    slider: (f64, f64),
    unit: &'static str,
}

impl Within {
    pub const fn new(min: f64, max: f64, unit: &'static str) -> Self {
        Self { limits: (min, max), slider: (min, max), unit }
    }

    /// From 0 up; the Inspector's slider ends at `usual_max`.
    pub const fn positive(usual_max: f64, unit: &'static str) -> Self {
        Self { limits: (0.0, HUGE), slider: (0.0, usual_max), unit }
    }

    /// For a property that gives negative values a meaning.
    pub const fn or_less(self) -> Self {
        Self { limits: (f64::NEG_INFINITY, self.limits.1), ..self }
    }

    /// For a cost, where infinity forbids.
    pub const fn or_infinite(self) -> Self {
        Self { limits: (self.limits.0, f64::INFINITY), ..self }
    }

    /// The rate of change of a speed.
    pub fn per_second(self) -> Self {
        let unit = if self.unit == "m/s" { "m/s²" } else { "px/s²" };
        Self { slider: (self.slider.0, self.slider.1 * 3.0), unit, ..self }
    }

    pub const fn at_least(self, min: f64) -> Self {
        Self { limits: (min, self.limits.1), slider: (min, self.slider.1), ..self }
    }

    fn hint_with_step(&self, step: f64) -> Option<PropertyHintInfo> {
        let (min, max) = self.slider;
        let beyond = if self.limits.1 > max { ",or_greater" } else { "" };
        let suffix =
            if self.unit.is_empty() { String::new() } else { format!(",suffix:{}", self.unit) };
        hint(PropertyHint::RANGE, &format!("{min},{max},{step}{beyond}{suffix}"))
    }
}

impl Rule<f64> for Within {
    fn check(&self, value: f64) -> Checked<f64> {
        let clamped = value.clamp(self.limits.0, self.limits.1);
        if value.is_nan() {
            Checked::Refused("cannot be NaN".to_owned())
        } else if clamped == value {
            Checked::Fine(value)
        } else {
            let side = if value < clamped { "below" } else { "above" };
            Checked::Corrected(
                clamped,
                format!("cannot be {side} {clamped}, so {value} was clamped"),
            )
        }
    }

    fn hint(&self) -> Option<PropertyHintInfo> {
        self.hint_with_step(0.001)
    }
}

impl Rule<i64> for Within {
    fn check(&self, value: i64) -> Checked<i64> {
        match self.check(value as f64) {
            Checked::Corrected(clamped, cause) => Checked::Corrected(clamped as i64, cause),
            _ => Checked::Fine(value),
        }
    }

    fn hint(&self) -> Option<PropertyHintInfo> {
        self.hint_with_step(1.0)
    }
}

/// Physics layers, in 2D or in 3D.
pub struct Layers(pub PropertyHint);

pub const LAYERS_2D: Layers = Layers(PropertyHint::LAYERS_2D_PHYSICS);
pub const LAYERS_3D: Layers = Layers(PropertyHint::LAYERS_3D_PHYSICS);

impl Rule<u32> for Layers {
    fn hint(&self) -> Option<PropertyHintInfo> {
        hint(self.0, "")
    }
}

/// A finite position, or an infinite one to mean none.
pub struct PositionOrNone;

/// A finite position.
pub struct Finite;

/// At most this many points, all finite.
pub struct Points(pub usize);

macro_rules! vector_rules {
    ($($vector:ident $bounds:ident $suffix:literal),*) => { $(
        impl Rule<$vector> for Finite {
            fn check(&self, value: $vector) -> Checked<$vector> {
                if value.is_finite() {
                    Checked::Fine(value)
                } else {
                    Checked::Refused("cannot be NaN or infinite".to_owned())
                }
            }

            fn hint(&self) -> Option<PropertyHintInfo> {
                hint(PropertyHint::NONE, $suffix)
            }
        }

        impl Rule<$vector> for Size {
            fn check(&self, value: $vector) -> Checked<$vector> {
                let clamped = value.clamp($vector::ZERO, $vector::splat(HUGE as f32));
                match Finite.check(value) {
                    Checked::Fine(_) if clamped != value => {
                        Checked::Corrected(clamped, format!("must be from 0 to {HUGE}, so {value} was clamped"))
                    }
                    checked => checked,
                }
            }

            fn hint(&self) -> Option<PropertyHintInfo> {
                hint(PropertyHint::NONE, $suffix)
            }
        }

        /// A box with a negative size is the same box from its other corner.
        impl Rule<$bounds> for Finite {
            fn check(&self, value: $bounds) -> Checked<$bounds> {
                if !value.is_finite() {
                    Checked::Refused("cannot be NaN or infinite".to_owned())
                } else if value.abs().size != value.size {
                    let cause = format!("cannot have a negative size, so {} was taken", value.abs());
                    Checked::Corrected(value.abs(), cause)
                } else {
                    Checked::Fine(value)
                }
            }

            fn hint(&self) -> Option<PropertyHintInfo> {
                hint(PropertyHint::NONE, $suffix)
            }
        }

        impl Rule<$vector> for PositionOrNone {
            fn check(&self, value: $vector) -> Checked<$vector> {
                if value.to_array().iter().any(|part| part.is_nan()) {
                    return Checked::Refused("cannot be NaN".to_owned());
                }
                Checked::Fine(value)
            }
        }

        impl Rule<PackedArray<$vector>> for Points {
            fn check(&self, points: PackedArray<$vector>) -> Checked<PackedArray<$vector>> {
                if points.len() > self.0 {
                    Checked::Refused(format!("takes at most {} points, not {}", self.0, points.len()))
                } else if points.as_slice().iter().all(|point| point.is_finite()) {
                    Checked::Fine(points)
                } else {
                    Checked::Refused("cannot hold a NaN or infinite point".to_owned())
                }
            }
        }
    )* };
}
vector_rules!(Vector2 Rect2 "suffix:px", Vector3 Aabb "suffix:m");
