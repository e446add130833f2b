//! The pass in which detectors look, from their timers to their announcements.

use super::scene_testing::*;
use super::*;
use crate::base::NodeId;
use crate::base::random_testing::{Scatter, for_seeds};
use crate::collision::{Collider, CollisionCache, Owner};
use crate::testing::block;
use glam::Vec3;

const PLAYER: NodeId = NodeId(7);
const IN_FRONT: Vec3 = Vec3::new(0.0, 0.0, -10.0);
const BEHIND: Vec3 = Vec3::new(0.0, 0.0, 10.0);
const DETECTED: Announcement = Announcement::Detected(PLAYER);
const LOST: Announcement = Announcement::Lost(PLAYER);

fn screen() -> Collider {
    block([-5.0, -5.0, -6.0], [5.0, 5.0, -5.0])
}

/// One detector at the origin that looks in every tick, and the player in front of it.
struct Sentry {
    sight: Sight,
    key: DetectorKey,
    gaze: Option<Gaze>,
    scene: Scene,
}

impl Sentry {
    fn new(optics: Optics) -> Self {
        let mut sight = Sight::default();
        let key = sight.add(Detector { optics, ..Detector::default() }, None);
        sight.schedule(key).is_running = true;
        let scene = Scene { targets: vec![marker(PLAYER.0, IN_FRONT)], ..Scene::default() };
        Self { sight, key, gaze: Some(ahead()), scene }
    }

    fn move_player(&mut self, to: Vec3) {
        self.scene.targets[0].transform.translation = to.into();
    }

    /// Runs so many ticks of 1/60 s, and returns each announcement with the number of its tick.
    fn run(&mut self, ticks: u32) -> Vec<(u32, Announcement)> {
        let mut told = Vec::new();
        for tick in 0..ticks {
            let mut looks =
                Vec::from_iter(self.sight.advance(1.0 / 60.0).map(|key| (key, self.gaze)));
            self.sight.look(&mut looks, &[], &mut self.scene);
            for (key, _) in looks {
                told.extend(
                    std::iter::from_fn(|| self.sight[key].tracker.next_announcement())
                        .map(|news| (tick, news)),
                );
            }
        }
        told
    }

    fn sees_player(mut self) -> bool {
        self.run(1) == [(0, DETECTED)]
    }
}

#[test]
fn many_detectors_see_what_per_point_checks_see_with_or_without_an_accelerator() {
    let mut sightings = 0;
    for_seeds(6, |random| {
        let walls = Vec::from_iter(
            (0..40)
                .map(|_| random.place(20.0))
                .map(|at| block((at - 1.2).into(), (at + 1.2).into())),
        );
        let targets =
            Vec::from_iter((100..140).map(|node| {
                person(node, random.place(20.0) + Vec3::Y * random.between(-2.0, 2.0))
            }));
        let eyes = Vec::from_iter((0..60).map(|_| {
            let cone =
                Cone::new(random.between(10.0, 360.0), random.between(-60.0, 90.0).max(0.0), 15.0);
            (
                cone.with_ranges(random.between(0.0, 4.0), 0.0),
                gaze(random.place(20.0), random.direction()),
            )
        }));
        for helpers in [None, Some(0), Some(2)] {
            let cache = || CollisionCache::from_iter(walls.clone());
            let accelerator = helpers.map(|helpers| (cache(), helpers));
            let mut scene =
                Scene { targets: targets.clone(), walls: cache(), accelerator, engine_rays: 0 };
            let mut sight = Sight::default();
            let looks = Vec::from_iter(eyes.iter().map(|&(cone, gaze)| {
                let detector =
                    Detector { optics: Optics { cone, ..optics() }, ..Detector::default() };
                (sight.add(detector, None), Some(gaze))
            }));
            sight.look(&mut looks.clone(), &[], &mut scene);
            for (key, gaze) in looks {
                let Detector { optics, tracker, .. } = &mut sight[key];
                while tracker.next_announcement().is_some() {}
                let viewer = optics.viewer(gaze.unwrap(), &[]);
                let is_seen = |target: &&Target| {
                    inspect(&viewer, target, false, &mut scene.walls.ground()).points_in_sight() > 0
                };
                let expected = Vec::from_iter(targets.iter().filter(is_seen).map(Target::id));
                assert_eq!(Vec::from_iter(tracker.detected()), expected);
                sightings += expected.len();
            }
        }
    });
    assert!(sightings > 1000, "{sightings}");
}

#[test]
fn minimum_times_run_out_on_their_own_tick_between_two_regular_looks() {
    let mut sentry = Sentry::new(optics());
    sentry.sight[sentry.key].minimum_times = MinimumTimes { visible: 0.2, lost: 0.5 };
    sentry.sight.schedule(sentry.key).timer.set_interval(1.0);
    assert_eq!(sentry.run(30), [(12, DETECTED)]);
    sentry.move_player(BEHIND);
    // The next regular look is at 1 s, which is 29 ticks on.
    assert_eq!(sentry.run(90), [(29 + 30, LOST)]);
}

#[test]
fn a_paused_detector_does_not_look_and_its_minimum_time_stands_still() {
    let mut sentry = Sentry::new(optics());
    sentry.sight[sentry.key].minimum_times.visible = 0.5;
    assert_eq!(sentry.run(20), []);
    sentry.sight.schedule(sentry.key).is_running = false;
    assert_eq!(sentry.run(600), []);
    sentry.sight.schedule(sentry.key).is_running = true;
    assert_eq!(sentry.run(20), [(10, DETECTED)]);
}

#[test]
fn a_detected_target_is_kept_out_to_the_lose_range_and_found_again_only_within_the_range() {
    let mut sentry = Sentry::new(Optics { cone: optics().cone.with_ranges(0.0, 20.0), ..optics() });
    let news = [18.0, 14.0, 19.0, 21.0, 18.0].map(|distance| {
        sentry.move_player(Vec3::NEG_Z * distance);
        sentry.run(1).pop().map(|(_, news)| news)
    });
    assert_eq!(news, [None, Some(DETECTED), None, Some(LOST), None]);
}

#[test]
fn a_detector_whose_transform_has_collapsed_loses_its_targets() {
    let mut sentry = Sentry::new(optics());
    assert_eq!(sentry.run(1), [(0, DETECTED)]);
    sentry.gaze = Eye::new(Vec3::ZERO, Vec3::ZERO, Vec3::Y).map(|eye| Gaze { eye, ..ahead() });
    assert_eq!(sentry.run(1), [(0, LOST)]);
}

#[test]
fn a_detector_that_comes_back_to_the_tree_looks_at_once_and_skips_the_minimum_time() {
    let mut sentry = Sentry::new(optics());
    sentry.sight[sentry.key].minimum_times.visible = 0.5;
    sentry.sight.schedule(sentry.key).timer.set_interval(10.0);
    assert_eq!(sentry.run(60), [(30, DETECTED)]);
    let (mut detector, timer) = sentry.sight.remove(sentry.key).unwrap();
    detector.tracker.suspend_all();
    assert_eq!(detector.tracker.next_announcement(), Some(LOST));
    let key = sentry.sight.add(detector, Some(timer));
    sentry.sight.schedule(key).is_running = true;
    assert_eq!(sentry.run(1), [(0, DETECTED)]);
}

#[test]
fn teammates_allies_and_those_who_hide_are_not_seen() {
    let sees = |own_team, team, is_hidden| {
        let acuity = Acuity { team: own_team, allies: vec![2], ..optics().acuity };
        let mut sentry = Sentry::new(Optics { acuity, ..optics() });
        sentry.scene.targets[0].team = team;
        sentry.scene.targets[0].is_hidden = is_hidden;
        sentry.sees_player()
    };
    assert_eq!([0, 1, 2, 3].map(|team| sees(1, team, false)), [true, false, false, true]);
    assert_eq!([false, true].map(|is_hidden| sees(0, 0, is_hidden)), [true, false]);
}

#[test]
fn an_exception_and_its_descendants_neither_block_nor_are_seen() {
    let exception = NodeId(3);
    let sentry = || Sentry::new(Optics { ignored: [exception].into_iter().collect(), ..optics() });
    let behind_a_child_of = |parent: NodeId| {
        let (mut sentry, mut screen) = (sentry(), screen());
        screen.owner = Owner { lineage: [NodeId(4), parent].into(), ..screen.owner };
        sentry.scene.walls = CollisionCache::from_iter([screen]);
        sentry.sees_player()
    };
    assert_eq!([exception, PLAYER, NodeId(5)].map(behind_a_child_of), [true, true, false]);
    let mut sentry = sentry();
    sentry.scene.targets[0].lineage.push(exception);
    assert!(!sentry.sees_player());
}

#[test]
fn a_point_on_a_wall_is_seen_and_one_behind_it_only_without_occlusion() {
    let sees = |z: f32, mask| {
        let mut sentry = Sentry::new(optics());
        sentry.scene.walls = CollisionCache::from_iter([screen()]);
        sentry.gaze = Some(Gaze { mask, ..ahead() });
        sentry.move_player(Vec3::Z * z);
        sentry.sees_player()
    };
    assert_eq!(
        [sees(-5.0, 1), sees(-5.02, 1), sees(-9.0, 0), sees(-9.0, 2)],
        [true, false, true, true]
    );
}

#[test]
fn a_wall_that_the_accelerator_lacks_prevents_a_sighting_and_ends_one_within_a_second() {
    let mut sentry = Sentry::new(optics());
    sentry.scene.accelerator = Some((CollisionCache::default(), 0));
    sentry.scene.walls = CollisionCache::from_iter([screen()]);
    assert_eq!(sentry.run(10), []);

    sentry.scene.walls = CollisionCache::default();
    sentry.scene.engine_rays = 0;
    assert_eq!(sentry.run(600), [(0, DETECTED)]);
    assert!(sentry.scene.engine_rays <= 21, "{} rays", sentry.scene.engine_rays);

    sentry.scene.walls = CollisionCache::from_iter([screen()]);
    assert!(matches!(sentry.run(600)[..], [(0..60, LOST)]));
}
