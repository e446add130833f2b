//! Stores what guards know together: their searches, the evidence found, the attack tokens and any incoming fire.

use super::number::{Number, Point, point, vector};
use super::{NodePaths, format};
use crate::base::NodeId;
use crate::behaviour::{AttackToken, AttackTokens, Blackboard, Cell, IncomingFire, OccupancyMap};
use glam::Vec3;

impl Blackboard {
    /// `None` if there is nothing to save.
    pub fn save(&self, paths: &impl NodePaths) -> Option<format::Watch> {
        let attacker = |token: &AttackToken| {
            Some(format::Attacker {
                guard: paths.path_of(token.guard)?,
                target: paths.path_of(token.target)?,
                distance: token.distance.into(),
                held_for: token.held_for.into(),
                unused_for: token.unused_for.into(),
                longest_wait: token.longest_wait.into(),
            })
        };
        let saved = format::Watch {
            searches: self.searches.iter().map(|map| map.save(paths)).collect(),
            next_search: Number(self.next_search.into()),
            evidence: self.evidence.iter().filter_map(|&node| paths.path_of(node)).collect(),
            since_evidence: self.since_evidence.map(Number::from),
            since_hunt: self.since_hunt.map(Number::from),
            attackers: self.tokens.held.iter().filter_map(attacker).collect(),
            fire: self.fire.as_ref().map(|fire| format::Fire {
                since_hit: fire.since_hit.into(),
                phase: fire.phase.into(),
                guards: fire.guards.iter().filter_map(|&guard| paths.path_of(guard)).collect(),
            }),
        };
        (saved != format::Watch::default()).then_some(saved)
    }

    pub fn load(saved: Option<&format::Watch>, paths: &impl NodePaths) -> Self {
        let Some(saved) = saved else { return Self::default() };
        let token = |saved: &format::Attacker| {
            Some(AttackToken {
                guard: paths.node_at(&saved.guard)?,
                target: paths.node_at(&saved.target)?,
                distance: saved.distance.0 as f32,
                held_for: saved.held_for.seconds(),
                unused_for: saved.unused_for.seconds(),
                longest_wait: saved.longest_wait.seconds(),
            })
        };
        Self {
            searches: saved.searches.iter().map(|map| OccupancyMap::load(map, paths)).collect(),
            next_search: saved.next_search.0 as u32,
            evidence: saved.evidence.iter().filter_map(|path| paths.node_at(path)).collect(),
            since_evidence: saved.since_evidence.map(Number::seconds),
            since_hunt: saved.since_hunt.map(Number::seconds),
            tokens: AttackTokens { held: saved.attackers.iter().filter_map(token).collect() },
            fire: saved.fire.as_ref().map(|fire| IncomingFire {
                since_hit: fire.since_hit.seconds(),
                phase: fire.phase.seconds(),
                guards: fire.guards.iter().filter_map(|path| paths.node_at(path)).collect(),
                has_flank_failed: false,
            }),
        }
    }
}

impl OccupancyMap {
    pub(super) fn save(&self, paths: &impl NodePaths) -> format::SearchMap {
        let numbers = |&Cell { place, delay, weight, cleared_at, .. }: &Cell| {
            [place.x, place.y, place.z, delay, weight, cleared_at.unwrap_or(-1.0)].map(Number::from)
        };
        let spot =
            |(cell, index): (&Cell, u32)| Some((Number(index.into()), paths.path_of(cell.spot?)?));
        let claim =
            |(&guard, &place): (&NodeId, &Vec3)| Some((paths.path_of(guard)?, point(place)));
        format::SearchMap {
            id: Number(self.id.into()),
            origin: point(self.origin),
            age: self.age.into(),
            unused_for: self.unused_for.into(),
            cells: self.cells.iter().map(numbers).collect(),
            spots: self.cells.iter().zip(0..).filter_map(spot).collect(),
            claims: self.claims.iter().filter_map(claim).collect(),
        }
    }

    pub(super) fn load(saved: &format::SearchMap, paths: &impl NodePaths) -> Self {
        let cell = |numbers: &[Number; 6]| {
            let [x, y, z, delay, weight, cleared] = numbers.map(|number| number.0 as f32);
            let place = Vec3::new(x, y, z);
            let cleared_at = (cleared >= 0.0).then_some(cleared);
            Cell { place, delay, weight: weight.max(0.0), cleared_at, spot: None }
        };
        let mut cells = Vec::from_iter(saved.cells.iter().map(cell));
        for (index, path) in &saved.spots {
            if let Some(cell) = cells.get_mut(index.0 as usize) {
                cell.spot = paths.node_at(path);
            }
        }
        let claim = |(path, place): &(String, Point)| Some((paths.node_at(path)?, vector(*place)));
        Self {
            id: saved.id.0 as u32,
            origin: vector(saved.origin),
            age: saved.age.seconds(),
            unused_for: saved.unused_for.seconds(),
            cells: cells.into(),
            claims: saved.claims.iter().filter_map(claim).collect(),
        }
    }
}
