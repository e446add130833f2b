//! Running, jumping and climbing in a side view. Lengths are pixels, as they are in `nav::side`.

mod climbing;
mod crossing;
mod flying;
mod follower;
mod motion;
mod waiting;
mod walking;

pub use follower::Follower;
pub use motion::{Buttons, SideBody, SideMotion, SideMoveRequest, Situation};

#[cfg(test)]
mod tests;
