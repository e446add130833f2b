//! Divides all space into columns that an overlap query can search for unknown bodies. They are the
//! leaves of a quadtree.
//!
//! Godot Physics ends a query at 2,048 shapes, so a crowded sector is quartered. Both engines ignore
//! a triangle that faces away from the query, so each sector is searched from its four sides. For Jolt
//! the query's centre has to be in front. Godot Physics goes by the query's face that is nearest.

use super::audit_schedule::AuditSchedule;
use crate::base::{cells_between, on_plane};
use crate::collision::{Aabb, BoundingVolume};
use glam::{IVec2, IVec3, Vec3};
use rustc_hash::FxHashSet;

/// The edge of the largest sectors, in metres. The first of them is centred on the origin.
const ROOT_SIDE: f32 = 8192.0;
/// The most times that a sector is quartered, which leaves it a metre across.
const MAX_DEPTH: u8 = 13;
/// A region that spans more of the largest sectors than this adds none.
const MAX_ROOTS: f32 = 64.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sector {
    root: IVec3,
    depth: u8,
    /// The sector's place along X and Z, among the root's sectors of this depth.
    index: IVec2,
}

/// The offsets of a sector's four children, along X and Z.
const QUARTERS: [IVec2; 4] = [IVec2::ZERO, IVec2::ONE, IVec2::X, IVec2::Y];

impl Sector {
    pub fn bounds(self) -> Aabb {
        let side = ROOT_SIDE / f32::from(1u16 << self.depth);
        let corner =
            (self.root.as_vec3() - 0.5) * ROOT_SIDE + on_plane(self.index.as_vec2() * side);
        Aabb::new(corner, corner + Vec3::new(side, ROOT_SIDE, side))
    }

    /// Returns the box round all four views of the sector.
    pub fn surroundings(self) -> Aabb {
        let [first, others @ ..] = self.views().map(SectorView::bounds);
        others.iter().fold(first, |all, view| all.merged(view))
    }

    /// Returns the sector's view from each side. The two from above come first.
    pub fn views(self) -> [SectorView; 4] {
        [0, 1, 2, 3].map(|side| SectorView { sector: self, side })
    }

    fn quarters(self) -> [Self; 4] {
        QUARTERS.map(|part| Self { depth: self.depth + 1, index: self.index * 2 + part, ..self })
    }

    pub fn parent(self) -> Option<Self> {
        Some(Self { depth: self.depth.checked_sub(1)?, index: self.index / 2, ..self })
    }
}

/// A sector as it is searched from one of its sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SectorView {
    pub sector: Sector,
    side: u8,
}

impl SectorView {
    pub fn is_from_above(self) -> bool {
        self.side < 2
    }

    /// Returns the query's box. It is centred on the view's side, and its nearest face from anywhere in the
    /// sector is the opposite one.
    pub fn bounds(self) -> Aabb {
        let region = self.sector.bounds();
        let outward = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z][usize::from(self.side)];
        let offset = outward.with_y(if self.is_from_above() { 1.0 } else { -1.0 });
        let reach = (1.5 - outward.abs() / 2.0).with_y(2.0);
        Aabb::from_half_extents(
            region.center() + offset * region.half_extents(),
            reach * region.extents(),
        )
    }
}

#[derive(Default)]
pub struct Sectors {
    /// The views of the sectors that are not divided.
    pub audits: AuditSchedule<SectorView>,
    divided: FxHashSet<Sector>,
}

impl Sectors {
    /// The undivided sectors that meet a region. They are made for any part of it that had none.
    pub fn covering(&mut self, region: &Aabb) -> Vec<Sector> {
        let [low, high] = [region.mins, region.maxs].map(|corner| (corner / ROOT_SIDE).round());
        if !(0.0..=MAX_ROOTS).contains(&(high - low + 1.0).element_product()) {
            return self.all().filter(|sector| sector.bounds().intersects(region)).collect();
        }
        let roots = cells_between(low.as_ivec3(), high.as_ivec3());
        let mut pending =
            Vec::from_iter(roots.map(|root| Sector { root, depth: 0, index: IVec2::ZERO }));
        let mut found = Vec::new();
        while let Some(sector) = pending.pop() {
            if self.divided.contains(&sector) {
                let meets = |quarter: &Sector| quarter.bounds().intersects(region);
                pending.extend(sector.quarters().into_iter().filter(meets));
            } else {
                self.add_audits(sector);
                found.push(sector);
            }
        }
        found
    }

    pub fn all(&self) -> impl Iterator<Item = Sector> {
        self.audits.keys().filter(|view| view.side == 0).map(|view| view.sector)
    }

    /// Divides a sector and returns its quarters, or `None` if it is as small as can be.
    pub fn divide(&mut self, sector: Sector) -> Option<[Sector; 4]> {
        (sector.depth < MAX_DEPTH).then(|| {
            self.remove_audits(sector);
            self.divided.insert(sector);
            sector.quarters().into_iter().for_each(|quarter| self.add_audits(quarter));
            sector.quarters()
        })
    }

    /// Makes a sector whole again, and returns its quarters. Returns `None` if one of those is divided too.
    pub fn unite(&mut self, sector: Sector) -> Option<[Sector; 4]> {
        let quarters = sector.quarters();
        quarters.iter().all(|quarter| self.audits.contains(quarter.views()[0])).then(|| {
            quarters.into_iter().for_each(|quarter| self.remove_audits(quarter));
            self.divided.remove(&sector);
            self.add_audits(sector);
            quarters
        })
    }

    fn add_audits(&mut self, sector: Sector) {
        sector.views().into_iter().for_each(|view| self.audits.insert(view));
    }

    fn remove_audits(&mut self, sector: Sector) {
        sector.views().into_iter().for_each(|view| self.audits.remove(view));
    }
}
