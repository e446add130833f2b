use super::ProwlRoute;
use crate::bridge::guards::GuardNode;
use crate::class::rules::{Any, Named, Within};
use crate::class::{EnumValue, Shared, class_enum, node_from, properties};
use crate::nodes::alert::AlertSquad;
use crate::nodes::node_class;
use godot::prelude::*;
use prowl_core::behaviour::guard as mind;

/// Decides what a 2D or 3D character does: it patrols, looks, investigates, chases, attacks, searches and goes home.
///
/// Make it a child of the character, beside an `AlertSystem` that lists the detectors, a pursuit agent and,
/// if you like, a flank tactic. The game supplies the model, the weapon and the damage.
///
/// A script that extends it can define `_enter_mode(mode)`, `_exit_mode(mode)` and `_update_mode(mode, delta)`.
/// If the last returns true, it has replaced what the guard would do in that tick.
#[derive(GodotClass)]
#[class(tool, base = Node)]
pub struct ProwlGuard {
    state: Shared<GuardNode>,
    base: Base<Node>,
}

class_enum!(ProwlGuard.Mode {
    /// It walks its route, or keeps its post.
    PATROL = mind::Mode::Patrol,
    /// It has stopped, and looks toward what it noticed.
    LOOK = mind::Mode::Look,
    /// It walks to what it has noticed, and examines the place.
    INVESTIGATE = mind::Mode::Investigate,
    /// It runs after its target, or to where that was last known to be.
    CHASE = mind::Mode::Chase,
    /// It looks wherever its target may have gone.
    SEARCH = mind::Mode::Search,
    /// It walks back to its route or post.
    GO_HOME = mind::Mode::GoHome,
    /// Its target is in range and in sight.
    ATTACK = mind::Mode::Attack,
    /// A civilian runs to a guard, and then away.
    FLEE = mind::Mode::Flee,
    /// It has been knocked out.
    DOWN = mind::Mode::Down,
    /// The game has taken control.
    MANUAL = mind::Mode::Manual,
    /// It gets clear of a danger, and then goes on with what it was doing.
    EVADE = mind::Mode::Evade,
    /// It has nothing else to do, and follows its `leader`.
    FOLLOW = mind::Mode::Follow,
});

class_enum!(ProwlGuard.Role {
    /// It runs up to its target.
    MELEE = mind::Role::Melee,
    /// It keeps its distance and uses cover.
    RANGED = mind::Role::Ranged,
    /// It flees and tells a guard.
    CIVILIAN = mind::Role::Civilian,
});

class_enum!(ProwlGuard.Remark {
    /// Something that it has seen makes it look, chase or flee.
    SAW = mind::Remark::Saw,
    /// Something that it has heard makes it look, chase or flee.
    HEARD = mind::Remark::Heard,
    /// It has lost its target, and starts to search.
    LOST = mind::Remark::Lost,
    /// It has noticed evidence.
    FOUND_BODY = mind::Remark::FoundBody,
    /// Its search has ended, or it has broken off a chase at the end of its leash.
    GAVE_UP = mind::Remark::GaveUp,
    /// It has noticed that it is in danger.
    DANGER = mind::Remark::Danger,
    /// It has noticed something slight that is out of place, such as an open door.
    ODD = mind::Remark::Odd,
});

#[godot_api]
impl ProwlGuard {
    /// What `get_mode` gives has changed.
    #[signal]
    fn mode_changed(mode: EnumValue<Mode>);

    /// `target` is in range and in sight: start swinging or shooting.
    #[signal]
    fn attack_started(target: Gd<Node>);

    /// Follows each `attack_started`.
    #[signal]
    fn attack_ended();

    /// It has come to a `ProwlWaypoint` or `ProwlWaypoint2D`, and any wait there begins.
    #[signal]
    fn waypoint_reached(waypoint: Gd<Node>);

    /// It is the first of its squad to notice a body or other evidence.
    #[signal]
    fn evidence_found(node: Gd<Node>);

    /// It has got to the evidence or the door that it found: the cue to relight a lamp or wake a sleeper.
    #[signal]
    fn evidence_reached(node: Gd<Node>);

    /// It has opened a `ProwlHidingSpot` or `ProwlHidingSpot2D`.
    #[signal]
    fn hiding_spot_checked(spot: Gd<Node>);

    /// A cue for a voice line.
    #[signal]
    fn remarked(reason: EnumValue<Remark>);

    /// What it is doing.
    #[func]
    fn get_mode(&self) -> EnumValue<Mode> {
        EnumValue::new(self.state.mode() as i64)
    }

    /// Whom it is after, or null.
    #[func]
    fn get_target(&self) -> Option<Gd<Node>> {
        node_from(self.state.get().guard.borrow().mind.target()?)
    }

    /// Whether it is within `caution_time` of an alarm or of evidence.
    #[func]
    fn is_cautious(&self) -> bool {
        self.state.get().guard.borrow().mind.is_cautious()
    }

    /// Whether it is behind cover or on its way there: the time for a ranged guard to reload.
    #[func]
    fn is_taking_cover(&self) -> bool {
        self.state.get().guard.borrow().mind.is_taking_cover()
    }

    /// Whether it is at cover that hides it only if it crouches.
    #[func]
    fn is_crouching(&self) -> bool {
        self.state.get().guard.borrow().mind.is_crouching()
    }

    /// Tells it that it was hit. It and its squad are alerted and learn where `attacker` is, whose threat grows by
    /// `amount`. A hit from its own side or its leader is ignored. `attacker` may be null or freed.
    #[func(gd_self)]
    fn report_hit(this: Gd<Self>, attacker: Variant, #[opt(default = 1.0)] amount: f64) {
        let state = this.bind().state.clone();
        state.report_hit(&attacker, amount);
    }

    /// Pins it down: it gets to the nearest cover and stays there for this long, without attacking. 0 lets it go.
    #[func(gd_self)]
    fn suppress(this: Gd<Self>, seconds: f64) {
        let state = this.bind().state.clone();
        state.suppress(seconds);
    }

    /// Sends it to a global `Vector3` or `Vector2`, to search there with no alarm. A `search_time` of 0 is its own.
    #[func(gd_self)]
    fn investigate(this: Gd<Self>, position: Variant, #[opt(default = 0.0)] search_time: f64) {
        let state = this.bind().state.clone();
        state.investigate(&position, search_time);
    }

    /// Makes it `DOWN`: it senses nothing, its unsent call is cancelled, and its body is evidence.
    #[func(gd_self)]
    fn knock_out(this: Gd<Self>) {
        let state = this.bind().state.clone();
        state.change_mode(mind::Mode::Down);
    }

    /// Undoes `knock_out`. It goes home, on edge.
    #[func(gd_self)]
    fn wake_up(this: Gd<Self>) {
        let state = this.bind().state.clone();
        state.resume_from(mind::Mode::Down);
    }

    /// Makes it `MANUAL`: it stops, and leaves its agent to the game. Its senses go on.
    #[func(gd_self)]
    fn take_control(this: Gd<Self>) {
        let state = this.bind().state.clone();
        state.order("take_control", mind::Mode::Manual as i64);
    }

    /// Undoes `take_control`. It acts on what it has sensed in the last few seconds, or goes home.
    #[func(gd_self)]
    fn release_control(this: Gd<Self>) {
        let state = this.bind().state.clone();
        state.resume_from(mind::Mode::Manual);
    }

    /// Ends the present mode. If it has sensed nothing, it looks or searches where it stands. The next stimulus changes it as usual.
    #[func(gd_self)]
    fn change_mode(this: Gd<Self>, mode: EnumValue<Mode>) {
        let state = this.bind().state.clone();
        state.order("change_mode", mode.0);
    }

    /// Says in a sentence what it is doing and why.
    #[func]
    fn explain(&self) -> GString {
        GString::from(&self.state.explain())
    }
}

properties! { ProwlGuard;
    "" {
        /// If off, it does nothing and leaves the nodes beside it alone.
        enabled: bool = Any;
        /// If on, it does not think while `set_physics_process(false)` has stopped its parent.
        pauses_with_parent: bool = Any;
        /// What it does about an enemy.
        role(custom): EnumValue<Role> = Named;
        /// Without one it keeps the post where it first stood, facing as it did.
        route(custom): Option<Gd<ProwlRoute>> = Any;
        /// The index of the waypoint that it starts with. Give guards that share a route different ones.
        first_waypoint: i64 = Within::positive(16.0, "");
        /// It adds its character to the squad's `members`.
        squad(custom): Option<Gd<AlertSquad>> = Any;
    }
    "Body" {
        /// 0 is 1.5 m/s, or 60 px/s in 2D.
        walk_speed: f64 = Within::positive(200.0, "");
        /// 0 is 3.5 m/s, or 150 px/s in 2D.
        run_speed: f64 = Within::positive(400.0, "");
        /// 0 is 1.5 m or 40 px, and for a ranged guard 10 m or 250 px.
        attack_range: f64 = Within::positive(400.0, "");
    }
    "Patience" {
        /// How long it looks toward something before it walks over or goes on.
        look_time: f64 = Within::positive(10.0, "s");
        /// How long it searches after a chase or evidence, from when it gets there. After a noise or a glimpse
        /// it searches for a quarter of that.
        search_time: f64 = Within::positive(120.0, "s");
        /// After an alarm or evidence, its suspicion rises twice as fast for this long.
        caution_time: f64 = Within::positive(300.0, "s");
    }
    "Shooting" {
        /// How long a ranged guard shoots before it hides, on average.
        fire_time: f64 = Within::positive(20.0, "s");
        /// How long it then stays in cover, on average. At 0 it stands and shoots.
        cover_time: f64 = Within::positive(20.0, "s");
    }
    "Following and Roaming" {
        /// With nothing else to do it follows this character, whom it never suspects.
        leader(custom): Option<Gd<Node>> = Any;
        /// How far it keeps from its leader. 0 is 3 m or 96 px.
        follow_distance: f64 = Within::positive(400.0, "");
        /// It breaks off a chase this far from its leader, route or post. 0 is no limit, or five follow distances with a leader.
        leash_distance: f64 = Within::positive(2000.0, "");
        /// Above 0 and with no route, it patrols the places within this walk of its post that it has not seen for longest.
        roam_radius: f64 = Within::positive(2000.0, "");
    }
    "Debug" {
        /// Draws where it thinks that its target may be, its way, its cover, the dangers that it knows of, and its glance.
        show_debug: bool = Any;
    }
}
node_class!(ProwlGuard<GuardNode>: Node, NodeNotification);
