//! Writes the thousands of cells of a search as one short text.
//!
//! The text is Base64 of a postcard list. Each number is rounded to a whole count of its unit, and each
//! place is given from the first cell's, so most take one or two bytes.

use super::number::{LARGEST, Number};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serializer};

/// A cell's x, y and z, the target's time to get there, its weight, and when it was seen.
pub type PackedCell = [Number; 6];

/// How many units make a metre, a second, and a weight of 1.
const UNITS: [f64; 6] = [128.0, 128.0, 128.0, 128.0, 65536.0, 16.0];

pub fn serialize<S: Serializer>(cells: &[PackedCell], writer: S) -> Result<S::Ok, S::Error> {
    let whole = |cell: &PackedCell| -> [i64; 6] {
        std::array::from_fn(|at| (cell[at].0.clamp(-LARGEST, LARGEST) * UNITS[at]).round() as i64)
    };
    let mut rows = Vec::from_iter(cells.iter().map(whole));
    move_later_rows(&mut rows, i64::wrapping_sub);
    let bytes = postcard::to_allocvec(&rows).map_err(serde::ser::Error::custom)?;
    writer.serialize_str(&BASE64_STANDARD.encode(bytes))
}

pub fn deserialize<'de, D: Deserializer<'de>>(reader: D) -> Result<Vec<PackedCell>, D::Error> {
    let bytes = BASE64_STANDARD.decode(String::deserialize(reader)?).map_err(D::Error::custom)?;
    let mut rows: Vec<[i64; 6]> = postcard::from_bytes(&bytes).map_err(D::Error::custom)?;
    move_later_rows(&mut rows, i64::wrapping_add);
    let cell = |row: &[i64; 6]| -> PackedCell {
        std::array::from_fn(|at| Number((row[at] as f64 / UNITS[at]).clamp(-LARGEST, LARGEST)))
    };
    Ok(rows.iter().map(cell).collect())
}

/// Combines the place of each row but the first with the first's.
fn move_later_rows(rows: &mut [[i64; 6]], combine: fn(i64, i64) -> i64) {
    if let [first, later @ ..] = rows {
        for row in later {
            (0..3).for_each(|axis| row[axis] = combine(row[axis], first[axis]));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::save::format::SearchMap;
    use crate::testing::seeded;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded(64))]

        #[test]
        fn cells_come_back_to_half_a_unit_in_twenty_characters_each(
            origin in -1e5..1e5f64,
            cells in prop::collection::vec(
                (-60.0..60.0f64, -9.0..9.0f64, -60.0..60.0f64, 0.0..17.0f64, 0.0..15.0f64, -1.0..99.0f64),
                100..300,
            ),
        ) {
            let cell = |(x, y, z, delay, weight, seen)| [x + origin, y, z - origin, delay, weight, seen].map(Number);
            let map = SearchMap { cells: cells.into_iter().map(cell).collect(), ..SearchMap::default() };
            let text = serde_json::to_string(&map).unwrap();
            prop_assert!(text.len() < 20 * map.cells.len() + 200);
            let read: SearchMap = serde_json::from_str(&text).unwrap();
            prop_assert_eq!(read.cells.len(), map.cells.len());
            for (before, after) in map.cells.iter().zip(&read.cells) {
                prop_assert!((0..6).all(|at| (before[at].0 - after[at].0).abs() <= 0.5001 / UNITS[at]));
            }
            prop_assert_eq!(serde_json::to_string(&read).unwrap(), text);
        }
    }
}
