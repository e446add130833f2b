//! The steps of a corridor: a run of polygons from a start to an end.

use super::costs::Costs;
use super::view::MeshQuery;
use crate::nav::mesh::{Location, PlacedLink, PolygonRef, Portal};
use glam::Vec3;

/// One polygon, and the portal by which it is entered. It keeps its own copy of the portal, so that it
/// can still be followed while the mesh changes.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub polygon: PolygonRef,
    pub left: Vec3,
    pub right: Vec3,
    pub link: Option<Box<PlacedLink>>,
}

impl Step {
    pub(super) fn first(start: Location) -> Self {
        Self { polygon: start.polygon, left: start.point, right: start.point, link: None }
    }
}

impl MeshQuery<'_> {
    pub(super) fn step_through(&self, portal: u32) -> Step {
        let &Portal { to, left, right, link, .. } = self.portal(portal);
        let link = link.and_then(|id| self.link(id)).map(Box::new);
        Step { polygon: self.graph.reference(to), left, right, link }
    }

    pub(super) fn steps_through(&self, start: Location, portals: &[u32]) -> Vec<Step> {
        let rest = portals.iter().map(|&portal| self.step_through(portal));
        [Step::first(start)].into_iter().chain(rest).collect()
    }

    /// Whether a traveller can still pass each door between these steps. `costs` is asked for only
    /// if one is shut.
    pub fn still_lets_through(&self, steps: &[Step], costs: impl FnOnce() -> Costs) -> bool {
        let costs = std::cell::LazyCell::new(costs);
        let doors =
            steps.windows(2).filter_map(|pair| self.threshold(pair[0].polygon, pair[1].polygon));
        !self.has_doors()
            || doors
                .map(|(.., access)| access)
                .all(|door| door.is_open || costs.door_cost(door).is_finite())
    }

    /// Whether these polygons, and the links between them, are all still as they were.
    pub fn still_has(&self, steps: &[Step]) -> bool {
        let mut links = steps.iter().skip(1).filter_map(|step| step.link.as_deref());
        steps.iter().all(|step| self.graph.resolve(step.polygon).is_some())
            && links.all(|placed| self.link(placed.id) == Some(*placed))
    }
}
