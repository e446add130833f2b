//! Why a goal cannot be reached, and the search for a cause that is only a rule, such as a locked door.

use super::{Costs, MeshQuery, Step};
use crate::base::NodeId;
use crate::nav::mesh::{LinkKind, LinkSource};
use glam::Vec3;
use std::sync::Arc;

/// What keeps a traveller from its goal. Lengths are metres.
#[derive(Clone, Debug, PartialEq)]
pub enum Hindrance {
    /// The map has no ground at all for the traveller's size.
    NoGround,
    NoGroundAtGoal,
    /// No air or water near the traveller has room for it.
    NoSpace,
    NoSpaceAtGoal,
    /// The goal is this far over the nearest ground.
    TooHigh(f32),
    /// A shut door that the traveller cannot open, with the key that it needs if it is locked.
    Door(NodeId, Option<Arc<str>>),
    /// A kind of link that the traveller may not take, with the node that has placed it.
    Link(LinkKind, Option<NodeId>),
    ClosedLink(NodeId),
    Terrain(Arc<str>),
    /// A prop, an obstacle or a platform's shaft.
    Obstacle(NodeId),
    NarrowGap {
        place: Vec3,
        width: f32,
    },
    LowGap {
        place: Vec3,
        height: f32,
    },
    /// A smaller body gets through here, though no walls show why this one does not. A narrow ledge is such a place.
    TightSpot(Vec3),
    /// The traveller is careful, and could not come back.
    NoWayBack,
    /// No way is known for a body of any size. `wall` lies between the goal and the nearest place to it.
    CutOff {
        nearest: Vec3,
        wall: Option<NodeId>,
    },
}

impl MeshQuery<'_> {
    /// The first thing along a corridor that some costs forbid.
    pub(in crate::nav) fn first_hindrance(
        self,
        steps: &[Step],
        costs: &Costs,
    ) -> Option<Hindrance> {
        steps.windows(2).find_map(|pair| self.hindrance_between(&pair[0], &pair[1], costs))
    }

    fn hindrance_between(self, from: &Step, to: &Step, costs: &Costs) -> Option<Hindrance> {
        if let Some(placed) = to.link.as_ref().filter(|placed| !costs.allows(placed.link.flags)) {
            return Some(match placed.source {
                LinkSource::Node(node) if !placed.link.is_open() => Hindrance::ClosedLink(node),
                LinkSource::Node(node) => Hindrance::Link(placed.link.kind, Some(node)),
                LinkSource::Tile(_) => Hindrance::Link(placed.link.kind, None),
            });
        }
        let [here, there] = [from, to].map(|step| self.polygon(step.polygon.index).terrain);
        if costs.entry(here, there).is_finite() {
            return None;
        }
        let door = self.threshold(from.polygon, to.polygon);
        if let Some((node, _, access)) =
            door.filter(|(.., access)| costs.door_cost(access).is_infinite())
        {
            return Some(Hindrance::Door(node, access.lock.clone()));
        }
        Some(match self.graph.zone_of(to.polygon.index) {
            Some(zone) if !costs.forbids_step(here, there) => Hindrance::Obstacle(zone.node),
            _ => Hindrance::Terrain(self.terrain(to.polygon)?.kind.clone()),
        })
    }
}
