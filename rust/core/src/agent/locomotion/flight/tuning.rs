//! The numbers that shape every flight. Lengths are multiples of the flier's radius, unless they say otherwise.

use crate::base::tuning;

tuning! {
    /// How a flier follows its path.
    FLIGHT: FlightTuning {
        /// Seconds between two looks along the path. With more, a flier flies up to corners that it could cut.
        review_time: f32 = 0.15,
        /// The fewest seconds between two plans for one goal, and the same while that cannot be reached.
        replan_time: [f32; 2] = [0.3, 0.8],
        /// The distance from a corner at which the flier makes for the next.
        passing_distance: f32 = 0.4,
        /// How far a flier with a limited gait may swing out in a turn. With more, it brakes less and scrapes walls.
        swing: f32 = 1.5,
        /// The share of the way left by which a goal may move before a path that keeps a height is planned again.
        hover_slack: f32 = 0.25,
        /// The most corners that are added to a path to follow its goal, before it is planned again.
        max_additions: u8 = 2,
        /// The distance that counts as progress.
        progress: f32 = 2.0,
        /// How many `stuck_time`s without progress make a flier blocked.
        blocked_after: f32 = 3.0,
        /// The share of its wish under which a flier counts as held up.
        held_share: f32 = 0.3,
        /// Seconds for which a flier has to be held up before it insists on its right of way.
        patience: f32 = 0.25,
        /// The height over the ground at which a flier has landed.
        landed_height: f32 = 1.8,
        /// Seconds in which a flier without a goal rises most of the way to its `hover_height`.
        rise_time: f32 = 0.4,
        /// Seconds without getting nearer after which a flier waits behind others that are at its goal.
        queue_after: f32 = 0.75,
        /// Seconds in which a shove dies away.
        shove_time: f32 = 0.5,
        /// The share of its speed at which a flier can move in any direction, whichever way it points.
        creep_share: f32 = 0.2,
        /// How far beyond a corner the path counts toward the turn there, since corners come in pairs round a wall.
        turn_length: f32 = 4.0,
    }

    /// How a flier keeps off walls.
    WALLS: WallTuning {
        /// The distance that the flier's middle keeps from colliders. It is under the map's, or paths could not be flown.
        clearance: f32 = 1.012,
        /// The distance within which colliders are looked for. With more, each look costs more and lasts longer.
        reach: f32 = 3.0,
        /// Seconds for which a look lasts at most, since a platform may come near.
        lease: f32 = 0.2,
        /// Radii a second at which a flier that is too near to something backs off.
        push_speed: f32 = 6.0,
        /// The distance from a surface within which a flier's middle counts as sunk in that.
        sunk_depth: f32 = 0.25,
    }

    /// How fliers avoid each other. A distance between two is a multiple of their summed radii.
    AVOIDANCE: AvoidanceTuning {
        /// Seconds ahead within which a collision is avoided. More makes a swarm timid.
        time_horizon: f32 = 0.5,
        /// The distance that two fliers try to keep.
        margin: f32 = 1.1,
        /// The distance within which two fliers slide along each other.
        contact: f32 = 1.35,
        /// The distance within which a flier counts as close behind another.
        queue_distance: f32 = 1.6,
        /// The share of its speed by which a flier bears aside for one that comes the other way, so that lanes form.
        keep_right: f32 = 0.3,
        /// How many times more of the avoiding is left to the one that gives way.
        right_of_way: f32 = 20.0,
        /// Seconds for which a flier backs out of a jam, and by which each that is behind it does so for less.
        retreat_time: f32 = 1.0,
        retreat_decay: f32 = 0.12,
        /// Seconds for which fliers that are bound the same way have to be wedged at a wall, before one backs out.
        wedge_time: f32 = 0.7,
    }
}
