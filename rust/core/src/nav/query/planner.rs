//! The path planner. It tries a straight line, A* over the polygons, and a hierarchical route over regions,
//! as far as each is needed.
//!
//! The any-angle search runs first, and its result is judged by its `Fit`. A winding path gets shortcuts. One
//! among terrains or over links is compared with that of the exact search between the middles of edges,
//! which also serves flankers and `BIDIRECTIONAL`. Cheap terrain weakens an estimate only near the few
//! rectangles that cover it (`mesh/patches.rs`).
//!
//! A search that reaches its node cap learns better estimates for the next, as in real-time adaptive A*, so
//! even a tiny cap gets there in the end. Where it runs out of nodes, as in a house of several storeys, it is
//! tried again within the regions of a coarse route.

use super::any_angle_search::Fit;
use super::costs::Costs;
use super::landmarks::LandmarkEstimate;
use super::path::{Path, PathStatus, Plan};
use super::portal_funnel::Funnel;
use super::portal_search::{LearnedEstimates, PortalSearch, SearchMode, Trip};
use super::reachability::{Reachability, Reachable};
use super::region_graph::RouteNode;
use super::roads::Roads;
use super::route::{RouteQuery, RouteSearch};
use super::search::{Outcome, Search};
use super::shortcuts::Smoother;
use super::step::Step;
use super::view::MeshQuery;
use crate::base::flat_distance;
use crate::nav::mesh::{Location, RegionRef, TileKey};
use glam::Vec3;
use rustc_hash::FxHashSet;

/// How far along a route a search with a node cap aims, in tiles.
const WAYPOINT_TILES: f32 = 2.2;
/// The node cap of the first search for a near goal.
const NEARBY_NODES: usize = 48;
/// A search with landmarks is tried before the test of reachability, for as many nodes as the mesh has polygons divided by
/// this. Less wastes more on a goal behind a locked door.
const HOPEFUL_DIVISOR: usize = 4;

fn is_near(mesh: MeshQuery, start: Location, goal: Location) -> bool {
    start.point.distance(goal.point) < 2.0 * mesh.settings.tile_side()
}

/// What one traveller keeps from plan to plan, so that its partial paths add up to progress.
#[derive(Default)]
pub struct PlanHistory {
    goal_node: Option<RouteNode>,
    route: FxHashSet<TileKey>,
    /// A waypoint that the last search did not reach, and what it learned on the way.
    waypoint: Option<Vec3>,
    learned: LearnedEstimates,
}

#[derive(Clone, Copy)]
pub struct PlanRequest<'a> {
    pub mesh: MeshQuery<'a>,
    pub costs: &'a Costs,
    pub from: Vec3,
    pub to: Vec3,
    pub snap_distance: f32,
    pub max_nodes: Option<usize>,
    pub side: f32,
    pub may_explore: bool,
}

#[derive(Default)]
pub struct Planner {
    pub(in crate::nav) mode: SearchMode,
    pub(in crate::nav) roads: Roads,
    /// The nodes that path searches have expanded since the map last set this to 0. The floods of position queries
    /// have a budget of their own, and counting them here would leave agents without paths.
    pub(in crate::nav) work: usize,
    search: PortalSearch,
    reach: Reachability,
    route: RouteSearch,
    smoother: Smoother,
    pub(super) lattice: Search<Location>,
    pub(super) flood_search: Search<Funnel>,
}

impl Planner {
    /// The default of an agent's `target_snap_distance`, in metres.
    pub const SNAP_DISTANCE: f32 = 3.0;

    /// Plans a path with no node cap and no history.
    pub fn find_path(&mut self, mesh: MeshQuery, costs: &Costs, from: Vec3, to: Vec3) -> Path {
        let bound = mesh.graph.has_zones().then(|| costs.clone().bound_for(mesh, to));
        let costs = bound.as_ref().unwrap_or(costs);
        let request = PlanRequest {
            mesh,
            costs,
            from,
            to,
            snap_distance: Self::SNAP_DISTANCE,
            max_nodes: None,
            side: 0.0,
            may_explore: true,
        };
        self.plan(&request, &mut PlanHistory::default()).to_path(mesh, costs)
    }

    /// Whether the ground at `to` can be reached from the ground at `from`, as far as is known.
    pub fn connects(
        &mut self,
        mesh: MeshQuery,
        costs: &Costs,
        from: Location,
        to: Location,
    ) -> bool {
        if mesh.outline(from.polygon).and(mesh.outline(to.polygon)).is_none() {
            return false;
        }
        self.reach.start_from(mesh.region_at(from));
        self.reach.test(mesh, costs, mesh.region_at(to)) == Reachable::Yes
    }

    /// A point within `radius` of `center` that can be reached from the ground there, evenly by area.
    pub fn random_point(
        &mut self,
        mesh: MeshQuery,
        center: Vec3,
        radius: f32,
        random: impl FnMut() -> f32,
    ) -> Option<Vec3> {
        let start =
            mesh.locate_goal(center, Self::SNAP_DISTANCE).or_else(|| mesh.closest(center))?;
        let costs = &Costs::plain(mesh);
        self.reach.start_from(mesh.region_at(start));
        let is_reachable =
            |at: Location| self.reach.test(mesh, costs, mesh.region_at(at)) != Reachable::No;
        mesh.random_point(center, radius, is_reachable, random)
    }

    /// Returns the path to each of `ends` that can be reached without going further than `radius` from
    /// `from`. One flood serves them all.
    pub fn paths_within(
        &mut self,
        (mesh, costs): (MeshQuery, &Costs),
        from: Vec3,
        radius: f32,
        ends: impl Iterator<Item = Vec3>,
    ) -> Vec<Option<Path>> {
        let start = mesh.locate_goal(from, Self::SNAP_DISTANCE);
        if let Some(start) = start {
            self.search.flood(mesh, costs, start, radius);
            self.work += self.search.expanded;
        }
        let path_to = |end: Vec3| {
            let start = start?;
            let end = mesh.locate_goal(end, Self::SNAP_DISTANCE)?;
            self.search.portals.clear();
            if start.polygon != end.polygon && !self.search.retrace_flood(mesh, end) {
                return None;
            }
            let steps = mesh.steps_through(start, &self.search.portals);
            let start = start.point;
            let end = end.point;
            let status = PathStatus::Complete;
            let steps = self.smoother.smooth(mesh, costs, start, &steps, end);
            Some(Plan { steps, start, end, status, ..Plan::default() }.to_path(mesh, costs))
        };
        ends.map(path_to).collect()
    }

    pub fn plan(&mut self, request: &PlanRequest, history: &mut PlanHistory) -> Plan {
        let plan = self.plan_on_what_is_known(request, history);
        let falls_short = plan.status == PathStatus::Unreachable || plan.explores;
        // The goal may have snapped to the mesh beside a tile that is still to come.
        let is_aside = flat_distance(plan.end, request.to) > 1e-3
            && request.mesh.graph.coverage.expects_ground_near(
                request.mesh.settings,
                request.to,
                0.0,
            );
        if is_aside
            || falls_short && request.mesh.may_yet_lead_to(request.to, request.snap_distance)
        {
            return Plan { status: PathStatus::Partial, is_provisional: true, ..plan };
        }
        plan
    }

    fn plan_on_what_is_known(&mut self, request: &PlanRequest, history: &mut PlanHistory) -> Plan {
        let PlanRequest { mesh, costs, from, to, .. } = *request;
        let start = mesh.locate_goal(from, Self::SNAP_DISTANCE).or_else(|| mesh.closest(from));
        let Some(start) = start else { return Plan::default() };
        let goal = mesh.locate_goal(to, request.snap_distance);
        if let Some(plan) = goal.and_then(|goal| self.straight(request, start, goal)) {
            return plan;
        }
        history.goal_node = goal
            .map(|goal| RouteNode::Region(mesh.region_at(goal)))
            .or_else(|| mesh.guess_node(to, history.goal_node));
        if let Some(plan) = goal.and_then(|goal| self.nearby(request, start, goal)) {
            return plan;
        }
        if let Some(plan) = goal.and_then(|goal| self.with_landmarks(request, start, goal)) {
            return plan;
        }
        self.reach.start_from(mesh.region_at(start));
        let reachable = match history.goal_node {
            Some(RouteNode::Region(region)) => self.reach.test(mesh, costs, region),
            Some(RouteNode::Unknown(tile)) if self.reach.can_explore(mesh, costs, tile) => {
                Reachable::Perhaps
            }
            _ => Reachable::No,
        };
        let hopeful =
            reachable == Reachable::Yes || reachable == Reachable::Perhaps && request.may_explore;
        let node = history.goal_node.filter(|_| hopeful);
        let plan = node.and_then(|node| {
            self.toward(
                request,
                history,
                start,
                (node, to),
                goal.filter(|_| reachable == Reachable::Yes),
            )
        });
        plan.unwrap_or_else(|| self.as_near_as_possible(request, history, start))
    }

    /// Returns the straight line, if it costs no more than the heuristic. No search could better that.
    fn straight(&mut self, request: &PlanRequest, start: Location, goal: Location) -> Option<Plan> {
        let limit = request.costs.least_between(start.point, goal.point) * 1.0001;
        request.mesh.trace(start, goal, request.costs, limit, &mut self.search.portals)?;
        Some(Plan {
            steps: request.mesh.steps_through(start, &self.search.portals),
            start: start.point,
            end: goal.point,
            status: PathStatus::Complete,
            visited_nodes: 0,
            ..Plan::default()
        })
    }

    /// Tries a short search for a near goal, because that is over sooner than the test of reachability.
    fn nearby(&mut self, request: &PlanRequest, start: Location, goal: Location) -> Option<Plan> {
        if !is_near(request.mesh, start, goal)
            || request.side != 0.0
            || self.mode != SearchMode::Forward
        {
            return None;
        }
        let max_nodes =
            Some(request.max_nodes.map_or(NEARBY_NODES, |limit| limit.min(NEARBY_NODES)));
        let plan = self.search(&PlanRequest { max_nodes, ..*request }, start, goal, None, None)?;
        // A search that has used all its nodes may have missed a better way.
        (plan.status == PathStatus::Complete && plan.visited_nodes < NEARBY_NODES).then_some(plan)
    }

    /// Tries a search between two places that the landmarks show to be joined, but for doors and the like.
    fn with_landmarks(
        &mut self,
        request: &PlanRequest,
        start: Location,
        goal: Location,
    ) -> Option<Plan> {
        let graph = request.mesh.graph;
        let is_measured = |at: Location| {
            graph
                .exits(at.polygon.index)
                .first()
                .is_some_and(|exit| graph.landmark_distances(exit.portal).is_some())
        };
        if !(is_measured(start) && is_measured(goal))
            || request.side != 0.0
            || self.mode != SearchMode::Forward
        {
            return None;
        }
        let limit =
            (graph.polygon_count() / HOPEFUL_DIVISOR).min(request.max_nodes.unwrap_or(usize::MAX));
        let plan = self.search(
            &PlanRequest { max_nodes: Some(limit), ..*request },
            start,
            goal,
            None,
            None,
        )?;
        (plan.status == PathStatus::Complete && plan.visited_nodes < limit).then_some(plan)
    }

    /// Searches the polygons. The plan is `Partial` if the search runs out of nodes, and `None` if the baked
    /// tiles hold no way.
    fn search(
        &mut self,
        request: &PlanRequest,
        start: Location,
        goal: Location,
        within: Option<&[RegionRef]>,
        learned: Option<&mut LearnedEstimates>,
    ) -> Option<Plan> {
        let PlanRequest { mesh, costs, max_nodes, side, .. } = *request;
        let is_far =
            !is_near(mesh, start, goal) || max_nodes.is_none_or(|limit| limit > NEARBY_NODES);
        let landmarks = is_far.then(|| LandmarkEstimate::toward(mesh, goal)).flatten();
        let trip =
            Trip { mesh, costs, start, goal, max_nodes, side, landmarks: landmarks.as_ref() };
        let outcome = match (within, learned) {
            (None, None) => self.search.run(trip, self.mode),
            (within, None) => self.search.run_forward(trip, within),
            (_, learned) => self.search.run_between_middles(trip, None, learned),
        };
        let plan = self.plan_of(trip, outcome)?;
        if self.search.fit != Fit::Doubtful {
            return Some(plan);
        }
        let outcome = self.search.run_between_middles(trip, within, None);
        let other =
            self.plan_of(trip, outcome).filter(|other| other.status == PathStatus::Complete);
        other.into_iter().chain([plan]).min_by_key(|plan| plan.to_path(mesh, costs).cost.to_bits())
    }

    /// Makes a plan of the search that has just ended.
    fn plan_of(
        &mut self,
        Trip { mesh, costs, start, goal, .. }: Trip,
        outcome: Outcome,
    ) -> Option<Plan> {
        self.work += self.search.expanded;
        let (end, status) = match outcome {
            Outcome::Found { .. } => (goal.point, PathStatus::Complete),
            Outcome::OutOfNodes { .. } => {
                (mesh.portal(*self.search.portals.last()?).arrival, PathStatus::Partial)
            }
            Outcome::Exhausted => return None,
        };
        let mut steps = mesh.steps_through(start, &self.search.portals);
        if self.search.fit != Fit::Direct {
            steps = self.smoother.smooth(mesh, costs, start.point, &steps, end);
        }
        Some(Plan {
            steps,
            start: start.point,
            end,
            status,
            visited_nodes: self.search.expanded,
            ..Plan::default()
        })
    }

    /// Plans all the way if one search can do it, and otherwise to a waypoint on the coarse route. `location`
    /// is the goal, if that is baked and known to be reachable.
    fn toward(
        &mut self,
        request: &PlanRequest,
        history: &mut PlanHistory,
        start: Location,
        goal: (RouteNode, Vec3),
        location: Option<Location>,
    ) -> Option<Plan> {
        let mesh = request.mesh;
        if let Some(plan) = location
            .and_then(|location| self.search(request, start, location, None, None))
            .filter(|plan| plan.status == PathStatus::Complete)
        {
            return Some(plan);
        }
        let here = RouteNode::Region(mesh.region_at(start));
        let query = RouteQuery {
            mesh,
            roads: &self.roads,
            costs: request.costs,
            start: (here, start.point),
            goal,
            last_route: &history.route,
        };
        let route = self.route.run(query);
        self.work += 4 * self.route.expanded();
        let route = route?;
        history.route = route.iter().map(|leg| leg.node.tile()).collect();

        let reach = request.max_nodes.map(|_| WAYPOINT_TILES * mesh.settings.tile_side());
        let mut last = 0;
        let mut travelled = 0.0;
        while let Some(next) = route.get(last + 1).filter(|next| mesh.is_baked(next.node.tile())) {
            travelled += flat_distance(route[last].point, next.point);
            if reach.is_some_and(|reach| travelled > reach) && last > 1 {
                break;
            }
            last += 1;
        }
        let end_of_leg = |leg: usize| {
            let is_in_region =
                |polygon| RouteNode::Region(mesh.graph.region_of(polygon)) == route[leg].node;
            match route.get(leg + 1) {
                None => location.or_else(|| mesh.closest_where(goal.1, is_in_region)),
                Some(next) => mesh.closest_where(next.point, is_in_region),
            }
        };
        // Kept to the route's regions, a search does not spend its nodes on the wrong storey.
        let regions = mesh.regions_within(route.iter().map(|leg| leg.node), request.max_nodes);
        let along_route = |planner: &mut Self, leg: usize| {
            let end = end_of_leg(leg)?;
            let within = &regions[..regions.len().min(leg + 1)];
            let found = planner.search(request, start, end, Some(within), None)?;
            (found.status == PathStatus::Complete).then_some((end, found))
        };
        let is_short = location.is_some() && regions.len() == route.len();
        let mut plan = is_short.then(|| along_route(self, route.len() - 1)).flatten();
        let kept = history.waypoint.and_then(|point| mesh.locate(point, 0.1, 0.3, 0.3));
        if let Some(kept) = kept.filter(|_| plan.is_none()) {
            let found = self.search(request, start, kept, None, Some(&mut history.learned));
            plan = found.map(|found| (kept, found));
        }
        if plan.is_none() {
            let last = last.min(regions.len().saturating_sub(1));
            let end = end_of_leg(last)?;
            history.learned.clear();
            let found = self.search(request, start, end, None, Some(&mut history.learned))?;
            // A search that has run out of nodes may end anywhere, so one along the route is preferred.
            let instead = (found.status == PathStatus::Partial).then(|| along_route(self, last));
            plan = instead.flatten().or(Some((end, found)));
        }
        let (waypoint, mut plan) = plan?;
        history.waypoint = (plan.status == PathStatus::Partial).then_some(waypoint.point);
        if Some(waypoint.polygon) != location.map(|location| location.polygon) {
            plan.status = PathStatus::Partial;
        }
        plan.explores = route.iter().any(|leg| matches!(leg.node, RouteNode::Unknown(_)));
        Some(plan)
    }

    fn as_near_as_possible(
        &mut self,
        request: &PlanRequest,
        history: &mut PlanHistory,
        start: Location,
    ) -> Plan {
        let PlanRequest { mesh, costs, to, .. } = *request;
        let nearest = mesh
            .closest_where(to, |polygon| {
                // Nobody waits in a doorway, where the leaf may be.
                mesh.graph.zone_of(polygon).is_none()
                    && self.reach.test(mesh, costs, mesh.graph.region_of(polygon)) == Reachable::Yes
            })
            .unwrap_or(start);
        let node = (RouteNode::Region(mesh.region_at(nearest)), nearest.point);
        let plan = self
            .straight(request, start, nearest)
            .or_else(|| self.toward(request, history, start, node, Some(nearest)));
        let stay = || Plan {
            steps: vec![Step::first(start)],
            start: start.point,
            end: start.point,
            ..Plan::default()
        };
        let plan = plan.unwrap_or_else(stay);
        // `explores` here means that the nearest point is still further on.
        Plan {
            explores: plan.status == PathStatus::Partial || mesh.awaits_ground(plan.end),
            status: PathStatus::Unreachable,
            ..plan
        }
    }
}
