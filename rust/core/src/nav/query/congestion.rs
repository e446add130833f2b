//! Congestion as a cost in a flow field, as in continuum crowds.
//!
//! Ground on which many stand or queue is dear. So newcomers go round a crowd to where it is thinnest, and to
//! another door. The cost changes only slowly, or everyone would swing from one door to the other.

use super::view::MeshQuery;
use crate::base::{OrderedMap, tuning};
use crate::nav::mesh::PolygonRef;

tuning! {
    /// What congestion costs. A *walk* is the distance that a traveller could have come, in metres for one of
    /// a person's size.
    CONGESTION: CongestionSettings {
        /// What is added to the factor on ground that is full. Less lets a crowd grow arms, and more keeps it stirring.
        full_ground: f32 = 6.0,
        /// How much of that comes or goes in each metre of walk.
        change: f32 = 1.0,
        /// The walk after which the costs are left as they are, if a crowd that mostly rests has got no calmer.
        /// Each change sets some off again, so without this it would never come to rest.
        settling_walk: f32 = 15.0,
        /// The share of a crowd that has to rest for it to count as calm. Less keeps ground dear that has been left.
        calm_share: f32 = 0.9,
    }
}

/// A count of those who stand or queue.
#[derive(Default)]
pub struct Census {
    /// How many there are in all, and how many of those rest.
    pub population: usize,
    pub resting: usize,
    /// The square metres that are taken up on each polygon, by its index.
    taken: OrderedMap<u32, (PolygonRef, f32)>,
}

impl Census {
    pub fn take_up(&mut self, polygon: PolygonRef, area: f32) {
        self.taken.entry(polygon.index).or_insert((polygon, 0.0)).1 += area;
    }
}

#[derive(Default)]
pub(super) struct Congestion {
    /// What is added to the factor on each polygon's cost, by the polygon's index.
    surcharges: OrderedMap<u32, f32>,
    population: usize,
    /// The most that have rested at once since the goals or the population changed, and the walk since then.
    most_resting: usize,
    walk_since: f32,
}

impl Congestion {
    /// `distance` is how far a traveller could have come since the last census. Returns whether any cost has changed.
    pub fn follow(&mut self, census: &Census, mesh: MeshQuery, distance: f32) -> bool {
        let walk = distance / mesh.settings.scale();
        if self.has_settled(census, walk) {
            return false;
        }
        census.taken.keys().for_each(|&index| _ = self.surcharges.entry(index).or_default());
        // Costs that only rise cannot keep a crowd's rim going to and fro.
        let is_calm = self.walk_since > 0.0
            && census.resting as f32 >= CONGESTION.calm_share * census.population as f32;
        let mut has_changed = false;
        self.surcharges.retain(|index, surcharge| {
            let fullness = census
                .taken
                .get(index)
                .and_then(|&(polygon, area)| Some(area / mesh.outline(polygon)?.area()));
            // Whole numbers keep one member more or less from changing the field.
            let wanted =
                (fullness.unwrap_or(0.0).min(1.0).powi(2) * CONGESTION.full_ground).floor();
            let most = CONGESTION.change * walk;
            let new =
                wanted.min(*surcharge + most).max(*surcharge - if is_calm { 0.0 } else { most });
            has_changed |= std::mem::replace(surcharge, new) != new;
            new > 0.0
        });
        has_changed
    }

    fn has_settled(&mut self, &Census { population, resting, .. }: &Census, walk: f32) -> bool {
        if std::mem::replace(&mut self.population, population) != population
            || 2 * resting < population
        {
            self.unsettle();
        }
        self.walk_since += walk;
        if resting > self.most_resting + population / 100 {
            self.most_resting = resting;
            self.walk_since = 0.0;
        }
        self.walk_since > CONGESTION.settling_walk
    }

    pub fn unsettle(&mut self) {
        self.most_resting = 0;
        self.walk_since = 0.0;
    }

    #[inline]
    pub fn factor_on(&self, polygon: u32) -> f32 {
        1.0 + self.surcharges.get(&polygon).unwrap_or(&0.0)
    }
}
