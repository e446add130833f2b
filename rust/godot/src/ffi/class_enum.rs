//! Describes a class's enum in the form that is registered with the engine.

/// One constant of an enum: its name, its value and its help.
pub type Enumerator = (&'static str, i64, &'static str);

pub trait ClassEnum: Copy + 'static {
    const CLASS: &str;
    const NAME: &str;
    const ENUMERATORS: &[Enumerator];
    const IS_BITFIELD: bool;
}
