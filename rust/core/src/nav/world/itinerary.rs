//! Picks the next boarding link for whoever starts or ends on a platform's navmesh.
//!
//! It is asked afresh as the platforms move, so a rider keeps no plan and needs nothing saved. A path from
//! ground to ground does not come here, because to its search a ride between two landings is a link.

use super::nav_map::NavMap;
use crate::base::NodeId;
use crate::collision::CollisionCache;
use crate::nav::mesh::LinkKind;
use crate::nav::query::{
    BoardingLink, BoardingPoint, Costs, MeshQuery, Passage, Path, PathStatus, Planner,
};
use glam::{Affine3A, Vec3};

/// The most boarding links in a path.
const MAX_LEGS: usize = 32;

/// A point on the ground, or on a platform navmesh and in its space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Place {
    /// The platform, and which connected piece of its platform navmesh.
    pub platform_mesh: Option<(NodeId, u32)>,
    pub point: Vec3,
}

impl From<BoardingPoint> for Place {
    fn from(boarding_point: BoardingPoint) -> Self {
        Self {
            platform_mesh: boarding_point.platform_mesh.map(|node| (node, boarding_point.island)),
            point: boarding_point.point,
        }
    }
}

impl Place {
    pub fn platform(&self) -> Option<NodeId> {
        self.platform_mesh.map(|(node, _)| node)
    }
}

/// How to go on from one mesh toward a place on another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ItineraryLeg {
    pub boarding_link: BoardingLink,
    /// Metres from there on, roughly. `None` if the boarding link only leads ashore, and not to the goal.
    pub rest: Option<f32>,
}

impl NavMap {
    /// Where a point is, for someone up to `below` over the floor.
    pub fn place_of(&self, point: Vec3, below: f32) -> Place {
        let transit = self.transit();
        let found = transit.platform_mesh_under(self.mesh(), point, below);
        match found
            .and_then(|(node, location)| Some((node, location, transit.platform_mesh(node)?)))
        {
            Some((node, location, platform_mesh)) => Place {
                platform_mesh: Some((node, platform_mesh.island_of(location))),
                point: platform_mesh.last_pose.inverse().transform_point3(point),
            },
            None => Place { platform_mesh: None, point },
        }
    }

    /// From the space of a platform navmesh, or of the ground, to the world's.
    pub fn pose_of(&self, platform: Option<NodeId>) -> Affine3A {
        platform
            .and_then(|node| self.transit().platform_mesh(node))
            .map_or(Affine3A::IDENTITY, |platform_mesh| platform_mesh.pose)
    }

    fn passages_from(&mut self, place: Place) -> Vec<Passage> {
        let Some((node, island)) = place.platform_mesh else { return Vec::new() };
        let Some(platform_mesh) = self.transit().platform_mesh(node) else { return Vec::new() };
        let stop = Some((
            platform_mesh.stop().unwrap_or(usize::MAX),
            platform_mesh.pose.translation.into(),
        ));
        self.transit.graph.passages_from(BoardingPoint {
            platform_mesh: Some(node),
            stop,
            island,
            point: place.point,
        })
    }

    /// For places that are not on one mesh. `costs` are the ground's, and `shunned` is the boarding link
    /// that the traveller has just come by. `None` if no boarding link is of use.
    pub fn next_leg(
        &mut self,
        [from, to]: [Place; 2],
        costs: &Costs,
        walls: Option<&CollisionCache>,
        shunned: Option<BoardingLink>,
    ) -> Option<ItineraryLeg> {
        /// Metres. Without it, two ways of nearly one cost could each lead back to the other.
        const TURNING_BACK: f32 = 30.0;
        let [mut outward, inward] = [from, to].map(|place| self.passages_from(place));
        for passage in &mut outward {
            let is_back = shunned.is_some_and(|last| last.reversed() == passage.first);
            passage.cost += if is_back { TURNING_BACK } else { 0.0 };
        }
        let afloat = outward.iter().filter(|way| {
            to.platform_mesh.is_some() && Place::from(way.last.to).platform_mesh == to.platform_mesh
        });
        let afloat = afloat.map(|way| (way.cost + way.last.to.point.distance(to.point), way.first));
        let mut best = afloat.min_by(|a, b| a.0.total_cmp(&b.0));

        // Each way to or from the ground: its cost, where it is ashore, and its boarding link at our end.
        let landings = |place: Place,
                        ways: &[Passage],
                        boarding_link: fn(&Passage) -> BoardingLink| {
            let ashore = ways.iter().filter(|way| way.last.to.platform_mesh.is_none());
            let ashore = ashore.map(|way| (way.cost, way.last.to.point, Some(boarding_link(way))));
            Vec::from_iter(ashore.chain(place.platform_mesh.is_none().then_some((
                0.0,
                place.point,
                None,
            ))))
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
                best = start.2.or(end.2).map(|boarding_link| (cost, boarding_link));
            }
        }
        let leg = best.map(|(cost, boarding_link)| ItineraryLeg {
            boarding_link,
            rest: Some((cost - from.point.distance(boarding_link.from.point)).max(0.0)),
        });
        leg.or_else(|| Some(ItineraryLeg { boarding_link: starts.first()?.2?, rest: None }))
    }

    /// With no node cap. The points on a platform navmesh are where it is now.
    pub fn find_path(
        &mut self,
        [from, to]: [Vec3; 2],
        walls: Option<&CollisionCache>,
        prop_mask: u32,
        costs_on: impl Fn(MeshQuery) -> Costs,
    ) -> Path {
        self.extend_floor(from, to);
        self.collect_landmarks();
        let [mut here, goal] = [from, to].map(|end| self.place_of(end, Planner::SNAP_DISTANCE));
        let mut whole = Path::default();
        let mut last = None;
        for _ in 0..MAX_LEGS {
            let leg = (here.platform_mesh != goal.platform_mesh)
                .then(|| {
                    self.next_leg(
                        [here, goal],
                        &costs_on(self.mesh().colliding_with(prop_mask)),
                        walls,
                        last,
                    )
                })
                .flatten()
                .filter(|leg| leg.rest.is_some());
            let pose = self.pose_of(here.platform());
            let end = match leg {
                Some(leg) => leg.boarding_link.from.point,
                None if here.platform() == goal.platform() => goal.point,
                None => pose.inverse().transform_point3(to),
            };
            let Some((mesh, planner)) = self.planner_on(here.platform()) else { break };
            let mesh = mesh.colliding_with(prop_mask);
            let mut path =
                planner.find_path(mesh.among(walls, None), &costs_on(mesh), here.point, end);
            if leg.is_none() && here.platform_mesh != goal.platform_mesh {
                path.status = PathStatus::Unreachable;
            }
            whole = whole.joined(LinkKind::Platform, path.placed(&pose));
            let Some(ItineraryLeg { boarding_link, .. }) =
                leg.filter(|_| whole.status == PathStatus::Complete)
            else {
                break;
            };
            here = boarding_link.to.into();
            last = Some(boarding_link);
        }
        whole
    }

    /// The nearest point of the ground or of any platform navmesh.
    pub fn closest(&self, point: Vec3) -> Option<Vec3> {
        let on_platform_meshes =
            self.transit().platform_meshes().filter_map(|(_, platform_mesh)| {
                let nearest = platform_mesh
                    .mesh()
                    .closest(platform_mesh.pose.inverse().transform_point3(point))?;
                Some(platform_mesh.pose.transform_point3(nearest.point))
            });
        let on_ground = self.mesh().closest(point).map(|location| location.point);
        on_ground
            .into_iter()
            .chain(on_platform_meshes)
            .min_by_key(|near| near.distance(point).to_bits())
    }
}
