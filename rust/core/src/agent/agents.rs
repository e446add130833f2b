//! All the agents and flank tactics in the tree, and the order of their tick.

use super::goal::LastTarget;
use super::report::{AgentFault, AgentReport};
use super::state::{Agent, Lead};
use super::tick::{BodyStep, TickContext};
use crate::agent::locomotion::Spaces;
use crate::agent::movement::{Body, BodyCommand, Locomotion, Motion, RequestId};
use crate::base::{EntryKey, NodeId, OrderedSet, Registry, View, prefetch};
use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};
use std::rc::Rc;

/// The fewest ticks between two measurements of one body. In a larger crowd, one body is measured in each tick.
const MEASURING_INTERVAL: usize = 30;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum MoverKind {
    #[default]
    Agent,
    /// A flank tactic. It leads an agent that is beside it, and otherwise moves its body itself.
    Flanker,
}

#[derive(Default)]
pub struct Agents {
    agents: Registry<Agent>,
    flankers: Registry<Agent>,
    /// What the game has yet to be told, by the agent's node.
    reports: Vec<(NodeId, AgentReport)>,
    /// The target that a flank tactic has read last in this tick.
    last_target: LastTarget,
    ticks: usize,
}

/// A body's move, which is made with nothing borrowed, because it can run a game's script.
pub(crate) struct PendingMove {
    pub kind: MoverKind,
    pub key: EntryKey,
    body: Rc<dyn Body>,
    command: BodyCommand,
    to_feet: Vec3,
}

/// What has come of a `PendingMove`.
pub(crate) struct FinishedMove(BodyStep);

impl PendingMove {
    pub fn apply(&self) -> FinishedMove {
        FinishedMove(BodyStep { origin: self.body.apply(&self.command), to_feet: self.to_feet })
    }
}

/// The newest of a character's children in a registry that is running and enabled.
fn active_child_of(registry: &Registry<Agent>, character: NodeId) -> Option<EntryKey> {
    let is_active = |&key: &EntryKey| {
        registry
            .entry(key)
            .is_some_and(|entry| entry.is_running() && entry.value.settings.is_enabled)
    };
    registry.children_of(character).iter().copied().rfind(is_active)
}

impl Agents {
    pub fn of_kind(&self, kind: MoverKind) -> &Registry<Agent> {
        match kind {
            MoverKind::Agent => &self.agents,
            MoverKind::Flanker => &self.flankers,
        }
    }

    pub fn of_kind_mut(&mut self, kind: MoverKind) -> &mut Registry<Agent> {
        match kind {
            MoverKind::Agent => &mut self.agents,
            MoverKind::Flanker => &mut self.flankers,
        }
    }

    /// The character's agent or flank tactic that is at work.
    pub fn active_on(&self, kind: MoverKind, character: NodeId) -> Option<EntryKey> {
        active_child_of(self.of_kind(kind), character)
    }

    /// The character's agent that is at work, or else its newest.
    pub fn any_on(&self, character: NodeId) -> Option<EntryKey> {
        active_child_of(&self.agents, character)
            .or_else(|| self.agents.children_of(character).last().copied())
    }

    /// Has each agent's map add a mesh for its size, without waiting for the agent's first tick.
    pub fn reserve_meshes(&mut self, spaces: &mut Spaces) {
        self.agents.values_mut().for_each(|agent| _ = agent.reserve_mesh(spaces));
    }

    /// Has the map of each flier that is new start on its air, without waiting for the flier's first tick.
    pub fn reserve_air(&mut self, spaces: &mut Spaces) {
        let is_new = |agent: &&mut Agent| {
            agent.settings.locomotion != Locomotion::Walk
                && (agent.map.is_none() || !agent.is_flying())
        };
        self.agents.values_mut().filter(is_new).for_each(|agent| _ = agent.reserve_mesh(spaces));
    }

    /// Whether a request is still its source's goal.
    pub fn is_current(&self, (source, serial): RequestId) -> bool {
        let agent = self.flankers.find(source).or_else(|| self.agents.find(source));
        agent.is_some_and(|agent| agent.goal.serial == serial)
    }

    /// The characters' flank tactics, each with its offset from a target and its stop distance.
    pub(crate) fn flankers_round(
        &self,
        characters: &[NodeId],
        target: Vec3,
        view: View,
    ) -> Vec<(EntryKey, (Vec2, f32))> {
        let flanker_on = |&character: &NodeId| {
            let key = *self.flankers.children_of(character).first()?;
            let flanker =
                Some(&self.flankers[key]).filter(|own| own.view.is_2d() == view.is_2d())?;
            let offset = Vec3::from(flanker.body()?.pose().translation) - target;
            Some((key, (offset.xz(), flanker.approach().stop_distance)))
        };
        characters.iter().filter_map(flanker_on).collect()
    }

    /// Notes in each space whether it has agents that are running.
    pub(crate) fn mark_running_spaces(&self, spaces: &mut Spaces) {
        let is_any_paused = spaces.values().any(|space| space.is_paused);
        spaces.values_mut().for_each(|space| space.has_running_agents = false);
        // Only a paused space needs to know, so an ordinary tick spares the loop.
        for (_, entry) in
            self.agents.iter().take_while(|_| is_any_paused).filter(|(_, entry)| entry.is_running())
        {
            if let Some(space) = entry.value.working_space().and_then(|key| spaces.get_mut(key)) {
                space.has_running_agents = true;
            }
        }
    }

    /// Has the paused agents and flank tactics follow an origin shift, since they have no turn in which to do so.
    pub(crate) fn shift_paused(
        &mut self,
        spaces: &mut Spaces,
        loaded_after_shift: &OrderedSet<NodeId>,
    ) {
        let Self { agents, flankers, reports, last_target, .. } = self;
        let context =
            &mut TickContext { spaces, reports, last_target, loaded_after_shift, delta: 0.0 };
        for registry in [agents, flankers] {
            let paused = registry.iter().filter(|(_, entry)| !entry.is_running());
            for key in Vec::from_iter(paused.map(|(key, _)| key)) {
                registry[key].shift_while_paused(context);
            }
        }
    }

    /// Starts the movers' tick, and returns the flank tactics that have a turn in it.
    pub(crate) fn begin_tick(&mut self) -> Vec<EntryKey> {
        self.last_target = None;
        self.flankers.running_mut().map(|(key, _)| key).collect()
    }

    /// Has a flank tactic lead the agent beside it, or else plan its own motion. Returns its move, if it has one.
    pub(crate) fn step_flanker(
        &mut self,
        key: EntryKey,
        spaces: &mut Spaces,
        loaded_after_shift: &OrderedSet<NodeId>,
        delta: f32,
    ) -> Option<PendingMove> {
        let Self { agents, flankers, reports, last_target, .. } = self;
        let flanker = flankers.get_mut(key)?;
        flanker.pass_time(delta);
        if lead_agent(key, flanker, agents, last_target, delta) {
            return None;
        }
        let pose = flanker.plan(&mut TickContext {
            spaces,
            reports,
            last_target,
            loaded_after_shift,
            delta,
        });
        self.begin_move(MoverKind::Flanker, key, pose, spaces, delta)
    }

    /// Has each running agent plan its motion. Returns those that have to finish the tick.
    pub(crate) fn plan(
        &mut self,
        spaces: &mut Spaces,
        loaded_after_shift: &OrderedSet<NodeId>,
        delta: f32,
    ) -> Vec<EntryKey> {
        let Self { agents, reports, ticks, .. } = self;
        *ticks = ticks.wrapping_add(1);
        let measured = *ticks % agents.count().max(MEASURING_INTERVAL);
        // A flank tactic may have moved a target since that was read.
        let last_target = &mut None;
        let context = &mut TickContext { spaces, reports, last_target, loaded_after_shift, delta };
        let mut planned = Vec::with_capacity(agents.count());
        let mut running = agents.running_mut().peekable();
        while let Some((key, agent)) = running.next() {
            if let Some(body) = running.peek().and_then(|(_, next)| next.body()) {
                body.prefetch();
            }
            agent.pass_time(delta);
            agent.map_choice.is_due |= planned.len() == measured;
            agent.review_locomotion(context.spaces);
            agent.measure_if_mapless();
            agent.follow_level(context);
            agent.plan(context);
            planned.push(key);
        }
        planned
    }

    /// Starts loading a mover's memory, because its turn comes next.
    pub(crate) fn prefetch(&self, kind: MoverKind, next: Option<&EntryKey>) {
        let Some(entry) = next.and_then(|&key| self.of_kind(kind).entry(key)) else { return };
        prefetch(entry);
        if let Some(body) = entry.value.body() {
            body.prefetch();
        }
    }

    /// Settles a mover's motion. Returns the move to make, or finishes its tick if there is none.
    /// `known_pose` is the body's, if nothing has moved since that was read.
    pub(crate) fn begin_move(
        &mut self,
        kind: MoverKind,
        key: EntryKey,
        known_pose: Option<Affine3A>,
        spaces: &mut Spaces,
        delta: f32,
    ) -> Option<PendingMove> {
        if delta <= 0.0 {
            return None;
        }
        let Self { agents, flankers, reports, .. } = self;
        let agent = if kind == MoverKind::Agent { agents } else { flankers }.get_mut(key)?;
        agent.settle_motion(spaces);
        let mut step = None;
        if let Some(body) = agent
            .body
            .clone()
            .filter(|_| !matches!(agent.current.motion, Motion::Hold | Motion::Rest))
        {
            if kind == MoverKind::Flanker
                && agent.view.is_2d()
                && agent.settings.moves_body
                && !agent.body_state.is_driven
            {
                reports.push((agent.node, AgentReport::Fault(AgentFault::MayFly)));
            }
            let pose = known_pose.unwrap_or_else(|| body.pose());
            let to_feet = agent.offset_to_feet(&pose);
            if let Some(command) = agent.command(&*body, pose, spaces, delta) {
                return Some(PendingMove { kind, key, body, command, to_feet });
            }
            step = Some(FinishedMove(BodyStep { origin: pose.translation.into(), to_feet }));
        }
        self.finish_move(kind, key, step, spaces, delta);
        None
    }

    /// Judges where a mover's motion has taken it, and reports what the game has to hear of.
    pub(crate) fn finish_move(
        &mut self,
        kind: MoverKind,
        key: EntryKey,
        step: Option<FinishedMove>,
        spaces: &mut Spaces,
        delta: f32,
    ) {
        let Self { agents, flankers, reports, .. } = self;
        let (registry, leaders) = match kind {
            MoverKind::Agent => (agents, Some(flankers)),
            MoverKind::Flanker => (flankers, None),
        };
        // A script may have taken it out of the tree while it moved.
        let Some(agent) = registry.get_mut(key) else { return };
        let gap = agent.note_motion(step.map(|step| step.0), spaces, delta);
        let failures = agent.report_events(reports);
        let request = agent.current.request;
        let view = agent.view;
        let goal_owner = match agent.current.leader.zip(leaders) {
            Some((leader, flankers)) => {
                let mut flanker = flankers.get_mut(leader);
                if let Some(flanker) = &mut flanker {
                    flanker.body_state.desired_velocity = agent.body_state.desired_velocity;
                    flanker.sprite.aim = agent.sprite.aim;
                    update_sprite(flanker, reports, delta);
                }
                flanker
            }
            None => Some(&mut *agent),
        };
        let mut arrival = None;
        let mut has_arrived = false;
        if let Some(owner) = goal_owner {
            if request
                .zip(gap)
                .is_some_and(|(request, gap)| owner.judge_arrival(&request, gap, view))
            {
                let report = AgentReport::Arrived {
                    goal_serial: owner.goal.serial,
                    is_home: owner.is_going_home(),
                };
                arrival = Some((owner.node, report));
            }
            has_arrived = owner.goal.arrival.is_reached();
        }
        if kind == MoverKind::Agent && agent.update_status(has_arrived, spaces) {
            reports.push((agent.node, AgentReport::StatusChanged));
        }
        reports.extend(failures.into_iter().map(|failure| (agent.node, failure)).chain(arrival));
        update_sprite(agent, reports, delta);
    }

    /// Ends the tick, and gives all that the game has to be told.
    pub(crate) fn take_reports(&mut self) -> Vec<(NodeId, AgentReport)> {
        std::mem::take(&mut self.reports)
    }
}

fn update_sprite(agent: &mut Agent, reports: &mut Vec<(NodeId, AgentReport)>, delta: f32) {
    if let Some(index) = agent.sprite.update_direction(agent.settings.turning.directions, delta) {
        reports.push((agent.node, AgentReport::FacingChanged(index)));
    }
}

/// Gives a flank tactic's request to the agent beside it. Returns false if there is no such agent or request.
fn lead_agent(
    key: EntryKey,
    flanker: &mut Agent,
    agents: &mut Registry<Agent>,
    last_target: &mut LastTarget,
    delta: f32,
) -> bool {
    let character = flanker.body().filter(|_| flanker.goal.destination.is_some()).map(Body::node);
    let Some(agent) = character.and_then(|character| active_child_of(agents, character)) else {
        return false;
    };
    let agent = &mut agents[agent];
    let Some(request) = flanker.own_request(Some(agent.view), last_target, delta) else {
        return false;
    };
    agent.lead =
        Some(Lead { flanker: key, request, turning: flanker.turner().turning(Some(request.goal)) });
    true
}
