//! One tick of pursuit: look for events, plan if there is one, steer, avoid and move.

use super::agent::Agent;
use super::map::MapState;
use super::pursuit_profile::costs_for;
use crate::class::Instance;
use crate::debug::{Sketch, is_shown, palette};
use crate::engine::{Dimension, Geometry, ThreeD, cached_name, id_of};
use crate::monitors::{self, Count};
use crate::motion::{Drive, Mover, OUT_OF_REACH, glance_off};
use godot::prelude::*;
use prowl_core::NodeId;
use prowl_core::flank::Flank;
use prowl_core::glam::{Vec2, Vec3, Vec3Swizzles};
use prowl_core::motion::on_plane;
use prowl_core::pursuit::{NavMesh, RepathReason, Sidestep, Status, Steering, Walker, Wish};

/// Metres. A `target_position` that changes by less than this is the same goal on the move.
const SAME_GOAL: f32 = 3.0;
/// Metres ahead at which a swerve is checked against the mesh.
const FEELER: f32 = 0.6;

/// What an agent is to do in this tick: its own goal, or a flank tactic's.
#[derive(Clone, Copy)]
pub struct Order {
    pub source: NodeId,
    serial: u32,
    target: Option<NodeId>,
    goal: Vec3,
    pub speed: f32,
    flank: Flank,
    face_target: bool,
    has_arrived: bool,
}

impl Order {
    /// `None` if the mover is off or has nowhere to go.
    pub fn of<D: Dimension>(source: NodeId, mover: &Mover<D>, lean: f32) -> Option<Self> {
        Some(Self {
            source,
            serial: mover.goal_serial,
            goal: mover.enabled.then(|| mover.goal_position()).flatten()?,
            target: mover.target().map(id_of),
            speed: mover.move_speed as f32,
            flank: Flank { lean, stop_distance: mover.stop_distance as f32 },
            face_target: mover.face_target,
            has_arrived: mover.arrival.is_reached(),
        })
    }
}

impl Agent {
    fn take_order(&mut self, order: Order) {
        match self.order.replace(order) {
            Some(last)
                if (last.source, last.serial, last.flank.lean.signum())
                    == (order.source, order.serial, order.flank.lean.signum()) => {}
            Some(last)
                if last.source == order.source
                    && last.target.or(order.target).is_none()
                    && last.goal.distance(order.goal) < SAME_GOAL =>
            {
                self.navigator.move_goal()
            }
            _ => {
                self.navigator.start_over();
                self.sidestep = Sidestep::default();
                self.told_unreachable = false;
            }
        }
    }

    fn wish(&self, order: &Order, feet: Vec3) -> Wish {
        Wish {
            feet,
            goal: order.goal,
            speed: order.speed,
            snap_distance: self.settings.target_snap_distance as f32,
            max_nodes: self.settings.max_search_nodes as usize,
            stuck_time: self.settings.stuck_time as f32,
            max_explore_distance: self.settings.max_explore_distance as f32,
            side: order.flank.lean,
        }
    }

    fn plan_if_needed(
        &mut self,
        map: &mut MapState,
        order: &Order,
        feet: Vec3,
        delta: f32,
    ) -> Option<RepathReason> {
        let (wish, profile) = (self.wish(order, feet), self.settings.profile.as_ref());
        let MapState { mesh, planner, .. } = map;
        self.navigator.observe(mesh, &wish, delta, order.has_arrived, |from, to| {
            planner.connects(mesh, &costs_for(profile, mesh), from, to)
        });
        map.goals.extend(map.mesh.has_tiles_to_come().then_some(order.goal));
        self.navigator
            .pending()
            .filter(|_| map.baking.is_some() && !map.mesh.awaits_ground(feet))?;
        if !map.grants_plan(self.ticks_waited) {
            self.ticks_waited += 1;
            return None;
        }
        let reason = self.navigator.replan(
            &mut map.planner,
            &map.mesh,
            &costs_for(profile, &map.mesh),
            &wish,
        )?;
        monitors::count(Count::Searches, 1);
        (self.ticks_waited, self.search_count) = (0, self.search_count + 1);
        if reason == RepathReason::Stuck {
            self.sidestep.start(feet);
        }
        Some(reason)
    }

    /// The displacement toward `point` in this tick, before avoidance.
    fn stride(
        &mut self,
        mesh: &NavMesh,
        order: &Order,
        feet: Vec3,
        point: Vec3,
        is_goal: bool,
        delta: f32,
    ) -> Vec2 {
        let (gap, length) = ((point - feet).xz(), order.speed * delta);
        if !is_goal {
            return gap.clamp_length_max(length);
        } else if order.has_arrived {
            return Vec2::ZERO;
        }
        let curved = order.flank.step(gap, length);
        let ahead = feet + on_plane(curved.normalize_or_zero() * FEELER.max(length));
        let may_curve = order.flank.lean == 0.0
            || self.navigator.swerve(mesh, &costs_for(self.settings.profile.as_ref(), mesh), ahead);
        if may_curve { curved } else { Flank { lean: 0.0, ..order.flank }.step(gap, length) }
    }

    fn dodge(&mut self, map: &MapState, slot: usize, wanted: Vec2, delta: f32) -> Vec2 {
        let mut velocity = self.sidestep.steer(wanted, delta);
        if self.settings.avoidance_enabled && wanted != Vec2::ZERO {
            velocity = map.crowd.avoid(
                slot,
                velocity,
                [map.mesh.settings.agent_radius, map.mesh.settings.agent_height],
                delta,
            );
        }
        match self.navigator.spot().filter(|_| velocity != wanted) {
            Some(spot) => map.mesh.slide(spot, velocity),
            None => velocity,
        }
    }
}

impl Instance<Agent> {
    /// Works on a flank tactic's order in place of its own goal. Returns the gap that decides arrival,
    /// and the velocity.
    pub fn follow(&self, order: Option<Order>, delta: f32) -> (Option<Vec3>, Vec3) {
        self.get_mut().is_led = true;
        (self.pursue(order, delta), self.get().settings.desired_velocity)
    }

    /// Returns the gap that decides arrival, if it moved toward a goal.
    pub fn pursue(&self, order: Option<Order>, delta: f32) -> Option<Vec3> {
        let parent = self.get().settings.parent.clone()?;
        let Some((map, slot)) = self.join_map() else {
            order.inspect(|_| self.warn_of_no_map());
            self.leave_link(false);
            self.get_mut().settings.rest();
            return None;
        };
        let transform = ThreeD::global_transform(&parent.node);
        let feet = Vec3::from(transform.translation) - Vec3::Y * self.get().origin_height;
        if !feet.is_finite() {
            return None;
        }
        let priority = Some(&self.get().settings)
            .filter(|settings| settings.avoidance_enabled)
            .map(|settings| settings.avoidance_priority as f32);
        let standing = Walker { feet, priority, ..Walker::default() };
        let walker = std::mem::replace(&mut map.get_mut().crowd.walkers[slot], standing);
        if delta <= 0.0 || self.cross_link(&map, &parent, transform, delta) {
            return None;
        }
        let Some(order) = order else {
            let agent = &mut *self.get_mut();
            (agent.order, agent.next_position) = (None, None);
            agent.settings.rest();
            agent.overlay.hide();
            return None;
        };

        let (mut agent, mut state) = (self.get_mut(), map.get_mut());
        agent.take_order(order);
        let reason = agent.plan_if_needed(&mut state, &order, feet, delta);
        let steering = agent.navigator.steer(feet, order.speed * delta);
        let (point, is_goal) = match steering {
            Steering::Toward { point, is_end } => {
                (Some(point), is_end && agent.navigator.status() == Status::Complete)
            }
            _ => (None, false),
        };
        agent.next_position = point;
        let wanted = point.map_or(Vec2::ZERO, |point| {
            agent.stride(&state.mesh, &order, feet, point, is_goal, delta) / delta
        });
        state.crowd.walkers[slot] =
            Walker { velocity: walker.velocity, heading: wanted.normalize_or_zero(), ..standing };
        let level = agent.dodge(&state, slot, wanted, delta);
        state.crowd.walkers[slot].velocity = level;

        // A body finds its own height, and any other node is kept on the mesh.
        let rise = agent
            .navigator
            .spot()
            .filter(|_| !parent.has_own_height())
            .map_or(0.0, |spot| spot.point.y - feet.y);
        // Heights are baked to the cell, so the mesh can lead over a step that much higher.
        let (max_step, moves) = (
            state.mesh.settings.max_step + state.mesh.settings.cell_height,
            agent.settings.move_parent,
        );
        let mut stepper = std::mem::take(&mut agent.stepper);
        drop((agent, state));
        let body = parent.character().filter(|_| moves);
        let lifted =
            body.and_then(|body| stepper.step_up(body, on_plane(level), feet.y, max_step, delta));
        let velocity = body
            .filter(|_| lifted.is_none())
            .map_or(on_plane(level), |body| glance_off(body, on_plane(level)));
        let hover = stepper.is_hovering();
        self.get_mut().stepper = stepper;
        let drive = Drive {
            velocity: velocity.with_y(rise / delta),
            goal: order.goal,
            face_goal: order.face_target,
            hover,
            delta,
        };
        let position = self.drive(&parent, lifted.unwrap_or(transform), drive);

        if let Some(walker) = map.get_mut().crowd.walkers.get_mut(slot) {
            walker.feet = position - Vec3::Y * self.get().origin_height;
        }
        self.draw_path(position);
        reason.inspect(|&reason| self.announce_plan(reason));
        if let Steering::Enter(link, source) = steering {
            self.enter_link(&map, link, source, order.speed);
        }
        // A handler may have changed the goal.
        let is_current = self.is_in_tree()
            && (order.source != self.id() || order.serial == self.get().settings.goal_serial);
        is_current.then(|| {
            point
                .filter(|_| is_goal)
                .map_or(OUT_OF_REACH, |end| end.with_y(order.goal.y) - position)
        })
    }

    fn announce_plan(&self, reason: RepathReason) {
        let mut agent = self.get_mut();
        let is_unreachable = agent.navigator.status() == Status::Unreachable;
        let is_news =
            !std::mem::replace(&mut agent.told_unreachable, is_unreachable) && is_unreachable;
        drop(agent);
        self.emit(cached_name!(c"path_changed"), &[(reason as i64).to_variant()]);
        if is_news {
            self.emit(cached_name!(c"target_unreachable"), &[]);
        }
    }

    fn draw_path(&self, position: Vec3) {
        let mut sketch = Sketch::default();
        if is_shown(self.get().settings.show_debug, self.id()) {
            let (path, lift) = (self.current_path(), Vec3::Y * 0.3);
            for (pair, &kind) in path.points.windows(2).zip(&path.link_kinds) {
                sketch.ribbon(pair[0] + lift, pair[1] + lift, 0.07, palette::of_link(kind));
            }
            sketch.arrow(
                position + lift,
                position + lift + self.get().settings.desired_velocity / 2.0,
                palette::NOTE,
            );
        }
        self.get_mut().overlay.show::<ThreeD>(self.as_node(), sketch);
    }
}
