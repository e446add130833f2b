//! Grows the colliders of a region by an agent's box, and finds the floors on their outline. That is the
//! Minkowski sum, which lets the agent be treated as a point. The polygons are joined on an integer
//! grid.

use super::edge::{EDGE, Edge, Face, PROBE, next_floor};
use super::parameters::JumpParameters;
use super::span::{Rect, Span};
use super::to_pixels;
use super::zones::{Ring, Zones};
use crate::collision::{CollisionCache, Cover};
use crate::nav::bake::take_lines;
use crate::nav::mesh::Terrain;
use glam::Vec2;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay::Overlay;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::i_float::int::point::IntPoint;

/// Steps of the clipping grid in a pixel.
const GRID: f32 = 32.0;
/// The greatest coordinate, in steps of the grid. Rounding can leave a corner of a vast shape far
/// outside the region that it was cut to, and the clipper's integers overflow at twice this.
const LIMIT: Vec2 = Vec2::splat((1 << 29) as f32);
/// Steps of the grid up to which a shape counts as a line. Rounding alone makes a line up to a step and a half thick.
const THINNEST: f64 = 2.0;
/// Pixels under a one-way platform within which the engine lifts a falling body onto it. Its ends
/// are walls for that far.
const LIP: f32 = 2.5;

type GridContour = Vec<IntPoint<i32>>;

pub(crate) struct Traced {
    pub edge: Edge,
    /// For a floor, the nearest places where walking on from it ends in a fall or a hazard.
    pub brinks: Span,
    pub terrain: Option<Terrain>,
}

/// Pixels before a hazard at which it counts as a brink. It is so far that nobody tries to step off there.
const HAZARD_BRINK: f32 = 2.0 * PROBE;

fn union(rings: &[GridContour]) -> Vec<GridContour> {
    if rings.is_empty() {
        return Vec::new();
    }
    let mut overlay = Overlay::from_subj_and_clip(rings, &[] as &[GridContour]);
    overlay.overlay(OverlayRule::Subject, FillRule::NonZero).into_iter().flatten().collect()
}

fn sides(ring: &GridContour) -> impl Iterator<Item = (IntPoint<i32>, IntPoint<i32>)> {
    ring.iter().copied().zip(ring.iter().copied().cycle().skip(1))
}

/// The Minkowski sum of some rings and a rectangle.
fn grown(mut rings: Vec<GridContour>, by: Rect) -> Vec<GridContour> {
    let [min, max] = [by.min, by.max].map(|corner| (corner * GRID).round().as_ivec2());
    let corners = [(min.x, min.y), (max.x, min.y), (max.x, max.y), (min.x, max.y)];
    let swept = |(a, b): (IntPoint<i32>, IntPoint<i32>)| {
        let (a, b) = if a.x <= b.x { (a, b) } else { (b, a) };
        let hull = if a.y <= b.y {
            [(a, 0), (a, 1), (b, 1), (b, 2), (b, 3), (a, 3)]
        } else {
            [(a, 0), (b, 0), (b, 1), (b, 2), (a, 2), (a, 3)]
        };
        GridContour::from(
            hull.map(|(at, index)| IntPoint::new(at.x + corners[index].0, at.y + corners[index].1)),
        )
    };
    let lines = take_lines(&mut rings, THINNEST);
    let mut all = union(&rings);
    let strokes = Vec::from_iter(all.iter().chain(&lines).flat_map(sides).map(swept));
    // At the rectangle's middle, the areas overlap the strokes all round. If they only touched them,
    // rounding would leave cracks, whose undersides would pass for floors.
    let middle = (min + max) / 2;
    for at in all.iter_mut().flatten() {
        *at = IntPoint::new(at.x + middle.x, at.y + middle.y);
    }
    all.extend(strokes);
    union(&all)
}

fn is_inside(solids: &[Edge], point: Vec2) -> bool {
    let is_crossed =
        |edge: &&Edge| (edge.a.y > point.y) != (edge.b.y > point.y) && edge.x_at(point.y) > point.x;
    solids.iter().filter(is_crossed).count() % 2 == 1
}

/// The parts of a one-way floor that are neither in a solid nor flush with one.
fn exposed(floor: Edge, solids: &[Edge]) -> impl Iterator<Item = Edge> {
    let under = Vec2::Y * 0.05;
    let shares =
        solids.iter().filter_map(move |solid| solid.crossing(floor.a + under, floor.b + under));
    let parts = floor.split(shares.map(move |share| floor.a.x + floor.span().width() * share));
    parts.filter(move |part| !is_inside(solids, part.a.midpoint(part.b) + under))
}

/// The X at which walking on from a floor ends in a fall. It is infinite if a wall or enough floor comes
/// first.
fn brink_of(
    floor: &Edge,
    direction: f32,
    parameters: &JumpParameters,
    all: &[Edge],
    [solids, hazards]: [&[Edge]; 2],
) -> f32 {
    let end_of = |edge: &Edge| if direction < 0.0 { edge.a } else { edge.b };
    let mut end = end_of(floor);
    while (end.x - end_of(floor).x).abs() < parameters.brink_reach() {
        match next_floor(all.iter(), end, direction, parameters) {
            Some(next) => end = end_of(next),
            None if is_inside(hazards, end + Vec2::new(direction * PROBE, -0.05)) => {
                return end.x - direction * HAZARD_BRINK;
            }
            None if is_inside(solids, end + Vec2::new(direction * PROBE, -0.05)) => break,
            None => return end.x,
        }
    }
    direction * f32::INFINITY
}

/// The rectangle in which whatever lies can change the outline within a region.
pub(crate) fn surroundings_of(region: Rect, parameters: &JumpParameters) -> Rect {
    let known = region.grown(Vec2::splat(parameters.brink_reach() + 2.0 + parameters.step_down()));
    let shadow = parameters.hazard_shadow();
    Rect { min: known.min - shadow.max, max: known.max - shadow.min }
}

/// Cuts a floor where it enters or leaves the outline of a terrain, and gives each part its terrain.
fn by_terrain(floor: Edge, terrains: &[(&Terrain, Vec<Edge>)]) -> Vec<(Edge, Option<Terrain>)> {
    let shares = terrains
        .iter()
        .flat_map(|(_, outline)| outline)
        .filter_map(|edge| edge.crossing(floor.a, floor.b));
    let terrain_of = |part: &Edge| {
        terrains.iter().rfind(|(_, outline)| is_inside(outline, part.a.midpoint(part.b)))
    };
    let parts = floor.split(shares.map(|share| floor.a.x + floor.span().width() * share));
    parts.map(|part| (part, terrain_of(&part).map(|&(terrain, _)| terrain.clone()))).collect()
}

/// The outline within a region. A `deck` stands in for the level's one-way platforms.
pub(crate) fn trace(
    region: Rect,
    (cache, zones): (&CollisionCache, &Zones),
    parameters: &JumpParameters,
    deck: Option<Rect>,
) -> Vec<Traced> {
    let origin = region.min.floor();
    let shadow = parameters.shadow();
    let sources = surroundings_of(region, parameters).to_box();
    let snap = |point: Vec2| {
        let at = ((point - origin) * GRID).round().clamp(-LIMIT, LIMIT);
        IntPoint::new(at.x as i32, at.y as i32)
    };
    let mut solid = Vec::new();
    let mut one_way = Vec::new();
    for collider in cache.within(&sources) {
        let is_heeded = collider.owner.is_level() && collider.owner.layers & parameters.mask != 0;
        if is_heeded && collider.cover() == Some(Cover::Wall) {
            let rings = if collider.is_one_way() { &mut one_way } else { &mut solid };
            collider.for_each_ring(&sources, |ring| {
                rings.push(GridContour::from_iter(ring.iter().map(|&at| snap(to_pixels(at)))))
            });
        }
    }
    if let Some(deck) = deck {
        one_way = vec![vec![snap(deck.min), snap(deck.min.with_x(deck.max.x))]];
    }
    let place = |at: IntPoint<i32>| origin + Vec2::new(at.x as f32, at.y as f32) / GRID;
    let edges_of = |rings: &[GridContour]| {
        let edge = |(a, b)| Edge::new(place(a), place(b), parameters.max_slope);
        Vec::from_iter(rings.iter().flat_map(sides).map(edge))
    };
    let outline = |rings: Vec<GridContour>, by: Rect| edges_of(&grown(rings, by));
    let snapped = |rings: &[Ring]| {
        Vec::from_iter(rings.iter().map(|ring| ring.iter().map(|&at| snap(at)).collect()))
    };
    let mut solids = grown(solid, shadow);
    let hazards = grown(snapped(&zones.hazards), parameters.hazard_shadow());
    if !hazards.is_empty() {
        solids = union(&[solids, hazards.clone()].concat());
    }
    let (mut solids, hazards) = (edges_of(&solids), edges_of(&hazards));
    for edge in solids.iter_mut().filter(|_| !hazards.is_empty()) {
        let inward = (edge.b - edge.a).normalize_or_zero().perp() * 0.1;
        edge.is_hazard = is_inside(&hazards, edge.a.midpoint(edge.b) + inward);
    }
    // A terrain counts if it is under the soles, or anywhere up to the middle of the body.
    let contact = Rect { min: Vec2::new(-0.1, -1.0), max: Vec2::new(0.1, parameters.size.y / 2.0) };
    let terrains = Vec::from_iter(
        zones.terrains.iter().map(|(terrain, rings)| (terrain, outline(snapped(rings), contact))),
    );
    // Only the soles meet a one-way platform.
    let tops = outline(one_way, Rect { max: shadow.max.with_y(0.25), ..shadow });
    let tops = tops.into_iter().filter(|edge| edge.face == Face::Floor);
    let tops = tops.flat_map(|edge| exposed(Edge { is_one_way: true, ..edge }, &solids));
    let mut all = Vec::from_iter(tops);
    // Feet that walk along a solid floor are taken off it where a one-way floor starts.
    let joints = Vec::from_iter(all.iter().flat_map(|top| [top.a, top.b]));
    for &edge in &solids {
        if edge.is_ground() {
            let on_it =
                joints.iter().filter(|at| (edge.y_at(at.x) - at.y).abs() < EDGE.flush_height);
            all.extend(edge.split(on_it.map(|at| at.x)));
        } else {
            all.push(edge);
        }
    }
    let with_brinks = |edge: Edge| {
        let brink =
            |direction: f32| brink_of(&edge, direction, parameters, &all, [&solids, &hazards]);
        let is_floor = edge.is_ground();
        (edge, if is_floor { Span { low: brink(-1.0), high: brink(1.0) } } else { Span::ALL })
    };
    let tops = all.iter().filter(|edge| edge.is_one_way && deck.is_none());
    let lips = tops.flat_map(|&top| {
        let brinks = with_brinks(top).1;
        let down = Vec2::Y * LIP;
        let sides = [(top.a + down, top.a, brinks.low), (top.b, top.b + down, brinks.high)];
        let open = sides.into_iter().filter(|(end, _, brink)| end.x == *brink);
        open.map(move |(a, b, _)| Edge { a, b, face: Face::Wall, ..top })
    });
    let mut traced = Vec::new();
    for edge in all.iter().copied().chain(lips).filter_map(|edge| edge.clipped(region)) {
        let has_terrains = edge.is_ground() && !terrains.is_empty();
        for (part, terrain) in
            if has_terrains { by_terrain(edge, &terrains) } else { vec![(edge, None)] }
        {
            traced.push(Traced { edge: part, brinks: with_brinks(part).1, terrain });
        }
    }
    traced
}
