//! Names tiles and rectangles of them.

/// The greatest index of a tile along either axis. Beyond it, the tile's cells could not be counted in 32
/// bits.
pub(super) const MAX_INDEX: i32 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TileKey {
    pub x: i32,
    pub z: i32,
}

impl TileKey {
    /// Returns the neighbour on a side. The sides from 0 to 3 are -X, +Z, +X and -Z.
    pub fn beside(self, side: u8) -> Self {
        let (x, z) = [(-1, 0), (0, 1), (1, 0), (0, -1)][side as usize];
        Self { x: self.x + x, z: self.z + z }
    }

    /// Returns the square of tiles within `rings` of this one.
    pub fn around(self, rings: i32) -> TileRange {
        let corner = |by: i32| Self { x: self.x + by, z: self.z + by };
        TileRange { low: corner(-rings), high: corner(rings) }
    }

    pub fn distance_squared(self, other: Self) -> u64 {
        u64::from(self.x.abs_diff(other.x)).pow(2) + u64::from(self.z.abs_diff(other.z)).pow(2)
    }
}

/// A rectangle of tiles, which includes both its corners.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TileRange {
    pub low: TileKey,
    pub high: TileKey,
}

impl TileRange {
    pub const ALL: Self = Self {
        low: TileKey { x: -MAX_INDEX, z: -MAX_INDEX },
        high: TileKey { x: MAX_INDEX, z: MAX_INDEX },
    };

    pub fn count(&self) -> u64 {
        (u64::from(self.high.x.abs_diff(self.low.x)) + 1)
            * (u64::from(self.high.z.abs_diff(self.low.z)) + 1)
    }

    pub fn contains(&self, key: TileKey) -> bool {
        (self.low.x..=self.high.x).contains(&key.x) && (self.low.z..=self.high.z).contains(&key.z)
    }

    /// The least range that holds both.
    pub fn union(self, other: Self) -> Self {
        let low = TileKey { x: self.low.x.min(other.low.x), z: self.low.z.min(other.low.z) };
        let high = TileKey { x: self.high.x.max(other.high.x), z: self.high.z.max(other.high.z) };
        Self { low, high }
    }

    /// Returns the tiles that are in both ranges, or `None` if there are none.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let low = TileKey { x: self.low.x.max(other.low.x), z: self.low.z.max(other.low.z) };
        let high = TileKey { x: self.high.x.min(other.high.x), z: self.high.z.min(other.high.z) };
        (low.x <= high.x && low.z <= high.z).then_some(Self { low, high })
    }

    pub fn keys(self) -> impl Iterator<Item = TileKey> {
        (self.low.z..=self.high.z)
            .flat_map(move |z| (self.low.x..=self.high.x).map(move |x| TileKey { x, z }))
    }
}
