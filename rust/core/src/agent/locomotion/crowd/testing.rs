//! A map and a crowd that run as they do in a game, with discs for bodies.

use super::agent::CrowdKey;
use super::agents::Crowd;
use super::passes::CrowdWorld;
use super::request::{CrowdInput, CrowdOutput, CrowdSettings};
use crate::agent::movement::{
    AgentEvent, Arrival, Gap, Motion, MoveRequest, RepathReason, Shove, Spiral, Walk,
};
use crate::base::NodeId;
use crate::collision::Collider;
use crate::nav::mesh::{BakeSettings, LinkFlags};
use crate::nav::query::Costs;
use crate::nav::world::{
    BakeTiming, Ground, ManualGround, MapEvent, MapInput, MapKey, MapSettings, NavMap, NavWorld,
};
use crate::testing::block;
use crate::traffic::Traffic;
use glam::Vec3;

pub const DELTA: f32 = 1.0 / 60.0;

pub struct Runner {
    pub key: CrowdKey,
    pub feet: Vec3,
    pub goal: Option<Vec3>,
    /// Its body does not move, whatever it is told.
    pub is_held: bool,
    pub settings: CrowdSettings,
    pub stop_distance: f32,
    /// The node that stands at its goal. With `None` the goal is a mere position.
    pub target: Option<NodeId>,
    pub arrival: Arrival,
    pub events: Vec<AgentEvent>,
}

impl Runner {
    pub fn reasons(&self) -> impl Iterator<Item = RepathReason> {
        self.events.iter().filter_map(|event| match event {
            AgentEvent::PathChanged(reason) => Some(*reason),
            _ => None,
        })
    }
}

pub struct Arena {
    pub ground: ManualGround,
    pub nav: NavWorld,
    pub crowd: Crowd,
    traffic: Traffic,
    pub runners: Vec<Runner>,
    pub map_events: Vec<MapEvent>,
    pub bake: BakeSettings,
    /// The radius of each runner's disc.
    pub body_radius: f32,
    /// The kind of terrain that no runner may enter.
    pub forbidden: Option<&'static str>,
    map: MapKey,
}

impl Arena {
    pub fn new(colliders: Vec<Collider>) -> Self {
        let mut nav = NavWorld::default();
        let (ground, map) = (ManualGround::from_iter(colliders), nav.add_map(NavMap::default()));
        Self {
            ground,
            nav,
            crowd: Crowd::default(),
            traffic: Traffic::default(),
            runners: Vec::new(),
            map_events: Vec::new(),
            bake: BakeSettings { tile_size: 8.0, ..BakeSettings::default() },
            body_radius: 0.4,
            forbidden: None,
            map,
        }
    }

    pub fn spawn(&mut self, feet: Vec3, goal: Option<Vec3>) {
        let key = self.crowd.add(self.map, feet);
        self.runners.push(Runner {
            key,
            feet,
            goal,
            is_held: false,
            settings: CrowdSettings::default(),
            stop_distance: 1.0,
            target: Some(NodeId(2)),
            arrival: Arrival::default(),
            events: Vec::new(),
        });
    }

    pub fn tick(&mut self) {
        let input = MapInput {
            settings: MapSettings { bake: self.bake, ..MapSettings::default() },
            agents: &Vec::from_iter(self.crowd.positions_on(self.map)),
            delta: DELTA.into(),
            timing: BakeTiming::Fixed,
            ..MapInput::default()
        };
        self.map_events.extend(self.nav.step(self.map, &input, &mut self.ground));

        let input = |runner: &Runner| CrowdInput {
            agent: runner.key,
            feet: runner.feet,
            facing: None,
            shove: Shove::default(),
            settings: runner.settings,
            request: runner.goal.map(|goal| MoveRequest {
                source: NodeId(1),
                serial: 0,
                target: runner.target,
                goal,
                speed: runner.settings.speed,
                approach: Spiral { lean: 0.0, stop_distance: runner.stop_distance },
                has_arrived: runner.arrival.is_reached(),
                is_passing: false,
                goal_velocity: Vec3::ZERO,
            }),
        };
        let (inputs, mut output) =
            (Vec::from_iter(self.runners.iter().map(input)), CrowdOutput::default());
        let walls = self.ground.cache();
        self.crowd.step(
            CrowdWorld { nav: &mut self.nav, traffic: &mut self.traffic, walls: Some(&walls) },
            &inputs,
            |_, mesh| {
                Costs::new(mesh, LinkFlags::KINDS, |terrain| {
                    let is_forbidden = self.forbidden == Some(&*terrain.kind);
                    (if is_forbidden { f32::INFINITY } else { terrain.travel }, terrain.entry)
                })
            },
            DELTA,
            &mut output,
        );
        drop(walls);
        output
            .motions
            .into_iter()
            .enumerate()
            .for_each(|(index, motion)| self.apply(index, motion));
        output.events.into_iter().for_each(|(index, event)| self.runners[index].events.push(event));
    }

    /// Discs cannot push each other.
    fn apply(&mut self, index: usize, motion: Motion) {
        let Runner { feet, is_held, .. } = self.runners[index];
        let (next, end) = match motion {
            Motion::Walk(Walk { velocity, end, .. }) if !is_held => {
                let others = self.runners.iter().enumerate().filter(|&(other, _)| other != index);
                let next = others.fold(feet + velocity * DELTA, |next, (_, other)| {
                    let (gap, least) =
                        (next - other.feet, feet.distance(other.feet).min(2.0 * self.body_radius));
                    if gap.length() < least {
                        other.feet + gap.normalize_or_zero() * least
                    } else {
                        next
                    }
                });
                (next, end)
            }
            Motion::Carry { feet, .. } => (feet, None),
            _ => return,
        };
        let runner = &mut self.runners[index];
        runner.feet = next;
        let gap = Gap { walkable: end.map(|end| end - next), ..Gap::direct(Vec3::ZERO) };
        runner.arrival.update(gap, runner.stop_distance, false);
        self.crowd.place(runner.key, next);
    }

    /// The seconds until a condition holds, if that is within `limit` of them.
    pub fn run_until(
        &mut self,
        limit: f32,
        mut is_over: impl FnMut(&mut Self) -> bool,
    ) -> Option<f32> {
        let mut ticks = 1..=(limit / DELTA) as u32;
        let last = ticks.find(|_| {
            self.tick();
            is_over(self)
        });
        last.map(|tick| tick as f32 * DELTA)
    }
}

pub fn yard() -> Collider {
    block([-15.0, -1.0, -15.0], [15.0, 0.0, 15.0])
}
