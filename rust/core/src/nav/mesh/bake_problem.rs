//! Why some of a tile's ground was left out.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BakeProblem {
    TooManyTerrains,
    TooTall,
    TooManyStoreys,
    TooIntricate,
    Failed,
}

impl BakeProblem {
    /// Returns the words of a warning that come after "the tile".
    pub fn description(self) -> &'static str {
        match self {
            Self::TooManyTerrains => {
                "has more than 62 different terrains, and the rest were left out"
            }
            Self::TooTall => {
                "has ground that rises without a break for more than 8,000 times cell_height, and the rest was left out. Raise cell_height"
            }
            Self::TooManyStoreys => {
                "has more than 62 connected storeys, and the higher ones were left out"
            }
            Self::TooIntricate => {
                "has too many separate pieces of floor, and some were left out. Lower tile_size"
            }
            Self::Failed => "could not be baked. Lower tile_size",
        }
    }
}
