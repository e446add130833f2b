//! `ProwlServer.show_debug`: draws the nodes nearest the cursor, and explains the guard or the agent under it.

use crate::bridge::agents::AgentNode;
use crate::bridge::guards::GuardNode;
use crate::bridge::{Phase, Task, TaskHandle, shown_nodes};
use crate::class::{ancestors, describe, global, id_of, node_from};
use crate::nodes::NodeClass;
use crate::nodes::alert::AlertSystem;
use crate::nodes::climb::{LedgeDetector, LedgeDetector2D, VineClimber};
use crate::nodes::flank::{FlankTactic, FlankTactic2D};
use crate::nodes::guard::{ProwlGuard, ProwlRoute};
use crate::nodes::pursuit::{
    PlatformerAgent2D, PlatformerMap2D, PursuitAgent, PursuitAgent2D, PursuitMap, PursuitMap2D,
};
use crate::nodes::sight::{FovDetector, FovDetector2D};
use crate::scene::drawing::{Captions, cursor_in, on_screen, palette};
use crate::scene::{Dimension, ThreeD, TwoD, carrier_of, tree_revision};
use godot::prelude::*;
use prowl_core::base::{NodeId, OrderedSet};
use prowl_core::behaviour::AlertState;
use std::cell::RefCell;
use std::rc::Rc;

/// A class that can be drawn: its name, and what makes a node of it look again at whether it is shown.
type Class = (fn() -> String, fn(NodeId));

const fn class<C: NodeClass>() -> Class {
    (
        || C::class_id().to_string(),
        |node| {
            if let Some(state) = C::state_of(node) {
                state.settings_changed();
            }
        },
    )
}

/// `Selection` reads the first six by their position, so a new class goes at the end.
const CLASSES: &[Class] = &[
    class::<FovDetector>(),
    class::<FovDetector2D>(),
    class::<AlertSystem>(),
    class::<PursuitAgent>(),
    class::<PursuitAgent2D>(),
    class::<PlatformerAgent2D>(),
    class::<FlankTactic>(),
    class::<FlankTactic2D>(),
    class::<PursuitMap>(),
    class::<PursuitMap2D>(),
    class::<PlatformerMap2D>(),
    class::<LedgeDetector>(),
    class::<LedgeDetector2D>(),
    class::<VineClimber>(),
    class::<ProwlGuard>(),
    class::<ProwlRoute>(),
];

/// The most nodes of each class that are drawn. A cone costs dozens of rays a tick, so a whole crowd would stop the game.
const MAX_SHOWN: usize = 32;
/// Walking the tree and sorting by distance is too slow for every tick.
const TICKS_PER_CHOICE: u32 = 15;
/// Pixels between the cursor and the line from a guard's origin to its eye.
const HOVER_RADIUS: f32 = 48.0;

global!(fn running_switch() -> RefCell<Option<Rc<Switch>>>);

pub(super) fn is_debug_switch_on() -> bool {
    running_switch().borrow().is_some()
}

pub fn set_debug_switch(on: bool) {
    if on != is_debug_switch_on() {
        running_switch().replace(on.then(Switch::start));
        show(OrderedSet::default());
    }
}

fn show(nodes: OrderedSet<NodeId>) {
    let old = shown_nodes().replace(nodes.clone());
    for &node in old.symmetric_difference(&nodes) {
        CLASSES.iter().for_each(|(_, refresh)| refresh(node));
    }
}

struct Switch {
    selection: RefCell<Selection>,
    _task: TaskHandle,
}

#[derive(Default)]
struct Selection {
    /// The nodes of each of the classes.
    listed: [Vec<NodeId>; CLASSES.len()],
    listed_at: Option<u64>,
    ticks: u32,
    captions: Captions,
}

impl Switch {
    fn start() -> Rc<Self> {
        Rc::new_cyclic(|this| Self {
            selection: RefCell::default(),
            _task: TaskHandle::new::<Self>(Phase::Drawing, this.clone()),
        })
    }
}

impl Task for Switch {
    fn tick(self: Rc<Self>, _delta: f64) {
        let selection = &mut *self.selection.borrow_mut();
        if selection.ticks.is_multiple_of(TICKS_PER_CHOICE) {
            show(selection.choose());
        }
        selection.ticks = selection.ticks.wrapping_add(1);

        let [_, _, alerts, ..] = &selection.listed;
        for alert in in_tree(alerts).filter(|alert| shown_nodes().borrow().contains(&id_of(alert)))
        {
            if let Some((text, color)) = suspicion_of(&alert) {
                selection.captions.under(&guard_of(&alert), &text, color);
            }
        }
        if let Some(guard) = selection.hovered_guard() {
            let own = selection.detectors().filter(|eye| guard_of(eye) == guard);
            let mind = GuardNode::all().newest_child_of(id_of(&guard)).map(|mind| mind.explain());
            let doing = mind
                .or_else(|| account_of_agent::<ThreeD>(&guard))
                .or_else(|| account_of_agent::<TwoD>(&guard));
            let lines = Vec::from_iter(doing.into_iter().chain(own.map(|eye| account_of(&eye))));
            selection.captions.at_cursor(&guard, &lines.join("\n"));
        }
        selection.captions.finish();
    }
}

impl Selection {
    fn detectors(&self) -> impl Iterator<Item = Gd<Node>> {
        let [in_3d, in_2d, ..] = &self.listed;
        in_tree(in_3d).chain(in_tree(in_2d))
    }

    fn choose(&mut self) -> OrderedSet<NodeId> {
        if self.listed_at.replace(tree_revision()) != Some(tree_revision()) {
            let tree = godot::classes::Engine::singleton().get_main_loop();
            let root = tree.and_then(|tree| tree.try_cast::<SceneTree>().ok()?.get_root());
            self.listed = std::array::from_fn(|index| {
                let (name, _) = CLASSES[index];
                let found = root
                    .iter()
                    .map(|root| root.find_children_ex("*").type_(&name()).owned(false).done());
                found
                    .flat_map(|found| {
                        found.iter_shared().map(|node| id_of(&node)).collect::<Vec<_>>()
                    })
                    .collect()
            });
        }
        let mut chosen = OrderedSet::default();
        for listed in &self.listed {
            let mut nodes: Vec<_> = in_tree(listed).collect();
            // The bits of non-negative floats sort as the floats do.
            nodes.sort_by_cached_key(|node| {
                from_cursor(&guard_of(node)).unwrap_or(f32::MAX).to_bits()
            });
            chosen.extend(nodes.iter().take(MAX_SHOWN).map(id_of));
        }
        chosen
    }

    fn hovered_guard(&self) -> Option<Gd<Node>> {
        let miss = |eye: Gd<Node>| {
            let cursor = cursor_in(&eye.get_viewport()?);
            let head = on_screen(&eye)?;
            // Most are far from the cursor, and finding the guard is the slow part.
            let guard = (head.distance_to(cursor) < 8.0 * HOVER_RADIUS).then(|| guard_of(&eye))?;
            let feet = on_screen(&guard).unwrap_or(head);
            let nearest = godot::classes::Geometry2D::singleton()
                .get_closest_point_to_segment(cursor, head, feet);
            Some((nearest.distance_to(cursor), guard)).filter(|(miss, _)| *miss < HOVER_RADIUS)
        };
        let characters = self.listed[3..6]
            .iter()
            .flat_map(|agents| in_tree(agents))
            .map(|agent| guard_of(&agent));
        self.detectors()
            .chain(characters)
            .filter_map(miss)
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, guard)| guard)
    }
}

fn from_cursor(node: &Gd<Node>) -> Option<f32> {
    Some(on_screen(node)?.distance_to(cursor_in(&node.get_viewport()?)))
}

fn in_tree(nodes: &[NodeId]) -> impl Iterator<Item = Gd<Node>> {
    nodes.iter().filter_map(|&id| node_from::<Node>(id)).filter(|node| node.is_inside_tree())
}

/// The character that carries a node, or else the nearest node that has a position.
fn guard_of(node: &Gd<Node>) -> Gd<Node> {
    let is_placed = |node: &Gd<Node>| node.is_class("Node3D") || node.is_class("Node2D");
    (carrier_of::<ThreeD>(node).map(Gd::upcast))
        .or_else(|| carrier_of::<TwoD>(node).map(Gd::upcast))
        .or_else(|| [node.clone()].into_iter().chain(ancestors(node)).find(is_placed))
        .unwrap_or_else(|| node.clone())
}

fn suspicion_of(alert: &Gd<Node>) -> Option<(String, Color)> {
    let suspicion = AlertSystem::state_of(id_of(alert))?.get().alert.borrow().suspicion().clone();
    let state = suspicion.state();
    let ratio = suspicion.ratio();
    let (name, color) = match state {
        AlertState::Unaware => ("UNAWARE", palette::CALM),
        AlertState::Suspicious => ("SUSPICIOUS", palette::NOTE),
        AlertState::Alert => ("ALERT", palette::ALARM),
    };
    Some((format!("{name} {:.0}%", ratio * 100.0), color))
}

fn account_of_agent<D: Dimension>(character: &Gd<Node>) -> Option<String> {
    Some(AgentNode::<D>::working_on(id_of(character))?.explain())
}

fn account_of(detector: &Gd<Node>) -> String {
    let in_3d = FovDetector::state_of(id_of(detector)).map(|eye| eye.explain_nearest());
    let lines = in_3d
        .or_else(|| Some(FovDetector2D::state_of(id_of(detector))?.explain_nearest()))
        .unwrap_or_default();
    format!("{}\n    {}", describe(detector.instance_id()), lines.join("\n    "))
}
