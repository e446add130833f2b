//! Running, jumping and climbing in a side view. Lengths are pixels, as they are in `nav::side`.
//!
//! A `Follower` takes the place of a crowd for one agent. It plans a route over the side map
//! (`follower`), walks to each link (`walking`, `waiting`), and crosses it (`crossing`, `flying`,
//! `climbing`).

mod climbing;
mod crossing;
mod flying;
mod follower;
mod headway;
mod motion;
mod slopes;
mod standers;
mod standing;
mod waiting;
mod walking;

pub use follower::Follower;
pub use motion::{Buttons, SideBody, SideMotion, SideMoveRequest, Situation};
pub use standers::{Stander, Standers};

#[cfg(test)]
mod tests;
