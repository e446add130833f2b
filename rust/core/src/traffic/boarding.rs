//! Who steps on and off a platform's navmesh when. One agent walks up at a time, and those who get off go first.

use super::claim::{Claimant, Stage, Want};
use super::lifts::{LiftState, Lifts, Need};
use crate::base::NodeId;
use crate::nav::query::BoardingLink;
use crate::nav::world::PlatformNavmesh;

/// A platform in one tick.
pub struct Ride<'a> {
    pub node: NodeId,
    pub platform_mesh: &'a PlatformNavmesh,
    /// How many agents are aboard.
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

/// Tells each claimant to go or to wait, and passes their needs on to the dispatcher.
///
/// `queue` is oldest first, and `is_open` tells for each whether its boarding link can be crossed.
pub fn serve_platform(lifts: &mut Lifts, ride: &Ride, queue: &mut [Claimant], is_open: &[bool]) {
    let state =
        LiftState { stop: ride.platform_mesh.stop(), still_for: ride.platform_mesh.still_for };
    for (one, &is_open) in queue.iter_mut().zip(is_open) {
        if !is_open && one.claim.stage == Stage::Granted {
            one.claim.stage = Stage::Waiting;
        }
    }

    let busy = || queue.iter().filter(|one| one.claim.stage != Stage::Waiting);
    let is_full = ride.riders + busy().filter(|one| !ride.is_leaving(one)).count() >= ride.limit();
    let ready =
        || (0..queue.len()).filter(|&at| is_open[at] && queue[at].claim.stage == Stage::Waiting);
    let nearest_leaver = ready()
        .filter(|&at| ride.is_leaving(&queue[at]))
        .min_by_key(|&at| queue[at].claim.distance.to_bits());
    let next = nearest_leaver.or_else(|| ready().next().filter(|_| !is_full)).filter(|&next| {
        let follows = |one: &Claimant| {
            one.claim.stage == Stage::UnderWay
                && ride.is_leaving(one) == ride.is_leaving(&queue[next])
        };
        busy().all(follows) && !lifts.is_about_to_leave(ride.node, state)
    });
    let mut lines: Vec<Option<BoardingLink>> = Vec::new();
    for (at, one) in queue.iter_mut().enumerate() {
        if Some(at) == next || one.claim.stage != Stage::Waiting {
            one.claim.grant();
            lifts.hold(ride.node, state, state.stop);
        } else {
            one.claim.queue_at(lines.iter().filter(|&&line| line == boarding_link_of(one)).count());
            lines.push(boarding_link_of(one));
        }
    }

    for one in queue.iter() {
        let need = if ride.is_leaving(one) {
            Need::Riding
        } else if one.claim.is_held && !is_full {
            Need::Waiting
        } else {
            Need::Approaching
        };
        if let Some(stop) = ride.stop_of(one) {
            lifts.call(ride.node, state, stop, need);
        }
    }
}
