//! The locomotor of an agent that flies or swims, in any view, as one of its space's `Flock`.

use super::air_maps::AirKey;
use super::flight::{Flier, FlightInput, FlightSite};
use super::locomotor::{Locomotor, LocomotorInput, Moved};
use super::map_listing::{MapId, MapKind};
use super::space::Space;
use crate::agent::movement::{
    AgentEvent, AgentStatus, Gap, LinkProgress, Locomotion, Motion, MoveRequest,
};
use crate::base::{NodeId, View};
use crate::nav::graph::{Profile, with_air_costs};
use crate::nav::query::Path;
use crate::traffic::RoundObstacle;
use glam::Vec3;

pub struct FlightLocomotor {
    view: View,
    map: AirKey,
    flier: Flier,
    /// The flier's number in its flock, if it takes part in this tick.
    index: Option<usize>,
}

impl FlightLocomotor {
    pub fn new(view: View) -> Self {
        Self { view, map: AirKey::default(), flier: Flier::default(), index: None }
    }

    pub fn flier(&self) -> &Flier {
        &self.flier
    }
}

impl Locomotor for FlightLocomotor {
    fn step(
        &mut self,
        input: &LocomotorInput,
        space: &mut Space,
        events: &mut Vec<AgentEvent>,
    ) -> Motion {
        let LocomotorInput { settings, posture, .. } = *input;
        self.index = None;
        // A guard that is down sinks to the ground, and is then the game's to move.
        let sinks = posture.is_down && self.view != View::TopDown && !self.flier.has_landed();
        let colliders =
            space.colliders().filter(|_| settings.is_enabled && (sinks || !posture.is_down));
        let Some(colliders) = colliders else {
            self.flier.forget_route();
            return Motion::Rest;
        };
        // In a side view, a speed of 0 stands for the map's.
        let speed = if input.speed > 0.0 || self.view != View::Side {
            input.speed
        } else {
            space.run_speed_for(self.map)
        };
        let Space { air_maps, nav, traffic, flock, bystanders, .. } = space;
        let world = &mut air_maps[self.map].world;
        let radius = input.radius.min(world.map.settings.radius);
        bystanders.push(RoundObstacle { feet: input.feet, radius });
        let flight = FlightInput {
            node: input.node,
            position: input.feet,
            radius,
            request: input.request,
            speed,
            gait: input.gait,
            facing: input.facing,
            settings,
            posture: *posture,
            home: input.home,
            lands: posture.is_down || settings.locomotion == Locomotion::Walk,
            delta: input.delta,
        };
        let member = with_air_costs(input.profile.map(|profile| &**profile), speed, nav, |costs| {
            let site = &mut FlightSite {
                world,
                walls: &colliders.cache(),
                costs,
                nav,
                doors: &mut traffic.doors,
            };
            self.flier.step(&flight, site, events)
        });
        self.index = Some(flock.add(member));
        Motion::Hold
    }

    fn collect(&mut self, space: &Space, _: &mut Vec<AgentEvent>) -> Option<Motion> {
        let index = self.index.take()?;
        let colliders = space.colliders()?;
        let world = &space.air_maps.get(self.map)?.world;
        Some(Motion::Fly {
            velocity: self.flier.settle(&space.flock, index, (world, &colliders.cache())),
        })
    }

    fn gap_to(&self, request: &MoveRequest, moved: Option<&Moved>, _: &Space) -> Option<Gap> {
        Some(self.flier.gap_to(request.goal, moved?.feet))
    }

    fn status(&self, _: &Space) -> AgentStatus {
        self.flier.status()
    }

    fn is_held_up(&self, _: &Space) -> bool {
        self.flier.is_held_up()
    }

    fn map_kind(&self) -> Option<MapKind> {
        Some(if self.view == View::Side { MapKind::Side } else { MapKind::Mesh })
    }

    fn join(&mut self, map: MapId, _: Vec3, _: &mut Space) {
        if let MapId::Air(map) = map {
            self.map = map;
        }
    }

    fn leave(&mut self, _: &mut Space) {
        self.index = None;
        self.flier.forget_route();
    }

    fn restart(&mut self, _: Option<LinkProgress>, _: &mut Space) {
        self.flier = Flier::default();
    }

    fn take_shove(&mut self, velocity: Vec3) -> bool {
        self.flier.add_shove(velocity);
        true
    }

    fn path(&self, _: &Space, _: Option<&dyn Profile>, _: f32) -> Option<Path> {
        self.flier.path()
    }

    fn remaining_distance(&self, _: &Space) -> Option<f32> {
        self.flier.remaining_distance()
    }

    fn next_position(&self, _: &Space) -> Option<Vec3> {
        self.flier.next_corner()
    }

    fn facility(&self, _: &Space) -> Option<NodeId> {
        self.flier.door()
    }
}
