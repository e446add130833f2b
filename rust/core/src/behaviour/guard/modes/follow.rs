//! A companion follows its leader: in a wedge where there is room, and in single file where there is not.

use super::mode::{GuardMode, Mode, Namer, Staged, Transition};
use crate::behaviour::guard::commands::MoveResult;
use crate::behaviour::guard::shared::SharedState;
use crate::behaviour::guard::tick::{GuardScene, GuardTick, Leader, Senses};
use crate::behaviour::guard::tuning::FOLLOW;
use crate::tactics::QueryContext;
use glam::{Quat, Vec3};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum FollowStage {
    /// The companion stands near its leader.
    #[default]
    Wait,
    /// The companion keeps its place in the wedge, which is at this offset from the leader.
    Wedge(Vec3),
    /// The companion walks after its leader.
    File,
    /// The companion has no straight way to its leader, so it closes up until it has.
    CatchUp,
    /// The companion steps out of its leader's way to this place.
    GiveWay(Vec3),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Follow {
    /// While the companion waits, the time counts only as long as it is in its leader's line of fire.
    pub stage: Staged<FollowStage>,
}

impl GuardMode for Follow {
    fn mode(&self) -> Mode {
        Mode::Follow
    }

    fn enter(&self, shared: &mut SharedState) {
        shared.route.is_away = true;
        shared.stimulus.take_if(|stimulus| !stimulus.is_new);
    }

    fn update(
        &mut self,
        shared: &mut SharedState,
        tick: &mut GuardTick<impl GuardScene>,
    ) -> Option<Transition> {
        let Some(leader) = tick.senses.leader else { return Some(Transition::To(Mode::GoHome)) };
        let escort =
            Escort { leader, senses: &tick.senses, follow_distance: tick.settings.follow_distance };
        if shared.clock.is_due(1) {
            let on_map =
                tick.scene.position_query(|query| self.next_stage(&escort, &query.context));
            let next = on_map.unwrap_or(FollowStage::File);
            if std::mem::discriminant(&next) != std::mem::discriminant(&self.stage.current) {
                self.stage.time = 0.0;
            }
            self.stage.current = next;
        }
        let Senses { feet, scale, .. } = tick.senses;
        let close = tick.senses.close_reach();
        let leader_speed = leader.velocity.length();
        let [walk, run] = [tick.settings.walk_speed, tick.settings.run_speed];
        // The companion goes at its leader's pace, and faster or slower by how far it lags.
        let pace = |lag: f32| {
            let least = if escort.is_moving() { walk.min(leader_speed) / 2.0 } else { walk };
            (leader_speed + FOLLOW.catch_up_rate * lag)
                .min(run.max(FOLLOW.max_pace * leader_speed))
                .max(least)
        };
        let commands = &mut shared.commands;
        // A companion does not walk over to someone that it suspects, but it keeps them in view.
        commands.look_at =
            tick.senses.contact.and(shared.stimulus).map(|stimulus| stimulus.memory.position);
        let result = match self.stage.current {
            FollowStage::Wait => MoveResult::Arrived,
            FollowStage::GiveWay(place) => {
                commands.go_to(&tick.senses, place, pace(0.0).max(tick.settings.jog_speed()), close)
            }
            FollowStage::Wedge(offset) if escort.is_moving() => {
                let place = leader.feet + offset;
                let heading = leader.velocity / leader_speed;
                let lag = (place - feet).dot(heading);
                // It aims ahead of its place, so that it never arrives and stops.
                let ahead = heading * (FOLLOW.aim_ahead * scale).min(offset.length());
                commands.go_through(&tick.senses, place + ahead, pace(lag), close);
                MoveResult::Underway
            }
            FollowStage::Wedge(offset) => {
                let place = leader.feet + offset;
                commands.go_to(
                    &tick.senses,
                    place,
                    pace(place.distance(feet)),
                    tick.senses.loose_reach(),
                )
            }
            FollowStage::File | FollowStage::CatchUp => {
                let lag = escort.distance() - escort.file_distance();
                let is_catching_up = self.stage.current == FollowStage::CatchUp;
                let speed = pace(if is_catching_up { lag.max(scale) } else { lag });
                commands.accompany(leader.node, speed, tick.settings.follow_distance);
                MoveResult::Underway
            }
        };
        if result != MoveResult::Underway {
            commands.stand();
            if self.stage.current != FollowStage::Wait {
                self.restart();
            }
        }
        None
    }

    fn describe(&self, _: &SharedState, _: Namer) -> String {
        match self.stage.current {
            FollowStage::Wait => "It waits by its leader",
            FollowStage::Wedge(_) | FollowStage::File => "It follows its leader",
            FollowStage::CatchUp => "It catches up with its leader",
            FollowStage::GiveWay(_) => "It gets out of its leader's way",
        }
        .to_owned()
    }

    fn pass_time(&mut self, delta: f32) {
        self.stage.time += delta;
    }

    fn restart(&mut self) {
        self.stage.begin(FollowStage::Wait);
    }

    /// A companion that cannot get to its leader stands as near as it can.
    fn is_meant_to_stand(&self, _: &SharedState) -> bool {
        true
    }

    fn forget_place(&mut self) {
        self.restart();
    }

    fn shift(&mut self, by: Vec3) {
        if let FollowStage::GiveWay(place) = &mut self.stage.current {
            *place += by;
        }
    }
}

impl Follow {
    fn next_stage(&mut self, escort: &Escort, context: &QueryContext) -> FollowStage {
        let Escort { leader, senses, .. } = escort;
        let stage = self.stage.current;
        let is_waiting = stage == FollowStage::Wait;
        if matches!(stage, FollowStage::GiveWay(_)) && self.stage.time < FOLLOW.give_way_time {
            return stage;
        }
        let is_near = escort.distance() < FOLLOW.wedge_range * escort.file_distance();
        if !is_near || senses.is_waiting || !escort.has_straight_way(context) {
            return FollowStage::CatchUp;
        }
        let lane = if escort.is_moving() { leader.velocity.normalize() } else { leader.facing };
        let is_in_the_way = escort.is_moving() || is_waiting && self.stage.time > FOLLOW.aim_time;
        if !escort.is_in_lane(lane) {
            self.stage.time = 0.0;
        } else if is_in_the_way && let Some(place) = escort.place_out_of_lane(lane, context) {
            self.stage.time = 0.0;
            return FollowStage::GiveWay(place);
        }
        if !escort.is_moving() {
            let slack = if is_waiting { FOLLOW.waiting_slack } else { 1.0 };
            return match stage {
                FollowStage::Wedge(_) => stage,
                _ if escort.distance() > slack * escort.file_distance() => FollowStage::File,
                _ => FollowStage::Wait,
            };
        }
        // A companion that its leader is walking toward or past lets it go by.
        let is_ahead = (senses.feet - leader.feet).dot(lane) > -escort.follow_distance / 2.0;
        if is_ahead && escort.distance() < FOLLOW.waiting_slack * escort.file_distance() {
            return FollowStage::Wait;
        }
        escort
            .wedge_offset(lane, context)
            .filter(|_| !is_ahead)
            .map_or(FollowStage::File, FollowStage::Wedge)
    }
}

/// A companion and its leader in one tick.
struct Escort<'a> {
    leader: Leader,
    senses: &'a Senses,
    follow_distance: f32,
}

impl Escort<'_> {
    fn is_moving(&self) -> bool {
        self.leader.velocity.length() > FOLLOW.min_speed * self.senses.scale
    }

    fn distance(&self) -> f32 {
        self.senses.distance_to(self.leader.feet)
    }

    /// How far behind its leader the companion walks in single file.
    fn file_distance(&self) -> f32 {
        self.follow_distance + self.leader.slot as f32 * FOLLOW.file_spacing * self.senses.scale
    }

    /// Where a straight walk from a point ends, if that is a place to stand.
    fn step(from: Vec3, step: Vec3, context: &QueryContext) -> Option<Vec3> {
        let end = context.graph.walk_straight(context.graph.ground_at(from)?, step)?;
        (context.graph.is_fit_to_stand(end) && context.is_safe(end.point)).then_some(end.point)
    }

    /// Whether the companion could walk straight up to its leader. That may stand against a wall, or be a hole in the mesh.
    fn has_straight_way(&self, context: &QueryContext) -> bool {
        let feet = self.senses.feet;
        let gap = self.leader.feet - feet;
        let short =
            self.senses.level(gap).move_towards(Vec3::ZERO, FOLLOW.lane_width * self.senses.scale);
        let height = context.graph.agent_height();
        let over = |point: Vec3| context.over(point, 0.5);
        Self::step(feet, short, context).is_some_and(|end| {
            (self.leader.feet - end).dot(self.senses.up).abs() < height
                && context.is_clear(over(feet), over(self.leader.feet))
        })
    }

    /// Whether the companion stands in the strip that leads from its leader in a unit direction.
    fn is_in_lane(&self, lane: Vec3) -> bool {
        let offset = self.senses.level(self.senses.feet - self.leader.feet);
        let along = offset.dot(lane);
        along > 0.0 && offset.distance(lane * along) < FOLLOW.lane_width * self.senses.scale
    }

    /// A place beside the lane, or in a corridor one behind the leader, who can pass through a companion.
    fn place_out_of_lane(&self, lane: Vec3, context: &QueryContext) -> Option<Vec3> {
        let feet = self.senses.feet;
        let across = context.across(Vec3::ZERO, lane);
        let offset = (feet - self.leader.feet).dot(across);
        let width = FOLLOW.sidestep * self.senses.scale;
        let aside = |side: f32| {
            Self::step(feet, across * (side * offset.signum() * width - offset), context)
        };
        let beside = [1.0, -1.0].into_iter().filter(|_| across != Vec3::ZERO).find_map(aside);
        beside.or_else(|| Self::step(self.leader.feet, -lane * width, context))
    }

    /// The companion's place in the wedge behind a leader that walks in this direction, if there is room for it.
    fn wedge_offset(&self, heading: Vec3, context: &QueryContext) -> Option<Vec3> {
        let across = context.across(Vec3::ZERO, heading);
        let slot = self.leader.slot;
        let side = if slot.is_multiple_of(2) { 1.0 } else { -1.0 };
        let length =
            self.follow_distance + (slot / 2) as f32 * FOLLOW.row_spacing * self.senses.scale;
        let offset = Quat::from_rotation_y(side * FOLLOW.wedge_angle) * -heading * length;
        let place =
            Self::step(self.leader.feet, offset, context).filter(|_| across != Vec3::ZERO)?;
        // The companion has to be able to walk on from there, or it would run into the wall beside a door.
        Self::step(place, heading * FOLLOW.aim_ahead * self.senses.scale, context)?;
        Some(place - self.leader.feet)
    }
}
