//! Agents among walls and each other. Each test runs on a 3D bake and on a 2D one, from seeded starts.

use super::testing::{Arena, DELTA, Runner, yard};
use crate::agent::movement::{AgentStatus, Gait};
use crate::base::{NodeId, Random, flat_distance, on_plane};
use crate::collision::{Cover, Flat, Shape};
use crate::nav::bake::Volume;
use crate::nav::mesh::{BakeSettings, Plane, Terrain};
use crate::nav::world::{Feature, MapEvent};
use crate::testing::{block, placed};
use glam::{Affine3A, Vec2, Vec3};

/// A baked level of 30 by 30 m. Each wall is its least X and Z and then its greatest. A 2D level has the
/// default sizes of that dimension, at 32 px to the metre.
fn level(is_flat: bool, walls: &[[f32; 4]]) -> Arena {
    let mut world = if is_flat {
        let rim = [
            [-16., -16., 16., -15.],
            [-16., 15., 16., 16.],
            [-16., -16., -15., 16.],
            [15., -16., 16., 16.],
        ];
        let outline = |&[left, top, right, bottom]: &[f32; 4]| {
            let ring = [[left, top], [right, top], [right, bottom], [left, bottom]].map(Vec2::from);
            placed(
                Shape::Flat(Flat::new(Cover::Wall, [ring.to_vec()]).unwrap()),
                Affine3A::IDENTITY,
            )
        };
        let mut world = Arena::new(walls.iter().chain(&rim).map(outline).collect());
        world.bake = BakeSettings::flat(12.0 / 32.0, 16.0, 1, Plane::default());
        world.body_radius = 10.0 / 32.0;
        world
    } else {
        let solid =
            |&[left, top, right, bottom]: &[f32; 4]| block([left, 0.0, top], [right, 3.0, bottom]);
        Arena::new(walls.iter().map(solid).chain([yard()]).collect())
    };
    world.run_until(9.0, |world| world.map_events.contains(&MapEvent::Baked)).unwrap();
    world
}

/// Adds an agent that walks to a position at its dimension's default speed.
fn send(world: &mut Arena, from: Vec3, to: Vec3) -> &mut Runner {
    world.spawn(from, Some(to));
    let runner = world.runners.last_mut().unwrap();
    runner.settings.speed = if world.bake.plane.is_some() { 150.0 / 32.0 } else { 3.0 };
    runner.target = None;
    runner
}

fn between(random: &mut Random, low: f32, high: f32) -> f32 {
    low + (high - low) * random.f32()
}

fn have_all_arrived(world: &mut Arena) -> bool {
    world.runners.iter().all(|runner| runner.arrival.is_reached())
}

/// The metres that all agents together walk in so many seconds.
fn distance_walked(world: &mut Arena, seconds: f32) -> f32 {
    let mut total = 0.0;
    for _ in 0..(seconds / DELTA) as u32 {
        let before = Vec::from_iter(world.runners.iter().map(|runner| runner.feet));
        world.tick();
        let steps =
            world.runners.iter().zip(before).map(|(now, then)| flat_distance(now.feet, then));
        total += steps.sum::<f32>();
    }
    total
}

fn clear(world: &mut Arena) {
    for runner in world.runners.drain(..) {
        world.crowd.remove(runner.key);
    }
}

/// For each seed, the seconds in which `pairs` of agents swap rooms through a doorway for one.
fn doorway_times(is_flat: bool, pairs: usize, seeds: u64) -> Vec<f32> {
    let half = if is_flat { 0.5 } else { 0.6 };
    let mut world = level(is_flat, &[[-0.5, -15.0, 0.5, -half], [-0.5, half, 0.5, 15.0]]);
    let time = |seed| {
        let mut random = Random::with_seed(seed);
        clear(&mut world);
        for pair in 0..pairs {
            let [west, east] = [-1.0, 1.0].map(|side| {
                let x = between(&mut random, 2.5, 4.5) + 3.0 * pair as f32;
                Vec3::new(side * x, 0.0, between(&mut random, -1.9, 1.9))
            });
            // With several pairs, those who have arrived must not plug the doorway.
            let beyond = Vec3::X * if pairs > 1 { 3.0 } else { 0.0 };
            send(&mut world, west, east + beyond);
            send(&mut world, east, west - beyond);
        }
        world.run_until(40.0, have_all_arrived).unwrap_or(f32::INFINITY)
    };
    (0..seeds).map(time).collect()
}

/// For each seed, the seconds in which twelve agents get through a doorway for one from the same side.
fn queue_times(is_flat: bool, seeds: u64) -> Vec<f32> {
    let half = if is_flat { 0.5 } else { 0.6 };
    let mut world = level(is_flat, &[[-0.5, -15.0, 0.5, -half], [-0.5, half, 0.5, 15.0]]);
    let time = |seed| {
        let mut random = Random::with_seed(seed);
        clear(&mut world);
        for index in 0..12 {
            let place =
                Vec3::new(-3.0 - (index / 4) as f32 * 1.3, 0.0, (index % 4) as f32 * 1.3 - 2.0);
            let jitter = on_plane(Vec2::new(random.f32(), random.f32()) * 0.4);
            send(&mut world, place + jitter, Vec3::X * 14.0);
        }
        let are_through = |world: &mut Arena| world.runners.iter().all(|one| one.feet.x > 1.0);
        world.run_until(40.0, are_through).unwrap_or(f32::INFINITY)
    };
    (0..seeds).map(time).collect()
}

/// For each seed, the seconds in which agents cross a causeway of 2 m both ways, and how far the middle
/// of any gets into the lava beside it.
fn causeway_crossings(is_flat: bool, count: usize, gait: Gait, seeds: u64) -> Vec<(f32, f32)> {
    let mut world = level(is_flat, &[]);
    world.forbidden = Some("lava");
    for (node, z) in [(10, -8.55), (11, 8.55)] {
        let transform = Affine3A::from_translation(Vec3::Z * z)
            * Affine3A::from_scale(Vec3::new(3.0, 1.0, 7.5));
        let terrain = Terrain { kind: "lava".into(), ..Terrain::default() };
        world.nav.set_feature(
            NodeId(node),
            Some(Feature::Terrain(Volume { transform, terrain, priority: 0 })),
        );
    }
    (0..120).for_each(|_| world.tick());
    let cross = |seed| {
        let mut random = Random::with_seed(seed);
        clear(&mut world);
        for index in 0..count {
            let side = if index % 2 == 0 { 1.0 } else { -1.0 };
            let z = between(&mut random, -2.5, 2.5);
            let start = Vec3::new(side * (6.0 + (index / 2) as f32 * 1.5), 0.0, z);
            send(&mut world, start, start.with_x(-start.x)).settings.gait = gait;
        }
        let mut deepest = 0f32;
        let time = world.run_until(40.0, |world| {
            for Runner { feet, .. } in &world.runners {
                deepest = deepest.max((3.0 - feet.x.abs()).min(feet.z.abs() - 1.05));
            }
            have_all_arrived(world)
        });
        (time.unwrap_or(f32::INFINITY), deepest)
    };
    (0..seeds).map(cross).collect()
}

/// Sends 50 units that make room for each other to places a metre apart, in an order that the seed picks.
/// Returns the seconds until all are there, and how far they still walk a little later.
fn formation(is_flat: bool, seed: u64) -> (f32, f32) {
    let mut world = level(is_flat, &[]);
    let mut places = Vec::from_iter(
        (0..169).map(|at| Vec3::new((at % 13 - 6) as f32, 0.0, (at / 13 - 6) as f32)),
    );
    places.sort_by_key(|place| place.length_squared() as u32);
    Random::with_seed(seed).shuffle(&mut places[..50]);
    for (index, &place) in places[..50].iter().enumerate() {
        let start = Vec3::new((index % 8) as f32 - 13.0, 0.0, (index / 8) as f32 - 3.0);
        let unit = send(&mut world, start, place + Vec3::X * 7.0);
        unit.stop_distance = 0.125;
        unit.settings.has_idle_physics = true;
    }
    let time = world.run_until(40.0, have_all_arrived).unwrap_or(f32::INFINITY);
    distance_walked(&mut world, 2.0);
    (time, distance_walked(&mut world, 2.0))
}

/// Gives twelve pursuers of a still target 30 s to settle. Returns how many have neither arrived nor given
/// up by then, and how far all walk in the next five seconds.
fn siege(is_flat: bool, has_idle_physics: bool, seed: u64) -> (usize, f32) {
    let (mut world, mut random) = (level(is_flat, &[]), Random::with_seed(seed));
    for index in 0..12 {
        let angle = index as f32 * if seed.is_multiple_of(2) { 0.52 } else { 0.17 };
        let start = on_plane(Vec2::from_angle(angle) * between(&mut random, 6.0, 10.0));
        let pursuer = send(&mut world, start, Vec3::ZERO);
        pursuer.target = Some(NodeId(2));
        pursuer.settings.has_idle_physics = has_idle_physics;
    }
    distance_walked(&mut world, 30.0);
    let is_busy = |runner: &&Runner| {
        !runner.arrival.is_reached() && world.crowd.status(runner.key) != AgentStatus::Blocked
    };
    (world.runners.iter().filter(is_busy).count(), distance_walked(&mut world, 5.0))
}

fn longest(times: &[f32]) -> f32 {
    times.iter().copied().fold(0.0, f32::max)
}

#[test]
fn two_agents_take_turns_in_a_doorway() {
    for is_flat in [true, false] {
        let times = doorway_times(is_flat, 1, 100);
        assert!(longest(&times) < 8.0, "{times:?}");
    }
}

#[test]
fn two_groups_take_turns_in_a_doorway() {
    for is_flat in [true, false] {
        let times = doorway_times(is_flat, 3, 30);
        assert!(longest(&times) < 20.0, "{times:?}");
    }
}

#[test]
fn a_group_does_not_wedge_itself_in_a_doorway() {
    for is_flat in [true, false] {
        let times = queue_times(is_flat, 20);
        assert!(longest(&times) < 15.0, "{times:?}");
    }
}

#[test]
fn agents_who_pass_on_a_causeway_keep_out_of_the_lava() {
    let heavy = Gait { acceleration: 14.0, ..Gait::default() };
    for is_flat in [true, false] {
        for (count, gait) in [(2, Gait::default()), (6, Gait::default()), (6, heavy)] {
            let crossings = causeway_crossings(is_flat, count, gait, 20);
            // An eighth of a metre is 4 px, and less than a cell of the 3D bake.
            let is_safe = |&(time, depth): &(f32, f32)| time < 20.0 && depth <= 0.125;
            assert!(crossings.iter().all(is_safe), "{crossings:?}");
        }
    }
}

#[test]
fn units_settle_on_places_of_their_own() {
    // The 3D agents are slower, and have only a fifth of a metre between their bodies.
    for (is_flat, limit) in [(true, 15.0), (false, 30.0)] {
        for seed in 0..6 {
            let (time, walked) = formation(is_flat, seed);
            assert!(time < limit && walked == 0.0, "seed {seed}: {time} s, and then {walked} m");
        }
    }
}

#[test]
fn pursuers_round_a_still_target_come_to_rest() {
    for is_flat in [true, false] {
        for has_idle_physics in [false, true] {
            let ends = Vec::from_iter((0..12).map(|seed| siege(is_flat, has_idle_physics, seed)));
            assert!(ends.iter().all(|&end| end == (0, 0.0)), "{ends:?}");
        }
    }
}

/// Plain nodes have no collisions, so only avoidance keeps them out of each other.
#[test]
fn agents_without_bodies_keep_apart_in_a_crush() {
    for is_flat in [true, false] {
        let mut world = level(is_flat, &[[-0.5, -15.0, 0.5, -0.6], [-0.5, 0.6, 0.5, 15.0]]);
        world.body_radius = 0.0;
        let mut least = f32::INFINITY;
        for seed in 0..10 {
            let mut random = Random::with_seed(seed);
            clear(&mut world);
            for index in 0..12 {
                let side = if index % 2 == 0 { 1.0 } else { -1.0 };
                let x = side * (3.0 + 1.5 * (index / 2) as f32);
                let start = Vec3::new(x, 0.0, between(&mut random, -2.0, 2.0));
                send(&mut world, start, Vec3::new(-12.0 * side, 0.0, index as f32 - 6.0));
            }
            world.run_until(20.0, |world| {
                for (index, one) in world.runners.iter().enumerate() {
                    for other in &world.runners[..index] {
                        least = least.min(flat_distance(one.feet, other.feet));
                    }
                }
                have_all_arrived(world)
            });
        }
        let radii = least / world.bake.agent_radius;
        assert!(radii > 1.8, "two come within {radii} radii");
    }
}

/// Asks ORCA itself, because the slide along the mesh would hide that it did not know of a wall.
#[test]
fn avoidance_alone_does_not_dodge_into_a_wall() {
    let mut world = level(true, &[[-15.0, 0.0, 15.0, 1.0]]);
    let edge = -world.bake.agent_radius;
    world.spawn(Vec3::new(0.0, 0.0, edge - 0.3), None);
    send(&mut world, Vec3::new(-4.0, 0.0, edge - 0.01), Vec3::new(6.0, 0.0, edge - 0.01));
    let time = world.run_until(8.0, |world| {
        for walker in &world.crowd.walkers {
            let next = walker.feet + on_plane(walker.velocity * DELTA);
            assert!(next.z < edge + 0.01, "{next} is in the wall");
        }
        world.runners[1].arrival.is_reached()
    });
    assert!(time.is_some());
}
