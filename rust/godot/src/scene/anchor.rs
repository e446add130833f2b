//! Moves a waypoint with the scene that it is in.
//!
//! A `ProwlRoute` is a plain `Node`, so Godot takes its children's transforms for global ones. Each waypoint
//! therefore records the transform of its *anchor*, the nearest ancestor that has one, and is moved when that changes.

use super::Dimension;
use crate::class::{ancestors, id_of, in_editor, node_from};
use godot::classes::{ClassDb, PackedScene, ResourceLoader};
use godot::prelude::*;
use prowl_core::glam::Affine3A;

/// The metadata in which a waypoint keeps its anchor's transform, so that this is saved and duplicated with it.
const RECORD: &str = "_prowl_anchor";
/// How many of a node's children are looked at to tell whether it is a guard's character.
const MAX_SIBLINGS: i32 = 32;

/// A node's global transform as the engine has it, so that no change of the ground scale counts as a move.
fn transform_of<D: Dimension>(node: &Gd<D::Spatial>) -> Affine3A {
    if D::IS_3D {
        return D::global_transform(node);
    }
    D::unsquash().inverse() * D::global_transform(node) * D::unsquash()
}

/// Whether a node is a guard's character.
pub fn has_guard(node: &Gd<Node>) -> bool {
    let mut children =
        (0..node.get_child_count().min(MAX_SIBLINGS)).filter_map(|index| node.get_child(index));
    children.any(|child| child.is_class("ProwlGuard"))
}

/// The transform that a scene's root has in its own file.
fn saved_transform_of<D: Dimension>(root: &Gd<D::Spatial>) -> Option<Affine3A> {
    let path = root.upcast_ref::<Node>().get_scene_file_path();
    if path.is_empty() {
        return None;
    }
    let state =
        ResourceLoader::singleton().load(&path)?.try_cast::<PackedScene>().ok()?.get_state()?;
    let mut stand_in = ClassDb::singleton()
        .instantiate(&format!("Node{}", D::SUFFIX))
        .try_to::<Gd<Node>>()
        .ok()?;
    for index in 0..state.get_node_property_count(0) {
        let name = state.get_node_property_name(0, index);
        if ["transform", "position", "rotation", "scale"].iter().any(|known| name == *known) {
            stand_in.set(&name, &state.get_node_property_value(0, index));
        }
    }
    let saved = stand_in.get("transform");
    stand_in.free();
    Some(D::unsquash().inverse() * D::transform_from_variant(&saved)? * D::unsquash())
}

pub struct Anchor<D: Dimension> {
    node: Gd<D::Spatial>,
    /// The anchor's transform when the waypoint was last placed.
    transform: Affine3A,
    /// Where the waypoint was put then, and where that is in the anchor's space.
    placed: Affine3A,
    local: Affine3A,
    /// The waypoint was made by a script, for a guard's own route. It may yet be given an owner.
    is_unowned: bool,
}

impl<D: Dimension> Anchor<D> {
    /// Finds the anchor of a waypoint that has entered the tree. A route under a guard does not go along with that.
    pub fn of(waypoint: &Gd<D::Spatial>) -> Option<Self> {
        let own = waypoint.upcast_ref::<Node>();
        let mut above =
            ancestors(own).filter(|node| node_from::<D::Spatial>(id_of(node)).is_some()).peekable();
        let is_on_guard = above.next_if(has_guard).is_some();
        let node = node_from::<D::Spatial>(id_of(&above.next()?))?;
        let placed = transform_of::<D>(waypoint);
        let recorded = Self::recorded(own).or_else(|| Self::when_drawn(own, &node));
        let transform = recorded.unwrap_or_else(|| {
            if is_on_guard { transform_of::<D>(&node) } else { Affine3A::IDENTITY }
        });
        let anchor = Self {
            node,
            transform,
            placed,
            local: transform.inverse() * placed,
            is_unowned: is_on_guard && recorded.is_none(),
        };
        if !anchor.is_unowned {
            anchor.record(waypoint);
        }
        Some(anchor)
    }

    fn recorded(waypoint: &Node) -> Option<Affine3A> {
        let numbers = waypoint
            .has_meta(RECORD)
            .then(|| waypoint.get_meta(RECORD))?
            .try_to::<PackedFloat32Array>()
            .ok()?;
        Some(Affine3A::from_cols_array(numbers.as_slice().try_into().ok()?))
    }

    fn record(&self, waypoint: &Gd<D::Spatial>) {
        let numbers = PackedFloat32Array::from(self.transform.to_cols_array());
        waypoint.clone().upcast_mut::<Node>().set_meta(RECORD, &numbers.to_variant());
    }

    /// For a waypoint that was saved without a record: the anchor's transform while its scene was open in the editor.
    fn when_drawn(waypoint: &Node, anchor: &Gd<D::Spatial>) -> Option<Affine3A> {
        let owner = waypoint.get_owner()?;
        let now = transform_of::<D>(anchor);
        let is_edited =
            in_editor() && waypoint.get_tree().get_edited_scene_root().as_ref() == Some(&owner);
        let root = node_from::<D::Spatial>(id_of(&owner)).filter(|_| !is_edited);
        let Some(root) = root.filter(|root| transform_of::<D>(root) != Affine3A::IDENTITY) else {
            return Some(now);
        };
        Some(
            saved_transform_of::<D>(&root).unwrap_or_default()
                * transform_of::<D>(&root).inverse()
                * now,
        )
    }

    /// Whether the waypoint is to be left where it is until the next tick.
    pub fn may_get_owner(&self) -> bool {
        self.is_unowned
    }

    /// Whether `follow` has anything to do.
    pub fn is_stale(&self) -> bool {
        self.is_unowned || transform_of::<D>(&self.node) != self.transform
    }

    /// The transform that the waypoint has to be given, if its anchor has moved. Apply it with nothing borrowed.
    pub fn follow(&mut self, waypoint: &Gd<D::Spatial>) -> Option<Affine3A> {
        let own = waypoint.upcast_ref::<Node>();
        if std::mem::take(&mut self.is_unowned) {
            self.transform = Self::when_drawn(own, &self.node).unwrap_or(self.transform);
            self.local = self.transform.inverse() * self.placed;
            self.record(waypoint);
        }
        let now = transform_of::<D>(&self.node);
        if now == self.transform || !now.is_finite() || !now.matrix3.determinant().is_normal() {
            return None;
        }
        let before = std::mem::replace(&mut self.transform, now);
        self.record(waypoint);
        let current = transform_of::<D>(waypoint);
        if !current.abs_diff_eq(self.placed, 1e-3) {
            // The game has moved the waypoint too. If that fits the anchor's move, it has allowed for that itself.
            let has_followed = current.translation.distance((now * self.local).translation)
                < current.translation.distance(self.placed.translation) / 100.0;
            self.local = if has_followed { now } else { before }.inverse() * current;
        }
        self.placed = now * self.local;
        Some(D::unsquash() * self.placed * D::unsquash().inverse()).filter(Affine3A::is_finite)
    }
}
