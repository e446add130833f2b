//! Draws the layouts of the edited scene's 2D nodes, selected or not, as the editor does collision shapes.

use super::layouts::Layout;
use crate::class::{id_of, node_from};
use crate::scene::drawing::Overlay;
use crate::scene::{TwoD, tree_revision};
use godot::classes::EditorInterface;
use godot::prelude::*;
use prowl_core::base::NodeId;

#[derive(Default)]
pub struct Outlines {
    shown: Vec<(NodeId, Overlay)>,
    /// The tree's revision when `shown` was listed.
    listed_at: Option<u64>,
}

impl Outlines {
    pub fn update(&mut self) {
        if self.listed_at.replace(tree_revision()) != Some(tree_revision()) {
            let root = EditorInterface::singleton().get_edited_scene_root();
            let below = root
                .iter()
                .map(|root| root.find_children_ex("*").type_("Node2D").owned(false).done());
            let nodes = Vec::from_iter(below)
                .into_iter()
                .flat_map(|nodes| Vec::from_iter(nodes.iter_shared()));
            // A detector is left out, because it draws its own cone.
            let is_drawn =
                |node: &Gd<Node>| Layout::exists_for(node) && !node.is_class("FovDetector2D");
            self.shown = nodes
                .chain(root)
                .filter(is_drawn)
                .map(|node| (id_of(&node), Overlay::default()))
                .collect();
        }
        for (id, overlay) in &mut self.shown {
            match node_from::<Node2D>(*id).filter(|node| node.is_visible_in_tree()) {
                Some(node) => overlay.show::<TwoD>(&node, Layout::of::<TwoD>(&node).sketch),
                None => overlay.hide(),
            }
        }
    }
}
