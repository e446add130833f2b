//! The saved state: its format, and a reader that takes all of it or none.
//!
//! Every number is read as a float, because Godot's `JSON` class writes 1 back as 1.0. Nodes are paths
//! from the saved root.

mod packed_cells;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::collections::BTreeMap;

pub const VERSION: u32 = 3;
pub const MAX_BYTES: usize = 64 << 20;

/// Finite, and small enough to stay so when it is worked with.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Number(pub f64);

const LARGEST: f64 = 1e15;

impl Number {
    pub fn seconds(self) -> f32 {
        self.0.max(0.0) as f32
    }
}

impl From<f32> for Number {
    fn from(value: f32) -> Self {
        Self(value.into())
    }
}

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
        writer.serialize_f64(if self.0.is_nan() { 0.0 } else { self.0.clamp(-LARGEST, LARGEST) })
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        let value = f64::deserialize(reader)?;
        if value.abs() <= LARGEST {
            Ok(Self(value))
        } else {
            Err(serde::de::Error::custom("a number beyond ±1e15"))
        }
    }
}

/// The 2D point (x, y) is [x, 0, y].
pub type Point = [Number; 3];

pub fn point(vector: glam::Vec3) -> Point {
    vector.to_array().map(|part| Number(part.clamp(-1e14, 1e14).into()))
}

pub fn vector(point: Point) -> glam::Vec3 {
    point.map(|part| part.0 as f32).into()
}

/// Where a memory came from, the least trusted first. A game's report counts as sight.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    #[default]
    Noise,
    Squad,
    Sight,
}

/// What has last become of a memory.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum News {
    Stimulus,
    Reset,
}

/// Why an agent does not get to its goal.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Failure {
    Unreachable,
    Blocked,
}

/// What a guard is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    #[default]
    Patrol,
    Look,
    Investigate,
    Chase,
    Search,
    GoHome,
    Attack,
    Flee,
    Down,
    Manual,
}

/// What gave a guard its lead.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    #[default]
    Noise,
    Word,
    Report,
    Sight,
    Evidence,
    HidingSpot,
}

/// How a guard is going about its mode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// On its way to its waypoint, its lead or its target.
    #[default]
    Approach,
    /// At the end of that way.
    Linger,
    /// A way that it could not finish has ended.
    Balk,
    Sweep,
    Circle,
    Aim,
    Duck,
    Tell,
    Run,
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
    Save { version: Number, #[serde(skip_serializing_if = "Option::is_none")] root: Option<String>, nodes: BTreeMap<String, Saved>, }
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
    Alert { level: Number, since_stimulus: Number, hearsay: bool, memory: Option<Memory>, source: Option<Source>, #[serde(default)] suspects: Vec<Suspect>, news: Option<News>, }
    /// It has a level unless one counts for all.
    Suspect { target: Option<String>, level: Option<Number>, since_stimulus: Number, }
    Memory { position: Point, velocity: Point, target: Option<String>, age: Number, }
    Squad { calls: Vec<Call>, alerted: Vec<String>, search_center: Option<Point>, searched: Vec<Point>, claims: BTreeMap<String, Point>, alarmed: Option<bool>, watch: Option<Watch>, }
    Call { caller: String, wait: Number, memory: Option<Memory>, #[serde(skip_serializing_if = "Option::is_none")] origin: Option<Point>, #[serde(skip_serializing_if = "Option::is_none")] listeners: Option<Vec<String>>, }
    Mover {
        target: Option<String>, position: Option<Point>, reached: bool, lean: Option<Number>, home: Option<Point>, going_home: bool, #[serde(skip_serializing_if = "Option::is_none")] link: Option<Crossing>,
        #[serde(skip_serializing_if = "Option::is_none")] failure: Option<Failure>, #[serde(skip_serializing_if = "Option::is_none")] squad_lean: Option<Number>,
    }
    /// A generated link has no node.
    Crossing { node: Option<String>, kind: Number, from: Point, to: Point, via: Option<[Point; 2]>, travelled: Number, }
    Door { open: bool, locked: bool, found_shut: bool, }
    HidingSpot { occupant: Option<String>, }
    Target { is_evidence: bool, }

    // From here on, lengths are metres in 2D too.
    /// A member is its id, its place, the angle that it faces, and the number of the target that it has reached or -1.
    /// One that is thrown has an id, a velocity, and whether it slides. One that is on a link has an id and a crossing.
    Horde { targets: Vec<Option<String>>, era: Number, members: Vec<[Number; 6]>, thrown: Vec<(Number, Point, bool)>, #[serde(default)] on_links: Vec<(Number, Crossing)>, }
    Guard { mind: Mind, watch: Option<Watch>, has_begun: bool, }
    Mind {
        mode: Mode, mode_time: Number, stage: Stage, stage_time: Number, lead: Option<Lead>, goal: Option<Point>, bound_for: Option<Point>, look: Option<Point>,
        subject: Option<String>, stood_at: Point, stood_for: Number, way_out: Option<Point>, is_away: bool, has_chased: bool, post_facing: Option<Point>, waypoint: Number, is_backward: bool,
        luck: Number, search: Option<Number>, search_left: Number, caution_left: Number, pulse: Number, pulses: Number, look_left: Number,
    }
    Lead { memory: Memory, cause: Cause, alarm: Number, is_new: bool, }
    Watch { searches: Vec<SearchMap>, next_search: Number, evidence: Vec<String>, since_evidence: Option<Number>, since_hunt: Option<Number>, attackers: Vec<Attacker>, }
    Attacker { guard: String, target: String, distance: Number, held_for: Number, unused_for: Number, }
    /// A cell is its place, its delay, its weight, and the age at which it was cleared or -1.
    SearchMap { id: Number, origin: Point, age: Number, unused_for: Number, #[serde(with = "packed_cells")] cells: Vec<[Number; 6]>, spots: Vec<(Number, String)>, claims: Vec<(String, Point)>, }
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum LoadError {
    #[error("the text is {0} bytes long, and the limit is 64 MB")]
    TooLarge(usize),
    #[error("it is of version {0}, and this Prowl reads versions 1 to {VERSION}")]
    Version(f64),
    #[error("{0}")]
    Malformed(String),
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, LoadError> {
    let mut reader = serde_json::Deserializer::from_str(text);
    let value = serde_path_to_error::deserialize(&mut reader)
        .map_err(|error| LoadError::Malformed(error.to_string()))?;
    reader.end().map(|()| value).map_err(|error| LoadError::Malformed(error.to_string()))
}

impl Saved {
    /// Whether it only says what holds of nearly every node, so that nothing is lost without it.
    pub fn is_optional(&self) -> bool {
        self.target == Some(Target::default())
    }
}

impl Save {
    pub fn new(nodes: BTreeMap<String, Saved>) -> Self {
        Self { version: Number(VERSION.into()), root: None, nodes }
    }

    /// `None` if it is too large to be loaded, even without its indentation.
    pub fn to_json(&self) -> Option<String> {
        let writers = [serde_json::to_string_pretty::<Self>, serde_json::to_string::<Self>];
        let texts =
            writers.into_iter().map(|write| write(self).expect("plain data with string keys"));
        texts.into_iter().find(|text| text.len() <= MAX_BYTES)
    }

    pub fn from_json(text: &str) -> Result<Self, LoadError> {
        #[derive(Deserialize)]
        #[serde(expecting = "an object that has a version")]
        struct Header {
            version: Number,
        }
        if text.len() > MAX_BYTES {
            return Err(LoadError::TooLarge(text.len()));
        }
        let text = text.trim_start_matches('\u{feff}');
        // A newer version may be laid out otherwise, so its number is read first.
        let Header { version: Number(version) } = parse(text)?;
        if version.fract() == 0.0 && (1.0..=VERSION.into()).contains(&version) {
            parse(text)
        } else {
            Err(LoadError::Version(version))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use proptest::prelude::*;

    const VERSION_1: &str =
        include_str!("../../../../../godot-project/tests/stealth/version_1.json");

    #[test]
    fn errors_name_the_cause_and_the_place() {
        let error = |text: &str| Save::from_json(text).unwrap_err().to_string();
        assert!(error(r#"{"version": 4, "nodes": 7}"#).contains("version 4"));
        assert!(
            error(r#"{"version": 1, "nodes": {"A": {"alert": {"level": "x"}}}}"#)
                .starts_with("nodes.A.alert.level: invalid type")
        );
        assert!(error("{\n\"version\": 1,").contains("line 2"));
        assert!(error(&" ".repeat(MAX_BYTES + 1)).contains("64 MB"));
    }

    #[test]
    fn a_mark_line_ends_and_unknown_keys_change_nothing() {
        let dressed = format!(
            "\u{feff}{}",
            VERSION_1.replace('\n', "\r\n").replacen('{', r#"{"game": [1],"#, 1)
        );
        assert_eq!(Save::from_json(&dressed).unwrap(), Save::from_json(VERSION_1).unwrap());
    }

    #[test]
    fn any_number_that_is_written_can_be_read() {
        for (written, read) in [(f64::NAN, 0.0), (f64::INFINITY, 1e15), (-1e300, -1e15)] {
            let alert = Some(Alert { level: Number(written), ..Alert::default() });
            let save = Save::new([("A".to_owned(), Saved { alert, ..Saved::default() })].into());
            let loaded = Save::from_json(&save.to_json().unwrap()).unwrap();
            assert_eq!(loaded.nodes["A"].alert.as_ref().unwrap().level, Number(read));
        }
    }

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn a_mangled_file_is_refused_or_survives_a_round_trip(edits in prop::collection::vec((0..VERSION_1.len(), 0..4usize, r#"[-0-9e.,:"{}\[\]a-z\\]{0,3}|null|1e999"#), 1..4)) {
            let mut text = VERSION_1.to_owned();
            for (at, length, new) in edits {
                text.replace_range(at.min(text.len())..(at + length).min(text.len()), &new);
            }
            if let Ok(save) = Save::from_json(&text) {
                prop_assert_eq!(Save::from_json(&save.to_json().unwrap()), Ok(save));
            }
        }
    }
}
