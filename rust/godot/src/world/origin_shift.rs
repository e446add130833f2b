//! Moves the places that senses, alerts and squads remember, when their level has been moved.
//!
//! A map tells whether its level has been shifted. Agents and guards follow that in their own passes.

use super::maps::MapNode;
use super::root::{PerDimension, WorldDimension, world};
use super::side_maps::side_map_in;
use super::space::Space;
use crate::class::{Row, ancestors, id_of, node_from};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::glam::Vec3;
use std::rc::Rc;

impl<D: WorldDimension> PerDimension<D> {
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
            if let Some((shift, _)) = found {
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
        let own = node_from::<Node>(node).filter(|node| node.is_inside_tree())?;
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
