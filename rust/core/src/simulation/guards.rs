//! The guards' phase of a tick. Each mind takes in its alert in `perceive`, the game is told of any
//! change, and the mind then commands its character's agent in `act`.

use super::guard::Guard;
use super::guard_control::sense_body;
use super::guard_view::{EyeOrders, GuardHost, GuardRound, GuardView, detectors_of};
use super::state::Simulation;
use crate::agent::locomotion::{MapId, MapRef};
use crate::agent::movement::Scene;
use crate::agent::{Agent, MoverKind};
use crate::base::{EntryKey, NodeId, OrderedMap, TEAMLESS_GUARDS, View, tuning};
use crate::behaviour::OccupancyMap;
use crate::behaviour::guard::{
    GuardEvent, GuardSettings, GuardTick, Mind, Mode, MoveResult, Role, Senses,
};
use crate::nav::side::{to_metres, to_pixels};
use crate::perception::{Memory, Relation};
use glam::Vec3;
use std::cell::{Cell, RefCell};

tuning! {
    /// How guards share the tick's work.
    GUARD_BUDGET: GuardBudgetTuning {
        /// The position queries that all the guards of one dimension may make in a tick.
        base_queries: usize = 2,
        /// One more query is allowed for each so many guards.
        guards_per_query: usize = 64,
        /// One search for a covered approach is allowed in a tick, and one more for each so many guards.
        guards_per_approach: usize = 200,
        /// A guard looks up its team's enemies at one think in so many.
        thinks_per_briefing: u32 = 4,
    }
}

/// One guard's tick, between its two halves.
#[derive(Clone, Copy)]
pub struct GuardTurn {
    key: EntryKey,
    character: NodeId,
    senses: Senses,
    delta: f32,
    /// The guard has looked up its team again in this tick, which it does every second or so.
    pub is_briefed: bool,
}

impl GuardTurn {
    /// Where the guard stands.
    pub fn feet(&self) -> Vec3 {
        self.senses.feet
    }
}

/// The offset from a 2D target's origin to its feet. The origin may be well above those, and so beyond a wall.
pub(super) fn offset_to_feet(scene: &dyn Scene, target: Option<NodeId>, view: View) -> Vec3 {
    let offset = |target: NodeId| {
        Some(scene.pose_of(target)?.transform_vector3(scene.feet_of(target, view)?))
    };
    target.filter(|_| view.is_2d()).and_then(offset).unwrap_or_default()
}

impl Simulation {
    /// Tells each guard its squad, lets time pass for what it knows alone, and renews the shared budget.
    pub fn begin_guard_tick(&mut self, delta: f32) {
        let mut is_help_needed = false;
        let mut followers = OrderedMap::<NodeId, usize>::default();
        for (_, guard) in self.guards.running_mut() {
            guard.squad = None;
            guard.blackboard.step(delta);
            if let Some(leader) = guard.leader.node().filter(|_| guard.mind.mode() != Mode::Down) {
                let count = followers.entry(leader).or_default();
                guard.leader.slot = *count;
                *count += 1;
            }
            is_help_needed |= guard.settings.role == Role::Civilian && guard.mind.needs_help();
        }
        for (squad, entry) in self.squads.iter().filter(|(_, entry)| entry.is_running()) {
            for &member in &entry.value.members {
                let Some(&key) = self.guards.children_of(member).last() else { continue };
                let guard = &mut self.guards[key];
                if guard.squad.is_none() || guard.chosen_squad == Some(entry.node) {
                    guard.squad = Some(squad);
                }
            }
        }
        self.drop_fallen_from_advances();
        self.guard_round = GuardRound::default();
        self.guard_round.fallen = std::mem::take(&mut self.fallen);
        if !followers.is_empty() {
            let attackers =
                self.guards.running_mut().filter(|(_, guard)| guard.mind.mode() == Mode::Attack);
            self.guard_round.attacks = attackers
                .filter_map(|(_, guard)| guard.character.zip(guard.mind.target()))
                .collect();
        }
        let queries =
            GUARD_BUDGET.base_queries + self.guards.count() / GUARD_BUDGET.guards_per_query;
        self.guard_round.queries_left = [queries; 2].map(Cell::new);
        self.guard_round
            .approaches_left
            .set(1 + self.guards.count() / GUARD_BUDGET.guards_per_approach);
        if is_help_needed {
            let running = self
                .guards
                .iter()
                .filter(|(_, entry)| entry.is_running())
                .map(|(_, entry)| &entry.value);
            let is_fit = |guard: &&Guard| {
                guard.is_enabled
                    && guard.settings.role != Role::Civilian
                    && !matches!(guard.mind.mode(), Mode::Down | Mode::Manual)
            };
            self.guard_round.helpers =
                running.filter(is_fit).filter_map(|guard| guard.character).collect();
        }
    }

    /// Takes the guards that are down, off duty or gone out of their squads' advances, so that nobody waits for their turn.
    fn drop_fallen_from_advances(&mut self) {
        let is_fit = |guard: &Guard| !guard.is_off_duty && guard.mind.mode() != Mode::Down;
        for fire in self.squads.values_mut().filter_map(|squad| squad.blackboard.fire.as_mut()) {
            fire.guards.retain(|&guard| self.guards.find(guard).is_some_and(is_fit));
        }
    }

    /// The character's agent, if that is at work and has a body.
    fn working_agent(&self, character: NodeId) -> Option<EntryKey> {
        let key = self.agents.active_on(MoverKind::Agent, character)?;
        self.agents.of_kind(MoverKind::Agent)[key].body().map(|_| key)
    }

    /// The first half of a guard's tick. `None` if its character is nowhere.
    pub fn perceive(
        &mut self,
        key: EntryKey,
        host: &impl GuardHost,
        events: &mut Vec<GuardEvent>,
        delta: f32,
    ) -> Option<GuardTurn> {
        let guard = &mut self.guards[key];
        let character = guard.character?;
        guard.needs_briefing |= std::mem::take(&mut guard.is_off_duty);
        let agent = self.working_agent(character);
        let mut senses = match agent {
            Some(agent) => sense_body(character, agent, &mut self.agents, &self.spaces)?,
            // Without an agent, every move fails at once.
            None => Senses {
                feet: host.scene().position_of(character)?,
                move_result: MoveResult::Failed,
                ..Senses::default()
            },
        };
        let agent_node = agent
            .and_then(|key| self.agents.of_kind(MoverKind::Agent).entry(key))
            .map(|entry| entry.node);
        if agent_node.is_some_and(|node| !self.takes_shift(node)) {
            senses.shift = Vec3::ZERO;
        }
        self.seed_if_new(key, senses.feet, host);
        let is_briefed = self.brief_if_due(key, character, &senses, host);
        self.track_leader(key, agent, host, &mut senses, delta);
        if is_briefed {
            self.review_former_leader(key, host);
            self.defend_leader(key, character, host);
        }
        self.read_alert(key, character, agent, host, &mut senses);
        if self.guards[key].mind.shared.clock.thinks_after(delta)
            || senses.shift != Vec3::ZERO
            || is_briefed
        {
            self.notice_dangers(key, senses.feet, senses.scale, host);
        }
        let dimension = usize::from(host.view().is_2d());
        let may_fight = senses.alarm >= 1.0 || self.guards[key].mind.is_fighting();
        if may_fight && self.guard_round.team_members[dimension].is_none() {
            self.guard_round.team_members[dimension] = Some(self.list_team_members(host));
        }
        events.extend(
            agent.and_then(|agent| self.bumped_intruder(key, agent, host)).map(GuardEvent::Bumped),
        );
        if senses.contact.is_none() || senses.alarm < 1.0 {
            events.extend(self.fall_in_sight(character, host).map(GuardEvent::SawFall));
        }
        let turn = GuardTurn { key, character, senses, delta, is_briefed };
        self.think(&turn, agent, host, events, |mind, tick| mind.perceive(tick));
        self.guards[key].has_lost_touch &= senses.contact.is_none();
        self.tell_alert_of_fight(key, character);
        Some(turn)
    }

    /// The second half of a guard's tick. With `is_replaced`, a game's script has done it in the mind's place.
    /// Returns whether the mind has acted.
    pub fn act(
        &mut self,
        turn: &GuardTurn,
        is_replaced: bool,
        host: &impl GuardHost,
        events: &mut Vec<GuardEvent>,
    ) -> bool {
        let (guards, parts) = self.split_guards();
        let Some(guard) = guards.get_mut(turn.key) else { return false };
        if is_replaced || matches!(guard.mind.mode(), Mode::Down | Mode::Manual) {
            guard.mind.yield_body();
            if guard.control.is_busy() {
                guard.let_go(parts);
            }
            return false;
        }
        // A handler may have changed the character's agent since the first half.
        let agent = self.working_agent(turn.character);
        self.think(turn, agent, host, events, |mind, tick| mind.act(tick));
        let guard = &mut self.guards[turn.key];
        let was_flanking = guard.control.flanked;
        guard.control.follow(
            &guard.mind,
            (guard.node, turn.character),
            (agent, guard.leader.body()),
            &mut self.agents,
            &mut self.spaces,
        );
        if let Some((squad, target)) =
            guard.squad.zip(guard.control.flanked).filter(|_| guard.control.flanked != was_flanking)
        {
            let group = (squad, target, host.view());
            if !self.guard_round.regrouped.contains(&group) {
                self.guard_round.regrouped.push(group);
            }
        }
        true
    }

    /// Gives sides to the guards of each squad in which someone has taken up a target. Call it for each dimension.
    pub fn finish_guard_tick(&mut self, host: &impl GuardHost) {
        let groups = Vec::from_iter(
            self.guard_round.regrouped.extract_if(.., |group| group.2 == host.view()),
        );
        for (squad, target, view) in groups {
            let Some(place) = host.scene().position_of(target) else { continue };
            let guards = self.guards.iter().map(|(_, entry)| &entry.value);
            let flanking = guards.filter(|guard| {
                guard.squad == Some(squad) && guard.control.flanked == Some(target)
            });
            let characters = Vec::from_iter(flanking.filter_map(|guard| guard.character));
            for (key, lean) in self.spread_flanks(&characters, place, view) {
                self.agents.of_kind_mut(MoverKind::Flanker)[key].goal.squad_lean = Some(lean);
            }
        }
    }

    /// Does what one of a guard's events asks of an alert. Returns that alert's node, if it has changed.
    pub fn apply_to_alert(
        &mut self,
        character: NodeId,
        event: GuardEvent,
        host: &impl GuardHost,
    ) -> Option<NodeId> {
        match event {
            GuardEvent::CalmedDown => {
                self.alert_on_mut(character)?.reset();
                self.alert_node_on(character)
            }
            GuardEvent::SawFall(place) => {
                let place = place * host.scene().units_per_metre();
                self.alert_on_mut(character)?.report(Memory::at(place, None), f64::INFINITY);
                self.alert_node_on(character)
            }
            GuardEvent::Bumped(intruder) => {
                let place = host.scene().position_of(intruder)? * host.scene().units_per_metre();
                self.discover(character, Memory::at(place, Some(intruder)))
            }
            GuardEvent::Told(helper, memory) => {
                let agent = self
                    .agents
                    .any_on(helper)
                    .map(|key| &self.agents.of_kind(MoverKind::Agent)[key]);
                let to_feet = offset_to_feet(
                    host.scene(),
                    memory.target,
                    agent.map_or(host.view(), Agent::view),
                );
                let scale = host.scene().units_per_metre();
                let word = Memory {
                    position: (memory.position - to_feet) * scale,
                    velocity: memory.velocity * scale,
                    ..memory
                };
                self.alert_on_mut(helper)?.be_warned(word);
                self.alert_node_on(helper)
            }
            _ => None,
        }
    }

    /// Alerts a guard to whom it has found in a hiding spot or has bumped into, unless that is a body, which it notices as
    /// evidence. Returns the alert's node, if it has changed. `found` is in the scene's units.
    pub fn discover(&mut self, character: NodeId, found: Memory) -> Option<NodeId> {
        if found.target.is_none_or(|target| self.is_evidence(target)) {
            return None;
        }
        self.alert_on_mut(character)?.report(found, f64::INFINITY);
        self.alert_node_on(character)
    }

    /// Tells each guard that suspects a target, and has a detector that `sees` it, where it has just hidden.
    pub fn tell_of_hiding(
        &mut self,
        target: NodeId,
        spot: NodeId,
        place: Vec3,
        sees: impl Fn(NodeId) -> bool,
    ) {
        for (_, guard) in self.guards.running_mut() {
            let alert =
                guard.character.and_then(|character| self.alerts.children_of(character).first());
            let Some(alert) = alert.map(|&key| &self.alerts[key]) else { continue };
            if alert.level_of(target) > 0.0 && alert.detectors.iter().copied().any(&sees) {
                guard.mind.see_hide(spot, place);
            }
        }
    }

    /// The occupancy map that a guard is searching or roaming by.
    pub fn search_of(&self, key: EntryKey) -> Option<&OccupancyMap> {
        let guard = &self.guards[key];
        let squad = guard.squad.and_then(|key| self.squads.entry(key));
        let blackboard = squad.map_or(&guard.blackboard, |squad| &squad.value.blackboard);
        guard.mind.territory().or_else(|| blackboard.search(guard.mind.search()?))
    }

    fn track_leader(
        &mut self,
        key: EntryKey,
        agent: Option<EntryKey>,
        host: &impl GuardHost,
        senses: &mut Senses,
        delta: f32,
    ) {
        let guard = &mut self.guards[key];
        let agent = agent.map(|key| &mut self.agents.of_kind_mut(MoverKind::Agent)[key]);
        let view = agent.as_deref().map_or(host.view(), Agent::view);
        senses.leader = guard
            .leader
            .track(host.scene(), view, senses, delta)
            .filter(|leader| Some(leader.node) != guard.character);
        // A companion that is dismissed stays where it is, unless the game has given it a home.
        let is_dismissed = guard.mind.shared.has_leader && senses.leader.is_none();
        if let Some(agent) = agent.filter(|agent| is_dismissed && agent.is_home_automatic()) {
            agent.set_home(None);
            agent.settle_home();
        }
    }

    /// Tells a guard's alert what it needs to know to choose among several enemies.
    fn tell_alert_of_fight(&mut self, key: EntryKey, character: NodeId) {
        let Some(&alert) = self.alerts.children_of(character).first() else { return };
        let mind = &self.guards[key].mind;
        let threats = &mut self.alerts[alert].threats;
        threats.is_fighting = mind.is_fighting();
        if let Some(target) = mind.target().filter(|_| mind.is_thwarted()) {
            threats.note_out_of_reach(target);
        }
    }

    /// The intruder that a guard has just walked into.
    fn bumped_intruder(
        &mut self,
        key: EntryKey,
        agent: EntryKey,
        host: &impl GuardHost,
    ) -> Option<NodeId> {
        let guard = &mut self.guards[key];
        let touching = self.agents.of_kind(MoverKind::Agent)[agent].touching();
        let is_new = std::mem::replace(&mut guard.touching, touching) != touching;
        let is_unaware =
            !matches!(guard.mind.mode(), Mode::Chase | Mode::Attack | Mode::Flee | Mode::Down);
        let other =
            touching.filter(|&other| is_new && is_unaware && guard.leader.body() != Some(other))?;
        detectors_of(&self.alerts, guard.character?)
            .iter()
            .any(|&eye| host.looks_for(eye, other))
            .then_some(other)
    }

    /// A guard's seed follows from where it starts, so that guards differ in a repeatable run too.
    fn seed_if_new(&mut self, key: EntryKey, feet: Vec3, host: &impl GuardHost) {
        let guard = &mut self.guards[key];
        if std::mem::replace(&mut guard.has_begun, true) {
            return;
        }
        let seed = if self.repeatability.is_seeded() {
            self.repeatability.seed
        } else {
            host.random_seed()
        };
        let [x, _, z] = feet.to_array().map(|part| (part * 4.0).round() as i64 as u64);
        guard.mind.seed(seed ^ x.rotate_left(40) ^ z.rotate_left(20));
        guard.mind.start_route(guard.first_waypoint);
    }

    /// Has the guard's eyes look for its team's enemies, and keep hold of a target in a fight. A team can change with
    /// no notice, so this repeats.
    fn brief_if_due(
        &mut self,
        key: EntryKey,
        character: NodeId,
        senses: &Senses,
        host: &impl GuardHost,
    ) -> bool {
        let guard = &mut self.guards[key];
        let combat_reach = guard.mind.combat_reach(&guard.settings);
        let is_due = std::mem::take(&mut guard.needs_briefing)
            || guard.mind.is_due(GUARD_BUDGET.thinks_per_briefing);
        let pitch = guard.mind.eye_pitch(&guard.settings, senses);
        if is_due
            || (combat_reach, pitch) != (guard.eye_orders.combat_reach, guard.eye_orders.pitch)
        {
            let detectors = detectors_of(&self.alerts, character);
            let team = host.team_of(character, detectors);
            let hostile_teams = self.teams.related(team, Relation::Hostile);
            guard.eye_orders = EyeOrders {
                hostile_teams,
                team: if team == 0 { TEAMLESS_GUARDS } else { team },
                combat_reach,
                pitch,
            };
            detectors.iter().for_each(|&eye| host.give_orders(eye, &guard.eye_orders));
        }
        is_due
    }

    /// Where a guard sees a teammate that has just gone down.
    fn fall_in_sight(&self, character: NodeId, host: &impl GuardHost) -> Option<Vec3> {
        self.guard_round.fallen.iter().find_map(|&fallen| {
            let [own, other] =
                [character, fallen].map(|one| host.team_of(one, detectors_of(&self.alerts, one)));
            let is_teammate = own == other || self.teams.relation(own, other) == Relation::Ally;
            if !is_teammate || fallen == character {
                return None;
            }
            detectors_of(&self.alerts, character).iter().find_map(|&eye| host.spots(eye, fallen))
        })
    }

    fn read_alert(
        &mut self,
        key: EntryKey,
        character: NodeId,
        agent: Option<EntryKey>,
        host: &impl GuardHost,
        senses: &mut Senses,
    ) {
        let Some(&alert) = self.alerts.children_of(character).first() else { return };
        let friends = self.leaders_of(key);
        let alert = &mut self.alerts[alert];
        alert.is_cautious = self.guards[key].mind.is_cautious();
        alert.friends = friends;
        if alert.target().is_some_and(|target| alert.trusts(target)) {
            alert.reset();
        }
        senses.news = alert.take_news();
        senses.contact = alert.contact();
        senses.target_to_feet =
            self.guards[key].target_to_feet.map_or(Vec3::ZERO, |(_, offset)| offset);
        senses.is_per_target = alert.settings.per_target;
        let suspect =
            alert.memory().and_then(|memory| memory.target).filter(|_| senses.is_per_target);
        let level = suspect.map_or(alert.suspicion().level(), |target| alert.level_of(target));
        senses.alarm = (level / alert.settings.rates.threshold) as f32;

        let Some(memory) = alert.memory().filter(|_| senses.news.is_some()) else { return };
        let source = alert.source();
        let agent = agent.map(|key| &self.agents.of_kind(MoverKind::Agent)[key]);
        let scale = host.scene().units_per_metre();
        let guard = &mut self.guards[key];
        // Measuring a target's shapes is slow, and a guard in a fight has news of its target in every tick.
        let is_due = guard.mind.shared.clock.is_due(1);
        let measured =
            guard.target_to_feet.filter(|&(target, _)| target == memory.target && !is_due);
        let measure =
            || offset_to_feet(host.scene(), memory.target, agent.map_or(host.view(), Agent::view));
        let to_feet = measured.map_or_else(measure, |(_, offset)| offset);
        guard.target_to_feet = Some((memory.target, to_feet));
        let feet = memory.position / scale + to_feet;
        // Someone who is seen in a jump is looked for on the floor under that.
        let position = match agent.and_then(Agent::joined_map) {
            Some(MapRef { space, map: MapId::Side(map), .. }) => {
                let side = self.spaces.get(space).and_then(|space| space.side_maps.get(map));
                side.map_or(feet, |side| to_metres(side.map.ground_under_jump(to_pixels(feet))))
            }
            _ => feet,
        };
        senses.memory =
            Some((Memory { position, velocity: memory.velocity / scale, ..memory }, source));
    }

    /// Runs one half of a mind's tick.
    fn think<H: GuardHost>(
        &mut self,
        turn: &GuardTurn,
        agent: Option<EntryKey>,
        host: &H,
        events: &mut Vec<GuardEvent>,
        half: impl FnOnce(&mut Mind, &mut GuardTick<GuardView<H>>),
    ) {
        let guard = &mut self.guards[turn.key];
        let scene = &GuardView {
            host,
            guard: guard.node,
            character: turn.character,
            feet: turn.senses.feet,
            agent: agent.map(|key| &self.agents.of_kind(MoverKind::Agent)[key]),
            route: guard.route,
            orders: &guard.eye_orders,
            leader: turn.senses.leader,
            dangers: &guard.known_dangers,
            spaces: RefCell::new(&mut self.spaces),
            alerts: &self.alerts,
            teams: &self.teams,
            evidence: &self.evidence,
            round: &self.guard_round,
        };
        let (blackboard, max_attackers) = match guard.squad.and_then(|key| self.squads.get_mut(key))
        {
            Some(squad) => (&mut squad.blackboard, squad.settings.max_attackers),
            None => (&mut guard.blackboard, 0),
        };
        let settings =
            GuardSettings { max_attackers, ..guard.settings.for_scale(turn.senses.scale) };
        let senses = turn.senses;
        let delta = turn.delta;
        half(
            &mut guard.mind,
            &mut GuardTick {
                guard: guard.node,
                settings,
                senses,
                scene,
                blackboard,
                events,
                delta,
            },
        );
    }
}
