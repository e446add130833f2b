//! Which mesh an agent and its goal are on, and the boarding link that leads on from the one to the other.

use crate::base::tuning;
use crate::collision::CollisionCache;
use crate::nav::query::{BoardingLink, Costs};
use crate::nav::world::{ItineraryLeg, NavMap, Place};

tuning! {
    /// When the route across platform navmeshes is chosen again.
    MESH_ROUTE: MeshRouteSettings {
        /// Seconds for which a choice of boarding link is kept, whatever changes. Less searches again
        /// for every new tile.
        min_age: f32 = 0.25,
        /// Agent radii that a goal moves before the choice is made again. More leads to the wrong
        /// landing.
        goal_slack: f32 = 5.0,
        /// The multiple of `min_age` after which a goal without a route is tried again. Less wastes
        /// searches.
        hopeless_ages: f32 = 4.0,
    }
}

#[derive(Default)]
pub(super) struct MeshRoute {
    pub place: Place,
    pub goal: Place,
    /// The last boarding link that the agent crossed.
    pub came_by: Option<BoardingLink>,
    choice: Option<Choice>,
}

struct Choice {
    leg: Option<ItineraryLeg>,
    /// The choice was made after all tiles and platform navmeshes had been baked.
    is_sure: bool,
    goal: Place,
    revisions: [u32; 2],
    age: f32,
}

impl MeshRoute {
    /// Notes where the agent and its goal are. Returns whether either is on another mesh than before.
    pub fn locate(&mut self, place: Place, goal: Place) -> bool {
        let has_changed = (self.place.platform_mesh, self.goal.platform_mesh)
            != (place.platform_mesh, goal.platform_mesh);
        self.place = place;
        self.goal = goal;
        if has_changed {
            self.choice = None;
        }
        has_changed
    }

    pub fn forget_leg(&mut self) {
        self.choice = None;
        self.came_by = None;
    }

    pub fn is_direct(&self) -> bool {
        self.place.platform_mesh == self.goal.platform_mesh
    }

    /// Whether the agent needs a boarding link, and none has been chosen yet.
    pub fn is_undecided(&self) -> bool {
        !self.is_direct() && self.choice.is_none()
    }

    pub fn boarding_link(&self) -> Option<BoardingLink> {
        Some(self.choice.as_ref()?.leg?.boarding_link)
    }

    /// The metres of the route that lie beyond the boarding link's near end.
    pub fn rest(&self) -> f32 {
        self.choice.as_ref().and_then(|choice| choice.leg?.rest).unwrap_or(0.0)
    }

    pub fn is_hopeless(&self) -> bool {
        let is_hopeless = |choice: &Choice| choice.leg.is_none_or(|leg| leg.rest.is_none());
        self.choice.as_ref().is_some_and(|choice| choice.is_sure && is_hopeless(choice))
    }

    /// Whether the boarding link has to be chosen, or chosen again.
    pub fn is_due(&mut self, map: &NavMap, delta: f32) -> bool {
        let is_hopeless = self.is_hopeless();
        let Some(choice) = &mut self.choice else { return !self.is_direct() };
        choice.age += delta;
        let slack = MESH_ROUTE.goal_slack * map.mesh().settings.agent_radius;
        let has_news = choice.revisions != revisions_of(map)
            || choice.goal.point.distance(self.goal.point) > slack
            || !choice.is_sure;
        // Nothing announces that an agent has got a key, so a hopeless route is tried again now and
        // then.
        choice.age >= MESH_ROUTE.min_age && has_news
            || is_hopeless && choice.age >= MESH_ROUTE.hopeless_ages * MESH_ROUTE.min_age
    }

    /// Chooses the next boarding link. Returns whether it is another than before.
    pub fn choose(
        &mut self,
        map: &mut NavMap,
        costs: &Costs,
        walls: Option<&CollisionCache>,
    ) -> bool {
        let is_sure = !map.mesh().may_yet_lead_to(self.goal.point, 0.0);
        // While the map bakes afresh, a rider would ask for whichever stop has its ground first.
        if !is_sure
            && self.place.platform_mesh.is_some()
            && self.choice.is_none()
            && !map.has_baked_all()
        {
            return false;
        }
        let leg = map.next_leg([self.place, self.goal], costs, walls, self.came_by);
        let has_changed = self.boarding_link() != leg.map(|leg| leg.boarding_link);
        self.choice =
            Some(Choice { leg, is_sure, goal: self.goal, revisions: revisions_of(map), age: 0.0 });
        has_changed
    }
}

fn revisions_of(map: &NavMap) -> [u32; 2] {
    [map.mesh().revision(), map.transit().revision()]
}
