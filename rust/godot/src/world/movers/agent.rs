//! An agent's state, and its place in a crowd.

use super::drive::Turning;
use super::home::Home;
use super::mover::{Drives, Mover, mover_settings};
use super::platformer::Platforming;
use super::status::StatusWatch;
use crate::class::{Instance, RowKey, Shared, id_of, node_from};
use crate::ffi::cached_name;
use crate::scene::colliders::Fixture;
use crate::scene::drawing::Overlay;
use crate::scene::outlines::footprint_of;
use crate::scene::{Geometry, Stepper, reach_along};
use crate::world::WorldDimension;
use crate::world::maps::MapNode;
use crate::world::{Profile, Space, costs_for};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::crowd::{
    AgentKey, AgentSettings, AgentStatus, BodyShape, Crowd, Gait, LinkHandling, LinkProgress,
    MoveRequest, Shove, Walk,
};
use prowl_core::glam::{Affine3A, Vec3};
use prowl_core::nav::query::{Costs, MeshQuery, Path};
use prowl_core::nav::world::MapKey;
use prowl_core::platformer::Follower;
use std::rc::Rc;
use std::sync::Arc;

pub fn no_map<D: Geometry>() -> String {
    let twin = if D::IS_3D { "" } else { "2D" };
    format!("There is no PursuitMap{twin} in its world. Add one to the level.")
}

pub struct AgentProperties<D: WorldDimension> {
    mover: Mover<D>,
    pub auto_traverse_links: bool,
    pub home_position: D::Vector,
    pub max_search_nodes: i64,
    pub target_snap_distance: f64,
    pub stuck_time: f64,
    pub max_explore_distance: f64,
    pub avoidance_enabled: bool,
    pub avoidance_priority: f64,
    pub wall_margin: f64,
    pub idle_physics: bool,
    /// `Some` while a guard has it, with whether that is down.
    pub is_limp: Option<bool>,
    /// It was on a platform when it last moved.
    pub is_aboard: bool,
}

mover_settings!(AgentProperties<D>, D: WorldDimension);

impl<D: WorldDimension> Default for AgentProperties<D> {
    fn default() -> Self {
        let (mut mover, core) = (Mover::default(), AgentSettings::default());
        mover.move_speed = if D::IS_3D { core.speed.into() } else { mover.move_speed };
        mover.is_on_mesh = true;
        Self {
            mover,
            auto_traverse_links: true,
            home_position: D::NOWHERE,
            max_search_nodes: core.max_nodes as i64,
            target_snap_distance: (core.snap_distance * D::METRE).into(),
            stuck_time: core.stuck_time.into(),
            max_explore_distance: (core.max_explore_distance * D::METRE).into(),
            avoidance_enabled: true,
            avoidance_priority: 1.0,
            wall_margin: 0.0,
            idle_physics: false,
            is_limp: None,
            is_aboard: false,
        }
    }
}

impl<D: WorldDimension> AgentProperties<D> {
    pub fn carries_across_links(&self) -> bool {
        self.auto_traverse_links && self.move_parent
    }

    pub fn has_idle_physics(&self) -> bool {
        // A guard is never left hanging in a shaft. Anywhere else, one that is down is the game's to move.
        let rides = self.is_aboard && self.is_limp.is_some();
        let collider_changes =
            self.is_limp != Some(true) && (self.idle_physics || self.glance.is_some());
        (rides || collider_changes) && self.enabled
    }

    pub(super) fn for_core(&self, gait: Gait) -> AgentSettings {
        AgentSettings {
            speed: self.speed(),
            gait,
            wall_margin: self.wall_margin as f32,
            has_idle_physics: self.has_idle_physics(),
            snap_distance: self.target_snap_distance as f32,
            max_nodes: self.max_search_nodes as usize,
            stuck_time: self.stuck_time as f32,
            max_explore_distance: self.max_explore_distance as f32,
            avoidance_priority: self.avoidance_enabled.then_some(self.avoidance_priority as f32),
            link_handling: match (self.enabled, self.carries_across_links()) {
                (false, _) => LinkHandling::LetGo,
                (true, false) => LinkHandling::Wait,
                (true, true) => LinkHandling::Carry,
            },
        }
    }
}

/// An agent's place in the crowd of its map's space, until it is dropped.
pub struct Membership<D: WorldDimension> {
    pub space: Rc<Space<D>>,
    pub key: AgentKey,
    pub map: MapKey,
    pub map_node: NodeId,
    /// Keeps a parent that is a static or animatable body out of the bake.
    _fixture: Option<Fixture>,
}

impl<D: WorldDimension> Drop for Membership<D> {
    fn drop(&mut self) {
        self.space.crowd.borrow_mut().remove(self.key);
    }
}

/// A flank tactic's request, which replaces the agent's own goal for one tick.
#[derive(Clone, Copy)]
pub struct TacticRequest {
    pub flanker: RowKey,
    pub request: MoveRequest,
    pub gaze: Turning,
}

#[derive(Clone, Copy, Default)]
pub struct BodySize {
    pub radius: f32,
    pub height: f32,
    /// How far its origin is above its feet.
    pub origin_height: f32,
    /// As in a [`BodyShape`].
    pub shoulder: f32,
    /// Of a 2D body's shapes, in its own space.
    pub middle: Vec3,
}

#[derive(Default)]
pub struct AgentNode<D: WorldDimension> {
    pub settings: AgentProperties<D>,
    pub membership: Option<Membership<D>>,
    /// `Some` for a `PlatformerAgent2D`, which is in no crowd.
    pub platforming: Option<Box<Platforming>>,
    pub lead: Option<TacticRequest>,
    /// The flank tactic that led it in the last tick.
    pub leader: Option<RowKey>,
    /// Its own space, while it is in the tree.
    pub space: Option<Rc<Space<D>>>,
    pub chosen_map: Option<NodeId>,
    /// It found no map in the last tick.
    pub lacked_map: bool,
    pub profile: Option<(Gd<Resource>, Arc<Profile>)>,
    /// The parent's, once it has been measured.
    pub size: Option<BodySize>,
    /// Of this tick.
    pub gaze: Turning,
    pub speed: f32,
    pub last_walk: Walk,
    pub shove: Shove,
    /// It has been shoved, and has yet to come to rest on a floor.
    pub is_reeling: bool,
    /// It has let go of a link, and has no footing until it lands.
    pub is_falling: bool,
    /// Ticks for which the engine takes an origin shift for a motion of its floor.
    pub shift_echo: u8,
    pub home: Home,
    pub status: StatusWatch,
    /// The link that it was on when it was saved or left the tree, until it is in a crowd again.
    pub loaded_link: Option<LinkProgress>,
    pub stepper: Stepper,
    pub search_count: i64,
    /// The goal that `return_home` set.
    pub homing_goal: Option<u32>,
    /// The game has had `link_entered`, and not yet `link_exited`.
    pub is_link_announced: bool,
    pub overlay: Overlay,
}

impl<D: WorldDimension> Drives for AgentNode<D> {
    type Dimension = D;

    fn mover(&self) -> &Mover<D> {
        &self.settings
    }

    fn mover_mut(&mut self) -> &mut Mover<D> {
        &mut self.settings
    }
}

/// The newest agent that is a child of `parent` and at work.
pub fn agent_on<D: WorldDimension>(parent: NodeId) -> Option<RowKey> {
    let agents = &D::world().agents;
    let is_active = |&key: &RowKey| {
        agents.rows().get(key).is_some_and(|row| row.is_running && row.state.settings.enabled)
    };
    agents.children_of(parent).into_iter().rfind(is_active)
}

impl<D: WorldDimension> AgentNode<D> {
    /// The map that it has chosen, if that still exists, or else the first of its space.
    pub fn find_map(&self) -> Option<Shared<MapNode<D>>> {
        self.platforming
            .is_none()
            .then(|| D::world().map_for(self.chosen_map, self.space.as_ref()))?
    }

    pub(super) fn join_map(&mut self, transform: &Affine3A) -> Option<()> {
        let map = self.find_map()?;
        let (space, key) =
            map.get().handle.as_ref().map(|handle| (handle.space.clone(), handle.key))?;
        self.size = Some(self.measure_parent().unwrap_or_default());
        self.settings.middle = self.size.map_or(Vec3::ZERO, |size| size.middle);
        let agent = space.crowd.borrow_mut().add(key, self.feet_in(transform) / D::METRE);
        space.crowd.borrow_mut().reset(agent, self.loaded_link.take());
        let class = format!("StaticBody{}", D::SUFFIX);
        let parent = self.settings.parent.as_ref().map(|parent| &parent.node);
        let ground = parent.filter(|node| node.upcast_ref::<Object>().is_class(&class));
        let _fixture = ground.map(|node| space.fixtures.add(id_of(node)));
        self.membership =
            Some(Membership { space, key: agent, map: key, map_node: map.id(), _fixture });
        Some(())
    }

    pub fn origin_height(&self) -> f32 {
        self.size.map_or(0.0, |size| size.origin_height)
    }

    /// From the parent's origin to its feet. `transform` is its global one.
    pub fn reach_to_feet(&self, transform: &Affine3A) -> Vec3 {
        if D::IS_3D {
            Vec3::NEG_Y * self.origin_height()
        } else {
            transform.transform_vector3(self.settings.middle)
        }
    }

    pub fn feet_in(&self, transform: &Affine3A) -> Vec3 {
        Vec3::from(transform.translation) + self.reach_to_feet(transform)
    }

    /// Without a map, it takes the default one's steps.
    pub(super) fn build(&mut self) -> BodyShape {
        let BodySize { radius, shoulder, .. } =
            self.size.unwrap_or_else(|| self.measure_parent().unwrap_or_default());
        let baked = self
            .membership
            .as_ref()
            .and_then(|member| Some(*member.space.nav.borrow().map(member.map)?.mesh().settings));
        let baked = baked.unwrap_or_default();
        let radius = if radius > 0.0 { radius } else { baked.agent_radius.max(baked.cell_size) };
        // Heights are baked to the cell, so the mesh can lead over a step that much higher.
        BodyShape { radius, shoulder, max_step: baked.max_step + baked.cell_height, flatness: 0.0 }
    }

    /// `None` unless it has shapes.
    pub fn measure_parent(&self) -> Option<BodySize> {
        let parent = self.settings.parent.as_ref()?.node.clone();
        if !D::IS_3D {
            let (middle, radius) = footprint_of(id_of(&parent))?;
            return Some(BodySize { radius, middle, ..BodySize::default() });
        }
        let body = node_from(id_of(&parent))?;
        let reach = |axis: Vec3| reach_along::<D>(&body, axis);
        let across = D::global_transform(&parent).transform_vector3(Vec3::X).normalize_or_zero();
        let [right, left, up, down] =
            [reach(across)?, reach(-across)?, reach(Vec3::Y)?, reach(Vec3::NEG_Y)?];
        let radius = (right + left) / 2.0;
        let diagonal = reach((across - Vec3::Y).normalize_or_zero())? * std::f32::consts::SQRT_2;
        Some(BodySize {
            radius,
            height: up + down,
            origin_height: down,
            shoulder: (diagonal - down - right + radius) * 1.25,
            middle: Vec3::ZERO,
        })
    }

    /// `None` unless it is in a crowd.
    pub fn with_crowd<T>(&self, work: impl FnOnce(&mut Crowd, AgentKey) -> T) -> Option<T> {
        self.membership
            .as_ref()
            .map(|member| work(&mut member.space.crowd.borrow_mut(), member.key))
    }

    pub fn costs(&self, mesh: MeshQuery) -> Costs {
        costs_for::<D>(self.profile.as_ref().map(|(_, profile)| &**profile), mesh, self.speed)
    }

    /// What its crowd or its follower says.
    pub(super) fn own_status(&self) -> AgentStatus {
        let side_on = self.platforming.as_ref().map(|own| own.follower.status());
        side_on.or_else(|| self.with_crowd(|crowd, key| crowd.status(key))).unwrap_or_default()
    }

    /// In metres, as the next two are.
    pub fn link_progress(&self) -> Option<LinkProgress> {
        match &self.platforming {
            Some(own) => own.follower.link_progress(),
            None => self
                .with_crowd(|crowd, key| crowd.link_progress(key))
                .flatten()
                .or(self.loaded_link),
        }
    }

    /// Starts it afresh, on this link if there is one.
    pub fn resume_on(&mut self, link: Option<LinkProgress>) {
        self.loaded_link = link.filter(|_| self.membership.is_none() && self.platforming.is_none());
        self.platforming.iter_mut().for_each(|own| own.follower.load_link(link));
        self.with_crowd(|crowd, key| crowd.reset(key, link));
    }

    /// The crowd is about to shift its link with the map, but the link has been loaded in its new place.
    pub(super) fn undo_link_shift(&mut self) {
        let shift_of =
            |member: &Membership<D>| Some(member.space.nav.borrow().map(member.map)?.shift());
        if let Some((progress, shift)) =
            self.link_progress().zip(self.membership.as_ref().and_then(shift_of))
        {
            self.resume_on(Some(LinkProgress { link: progress.link.shifted(-shift), ..progress }));
        }
    }

    pub fn way_left(&self) -> Option<f32> {
        match &self.platforming {
            Some(own) => own.on_map(|follower, map| Some(follower.path(map)?.length)),
            None => self.with_crowd(|crowd, key| crowd.remaining_distance(key))?,
        }
    }

    pub fn next_position(&self) -> Option<Vec3> {
        match &self.platforming {
            Some(own) => own.on_map(Follower::next_position),
            None => self.with_crowd(|crowd, key| crowd.next_position(key))?,
        }
    }

    /// The link, ladder, door or platform that it uses or waits for.
    pub fn facility(&self) -> Option<NodeId> {
        match &self.platforming {
            Some(own) => own.follower.facility(),
            None => self.with_crowd(|crowd, key| crowd.facility(key))?,
        }
    }

    pub fn current_path(&self) -> Option<Path> {
        if let Some(own) = &self.platforming {
            return own.on_map(Follower::path).map(|path| path.scaled(D::METRE));
        }
        let Membership { space, key, map, .. } = self.membership.as_ref()?;
        let path =
            space.crowd.borrow().path(*key, space.nav.borrow().map(*map)?, |mesh| self.costs(mesh));
        path.map(|path| path.scaled(D::METRE))
    }

    pub fn is_on_link(&self) -> bool {
        self.with_crowd(|crowd, key| crowd.link_progress(key)).flatten().is_some()
    }

    pub fn is_going_home(&self) -> bool {
        self.homing_goal == Some(self.settings.goal_serial)
    }
}

impl<D: WorldDimension> Instance<AgentNode<D>> {
    /// Returns whether the game knew it to be on one.
    pub fn leave_link(&self, is_across: bool) -> bool {
        self.get().with_crowd(|crowd, key| crowd.leave_link(key, is_across));
        let mut agent = self.get_mut();
        agent.loaded_link = None;
        agent.platforming.iter_mut().for_each(|own| own.follower.leave_link());
        if agent.is_link_announced {
            (agent.status.current, agent.is_falling) = (AgentStatus::Moving, !is_across);
        }
        drop(agent);
        self.announce_link_exit()
    }

    pub fn announce_link_exit(&self) -> bool {
        let was_announced = std::mem::take(&mut self.get_mut().is_link_announced);
        if was_announced {
            self.when_tree_is_unlocked(|this| this.emit(cached_name!(c"link_exited"), &[]));
        }
        was_announced
    }
}
