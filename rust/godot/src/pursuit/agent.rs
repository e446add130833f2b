//! An agent's state, its map and its own goal.

use super::agent_links::Crossing;
use super::agent_steering::Order;
use super::features::{Features, NO_MAP, missing_map_warning};
use super::map::MapState;
use super::pursuit_map::PursuitMap;
use super::pursuit_profile::{PursuitProfile, costs_for};
use crate::class::{Behaviour, ByParent, Instance, Lifecycle, Shared};
use crate::debug::Overlay;
use crate::engine::ticker::{Enrolment, Phase, Ticked};
use crate::engine::{Geometry, ThreeD, cached_name, furthest_point, id_of, node_from, space_3d_of};
use crate::motion::{Drives, Goal, Mover, Stepper, mover_settings, parent_warning};
use crate::save::{Paths, Persists};
use godot::prelude::*;
use prowl_core::NodeId;
use prowl_core::glam::Vec3;
use prowl_core::pursuit::{Navigator, Path, Sidestep, Walker};
use prowl_core::save::{self, Saved};
use std::cell::RefCell;
use std::rc::Rc;

thread_local!(static AGENTS: RefCell<ByParent<Agent>> = RefCell::default());

/// The enabled agent that is a child of `parent`.
pub fn agent_on(parent: NodeId) -> Option<Shared<Agent>> {
    let is_active = |agent: &Shared<Agent>| agent.is_running() && agent.get().settings.enabled;
    AGENTS.with_borrow(|agents| agents.children_of(parent).find(is_active))
}

pub struct Settings {
    mover: Mover<ThreeD>,
    pub auto_traverse_links: bool,
    pub profile: Option<Gd<PursuitProfile>>,
    pub home_position: Vector3,
    pub max_search_nodes: i64,
    pub target_snap_distance: f64,
    pub stuck_time: f64,
    pub max_explore_distance: f64,
    pub avoidance_enabled: bool,
    pub avoidance_priority: f64,
}

mover_settings!(Settings, ThreeD);

impl Default for Settings {
    fn default() -> Self {
        let mut mover = Mover::default();
        mover.move_speed = 3.5;
        Self {
            mover,
            auto_traverse_links: true,
            profile: None,
            home_position: Vector3::INF,
            max_search_nodes: 500,
            target_snap_distance: 3.0,
            stuck_time: 2.0,
            max_explore_distance: 2000.0,
            avoidance_enabled: true,
            avoidance_priority: 1.0,
        }
    }
}

/// An agent's place in a map's crowd, until it is dropped.
pub struct Membership {
    pub map: Shared<MapState>,
    pub slot: usize,
}

impl Drop for Membership {
    fn drop(&mut self) {
        self.map.get_mut().crowd.walkers.remove(self.slot);
    }
}

#[derive(Default)]
pub struct Agent {
    pub settings: Settings,
    pub navigator: Navigator,
    pub membership: Option<Membership>,
    pub crossing: Option<Crossing>,
    pub next_position: Option<Vec3>,
    pub search_count: i64,
    /// The last order that it worked on.
    pub order: Option<Order>,
    /// A flank tactic has given it an order in this tick.
    pub is_led: bool,
    pub told_unreachable: bool,
    pub ticks_waited: u32,
    pub sidestep: Sidestep,
    pub stepper: Stepper,
    /// How far the parent's origin is above its feet.
    pub origin_height: f32,
    pub overlay: Overlay,
    /// The goal that `return_home` set.
    pub homing_goal: Option<u32>,
    chosen_map: Option<NodeId>,
    world: Option<Rc<Features>>,
    enrolment: Option<Enrolment>,
}

impl Drives for Agent {
    type Dimension = ThreeD;

    fn mover(&self) -> &Mover<ThreeD> {
        &self.settings
    }

    fn mover_mut(&mut self) -> &mut Mover<ThreeD> {
        &mut self.settings
    }
}

impl Behaviour for Agent {
    type Node = Node;

    fn on_lifecycle(this: &Shared<Self>, event: Lifecycle) {
        let mut agent = this.get_mut();
        if matches!(event, Lifecycle::Entered | Lifecycle::Left) {
            let parent_id =
                |agent: &Agent| agent.settings.parent.as_ref().map(|parent| id_of(&parent.node));
            let old_parent = parent_id(&agent);
            agent.settings.attach(this.is_in_tree().then(|| this.as_node()));
            AGENTS.with_borrow_mut(|agents| agents.reparent(this, old_parent, parent_id(&agent)));
            agent.world = this.is_in_tree().then(|| Features::of(space_3d_of(this.as_node())));
            (agent.membership, agent.order) = (None, None);
            agent.overlay.hide();
        }
        Enrolment::keep(&mut agent.enrolment, this.is_running(), Phase::Agents, this);
        drop(agent);
        if event == Lifecycle::Left {
            this.leave_link(false);
        }
    }

    fn on_settings_changed(this: &Shared<Self>) {
        let mut agent = this.get_mut();
        // A tactic's order is not the agent's own goal.
        if !agent.settings.enabled || agent.order.is_none_or(|order| order.source == this.id()) {
            agent.settings.let_go_if_idle();
        }
    }

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        let too_large = this.find_map().and_then(|map| this.size_warning(&map));
        [parent_warning::<ThreeD>(this.as_node()), missing_map_warning(this.as_node()), too_large]
            .into_iter()
            .flatten()
            .collect()
    }
}

impl Instance<Agent> {
    pub fn map(&self) -> Option<Gd<PursuitMap>> {
        let agent = self.get();
        node_from(
            agent.chosen_map.or(agent.membership.as_ref().map(|membership| membership.map.id()))?,
        )
    }

    pub fn set_map(&self, map: Option<Gd<PursuitMap>>) {
        let (mut agent, id) = (self.get_mut(), map.as_ref().map(id_of));
        agent.chosen_map = id;
        agent.membership.take_if(|membership| Some(membership.map.id()) != id);
    }

    fn find_map(&self) -> Option<Shared<MapState>> {
        let agent = self.get();
        let chosen =
            agent.chosen_map.and_then(node_from::<PursuitMap>).map(|map| map.bind().state.clone());
        chosen
            .or_else(|| agent.world.as_ref()?.maps().into_iter().next())
            .filter(|map| map.is_in_tree())
    }

    /// The parent's radius and height, and how far its origin is above its feet.
    fn measure_parent(&self) -> Option<[f32; 3]> {
        let parent = self.get().settings.parent.as_ref()?.node.clone();
        let body = node_from(id_of(&parent))?;
        let reach = |axis: Vec3| Some(furthest_point::<ThreeD>(&body, axis)?.dot(axis));
        let across =
            ThreeD::global_transform(&parent).transform_vector3(Vec3::X).normalize_or_zero();
        let [right, left, up, down] =
            [reach(across)?, reach(-across)?, reach(Vec3::Y)?, reach(Vec3::NEG_Y)?];
        Some([(right + left) / 2.0, up + down, ThreeD::position(&parent).y + down])
    }

    fn size_warning(&self, map: &Shared<MapState>) -> Option<String> {
        let ([radius, height, _], settings) =
            (self.measure_parent()?, map.get().settings.for_baking());
        (radius > settings.agent_radius + 0.01 || height > settings.agent_height + 0.01).then(|| {
            format!(
                "Its parent ({radius:.2} m in radius, {height:.2} m tall) is larger than the map's agent ({} m, {} m) and will stick in doors. Shrink it, or raise the map's agent_radius and agent_height.",
                settings.agent_radius, settings.agent_height
            )
        })
    }

    /// The map that it is on, which it joins if need be.
    pub fn join_map(&self) -> Option<(Shared<MapState>, usize)> {
        if let Some(Membership { map, slot }) =
            self.get().membership.as_ref().filter(|membership| membership.map.is_in_tree())
        {
            return Some((map.clone(), *slot));
        }
        self.get_mut().membership = None;
        let map = self.find_map()?;
        let slot = map.get_mut().crowd.walkers.insert(Walker::default());
        let origin_height = self.measure_parent().map_or(0.0, |[.., origin_height]| origin_height);
        let mut agent = self.get_mut();
        (agent.membership, agent.order, agent.origin_height) =
            (Some(Membership { map: map.clone(), slot }), None, origin_height);
        Some((map, slot))
    }

    pub fn current_path(&self) -> Path {
        let agent = self.get();
        let Some(membership) = agent.membership.as_ref().filter(|_| agent.order.is_some()) else {
            return Path::default();
        };
        let mesh = &membership.map.get().mesh;
        agent.navigator.path(mesh, &costs_for(agent.settings.profile.as_ref(), mesh))
    }

    fn settle_home(&self) {
        let settings = &mut self.get_mut().settings;
        if let Some(position) = settings
            .parent
            .as_ref()
            .filter(|_| !settings.home_position.is_finite())
            .map(|parent| ThreeD::position(&parent.node))
        {
            settings.home_position = ThreeD::to_engine(position);
        }
    }

    pub fn return_home(&self) {
        self.settle_home();
        let mut agent = self.get_mut();
        let home = ThreeD::to_core(agent.settings.home_position);
        let is_homing = agent.homing_goal == Some(agent.settings.goal_serial)
            && agent.settings.fixed_position() == Some(home);
        if self.warnings.check("return_home", home.is_finite(), "a home_position") && !is_homing {
            agent.settings.set_goal(Some(Goal::Position(home)));
            agent.homing_goal = Some(agent.settings.goal_serial);
        }
    }

    pub fn warn_of_no_map(&self) {
        self.warnings
            .once("map", "missing", || format!("is missing, so the agent stands still. {NO_MAP}"));
    }
}

impl Ticked for Instance<Agent> {
    fn tick(self: Rc<Self>, delta: f64) {
        self.settle_home();
        if std::mem::take(&mut self.get_mut().is_led) {
            return;
        }
        let agent = self.get();
        let (order, parent) =
            (Order::of(self.id(), &agent.settings, 0.0), agent.settings.parent.clone());
        drop(agent);
        let Some(parent) = parent else { return self.warn_of_no_parent() };
        if let Some(gap) =
            self.pursue(order, delta as f32).filter(|_| self.node.is_instance_valid())
            && self.check_arrival(&parent, gap)
        {
            let is_home = self.get().homing_goal == Some(self.get().settings.goal_serial);
            if is_home {
                self.emit(cached_name!(c"home_reached"), &[])
            } else {
                self.emit_target_reached()
            }
        }
    }
}

impl Persists for Instance<Agent> {
    fn save(&self, paths: &Paths) -> Saved {
        let Agent { settings, homing_goal, .. } = &*self.get();
        let home = settings
            .home_position
            .is_finite()
            .then(|| save::point(ThreeD::to_core(settings.home_position)));
        Saved {
            mover: Some(save::Mover {
                home,
                going_home: *homing_goal == Some(settings.goal_serial),
                ..settings.save(paths)
            }),
            ..Saved::default()
        }
    }

    fn load(&self, saved: &Saved, paths: &Paths) -> Option<()> {
        let (saved, agent) =
            (saved.mover.as_ref().filter(|saved| saved.lean.is_none())?, &mut *self.get_mut());
        agent.settings.load(saved, paths);
        agent.settings.home_position = ThreeD::or_nowhere(saved.home.map(save::vector));
        (agent.order, agent.homing_goal) =
            (None, saved.going_home.then_some(agent.settings.goal_serial));
        Some(())
    }

    fn catch_up(&self) {
        self.leave_link(false);
    }
}
