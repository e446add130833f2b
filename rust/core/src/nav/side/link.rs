//! The arcs of a side view's graph: the walks, flights, climbs and rides from one floor to another.

use super::flight::Flight;
use super::floor_id::FloorId;
use super::inertia::RunUp;
use super::span::Span;
use crate::base::NodeId;
use crate::nav::mesh::LinkKind;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub enum Traversal {
    /// The agent walks over the floor's end that lies in this direction.
    Walk(f32),
    Flight(Arc<Flight>),
    /// The agent climbs a ladder at `x`. Feet that are below `grip` cannot reach it.
    Ladder {
        node: NodeId,
        x: f32,
        grip: f32,
    },
    Placed {
        node: NodeId,
        kind: LinkKind,
    },
    Ride,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SideLink {
    pub to: FloorId,
    /// The part of the first floor from anywhere in which some point of `landing` is reached.
    pub takeoff: Span,
    pub landing: Span,
    /// The link's cost, in pixels of running.
    pub cost: f32,
    pub way: Traversal,
    /// A door that has to be open, because the link ends in it or passes through it.
    pub(crate) door: Option<NodeId>,
}

impl SideLink {
    pub fn kind(&self) -> LinkKind {
        match &self.way {
            Traversal::Walk(_) => LinkKind::Walk,
            Traversal::Flight(flight) if flight.launch > 0.0 => LinkKind::Jump,
            Traversal::Flight(_) => LinkKind::Drop,
            Traversal::Ladder { .. } => LinkKind::Ladder,
            Traversal::Placed { kind, .. } => *kind,
            Traversal::Ride => LinkKind::Platform,
        }
    }

    pub(crate) fn node(&self) -> Option<NodeId> {
        match self.way {
            Traversal::Ladder { node, .. } | Traversal::Placed { node, .. } => Some(node),
            _ => None,
        }
    }

    pub(crate) fn run_up(&self) -> Option<&RunUp> {
        let Traversal::Flight(flight) = &self.way else { return None };
        flight.run_up.as_deref()
    }

    /// The direction in which the link walks off a brink, or 0 if it does not.
    pub(crate) fn step_off(&self) -> f32 {
        if let Traversal::Flight(flight) = &self.way { flight.step_off } else { 0.0 }
    }

    pub(crate) fn is_walk(&self) -> bool {
        matches!(self.way, Traversal::Walk(_))
    }
}
