//! The salted reference by which edges, links and routes name a floor.

/// A reference to a floor. After a rebake it names the same floor or nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FloorId {
    pub(crate) index: u32,
    pub(crate) salt: u32,
}
