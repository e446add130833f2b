//! The one `World`, and the order of a tick.

use super::alerts::AlertNode;
use super::appearance::AppearanceNode;
use super::concealment::ConcealmentNode;
use super::fixtures::{DoorNode, ObstacleNode, PlatformNode};
use super::guards::{GuardNode, RouteNode, WaypointNode};
use super::hearing::ListenerNode;
use super::hiding::HidingSpotNode;
use super::hordes::HordeNode;
use super::side_maps::SideMapNode;
use super::space::Space;
use super::squads::SquadNode;
use super::tasks::{Phase, Task, Tasks};
use super::teams::TeamMembers;
use crate::class::{Behaviour, Instance, Row, Table, in_editor, listed_ids, tree_lock};
use crate::ffi::Subscription;
use crate::scene::{Dimension, ResourceWatch, ThreeD, TwoD, monitors, note_tick, note_tree_change};
use crate::world::maps::MapNode;
use crate::world::movers::{AgentNode, FlankerNode};
use crate::world::sight::DetectorNode;
use godot::classes::EditorInterface;
use godot::prelude::*;
use prowl_core::base::{NodeId, OrderedMap, OrderedSet};
use prowl_core::perception::{Evidence, Teams};
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::{Rc, Weak};

/// `ProwlServer`'s settings for repeatable runs.
#[derive(Clone, Copy, Default)]
pub struct Repeatability {
    pub is_deterministic: bool,
    pub seed: u64,
}

/// What the world has once for 2D and once for 3D.
#[derive(Default)]
pub struct PerDimension<D: WorldDimension> {
    /// Each lasts while a node is in it.
    spaces: RefCell<Vec<Weak<Space<D>>>>,
    pub detectors: Table<DetectorNode<D>>,
    pub listeners: Table<ListenerNode<D>>,
    pub concealments: Table<ConcealmentNode<D>>,
    pub flankers: Table<FlankerNode<D>>,
    pub maps: Table<MapNode<D>>,
    pub agents: Table<AgentNode<D>>,
    pub hordes: Table<HordeNode<D>>,
    pub doors: Table<DoorNode<D>>,
    pub platforms: Table<PlatformNode<D>>,
    pub obstacles: Table<ObstacleNode<D>>,
    pub waypoints: Table<WaypointNode<D>>,
    pub hiding_spots: Table<HidingSpotNode<D>>,
}

impl<D: WorldDimension> PerDimension<D> {
    pub fn spaces(&self) -> Vec<Rc<Space<D>>> {
        self.spaces.borrow().iter().filter_map(Weak::upgrade).collect()
    }

    /// `None` unless some Prowl node is in it.
    pub fn find_space(&self, rid: Rid) -> Option<Rc<Space<D>>> {
        self.spaces.borrow().iter().filter_map(Weak::upgrade).find(|space| space.rid == rid)
    }

    /// The space with this id, which `node` is in.
    pub fn space(&self, rid: Rid, node: &Node) -> Rc<Space<D>> {
        self.find_space(rid).unwrap_or_else(|| {
            let (space, spaces) = (Space::new(rid, node.get_tree()), &mut self.spaces.borrow_mut());
            spaces.retain(|other| other.strong_count() > 0);
            spaces.push(Rc::downgrade(&space));
            space
        })
    }

    pub fn space_of(&self, node: &Gd<D::Spatial>) -> Rc<Space<D>> {
        self.space(D::space_of(node), node.upcast_ref())
    }

    fn follow_level(&self, delta: f64) {
        if !self.is_standing_still() {
            self.spaces().iter().for_each(|space| space.keep_up_colliders(delta));
            self.move_platforms();
            self.step_maps(delta);
        }
    }

    /// A repeatable run does not follow the level during a pause, whose length would then matter.
    fn is_standing_still(&self) -> bool {
        let is_waiting =
            |row: &mut Row<MapNode<D>>| !row.is_running && row.state.with_map(|map| map.is_ready());
        world().repeatability.get().is_deterministic
            && !in_editor()
            && self.spaces().iter().any(|space| space.is_paused())
            && self.maps.rows_mut().values_mut().all(is_waiting)
            && (D::IS_3D
                || world()
                    .side_maps
                    .rows()
                    .values()
                    .all(|row| !row.is_running && row.node.is_ready()))
            && !self.agents.rows().values().any(|row| row.is_running)
            && !self.hordes.rows().values().any(|row| row.is_running)
            && !self.detectors.rows().values().any(|row| row.is_running)
    }

    fn clear(&self) {
        self.detectors.clear();
        self.listeners.clear();
        self.concealments.clear();
        self.flankers.clear();
        self.agents.clear();
        self.hordes.clear();
        self.doors.clear();
        self.platforms.clear();
        self.obstacles.clear();
        self.waypoints.clear();
        self.hiding_spots.clear();
        self.maps.clear();
    }
}

pub trait WorldDimension: Dimension {
    fn world() -> &'static PerDimension<Self>;
}

impl WorldDimension for TwoD {
    fn world() -> &'static PerDimension<Self> {
        &world().two_d
    }
}

impl WorldDimension for ThreeD {
    fn world() -> &'static PerDimension<Self> {
        &world().three_d
    }
}

#[derive(Default)]
pub struct World {
    two_d: PerDimension<TwoD>,
    three_d: PerDimension<ThreeD>,
    /// These five are of no dimension, and can serve nodes of any space.
    pub appearances: Table<AppearanceNode>,
    pub alerts: Table<AlertNode>,
    pub squads: Table<SquadNode>,
    pub guards: Table<GuardNode>,
    pub routes: Table<RouteNode>,
    pub side_maps: Table<SideMapNode>,
    pub teams: RefCell<Teams>,
    pub team_members: TeamMembers,
    /// Every Prowl node that has been in the tree and has not been freed.
    pub nodes: RefCell<OrderedSet<NodeId>>,
    /// The characters of the guards that are down, and their detectors.
    pub(super) downed: RefCell<OrderedSet<NodeId>>,
    pub(super) dormant_detectors: RefCell<OrderedSet<NodeId>>,
    pub(super) evidence: RefCell<Evidence>,
    /// Each target that hides, with its hiding spot.
    pub(super) hidden: RefCell<OrderedMap<NodeId, NodeId>>,
    /// The nodes that were loaded since the last tick, after their level had been moved.
    pub(super) loaded_after_shift: RefCell<OrderedSet<NodeId>>,
    pub tasks: Tasks,
    /// The task of `ProwlServer.show_debug`, and the nodes that it has chosen.
    pub debug_switch: RefCell<Option<Rc<dyn Task>>>,
    pub shown: RefCell<OrderedSet<NodeId>>,
    pub repeatability: Cell<Repeatability>,
    clock: RefCell<Option<[Subscription; 2]>>,
}

thread_local!(static WORLD: OnceCell<&'static World> = const { OnceCell::new() });

/// For the main thread, and so for nodes that are in the tree.
pub fn world() -> &'static World {
    WORLD.with(|world| *world.get_or_init(|| Box::leak(Box::default())))
}

impl World {
    /// Starts ticking, if it has not yet. `node` is in the tree.
    pub fn start(&'static self, node: &Node) {
        self.clock.borrow_mut().get_or_insert_with(|| {
            monitors::add();
            let tree = node.get_tree();
            let root = tree.get_root().expect("a tree with a node in it has a root");
            let on_tick = move |_: &[&Variant]| {
                monitors::measure_tick(|| self.tick(root.get_physics_process_delta_time()))
            };
            [
                Subscription::new(&tree, "physics_frame", on_tick),
                Subscription::new(&tree, "tree_changed", |_| note_tree_change()),
            ]
        });
    }

    /// It runs before any script's `_physics_process`. Each pass reads, steps, applies and then emits.
    fn tick(&self, delta: f64) {
        tree_lock::run_postponed();
        note_tick(delta);
        Subscription::deliver_postponed();
        ResourceWatch::audit(delta);
        self.three_d.follow_level(delta);
        self.two_d.follow_level(delta);
        self.step_side_maps(delta);
        self.three_d.follow_origin_shifts();
        self.two_d.follow_origin_shifts();
        self.three_d.resume_doors();
        self.two_d.resume_doors();
        self.three_d.spaces().iter().for_each(|space| space.sense(delta));
        self.two_d.spaces().iter().for_each(|space| space.sense(delta));
        self.tasks.run(Phase::Probes, delta);
        self.step_alerts(delta);
        self.step_squads(delta);
        self.step_guards(delta);
        self.step_movers(delta);
        self.three_d.step_hordes(delta as f32);
        self.two_d.step_hordes(delta as f32);
        self.tasks.run(Phase::Drawing, delta);
        self.loaded_after_shift.borrow_mut().clear();
    }

    /// Whether to draw a node: by its own `show_debug`, by the server's, or as selected in the editor.
    pub fn is_shown(&self, show_debug: bool, node: impl Fn() -> NodeId) -> bool {
        let shown = self.shown.borrow();
        show_debug
            || !shown.is_empty() && shown.contains(&node())
            || in_editor() && is_selected(node())
    }

    /// Lets go of everything that would call into the library after it is unloaded.
    pub fn shut_down(&self) {
        tree_lock::shut_down();
        self.debug_switch.take();
        self.two_d.clear();
        self.three_d.clear();
        self.appearances.clear();
        self.alerts.clear();
        self.squads.clear();
        self.guards.clear();
        self.routes.clear();
        self.side_maps.clear();
        self.team_members.forget();
        if self.clock.take().is_some() {
            monitors::remove();
        }
    }
}

fn is_selected(node: NodeId) -> bool {
    let selection = EditorInterface::singleton().get_selection();
    selection
        .is_some_and(|selection| listed_ids(&selection.get_selected_nodes()).any(|id| id == node))
}

impl<B: Behaviour> Instance<B> {
    pub fn is_shown(&self, show_debug: bool) -> bool {
        self.is_in_tree() && world().is_shown(show_debug, || self.id())
    }
}
