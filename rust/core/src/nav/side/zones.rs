//! The hazards and terrains in a part of a side view, as outlines for `tracing`.

use super::edge::Face;
use super::floor::Floor;
use super::link::SideLink;
use super::map::SideMap;
use super::span::Rect;
use super::{METRE, to_pixels};
use crate::collision::{CollisionCache, Cover};
use crate::nav::mesh::Terrain;
use crate::nav::world::Feature;
use glam::{Vec2, Vec3};

pub(crate) type Ring = Vec<Vec2>;

#[derive(Default)]
pub(crate) struct Zones {
    /// What must never be touched: hazards, forbidden terrains and obstacles.
    pub hazards: Vec<Ring>,
    /// The terrains that can be walked. Of two that overlap, the later counts.
    pub terrains: Vec<(Terrain, Vec<Ring>)>,
}

/// The outline of a terrain or an obstacle.
pub(crate) fn ring_of(feature: &Feature) -> Option<Ring> {
    let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
    match *feature {
        Feature::Terrain(ref volume) => {
            let mut ring = corners
                .map(|(x, z)| to_pixels(volume.transform.transform_point3(Vec3::new(x, 0.0, z))));
            // Rings that run opposite ways would cancel each other out.
            if (ring[1] - ring[0]).perp_dot(ring[2] - ring[1]) < 0.0 {
                ring.reverse();
            }
            Some(ring.into())
        }
        Feature::Obstacle { center, radius } => {
            let corner =
                |step: u8| Vec2::from_angle((f32::from(step) + 0.5) * std::f32::consts::FRAC_PI_4);
            Some(
                (0..8)
                    .map(|step| to_pixels(center) + corner(step) * radius * METRE / corner(0).x)
                    .collect(),
            )
        }
        _ => None,
    }
}

impl SideMap {
    fn forbids(&self, terrain: &Terrain) -> bool {
        let rules = self.parameters.terrain_rules;
        let bit = self
            .placed
            .terrain_kinds
            .iter()
            .position(|kind| *kind == terrain.kind)
            .map_or(0, |index| 1 << index);
        if terrain.travel.is_finite() {
            rules.forbidden & bit != 0
        } else {
            rules.allowed & bit == 0
        }
    }

    /// At least the zones that touch a rectangle.
    pub(crate) fn zones_in(&self, rect: Rect, cache: &CollisionCache) -> Zones {
        let region = rect.to_box();
        let mut hazards = Vec::new();
        // Placed terrains lie over painted ones.
        let mut ranked = Vec::new();
        for collider in cache.within(&region).filter(|collider| collider.owner.is_level()) {
            let rings = || {
                let mut rings = Vec::new();
                collider.for_each_ring(&region, |ring| {
                    rings.push(Ring::from_iter(ring.iter().map(|&at| to_pixels(at))))
                });
                rings
            };
            let layers = collider.owner.layers | collider.owner.area_layers;
            match collider.cover() {
                Some(Cover::Wall) if layers & self.parameters.hazard_mask != 0 => {
                    hazards.extend(rings())
                }
                Some(Cover::Paint(paint)) if self.parameters.paint == Some(paint.source) => {
                    let terrain = Terrain { kind: paint.kind, travel: paint.travel, entry: 0.0 };
                    ranked.push(((false, i64::from(paint.rank)), terrain, rings()));
                }
                _ => {}
            }
        }
        for feature in self.placed.features.values() {
            let Some(ring) =
                ring_of(feature).filter(|ring| Rect::around(ring.iter().copied()).touches(rect))
            else {
                continue;
            };
            match feature {
                Feature::Terrain(volume) => {
                    ranked.push(((true, volume.priority), volume.terrain.clone(), vec![ring]))
                }
                _ => hazards.push(ring),
            }
        }
        ranked.sort_by_key(|zone| zone.0);
        let mut terrains = Vec::new();
        for (_, terrain, rings) in ranked {
            if self.forbids(&terrain) {
                hazards.extend(rings);
            } else {
                terrains.push((terrain, rings));
            }
        }
        Zones { hazards, terrains }
    }

    /// Whether a hazard lies between the `top` of a short jump and that of a full one.
    pub(super) fn has_hazard_over(&self, from: &Floor, link: &SideLink, top: f32) -> bool {
        let span = link.takeoff.with(link.landing).grown(self.parameters.jump_length() / 2.0);
        let full_top = from.at(link.takeoff.middle()).y - self.parameters.jump_height();
        let over = Rect::between(Vec2::new(span.low, full_top), Vec2::new(span.high, top));
        self.has_hazards && self.edges_in(over).any(|edge| edge.is_hazard)
    }

    /// Whether a hazard hangs so low over the ground near `feet` that a jump which was not planned could touch it.
    pub(crate) fn has_hazard_overhead(&self, feet: Vec2) -> bool {
        let reach = Vec2::new(self.parameters.jump_length(), self.parameters.jump_height());
        let over = Rect::between(feet - reach, feet + reach.with_y(0.0));
        self.has_hazards
            && self.edges_in(over).any(|edge| edge.is_hazard && edge.face == Face::Ceiling)
    }

    /// The terrains that floors have had, in the order in which `Floor::terrain` numbers them.
    pub fn terrains(&self) -> &[Terrain] {
        &self.terrains
    }

    pub(crate) fn number_of(&mut self, terrain: &Terrain) -> usize {
        self.terrains.iter().position(|known| known == terrain).unwrap_or_else(|| {
            self.terrains.push(terrain.clone());
            self.terrains.len() - 1
        })
    }
}
