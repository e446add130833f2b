//! The part of an agent that takes it over a side view, in place of a crowd.

use super::agent::AgentNode;
use super::sprite::TurnMode;
use crate::class::{Shared, id_of, instance_id, node_from};
use crate::scene::outlines::{Stature, stature_of};
use crate::world::side_maps::{SideGround, SideMapNode, side_map_in};
use crate::world::{WorldDimension, query_filter_for, world};
use godot::classes::CharacterBody2D;
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::glam::Vec2;
use prowl_core::platformer::{Buttons, Follower, JumpParameters, QueryFilter, SideMap};
use std::rc::{Rc, Weak};

pub const NO_SIDE_MAP: &str = "There is no PlatformerMap2D in its world. Add one to the level.";

#[derive(Default)]
pub struct Platforming {
    pub follower: Follower,
    pub buttons: Buttons,
    pub map_node: Option<NodeId>,
    pub(super) ground: Weak<SideGround>,
    pub(super) body: Option<Gd<CharacterBody2D>>,
    stature: Stature,
    /// It was in the air after its last move, and has to be seen down.
    pub(super) is_aloft: bool,
    pub(super) has_stood: bool,
    /// Where it stood in the last tick.
    pub(super) last_feet: Option<Vec2>,
}

impl Platforming {
    /// It keeps a link that has been loaded.
    pub fn leave_map(&mut self) {
        let loaded = self.follower.link_progress().filter(|_| self.map_node.is_none());
        *self = Self::default();
        self.follower.load_link(loaded);
    }

    /// `None` without a map.
    pub fn on_map<T>(&self, work: impl FnOnce(&Follower, &SideMap) -> Option<T>) -> Option<T> {
        work(&self.follower, &self.ground.upgrade()?.map.borrow())
    }

    pub fn ground(&self) -> Option<Rc<SideGround>> {
        self.ground.upgrade()
    }
}

impl<D: WorldDimension> AgentNode<D> {
    /// For one that has just been made.
    pub fn turn_side_on(&mut self) {
        self.platforming = Some(Box::default());
        let settings = &mut self.settings;
        (settings.move_speed, settings.turn_mode) = (0.0, TurnMode::FlipX);
        (settings.is_side_on, settings.idle_physics) = (true, true);
    }

    /// The map that it has chosen, if that still exists, or else the first of its space.
    pub fn find_side_map(&self) -> Option<Shared<SideMapNode>> {
        match self.chosen_map.filter(|&id| instance_id(id).lookup_validity()) {
            Some(chosen) => world().side_maps.find(chosen),
            None => side_map_in(self.space.as_ref()?.rid),
        }
    }

    /// `None` unless its parent is a character and its map has begun to bake.
    pub(super) fn join_side_map(&mut self) -> Option<Rc<SideGround>> {
        if let Some(ground) = self.platforming.as_ref()?.ground() {
            return Some(ground);
        }
        let (map, parent) = (self.find_side_map()?, id_of(&self.settings.parent.as_ref()?.node));
        let (ground, body) = (map.get().ground.clone()?, node_from(parent)?);
        let own = self.platforming.as_mut()?;
        own.leave_map();
        own.map_node = Some(map.id());
        own.ground = Rc::downgrade(&ground);
        own.body = Some(body);
        own.stature = stature_of(parent).unwrap_or_default();
        self.settings.middle = own.stature.soles;
        Some(ground)
    }

    pub fn query_filter(&self, parameters: &JumpParameters) -> QueryFilter {
        let stature = self.platforming.as_ref().map(|own| own.stature).unwrap_or_default();
        // A rounded body stands only on the nearly level part of its underside.
        let firm = stature.sole_width + 0.55 * (stature.size.x - stature.sole_width);
        let is_driven = self.settings.move_parent;
        let margin = ((parameters.size.x - firm) / 2.0).max(if is_driven {
            0.0
        } else {
            parameters.tick_margin()
        });
        let profile = self.profile.as_ref().map(|(_, profile)| &**profile);
        QueryFilter {
            margin: margin - 0.01,
            cuts_jumps: is_driven,
            is_careful: self.settings.is_wary,
            ..query_filter_for(profile, parameters.run_speed)
        }
    }
}
