//! What a `PerceptionTarget` changes about how its parent is seen and heard.

use super::hidden::is_hidden;
use super::teams::RosterEntry;
use crate::bridge::space::Space;
use crate::class::{Instance, Shared, WatchedList, node_from, table};
use crate::scene::{
    Dimension, Lights, ShadowSource, Subject, furthest_point, node_in_tree, own_body,
};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::glam::Vec3;
use prowl_core::perception::brightness;
use prowl_core::perception::sight::{MAX_SAMPLE_POINTS, Target};
use std::cell::Cell;
use std::rc::Rc;

pub struct AppearanceSettings {
    pub visibility: f64,
    pub team: StringName,
    pub priority: i64,
    pub suspicion_scale: f64,
    pub is_evidence: bool,
    pub evidence_severity: f64,
    pub sample_points: WatchedList<Node>,
    pub affected_by_light: bool,
    pub ambient_light: f64,
    pub shadow_source: ShadowSource,
    pub shadow_mask: u32,
}

impl Default for AppearanceSettings {
    fn default() -> Self {
        Self {
            visibility: 1.0,
            team: StringName::default(),
            priority: 0,
            suspicion_scale: 1.0,
            is_evidence: false,
            evidence_severity: 1.0,
            sample_points: WatchedList::default(),
            affected_by_light: false,
            ambient_light: 0.1,
            shadow_source: ShadowSource::default(),
            shadow_mask: u32::MAX,
        }
    }
}

#[derive(Default)]
pub struct AppearanceNode {
    pub settings: AppearanceSettings,
    /// The parent, while it is in the tree.
    parent: Option<NodeId>,
    /// The parent that it last had in the tree, until it is taken from that.
    pub subject: Option<NodeId>,
    roster_entry: RosterEntry,
    /// Keeps alive the space whose lights it last asked for, in whichever dimension.
    lit_space: Cell<Option<Rc<dyn std::any::Any>>>,
}

table!(AppearanceNode);

impl AppearanceNode {
    pub fn parent(&self) -> Option<NodeId> {
        self.parent
    }

    pub fn set_parent(&mut self, parent: Option<NodeId>) {
        if std::mem::replace(&mut self.parent, parent) != parent {
            self.lit_space.set(None);
        }
    }

    /// Lists the parent among its team's members. `node` is the `PerceptionTarget` itself.
    pub fn update_roster(&mut self, node: NodeId) {
        self.roster_entry.set(node, self.parent, team_number(&self.settings.team));
    }

    /// The `PerceptionTarget` of a node. There can be several while a new one replaces an old one.
    pub fn of(node: NodeId) -> Option<Shared<Self>> {
        Self::all().newest_child_of(node)
    }
}

impl Instance<AppearanceNode> {
    pub fn light_level<D: Dimension>(&self) -> Option<f32> {
        let appearance = self.get();
        let id = appearance.parent?;
        let parent = node_from::<D::Spatial>(id)?;
        let space = Space::<D>::of(&parent);
        appearance.lit_space.set(Some(space.clone()));
        let (lights, physics) = &mut *space.lights().borrow_mut();
        if !physics.open_for("get_light_level", &self.warnings) {
            return None;
        }
        let ends = node_from(id).filter(|_| D::IS_3D).and_then(|body| {
            furthest_point::<D>(&body, Vec3::Y).zip(furthest_point::<D>(&body, Vec3::NEG_Y))
        });
        let point = ends.map_or(D::position(&parent), |(top, bottom)| top.midpoint(bottom));
        let AppearanceSettings { ambient_light, shadow_source, shadow_mask, .. } =
            appearance.settings;
        let body = own_body::<D>(&parent);
        let ambient = ambient_light as f32;
        let subject = Subject { node: &parent, point, body, ambient, shadow_source, shadow_mask };
        Some(brightness(lights.light_on(&subject, physics)))
    }
}

/// Core's number for a team. It is 0 for no team.
pub fn team_number(team: &StringName) -> u32 {
    if team.is_empty() { 0 } else { team.hash_u32().max(1) }
}

/// The team of the nearest of these nodes that has a `PerceptionTarget`.
pub fn team_among(lineage: &[NodeId]) -> u32 {
    let nearest = lineage.iter().find_map(|&node| AppearanceNode::of(node));
    nearest.map_or(0, |appearance| team_number(&appearance.get().settings.team))
}

/// Applies the target's `PerceptionTarget`, if it has one.
pub fn apply_appearance<D: Dimension>(target: &mut Target) {
    target.visibility = 1.0;
    target.light = 1.0;
    target.team = 0;
    target.is_hidden = is_hidden(&target.lineage);
    let Some(appearance) = AppearanceNode::of(target.id()) else { return };
    let settings = &appearance.get().settings;
    target.light =
        settings.affected_by_light.then(|| appearance.light_level::<D>()).flatten().unwrap_or(1.0);
    target.visibility = settings.visibility as f32;
    target.team = team_number(&settings.team);
    let listed = settings.sample_points.ids();
    let nodes = listed.iter().filter_map(|&id| node_in_tree::<D>(id));
    let points: Vec<_> = nodes.take(MAX_SAMPLE_POINTS).map(|node| D::position(&node)).collect();
    if !points.is_empty() {
        target.set_points(points);
    }
}
