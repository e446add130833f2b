//! What can be wrong with the set-up of an agent or a flank tactic.

use crate::bridge::agents::{AgentNode, grounded_warning};
use crate::bridge::maps::SideMapNode;
use crate::class::{Instance, id_of};
use crate::nodes::setup::missing_map_warning;
use crate::scene::outlines::stature_of;
use crate::scene::{Dimension, parent_warning};
use godot::classes::character_body_2d::MotionMode;
use godot::classes::{CharacterBody2D, RigidBody3D};
use godot::prelude::*;
use prowl_core::agent::MoverKind;
use prowl_core::agent::locomotion::MapKind;
use prowl_core::agent::movement::Locomotion;
use prowl_core::base::View;

pub(super) fn mover_warnings<D: Dimension>(this: &Instance<AgentNode<D>>) -> Vec<String> {
    let AgentNode { kind, view, settings, .. } = &*this.get();
    let node = this.as_node();
    if *view == View::Side {
        return side_view_warnings(this);
    }
    let mut warnings = Vec::from_iter(parent_warning::<D>(node));
    if settings.move_parent {
        warnings.extend(integrator_warning::<D>(node));
    }
    if *kind == MoverKind::Agent {
        warnings
            .extend(weightless_warning(node).filter(|_| settings.locomotion == Locomotion::Walk));
        let needed = this.with_agent(|agent, _| agent.map_kind());
        warnings.extend(needed.and_then(|kind| missing_map_warning::<D>(node, &[kind])));
    } else if !D::IS_3D
        && settings.move_parent
        && node.get_parent().is_some_and(|parent| !AgentNode::<D>::has_agent(id_of(&parent)))
    {
        warnings.extend(grounded_warning(node, false));
    }
    warnings
}

fn integrator_warning<D: Dimension>(node: &Node) -> Option<String> {
    let body =
        node.get_parent().filter(|parent| parent.is_class(&format!("RigidBody{}", D::SUFFIX)))?;
    body.get("custom_integrator").booleanize().then(|| {
        "Its parent has custom_integrator on, so _integrate_forces can undo the velocity that moves it. Switch that off, or switch off move_parent and apply get_desired_velocity() yourself.".to_owned()
    })
}

fn weightless_warning(node: &Node) -> Option<String> {
    let body = node.get_parent()?.try_cast::<RigidBody3D>().ok()?;
    (body.get_gravity_scale() == 0.0).then(|| {
        "Its parent is weightless, but locomotion is WALK, so it follows the floor and cannot fly over anything. Set locomotion to FLY.".to_owned()
    })
}

fn side_view_warnings<D: Dimension>(this: &Instance<AgentNode<D>>) -> Vec<String> {
    let body =
        this.as_node().get_parent().and_then(|parent| parent.try_cast::<CharacterBody2D>().ok());
    let Some(body) = body else {
        return vec!["Its parent is not a CharacterBody2D, so there is nothing to move. Make it a child of one.".to_owned()];
    };
    let no_map = missing_map_warning::<D>(this.as_node(), &[MapKind::Side]);
    if this.get().settings.locomotion != Locomotion::Walk {
        return Vec::from_iter(no_map);
    }
    let floats = (body.get_motion_mode() != MotionMode::GROUNDED).then(|| {
        "Its parent's motion_mode is Floating, so it never finds a floor. Set it to Grounded."
            .to_owned()
    });
    let shapeless = stature_of(id_of(&body)).is_none().then(|| {
        "Its parent has no shape, and falls through every floor. Give it a CollisionShape2D."
            .to_owned()
    });
    let map = this.get().find_map().and_then(|map| SideMapNode::all().find(map));
    let parameters = map.map(|map| map.get().settings.parameters());
    let slips = parameters.filter(|parameters| parameters.max_slope > body.get_floor_max_angle().to_degrees() + 0.5).map(|_| {
            "The map's max_slope is steeper than its parent's floor_max_angle, so it will slip. Make them agree.".to_owned()
        });
    [floats, shapeless, slips, no_map].into_iter().flatten().collect()
}
