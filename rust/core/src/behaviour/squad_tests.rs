use super::{
    Alarm, Alert, AlertSettings, SightStimulus, Squad, SquadScene, SquadSettings, Suspicion,
};
use crate::base::NodeId;
use crate::perception::Memory;
use crate::testing::{point, seeded};
use glam::Vec3;
use proptest::prelude::*;

struct Places(Vec<Vec3>);

impl SquadScene for Places {
    fn position_of(&self, member: NodeId) -> Option<Vec3> {
        self.0.get(member.0 as usize).copied()
    }

    fn is_watched(&self, _point: Vec3) -> bool {
        false
    }
}

#[test]
fn a_fresh_memory_gives_way_only_to_its_equal_or_better() {
    let learn = |alert: &mut Alert, rank: usize, at: Vec3| match rank {
        0 => alert.hear(at, 1.0, None),
        1 => alert.be_told(Some(Memory { age: 0.5, ..Memory::at(at, None) })),
        _ => {
            let sighting = Some(Memory::at(at, None));
            let stimulus = SightStimulus {
                target: NodeId(9),
                exposure: 1.0,
                priority: 0,
                distance: 0.0,
                sighting,
            };
            alert.step(Some(&[stimulus]), 0.0);
            alert.add(90.0)
        }
    };
    for (first, second) in (0..9).map(|pair| (pair / 3, pair % 3)) {
        for wait in [0.1, 2.0, 3.1] {
            let mut alert = Alert::default();
            learn(&mut alert, first, Vec3::X);
            alert.step(Some(&[]), wait);
            learn(&mut alert, second, Vec3::Z);
            let is_replaced = alert.memory().unwrap().position == Vec3::Z;
            assert_eq!(is_replaced, second >= first || wait > 3.0, "{first} {second} {wait}");
        }
    }
}

#[test]
fn a_noise_takes_the_place_of_a_sighting_that_raised_less_suspicion() {
    for (level, is_replaced) in [(10.0, true), (39.0, true), (41.0, false), (100.0, false)] {
        let mut alert = Alert::default();
        alert.report(Memory::at(Vec3::X, None), level);
        alert.hear(Vec3::Z, 1.0, None);
        assert_eq!(alert.memory().unwrap().position == Vec3::Z, is_replaced, "{level}");
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn each_member_gets_the_newest_call_that_reaches_it(
        guards in prop::collection::vec((point(40.0), prop::option::of(0.0..9.0f64)), 1..60),
        radius in prop_oneof![Just(0.0f32), 1.0..60.0f32],
    ) {
        let memory_of = |&(at, age): &(Vec3, Option<f64>)| Some(Memory { age: age?, ..Memory::at(at, None) });
        let mut alerts = vec![Alert::default(); guards.len()];
        for (alert, guard) in alerts.iter_mut().zip(&guards) {
            memory_of(guard).into_iter().for_each(|memory| alert.report(memory, f64::INFINITY));
        }
        let members = Vec::from_iter((0..).map(NodeId).zip(&alerts));
        let places = Places(guards.iter().map(|&(at, _)| at).collect());
        let settings = SquadSettings { share_radius: radius.into(), share_delay: 0.0, max_attackers: 0 };
        let expected = guards.iter().enumerate().filter_map(|(own, &(at, _))| {
            let others = guards.iter().enumerate().filter(|&(index, &(other, _))| index != own && (radius == 0.0 || other.distance(at) <= radius));
            let newest = others.filter_map(|(_, other)| memory_of(other)).min_by(|a, b| a.age.total_cmp(&b.age))?;
            Some(Alarm { listener: NodeId(own as u64), memory: Some(newest) })
        });
        prop_assert_eq!(Squad { settings, ..Squad::default() }.step(&members, &places, 0.1).alarms, Vec::from_iter(expected));
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn each_target_has_the_level_that_it_would_have_alone(
        ticks in prop::collection::vec([prop::option::of(0.0..2.0f64), prop::option::of(0.0..2.0f64), prop::option::of(0.0..2.0f64)], 1..80),
    ) {
        let mut alert = Alert::default();
        alert.configure(AlertSettings { per_target: true, ..AlertSettings::default() });
        let mut alone: [Suspicion; 3] = Default::default();
        for exposures in ticks {
            let stimulus = |(exposure, id): (Option<f64>, u64)| Some(SightStimulus { target: NodeId(id), exposure: exposure?, priority: 0, distance: 1.0, sighting: None });
            alert.step(Some(&Vec::from_iter(exposures.into_iter().zip(0..).filter_map(stimulus))), 0.4);
            alone.iter_mut().zip(exposures).for_each(|(own, exposure)| own.update(exposure, 0.4));
            let levels = alone.each_ref().map(Suspicion::level);
            prop_assert_eq!([0, 1, 2].map(|id| alert.level_of(NodeId(id))), levels);
            prop_assert_eq!(alert.suspicion().level(), levels.into_iter().fold(0.0, f64::max));
        }
    }
}

#[test]
fn a_memory_moves_with_its_level_once() {
    let (by, heard_at) = (Vec3::X * 500.0, Vec3::Z * 4.0);
    // A noise from an earlier tick, one from just before the shift, and one from just after it.
    for (position, has_stepped) in [(heard_at, true), (heard_at, false), (heard_at + by, false)] {
        let mut alert = Alert::default();
        alert.hear(position, 1.0, None);
        if has_stepped {
            alert.step(None, 0.1);
        }
        alert.shift(by, by);
        assert_eq!(alert.memory().unwrap().position, heard_at + by);
    }
}
