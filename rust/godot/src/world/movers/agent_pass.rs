//! The agents' tick: reads them all, steps each crowd, moves the parents, and queues the signals.

use super::agent::{AgentNode, NO_MAP};
use super::agent_motion::move_parent;
use super::mover::{LastTarget, Mover};
use super::signals::Signals;
use crate::class::{Instance, Row, RowKey};
use crate::ffi::cached_name;
use crate::scene::drawing::{Sketch, palette};
use crate::scene::{Count, Geometry, ThreeD, monitors};
use crate::world::{Space, World, WorldDimension, world};
use godot::prelude::*;
use prowl_core::crowd::{AgentEvent, AgentInput, AgentMotion, Crowd, CrowdOutput, Order};
use prowl_core::glam::Vec3;
use prowl_core::nav::query::MeshQuery;

/// One crowd's inputs and outputs, which keep their memory from tick to tick.
#[derive(Default)]
pub struct CrowdTick {
    inputs: Vec<AgentInput>,
    /// For each input.
    rows: Vec<RowKey>,
    output: CrowdOutput,
}

impl World {
    pub(super) fn step_agents(&self, delta: f32, signals: &mut Signals) {
        let last_target = &mut None;
        for (key, row) in self.agents.rows_mut().iter_mut().filter(|(_, row)| row.is_running) {
            read_agent(key, row, last_target, signals);
        }
        for space in ThreeD::world().spaces() {
            let mut tick = space.crowd_tick.take();
            if !tick.inputs.is_empty() {
                self.step_crowd(&space, &mut tick, delta);
                self.apply(&tick, delta, signals);
            }
            tick.inputs.clear();
            tick.rows.clear();
            space.crowd_tick.replace(tick);
        }
    }

    fn step_crowd(&self, space: &Space<ThreeD>, tick: &mut CrowdTick, delta: f32) {
        let (rows, crowd) = (self.agents.rows(), &mut *space.crowd.borrow_mut());
        let costs_of = |index: usize, mesh: MeshQuery| rows[tick.rows[index]].state.costs(mesh);
        crowd.seed = self.repeatability.get().seed;
        crowd.step(&mut space.nav.borrow_mut(), &tick.inputs, costs_of, delta, &mut tick.output);
    }

    fn apply(
        &self,
        CrowdTick { inputs, rows, output }: &CrowdTick,
        delta: f32,
        signals: &mut Signals,
    ) {
        let mut events = output.events.iter().peekable();
        for (index, (&key, &motion)) in rows.iter().zip(&output.motions).enumerate() {
            let order = inputs[index].order;
            let position = move_parent(key, motion, order, delta);
            let mut agents = self.agents.rows_mut();
            while let Some(&(_, event)) = events.next_if(|(of, _)| *of == index) {
                agents
                    .get_mut(key)
                    .into_iter()
                    .for_each(|row| queue_event(row, event, order, signals));
            }
            let Some(row) = agents.get_mut(key) else { continue };
            let walked = match (motion, order, position) {
                (AgentMotion::Walk { end, .. }, Some(order), Some(position)) => {
                    draw_path(row, position);
                    Some((order, end.map(|end| end.with_y(order.goal.y) - position)))
                }
                _ => None,
            };
            conclude(row, walked, signals);
        }
    }
}

fn read_agent(
    key: RowKey,
    row: &mut Row<AgentNode>,
    last_target: &mut LastTarget,
    signals: &mut Signals,
) {
    let Row { state: agent, node, .. } = row;
    agent.settle_home();
    let lead = agent.lead.take();
    agent.leader = lead.map(|lead| lead.flanker);
    let Some(origin) = agent.settings.parent.as_ref().map(|parent| ThreeD::position(&parent.node))
    else {
        return agent.settings.warn_of_no_parent(node.as_node(), &node.warnings);
    };
    let own_order =
        || Some(agent.settings.order(node.id(), agent.settings.goal_position(last_target)?, 0.0));
    let order = lead.map(|lead| lead.order).or_else(own_order);

    agent.membership.take_if(|member| member.space.nav.borrow().map(member.map).is_none());
    if agent.membership.is_none() {
        if agent.is_link_announced {
            let node = node.clone();
            signals.push(move || _ = node.announce_link_exit());
        }
        if origin.is_finite() && agent.join_map(origin).is_none() {
            order.inspect(|_| {
                node.warnings.once("map", "missing", || {
                    format!("is missing, so the agent stands still. {NO_MAP}")
                })
            });
            agent.settings.rest();
            conclude(row, None, signals);
            return;
        }
    }
    if let Some(member) = agent.membership.as_ref().filter(|_| origin.is_finite()) {
        let (feet, tick) =
            (origin - Vec3::Y * agent.origin_height, &mut member.space.crowd_tick.borrow_mut());
        tick.inputs.push(AgentInput {
            agent: member.key,
            feet,
            order,
            settings: agent.settings.for_core(),
        });
        tick.rows.push(key);
    }
}

/// Passes its velocity to the tactic that leads it, and checks the arrival of whichever gave the order
/// that it has `walked` by, with the gap that is left.
fn conclude(
    row: &mut Row<AgentNode>,
    walked: Option<(Order, Option<Vec3>)>,
    signals: &mut Signals,
) {
    let arrives = |mover: &mut Mover<ThreeD>| {
        walked.is_some_and(|(order, gap)| {
            order.serial == mover.goal_serial && mover.check_arrival(gap)
        })
    };
    if let Some(leader) = row.state.leader {
        let mut flankers = ThreeD::world().flankers.rows_mut();
        let Some(flanker) = flankers.get_mut(leader) else { return };
        flanker.state.settings.desired_velocity = row.state.settings.desired_velocity;
        if arrives(&mut flanker.state.settings) {
            signals.arrival(flanker, cached_name!(c"target_reached"));
        }
    } else if arrives(&mut row.state.settings) {
        let is_home = row.state.is_going_home();
        signals.arrival(
            row,
            if is_home { cached_name!(c"home_reached") } else { cached_name!(c"target_reached") },
        );
    }
}

fn queue_event(
    row: &mut Row<AgentNode>,
    event: AgentEvent,
    order: Option<Order>,
    signals: &mut Signals,
) {
    match event {
        AgentEvent::PathChanged(_) => {
            monitors::count(Count::Searches, 1);
            row.state.search_count += 1;
        }
        AgentEvent::LinkEntered(_) => row.state.settings.rest(),
        AgentEvent::Unreachable | AgentEvent::LinkExited => {}
    }
    let node = row.node.clone();
    signals.push(move || node.announce(event, order));
}

impl Instance<AgentNode> {
    /// Earlier handlers may have changed anything since the event.
    fn announce(&self, event: AgentEvent, order: Option<Order>) {
        match event {
            AgentEvent::PathChanged(reason) => {
                self.emit(cached_name!(c"path_changed"), vslice![reason as i64])
            }
            AgentEvent::Unreachable if order.is_some_and(|order| self.still_has(order)) => {
                self.emit(cached_name!(c"target_unreachable"), &[]);
            }
            // The new goal gets a verdict of its own, however near the old one it is.
            AgentEvent::Unreachable => _ = self.get().with_crowd(Crowd::forget_order),
            AgentEvent::LinkEntered(link) => {
                if self.get().with_crowd(|crowd, key| crowd.is_on_link(key)) == Some(true) {
                    self.get_mut().is_link_announced = true;
                    let [from, to] = [link.from, link.to].map(ThreeD::to_engine);
                    self.emit(cached_name!(c"link_entered"), vslice![link.kind as i64, from, to]);
                }
            }
            AgentEvent::LinkExited => _ = self.announce_link_exit(),
        }
    }

    fn still_has(&self, order: Order) -> bool {
        match ThreeD::world().flankers.find(order.source) {
            Some(flanker) => flanker.get().settings.goal_serial == order.serial,
            None => order.source == self.id() && self.get().settings.goal_serial == order.serial,
        }
    }
}

fn draw_path(Row { state: agent, node, .. }: &mut Row<AgentNode>, position: Vec3) {
    if !world().is_shown(agent.settings.show_debug, || node.id()) {
        return agent.overlay.hide();
    }
    let (mut sketch, path, lift) =
        (Sketch::default(), agent.current_path().unwrap_or_default(), Vec3::Y * 0.3);
    for (pair, &kind) in path.points.windows(2).zip(&path.link_kinds) {
        sketch.ribbon(pair[0] + lift, pair[1] + lift, 0.07, palette::of_link(kind));
    }
    sketch.arrow(
        position + lift,
        position + lift + agent.settings.desired_velocity / 2.0,
        palette::NOTE,
    );
    agent.overlay.show::<ThreeD>(node.as_node(), sketch);
}
