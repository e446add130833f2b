//! A map together with what one traveller may do on it, ready to be searched.

use super::air::AirGraph;
use super::flood::Flood;
use super::ground::{Graph, location_of, spot_of};
use crate::collision::CollisionCache;
use crate::nav::air::AirPlanner;
use crate::nav::mesh::Location;
use crate::nav::query::{Costs, MeshQuery, Planner};
use crate::nav::side::{METRE, QueryFilter, SideMap};
use glam::Vec3;

pub enum GraphSearch<'a> {
    Mesh { mesh: MeshQuery<'a>, costs: &'a Costs, planner: &'a mut Planner },
    Side { map: &'a SideMap, walls: &'a CollisionCache, filter: &'a QueryFilter },
    Air { graph: AirGraph<'a>, planner: &'a mut AirPlanner },
}

impl<'a> GraphSearch<'a> {
    pub fn graph(&self) -> Graph<'a> {
        match *self {
            Self::Mesh { mesh, .. } => Graph::Mesh(mesh),
            Self::Side { map, walls, .. } => Graph::Side(map, walls),
            Self::Air { graph, .. } => Graph::Air(graph),
        }
    }

    /// Lends the search to something that needs to own one.
    pub fn reborrow(&mut self) -> GraphSearch<'_> {
        match self {
            Self::Mesh { mesh, costs, planner } => {
                GraphSearch::Mesh { mesh: *mesh, costs, planner }
            }
            Self::Side { map, walls, filter } => GraphSearch::Side { map, walls, filter },
            Self::Air { graph, planner } => GraphSearch::Air { graph: *graph, planner },
        }
    }

    /// Everywhere that costs at most `max_cost` to reach. `None` if there is no ground near `from`.
    pub fn flood(&mut self, from: Vec3, max_cost: f32) -> Option<Flood<'_>> {
        let start = self.graph().ground_at(from)?;
        Some(match self {
            Self::Mesh { mesh, costs, planner } => {
                Flood::Mesh(planner.flood((*mesh, costs), start, max_cost))
            }
            Self::Side { map, filter, .. } => {
                Flood::Side(map.flood(spot_of(start), max_cost * METRE, filter))
            }
            Self::Air { graph, planner } => {
                Flood::Air(planner.flood(graph.query, start.point, max_cost, graph.cruise_height))
            }
        })
    }

    /// Tells `visit` each place that is one short step or one link from a location, with the cost of that.
    pub fn for_each_local_step(
        &self,
        from: Location,
        spacing: f32,
        mut visit: impl FnMut(Location, f32),
    ) {
        match self {
            Self::Mesh { mesh, costs, .. } => mesh.for_each_local_step(from, spacing, costs, visit),
            Self::Side { map, filter, .. } => {
                let in_metres = |spot, cost: f32| visit(location_of(spot), cost / METRE);
                map.for_each_local_step(spot_of(from), spacing * METRE, filter, in_metres);
            }
            Self::Air { graph, .. } => graph.for_each_local_step(from.point, spacing, visit),
        }
    }

    /// The parts of a search over a navmesh, or `None` on any other map.
    pub fn on_mesh(&mut self) -> Option<(MeshQuery<'_>, &Costs, &mut Planner)> {
        match self {
            Self::Mesh { mesh, costs, planner } => Some((*mesh, costs, planner)),
            Self::Side { .. } | Self::Air { .. } => None,
        }
    }
}
