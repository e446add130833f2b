//! Follows a straight line from box to box.

use super::costs::threshold;
use super::map::AirQuery;
use crate::base::NodeId;
use glam::{Vec3, Vec3A};

/// Voxels by which a line may leave a box and still count as in it. It lets a path run along a face.
const TOLERANCE: f32 = 0.03;

/// How far a straight flight gets.
#[derive(Clone, Copy, Debug, Default)]
pub struct AirHit {
    /// The share of the way that can be flown. It is exactly 1 if all can.
    pub share: f32,
    /// The cost of that part in metres.
    pub cost: f32,
    /// The first door on that part.
    pub door: Option<NodeId>,
}

impl AirHit {
    /// The cost of the whole flight, which is infinite if it does not get there.
    pub fn whole_cost(&self) -> f32 {
        if self.share == 1.0 { self.cost } else { f32::INFINITY }
    }
}

impl AirQuery<'_> {
    /// Flies from one point of the free space toward another. They are metres.
    pub fn cast(&self, from: Vec3, to: Vec3) -> AirHit {
        self.cast_voxels(self.map.settings.to_voxels(from), self.map.settings.to_voxels(to))
    }

    pub(super) fn cast_voxels(&self, from: Vec3, to: Vec3) -> AirHit {
        let mut hit = AirHit::default();
        let Some(mut current) = self.map.box_at(from) else { return hit };
        let (from, to) = (Vec3A::from(from), Vec3A::from(to));
        let travel = to - from;
        let length = travel.length() * self.map.settings.voxel();
        let is_rising = travel.cmpge(Vec3A::ZERO);
        // A finite stand-in for infinity keeps 0 × ∞ out of the products.
        let inverse = travel.abs().recip().min(Vec3A::splat(1e20));
        // Far from the origin, rounding is coarser than the tolerance, and the line would never leave its box.
        let tolerance = TOLERANCE.max(4.0 * f32::EPSILON * from.abs().max(to.abs()).max_element());
        loop {
            let [low, high] = current.corners();
            let room = Vec3A::select(is_rising, high - from, from - low);
            let exit = ((room + tolerance) * inverse).min_element().min(1.0);
            if exit <= hit.share {
                return hit;
            }
            hit.cost += (exit - hit.share) * length * self.costs.rate(current.zone());
            hit.share = exit;
            let end = from + travel * exit;
            // An end that the tolerance has let into the next zone has to be allowed there.
            let has_ended = exit == 1.0 && (end.cmpge(low) & end.cmplt(high)).all();
            let next = (!has_ended).then(|| self.map.box_beside(current, end)).flatten();
            let Some(next) = next else { return hit };
            let toll = self.costs.toll(current.zone(), next.zone(), travel.into());
            if !toll.is_finite() {
                return AirHit { share: exit.min(1.0f32.next_down()), ..hit };
            }
            hit.cost += toll;
            hit.door = hit.door.or(threshold(current.zone(), next.zone()));
            current = next;
        }
    }
}
