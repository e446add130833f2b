//! Guards' minds and routes: what they read from the nodes beside them, and what they do to those.

mod body;
mod drawing;
mod events;
mod faults;
mod guard;
mod pass;
mod route;
mod view;

pub use guard::{GuardNode, tell_of_hiding};
pub use route::{RouteNode, WaypointNode};
