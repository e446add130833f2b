//! A flank tactic's state and tick, for both dimensions.

use super::agent::{TacticRequest, agent_on};
use super::drive::{Drive, Move};
use super::mover::{Drives, Mover, mover_settings};
use super::signals::Signals;
use crate::class::{Instance, Row, Shared, describe, id_of, node_from};
use crate::ffi::cached_name;
use crate::scene::drawing::{Overlay, Sketch, palette};
use crate::scene::{Queries, TwoD};
use crate::world::side_maps::side_map_in;
use crate::world::{WorldDimension, world};
use godot::classes::character_body_2d::MotionMode;
use godot::classes::{CharacterBody2D, ProjectSettings};
use godot::prelude::*;
use prowl_core::base::{NodeId, on_plane};
use prowl_core::crowd::{Gap, Spiral};
use prowl_core::glam::{Affine3A, Vec3, Vec3Swizzles};
use prowl_core::tactics::spread_flanks;

const LOG_INTERVAL: f64 = 0.5;

pub struct FlankerProperties<D: WorldDimension> {
    mover: Mover<D>,
    pub flank_strength: f64,
    /// 1 is right and -1 is left.
    pub side: f32,
    pub log_debug: bool,
}

impl<D: WorldDimension> Default for FlankerProperties<D> {
    fn default() -> Self {
        Self { mover: Mover::default(), flank_strength: 1.0, side: 1.0, log_debug: false }
    }
}

mover_settings!(FlankerProperties<D>, D: WorldDimension);

#[derive(Default)]
pub struct FlankerNode<D: WorldDimension> {
    pub settings: FlankerProperties<D>,
    pub overlay: Overlay,
    log_wait: f64,
    logged_missing_goal: bool,
}

impl<D: WorldDimension> FlankerNode<D> {
    pub fn set_lean(&mut self, lean: f64) {
        (self.settings.flank_strength, self.settings.side) = (lean.abs(), lean.signum() as f32);
    }

    fn spiral(&self) -> Spiral {
        let settings = &self.settings;
        Spiral {
            lean: settings.squad_lean.unwrap_or(settings.flank_strength as f32 * settings.side),
            stop_distance: settings.reach(),
        }
    }
}

impl<D: WorldDimension> Drives for FlankerNode<D> {
    type Dimension = D;

    fn mover(&self) -> &Mover<D> {
        &self.settings
    }

    fn mover_mut(&mut self) -> &mut Mover<D> {
        &mut self.settings
    }
}

/// For a 2D character that is grounded under gravity. A body that is seen from above is often left
/// so, and `needs_proof` lets one be that neither stands on a floor nor is in a side view's world.
pub fn grounded_warning(parent: NodeId, needs_proof: bool) -> Option<String> {
    let body = node_from::<CharacterBody2D>(parent)
        .filter(|body| body.get_motion_mode() == MotionMode::GROUNDED)?;
    let has_gravity =
        ProjectSettings::singleton().get_setting("physics/2d/default_gravity").booleanize();
    let is_proven = || body.is_on_floor() || side_map_in(TwoD::space_around(&body)).is_some();
    (has_gravity && !needs_proof || is_proven()).then(|| {
        "Its parent is grounded under gravity, and would be made to fly. For a side view, add a PlatformerAgent2D to the parent. For a view from above, set the parent's motion_mode to Floating.".to_owned()
    })
}

/// The characters' flank tactics, each with the lean at which they arrive spread round a target.
pub fn spread_round<D: WorldDimension>(
    characters: &[NodeId],
    target: &Gd<D::Spatial>,
) -> Vec<(Shared<FlankerNode<D>>, f32)> {
    let (goal, table) = (D::position(target), &D::world().flankers);
    let tactic_on = |&member: &NodeId| {
        let tactic = table.node(*table.children_of(member).first()?)?;
        let offset = D::position(&node_from(member)?) - goal;
        let reach = tactic.get().settings.reach();
        Some(((offset.xz(), reach), tactic))
    };
    let (flankers, tactics): (Vec<_>, Vec<_>) = characters.iter().filter_map(tactic_on).unzip();
    tactics.into_iter().zip(spread_flanks(&flankers)).collect()
}

/// Moves each parent along its spiral, or has the agent beside the tactic do that.
pub(super) fn step_flankers<D: WorldDimension>(delta: f64, signals: &mut Signals) {
    let (table, last_target) = (&D::world().flankers, &mut None);
    for key in table.running_keys() {
        let mut rows = table.rows_mut();
        let Some(Row { state: flanker, node, .. }) = rows.get_mut(key) else { continue };
        flanker.settings.advance_clock(delta as f32);
        let parent = flanker.settings.parent.as_ref().filter(|_| flanker.settings.goal.is_some());
        let agent = parent.and_then(|parent| agent_on::<D>(id_of(&parent.node)));
        flanker.settings.is_on_mesh = agent.is_some();
        flanker.settings.is_side_on =
            agent.is_some_and(|agent| D::world().agents.rows()[agent].state.settings.is_side_on);
        let (Some(goal), Some(parent)) =
            (flanker.settings.goal_position(last_target), flanker.settings.parent.clone())
        else {
            flanker.idle(node);
            continue;
        };
        if let Some(agent) = agent {
            let request = flanker.settings.request(node.id(), goal, flanker.spiral().lean);
            D::world().agents.rows_mut()[agent].state.lead = Some(TacticRequest {
                flanker: key,
                request,
                gaze: flanker.settings.gaze(Some(goal)),
            });
            flanker.overlay.hide();
        } else if delta > 0.0 {
            if !D::IS_3D && flanker.settings.move_parent && !flanker.settings.driving {
                let fault = grounded_warning(id_of(&parent.node), true);
                fault.into_iter().for_each(|fault| {
                    node.warnings.once("move_parent", "grounded", || format!("is on. {fault}"))
                });
            }
            let transform = D::global_transform(&parent.node);
            let mut position = Vec3::from(transform.translation);
            if let Some(step) = flanker.drive(&transform, goal, delta) {
                // Moving a node can run its script.
                drop(rows);
                position = parent.apply(transform, &step.motion, step.is_turning)
                    - parent.drift(delta as f32);
                step.turn_other_node();
                rows = table.rows_mut();
            }
            let Some(row) = rows.get_mut(key) else { continue };
            row.state.debug(&row.node, position, goal, delta);
            if row.state.settings.check_arrival(Gap::direct(goal - position)) {
                signals.arrival(row, cached_name!(c"target_reached"));
            }
        }
    }
}

impl<D: WorldDimension> FlankerNode<D> {
    fn drive(&mut self, transform: &Affine3A, goal: Vec3, delta: f64) -> Option<Move<D>> {
        let settings = &self.settings;
        let spiral = self.spiral();
        let delta = delta as f32;
        let (gap, gaze) =
            ((goal - Vec3::from(transform.translation)).xz(), settings.gaze(Some(goal)));
        let left = (gap.length() - spiral.stop_distance.max(0.0)) * spiral.braking_share();
        let speed = settings.speed().min(gaze.gait.braking_speed(left, 0.0, delta));
        let length = if settings.arrival.is_reached() { 0.0 } else { speed * delta };
        let (last, facing) =
            (settings.desired_velocity.xz(), settings.binding_facing(transform, &gaze));
        let (velocity, heading) =
            gaze.gait.limit(last, spiral.step(gap, length) / delta, facing, delta);
        self.settings.drive(transform, Drive { velocity: on_plane(velocity), heading, gaze, delta })
    }

    fn idle(&mut self, node: &Instance<Self>) {
        let settings = &mut self.settings;
        if settings.parent.is_none() {
            settings.warn_of_no_parent(node.as_node(), &node.warnings);
        }
        settings.rest();
        self.overlay.hide();
        if settings.enabled
            && settings.log_debug
            && !settings.has_goal()
            && !std::mem::replace(&mut self.logged_missing_goal, true)
        {
            godot_print!(
                "{}: no goal; set target or target_position",
                describe(node.node.instance_id())
            );
        }
    }

    fn debug(&mut self, node: &Instance<Self>, position: Vec3, goal: Vec3, delta: f64) {
        let is_drawn = world().is_shown(self.settings.show_debug, || node.id());
        if !(is_drawn || self.settings.log_debug) {
            return self.overlay.hide();
        }
        let gap = (goal - position).xz();
        self.log_wait -= delta;
        if self.settings.log_debug && self.log_wait <= 0.0 {
            (self.log_wait, self.logged_missing_goal) = (LOG_INTERVAL, false);
            let direction =
                D::to_engine(self.settings.desired_velocity.normalize_or_zero()).to_variant();
            godot_print!(
                "{}: direction {direction}, distance {:.2} {}",
                describe(node.node.instance_id()),
                gap.length(),
                D::UNIT
            );
        }
        let mut sketch = Sketch::default();
        if is_drawn {
            let (spiral, forward) = (self.spiral(), gap.normalize_or_zero());
            let start = position + Vec3::Y * 0.1;
            let scale = self.settings.speed() / 2.0;
            for (direction, color) in [
                (forward, palette::CALM),
                (forward.perp() * spiral.lean, palette::GOOD),
                (spiral.heading(forward), palette::NOTE),
            ] {
                sketch.arrow(start, start + on_plane(direction) * scale, color);
            }
            let curve: Vec<_> = spiral.curve(gap).map(|offset| start + on_plane(offset)).collect();
            sketch.polyline(&curve, palette::NOTE.with_alpha(0.7));
        }
        self.overlay.show::<D>(node.as_node(), sketch);
    }
}
