//! Lends a map to core's searches for positions.

use super::map::MapNode;
use crate::scene::colliders::Colliders;
use crate::world::{Handle, Space, WorldDimension};
use prowl_core::base::{Filter, NodeId, Occluders};
use prowl_core::glam::Vec3;
use prowl_core::nav::query::{Costs, MeshQuery};
use prowl_core::perception::Acoustics;
use prowl_core::tactics::{Floors, PositionQuery, QueryContext, Walker};

/// A line that passes more characters than this counts as blocked.
const MAX_CHARACTERS: usize = 8;

impl<D: WorldDimension> MapNode<D> {
    /// `None` out of the tree. The place that `asker` has claimed is free, and only `mask` blocks its sight.
    pub fn position_query<T>(
        &self,
        asker: Option<NodeId>,
        mask: u32,
        costs_on: impl FnOnce(MeshQuery) -> Costs,
        work: impl FnOnce(&mut PositionQuery) -> T,
    ) -> Option<T> {
        let (Handle { space, key }, settings) = (self.handle.as_ref()?, &self.settings);
        let (colliders, nav) = (space.kept_colliders()?, &mut *space.nav.borrow_mut());
        let (walls, (mesh, planner)) = (colliders.cache(), nav.map_mut(*key)?.planner());
        let context = QueryContext {
            floors: Floors::Mesh(mesh.among(Some(&walls), None)),
            walls: &walls,
            mask: mask & settings.cover_mask & settings.collision_mask,
            cover_height: settings.cover_height as f32,
            taken: &space.claims_but(asker),
        };
        Some(work(&mut PositionQuery { context, walker: Walker::OnMesh(&costs_on(mesh), planner) }))
    }
}

impl<D: WorldDimension> Space<D> {
    /// Whether the engine has no body but characters' between two points in metres, if it can be asked.
    pub fn is_open(&self, from: Vec3, to: Vec3, mask: u32) -> bool {
        let (physics, mut ignored) = (&mut *self.physics.borrow_mut(), Vec::new());
        // The target's own body is at the end.
        let to = to.move_towards(from, 0.6);
        while physics.open() && ignored.len() <= MAX_CHARACTERS {
            match physics.blocker(from * D::METRE, to * D::METRE, Filter::new(mask, &ignored)) {
                Some(body) if D::world().is_wall(body) => return false,
                Some(character) => ignored.push(character),
                None => break,
            }
        }
        ignored.len() <= MAX_CHARACTERS
    }
}
