//! A horde beside Detour's crowd, each on one thread, chasing a target that walks in a circle.

use crate::contenders::detour_mesh;
use crate::level::{bake, spot};
use prowl_core::base::{NodeId, on_plane};
use prowl_core::crowd::horde::{Horde, HordeScene};
use prowl_core::glam::{Vec2, Vec3};
use prowl_core::nav::query::{Costs, MeshQuery};
use prowl_core::nav::world::NavWorld;
use recastnavigation_rs::detour::{DtNavMeshQuery, DtQueryFilter};
use recastnavigation_rs::detour_crowd::{DtCrowd, DtCrowdAgentDebugInfo, DtCrowdAgentParams};
use std::time::Instant;

const SIDE: f32 = 200.0;
const MEMBERS: usize = 10_000;
const DELTA: f32 = 1.0 / 60.0;
/// Detour's flag for keeping agents apart without avoidance, which is its cheapest way to do so.
const SEPARATION: u8 = 4;

type Tick<'a> = Box<dyn FnMut(Vec3) + 'a>;

fn prowl<'a>(mesh: MeshQuery<'a>, starts: &[Vec3]) -> Tick<'a> {
    let (mut horde, nav) = (Horde::default(), NavWorld::default());
    horde.settings.max_threads = 1;
    starts.iter().for_each(|&start| _ = horde.spawn(start, Some(mesh)));
    Box::new(move |target| {
        let targets = &[Some((NodeId(2), target))];
        horde.tick(
            &HordeScene { nav: &nav, mesh, colliders: None, targets, pillars: &[] },
            Costs::plain(mesh),
            DELTA,
        );
    })
}

/// Its agents get the target again each time that it has moved a metre.
fn detour<'a>(mesh: MeshQuery, starts: &[Vec3]) -> Tick<'a> {
    let (tiles, mut crowd, mut last) = (detour_mesh(mesh), DtCrowd::new(), Vec3::INFINITY);
    assert!(crowd.init(MEMBERS as i32, 0.3, tiles));
    let query = DtNavMeshQuery::with_mesh(tiles, 2048).expect("a query");
    let params = DtCrowdAgentParams {
        radius: 0.3,
        max_speed: 3.0,
        collision_query_range: 0.72,
        separation_weight: 2.0,
        update_flags: SEPARATION,
        ..Default::default()
    };
    starts.iter().for_each(|start| _ = crowd.add_agent(&start.to_array(), &params));
    // SAFETY: it is numbers and a pointer that may be null, and the binding has no constructor.
    let mut debug: DtCrowdAgentDebugInfo = unsafe { std::mem::zeroed() };
    debug.idx = -1;
    Box::new(move |target| {
        if target.distance(last) > 1.0 {
            let nearest = query.find_nearest_poly_1(
                &target.into(),
                &[3.0, 0.5, 3.0],
                &DtQueryFilter::default(),
            );
            let (polygon, point) = nearest.expect("a polygon");
            (0..MEMBERS as i32)
                .for_each(|agent| _ = crowd.request_move_target(agent, polygon, &point));
            last = target;
        }
        crowd.update(DELTA, &mut debug);
    })
}

pub fn compare() -> serde_json::Value {
    let rng = &mut fastrand::Rng::with_seed(1);
    let map = bake(rng, SIDE, 1500);
    let grounds = std::iter::repeat_with(|| map.mesh().locate(spot(rng, SIDE), 0.0, 0.2, 0.2));
    let starts = Vec::from_iter(grounds.flatten().take(MEMBERS).map(|ground| ground.point));
    let [prowl, detour] =
        [prowl(map.mesh(), &starts), detour(map.mesh(), &starts)].map(|mut tick| {
            let mut times = Vec::from_iter((0..240).map(|number| {
                let start = Instant::now();
                tick(on_plane(Vec2::from_angle(number as f32 / 300.0)) * SIDE / 10.0);
                start.elapsed().as_secs_f64() * 1e3
            }));
            times.sort_by(f64::total_cmp);
            times[times.len() / 2]
        });
    println!(
        "\n### {MEMBERS} chasers: median ms per tick\n\n| horde | Detour's crowd | ratio |\n|---|---|---|"
    );
    println!("| {prowl:.2} | {detour:.2} | {:.1} |", detour / prowl);
    serde_json::json!({ "chasers": MEMBERS, "horde_ms": prowl, "detour_ms": detour })
}
