//! An enum as the engine is told of it.

/// One name of an enum, with its value and help.
pub type Enumerator = (&'static str, i64, &'static str);

pub trait ClassEnum: Copy + 'static {
    const CLASS: &str;
    const NAME: &str;
    const ENUMERATORS: &[Enumerator];
    const IS_BITFIELD: bool;
}
