//! The ground round one traveller, seen through its query filter: the rim of forbidden terrain is a wall.

use super::costs::Costs;
use super::view::MeshQuery;
use crate::base::flat_distance;
use crate::nav::mesh::{Across, Location, NONE};
use glam::Vec3;
use std::cell::OnceCell;

/// Local queries that never lead into terrain which the traveller's costs forbid.
pub struct FilteredMesh<'a> {
    /// The mesh without the filter.
    pub query: MeshQuery<'a>,
    make_costs: &'a dyn Fn() -> Costs,
    costs: OnceCell<Costs>,
    /// The ground round a prop at rest counts as a wall too.
    shuns_props: bool,
}

impl<'a> FilteredMesh<'a> {
    /// Puts a filter on a mesh. `make_costs` is called once at most, and only where two terrains meet.
    pub fn new(query: MeshQuery<'a>, make_costs: &'a dyn Fn() -> Costs) -> Self {
        Self { query, make_costs, costs: OnceCell::new(), shuns_props: false }
    }

    /// The same mesh for someone who looks for a way round, and so must not plan to push or pass a prop.
    pub fn shunning_props(self) -> Self {
        Self { shuns_props: true, ..self }
    }

    fn costs(&self) -> &Costs {
        self.costs.get_or_init(self.make_costs)
    }

    fn may_step(&self, from: u16, to: u16) -> bool {
        let zones = self.query.graph.terrains().zones();
        if self.shuns_props && from != to && self.costs().enters_prop(from, to) {
            return false;
        }
        zones.ground(from) == zones.ground(to) || !self.costs().forbids_step(from, to)
    }

    /// Where a short move toward a point ends, if it slides along walls and shut doors.
    pub fn slide(&self, from: Location, to: Vec3) -> Location {
        self.query.slide_where(from, to, |here, there| self.may_step(here, there))
    }

    /// Where the straight line to a point ends, if it crosses no wall.
    pub fn walk_straight(&self, from: Location, to: Vec3) -> Option<Location> {
        let mesh = self.query;
        let mut terrain = mesh.graph.resolve(from.polygon)?.terrain;
        let end = mesh.walk_line(from, to, |portal, _| {
            let beyond = mesh.polygon(mesh.portal(portal).to).terrain;
            self.may_step(std::mem::replace(&mut terrain, beyond), beyond)
        })?;
        Some(mesh.graph.location(end, to))
    }

    /// The nearest permitted ground within `reach` of a place in forbidden terrain. Any other place, and
    /// one that is deeper in, is returned as it is.
    pub fn nearest_permitted(&self, at: Location, reach: f32) -> Location {
        let mesh = self.query;
        let Some(own) = mesh.graph.resolve(at.polygon) else { return at };
        // Plain ground has no kind by which a profile could forbid it.
        if mesh.graph.terrains().zones().ground(own.terrain) == 0 {
            return at;
        }
        let near = mesh.vicinity(at.polygon.index, at.point, reach, |_, _| true);
        let is_way_out = |&index: &u32| {
            let terrain = mesh.polygon(index).terrain;
            !self.may_step(terrain, own.terrain) && !self.costs().forbids(terrain)
        };
        let exits = near.into_iter().filter(is_way_out).map(|index| {
            let outline = &mesh.polygon(index).outline;
            mesh.graph.location(index, outline.grounded(outline.nearest_flat(at.point)))
        });
        exits.min_by_key(|exit| flat_distance(exit.point, at.point).to_bits()).unwrap_or(at)
    }

    /// Visits the walls of the polygons within `radius` of a place. The ground is to the right of each.
    pub fn for_each_wall(&self, at: Location, radius: f32, mut visit: impl FnMut(Vec3, Vec3)) {
        let mesh = self.query;
        if mesh.outline(at.polygon).is_none() {
            return;
        }
        let may_step = |here, there| self.may_step(here, there);
        for index in mesh.vicinity(at.polygon.index, at.point, radius, may_step) {
            let polygon = mesh.polygon(index);
            for ((from, to), &across) in polygon.outline.edges().zip(&polygon.across) {
                if across == Across::Wall {
                    visit(from, to);
                }
            }
            for exit in mesh.graph.exits(index) {
                if exit.twin != NONE && !may_step(polygon.terrain, exit.terrain) {
                    let portal = mesh.portal(exit.portal);
                    visit(portal.left, portal.right);
                }
            }
        }
    }
}
