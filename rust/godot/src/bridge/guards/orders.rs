//! What a game tells guards of: hits, suppression, places to look at, and dangers.

use super::guard::GuardNode;
use super::host::EngineGuardHost;
use crate::bridge::alerts::announce_alert;
use crate::bridge::simulation::simulation;
use crate::class::{Instance, id_of};
use crate::scene::{Dimension, ThreeD, TwoD};
use godot::prelude::*;
use prowl_core::agent::locomotion::SpaceKey;
use prowl_core::base::{NodeId, OrderedSet};
use prowl_core::behaviour::guard::Mode;
use prowl_core::glam::Vec3;
use prowl_core::simulation::{GuardHost, PlacedDanger};
use prowl_core::tactics::Danger;

/// A longer time or a greater amount is taken for this, so that it can be worked with and saved.
const LARGEST: f64 = 1e9;

impl Instance<GuardNode> {
    pub fn report_hit(&self, attacker: &Variant, amount: f64) {
        let is_3d = self.get().is_3d;
        // A bullet often outlives its shooter, and a freed object is false, as null is.
        let is_object = matches!(attacker.get_type(), VariantType::NIL | VariantType::OBJECT);
        let is_nobody = is_object && !attacker.booleanize();
        let attacker = attacker.try_to::<Gd<Node>>().ok().as_ref().map(id_of);
        let is_placed = attacker.map_or(is_nobody, |attacker| self.shares_dimension_with(attacker));
        let is_usable = self.warnings.check("report_hit", amount >= 0.0, "an amount of 0 or more")
            && self.warnings.check(
                "report_hit",
                is_placed,
                "an attacker that is a Node3D or Node2D as its own character is, or null",
            );
        let Some(key) = self.get().guard.key().filter(|_| is_usable) else { return };
        let amount = amount.min(LARGEST) as f32;
        let alert = if is_3d {
            simulation().report_hit(key, attacker, amount, &EngineGuardHost::<ThreeD>::default())
        } else {
            simulation().report_hit(key, attacker, amount, &EngineGuardHost::<TwoD>::default())
        };
        announce_alert(alert);
    }

    pub fn suppress(&self, seconds: f64) {
        if self.warnings.check("suppress", seconds >= 0.0, "a time of 0 or more") {
            self.get().guard.borrow().mind.suppress(seconds.min(LARGEST) as f32);
            self.announce();
        }
    }

    pub fn investigate(&self, position: &Variant, search_time: f64) {
        let place = if self.get().is_3d {
            place_in::<ThreeD>(position)
        } else {
            place_in::<TwoD>(position)
        };
        let check =
            |is_met: bool, requirement| self.warnings.check("investigate", is_met, requirement);
        if check(self.character().is_some(), "the guard to be in the tree")
            && check(
                place.is_some(),
                "a position that is a finite vector of its character's dimension",
            )
            && check(search_time >= 0.0, "a search_time of 0 or more")
            && check(self.mode() != Mode::Down, "wake_up to be called first")
            && let Some(place) = place
        {
            let search_time = (search_time > 0.0).then_some(search_time.min(LARGEST) as f32);
            self.with_parts(|guard, parts| guard.investigate(place, search_time, parts));
            self.announce();
        }
    }

    /// Whether a node has a position of the same kind as the guard's character.
    pub fn shares_dimension_with(&self, node: NodeId) -> bool {
        if self.get().is_3d {
            EngineGuardHost::<ThreeD>::default().scene().can_be_target(node)
        } else {
            EngineGuardHost::<TwoD>::default().scene().can_be_target(node)
        }
    }

    /// The guard's character, and its space if it is in the tree.
    pub fn whereabouts(&self) -> Option<(NodeId, Option<SpaceKey>)> {
        let character = self.character()?;
        let space = EngineGuardHost::<ThreeD>::default().space_of(character);
        Some((character, space.or_else(|| EngineGuardHost::<TwoD>::default().space_of(character))))
    }
}

/// A script's position in metres, if it is a finite vector of this dimension.
fn place_in<D: Dimension>(position: &Variant) -> Option<Vec3> {
    Some(D::to_metres(position.try_to().ok()?)).filter(|place| place.is_finite())
}

/// Marks a danger at a position, or without one at the node itself. Returns whether there was room for it, or `None`
/// unless the node and any position are of this dimension and usable.
pub fn make_danger<D: Dimension>(
    node: NodeId,
    position: Option<&Variant>,
    radius: f64,
    duration: f64,
) -> Option<bool> {
    let host = EngineGuardHost::<D>::default();
    let own_place = host.scene().position_of(node)?;
    let danger = Danger {
        source: position.is_none().then_some(node),
        center: position.map_or(Some(own_place), place_in::<D>)?,
        velocity: Vec3::ZERO,
        radius: D::setting_in_metres(radius.min(LARGEST)),
        time_left: duration.min(LARGEST) as f32,
    };
    let placed = PlacedDanger {
        danger,
        is_2d: !D::IS_3D,
        witness: node,
        space: host.space_of(node),
        noticed_by: OrderedSet::default(),
    };
    Some(simulation().add_danger(placed))
}
