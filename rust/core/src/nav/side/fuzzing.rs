//! Turns any bytes into a side view of ordinary shapes, bakes it, and checks its floors and links against
//! brute force. The fuzzer and a seeded test both call it.

use super::{Floor, JumpParameters, METRE, Rect, SideLevel, SideMap, Traversal};
use crate::base::Random;
use crate::collision::{CollisionCache, Cover};
use crate::nav::world::level_fuzzing::{Choices, Figure};
use glam::Vec2;

/// Metres from the origin within which shapes are placed.
const EXTENT: f32 = 10.0;
/// Enough to trace any of these levels and to link most. With extreme jump parameters, some floors stay unlinked.
const TICKS: usize = 6;
/// Pixels by which the outline may be off: the box's skin, and rounding.
const TOLERANCE: f32 = 0.5;

fn choose_parameters(choices: &mut Choices) -> JumpParameters {
    JumpParameters {
        size: choices
            .one_of(&[(24.0, 48.0), (16.0, 16.0), (32.0, 64.0), (2.0, 2.0), (13.7, 29.3)])
            .into(),
        run_speed: choices.one_of(&[200.0, 200.0, 60.0, 900.0, 1e9]),
        jump_velocity: choices.one_of(&[450.0, 450.0, 0.0, 1500.0, 1e9]),
        gravity: choices.one_of(&[980.0, 980.0, 4000.0, 100.0, 1.0, 1e9]),
        max_fall_speed: choices.one_of(&[1000.0, 1000.0, 1.0, 1e9]),
        max_slope: choices.one_of(&[45.0, 45.0, 0.0, 80.0]),
        max_fall_height: choices.one_of(&[0.0, 64.0]),
        fall_gravity_scale: choices.one_of(&[1.0, 1.0, 2.5, 0.1]),
        ground_acceleration: choices.one_of(&[0.0, 0.0, 1200.0, 1.0, 1e9]),
        air_acceleration: choices.one_of(&[0.0, 0.0, 600.0, 1.0, 1e9]),
        air_jumps: choices.one_of(&[0, 0, 0, 1, 2]),
        ..JumpParameters::default()
    }
}

/// Whether a figure meets the box of an agent at `feet`, if that is grown by `margin` pixels.
fn overlaps(figure: &Figure, feet: Vec2, parameters: &JumpParameters, margin: f32) -> bool {
    let middle = (feet - Vec2::Y * parameters.size.y / 2.0) / METRE;
    let half = (parameters.size / 2.0 + margin) / METRE;
    // By the separating axes of a segment and a box.
    let meets_box = |[a, b]: [Vec2; 2]| {
        let normal = (b - a).perp();
        Rect::between(a, b).grown(half).holds(middle)
            && normal.dot(middle - a).abs() <= normal.abs().dot(half)
    };
    figure.contains(middle) || figure.edges().any(meets_box)
}

struct FuzzedSideView {
    parameters: JumpParameters,
    solids: Vec<Figure>,
    one_way: Vec<Figure>,
}

impl FuzzedSideView {
    fn is_in_solid(&self, feet: Vec2, margin: f32) -> bool {
        self.solids.iter().any(|solid| overlaps(solid, feet, &self.parameters, margin))
    }

    /// On a floor, the box is clear of all solids and rests on something.
    fn check_floor(&self, floor: &Floor) {
        for x in [floor.span().low, floor.span().middle(), floor.span().high] {
            let feet = floor.at(x);
            assert!(!self.is_in_solid(feet, -TOLERANCE), "the floor at {feet} is in a solid");
            let mut all = self.solids.iter().chain(&self.one_way);
            let is_carried = all.any(|figure| overlaps(figure, feet, &self.parameters, TOLERANCE));
            assert!(is_carried, "the floor at {feet} is in the air");
        }
    }

    /// A box that is moved from the open into a solid crosses the map's outline.
    fn check_outline(&self, map: &SideMap) {
        let mut random = Random::with_seed(1);
        let mut point = || (Vec2::new(random.f32(), random.f32()) * 2.0 - 1.0) * EXTENT * METRE;
        for [from, to] in (0..60).map(|_| [point(), point()]) {
            if !self.is_in_solid(from, TOLERANCE) && self.is_in_solid(to, -TOLERANCE) {
                assert!(!map.is_clear(from, to), "nothing lies between {from} and {to}");
            }
        }
    }
}

/// A flight joins two floors, within the heights that the jump parameters allow.
fn check_links(map: &SideMap, floor: &Floor) {
    for link in &floor.links {
        let to = map.floor(link.to).expect("a link leads to a floor");
        assert!((0.0..f32::INFINITY).contains(&link.cost), "{link:?}");
        let Traversal::Flight(flight) = &link.way else { continue };
        let is_on = |floor: &Floor, x: f32| floor.span().grown(1.0).holds(x);
        assert!(
            is_on(floor, link.takeoff.middle()) && is_on(to, link.landing.middle()),
            "{link:?}"
        );
        let start = floor.at(link.takeoff.middle());
        let landing = flight.gates[flight.gates.len() - 1];
        let highest = map.parameters.jump_height() * f32::from(1 + map.parameters.air_jumps);
        let heights = -highest - 2.0..map.parameters.deepest_fall() + 2.0;
        assert!(heights.contains(&(landing.y - start.y)), "from {start}: {link:?}");
        assert!(
            flight.course(start, &map.parameters).iter().all(|point| point.is_finite()),
            "{link:?}"
        );
    }
}

/// Panics if the bake does, or if its map is wrong.
pub fn bake_side_view(bytes: &[u8]) {
    let choices = &mut Choices::new(bytes);
    let mut scene = FuzzedSideView {
        parameters: choose_parameters(choices),
        solids: Vec::new(),
        one_way: Vec::new(),
    };
    let mut cache = CollisionCache::default();
    while choices.has_more() {
        let figure = Figure::choose(choices, EXTENT);
        let Some(collider) = figure.collider(Cover::Wall, choices.below(3) == 1) else { continue };
        if collider.is_one_way() { &mut scene.one_way } else { &mut scene.solids }.push(figure);
        cache.insert(collider);
    }
    let level = SideLevel::plain(&cache, scene.parameters);
    let mut map = SideMap::default();
    for _ in 0..TICKS {
        map.step(&level);
    }
    scene.check_outline(&map);
    for floor in map.floors() {
        scene.check_floor(floor);
        check_links(&map, floor);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_side_view_of_any_shapes_bakes_to_what_brute_force_finds() {
        crate::testing::fuzz_sample(200, super::bake_side_view);
    }
}
