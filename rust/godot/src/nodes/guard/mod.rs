//! The guard's mind, its routes, and the spots that its targets hide in.

mod guard_state;
mod hiding_spot;
mod prowl_guard;
mod prowl_route;
mod route_preview;
mod waypoint;

pub use hiding_spot::{ProwlHidingSpot, ProwlHidingSpot2D};
pub use prowl_guard::ProwlGuard;
pub use prowl_route::ProwlRoute;

use crate::ffi::registration::class_enum;

pub fn register_guard() {
    class_enum::<ProwlGuard, prowl_guard::Mode>();
    class_enum::<ProwlGuard, prowl_guard::Role>();
    class_enum::<ProwlGuard, prowl_guard::Remark>();
    ProwlGuard::register_properties();
    class_enum::<ProwlRoute, prowl_route::Order>();
    ProwlRoute::register_properties();
    ProwlHidingSpot::register_properties();
    ProwlHidingSpot2D::register_properties();
    waypoint::ProwlWaypoint::register_properties();
    waypoint::ProwlWaypoint2D::register_properties();
}
