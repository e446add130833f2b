use super::lights::Lights;
use crate::class::rules::{Any, Within};
use crate::class::{Behaviour, ByParent, Instance, Lifecycle, Shared, node_class, properties};
use crate::engine::{
    Dimension, NodeList, ThreeD, TwoD, WatchedList, furthest_point, id_of, node_from, own_body,
};
use crate::sight::observers_of;
use godot::prelude::*;
use prowl_core::NodeId;
use prowl_core::glam::Vec3;
use prowl_core::sight::{MAX_SAMPLE_POINTS, Target};
use std::cell::RefCell;
use std::rc::Rc;

/// Makes its parent harder to see: in the dark, in disguise, or not at all by its own team.
///
/// Make it a child of a 2D or 3D target. A target without one is fully visible and on no team.
#[derive(GodotClass)]
#[class(tool, base = Node)]
pub struct PerceptionTarget {
    state: Shared<Perception>,
    base: Base<Node>,
}

#[godot_api]
impl PerceptionTarget {
    /// The light on the parent's middle, from 0 to 1: what a light gem shows. It casts rays now.
    #[func]
    fn get_light_level(&self) -> f64 {
        self.state
            .light_level::<ThreeD>()
            .or_else(|| self.state.light_level::<TwoD>())
            .unwrap_or(0.0)
            .into()
    }

    /// The detectors that have detected the parent.
    #[func]
    fn get_observers(&self) -> Array<Gd<Node>> {
        let parent = self.state.get().parent;
        parent
            .into_iter()
            .flat_map(|id| [observers_of::<ThreeD>(id), observers_of::<TwoD>(id)])
            .flatten()
            .filter_map(node_from)
            .collect()
    }
}

properties! { PerceptionTarget;
    "" {
        /// Multiplies how well it is seen; 0 is invisible.
        visibility: f64 = Within::new(0.0, 1.0, "");
        /// Detectors on the same team neither see nor hear it. Empty matches none.
        team: StringName = Any;
        /// Up to 64 nodes, such as bone attachments, to look for in place of the automatic points.
        sample_points: NodeList<Node> = Any;
    }
    "Light" {
        /// Multiplies how well it is seen by `get_light_level`.
        affected_by_light: bool = Any;
        /// The light level where no lamp reaches.
        ambient_light: f64 = Within::new(0.0, 1.0, "");
    }
}
node_class!(PerceptionTarget: Node, NodeNotification);

thread_local!(static PERCEPTIONS: RefCell<ByParent<Perception>> = RefCell::default());

struct Settings {
    visibility: f64,
    team: StringName,
    sample_points: WatchedList<Node>,
    affected_by_light: bool,
    ambient_light: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            visibility: 1.0,
            team: StringName::default(),
            sample_points: WatchedList::default(),
            affected_by_light: false,
            ambient_light: 0.1,
        }
    }
}

#[derive(Default)]
struct Perception {
    settings: Settings,
    parent: Option<NodeId>,
    /// Keeps its world's list of lights alive.
    lights: Option<Rc<dyn std::any::Any>>,
}

impl Behaviour for Perception {
    type Node = Node;

    fn on_lifecycle(this: &Shared<Self>, _event: Lifecycle) {
        let parent =
            this.as_node().get_parent().filter(|_| this.is_in_tree()).map(|parent| id_of(&parent));
        let old = std::mem::replace(&mut this.get_mut().parent, parent);
        PERCEPTIONS.with_borrow_mut(|all| all.reparent(this, old, parent));
        this.get_mut().lights.take_if(|_| parent.is_none());
    }

    fn on_settings_changed(_this: &Shared<Self>) {}

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        let is_placed = this
            .as_node()
            .get_parent()
            .is_some_and(|parent| parent.is_class("Node3D") || parent.is_class("Node2D"));
        Vec::from_iter((!is_placed).then(|| {
            "Its parent is not a 2D or 3D node. Make it a child of the target.".to_owned()
        }))
    }
}

impl Instance<Perception> {
    fn light_level<D: Dimension>(&self) -> Option<f32> {
        let id = self.get().parent?;
        let parent = node_from::<D::Spatial>(id)?;
        let lights = Lights::<D>::of(D::space_of(&parent), &self.as_node().get_tree());
        self.get_mut().lights = Some(lights.clone());
        lights.space.borrow_mut().open_for("get_light_level", &self.warnings).then_some(())?;
        let ends = node_from(id).and_then(|body| {
            furthest_point::<D>(&body, Vec3::Y).zip(furthest_point::<D>(&body, Vec3::NEG_Y))
        });
        let point = ends
            .filter(|_| D::IS_3D)
            .map_or(D::position(&parent), |(top, bottom)| top.midpoint(bottom));
        Some(
            (self.get().settings.ambient_light as f32
                + lights.level_at(point, own_body::<D>(&parent)))
            .clamp(0.0, 1.0),
        )
    }
}

fn perception_on(node: NodeId) -> Option<Shared<Perception>> {
    PERCEPTIONS.with_borrow(|all| all.children_of(node).next())
}

/// 0 for no team.
pub fn team_number(team: &StringName) -> u32 {
    if team.is_empty() { 0 } else { team.hash_u32().max(1) }
}

/// The team of the nearest of these nodes that has a `PerceptionTarget`.
pub fn team_among(mut lineage: impl Iterator<Item = NodeId>) -> u32 {
    lineage
        .find_map(perception_on)
        .map_or(0, |perception| team_number(&perception.get().settings.team))
}

/// Applies the target's `PerceptionTarget`, if it has one.
pub fn dress_target<D: Dimension>(target: &mut Target) {
    (target.visibility, target.light, target.team) = (1.0, 1.0, 0);
    let Some(perception) = perception_on(target.id()) else { return };
    let is_lit = perception.get().settings.affected_by_light;
    target.light = is_lit.then(|| perception.light_level::<D>()).flatten().unwrap_or(1.0);
    let settings = &perception.get().settings;
    (target.visibility, target.team) = (settings.visibility as f32, team_number(&settings.team));
    let listed = settings.sample_points.ids();
    let nodes = listed
        .iter()
        .filter_map(|&id| node_from::<D::Spatial>(id))
        .filter(|node| node.upcast_ref::<Node>().is_inside_tree());
    let points: Vec<_> = nodes.take(MAX_SAMPLE_POINTS).map(|node| D::position(&node)).collect();
    if !points.is_empty() {
        target.set_points(points);
    }
}
