//! Lets an exported method take an object argument whose default is null, which the bindings do not
//! offer.

use godot::meta::error::ConvertError;
use godot::meta::shape::GodotShape;
use godot::meta::{GodotImmutable, conv};
use godot::prelude::*;

pub struct Nullable<T: GodotClass>(pub Option<Gd<T>>);

impl<T: GodotClass> Nullable<T> {
    pub const NULL: Self = Self(None);
}

impl<T: GodotClass> Clone for Nullable<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: GodotClass> std::fmt::Debug for Nullable<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

impl<T: GodotClass> GodotConvert for Nullable<T> {
    type Via = Option<Gd<T>>;

    fn godot_shape() -> GodotShape {
        Self::Via::godot_shape()
    }
}

impl<T: GodotClass> ToGodot for Nullable<T> {
    type Pass = conv::ByValue;

    fn to_godot(&self) -> Self::Via {
        self.0.clone()
    }
}

impl<T: GodotClass> FromGodot for Nullable<T> {
    fn try_from_godot(object: Self::Via) -> Result<Self, ConvertError> {
        Ok(Self(object))
    }
}

// SAFETY: the only default that is ever given is null, which nobody can change.
unsafe impl<T: GodotClass> GodotImmutable for Nullable<T> {}
