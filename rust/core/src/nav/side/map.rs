//! The floors of a level and the links between them, and where a point is among those.

use super::backlog::Backlog;
use super::chunks::Chunks;
use super::edge::{Edge, Face};
use super::features::PlacedFeatures;
use super::floor::{Floor, Spot};
use super::floor_id::FloorId;
use super::parameters::JumpParameters;
use super::route::QueryFilter;
use super::router::Router;
use super::span::{Rect, Span};
use crate::base::{Random, tuning};
use crate::nav::mesh::Terrain;
use glam::{IVec2, Vec2};
use slab::Slab;
use std::cell::RefCell;

tuning! {
    /// How feet are matched to a floor.
    LOCATING: LocatingSettings {
        /// Agent widths beside the feet within which a floor is looked for. Less loses a body that
        /// overhangs a brink.
        side_reach: f32 = 0.3,
        /// Agent widths over and under the feet within which a floor is looked for. Less loses a rounded
        /// body on a slope.
        vertical_reach: f32 = 0.6,
        /// How many times as much a pixel beyond a floor's end counts as a pixel of height. Less picks
        /// the neighbour at a joint.
        beside_penalty: f32 = 20.0,
        /// Pixels within which a floor fits so well that no deck is tried. More keeps a rider on the
        /// landing beside it.
        exact_fit: f32 = 0.5,
        /// Pixels over a deck within which feet are on it. Less loses a rider when a lift starts down.
        deck_height: f32 = 6.0,
    }
}

/// Chunks start this many pixels off round numbers, so that no edge lies along their sides.
const PHASE: f32 = 0.37;

#[derive(Default)]
pub struct SideMap {
    pub(crate) parameters: JumpParameters,
    pub(crate) chunks: Chunks,
    pub(crate) floors: Slab<Floor>,
    pub(crate) placed: PlacedFeatures,
    pub(crate) backlog: Backlog,
    pub(crate) search: RefCell<Router>,
    pub(crate) next_salt: u32,
    /// Counts the changes that can break a route or open one.
    pub(crate) revision: u32,
    /// The box round all the floors that there have ever been.
    pub(crate) extent: Rect,
    pub(crate) terrains: Vec<Terrain>,
    /// Some chunk has had a hazard.
    pub(crate) has_hazards: bool,
}

impl SideMap {
    pub fn parameters(&self) -> &JumpParameters {
        &self.parameters
    }

    /// Whether a point is under all the floors that there have been.
    pub fn is_under_the_level(&self, point: Vec2) -> bool {
        self.is_usable()
            && !self.extent.is_empty()
            && point.y > self.extent.max.y + self.parameters.size.y
    }

    pub fn revision(&self) -> u32 {
        self.revision
    }

    pub fn floor(&self, id: FloorId) -> Option<&Floor> {
        self.floors.get(id.index as usize).filter(|floor| floor.id == id)
    }

    pub fn floors(&self) -> impl Iterator<Item = &Floor> {
        self.floors.iter().map(|(_, floor)| floor)
    }

    pub(crate) fn chunk_side(&self) -> f32 {
        ((4.0 * self.parameters.size.max_element()) as u32).next_power_of_two().max(128) as f32
    }

    pub(crate) fn chunk_rect(&self, key: IVec2) -> Rect {
        let [min, max] = [key, key + 1].map(|at| at.as_vec2() * self.chunk_side() + PHASE);
        Rect { min, max }
    }

    /// The keys of the first and the last chunk that a rectangle touches.
    pub(crate) fn chunk_range(&self, rect: Rect) -> [IVec2; 2] {
        let side = self.chunk_side();
        [rect.min, rect.max].map(|at| ((at - PHASE) / side).floor().as_ivec2())
    }

    pub(crate) fn edges_in(&self, rect: Rect) -> impl Iterator<Item = &Edge> {
        let edges = self.chunks.edges_between(self.chunk_range(rect));
        edges.filter(move |edge| edge.bounds().touches(rect))
    }

    pub(crate) fn floors_in(&self, rect: Rect) -> impl Iterator<Item = &Floor> {
        self.edges_in(rect).filter_map(|edge| self.floor(edge.floor?))
    }

    /// Whether the agent's box can be moved along a segment.
    pub(crate) fn is_clear(&self, from: Vec2, to: Vec2) -> bool {
        let mut edges = self.edges_in(Rect::between(from, to));
        !edges.any(|edge| !edge.is_one_way && edge.entry(from, to).is_some())
    }

    /// The first floor straight under a point that is not in a solid.
    pub(crate) fn floor_under(&self, point: Vec2, depth: f32) -> Option<Spot> {
        let from = point - Vec2::Y * 0.5;
        let to = point + Vec2::Y * depth;
        let edges = self.edges_in(Rect::between(from, to));
        let crossings = edges.filter_map(|edge| Some((edge.crossing(from, to)?, edge)));
        let (_, edge) = crossings.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let floor = self.floor(edge.floor.filter(|_| edge.face == Face::Floor)?)?;
        Some(Spot { floor: floor.id, point: floor.at(point.x) })
    }

    /// The floor that feet stand on. A rounded or narrow body is lower on a slope than the box is.
    pub(crate) fn locate(&self, feet: Vec2) -> Option<Spot> {
        let reach =
            Vec2::new(LOCATING.side_reach, LOCATING.vertical_reach) * self.parameters.size.x + 2.0;
        let spots = self.floors_in(Rect::between(feet, feet).grown(reach));
        let spots = spots.map(|floor| Spot { floor: floor.id, point: floor.at(feet.x) });
        let miss = |spot: &Spot| {
            LOCATING.beside_penalty * ((spot.point.x - feet.x).abs() - 0.25).max(0.0)
                + (spot.point - feet).length()
        };
        let ground = spots
            .filter(|spot| (spot.point.y - feet.y).abs() <= reach.y)
            .min_by(|a, b| miss(a).total_cmp(&miss(b)));

        ground
            .filter(|spot| miss(spot) < LOCATING.exact_fit)
            .or_else(|| self.locate_aboard(feet, LOCATING.deck_height))
            .or(ground)
    }

    /// The nearest spot at which the agent can stand.
    pub fn closest(&self, point: Vec2) -> Option<Spot> {
        let nearest = |floor: &Floor| {
            let Edge { a, b, .. } = floor.edge;
            let x = a.x + (b.x - a.x) * (point - a).dot(b - a) / a.distance_squared(b);
            Spot { floor: floor.id, point: floor.foothold(x, &self.parameters) }
        };
        let best = |floors: &mut dyn Iterator<Item = &Floor>| {
            let spots = floors.filter(|floor| floor.platform_stop.is_none()).map(nearest);
            spots.min_by_key(|spot| spot.point.distance_squared(point).to_bits())
        };
        let reach = self.chunk_side();
        let near = best(&mut self.floors_in(Rect::between(point, point).grown(Vec2::splat(reach))));
        near.filter(|spot| spot.point.distance(point) <= reach).or_else(|| best(&mut self.floors()))
    }

    /// A random point within a circle that can be reached from the floor under its centre. Each pixel of firm floor
    /// there is as likely as any other.
    pub fn random_point(&self, center: Vec2, radius: f32, random: &mut Random) -> Option<Vec2> {
        /// The longest way to a point, in radii and in jumps. It keeps the search from covering the whole level.
        const DETOUR: f32 = 8.0;
        let start = self
            .floor_under(center - Vec2::Y, JumpParameters::MAX_HEIGHT)
            .or_else(|| self.closest(center))?;
        let filter = QueryFilter::default();
        let flood = self.flood(start, DETOUR * (radius + self.parameters.jump_length()), &filter);
        let chord = |floor: &Floor| {
            let along = (floor.edge.b - floor.edge.a).normalize();
            let foot = floor.edge.a + along * (center - floor.edge.a).dot(along);
            let half = (radius * radius - foot.distance_squared(center)).sqrt() * along.x;
            let inside = (half >= 0.0 && radius >= 0.0).then(|| Span::at(foot.x).grown(half));
            floor.safe_span(self.parameters.footing())?.meet(inside?)
        };
        let fixed =
            self.floors().filter(|floor| floor.platform_stop.is_none() && flood.reaches(floor.id));
        let chords = Vec::from_iter(fixed.filter_map(|floor| Some((floor, chord(floor)?))));
        let mut left = random.f32() * chords.iter().map(|(_, span)| span.width()).sum::<f32>();
        let chosen = chords.iter().find(|(_, span)| {
            left -= span.width();
            left <= 0.0
        });
        chosen.or(chords.last()).map(|(floor, span)| floor.at(span.high + left.min(0.0)))
    }
}
