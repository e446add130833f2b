//! The numbers that shape every guard. What a game sets for one guard is in `settings`.
//!
//! The lengths are those of a guard of a person's size, and are multiplied by `Senses::scale`.

use crate::base::tuning;

tuning! {
    /// How a guard takes in stimuli and changes its mode.
    MIND: MindTuning {
        /// Seconds between two thinks. Work that is too costly for every tick waits for one.
        think_interval: f32 = 0.1,
        /// Seconds that a mode lasts at least, unless a graver stimulus comes. With less, modes flicker.
        min_mode_time: f32 = 0.35,
        /// The share of the alert threshold from which a sighting is worth walking over to.
        investigate_alarm: f32 = 1.0 / 3.0,
        /// Seconds after which a stimulus that came while the game had control is dropped.
        stale_age: f64 = 5.0,
        /// Seconds after seeing someone hide in which no sighting overrides that. The detector lags this long.
        hiding_grace: f64 = 0.5,
        /// Metres within which a guard comes to a place where it is to stand.
        stand_tolerance: f32 = 0.25,
        /// Metres within which a small guard has got to any other place. A larger one leaves that to its agent.
        loose_tolerance: f32 = 1.0,
        /// Metres within which a guard can open a hiding spot.
        open_range: f32 = 2.5,
        /// Seconds that it takes to open a hiding spot.
        open_time: f32 = 0.5,
    }

    /// How a guard walks its route and keeps its post.
    PATROL: PatrolTuning {
        /// Seconds for which a guard that is back at its post turns to face as it first did.
        turn_time: f32 = 3.0,
        /// Metres that a guard without a route can be from its post before it walks back. With less, one that
        /// has made room for another walks straight back into its way.
        post_slack: f32 = 1.0,
        /// Seconds between the tries of a guard that cannot get back to its post. Each costs a path.
        retry_time: f32 = 3.0,
        /// Seconds for which a guard stands after a leg that it could not walk, before it skips the waypoint.
        blocked_time: f32 = 0.5,
        /// Metres that a guard can be pushed from its only waypoint before it walks back.
        post_radius: f32 = 3.0,
        /// Radians per second at which a guard looks around at a waypoint, at most.
        sweep_speed: f32 = 1.2,
        /// Seconds that one look to both sides takes at least.
        min_sweep_period: f32 = 4.0,
    }

    /// How a guard looks toward a stimulus and walks over to it.
    INVESTIGATE: InvestigateTuning {
        /// Seconds after which someone who stays in view is worth walking over to, however harmless.
        longest_stare: f32 = 8.0,
        /// Metres short of evidence at which a guard stops, so that it does not stand on a body.
        evidence_distance: f32 = 1.5,
        /// Metres within which a guard does not face the place. Any nearer, it would spin.
        min_look_distance: f32 = 0.3,
    }

    /// How a guard searches.
    SEARCH: SearchTuning {
        /// The share of `search_time` that is spent on a stimulus that came to nothing.
        brief_share: f32 = 0.25,
        /// Seconds for which a guard keeps running after a chase, since its target may be running too.
        run_time: f32 = 8.0,
        /// Seconds that the intruder is taken to have had since leaving evidence, which does not say.
        evidence_age: f64 = 60.0,
        /// Seconds for which a guard keeps to a place that it has picked. With less, it dithers.
        commit_time: f32 = 1.2,
        /// Seconds for which a guard holds a glance to the side.
        glance_time: f32 = 0.9,
        /// Seconds for which a guard looks ahead between two glances.
        glance_rest: f32 = 0.9,
        /// The cosine of the widest angle between a glance and the way that the guard faces.
        min_glance_cosine: f32 = 0.15,
        /// Radians: the whole range of turns that a guard with nowhere to go makes at random.
        idle_turn_range: f32 = 4.0,
    }

    /// How a guard chases and attacks.
    COMBAT: CombatTuning {
        /// Metres above a guard's feet from which its target counts as standing on something.
        perch_height: f32 = 0.3,
        /// The multiple of `attack_range` within which an attack starts.
        attack_start: f32 = 1.05,
        /// The multiple of `attack_range` beyond which an attack ends. Near `attack_start`, attacks flicker.
        attack_end: f32 = 1.3,
        /// Seconds after which a stimulus no longer says where the target is.
        cold_age: f64 = 1.2,
        /// Seconds for which a guard holds an attack token before using it, so that the last holder has stopped.
        token_handover: f32 = MIND.min_mode_time + 0.1,
        /// Seconds for which a guard keeps one place in the ring of those who wait to attack.
        ring_time: f32 = 3.0,
        /// Metres by which the ring lies beyond `attack_range`.
        ring_margin: f32 = 2.5,
        /// Metres between neighbours along the ring.
        ring_spacing: f32 = 1.6,
        /// Radians between neighbours along the ring, at most.
        max_ring_angle: f32 = 0.5,
        /// Metres behind the ring at which guards line up in a corridor or a side view.
        queue_offsets: [f32; 3] = [1.3, 2.6, 3.9],
        /// Metres beyond `attack_range` within which a guard takes a place in the fight, and stops just running.
        engage_margin: f32 = 7.5,
        /// Seconds for which a guard stands at the end of its way before it takes a place in the ring.
        dead_end_time: f32 = 1.0,
        /// Metres that an unreachable target has to move before the guard tries to follow it again.
        retry_distance: f32 = 1.0,
        /// Metres from the last known position at which a guard starts to search.
        search_distance: f32 = 1.5,
        /// The same, when another guard is searching there. With less, all would crowd onto one spot.
        join_search_distance: f32 = 12.0,
        /// The share of `search_time` that is spent looking for others once the target is down.
        after_fight_share: f32 = 0.25,
        /// Metres per second: the slowest rise or fall of a target that is taken for a ride on a lift.
        min_lift_speed: f32 = 0.3,
        /// Seconds after losing sight of a rider in which the guard works out where the lift goes.
        lift_guess_time: f64 = 1.0,
        /// Metres from the end of a ride within which the landing is looked for.
        landing_reach: f32 = 5.0,
    }

    /// How a ranged guard shoots and takes cover.
    RANGED: RangedTuning {
        /// The least and the greatest share of `attack_range` from which a guard chooses to shoot.
        stand_off: [f32; 2] = [0.4, 0.9],
        /// The share of `attack_range` within which a guard backs away.
        too_near: f32 = 0.3,
        /// Seconds for which a guard shoots from one place, at least.
        volley_time: f32 = 3.0,
        /// Seconds for which a guard without an attack token stays in the open.
        exposed_time: f32 = 0.7,
        /// Seconds for which a guard waits at its place for a target that it does not see.
        blind_time: f32 = 1.0,
        /// Seconds for which a guard stays in cover, at least.
        cover_time: f32 = 1.2,
        /// Metres that a guard goes for cover, at most.
        cover_radius: f32 = 5.0,
    }

    /// How a civilian flees.
    FLEE: FleeTuning {
        /// Metres that a civilian runs for help, at most.
        help_range: f32 = 80.0,
        /// Metres from a guard within which a civilian tells it.
        earshot: f32 = 2.5,
        /// Metres that a civilian puts between itself and the threat.
        distance: f32 = 14.0,
        /// Seconds for which a civilian stands at the end of a run.
        rest_time: f32 = 5.0,
        /// Seconds after a stimulus in which a threat that is near sends the civilian on without a rest.
        fright_time: f64 = 1.0,
    }

    /// How a guard gets out of a jam or a corner.
    STALL: StallTuning {
        /// Metres within which a guard counts as not having moved.
        radius: f32 = 0.7,
        /// Seconds of not moving after which a guard steps away. With less, its agent would never get to report that it is blocked.
 time: f32 = 8.0,
        /// The least and the most metres that a guard steps away.
        step: [f32; 2] = [1.2, 2.5],
        /// Seconds that a guard gives a try before it goes on with what it was doing.
 try_time: f32 = 1.5,
    }
}
