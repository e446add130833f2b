//! Flying and swimming: following a path through free space, past other fliers and clear of walls.
//!
//! In each tick every `Flier` first says how it wishes to move. The `Flock` then bends those wishes round each
//! other, and each flier limits the result by its gait and slides it along whatever is near.

mod doors;
mod flier;
mod flock;
mod following;
mod input;
mod queueing;
mod replanning;
mod route;
mod sliding;
mod steering;
mod tuning;

pub use flier::Flier;
pub use flock::{Flock, Member};
pub use input::{FlightInput, FlightSite};
