//! Reads a mesh: where its ground is, and the ways over it.

mod costs;
mod funnel;
mod locate;
mod path;
mod planner;
mod portal_search;
mod raycast;
mod reachability;
mod region_graph;
mod roads;
mod route;
mod search;
mod shortcuts;
mod step;
mod view;

pub use costs::Costs;
pub use funnel::first_corner;
pub use path::{Path, PathStatus, Plan};
pub use planner::{PlanHistory, PlanRequest, Planner};
pub use portal_search::SearchMode;
pub use roads::{Road, Roads};
pub use search::Limits;
pub use step::Step;
pub use view::MeshQuery;

#[cfg(test)]
mod roads_tests;
#[cfg(test)]
mod tests;
