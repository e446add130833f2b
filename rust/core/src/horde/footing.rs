//! Finds ground for members that have none: new ones, those whose floor has gone, and those who are buried.

use super::member::{Activity, HordeMember};
use super::state::Horde;
use super::tick::HordeScene;
use crate::base::{Filter, NodeId, Occluders};
use crate::collision::CollisionCache;
use crate::nav::mesh::Location;
use crate::nav::query::MeshQuery;
use crate::nav::world::NavMap;
use glam::Vec3;

/// The radii within which a buried member looks for ground on its own side of the walls, at first and at most.
const DIGGING_REACHES: [f32; 2] = [10.0, 50.0];

fn nearest_ground(mesh: MeshQuery, point: Vec3) -> Option<Location> {
    let near = mesh.settings.setback();
    mesh.locate(point, near, near, near).or_else(|| mesh.closest(point))
}

impl HordeMember {
    /// Puts an unplaced member on the nearest ground, or at the point itself until that is baked.
    pub(super) fn put_near(&mut self, point: Vec3, mesh: Option<MeshQuery>) {
        self.position = point;
        self.wake();
        let baked = mesh.filter(|mesh| !mesh.awaits_ground(point));
        if let Some(ground) = baked.and_then(|mesh| nearest_ground(mesh, point)) {
            self.put(ground);
        }
    }
}

impl Horde {
    /// Has an endless floor laid under the newcomers, and from one member after another to each target.
    pub fn extend_floor(&self, map: &mut NavMap, targets: &[Option<(NodeId, Vec3)>]) {
        let members = &self.roster.members;
        if members.is_empty() || !map.mesh().settings.has_endless_floor() {
            return;
        }
        let mut targets = targets.iter().flatten().map(|&(_, place)| place);
        let first_target = targets.clone().next();
        for member in
            members[self.grid.len()..].iter().filter(|member| member.activity == Activity::Unplaced)
        {
            if map.mesh().awaits_ground(member.position) {
                map.extend_floor(member.position, first_target.unwrap_or(member.position));
            }
        }
        let turn = self.ticks as usize;
        let place = members[turn % members.len()].position;
        let count = targets.clone().count().max(1);
        map.extend_floor(place, targets.nth(turn % count).unwrap_or(place));
    }

    /// Has a member whose floor has gone fall. One that is new, or in a new wall, is put on the nearest mesh.
    pub(super) fn find_ground(&mut self, slot: u32, scene: &HordeScene) {
        let member = self.roster.in_slot(slot);
        let mesh = scene.mesh;
        let place = member.position;
        let is_over_void = |colliders: &CollisionCache| {
            let filter = Filter::new(mesh.settings.mask, &[]);
            let reach = Vec3::Y * mesh.settings.seam_height();
            colliders.ground().blocker(place + reach, place - reach, filter).is_none()
        };
        let is_in_air = || {
            mesh.locate(place, 0.0, 1e3, 0.0).is_some() || scene.colliders.is_some_and(is_over_void)
        };
        if member.is_on_foot() && self.settings.gravity.is_some() && is_in_air() {
            return self.throw(slot, Vec3::ZERO, false);
        }
        let walled = mesh.among(scene.colliders, None);
        let on_own_side = DIGGING_REACHES
            .iter()
            .find_map(|reach| walled.locate_goal(place, reach * self.settings.radius));
        if let Some(ground) = on_own_side.or_else(|| nearest_ground(mesh, place)) {
            self.roster.move_to_end(slot).put(ground);
        }
    }
}
