//! Brings a state that an earlier release wrote up to the current version, one version at a time.
//!
//! A migration works on plain JSON, so it needs no record of an old version. It passes over whatever
//! is of the wrong shape, which the reader then reports with its place. A field that is new and optional
//! needs no migration.

use super::packed_cells;
use serde_json::Value;

/// The migration at index 0 turns version 1 into version 2, and so on. Each is given one node's entry.
const MIGRATIONS: [fn(&mut Value) -> serde_json::Result<()>; 2] = [from_version_1, from_version_2];

pub const VERSION: u32 = MIGRATIONS.len() as u32 + 1;

/// `version` is from 1 to `VERSION`. An error starts with the path of its node.
pub fn migrate(state: &mut Value, version: u32) -> Result<(), String> {
    if let Some(stored) = state.get_mut("version") {
        *stored = VERSION.into();
    }
    for (path, node) in state.get_mut("nodes").and_then(Value::as_object_mut).into_iter().flatten()
    {
        for migration in &MIGRATIONS[version as usize - 1..] {
            migration(node).map_err(|error| format!("nodes.{path}: {error}"))?;
        }
    }
    Ok(())
}

/// Version 1 says neither where a memory came from, nor whether a squad's alarm has gone out.
fn from_version_1(node: &mut Value) -> serde_json::Result<()> {
    if let Some(alert) = node.get_mut("alert").filter(|alert| alert.is_object()) {
        let source = if alert["hearsay"] == true {
            "squad"
        } else if alert["memory"]["target"].is_string() {
            "sight"
        } else {
            "noise"
        };
        alert["source"] = source.into();
    }
    if let Some(squad) = node.get_mut("squad").filter(|squad| squad.is_object()) {
        let has_any = |list: &str| squad[list].get(0).is_some();
        squad["alarmed"] = (has_any("alerted") && !has_any("calls")).into();
    }
    Ok(())
}

/// Version 2 has the cells of a search as a list of lists.
fn from_version_2(node: &mut Value) -> serde_json::Result<()> {
    for searches in ["/guard/watch/searches", "/squad/watch/searches"] {
        for search in node.pointer_mut(searches).and_then(Value::as_array_mut).into_iter().flatten()
        {
            if let Some(cells) = search.get_mut("cells") {
                let list: Vec<packed_cells::PackedCell> = serde_json::from_value(cells.take())?;
                *cells = packed_cells::serialize(&list, serde_json::value::Serializer)?;
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::behaviour::Source;
    use crate::save::{Number, Save, Saved};
    use serde_json::{Value, json};

    fn read(version: u32, node: Value) -> Result<Saved, String> {
        let text = json!({"version": version, "nodes": {"A": node}}).to_string();
        Save::from_json(&text)
            .map(|save| save.nodes["A"].clone())
            .map_err(|error| error.to_string())
    }

    fn squad(alerted: Value, calls: Value) -> Value {
        json!({"calls": calls, "alerted": alerted, "searched": [], "claims": {}})
    }

    #[test]
    fn a_memory_of_version_1_gets_the_source_that_it_must_have_had() {
        for (hearsay, target, source) in [
            (true, json!("Player"), Source::Squad),
            (false, json!("Player"), Source::Sight),
            (false, Value::Null, Source::Noise),
        ] {
            let memory =
                json!({"position": [0, 0, 0], "velocity": [0, 0, 0], "target": target, "age": 1});
            let alert =
                json!({"level": 5, "since_stimulus": 0, "hearsay": hearsay, "memory": memory});
            assert_eq!(
                read(1, json!({"alert": alert})).unwrap().alert.unwrap().source,
                Some(source)
            );
        }
    }

    #[test]
    fn a_squad_of_version_1_is_alarmed_once_its_calls_have_gone_out() {
        let is_alarmed = |squad| read(1, json!({"squad": squad})).unwrap().squad.unwrap().alarmed;
        assert!(!is_alarmed(squad(json!([]), json!([]))));
        assert!(!is_alarmed(squad(json!(["B"]), json!([{"caller": "B", "wait": 1}]))));
        assert!(is_alarmed(squad(json!(["B"]), json!([]))));
    }

    #[test]
    fn the_cells_of_version_2_are_kept_or_refused_with_their_node() {
        let with_cells = |cells: Value| {
            let search = json!({"id": 0, "origin": [0, 0, 0], "age": 1, "unused_for": 0, "cells": cells, "spots": [], "claims": []});
            let mut squad = squad(json!([]), json!([]));
            squad["alarmed"] = true.into();
            squad["watch"] =
                json!({"searches": [search], "next_search": 1, "evidence": [], "attackers": []});
            read(2, json!({"squad": squad}))
        };
        let cells = [[1.5, 0.0, -2.25, 3.0, 0.5, -1.0], [40.0, 2.0, 7.0, 9.0, 0.125, 4.0]];
        let watch = with_cells(json!(cells)).unwrap().squad.unwrap().watch.unwrap();
        assert_eq!(watch.searches[0].cells, cells.map(|cell| cell.map(Number)));
        assert!(with_cells(json!([["x"]])).unwrap_err().starts_with("nodes.A: invalid type"));
    }
}
