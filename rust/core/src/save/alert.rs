//! Stores a guard's suspicion and memory.

use super::number::Number;
use super::{NodePaths, format};
use crate::base::NodeId;
use crate::behaviour::{Alert, Attacker, Suspects, Suspicion, Threats};
use crate::perception::Memory;

impl Alert {
    pub fn save(&self, paths: &impl NodePaths) -> format::Alert {
        format::Alert {
            level: Number(self.suspicion.level()),
            since_stimulus: Number(self.suspicion.since_stimulus),
            hearsay: self.is_hearsay,
            source: self.memory.map(|_| self.source),
            memory: self.memory.map(|memory| memory.save(paths)),
            suspects: self.suspects.save(paths),
            news: self.news,
            threats: self.threats.save(paths),
        }
    }

    pub fn load(&mut self, saved: &format::Alert, paths: &impl NodePaths) {
        self.suspicion.set_level(saved.level.0);
        self.suspicion.since_stimulus = saved.since_stimulus.0.max(0.0);
        self.is_hearsay = saved.hearsay;
        self.news = saved.news;
        self.contact = None;
        self.threats = Threats::load(&saved.threats, paths);
        self.suspects.load(&saved.suspects, &self.suspicion, paths);
        self.memory = saved.memory.as_ref().map(|memory| Memory::load(memory, paths));
        self.source = saved.source.unwrap_or_default();
    }
}

impl Threats {
    fn save(&self, paths: &impl NodePaths) -> format::Threats {
        let hits = |attacker: &Attacker| format::Hits {
            memory: attacker.memory.save(paths),
            damage: attacker.damage.into(),
            distance: attacker.distance.into(),
        };
        format::Threats {
            fighting: self.is_fighting,
            focus_left: self.focus_left.into(),
            hits: self.attackers.iter().map(hits).collect(),
            out_of_reach: self
                .out_of_reach
                .and_then(|(enemy, left)| Some((paths.path_of(enemy)?, left.into()))),
        }
    }

    fn load(saved: &format::Threats, paths: &impl NodePaths) -> Self {
        let attacker = |hits: &format::Hits| Attacker {
            memory: Memory::load(&hits.memory, paths),
            damage: hits.damage.0.max(0.0) as f32,
            distance: hits.distance.0 as f32,
        };
        Self {
            is_fighting: saved.fighting,
            focus_left: saved.focus_left.seconds(),
            attackers: saved.hits.iter().map(attacker).collect(),
            out_of_reach: saved
                .out_of_reach
                .as_ref()
                .and_then(|(path, left)| Some((paths.node_at(path)?, left.seconds()))),
        }
    }
}

impl Suspects {
    fn save(&self, paths: &impl NodePaths) -> Vec<format::Suspect> {
        let save = |(suspect, own): &(Option<NodeId>, Suspicion)| {
            let target = suspect.and_then(|node| paths.path_of(node));
            let level = self.per_target.then_some(Number(own.level()));
            format::Suspect { target, level, since_stimulus: Number(own.since_stimulus) }
        };
        self.levels.iter().map(save).collect()
    }

    /// `whole` is the guard's suspicion, which has to be loaded first.
    fn load(&mut self, saved: &[format::Suspect], whole: &Suspicion, paths: &impl NodePaths) {
        self.levels.clear();
        for suspect in saved {
            let own =
                self.entry(suspect.target.as_ref().and_then(|path| paths.node_at(path)), whole);
            own.set_level(suspect.level.map_or(whole.level(), |level| level.0));
            own.since_stimulus = suspect.since_stimulus.0.max(0.0);
        }
        if saved.is_empty() && self.per_target {
            self.levels.push((None, whole.clone()));
        }
    }
}
