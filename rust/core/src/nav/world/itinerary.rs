//! Plans for whoever starts or ends on a deck. A way from ground to ground rides by links.

use super::nav_map::NavMap;
use crate::base::NodeId;
use crate::collision::Mirror;
use crate::nav::mesh::LinkKind;
use crate::nav::query::{Costs, Gangway, MeshQuery, Passage, Path, PathStatus, Planner, Quay};
use glam::{Affine3A, Vec3};

/// The most gangways in a path.
const MAX_LEGS: usize = 32;

/// A point on the ground, or on a deck and in its space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Place {
    /// The platform, and which connected piece of its deck.
    pub deck: Option<(NodeId, u32)>,
    pub point: Vec3,
}

impl From<Quay> for Place {
    fn from(quay: Quay) -> Self {
        Self { deck: quay.deck.map(|node| (node, quay.island)), point: quay.point }
    }
}

impl Place {
    pub fn platform(&self) -> Option<NodeId> {
        self.deck.map(|(node, _)| node)
    }
}

/// How to go on from one mesh toward a place on another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Leg {
    pub gangway: Gangway,
    /// Metres from there on, roughly. `None` if the gangway only leads ashore, and not to the goal.
    pub rest: Option<f32>,
}

impl NavMap {
    /// Where a point is, for someone up to `below` over the floor.
    pub fn place_of(&self, point: Vec3, below: f32) -> Place {
        let transit = self.transit();
        let found = transit.deck_under(self.mesh(), point, below);
        match found.and_then(|(node, location)| Some((node, location, transit.deck(node)?))) {
            Some((node, location, deck)) => Place {
                deck: Some((node, deck.island_of(location))),
                point: deck.last_pose.inverse().transform_point3(point),
            },
            None => Place { deck: None, point },
        }
    }

    /// From the space of a deck, or of the ground, to the world's.
    pub fn pose_of(&self, platform: Option<NodeId>) -> Affine3A {
        platform
            .and_then(|node| self.transit().deck(node))
            .map_or(Affine3A::IDENTITY, |deck| deck.pose)
    }

    fn passages_from(&mut self, place: Place) -> Vec<Passage> {
        let Some((node, island)) = place.deck else { return Vec::new() };
        let Some(deck) = self.transit().deck(node) else { return Vec::new() };
        let stop = Some((deck.stop().unwrap_or(usize::MAX), deck.pose.translation.into()));
        self.transit.graph.passages_from(Quay {
            deck: Some(node),
            stop,
            island,
            point: place.point,
        })
    }

    /// For places that are not on one mesh. `costs` are the ground's, and `shunned` is the gangway
    /// that the traveller has just come by. `None` if no gangway is of use.
    pub fn next_leg(
        &mut self,
        [from, to]: [Place; 2],
        costs: &Costs,
        walls: Option<&Mirror>,
        shunned: Option<Gangway>,
    ) -> Option<Leg> {
        /// Metres. Without it, two ways of nearly one cost could each lead back to the other.
        const TURNING_BACK: f32 = 30.0;
        let [mut outward, inward] = [from, to].map(|place| self.passages_from(place));
        for passage in &mut outward {
            let is_back = shunned.is_some_and(|last| last.reversed() == passage.first);
            passage.cost += if is_back { TURNING_BACK } else { 0.0 };
        }
        let afloat = outward
            .iter()
            .filter(|way| to.deck.is_some() && Place::from(way.last.to).deck == to.deck);
        let afloat = afloat.map(|way| (way.cost + way.last.to.point.distance(to.point), way.first));
        let mut best = afloat.min_by(|a, b| a.0.total_cmp(&b.0));

        // Each way to or from the ground: its cost, where it is ashore, and its gangway at our end.
        let landings = |place: Place, ways: &[Passage], gangway: fn(&Passage) -> Gangway| {
            let ashore = ways.iter().filter(|way| way.last.to.deck.is_none());
            let ashore = ashore.map(|way| (way.cost, way.last.to.point, Some(gangway(way))));
            Vec::from_iter(ashore.chain(place.deck.is_none().then_some((0.0, place.point, None))))
        };
        let starts = landings(from, &outward, |way| way.first);
        let ends = landings(to, &inward, |way| way.last.reversed());
        let mut pairs = Vec::new();
        for start in &starts {
            pairs.extend(
                ends.iter().map(|end| (start.0 + start.1.distance(end.1) + end.0, start, end)),
            );
        }
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mesh, planner) = self.planner();
        for (least, start, end) in pairs.into_iter().take(4 * MAX_LEGS) {
            if best.is_some_and(|(cost, _)| cost <= least) {
                break;
            }
            let path = planner.find_path(mesh.among(walls, None), costs, start.1, end.1);
            let Some(last) = path.points.last().filter(|_| path.status != PathStatus::Unreachable)
            else {
                continue;
            };
            let cost = start.0 + path.cost + last.distance(end.1) + end.0;
            if best.is_none_or(|(least, _)| cost < least) {
                best = start.2.or(end.2).map(|gangway| (cost, gangway));
            }
        }
        let leg = best.map(|(cost, gangway)| Leg {
            gangway,
            rest: Some((cost - from.point.distance(gangway.from.point)).max(0.0)),
        });
        leg.or_else(|| Some(Leg { gangway: starts.first()?.2?, rest: None }))
    }

    /// With no node cap. The points on a deck are where it is now.
    pub fn find_path(
        &mut self,
        [from, to]: [Vec3; 2],
        walls: Option<&Mirror>,
        costs_on: impl Fn(MeshQuery) -> Costs,
    ) -> Path {
        let [mut here, goal] = [from, to].map(|end| self.place_of(end, Planner::SNAP_DISTANCE));
        let (mut whole, mut last) = (Path::default(), None);
        for _ in 0..MAX_LEGS {
            let leg = (here.deck != goal.deck)
                .then(|| self.next_leg([here, goal], &costs_on(self.mesh()), walls, last))
                .flatten()
                .filter(|leg| leg.rest.is_some());
            let pose = self.pose_of(here.platform());
            let end = match leg {
                Some(leg) => leg.gangway.from.point,
                None if here.platform() == goal.platform() => goal.point,
                None => pose.inverse().transform_point3(to),
            };
            let Some((mesh, planner)) = self.planner_on(here.platform()) else { break };
            let mut path =
                planner.find_path(mesh.among(walls, None), &costs_on(mesh), here.point, end);
            if leg.is_none() && here.deck != goal.deck {
                path.status = PathStatus::Unreachable;
            }
            whole = whole.joined(LinkKind::Platform, path.placed(&pose));
            let Some(Leg { gangway, .. }) = leg.filter(|_| whole.status == PathStatus::Complete)
            else {
                break;
            };
            (here, last) = (gangway.to.into(), Some(gangway));
        }
        whole
    }

    /// The nearest point of the ground or of any deck.
    pub fn closest(&self, point: Vec3) -> Option<Vec3> {
        let on_decks = self.transit().decks().filter_map(|(_, deck)| {
            let nearest = deck.mesh().closest(deck.pose.inverse().transform_point3(point))?;
            Some(deck.pose.transform_point3(nearest.point))
        });
        let on_ground = self.mesh().closest(point).map(|location| location.point);
        on_ground.into_iter().chain(on_decks).min_by_key(|near| near.distance(point).to_bits())
    }
}
