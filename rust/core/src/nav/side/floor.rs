//! The nodes of a side view's graph: straight pieces of ground, and points on them.

use super::edge::{EDGE, Edge};
use super::floor_id::FloorId;
use super::link::SideLink;
use super::parameters::JumpParameters;
use super::span::{Rect, Span};
use crate::base::NodeId;
use glam::Vec2;

/// A platform's deck while it is at one of its stops.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PlatformStop {
    pub platform: NodeId,
    pub stop: usize,
}

/// A straight piece of ground.
#[derive(Clone, Debug)]
pub struct Floor {
    pub(crate) id: FloorId,
    pub(crate) edge: Edge,
    /// The X on each side at which walking on ends in a fall. It is infinite where no such brink is
    /// near.
    pub(crate) brinks: Span,
    /// The door whose doorway this floor lies in.
    pub(crate) door: Option<NodeId>,
    pub(crate) platform_stop: Option<PlatformStop>,
    /// An index into the map's `terrains`.
    pub(crate) terrain: Option<usize>,
    pub links: Vec<SideLink>,
    /// The area that the floor's links depend on. An edit within it has them found again.
    pub(crate) explored: Rect,
    /// A fall from this floor can go past the lowest one, so it would reach a floor that is built under
    /// that.
    pub(crate) overlooks_void: bool,
}

impl Floor {
    pub fn span(&self) -> Span {
        self.edge.span()
    }

    pub fn is_one_way(&self) -> bool {
        self.edge.is_one_way
    }

    /// The pixels that the floor falls for each pixel in a direction along X. It is negative where the floor rises.
    pub(crate) fn descent(&self, direction: f32) -> f32 {
        let along = self.edge.b - self.edge.a;
        along.y / along.x * direction.signum()
    }

    /// The floor's point that is nearest to `x`.
    pub fn at(&self, x: f32) -> Vec2 {
        let x = self.span().nearest(x);
        Vec2::new(x, self.edge.y_at(x))
    }

    /// The floor's end in a direction along X.
    pub(crate) fn end(&self, direction: f32) -> Vec2 {
        self.at(self.span().end(direction))
    }

    /// The height of the step by which a walk leads up to another floor, or 0.
    pub(crate) fn rise_to(&self, other: &Self, walk: &SideLink) -> f32 {
        let rise = self.at(walk.takeoff.low).y - other.at(walk.takeoff.low).y;
        if rise > 2.0 * EDGE.flush_height { rise } else { 0.0 }
    }

    /// The part of the floor that is at least `margin` from any brink.
    pub(crate) fn safe_span(&self, margin: f32) -> Option<Span> {
        self.span().meet(self.brinks.inset(margin))
    }

    /// The place nearest to `x` where any body of this size stands firmly. On a floor too narrow for
    /// that, it is near the middle.
    pub(crate) fn foothold(&self, x: f32, parameters: &JumpParameters) -> Vec2 {
        self.at(self.span().inset(0.25).nearest(self.brinks.inset(parameters.footing()).nearest(x)))
    }
}

/// A point of a floor. On a deck, it is where that point is at the nearest stop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    pub floor: FloorId,
    pub point: Vec2,
}
