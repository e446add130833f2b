//! An incremental funnel that a search carries from portal to portal, so that its costs are those of
//! string-pulled lines.

use super::costs::Costs;
use super::view::MeshQuery;
use crate::base::{nearest_on_segment, turn};
use crate::nav::mesh::{Exit, Location, NONE};
use glam::Vec3;

/// The ways into a polygon by one portal. Between `left` and `right` they lead straight from `apex`.
#[derive(Clone, Copy)]
pub(super) struct Funnel {
    pub polygon: u32,
    pub portal: u32,
    terrain: u16,
    /// What a metre costs in the polygon.
    pub rate: f32,
    pub apex: Vec3,
    pub apex_cost: f32,
    left: Vec3,
    right: Vec3,
}

impl Funnel {
    pub fn starting_at(mesh: MeshQuery, costs: &Costs, at: Location) -> Self {
        let polygon = at.polygon.index;
        let apex = at.point;
        let rate = costs.travel(mesh.polygon(polygon).terrain);
        Self {
            polygon,
            portal: NONE,
            terrain: mesh.polygon(polygon).terrain,
            rate,
            apex,
            apex_cost: 0.0,
            left: apex,
            right: apex,
        }
    }

    fn open_at(self, apex: Vec3, apex_cost: f32) -> Self {
        Self { apex, apex_cost, left: apex, right: apex, ..self }
    }

    fn is_left_of(&self, point: Vec3) -> bool {
        turn(self.left - self.apex, point - self.apex) < 0.0
    }

    fn is_right_of(&self, point: Vec3) -> bool {
        turn(self.right - self.apex, point - self.apex) > 0.0
    }

    /// The last turn on the way to a point.
    #[inline(always)]
    pub fn corner_toward(&self, point: Vec3) -> Vec3 {
        let length_by = |corner: Vec3| self.apex.distance(corner) + corner.distance(point);
        match (self.is_left_of(point), self.is_right_of(point)) {
            (false, false) => self.apex,
            (true, true) if length_by(self.right) < length_by(self.left) => self.right,
            (true, _) => self.left,
            (false, true) => self.right,
        }
    }

    #[inline(always)]
    pub fn cost_to(&self, point: Vec3) -> f32 {
        let corner = self.corner_toward(point);
        let to_corner = if corner == self.apex { 0.0 } else { self.apex.distance(corner) };
        self.apex_cost + self.rate * (to_corner + corner.distance(point))
    }

    /// Returns the cost of a metre here, divided by its cost beyond an exit.
    #[inline(always)]
    pub fn rate_over(&self, costs: &Costs, exit: &Exit) -> f32 {
        if exit.terrain == self.terrain { 1.0 } else { self.rate / costs.travel(exit.terrain) }
    }

    pub fn keeps_terrain(&self, exit: &Exit) -> bool {
        exit.terrain == self.terrain
    }

    pub fn moved_to(self, apex: Vec3) -> Self {
        self.open_at(apex, self.cost_to(apex))
    }

    /// Narrows the funnel to an edge of its polygon.
    #[inline(always)]
    fn through(mut self, mesh: MeshQuery, left: Vec3, right: Vec3) -> Self {
        if self.is_left_of(right) && self.is_left_of(left) {
            self = self.moved_to(self.left);
        } else if self.is_right_of(left) && self.is_right_of(right) {
            self = self.moved_to(self.right);
        }
        // A way that doubles back starts afresh where it came in.
        if self.portal != NONE && turn(left - self.apex, right - self.apex) < -1e-4 {
            let crossing_point = mesh.portal(self.portal);
            self = self.moved_to(nearest_on_segment(
                crossing_point.left,
                crossing_point.right,
                left.midpoint(right),
            ));
        }
        let left = if self.is_left_of(left) { self.left } else { left };
        Self { left, right: if self.is_right_of(right) { self.right } else { right }, ..self }
    }

    /// Returns the funnel beyond an exit, and the crossing point, which `pick` chooses between the portal's
    /// two ends.
    #[inline(always)]
    pub fn beyond(
        self,
        (mesh, costs): (MeshQuery, &Costs),
        exit: &Exit,
        pick: impl FnOnce(&Self, Vec3, Vec3) -> Vec3,
    ) -> (Self, Vec3) {
        let (portal, rate) = (mesh.portal(exit.portal), costs.travel(exit.terrain));
        let (mut next, crossing_point) = if exit.twin == NONE {
            let toll = if costs.allows(exit.flags) { portal.toll } else { f32::INFINITY };
            (self.open_at(portal.arrival, self.cost_to(portal.left) + toll), portal.arrival)
        } else {
            let next = self.through(mesh, portal.left, portal.right);
            let crossing_point = pick(&next, portal.left, portal.right);
            (if rate == self.rate { next } else { next.moved_to(crossing_point) }, crossing_point)
        };
        next.polygon = exit.to;
        next.portal = exit.portal;
        next.terrain = exit.terrain;
        next.rate = rate;
        next.apex_cost += costs.entry(self.terrain, exit.terrain);
        (next, crossing_point)
    }
}
