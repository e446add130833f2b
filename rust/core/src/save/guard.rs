//! Stores a guard's mind.
//!
//! The stored record is the same for every mode: a stage, with at most one place and one node. The two
//! tables here say what those stand for in each mode.

use super::NodePaths;
use super::format::{self, StoredStage};
use super::number::{Number, point, vector};
use crate::base::NodeId;
use crate::behaviour::guard::modes::{
    Combat, CombatStage, Flee, FleeStage, Follow, FollowStage, Investigate, InvestigateStage,
    Patrol, PatrolStage, Search, SearchStage, Staged, State,
};
use crate::behaviour::guard::{
    Commands, Detour, Evasion, Mind, Mode, MoveCommand, RandomState, RouteProgress, SharedState,
    StallRecovery, Stimulus, Suppression, ThinkClock, Way,
};
use crate::behaviour::{OccupancyMap, SearchGoal};
use crate::perception::Memory;
use glam::Vec3;

impl Mind {
    pub fn save(&self, paths: &impl NodePaths) -> format::Mind {
        let SharedState {
            stimulus, commands, route, mode_time, caution_left, clock, random, ..
        } = &self.shared;
        let lead = |Stimulus { memory, cause, alarm, is_new, search_time }| format::Lead {
            search_time: search_time.map(Number::from),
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
        let combat = if let State::Combat(combat) = &self.state { Some(combat) } else { None };
        format::Mind {
            mode: self.state.mode(),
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
            way: combat.map(|combat| combat.way.save()).unwrap_or_default(),
            advanced_on: combat.and_then(|combat| combat.advanced_on).map(point),
            low_cover: combat.is_some_and(|combat| combat.is_cover_low),
            evasion: self.evasion.as_ref().map(Evasion::save),
            suppression: self.suppression.as_ref().map(Suppression::save),
            detour: self.detour.as_ref().map(Detour::save),
            territory: self.shared.territory.as_ref().map(|territory| territory.save(paths)),
            leashed: self.shared.is_at_end_of_leash,
        }
    }

    pub fn load(saved: &format::Mind, paths: &impl NodePaths) -> Self {
        let stimulus = saved.lead.as_ref().map(|saved| Stimulus {
            memory: Memory::load(&saved.memory, paths),
            cause: saved.cause,
            alarm: saved.alarm.0 as f32,
            is_new: saved.is_new,
            search_time: saved.search_time.map(Number::seconds),
        });
        // An attacker that has no place to go to is closing in. Its next tick sets the speed and range.
        let is_closing_in = saved.mode == Mode::Attack && saved.bound_for.is_none();
        let movement = match stimulus.and_then(|stimulus| stimulus.target()) {
            Some(target) if is_closing_in => {
                MoveCommand::Follow { target, speed: 0.0, within: 0.0, flanks: true }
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
            territory: saved
                .territory
                .as_ref()
                .map(|territory| Box::new(OccupancyMap::load(territory, paths))),
            is_at_end_of_leash: saved.leashed,
            oddity: stimulus
                .filter(|stimulus| stimulus.is_odd() && saved.stage == StoredStage::Approach)
                .and_then(|stimulus| stimulus.memory.target),
            has_leader: false,
        };
        let stall = StallRecovery {
            stood_at: vector(saved.stood_at),
            stood_for: saved.stood_for.seconds(),
            way_out: saved.way_out.map(vector),
        };
        let is_active = !matches!(saved.mode, Mode::Down | Mode::Manual);
        Self {
            state: state_from(saved, paths),
            shared,
            stall,
            evasion: saved.evasion.as_ref().filter(|_| is_active).map(Evasion::load),
            suppression: saved.suppression.as_ref().filter(|_| is_active).map(Suppression::load),
            detour: saved.detour.as_ref().filter(|_| is_active).map(Detour::load),
            ..Self::default()
        }
    }
}

/// A mode's stored stage, with the stage's time, its place and its node.
fn stage_of(state: &State) -> (StoredStage, f32, Option<Vec3>, Option<NodeId>) {
    match state {
        State::Patrol(Patrol { stage, goal, .. }) => {
            let stored = match stage.current {
                PatrolStage::Walk => StoredStage::Approach,
                PatrolStage::Wait => StoredStage::Linger,
                PatrolStage::Blocked => StoredStage::Balk,
                PatrolStage::Roam => StoredStage::Sweep,
            };
            (stored, stage.time, goal.map(|goal| goal.place), None)
        }
        State::Follow(Follow { stage }) => match stage.current {
            FollowStage::Wait => (StoredStage::Linger, stage.time, None, None),
            FollowStage::Wedge(offset) => (StoredStage::Circle, stage.time, Some(offset), None),
            FollowStage::File => (StoredStage::Approach, stage.time, None, None),
            FollowStage::CatchUp => (StoredStage::Run, stage.time, None, None),
            FollowStage::GiveWay(place) => (StoredStage::Duck, stage.time, Some(place), None),
        },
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
                CombatStage::Advance => StoredStage::Advance,
                CombatStage::PullUp => StoredStage::PullUp,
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
                StoredStage::Sweep => PatrolStage::Roam,
                _ => PatrolStage::Walk,
            };
            let goal = place.map(|place| SearchGoal { place, spot: None });
            State::Patrol(Patrol { stage: Staged { current, time }, goal, ..Patrol::default() })
        }
        Mode::Follow => {
            let current = match (saved.stage, place) {
                (StoredStage::Circle, Some(offset)) => FollowStage::Wedge(offset),
                (StoredStage::Duck, Some(place)) => FollowStage::GiveWay(place),
                (StoredStage::Approach, _) => FollowStage::File,
                (StoredStage::Run, _) => FollowStage::CatchUp,
                _ => FollowStage::Wait,
            };
            State::Follow(Follow { stage: Staged { current, time } })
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
                StoredStage::Advance => CombatStage::Advance,
                StoredStage::PullUp => CombatStage::PullUp,
                _ => CombatStage::Approach,
            };
            let is_attacking = saved.mode == Mode::Attack;
            State::Combat(Combat {
                is_attacking,
                stage: Staged { current, time },
                place,
                awaited: node,
                is_cover_low: saved.low_cover,
                way: Way::load(&saved.way),
                advanced_on: saved.advanced_on.map(vector),
                is_line_taken: false,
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
        Mode::Look | Mode::GoHome | Mode::Down | Mode::Manual | Mode::Evade => {
            State::new(saved.mode)
        }
    }
}

impl crate::simulation::Guard {
    pub fn save(&self, paths: &impl NodePaths) -> format::Guard {
        format::Guard {
            mind: self.mind.save(paths),
            watch: self.blackboard.save(paths),
            has_begun: self.has_begun,
            leader: Some(
                self.leader.node().and_then(|leader| paths.path_of(leader)).unwrap_or_default(),
            ),
            former_leader: self.leader.former.and_then(|former| paths.path_of(former)),
        }
    }

    pub fn load(&mut self, saved: &format::Guard, paths: &impl NodePaths) {
        self.mind = Mind::load(&saved.mind, paths);
        self.blackboard = crate::behaviour::Blackboard::load(saved.watch.as_ref(), paths);
        self.has_begun = saved.has_begun;
        match saved.leader.as_deref() {
            Some("") => self.leader.set(None),
            Some(path) => self.leader.set(paths.node_at(path).or(self.leader.node())),
            None => {}
        }
        self.leader.former = saved.former_leader.as_ref().and_then(|path| paths.node_at(path));
        self.is_loaded = true;
        self.request_briefing();
    }
}
