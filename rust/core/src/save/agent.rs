//! Stores an agent's or a flank tactic's goal and progress, in the scene's units.

use super::number::{Number, point, vector};
use super::{NodePaths, format};
use crate::agent::locomotion::Spaces;
use crate::agent::movement::{Arrival, LinkProgress};
use crate::agent::{Agent, Destination, Resumption};

impl Agent {
    fn save_goal(&self, paths: &impl NodePaths) -> format::Mover {
        let scale = self.scene().units_per_metre();
        format::Mover {
            target: self.target().and_then(|target| paths.path_of(target)),
            position: self.target_position().map(|place| point(place * scale)),
            reached: self.goal.arrival.is_reached(),
            ..format::Mover::default()
        }
    }

    fn load_goal(&mut self, saved: &format::Mover, paths: &impl NodePaths) {
        let scene = self.scene();
        let target = saved.target.as_ref().and_then(|path| paths.node_at(path));
        let target = target.filter(|&target| scene.can_be_target(target)).map(Destination::Target);
        let position = saved
            .position
            .map(|place| Destination::Position(vector(place) / scene.units_per_metre()));
        self.goal.set(target.or(position));
        if saved.reached && self.goal.destination.is_some() {
            self.goal.arrival = Arrival::restored();
        }
        self.let_go_if_idle();
    }

    /// The record of an agent that plans paths.
    pub fn save(&self, spaces: &Spaces, paths: &impl NodePaths) -> format::Mover {
        let scale = self.scene().units_per_metre();
        format::Mover {
            home: self.home().map(|home| point(home * scale)),
            link: self.link_progress(spaces).map(|link| link.scaled(scale).save(paths)),
            failure: self.failure(),
            going_home: self.is_going_home(),
            locomotion: Some(self.settings.locomotion),
            ..self.save_goal(paths)
        }
    }

    pub fn load(&mut self, saved: &format::Mover, spaces: &mut Spaces, paths: &impl NodePaths) {
        self.settings.locomotion = saved.locomotion.unwrap_or(self.settings.locomotion);
        self.load_goal(saved, paths);
        let scale = self.scene().units_per_metre();
        let link = saved.link.as_ref().and_then(|link| LinkProgress::load(link, paths));
        let resumption = Resumption {
            home: saved.home.map(|home| vector(home) / scale),
            is_going_home: saved.going_home,
            link: link.map(|link| link.scaled(scale.recip())),
            failure: saved.failure,
        };
        self.resume(resumption, spaces);
    }

    /// The record of a flank tactic. `lean` is its setting as the game gave it.
    pub fn save_flanker(&self, lean: f64, paths: &impl NodePaths) -> format::Mover {
        format::Mover {
            lean: Some(Number(lean)),
            squad_lean: self.goal.squad_lean.map(Number::from),
            ..self.save_goal(paths)
        }
    }

    pub fn load_flanker(&mut self, saved: &format::Mover, paths: &impl NodePaths) {
        self.load_goal(saved, paths);
        self.goal.squad_lean = saved.squad_lean.map(|lean| lean.0 as f32);
    }
}
