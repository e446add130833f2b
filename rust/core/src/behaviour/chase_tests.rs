//! Every layer at once: one guard sees the player, its squad gives chase, and a door shuts on the way.

use super::alert::{Alert, SightStimulus};
use super::squad::{Alarm, Squad, SquadScene};
use super::suspicion::{AlertChange, AlertState};
use crate::agent::locomotion::crowd::testing::{Arena, DELTA, yard};
use crate::agent::movement::RepathReason;
use crate::base::NodeId;
use crate::nav::world::{Ground, MapEvent};
use crate::perception::sight::{
    Cone, Detector, DetectorKey, Eye, Gaze, Optics, Sight, SightBatch, Surroundings, Target, Viewer,
};
use crate::testing::block;
use glam::{Affine3A, Vec3};
use std::time::Duration;

const PLAYER: NodeId = NodeId(99);
const GUARDS: [NodeId; 2] = [NodeId(10), NodeId(11)];

struct Scene<'a> {
    world: &'a Arena,
    player: &'a Target,
}

impl Surroundings for Scene<'_> {
    fn begin(&mut self, _usual_range: f32) {}

    fn for_each_target(&mut self, _: DetectorKey, _: &Viewer, mut visit: impl FnMut(&Target)) {
        visit(self.player);
    }

    fn cast(&mut self, batch: &mut SightBatch) {
        batch.cast(&mut self.world.ground.cache().ground());
    }
}

impl SquadScene for Scene<'_> {
    fn position_of(&self, member: NodeId) -> Option<Vec3> {
        Some(self.world.runners[GUARDS.iter().position(|&guard| guard == member)?].feet)
    }

    fn is_watched(&self, _: Vec3) -> bool {
        false
    }
}

#[derive(Debug, Default, PartialEq)]
struct Record {
    places: Vec<[Vec3; 2]>,
    /// Each guard's turns to `Alert`, by tick.
    alarms: Vec<(usize, NodeId)>,
    reasons: Vec<Vec<RepathReason>>,
    map_events: Vec<(usize, MapEvent)>,
}

/// A wall along X has a doorway in the middle and a way round its east end. `pause` passes between ticks.
fn chase(pause: Duration) -> Record {
    let walls =
        [block([-15.0, 0.0, -0.5], [-1.5, 3.0, 0.5]), block([1.5, 0.0, -0.5], [11.0, 3.0, 0.5])];
    let mut world = Arena::new(walls.into_iter().chain([yard()]).collect());
    let mut player = Target::new(vec![PLAYER], PLAYER);
    player.transform = Affine3A::from_translation(Vec3::new(0.0, 1.0, -6.0));
    let (mut sight, mut squad, mut record) =
        (Sight::default(), Squad::default(), Record::default());
    let mut alerts = [Alert::default(), Alert::default()];
    let eyes = [Vec3::new(0.0, 0.0, 8.0), Vec3::new(-10.0, 0.0, 6.0)].map(|feet| {
        world.spawn(feet, None);
        let optics = Optics { cone: Cone::new(120.0, 0.0, 15.0), ..Optics::default() };
        let eye = sight.add(Detector { optics, ..Detector::default() }, None);
        sight.schedule(eye).is_running = true;
        eye
    });
    let (delta, mut is_shut) = (f64::from(DELTA), false);

    for tick in 0..1200 {
        let gaze = |key| {
            let feet = world.runners[usize::from(key == eyes[1])].feet;
            (
                key,
                Eye::new(feet + Vec3::Y * 1.6, Vec3::NEG_Z, Vec3::Y).map(|eye| Gaze {
                    eye,
                    mask: 1,
                    passes_one_way: false,
                }),
            )
        };
        let (mut looks, mut scene) =
            (sight.advance(delta).map(gaze).collect(), Scene { world: &world, player: &player });
        sight.look(&mut looks, &[], &mut scene);
        for (alert, eye) in alerts.iter_mut().zip(eyes) {
            while sight[eye].tracker.next_announcement().is_some() {}
            let sighting = sight[eye].tracker.in_sight().next();
            let stimulus = sighting.and_then(|seen| seen.target).map(|target| SightStimulus {
                target,
                exposure: 1.0,
                priority: 0,
                distance: 0.0,
                sighting,
            });
            alert.step(Some(stimulus.as_slice()), delta);
        }
        let members = [0, 1].map(|index| (GUARDS[index], &alerts[index]));
        for Alarm { listener, memory } in squad.step(&members, &scene, delta).alarms {
            alerts[usize::from(listener == GUARDS[1])].be_told(memory);
        }
        for (index, alert) in alerts.iter_mut().enumerate() {
            if std::iter::from_fn(|| alert.next_change())
                .any(|change| change == AlertChange::State(AlertState::Alert))
            {
                record.alarms.push((tick, GUARDS[index]));
                let aside = Vec3::X * index as f32 * 2.0;
                world.runners[index].goal = alert.memory().map(|memory| memory.position + aside);
            }
        }
        if world.runners[0].feet.z < 4.0 && !std::mem::replace(&mut is_shut, true) {
            world.ground.add(block([-1.5, 0.0, -0.2], [1.5, 3.0, 0.2]));
        }
        let is_baking = tick < 30 || (200..300).contains(&tick);
        std::thread::sleep(if is_baking { pause } else { Duration::ZERO });
        world.tick();
        record.places.push([0, 1].map(|index| world.runners[index].feet));
        record.map_events.extend(world.map_events.drain(..).map(|event| (tick, event)));
    }
    assert!(
        world.runners.iter().all(|runner| runner.arrival.is_reached()),
        "{:?}",
        record.places.last()
    );
    record.reasons = world.runners.iter().map(|runner| runner.reasons().collect()).collect();
    record
}

#[test]
fn a_squad_chases_round_a_door_that_shuts() {
    let record = chase(Duration::ZERO);
    // 3⅓ s in sight, and half a second for the word to spread.
    assert_eq!(record.alarms[..2], [(199, GUARDS[0]), (229, GUARDS[1])]);
    for guard in 0..2 {
        assert_eq!(
            record.reasons[guard][..2],
            [RepathReason::NewTarget, RepathReason::MeshChanged]
        );
        let mut in_wall =
            record.places.iter().map(|places| places[guard]).filter(|feet| feet.z.abs() < 0.5);
        assert!(in_wall.clone().count() > 0 && in_wall.all(|feet| feet.x > 11.0));
    }
}

#[test]
fn a_chase_is_the_same_however_long_its_bakes_take() {
    assert!(chase(Duration::ZERO) == chase(Duration::from_millis(8)));
}
