//! Declares the numbers that a game cannot set, each beside its unit and its reason.

/// Declares a struct of tuning values, and the one constant of it that the code reads.
macro_rules! tuning {
    ($(
        $(#[$doc:meta])*
        $constant:ident: $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty = $value:expr,)* }
    )*) => { $(
        $(#[$doc])*
        pub(crate) struct $name { $($(#[$field_doc])* pub $field: $type,)* }

        pub(crate) const $constant: $name = $name { $($field: $value,)* };
    )* };
}

pub(crate) use tuning;
