//! Keeps an agent's home on its floor: when it spawns in mid-air, when the floor is a platform, and when
//! the whole level is shifted.

use super::agent::AgentNode;
use super::mover::Goal;
use crate::class::{ancestors, id_of, node_from};
use crate::scene::outlines::{covers, feet_of};
use crate::world::WorldDimension;
use godot::prelude::*;
use prowl_core::base::{Filter, NodeId, RayCaster};
use prowl_core::glam::Vec3;

/// Metres over and under a home within which its floor is looked for.
const FLOOR_RANGE: [f32; 2] = [0.3, 2.0];

/// Metres by which a platform may lie under the floor that it is set into.
const FLUSH: f32 = 0.05;

/// How far under an agent that spawns in mid-air its floor is looked for, in heights of its body.
const MAX_FALL: f32 = 500.0;

#[derive(Default)]
pub struct Home {
    /// The home and the fixed goal, as the last tick left them.
    known: Option<Vec3>,
    known_goal: Option<Vec3>,
    /// The platform's body that it is on, and where in that.
    anchor: Option<(NodeId, Vec3)>,
    /// Bodies reach the physics engine a tick after the tree.
    looks_left: u8,
    /// The home, while it is the place where the agent first stood and none that the game has set.
    automatic: Option<Vec3>,
}

impl<D: WorldDimension> AgentNode<D> {
    pub fn settle_home(&mut self) {
        if let Some(parent) = self
            .settings
            .parent
            .as_ref()
            .filter(|_| !D::to_core(self.settings.home_position).is_finite())
        {
            let feet = (!D::IS_3D).then(|| feet_of(id_of(&parent.node), self.settings.is_side_on));
            let home = D::global_transform(&parent.node)
                .transform_point3(feet.flatten().unwrap_or_default());
            self.place_home(home, true);
        }
    }

    pub fn is_home_automatic(&self) -> bool {
        self.home.automatic == Some(D::to_core(self.settings.home_position))
    }

    /// A saved home counts as the game's own only if the game has set this agent's too.
    pub fn load_home(&mut self, home: Option<Vec3>) {
        let is_unset = !D::to_core(self.settings.home_position).is_finite();
        match home {
            Some(home) => self.place_home(home, is_unset || self.is_home_automatic()),
            None => self.settings.home_position = D::NOWHERE,
        }
    }

    fn place_home(&mut self, home: Vec3, is_automatic: bool) {
        self.settings.home_position = D::to_engine(home);
        self.home.automatic = is_automatic.then(|| D::to_core(self.settings.home_position));
    }

    /// `shift` is how far the level and the parent have been moved. What the game has assigned since
    /// the last tick is taken to allow for that.
    pub(super) fn keep_home(&mut self, shift: Vec3, has_platforms: bool) {
        self.settle_home();
        let (mut home, goal) =
            (D::to_core(self.settings.home_position), self.settings.fixed_position());
        let is_kept = self.home.known == Some(home);
        if is_kept && shift == Vec3::ZERO && self.home.anchor.is_none() && self.home.looks_left == 0
        {
            self.home.known_goal = goal;
            return;
        }
        if is_kept {
            let anchored = self.home.anchor.and_then(|(body, local)| {
                let body = node_from::<D::Spatial>(body)
                    .filter(|body| body.upcast_ref::<Node>().is_inside_tree())?;
                Some(D::global_transform(&body).transform_point3(local))
            });
            home = anchored.unwrap_or(home + shift);
        } else {
            (self.home.anchor, self.home.looks_left) = (None, 4);
        }
        if self.home.looks_left > 0 {
            self.home.looks_left -= 1;
            if self.home.looks_left == 1 && self.home.anchor.is_none() && self.is_home_automatic() {
                home = self.landing_under(home).unwrap_or(home);
            }
            self.home.anchor =
                self.home.anchor.or_else(|| has_platforms.then(|| self.platform_under(home))?);
        }
        let is_homing = is_kept && self.is_going_home() && goal == self.home.known;
        let moved = if is_homing { Some(home) } else { goal.map(|goal| goal + shift) };
        if let Some(moved) = moved.filter(|_| is_homing || goal == self.home.known_goal) {
            self.settings.goal = Some(Goal::Position(D::to_engine(moved)));
        }
        self.place_home(home, self.is_home_automatic());
        (self.home.known, self.home.known_goal) = (Some(home), self.settings.fixed_position());
    }

    /// Where the parent would stand after a fall from `home`. `None` if it stands there already, if there is
    /// no floor, and in a top-down view.
    fn landing_under(&self, home: Vec3) -> Option<Vec3> {
        if !home.is_finite() || !D::IS_3D && !self.settings.is_side_on {
            return None;
        }
        let (space, parent) = (self.space.as_ref()?, self.settings.parent.as_ref()?);
        let size = self.size.or_else(|| self.measure_parent()).unwrap_or_default();
        let height = if size.radius > 0.0 { size.height.max(2.0 * size.radius) } else { D::METRE };
        let down = if D::IS_3D { Vec3::NEG_Y } else { Vec3::Z };
        let feet = home + down * size.origin_height;
        let physics = &mut *space.physics.borrow_mut();
        if !physics.open() {
            return None;
        }
        let mask =
            parent.node.upcast_ref::<Object>().get("collision_mask").try_to().unwrap_or(u32::MAX);
        let own = [id_of(&parent.node)];
        let (from, to) = (feet - down * height / 2.0, feet + down * height * MAX_FALL);
        let floor = physics.cast(from, to, Filter::new(mask, &own))?;
        let fall = (floor.position - feet).dot(down);
        (fall > height / 2.0).then(|| home + down * fall)
    }

    fn platform_under(&self, home: Vec3) -> Option<(NodeId, Vec3)> {
        let body = if D::IS_3D { self.fixture_under(home) } else { self.deck_under(home) }?;
        let class = format!("AnimatableBody{}", D::SUFFIX);
        let node = node_from::<D::Spatial>(body)
            .filter(|node| node.upcast_ref::<Object>().is_class(&class))?;
        Some((body, D::global_transform(&node).inverse().transform_point3(home)))
    }

    fn deck_under(&self, home: Vec3) -> Option<NodeId> {
        let (platforms, space) = (D::world().platforms.rows(), self.space.as_ref()?.rid);
        // In a side view, a home is on top of the deck.
        let home = home + Vec3::Z * if self.settings.is_side_on { 1.0 } else { 0.0 };
        let near = platforms
            .values()
            .filter(|row| row.state.space.as_ref().is_some_and(|own| own.rid == space));
        let mut bodies = near.filter_map(|row| Some(row.state.fixture.as_ref()?.1));
        bodies.find(|&body| node_from(body).is_some_and(|body| covers(&body, home)))
    }

    fn fixture_under(&self, home: Vec3) -> Option<NodeId> {
        let (space, parent) = (self.space.as_ref()?, self.settings.parent.as_ref()?);
        let physics = &mut *space.physics.borrow_mut();
        if !home.is_finite() || !physics.open() {
            return None;
        }
        let (from, to) = (home + Vec3::Y * FLOOR_RANGE[0], home - Vec3::Y * FLOOR_RANGE[1]);
        let own = id_of(&parent.node);
        let floor = physics.cast(from, to, Filter::new(u32::MAX, &[own]))?;
        // A lift may stand flush in the floor.
        let filter = Filter { ignored: &[own, floor.collider], ..Filter::ALL };
        let flush = physics.cast(from, floor.position - Vec3::Y * FLUSH, filter);
        [floor].into_iter().chain(flush).find_map(|hit| {
            let node = node_from::<Node>(hit.collider)?;
            let above = ancestors(&node).map(|node| id_of(&node));
            space.fixtures.among(&Vec::from_iter([hit.collider].into_iter().chain(above)))
        })
    }
}
