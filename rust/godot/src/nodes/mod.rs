//! The classes that a game sees. Each checks what it is given, and leaves the rules to core.

pub mod alert;
mod binding;
pub mod climb;
pub mod flank;
pub mod guard;
pub mod mover;
mod persistence;
pub mod pursuit;
mod saved_paths;
pub mod server;
pub mod setup;
pub mod sight;
pub mod stealth;
mod warning_watch;

pub(crate) use binding::node_class;
pub use binding::{NodeClass, known_nodes, notify};
pub use persistence::Persists;
pub use saved_paths::{Parts, Paths, descendants};

use crate::nodes::alert::register_alert;
use crate::nodes::climb::register_climb;
use crate::nodes::flank::register_flank;
use crate::nodes::guard::register_guard;
use crate::nodes::pursuit::register_pursuit;
use crate::nodes::server::register_server;
use crate::nodes::sight::register_sight;
use crate::nodes::stealth::register_stealth;

pub fn register() {
    register_sight();
    register_alert();
    register_flank();
    register_climb();
    register_pursuit();
    register_stealth();
    register_guard();
    register_server();
}
