//! What a guard is doing and why, in a sentence.

use super::mind::Mind;
use super::modes::{GuardMode, Mode, State, with_mode};
use super::stimulus::{Cause, Stimulus};
use super::suppression::Suppression;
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
        if self.evasion.is_some() {
            return "It gets clear of a danger.".to_owned();
        }
        let mut doing = match &self.suppression {
            Some(Suppression { time_left, cover: Some(_) }) => {
                format!("It is pinned down in cover for {time_left:.1} s more")
            }
            Some(Suppression { time_left, .. }) => {
                format!("It is pinned down with no cover near for {time_left:.1} s more")
            }
            None => with_mode!(&self.state, mode => mode.describe(&self.shared, &name)),
        };
        match &self.detour {
            Some(detour) if detour.is_dead_end => doing += ", but has to wait for a danger to end",
            Some(_) => doing += ", by a way round a danger",
            None if self.shared.is_at_end_of_leash && self.state.is_idle() => {
                return format!("{doing}, because its target is beyond its leash.");
            }
            None => {}
        }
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
            Cause::Evidence | Cause::Oddity => format!("found {subject}"),
            Cause::OpenDoor => format!("found {subject} open"),
            Cause::Order => "was sent to look".to_owned(),
            Cause::HidingSpot => format!("saw someone get into {subject}"),
        };
        format!("{doing}, because it {why} at {} {:.1} s ago.", spell(memory.position), memory.age)
    }
}
