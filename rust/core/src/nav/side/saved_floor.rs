//! A floor's flights in a saved bake. Floors are quick to trace, so only the sweeps from them are saved.
//!
//! A floor's recipe is a digest of the floor and the legs. Its flights are taken only if all the edges that its sweeps
//! passed are as they were.

use super::edge::Edge;
use super::flight::{AirJump, Flight, FlightGate};
use super::floor::Floor;
use super::inertia::{RunUp, States};
use super::link::{SideLink, Traversal};
use super::map::SideMap;
use super::span::{Rect, Span};
use crate::base::Digest;
use crate::nav::mesh::{SavedBake, SavedEntry, TileKey};
use glam::Vec2;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

type Pair = [f32; 2];

#[derive(Serialize, Deserialize)]
struct SavedFloor {
    explored: [Pair; 2],
    /// The digest of all that lies in `explored`.
    surroundings: [u8; 8],
    overlooks_void: bool,
    flights: Vec<SavedFlight>,
}

/// The fields are those of a `SideLink` and of its `Flight`.
#[derive(Serialize, Deserialize)]
struct SavedFlight {
    /// The left end of the floor that it lands on, and the X of the right one.
    to: (Pair, f32),
    /// The take-off, the landing and the brinks.
    spans: [Pair; 3],
    /// The cost, the launch, the step-off, the top, the duration and the margin.
    figures: [f32; 6],
    /// Each has its Y, its span, whether it is passed rising, and its arc.
    gates: Vec<(f32, Pair, bool, u8)>,
    air_jumps: Vec<Pair>,
    /// The polygon of states, and the state that is aimed for.
    run_up: Option<(Vec<Pair>, Pair)>,
}

/// What a saved bake has for one floor.
pub(super) struct LoadedFlights {
    pub links: Vec<SideLink>,
    pub explored: Rect,
    pub overlooks_void: bool,
}

fn pair_of(span: Span) -> Pair {
    [span.low, span.high]
}

fn span_of([low, high]: Pair) -> Span {
    Span { low, high }
}

impl SavedFlight {
    fn of(link: &SideLink, flight: &Flight, to: &Floor) -> Self {
        let gate = |gate: &FlightGate| (gate.y, pair_of(gate.span), gate.is_rising, gate.arc);
        let run_up = |run_up: &RunUp| {
            (run_up.states.corners().map(Pair::from).collect(), [run_up.x, run_up.speed])
        };
        Self {
            to: (to.edge.a.into(), to.edge.b.x),
            spans: [link.takeoff, link.landing, flight.brinks].map(pair_of),
            figures: [
                link.cost,
                flight.launch,
                flight.step_off,
                flight.top,
                flight.duration,
                flight.margin,
            ],
            gates: flight.gates.iter().map(gate).collect(),
            air_jumps: flight.air_jumps.iter().map(|jump| [jump.y, jump.top]).collect(),
            run_up: flight.run_up.as_deref().map(run_up),
        }
    }

    /// Whether it has all that a search and a follower rely on.
    fn is_sound(&self, air_jumps: u8) -> bool {
        let [takeoff, landing, brinks] = self.spans;
        let run_up = self.run_up.iter().flat_map(|(states, aim)| states.iter().chain([aim]));
        let pairs = [&takeoff, &landing].into_iter().chain(&self.air_jumps).chain(run_up);
        let heights = self.gates.iter().map(|gate| &gate.0);
        let mut endless = self.gates.iter().flat_map(|gate| gate.1).chain(brinks);
        pairs.flatten().chain(&self.figures).chain(heights).all(|number| number.is_finite())
            && !endless.any(f32::is_nan)
            && self.figures[0] >= 0.0
            && self.air_jumps.len() <= usize::from(air_jumps)
            && self.gates.last().is_some_and(|gate| usize::from(gate.3) == self.air_jumps.len())
    }

    fn restore(self, map: &SideMap) -> Option<SideLink> {
        let (left, right) = (Vec2::from(self.to.0), self.to.1);
        let to = map
            .floors_in(Rect::between(left, left))
            .find(|floor| (floor.edge.a, floor.edge.b.x) == (left, right))
            .filter(|_| self.is_sound(map.parameters.air_jumps))?;
        let [takeoff, landing, brinks] = self.spans.map(span_of);
        let [cost, launch, step_off, top, duration, margin] = self.figures;
        let gate =
            |(y, span, is_rising, arc)| FlightGate { y, span: span_of(span), is_rising, arc };
        let run_up = |(states, [x, speed]): (Vec<Pair>, Pair)| {
            Box::new(RunUp {
                states: States::with_corners(states.into_iter().map(Vec2::from)),
                x,
                speed,
            })
        };
        let flight = Flight {
            launch,
            step_off,
            gates: self.gates.into_iter().map(gate).collect(),
            top,
            air_jumps: self.air_jumps.into_iter().map(|[y, top]| AirJump { y, top }).collect(),
            run_up: self.run_up.map(run_up),
            brinks,
            duration,
            margin,
        };
        let way = Traversal::Flight(Arc::new(flight));
        Some(SideLink { to: to.id, takeoff, landing, cost, way, door: None })
    }
}

impl SideMap {
    fn digest_of(&self, edge: &Edge) -> u64 {
        let mut digest = Digest::default();
        let kind =
            edge.face as u64 | u64::from(edge.is_one_way) << 2 | u64::from(edge.is_hazard) << 3;
        digest.exactly(&[edge.a.x, edge.a.y, edge.b.x, edge.b.y]).number(kind);
        if let Some(floor) = edge.floor.and_then(|id| self.floor(id)) {
            digest.exactly(&pair_of(floor.brinks));
            if let Some(terrain) = floor.terrain.map(|number| &self.terrains[number]) {
                digest.text(&terrain.kind).exactly(&[terrain.travel, terrain.entry]);
            }
        }
        digest.finish()
    }

    /// Where a floor's entry is in a saved bake: its chunk and its recipe.
    pub(super) fn address_of(&self, floor: &Floor) -> (TileKey, u64) {
        let [chunk, _] = self.chunk_range(floor.edge.bounds());
        let legs = &self.parameters;
        let recipe = Digest::default()
            .text("floor")
            .exactly(&[legs.size.x, legs.size.y, legs.run_speed, legs.jump_velocity, legs.tick])
            .exactly(&[
                legs.gravity,
                legs.fall_gravity_scale,
                legs.max_fall_speed,
                legs.max_fall_height,
            ])
            .exactly(&[
                legs.ground_acceleration,
                legs.air_acceleration,
                legs.max_step,
                legs.max_slope,
            ])
            .number(u64::from(legs.air_jumps) << 1 | u64::from(legs.drops_through))
            .number(self.digest_of(&floor.edge))
            .finish();
        (TileKey { x: chunk.x, z: chunk.y }, recipe)
    }

    fn surroundings_in(&self, explored: Rect, overlooks_void: bool) -> [u8; 8] {
        // A fall is followed only as far down as the lowest floor.
        let bottom = if overlooks_void { self.extent.max.y } else { 0.0 };
        let edges = self.edges_in(explored).map(|edge| self.digest_of(edge));
        Digest::default().all(edges).exactly(&[bottom]).finish().to_le_bytes()
    }

    /// An entry for each floor, but for the decks of platforms. They are right only while the map is not baking.
    pub fn saved_entries(&self) -> impl Iterator<Item = SavedEntry> {
        let is_fixed = |floor: &&Floor| floor.platform_stop.is_none();
        self.floors().filter(is_fixed).map(move |floor| {
            let flights = floor.links.iter().filter_map(|link| {
                let Traversal::Flight(flight) = &link.way else { return None };
                Some(SavedFlight::of(link, flight, self.floor(link.to).filter(is_fixed)?))
            });
            let saved = SavedFloor {
                explored: [floor.explored.min.into(), floor.explored.max.into()],
                surroundings: self.surroundings_in(floor.explored, floor.overlooks_void),
                overlooks_void: floor.overlooks_void,
                flights: flights.collect(),
            };
            let (key, recipe) = self.address_of(floor);
            SavedEntry::new(key, recipe, &saved)
        })
    }

    /// `None` unless the bake has this floor, among the same surroundings.
    pub(super) fn load_flights(&self, floor: &Floor, bake: &SavedBake) -> Option<LoadedFlights> {
        let (key, recipe) = self.address_of(floor);
        let (_, bytes) = bake.bytes_of(key, || recipe).filter(|_| floor.platform_stop.is_none())?;
        self.read_flights(bytes)
    }

    /// `None` if the bytes are damaged, or if the level has changed where the floor's flights go.
    pub(super) fn read_flights(&self, bytes: &[u8]) -> Option<LoadedFlights> {
        let SavedFloor { explored: [min, max], surroundings, overlooks_void, flights } =
            postcard::from_bytes(bytes).ok()?;
        let explored = Rect { min: min.into(), max: max.into() };
        if self.surroundings_in(explored, overlooks_void) != surroundings {
            return None;
        }
        let links =
            flights.into_iter().map(|flight| flight.restore(self)).collect::<Option<_>>()?;
        Some(LoadedFlights { links, explored, overlooks_void })
    }
}
