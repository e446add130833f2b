//! The order of a tick. It runs before any script's `_physics_process`.
//!
//! Each phase reads the scene, steps core, and then emits its signals, so a game's handlers run between phases.

use super::agents::{AgentNode, move_agents};
use super::alerts::step_alerts;
use super::fixtures::{find_bystanders, move_obstacles, move_platforms};
use super::guards::{follow_anchors, step_guards};
use super::hearing::HearingSpace;
use super::hordes::{HordeNode, horde_targets_on, step_hordes};
use super::maps::{MapNode, SideMapNode, step_maps, step_side_maps};
use super::origin_shift::follow_origin_shifts;
use super::props::follow_props;
use super::sight::{DetectorNode, SightSpace, team_members};
use super::simulation::simulation;
use super::space::{Space, remove_unused_spaces};
use super::squads::step_squads;
use super::tasks::{Phase, tasks};
use crate::class::{clear_tables, global, in_editor, tree_lock};
use crate::ffi::Subscription;
use crate::scene::colliders::Colliders;
use crate::scene::{Dimension, ResourceWatch, ThreeD, TwoD, monitors, note_tick, note_tree_change};
use godot::prelude::*;
use std::cell::RefCell;

fn tick(delta: f64) {
    tree_lock::run_postponed();
    note_tick(delta);
    Subscription::deliver_postponed();
    ResourceWatch::audit(delta);
    remove_unused_spaces();

    follow_level::<ThreeD>(delta);
    follow_level::<TwoD>(delta);
    step_side_maps(delta);
    follow_origin_shifts();
    follow_anchors::<ThreeD>();
    follow_anchors::<TwoD>();

    sense::<ThreeD>(delta);
    sense::<TwoD>(delta);
    tasks().run(Phase::Probes, delta);

    step_alerts(delta);
    step_squads(delta);
    step_guards(delta);

    prepare_traffic::<ThreeD>(delta as f32);
    prepare_traffic::<TwoD>(delta as f32);
    move_agents(delta as f32);
    step_hordes::<ThreeD>(delta as f32);
    step_hordes::<TwoD>(delta as f32);

    tasks().run(Phase::Drawing, delta);
    simulation().finish_tick();
}

/// Brings the copy of the colliders, the platforms and the navmeshes up to date.
fn follow_level<D: Dimension>(delta: f64) {
    if is_standing_still::<D>() {
        return;
    }
    for colliders in Space::<D>::all().iter().filter_map(|space| space.part::<D::Colliders>()) {
        colliders.tick(delta);
    }
    move_platforms::<D>();
    step_maps::<D>(delta, horde_targets_on::<D>);
}

/// A repeatable run does not follow the level during a pause, whose length would then matter.
fn is_standing_still<D: Dimension>() -> bool {
    let is_repeatable = simulation().repeatability.is_deterministic && !in_editor();
    if !is_repeatable || !Space::<D>::all().iter().any(|space| space.tree.is_paused()) {
        return false;
    }
    let are_meshes_waiting =
        MapNode::<D>::all().nodes().iter().all(|map| !map.is_running() && map.is_ready());
    let are_side_maps_waiting =
        SideMapNode::all().nodes().iter().all(|map| !map.is_running() && map.is_ready());
    are_meshes_waiting
        && (D::IS_3D || are_side_maps_waiting)
        && AgentNode::<D>::all().running_keys().is_empty()
        && HordeNode::<D>::all().running_keys().is_empty()
        && DetectorNode::<D>::all().running_keys().is_empty()
}

/// Gives each sense its turn in each space where some node has that sense.
fn sense<D: Dimension>(delta: f64) {
    for space in Space::<D>::all() {
        if let Some(sight) = space.part::<SightSpace<D>>() {
            sight.step(delta);
        }
        if let Some(hearing) = space.part::<HearingSpace<D>>() {
            hearing.step();
        }
    }
}

fn prepare_traffic<D: Dimension>(delta: f32) {
    for space in Space::<D>::all() {
        // Doors swing for a horde that ignores the pause.
        let is_paused = space.tree.is_paused() && HordeNode::<D>::all().running_keys().is_empty();
        space.core().is_paused = is_paused;
        follow_props(&space, delta);
    }
    move_obstacles::<D>(delta);
    if delta > 0.0 {
        find_bystanders::<D>();
    }
}

global! {
    /// The connections to the tree's `physics_frame` and `tree_changed`, once ticking has begun.
    fn tree_subscriptions() -> RefCell<Option<[Subscription; 2]>>
}

/// Starts ticking, if that has not begun yet. `node` is in the tree.
pub fn start_ticking(node: &Node) {
    tree_subscriptions().borrow_mut().get_or_insert_with(|| {
        monitors::add();
        let tree = node.get_tree();
        let root = tree.get_root().expect("a tree with a node in it has a root");
        let on_tick = move |_: &[&Variant]| {
            monitors::measure_tick(|| tick(root.get_physics_process_delta_time()))
        };
        [
            Subscription::new(&tree, "physics_frame", on_tick),
            Subscription::new(&tree, "tree_changed", |_| note_tree_change()),
        ]
    });
}

/// Lets go of everything that would call into the library after it is unloaded.
pub fn stop_ticking() {
    tree_lock::shut_down();
    clear_tables();
    remove_unused_spaces();
    team_members().forget();
    if tree_subscriptions().take().is_some() {
        monitors::remove();
    }
}
