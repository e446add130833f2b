//! Sketches what a guard is thinking: where its target may be, its stimulus, its way, its cover, the dangers
//! that it knows of, and where it looks.

use super::palette;
use super::sketch::Sketch;
use prowl_core::behaviour::OccupancyMap;
use prowl_core::behaviour::guard::MoveCommand;
use prowl_core::glam::Vec3;
use prowl_core::simulation::Guard;

/// Lifts the shapes off the ground, so that they do not flicker.
const LIFT: Vec3 = Vec3::new(0.0, 0.12, 0.0);

/// The sketch is in metres, as `feet` is.
pub fn sketch_guard(guard: &Guard, search: Option<&OccupancyMap>, feet: Vec3) -> Sketch {
    let mind = &guard.mind;
    let mut sketch = Sketch::default();
    let cells = search.into_iter().flat_map(OccupancyMap::odds);
    for (place, odds) in cells.filter(|&(_, odds)| odds > 0.01) {
        let middle = place + LIFT;
        let half = 0.15 + 0.45 * odds.sqrt();
        let color = palette::NOTE.lerp(palette::ALARM, odds.into()).with_alpha(0.7);
        sketch.ribbon(middle - Vec3::X * half, middle + Vec3::X * half, half, color);
    }
    if let Some(stimulus) = mind.stimulus_position() {
        sketch.ring(stimulus + LIFT, Vec3::X * 0.5, Vec3::Z * 0.5, palette::ALARM);
    }
    if let MoveCommand::GoTo { place, .. } = mind.move_command() {
        sketch.ring(place + LIFT, Vec3::X * 0.3, Vec3::Z * 0.3, palette::GOOD);
        sketch.line(feet + LIFT, place + LIFT, palette::FAINT);
    }
    let mut last = feet;
    for point in mind.way() {
        sketch.line(last + LIFT, point + LIFT, palette::GOOD);
        last = point;
    }
    if let Some(cover) = mind.cover() {
        sketch.ring(cover.place + LIFT, Vec3::X * 0.5, Vec3::Z * 0.5, palette::CALM);
    }
    for danger in guard.known_dangers() {
        sketch.ring(
            danger.center + LIFT,
            Vec3::X * danger.radius,
            Vec3::Z * danger.radius,
            palette::ALARM,
        );
    }
    if let Some(leader) = guard.leader.feet() {
        sketch.line(feet + LIFT, leader + LIFT, palette::NOTE);
    }
    if let Some(look) = mind.look_at() {
        let direction = (look - feet).with_y(0.0).normalize_or_zero();
        sketch.arrow(feet + LIFT, feet + LIFT + direction * 2.0, palette::CALM);
    }
    sketch
}
