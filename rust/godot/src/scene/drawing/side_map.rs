//! Draws a side view's floors, and the arcs between them.

use super::overlay::Overlay;
use super::palette;
use super::sketch::Sketch;
use crate::scene::TwoD;
use godot::prelude::*;
use prowl_core::base::on_plane;
use prowl_core::glam::Vec2;
use prowl_core::nav::mesh::LinkKind;
use prowl_core::nav::side::{Floor, SideLink, SideMap, Traversal};

/// Of the floors nearest the middle of the view, so many are drawn, and so many with their arcs.
const MAX_FLOORS: usize = 4000;
const MAX_WITH_ARCS: usize = 160;
/// Of one floor's flights, the cheapest to so many other floors.
const ARCS_PER_FLOOR: usize = 4;
/// Pixels that the view moves before the nearest are chosen again.
const DRIFT: f32 = 192.0;

#[derive(Default)]
pub struct SideDrawing {
    overlay: Overlay,
    /// The map's revision, and the middle of the view.
    drawn: Option<(u32, Vec2)>,
}

impl SideDrawing {
    pub fn update(&mut self, node: &Gd<Node2D>, map: &SideMap) {
        let middle =
            node.get_viewport_transform().affine_inverse() * node.get_viewport_rect().center();
        let middle = Vec2::from(middle.to_array());
        let is_current =
            |(revision, at): (u32, Vec2)| revision == map.revision() && at.distance(middle) < DRIFT;
        if !map.is_ready() || self.drawn.is_some_and(is_current) {
            return;
        }
        self.drawn = Some((map.revision(), middle));
        let mut floors = Vec::from_iter(map.floors());
        let mut sketch = Sketch::default();
        floors.sort_by_cached_key(|floor| floor.at(middle.x).distance_squared(middle).to_bits());
        for floor in floors.iter().take(MAX_FLOORS) {
            let [from, to] = [floor.span().low, floor.span().high].map(|x| on_plane(floor.at(x)));
            let color = if floor.is_one_way() { palette::CALM } else { palette::GOOD };
            sketch.ribbon(from, to, map.parameters().size.x / 20.0, color);
        }
        floors.iter().take(MAX_WITH_ARCS).for_each(|floor| draw_links(floor, map, &mut sketch));
        self.overlay.show::<TwoD>(node, sketch);
    }
}

fn draw_links(floor: &Floor, map: &SideMap, sketch: &mut Sketch) {
    let mut links =
        Vec::from_iter(floor.links.iter().filter(|link| !matches!(link.way, Traversal::Walk(_))));
    links.sort_by_key(|link| link.cost.to_bits());
    let mut reached = Vec::new();
    for link in links {
        let is_flight = matches!(link.way, Traversal::Flight(_));
        if !is_flight || reached.len() < ARCS_PER_FLOOR && !reached.contains(&link.to) {
            reached.extend(is_flight.then_some(link.to));
            draw_link(floor, link, map, sketch);
        }
    }
}

fn draw_link(floor: &Floor, link: &SideLink, map: &SideMap, sketch: &mut Sketch) {
    let Some(end_floor) = map.floor(link.to) else { return };
    let from = floor.at(link.takeoff.inset(map.parameters().size.x).nearest(link.landing.middle()));
    let to = end_floor.at(link.landing.nearest(from.x));
    let course = match &link.way {
        Traversal::Flight(flight) => flight.course(from, map.parameters()),
        &Traversal::Ladder { x, .. } => vec![from, from.with_x(x), to.with_x(x), to],
        _ => vec![from, to],
    };
    let color = palette::of_link(link.kind()).with_alpha(if link.kind() == LinkKind::Drop {
        0.55
    } else {
        0.8
    });
    sketch.polyline(&Vec::from_iter(course.into_iter().map(on_plane)), color);
}
