//! The guards' tick: each mind takes in its alert, the game is told of any change, and the mind then
//! commands its character's movers.

use super::body::sense;
use super::guard::GuardNode;
use super::view::{Round, View, ground_under_jump, placed, way_to_feet};
use crate::class::{Instance, Row, RowKey, Shared};
use crate::ffi::cached_name;
use crate::scene::{ThreeD, TwoD};
use crate::world::movers::{agent_on, spread_round};
use crate::world::{World, WorldDimension, alert_on, world};
use godot::prelude::*;
use prowl_core::base::NodeId;
use prowl_core::behaviour::guard::{GuardEvent, GuardTick, Mind, Mode, Role, Senses};
use prowl_core::perception::Memory;

/// In a tick, all guards together make two position queries, and one more for each so many of them.
const GUARDS_PER_QUERY: usize = 64;

/// One guard's tick, between its two halves.
#[derive(Clone, Copy)]
struct Moment {
    character: NodeId,
    agent: Option<RowKey>,
    senses: Senses,
    delta: f32,
}

#[derive(Default)]
struct Pass {
    events: Vec<GuardEvent>,
    /// The squads in which someone has taken up a target.
    regrouped: Vec<(RowKey, NodeId, bool)>,
}

impl World {
    pub(in crate::world) fn step_guards(&self, delta: f64) {
        if self.guards.rows().is_empty() || delta <= 0.0 {
            return;
        }
        self.enlist(delta as f32);
        let mut pass = Pass::default();
        let in_3d = self.round::<ThreeD>();
        let in_2d = self.round::<TwoD>();
        for key in self.guards.running_keys() {
            let Some(guard) = self.guards.node(key) else { continue };
            let character = guard.get_mut().report_for_work(&guard);
            match character {
                Some((character, true)) => pass.step(&guard, character, &in_3d, delta),
                Some((character, false)) => pass.step(&guard, character, &in_2d, delta),
                None => guard.stand_down(),
            }
        }
        for (squad, target, is_3d) in pass.regrouped {
            if is_3d {
                self.spread::<ThreeD>(squad, target);
            } else {
                self.spread::<TwoD>(squad, target);
            }
        }
    }

    /// Tells each guard which squad lists its character, and lets time pass for what it knows alone.
    fn enlist(&self, delta: f32) {
        let guards = &mut *self.guards.rows_mut();
        for row in guards.values_mut().filter(|row| row.is_running) {
            row.state.squad_row = None;
            row.state.blackboard.step(delta);
        }
        for (squad, row) in self.squads.rows().iter().filter(|(_, row)| row.is_running) {
            for key in row
                .state
                .settings
                .members
                .ids()
                .iter()
                .filter_map(|&member| self.guards.newest_child_of(member))
            {
                let guard = &mut guards[key].state;
                if guard.squad_row.is_none() || guard.settings.squad == Some(row.node.id()) {
                    guard.squad_row = Some(squad);
                }
            }
        }
    }

    fn round<D: WorldDimension>(&self) -> Round<D> {
        let (mut round, rows) = (Round::default(), self.guards.rows());
        round.queries_left.set(2 + rows.len() / GUARDS_PER_QUERY);
        if rows
            .values()
            .any(|row| row.state.settings.role == Role::Civilian && row.state.mind.needs_help())
        {
            let helper = |Row { state, is_running, .. }: &Row<GuardNode>| {
                let is_fit =
                    *is_running && state.settings.enabled && state.settings.role != Role::Civilian;
                let (character, _) =
                    state.character.filter(|&(_, is_3d)| is_fit && is_3d == D::IS_3D)?;
                (!matches!(state.mind.mode(), Mode::Down | Mode::Manual))
                    .then(|| (character, state.team::<D>()))
            };
            round.helpers = rows.values().filter_map(helper).collect();
        }
        round
    }

    /// Gives sides to those of a squad that are after one target.
    fn spread<D: WorldDimension>(&self, squad: RowKey, target: NodeId) {
        let rows = self.guards.rows();
        let after = rows
            .values()
            .map(|row| &row.state)
            .filter(|guard| guard.squad_row == Some(squad) && guard.body.flanked == Some(target));
        let characters = Vec::from_iter(after.filter_map(|guard| Some(guard.character?.0)));
        let Some(target) = placed::<D>(target) else { return };
        for (tactic, lean) in spread_round::<D>(&characters, &target) {
            tactic.get_mut().settings.squad_lean = Some(lean);
        }
    }
}

impl Pass {
    fn step<D: WorldDimension>(
        &mut self,
        guard: &Shared<GuardNode>,
        character: NodeId,
        round: &Round<D>,
        delta: f64,
    ) {
        let agent = agent_on::<D>(character);
        let Some(mut senses) = sense::<D>(character, agent) else { return };
        guard.get_mut().read_alert::<D>(guard, agent, &mut senses);
        let moment = Moment { character, agent, senses, delta: delta as f32 };
        let (has_news, has_hook) = {
            let state = &mut *guard.get_mut();
            state.think(guard.id(), moment, round, &mut self.events, |mind, tick| {
                mind.perceive(tick)
            });
            state.has_lost_touch &= senses.contact.is_none();
            (state.has_news(), state.has_update_hook)
        };
        if has_news {
            guard.announce_change();
        }
        self.emit::<D>(guard);
        let mode = guard.get().mind.mode();
        let is_replaced = has_hook
            && guard
                .call_hook(cached_name!(c"_update_mode"), vslice![mode as i64, delta])
                .booleanize();
        // A handler may have done anything.
        let agent = if has_news || has_hook { agent_on::<D>(character) } else { agent };
        let (moment, mut state) = (Moment { agent, ..moment }, guard.get_mut());
        if !guard.is_running() || !state.settings.enabled || state.mind.mode() != mode {
            return;
        }
        if is_replaced || matches!(mode, Mode::Down | Mode::Manual) {
            state.mind.yield_body();
            if state.body.is_busy() {
                state.let_go(guard.id());
            }
            return;
        }
        state.think(guard.id(), moment, round, &mut self.events, |mind, tick| mind.act(tick));
        let GuardNode { body, mind, squad_row, .. } = &mut *state;
        let flanked = body.flanked;
        body.follow::<D>(mind, character, guard.id(), agent);
        if let Some((squad, target)) =
            squad_row.zip(body.flanked).filter(|_| body.flanked != flanked)
        {
            let group = (squad, target, D::IS_3D);
            if !self.regrouped.contains(&group) {
                self.regrouped.push(group);
            }
        }
        state.draw::<D>(guard, senses.feet);
        let has_news = state.has_news();
        drop(state);
        if has_news {
            guard.announce_change();
        }
        self.emit::<D>(guard);
    }

    fn emit<D: WorldDimension>(&mut self, guard: &Shared<GuardNode>) {
        self.events.drain(..).for_each(|event| _ = guard.carry_out::<D>(event));
    }
}

impl GuardNode {
    /// Gives the guard's character, if the guard is to have this tick.
    fn report_for_work(&mut self, node: &Instance<Self>) -> Option<(NodeId, bool)> {
        if !node.is_running() || !self.is_at_work() {
            return None;
        }
        self.is_unbriefed |= std::mem::take(&mut self.is_off_duty);
        if let Some(fault) = self.is_unbriefed.then(|| self.faults().into_iter().next()).flatten() {
            node.warnings.once("its set-up", "fault", || format!("is incomplete. {fault}"));
        }
        self.character
    }

    fn read_alert<D: WorldDimension>(
        &mut self,
        node: &Instance<Self>,
        agent: Option<RowKey>,
        senses: &mut Senses,
    ) {
        if !std::mem::replace(&mut self.is_seeded, true) {
            let settings = world().repeatability.get();
            let is_free = !settings.is_deterministic && settings.seed == 0;
            let seed = if is_free { godot::global::randi() as u64 } else { settings.seed };
            let [x, _, z] = senses.feet.to_array().map(|part| (part * 4.0).round() as i64 as u64);
            self.mind.seed(seed ^ x.rotate_left(40) ^ z.rotate_left(20));
            self.mind.start_route(self.settings.first_waypoint as usize);
        }
        if std::mem::take(&mut self.is_unbriefed) || self.mind.is_due(4) {
            self.has_update_hook = node.has_hook(cached_name!(c"_update_mode"));
            self.brief_eyes::<D>(true);
        }
        let Some(key) = self.character.and_then(|(character, _)| alert_on(character)) else {
            return;
        };
        let own = &mut world().alerts.rows_mut()[key].state;
        (own.is_cautious, senses.news) = (self.mind.is_cautious(), own.alert.take_news());
        let (alert, memory) = (&own.alert, own.alert.memory());
        let target = memory.and_then(|memory| memory.target).filter(|_| own.settings.per_target);
        let level = target.map_or(alert.suspicion().level(), |target| alert.level_of(target));
        senses.alarm = (level / own.settings.alert_threshold) as f32;
        senses.contact = alert.contact();
        senses.is_per_target = own.settings.per_target;
        senses.memory = memory.filter(|_| senses.news.is_some()).map(|memory| {
            let feet = memory.position + way_to_feet::<D>(memory.target, agent);
            let position = ground_under_jump::<D>(feet, agent).unwrap_or(feet) / D::METRE;
            (Memory { position, velocity: memory.velocity / D::METRE, ..memory }, alert.source())
        });
    }

    fn think<D: WorldDimension>(
        &mut self,
        guard: NodeId,
        Moment { character, agent, senses, delta }: Moment,
        round: &Round<D>,
        events: &mut Vec<GuardEvent>,
        half: impl FnOnce(&mut Mind, &mut GuardTick<View<D>>),
    ) {
        let route = self.settings.route.and_then(|route| world().routes.find(route));
        let scene =
            &View { guard, character, feet: senses.feet, agent, route: route.as_deref(), round };
        let squads = &mut *world().squads.rows_mut();
        let (blackboard, limit) = match self.squad_row.and_then(|key| squads.get_mut(key)) {
            Some(row) => (&mut row.state.squad.blackboard, row.state.settings.max_attackers),
            None => (&mut self.blackboard, 0),
        };
        let settings = self.settings.for_core::<D>(limit as usize);
        half(
            &mut self.mind,
            &mut GuardTick { guard, settings, senses, scene, blackboard, events, delta },
        );
    }
}

impl Instance<GuardNode> {
    /// Tells the game of a new mode. The body is stopped first if a script may take that mode over.
    fn announce_change(&self) {
        if self.get().has_update_hook && !self.get().is_still_fighting() {
            self.get_mut().let_go(self.id());
        }
        self.announce();
    }
}
