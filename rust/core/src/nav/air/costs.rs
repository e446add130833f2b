//! What the zones of an air map cost one flier.

use super::tile::AirZone;
use crate::base::NodeId;
use crate::nav::mesh::Terrain;
use glam::Vec3;

/// The factor on the distance for a flier that finds itself in a terrain which it may not enter.
const ESCAPE_RATE: f32 = 20.0;

/// Costs are metres, and infinity forbids.
#[derive(Clone, Copy)]
pub struct AirCosts<'a> {
    /// The cost of a metre of a terrain, and of entering it.
    pub terrain: &'a dyn Fn(&Terrain) -> (f32, f32),
    pub door: &'a dyn Fn(NodeId) -> f32,
}

impl AirCosts<'static> {
    /// The costs of someone who goes anywhere.
    pub const NONE: Self = Self { terrain: &|_| (1.0, 0.0), door: &|_| 0.0 };
}

impl AirCosts<'_> {
    /// The factor on a distance in a zone. It is finite, so that any zone can be left.
    #[inline]
    pub(super) fn rate(&self, zone: Option<&AirZone>) -> f32 {
        let Some(AirZone::Terrain(terrain)) = zone else { return 1.0 };
        Some((self.terrain)(terrain).0).filter(|rate| rate.is_finite()).unwrap_or(ESCAPE_RATE)
    }

    /// The cost of going from one zone into the next, along a direction.
    #[inline]
    pub(super) fn toll(
        &self,
        from: Option<&AirZone>,
        to: Option<&AirZone>,
        direction: Vec3,
    ) -> f32 {
        match (from, to) {
            (None, None) => 0.0,
            // Up the screen is -Z.
            (Some(AirZone::OneWay), _) | (_, Some(AirZone::OneWay))
                if from != to && direction.z >= 0.0 =>
            {
                f32::INFINITY
            }
            (Some(AirZone::Terrain(old)), Some(AirZone::Terrain(new))) if old == new => 0.0,
            (_, Some(AirZone::Terrain(terrain))) => {
                let (rate, entry) = (self.terrain)(terrain);
                let is_same_kind =
                    matches!(from, Some(AirZone::Terrain(old)) if old.kind == terrain.kind);
                if !rate.is_finite() {
                    f32::INFINITY
                } else if is_same_kind {
                    0.0
                } else {
                    entry
                }
            }
            _ => threshold(from, to).map_or(0.0, self.door),
        }
    }
}

/// The door whose threshold lies between two zones.
#[inline]
pub(super) fn threshold(from: Option<&AirZone>, to: Option<&AirZone>) -> Option<NodeId> {
    let &AirZone::Doorway { door, is_front } = from? else { return None };
    (*to? == AirZone::Doorway { door, is_front: !is_front }).then_some(door)
}
