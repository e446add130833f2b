//! Who steps on and off a platform when, and which stop it is asked for.

use super::claim::{Claimant, Stage, Want};
use super::request::{CrowdOutput, FixtureEvent};
use crate::base::NodeId;
use crate::nav::query::BoardingLink;
use crate::nav::world::PlatformNavmesh;
use std::collections::BTreeMap;

/// Seconds for which a platform may stand still before it is asked again.
const REPEAT_REQUEST_TIME: f32 = 3.0;
/// Seconds after the last step on or off, in which a new rider makes up its mind.
const DWELL: f32 = 0.3;

#[derive(Default)]
struct Service {
    /// The stop that was last asked for, the seconds since it first was, and since it last was.
    request: Option<(usize, f32, f32)>,
    dwell: f32,
    is_claimed: bool,
}

/// The platforms that agents are at. Each is asked for one stop at a time, so that a game can simply
/// go where it is told.
#[derive(Default)]
pub(super) struct Rides(BTreeMap<NodeId, Service>);

/// A platform in one tick.
pub(super) struct Ride<'a> {
    pub node: NodeId,
    pub platform_mesh: &'a PlatformNavmesh,
    pub riders: usize,
}

fn boarding_link_of(one: &Claimant) -> Option<BoardingLink> {
    if let Want::BoardingLink(boarding_link) = one.claim.want { Some(boarding_link) } else { None }
}

impl Ride<'_> {
    fn is_leaving(&self, one: &Claimant) -> bool {
        boarding_link_of(one)
            .is_some_and(|boarding_link| boarding_link.from.platform_mesh == Some(self.node))
    }

    fn stop_of(&self, one: &Claimant) -> Option<usize> {
        let BoardingLink { from, to, .. } = boarding_link_of(one)?;
        Some(if self.is_leaving(one) { from } else { to }.stop?.0)
    }

    fn limit(&self) -> usize {
        let capacity = self.platform_mesh.platform.capacity;
        if capacity == 0 { self.platform_mesh.room } else { capacity.min(self.platform_mesh.room) }
    }
}

impl Rides {
    /// `queue` is oldest first, and `is_open` tells for each whether its boarding link can be crossed.
    pub fn serve(
        &mut self,
        ride: &Ride,
        queue: &mut [Claimant],
        is_open: &[bool],
        delta: f32,
        output: &mut CrowdOutput,
    ) {
        let (service, here) = (self.0.entry(ride.node).or_default(), ride.platform_mesh.stop());
        (service.is_claimed, service.dwell) = (true, service.dwell - delta);
        service.request =
            service.request.map(|(stop, first, last)| (stop, first + delta, last + delta));
        let is_about_to_leave = service.request.is_some_and(|(stop, age, _)| {
            Some(stop) != here && age < REPEAT_REQUEST_TIME && age <= ride.platform_mesh.still_for
        });
        for (one, _) in queue.iter_mut().zip(is_open).filter(|(_, is_open)| !**is_open) {
            one.claim.stage =
                if one.claim.stage == Stage::Granted { Stage::Waiting } else { one.claim.stage };
        }

        // One at a time walks up, and those who get off go first.
        let busy = || queue.iter().filter(|one| one.claim.stage != Stage::Waiting);
        let is_full =
            ride.riders + busy().filter(|one| !ride.is_leaving(one)).count() >= ride.limit();
        let ready = || {
            (0..queue.len()).filter(|&at| is_open[at] && queue[at].claim.stage == Stage::Waiting)
        };
        let nearest_leaver = ready()
            .filter(|&at| ride.is_leaving(&queue[at]))
            .min_by_key(|&at| queue[at].claim.distance.to_bits());
        let next = nearest_leaver.or_else(|| ready().next().filter(|_| !is_full)).filter(|&next| {
            let follows = |one: &Claimant| {
                one.claim.stage == Stage::UnderWay
                    && ride.is_leaving(one) == ride.is_leaving(&queue[next])
            };
            busy().all(follows) && !is_about_to_leave
        });
        let mut lines: Vec<Option<BoardingLink>> = Vec::new();
        for (at, one) in queue.iter_mut().enumerate() {
            if Some(at) == next || one.claim.stage != Stage::Waiting {
                one.claim.grant();
                service.dwell = DWELL;
            } else {
                one.claim
                    .queue_at(lines.iter().filter(|&&line| line == boarding_link_of(one)).count());
                lines.push(boarding_link_of(one));
            }
        }

        let is_wanted = |stop: usize| queue.iter().any(|one| ride.stop_of(one) == Some(stop));
        let asked = match service.request {
            _ if service.dwell > 0.0 => here,
            Some((stop, ..)) if Some(stop) != here && is_wanted(stop) => Some(stop),
            _ => {
                let riders = queue.iter().filter(|one| ride.is_leaving(one));
                let waiting = queue.iter().filter(|one| one.claim.is_held && !is_full);
                riders.chain(waiting).find_map(|one| ride.stop_of(one))
            }
        };
        let Some(stop) = asked else { return };
        let same = service.request.filter(|request| request.0 == stop);
        let is_ignored = |(_, _, since): (usize, f32, f32)| {
            Some(stop) != here && since.min(ride.platform_mesh.still_for) >= REPEAT_REQUEST_TIME
        };
        if same.is_none_or(is_ignored) {
            service.request = Some((stop, same.map_or(0.0, |request| request.1), 0.0));
            output.fixture_events.push(FixtureEvent::StopRequested(ride.node, stop));
        }
    }

    /// Lets go of the platforms that nobody has claimed for a while.
    pub fn finish(&mut self, delta: f32) {
        self.0.retain(|_, service| {
            let is_claimed = std::mem::take(&mut service.is_claimed);
            service.dwell -= if is_claimed { 0.0 } else { delta };
            is_claimed || service.dwell > 0.0
        });
    }
}
