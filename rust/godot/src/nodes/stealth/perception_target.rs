use crate::bridge::sight::{AppearanceNode, SightSpace, team_members};
use crate::bridge::{Space, simulation};
use crate::class::rules::{Any, LAYERS_3D, Named, Within};
use crate::class::{
    Behaviour, EnumValue, Instance, Lifecycle, NodeList, Shared, Table, class_enum, id_of,
    node_from, properties,
};
use crate::nodes::{Paths, Persists, node_class};
use crate::scene::{Dimension, ShadowSource as Source, ThreeD, TwoD};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::save;

/// Makes its parent harder to see: in the dark, in disguise, or not at all by its own team.
///
/// Make it a child of a 2D or 3D target. A target without one is fully visible and on no team.
#[derive(GodotClass)]
#[class(tool, base = Node)]
pub struct PerceptionTarget {
    state: Shared<AppearanceNode>,
    base: Base<Node>,
}

class_enum!(PerceptionTarget.ShadowSource {
    /// Colliders shade it from every lamp.
    COLLIDERS = Source::Colliders,
    /// Only lights with shadows on cast any. In 2D only occluders do, and a `CanvasModulate` gives the
    /// ambient light.
    RENDERED = Source::Rendered,
});

impl Instance<AppearanceNode> {
    /// Passes on its team and whether its parent is evidence.
    fn update_core(&self) {
        self.get_mut().update_roster(self.id());
        let Some(subject) = self.get().subject else { return };
        let is_evidence = self.get().settings.is_evidence;
        team_members().forget();
        simulation().set_evidence(subject, self.id(), is_evidence);
    }

    fn shadow_source(&self) -> EnumValue<ShadowSource> {
        EnumValue::new(self.get().settings.shadow_source as i64)
    }

    fn set_shadow_source(&self, source: EnumValue<ShadowSource>) {
        self.get_mut().settings.shadow_source =
            [Source::Colliders, Source::Rendered][source.0 as usize];
    }
}

/// The detectors that have detected a target. `None` if it is not of this dimension, or its world has no detector.
fn observers_of<D: Dimension>(target: NodeId) -> Option<Vec<NodeId>> {
    let space = Space::<D>::find(D::space_of(&node_from(target)?))?;
    Some(space.part::<SightSpace<D>>()?.observers_of(target))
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

    /// The most that any `AlertSystem` suspects the parent, from 0 to 1: what the player's meter shows.
    #[func]
    fn get_highest_suspicion(&self) -> f64 {
        let Some(parent) = self.state.get().parent() else { return 0.0 };
        simulation().highest_suspicion_of(parent)
    }

    /// The detectors that have detected the parent.
    #[func]
    fn get_observers(&self) -> Array<Gd<Node>> {
        let parent = self.state.get().parent();
        let observers = parent.and_then(|parent| {
            observers_of::<ThreeD>(parent).or_else(|| observers_of::<TwoD>(parent))
        });
        observers.into_iter().flatten().filter_map(node_from).collect()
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
    "Suspicion" {
        /// Of several targets in sight, a guard goes for the one with the highest.
        priority: i64 = Any;
        /// Multiplies how fast the sight of it raises suspicion: a disguise. At 0 it raises none.
        suspicion_scale: f64 = Within::positive(2.0, "");
        /// A body or a forced door. Each squad of `ProwlGuard`s notices it once and examines it, and nobody
        /// chases it. It needs no group.
        is_evidence: bool = Any;
        /// Scales the search that follows when it is found as evidence. Under 0.5, a guard only walks over and
        /// remarks `ODD`, and its squad stays calm.
        evidence_severity: f64 = Within::positive(4.0, "");
    }
    "Light" {
        /// Multiplies how well it is seen by `get_light_level`.
        affected_by_light: bool = Any;
        /// The light level where no lamp reaches. In 3D, the `Environment`'s ambient light replaces it if that is brighter.
        ambient_light: f64 = Within::new(0.0, 1.0, "");
        /// What keeps light off it.
        shadow_source(custom): EnumValue<ShadowSource> = Named;
        /// The layers whose colliders cast shadows on it, in 2D or in 3D.
        shadow_mask: u32 = LAYERS_3D;
    }
}
node_class!(PerceptionTarget<AppearanceNode>: Node, NodeNotification);

impl Behaviour for AppearanceNode {
    type Node = Node;

    const IS_FOUND_BY_PARENT: bool = true;

    fn table() -> Option<&'static Table<Self>> {
        Some(Self::all())
    }

    fn on_lifecycle(this: &Shared<Self>, _event: Lifecycle) {
        let parent = this.as_node().get_parent().filter(|_| this.is_in_tree());
        let parent = parent.map(|parent| id_of(&parent));
        if this.get().parent() != parent {
            let mut appearance = this.get_mut();
            appearance.set_parent(parent);
            appearance.subject = parent.or(appearance.subject);
            drop(appearance);
            Self::on_settings_changed(this);
        }
    }

    fn on_unparented(this: &Shared<Self>) {
        let subject = this.get_mut().subject.take();
        if let Some(subject) = subject {
            simulation().set_evidence(subject, this.id(), false);
        }
    }

    fn on_settings_changed(this: &Shared<Self>) {
        this.update_core();
    }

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

impl Persists for Instance<AppearanceNode> {
    fn save(&self, _: &Paths) -> save::Saved {
        let target = save::Target { is_evidence: self.get().settings.is_evidence };
        save::Saved { target: Some(target), ..save::Saved::default() }
    }

    fn load(&self, saved: &save::Saved, _: &Paths) -> bool {
        let Some(saved) = &saved.target else { return false };
        self.get_mut().settings.is_evidence = saved.is_evidence;
        self.update_core();
        true
    }
}
