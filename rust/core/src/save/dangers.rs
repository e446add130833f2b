//! Stores the dangers of the worlds that saved guards are in.

use super::number::{point, vector};
use super::{NodePaths, format};
use crate::agent::locomotion::SpaceKey;
use crate::base::NodeId;
use crate::simulation::{PlacedDanger, Simulation};
use crate::tactics::Danger;

impl Simulation {
    /// `witnesses` are the characters of the guards that are being saved, each with its space if it is in the tree.
    pub fn save_dangers(
        &self,
        witnesses: &[(NodeId, Option<SpaceKey>)],
        paths: &impl NodePaths,
    ) -> Vec<format::Danger> {
        let save = |placed: &PlacedDanger| {
            let Danger { source, center, velocity, radius, time_left } = placed.danger;
            let saved = witnesses.iter().map(|&(character, _)| character);
            let knowing = saved.filter(|character| placed.noticed_by.contains(character));
            Some(format::Danger {
                witness: paths.path_of(witness_of(placed, witnesses)?)?,
                is_2d: placed.is_2d,
                source: source.and_then(|source| paths.path_of(source)),
                center: point(center),
                velocity: point(velocity),
                radius: radius.into(),
                time_left: time_left.into(),
                noticed_by: knowing.filter_map(|character| paths.path_of(character)).collect(),
            })
        };
        self.dangers.iter().filter_map(save).collect()
    }

    /// Replaces the dangers of the loaded guards' worlds. One whose source has gone stays where that was.
    pub fn load_dangers(
        &mut self,
        saved: &[format::Danger],
        witnesses: &[(NodeId, Option<SpaceKey>)],
        paths: &impl NodePaths,
    ) {
        self.dangers.retain(|placed| witness_of(placed, witnesses).is_none());
        for saved in saved {
            let Some(witness) = paths.node_at(&saved.witness) else { continue };
            let source = saved.source.as_ref().and_then(|path| paths.node_at(path));
            let danger = Danger {
                source,
                center: vector(saved.center),
                velocity: source.map(|_| vector(saved.velocity)).unwrap_or_default(),
                radius: (saved.radius.0 as f32).max(f32::EPSILON),
                time_left: saved.time_left.seconds(),
            };
            let noticed_by =
                saved.noticed_by.iter().filter_map(|path| paths.node_at(path)).collect();
            self.add_danger(PlacedDanger {
                danger,
                is_2d: saved.is_2d,
                witness,
                space: None,
                noticed_by,
            });
        }
    }
}

/// The first of the witnesses that is in a danger's world.
fn witness_of(placed: &PlacedDanger, witnesses: &[(NodeId, Option<SpaceKey>)]) -> Option<NodeId> {
    let is_there = |&&(character, space): &&(NodeId, Option<SpaceKey>)| match placed.space {
        Some(_) => space == placed.space,
        None => character == placed.witness,
    };
    witnesses.iter().find(is_there).map(|&(character, _)| character)
}
