//! How much of an endless floor is traced: the part round the agents and their goals.

use super::map::{SideMap, WORLD};
use super::span::Rect;
use super::to_pixels;
use crate::collision::{Collider, CollisionCache};
use glam::Vec2;

/// Pixels round the agents and their goals within which an endless floor is traced.
const REACH: f32 = 2048.0;

/// The rectangle within which endless floors have been traced. It only grows.
#[derive(Default)]
pub(crate) struct FlightHorizon(pub Rect);

impl FlightHorizon {
    /// Grows well beyond `interest` once that comes near its side. Returns the strips that are new.
    pub fn extend(&mut self, interest: Rect) -> Vec<Rect> {
        let around = |reach: f32| interest.grown(Vec2::splat(reach)).within(WORLD);
        let known = self.0;
        let near = around(REACH / 2.0);
        if near.is_empty() || known.with(near) == known {
            return Vec::new();
        }
        self.0 = known.with(around(REACH));
        if known.is_empty() {
            return vec![self.0];
        }
        let Rect { min, max } = self.0;
        let strips = [
            Rect { min, max: max.with_x(known.min.x) },
            Rect { min: min.with_x(known.max.x), max },
            Rect { min, max: max.with_y(known.min.y) },
            Rect { min: min.with_y(known.max.y), max },
        ];
        strips.into_iter().filter(|strip| (strip.max - strip.min).min_element() > 0.0).collect()
    }
}

/// Whether an endless collider covers some of a rectangle, but not all of it.
fn has_surface_in(collider: &Collider, rect: Rect) -> bool {
    let region = rect.to_box();
    let Rect { min, max } = Rect::of_box(&region);
    let is_corner = |at: Vec2| (at.cmpeq(min) | at.cmpeq(max)).all();
    let mut has_surface = false;
    collider.for_each_ring(&region, |ring| {
        let is_whole = ring.len() == 4 && ring.iter().all(|&at| is_corner(to_pixels(at)));
        has_surface |= !ring.is_empty() && !is_whole;
    });
    has_surface
}

impl SideMap {
    /// Rectangles of at most a chunk's size that cover the endless floors within some areas. They are
    /// found by halving, so the cost follows the length of those floors and not the size of the areas.
    pub(crate) fn endless_surfaces_in(
        &self,
        mut areas: Vec<Rect>,
        cache: &CollisionCache,
    ) -> Vec<Rect> {
        let mut surfaces = Vec::new();
        let is_endless = |collider: &&Collider| {
            collider.bounds().is_none() && collider.owner.layers & self.parameters.mask != 0
        };
        let all = cache.colliders().take_while(|_| !areas.is_empty());
        let endless = Vec::from_iter(all.filter(is_endless));
        while let Some(area) = areas.pop() {
            let near = area.grown(self.parameters.size + 1.0);
            if area.is_empty() || !endless.iter().any(|collider| has_surface_in(collider, near)) {
                continue;
            }
            let size = area.max - area.min;
            if size.max_element() <= self.chunk_side() {
                surfaces.push(area);
                continue;
            }
            let half = if size.x > size.y { size.with_y(0.0) } else { size.with_x(0.0) } / 2.0;
            areas.push(Rect { min: area.min + half, ..area });
            areas.push(Rect { max: area.max - half, ..area });
        }
        surfaces
    }
}
