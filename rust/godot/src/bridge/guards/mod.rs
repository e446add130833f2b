//! Guards and their routes: what core asks about the level, and what the game is told.

mod faults;
mod guard;
mod host;
mod orders;
mod pass;
mod properties;
mod route;

pub use guard::GuardNode;
pub use orders::make_danger;
pub use pass::step_guards;
pub use route::follow_anchors;
pub use route::{RouteNode, WaypointNode};
