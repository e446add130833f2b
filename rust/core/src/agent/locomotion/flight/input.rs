//! What a flier is told in each tick.

use crate::agent::movement::{AgentSettings, Gait, MoveRequest, Posture};
use crate::base::{Digest, NodeId};
use crate::collision::CollisionCache;
use crate::nav::air::{AirCosts, AirQuery, AirWorld};
use crate::nav::world::NavWorld;
use crate::traffic::Doors;
use glam::{Vec2, Vec3};

/// One flier in one tick. Lengths are metres.
pub struct FlightInput<'a> {
    pub node: NodeId,
    /// The middle of the body.
    pub position: Vec3,
    pub radius: f32,
    pub request: Option<MoveRequest>,
    pub speed: f32,
    pub gait: Gait,
    /// The way that the body faces, if it has to fly the way that it faces.
    pub facing: Option<Vec2>,
    pub settings: &'a AgentSettings,
    pub posture: Posture,
    pub home: Option<Vec3>,
    /// The flier is to sink to the ground, as soon as it is over any.
    pub lands: bool,
    pub delta: f32,
}

/// The world that a flier is in.
pub struct FlightSite<'a> {
    pub world: &'a mut AirWorld,
    pub walls: &'a CollisionCache,
    pub costs: AirCosts<'a>,
    pub nav: &'a NavWorld,
    pub doors: &'a mut Doors,
}

impl FlightSite<'_> {
    pub(super) fn query(&self) -> AirQuery<'_> {
        AirQuery { map: &self.world.map, walls: self.walls, costs: self.costs }
    }

    /// A digest of which doors and terrains the flier may not pass. It changes when the flier gets a key.
    pub(super) fn barriers(&self) -> u64 {
        let doors = self.nav.doors().map(|(node, _)| (self.costs.door)(node));
        let terrains = self.world.map.terrains().map(|terrain| (self.costs.terrain)(terrain).0);
        let barred = doors.chain(terrains).zip(0..).filter(|(cost, _)| cost.is_infinite());
        barred.fold(&mut Digest::default(), |digest, (_, index)| digest.number(index)).finish()
    }
}
