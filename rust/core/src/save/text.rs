//! Writes a saved state as JSON, and reads either all of one or none of it.

use super::format::{Save, Saved};
use super::migrations::{VERSION, migrate};
use super::number::Number;
use serde::Deserialize;
use std::collections::BTreeMap;

pub const MAX_BYTES: usize = 64 << 20;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum LoadError {
    #[error("the text is {0} bytes long, and the limit is 64 MB")]
    TooLarge(usize),
    #[error("it is of version {0}, and this Prowl reads versions 1 to {VERSION}")]
    Version(f64),
    #[error("{0}")]
    Malformed(String),
}

impl LoadError {
    fn malformed(cause: impl ToString) -> Self {
        Self::Malformed(cause.to_string())
    }
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, LoadError> {
    let mut reader = serde_json::Deserializer::from_str(text);
    let value = serde_path_to_error::deserialize(&mut reader).map_err(LoadError::malformed)?;
    reader.end().map_err(LoadError::malformed)?;
    Ok(value)
}

impl Save {
    pub fn new(nodes: BTreeMap<String, Saved>) -> Self {
        Self { version: Number(VERSION.into()), root: None, nodes, dangers: Vec::new() }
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
        // Another version may be laid out otherwise, so its number is read first.
        let Header { version: Number(version) } = parse(text)?;
        if version.fract() != 0.0 || !(1.0..=VERSION.into()).contains(&version) {
            return Err(LoadError::Version(version));
        }
        if version == f64::from(VERSION) {
            return parse(text);
        }
        let mut state = parse(text)?;
        migrate(&mut state, version as u32).map_err(LoadError::malformed)?;
        serde_path_to_error::deserialize(state).map_err(LoadError::malformed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::save::format::Alert;
    use crate::testing::seeded;
    use proptest::prelude::*;

    const VERSION_1: &str = include_str!("../../../../godot-project/tests/stealth/version_1.json");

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
