//! Steps the air maps of a navmesh or of a side view's map with their colliders.

use super::ground::SceneGround;
use crate::bridge::Space;
use crate::bridge::simulation::simulation;
use crate::class::in_editor;
use crate::scene::Dimension;
use prowl_core::base::NodeId;
use prowl_core::nav::air::{AirInput, AirWorld};
use prowl_core::nav::world::Ground;
use prowl_core::simulation::Simulation;

/// The colliders as a map's air maps follow them, and the layers that those watch. A map without fliers has none.
pub(super) struct AirGround<D: Dimension>(Option<(SceneGround<D>, u32)>);

impl<D: Dimension> Default for AirGround<D> {
    fn default() -> Self {
        Self(None)
    }
}

impl<D: Dimension> AirGround<D> {
    /// `idle_time` is the seconds that pass for an air map without users. Returns whether all are ready.
    pub fn step(
        &mut self,
        space: &Space<D>,
        (map, mask): (NodeId, u32),
        input: &AirInput,
        idle_time: f32,
    ) -> bool {
        if !has_air(space, map) {
            self.0 = None;
            return true;
        }
        self.0.take_if(|(_, watched)| *watched != mask);
        let (ground, _) = self.0.get_or_insert_with(|| {
            let mut ground = SceneGround::new(space);
            ground.watch(mask);
            (ground, mask)
        });
        let space = &mut *space.core();
        space.step_air(map, input, idle_time, ground);
        space.air_maps.of(map).all(AirWorld::is_ready)
    }

    /// Whether some air map has work in hand, or will have in its next tick.
    pub fn is_busy(&self, space: &Space<D>, map: NodeId) -> bool {
        if !in_editor() {
            let Simulation { agents, spaces, .. } = &mut *simulation();
            agents.reserve_air(spaces);
        }
        let has_changes = self
            .0
            .as_ref()
            .is_some_and(|(ground, mask)| ground.has_changes_on(|layers| layers & mask != 0));
        let space = space.core();
        has_changes || space.air_maps.of(map).any(|air| air.is_busy(&space.nav))
    }
}

/// Whether a map serves any flier or swimmer. Such a level needs no floor.
pub(super) fn has_air<D: Dimension>(space: &Space<D>, map: NodeId) -> bool {
    space.core().air_maps.of(map).next().is_some()
}
