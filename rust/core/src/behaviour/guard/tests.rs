//! Minds on open ground, with a body that walks straight and senses that do as they please.

use super::testing::{DELTA, NumberPaths, SETTINGS};
use super::{
    Find, GuardEvent, GuardScene, GuardSettings, GuardTick, HidingSpot, Mind, Mode, MoveCommand,
    MoveResult, Role, RouteOrder, Senses, Teammate, Waypoint,
};
use crate::base::NodeId;
use crate::behaviour::{Blackboard, FieldOfView, News, Source};
use crate::perception::Memory;
use crate::tactics::{Danger, PositionQuery};
use crate::testing::{point, seeded};
use glam::Vec3;
use proptest::prelude::*;

struct OpenGround;

impl GuardScene for OpenGround {
    fn route(&self) -> (RouteOrder, usize) {
        (RouteOrder::Random, 4)
    }

    fn waypoint(&self, index: usize) -> Option<Waypoint> {
        Some(Waypoint {
            place: Vec3::X * 4.0 * index as f32,
            wait_time: 0.5,
            ..Waypoint::default()
        })
    }

    fn post(&self) -> Option<Vec3> {
        None
    }

    fn facing(&self) -> Vec3 {
        Vec3::X
    }

    fn fields_of_view(&self) -> Vec<FieldOfView> {
        Vec::new()
    }

    fn is_active(&self, _target: NodeId) -> bool {
        true
    }

    fn has_in_sight(&self, _target: NodeId) -> bool {
        true
    }

    fn evidence_in_sight(&self, _is_wanted: impl Fn(&Find) -> bool) -> Option<Find> {
        None
    }

    fn hiding_spots_near(&self, _center: Vec3, _radius: f32) -> Vec<HidingSpot> {
        Vec::new()
    }

    fn dangers(&self) -> &[Danger] {
        &[]
    }

    fn for_each_teammate(&self, _center: Vec3, _radius: f32, _visit: impl FnMut(&Teammate)) {}

    fn own_figure(&self) -> Teammate {
        Teammate {
            node: NodeId(0),
            feet: Vec3::ZERO,
            radius: 0.4,
            height: 1.8,
            claim: None,
            shoots: false,
        }
    }

    fn take_approach_budget(&self) -> bool {
        true
    }

    fn path_to(&self, _goal: Vec3) -> Option<crate::nav::query::Path> {
        None
    }

    fn helpers(&self) -> Vec<(NodeId, Vec3)> {
        Vec::new()
    }

    fn position_of(&self, _node: NodeId) -> Option<Vec3> {
        None
    }

    fn ride_end(&self, _: Vec3, _: f32, _: Vec3) -> Option<Vec3> {
        None
    }

    fn take_query_budget(&self) -> bool {
        true
    }

    fn position_query<T>(&self, _work: impl FnOnce(&mut PositionQuery) -> T) -> Option<T> {
        None
    }

    fn is_line_clear(&self, _from: Vec3, _to: Vec3) -> bool {
        true
    }
}

/// A stimulus that lasts for some ticks, and the quiet ticks after it.
#[derive(Clone, Copy, Debug)]
struct Spell {
    source: Source,
    place: Vec3,
    alarm: f32,
    ticks: (u32, u32),
}

fn spells() -> impl Strategy<Value = Vec<Spell>> {
    let source = prop_oneof![Just(Source::Noise), Just(Source::Squad), Just(Source::Sight)];
    let alarm = prop_oneof![0.0..1.0f32, Just(1.0)];
    let spell = (source, point(6.0), alarm, (1..40u32, 0..90u32));
    prop::collection::vec(
        spell.prop_map(|(source, place, alarm, ticks)| Spell {
            source,
            place: place.with_y(0.0),
            alarm,
            ticks,
        }),
        1..25,
    )
}

/// The mode in each tick, with the source of that tick's stimulus. Before the tick `reloads_at`, it is saved and loaded.
fn story(
    role: Role,
    spells: &[Spell],
    reloads_at: usize,
) -> Vec<(Mode, Option<Source>, Vec<GuardEvent>)> {
    let settings = GuardSettings { role, search_time: 8.0, ..SETTINGS };
    let (mut mind, mut blackboard, mut body) =
        (Mind::default(), Blackboard::default(), Senses::default());
    let ticks = spells.iter().flat_map(|spell| {
        (0..spell.ticks.0 + spell.ticks.1).map(move |tick| (tick < spell.ticks.0).then_some(spell))
    });
    let tick = |(index, spell): (usize, Option<&Spell>)| {
        if index == reloads_at {
            mind = Mind::load(&mind.save(&NumberPaths), &NumberPaths);
        }
        let senses = spell.map_or(body, |&Spell { source, place, alarm, .. }| Senses {
            news: Some(News::Stimulus),
            memory: Some((
                Memory::at(place, (source != Source::Noise).then_some(NodeId(2))),
                source,
            )),
            contact: (source == Source::Sight).then_some(true),
            alarm,
            ..body
        });
        let mut events = Vec::new();
        let tick = &mut GuardTick {
            guard: NodeId(1),
            settings,
            senses,
            scene: &OpenGround,
            blackboard: &mut blackboard,
            events: &mut events,
            delta: DELTA,
        };
        mind.perceive(tick);
        mind.act(tick);
        let way = match mind.move_command() {
            MoveCommand::GoTo { place, speed, .. } => Some((place, speed)),
            MoveCommand::Follow { speed, .. } => {
                mind.stimulus_position().map(|place| (place, speed))
            }
            MoveCommand::Stand => None,
        };
        if let Some((place, speed)) = way {
            body.feet = body.feet.move_towards(place, speed * DELTA);
            body.move_result = if body.feet.distance(place) < 0.2 {
                MoveResult::Arrived
            } else {
                MoveResult::Underway
            };
        }
        (mind.mode(), spell.map(|spell| spell.source), events)
    };
    ticks.chain(std::iter::repeat_n(None, 1800)).enumerate().map(tick).collect()
}

fn role() -> impl Strategy<Value = Role> {
    prop_oneof![Just(Role::Melee), Just(Role::Ranged), Just(Role::Civilian)]
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_mode_is_cut_short_only_by_a_stimulus_and_patrol_returns(role in role(), spells in spells()) {
        let story = story(role, &spells, usize::MAX);
        let runs = Vec::from_iter(story.chunk_by(|a, b| a.0 == b.0));
        for pair in runs.windows(2) {
            let (mode, source, _) = pair[1][0];
            // An attack ends at once if the guard no longer has a target, so that the game deals no damage to nobody.
            let is_called_for = match pair[0][0].0 {
                Mode::Attack => source == Some(Source::Noise) && mode == Mode::Chase,
                _ => source.is_some() && matches!(mode, Mode::Look | Mode::Chase | Mode::Flee),
            };
            prop_assert!(is_called_for || pair[0].len() as f32 * DELTA > 1.0 / 3.0, "{:?} after {} ticks of {:?}", mode, pair[0].len(), pair[0][0].0);
        }
        prop_assert_eq!(story[story.len() - 1].0, Mode::Patrol);
    }

    #[test]
    fn a_loaded_mind_goes_on_as_it_would_have(role in role(), spells in spells(), tick in 0..1500usize) {
        prop_assert!(story(role, &spells, tick) == story(role, &spells, usize::MAX));
    }
}
