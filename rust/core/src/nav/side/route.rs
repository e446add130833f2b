//! Finds the cheapest chain of links between two spots, by A* over the floors.

use super::floor::{Floor, Spot};
use super::floor_id::FloorId;
use super::link::{SideLink, Traversal};
use super::map::SideMap;
use super::misses::Misses;
use super::router::{FloorEntry, Router};
use super::{METRE, to_metres};
use crate::base::{NodeId, OrderedSet, tuning};
use crate::nav::mesh::{LinkFlags, LinkKind, NONE};
use crate::nav::query::{DoorSkill, Limits, Outcome, Path, PathStatus, Problem, Search, Visit};
use glam::Vec2;
use std::collections::VecDeque;

tuning! {
    /// The budget of searches, and the costs of risky flights.
    ROUTING: RoutingSettings {
        /// The floors that all the agents of a map expand in one tick, before the rest have to wait.
        /// More makes slow ticks.
        floors_per_tick: usize = 6000,
        /// Pixels of running that an agent would rather do than take a flight that it is likely to miss.
        /// Less makes it fall more often.
        risky_flight_cost: f32 = 4000.0,
        /// The multiple of that cost for a short jump by a body that cannot cut its jumps. At 1 it would
        /// pick those as readily as tight ones.
        uncut_jump_factor: f32 = 16.0,
        /// The greatest factor on a walk through a terrain.
        escape_rate: f32 = 1000.0,
    }
}

/// Which links and doors one agent can use, and how much risk it takes.
#[derive(Clone, Debug, PartialEq)]
pub struct QueryFilter {
    pub links: LinkFlags,
    /// The doors that the agent can open. The speed in it is in metres a second.
    pub doors: DoorSkill,
    /// The pixels that the agent's flights should keep from corners and brinks.
    pub margin: f32,
    /// The agent can jump lower than its full height.
    pub cuts_jumps: bool,
    /// The agent walks up low steps. A game's own controller has to jump them.
    pub takes_steps: bool,
    /// The cost of a metre of each of the map's terrains, and of entering it. One that is not listed costs what it says.
    pub terrains: Vec<(f32, f32)>,
    /// The agent goes nowhere that it could not come back from, not even to its goal.
    pub is_careful: bool,
}

impl Default for QueryFilter {
    fn default() -> Self {
        Self {
            links: LinkFlags::KINDS,
            doors: DoorSkill::default(),
            margin: 0.0,
            cuts_jumps: true,
            takes_steps: true,
            terrains: Vec::new(),
            is_careful: false,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct SideLeg {
    pub from: FloorId,
    pub link: SideLink,
}

#[derive(Clone, Debug)]
pub(crate) struct Route {
    pub legs: VecDeque<SideLeg>,
    pub end: Spot,
    pub is_complete: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct RoutePlanner<'a> {
    pub map: &'a SideMap,
    pub query_filter: &'a QueryFilter,
    pub misses: Option<&'a Misses>,
}

struct SideRouteProblem<'a> {
    planner: RoutePlanner<'a>,
    goal: Option<Spot>,
}

impl Problem for SideRouteProblem<'_> {
    type Entry = FloorEntry;

    fn expand(&mut self, from: Visit<FloorEntry>, search: &mut Search<FloorEntry>) {
        let floor = &self.planner.map.floors[from.entry.floor as usize];
        let rate = self.planner.walking_rate(floor);
        for (link, number) in floor.links.iter().zip(0..) {
            if search.is_settled(link.to.index) {
                continue;
            }
            let takeoff = link.takeoff.nearest(from.entry.x);
            let x = link.landing.nearest(takeoff);
            let node = link.to.index;
            let cost = from.cost
                + (takeoff - from.entry.x).abs() * rate
                + self.planner.cost_of(floor, link);
            let entry = FloorEntry { floor: node, x, by: (from.entry.floor, number) };
            let estimate = || self.goal.map_or(0.0, |goal| (goal.point.x - x).abs());
            search.offer(from.node, Visit { node, cost, entry }, estimate);
        }
    }

    fn cost_to_finish(&self, entry: &FloorEntry) -> Option<f32> {
        let goal = self.goal.filter(|goal| goal.floor.index == entry.floor)?;
        Some(
            (goal.point.x - entry.x).abs()
                * self.planner.walking_rate(&self.planner.map.floors[entry.floor as usize]),
        )
    }
}

impl RoutePlanner<'_> {
    fn door_cost(&self, door: NodeId) -> f32 {
        let door = self.map.placed.door(door);
        door.map_or(0.0, |door| self.query_filter.doors.cost_of(&door.access) * METRE)
    }

    /// The cost of a metre of a floor's terrain, and of entering that.
    fn rates_of(&self, floor: &Floor) -> (f32, f32) {
        let Some(index) = floor.terrain else { return (1.0, 0.0) };
        let terrain = &self.map.terrains[index];
        self.query_filter.terrains.get(index).copied().unwrap_or((terrain.travel, terrain.entry))
    }

    /// The factor on a walk along a floor. It is finite, so that a forbidden floor can be left.
    fn walking_rate(&self, floor: &Floor) -> f32 {
        self.rates_of(floor).0.min(ROUTING.escape_rate)
    }

    /// What it costs to come from one floor's terrain into another's.
    fn entry_cost(&self, from: &Floor, to: &Floor) -> f32 {
        let kind_of = |floor: &Floor| floor.terrain.map(|index| &self.map.terrains[index].kind);
        let (rate, entry) = self.rates_of(to);
        if kind_of(from) == kind_of(to) {
            0.0
        } else if rate.is_finite() {
            entry * METRE
        } else {
            f32::INFINITY
        }
    }

    /// Whether a flight's start depends on how well the body keeps to a slope that leads down. A game's own
    /// controller may hop down one, and be in the air when it should jump. Or it may cling to one that it should run off.
    fn depends_on_snap(&self, from: &Floor, link: &SideLink) -> bool {
        let Traversal::Flight(flight) = &link.way else { return false };
        let Some(run_up) = &flight.run_up else { return false };
        let is_walk_on = |other: &SideLink| other.way == Traversal::Walk(flight.step_off);
        let clinging = self.map.parameters.clinging_speed(from.descent(run_up.speed).max(0.0));
        from.links.iter().any(is_walk_on)
            || !self.query_filter.takes_steps && run_up.speed.abs() > clinging
    }

    /// The cost of a link in pixels of running. It is infinite if the agent cannot take the link.
    pub fn cost_of(&self, from: &Floor, link: &SideLink) -> f32 {
        let map = self.map;
        let query_filter = self.query_filter;
        let to = map.floor(link.to).filter(|_| query_filter.links.contains(link.kind().flag()));
        let Some(to) = to else { return f32::INFINITY };
        let door = link.door.map_or(0.0, |door| self.door_cost(door));
        let mut cost = link.cost
            + door
            + self.entry_cost(from, to)
            + self.misses.map_or(0.0, |misses| misses.toll(from.id, link));
        let is_fleeting = |floor: &Floor| {
            floor.platform_stop.is_some()
                && map
                    .moving_platform_of(floor.id)
                    .is_some_and(|(_, moving_platform)| moving_platform.is_fleeting)
        };
        if link.is_walk()
            && (is_fleeting(from)
                || is_fleeting(to)
                || !query_filter.takes_steps && from.rise_to(to, link) > 0.0)
        {
            return f32::INFINITY;
        }
        if let Traversal::Flight(flight) = &link.way {
            let is_short = flight.launch > 0.0 && flight.launch < map.parameters.launch_speed();
            // A deck that turns round would catch up with a low hop, or with a step off it.
            if is_short && (is_fleeting(from) || is_fleeting(to)) {
                return f32::INFINITY;
            }
            if flight.launch == 0.0 && is_fleeting(from) {
                cost += ROUTING.risky_flight_cost;
            }

            if flight.margin < query_filter.margin || self.depends_on_snap(from, link) {
                cost += ROUTING.risky_flight_cost;
            }
            // A full jump in place of a short one could end in a hazard.
            if is_short && !query_filter.cuts_jumps && map.has_hazard_over(from, link, flight.top) {
                return f32::INFINITY;
            }
            if is_short && !query_filter.cuts_jumps {
                cost += ROUTING.uncut_jump_factor * ROUTING.risky_flight_cost;
            }
        }
        cost
    }

    /// Searches from a spot, toward a goal if there is one. Both must be on floors that exist.
    pub fn search(
        &self,
        router: &mut Router,
        from: Spot,
        goal: Option<Spot>,
        max_cost: Option<f32>,
    ) -> Outcome {
        let start = FloorEntry { floor: from.floor.index, x: from.point.x, by: (NONE, 0) };
        let limits = Limits { max_nodes: None, max_cost };
        router.search.run(&mut SideRouteProblem { planner: *self, goal }, start, limits)
    }

    pub fn may_plan(&self) -> bool {
        self.map.search.borrow().spent < ROUTING.floors_per_tick
    }

    /// Plans a route to `goal`, or failing that to as near `point` as it can. With `keeps_way_back`,
    /// such a fallback ends only where the agent could return from.
    pub fn plan(
        &self,
        from: Spot,
        (goal, point): (Option<Spot>, Vec2),
        keeps_way_back: bool,
    ) -> Route {
        let map = self.map;
        let router = &mut *self.map.search.borrow_mut();
        let has_way_back = |&goal: &Spot| {
            !self.query_filter.is_careful
                || matches!(self.search(router, goal, Some(from), None), Outcome::Found { .. })
        };
        let goal = goal.filter(has_way_back);
        let outcome = self.search(router, from, goal, None);
        router.spent += 1 + router.search.settled().len();
        let (node, end, is_complete) = match (outcome, goal) {
            (Outcome::Found { node, .. }, Some(goal)) => (node, goal, true),
            _ => {
                let reached = router.search.settled().map(|visit| visit.node);
                let mut reached = Vec::from_iter(reached.filter(|&node| node != from.floor.index));
                if keeps_way_back {
                    self.keep_returning(from.floor.index, &mut reached);
                }
                reached.retain(|&node| {
                    let floor = &map.floors[node as usize];
                    floor.platform_stop.is_none() && floor.door.is_none()
                });
                let end_on = |node: u32| {
                    let floor =
                        &map.floors[if node == NONE { from.floor.index } else { node } as usize];
                    (
                        node,
                        Spot { floor: floor.id, point: floor.foothold(point.x, &map.parameters) },
                    )
                };
                let ends = [NONE].into_iter().chain(reached).map(end_on);
                let nearest = ends.min_by_key(|(_, end)| end.point.distance(point) as u32);
                nearest.map_or((NONE, from, false), |(node, end)| (node, end, false))
            }
        };
        Route { legs: self.legs_to(router, node), end, is_complete }
    }

    pub fn legs_to(&self, router: &Router, node: u32) -> VecDeque<SideLeg> {
        let mut legs = VecDeque::new();
        for FloorEntry { by: (floor, number), .. } in router.search.trail_from(node) {
            let floor = &self.map.floors[floor as usize];
            legs.push_front(SideLeg { from: floor.id, link: floor.links[number as usize].clone() });
        }
        legs
    }

    /// Keeps the floors that have a way to `home`.
    fn keep_returning(&self, home: u32, floors: &mut Vec<u32>) {
        let usable = |&index: &u32| {
            let floor = &self.map.floors[index as usize];
            let links = floor.links.iter().filter(|link| self.cost_of(floor, link).is_finite());
            links.map(move |link| (link.to.index, index))
        };
        let mut arrivals = Vec::from_iter(floors.iter().flat_map(usable));
        arrivals.sort_unstable();
        let mut returning = OrderedSet::from_iter([home]);
        let mut next = 0;
        while let Some(&floor) = returning.get_index(next) {
            let into = &arrivals[arrivals.partition_point(|&(to, _)| to < floor)..];
            returning
                .extend(into.iter().take_while(|&&(to, _)| to == floor).map(|&(_, from)| from));
            next += 1;
        }
        floors.retain(|floor| returning.contains(floor));
    }
}

impl SideMap {
    /// The corners of a chain of legs in metres, from one point to another.
    pub(crate) fn path_along<'a>(
        &self,
        start: Vec2,
        legs: impl Iterator<Item = &'a SideLeg>,
        end: Vec2,
    ) -> Path {
        let mut points = vec![start];
        let mut path = Path::default();
        let mut add = |point: Vec2, kind: LinkKind, points: &mut Vec<Vec2>| {
            if let [.., before, last] = points[..]
                && [Some(&kind), path.link_kinds.last()] == [Some(&LinkKind::Walk); 2]
                && (last - before).normalize_or_zero().dot((point - last).normalize_or_zero())
                    > 0.9999
            {
                points.pop();
                path.link_kinds.pop();
            }
            if points.last().is_none_or(|last| last.distance(point) > 0.01) {
                points.push(point);
                path.link_kinds.push(kind);
            }
        };
        let mut extra = 0.0;
        for SideLeg { from, link } in legs {
            let (Some(from), Some(to)) = (self.floor(*from), self.floor(link.to)) else { break };
            let takeoff = from.at(link.takeoff.nearest(points[points.len() - 1].x));
            let landing = to.at(link.landing.nearest(takeoff.x));
            add(takeoff, LinkKind::Walk, &mut points);
            if !link.is_walk() {
                add(landing, link.kind(), &mut points);
                extra += link.cost - takeoff.distance(landing);
            }
        }
        add(end, LinkKind::Walk, &mut points);
        path.points = points.into_iter().map(to_metres).collect();
        path.length = path.points.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        Path { cost: path.length + extra.max(0.0) / METRE, ..path }
    }

    pub(crate) fn path_of(&self, start: Vec2, route: &Route) -> Path {
        let status = if route.is_complete { PathStatus::Complete } else { PathStatus::Unreachable };
        Path { status, ..self.path_along(start, route.legs.iter(), route.end.point) }
    }

    /// A path in metres to `goal`, or without one to as near `point` as it can get. It does not use up
    /// the tick's budget.
    pub fn find_path(
        &self,
        from: Spot,
        goal: Option<Spot>,
        point: Vec2,
        query_filter: &QueryFilter,
    ) -> Path {
        let spent = self.search.borrow().spent;
        let route =
            RoutePlanner { map: self, query_filter, misses: None }.plan(from, (goal, point), false);
        let router = &mut *self.search.borrow_mut();
        router.spent = spent;
        let mut path = self.path_of(from.point, &route);
        path.visited_nodes = router.search.settled().len();
        if !route.is_complete && !self.is_usable() {
            path.status = PathStatus::Partial;
        }
        path
    }
}
