//! The distances from a few landmarks to the ends of a mesh's portals. `query/landmark_floods.rs` measures them, and
//! `query/landmarks.rs` uses them.
//!
//! They are measured with every door, zone and link passable, so they stay lower bounds whatever those do. Only new ground
//! or a new link can make a way shorter, and either throws the table away. A portal that is made later has no entry.

use super::navmesh::NavMesh;
use super::polygon::NONE;
use glam::{Vec3, Vec4};

pub(in crate::nav) const LANDMARKS: usize = 32;

/// A point's distance from each landmark, in metres. It fills two cache lines.
#[derive(Clone, Copy, Default)]
#[repr(align(128))]
pub(in crate::nav) struct Distances(pub [Vec4; LANDMARKS / 4]);

#[derive(Default)]
pub(in crate::nav) struct LandmarkTable {
    pub distances: Vec<Distances>,
    /// For each portal's number, the indices in `distances` of its left and right ends, or `NONE`.
    pub ends: Vec<[u32; 2]>,
}

/// What a landmark's flood needs to know of a portal.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::nav) struct PortalCopy {
    pub number: u32,
    pub polygons: [u32; 2],
    /// The ends of an edge, or the start and the end of a link.
    pub ends: [Vec3; 2],
    pub is_link: bool,
}

impl NavMesh {
    /// A number that changes whenever a way may have become shorter.
    pub fn ground_revision(&self) -> u32 {
        self.ground_revision
    }

    pub(super) fn note_new_ground(&mut self) {
        self.ground_revision = self.ground_revision.wrapping_add(1);
        self.landmarks = LandmarkTable::default();
    }

    pub(super) fn note_new_portal(&mut self, portal: u32) {
        if let Some(ends) = self.landmarks.ends.get_mut(portal as usize) {
            *ends = [NONE; 2];
        }
    }

    fn copy_portal(&self, number: u32) -> Option<PortalCopy> {
        let portal = self.portals.get(number as usize)?;
        let is_link = portal.link.is_some();
        let ends = [portal.left, if is_link { portal.arrival } else { portal.right }];
        Some(PortalCopy { number, polygons: [portal.from, portal.to], ends, is_link })
    }

    pub fn copy_portals(&self) -> Vec<PortalCopy> {
        self.portals.iter().filter_map(|(number, _)| self.copy_portal(number as u32)).collect()
    }

    /// Takes a table that has been measured for these portals, of which some may have gone since.
    pub fn set_landmarks(&mut self, table: LandmarkTable, measured: &[PortalCopy]) {
        self.landmarks = table;
        for portal in measured {
            if self.copy_portal(portal.number).is_none_or(|now| now.ends != portal.ends) {
                self.note_new_portal(portal.number);
            }
        }
    }

    /// The distances of a portal's left and right ends, if they have been measured.
    #[inline]
    pub fn landmark_distances(&self, portal: u32) -> Option<[&Distances; 2]> {
        let [left, right] = *self.landmarks.ends.get(portal as usize)?;
        let distances = &self.landmarks.distances;
        Some([distances.get(left as usize)?, distances.get(right as usize)?])
    }
}
