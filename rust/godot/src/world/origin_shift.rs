//! Moves the places that senses, alerts and squads remember, when their level has been moved.
//!
//! A map tells whether its level has been shifted. Agents and guards follow that in their own passes.

use super::maps::MapNode;
use super::root::{PerDimension, World, WorldDimension, world};
use super::side_maps::{SideMapNode, side_map_in};
use super::space::Space;
use crate::class::{Row, ancestors, id_of, node_from};
use crate::scene::{Geometry, ThreeD, TwoD};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::glam::Vec3;
use std::rc::Rc;

impl World {
    /// Call it with the nodes that have just been loaded. If the game has moved the level since the last
    /// tick, their state is in the new places already, and the next tick must not shift it.
    pub fn note_loaded(&self, nodes: impl Iterator<Item = NodeId>) {
        let has_moved =
            |row: &Row<SideMapNode>| row.state.has_moved(TwoD::position(&row.node.node));
        if ThreeD::world().has_moved_map()
            || TwoD::world().has_moved_map()
            || self.side_maps.rows().values().any(has_moved)
        {
            self.loaded_after_shift.borrow_mut().extend(nodes);
        }
    }

    /// Whether a shift in this tick applies to a node's state.
    pub fn takes_shift(&self, node: NodeId) -> bool {
        let loaded = self.loaded_after_shift.borrow();
        loaded.is_empty() || !loaded.contains(&node)
    }
}

impl<D: WorldDimension> PerDimension<D> {
    fn has_moved_map(&self) -> bool {
        self.maps.rows_mut().values_mut().any(|Row { state, node, .. }| {
            let origin = D::placement(&node.node).translation.into();
            state.with_map(|map| map.origin().is_some_and(|last| last != origin))
        })
    }

    pub(super) fn follow_origin_shifts(&self) {
        if !self.has_shift() {
            return;
        }
        for row in self.detectors.rows_mut().values_mut() {
            let shift = self.shift_around(row.node.id()).map(|(shift, _)| shift);
            row.state.tracker_mut(|tracker| tracker.shift(shift.unwrap_or_default()));
        }
        for row in world().alerts.rows_mut().values_mut() {
            if let Some((shift, place)) = self.shift_around(row.node.id()) {
                row.state.alert.shift(shift, place);
            }
        }
        for row in world().squads.rows_mut().values_mut() {
            let members = row.state.settings.members.ids().clone();
            let found = members.into_iter().find_map(|member| self.shift_around(member));
            if let Some((shift, _)) = found.filter(|_| world().takes_shift(row.node.id())) {
                row.state.squad.shift(shift);
            }
        }
    }

    fn has_shift(&self) -> bool {
        let on_mesh =
            |row: &mut Row<MapNode<D>>| row.state.with_map(|map| map.shift() != Vec3::ZERO);
        self.maps.rows_mut().values_mut().any(on_mesh)
            || !D::IS_3D
                && world().side_maps.rows().values().any(|row| row.state.shift() != Vec3::ZERO)
    }

    /// How far the level round a node has been shifted, and where that node is. The level is that of the
    /// map that its character's agent uses, or else of the first map in its world.
    fn shift_around(&self, node: NodeId) -> Option<(Vec3, Vec3)> {
        let own = node_from::<Node>(node)
            .filter(|own| own.is_inside_tree() && world().takes_shift(node))?;
        let lineage =
            Vec::from_iter([node].into_iter().chain(ancestors(&own).map(|above| id_of(&above))));
        let placed = lineage.iter().find_map(|&id| node_from::<D::Spatial>(id))?;
        let space = self.find_space(D::space_of(&placed))?;
        let agent =
            lineage.iter().find_map(|&id| self.agents.node(self.agents.newest_child_of(id)?));
        let chosen_map = agent.and_then(|agent| agent.get().chosen_map);
        Some((self.shift_of_map(chosen_map, &space)?, D::position(&placed)))
    }

    fn shift_of_map(&self, chosen: Option<NodeId>, space: &Rc<Space<D>>) -> Option<Vec3> {
        if let Some(map) = self.map_for(chosen, Some(space)) {
            return Some(map.get_mut().with_map(|map| map.shift()) * D::METRE);
        }
        let side_map = chosen.and_then(|id| world().side_maps.find(id));
        Some(side_map.or_else(|| side_map_in(space.rid))?.get().shift())
    }
}
