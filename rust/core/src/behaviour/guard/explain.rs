//! What a guard is doing and why, in a sentence.

use super::mind::Mind;
use super::modes::{GuardMode, Mode, State, with_mode};
use super::stimulus::{Cause, Stimulus};
use crate::base::NodeId;
use glam::Vec3;

impl Mind {
    /// `name` and `spell` put a node and a place into the game's own words.
    pub fn explain(
        &self,
        name: impl Fn(NodeId) -> String,
        spell: impl Fn(Vec3) -> String,
    ) -> String {
        let name = |node: Option<NodeId>| node.map_or("something".to_owned(), &name);
        let doing = with_mode!(&self.state, mode => mode.describe(&self.shared, &name));
        if matches!(self.mode(), Mode::Down | Mode::Manual) {
            return format!("{doing}.");
        }
        let Some(Stimulus { memory, cause, .. }) = self.shared.stimulus else {
            let mood = if self.is_cautious() { "is still on edge" } else { "has noticed nothing" };
            return format!("{doing}, and {mood}.");
        };
        let subject = name(memory.target);
        let why = match cause {
            Cause::Noise => "heard a noise".to_owned(),
            Cause::Told => format!("was told of {subject}"),
            Cause::Report => format!("had a report of {subject}"),
            Cause::Sight => format!("saw {subject}"),
            Cause::Evidence => format!("found {subject}"),
            Cause::HidingSpot => format!("saw someone get into {subject}"),
        };
        format!("{doing}, because it {why} at {} {:.1} s ago.", spell(memory.position), memory.age)
    }
}
