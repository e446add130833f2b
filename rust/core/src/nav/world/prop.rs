//! A prop at rest, and the zones that it stamps into the navmesh.
//!
//! A *prop* is a body that is neither baked nor an agent's: a rigid body, or a character without an agent.

use crate::base::{NodeId, on_plane};
use crate::collision::{Collider, Hull, Owner, Shape};
use crate::nav::mesh::{AgentSize, BakeSettings, Zone, ZoneRole};
use glam::{Affine3A, Vec2, Vec3};
use std::sync::Arc;

/// The sides of the prism round each shape.
const SIDES: usize = 8;

/// Agent radii that a path keeps from a loose prop. A body that brushed it would move it, and every path past it would be planned again.
const LOOSE_MARGIN: f32 = 0.25;

/// The upright prism round one of a prop's shapes.
#[derive(Clone, Debug, PartialEq)]
pub struct PropPart {
    /// The direction that one of the sides faces.
    axis: Vec2,
    /// The shape's furthest point toward each side.
    rim: [Vec3; SIDES],
    bottom: f32,
    top: f32,
}

impl PropPart {
    /// `support` gives the shape's furthest point along a unit direction.
    pub fn around(axis: Vec2, support: impl Fn(Vec3) -> Vec3) -> Self {
        let outward = |side: usize| {
            Vec2::from_angle(side as f32 * std::f32::consts::TAU / SIDES as f32).rotate(axis)
        };
        let rim = std::array::from_fn(|side| support(on_plane(outward(side))));
        Self { axis, rim, bottom: support(Vec3::NEG_Y).y, top: support(Vec3::Y).y }
    }

    /// The middle of the part's underside.
    pub fn foot(&self) -> Vec3 {
        (self.rim.iter().sum::<Vec3>() / SIDES as f32).with_y(self.bottom)
    }

    /// Half the part's narrower side.
    pub fn radius(&self) -> f32 {
        let width = |side: usize, along: Vec2| {
            (self.rim[side] - self.rim[side + SIDES / 2]).dot(on_plane(along))
        };
        width(0, self.axis).min(width(SIDES / 4, self.axis.perp())) / 2.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PropKind {
    Character,
    /// A rigid body that can be pushed.
    Loose,
    Frozen,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Prop {
    pub kind: PropKind,
    pub layers: u32,
    pub parts: Vec<PropPart>,
    /// The radius of the smallest agent that has got wedged beside the prop, or infinity.
    pub wedged_radius: f32,
}

impl Prop {
    /// A hull round each part of the prop, for fliers to keep clear of. They fly up to a character, which may be
    /// their target.
    pub(in crate::nav) fn colliders(&self, node: NodeId) -> Vec<Collider> {
        let hull_of = |part: &PropPart| {
            // A 2D prop has no height, and its hull needs some.
            let heights =
                if part.top > part.bottom { [part.bottom, part.top] } else { [-1.0, 1.0] };
            let corners = heights.map(|height| part.rim.map(|corner| corner.with_y(height)));
            Some((Arc::new(Shape::Hull(Hull::new(corners.as_flattened())?)), Affine3A::IDENTITY))
        };
        let parts = self.parts.iter().filter(|_| self.kind != PropKind::Character);
        let hulls = Vec::from_iter(parts.filter_map(hull_of));
        Collider::of_body(&Owner::ground(node, self.layers), Affine3A::IDENTITY, &hulls).collect()
    }

    pub(super) fn zones(&self, settings: &BakeSettings) -> Vec<Zone> {
        let role = ZoneRole::Prop { is_loose: self.kind == PropKind::Loose, layers: self.layers };
        // A baked mesh can lie two cells too near a wall, and so show a gap between that and the prop.
        let is_wedging = AgentSize::new(self.wedged_radius, 0.0).fits_in(settings.agent_size());
        let wedge_margin =
            if is_wedging && settings.plane.is_none() { 2.0 * settings.cell_size } else { 0.0 };
        let loose_margin =
            if self.kind == PropKind::Loose { LOOSE_MARGIN * settings.agent_radius } else { 0.0 };
        let margin = wedge_margin + loose_margin;
        let zone_of = |part: &PropPart| {
            // An agent steps over what is low, and walks under what is high.
            let floors = match settings.plane {
                Some(_) => [-1.0, 1.0],
                None => [part.bottom - settings.agent_height, part.top - settings.max_step],
            };
            let zone = Zone::around(
                role,
                &part.rim,
                (part.axis, SIDES as u8),
                settings.agent_radius + margin,
                floors,
            );
            // A goal inside a character is that character. One inside a crate only happens to be there.
            let core_radius = if self.kind == PropKind::Character { part.radius() } else { 0.0 };
            (floors[0] < floors[1]).then(|| zone.with_core(core_radius))
        };
        self.parts.iter().filter_map(zone_of).collect()
    }
}
