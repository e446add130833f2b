//! Joins a guard's mind to its character's agent and flank tactic: reads how they are getting on, and
//! gives them the mind's commands.

use crate::agent::locomotion::{SpaceKey, Spaces};
use crate::agent::movement::{AgentStatus, Posture};
use crate::agent::{Agent, Agents, Destination, GuardOrders, MoverKind};
use crate::base::{EntryKey, NodeId, tuning};
use crate::behaviour::guard::{Mind, Mode, MoveCommand, MoveResult, SAME_GOAL, Senses};
use glam::Vec3;

tuning! {
    /// When an agent that cannot reach its goal is as near as it will get.
    PATH_END: PathEndTuning {
        /// Metres of path that count as none.
        remaining: f32 = 0.25,
        /// Metres a second under which the agent counts as having stopped.
        still_speed: f32 = 0.05,
    }
}

/// The longest stop distance that a guard orders, in metres. It leaves the choice to the agent.
const MAX_REACH: f32 = 1e6;

/// What a guard has set its character's agent and flank tactic to do. It leaves alone whatever it has not set.
#[derive(Default)]
pub(super) struct GuardControl {
    /// The serial of the goal that the guard has given its agent.
    goal_serial: Option<u32>,
    is_looking: bool,
    is_down: bool,
    /// The target that the guard has given its flank tactic.
    pub flanked: Option<NodeId>,
    /// The place that the guard has taken, and the space that lists it.
    claim: Option<(SpaceKey, Vec3)>,
}

fn flanker_on(agents: &mut Agents, character: NodeId) -> Option<&mut Agent> {
    let key = agents.active_on(MoverKind::Flanker, character)?;
    agents.of_kind_mut(MoverKind::Flanker).get_mut(key)
}

fn stop(agent: &mut Agent) {
    if agent.goal.destination.is_some() {
        agent.stop();
    }
}

fn send_after(agent: &mut Agent, target: NodeId, orders: GuardOrders) {
    if agent.target() != Some(target) {
        agent.goal.set(agent.scene().exists(target).then_some(Destination::Target(target)));
    }
    agent.goal.orders = Some(orders);
}

fn send_to(agent: &mut Agent, place: Vec3, orders: GuardOrders) {
    if agent
        .target_position()
        .is_some_and(|goal| goal.distance(place) < SAME_GOAL * agent.thinking_scale())
    {
        agent.set_target_position(Some(place));
    } else {
        agent.goal.set(Some(Destination::Position(place)));
    }
    agent.goal.orders = Some(orders);
}

fn is_at_path_end(agent: &Agent, spaces: &Spaces) -> bool {
    let is_still = agent.desired_velocity().length() < PATH_END.still_speed;
    let slack = if is_still { agent.approach().stop_distance.max(0.0) } else { 0.0 };
    agent
        .way_left(spaces)
        .is_none_or(|left| left < PATH_END.remaining * agent.thinking_scale() + slack)
}

/// Where a guard's body is, and how its agent is getting on. `None` if the body is nowhere.
pub(super) fn sense_body(
    character: NodeId,
    agent: EntryKey,
    agents: &mut Agents,
    spaces: &Spaces,
) -> Option<Senses> {
    let status = agents.of_kind(MoverKind::Agent)[agent].status();
    // Until its first tick, the agent does not know that a flank tactic leads it.
    let has_flanker_arrived = status == AgentStatus::Idle
        && flanker_on(agents, character).is_some_and(|flanker| flanker.goal.arrival.is_reached());
    let agent = &mut agents.of_kind_mut(MoverKind::Agent)[agent];
    agent.settle_home();
    let move_result = match status {
        _ if has_flanker_arrived => MoveResult::Arrived,
        AgentStatus::Arrived => MoveResult::Arrived,
        AgentStatus::Blocked => MoveResult::Failed,
        AgentStatus::Unreachable if is_at_path_end(agent, spaces) => MoveResult::Failed,
        _ => MoveResult::Underway,
    };
    let is_waiting = agent.is_aboard()
        || matches!(status, AgentStatus::Waiting | AgentStatus::OnLink)
        || status == AgentStatus::Queued && agent.facility(spaces).is_some();
    Some(Senses {
        feet: agent.feet()?,
        up: agent.view().up(),
        velocity: agent.desired_velocity(),
        flies: agent.is_flying(),
        altitude: agent.altitude(),
        move_result,
        is_waiting,
        is_held_up: agent.is_held_up(spaces),
        scale: agent.thinking_scale(),
        shift: agent.shift(spaces),
        ..Senses::default()
    })
}

impl GuardControl {
    /// Gives the mind's commands to the character's agent and flank tactic. `leader` is the body of the guard's leader.
    pub fn follow(
        &mut self,
        mind: &Mind,
        (guard, character): (NodeId, NodeId),
        (agent, leader): (Option<EntryKey>, Option<NodeId>),
        agents: &mut Agents,
        spaces: &mut Spaces,
    ) {
        let command = mind.move_command();
        self.flanked = None;
        if let Some(flanker) = flanker_on(agents, character) {
            match command {
                MoveCommand::Follow { target, speed, within, flanks: true } => {
                    send_after(
                        flanker,
                        target,
                        GuardOrders { speed, reach: within, is_passing: false },
                    );
                    self.flanked = Some(target);
                }
                // A squad hands its target to every member, and one that cannot see it must not follow it.
                _ => stop(flanker),
            }
        }
        let Some(agent) = agent.and_then(|key| agents.of_kind_mut(MoverKind::Agent).get_mut(key))
        else {
            return;
        };
        match command {
            MoveCommand::GoTo { place, speed, within, is_passing } => {
                send_to(
                    agent,
                    place,
                    GuardOrders { speed, reach: within.min(MAX_REACH), is_passing },
                );
            }
            MoveCommand::Follow { target, speed, within, .. } if self.flanked.is_none() => {
                send_after(agent, target, GuardOrders { speed, reach: within, is_passing: false });
            }
            _ if self.goal_serial == Some(agent.goal_serial()) => stop(agent),
            _ => {}
        }
        self.goal_serial = (command != MoveCommand::Stand).then_some(agent.goal_serial());
        agent.posture.is_guarded = true;
        agent.posture.is_down = false;
        agent.posture.is_wary = mind.is_wary();
        agent.posture.leader = leader;
        agent.posture.barred_direction = mind.barred_direction;
        self.look(agent, mind.look_at());
        self.set_claim(guard, agent.space().zip(mind.claim()), spaces);
    }

    fn look(&mut self, agent: &mut Agent, point: Option<Vec3>) {
        if self.is_looking || point.is_some() {
            agent.posture.glance = point;
        }
        self.is_looking = point.is_some();
    }

    /// Takes a place, or with `None` gives it up.
    pub fn set_claim(
        &mut self,
        guard: NodeId,
        claim: Option<(SpaceKey, Vec3)>,
        spaces: &mut Spaces,
    ) {
        if self.claim == claim {
            return;
        }
        if let Some(space) = self.claim.and_then(|(space, _)| spaces.get_mut(space)) {
            space.claims.swap_remove(&guard);
        }
        if let Some((space, place)) = claim {
            spaces[space].claims.insert(guard, place);
        }
        self.claim = claim;
    }

    /// Undoes what the guard has set. `mode` is `None` for a guard that is no longer at work.
    pub fn let_go(
        &mut self,
        (guard, character): (NodeId, NodeId),
        mode: Option<Mode>,
        agents: &mut Agents,
        spaces: &mut Spaces,
    ) {
        let is_down = mode == Some(Mode::Down);
        // A guard that goes down drops the goals that the game has given it too.
        let is_going_down = is_down && !self.is_down;
        self.is_down = is_down;
        let flanked = self.flanked.take();
        if let Some(flanker) = flanker_on(agents, character) {
            let has_our_goal =
                flanked.is_some() && (flanker.target().is_none() || flanker.target() == flanked);
            if is_going_down || has_our_goal {
                stop(flanker);
            }
        }
        if let Some(key) = agents.any_on(character) {
            let agent = &mut agents.of_kind_mut(MoverKind::Agent)[key];
            self.look(agent, None);
            agent.posture = Posture {
                is_guarded: mode.is_some(),
                is_down,
                is_wary: false,
                barred_direction: None,
                leader: agent.posture.leader.filter(|_| mode.is_some()),
                ..agent.posture
            };
            if self.goal_serial.take() == Some(agent.goal_serial()) || is_going_down {
                stop(agent);
            }
            if agent.goal.destination.is_none() {
                agent.let_go_if_idle();
            }
        }
        self.set_claim(guard, None, spaces);
    }

    /// Takes the goal that the agent has been loaded with for the guard's own.
    pub fn adopt(&mut self, character: NodeId, mode: Mode, agents: &mut Agents) {
        let Some(key) = agents.any_on(character) else { return };
        let agent = &mut agents.of_kind_mut(MoverKind::Agent)[key];
        self.goal_serial =
            (!matches!(mode, Mode::Down | Mode::Manual)).then_some(agent.goal_serial());
        self.is_down = mode == Mode::Down;
        agent.posture.is_guarded = true;
        agent.posture.is_down = self.is_down;
    }

    /// Whether `let_go` has anything to undo.
    pub fn is_busy(&self) -> bool {
        self.goal_serial.is_some()
            || self.is_looking
            || self.flanked.is_some()
            || self.claim.is_some()
    }
}
