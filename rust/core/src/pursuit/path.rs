//! Plans a way between two points, through whichever of the searches it takes.

use super::corridor::{Step, corners, stretches};
use super::costs::Costs;
use super::links::LinkKind;
use super::locate::Spot;
use super::navmesh::NavMesh;
use super::patches::PatchRef;
use super::places::Place;
use super::reach::{Reach, Reachable};
use super::roads::Roads;
use super::route::{RouteQuery, RouteSearch};
use super::search::{Learnt, Outcome, Query, Search, SearchMode};
use super::settings::TileKey;
use super::smoothing::{Smoother, cost_of};
use glam::Vec3;
use rustc_hash::FxHashSet;

/// How many tiles along a route a search with a node cap aims.
const WAYPOINT_TILES: f32 = 2.2;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Status {
    Complete,
    Partial,
    #[default]
    Unreachable,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path {
    pub points: Vec<Vec3>,
    /// One for each segment.
    pub link_kinds: Vec<LinkKind>,
    pub length: f32,
    pub cost: f32,
    pub visited_nodes: usize,
    pub status: Status,
}

/// A corridor with its ends. Without steps, there was no mesh to start from.
#[derive(Clone, Default)]
pub(super) struct Plan {
    pub steps: Vec<Step>,
    pub start: Vec3,
    pub end: Vec3,
    pub status: Status,
    pub visited_nodes: usize,
    /// Its route leads through tiles that have never been baked.
    pub explores: bool,
    /// It falls short while tiles are on their way, and is to be made again when they come.
    pub is_provisional: bool,
}

impl Plan {
    /// The cost is left at 0 without `costs`.
    pub fn to_path(&self, costs: Option<(&NavMesh, &Costs)>) -> Path {
        let mut path =
            Path { visited_nodes: self.visited_nodes, status: self.status, ..Path::default() };
        let mut last_terrain = None;
        for (stretch, from, to) in stretches(self.start, &self.steps, self.end) {
            let link =
                stretch[0].link.as_ref().filter(|_| !path.points.is_empty()).map(|link| link.0);
            path.link_kinds.extend(link.map(|link| link.kind));
            path.points.push(from);
            for point in corners(from, &stretch[1..], to).map(|(corner, _)| corner).chain([to]) {
                // Gates whose ends line up give corners that do not turn.
                if let [.., before, last] = path.points[..]
                    && path.link_kinds.last() == Some(&LinkKind::Walk)
                    && super::flat_distance(super::nearest_on_segment(before, point, last), last)
                        < 1e-3
                {
                    path.points.pop();
                    path.link_kinds.pop();
                }
                if path.points.last() != Some(&point) {
                    path.points.push(point);
                    path.link_kinds.push(LinkKind::Walk);
                }
            }
            if let Some((mesh, costs)) = costs {
                let terrain = |step: &Step| mesh.polygon(step.polygon).terrain;
                let entry =
                    last_terrain.map_or(0.0, |last| costs.entry(last, terrain(&stretch[0])));
                path.cost += link.map_or(0.0, |link| link.cost())
                    + entry
                    + cost_of(mesh, costs, from, stretch, to);
                last_terrain = stretch.last().map(terrain);
            }
        }
        path.length = path.points.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        path
    }
}

/// What one traveller keeps from plan to plan, so that its partial paths add up to progress.
#[derive(Default)]
pub(super) struct Journey {
    goal_place: Option<Place>,
    route: FxHashSet<TileKey>,
    /// A waypoint that the last search did not reach, and what it learnt on the way.
    waypoint: Option<Vec3>,
    learnt: Learnt,
}

#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub mesh: &'a NavMesh,
    pub costs: &'a Costs,
    pub from: Vec3,
    pub to: Vec3,
    pub snap_distance: f32,
    pub max_nodes: usize,
    pub side: f32,
    pub may_explore: bool,
}

#[derive(Default)]
pub struct Planner {
    pub mode: SearchMode,
    pub roads: Roads,
    /// Nodes expanded by all searches since it was last cleared.
    pub work: usize,
    pub(super) search: Search,
    reach: Reach,
    route: RouteSearch,
    smoother: Smoother,
}

impl Planner {
    /// The default of an agent's `target_snap_distance`.
    pub const SNAP_DISTANCE: f32 = 3.0;

    /// With no node cap.
    pub fn find_path(&mut self, mesh: &NavMesh, costs: &Costs, from: Vec3, to: Vec3) -> Path {
        let request = Request {
            mesh,
            costs,
            from,
            to,
            snap_distance: Self::SNAP_DISTANCE,
            max_nodes: usize::MAX,
            side: 0.0,
            may_explore: true,
        };
        self.plan(&request, &mut Journey::default()).to_path(Some((mesh, costs)))
    }

    /// Whether the ground at `to` can be reached from the ground at `from`, as far as is known.
    pub fn connects(&mut self, mesh: &NavMesh, costs: &Costs, from: Spot, to: Spot) -> bool {
        self.reach.start_from(mesh.patch_of(from.polygon));
        self.reach.test(mesh, costs, mesh.patch_of(to.polygon)) == Reachable::Yes
    }

    pub(super) fn plan(&mut self, request: &Request, journey: &mut Journey) -> Plan {
        let plan = self.plan_on_what_is_known(request, journey);
        let falls_short = plan.status == Status::Unreachable || plan.explores;
        // The goal may have snapped to the mesh beside a tile that is still to come.
        let is_aside = super::flat_distance(plan.end, request.to) > 1e-3
            && request.mesh.expects_ground_near(request.to, 0.0);
        if is_aside
            || falls_short && request.mesh.may_yet_lead_to(request.to, request.snap_distance)
        {
            return Plan { status: Status::Partial, is_provisional: true, ..plan };
        }
        plan
    }

    fn plan_on_what_is_known(&mut self, request: &Request, journey: &mut Journey) -> Plan {
        let Request { mesh, costs, from, to, .. } = *request;
        let start = mesh.locate_goal(from, Self::SNAP_DISTANCE).or_else(|| mesh.closest(from));
        let Some(start) = start else { return Plan::default() };
        let goal = mesh.locate_goal(to, request.snap_distance);
        if let Some(plan) = goal.and_then(|goal| self.straight(request, start, goal)) {
            return plan;
        }
        self.reach.start_from(mesh.patch_of(start.polygon));
        journey.goal_place = goal
            .map(|goal| Place::Patch(mesh.patch_of(goal.polygon)))
            .or_else(|| mesh.guess_place(to, journey.goal_place));
        let reachable = match journey.goal_place {
            Some(Place::Patch(patch)) => self.reach.test(mesh, costs, patch),
            Some(Place::Unknown(tile)) if self.reach.can_explore(mesh, costs, tile) => {
                Reachable::Perhaps
            }
            _ => Reachable::No,
        };
        let hopeful =
            reachable == Reachable::Yes || reachable == Reachable::Perhaps && request.may_explore;
        let place = journey.goal_place.filter(|_| hopeful);
        let plan = place.and_then(|place| {
            self.toward(
                request,
                journey,
                start,
                (place, to),
                goal.filter(|_| reachable == Reachable::Yes),
            )
        });
        plan.unwrap_or_else(|| self.as_near_as_possible(request, journey, start))
    }

    /// A line over the cheapest ground there is cannot be bettered.
    fn straight(&mut self, request: &Request, start: Spot, goal: Spot) -> Option<Plan> {
        let limit = start.point.distance(goal.point) * request.costs.cheapest * 1.0001;
        request.mesh.trace(start, goal, request.costs, limit, &mut self.search.gates)?;
        Some(Plan {
            steps: self.steps(request.mesh, start),
            start: start.point,
            end: goal.point,
            status: Status::Complete,
            visited_nodes: 0,
            ..Plan::default()
        })
    }

    fn steps(&self, mesh: &NavMesh, start: Spot) -> Vec<Step> {
        [mesh.first_step(start)]
            .into_iter()
            .chain(self.search.gates.iter().map(|&gate| mesh.step_through(gate)))
            .collect()
    }

    /// `Partial` if it runs out of nodes, and `None` if the baked tiles hold no way.
    fn search(
        &mut self,
        request: &Request,
        start: Spot,
        goal: Spot,
        within: &[PatchRef],
        learnt: Option<&mut Learnt>,
    ) -> Option<Plan> {
        let Request { mesh, costs, max_nodes, side, .. } = *request;
        let query = Query { mesh, costs, start, goal, max_nodes, side, within };
        let outcome = if learnt.is_some() || !within.is_empty() {
            self.search.run_forward(&query, learnt)
        } else {
            self.search.run(&query, self.mode)
        };
        self.work += self.search.expanded;
        let (end, status) = match outcome {
            Outcome::Found { .. } => (goal.point, Status::Complete),
            Outcome::OutOfNodes => (mesh.gate(*self.search.gates.last()?).arrival, Status::Partial),
            Outcome::NoWay => return None,
        };
        let steps = self.smoother.smooth(mesh, costs, start.point, &self.steps(mesh, start), end);
        Some(Plan {
            steps,
            start: start.point,
            end,
            status,
            visited_nodes: self.search.expanded,
            ..Plan::default()
        })
    }

    /// All the way if one search can do it, and otherwise to a waypoint on the route. `spot` is the
    /// goal, if it is baked and known to be reachable.
    fn toward(
        &mut self,
        request: &Request,
        journey: &mut Journey,
        start: Spot,
        goal: (Place, Vec3),
        spot: Option<Spot>,
    ) -> Option<Plan> {
        let mesh = request.mesh;
        if let Some(plan) = spot
            .and_then(|spot| self.search(request, start, spot, &[], None))
            .filter(|plan| plan.status == Status::Complete)
        {
            return Some(plan);
        }
        let here = Place::Patch(mesh.patch_of(start.polygon));
        let query = RouteQuery {
            mesh,
            roads: &self.roads,
            costs: request.costs,
            start: (here, start.point),
            goal,
            last_route: &journey.route,
        };
        let route = self.route.run(&query);
        self.work += 4 * self.route.expanded;
        let route = route?;
        journey.route = route.iter().map(|leg| leg.place.tile()).collect();

        let reach = if request.max_nodes == usize::MAX {
            f32::MAX
        } else {
            WAYPOINT_TILES * mesh.settings.tile_side()
        };
        let (mut last, mut travelled) = (0, 0.0);
        while let Some(next) = route.get(last + 1).filter(|next| mesh.is_baked(next.place.tile())) {
            travelled += super::flat_distance(route[last].point, next.point);
            if travelled > reach && last > 1 {
                break;
            }
            last += 1;
        }
        let end_of_leg = |leg: usize| {
            let is_in_patch = |polygon| Place::Patch(mesh.patch_of(polygon)) == route[leg].place;
            match route.get(leg + 1) {
                None => spot.or_else(|| mesh.closest_where(goal.1, is_in_patch)),
                Some(next) => mesh.closest_where(next.point, is_in_patch),
            }
        };
        // Kept to the route's patches, a search does not spend its nodes on the wrong storey.
        let patches = mesh.patches_within(route.iter().map(|leg| leg.place), request.max_nodes);
        let along_route = |planner: &mut Self, leg: usize| {
            let (end, within) = (end_of_leg(leg)?, &patches[..patches.len().min(leg + 1)]);
            let found = planner.search(request, start, end, within, None)?;
            (found.status == Status::Complete).then_some((end, found))
        };
        let is_short = spot.is_some() && patches.len() == route.len();
        let mut plan = is_short.then(|| along_route(self, route.len() - 1)).flatten();
        let kept = journey.waypoint.and_then(|point| mesh.locate(point, 0.1, 0.3, 0.3));
        if let Some(kept) = kept.filter(|_| plan.is_none()) {
            let found = self.search(request, start, kept, &[], Some(&mut journey.learnt));
            plan = found.map(|found| (kept, found));
        }
        if plan.is_none() {
            let last = last.min(patches.len().saturating_sub(1));
            let end = end_of_leg(last)?;
            journey.learnt.clear();
            let found = self.search(request, start, end, &[], Some(&mut journey.learnt))?;
            // One that has run out of nodes may end anywhere.
            let instead = (found.status == Status::Partial).then(|| along_route(self, last));
            plan = instead.flatten().or(Some((end, found)));
        }
        let (waypoint, mut plan) = plan?;
        journey.waypoint = (plan.status == Status::Partial).then_some(waypoint.point);
        if Some(waypoint.polygon) != spot.map(|spot| spot.polygon) {
            plan.status = Status::Partial;
        }
        plan.explores = route.iter().any(|leg| matches!(leg.place, Place::Unknown(_)));
        Some(plan)
    }

    fn as_near_as_possible(
        &mut self,
        request: &Request,
        journey: &mut Journey,
        start: Spot,
    ) -> Plan {
        let Request { mesh, costs, to, .. } = *request;
        let nearest = mesh
            .closest_where(to, |polygon| {
                self.reach.test(mesh, costs, mesh.patch_of(polygon)) == Reachable::Yes
            })
            .unwrap_or(start);
        let place = (Place::Patch(mesh.patch_of(nearest.polygon)), nearest.point);
        let plan = self
            .straight(request, start, nearest)
            .or_else(|| self.toward(request, journey, start, place, Some(nearest)));
        let stay = || Plan {
            steps: vec![mesh.first_step(start)],
            start: start.point,
            end: start.point,
            ..Plan::default()
        };
        let plan = plan.unwrap_or_else(stay);
        // `explores` here means that the nearest point is still further on.
        Plan {
            explores: plan.status == Status::Partial || mesh.awaits_ground(plan.end),
            status: Status::Unreachable,
            ..plan
        }
    }
}
