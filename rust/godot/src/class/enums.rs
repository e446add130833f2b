//! Enums that GDScript knows by their class: `AlertSystem.AlertState.ALERT`.

use crate::ffi::{ClassEnum, Enumerator};
use godot::meta::error::ConvertError;
use godot::meta::shape::{EnumeratorShape, GodotShape};
use godot::prelude::*;
use godot::register::property::{Export, SimpleVar};
use std::marker::PhantomData;

/// An integer that Godot sees as the enum `E`. Scripts can pass any integer for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EnumValue<E>(pub i64, PhantomData<E>);

impl<E> EnumValue<E> {
    pub const fn new(value: i64) -> Self {
        Self(value, PhantomData)
    }
}

impl<E: ClassEnum> GodotConvert for EnumValue<E> {
    type Via = i64;

    fn godot_shape() -> GodotShape {
        let shape = |&(name, value, _): &Enumerator| EnumeratorShape::new_int(name, value);
        GodotShape::Enum {
            variant_type: VariantType::INT,
            enumerators: E::ENUMERATORS.iter().map(shape).collect(),
            godot_name: Some(format!("{}.{}", E::CLASS, E::NAME).into()),
            is_bitfield: E::IS_BITFIELD,
        }
    }
}

impl<E: ClassEnum> ToGodot for EnumValue<E> {
    type Pass = godot::meta::conv::ByValue;

    fn to_godot(&self) -> i64 {
        self.0
    }
}

impl<E: ClassEnum> FromGodot for EnumValue<E> {
    fn try_from_godot(value: i64) -> Result<Self, ConvertError> {
        Ok(Self::new(value))
    }
}

impl<E: ClassEnum> SimpleVar for EnumValue<E> {}
impl<E: ClassEnum> Export for EnumValue<E> {}

/// Declares the marker type of a class's enum, or with `flags` before its name, of a bitfield.
macro_rules! class_enum {
    (flags $class:ident.$name:ident $body:tt) => { $crate::class::class_enum!(true, $class.$name $body); };
    ($class:ident.$name:ident $body:tt) => { $crate::class::class_enum!(false, $class.$name $body); };
    ($is_bitfield:literal, $class:ident.$name:ident { $($(#[doc = $help:literal])+ $enumerator:ident = $value:expr,)+ }) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct $name;

        // The editor shows no sign of a constant without help, so no test of its pages can.
        const _: () = { $(assert!(!concat!($($help),+).is_empty());)+ };

        impl $crate::ffi::ClassEnum for $name {
            const CLASS: &str = stringify!($class);
            const NAME: &str = stringify!($name);
            const ENUMERATORS: &[(&str, i64, &str)] =
                &[$((stringify!($enumerator), $value as i64, concat!($($help),+))),+];
            const IS_BITFIELD: bool = $is_bitfield;
        }
    };
}
pub(crate) use class_enum;
