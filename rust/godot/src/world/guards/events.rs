//! Carries out what a mind has done in a tick, and tells the game.

use super::guard::GuardNode;
use super::view::way_to_feet;
use crate::class::{Instance, id_of, node_from};
use crate::ffi::cached_name;
use crate::world::{WorldDimension, alert_on, world};
use godot::prelude::*;
use prowl_core::behaviour::Alert;
use prowl_core::behaviour::guard::GuardEvent;
use prowl_core::perception::Memory;

impl Instance<GuardNode> {
    pub(super) fn carry_out<D: WorldDimension>(&self, event: GuardEvent) -> Option<()> {
        let alert = self.get().alert();
        match event {
            GuardEvent::WaypointReached(index) => {
                let route = world().routes.find(self.get().settings.route?)?;
                let waypoint = node_from::<Node>(route.waypoint_at(index)?)?;
                self.emit(cached_name!(c"waypoint_reached"), vslice![waypoint]);
            }
            GuardEvent::EvidenceFound(node) => {
                self.emit(cached_name!(c"evidence_found"), vslice![node_from::<Node>(node)?])
            }
            GuardEvent::Remarked(remark) => {
                self.emit(cached_name!(c"remarked"), vslice![remark as i64])
            }
            GuardEvent::CalmedDown => alert?.change(Alert::reset),
            GuardEvent::Told(helper, Memory { position, velocity, target, age }) => {
                let agent = D::world().agents.newest_child_of(helper);
                let position = position * D::METRE - way_to_feet::<D>(target, agent);
                let word = Memory { position, velocity: velocity * D::METRE, target, age };
                world().alerts.node(alert_on(helper)?)?.change(|alert| alert.be_warned(word));
            }
            GuardEvent::Checked(spot) => {
                let spot = D::world().hiding_spots.find(spot)?;
                let found = spot.open().filter(|node| node.upcast_ref::<Node>().is_inside_tree());
                let found = found.map(|node| Memory::at(D::position(&node), Some(id_of(&node))));
                self.emit(cached_name!(c"hiding_spot_checked"), vslice![spot.node]);
                let found = found?;
                // A body is noticed as evidence.
                let alert =
                    alert.filter(|_| found.target.is_some_and(|node| !world().is_evidence(node)));
                alert.inspect(|alert| alert.change(|alert| alert.report(found, f64::INFINITY)));
                spot.announce_discovery(found.target?, self.id());
            }
        }
        Some(())
    }
}
