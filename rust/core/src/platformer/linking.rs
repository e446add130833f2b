//! Finds the links that leave one floor.

use super::edge::{Face, PROBE, next_floor};
use super::flight::{Airborne, Takeoff};
use super::legs::Legs;
use super::map::{Floor, FloorId, Link, SideMap, Way};
use super::span::{Rect, Span};
use super::sweep::Sweep;
use crate::base::NodeId;
use glam::Vec2;
use smallvec::SmallVec;

/// How many jumps lower than the highest are tried from one place.
const MAX_SHORT_JUMPS: usize = 6;

/// Of the flights that agree in all this, only the cheapest is kept: the floor that they land on,
/// how they start, and whether they go right.
type Class = (FloorId, u8, bool);

struct Linker<'a> {
    map: &'a SideMap,
    floor: &'a Floor,
    sweep: Sweep<'a>,
    /// Those a short walk away, which nobody jumps to.
    walkable: SmallVec<[FloorId; 16]>,
    /// While it is set, only flights to this deck are kept.
    berth: Option<FloorId>,
    flights: Vec<(Class, Link)>,
}

pub(super) struct Linked {
    pub links: Vec<Link>,
    pub explored: Rect,
    pub overlooks_void: bool,
}

impl SideMap {
    pub(super) fn link(&self, floor: &Floor) -> Linked {
        let mut linker = Linker::new(self, floor);
        let mut links = Vec::from_iter([-1.0, 1.0].into_iter().filter_map(|way| linker.walk(way)));
        linker.sweep.decks = self.deck_edges(floor);
        linker.fly(floor.span());
        let (flown, overlooks_void) = (linker.sweep.explored, linker.sweep.has_fallen_out);
        let is_another = |berth: &&Floor| {
            berth.berth.map(|at| at.platform) != floor.berth.map(|at| at.platform)
                && berth.edge.bounds().touches(flown)
        };
        for berth in self.berths().filter(is_another) {
            links.extend(
                [-1.0, 1.0].into_iter().filter_map(|way| walk_onto(floor, berth, way, &self.legs)),
            );
            let decks = self.deck_edges(berth);
            // Nobody waits where a solid deck would hit it.
            let solid =
                Rect::around(decks.iter().filter(|edge| !edge.is_one_way).map(|edge| edge.a));
            let is_under = !solid.is_empty() && floor.edge.a.y.max(floor.edge.b.y) > solid.min.y;
            let shaft = solid.across().grown(2.0);
            let sides =
                [Span { high: shaft.low, ..Span::ALL }, Span { low: shaft.high, ..Span::ALL }];
            linker.sweep.decks = [self.deck_edges(floor), decks].concat();
            linker.berth = Some(berth.id);
            for side in if is_under { &sides[..] } else { &[Span::ALL] } {
                floor.span().meet(*side).inspect(|&span| linker.fly(span));
            }
        }
        let mut explored = linker.sweep.explored;
        links.extend(linker.flights.into_iter().map(|(_, link)| link));
        self.add_fitted_links(floor, &mut links, &mut explored);
        let doorways = Vec::from_iter(
            self.doorways()
                .filter(|(node, rect)| rect.touches(explored) && Some(*node) != floor.door),
        );
        for link in links.iter_mut().filter(|_| !doorways.is_empty()) {
            link.door = self.door_on(floor, link, &doorways);
        }
        Linked { links, explored, overlooks_void }
    }

    fn door_on(&self, floor: &Floor, link: &Link, doorways: &[(NodeId, Rect)]) -> Option<NodeId> {
        let (start, to) = (floor.at(link.takeoff.middle()), self.floor(link.to)?);
        let course = match &link.way {
            _ if to.door.is_some() => return to.door.filter(|_| to.door != floor.door),
            Way::Flight(flight) => flight.course(start, &self.legs),
            &Way::Ladder { x, .. } => vec![start.with_x(x), to.at(x).with_x(x)],
            _ => return None,
        };
        let is_passed =
            |rect: Rect| course.windows(2).any(|leg| Rect::between(leg[0], leg[1]).touches(rect));
        doorways.iter().find(|&&(_, rect)| is_passed(rect)).map(|&(node, _)| node)
    }

    /// All that a body in the air can still steer to.
    pub(super) fn ways_down(&self, body: Airborne) -> Vec<Link> {
        let (mut sweep, Airborne { feet, speed }) = (Sweep::new(self), body);
        let takeoff =
            Takeoff { span: Span::at(feet.x), y: feet.y, speed, step_off: 0.0, brinks: Span::ALL };
        sweep.run(takeoff.span, feet.y, speed, self.legs.deepest_fall());
        let links = sweep.landings.iter().filter_map(|landing| {
            let attempt =
                takeoff.attempt(&sweep, landing, self.floor(landing.floor)?, &self.legs)?;
            Some(takeoff.link(attempt, &sweep, landing, &self.legs))
        });
        links.collect()
    }
}

fn end_of(floor: &Floor, direction: f32) -> Vec2 {
    floor.at(floor.span().end(direction))
}

fn walk_link(from: Vec2, to: FloorId, direction: f32) -> Link {
    let at = Span::at(from.x);
    Link { to, takeoff: at, landing: at, cost: 0.0, door: None, way: Way::Walk(direction) }
}

fn walk_onto(floor: &Floor, berth: &Floor, direction: f32, legs: &Legs) -> Option<Link> {
    let end = end_of(floor, direction);
    next_floor([&berth.edge].into_iter(), end, direction, legs)
        .map(|_| walk_link(end, berth.id, direction))
}

impl<'a> Linker<'a> {
    fn new(map: &'a SideMap, floor: &'a Floor) -> Self {
        let (mut sweep, walkable) = (Sweep::new(map), SmallVec::from_iter([floor.id]));
        sweep.explored = floor.edge.bounds().grown(Vec2::splat(2.0 + map.legs.step_down()));
        Self { map, floor, sweep, walkable, berth: None, flights: Vec::new() }
    }

    fn walk(&mut self, direction: f32) -> Option<Link> {
        let (map, start) = (self.map, end_of(self.floor, direction));
        let next = |floor: &&Floor| {
            let end = end_of(floor, direction);
            let edges = map
                .edges_in(Rect::between(end, end).grown(Vec2::splat(2.0 + map.legs.step_down())));
            map.floor(next_floor(edges, end, direction, &map.legs)?.floor?)
        };
        let is_near = |floor: &&Floor| {
            (end_of(floor, -direction).x - start.x).abs() < 1.5 * map.legs.jump_length()
        };
        for floor in std::iter::successors(next(&self.floor), next).take_while(is_near) {
            // A platform that never pauses has to be jumped from.
            if self.floor.berth.is_some() {
                break;
            }
            self.walkable.push(floor.id);
            self.sweep.explored = self.sweep.explored.with(floor.edge.bounds());
        }
        next(&self.floor).map(|to| walk_link(start, to.id, direction))
    }

    /// Every jump and drop from a part of the floor.
    fn fly(&mut self, part: Span) {
        let (floor, legs) = (self.floor, self.map.legs);
        for direction in [-1.0, 1.0] {
            let (brink, y) = (floor.brinks.end(direction), end_of(floor, direction).y);
            if (brink - part.end(direction)).abs() < PROBE {
                let (span, step_off) = (Span::at(brink + direction * PROBE), direction);
                let takeoff = Takeoff { span, y, speed: 0.0, step_off, brinks: Span::ALL };
                self.try_flights(takeoff, (direction + 1.0) as u8, legs.deepest_fall());
            }
        }
        for span in self.starts(part) {
            let (y, brinks) = (floor.at(span.low).y, floor.brinks);
            let start = Takeoff { span, y, speed: 0.0, step_off: 0.0, brinks };
            if floor.is_one_way() && legs.drops_through {
                let under = Takeoff { y: y + 0.06, ..start };
                self.try_flights(under, 1, legs.deepest_fall());
            }
            if legs.launch_speed() > 0.0 {
                self.try_flights(
                    Takeoff { speed: -legs.launch_speed(), ..start },
                    3,
                    legs.deepest_fall(),
                );
                for height in self.short_jumps(span, y) {
                    let depth = legs.jump_height().min(legs.deepest_fall());
                    self.try_flights(Takeoff { speed: -legs.speed_for(height), ..start }, 4, depth);
                }
            }
        }
    }

    /// A level floor is left from anywhere at once, and a slope from a few points.
    fn starts(&self, part: Span) -> SmallVec<[Span; 8]> {
        let (floor, legs) = (self.floor, &self.map.legs);
        if floor.edge.is_level() {
            return SmallVec::from_iter([part]);
        }
        let count = (part.width() / (1.5 * legs.size.x)).ceil().clamp(1.0, 4.0);
        let firm = floor.safe_span(legs.footing()).and_then(|firm| firm.meet(part)).unwrap_or(part);
        let firm = firm.inset(1.0);
        let spread = (0..=count as u32).map(|index| firm.low + firm.width() * index as f32 / count);
        let brinks = floor.brinks.inset(legs.tick_margin());
        let last = [brinks.low, brinks.high].into_iter().filter(|&x| part.holds(x));
        spread.chain(last).map(Span::at).collect()
    }

    /// Heights that just clear a floor nearby or stay under a ceiling, and a small hop.
    fn short_jumps(&self, span: Span, y: f32) -> SmallVec<[f32; 8]> {
        let legs = &self.map.legs;
        let (full, span) = (legs.jump_height(), span.grown(legs.jump_length() / 2.0));
        let over = 4.0 + legs.launch_speed() * legs.tick + 0.08 * full;
        let near = Rect::between(Vec2::new(span.low, y - full), Vec2::new(span.high, y - 0.5));
        let level = self.map.edges_in(near).filter(|edge| edge.is_level());
        let wanted =
            level.map(|edge| y - edge.a.y + if edge.face == Face::Floor { over } else { -0.5 });
        let mut heights = SmallVec::<[f32; 8]>::from_iter(wanted.chain([0.4 * full]));
        heights.retain(|height| (0.5..full - 0.5 * over).contains(height));
        heights.sort_by(|a, b| b.total_cmp(a));
        heights.dedup_by(|lower, kept| *kept - *lower < 0.06 * full);
        heights.truncate(MAX_SHORT_JUMPS);
        heights
    }

    /// Flights of different `style` are kept side by side.
    fn try_flights(&mut self, takeoff: Takeoff, style: u8, depth: f32) {
        let Self { map, sweep, flights, walkable, berth, .. } = self;
        let legs = &map.legs;
        sweep.run(takeoff.span, takeoff.y, takeoff.speed, depth);
        for landing in &sweep.landings {
            let is_wanted = berth.is_none_or(|berth| berth == landing.floor);
            let floor =
                map.floor(landing.floor).filter(|floor| is_wanted && !walkable.contains(&floor.id));
            let Some(attempt) = floor.and_then(|to| takeoff.attempt(sweep, landing, to, legs))
            else {
                continue;
            };
            let class = (landing.floor, style, attempt.landing.middle() > attempt.takeoff.middle());
            match flights.iter_mut().find(|(other, _)| *other == class) {
                Some((_, kept)) if kept.cost <= attempt.cost => {}
                Some((_, kept)) => *kept = takeoff.link(attempt, sweep, landing, legs),
                None => flights.push((class, takeoff.link(attempt, sweep, landing, legs))),
            }
        }
    }
}
