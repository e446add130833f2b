//! `ProwlServer.ground_scale`: checks it, and has everything that is placed in 2D read again.

use crate::bridge::agents::AgentNode;
use crate::class::Warnings;
use crate::scene::TwoD;
use godot::classes::notify::CanvasItemNotification;
use godot::classes::{CanvasItem, Engine, ProjectSettings};
use godot::prelude::*;

pub const SETTING: &str = "prowl/2d/ground_scale";
const LIMITS: std::ops::RangeInclusive<f32> = 0.05..=1.0;
const NEED: &str = "both parts to be from 0.05 to 1";

fn is_usable(scale: Vector2) -> bool {
    LIMITS.contains(&scale.x) && LIMITS.contains(&scale.y)
}

pub(super) fn set(scale: Vector2, warnings: &Warnings) {
    if warnings.check("ground_scale", is_usable(scale), NEED) {
        apply(scale);
    }
}

pub fn follow_project(setting: &Variant) {
    match setting.try_to().ok().filter(|&scale| is_usable(scale)) {
        Some(scale) => apply(scale),
        None => godot::global::push_warning(vslice![format!(
            "{SETTING} is {setting}, but needs {NEED}; it was ignored."
        )]),
    }
}

/// For the editor, where the setting changes under it.
pub fn follow_editor() {
    let scale = ProjectSettings::singleton().get_setting(SETTING).try_to().ok();
    scale.filter(|&scale| is_usable(scale)).into_iter().for_each(apply);
}

fn apply(scale: Vector2) {
    if scale == TwoD::ground_scale() {
        return;
    }
    TwoD::set_ground_scale(scale);
    for agent in AgentNode::<TwoD>::all().nodes() {
        agent.get_mut().follow_ground_scale();
    }
    let tree =
        Engine::singleton().get_main_loop().and_then(|tree| tree.try_cast::<SceneTree>().ok());
    let Some(root) = tree.and_then(|tree| tree.get_root()) else { return };
    for class in
        ["PursuitDoor2D", "PursuitLink2D", "PursuitTerrain2D", "HearingDetector2D", "FovDetector2D"]
    {
        for node in root.find_children_ex("*").type_(class).owned(false).done().iter_shared() {
            node.cast::<CanvasItem>().notify(CanvasItemNotification::TRANSFORM_CHANGED);
        }
    }
}
