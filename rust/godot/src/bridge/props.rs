//! The props' part in a tick.

use super::fixtures::ObstacleNode;
use super::sight::SightSpace;
use super::space::Space;
use crate::scene::{Dimension, PropBodies};
use prowl_core::agent::locomotion::crowd::{PropSource, PropState};
use prowl_core::base::NodeId;
use prowl_core::nav::world::PropPart;

struct SceneProps<'a, D: Dimension> {
    space: &'a Space<D>,
    bodies: &'a PropBodies<D>,
}

impl<D: Dimension> PropSource for SceneProps<'_, D> {
    fn state_of(&self, node: NodeId) -> Option<PropState> {
        self.bodies.state_of(node)
    }

    fn parts_of(&self, node: NodeId) -> Vec<PropPart> {
        let mut parts = self.bodies.parts_of(node);
        let has_obstacle =
            || ObstacleNode::<D>::all().rows().values().any(|row| row.state.carrier == Some(node));
        if !parts.is_empty() && has_obstacle() {
            parts.clear();
        }
        parts
    }

    fn is_watched(&self, node: NodeId) -> bool {
        self.space
            .part::<SightSpace<D>>()
            .is_some_and(|sight| sight.scene.borrow().finder.pool.has_body(node))
    }
}

/// Tells core which bodies have come and gone, and has it follow them for `delta` seconds.
pub(super) fn follow_props<D: Dimension>(space: &Space<D>, delta: f32) {
    let Some(bodies) = space.props.get() else { return };
    let core = &mut *space.core();
    for (node, is_added) in bodies.take_changes() {
        if is_added {
            core.crowd.props.note_change(node);
        } else {
            core.crowd.props.remove(node, &mut core.nav);
        }
    }
    if delta > 0.0 && !core.is_paused {
        core.crowd.props.step(&SceneProps { space, bodies }, &mut core.nav, delta);
    }
}
