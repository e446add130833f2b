//! The records of the current version, which `docs/saving.md` describes field by field.
//!
//! These names are what games have stored, so they stay when the code that they describe is renamed.
//! Nodes are paths from the saved root.

use super::number::{Number, Point};
use super::packed_cells;
use crate::agent::movement::{Failure, Locomotion};
use crate::behaviour::guard::{Cause, Mode};
use crate::behaviour::{News, Source};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::collections::BTreeMap;

/// Gives each variant of one of the simulation's enums the name that it is stored under.
macro_rules! stored_names {
    ($($name:ident { $($variant:ident = $text:literal,)* })*) => { $(
        const _: () = {
            type Original = $name;

            #[derive(Serialize, Deserialize)]
            #[serde(remote = "Original")]
            enum Stored { $(#[serde(rename = $text)] $variant,)* }

            impl Serialize for $name {
                fn serialize<S: Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
                    Stored::serialize(self, writer)
                }
            }

            impl<'de> Deserialize<'de> for $name {
                fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
                    Stored::deserialize(reader)
                }
            }
        };
    )* };
}

stored_names! {
    Source { Noise = "noise", Squad = "squad", Sight = "sight", }
    Failure { Unreachable = "unreachable", Blocked = "blocked", }
    News { Stimulus = "stimulus", Reset = "reset", }
    Mode {
        Patrol = "patrol", Look = "look", Investigate = "investigate", Chase = "chase", Search = "search",
        GoHome = "go_home", Attack = "attack", Flee = "flee", Down = "down", Manual = "manual",
        Evade = "evade", Follow = "follow",
    }
    Cause {
        Noise = "noise", Told = "word", Report = "report", Sight = "sight", Evidence = "evidence",
        HidingSpot = "hiding_spot", Order = "order", Oddity = "oddity", OpenDoor = "open_door",
    }
}

/// The stage of a guard's mode. `guard.rs` says what each means in each mode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StoredStage {
    #[default]
    Approach,
    Linger,
    Balk,
    Sweep,
    Circle,
    Aim,
    Duck,
    Tell,
    Run,
    Advance,
    PullUp,
}

/// A field that has its default is left out, and one that is left out has its default.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

macro_rules! records {
    ($($(#[$doc:meta])* $name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty,)* })*) => { $(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        pub struct $name { $($(#[$attribute])* pub $field: $type,)* }
    )* };
}

records! {
    /// `root` is the root's own path in the tree, if some path leads out of the root.
    Save { version: Number, #[serde(skip_serializing_if = "Option::is_none")] root: Option<String>, nodes: BTreeMap<String, Saved>, #[serde(default, skip_serializing_if = "is_default")] dangers: Vec<Danger>, }
    /// One node; it has the one part that suits its class.
    Saved {
        #[serde(skip_serializing_if = "Option::is_none")] detector: Option<Detector>,
        #[serde(skip_serializing_if = "Option::is_none")] alert: Option<Alert>,
        #[serde(skip_serializing_if = "Option::is_none")] squad: Option<Squad>,
        #[serde(skip_serializing_if = "Option::is_none")] mover: Option<Mover>,
        #[serde(skip_serializing_if = "Option::is_none")] door: Option<Door>,
        #[serde(skip_serializing_if = "Option::is_none")] guard: Option<Guard>,
        #[serde(skip_serializing_if = "Option::is_none")] hiding_spot: Option<HidingSpot>,
        #[serde(skip_serializing_if = "Option::is_none")] horde: Option<Horde>,
        #[serde(skip_serializing_if = "Option::is_none")] target: Option<Target>,
    }
    Detector { next_update: Number, next_extra_update: Option<Number>, tracks: Vec<Track>, }
    /// A target that is neither in sight nor detected is only remembered.
    Track { target: String, position: Point, velocity: Point, in_sight: bool, detected: bool, unchanged_for: Number, seen_ago: Number, }
    Alert { level: Number, since_stimulus: Number, hearsay: bool, memory: Option<Memory>, source: Option<Source>, #[serde(default)] suspects: Vec<Suspect>, news: Option<News>, #[serde(default, skip_serializing_if = "is_default")] threats: Threats, }
    Threats { fighting: bool, focus_left: Number, hits: Vec<Hits>, out_of_reach: Option<(String, Number)>, }
    Hits { memory: Memory, damage: Number, distance: Number, }
    /// It has a level unless one counts for all.
    Suspect { target: Option<String>, level: Option<Number>, since_stimulus: Number, }
    Memory { position: Point, velocity: Point, target: Option<String>, age: Number, }
    Squad { calls: Vec<Call>, alerted: Vec<String>, search_center: Option<Point>, searched: Vec<Point>, claims: BTreeMap<String, Point>, alarmed: bool, watch: Option<Watch>, }
    Call { caller: String, wait: Number, memory: Option<Memory>, #[serde(skip_serializing_if = "Option::is_none")] origin: Option<Point>, #[serde(skip_serializing_if = "Option::is_none")] listeners: Option<Vec<String>>, #[serde(default, skip_serializing_if = "is_default")] hit: bool, }
    Mover {
        target: Option<String>, position: Option<Point>, reached: bool, lean: Option<Number>, home: Option<Point>, going_home: bool, #[serde(skip_serializing_if = "Option::is_none")] link: Option<Crossing>,
        #[serde(skip_serializing_if = "Option::is_none")] failure: Option<Failure>, #[serde(skip_serializing_if = "Option::is_none")] squad_lean: Option<Number>,
        #[serde(skip_serializing_if = "Option::is_none")] locomotion: Option<Locomotion>,
    }
    /// A generated link has no node.
    Crossing { node: Option<String>, kind: Number, from: Point, to: Point, via: Option<[Point; 2]>, travelled: Number, }
    Door { open: bool, locked: bool, found_shut: bool, swing_left: Option<Number>, #[serde(default, skip_serializing_if = "is_default")] opener: Option<String>, }
    HidingSpot { occupant: Option<String>, }
    Target { is_evidence: bool, }

    // From here on, lengths are metres in 2D too.
    /// A member is its id, its place, the angle that it faces, and the number of the target that it has reached or -1.
    /// One that is thrown has an id, a velocity, and whether it slides. One that is on a link has an id and a crossing.
    /// A condition is an id, a health, a speed scale and a colour. A member without one has the horde's `health`.
    Horde { targets: Vec<Option<String>>, era: Number, members: Vec<[Number; 6]>, thrown: Vec<(Number, Point, bool)>, #[serde(default)] on_links: Vec<(Number, Crossing)>,
        #[serde(default)] health: Option<Number>, #[serde(default)] conditions: Vec<(Number, Number, Number, [Number; 4])>, }
    /// `leader` is empty for a guard that has none. A state without the field leaves the guard's leader as it is.
    Guard { mind: Mind, watch: Option<Watch>, has_begun: bool, #[serde(default, skip_serializing_if = "is_default")] leader: Option<String>, #[serde(default, skip_serializing_if = "is_default")] former_leader: Option<String>, }
    /// `witness` is a guard's character in the same world.
    Danger { witness: String, is_2d: bool, source: Option<String>, center: Point, velocity: Point, radius: Number, time_left: Number, noticed_by: Vec<String>, }
    Mind {
        mode: Mode, mode_time: Number, stage: StoredStage, stage_time: Number, lead: Option<Lead>, goal: Option<Point>, bound_for: Option<Point>, look: Option<Point>,
        subject: Option<String>, stood_at: Point, stood_for: Number, way_out: Option<Point>, is_away: bool, has_chased: bool, post_facing: Option<Point>, waypoint: Number, is_backward: bool,
        luck: Number, search: Option<Number>, search_left: Number, caution_left: Number, pulse: Number, pulses: Number, look_left: Number,
        #[serde(default, skip_serializing_if = "is_default")] way: Vec<(Point, bool)>,
        #[serde(default, skip_serializing_if = "is_default")] advanced_on: Option<Point>,
        #[serde(default, skip_serializing_if = "is_default")] low_cover: bool,
        #[serde(default, skip_serializing_if = "is_default")] evasion: Option<Evasion>,
        #[serde(default, skip_serializing_if = "is_default")] suppression: Option<Suppression>,
        #[serde(default, skip_serializing_if = "is_default")] detour: Option<Detour>,
        #[serde(default, skip_serializing_if = "is_default")] territory: Option<SearchMap>,
        #[serde(default, skip_serializing_if = "is_default")] leashed: bool,
    }
    /// A way is its points, each with whether it is a shelter.
    Evasion { way: Vec<(Point, bool)>, time: Number, }
    Suppression { time_left: Number, cover: Option<Point>, low_cover: bool, }
    Detour { goal: Point, way: Vec<(Point, bool)>, dead_end: bool, waited: Number, }
    Lead { memory: Memory, cause: Cause, alarm: Number, is_new: bool, #[serde(default, skip_serializing_if = "is_default")] search_time: Option<Number>, }
    Watch { searches: Vec<SearchMap>, next_search: Number, evidence: Vec<String>, since_evidence: Option<Number>, since_hunt: Option<Number>, attackers: Vec<Attacker>, #[serde(default, skip_serializing_if = "is_default")] fire: Option<Fire>, }
    Fire { since_hit: Number, phase: Number, guards: Vec<String>, }
    Attacker { guard: String, target: String, distance: Number, held_for: Number, unused_for: Number, #[serde(default)] longest_wait: Number, }
    /// A cell is its place, its delay, its weight, and the age at which it was cleared or -1.
    SearchMap { id: Number, origin: Point, age: Number, unused_for: Number, #[serde(with = "packed_cells")] cells: Vec<[Number; 6]>, spots: Vec<(Number, String)>, claims: Vec<(String, Point)>, }
}

impl Saved {
    /// Whether the entry only says what holds of nearly every node, so that nothing is lost without it.
    pub fn is_optional(&self) -> bool {
        self.target == Some(Target::default())
    }
}
