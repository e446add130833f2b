//! A tile's recipe: a content hash of all that the tile is baked from. A saved tile is used if its recipe is
//! unchanged. So any change to what is hashed here makes every released bake out of date.

use super::tile_job::TileJob;
use super::volumes::digest_of;
use crate::base::Digest;
use crate::collision::{BoundingVolume, Collider, Cover};
use crate::nav::mesh::{BakeSettings, FloorSource};
use glam::Affine3A;

/// Metres to which positions are rounded, for the default agent. It scales with the agent.
const GRAIN: f32 = 1.0 / 128.0;

impl TileJob {
    pub fn recipe(&self) -> u64 {
        let BakeSettings {
            agent_radius,
            agent_height,
            max_step,
            max_slope,
            cell_size,
            cell_height,
            tile_size,
            mask,
            max_jump_distance,
            max_jump_height,
            max_drop_height,
            max_climb_height,
            plane,
        } = self.settings;
        let grain = GRAIN * self.settings.scale();
        let of_box = |cube: &Affine3A| digest_of(cube, grain);
        let digest = &mut Digest::default();
        digest
            .exactly(&[
                agent_radius,
                agent_height,
                max_step,
                max_slope,
                cell_size,
                cell_height,
                tile_size,
            ])
            .exactly(&[max_jump_distance, max_drop_height, max_climb_height])
            .number(plane.map_or(0, |plane| 1 + u64::from(plane.floor == FloorSource::Navigation)))
            .all(self.bounds.iter().map(|bounds| of_box(&bounds.transform)));
        if self.settings.generates_upward_jumps() {
            digest.exactly(&[max_jump_height]);
        }
        for volume in &self.volumes {
            let terrain = &volume.terrain;
            digest
                .number(of_box(&volume.transform))
                .text(&terrain.kind)
                .exactly(&[terrain.travel, terrain.entry]);
        }
        // Only the order of the ranks is hashed, because they are numbered anew in each run.
        let paints = self.colliders.iter().filter_map(|collider| match collider.cover()? {
            Cover::Paint(paint) if plane?.paint == Some(paint.source) => Some(paint.rank),
            _ => None,
        });
        let ranks = std::collections::BTreeSet::from_iter(paints);
        let zone = self.settings.tile_bounds(self.key).loosened(self.settings.influence());
        let of_collider = |collider: &Collider| {
            let digest = &mut Digest::default();
            match plane.zip(collider.cover()) {
                None => {}
                Some((_, Cover::Wall)) if collider.owner.layers & mask != 0 => {}
                Some((plane, Cover::Floor { growth }))
                    if plane.floor == FloorSource::Navigation =>
                {
                    digest.roughly(&[glam::Vec3::splat(growth)], grain);
                }
                Some((plane, Cover::Paint(paint))) if plane.paint == Some(paint.source) => {
                    digest
                        .number(ranks.range(..paint.rank).count() as u64)
                        .text(&paint.kind)
                        .exactly(&[paint.travel]);
                }
                Some(_) => return None,
            }
            Some(digest.number(collider.digest(&zone, grain)).finish())
        };
        digest.all(self.colliders.iter().filter_map(of_collider)).finish()
    }
}
