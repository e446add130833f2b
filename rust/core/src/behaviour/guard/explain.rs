//! What a guard is doing and why, in a sentence.

use super::mind::{Lead, Mind, Stride};
use crate::base::NodeId;
use crate::base::saved_state::{Cause, Mode, Stage};
use glam::Vec3;

impl Mind {
    /// `name` and `spell` put a node and a place into the game's own words.
    pub fn explain(
        &self,
        name: impl Fn(NodeId) -> String,
        spell: impl Fn(Vec3) -> String,
    ) -> String {
        let who = |node: Option<NodeId>| node.map_or("something".to_owned(), &name);
        let (target, number) = (who(self.target()), self.waypoint + 1);
        let doing = match (self.mode, self.stage) {
            (Mode::Patrol, Stage::Linger) => format!("It waits at waypoint {number}"),
            (Mode::Patrol, Stage::Balk) => {
                format!("It cannot get to waypoint {number}, and will skip it")
            }
            (Mode::Patrol, _) if self.stride == Stride::Stand => "It keeps its post".to_owned(),
            (Mode::Patrol, _) => format!("It walks to waypoint {number}"),
            (Mode::GoHome, _) => "It goes back to its route or post".to_owned(),
            (Mode::Look, _) => "It stops and looks".to_owned(),
            (Mode::Investigate, Stage::Approach) => "It walks over".to_owned(),
            (Mode::Investigate, _) => "It examines the place".to_owned(),
            (Mode::Search, Stage::Approach) => "It takes its search elsewhere".to_owned(),
            (Mode::Search, Stage::Linger) => format!("It checks {}", who(self.subject)),
            (Mode::Search, _) => format!("It searches for {:.0} s more", self.search_left),
            (Mode::Attack, _) => format!("It attacks {target}"),
            (Mode::Chase, Stage::Circle) if self.subject.is_some() => {
                format!("It waits for its turn at {target}")
            }
            (Mode::Chase, Stage::Circle) => format!("It paces, with no way to {target}"),
            (Mode::Chase, Stage::Aim) => format!("It takes a place to shoot at {target} from"),
            (Mode::Chase, Stage::Duck) => format!("It takes cover from {target}"),
            (Mode::Chase, _) if matches!(self.stride, Stride::After { .. }) => {
                format!("It chases {target}")
            }
            (Mode::Chase, _) => "It runs there".to_owned(),
            (Mode::Flee, Stage::Tell) => format!("It runs to tell {}", who(self.subject)),
            (Mode::Flee, _) => "It flees".to_owned(),
            (Mode::Down, _) => return "It is down until wake_up is called.".to_owned(),
            (Mode::Manual, _) => {
                return "The game has control until release_control is called.".to_owned();
            }
        };
        let Some(Lead { memory, cause, .. }) = self.lead else {
            let mood = if self.is_cautious() { "is still on edge" } else { "has noticed nothing" };
            return format!("{doing}, and {mood}.");
        };
        let subject = who(memory.target);
        let why = match cause {
            Cause::Noise => "heard a noise".to_owned(),
            Cause::Word => format!("was told of {subject}"),
            Cause::Report => format!("had a report of {subject}"),
            Cause::Sight => format!("saw {subject}"),
            Cause::Evidence => format!("found {subject}"),
            Cause::HidingSpot => format!("saw someone get into {subject}"),
        };
        format!("{doing}, because it {why} at {} {:.1} s ago.", spell(memory.position), memory.age)
    }
}
