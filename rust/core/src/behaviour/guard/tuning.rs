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
        /// Metres from a point of a tactical path at which a guard makes for the next. More cuts corners out of cover.
        passing_distance: f32 = 0.5,
        /// The severity under which evidence is only odd, and calls for no search.
        odd_severity: f32 = 0.5,
        /// Radians in steps of which a guard looks up or down. With less, its eyes get new orders in every tick.
        pitch_step: f32 = 0.2,
        /// Metres ahead at which a flying guard looks at the ground: as it searches, and otherwise.
        downward_gaze: [f32; 2] = [4.0, 10.0],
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
        /// Seconds after which a roaming guard lays its territory anew, since doors and walls change.
        territory_time: f32 = 20.0,
    }

    /// How a guard looks toward a stimulus and walks over to it.
    INVESTIGATE: InvestigateTuning {
        /// Seconds after which someone who stays in view is worth walking over to, however harmless.
        longest_stare: f32 = 8.0,
        /// Metres short of evidence at which a guard stops, so that it does not stand on a body.
        evidence_distance: f32 = 1.5,
        /// The same for a door, whose leaf needs room to swing.
        door_distance: f32 = 2.0,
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
        /// The multiple of a teammate's radius that has to be clear of the line for an attack to start.
        line_girth_to_start: f32 = 1.35,
        /// The multiple within which a teammate ends an attack. It is over 1, since both move within a tick.
        line_girth_to_stop: f32 = 1.15,
        /// The multiple of `attack_range` within which a guard minds teammates in its line.
        queue_range: f32 = 2.0,
    }

    /// How a guard gets into range under fire.
    ADVANCE: AdvanceTuning {
        /// Metres from the shooter at which a guard without a gun stops using cover, and charges.
        charge_distance: f32 = 5.0,
        /// Metres that a guard has to be out of range for a covered way to be worth its while.
        min_length: f32 = 3.0,
        /// Metres that the shooter has to move for the guard to plan again.
        replan_distance: f32 = 5.0,
        /// Metres from a shelter within which a guard that is to stop there counts as taking cover.
        shelter_reach: f32 = 1.5,
    }

    /// How a flying guard attacks at close quarters.
    SWOOP: SwoopTuning {
        /// Seconds for which it attacks before it climbs away. With less, a game's blow would not land.
        strike_time: f32 = 1.2,
        /// Metres that it flies away, and the most seconds that it takes for that.
        distance: f32 = 4.0,
        max_climb_time: f32 = 2.5,
    }

    /// When a guard hides from a shooter that it cannot get at.
    OUTRANGED: OutrangedTuning {
        /// Seconds after the last hit at which the guard comes out again.
        quiet_time: f32 = 12.0,
        /// The guard looks for a way to the shooter at one think in so many. Each time costs a path.
        thinks_per_review: u32 = 10,
        /// The multiple of `follow_distance` from its leader at which a companion leaves its cover.
        escort_range: f32 = 3.0,
    }

    /// How a guard keeps out of danger.
    EVADE: EvadeTuning {
        /// Metres from a danger's edge beyond which a guard need not test whether it is in danger.
        near_distance: f32 = 3.0,
        /// Metres from a danger's edge within which a guard checks its path.
        detour_distance: f32 = 5.0,
        /// Metres from a danger's edge within which a guard checks each step, and how far ahead it checks.
        edge_distance: f32 = 1.2,
        step_ahead: f32 = 0.2,
        /// A guard that has found no safe way looks again at one think in so many.
        thinks_per_plan: u32 = 4,
        /// Metres between the points at which a path is checked.
        stride: f32 = 0.4,
        /// The most such points on one path.
        max_strides: usize = 600,
        /// Metres that a goal has to move for a detour to be planned again.
        goal_slack: f32 = 2.0,
        /// Seconds after which a guard that waits at a danger's edge gives up on its goal.
        max_wait: f32 = 10.0,
    }

    /// How a companion follows its leader.
    FOLLOW: FollowTuning {
        /// The multiple of `follow_distance` that a companion's leash has, unless the game sets one.
        leash_factor: f32 = 5.0,
        /// Metres a second under which a leader counts as standing.
        min_speed: f32 = 0.3,
        /// Metres a second that a companion adds to its leader's pace for each metre that it lags.
        catch_up_rate: f32 = 1.2,
        /// The multiple of its leader's speed that a companion may go at, even if that is over its `run_speed`.
        max_pace: f32 = 1.3,
        /// Metres between companions in single file.
        file_spacing: f32 = 1.1,
        /// Metres between the rows of the wedge.
        row_spacing: f32 = 1.5,
        /// Radians between each arm of the wedge and the way that the leader has come.
        wedge_angle: f32 = 0.55,
        /// The multiple of its distance in the file within which a companion takes its place in the wedge.
        wedge_range: f32 = 2.0,
        /// Metres ahead of its place in the wedge that a companion makes for.
        aim_ahead: f32 = 1.5,
        /// The multiple of its distance at which a waiting companion sets off. At 1 it would shuffle.
        waiting_slack: f32 = 1.3,
        /// Metres to each side of its leader's way or aim within which a companion is in that.
        lane_width: f32 = 0.9,
        /// Metres from the middle of the lane to which a companion steps.
        sidestep: f32 = 1.4,
        /// Seconds for which a leader has to face a companion before it steps aside. With less, it dodges each glance.
        aim_time: f32 = 0.6,
        /// Seconds for which a companion keeps to a step aside, at most.
        give_way_time: f32 = 1.5,
    }

    /// How a ranged guard shoots and takes cover.
    RANGED: RangedTuning {
        /// The least and the greatest share of `attack_range` from which a guard chooses to shoot.
        stand_off: [f32; 2] = [0.4, 0.9],
        /// The share of `attack_range` within which a guard backs away.
        too_near: f32 = 0.3,
        /// The multiple of a teammate's radius that a new place keeps from its line. Near 1, each shuffle ends an attack.
        planned_girth: f32 = 2.0,
        /// The share of its height at which a guard has its eyes.
        eye_height: f32 = 0.9,
        /// Seconds for which a guard without an attack token stays in the open.
        exposed_time: f32 = 0.7,
        /// Seconds for which a guard waits at its place for a target that it does not see.
        blind_time: f32 = 1.0,
        /// Metres that a guard that is pinned down goes for cover, at most.
        suppressed_cover_radius: f32 = 15.0,
        /// Metres from low cover within which a guard crouches.
        crouch_reach: f32 = 0.6,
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
