//! The agents' tick: reads them all, steps each crowd, moves the parents, and queues the signals.

use super::agent::{AgentNode, no_map};
use super::agent_motion::move_parent;
use super::mover::{LastTarget, Mover};
use super::platformer::Platforming;
use super::platformer_pass::step_platformer;
use super::signals::Signals;
use crate::class::{Instance, Row, RowKey};
use crate::ffi::{NODE_BYTES, cached_name};
use crate::scene::colliders::Colliders;
use crate::scene::drawing::{Sketch, palette};
use crate::scene::{Count, monitors};
use crate::world::{PerDimension, Space, WorldDimension, world};
use godot::prelude::*;
use prowl_core::base::{on_plane, prefetch, prefetch_bytes};
use prowl_core::crowd::{
    AgentEvent, AgentInput, AgentMotion, AgentStatus, CrowdOutput, Gap, MoveRequest, Shove, Walk,
};
use prowl_core::glam::{Affine3A, Vec3};
use prowl_core::nav::query::MeshQuery;
use prowl_core::nav::world::NavMap;

/// One crowd's inputs and outputs, which keep their memory from tick to tick.
#[derive(Default)]
pub struct CrowdTick {
    inputs: Vec<AgentInput>,
    /// For each input.
    rows: Vec<RowKey>,
    output: CrowdOutput,
}

impl<D: WorldDimension> PerDimension<D> {
    pub(super) fn step_agents(&self, delta: f32, signals: &mut Signals) {
        self.move_obstacles(delta);
        let last_target = &mut None;
        let mut mapless = Vec::new();
        let mut platformers = Vec::new();
        let has_platforms = !self.platforms.rows().is_empty();
        let mut agents = self.agents.rows_mut();
        let mut running = agents.iter_mut().filter(|(_, row)| row.is_running).peekable();
        while let Some((key, row)) = running.next() {
            running.peek().inspect(|(_, next)| expect(next));
            row.state.settings.advance_clock(delta);
            row.state.shove.fade(delta);
            let shift = shift_of(row);
            if !world().takes_shift(row.node.id()) {
                row.state.undo_link_shift();
            }
            row.state.shift_echo =
                if shift == Vec3::ZERO { row.state.shift_echo.saturating_sub(1) } else { 2 };
            row.state.keep_home(shift, has_platforms);
            if row.state.platforming.is_some() {
                platformers.push(key);
            } else if !read_agent(key, row, last_target, signals) {
                let stands = row.state.settings.has_idle_physics() && delta > 0.0;
                mapless.push((
                    key,
                    if stands { AgentMotion::Walk(Walk::default()) } else { AgentMotion::Rest },
                ));
            }
        }
        drop(agents);
        mapless.into_iter().for_each(|(key, motion)| _ = move_parent::<D>(key, motion, delta));
        for key in platformers.into_iter().filter(|_| delta > 0.0) {
            step_platformer::<D>(key, last_target, delta, signals);
        }
        for space in self.spaces() {
            let mut tick = space.crowd_tick.take();
            if !tick.inputs.is_empty() && delta > 0.0 {
                self.step_crowd(&space, &mut tick, delta);
                self.apply(&tick, delta, signals);
            }
            tick.inputs.clear();
            tick.rows.clear();
            space.crowd_tick.replace(tick);
        }
    }

    fn step_crowd(&self, space: &Space<D>, tick: &mut CrowdTick, delta: f32) {
        let (rows, crowd) = (self.agents.rows(), &mut *space.crowd.borrow_mut());
        let costs_of = |index: usize, mesh: MeshQuery| rows[tick.rows[index]].state.costs(mesh);
        crowd.seed = world().repeatability.get().seed;
        let colliders = space.kept_colliders();
        let walls = colliders.as_ref().map(|colliders| colliders.cache());
        crowd.step(
            (&mut space.nav.borrow_mut(), walls.as_deref()),
            &tick.inputs,
            costs_of,
            delta,
            &mut tick.output,
        );
    }

    fn apply(
        &self,
        CrowdTick { inputs, rows, output }: &CrowdTick,
        delta: f32,
        signals: &mut Signals,
    ) {
        let mut events = output.events.iter().peekable();
        for (index, (&key, &motion)) in rows.iter().zip(&output.motions).enumerate() {
            let (request, motion) =
                (inputs[index].request, if D::IS_3D { motion } else { motion.scaled(D::METRE) });
            rows.get(index + 1).inspect(|&&next| _ = self.agents.rows().get(next).map(expect));
            let position = move_parent::<D>(key, motion, delta);
            let mut agents = self.agents.rows_mut();
            let own = std::iter::from_fn(|| {
                events.next_if(|(of, _)| *of == index).map(|&(_, event)| event)
            });
            let Some(row) = agents.get_mut(key) else {
                own.for_each(drop);
                continue;
            };
            let mut results = Signals::default();
            for event in own {
                row.state.is_falling |=
                    event == AgentEvent::LinkExited && motion == AgentMotion::Hold;
                let is_result = matches!(event, AgentEvent::Unreachable | AgentEvent::Blocked);
                queue_event(row, event, request, if is_result { &mut results } else { signals });
            }
            let gap = match (motion, request, position) {
                (AgentMotion::Walk(Walk { end, .. }), Some(request), Some(position)) => {
                    draw_path(row, position);
                    let rise = rise_to(request.goal, position, &row.state);
                    Some(Gap {
                        straight: (request.goal * D::METRE - position).with_y(rise),
                        walkable: end.map(|end| (end - position).with_y(rise)),
                        is_waiting: row.state.own_status() == AgentStatus::Waiting,
                    })
                }
                _ => None,
            };
            let has_arrived = check_arrival(row, request.zip(gap), &mut results);
            note_status(row, request, has_arrived, signals);
            signals.append(results);
        }
        for &event in &output.fixture_events {
            signals.push(move || D::world().carry_out(event));
        }
    }
}

/// How far a goal is over or under the parent, which for a tall one is from its feet or its origin.
fn rise_to<D: WorldDimension>(goal: Vec3, origin: Vec3, agent: &AgentNode<D>) -> f32 {
    let (rise, feet) = (goal.y - origin.y, -agent.origin_height());
    rise - rise.clamp(feet.min(0.0), 0.0)
}

/// How far an agent has just been moved together with its map and level, unless it has been loaded since.
pub fn shift_of<D: WorldDimension>(Row { state: agent, node, .. }: &Row<AgentNode<D>>) -> Vec3 {
    let side_on = |own: &Platforming| {
        let shift = on_plane(own.ground()?.shift.get());
        if shift == Vec3::ZERO {
            return None;
        }
        let feet = agent.feet_in(&D::global_transform(&agent.settings.parent.as_ref()?.node));
        let moved = feet - on_plane(own.last_feet?);
        (moved.distance(shift) < shift.length() / 2.0).then_some(shift)
    };
    let shifted = || {
        let member = agent.membership.as_ref()?;
        let shift = Some(member.space.nav.borrow().map(member.map)?.shift())
            .filter(|&by| by != Vec3::ZERO)?;
        let feet = agent.feet_in(&D::global_transform(&agent.settings.parent.as_ref()?.node));
        let moved = feet / D::METRE - member.space.crowd.borrow().feet(member.key)?;
        (moved.distance(shift) < shift.length() / 2.0).then_some(shift * D::METRE)
    };
    let shift = agent.platforming.as_deref().map_or_else(shifted, side_on);
    shift.filter(|_| world().takes_shift(node.id())).unwrap_or_default()
}

/// Starts loading what the next agent's turn reads, and the row after it.
fn expect<D: WorldDimension>(row: &Row<AgentNode<D>>) {
    prefetch(std::ptr::from_ref(row).wrapping_add(1));
    if let Some(parent) = &row.state.settings.parent {
        prefetch(std::rc::Rc::as_ptr(&row.node));
        prefetch(std::rc::Rc::as_ptr(parent));
        prefetch_bytes(row.state.settings.parent_address, NODE_BYTES);
    }
}

/// Its tactic's, or else its own.
pub(super) fn take_request<D: WorldDimension>(
    Row { state: agent, node, .. }: &mut Row<AgentNode<D>>,
    last_target: &mut LastTarget,
) -> Option<MoveRequest> {
    let lead = agent.lead.take();
    agent.leader = lead.map(|lead| lead.flanker);
    let own_request =
        || Some(agent.settings.request(node.id(), agent.settings.goal_position(last_target)?, 0.0));
    let request = lead.map(|lead| lead.request).or_else(own_request);
    let own_gaze = agent.settings.gaze(request.map(|request| request.goal));
    agent.gaze = lead.map_or(own_gaze, |lead| lead.gaze.or(own_gaze));
    agent.speed = request.map_or(agent.settings.speed(), |request| request.speed);
    agent.status.own_serial = agent.settings.goal_serial;
    request
}

/// Returns whether it is in a crowd.
fn read_agent<D: WorldDimension>(
    key: RowKey,
    row: &mut Row<AgentNode<D>>,
    last_target: &mut LastTarget,
    signals: &mut Signals,
) -> bool {
    let request = take_request(row, last_target);
    let Row { state: agent, node, .. } = row;
    let parent = agent.settings.parent.as_ref();
    let placed = parent.map(|parent| (D::global_transform(&parent.node), parent.has_own_height()));
    if placed.is_none() {
        agent.settings.warn_of_no_parent(node.as_node(), &node.warnings);
    }
    let placed = placed.filter(|(transform, _)| transform.translation.is_finite());
    agent.membership.take_if(|member| member.space.nav.borrow().map(member.map).is_none());
    if let Some((transform, _)) = placed.filter(|_| agent.membership.is_none()) {
        if agent.is_link_announced && agent.loaded_link.is_none() {
            let node = node.clone();
            signals.push(move || _ = node.announce_link_exit());
        }
        // A map that is added by a deferred call comes a tick late, so one tick without a map is no fault.
        let lacks_map = agent.join_map(&transform).is_none();
        if std::mem::replace(&mut agent.lacked_map, lacks_map) && lacks_map && request.is_some() {
            node.warnings.once("map", "missing", || {
                format!("is missing, so the agent stands still. {}", no_map::<D>())
            });
        }
    }
    let Some((member, (transform, is_body))) = agent.membership.as_ref().zip(placed) else {
        check_arrival(row, None, signals);
        note_status(row, request, false, signals);
        return false;
    };
    let tick = &mut member.space.crowd_tick.borrow_mut();
    let input = AgentInput {
        agent: member.key,
        feet: agent.feet_in(&transform),
        request,
        facing: agent.settings.binding_facing(&transform, &agent.gaze),
        shove: if is_body || !agent.settings.move_parent { Shove::default() } else { agent.shove },
        settings: agent.settings.for_core(agent.gaze.gait),
    };
    tick.inputs.push(if D::IS_3D { input } else { input.scaled(D::METRE.recip()) });
    tick.rows.push(key);
    true
}

/// Passes its velocity to the tactic that leads it, and checks the arrival of whichever gave the request
/// that it has `walked` by, with the gap that is left. Returns whether that one is at its goal.
pub(super) fn check_arrival<D: WorldDimension>(
    row: &mut Row<AgentNode<D>>,
    walked: Option<(MoveRequest, Gap)>,
    signals: &mut Signals,
) -> bool {
    let arrives = |mover: &mut Mover<D>| {
        walked.is_some_and(|(request, gap)| {
            request.serial == mover.goal_serial && mover.check_arrival(gap)
        })
    };
    if let Some(leader) = row.state.leader {
        let mut flankers = D::world().flankers.rows_mut();
        let Some(flanker) = flankers.get_mut(leader) else { return false };
        flanker.state.settings.desired_velocity = row.state.settings.desired_velocity;
        flanker.state.settings.sprite.aim = row.state.settings.sprite.aim;
        if arrives(&mut flanker.state.settings) {
            signals.arrival(flanker, cached_name!(c"target_reached"));
        }
        return flanker.state.settings.arrival.is_reached();
    }
    if arrives(&mut row.state.settings) {
        let is_home = row.state.is_going_home();
        signals.arrival(
            row,
            if is_home { cached_name!(c"home_reached") } else { cached_name!(c"target_reached") },
        );
    }
    row.state.settings.arrival.is_reached()
}

pub(super) fn note_status<D: WorldDimension>(
    row: &mut Row<AgentNode<D>>,
    request: Option<MoveRequest>,
    has_arrived: bool,
    signals: &mut Signals,
) {
    let agent = &mut row.state;
    agent.status.goal = request.map(|request| (request.source, request.serial));
    agent.status.current = match agent.own_status() {
        AgentStatus::OnLink if !has_arrived => AgentStatus::OnLink,
        _ if has_arrived && request.is_some() => AgentStatus::Arrived,
        AgentStatus::Idle
            if request.is_some() || agent.settings.enabled && agent.settings.has_goal() =>
        {
            AgentStatus::Waiting
        }
        status => status,
    };
    agent.review_known_failure();
    if agent.status.has_news() {
        let node = row.node.clone();
        signals.push(move || node.announce_status());
    }
}

pub(super) fn queue_event<D: WorldDimension>(
    row: &mut Row<AgentNode<D>>,
    event: AgentEvent,
    request: Option<MoveRequest>,
    signals: &mut Signals,
) {
    match event {
        AgentEvent::PathChanged(_) => {
            monitors::count(Count::Searches, 1);
            row.state.search_count += 1;
        }
        AgentEvent::LinkEntered(_) if row.state.platforming.is_none() => row.state.settings.rest(),
        AgentEvent::Unreachable | AgentEvent::Blocked
            if row.state.is_known_failure(event, request) =>
        {
            return;
        }
        _ => {}
    }
    let node = row.node.clone();
    signals.push(move || node.announce_event(event, request));
}

impl<D: WorldDimension> Instance<AgentNode<D>> {
    /// Earlier handlers may have changed anything since the event.
    fn announce_event(&self, event: AgentEvent, request: Option<MoveRequest>) {
        match event {
            AgentEvent::LinkEntered(_) => self.announce_link_entry(),
            AgentEvent::LinkExited => _ = self.announce_link_exit(),
            AgentEvent::DoorAsked(door) => {
                _ = D::world().doors.find(door).inspect(|door| door.ask(&self.node))
            }
            _ if !request.is_some_and(|request| self.still_has(request)) => {}
            AgentEvent::PathChanged(reason) => {
                self.emit(cached_name!(c"path_changed"), vslice![reason as i64])
            }
            AgentEvent::Unreachable => {
                request.inspect(|request| self.warn_if_off_the_mesh(request.goal));
                self.emit_result(cached_name!(c"target_unreachable"), &[])
            }
            AgentEvent::Blocked => self.emit_result(cached_name!(c"blocked"), &[]),
        }
    }

    /// A 2D floor seems endless, so its end would be a riddle. `goal` is in metres.
    fn warn_if_off_the_mesh(&self, goal: Vec3) {
        let Some(map) = self.get().find_map().filter(|_| !D::IS_3D) else { return };
        let is_bounded = map.get().settings.bounds(Affine3A::IDENTITY).is_some();
        let is_beyond = |map: &mut NavMap| {
            let mesh = map.mesh();
            mesh.settings.has_endless_floor() && !mesh.is_baked(mesh.settings.tile_at(goal))
        };
        if !is_bounded
            && map.get().settings.bubble_radius <= 0.0
            && map.get_mut().with_map(is_beyond)
        {
            map.warnings.once("bake_bounds", "beyond", || {
                format!("is empty, so the mesh ends a little beyond the colliders and tiles, and an agent's goal at {} is outside it. Set bake_bounds to take in the whole level.", D::from_metres(goal).to_variant())
            });
        }
    }

    /// Emits `link_entered` if it is on a link.
    pub fn announce_link_entry(&self) {
        // Its last link may have gone with its map.
        self.announce_link_exit();
        let progress = self.get().link_progress().filter(|_| self.is_in_tree());
        if let Some(link) = progress.map(|progress| progress.link) {
            self.get_mut().is_link_announced = true;
            let [from, to] = [link.from, link.to].map(D::from_metres);
            self.emit(cached_name!(c"link_entered"), vslice![link.kind as i64, from, to]);
        }
    }

    fn still_has(&self, request: MoveRequest) -> bool {
        match D::world().flankers.find(request.source) {
            Some(flanker) => flanker.get().settings.goal_serial == request.serial,
            None => {
                request.source == self.id() && self.get().settings.goal_serial == request.serial
            }
        }
    }
}

pub(super) fn draw_path<D: WorldDimension>(
    Row { state: agent, node, .. }: &mut Row<AgentNode<D>>,
    position: Vec3,
) {
    if !world().is_shown(agent.settings.show_debug, || node.id()) {
        return agent.overlay.hide();
    }
    let mut sketch = Sketch::default();
    let path = agent.current_path().unwrap_or_default();
    let lift = Vec3::Y * 0.3;
    for (pair, &kind) in path.points.windows(2).zip(&path.link_kinds) {
        sketch.ribbon(pair[0] + lift, pair[1] + lift, 0.07 * D::METRE, palette::of_link(kind));
    }
    sketch.arrow(
        position + lift,
        position + lift + agent.settings.desired_velocity / 2.0,
        palette::NOTE,
    );
    agent.overlay.show::<D>(node.as_node(), sketch);
}
