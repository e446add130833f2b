//! Reads a mesh: where its ground is, and the ways over it.

mod any_angle_search;
mod blocking;
mod congestion;
mod costs;
mod detour;
mod dock_graph;
mod filtered;
mod flood;
mod flow_field;
mod funnel;
mod hindrance;
mod landmark_floods;
mod landmarks;
mod local_steps;
mod locate;
mod path;
mod planner;
mod portal_funnel;
mod portal_search;
mod raycast;
mod reachability;
mod region_graph;
mod roads;
mod route;
mod search;
mod shortcuts;
mod step;
mod vicinity;
mod view;
mod wavefront;
mod way;

pub use congestion::Census;
pub use costs::{Costs, DoorSkill};
pub use detour::Disc;
pub use dock_graph::{BoardingLink, BoardingPoint};
pub(in crate::nav) use dock_graph::{DockGraph, Passage};
pub use filtered::FilteredMesh;
pub use flood::{DijkstraFlood, MAX_LATTICE, Reached};
pub use flow_field::{FlowField, FlowFieldGoal};
pub use funnel::{corners, first_corner, stretches};
pub use hindrance::Hindrance;
pub(in crate::nav) use landmark_floods::LandmarkFloods;
pub use path::{Path, PathStatus, Plan};
pub use planner::{PlanHistory, PlanRequest, Planner};
pub use portal_search::SearchMode;
pub use roads::{Road, Roads};
pub(crate) use search::{Limits, Outcome, Problem, Search, Visit};
pub use step::Step;
pub use view::MeshQuery;
pub use way::{Bearing, Gate, Lane};

#[cfg(test)]
mod detour_tests;
#[cfg(test)]
mod flood_tests;
#[cfg(test)]
mod flow_field_tests;
#[cfg(test)]
mod nearest_tests;
#[cfg(test)]
mod obstacle_tests;
#[cfg(test)]
pub(in crate::nav) mod oracle_testing;
#[cfg(test)]
mod raycast_tests;
#[cfg(test)]
mod roads_tests;
#[cfg(test)]
mod route_tests;
#[cfg(test)]
mod search_tests;
#[cfg(test)]
mod shortcut_tests;
#[cfg(test)]
mod shortest_path_tests;
#[cfg(test)]
mod sliding_tests;
#[cfg(test)]
mod terrain_tests;
#[cfg(test)]
mod tests;
