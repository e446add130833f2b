//! The numbers of a search that a game cannot set.

use crate::base::tuning;

tuning! {
    /// How the odds are spread, cleared and followed.
    OCCUPANCY: OccupancyTuning {
        /// Metres between cells. With more, a searcher would miss the space behind a crate.
        spacing: f32 = 1.5,
        /// On open ground the cells are spread more thinly, to keep to about this many.
        max_cells: f32 = 1200.0,
        /// Metres per second that the target is taken to run at least. One seen standing may have run since.
        min_speed: f32 = 3.5,
        /// Metres per second that the target is taken to run at most.
        max_speed: f32 = 10.0,
        /// Seconds of the target's running that the map covers.
        horizon: f32 = 11.0,
        /// Metres of path that the map covers at most, which bounds the flood's cost.
        max_reach: f32 = 60.0,
        /// Metres that the map covers at most in a level without a navigation map, where each cell costs a ray.
        mapless_reach: f32 = 24.0,
        /// Seconds of the target's running over which the odds fall to about a third.
        fall_off: f32 = 10.0,
        /// Seconds in which a cell that was seen empty becomes as likely as it was. After that it gets likelier still.
        regrowth_time: f32 = 180.0,
        /// Seconds since which a roaming guard is taken not to have seen a place, at most.
        max_staleness: f32 = 1000.0,
        /// Metres of path that a roaming guard's territory covers at most.
        max_territory: f32 = 250.0,
        /// The logarithm of how much likelier a cell is for lying straight ahead of the target.
        ahead_bias: f32 = 1.6,
        /// How many times likelier a cell by a wall is than one on open floor.
        wall_weight: f32 = 1.3,
        /// How many times likelier a hiding spot is than a cell on open floor.
        hiding_spot_weight: f32 = 12.0,
        /// The share of an agent's height at which a cell has to be seen, since the target may crouch.
        crouch_height: f32 = 0.4,
        /// The share of a detector's range within which a guard is sure that a cell is empty.
        sure_range: f32 = 0.9,
        /// Seconds for which a cell that was seen is not gone to again.
        revisit_time: f32 = 6.0,
        /// The most rays that one look casts. The other cells wait for later looks.
        rays_per_look: usize = 64,
        /// Metres: the side of the blocks whose cells one visit is taken to reveal together.
        block_size: f32 = 9.0,
        /// Metres that searchers keep between their goals. With less, they walk in a pack.
        searcher_spacing: f32 = 12.0,
        /// Metres that any walk counts for besides its length. With less, a searcher only takes tiny steps.
        trip_cost: f32 = 16.0,
        /// Metres that a quarter turn counts for. With less, a searcher keeps doubling back.
        turn_cost: f32 = 8.0,
    }
}
