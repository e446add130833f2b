//! The set-up mistakes that several classes share.

use super::warning_watch::WATCH_INTERVAL;
use crate::bridge::maps::{find_map, missing_map_advice};
use crate::class::{id_of, in_editor, node_from};
use crate::scene::{Dimension, Geometry, ThreeD, TwoD, carrier_of};
use godot::classes::{ConfigFile, EditorInterface, FileAccess, ProjectSettings};
use godot::prelude::*;
use parking_lot::Mutex;
use prowl_core::agent::locomotion::MapKind;
use std::time::Instant;

pub fn empty_mask(mask: u32) -> Option<String> {
    (mask == 0)
        .then(|| "collision_mask is empty, so it finds nothing. Tick the level's layer.".to_owned())
}

/// For a node that a character carries. A transform passes only from a parent of the same dimension.
pub fn left_behind<D: Geometry>(node: &Node) -> Option<String> {
    let parent =
        node.get_parent().filter(|parent| node_from::<D::Spatial>(id_of(parent)).is_none())?;
    let is_misplaced = parent.is_class(if D::IS_3D { "Node2D" } else { "Node3D" })
        || carrier_of::<ThreeD>(node).is_some()
        || carrier_of::<TwoD>(node).is_some();
    is_misplaced.then(|| {
        format!("Its parent is not a Node{0}, so it does not move with it. Make it a child of a {0} character.", D::SUFFIX)
    })
}

/// `members` names what belongs in the group.
pub fn missing_group(node: &Node, group: &StringName, members: &str) -> Option<String> {
    let exists = node.get_tree().has_group(group)
        || ProjectSettings::singleton().has_setting(&format!("global_group/{group}"))
        || in_editor() && is_in_some_scene(group);
    (!exists).then(|| {
        format!(
            "There is no group \"{group}\". Add {members} to it, or, if a script does that, declare it in Project Settings > Globals > Groups."
        )
    })
}

/// A guard's own scene has no player in it, but the editor keeps a list of every scene's groups.
fn is_in_some_scene(group: &StringName) -> bool {
    static LISTED: Mutex<(Option<Instant>, Vec<String>)> = Mutex::new((None, Vec::new()));
    let (read_at, groups) = &mut *LISTED.lock();
    if read_at.is_none_or(|then| then.elapsed().as_secs_f64() > WATCH_INTERVAL) {
        *read_at = Some(Instant::now());
        *groups = read_scene_groups().unwrap_or_default();
    }
    groups.contains(&group.to_string())
}

fn read_scene_groups() -> Option<Vec<String>> {
    let folder = EditorInterface::singleton().get_editor_paths()?.get_project_settings_dir();
    let path = folder.get_base_dir().path_join("scene_groups_cache.cfg");
    let mut file = ConfigFile::new_gd();
    if !FileAccess::file_exists(&path) || file.load(&path) != godot::global::Error::OK {
        return None;
    }
    let groups_of = |scene: &GString| file.get_value(scene, "groups").try_to::<VarArray>().ok();
    let lists: Vec<_> = file.get_sections().as_slice().iter().filter_map(groups_of).collect();
    Some(lists.iter().flat_map(|list| list.iter_shared()).map(|group| group.to_string()).collect())
}

/// The warning for a node whose world has none of the `kinds` of map that it serves.
///
/// A level scene holds its map, and a prop's own scene need not, so in the editor a prop gets no warning.
pub fn missing_map_warning<D: Dimension>(node: &Node, kinds: &[MapKind]) -> Option<String> {
    let is_prop = in_editor()
        && node.get_tree().get_edited_scene_root().is_some_and(|root| {
            root.is_class(&format!("CollisionObject{}", D::SUFFIX))
                || root.get_path() == node.get_path()
        });
    let has_map =
        kinds.iter().any(|&kind| find_map::<D>(kind, None, D::space_around(node), node).is_some());
    (!is_prop && !has_map).then(|| missing_map_advice::<D>(kinds[0]))
}
