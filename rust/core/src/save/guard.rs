//! Stores a guard's mind.
//!
//! The stored record is the same for every mode: a stage, with at most one place and one node. The two
//! tables here say what those stand for in each mode.

use super::NodePaths;
use super::format::{self, StoredStage};
use super::number::{Number, point, vector};
use crate::base::NodeId;
use crate::behaviour::SearchGoal;
use crate::behaviour::guard::modes::{
    Combat, CombatStage, Flee, FleeStage, Investigate, InvestigateStage, Patrol, PatrolStage,
    Search, SearchStage, Staged, State,
};
use crate::behaviour::guard::{
    Commands, Mind, Mode, MoveCommand, RandomState, RouteProgress, SharedState, StallRecovery,
    Stimulus, ThinkClock,
};
use crate::perception::Memory;
use glam::Vec3;

impl Mind {
    pub fn save(&self, paths: &impl NodePaths) -> format::Mind {
        let SharedState { stimulus, commands, route, mode_time, caution_left, clock, random } =
            &self.shared;
        let lead = |Stimulus { memory, cause, alarm, is_new }| format::Lead {
            memory: memory.save(paths),
            cause,
            alarm: alarm.into(),
            is_new,
        };
        let (stage, stage_time, goal, subject) = stage_of(&self.state);
        let search_left = match &self.state {
            State::Search(search) => search.time_left,
            _ => 0.0,
        };
        format::Mind {
            mode: self.mode(),
            mode_time: (*mode_time).into(),
            stage,
            stage_time: stage_time.into(),
            goal: goal.map(point),
            subject: subject.and_then(|node| paths.path_of(node)),
            search: self.search().map(|id| Number(id.into())),
            search_left: search_left.into(),
            has_chased: self.state.is_hunting(),
            lead: stimulus.map(lead),
            bound_for: commands.destination.map(point),
            look: commands.look_at.map(point),
            look_left: commands.look_hold.into(),
            stood_at: point(self.stall.stood_at),
            stood_for: self.stall.stood_for.into(),
            way_out: self.stall.way_out.map(point),
            is_away: route.is_away,
            post_facing: route.post_facing.map(point),
            waypoint: Number(route.waypoint as f64),
            is_backward: route.is_backward,
            caution_left: (*caution_left).into(),
            luck: Number(random.0.into()),
            pulse: clock.since_think.into(),
            pulses: Number(clock.thinks.into()),
        }
    }

    pub fn load(saved: &format::Mind, paths: &impl NodePaths) -> Self {
        let stimulus = saved.lead.as_ref().map(|saved| Stimulus {
            memory: Memory::load(&saved.memory, paths),
            cause: saved.cause,
            alarm: saved.alarm.0 as f32,
            is_new: saved.is_new,
        });
        // An attacker that has no place to go to is closing in. Its next tick sets the speed and range.
        let is_closing_in = saved.mode == Mode::Attack && saved.bound_for.is_none();
        let movement = match stimulus.and_then(|stimulus| stimulus.target()) {
            Some(target) if is_closing_in => {
                MoveCommand::Follow { target, speed: 0.0, within: 0.0 }
            }
            _ => MoveCommand::Stand,
        };
        let shared = SharedState {
            stimulus,
            commands: Commands {
                movement,
                destination: saved.bound_for.map(vector),
                look_at: saved.look.map(vector),
                look_hold: saved.look_left.seconds(),
            },
            route: RouteProgress {
                waypoint: saved.waypoint.0 as u32 as usize,
                is_backward: saved.is_backward,
                is_away: saved.is_away,
                post_facing: saved.post_facing.map(|facing| vector(facing).normalize_or_zero()),
            },
            mode_time: saved.mode_time.seconds(),
            caution_left: saved.caution_left.seconds(),
            clock: ThinkClock { since_think: saved.pulse.seconds(), thinks: saved.pulses.0 as u32 },
            random: RandomState(saved.luck.0 as u32),
        };
        let stall = StallRecovery {
            stood_at: vector(saved.stood_at),
            stood_for: saved.stood_for.seconds(),
            way_out: saved.way_out.map(vector),
        };
        Self { state: state_from(saved, paths), shared, stall }
    }
}

/// A mode's stored stage, with the stage's time, its place and its node.
fn stage_of(state: &State) -> (StoredStage, f32, Option<Vec3>, Option<NodeId>) {
    match state {
        State::Patrol(Patrol { stage, .. }) => {
            let stored = match stage.current {
                PatrolStage::Walk => StoredStage::Approach,
                PatrolStage::Wait => StoredStage::Linger,
                PatrolStage::Blocked => StoredStage::Balk,
            };
            (stored, stage.time, None, None)
        }
        State::Investigate(Investigate { stage }) => match stage.current {
            InvestigateStage::Approach => (StoredStage::Approach, stage.time, None, None),
            InvestigateStage::Examine => (StoredStage::Linger, stage.time, None, None),
        },
        State::Search(Search { stage, goal, .. }) => match stage.current {
            SearchStage::Approach => (StoredStage::Approach, stage.time, None, None),
            SearchStage::Sweep => (
                StoredStage::Sweep,
                stage.time,
                goal.map(|goal| goal.place),
                goal.and_then(|goal| goal.spot),
            ),
            SearchStage::CheckSpot(spot) => (StoredStage::Linger, stage.time, None, spot),
        },
        State::Combat(Combat { stage, place, awaited, .. }) => {
            let stored = match stage.current {
                CombatStage::Approach => StoredStage::Approach,
                CombatStage::OpenSpot => StoredStage::Linger,
                CombatStage::Blocked => StoredStage::Balk,
                CombatStage::Ring => StoredStage::Circle,
                CombatStage::Shoot => StoredStage::Aim,
                CombatStage::Cover => StoredStage::Duck,
            };
            (stored, stage.time, *place, *awaited)
        }
        State::Flee(Flee { stage }) => match stage.current {
            FleeStage::ChooseHelper => (StoredStage::Approach, stage.time, None, None),
            FleeStage::RunForHelp(helper) => (StoredStage::Tell, stage.time, None, helper),
            FleeStage::RunAway(place) => (StoredStage::Run, stage.time, place, None),
        },
        State::Look(_) | State::GoHome(_) | State::Down(_) | State::Manual(_) => {
            (StoredStage::Approach, 0.0, None, None)
        }
    }
}

/// The inverse of `stage_of`. A stage that the mode does not have is read as its first.
fn state_from(saved: &format::Mind, paths: &impl NodePaths) -> State {
    let time = saved.stage_time.seconds();
    let place = saved.goal.map(vector);
    let node = saved.subject.as_ref().and_then(|path| paths.node_at(path));
    match saved.mode {
        Mode::Patrol => {
            let current = match saved.stage {
                StoredStage::Linger => PatrolStage::Wait,
                StoredStage::Balk => PatrolStage::Blocked,
                _ => PatrolStage::Walk,
            };
            State::Patrol(Patrol { stage: Staged { current, time }, ..Patrol::default() })
        }
        Mode::Investigate => {
            let current = match saved.stage {
                StoredStage::Linger => InvestigateStage::Examine,
                _ => InvestigateStage::Approach,
            };
            State::Investigate(Investigate { stage: Staged { current, time } })
        }
        Mode::Search => {
            let current = match saved.stage {
                StoredStage::Sweep => SearchStage::Sweep,
                StoredStage::Linger => SearchStage::CheckSpot(node),
                _ => SearchStage::Approach,
            };
            State::Search(Search {
                stage: Staged { current, time },
                goal: place.map(|place| SearchGoal { place, spot: node }),
                map: saved.search.map(|id| id.0 as u32),
                time_left: saved.search_left.seconds(),
                is_after_chase: saved.has_chased,
            })
        }
        Mode::Chase | Mode::Attack => {
            let current = match saved.stage {
                StoredStage::Linger => CombatStage::OpenSpot,
                StoredStage::Balk => CombatStage::Blocked,
                StoredStage::Circle => CombatStage::Ring,
                StoredStage::Aim => CombatStage::Shoot,
                StoredStage::Duck => CombatStage::Cover,
                _ => CombatStage::Approach,
            };
            let is_attacking = saved.mode == Mode::Attack;
            State::Combat(Combat {
                is_attacking,
                stage: Staged { current, time },
                place,
                awaited: node,
            })
        }
        Mode::Flee => {
            let current = match saved.stage {
                StoredStage::Tell => FleeStage::RunForHelp(node),
                StoredStage::Run => FleeStage::RunAway(place),
                _ => FleeStage::ChooseHelper,
            };
            State::Flee(Flee { stage: Staged { current, time } })
        }
        Mode::Look | Mode::GoHome | Mode::Down | Mode::Manual => State::new(saved.mode),
    }
}

impl crate::simulation::Guard {
    pub fn save(&self, paths: &impl NodePaths) -> format::Guard {
        format::Guard {
            mind: self.mind.save(paths),
            watch: self.blackboard.save(paths),
            has_begun: self.has_begun,
        }
    }

    pub fn load(&mut self, saved: &format::Guard, paths: &impl NodePaths) {
        self.mind = Mind::load(&saved.mind, paths);
        self.blackboard = crate::behaviour::Blackboard::load(saved.watch.as_ref(), paths);
        self.has_begun = saved.has_begun;
        self.is_loaded = true;
    }
}
