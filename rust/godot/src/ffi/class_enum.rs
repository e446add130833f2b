//! Describes a class's enum in the form that is registered with the engine.

/// One constant of an enum: its name, its value and its help.
pub type Enumerator = (&'static str, i64, &'static str);

pub trait ClassEnum: Copy + 'static {
    /// The name of the class that the enum belongs to.
    const CLASS: &str;
    const NAME: &str;
    const ENUMERATORS: &[Enumerator];
    /// Whether the constants are flags that can be combined.
    const IS_BITFIELD: bool;
}
