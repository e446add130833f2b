//! An agent's lifecycle, its map, profile and home, and its saved state.

use super::features::{View, missing_map_warning};
use super::pursuit_profile::PursuitProfile;
use crate::class::{Behaviour, Instance, Lifecycle, Shared, Table, id_of, node_from};
use crate::nodes::{Paths, Persists};
use crate::scene::Stepper;
use crate::scene::outlines::stature_of;
use crate::world::WorldDimension;
use crate::world::maps::MapNode;
use crate::world::movers::{AgentNode, BodySize, Goal, parent_warning};
use godot::classes::CharacterBody2D;
use godot::classes::character_body_2d::MotionMode;
use godot::prelude::*;
use prowl_core::base::on_plane;
use prowl_core::crowd::{AgentStatus, LinkProgress};
use prowl_core::glam::Vec3;
use prowl_core::save;

impl<D: WorldDimension> Behaviour for AgentNode<D> {
    type Node = Node;
    const IS_FOUND_BY_PARENT: bool = true;

    fn table() -> Option<&'static Table<Self>> {
        Some(&D::world().agents)
    }

    fn on_lifecycle(this: &Shared<Self>, event: Lifecycle) {
        if matches!(event, Lifecycle::Entered | Lifecycle::Left) {
            let (node, agent) = (this.is_in_tree().then(|| this.as_node()), &mut *this.get_mut());
            let (link, failure) = (agent.link_progress(), agent.failure());
            agent.settings.attach(node);
            agent.space = node.map(|node| D::world().space(D::space_around(node), node));
            agent.membership = None;
            agent.lead = None;
            agent.leader = None;
            (agent.size, agent.stepper) = (None, Stepper::default());
            agent.platforming.iter_mut().for_each(|own| own.leave_map());
            agent.overlay.hide();
            agent.resume_on(link);
            agent.expect_failure(failure);
        }
        if event == Lifecycle::PauseChanged {
            this.get().settings.parent.iter().for_each(|parent| parent.expect_overlaps());
        } else if event == Lifecycle::Left {
            this.announce_link_exit();
            this.when_tree_is_unlocked(|this| this.announce_status());
        } else if event == Lifecycle::Entered && this.get().link_progress().is_some() {
            this.when_tree_is_unlocked(|this| this.announce_resumed_link());
        }
    }

    fn is_transient(this: &Instance<Self>, property: &StringName) -> bool {
        let agent = this.get();
        agent.settings.is_guards_goal(property)
            || *property == "home_position" && agent.is_home_automatic()
    }

    fn on_settings_changed(this: &Shared<Self>) {
        let mut agent = this.get_mut();
        // A tactic's order is not the agent's own goal.
        let is_idle = agent.leader.is_none() && !agent.settings.has_goal();
        let coasts = is_idle && agent.settings.has_idle_physics() && agent.settings.move_parent;
        if !agent.settings.enabled || agent.leader.is_none() && !coasts {
            agent.settings.let_go_if_idle();
        }
        if is_idle && !agent.settings.carries_across_links() && agent.is_on_link() {
            drop(agent);
            this.leave_link(false);
        }
    }

    fn setup_warnings(this: &Instance<Self>) -> Vec<String> {
        if this.get().platforming.is_some() {
            return this.side_view_warnings();
        }
        let too_large = this.get().find_map().and_then(|map| this.size_warning(&map));
        [
            parent_warning::<D>(this.as_node()),
            missing_map_warning::<D>(this.as_node(), View::Mesh),
            too_large,
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}

impl<D: WorldDimension> Instance<AgentNode<D>> {
    pub fn map<M: GodotClass>(&self) -> Option<Gd<M>> {
        let agent = self.get();
        let side_on = agent.platforming.as_ref().and_then(|own| own.map_node);
        node_from(
            agent
                .chosen_map
                .or(side_on)
                .or(agent.membership.as_ref().map(|member| member.map_node))?,
        )
    }

    pub fn set_map<M: GodotClass>(&self, map: Option<Gd<M>>) {
        let (mut agent, id) = (self.get_mut(), map.as_ref().map(id_of));
        agent.chosen_map = id;
        agent.membership.take_if(|member| Some(member.map_node) != id);
        agent
            .platforming
            .iter_mut()
            .filter(|own| own.map_node != id)
            .for_each(|own| own.leave_map());
    }

    pub fn profile(&self) -> Option<Gd<PursuitProfile>> {
        Some(self.get().profile.as_ref()?.0.clone().cast())
    }

    pub fn set_profile(&self, profile: Option<Gd<PursuitProfile>>) {
        let held = profile.map(|profile| (profile.clone().upcast(), profile.bind().state.clone()));
        // Letting go of the old one can run its script.
        let _old = std::mem::replace(&mut self.get_mut().profile, held);
    }

    fn size_warning(&self, map: &Shared<MapNode<D>>) -> Option<String> {
        let (BodySize { radius, height, .. }, settings) =
            (self.get().measure_parent()?, map.get().settings.for_baking());
        if !D::IS_3D {
            // The outline of a circle stands out from it a little.
            let allowed = settings.agent_radius * D::METRE;
            return (radius > allowed * 1.025).then(|| {
                format!("Its parent ({radius:.0} px in radius on the ground) is larger than the map's agent ({allowed} px) and will stick in doors. Shrink it, or raise the map's agent_radius.")
            });
        }
        (radius > settings.agent_radius + 0.01 || height > settings.agent_height + 0.01).then(|| {
            format!(
                "Its parent ({radius:.2} m in radius, {height:.2} m tall) is larger than the map's agent ({} m, {} m) and will stick in doors. Shrink it, or raise the map's agent_radius and agent_height.",
                settings.agent_radius, settings.agent_height
            )
        })
    }

    fn side_view_warnings(&self) -> Vec<String> {
        let body = self
            .as_node()
            .get_parent()
            .and_then(|parent| parent.try_cast::<CharacterBody2D>().ok());
        let Some(body) = body else {
            return vec!["Its parent is not a CharacterBody2D, so there is nothing to move. Make it a child of one.".to_owned()];
        };
        let floats = (body.get_motion_mode() != MotionMode::GROUNDED).then(|| {
            "Its parent's motion_mode is Floating, so it never finds a floor. Set it to Grounded.".to_owned()
        });
        let stature = stature_of(id_of(&body));
        let shapeless = stature.is_none().then(|| "Its parent has no shape, and falls through every floor. Give it a CollisionShape2D.".to_owned());
        let parameters = self.get().find_side_map().map(|map| map.get().settings.parameters());
        let misfit = stature.zip(parameters).filter(|(own, parameters)| own.size.cmpgt(parameters.size + 0.1).any()).map(|(own, parameters)| {
            format!("Its parent ({:.0} by {:.0} px) is larger than the map's agent ({} by {} px) and will stick. Shrink it, or raise the map's agent_size.", own.size.x, own.size.y, parameters.size.x, parameters.size.y)
        });
        let slips = parameters.filter(|parameters| parameters.max_slope > body.get_floor_max_angle().to_degrees() + 0.5).map(|_| {
            "The map's max_slope is steeper than its parent's floor_max_angle, so it will slip. Make them agree.".to_owned()
        });
        [floats, shapeless, misfit, slips, missing_map_warning::<D>(self.as_node(), View::Side)]
            .into_iter()
            .flatten()
            .collect()
    }

    fn announce_resumed_link(&self) {
        if !self.get().is_link_announced {
            self.announce_link_entry();
        }
    }

    pub fn facing(&self) -> Vec3 {
        let AgentNode { settings, gaze, .. } = &*self.get();
        on_plane(settings.present_facing(*gaze))
    }

    pub fn remaining_distance(&self) -> Option<f32> {
        let is_current = !matches!(self.status(), AgentStatus::Idle)
            && self.get().status.own_serial == self.get().settings.goal_serial;
        self.get().way_left().filter(|_| is_current).map(|metres| metres * D::METRE)
    }

    pub fn return_home(&self) {
        let mut agent = self.get_mut();
        agent.settle_home();
        let home = D::to_core(agent.settings.home_position);
        let is_homing = agent.is_going_home() && agent.settings.fixed_position() == Some(home);
        if self.warnings.check("return_home", home.is_finite(), "a home_position") && !is_homing {
            agent.settings.set_goal(Some(Goal::Position(D::to_engine(home))));
            agent.homing_goal = Some(agent.settings.goal_serial);
        }
    }
}

impl<D: WorldDimension> Persists for Instance<AgentNode<D>> {
    fn save(&self, paths: &Paths) -> save::Saved {
        let agent = &*self.get();
        let (AgentNode { settings, homing_goal, .. }, link) = (agent, agent.link_progress());
        let home = Some(D::to_core(settings.home_position))
            .filter(|home| home.is_finite())
            .map(save::point);
        save::Saved {
            mover: Some(save::Mover {
                home,
                link: link.map(|link| link.scaled(D::METRE).save(paths)),
                failure: agent.failure(),
                going_home: *homing_goal == Some(settings.goal_serial),
                ..settings.save(paths)
            }),
            ..save::Saved::default()
        }
    }

    fn load(&self, saved: &save::Saved, paths: &Paths) -> Option<()> {
        let (saved, agent) =
            (saved.mover.as_ref().filter(|saved| saved.lean.is_none())?, &mut *self.get_mut());
        agent.settings.load(saved, paths);
        agent.load_home(saved.home.map(save::vector));
        agent.homing_goal = saved.going_home.then_some(agent.settings.goal_serial);
        let link = saved.link.as_ref().and_then(|link| LinkProgress::load(link, paths));
        let link = link.map(|link| link.scaled(D::METRE.recip()));
        agent.resume_on(link);
        agent.expect_failure(saved.failure);
        (agent.shove, agent.stepper) = Default::default();
        agent.status.own_serial = agent.settings.goal_serial;
        agent.status.current = match link {
            Some(_) => AgentStatus::OnLink,
            None if agent.settings.arrival.is_reached() => AgentStatus::Arrived,
            None => AgentStatus::Waiting,
        };
        Some(())
    }

    fn catch_up(&self) {
        self.announce_link_exit();
        self.when_tree_is_unlocked(|this| this.announce_resumed_link());
    }
}
