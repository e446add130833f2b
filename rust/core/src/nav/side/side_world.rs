//! A side view's map in its world: it follows the level's colliders, and notices origin shifts.

use super::goal::TargetGoals;
use super::map::SideMap;
use super::parameters::JumpParameters;
use super::span::{Rect, WORLD};
use super::upkeep::{SideEvent, SideLevel};
use super::{METRE, to_pixels};
use crate::base::{NodeId, tuning};
use crate::nav::mesh::SavedBake;
use crate::nav::world::{Feature, Ground, NavWorld, origin_shift};
use glam::{Vec2, Vec3};

tuning! {
    /// When a level counts as set up wrongly.
    LEVEL_FAULTS: LevelFaultTuning {
        /// Ticks in a row with a change of the level, after which some body is taken to move for good.
        restless_ticks: u32 = 600,
        /// Ticks that a game has to build its level in, before the level counts as empty.
        empty_ticks: u32 = 30,
    }
}

/// What a side view's map is told in each tick.
pub struct SideMapInput<'a> {
    pub saved: Option<&'a SavedBake>,
    pub parameters: JumpParameters,
    /// Where the map's node is, in metres.
    pub origin: Vec3,
    /// Seconds since the last tick. It is 0 during a pause, when platforms are not watched.
    pub delta: f32,
}

#[derive(Default)]
pub struct SideWorld {
    pub map: SideMap,
    pub(crate) target_goals: TargetGoals,
    /// The box round the agents and their goals since the last tick, in which endless floors are baked.
    interest: Rect,
    /// The agents' goals since the last tick.
    goals: Vec<Vec2>,
    origin: Option<Vec3>,
    shift: Vec3,
    restless_ticks: u32,
    empty_ticks: u32,
}

impl SideWorld {
    /// Where the map's node was in the last tick, in metres.
    pub fn origin(&self) -> Option<Vec3> {
        self.origin
    }

    /// How far the map and its level were moved together in this tick, in metres.
    pub fn shift(&self) -> Vec3 {
        self.shift
    }

    /// Has endless floors baked round a point, unless that lies where nothing can be.
    pub(crate) fn attend_to(&mut self, point: Vec2) {
        if WORLD.holds(point) {
            self.interest = self.interest.with(Rect::between(point, point));
        }
    }

    pub(crate) fn attend_to_goal(&mut self, goal: Vec2) {
        self.attend_to(goal);
        if self.goals.last() != Some(&goal) {
            self.goals.push(goal);
        }
    }

    /// The obstacles that keep agents from a goal.
    fn take_sought_obstacles(&mut self, nav: &NavWorld) -> Vec<NodeId> {
        let goals = std::mem::take(&mut self.goals);
        let is_sought = |feature: &Feature| {
            let &Feature::Obstacle { center, radius } = feature else { return false };
            let bounds = Rect::around([to_pixels(center)]).grown(Vec2::splat(radius * METRE));
            goals.iter().any(|&goal| self.map.parameters().shadow_of(bounds).holds(goal))
        };
        nav.features()
            .iter()
            .filter(|(_, feature)| is_sought(feature))
            .map(|(&node, _)| node)
            .collect()
    }

    /// One tick of the map. `nav` has the doors, links and platforms of its world.
    pub fn step(
        &mut self,
        input: &SideMapInput,
        nav: &NavWorld,
        ground: &mut impl Ground,
    ) -> Vec<SideEvent> {
        self.target_goals.begin_tick();
        let last_origin = self.origin.replace(input.origin);
        self.shift = origin_shift(last_origin, input.origin, |jump| ground.has_moved_by(jump));
        self.attend_to(to_pixels(input.origin));
        let changes = ground.take_changes();
        let sought_obstacles = &self.take_sought_obstacles(nav);
        let mut events = self.map.step(&SideLevel {
            parameters: input.parameters,
            cache: &ground.cache(),
            changes: &changes,
            features: nav.features(),
            terrain_kinds: nav.terrain_kinds(),
            sought_obstacles,
            platforms: &Vec::from_iter(nav.platforms()),
            interest: std::mem::take(&mut self.interest),
            saved: input.saved,
            delta: input.delta,
        });

        let has_floors = self.map.floors().next().is_some();
        self.empty_ticks = if has_floors { 0 } else { self.empty_ticks + 1 };
        if self.empty_ticks > LEVEL_FAULTS.empty_ticks && !self.map.is_baking() {
            events.push(SideEvent::Empty);
        }
        let change =
            changes.iter().find(|change| change.layers & input.parameters.heeded_layers() != 0);
        self.restless_ticks = change.map_or(0, |_| self.restless_ticks + 1);
        if let Some(bounds) = change.and_then(|change| change.bounds)
            && self.restless_ticks > LEVEL_FAULTS.restless_ticks
        {
            events.push(SideEvent::Restless(to_pixels(bounds.center())));
        }
        events
    }
}
