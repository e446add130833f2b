//! Moves all the places that Prowl remembers, when their level has been moved. A map tells whether that has happened.

use super::simulation::simulation;
use super::space::Space;
use crate::bridge::hordes::shift_hordes;
use crate::bridge::maps::{MapNode, SideMapNode};
use crate::bridge::sight::DetectorNode;
use crate::class::{Row, ancestors, id_of, node_from};
use crate::scene::{Dimension, ThreeD, TwoD, Units};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::simulation::{LocalShift, Simulation};

/// Call it with the nodes that have just been loaded. If the game has moved the level since the last
/// tick, their state is in the new places already, and the next tick must not shift it.
pub fn note_loaded(nodes: impl Iterator<Item = NodeId>) {
    let has_side_map_moved = SideMapNode::all().nodes().iter().any(|map| {
        let last = map.get().world().and_then(|world| world.origin());
        last.is_some_and(|last| last != TwoD::position_in_metres(&map.node))
    });
    if has_side_map_moved || has_navmesh_moved::<ThreeD>() || has_navmesh_moved::<TwoD>() {
        simulation().note_loaded_after_shift(nodes);
    }
}

fn has_navmesh_moved<D: Dimension>() -> bool {
    MapNode::<D>::all().nodes().iter().any(|map| {
        let last = map.get_mut().with_map(|map| map.origin());
        last.is_some_and(|last| last != D::position_in_metres(&map.node))
    })
}

pub(super) fn follow_origin_shifts() {
    if simulation().has_shift() {
        shift_hordes::<ThreeD>();
        shift_hordes::<TwoD>();
        let simulation = &mut *simulation();
        shift_detectors::<ThreeD>(simulation);
        shift_detectors::<TwoD>(simulation);
        simulation.shift_memories(shift_around);
    }
}

fn shift_detectors<D: Dimension>(simulation: &Simulation) {
    for Row { state, node, .. } in DetectorNode::<D>::all().rows_mut().values_mut() {
        if simulation.takes_shift(node.id())
            && let Some(shift) = shift_around(simulation, node.id())
        {
            state.tracker_mut(|tracker| tracker.shift(shift.by));
        }
    }
}

/// How far the level round a node has been shifted. The nearest node with a position tells the dimension.
fn shift_around(simulation: &Simulation, node: NodeId) -> Option<LocalShift> {
    let own = node_from::<Node>(node).filter(|own| own.is_inside_tree())?;
    let lineage =
        Vec::from_iter([node].into_iter().chain(ancestors(&own).map(|above| id_of(&above))));
    lineage.iter().find_map(|&placed| {
        shift_at::<ThreeD>(simulation, &lineage, placed)
            .or_else(|| shift_at::<TwoD>(simulation, &lineage, placed))
    })
}

/// `None` unless `placed` is of this dimension.
fn shift_at<D: Dimension>(
    simulation: &Simulation,
    lineage: &[NodeId],
    placed: NodeId,
) -> Option<LocalShift> {
    let placed = node_from::<D::Spatial>(placed)?;
    let space = Space::<D>::find(D::space_of(&placed));
    let by =
        space.and_then(|space| simulation.shift_around(lineage, space.key)).unwrap_or_default();
    Some(LocalShift { metres: by, by: D::in_units(by), place: D::position(&placed) })
}
