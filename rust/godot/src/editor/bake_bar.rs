//! Shows a map's Bake button and its progress, in the toolbar of the 2D or the 3D editor.

use crate::bridge::hordes::reserve_horde_meshes;
use crate::bridge::maps::{MapNode, SideMapNode};
use crate::bridge::simulation;
use crate::class::{Shared, id_of};
use crate::scene::Dimension;
use godot::classes::control::SizeFlags;
use godot::classes::editor_plugin::CustomControlContainer;
use godot::classes::{
    Button, EditorInterface, EditorPlugin, EditorUndoRedoManager, HBoxContainer, ProgressBar,
};
use godot::prelude::*;
use prowl_core::simulation::Simulation;

/// A map that the button can bake.
enum Bakeable<D: Dimension> {
    Mesh(Shared<MapNode<D>>),
    Side(Shared<SideMapNode>),
}

impl<D: Dimension> Bakeable<D> {
    fn of(node: &Gd<Node>) -> Option<Self> {
        let side = || SideMapNode::all().find(id_of(node)).filter(|_| !D::IS_3D).map(Self::Side);
        MapNode::<D>::all().find(id_of(node)).map(Self::Mesh).or_else(side)
    }

    fn node(&self) -> Gd<Node> {
        match self {
            Self::Mesh(map) => map.node.clone().upcast(),
            Self::Side(map) => map.node.clone().upcast(),
        }
    }

    fn set_recording(&self, is_recording: bool) {
        match self {
            Self::Mesh(map) => map.get_mut().settings.is_recording = is_recording,
            Self::Side(map) => map.get_mut().is_recording = is_recording,
        }
    }

    fn is_in_tree(&self) -> bool {
        match self {
            Self::Mesh(map) => map.is_in_tree(),
            Self::Side(map) => map.is_in_tree(),
        }
    }

    /// The share that is done, or `None` at the end.
    fn progress(&self) -> Option<f64> {
        match self {
            Self::Mesh(map) => {
                map.is_baking().then(|| map.get_mut().with_map(|map| map.progress()))
            }
            Self::Side(map) => map.is_baking().then(|| {
                let [floors, _, _, linked] = map.statistics().unwrap_or_default();
                linked as f64 / floors.max(1) as f64
            }),
        }
    }

    fn bake(&self) -> Option<Gd<Resource>> {
        match self {
            Self::Mesh(map) => map.bake().map(Gd::upcast),
            Self::Side(map) => map.bake().map(Gd::upcast),
        }
    }
}

pub struct BakeBar<D: Dimension> {
    row: Gd<HBoxContainer>,
    /// The Bake button. It stays pressed while the bake runs, and a second press cancels the bake.
    button: Gd<Button>,
    progress: Gd<ProgressBar>,
    baking: Option<Bakeable<D>>,
}

impl<D: Dimension> BakeBar<D> {
    /// The editor's toolbar for this dimension.
    const TOOLBAR: CustomControlContainer = if D::IS_3D {
        CustomControlContainer::SPATIAL_EDITOR_MENU
    } else {
        CustomControlContainer::CANVAS_EDITOR_MENU
    };

    pub fn new(plugin: &mut EditorPlugin) -> Self {
        let mut row = HBoxContainer::new_alloc();
        let mut button = Button::new_alloc();
        let mut progress = ProgressBar::new_alloc();
        button.set_name(&format!("ProwlBake{}", D::SUFFIX));
        button.set_toggle_mode(true);
        button.set_theme_type_variation("FlatButton");
        button.set_button_icon(
            EditorInterface::singleton()
                .get_editor_theme()
                .and_then(|theme| theme.get_icon("Bake", "EditorIcons"))
                .as_ref(),
        );
        button.set_tooltip_text(
            "Bakes the whole level into baked_data, so that the game starts sooner.",
        );
        progress.set_custom_minimum_size(
            Vector2::RIGHT * 120.0 * EditorInterface::singleton().get_editor_scale(),
        );
        progress.set_v_size_flags(SizeFlags::SHRINK_CENTER);
        row.add_child(&button);
        row.add_child(&progress);
        row.hide();
        plugin.add_control_to_container(Self::TOOLBAR, &row);
        Self { row, button, progress, baking: None }
    }

    pub fn remove(mut self, plugin: &mut EditorPlugin) {
        self.stop();
        plugin.remove_control_from_container(Self::TOOLBAR, &self.row);
        self.row.free();
    }

    /// Starts, follows or cancels the bake, as the button says. When a bake has just ended, returns
    /// its map and its data.
    pub fn update(&mut self, edited: Option<&Gd<Node>>) -> Option<(Gd<Node>, Gd<Resource>)> {
        let selected = edited.and_then(Bakeable::<D>::of);
        let is_selected = selected.is_some();
        let mut finished = None;
        match &self.baking {
            None if self.button.is_pressed() && is_selected => {
                reserve_meshes::<D>();
                self.baking = selected.inspect(|map| map.set_recording(true));
            }
            Some(map) if self.button.is_pressed() && map.is_in_tree() => {
                if let Some(share) = map.progress() {
                    self.progress.set_as_ratio(share);
                } else {
                    finished = map.bake().map(|bake| (map.node(), bake));
                    self.stop();
                }
            }
            _ => self.stop(),
        }
        self.row.set_visible(is_selected || self.baking.is_some());
        self.progress.set_visible(self.baking.is_some());
        self.button.set_text(if self.baking.is_some() { "Cancel Bake" } else { "Bake" });
        finished
    }

    fn stop(&mut self) {
        if let Some(map) = self.baking.take() {
            map.set_recording(false);
        }
        self.button.set_pressed_no_signal(false);
        self.progress.set_as_ratio(0.0);
    }
}

/// Agents and hordes have no ticks in the editor, and the bake has to hold a mesh for each of their sizes.
fn reserve_meshes<D: Dimension>() {
    reserve_horde_meshes::<D>();
    let Simulation { agents, spaces, .. } = &mut *simulation();
    agents.reserve_meshes(spaces);
}

/// Stores a finished bake in its map, as one undo step. If the map's old bake has a file of its
/// own, the new data goes into that file.
pub fn commit(mut history: Gd<EditorUndoRedoManager>, map: &Gd<Node>, bake: &Gd<Resource>) {
    let old = map.get("baked_data").try_to::<Gd<Resource>>().ok();
    let (object, property, value): (Gd<Object>, _, _) = match old.filter(has_own_file) {
        Some(file) => (file.upcast(), "data", bake.get("data")),
        None => (map.clone().upcast(), "baked_data", bake.to_variant()),
    };
    history.create_action_ex(&format!("Bake {}", map.get_name())).custom_context(map).done();
    history.force_fixed_history();
    history.add_undo_property(&object, property, &object.get(property));
    history.add_do_property(&object, property, &value);
    history.commit_action();
}

fn has_own_file(resource: &Gd<Resource>) -> bool {
    let path = resource.get_path();
    !path.is_empty() && !path.contains("::")
}
