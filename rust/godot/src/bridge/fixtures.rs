//! Doors, platforms and obstacles: their states, and what each tick tells core of them.

use super::simulation::simulation;
use super::space::Space;
use crate::class::{Announces, Instance, Row, WatchedList, id_of, node_from, table};
use crate::ffi::cached_name;
use crate::scene::colliders::Registration;
use crate::scene::{Dimension, QueryBall, bystanders_near, node_in_tree};
use godot::prelude::*;
use prowl_core::agent::locomotion::crowd::ObstacleInput;
use prowl_core::base::NodeId;
use prowl_core::nav::world::Platform;
use prowl_core::traffic::TrafficEvent;
use std::cell::RefCell;
use std::rc::Rc;

pub const MAX_STOPS: usize = 64;

pub struct DoorProperties<D: Dimension> {
    pub size: D::Vector,
    pub open: bool,
    pub locked: bool,
    pub key: StringName,
    pub auto_open: bool,
    pub open_time: f64,
    pub close_behind: bool,
    pub should_be_shut: bool,
    pub sound_damping: f64,
}

impl<D: Dimension> Default for DoorProperties<D> {
    fn default() -> Self {
        Self {
            size: D::pick(Vector3::new(1.4, 2.2, 0.3), Vector2::new(48.0, 10.0)),
            open: false,
            locked: false,
            key: StringName::default(),
            auto_open: true,
            open_time: 0.5,
            close_behind: false,
            should_be_shut: false,
            sound_damping: 0.3,
        }
    }
}

#[derive(Default)]
pub struct DoorNode<D: Dimension> {
    pub settings: DoorProperties<D>,
    pub space: Option<Rc<Space<D>>>,
    pub fixture: Option<Registration>,
    /// It is to be shut once nobody needs it: behind an agent, with `close_behind`, or by a guard.
    pub is_found_shut: bool,
    /// The character of the agent that has had it opened, until it shuts.
    pub opener: Option<NodeId>,
    /// What is left of the swing of a door that is out of the tree, or has just been loaded.
    pub parked_swing: Option<f32>,
    ball: RefCell<QueryBall>,
    /// What the game was last told.
    is_told_open: bool,
}

table!(DoorNode<D: Dimension>);

impl<D: Dimension> DoorNode<D> {
    /// Whether the door should be shut, and nobody is about to shut it.
    pub fn is_left_open(&self) -> bool {
        self.settings.should_be_shut
            && self.settings.open
            && !self.is_found_shut
            && self.space.is_some()
    }
}

impl<D: Dimension> Instance<DoorNode<D>> {
    /// Has a door that was left open shut, as soon as nobody is in its way.
    pub fn shut_when_clear(self: &Rc<Self>) {
        let Some(space) = self.get().space.clone().filter(|_| self.get().is_left_open()) else {
            return;
        };
        self.get_mut().is_found_shut = true;
        space.core().traffic.doors.note_found_shut(self.id());
        self.settings_changed();
    }

    pub fn swing(self: &Rc<Self>, is_open: bool) {
        self.get_mut().settings.open = is_open;
        self.settings_changed();
    }

    /// Answers an agent that stands at the door and may pass.
    pub fn ask(self: &Rc<Self>, agent: &Gd<Node>) {
        let DoorProperties { open, auto_open, close_behind, .. } = self.get().settings;
        self.get_mut().is_found_shut |= close_behind && !open;
        if !open && agent.is_instance_valid() {
            self.get_mut().opener = agent.get_parent().as_ref().map(id_of);
        }
        if auto_open {
            self.swing(true);
        } else if !open && agent.is_instance_valid() {
            self.emit(cached_name!(c"open_requested"), &[agent.to_variant()]);
        }
    }

    /// Seconds until the leaf is out of the way, if it is swinging open.
    pub fn swing_left(&self) -> Option<f32> {
        let door = self.get();
        match &door.space {
            Some(space) => space.core().traffic.doors.swing_left(self.id()),
            None => door.parked_swing,
        }
    }

    /// Has the traffic take up a door that has been loaded or has come back into the tree.
    pub fn resume(&self) {
        let door = &mut *self.get_mut();
        let Some(space) = &door.space else { return };
        let doors = &mut space.core().traffic.doors;
        doors.resume(self.id(), door.is_found_shut);
        if let Some(seconds) = door.parked_swing.take() {
            doors.resume_swing(self.id(), seconds);
        }
    }
}

impl<D: Dimension> Announces for DoorNode<D> {
    fn emit_changes(this: &Instance<Self>) {
        // Two handlers that undo each other's work would go on for ever.
        for _ in 0..16 {
            let is_open = this.get().settings.open;
            if std::mem::replace(&mut this.get_mut().is_told_open, is_open) == is_open {
                return;
            }
            if !is_open {
                this.get_mut().is_found_shut = false;
                this.get_mut().opener = None;
                if this.get().settings.should_be_shut {
                    simulation().forget_evidence(this.id());
                }
            }
            this.emit(if is_open { cached_name!(c"opened") } else { cached_name!(c"closed") }, &[]);
        }
    }
}

pub struct PlatformProperties<D: Dimension> {
    pub stops: WatchedList<D::Spatial>,
    pub capacity: i64,
}

impl<D: Dimension> Default for PlatformProperties<D> {
    fn default() -> Self {
        Self { stops: WatchedList::default(), capacity: 0 }
    }
}

#[derive(Default)]
pub struct PlatformNode<D: Dimension> {
    pub settings: PlatformProperties<D>,
    pub space: Option<Rc<Space<D>>>,
    /// Keeps the platform's body out of the level's bake.
    pub fixture: Option<Registration>,
}

table!(PlatformNode<D: Dimension>);

impl<D: Dimension> PlatformNode<D> {
    fn describe(&self) -> Option<Platform> {
        let body = self.fixture.as_ref()?.root;
        let placement = D::placement(&node_from(body)?);
        if !placement.is_finite() || !placement.matrix3.determinant().is_normal() {
            return None;
        }
        let stops = self.settings.stops.entries().take(MAX_STOPS).map(|stop| {
            Some(D::position_in_metres(&node_in_tree::<D>(stop?)?)).filter(|at| at.is_finite())
        });
        Some(Platform {
            body,
            placement,
            stops: stops.collect(),
            capacity: self.settings.capacity as usize,
        })
    }
}

pub struct ObstacleProperties<D: Dimension> {
    pub radius: f64,
    pub carve: bool,
    dimension: std::marker::PhantomData<D>,
}

impl<D: Dimension> Default for ObstacleProperties<D> {
    fn default() -> Self {
        Self {
            radius: D::default_from_metres(0.5),
            carve: true,
            dimension: std::marker::PhantomData,
        }
    }
}

#[derive(Default)]
pub struct ObstacleNode<D: Dimension> {
    pub settings: ObstacleProperties<D>,
    /// The body that the obstacle stands in for, which is therefore no prop.
    pub carrier: Option<NodeId>,
    pub space: Option<Rc<Space<D>>>,
}

table!(ObstacleNode<D: Dimension>);

/// Does what agents want done with a door or a platform, if that is of this dimension. It runs scripts.
pub(super) fn carry_out_traffic<D: Dimension>(event: TrafficEvent) {
    match event {
        TrafficEvent::DoorLeft(door) => {
            if let Some(door) = DoorNode::<D>::all().find(door) {
                door.swing(false);
            }
        }
        TrafficEvent::StopRequested(platform, stop) => {
            if let Some(platform) = PlatformNode::<D>::all().find(platform) {
                platform.emit(cached_name!(c"stop_requested"), vslice![stop as i64]);
            }
        }
    }
}

/// Tells core who stands near each door that is to be shut behind an agent.
pub(super) fn find_bystanders<D: Dimension>() {
    for Row { state: door, node, .. } in DoorNode::<D>::all().rows().values() {
        let is_to_be_shut = door.is_found_shut && door.settings.open;
        let Some(space) = door.space.as_ref().filter(|_| is_to_be_shut) else { continue };
        let doorway = space.core().nav.door(node.id()).map(|door| (door.foot, door.reach()));
        if let Some((foot, reach)) = doorway {
            let physics = &mut space.physics.borrow_mut();
            let found =
                bystanders_near::<D>(node.id(), foot, reach, &mut door.ball.borrow_mut(), physics);
            space.core().add_bystanders(found);
        }
    }
}

pub(super) fn move_platforms<D: Dimension>() {
    for Row { state: platform, node, .. } in PlatformNode::<D>::all().rows().values() {
        if let Some(space) = &platform.space {
            space.core().nav.set_platform(node.id(), platform.describe());
        }
    }
}

pub(super) fn move_obstacles<D: Dimension>(delta: f32) {
    for Row { state: obstacle, node, is_running, .. } in ObstacleNode::<D>::all().rows().values() {
        let Some(space) = obstacle.space.as_ref().filter(|_| *is_running && delta > 0.0) else {
            continue;
        };
        let input = ObstacleInput {
            center: D::position_in_metres(&node.node),
            radius: D::setting_in_metres(obstacle.settings.radius),
            carves: obstacle.settings.carve,
        };
        let space = &mut *space.core();
        if input.center.is_finite() && input.radius > 0.0 {
            space.crowd.move_obstacle(&mut space.nav, node.id(), input, delta);
        } else {
            space.crowd.remove_obstacle(&mut space.nav, node.id());
        }
    }
}
