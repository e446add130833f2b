//! Tells a user why an agent cannot move.

use super::agent::AgentNode;
use crate::bridge::maps::{SideMapNode, missing_map_advice};
use crate::bridge::simulation::simulation;
use crate::class::Instance;
use crate::scene::{Dimension, Queries, SceneWording, TwoD, parent_warning};
use godot::classes::character_body_2d::MotionMode;
use godot::classes::{CharacterBody2D, ProjectSettings};
use godot::prelude::*;
use prowl_core::agent::{AgentFault, MoverKind};
use prowl_core::base::View;
use prowl_core::simulation::Simulation;

/// The warning for a flank tactic that moves a grounded 2D character on its own.
///
/// A body that is seen from above is often left grounded. So with `needs_proof`, there is a warning
/// only if the body stands on a floor or is in a side view's world.
pub fn grounded_warning(tactic: &Node, needs_proof: bool) -> Option<String> {
    let body = tactic.get_parent()?.try_cast::<CharacterBody2D>().ok()?;
    if body.get_motion_mode() != MotionMode::GROUNDED {
        return None;
    }
    let has_gravity =
        ProjectSettings::singleton().get_setting("physics/2d/default_gravity").booleanize();
    let is_proven = || {
        body.is_on_floor() || SideMapNode::find(None, TwoD::space_around(&body), tactic).is_some()
    };
    (has_gravity && !needs_proof || is_proven()).then(|| {
        "Its parent is grounded under gravity, and would be made to fly. For a side view, add a PlatformerAgent2D to the parent. For a view from above, set the parent's motion_mode to Floating.".to_owned()
    })
}

impl<D: Dimension> Instance<AgentNode<D>> {
    /// What the agent is doing, or what stops it.
    pub fn explain(&self) -> String {
        let Some(key) = self.get().agent.key() else { return "It is not in the tree.".to_owned() };
        let missing_map = self.with_agent(|agent, spaces| {
            agent.map_kind().filter(|_| agent.find_map(spaces).is_none())
        });
        if self.get().body.is_none() {
            let class = if self.get().view == View::Side { "CharacterBody" } else { "Node" };
            return format!("It cannot move, because its parent is not a {class}{}.", D::SUFFIX);
        }
        if let Some(kind) = missing_map {
            return format!("It cannot move. {}", missing_map_advice::<D>(kind));
        }
        if !self.is_running() {
            return "It is paused, or its process_mode is disabled.".to_owned();
        }
        let Simulation { agents, spaces, .. } = &mut *simulation();
        agents.explain(key, spaces, &SceneWording::<D>::default())
    }

    /// Why the agent's last move has failed. `None` if it has been on its way since.
    pub fn explain_failure(&self) -> Option<String> {
        let key = self.get().agent.key().filter(|_| self.get().kind == MoverKind::Agent)?;
        let Simulation { agents, spaces, .. } = &mut *simulation();
        agents.explain_failure(key, spaces, &SceneWording::<D>::default())
    }

    pub(super) fn warn_of_fault(&self, fault: AgentFault) {
        let is_side_on = self.get().view == View::Side;
        match fault {
            AgentFault::NoBody if is_side_on => {
                self.warnings.once("its parent", "no character", || {
                    "is not a CharacterBody2D, so the agent cannot move it. Make it a child of one."
                        .to_owned()
                })
            }
            AgentFault::NoBody => self.warnings.once("target", "no parent", || {
                format!(
                    "cannot be reached. {}",
                    parent_warning::<D>(self.as_node()).unwrap_or_default()
                )
            }),
            AgentFault::NoMap => self.warnings.once("map", "missing", || {
                let advice =
                    self.with_agent(|agent, _| agent.map_kind()).map(missing_map_advice::<D>);
                format!("is missing, so the agent stands still. {}", advice.unwrap_or_default())
            }),
            AgentFault::MayFly => {
                if let Some(fault) = grounded_warning(self.as_node(), true) {
                    self.warnings.once("move_parent", "grounded", || format!("is on. {fault}"));
                }
            }
        }
    }

    /// Explains why a side view's body has yet to stand on a floor, if the cause is known.
    pub(super) fn warn_of_no_floor(&self, has_fallen: bool) {
        let body = self
            .as_node()
            .get_parent()
            .and_then(|parent| parent.try_cast::<CharacterBody2D>().ok());
        if body.is_some_and(|body| body.get_motion_mode() != MotionMode::GROUNDED) {
            self.warnings.once("its parent", "floating", || {
                "has the motion_mode Floating, so it never finds a floor. Set it to Grounded."
                    .to_owned()
            });
        } else if has_fallen {
            self.warnings.once("its parent", "fallen", || {
                "has fallen out of the level without touching a floor. Start it over one, with a shape and with the level's layers in its collision_mask.".to_owned()
            });
        }
    }
}
