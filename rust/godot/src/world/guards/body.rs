//! Reads how a guard's agent is getting on, and gives it and the flank tactic the mind's command.

use crate::class::{RowKey, Shared, id_of, node_from};
use crate::world::movers::{AgentNode, Goal, GuardOrders, Mover, agent_on, shift_of};
use crate::world::{Space, WorldDimension};
use prowl_core::base::NodeId;
use prowl_core::behaviour::guard::{Mind, Mode, MoveCommand, MoveResult, SAME_GOAL, Senses};
use prowl_core::crowd::AgentStatus;
use prowl_core::glam::Vec3;
use std::rc::Rc;

/// What a guard has set its character's movers to do. The guard leaves alone whatever it has not set.
#[derive(Default)]
pub(super) struct Body {
    /// The serial of the goal that the guard has given its agent.
    goal_serial: Option<u32>,
    is_looking: bool,
    is_down: bool,
    /// The target that the guard has given its flank tactic.
    pub flanked: Option<NodeId>,
    claim: Option<Vec3>,
}

/// Reads where a guard's body is and how it is getting on. Without an agent, every move fails at once.
pub(super) fn sense<D: WorldDimension>(character: NodeId, agent: Option<RowKey>) -> Option<Senses> {
    let Some(key) = agent else {
        let feet = D::position(&node_from(character)?) / D::METRE;
        return Some(Senses { feet, move_result: MoveResult::Failed, ..Senses::default() });
    };
    let (node, shift) = {
        let row = &mut D::world().agents.rows_mut()[key];
        row.state.settle_home();
        (row.node.clone(), shift_of(row) / D::METRE)
    };
    let (status, agent) = (node.status(), &*node.get());
    let is_at_end = || {
        let left = agent.way_left();
        let is_still = agent.settings.desired_velocity.length() < 0.05 * D::METRE;
        let slack = if is_still { agent.settings.reach().max(0.0) / D::METRE } else { 0.0 };
        left.is_none_or(|left| left < 0.25 + slack)
    };
    // Until its first tick, the agent does not know that a flank tactic leads it.
    let mut has_flanker_arrived = false;
    if status == AgentStatus::Idle {
        with_flanker::<D>(character, |flanker| has_flanker_arrived = flanker.arrival.is_reached());
    }
    let move_result = match status {
        _ if has_flanker_arrived => MoveResult::Arrived,
        AgentStatus::Arrived => MoveResult::Arrived,
        AgentStatus::Blocked => MoveResult::Failed,
        AgentStatus::Unreachable if is_at_end() => MoveResult::Failed,
        _ => MoveResult::Underway,
    };
    let has_claim = || agent.facility().is_some();
    let is_waiting = agent.settings.is_aboard
        || matches!(status, AgentStatus::Waiting | AgentStatus::OnLink)
        || status == AgentStatus::Queued && has_claim();
    let feet =
        agent.feet_in(&D::global_transform(&agent.settings.parent.as_ref()?.node)) / D::METRE;
    let up = match (D::IS_3D, agent.settings.is_side_on) {
        (true, _) => Vec3::Y,
        (false, true) => Vec3::NEG_Z,
        (false, false) => Vec3::ZERO,
    };
    feet.is_finite().then_some(Senses {
        feet,
        up,
        move_result,
        is_waiting,
        shift,
        ..Senses::default()
    })
}

fn with_flanker<D: WorldDimension>(
    character: NodeId,
    work: impl FnOnce(&mut Mover<D>),
) -> Option<()> {
    let flankers = &D::world().flankers;
    let rows = &mut flankers.rows_mut();
    let row = rows.get_mut(flankers.newest_child_of(character)?)?;
    (row.is_running && row.state.settings.enabled).then(|| work(&mut row.state.settings))
}

fn stop<D: WorldDimension>(mover: &mut Mover<D>) {
    if mover.goal.is_some() {
        mover.set_goal(None);
    }
}

fn send_after<D: WorldDimension>(mover: &mut Mover<D>, target: NodeId, speed: f32, within: f32) {
    if mover.target().map(id_of) != Some(target) {
        mover.set_goal(node_from(target).map(|node| Goal::Node(node, None)));
    }
    mover.orders = Some(GuardOrders { speed: speed * D::METRE, reach: within * D::METRE });
}

fn send_to<D: WorldDimension>(mover: &mut Mover<D>, place: Vec3, speed: f32, within: f32) {
    let given = D::from_metres(place);
    match mover.fixed_position().map(|goal| goal.distance(D::to_core(given)) / D::METRE) {
        Some(0.0) => {}
        Some(gap) if gap < SAME_GOAL => mover.set_position(given),
        _ => mover.set_goal(Some(Goal::Position(given))),
    }
    mover.orders = Some(GuardOrders { speed: speed * D::METRE, reach: within.min(1e6) * D::METRE });
}

impl Body {
    pub fn follow<D: WorldDimension>(
        &mut self,
        mind: &Mind,
        character: NodeId,
        guard: NodeId,
        agent: Option<RowKey>,
    ) {
        let command = mind.move_command();
        self.flanked = None;
        // A squad hands its target to every member, and one that cannot see it must not follow it.
        with_flanker::<D>(character, |flanker| match command {
            MoveCommand::Follow { target, speed, within } => {
                send_after(flanker, target, speed, within);
                self.flanked = Some(target);
            }
            _ => stop(flanker),
        });
        let agents = &mut D::world().agents.rows_mut();
        let Some(agent) = agent.and_then(|key| agents.get_mut(key)).map(|row| &mut row.state)
        else {
            return;
        };
        match command {
            MoveCommand::GoTo { place, speed, within } => {
                send_to(&mut agent.settings, place, speed, within)
            }
            MoveCommand::Follow { target, speed, within } if self.flanked.is_none() => {
                send_after(&mut agent.settings, target, speed, within)
            }
            _ if self.goal_serial == Some(agent.settings.goal_serial) => stop(&mut agent.settings),
            _ => {}
        }
        self.goal_serial = (command != MoveCommand::Stand).then_some(agent.settings.goal_serial);
        agent.settings.is_limp = Some(false);
        agent.settings.is_wary =
            matches!(mind.mode(), Mode::Look | Mode::Investigate | Mode::Search);
        self.turn(agent, mind.look_at());
        self.stake(agent.space.as_ref(), guard, mind.claim());
    }

    fn turn<D: WorldDimension>(&mut self, agent: &mut AgentNode<D>, look: Option<Vec3>) {
        if std::mem::replace(&mut self.is_looking, look.is_some()) || look.is_some() {
            agent.settings.glance = look.map(|point| point * D::METRE);
        }
    }

    fn stake<D: WorldDimension>(
        &mut self,
        space: Option<&Rc<Space<D>>>,
        guard: NodeId,
        claim: Option<Vec3>,
    ) {
        if let Some(space) = space.filter(|_| self.claim != claim) {
            let claims = &mut *space.claims.borrow_mut();
            claims.swap_remove(&guard);
            claims.extend(claim.map(|place| (guard, place)));
            self.claim = claim;
        }
    }

    /// Undoes what the guard has set. `mode` is `None` for a guard that is no longer at work.
    pub fn let_go<D: WorldDimension>(
        &mut self,
        character: NodeId,
        guard: NodeId,
        mode: Option<Mode>,
    ) {
        // A guard that goes down drops the goals that the game has given it too.
        let is_going_down = mode == Some(Mode::Down) && !std::mem::replace(&mut self.is_down, true);
        self.is_down &= mode == Some(Mode::Down);
        if is_going_down {
            with_flanker::<D>(character, stop);
        }
        if let Some(target) = self.flanked.take() {
            with_flanker::<D>(character, |flanker| {
                if flanker.target().is_none_or(|own| id_of(own) == target) {
                    stop(flanker);
                }
            });
        }
        if let Some(node) = any_agent_on::<D>(character) {
            let agent = &mut *node.get_mut();
            self.turn(agent, None);
            agent.settings.is_limp = mode.map(|mode| mode == Mode::Down);
            agent.settings.is_wary = false;
            if self.goal_serial.take() == Some(agent.settings.goal_serial) || is_going_down {
                stop(&mut agent.settings);
            }
            if agent.settings.goal.is_none() {
                agent.settings.let_go_if_idle();
            }
        }
        self.release_claim::<D>(guard);
    }

    /// Gives up the place that the guard has taken.
    pub fn release_claim<D: WorldDimension>(&mut self, guard: NodeId) {
        if self.claim.is_some() {
            for space in D::world().spaces() {
                space.claims.borrow_mut().swap_remove(&guard);
            }
            self.claim = None;
        }
    }

    /// Takes the goal that the agent has been loaded with for the guard's own.
    pub fn adopt<D: WorldDimension>(&mut self, character: NodeId, mode: Mode) {
        if let Some(node) = any_agent_on::<D>(character) {
            let settings = &mut node.get_mut().settings;
            self.goal_serial =
                (!matches!(mode, Mode::Down | Mode::Manual)).then_some(settings.goal_serial);
            self.is_down = mode == Mode::Down;
            settings.is_limp = Some(self.is_down);
        }
    }

    /// Whether `let_go` has anything to undo.
    pub fn is_busy(&self) -> bool {
        self.goal_serial.is_some()
            || self.is_looking
            || self.flanked.is_some()
            || self.claim.is_some()
    }
}

fn any_agent_on<D: WorldDimension>(character: NodeId) -> Option<Shared<AgentNode<D>>> {
    let agents = &D::world().agents;
    agents.node(agent_on::<D>(character).or_else(|| agents.newest_child_of(character))?)
}
