//! Finds the links that leave one floor. That takes a sweep for each way of leaving it, and the sweeps
//! can be spread over several ticks.

use super::edge::{next_floor, step_up};
use super::floor::Floor;
use super::floor_id::FloorId;
use super::link::{SideLink, Traversal};
use super::map::SideMap;
use super::parameters::JumpParameters;
use super::saved_floor::LoadedFlights;
use super::span::{Rect, Span};
use super::sweep::Sweep;
use super::takeoff::{Attempt, Takeoff};
use super::trials::{TakeoffStyle, Trial, TrialPlanner};
use crate::base::{NodeId, OrderedMap, OrderedSet, tuning};
use crate::nav::mesh::SavedBake;
use glam::Vec2;
use std::collections::VecDeque;

tuning! {
    /// Which of the flights from a floor are followed.
    LINKING: LinkingSettings {
        /// The least range, in agent sizes, to which flights are cut. A sweep that gives up even then
        /// keeps the landings that it has found.
        min_range: f32 = 2.0,
        /// Jump lengths within which a floor that can be walked to gets no flight. Less adds useless
        /// hops along slopes.
        walkable_jumps: f32 = 1.5,
        /// Pixels that a take-off keeps from under a solid deck. At 0 the deck would graze a waiting
        /// agent.
        shaft_margin: f32 = 2.0,
    }
}

/// The floor that a flight lands on, how it starts, and whether it goes right. Of the flights that agree
/// in all three, only the cheapest is kept.
type FlightClass = (FloorId, TakeoffStyle, bool);

/// The search for one floor's links.
pub(crate) struct Linker {
    pub floor: FloorId,
    /// The area that the links found so far depend on.
    pub explored: Rect,
    pub overlooks_void: bool,
    trials: VecDeque<Trial>,
    /// The trials for decks are planned once the others have shown which decks are in reach.
    has_planned_decks: bool,
    /// Pixels from its take-off, along each axis, that a flight may go. The range is halved whenever a
    /// sweep gives up.
    range: f32,
    /// The floors a short walk away, which nobody jumps to.
    walkable: OrderedSet<FloorId>,
    /// How far the floor and those beside it can be walked, as far as a run-up needs.
    runway: Span,
    walks: Vec<SideLink>,
    /// The flights that have been taken from a saved bake.
    loaded: Vec<SideLink>,
    flights: OrderedMap<FlightClass, SideLink>,
}

pub(crate) struct Linked {
    pub links: Vec<SideLink>,
    pub explored: Rect,
    pub overlooks_void: bool,
}

impl SideMap {
    fn door_on(
        &self,
        floor: &Floor,
        link: &SideLink,
        doorways: &[(NodeId, Rect)],
    ) -> Option<NodeId> {
        let start = floor.at(link.takeoff.middle());
        let to = self.floor(link.to)?;
        let course = match &link.way {
            _ if to.door.is_some() => return to.door.filter(|_| to.door != floor.door),
            Traversal::Flight(flight) => flight.course(start, &self.parameters),
            &Traversal::Ladder { x, .. } => vec![start.with_x(x), to.at(x).with_x(x)],
            _ => return None,
        };
        let is_passed =
            |rect: Rect| course.windows(2).any(|leg| Rect::between(leg[0], leg[1]).touches(rect));
        doorways.iter().find(|&&(_, rect)| is_passed(rect)).map(|&(node, _)| node)
    }
}

fn walk_link(from: Vec2, to: FloorId, direction: f32) -> SideLink {
    let at = Span::at(from.x);
    SideLink {
        to,
        takeoff: at,
        landing: at,
        cost: 0.0,
        door: None,
        way: Traversal::Walk(direction),
    }
}

fn walk_onto(
    floor: &Floor,
    platform_stop: &Floor,
    direction: f32,
    parameters: &JumpParameters,
) -> Option<SideLink> {
    let end = floor.end(direction);
    next_floor([&platform_stop.edge].into_iter(), end, direction, parameters)
        .map(|_| walk_link(end, platform_stop.id, direction))
}

impl Linker {
    pub fn new(map: &SideMap, floor: &Floor) -> Self {
        let mut linker = Self {
            floor: floor.id,
            explored: floor.edge.bounds().grown(Vec2::splat(2.0 + map.parameters.step_down())),
            overlooks_void: false,
            trials: VecDeque::new(),
            has_planned_decks: false,
            range: f32::INFINITY,
            walkable: OrderedSet::from_iter([floor.id]),
            runway: floor.span(),
            walks: Vec::new(),
            loaded: Vec::new(),
            flights: OrderedMap::default(),
        };
        for direction in [-1.0, 1.0] {
            linker.walk(map, floor, direction);
        }
        linker.plan_flights(map, floor, floor.span(), None);
        linker
    }

    /// Takes the floor's flights from a saved bake in place of sweeping, if that has them. Returns whether it has.
    pub fn load(&mut self, map: &SideMap, bake: &SavedBake) -> bool {
        let flights = map.floor(self.floor).and_then(|floor| map.load_flights(floor, bake));
        let Some(LoadedFlights { links, explored, overlooks_void }) = flights else { return false };
        self.trials.clear();
        self.loaded = links;
        self.explored = self.explored.with(explored);
        self.overlooks_void = overlooks_void;
        true
    }

    pub fn is_done(&self) -> bool {
        self.trials.is_empty() && self.has_planned_decks
    }

    /// Whether some flights were not followed as far as the jump parameters could take them.
    pub fn is_shortened(&self) -> bool {
        self.range.is_finite()
    }

    /// Sweeps until it is done or has used up `allowance`. Returns its work, which can exceed that by
    /// one sweep.
    pub fn advance(&mut self, map: &SideMap, allowance: usize) -> usize {
        let Some(floor) = map.floor(self.floor) else { return 0 };
        let mut sweep = Sweep::new(map);
        let mut work = 0;
        while work < allowance && !self.is_done() {
            match self.trials.pop_front() {
                Some(trial) => work += self.try_flights(map, floor, &mut sweep, trial),
                None => self.plan_decks(map, floor),
            }
        }
        work
    }

    /// Adds the ladders, placed links and doors.
    pub fn finish(self, map: &SideMap) -> Linked {
        let Self { mut explored, overlooks_void, walks: mut links, loaded, flights, .. } = self;
        let floor = &map.floors[self.floor.index as usize];
        links.extend(loaded.into_iter().chain(flights.into_values()));
        map.add_placed_links(floor, &mut links, &mut explored);
        let is_near =
            |(node, rect): &(NodeId, Rect)| rect.touches(explored) && Some(*node) != floor.door;
        let doorways = Vec::from_iter(map.doorways().filter(is_near));
        for link in links.iter_mut().filter(|_| !doorways.is_empty()) {
            link.door = map.door_on(floor, link, &doorways);
        }
        Linked { links, explored, overlooks_void }
    }

    fn walk(&mut self, map: &SideMap, floor: &Floor, direction: f32) {
        let start = floor.end(direction);
        let near =
            |end: Vec2| {
                map.edges_in(Rect::between(end, end).grown(Vec2::splat(
                    2.0 + map.parameters.step_down().max(map.parameters.max_step),
                )))
            };
        let next = |floor: &&Floor| {
            let end = floor.end(direction);
            map.floor(next_floor(near(end), end, direction, &map.parameters)?.floor?)
        };
        let reach = (LINKING.walkable_jumps * map.parameters.jump_length())
            .max(map.parameters.stopping_distance());
        let is_near = |floor: &&Floor| (floor.end(-direction).x - start.x).abs() < reach;
        // A platform that never pauses has to be jumped from.
        if floor.platform_stop.is_none() {
            // It may be cheaper to jump over another terrain than to walk through it.
            let mut is_alike = true;
            for other in std::iter::successors(next(&floor), next).take_while(is_near) {
                is_alike &= other.terrain == floor.terrain;
                self.walkable.extend(is_alike.then_some(other.id));
                self.runway = self.runway.with(other.span());
                self.explored = self.explored.with(other.edge.bounds());
            }
        }
        let higher = || map.floor(step_up(near(start), start, direction, &map.parameters)?.floor?);
        self.walks
            .extend(next(&floor).or_else(higher).map(|to| walk_link(start, to.id, direction)));
    }

    /// Plans the walks and flights onto each deck that the other flights have come near.
    fn plan_decks(&mut self, map: &SideMap, floor: &Floor) {
        self.has_planned_decks = true;
        let flown = self.explored;
        let is_another = |platform_stop: &&Floor| {
            platform_stop.platform_stop.map(|at| at.platform)
                != floor.platform_stop.map(|at| at.platform)
                && platform_stop.edge.bounds().touches(flown)
        };
        for platform_stop in map.platform_stops().filter(is_another) {
            let walks =
                [-1.0, 1.0].map(|way| walk_onto(floor, platform_stop, way, &map.parameters));
            self.walks.extend(walks.into_iter().flatten());
            let deck = map.deck_edges(platform_stop);
            // Nobody waits where a solid deck would hit it.
            let solid =
                Rect::around(deck.iter().filter(|edge| !edge.is_one_way).map(|edge| edge.a));
            let is_under = !solid.is_empty() && floor.edge.a.y.max(floor.edge.b.y) > solid.min.y;
            let shaft = solid.across().grown(LINKING.shaft_margin);
            let sides =
                [Span { high: shaft.low, ..Span::ALL }, Span { low: shaft.high, ..Span::ALL }];
            for side in if is_under { &sides[..] } else { &[Span::ALL] } {
                if let Some(part) = floor.span().meet(*side) {
                    self.plan_flights(map, floor, part, Some(platform_stop.id));
                }
            }
        }
    }

    /// Plans every jump and drop from a part of the floor.
    fn plan_flights(
        &mut self,
        map: &SideMap,
        floor: &Floor,
        part: Span,
        platform_stop: Option<FloorId>,
    ) {
        let planner =
            TrialPlanner { map, floor, runway: self.runway, walks: &self.walks, platform_stop };
        planner.plan(part, &mut self.trials);
    }

    /// Makes one sweep, and returns its work. If the sweep gives up, the trial is put back for a shorter one.
    fn try_flights(
        &mut self,
        map: &SideMap,
        floor: &Floor,
        sweep: &mut Sweep,
        trial: Trial,
    ) -> usize {
        let parameters = &map.parameters;
        let takeoff = Takeoff {
            speed: trial.takeoff.speed.max(-parameters.speed_for(self.range)),
            ..trial.takeoff
        };
        let platform_stop = trial.platform_stop.and_then(|id| map.floor(id));
        sweep.decks = [floor]
            .into_iter()
            .chain(platform_stop)
            .flat_map(|floor| map.deck_edges(floor))
            .collect();
        sweep.window = takeoff.span.grown(self.range);
        sweep.explored = Rect::default();
        sweep.run(
            takeoff.span,
            takeoff.y,
            takeoff.speed,
            trial.depth.min(self.range),
            trial.air_jumps,
        );
        self.explored = self.explored.with(sweep.explored);
        self.overlooks_void |= sweep.has_fallen_out && trial.platform_stop.is_none();

        let least_range = LINKING.min_range * parameters.size.max_element();
        if sweep.has_given_up() && self.range > least_range {
            let Rect { min, max } = sweep.explored.within(map.extent);
            self.range = (self.range.min((max - min).max_element()) / 2.0).max(least_range);
            self.trials.push_front(trial);
            return sweep.work;
        }
        sweep.work + self.keep_cheapest(map, sweep, Trial { takeoff, ..trial })
    }

    /// Keeps a flight to each of a sweep's landings, unless a cheaper one of its class is known. Returns its work.
    fn keep_cheapest(
        &mut self,
        map: &SideMap,
        sweep: &Sweep,
        Trial { takeoff, style, air_jumps, platform_stop, .. }: Trial,
    ) -> usize {
        let mut work = 0;
        let is_wanted = |id: FloorId| {
            platform_stop.is_none_or(|platform_stop| platform_stop == id)
                && !self.walkable.contains(&id)
        };
        for landing in sweep
            .landings
            .iter()
            .filter(|landing| landing.mark.gate.arc == air_jumps.count && is_wanted(landing.floor))
        {
            let class_of = |attempt: &Attempt| {
                (landing.floor, style, attempt.landing.middle() > attempt.takeoff.middle())
            };
            let is_cheaper = |attempt: &Attempt| {
                self.flights.get(&class_of(attempt)).is_none_or(|kept| attempt.cost < kept.cost)
            };
            let attempt = map.floor(landing.floor).and_then(|to| {
                takeoff.attempt(sweep, landing, to, &map.parameters, is_cheaper, &mut work)
            });
            if let Some(attempt) = attempt.filter(is_cheaper) {
                let class = class_of(&attempt);
                self.flights.insert(class, takeoff.link(attempt, sweep, landing, &map.parameters));
            }
        }
        work
    }
}
