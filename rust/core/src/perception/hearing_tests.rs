//! Who hears a noise through walls and round them, and how loud.

use crate::base::NodeId;
use crate::base::random_testing::{Scatter, assert_near, for_seeds};
use crate::collision::{Collider, CollisionCache, Owner};
use crate::nav::world::NavWorld;
use crate::nav::world::map_testing::LiveMap;
use crate::perception::{Acoustics, Hearing, Listener, Noise};
use crate::testing::block;
use glam::Vec3;
use std::collections::BTreeMap;

const GUARD: NodeId = NodeId(50);
const CHARACTER: NodeId = NodeId(60);
const USUAL: Listener =
    Listener { sensitivity: 1.0, mask: 1, wall_damping: 0.5, team: 0, carrier: None };
/// Ten metres from the noises.
const EAR: Vec3 = Vec3::new(10.0, 1.0, 0.0);

/// Where each listener is.
struct Ears(BTreeMap<NodeId, Vec3>);

impl Acoustics for Ears {
    fn ear_of(&self, listener: NodeId) -> Option<Vec3> {
        self.0.get(&listener).copied()
    }

    fn is_wall(&self, collider: NodeId) -> bool {
        collider != CHARACTER
    }

    fn are_allies(&self, team: u32, other: u32) -> bool {
        team != 0 && team == other
    }
}

fn noise(radius: f32) -> Noise {
    Noise { position: Vec3::Y, radius, lineage: Vec::new(), team: 0 }
}

/// A wall across the way from the noises to the ear.
fn wall(from: f32, to: f32) -> Collider {
    block([from, 0.0, -3.0], [to, 3.0, 3.0])
}

fn owned_by(node: NodeId, layers: u32, mut collider: Collider) -> Collider {
    collider.owner = Owner::ground(node, layers);
    collider
}

fn loudness_in(
    nav: &mut NavWorld,
    listener: Listener,
    noise: &Noise,
    walls: &[Collider],
) -> Option<f32> {
    let mut hearing = Hearing::new(1.0, 0.005);
    hearing.set(GUARD, listener, EAR);
    let cache = CollisionCache::from_iter(walls.iter().cloned());
    let heard = hearing.hear(noise, &Ears([(GUARD, EAR)].into()), &mut &cache, nav.into());
    heard.first().map(|&(_, loudness)| loudness)
}

fn loudness(listener: Listener, noise: &Noise, walls: &[Collider]) -> Option<f32> {
    loudness_in(&mut NavWorld::default(), listener, noise, walls)
}

/// How many walls a listener takes these colliders for, worked back from the loudness.
fn walls_counted(walls: &[Collider]) -> i32 {
    let heard = loudness(Listener { wall_damping: 0.9, ..USUAL }, &noise(100.0), walls).unwrap();
    (10.0 / (1.0 - heard) / 100.0).log(0.9).round() as i32
}

#[test]
fn in_the_open_those_in_range_hear_a_noise_oldest_first_while_they_come_move_and_go() {
    let mut count = 0;
    for_seeds(20, |random| {
        let (mut hearing, mut ears) = (Hearing::new(1.0, 0.005), Ears(BTreeMap::new()));
        let mut sensitivities = BTreeMap::new();
        for _ in 0..300 {
            let (node, ear, sensitivity) =
                (NodeId(random.u64(0..150)), random.point(60.0), random.between(0.2, 2.0));
            if random.u8(0..5) == 0 {
                hearing.remove(node);
                sensitivities.remove(&node);
            } else {
                hearing.set(node, Listener { sensitivity, ..USUAL }, ear);
                ears.0.insert(node, ear);
                sensitivities.insert(node, sensitivity);
            }
            let noise = Noise { position: random.point(60.0), ..noise(random.between(0.0, 30.0)) };
            let all = sensitivities.iter().map(|(node, sensitivity)| {
                (*node, 1.0 - ears.0[node].distance(noise.position) / (noise.radius * sensitivity))
            });
            let heard = hearing.hear(
                &noise,
                &ears,
                &mut &CollisionCache::default(),
                (&mut NavWorld::default()).into(),
            );
            assert_eq!(heard, Vec::from_iter(all.filter(|&(_, loudness)| loudness > 0.0)));
            count += heard.len();
        }
    });
    assert!(count > 1000, "{count}");
}

#[test]
fn each_wall_halves_the_radius() {
    let walls = [wall(2.0, 2.5), wall(5.0, 5.5), wall(8.0, 8.5)];
    let through = |count: usize| loudness(USUAL, &noise(80.0), &walls[..count]);
    assert_eq!([0, 1, 2, 3].map(through), [Some(0.875), Some(0.75), Some(0.5), None]);
}

#[test]
fn the_walls_counted_are_the_runs_of_colliders_with_no_air_between_them() {
    for_seeds(100, |random| {
        let is_solid = Vec::from_iter((0..18).map(|index| index > 0 && random.bool()));
        let solid = (0..18).filter(|&index| is_solid[index]);
        let cells =
            Vec::from_iter(solid.map(|index| wall(index as f32 * 0.5, index as f32 * 0.5 + 0.5)));
        let runs = is_solid.windows(2).filter(|pair| !pair[0] && pair[1]).count();
        assert_eq!(walls_counted(&cells), runs as i32, "{is_solid:?}");
    });
}

#[test]
fn sixteen_walls_count_at_most() {
    let fences =
        Vec::from_iter((1..30).map(|index| wall(index as f32 * 0.3, index as f32 * 0.3 + 0.1)));
    assert_eq!(walls_counted(&fences), 16);
}

#[test]
fn characters_and_walls_off_the_mask_muffle_nothing_and_hide_no_wall_behind_them() {
    let (character, glass) =
        (owned_by(CHARACTER, 1, wall(7.0, 8.0)), owned_by(NodeId(2), 2, wall(5.0, 6.0)));
    assert_eq!(walls_counted(&[character.clone(), glass.clone()]), 0);
    assert_eq!(walls_counted(&[character, glass, wall(2.0, 3.0)]), 1);
}

#[test]
fn the_bodies_of_the_listener_and_of_the_source_are_no_walls() {
    let (carrier, source) = (NodeId(3), NodeId(4));
    let bodies = [owned_by(carrier, 1, wall(9.0, 9.5)), owned_by(source, 1, wall(0.5, 1.0))];
    let footstep = Noise { lineage: vec![source], ..noise(20.0) };
    assert_eq!(
        loudness(Listener { carrier: Some(carrier), ..USUAL }, &footstep, &bodies),
        Some(0.5)
    );
    assert_eq!(loudness(USUAL, &noise(20.0), &bodies), None);
}

#[test]
fn a_listener_ignores_its_own_carrier_and_its_own_team() {
    let listener = Listener { carrier: Some(NodeId(3)), team: 1, ..USUAL };
    let hears = |lineage: [u64; 2], team| {
        let noise = Noise { lineage: lineage.map(NodeId).to_vec(), team, ..noise(20.0) };
        loudness(listener, &noise, &[]).is_some()
    };
    assert_eq!([hears([8, 9], 2), hears([8, 3], 2), hears([8, 9], 1)], [true, false, false]);
}

#[test]
fn noises_without_a_sound_radius_are_not_heard() {
    for radius in [0.0, -20.0, f32::NAN, 10.0] {
        assert_eq!(loudness(USUAL, &noise(radius), &[]), None);
    }
    assert_eq!(loudness(USUAL, &noise(f32::INFINITY), &[]), Some(1.0));
}

#[test]
fn with_a_map_the_louder_of_the_ways_through_a_wall_and_round_it_counts() {
    let level = [block([-14.0, -1.0, -14.0], [14.0, 0.0, 14.0]), wall(4.8, 5.2)];
    let mut live = LiveMap::baked(level.to_vec());
    let mut heard = |wall_damping| {
        loudness_in(&mut live.nav, Listener { wall_damping, ..USUAL }, &noise(20.0), &level)
    };
    // The way round is about 12.4 m.
    assert_near(heard(0.0).unwrap(), 1.0 - 12.4 / 20.0, 0.02);
    assert_near(heard(0.9).unwrap(), 1.0 - 10.0 / 18.0, 1e-4);
    assert_eq!(loudness(Listener { wall_damping: 0.0, ..USUAL }, &noise(20.0), &level), None);
}

#[test]
fn a_map_carries_no_noise_into_a_sealed_room() {
    let level = [block([-14.0, -1.0, -3.0], [14.0, 0.0, 3.0]), wall(4.8, 5.2)];
    let listener = Listener { wall_damping: 0.0, ..USUAL };
    assert_eq!(
        loudness_in(&mut LiveMap::baked(level.to_vec()).nav, listener, &noise(99.0), &level),
        None
    );
}
