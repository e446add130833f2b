//! `ProwlServer.show_debug`: draws the nodes nearest the cursor, and explains the guard under it.

use super::captions::{Captions, cursor_in, on_screen};
use super::palette;
use crate::class::describe;
use crate::engine::ticker::{Enrolment, Phase, Ticked, tree_revision};
use crate::engine::{ThreeD, TwoD, ancestors, carrier_of, id_of, node_from};
use godot::prelude::*;
use prowl_core::NodeId;
use prowl_core::alert::AlertState;
use rustc_hash::FxHashSet;
use std::cell::RefCell;
use std::rc::Rc;

const CLASSES: [&str; 9] = [
    "FovDetector",
    "FovDetector2D",
    "AlertSystem",
    "FlankTactic",
    "FlankTactic2D",
    "PursuitAgent",
    "PursuitMap",
    "LedgeDetector",
    "VineClimber",
];
/// Of each class. A cone costs dozens of rays a tick, so a whole crowd would stop the game.
const MAX_SHOWN: usize = 32;
/// Walking the tree and sorting by distance is too slow for every tick.
const TICKS_PER_CHOICE: u32 = 15;
/// Pixels between the cursor and the line from a guard's origin to its eye.
const HOVER_RADIUS: f32 = 48.0;

thread_local! {
    static SWITCH: RefCell<Option<Rc<Switch>>> = const { RefCell::new(None) };
    static SHOWN: RefCell<FxHashSet<NodeId>> = RefCell::default();
}

pub fn is_on() -> bool {
    SWITCH.with_borrow(Option::is_some)
}

pub fn turn(on: bool) {
    if on != is_on() {
        SWITCH.set(on.then(Switch::start));
        show(FxHashSet::default());
    }
}

pub fn shows(node: NodeId) -> bool {
    SHOWN.with_borrow(|shown| shown.contains(&node))
}

fn show(nodes: FxHashSet<NodeId>) {
    let old = SHOWN.replace(nodes.clone());
    for mut node in old.symmetric_difference(&nodes).filter_map(|&id| node_from::<Node>(id)) {
        // Setting it again makes the node look at whether it is shown.
        let own = node.get("show_debug");
        if !own.is_nil() {
            node.set("show_debug", &own);
        }
    }
}

struct Switch {
    view: RefCell<View>,
    _enrolment: Enrolment,
}

#[derive(Default)]
struct View {
    /// For each of the classes.
    listed: [Vec<NodeId>; CLASSES.len()],
    listed_at: Option<u64>,
    ticks: u32,
    captions: Captions,
}

impl Switch {
    fn start() -> Rc<Self> {
        Rc::new_cyclic(|this| Self {
            view: RefCell::default(),
            _enrolment: Enrolment::new::<Self>(Phase::Drawing, this.clone()),
        })
    }
}

impl Ticked for Switch {
    fn tick(self: Rc<Self>, _delta: f64) {
        let view = &mut *self.view.borrow_mut();
        if view.ticks.is_multiple_of(TICKS_PER_CHOICE) {
            show(view.choose());
        }
        view.ticks = view.ticks.wrapping_add(1);

        let [_, _, alerts, ..] = &view.listed;
        for alert in in_tree(alerts).filter(|alert| shows(id_of(alert))) {
            if let Some((text, color)) = suspicion_of(&alert) {
                view.captions.under(&guard_of(&alert), &text, color);
            }
        }
        if let Some(guard) = view.hovered_guard() {
            let own = view.detectors().filter(|eye| guard_of(eye) == guard);
            let lines: Vec<_> = own.map(|eye| account_of(&eye)).collect();
            view.captions.at_cursor(&guard, &lines.join("\n"));
        }
        view.captions.finish();
    }
}

impl View {
    fn detectors(&self) -> impl Iterator<Item = Gd<Node>> {
        let [in_3d, in_2d, ..] = &self.listed;
        in_tree(in_3d).chain(in_tree(in_2d))
    }

    fn choose(&mut self) -> FxHashSet<NodeId> {
        if self.listed_at.replace(tree_revision()) != Some(tree_revision()) {
            let tree = godot::classes::Engine::singleton().get_main_loop();
            let root = tree.and_then(|tree| tree.try_cast::<SceneTree>().ok()?.get_root());
            self.listed = CLASSES.map(|class| {
                let found = root
                    .iter()
                    .map(|root| root.find_children_ex("*").type_(class).owned(false).done());
                found
                    .flat_map(|found| {
                        found.iter_shared().map(|node| id_of(&node)).collect::<Vec<_>>()
                    })
                    .collect()
            });
        }
        let mut chosen = FxHashSet::default();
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
            let (cursor, head) = (cursor_in(&eye.get_viewport()?), on_screen(&eye)?);
            // Most are far from the cursor, and finding the guard is the slow part.
            let guard = (head.distance_to(cursor) < 8.0 * HOVER_RADIUS).then(|| guard_of(&eye))?;
            let feet = on_screen(&guard).unwrap_or(head);
            let nearest = godot::classes::Geometry2D::singleton()
                .get_closest_point_to_segment(cursor, head, feet);
            Some((nearest.distance_to(cursor), guard)).filter(|(miss, _)| *miss < HOVER_RADIUS)
        };
        self.detectors().filter_map(miss).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, guard)| guard)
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
    let (state, ratio) = crate::alert::reading_of(id_of(alert))?;
    let (name, color) = match state {
        AlertState::Unaware => ("UNAWARE", palette::CALM),
        AlertState::Suspicious => ("SUSPICIOUS", palette::NOTE),
        AlertState::Alert => ("ALERT", palette::ALARM),
    };
    Some((format!("{name} {:.0}%", ratio * 100.0), color))
}

fn account_of(detector: &Gd<Node>) -> String {
    let lines = crate::sight::explanations_of(id_of(detector)).unwrap_or_default();
    format!("{}\n    {}", describe(detector.instance_id()), lines.join("\n    "))
}
