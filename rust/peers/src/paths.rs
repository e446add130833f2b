//! Times path searches on one mesh, and compares the paths' lengths with the shortest.

use crate::contenders::{self, Search};
use crate::grid_maps::GridMap;
use crate::level::{bake, rocks, spot};
use prowl_core::glam::{Affine3A, Quat, Vec3};
use prowl_core::nav::bake::Volume;
use prowl_core::nav::mesh::Terrain;
use prowl_core::nav::query::{Costs, MeshQuery, PathStatus, Planner};
use serde_json::{Value, json};
use std::time::Instant;

const SIDE: f32 = 256.0;
pub const TRIPS: usize = 200;
const ROUNDS: usize = 7;
/// Polyanya takes up to a thousand times as long as the others, and is timed once.
const ORACLE: &str = "polyanya";

fn length(points: &[Vec3]) -> f32 {
    points.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

/// 16 m of ground at half the cost, halfway to a corner.
fn square() -> Volume {
    let transform = Affine3A::from_scale_rotation_translation(
        Vec3::splat(8.0),
        Quat::IDENTITY,
        Vec3::new(64.0, 0.0, 64.0),
    );
    Volume {
        transform,
        terrain: Terrain { kind: "paving".into(), travel: 0.5, entry: 0.0 },
        priority: 0,
    }
}

fn prowl(mesh: MeshQuery<'_>) -> Search<'_> {
    let costs = Costs::plain(mesh);
    let mut planner = Planner::default();
    Box::new(move |from, to| planner.find_path(mesh, &costs, from, to).points)
}

pub fn print_heading() {
    println!(
        "\n### Paths\n\n| trips | library | µs | length / shortest | at worst |\n|---|---|---|---|---|"
    );
}

/// The contenders take turns. If the oracle is among them, each has to get to the end of every trip.
fn race(title: &str, trips: &[[Vec3; 2]], contenders: &mut [(&str, Search)]) -> Vec<Value> {
    let mut times = vec![Vec::new(); contenders.len()];
    let mut paths = vec![Vec::new(); contenders.len()];
    for round in 0..ROUNDS {
        for (index, (library, search)) in contenders.iter_mut().enumerate() {
            if round == 0 || *library != ORACLE {
                let start = Instant::now();
                let found = Vec::from_iter(trips.iter().map(|&[from, to]| search(from, to)));
                times[index].push(start.elapsed().as_secs_f64() * 1e6 / trips.len() as f64);
                paths[index] = found;
            }
        }
    }
    // Rounding makes the oracle miss a gap now and then, so the shortest is the least that anyone has found.
    let least = |trip: usize| {
        paths.iter().map(|paths: &Vec<Vec<Vec3>>| length(&paths[trip])).fold(f32::MAX, f32::min)
    };
    let has_oracle = contenders.iter().any(|(library, _)| *library == ORACLE);
    let shortest = has_oracle.then(|| Vec::from_iter((0..trips.len()).map(least)));
    let report = |index: usize| {
        let (library, paths, times) = (contenders[index].0, &paths[index], &mut times[index]);
        let arrives = |(path, [_, to]): (&Vec<Vec3>, &[Vec3; 2])| {
            path.last().is_some_and(|end| end.distance(*to) < 0.5)
        };
        assert!(
            !has_oracle || paths.iter().zip(trips).all(arrives),
            "{library} fell short in {title}"
        );
        times.sort_by(f64::total_cmp);
        let time = times[times.len() / 2];
        let pairs = paths.iter().zip(shortest.iter().flatten());
        let ratios = Vec::from_iter(
            pairs.map(|(path, best)| length(path) / best).filter(|ratio| ratio.is_finite()),
        );
        let mean = has_oracle.then(|| ratios.iter().sum::<f32>() / ratios.len() as f32);
        let worst = ratios.into_iter().reduce(f32::max);
        let [shown_mean, shown_worst] =
            [mean, worst].map(|ratio| ratio.map_or(String::new(), |ratio| format!("{ratio:.4}")));
        println!("| {title} | {library} | {time:.1} | {shown_mean} | {shown_worst} |");
        json!({ "trips": title, "library": library, "microseconds": time, "length_ratio": mean, "worst_length_ratio": worst })
    };
    (0..contenders.len()).map(report).collect()
}

pub fn among_rocks() -> Vec<Value> {
    let rng = &mut fastrand::Rng::with_seed(1);
    let ground = &mut rocks(rng, SIDE, 3000);
    let map = bake(ground, None);
    let paved = bake(ground, Some(square()));
    let mesh = map.mesh();
    let costs = Costs::plain(mesh);
    let mut judge = Planner::default();
    let mut contenders = [
        ("prowl", prowl(mesh)),
        ("prowl, with a cheap square", prowl(paved.mesh())),
        ("detour", contenders::detour(mesh)),
        ("landmass", contenders::landmass(mesh)),
        (ORACLE, contenders::polyanya(mesh)),
    ];
    let mut rows = Vec::new();
    for (title, distance, is_reachable) in [
        ("rocks, 20 m", Some(20.0), true),
        ("rocks", None, true),
        ("rocks, unreachable", None, false),
    ] {
        let trip = |_| {
            let to = if is_reachable { spot(rng, SIDE) } else { Vec3::Y * 2.0 };
            let from = distance.map_or(spot(rng, SIDE), |distance| {
                to + Quat::from_rotation_y(rng.f32() * 7.0) * Vec3::X * distance
            });
            let [from, to] = [from, to]
                .map(|end| mesh.locate(end, 0.0, 0.2, 0.2).map(|location| location.point));
            let (from, to) = from.zip(to)?;
            let is_complete =
                judge.find_path(mesh, &costs, from, to).status == PathStatus::Complete;
            (is_complete == is_reachable).then_some([from, to])
        };
        let trips = Vec::from_iter((0..).filter_map(trip).take(if is_reachable {
            TRIPS
        } else {
            TRIPS / 10
        }));
        let count = contenders.len() - usize::from(!is_reachable);
        rows.extend(race(title, &trips, &mut contenders[..count]));
    }
    rows
}

pub fn on_grid_map(grid: &GridMap) -> Vec<Value> {
    let map = grid.bake();
    let mesh = map.mesh();
    let title = format!("{}, of {} polygons", grid.name, mesh.polygon_count());
    let contenders = &mut [
        ("prowl", prowl(mesh)),
        ("detour", contenders::detour(mesh)),
        (ORACLE, contenders::polyanya(mesh)),
    ];
    race(&title, &grid.trips, contenders)
}
