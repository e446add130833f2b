//! Finds where a floor without an end, such as a world boundary, has to be traced.

use super::map::SideMap;
use super::span::Rect;
use super::to_pixels;
use crate::collision::{Collider, CollisionCache};
use glam::Vec2;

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
