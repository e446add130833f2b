//! Doors, platforms and obstacles: their states, and what each tick tells core of them.

use super::root::PerDimension;
use super::space::Space;
use crate::class::{Announces, Instance, Row, WatchedList, node_from};
use crate::ffi::cached_name;
use crate::scene::colliders::Fixture;
use crate::world::WorldDimension;
use crate::world::side_maps::side_map_in;
use godot::prelude::*;
use prowl_core::crowd::{FixtureEvent, ObstacleInput};
use prowl_core::nav::world::Platform;
use std::rc::Rc;

pub const MAX_STOPS: usize = 64;

pub struct DoorProperties<D: WorldDimension> {
    pub size: D::Vector,
    pub open: bool,
    pub locked: bool,
    pub key: StringName,
    pub auto_open: bool,
    pub open_time: f64,
    pub close_behind: bool,
    pub sound_damping: f64,
}

impl<D: WorldDimension> Default for DoorProperties<D> {
    fn default() -> Self {
        Self {
            size: D::pick(Vector3::new(1.4, 2.2, 0.3), Vector2::new(48.0, 10.0)),
            open: false,
            locked: false,
            key: StringName::default(),
            auto_open: true,
            open_time: 0.5,
            close_behind: false,
            sound_damping: 0.3,
        }
    }
}

#[derive(Default)]
pub struct DoorNode<D: WorldDimension> {
    pub settings: DoorProperties<D>,
    pub space: Option<Rc<Space<D>>>,
    pub fixture: Option<Fixture>,
    /// An agent has found it shut, so with `close_behind` the last one through is to shut it again.
    pub is_found_shut: bool,
    /// What the game was last told.
    is_told_open: bool,
}

impl<D: WorldDimension> Instance<DoorNode<D>> {
    pub fn swing(self: &Rc<Self>, is_open: bool) {
        self.get_mut().settings.open = is_open;
        self.settings_changed();
    }

    /// For an agent that may pass.
    pub fn ask(self: &Rc<Self>, agent: &Gd<Node>) {
        let DoorProperties { open, auto_open, close_behind, .. } = self.get().settings;
        self.get_mut().is_found_shut |= close_behind && !open;
        if auto_open {
            self.swing(true);
        } else if !open && agent.is_instance_valid() {
            self.emit(cached_name!(c"open_requested"), &[agent.to_variant()]);
        }
    }

    /// For a door that has been loaded or has come back into the tree, where its agents start afresh.
    pub fn await_agents(&self) {
        if let Some(space) = &self.get().space {
            space.resumed_doors.borrow_mut().insert(self.id());
        }
    }
}

impl<D: WorldDimension> Announces for DoorNode<D> {
    fn emit_changes(this: &Instance<Self>) {
        // Two handlers that undo each other's work would go on for ever.
        for _ in 0..16 {
            let is_open = this.get().settings.open;
            if std::mem::replace(&mut this.get_mut().is_told_open, is_open) == is_open {
                return;
            }
            this.get_mut().is_found_shut &= is_open;
            this.emit(if is_open { cached_name!(c"opened") } else { cached_name!(c"closed") }, &[]);
        }
    }
}

pub struct PlatformProperties<D: WorldDimension> {
    pub stops: WatchedList<D::Spatial>,
    pub capacity: i64,
}

impl<D: WorldDimension> Default for PlatformProperties<D> {
    fn default() -> Self {
        Self { stops: WatchedList::default(), capacity: 0 }
    }
}

#[derive(Default)]
pub struct PlatformNode<D: WorldDimension> {
    pub settings: PlatformProperties<D>,
    pub space: Option<Rc<Space<D>>>,
    /// Its body.
    pub fixture: Option<Fixture>,
}

impl<D: WorldDimension> PlatformNode<D> {
    fn describe(&self) -> Option<Platform> {
        let body = self.fixture.as_ref()?.1;
        let placement = D::placement(&node_from(body)?);
        if !placement.is_finite() || !placement.matrix3.determinant().is_normal() {
            return None;
        }
        let stops = self.settings.stops.entries().take(MAX_STOPS).map(|stop| {
            let stop = node_from::<D::Spatial>(stop?)
                .filter(|stop| stop.upcast_ref::<Node>().is_inside_tree())?;
            Some(D::position(&stop) / D::METRE).filter(|at| at.is_finite())
        });
        Some(Platform {
            body,
            placement,
            stops: stops.collect(),
            capacity: self.settings.capacity as usize,
        })
    }
}

impl<D: WorldDimension> Instance<PlatformNode<D>> {
    pub fn request_stop(&self, stop: usize) {
        self.emit(cached_name!(c"stop_requested"), vslice![stop as i64]);
    }
}

pub struct ObstacleProperties<D: WorldDimension> {
    pub radius: f64,
    pub carve: bool,
    dimension: std::marker::PhantomData<D>,
}

impl<D: WorldDimension> Default for ObstacleProperties<D> {
    fn default() -> Self {
        Self { radius: (0.5 * D::METRE).into(), carve: true, dimension: std::marker::PhantomData }
    }
}

#[derive(Default)]
pub struct ObstacleNode<D: WorldDimension> {
    pub settings: ObstacleProperties<D>,
    pub space: Option<Rc<Space<D>>>,
}

impl<D: WorldDimension> PerDimension<D> {
    /// It runs scripts.
    pub(super) fn carry_out(&self, event: FixtureEvent) {
        match event {
            FixtureEvent::DoorLeft(door) => {
                _ = self.doors.find(door).inspect(|door| door.swing(false))
            }
            FixtureEvent::StopRequested(platform, stop) => {
                self.platforms.find(platform).inspect(|platform| platform.request_stop(stop));
            }
        }
    }

    /// Tells agents which resumed doors they are to shut, once they have a map to plan on.
    pub(super) fn resume_doors(&self) {
        for space in self.spaces().iter().filter(|space| !space.resumed_doors.borrow().is_empty()) {
            let side_map = side_map_in(space.rid).filter(|map| map.is_ready());
            let side_ground = side_map.and_then(|map| map.get().ground.clone());
            let has_mesh = self.map_for(None, Some(space)).is_some_and(|map| map.is_ready());
            if side_ground.is_none() && !has_mesh {
                continue;
            }
            for door in space.resumed_doors.take().into_iter().filter_map(|id| self.doors.find(id))
            {
                let is_found_shut = door.get().is_found_shut;
                space.crowd.borrow_mut().set_found_shut(door.id(), is_found_shut);
                if let Some(ground) = &side_ground {
                    ground.map.borrow().set_found_shut(door.id(), is_found_shut);
                }
            }
        }
    }

    pub(super) fn move_platforms(&self) {
        for Row { state: platform, node, .. } in self.platforms.rows().values() {
            platform.space.iter().for_each(|space| {
                space.nav.borrow_mut().set_platform(node.id(), platform.describe())
            });
        }
    }

    pub(super) fn move_obstacles(&self, delta: f32) {
        for Row { state: ObstacleNode { settings, space }, node, is_running, .. } in
            self.obstacles.rows().values()
        {
            let Some(space) = space.as_ref().filter(|_| *is_running && delta > 0.0) else {
                continue;
            };
            let (crowd, nav) = (&mut *space.crowd.borrow_mut(), &mut *space.nav.borrow_mut());
            let (center, radius) =
                (D::position(&node.node) / D::METRE, settings.radius as f32 / D::METRE);
            if center.is_finite() && radius > 0.0 {
                crowd.move_obstacle(
                    nav,
                    node.id(),
                    ObstacleInput { center, radius, carves: settings.carve },
                    delta,
                );
            } else {
                crowd.remove_obstacle(nav, node.id());
            }
        }
    }
}
