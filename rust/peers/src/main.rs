//! Times path searches by Prowl, Detour and landmass on one mesh, and compares the paths' lengths
//! with the shortest, which polyanya gives. Then it times a horde and a crowd beside Detour's crowd.
//! The argument is a JSON file to write.

mod contenders;
mod crowds;
mod level;

use level::{bake, rocks, spot};
use prowl_core::glam::{Affine3A, Quat, Vec3};
use prowl_core::nav::bake::Volume;
use prowl_core::nav::mesh::Terrain;
use prowl_core::nav::query::{Costs, PathStatus, Planner};
use std::time::Instant;

const SIDE: f32 = 256.0;
const TRIPS: usize = 200;
const ROUNDS: usize = 7;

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

fn main() -> std::io::Result<()> {
    let rng = &mut fastrand::Rng::with_seed(1);
    let ground = &mut rocks(rng, SIDE, 3000);
    let (map, paved) = (bake(ground, None), bake(ground, Some(square())));
    let mesh = map.mesh();
    let costs = Costs::plain(mesh);
    let (mut planner, mut judge) = (Planner::default(), Planner::default());
    let (paved_costs, mut paved_planner) = (Costs::plain(paved.mesh()), Planner::default());
    let mut contenders: [(&str, contenders::Search); 4] = [
        ("prowl", Box::new(|from, to| planner.find_path(mesh, &costs, from, to).points)),
        (
            "prowl, with a cheap square",
            Box::new(|from, to| {
                paved_planner.find_path(paved.mesh(), &paved_costs, from, to).points
            }),
        ),
        ("detour", contenders::detour(mesh)),
        ("landmass", contenders::landmass(mesh)),
    ];
    let shortest = contenders::polyanya(mesh);
    let mut rows = Vec::new();
    println!(
        "\n### On one mesh of {} polygons\n\n| path | library | µs | length / shortest |\n|---|---|---|---|",
        mesh.polygon_count()
    );
    for (title, distance, reachable) in
        [("20 m", Some(20.0), true), ("random", None, true), ("unreachable", None, false)]
    {
        let trip = |_| {
            let to = if reachable { spot(rng, SIDE) } else { Vec3::Y * 2.0 };
            let from = distance.map_or(spot(rng, SIDE), |distance| {
                to + Quat::from_rotation_y(rng.f32() * 7.0) * Vec3::X * distance
            });
            let [from, to] = [from, to]
                .map(|end| mesh.locate(end, 0.0, 0.2, 0.2).map(|location| location.point));
            from.zip(to).filter(|&(from, to)| {
                (judge.find_path(mesh, &costs, from, to).status == PathStatus::Complete)
                    == reachable
            })
        };
        let trips: Vec<_> =
            (0..).filter_map(trip).take(if reachable { TRIPS } else { TRIPS / 10 }).collect();
        let best: Vec<_> = trips
            .iter()
            .map(|&(from, to)| reachable.then(|| shortest(from, to)).flatten())
            .collect();
        let mut times = [const { Vec::new() }; 4];
        for index in (0..ROUNDS).flat_map(|_| 0..4) {
            let start = Instant::now();
            trips
                .iter()
                .for_each(|&(from, to)| drop(std::hint::black_box(contenders[index].1(from, to))));
            times[index].push(start.elapsed().as_secs_f64() * 1e6 / trips.len() as f64);
        }
        for ((library, search), mut times) in contenders.iter_mut().zip(times) {
            assert!(
                !reachable || trips.iter().all(|&(from, to)| search(from, to).len() > 1),
                "{library} found no path"
            );
            times.sort_by(f64::total_cmp);
            let ratios: Vec<f32> = trips
                .iter()
                .zip(&best)
                .filter_map(|(&(from, to), &best)| Some(length(&search(from, to)) / best?))
                .collect();
            let time = times[ROUNDS / 2];
            let ratio =
                (!ratios.is_empty()).then(|| ratios.iter().sum::<f32>() / ratios.len() as f32);
            println!(
                "| {title} | {library} | {time:.1} | {} |",
                ratio.map_or("n/a".to_owned(), |ratio| format!("{ratio:.4}"))
            );
            rows.push(serde_json::json!({ "path": title, "library": library, "microseconds": time, "length_ratio": ratio, "compared": ratios.len() }));
        }
    }
    rows.extend(crowds::compare());
    std::env::args()
        .nth(1)
        .map_or(Ok(()), |file| std::fs::write(file, serde_json::to_string_pretty(&rows)?))
}
