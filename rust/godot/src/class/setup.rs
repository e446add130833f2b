//! The set-up mistakes that several classes share, and the editor's warning sign.

use crate::engine::ticker::{Enrolment, Phase, Ticked};
use crate::engine::{Geometry, ThreeD, TwoD, carrier_of, id_of, in_editor, node_from};
use godot::classes::{ConfigFile, EditorInterface, FileAccess, ProjectSettings};
use godot::prelude::*;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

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
    thread_local! {
        static LISTED: RefCell<(Option<std::time::Instant>, Vec<String>)> = RefCell::default();
    }
    LISTED.with_borrow_mut(|(read_at, groups)| {
        if read_at.is_none_or(|then| then.elapsed().as_secs_f64() > WarningWatch::INTERVAL) {
            (*read_at, *groups) =
                (Some(std::time::Instant::now()), read_scene_groups().unwrap_or_default());
        }
        groups.contains(&group.to_string())
    })
}

fn read_scene_groups() -> Option<Vec<String>> {
    let folder = EditorInterface::singleton().get_editor_paths()?.get_project_settings_dir();
    let (path, mut file) =
        (folder.get_base_dir().path_join("scene_groups_cache.cfg"), ConfigFile::new_gd());
    (FileAccess::file_exists(&path) && file.load(&path) == godot::global::Error::OK)
        .then_some(())?;
    let groups_of = |scene: &GString| file.get_value(scene, "groups").try_to::<VarArray>().ok();
    let lists: Vec<_> = file.get_sections().as_slice().iter().filter_map(groups_of).collect();
    Some(lists.iter().flat_map(|list| list.iter_shared()).map(|group| group.to_string()).collect())
}

/// Keeps the editor's warning sign true. Most causes lie in other nodes, which give no notice.
pub struct WarningWatch {
    node: Gd<Node>,
    shown: RefCell<Variant>,
    wait: Cell<f64>,
    _enrolment: Enrolment,
}

impl WarningWatch {
    const INTERVAL: f64 = 0.5;

    pub fn start(node: Gd<Node>) -> Rc<Self> {
        Rc::new_cyclic(|watch| Self {
            node,
            shown: RefCell::new(PackedStringArray::new().to_variant()),
            wait: Cell::new(0.0),
            _enrolment: Enrolment::new::<Self>(Phase::Drawing, watch.clone()),
        })
    }
}

impl Ticked for WarningWatch {
    fn tick(self: Rc<Self>, delta: f64) {
        if self.wait.replace(self.wait.get() - delta) <= 0.0 {
            self.wait.set(Self::INTERVAL);
            let mut node = self.node.clone();
            let warnings = node.call("get_setup_warnings", &[]);
            if self.shown.replace(warnings.clone()) != warnings {
                node.update_configuration_warnings();
            }
        }
    }
}
