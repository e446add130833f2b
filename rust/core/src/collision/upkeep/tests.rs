use super::AUDIT_PERIOD;
use super::attention::Attention;
use super::audit_schedule::AuditSchedule;
use super::sectors::{SectorView, Sectors};
use crate::collision::{Aabb, BoundingVolume};
use crate::testing::{point, seeded};
use glam::Vec3;
use proptest::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

const TICK: f64 = 1.0 / 60.0;

#[test]
fn a_place_that_matters_is_checked_within_the_period_among_a_million_others() {
    let (mut audits, mut attention) = (AuditSchedule::default(), Attention::default());
    (0..1_000_000).for_each(|key| audits.insert(key));
    let (mut last_visit, mut busiest) = (0, 0);
    for tick in 0..1200 {
        attention.advance(TICK);
        attention.note(&Aabb::new(Vec3::ZERO, Vec3::ONE), |_| {
            (999_700..1_000_000).for_each(|key| audits.hurry(key))
        });
        let due = audits.take_due(TICK, 2);
        busiest = busiest.max(due.len());
        last_visit = if due.contains(&999_999) { tick } else { last_visit };
        assert!(f64::from(tick - last_visit) * TICK < AUDIT_PERIOD);
    }
    assert_eq!(busiest, 12);
}

#[test]
fn what_many_places_share_is_checked_in_time_and_not_for_each() {
    let (mut audits, mut attention, mut visits) =
        (AuditSchedule::default(), Attention::default(), Vec::new());
    (0..300).for_each(|key| audits.insert(key));
    for tick in 0..3600 {
        attention.advance(TICK);
        attention.note(&Aabb::new(Vec3::ZERO, Vec3::splat(100.0)), |_| {
            (0..300).for_each(|key| audits.attend(key))
        });
        visits.extend(audits.take_due(TICK, 0).contains(&299).then_some(f64::from(tick) * TICK));
    }
    let is_apt = |pair: &[f64]| (AUDIT_PERIOD / 3.0..AUDIT_PERIOD).contains(&(pair[1] - pair[0]));
    assert!(visits.len() >= 15 && visits.windows(2).all(is_apt), "{visits:?}");
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn nobody_misses_a_round_while_others_come_and_go(edits in prop::collection::vec((0..3u8, 0..150u32), 400)) {
        let mut audits = AuditSchedule::default();
        let mut waits: BTreeMap<u32, u32> = (0..150).map(|key| (key, 0)).collect();
        waits.keys().for_each(|&key| audits.insert(key));
        for (action, key) in edits {
            match action {
                0 => { audits.remove(key); waits.remove(&key); }
                1 => { audits.insert(key); waits.entry(key).or_insert(0); }
                _ => audits.hurry(key),
            }
            waits.values_mut().for_each(|wait| *wait += 1);
            for key in audits.take_due(TICK, 2) {
                prop_assert!(waits.insert(key, 0).is_some(), "{} is no member", key);
            }
            prop_assert_eq!(audits.keys().collect::<BTreeSet<_>>(), waits.keys().copied().collect());
            prop_assert!(waits.values().all(|&wait| wait < 170));
        }
    }

    #[test]
    fn sectors_cover_space_once_and_see_each_floor_and_wall_from_its_front(
        edits in prop::collection::vec((any::<bool>(), point(60.0)), 1..80),
        place in point(70.0),
        facing in point(1.0),
    ) {
        let mut sectors = Sectors::default();
        for (divides, at) in edits {
            let sector = sectors.covering(&Aabb::new(at, at))[0];
            if divides { sectors.divide(sector) } else { sector.parent().and_then(|parent| sectors.unite(parent)) };
        }
        let area: f64 = sectors.all().map(|sector| f64::from(sector.bounds().extents().x).powi(2)).sum();
        prop_assert_eq!(area, 8192.0 * 8192.0);
        let region = Aabb::from_half_extents(place, facing.abs() * 20.0);
        let scanned: Vec<_> = sectors.all().filter(|sector| sector.bounds().intersects(&region)).collect();
        let covering = sectors.covering(&region);
        prop_assert!(covering.len() == scanned.len() && scanned.iter().all(|sector| covering.contains(sector)));
        let views = sectors.covering(&Aabb::new(place, place))[0].views().map(SectorView::bounds);
        prop_assert!(views.iter().all(|view| view.contains_local_point(place)));
        let nearest_face = |view: &Aabb| {
            let gaps = view.half_extents() - (place - view.center()).abs();
            Vec3::AXES[gaps.min_position()] * (view.center() - place).signum()
        };
        prop_assert_eq!(views.each_ref().map(nearest_face), [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z]);
        let holding: Vec<_> = sectors.audits.keys().map(SectorView::bounds).filter(|view| view.contains_local_point(place)).collect();
        for normal in [facing.with_y(0.0), facing.with_y(1.5), facing.with_y(-1.5)] {
            prop_assert!(holding.iter().any(|view| (view.center() - place).dot(normal) >= 0.0));
        }
    }
}

#[test]
fn moving_bodies_are_withdrawn_while_they_outnumber_the_rays() {
    let mut fallback = super::MovingBodyFallback::default();
    // Rays come in bursts, on every sixth tick.
    let mut changes = |bodies: usize, rays: usize| {
        let mut states = Vec::from_iter((0..300).map(|tick| {
            fallback.note_rays(if tick % 6 == 0 { 6 * rays } else { 0 });
            fallback.advance(bodies)
        }));
        states.drain(..100);
        states.dedup();
        states
    };
    assert_eq!([changes(8, 0), changes(1000, 100), changes(50, 100)], [[false], [true], [false]]);
    assert!((100..200).all(|bodies| changes(bodies, 100).len() == 1));
}
